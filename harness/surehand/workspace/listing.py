"""Which files belong to a project."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from surehand.workspace import limits
from surehand.workspace.document import is_python
from surehand.workspace.outcome import Refusal
from surehand.workspace.repository import read_text, top_folder, tracked_files

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

NEVER_LISTED = frozenset({
    ".git", ".hg", ".svn", ".tox", ".nox", ".eggs", "__pycache__", "node_modules", "site-packages",
    ".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis", ".ipynb_checkpoints",
})  # fmt: skip
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")

# Ignore files, innermost first. Each has its folder as a prefix of paths, the way down to the root
# if it lies above the root, and its patterns.
_Rules = tuple[tuple[str, str, "GitIgnoreSpec"], ...]
_Entries = tuple[list[str], list[str], list[str]]  # the names of folders, files and links
SETTLED_SECONDS = 3
_read_folders: dict[str, tuple[tuple[int, ...], _Entries]] = {}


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


@lru_cache(maxsize=1024)
def by_stem(names: frozenset[str]) -> dict[str, tuple[str, ...]]:
    """Group a folder's names by the part before the first dot."""
    found: dict[str, tuple[str, ...]] = {}
    for name in sorted(names):
        stem = name.partition(".")[0]
        found[stem] = (*found.get(stem, ()), name)
    return found


def is_environment(folder: str) -> bool:
    return any(os.path.exists(f"{folder}/{mark}") for mark in _ENVIRONMENT_MARKS)


def walk_project(root: Path) -> Iterator[str]:
    """Yield the files under `root`, less ignored ones, environments, caches and linked folders.

    A tracked file is never ignored. The walk stops at the first file past the limit.
    """
    return islice(_walked_and_tracked(root), limits.PROJECT_FILES + 1)


def _walked_and_tracked(root: Path) -> Iterator[str]:
    seen = set()
    for path in _walk(str(root), "", _outer_rules(root)):
        seen.add(path)
        yield path
    for path in tracked_files(root) - seen:
        file = f"{root}/{path}"
        if os.path.isfile(file) and not os.path.islink(file) and not is_foreign(root, path):
            yield path


def is_ignored(root: Path, path: str) -> bool:
    """Return whether a walk would pass over this file."""
    if is_foreign(root, path):
        return True
    rules = _outer_rules(root)
    folders = _folders_of(path)
    for folder, entry in zip(["", *folders], [*folders, path], strict=True):
        rules = _rules_in(f"{root}/{folder}.gitignore", folder) + rules
        if _ignored(entry, rules):
            return path not in tracked_files(root)
    return False


def ignored_beside(root: Path, path: str) -> list[str]:
    """Return the Python files of the outermost ignored folder that holds this file, if any."""
    probes = (each for each in _folders_of(path) if is_ignored(root, f"{each}__init__.py"))
    folder = next(probes, "") if is_ignored(root, path) and not is_foreign(root, path) else ""
    found = islice(_walk(str(root), folder, ()), limits.PROJECT_FILES) if folder else ()
    return sorted(filter(is_python, found))


def _folders_of(path: str) -> list[str]:
    """For `a/b/c.py`, return `a/` and `a/b/`."""
    return [path[: at + 1] for at, character in enumerate(path) if character == "/"]


def is_foreign(root: Path, path: str) -> bool:
    """Return whether the file lies in a cache or an environment."""
    return not NEVER_LISTED.isdisjoint(path.split("/")[:-1]) or any(
        is_environment(f"{root}/{folder}") for folder in _folders_of(path)
    )


def is_ignored_by_repository(root: Path) -> bool:
    """Return whether a project merely lies in a repository's folder, and is no part of it."""
    top = top_folder(root)
    return top != root and is_ignored(top, f"{root.relative_to(top).as_posix()}/__init__.py")


def _outer_rules(root: Path) -> _Rules:
    """Return the rules that the repository sets from outside the root."""
    top = root if is_ignored_by_repository(root) else top_folder(root)
    files = [(up / ".gitignore", up) for up in root.parents if up.is_relative_to(top)]
    return tuple(
        rule
        for file, folder in (*files, (top / ".git/info/exclude", top))
        for rule in _rules_in(
            file, "", f"{root.relative_to(folder).as_posix()}/".removeprefix("./")
        )
    )


def project_files(root: Path) -> list[str]:
    found = sorted(walk_project(root))
    if len(found) > limits.PROJECT_FILES:
        raise Refusal(
            f"{root} holds more than {limits.PROJECT_FILES:,} files. "
            "Open a smaller folder, or list its data folders in .gitignore."
        )
    return found


def _walk(root: str, prefix: str, rules: _Rules) -> Iterator[str]:
    pending = [(prefix, rules)]
    while pending:
        prefix, rules = pending.pop()
        folders, files, links = entries = _entries(f"{root}/{prefix}")
        if prefix and any(mark in names for names in entries for mark in _ENVIRONMENT_MARKS):
            continue
        if ".gitignore" in files or ".gitignore" in links:
            rules = _rules_in(f"{root}/{prefix}.gitignore", prefix) + rules
        own = (*files, *(each for each in links if _is_own_file(f"{root}/{prefix}{each}", root)))
        yield from [prefix + each for each in own if not (rules and _ignored(prefix + each, rules))]
        for name in folders:
            if name not in NEVER_LISTED and not (rules and _ignored(f"{prefix}{name}/", rules)):
                pending.append((f"{prefix}{name}/", rules))


def _entries(folder: str) -> _Entries:
    """Return what a folder holds. It is read again only if it has changed."""
    try:
        status = os.stat(folder)
        version = status.st_mtime_ns, status.st_ctime_ns, status.st_ino
        if (known := _read_folders.get(folder)) and known[0] == version:
            return known[1]
        found: _Entries = [], [], []
        for each in os.scandir(folder):
            if each.is_symlink():
                found[2].append(each.name)
            elif each.is_dir() or each.is_file():
                found[each.is_file()].append(each.name)
    except OSError:
        return [], [], []
    # A folder that has just changed could change again within one tick of the disk's clock.
    if time.time() - max(status.st_mtime, status.st_ctime) > SETTLED_SECONDS:
        if len(_read_folders) > limits.PROJECT_FILES:
            _read_folders.clear()
        _read_folders[folder] = version, found
    return found


def _is_own_file(link: str, root: str) -> bool:
    """Not a second name for one of the project's modules, which an edit would reach twice."""
    real = os.path.realpath(link)
    return os.path.isfile(real) and not (is_python(real) and Path(real).is_relative_to(root))


def _rules_in(file: Path | str, prefix: str, way_down: str = "") -> _Rules:
    text = read_text(file)
    return ((prefix, way_down, patterns(tuple(text.splitlines()))),) if text else ()


def _ignored(path: str, rules: _Rules) -> bool:
    for prefix, way_down, spec in rules:
        verdict = spec.check_file(way_down + path.removeprefix(prefix)).include
        if verdict is not None:
            return verdict
    return False
