"""Review working code that others wrote, and print every finding, for a person to read.

    python false_alarms.py [--program surehand] [--set open|held|unseen|all|libraries]

Applications are reviewed whole, with their tests. `libraries` are four large packages, each
reviewed with its dependencies installed. A finding here is a false alarm until shown otherwise.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import applications
import common
import corpus

LIBRARIES = ("pydantic", "twisted", "scrapy", "sphinx")


def libraries() -> Iterator[tuple[str, Path, dict]]:
    site = corpus.shared_packages(LIBRARIES)
    for name in LIBRARIES:
        with tempfile.TemporaryDirectory() as folder:
            shutil.copytree(site / name, Path(folder, name))
            Path(folder, "pyproject.toml").touch()
            (release,) = site.glob(f"{name}-*.dist-info")
            yield release.stem, Path(folder), {"VIRTUAL_ENV": str(site.parents[2])}


def apps(chosen: str) -> Iterator[tuple[str, Path, dict]]:
    for each in applications.applications(chosen):
        with corpus.workspace(each) as (root, env):
            yield f"{each.name}-{each.version}", root, env


def main() -> None:
    sets = (*applications.SETS, "all", "libraries")
    parser = common.parser(__doc__, 0, "unused", servers=False, sets=sets)
    parser.add_argument("--program", default="surehand", type=common.program)
    args = parser.parse_args()
    rows = []
    for name, root, env in libraries() if args.set == "libraries" else apps(args.set):
        command = [args.program, "review", "--json"]
        done = subprocess.run(command, cwd=root, env=os.environ | env, capture_output=True)
        findings = [f for f in json.loads(done.stdout)["findings"] if f["severity"] != "note"]
        for each in findings:
            print(f"{name} {each['path']}:{each['line']} {each['message']}", flush=True)
            print(f"    {each['source_line'].strip()}")
        files = (p for p in root.rglob("*.py") if ".venv" not in p.parts)
        lines = sum(p.read_bytes().count(b"\n") for p in files)
        rows.append({"project": name, "lines": lines, "findings": len(findings)})
    found, lines = (sum(row[key] for row in rows) for key in ("findings", "lines"))
    args.program = args.program.name
    common.report(args, [rows], f"{found} findings in {lines:,} lines", {"table": rows})


if __name__ == "__main__":
    main()
