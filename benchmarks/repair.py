"""Measure `surehand repair` on a real model, through the command line.

    python benchmarks/repair.py texts --model surehand-test:1.7b [--held] [--named]
    python benchmarks/repair.py bugs --model surehand-test:1.7b [--held]

Every offered diff is printed. The checks here see only the damage that they were told of: read it.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import tomllib
from collections import Counter
from pathlib import Path

HERE = Path(__file__).parent


def repair(folder, options, *arguments):
    command = [sys.executable, "-P", "-m", "surehand_server", "repair", *arguments, "--json"]
    command += ["--root", folder, "--model", options.model, "--python", sys.executable]
    command += ["--budget", options.budget] if options.budget else []
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return json.loads(done.stdout)


def try_text(case, folder, options):
    file = folder / case["file"]
    file.write_bytes(case["text"].encode())
    arguments = [case["file"]]
    if "source" in case:
        (folder / "source.txt").write_text(case["source"])
        arguments += ["--source", "source.txt"]
    if "instruction" in case:
        arguments += ["--instruction", case["instruction"]]
    if options.named:
        arguments += ["--defect", case["defect"]]
    outcome = repair(folder, options, *arguments)
    group = "clean" if "defect" not in case else "repeat" if "by_code" in case else "other defect"
    return group, judge_text(case, file.read_bytes().decode(), outcome), outcome


def judge_text(case, after, outcome):
    before = case["text"]
    if after == before:
        return {"answered": "no defect named"}.get(outcome["status"], outcome["status"])
    is_intact = "defect" in case and all(each in after for each in case["keeps"])
    is_gone = "gone" not in case or after.count(case["gone"]) < before.count(case["gone"])
    is_repaired = is_intact and is_gone and case.get("wanted", "") in after
    return "repaired" if is_repaired else "DAMAGED BUT OFFERED"


def try_bug(case, folder, options):
    (folder / "lib.py").write_text(case["code"])
    (folder / "test_lib.py").write_text(f"from lib import *\n\n{case['tests']}")
    if passes_unseen(case, folder):
        raise SystemExit(f"The unseen checks of `{case['name']}` do not notice its bug.")
    outcome = repair(folder, options, "--test", "test_lib.py::test_it")
    if outcome["status"] != "changed":
        return "bug", outcome["status"], outcome
    return "bug", "right" if passes_unseen(case, folder) else "WRONG BUT OFFERED", outcome


def passes_unseen(case, folder):
    command = [sys.executable, "-B", "-c", f"import pytest\nfrom lib import *\n{case['unseen']}"]
    return subprocess.run(command, cwd=folder, capture_output=True, timeout=60).returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("set", choices=("texts", "bugs"))
    parser.add_argument("--model", required=True)
    parser.add_argument("--held", action="store_true", help="the cases kept out of tuning")
    parser.add_argument("--named", action="store_true", help="give `--defect`; no clean texts")
    parser.add_argument("--budget", metavar="SECONDS", help="for each case, on a busy machine")
    parser.add_argument("--only", type=int, nargs="+", metavar="N", help="just these cases")
    options = parser.parse_args()
    file = HERE / f"repair_{options.set}{'_held' * options.held}.toml"
    (cases,) = tomllib.loads(file.read_text("utf-8")).values()
    totals = Counter()
    for number, case in enumerate(cases, 1):
        if options.only and number not in options.only:
            continue
        if options.named and "defect" not in case:
            continue
        started = time.monotonic()
        with tempfile.TemporaryDirectory() as folder:
            attempt = try_text if options.set == "texts" else try_bug
            group, verdict, outcome = attempt(case, Path(folder), options)
        totals[group, verdict] += 1
        label = case.get("name") or case.get("defect", "clean")
        cost = f"{outcome['model_calls']} calls, {time.monotonic() - started:.0f} s"
        print(f"## {number}. {label}: {verdict} ({cost})")
        print(outcome["summary"], outcome["diff"], sep="\n", flush=True)
    for (group, verdict), count in sorted(totals.items()):
        print(f"{group:<14}{verdict:<22}{count:>3}")
    return int(any(verdict.isupper() for _, verdict in totals))


if __name__ == "__main__":
    sys.exit(main())
