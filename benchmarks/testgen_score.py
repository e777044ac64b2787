#!/usr/bin/env python3
"""Score generated tests against one function at a time. Python 3.11+, POSIX.

    testgen_score.py --generate 'mytool {root} {file} {function}'
    testgen_score.py --only ordinal --tests test_mine.py

For each target in testgen_targets.toml the generator runs in a fresh copy of
the package (the wheel's files without their tests, a bare pyproject.toml and an
empty tests/). Whatever it added under tests/, or named like a test file, is
moved to a second, untouched copy and scored there:

  green    every test passed in two separate runs (an xfail counts as passed)
  branch   share of the function's branches that the passing tests reached
  mutants  how many of up to 15 small changes to the function the passing tests
           noticed; a hang counts as noticed, and some mutants are equivalent,
           so 100% is not always reachable

A target with no passing test scores 0 and stays in the means. Packages, pytest
and coverage.py are installed once under ~/.cache/surehand-measure.
"""

from __future__ import annotations

import argparse
import contextlib
import importlib
import importlib.util
import json
import os
import random
import shlex
import signal
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path

from testgen_copies import drop_docstring, fresh_copy, installed
from testgen_running import is_test_file, needs, run_tests, score

TARGETS = Path(__file__).with_name("testgen_targets.toml")
TOOLS = ["pytest==9.2.0", "coverage==7.18.0"]


def generate(target: dict, root: Path, args) -> tuple[dict[str, bytes], dict]:
    """Run the generator in a fresh copy; return the test files that appeared."""
    file = fresh_copy(target, root)
    if args.no_docstring:
        drop_docstring(file, target["function"])
    before = set(root.rglob("*"))
    command = args.generate
    values = {
        "root": root,
        "file": file,
        "function": target["function"],
        "module": target["module"],
    }
    for key, value in values.items():
        command = command.replace("{" + key + "}", shlex.quote(str(value)))
    env = dict(os.environ)
    if extra := needs(target):
        env["PYTHONPATH"] = os.pathsep.join(filter(None, [*extra, env.get("PYTHONPATH")]))
    started = time.monotonic()
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        process = subprocess.Popen(
            command, shell=True, cwd=root, env=env, start_new_session=True,
            stdin=subprocess.DEVNULL, stdout=log, stderr=log,
        )  # fmt: skip
        try:
            status = process.wait(args.timeout)
        except subprocess.TimeoutExpired:
            status = "timeout"
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        log.seek(0)
        facts = {
            "seconds": round(time.monotonic() - started, 2),
            "exit": status,
            "output": log.read()[-400:],
        }
    files = {}
    for path in sorted(set(root.rglob("*")) - before):
        rel = path.relative_to(root).as_posix()
        wanted = rel.startswith("tests/") or is_test_file(rel) or path.name == "conftest.py"
        if wanted and path.is_file() and "__pycache__" not in rel:
            files[rel] = path.read_bytes()
    return files, facts


def summarise(rows: list[dict]) -> dict:
    return {
        "functions": len(rows),
        "green": sum(row["green"] for row in rows),
        "branch": statistics.mean(row["branch"] for row in rows),
        "mutation": statistics.mean(row["killed"] / row["mutants"] for row in rows),
        **{
            key: sum(row[key] for row in rows)
            for key in ("killed", "mutants", "tests", "xfail", "lines")
        },
        "median_seconds": statistics.median(row["seconds"] for row in rows),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument(
        "--generate",
        metavar="CMD",
        help="shell command run in {root}; also {file} {function} {module}",
    )
    what.add_argument(
        "--tests", metavar="FILE", type=Path, help="score this test file (use with --only)"
    )
    what.add_argument("--rerun", help=argparse.SUPPRESS)
    parser.add_argument(
        "--targets", metavar="FILE", type=Path, default=TARGETS, help="another list of targets"
    )
    parser.add_argument("--only", metavar="F,G", help="just these functions")
    parser.add_argument("--sample", metavar="N", type=int, help="a fixed sample of N targets")
    parser.add_argument("--timeout", type=float, default=90, help="seconds for one generator run")
    parser.add_argument(
        "--no-docstring",
        action="store_true",
        help="hide the function's docstring from the generator",
    )
    parser.add_argument("--keep", metavar="DIR", type=Path, help="save the generated tests here")
    parser.add_argument("--json", action="store_true", help="print rows and summary as JSON")
    args = parser.parse_args()

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # stop the generator too
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    sys.path.insert(0, str(installed(TOOLS, deps=True)))
    for tool in ("pytest", "coverage"):
        importlib.import_module(tool)  # once, so that every fork starts warm
    if args.rerun:
        print(json.dumps(run_tests(json.loads(args.rerun))))
        return

    targets = tomllib.loads(args.targets.read_text())["target"]
    if args.only:
        names = set(args.only.split(","))
        targets = [t for t in targets if t["function"] in names]
        if unknown := names - {t["function"] for t in targets}:
            parser.error(f"not among the targets: {', '.join(sorted(unknown))}")
    if args.sample:
        targets = random.Random(0).sample(targets, min(args.sample, len(targets)))

    rows = []
    if not args.json:
        print(f"{'function':52} green  pass/tests lines branch mutants seconds")
    for target in targets:
        name = f"{target['module']}.{target['function']}"
        with tempfile.TemporaryDirectory(prefix="testgen-") as folder:
            scratch = Path(folder).resolve()
            if args.tests:
                files, facts = (
                    {"tests/test_given.py": args.tests.read_bytes()},
                    {"seconds": 0.0, "exit": 0},
                )
            else:
                files, facts = generate(target, scratch / "generate", args)
            row = target | facts | score(target, files, scratch / "score")
        rows.append(row)
        for rel, content in files.items() if args.keep else ():
            (args.keep / name / rel).parent.mkdir(parents=True, exist_ok=True)
            (args.keep / name / rel).write_bytes(content)
        if not args.json:
            print(
                f"{name:52} {'yes' if row['green'] else 'no':5} "
                f"{row['passing']:5}/{row['tests']:<5} {row['lines']:5}"
                f" {row['branch']:6.0%} {row['killed']:4}/{row['mutants']:<2} {row['seconds']:7.1f}"
                + (f"  generator exit: {row['exit']}" if row["exit"] else ""),
                flush=True,
            )
    total = summarise(rows)
    if args.json:
        print(json.dumps({"rows": rows, "summary": total}, indent=1))
    else:
        print(
            "green {green}/{functions}  branch {branch:.0%}  "
            "mutation {mutation:.0%} ({killed}/{mutants})  "
            "tests {tests} ({xfail} xfail)  lines {lines}  median {median_seconds:.1f}s".format(
                **total
            )
        )


if __name__ == "__main__":
    main()
