"""Write tests for functions of real applications, drawn with a seed, and then run each suite.

    python testgen_applications.py [--set open|held] [--sample 60] [--seed 1] [--keep FOLDER]

Every function and method outside tests and migrations can be drawn, private ones and stubs too.
Each application gets its tests one after another, in one copy. Its suite then runs with all of
them in, and must pass. Branches and mutants are as Surehand itself counts them.
"""

from __future__ import annotations

import argparse
import ast
import json
import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import applications
import common
import corpus

SCORES = re.compile(r"Covered: (?:(\d+) of (\d+))?.*Killed: (\d+) of (\d+)")


def functions(parent: ast.Module | ast.ClassDef, prefix: str):
    for node in parent.body:
        if isinstance(node, ast.ClassDef):
            yield from functions(node, f"{prefix}{node.name}.")
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield prefix + node.name


def drawn(application: corpus.Project, count: int, seed: int) -> list[str]:
    paths = [path for path in application.sources() if "/migrations/" not in path]
    trees = {path: ast.parse((application.home / path).read_bytes()) for path in paths}
    targets = {name for path, tree in trees.items() for name in functions(tree, f"{path}::")}
    return random.Random(f"{seed} {application.name}").sample(sorted(targets), count)


def measure(application: corpus.Project, targets: list[str], args) -> tuple[dict, list[str]]:
    scores, written, gaps = [0, 0, 0, 0], set(), []
    variables = [f"--env={name}={value}" for name, value in application.environment]
    with corpus.workspace(application) as (root, env):
        for target in targets:
            command = [args.program, "write-tests", target, "--json", f"--budget={args.budget}"]
            done = subprocess.run(
                [*command, *variables], cwd=root, env=os.environ | env, capture_output=True
            )
            outcome = json.loads(done.stdout)
            common.progress(f"{target}: {outcome['summary'][:300]}")
            if outcome["status"] == "changed":
                written.update(outcome["files"])
                found = SCORES.search(outcome["summary"]).groups(0)
                scores = [total + int(each) for total, each in zip(scores, found, strict=True)]
            else:
                gaps.append(f"{target}: {common.scrub(outcome['summary'])[:300]}")
        # The application's list of tests may leave out a file that is new.
        unlisted = [path for path in written if not path.startswith(tuple(application.tests))]
        skip = corpus.baseline(application)["skip"]
        suite = corpus.run_tests(application, root, *sorted(unlisted), *skip, timeout=1800)
        for path in written if args.keep else ():
            args.keep.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / path, args.keep / f"{application.name}-{Path(path).name}")
    row = {
        "application": application.name,
        "with tests": common.share(len(targets) - len(gaps), len(targets)),
        "branches": common.share(*scores[:2]),
        "mutants": common.share(*scores[2:]),
        "suite afterwards": f"{suite['passed']} passed" if suite["ok"] else f"RED: {suite}",
    }
    return row, gaps


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--set", default="open", choices=applications.SETS)
    parser.add_argument("--only", default="", help="the applications whose name holds this")
    parser.add_argument("--sample", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--budget", default="2", help="seconds of old tests, for each function")
    parser.add_argument("--keep", type=Path, help="a folder for the test files, to read them")
    parser.add_argument("--program", type=common.program, default="surehand")
    args = parser.parse_args()
    chosen = [each for each in applications.applications(args.set) if args.only in each.name]
    rows = []
    for application in chosen:
        targets = drawn(application, args.sample // len(chosen), args.seed)
        row, gaps = measure(application, targets, args)
        rows.append(row)
        print(*gaps, common.table([row]), sep="\n", flush=True)
    print(common.table(rows))


if __name__ == "__main__":
    main()
