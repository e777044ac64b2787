"""What an agent left behind, and the way to run it."""

from __future__ import annotations

import difflib
import os
import re
import site
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

Files = Mapping[str, bytes]

RUN_SECONDS = 60
TESTS_FAILED = 1  # pytest's status when tests ran, as opposed to a crash in collecting them
_LEAVINGS = {
    *("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"),
    *(".git", ".venv", ".DS_Store", ".idea", ".vscode"),
}
_INHERITED = ("PATH", "SYSTEMROOT", "LANG", "LD_LIBRARY_PATH")


@dataclass(frozen=True)
class Verdict:
    name: str
    passed: bool
    detail: str = ""


@dataclass(frozen=True)
class Run:
    status: int | None  # None if it did not end
    last_line: str
    after: Files

    def verdict(self, name: str) -> Verdict:
        return Verdict(name, self.status == 0, self.last_line)


@dataclass(frozen=True)
class Attempt:
    before: Files
    after: Files
    answer: str

    @property
    def touched(self) -> list[str]:
        paths = {*self.before, *self.after}
        return sorted(path for path in paths if self.before.get(path) != self.after.get(path))

    def old(self, path: str) -> str:
        return _text(self.before.get(path, b""))

    def new(self, path: str) -> str:
        return _text(self.after.get(path, b""))

    def diff(self) -> str:
        return "".join(
            f"{line}\n"
            for path in self.touched
            for line in difflib.unified_diff(
                self.old(path).splitlines(),
                self.new(path).splitlines(),
                f"a/{path}" if path in self.before else "/dev/null",
                f"b/{path}" if path in self.after else "/dev/null",
                lineterm="",
            )
        )

    def python(self, code: str) -> Run:
        return _run(self.after, "-c", f"import sys; sys.path += ['.', 'src']\n{code}")

    def pytest(self, *arguments: str, replacing: Mapping[str, str] | None = None) -> Run:
        replaced = {path: text.encode() for path, text in (replacing or {}).items()}
        quiet = ("-q", "--tb=no", "-p", "no:cacheprovider")
        return _run({**self.after, **replaced}, "-m", "pytest", *quiet, *arguments)


def read_files(folder: Path) -> dict[str, bytes]:
    """Every file but those that tools leave behind. A link counts as its own text."""
    files = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [f for f in folders if f not in _LEAVINGS and not f.endswith(".egg-info")]
        for file in (Path(parent, name) for name in (*names, *folders) if name not in _LEAVINGS):
            if file.is_symlink():
                files[file.relative_to(folder).as_posix()] = os.fsencode(file.readlink())
            elif file.is_file():
                files[file.relative_to(folder).as_posix()] = file.read_bytes()
    return dict(sorted(files.items()))


def write_files(folder: Path, files: Files) -> None:
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def _run(files: Files, *arguments: str) -> Run:
    """Each run has a copy and a home of its own, so no check disturbs the next."""
    with tempfile.TemporaryDirectory(prefix="surehand-judge-") as scratch:
        project, home = Path(scratch, "project"), Path(scratch, "home")
        project.mkdir()
        home.mkdir()
        write_files(project, files)
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ} | {
            "HOME": str(home),
            "USERPROFILE": str(home),
            "PYTHONUSERBASE": site.getuserbase(),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        try:
            done = subprocess.run(
                [sys.executable, "-P", *arguments],
                cwd=project,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=RUN_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return Run(None, f"no end after {RUN_SECONDS} s", read_files(project))
        lines = _text(done.stderr or done.stdout).strip().splitlines() or [""]
        return Run(done.returncode, re.sub(r" in [\d.]+s$", "", lines[-1]), read_files(project))
