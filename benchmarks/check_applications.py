"""Rename a definition alone in real applications, and see whether `surehand check` notices.

    python check_applications.py [--program surehand] [--set open|held|unseen|all] [--seed N]
                                 [--sample N] [--json [FILE]]

caught     `check` says that something broke
unchecked  it finds nothing, but lists a place or a file that it could not judge
MISSED     it finds nothing, and says nothing more

The names are drawn as for rename_applications.py, and each edit breaks its application.
"""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
from pathlib import Path

import applications
import common
import corpus
from check import commit, restore
from rename_applications import definition_alone, describe
from rename_applications_draw import KINDS, symbols
from rename_applications_judge import Judge
from rename_sample import Symbol, draw

OUTCOMES = ("caught", "unchecked", "MISSED")


def measure(program: Path, symbol: Symbol, root: Path, env: dict) -> dict:
    for path, content in definition_alone(symbol).items():
        (root / path).write_bytes(content)
    command = [program, "check", "--json"]
    done = subprocess.run(command, cwd=root, env=os.environ | env, capture_output=True, text=True)
    restore(root)
    said = json.loads(done.stdout)
    outcome = "caught" if said["data"]["broke"] else "unchecked" if said["unchecked"] else "MISSED"
    common.progress(f"{outcome}: {describe(symbol)} {said['summary'][:200]}")
    return {"kind": symbol.kind, "at": describe(symbol), "outcome": outcome}


def main() -> None:
    parser = common.parser(__doc__, 60, "edits", servers=False, sets=(*applications.SETS, "all"))
    parser.add_argument("--program", default="surehand", type=common.program)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    chosen = applications.applications(args.set)
    with contextlib.ExitStack() as stack:
        judges = {a: Judge(a, stack) for a in chosen}
        workspaces = {a: stack.enter_context(corpus.workspace(a)) for a in chosen}
        for root, _ in workspaces.values():
            commit(root)

        def breaks(symbol: Symbol) -> bool:
            return bool(judges[symbol.project].fault(symbol, definition_alone(symbol)))

        drawn = draw([symbols(a) for a in chosen], KINDS, breaks, args.sample, args.seed)
        rows = [measure(args.program, each, *workspaces[each.project]) for each in drawn]
    table = [
        {"kind": kind}
        | {o: sum(r["outcome"] == o and kind in (r["kind"], "all") for r in rows) for o in OUTCOMES}
        for kind in (*KINDS, "all")
    ]
    counts = ", ".join(f"{table[-1][each]} {each}" for each in OUTCOMES)
    args.program = args.program.name
    summary = f"check_applications[{args.set}, seed {args.seed}]: {counts}"
    common.report(args, [table], summary, {"rows": rows})


if __name__ == "__main__":
    main()
