"""How often is an added function right? Each is judged by checks that the model never sees.

    python benchmarks/add.py --model surehand-test:1.7b [--plain] [--only NAME,NAME]

`--plain` scores the model alone: one greedy reply to the same request and example, always offered.
A question counts as not right, although a user would answer it and go on.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
import tomllib
from collections import Counter
from pathlib import Path

import ollama

CASES = Path(__file__).with_name("add_functions.toml")


def with_surehand(case: dict, folder: Path, options: argparse.Namespace) -> tuple[str, str]:
    command = [sys.executable, "-P", "-m", "surehand_server", "add", case["request"], "--json"]
    command += ["--example", case["example"], "--in", "everyday.py", "--root", str(folder)]
    command += ["--model", options.model, "--python", sys.executable, "--budget", options.budget]
    outcome = json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)
    return outcome["status"], f"{outcome['model_calls']} calls. {outcome['summary']}"


def plainly(case: dict, folder: Path, options: argparse.Namespace) -> tuple[str, str]:
    prompt = f"In Python, {case['request']}. For example, {case['example']}. Reply with code only."
    messages = [{"role": "user", "content": prompt}]
    settings = {"temperature": 0, "num_predict": 400, "stop": ["\n```\n"]}
    reply = ollama.chat(options.model, messages, options=settings).message.content or ""
    fenced = re.search(r"```\w*\n(.*?)(?:```|\Z)", reply, re.DOTALL)
    (folder / "everyday.py").write_text(fenced[1] if fenced else reply, "utf-8")
    return "changed", ""


def passes(case: dict, folder: Path) -> bool:
    checks = "".join(f"assert {check}\n" for check in (case["example"], *case["unseen"]))
    command = [sys.executable, "-B", "-c", f"from everyday import *\n{checks}"]
    try:
        done = subprocess.run(command, cwd=folder, input=b"", capture_output=True, timeout=20)
    except subprocess.TimeoutExpired:
        return False
    return done.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--model", required=True)
    parser.add_argument("--plain", action="store_true")
    parser.add_argument("--only")
    parser.add_argument("--budget", default="240")
    options = parser.parse_args()
    tally: Counter[str] = Counter()
    for name, case in tomllib.loads(CASES.read_text("utf-8")).items():
        if options.only and name not in options.only.split(","):
            continue
        with tempfile.TemporaryDirectory() as temporary:
            folder, started = Path(temporary), time.monotonic()
            (folder / "everyday.py").write_text('"""Everyday helpers."""\n')
            status, account = (plainly if options.plain else with_surehand)(case, folder, options)
            if status == "changed":
                status = "right" if passes(case, folder) else "wrong but offered"
            tally[status] += 1
            print(f"{name:20} {status:18} {time.monotonic() - started:4.0f} s  {account}")
            if status == "wrong but offered":
                print((folder / "everyday.py").read_text("utf-8"))
            sys.stdout.flush()
    print(dict(tally))


if __name__ == "__main__":
    main()
