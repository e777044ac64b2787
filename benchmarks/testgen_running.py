"""Run generated tests against a function and its mutants, and score them."""

from __future__ import annotations

import ast
import contextlib
import importlib
import importlib.util
import json
import os
import resource
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

from testgen_copies import code_body, find_function, fresh_copy, installed
from testgen_mutants import mutants

SUITE_TIMEOUT = 60


class Recorder:
    """A pytest plugin: records outcomes and, given `only`, runs just those tests."""

    def __init__(self, only: set[str] | None):
        self.only = only
        self.outcomes: dict[str, str] = {}

    def pytest_collection_modifyitems(self, items):
        if self.only is not None:
            items[:] = [item for item in items if item.nodeid in self.only]

    def pytest_collectreport(self, report):
        if report.failed and self.only is None:
            self.outcomes[report.nodeid] = "failed"

    def pytest_runtest_logreport(self, report):
        if self.outcomes.get(report.nodeid) == "failed":
            return
        if report.failed:
            self.outcomes[report.nodeid] = "failed"
        elif report.skipped and hasattr(report, "wasxfail"):
            self.outcomes[report.nodeid] = "xfail"
        elif report.when == "call" and report.passed:
            self.outcomes[report.nodeid] = "passed"


def run_here(job: dict, only: list[str] | None, cover: bool) -> dict:
    """Run pytest in this process, which is thrown away afterwards."""
    import coverage
    import pytest

    os.chdir(job["root"])
    top = job["module"].split(".")[0]
    for name in [m for m in sys.modules if m.split(".")[0] == top]:
        del sys.modules[name]  # pytest has its own copy of `packaging`
    sys.path[:0] = [job["root"], *job["needs"]]
    recorder = Recorder(None if only is None else set(only))
    args = [
        "-q",
        "--tb=no",
        "--assert=plain",
        "-p",
        "no:cacheprovider",
        "--continue-on-collection-errors",
    ]
    args += ["-c", "pyproject.toml", *job["tests"]] + ([] if only is None else ["-x"])
    if not cover:
        pytest.main(args, plugins=[recorder])
        return {"outcomes": recorder.outcomes}
    module = importlib.import_module(job["module"])  # calls made on import earn nothing
    assert os.path.samefile(module.__file__, job["file"]), "imported the wrong copy"
    meter = coverage.Coverage(data_file=None, branch=True, config_file=False, include=[job["file"]])
    meter.start()
    pytest.main(args, plugins=[recorder])
    meter.stop()
    meter.json_report(morfs=[job["file"]], outfile="coverage.json")
    (report,) = json.loads(Path("coverage.json").read_text())["files"].values()
    return {"outcomes": recorder.outcomes, "coverage": report}


def run_tests(job: dict, only=None, *, cover=False, timeout: float = SUITE_TIMEOUT) -> dict | None:
    """Run the tests in a fork (pytest is imported already). None: it hung or died."""
    read_end, write_end = os.pipe()
    pid = os.fork()
    if pid == 0:
        try:
            os.setsid()
            null = os.open(os.devnull, os.O_RDWR)
            for fd in (0, 1, 2):
                os.dup2(null, fd)
            with contextlib.suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
            with open(write_end, "w") as out:
                out.write(json.dumps(run_here(job, only, cover)) + "\n")
        finally:
            os._exit(0)
    os.close(write_end)
    with open(read_end) as answer:
        text = answer.readline() if select.select([answer], [], [], timeout)[0] else ""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    return json.loads(text) if text else None


def passing(run: dict | None) -> set[str]:
    return (
        {test for test, outcome in run["outcomes"].items() if outcome != "failed"} if run else set()
    )


def run_in_new_interpreter(job: dict) -> dict | None:
    """The second run: another hash seed and other addresses expose unstable tests."""
    command = [
        sys.executable,
        str(Path(__file__).with_name("testgen_score.py")),
        "--rerun",
        json.dumps(job),
    ]
    done = subprocess.run(
        command, capture_output=True, text=True, env={**os.environ, "PYTHONHASHSEED": "2"}
    )
    return json.loads(done.stdout) if done.returncode == 0 else None


def share(report: dict, what: str, func: ast.FunctionDef) -> float | None:
    def count(key):
        starts = (x[0] if isinstance(x, list) else x for x in report[f"{key}_{what}"])
        return sum(code_body(func)[0].lineno <= line <= func.end_lineno for line in starts)

    hit, missed = count("executed"), count("missing")
    return hit / (hit + missed) if hit + missed else None


def is_test_file(rel: str) -> bool:
    name = Path(rel).name
    return name.endswith("_test.py") or (name.startswith("test_") and name.endswith(".py"))


def needs(target: dict) -> list[str]:
    return [str(installed([spec])) for spec in target.get("needs", [])]


def score(target: dict, files: dict[str, bytes], root: Path) -> dict:
    """Score `files` (path in the project -> content) in an untouched copy at `root`."""
    file = fresh_copy(target, root)
    source = file.read_text("utf-8")
    func = find_function(source, target["function"])
    variants = mutants(source, target["function"])
    for rel, content in files.items():
        (root / rel).parent.mkdir(parents=True, exist_ok=True)
        (root / rel).write_bytes(content)
    tests = sorted(filter(is_test_file, files))
    row = {
        "tests": 0, "passing": 0, "xfail": 0, "green": False, "branch": 0.0, "line": 0.0,
        "killed": 0, "mutants": len(variants), "survivors": [],
        "lines": sum(bool(line.strip()) for rel in tests for line in files[rel].splitlines()),
    }  # fmt: skip
    if not tests:
        return row
    job = {
        "root": str(root),
        "file": str(file),
        "module": target["module"],
        "tests": tests,
        "needs": needs(target),
    }
    started = time.monotonic()
    first = run_tests(job)
    limit = 2 + 4 * (time.monotonic() - started)
    if not passing(first):
        return row | {"tests": len(first["outcomes"]) if first else 0}
    good = sorted(passing(first) & passing(run_in_new_interpreter(job)))
    row["tests"], row["passing"] = len(first["outcomes"]), len(good)
    row["xfail"] = sum(outcome == "xfail" for outcome in first["outcomes"].values())
    covered = run_tests(job, good, cover=True) if good else None
    if covered is None or passing(covered) != set(good):
        return row  # the tests depend on each other, so kills would mean nothing
    row["green"] = row["passing"] == row["tests"]
    row["line"] = share(covered["coverage"], "lines", func)
    branch = share(covered["coverage"], "branches", func)
    row["branch"] = row["line"] if branch is None else branch
    for label, text in variants:
        file.write_text(text, "utf-8")
        Path(importlib.util.cache_from_source(str(file))).unlink(missing_ok=True)
        if passing(run_tests(job, good, timeout=limit)) == set(good):
            row["survivors"].append(label)
        else:
            row["killed"] += 1
    return row
