"""Does a new function go to the module its maintainers chose? Leave-one-out on real packages.

    python placing.py --where 'surehand where' [--sample N] [--name-only] [SPEC:FOLDER...]

One public, documented function is cut out, and every mention of its name blanked. The
command then gets `add a function name(parameters): first docstring line` and `--json`,
and its `choices` are compared with the file that the function came from.
"""

from __future__ import annotations

import argparse
import ast
import json
import random
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from testgen_copies import installed

OPEN = ["django==5.2.20:django/utils", "rich==15.0.0:rich", "click==8.5.1:click"]


def place(
    args: argparse.Namespace, sources: dict[str, str], home: str, func: ast.FunctionDef
) -> list[str]:
    lines = sources[home].split("\n")
    del lines[min(n.lineno for n in [func, *func.decorator_list]) - 1 : func.end_lineno]
    request = f"add a function {func.name}"
    if not args.name_only:
        parameters = ", ".join(a.arg for a in ast.walk(func.args) if isinstance(a, ast.arg))
        request += f"({parameters}): {ast.get_docstring(func).splitlines()[0]}"
    with tempfile.TemporaryDirectory() as root:
        for path, text in (sources | {home: "\n".join(lines), "pyproject.toml": ""}).items():
            Path(root, path).parent.mkdir(parents=True, exist_ok=True)
            Path(root, path).write_text(re.sub(rf"\b{func.name}\b", "x", text), "utf-8")
        program, *words = shlex.split(args.where)
        command = [shutil.which(program) or program, *words, request, "--json"]
        done = subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=60)
    return json.loads(done.stdout or "{}").get("choices", [])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("packages", nargs="*", default=OPEN, metavar="SPEC:FOLDER")
    parser.add_argument("--where", required=True, metavar="CMD")
    parser.add_argument("--sample", type=int, default=34, help="functions from each package")
    parser.add_argument("--name-only", action="store_true", help="ask with the name alone")
    args = parser.parse_args()
    first = among_three = asked = 0
    for package in args.packages:
        spec, folder = package.split(":")
        site = installed([spec])
        files = (
            p
            for p in sorted((site / folder).rglob("*.py"))
            if "tests" not in p.relative_to(site).parts
        )
        sources = {p.relative_to(site).as_posix(): p.read_text("utf-8") for p in files}
        pool = [
            (path, node)
            for path, text in sources.items()
            if not path.endswith("__init__.py")
            for node in ast.parse(text).body
            if isinstance(node, ast.FunctionDef) and node.name[0] != "_" and ast.get_docstring(node)
        ]
        for home, func in random.Random(0).sample(pool, min(args.sample, len(pool))):
            choices = place(args, sources, home, func)
            first += choices[:1] == [home]
            among_three += home in choices[:3]
            asked += 1
    print(f"placed first {first / asked:.0%}, among three {among_three / asked:.0%}, of {asked}")


if __name__ == "__main__":
    main()
