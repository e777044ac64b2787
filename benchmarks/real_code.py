"""Measure `repair --test` and `edit` on real packages, beside the bare model.

    python benchmarks/real_code.py bugs [--set held] [--seed N] [--model NAME]
    python benchmarks/real_code.py blanks --set later --model NAME

bugs    Plants one-line bugs that a test notices. Every other one is beyond a single small change.
        With no --model, only the search runs. A repair is right if it restores the original syntax
        tree, or is listed in real_code_equivalents.toml. Any other is printed, and counts as wrong.
blanks  Blanks the body of tested functions, and hides the tests. `edit` gets the docstring and
        one call from the tests as its example. The hidden tests judge the result. They also
        judge a draft that Surehand only asks about, which counts as asked either way.

The bare model gets one call with the same facts, and is told which function to rewrite.
Each result is saved as it comes, so a run that is stopped goes on from there.
"""

import argparse
import ast
import hashlib
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
import tomllib
from collections import Counter
from itertools import islice
from pathlib import Path

import common
import corpus
import real_code_tasks
from surehand.model.client import Model, user
from surehand.model.errors import BadReply
from surehand.model.replies import extract_function, reindent
from surehand.workspace.control import Control
from surehand.workspace.settings import UserSettings

EQUIVALENTS = tomllib.loads((Path(__file__).parent / "real_code_equivalents.toml").read_text())
REQUEST = "write the body, as its docstring says"


def surehand(root, environment, options, *arguments):
    command = [sys.executable, "-P", "-m", "surehand_server", *arguments, "--json"]
    command += ["--budget", str(options.budget), *["--model", options.model] * bool(options.model)]
    environment = {**os.environ, **environment, "XDG_STATE_HOME": str(root.parent / "state")}
    with socket.socket() as unused:  # Nothing listens on it, so no model can help.
        unused.bind(("127.0.0.1", 0))
        if not options.model:
            environment["SUREHAND_HOST"] = f"127.0.0.1:{unused.getsockname()[1]}"
        done = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)
    return json.loads(done.stdout)


def bare(task, file, options, question):
    """Put the model's function, and its imports, in the place of the old one."""
    lines = task.text.splitlines(keepends=True)
    node = real_code_tasks.find(task.text, task.name)
    old = "".join(lines[node.lineno - 1 : node.end_lineno])
    if task.example:  # A small model that is shown the stub's body sends it back.
        old = old.removesuffix(real_code_tasks.STUB)
    try:
        reply = Model(UserSettings(model=options.model), Control()).chat(
            [user(f"```python\n{old}```\n{question} Reply with the whole function only.")],
            max_tokens=len(old) // 2 + 400,
        )
        written = extract_function(reply, node.name)
    except BadReply:
        return False
    source = reindent(
        re.sub(r"(?m)\A(?:@.*\n)+", "", written.source), "    ", " " * node.col_offset
    )
    lines[node.lineno - 1 : node.end_lineno] = [source]
    imports = [f"{ast.unparse(each)}\n" for each in written.imports]
    file.write_text("".join([*lines, "\n", *imports]), "utf-8")
    return True


def judged_repair(task, root):
    """Return `right`, `wrong`, or the key under which a reader may list it as equivalent."""
    changed = [p for p in task.project.sources() if read(root, p) != read(task.project.home, p)]
    try:
        trees = {path: code_of(read(root, path)) for path in changed}
    except SyntaxError:
        return "wrong"
    if all(tree == code_of(read(task.project.home, path)) for path, tree in trees.items()):
        return "right"
    if not passes(task, root):
        return "wrong"
    texts = (ast.unparse(ast.parse(read(root, path))) for path in changed)
    return hashlib.sha256("".join(texts).encode()).hexdigest()[:10]


def read(root, path):
    return (root / path).read_text("utf-8")


def code_of(text):
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]
    return ast.dump(tree)


def passes(task, root):
    return corpus.run_tests(task.project, root, "-x", *corpus.baseline(task.project)["skip"])["ok"]


def attempt(task, options, is_bare):
    with corpus.workspace(task.project, {task.path: task.text}) as (root, environment):
        hidden, started, outcome = root.parent / "hidden", time.monotonic(), {}
        tests = [root / each for each in task.project.tests if (root / each).exists()]
        tests = [each for each in tests if not (root / task.path).is_relative_to(each)]  # doctests
        hidden.mkdir()
        for each in tests if task.example else ():
            shutil.move(each, hidden)
        if is_bare:
            asked = (
                f"Implement this function, as its docstring says. This must hold: {task.example}."
            )
            failing = f"It has a bug, so this test fails:\n```python\n{task.failure}\n```\nFix it."
            is_offered = bare(task, root / task.path, options, asked if task.example else failing)
            status = "changed" if is_offered else "refused"
        else:
            edit = ["edit", f"{task.path}::{task.name}", REQUEST, "--example", task.example]
            job = edit if task.example else ["repair", "--test", task.test]
            outcome = surehand(root, environment, options, *job)
            status = outcome["status"]
        seconds = round(time.monotonic() - started)
        answers = outcome.get("answers") or [{}]
        if task.example and (draft := answers[0].get("arguments", {}).get("accept")):
            status = (
                "asked " + surehand(root, environment, options, *job, "--accept", draft)["status"]
            )
        for each in tests if task.example else ():
            shutil.move(hidden / each.name, each)
        if status.endswith("changed") and task.example:
            status = status.replace("changed", "right" if passes(task, root) else "wrong")
        elif status == "changed":
            status = judged_repair(task, root)
        shown = {key: outcome.get(key) for key in ("summary", "choices", "diff", "model_calls")}
        if is_bare and status not in ("right", "wrong", "refused"):
            shown["diff"] = ast.unparse(real_code_tasks.find(read(root, task.path), task.name))
        return {"verdict": status, "seconds": seconds, **shown}


def verdict_of(result):
    verdict = result["verdict"]
    if re.fullmatch(r"[0-9a-f]{10}", verdict):
        return "right" if verdict in EQUIVALENTS else "wrong"
    return verdict


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("kind", choices=("bugs", "blanks"))
    parser.add_argument("--set", choices=real_code_tasks.SETS, default="open")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sample", type=int, default=30, metavar="N", help="the first N tasks")
    parser.add_argument("--model")
    parser.add_argument("--budget", type=int, default=900, help="seconds for each job")
    parser.add_argument("--fresh", action="store_true", help="forget the saved results")
    options = parser.parse_args()
    if options.kind == "blanks" and not options.model:
        parser.error("blanks needs --model")
    name = re.sub(r"\W", "-", f"{options.kind} {options.set} {options.seed} {options.model}")
    file = common.CACHE / "real-code" / f"{name}.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    saved = json.loads(file.read_text()) if file.exists() and not options.fresh else {}
    totals = Counter()
    tasks = getattr(real_code_tasks, options.kind)(options.set, options.seed)
    for number, task in enumerate(islice(tasks, options.sample), 1):
        for who in ("Surehand", "bare model")[: 1 + bool(options.model)]:
            if (key := f"{number} {who}") not in saved:
                saved[key] = attempt(task, options, who != "Surehand")
                file.write_text(json.dumps(saved, indent=1))
            result, verdict = saved[key], verdict_of(saved[key])
            totals[who, task.kind, verdict] += 1
            print(f"{key}: {task.project.name} {task.name}, {task.kind}: {verdict}", flush=True)
            if verdict == "wrong" and result["diff"]:
                print(f"  key {result['verdict']}, planted: {task.planted}\n{result['diff']}")
    for (who, kind, verdict), count in sorted(totals.items()):
        print(f"{who:<12}{kind:<8}{verdict:<14}{count:>3}")


if __name__ == "__main__":
    main()
