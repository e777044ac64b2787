"""Fresh copies of real packages, laid out as projects with no tests."""

from __future__ import annotations

import ast
import importlib
import importlib.util
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CACHE = Path.home() / ".cache" / "surehand-measure"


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
