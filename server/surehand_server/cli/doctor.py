"""`surehand doctor`: what is there, what is missing, and the remedy."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from surehand import __version__
from surehand.model.status import DEFAULT_MODEL, probe
from surehand.workspace import journal
from surehand.workspace.interpreter import find_interpreter
from surehand.workspace.outcome import Check, Outcome, Stop
from surehand.workspace.settings import UserSettings
from surehand.workspace.shell import command_line
from surehand.workspace.snapshot import Snapshot
from surehand_server.cli import report
from surehand_server.cli.job import exit_status, user_settings, warn
from surehand_server.cli.root import find_root
from surehand_server.cli.terminal import Terminal

_START_SECONDS = 30
# What a failed check costs the user.
_NEEDED_FOR = {
    "interpreter": "jobs that run code",
    "pytest": "jobs that run tests",
    "Ollama": "jobs that ask a model",
    "model": "jobs that ask a model",
    "settings": "the settings named above",
    "journal": "edits from the command line",
}


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="surehand doctor", description="Check the interpreter, pytest, Ollama and the model."
    )
    parser.add_argument("--root", type=Path, metavar="DIR", help="the project's folder")
    parser.add_argument("--python", help="the project's interpreter or environment")
    parser.add_argument("--model", help="the Ollama model")
    parser.add_argument("--json", action="store_true", help="print the outcome as JSON")
    options = parser.parse_args(argv)
    try:
        outcome = _examine(find_root(options.root), user_settings(options))
    except Stop as stop:
        outcome = stop.outcome
    answer = replace(outcome, job="doctor").to_json()
    if options.json:
        print(json.dumps(answer, indent=2))
    else:
        report.show(Terminal(), answer)
    # The model is optional, so a machine without one is not a sick machine.
    is_sick = any(not c.passed and c.name not in ("Ollama", "model") for c in outcome.checks)
    return exit_status(outcome) or int(is_sick)


def _examine(root: Path, settings: UserSettings) -> Outcome:
    for notice in journal.recover(root):
        warn(notice)
    checks = (*_python(root, settings), *_model(settings), _settings(root), _journal())
    lost = dict.fromkeys(_NEEDED_FOR[check.name] for check in checks if not check.passed)
    verdict = f"Everything works except {' and '.join(lost)}." if lost else "Every job can run."
    summary = f"Surehand {__version__} on Python {sys.version.split()[0]}, in {root}. {verdict}"
    return Outcome("answered", summary, checks=checks)


def _python(root: Path, settings: UserSettings) -> Iterator[Check]:
    try:
        python = find_interpreter(root, settings.python).executable
    except Stop as stop:
        yield Check("interpreter", False, str(stop))
        return
    version = _ask(python, "import platform; print(platform.python_version())")
    if not version:
        yield Check("interpreter", False, f"{python} does not start. Name another with --python.")
        return
    yield Check("interpreter", True, f"Python {version}, {python}")
    pytest = _ask(python, "import pytest; print(pytest.__version__)")
    remedy = command_line([str(python), "-m", "pip", "install", "pytest"])
    yield Check("pytest", bool(pytest), pytest or f"Not installed. Get it with `{remedy}`.")


def _ask(python: Path, code: str) -> str:
    """What the code prints, or nothing. It runs in an empty folder, away from the project."""
    with tempfile.TemporaryDirectory() as empty:
        try:
            return subprocess.check_output(
                [python, "-c", code],
                cwd=empty,
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                errors="replace",
                timeout=_START_SECONDS,
            ).strip()
        except (OSError, subprocess.SubprocessError):
            return ""


def _model(settings: UserSettings) -> Iterator[Check]:
    status = probe(settings)
    if not status.reachable:
        yield Check("Ollama", False, status.problem or "")
        wanted = status.model or DEFAULT_MODEL
        yield Check("model", False, f"Once Ollama runs, get one with `ollama pull {wanted}`.")
        return
    yield Check("Ollama" if status.is_ollama else "model server", True, status.host)
    yield Check("model", not status.problem, status.problem or status.model or "")


def _settings(root: Path) -> Check:
    problems = Snapshot(root).settings.problems
    return Check("settings", not problems, "\n".join(problems))


def _journal() -> Check:
    folder = journal.folder()
    nearest = next(each for each in (folder, *folder.parents) if os.path.exists(each))
    if nearest.is_dir() and os.access(nearest, os.W_OK):
        return Check("journal", True, str(folder))
    return Check("journal", False, f"{folder} cannot be written. Set XDG_STATE_HOME elsewhere.")
