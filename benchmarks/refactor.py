"""Refactor a copy of a project by the command line, then run the project's own tests.

    python benchmarks/refactor.py --program surehand [--program rope] [--seed N]
        [--set SET | --project NAME...]

right    the refactoring is there in the code, and the tests pass as before
refused  no file changed, and no change is claimed (a question, a crash or a timeout too)
BROKE    the tests fail, a claimed change is not there, or a change is not claimed

Only code that the tests run is sampled. A task is left out if the tests miss a change to its
definition alone, or if they forbid it: they pin the module's name, or fail once the local is
inlined. `rope` stands for refactor_rope.py, which needs `pip install rope`.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import applications
import common
import corpus
from refactor_tasks import KINDS, Task, sample_tasks
from rename_sample import verdict

OUTCOMES = ("right", "refused", "BROKE")


def command_of(program: str) -> list:
    if program == "rope":
        return [sys.executable, Path(__file__).absolute().with_name("refactor_rope.py")]
    return [common.program(program)]


def attempt(program: str, task: Task) -> dict:
    def contents() -> set[tuple[Path, bytes]]:
        paths = (p for top in root.glob("[!.]*") for p in (top, *top.rglob("*")))
        return {(p, p.read_bytes()) for p in paths if p.is_file() and "__pycache__" not in p.parts}

    with corpus.workspace(task.project) as (root, env):
        env = {
            **os.environ,
            **env,
            "PYTHONDONTWRITEBYTECODE": "1",
            "XDG_STATE_HOME": str(root.parent / "state"),
        }
        before = contents()
        try:
            answer = json.loads(
                subprocess.run(
                    [*command_of(program), *task.command.split(), "--json"],
                    cwd=root,
                    env=env,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=300,
                ).stdout
            )
        except (subprocess.TimeoutExpired, ValueError) as error:
            answer = {"status": "no answer", "summary": type(error).__name__}
        touched = {path for path, _ in before ^ contents()}
        result = {
            "outcome": "BROKE",
            "status": answer["status"],
            "said": answer["summary"][:300],
            "files": len(touched),
        }
        if answer["status"] != "changed":
            return result | ({"cause": "change not claimed"} if touched else {"outcome": "refused"})
        if not (tests := verdict(task.project, root, touched))["ok"]:
            return result | {
                "cause": "doctest only" if tests["doctest"] else "tests",
                "passed": tests["passed"],
                "test": next(iter(tests["failed"]), None),
                "error": " | ".join(tests["errors"])[:300],
            }
        return result | (
            {"outcome": "right"} if task.happened(root / task.file) else {"cause": "not done"}
        )


def main() -> None:
    parser = common.parser(__doc__, 10, "refactorings of each kind", servers=False)
    parser.add_argument("--program", action="append", required=True)
    parser.add_argument("--project", action="append", help="a package or an application, by name")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    groups = (*corpus.SETS.values(), *applications.SETS.values())
    known = {each.name: each for group in groups for each in group}
    projects = [corpus.fetch(known[name]) for name in args.project or ()]
    projects = projects or [each for each in corpus.projects(args.set) if each.tests]
    results = []
    for kind, task in sample_tasks(projects, args.sample, args.seed):
        for program in args.program:
            result = {
                "program": os.path.basename(program),
                "kind": kind,
                "project": task.project.name,
            }
            results.append(result | {"command": task.command} | attempt(program, task))
            common.progress("{program}: {outcome}: {project}: {command}".format(**results[-1]))
    rows = [
        {"program": program, "kind": kind}
        | {outcome: sum(r["outcome"] == outcome for r in own) for outcome in OUTCOMES}
        for program in map(os.path.basename, args.program)
        for kind in (*KINDS, "all")
        for own in [[r for r in results if r["program"] == program and kind in (r["kind"], "all")]]
    ]
    summary = f"{len(results) // len(args.program)} refactorings, seed {args.seed}"
    common.report(args, [rows], summary, {"table": rows, "results": results})


if __name__ == "__main__":
    main()
