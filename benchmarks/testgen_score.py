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
import ast
import contextlib
import copy
import importlib
import importlib.util
import itertools
import json
import os
import random
import resource
import select
import shlex
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path

TARGETS = Path(__file__).with_name("testgen_targets.toml")
CACHE = Path.home() / ".cache" / "surehand-measure"
TOOLS = ["pytest==9.2.0", "coverage==7.18.0"]
MAX_MUTANTS = 15
SUITE_TIMEOUT = 60


# ---- fresh copies -----------------------------------------------------------


def installed(specs: list[str], *, deps: bool = False) -> Path:
    """A cached folder holding `specs`."""
    dest = CACHE / sys.implementation.cache_tag / "+".join(specs)
    if not dest.is_dir():
        dest.parent.mkdir(parents=True, exist_ok=True)
        if importlib.util.find_spec("pip"):
            pip = [sys.executable, "-m", "pip", "install"]
        elif shutil.which("uv"):
            pip = ["uv", "pip", "install", "--python", sys.executable]
        else:
            sys.exit("need pip in this interpreter, or uv on PATH")
        with tempfile.TemporaryDirectory(dir=dest.parent) as scratch:
            stage = Path(scratch, "stage")
            flags = ["-q", "--target", str(stage)] + ([] if deps else ["--no-deps"])
            done = subprocess.run(pip + flags + specs, capture_output=True, text=True)
            if done.returncode:
                sys.exit(f"could not install {specs}:\n{done.stderr}")
            stage.rename(dest)
    return dest


def fresh_copy(target: dict, root: Path) -> Path:
    """Lay the package out as a project at `root`; return the function's file."""
    skip = shutil.ignore_patterns("tests", "test", "test_*.py", "conftest.py", "__pycache__", "bin")
    shutil.copytree(installed([target["package"]]), root, ignore=skip)
    name, version = target["package"].split("==")
    (root / "pyproject.toml").write_text(f'[project]\nname = "{name}"\nversion = "{version}"\n')
    (root / "tests").mkdir()
    stem = root.joinpath(*target["module"].split("."))
    return stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")


def find_function(source: str, name: str) -> ast.FunctionDef:
    """The last top-level def of that name (earlier ones are overloads)."""
    return [n for n in ast.parse(source).body if isinstance(n, ast.FunctionDef) and n.name == name][
        -1
    ]


def code_body(func: ast.FunctionDef) -> list[ast.stmt]:
    return func.body[1:] if ast.get_docstring(func) is not None else func.body


def drop_docstring(file: Path, name: str) -> None:
    source = file.read_text("utf-8")
    func = find_function(source, name)
    if ast.get_docstring(func) is not None:
        lines = source.split("\n")
        del lines[func.body[0].lineno - 1 : func.body[0].end_lineno]
        file.write_text("\n".join(lines), "utf-8")


# ---- mutants ----------------------------------------------------------------

COMPARISON = {
    ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.Is: ast.IsNot, ast.IsNot: ast.Is,
    ast.In: ast.NotIn, ast.NotIn: ast.In,
}  # fmt: skip
ARITHMETIC = {
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.FloorDiv, ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult, ast.Mod: ast.FloorDiv, ast.Pow: ast.Mult,
}  # fmt: skip


def mutable_nodes(node: ast.AST):
    """Nodes in source order, without error messages, annotations and docstrings."""
    if isinstance(node, ast.Raise) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    ):
        return
    yield node
    for field, value in ast.iter_fields(node):
        if field not in ("annotation", "returns", "format_spec"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from mutable_nodes(child)


def changes(node: ast.AST):
    """(kind, field, new value) for each way this node is mutated."""
    if isinstance(node, ast.Compare):
        for i, op in enumerate(node.ops):
            yield "comparison", "ops", [*node.ops[:i], COMPARISON[type(op)](), *node.ops[i + 1 :]]
    elif isinstance(node, (ast.BinOp, ast.AugAssign)) and type(node.op) in ARITHMETIC:
        yield "arithmetic", "op", ARITHMETIC[type(node.op)]()
    elif isinstance(node, ast.BoolOp):
        yield "boolean", "op", ast.Or() if isinstance(node.op, ast.And) else ast.And()
    elif isinstance(node, (ast.If, ast.IfExp)) and not isinstance(
        node.test, (ast.Compare, ast.BoolOp)
    ):
        yield "boolean", "test", ast.UnaryOp(ast.Not(), node.test)
    elif isinstance(node, ast.Constant):
        if isinstance(node.value, bool):
            yield "constant", "value", not node.value
        elif isinstance(node.value, (int, float)):
            yield "constant", "value", node.value + 1
        elif isinstance(node.value, str):
            yield "constant", "value", node.value + "X"
    elif (
        isinstance(node, (ast.Return, ast.Yield))
        and node.value
        and ast.unparse(node.value) != "None"
    ):
        yield "return", "value", ast.Constant(None)


def mutants(source: str, name: str) -> list[tuple[str, str]]:
    """(label, module source): a fixed sample that takes the five kinds in turn."""
    func = find_function(source, name)
    by_kind: dict[str, list] = {}
    for statement in code_body(func):
        for node in mutable_nodes(statement):
            for kind, field, value in changes(node):
                by_kind.setdefault(kind, []).append((kind, node, field, value))
    for kind, sites in by_kind.items():
        random.Random(f"{name}:{kind}").shuffle(sites)
    in_turn = itertools.zip_longest(*(by_kind[kind] for kind in sorted(by_kind)))
    chosen = [site for turn in in_turn for site in turn if site][:MAX_MUTANTS]
    lines = source.split("\n")
    bare = copy.copy(func)
    bare.decorator_list = []  # their lines stay where they are
    made = []
    for kind, node, field, value in chosen:
        before = getattr(node, field)
        setattr(node, field, value)
        text = "\n".join([*lines[: func.lineno - 1], ast.unparse(bare), *lines[func.end_lineno :]])
        made.append((f"{kind} line {node.lineno}: {ast.unparse(node).splitlines()[0][:60]}", text))
        setattr(node, field, before)
    return made


# ---- running tests ----------------------------------------------------------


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
    command = [sys.executable, __file__, "--rerun", json.dumps(job)]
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


# ---- the generator ----------------------------------------------------------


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


# ---- the report -------------------------------------------------------------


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
