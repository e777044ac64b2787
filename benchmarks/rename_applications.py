"""Rename in real applications from the command line, and let their own tests judge.

    python rename_applications.py [--program surehand] [--set open|held|unseen|all] [--seed N]
                                  [--sample N] [--only WORD] [--unjudged] [--json [FILE]]

right    the definition was renamed, and the application works as before
stopped  a refusal or a question, and nothing changed
BROKEN   files changed, and the application no longer works

An application works if its tests pass, and nothing reads a setting or a template attribute that is
gone. For Django, `check`, `makemigrations --check`, importing each module and loading each template
must also pass where they did, and each of Django's own settings must keep its value.

A name is drawn only if renaming its definition alone breaks the application, so "right" is never
for want of coverage. A view under a route decorator is excepted, since nothing else need name it.
Verdicts are cached by the edit's content. The JSON has each stop's findings and each break's cause.
"""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import time
from pathlib import Path

import applications
import common
import corpus
from lspclient import read_text
from rename_applications_draw import KINDS, has_route_decorator, symbols
from rename_applications_judge import Edit, Judge
from rename_sample import Symbol, draw, restore

OUTCOMES = ("right", "stopped", "BROKEN", "unjudged")


def definition_alone(symbol: Symbol) -> Edit:
    lines = read_text(symbol.project.home / symbol.file).split("\n")
    row, column = symbol.position["line"], symbol.position["character"]
    lines[row] = lines[row][:column] + lines[row][column:].replace(symbol.name, symbol.new_name, 1)
    return {symbol.file: "\n".join(lines).encode()}


def contents(root: Path) -> dict[str, bytes]:
    found = {}
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [s for s in subfolders if s[0] != "." and s != "__pycache__"]
        paths = (Path(folder, name) for name in names)
        found |= {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}
    return found


def place(symbol: Symbol) -> str:
    return f"{symbol.file}:{symbol.position['line'] + 1}:{symbol.position['character'] + 1}"


def rename(program: Path, symbol: Symbol, root: Path, env: dict) -> tuple[dict, Edit]:
    """Run the rename as a user would. Return its outcome and what it wrote, and put that back."""
    before = contents(root)
    done = subprocess.run(
        [program, "rename", place(symbol), symbol.new_name, "--json"],
        cwd=root,
        env={**os.environ, **env, "XDG_STATE_HOME": str(root.parent / "state")},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    after = contents(root)
    edit = {path: after.get(path) for path in before | after if before.get(path) != after.get(path)}
    restore(symbol.project, root, [root / path for path in edit])
    try:
        return json.loads(done.stdout), edit
    except ValueError:
        return {"status": "crashed", "summary": done.stderr[-500:], "findings": []}, edit


def grade(symbol: Symbol, outcome: dict, edit: Edit, judge: Judge | None) -> dict:
    if bool(edit) != (outcome["status"] == "changed"):
        return {"outcome": "BROKEN", "cause": f"{outcome['status']}, but {len(edit)} files changed"}
    if not edit:
        findings = [
            f"{f['path']}:{f['line']}: {f['message']} | {f['source_line'].strip()}"
            for f in outcome["findings"]
        ]
        return {"outcome": "stopped", "findings": findings}
    if symbol.new_name.encode() not in (edit.get(symbol.file) or b""):
        return {"outcome": "BROKEN", "cause": "the definition is not renamed"}
    if not judge:
        return {"outcome": "unjudged", "diff": outcome["diff"]}
    cause = judge.fault(symbol, edit)
    return {"outcome": "BROKEN" if cause else "right", "cause": cause, "diff": outcome["diff"]}


def measure(args, symbol: Symbol, workspace: tuple[Path, dict], judge: Judge) -> dict:
    started = time.monotonic()
    outcome, edit = rename(args.program, symbol, *workspace)
    row = {
        "application": symbol.project.name,
        "kind": symbol.kind,
        "name": symbol.name,
        "at": place(symbol),
        "seconds": round(time.monotonic() - started, 1),
        "status": outcome["status"],
        "said": outcome["summary"],
        **grade(symbol, outcome, edit, None if args.unjudged else judge),
    }
    detail = row.get("cause") or (row["said"][:200] if row["outcome"] == "stopped" else "")
    common.progress(f"{row['outcome']}: {describe(symbol)} {detail}")
    return row


def describe(symbol: Symbol) -> str:
    return f"{symbol.project.name} {symbol.kind} {symbol.name} {place(symbol)}"


def tally(rows: list[dict], column: str, values) -> list[dict]:
    def count(value, outcome):
        return sum(r["outcome"] == outcome and value in (r[column], "all") for r in rows)

    return [{column: v, **{o: count(v, o) for o in OUTCOMES}} for v in (*values, "all")]


def main() -> None:
    parser = common.parser(
        __doc__, 40, "names to rename", servers=False, sets=(*applications.SETS, "all")
    )
    parser.add_argument("--program", default="surehand", type=common.program)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="of the draw, the lines that hold this")
    parser.add_argument("--unjudged", action="store_true", help="rename, but run no tests")
    args = parser.parse_args()
    chosen = applications.applications(args.set)
    with contextlib.ExitStack() as stack:
        judges = {a: Judge(a, stack) for a in chosen}
        workspaces = {a: stack.enter_context(corpus.workspace(a)) for a in chosen}

        def noticed(symbol: Symbol) -> bool:
            if symbol.kind == "view" and has_route_decorator(symbol):
                return True
            return bool(judges[symbol.project].fault(symbol, definition_alone(symbol)))

        rows = [
            measure(args, symbol, workspaces[symbol.project], judges[symbol.project])
            for symbol in draw([symbols(a) for a in chosen], KINDS, noticed, args.sample, args.seed)
            if args.only in describe(symbol)
        ]
    kinds = tally(rows, "kind", KINDS)
    counts = ", ".join(f"{kinds[-1][o]} {o}" for o in OUTCOMES if kinds[-1][o] or o != "unjudged")
    args.program = args.program.name
    common.report(
        args,
        [kinds, tally(rows, "application", [a.name for a in chosen])],
        f"rename_applications[{args.set}, seed {args.seed}]: {counts}",
        {"table": kinds, "renames": rows},
    )


if __name__ == "__main__":
    main()
