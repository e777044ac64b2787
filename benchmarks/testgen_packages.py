"""How many of a package's public functions and methods get tests, and why not the rest?

    python benchmarks/testgen_packages.py [SPEC:FOLDER...] [--keep DIR]

`write-tests` runs on each public module. Then every test that it wrote is run, and every file
of the package is compared with what it was.
"""

from __future__ import annotations

import argparse
import ast
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from testgen_copies import fresh_copy

PACKAGES = ["more-itertools==11.2.1:more_itertools", "packaging==26.4:packaging"]
NOT_CALLED = {"overload", "setter", "deleter"}


def public_functions(parent: ast.Module | ast.ClassDef, prefix: str = "") -> Iterator[str]:
    for node in parent.body:
        if getattr(node, "name", "_").startswith("_"):
            continue
        if isinstance(node, ast.ClassDef):
            yield from public_functions(node, f"{prefix}{node.name}.")
        elif NOT_CALLED.isdisjoint(ast.unparse(d).split(".")[-1] for d in node.decorator_list):
            yield prefix + node.name


def reasons_in(file: Path, root: Path) -> dict[str, str]:
    """For each public function, why it has no test, or nothing if it has one."""
    if not (names := list(public_functions(ast.parse(file.read_bytes())))):
        return {}
    command = [sys.executable, "-P", "-m", "surehand_server", "write-tests", str(file), "--json"]
    command += ["--python", sys.executable]
    outcome = json.loads(subprocess.run(command, cwd=root, capture_output=True).stdout)
    gaps = dict(re.findall(r"(?m)^No test for `(.*?)`, because (.*)\.$", outcome["summary"]))
    otherwise = "" if outcome["status"] == "changed" else outcome["summary"].splitlines()[0]
    return {name: gaps.get(name, otherwise) for name in names}


def measure(package: str, root: Path, keep: Path | None) -> None:
    spec, folder = package.split(":")
    fresh_copy({"package": spec, "module": folder}, root)
    before = {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}
    tally: Counter[str] = Counter()
    for file in sorted((root / folder).rglob("*.py")):
        if not any(re.match(r"_(?!_init)", part) for part in file.relative_to(root).parts):
            for name, reason in reasons_in(file, root).items():
                tally[re.sub(r"`.*?`| \(.*", lambda m: "…" * (m[0][0] == "`"), reason)] += 1
                if reason:
                    print(f"  {file.name} {name}: {reason[:200]}", flush=True)
    after = {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}
    strays = [p for p in {*before, *after} if before.get(p) != after.get(p)]
    strays = [p for p in strays if not re.fullmatch(r"test_\w+\.py", p.name)]
    command = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests"]
    run = subprocess.run(command, cwd=root, capture_output=True, text=True)
    if keep:
        shutil.copytree(root / "tests", keep / folder, dirs_exist_ok=True)
    print(f"{spec}: {tally['']} of {tally.total()} got tests ({tally[''] / tally.total():.0%})")
    print(f"  pytest: {run.stdout.splitlines()[-1]}; other files changed: {len(strays)}")
    for reason, count in tally.most_common():
        if reason:
            print(f"  {count:4} {reason[:100]}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("packages", nargs="*", default=PACKAGES, metavar="SPEC:FOLDER")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="save the generated tests here")
    options = parser.parse_args()
    for package in options.packages:
        with tempfile.TemporaryDirectory() as temporary:
            measure(package, Path(temporary).resolve() / "project", options.keep)


if __name__ == "__main__":
    main()
