"""Which files belong to a project."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from surehand.workspace import limits
from surehand.workspace.document import is_python
from surehand.workspace.outcome import Refusal

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

NEVER_LISTED = frozenset({
    ".git", ".hg", ".svn", ".tox", ".nox", ".eggs", "__pycache__", "node_modules", "site-packages",
    ".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis",
})  # fmt: skip
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")

# The folder of an ignore file, as a prefix of paths, and its patterns. Innermost first.
_Rules = tuple[tuple[str, "GitIgnoreSpec"], ...]


@lru_cache(maxsize=256)
def patterns(lines: tuple[str, ...]) -> GitIgnoreSpec:
    """Like git, pass over a line that is no pattern."""
    from pathspec import GitIgnoreSpec  # late: it would slow the server's start

    valid: list[Any] = []
    for line in lines:
        try:
            valid += GitIgnoreSpec.from_lines([line]).patterns
        except ValueError:
            continue
    return GitIgnoreSpec(valid)


def is_environment(folder: str) -> bool:
    return any(os.path.exists(f"{folder}/{mark}") for mark in _ENVIRONMENT_MARKS)


def walk_project(root: Path) -> Iterator[str]:
    """Every file under `root`, less what git ignores, environments, caches and linked folders.

    It stops at the first file past the limit.
    """
    paths = _walk(str(root), "", _rules_in(f"{root}/.git/info/exclude", ""))
    return islice(paths, limits.PROJECT_FILES + 1)


def is_ignored(root: Path, path: str) -> bool:
    """Whether a walk would pass over this file."""
    rules, prefix = _rules_in(f"{root}/.git/info/exclude", ""), ""
    for folder in path.split("/")[:-1]:
        rules = _rules_in(f"{root}/{prefix}.gitignore", prefix) + rules
        prefix += f"{folder}/"
        if folder in NEVER_LISTED or is_environment(f"{root}/{prefix}") or _ignored(prefix, rules):
            return True
    return _ignored(path, _rules_in(f"{root}/{prefix}.gitignore", prefix) + rules)


def project_files(root: Path) -> list[str]:
    found = sorted(walk_project(root))
    if len(found) > limits.PROJECT_FILES:
        raise Refusal(
            f"{root} holds more than {limits.PROJECT_FILES:,} files. "
            "Open a smaller folder, or list its data folders in .gitignore."
        )
    return found


def _walk(root: str, prefix: str, rules: _Rules) -> Iterator[str]:
    try:
        entries = {entry.name: entry for entry in os.scandir(f"{root}/{prefix}")}
    except OSError:
        return
    if prefix and any(mark in entries for mark in _ENVIRONMENT_MARKS):
        return
    if ".gitignore" in entries:
        rules = _rules_in(entries[".gitignore"].path, prefix) + rules
    for name, entry in entries.items():
        path = prefix + name
        if entry.is_dir(follow_symlinks=False):
            if name not in NEVER_LISTED and not _ignored(f"{path}/", rules):
                yield from _walk(root, f"{path}/", rules)
        elif _is_own_file(entry, root) and not _ignored(path, rules):
            yield path


def _is_own_file(entry: os.DirEntry[str], root: str) -> bool:
    """Not a second name for one of the project's modules, which an edit would reach twice."""
    if not entry.is_symlink():
        return entry.is_file()
    real = os.path.realpath(entry)
    return os.path.isfile(real) and not (is_python(real) and Path(real).is_relative_to(root))


def _rules_in(file: str, prefix: str) -> _Rules:
    try:
        text = Path(file).read_text("utf-8-sig", errors="replace")
    except OSError:
        return ()
    return ((prefix, patterns(tuple(text.splitlines()))),)


def _ignored(path: str, rules: _Rules) -> bool:
    for prefix, spec in rules:
        verdict = spec.check_file(path.removeprefix(prefix)).include
        if verdict is not None:
            return verdict
    return False
