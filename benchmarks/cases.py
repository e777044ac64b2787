"""Run the small name and rename cases against any language server.

    python cases.py --server "CMD" [--upto 3.11] FILE.toml...

A name case holds when exactly its `undefined` names are underlined and each
`fix` is the preferred (else first) quick fix. A rename case holds when every
file ends up byte for byte as expected, or, with `refuse`, no edit is offered.
"""

from __future__ import annotations

import argparse
import re
import sys
import tempfile
import tomllib
from pathlib import Path

from lspclient import (
    Client,
    LspError,
    ServerExited,
    apply_edits,
    operations,
    to_offset,
    to_position,
)
from names import classify, fixed_text


def check_names(client: Client, case: dict) -> str | None:
    file = case.get("check", "main.py")
    text = client.open(file)
    flagged = {}
    for diagnostic in client.diagnostics(file):
        if classify(diagnostic):
            start, end = (to_offset(text, diagnostic["range"][side]) for side in ("start", "end"))
            words = re.findall(r"\w+", text[start:end]) or [""]
            flagged[next((w for w in words if w in case["undefined"]), words[-1])] = diagnostic
    if set(flagged) != set(case["undefined"]):
        return f"flagged {sorted(flagged)}, expected {case['undefined']}"
    for typo, right in case.get("fix", {}).items():
        span = flagged[typo]["range"]
        actions = client.code_actions(file, span, [flagged[typo]], only=["quickfix"])
        best = next((a for a in actions if a.get("isPreferred")), actions[0] if actions else None)
        at = text.index(typo, to_offset(text, span["start"]))
        only_here = text[:at] + right + text[at + len(typo) :]
        if not best or fixed_text(client, file, best) not in (only_here, text.replace(typo, right)):
            return f"flagged, but not fixed to {right}"
    return None


def check_rename(client: Client, case: dict) -> str | None:
    file, name, nth = (case["at"][key] for key in ("file", "name", "nth"))
    text = client.open(file)
    client.diagnostics(file)
    start = list(re.finditer(rf"\b{name}\b", text))[nth - 1].start()
    try:
        edits = operations(client.rename(file, to_position(text, start), case["to"]))
    except LspError:
        edits = []
    if case.get("refuse") or not edits:
        return (
            None if bool(edits) != bool(case.get("refuse")) else "offered" if edits else "refused"
        )
    files = dict(case["files"])
    by_uri = {client.uri(path): path for path in files}
    for edit in edits:
        path = by_uri[edit["textDocument"]["uri"]]
        files[path] = apply_edits(files[path], edit["edits"])
    wrong = [path for path, want in (case["files"] | case["after"]).items() if files[path] != want]
    return f"wrong text in {', '.join(wrong[:3])}" if wrong else None


def fault(server: str, case: dict) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        for path, text in case["files"].items():
            (Path(folder) / path).parent.mkdir(parents=True, exist_ok=True)
            (Path(folder) / path).write_bytes(text.encode())
        try:
            with Client(server, folder) as client:
                return (check_rename if "at" in case else check_names)(client, case)
        except (LspError, ServerExited, TimeoutError, KeyError, ValueError) as error:
            return repr(error)[:120]


def version(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split(".")))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--server", required=True, metavar="CMD")
    parser.add_argument(
        "--upto",
        type=version,
        default=sys.version_info[:2],
        help="leave out cases that need a newer Python (default: this one)",
    )
    args = parser.parse_args()
    cases = [
        case
        for file in args.files
        for case in tomllib.loads(file.read_text("utf-8"))["case"]
        if version(case.get("python", "3.8")) <= args.upto
    ]
    faults = {case["id"]: why for case in cases if (why := fault(args.server, case))}
    for name, why in faults.items():
        print(f"{name}: {why}")
    print(f"{len(cases) - len(faults)}/{len(cases)} cases hold")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
