"""Do requests for refactorings reach the right commands? Each is read with `do --plan`.

    python benchmarks/refactor_requests.py shop|clinic open|held

right    the steps are those that the request means, or it means none and none is planned
stopped  it asked, or declined, where there was something to do
wrong    other steps were planned, of which one edits
"""

from __future__ import annotations

import argparse
import re
import shlex
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

from surehand.context import Context
from surehand.jobs.dispatch import run_job
from surehand.jobs.registry import JOBS
from surehand.lint.analyzer import Analyzer
from surehand.workspace.settings import UserSettings
from surehand.workspace.snapshot import Snapshot
from surehand_server.cli.main import build_parser

SETS = Path(__file__).with_suffix("")


def load(project: str, name: str) -> dict:
    return tomllib.loads((SETS / project / f"{name}.toml").read_text("utf-8"))


def is_same(command: str, step: dict) -> bool:
    """Annotations, unasked `--docs` and further patterns for tests make no difference."""
    options, given = build_parser().parse_args(shlex.split(command)), dict(step["arguments"])
    meant = {each.key: getattr(options, each.name) for each in JOBS[options.job].parameters}
    given["add"] = [re.sub(r":[^=]*| ", "", each) for each in given.get("add", ())]
    given["passIn"] = [each.replace("!/", "!") for each in given.get("passIn", [])[:1]]
    given["docs"] = given.get("docs") and meant.get("docs")
    return options.job == step["job"] and all(
        (given.get(key) or None) == (value or None)
        for key, value in meant.items()
        if key != "request"
    )


def verdict(context: Context, request: str, commands: list[str]) -> str:
    steps = run_job("do", context, {"request": request, "plan": True}).data.get("steps", [])
    if len(steps) == len(commands) and all(map(is_same, commands, steps)):
        return "right"
    return "wrong" if any(JOBS[each["job"]].edits for each in steps) else "stopped"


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
