"""Undefined-name diagnostics: false alarms, seeded typos and their quick fixes.

    python names.py --server "CMD" [--set open|further|held] [--sample N] [--json [FILE]]

Alarms are name, attribute, import-member and keyword diagnostics on untouched source.
Diagnostics are recognised by their code and wording (KINDS). The rest are
counted by code under "ignored": if a server's own show up there, pass --match.

flagged    a new diagnostic of those kinds, or any new error, covers the typo
fixed      the preferred (else first) quick fix gives back the original text
in_top_10  one of the first ten quick fixes does
hinted     the message says "did you mean" and the right name
"""

from __future__ import annotations

import collections
import contextlib
import re

import common
import corpus
from lspclient import (
    LspError,
    apply_edits,
    operations,
    to_offset,
    to_position,
    uri_to_path,
)
from names_typos import TYPOS, sample_typos

ALARMS = ("name", "attribute", "import member", "keyword", "other")
# Tried in order on "code: first line of the message". None: not about a misspelt name.
KINDS = [
    (
        None,
        r"^report(Unknown|Any|Unused|Private|Missing|Implicit|Unannotated|Uninitialized|Possibly)"
        r"|^possibly-|may be (undefined|uninitialized)|unable to detect|^F40[35]",
    ),
    (
        None,
        r"^reportOptional|attribute of .None.|`NoneType` has no|not defined on `None` in"
        r"|method not defined on type",
    ),
    (None, r"(cannot|could not) (find|resolve) (imported )?(module|import)|could not be resolved"),
    (
        "keyword",
        r"(unknown|unexpected|undefined)[- ](keyword|argument|parameter)"
        r"|no (parameter|keyword|argument) (named|called|.\w+.$)",
    ),
    (
        "import member",
        r"unknown import symbol|(could not|cannot) import|^(unresolved|unknown|undefined)-import",
    ),
    (
        "attribute",
        r"(undefined|unresolved|missing|unknown)[- ](module-)?(attribute|member)"
        r"|has no (\w+ )?(attribute|member)|not a known attribute|cannot access attribute",
    ),
    (
        "name",
        r"undefined[- ]?(name|variable|export)|(unresolved|unknown)[- ](reference|name)"
        r"|not defined",
    ),
    ("other", r"did you mean"),
]


def classify(diagnostic, match=None) -> str | None:
    text = f"{diagnostic.get('code', '')}: {diagnostic['message'].partition(chr(10))[0]}"
    if diagnostic.get("severity") == 4:  # a hint is not shown as a problem
        return None
    kind = next((kind for kind, pattern in KINDS if re.search(pattern, text, re.I)), None)
    return kind or ("other" if match and re.search(match, text) else None)


def fixed_text(client, file, action) -> str | None:
    """The buffer as the action would leave it; None if it also touches anything else."""
    action = client.resolve(action)
    edit = action.get("edit")
    command = action if isinstance(action.get("command"), str) else action.get("command")
    if not edit and command:
        before = len(client.applied_edits)
        client.request(
            "workspace/executeCommand",
            {"command": command["command"], "arguments": command.get("arguments", [])},
        )
        edit = next(iter(client.applied_edits[before:]), None)
    text = client.texts[client.path(file)]
    for op in operations(edit):
        if "kind" in op or client.path(uri_to_path(op["textDocument"]["uri"])) != client.path(file):
            return None
        text = apply_edits(text, op["edits"])
    return text


def try_typo(client, typo, original, untouched, args) -> dict:
    text = original[: typo.start] + typo.wrong + original[typo.start + len(typo.right) :]
    start, end = typo.start, typo.start + len(typo.wrong)
    known = {(d["range"]["start"]["line"], d["message"]) for d in untouched}

    def at_spot(found):
        return [
            d
            for d in found
            if (d["range"]["start"]["line"], d["message"]) not in known
            and d["range"]["start"]["line"] <= line <= d["range"]["end"]["line"]
            and to_offset(text, d["range"]["start"]) < end
            and to_offset(text, d["range"]["end"]) > start
        ]

    def flags(found):
        return [d for d in at_spot(found) if classify(d, args.match) or d.get("severity") == 1]

    line = to_position(text, start)["line"]
    client.change(typo.file, text)
    found = client.diagnostics(typo.file)
    if not flags(found) and not client.offers("diagnosticProvider", "textDocument/diagnostic"):
        # A pushing server may send a quick pass first and a full one after.
        with contextlib.suppress(TimeoutError):
            found = client.diagnostics(typo.file, args.grace, until=flags)
    flagged, fixes, restores = flags(found), [], []
    if flagged and client.offers("codeActionProvider", "textDocument/codeAction"):
        actions = client.code_actions(typo.file, flagged[0]["range"], flagged, only=["quickfix"])
        fixes = [
            a
            for a in actions
            if a.get("kind", "quickfix").startswith("quickfix") and not a.get("disabled")
        ]
        fixes.sort(key=lambda a: not a.get("isPreferred"))
        for action in fixes[:10]:
            try:
                restores.append(fixed_text(client, typo.file, action) == original)
            except (LspError, ValueError):
                restores.append(False)
    return {
        "kind": typo.kind,
        "at": f"{typo.project}/{typo.file}:{line + 1}",
        "typo": f"{typo.right} -> {typo.wrong}",
        "slip": typo.slip,
        "flagged": bool(flagged),
        "fixed": any(restores[:1]),
        "in_top_10": any(restores),
        "hinted": any(
            re.search(rf"(?i:did you mean)\W+{typo.right}\b", d["message"]) for d in flagged
        ),
        "fixes": [a["title"] for a in fixes[:4]],
        "said": [f"{d.get('code', '')}: {d['message'][:120]}" for d in flagged or at_spot(found)][
            :2
        ],
    }


def measure(server, projects, typos, args) -> dict:
    result = {"server": common.label(server), "lines": 0, "alarms": [], "typos": []}
    ignored = collections.Counter()
    for project in projects:
        common.progress(f"{result['server']}: {project.name}")
        with (
            corpus.workspace(project) as (root, env),
            common.connect(args, server, root, env) as client,
        ):
            result["info"] = client.server_info
            originals = {file: client.open(file) for file in project.sources()}
            common.wait_idle(client)
            for file, original in originals.items():
                result["lines"] += original.count("\n")
                untouched = client.diagnostics(file, 60)
                for d in untouched:
                    if kind := classify(d, args.match):
                        result["alarms"].append(
                            {
                                "kind": kind,
                                "at": f"{project.name}/{file}:{d['range']['start']['line'] + 1}",
                                "said": f"{d.get('code', '')}: {d['message'][:160]}",
                            }
                        )
                    else:
                        ignored[str(d.get("code") or d.get("source"))] += 1
            for file, original in originals.items():
                mine = [t for t in typos if (t.project, t.file) == (project.name, file)]
                if mine:
                    untouched = client.diagnostics(file, 60)
                    result["typos"] += [
                        try_typo(client, t, original, untouched, args) for t in mine
                    ]
                    client.change(file, original)
    return {**result, "ignored": dict(ignored.most_common())}


def main():
    parser = common.parser(__doc__, sample=25, sample_help="typos of each kind")
    parser.add_argument("--match", metavar="REGEX", help='also count these "code: message"')
    parser.add_argument(
        "--grace", type=float, default=0.3, help="seconds to wait for a second push"
    )
    args = parser.parse_args()
    projects = corpus.projects(args.set)
    typos = sample_typos(projects, args.sample, args.seed)
    results = [measure(server, projects, typos, args) for server in args.server]

    alarms, caught, summary = [], [], []
    for r in results:
        kinds = collections.Counter(a["kind"] for a in r["alarms"])
        r["alarms_per_10k"] = round(sum(kinds[k] for k in ALARMS) * 10_000 / r["lines"], 1)
        alarms.append(
            {
                "server": r["server"],
                "lines": r["lines"],
                **{k: kinds[k] for k in ALARMS},
                "alarms per 10k": r["alarms_per_10k"],
                "ignored": sum(r["ignored"].values()),
            }
        )
        for kind in (*TYPOS, "all"):
            tried = [t for t in r["typos"] if kind in (t["kind"], "all")]
            caught.append(
                {
                    "server": r["server"],
                    "typo": kind,
                    **{
                        key: common.share(sum(t[key] for t in tried), len(tried))
                        for key in ("flagged", "fixed", "in_top_10", "hinted")
                    },
                }
            )
        summary.append(
            f"{r['server']}: {r['alarms_per_10k']} alarms/10k lines, "
            f"flagged {caught[-1]['flagged']}, fixed {caught[-1]['fixed']}"
        )
    common.report(
        args,
        [alarms, caught],
        f"names[{args.set}] " + "; ".join(summary),
        {"alarms": alarms, "table": caught, "results": results},
    )


if __name__ == "__main__":
    main()
