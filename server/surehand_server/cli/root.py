"""Which folder is the project."""

from __future__ import annotations

import os
from pathlib import Path

from surehand.workspace.outcome import Failure
from surehand.workspace.repository import upwards

_MARKS = ("pyproject.toml", "setup.py", "setup.cfg", ".git", ".hg")


def find_root(given: Path | None) -> Path:
    """`--root`, else the nearest project around the working directory, else that directory."""
    if given:
        if not os.path.isdir(given):
            raise Failure(f"The root {given} is not a folder.")
        return given.resolve()
    return project_around(Path.cwd())


def project_around(here: Path) -> Path:
    for folder in upwards(here):
        if any(os.path.exists(folder / mark) for mark in _MARKS):
            return folder
    return here


def find_scope(root: Path, given: Path | None) -> Path | None:
    """Like any path, a scope may be given from the working directory or from the root."""
    if given is None:
        return None
    folders = [folder.resolve() for folder in (given, root / given) if os.path.isdir(folder)]
    if not folders:
        raise Failure(f"The scope {given} is not a folder.")
    return next((folder for folder in folders if folder.is_relative_to(root)), folders[0])
