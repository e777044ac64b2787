"""Do requests for refactorings reach the right commands? Each is read with `do --plan`.

    python benchmarks/refactor_requests.py PROJECT open|held

right    the steps are those that the request means or leave the same code, or it means none and
         no edit is planned
stopped  it asked, or declined, where there was something to do
wrong    other steps were planned, of which one edits
"""

from __future__ import annotations

import argparse
import ast
import re
import shlex
import tempfile
import tomllib
from collections import Counter
from dataclasses import replace
from pathlib import Path

from surehand.context import Context
from surehand.jobs.dispatch import run_job
from surehand.jobs.registry import JOBS
from surehand.lint.analyzer import Analyzer
from surehand.workspace.settings import UserSettings
from surehand.workspace.snapshot import Snapshot
from surehand_server.cli.main import build_parser

SETS = Path(__file__).with_suffix("")
REFACTORINGS = ("rename", "move", "signature", "extract", "inline", "delete")


def load(project: str, name: str) -> dict:
    return tomllib.loads((SETS / project / f"{name}.toml").read_text("utf-8"))


def step_of(command: str) -> dict:
    options = build_parser().parse_args(shlex.split(command))
    given = {each.key: getattr(options, each.name) for each in JOBS[options.job].parameters}
    return {"job": options.job, "arguments": {key: each for key, each in given.items() if each}}


def is_same(wanted: dict, step: dict) -> bool:
    """Annotations, unasked `--docs` and further patterns for tests make no difference."""
    meant, given = wanted["arguments"], dict(step["arguments"])
    given["add"] = [re.sub(r":[^=]*| ", "", each) for each in given.get("add", ())]
    given["passIn"] = [each.replace("!/", "!") for each in given.get("passIn", [])[:1]]
    given["docs"] = given.get("docs") and meant.get("docs")
    return wanted["job"] == step["job"] and all(
        (given.get(key) or None) == meant.get(key) for key in {*meant, *given} - {"request"}
    )


def result(context: Context, steps: list[dict]) -> tuple | None:
    """Return the code that the steps leave, and whether they run the tests. None if one stops."""
    for step in steps:
        is_refactoring = step["job"] in REFACTORINGS
        given = {key: each for key, each in step["arguments"].items() if key != "verify"}
        proposal = run_job(step["job"], context, given).proposal if is_refactoring else None
        if not proposal:
            return None
        context = replace(context, snapshot=context.snapshot.with_changes(proposal.changes))
    documents = context.snapshot.readable(context.snapshot.python_files())
    code = {each.path: ast.dump(ast.parse(each.text)) for each in documents}
    return code, any(each["arguments"].get("verify") for each in steps)


def verdict(context: Context, request: str, commands: list[str]) -> str:
    steps = run_job("do", context, {"request": request, "plan": True}).data.get("steps", [])
    meant = [step_of(each) for each in commands]
    if len(steps) == len(meant) and all(map(is_same, meant, steps)):
        return "right"
    if steps and meant and (left := result(context, steps)) and left == result(context, meant):
        return "right"
    if any(JOBS[each["job"]].edits for each in steps):
        return "wrong"
    return "stopped" if meant else "right"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", choices=sorted(each.name for each in SETS.iterdir()))
    parser.add_argument("set", choices=("open", "held"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for path, text in load(options.project, "project").items():
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, path).write_text(text, "utf-8")
        context = Context(Snapshot(Path(folder)), UserSettings(), Analyzer())
        requests = load(options.project, options.set)
        verdicts = {each: verdict(context, each, meant) for each, meant in requests.items()}
        for request in (each for each in verdicts if verdicts[each] != "right"):
            said = run_job("do", context, {"request": request, "plan": True}).summary
            print(f"  {verdicts[request]}: {request}\n      {said}")
        print(dict(Counter(verdicts.values())))


if __name__ == "__main__":
    main()
