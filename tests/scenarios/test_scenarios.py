"""The scenarios whose libraries are installed here, through the real command line."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from support import REPOSITORY

FILES = [Path(__file__).with_name(f"{name}.toml") for name in ("applications", "projects")]
CASES = [
    pytest.param(file, case["id"], id=case["id"])
    for file in FILES
    for case in tomllib.loads(file.read_text("utf-8"))["case"]
    if case.get("python") != "newer"
]


@pytest.mark.parametrize(("file", "case"), CASES)
def test_the_scenario_is_right(file, case, monkeypatch):
    if "django" in case:
        monkeypatch.delenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD")
    runner = [sys.executable, REPOSITORY / "benchmarks" / "scenarios.py"]
    program = Path(sys.executable).with_name("surehand")
    options = ["--program", program, "--venv", sys.prefix, "--only", case]

    done = subprocess.run([*runner, *options, file], capture_output=True, text=True)

    assert re.match(r"([1-9]\d*) right, .* of \1$", done.stdout), done.stdout + done.stderr
