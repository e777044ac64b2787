"""Measure `surehand check`.

    python check.py halves    half-done changes in real packages, beside Ruff and ty
    python check.py releases  false findings between consecutive published releases
    python check.py compare   seeded changes of behaviour, and our own extract and inline

A half-done change counts only if the package's own tests then fail, with an error that names the
word. A tool catches it by a new finding at the use that was missed.
"""

from __future__ import annotations

import argparse
import ast
import collections
import importlib.util
import itertools
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import check_seeds
import common
import corpus
import testgen_copies
import testgen_mutants

HERE = Path(__file__).parent
PACKAGES = {"open": ("h11", "mistune", "boltons"), "held": ("click", "tomlkit", "sqlparse")}
RELEASES = tomllib.loads((HERE / "check_releases.toml").read_text())
TRIES = 40  # to draw one change that counts


def run(root: Path, *command) -> str:
    return subprocess.run(command, cwd=root, capture_output=True, text=True).stdout


def commit(root: Path) -> None:
    (root / ".gitignore").write_text("__pycache__\n.*_cache\n")
    identity = "-c", "user.name=Measure", "-c", "user.email=measure@example.org"
    for command in ("init -q", "add -A", "commit -q -m before"):
        subprocess.run(["git", *identity, *command.split()], cwd=root, check=True)


def restore(root: Path) -> None:
    run(root, "git", "reset", "-q", "--hard")
    run(root, "git", "clean", "-qfd")


def surehand(args, root: Path, *words) -> dict:
    return json.loads(run(root, args.program, *words, "--json"))


def errors(outcome: dict) -> list[dict]:
    assert outcome["status"] == "answered", outcome["summary"]
    return [each for each in outcome["findings"] if each["severity"] == "error"]


def peer(root: Path, tool: str, paths=()) -> set[tuple[str, int, str]]:
    """The file, line and rule of each finding."""
    if not importlib.util.find_spec(tool):
        raise SystemExit(f"Install {tool} beside this Python, or it would seem to find nothing.")
    options = ["--isolated", "--select=F,E9", *paths] if tool == "ruff" else []
    output = run(root, sys.executable, "-m", tool, "check", "--output-format=concise", *options)
    found = re.findall(r"^(\S+?):(\d+):\d+: (\S+)", output, re.MULTILINE)
    return {(path, int(line), rule) for path, line, rule in found if rule != "F401"}


def draw(project, root: Path, sources, kind, rng) -> check_seeds.HalfDone | None:
    """Write a change that the package's tests show to be half done."""
    for _ in range(TRIES):
        if not (change := kind(sources, rng)):
            continue
        try:
            for path, text in change.files.items():
                compile(text or "", path, "exec")
        except SyntaxError:
            continue
        for path, text in change.files.items():
            (root / path).unlink() if text is None else (root / path).write_text(text, "utf-8")
        result = corpus.run_tests(project, root, "-x", timeout=90)
        lacking = "missing .*" if change.word == "extra_x" else ""
        if re.search(rf"{lacking}['.]{change.word}'", " ".join(result["errors"])):
            return change
        restore(root)
    return None


def halves(args):
    names, rows = PACKAGES[args.set], []
    for name in names:
        project, rng = corpus.named(name), random.Random(f"{args.seed}:{name}")
        with corpus.workspace(project) as (root, _):
            commit(root)
            sources = check_seeds.Sources(root, project.sources())
            old = {tool: peer(root, tool) for tool in ("ruff", "ty")}
            kinds = itertools.cycle(check_seeds.KINDS)
            wanted = len(rows) + (args.sample or 60) // len(names)
            while len(rows) < wanted:
                if not (change := draw(project, root, sources, kind := next(kinds), rng)):
                    continue
                written = [path for path, text in change.files.items() if text is not None]
                found = {
                    "surehand": {
                        (f["path"], f["line"], "") for f in errors(surehand(args, root, "check"))
                    },
                    "ruff": peer(root, "ruff", written) - old["ruff"],
                    "ty": peer(root, "ty") - old["ty"],
                }
                row = {"package": name, "kind": kind.__name__, "word": change.word}
                row["missed"] = f"{change.missed}:{change.lines[0] if change.lines else ''}"
                for tool, places in found.items():
                    row[tool] = any(
                        change.missed in ("", path) and (not change.lines or line in change.lines)
                        for path, line, _ in places
                    )
                common.progress(str(row))
                rows.append(row)
                restore(root)
    tools = ("surehand", "ruff", "ty")
    groups = {k.__name__: [r for r in rows if r["kind"] == k.__name__] for k in check_seeds.KINDS}
    table = [
        {"kind": kind} | {t: common.share(sum(r[t] for r in group), len(group)) for t in tools}
        for kind, group in (groups | {"all": rows}).items()
    ]
    return [[row for row in rows if not row["surehand"]], table], "Caught, by kind.", rows


def releases(args):
    libraries = corpus.shared_packages(tuple(RELEASES["libraries"])).parents[2]
    rows, found = [], []
    for name, old, new in RELEASES[args.set][: args.sample or None]:
        with tempfile.TemporaryDirectory(prefix="measure-") as folder:
            root = Path(folder)
            for version in (old, new):
                for each in root.glob("[!.]*"):
                    shutil.rmtree(each) if each.is_dir() else each.unlink()
                skip = shutil.ignore_patterns("*.dist-info", "__pycache__", "bin")
                source = testgen_copies.installed([f"{name}=={version}"])
                shutil.copytree(source, root, ignore=skip, dirs_exist_ok=True)
                commit(root) if version == old else None
            outcome = surehand(args, root, "check", "--python", str(libraries))
        places = [
            {"package": name, "place": f"{f['path']}:{f['line']}", "message": f["message"]}
            for f in errors(outcome)
        ]
        rows.append(
            {
                "package": name,
                "from": old,
                "to": new,
                "changed": len(outcome["data"]["changed"]),
                "findings": len(places),
            }
        )
        common.progress(str(rows[-1]))
        found += places
    changed = sum(row["changed"] for row in rows)
    summary = f"{len(found)} findings in {len(rows)} pairs ({changed:,} changed files). Read each."
    return [rows, found], summary, rows


def refactorings(path: str, function: ast.FunctionDef, rng: random.Random):
    """Yield the commands to try, for one extract and then for one inline."""
    body = [each for each in ast.walk(function) if isinstance(each, ast.stmt)][1:]
    body = [each for each in body if not isinstance(getattr(each, "value", None), ast.Constant)]
    rng.shuffle(body)
    yield [("extract", f"{path}:{s.lineno}-{s.end_lineno}", "extracted") for s in body[:3]]
    names = [s.targets[0] for s in body if isinstance(s, ast.Assign)]
    names = [each for each in names if isinstance(each, ast.Name)]
    yield [("inline", f"{path}:{n.lineno}:{n.col_offset + 1}") for n in names[:3]]


def compare(args):
    listing = "testgen_targets.toml" if args.set == "open" else "testgen_more_targets.toml"
    rows = []
    for target in tomllib.loads((HERE / listing).read_text())["target"][: args.sample or None]:
        name = target["function"]
        rng = random.Random(f"{args.seed}:{name}")
        with tempfile.TemporaryDirectory(prefix="measure-") as folder:
            root = Path(folder, "project")
            file = testgen_copies.fresh_copy(target, root)
            source, path = file.read_text("utf-8"), file.relative_to(root).as_posix()
            commit(root)

            def judge(kind, change, root=root, name=name):
                outcome = surehand(args, root, "check", "--compare", "--python", sys.executable)
                compared = any("old against new" in each["name"] for each in outcome["checks"])
                differs = any(f["code"] == "behaves-differently" for f in errors(outcome))
                verdict = "no difference" if compared else "not compared"
                verdict = (
                    "difference" if differs else "other finding" if errors(outcome) else verdict
                )
                rows.append({"function": name, "kind": kind, "change": change, "verdict": verdict})
                common.progress(str(rows[-1]))
                restore(root)

            mutants = testgen_mutants.mutants(source, name)
            for label, text in rng.sample(mutants, min(3, len(mutants))):
                file.write_text(text, "utf-8")
                judge("seeded", label)
            for commands in refactorings(path, testgen_copies.find_function(source, name), rng):
                done = (c for c in commands if surehand(args, root, *c)["status"] == "changed")
                if command := next(done, None):
                    judge(command[0], command[1])
    counts = collections.Counter((row["kind"], row["verdict"]) for row in rows)
    table = [
        {"kind": kind, "verdict": verdict, "count": n}
        for (kind, verdict), n in sorted(counts.items())
    ]
    wrong = [row for row in rows if (row["kind"] == "seeded") != (row["verdict"] == "difference")]
    wrong = [row for row in wrong if row["kind"] == "seeded" or row["verdict"] != "no difference"]
    return [wrong, table], "A seeded change may happen to keep the behaviour.", rows


def main() -> None:
    sets = ("open", "held", "applications")  # the last is for `releases` alone
    parser = common.parser(__doc__, 0, "at most so many", servers=False, sets=sets)
    parser.add_argument("part", choices=("halves", "releases", "compare"))
    parser.add_argument("--program", type=common.program, default="surehand")
    parser.add_argument("--seed", type=int, default=1)
    args: argparse.Namespace = parser.parse_args()
    args.program = str(args.program)
    parts = {"halves": halves, "releases": releases, "compare": compare}
    tables, summary, rows = parts[args.part](args)
    common.report(args, tables, summary, {"rows": rows})


if __name__ == "__main__":
    main()
