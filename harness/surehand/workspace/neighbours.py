"""Code that lies outside the root, in the same repository or workspace, and uses the project."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from surehand.workspace.document import is_python
from surehand.workspace.layout import import_root, is_test_file, module_name
from surehand.workspace.listing import is_ignored_by_repository, walk_project
from surehand.workspace.outcome import Refusal
from surehand.workspace.repository import top_folder
from surehand.workspace.snapshot import Snapshot, Unreadable, load

WIDER_ROOT = "wider_root"  # the key of an outcome's data that holds the folder to run in

_CONFIGURATION = (".toml", ".cfg", ".ini", ".yml", ".yaml", ".sh", "Dockerfile", "Procfile")


def require_no_outside_users(snapshot: Snapshot, words: Iterable[str]) -> None:
    """Refuse if a file outside the root may use one of these names from inside it."""
    if found := next(outside_users(snapshot, words), None):
        top = top_folder(snapshot.root)
        raise Refusal(
            f"{found[0]} may use `{found[1]}`, but lies outside the root, {snapshot.root}. "
            f"Open {top} instead, or pass it as --root.",
            data={WIDER_ROOT: str(top)},
        )


def outside_users(snapshot: Snapshot, words: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield the place of each such file, from the repository's top, with the word that it holds.

    A method can be called far from any import. So once one file outside names a package of the
    project, every file outside counts.
    """
    top, choice = top_folder(snapshot.root), "|".join(map(re.escape, words))
    if not choice or top == snapshot.root or is_ignored_by_repository(snapshot.root):
        return
    texts = dict(_outside_texts(top, snapshot.root))
    pattern = re.compile(rf"\b(?:{choice})\b")
    found = {path: match for path, text in texts.items() if (match := pattern.search(text))}
    importers = _importers(snapshot, Snapshot(top), texts) if found else set()
    for path in sorted(found, key=lambda each: each not in importers) if importers else ():
        if is_python(path) or path in importers:
            yield path, found[path][0]


def _outside_texts(top: Path, root: Path) -> Iterator[tuple[str, str]]:
    inside = f"{root.relative_to(top).as_posix()}/"
    for path in sorted(walk_project(top)):
        if not path.startswith(inside) and (is_python(path) or path.endswith(_CONFIGURATION)):
            try:
                yield path, load(f"{top}/{path}", path).text
            except Unreadable:
                continue  # it cannot show that anything outside imports the project


def _importers(project: Snapshot, whole: Snapshot, texts: dict[str, str]) -> set[str]:
    """Return the files that name a top-level module of the project, and have none of that name."""
    sources = (path for path in project.python_files() if not is_test_file(path))
    names = {module_name(project, path).partition(".")[0] for path in sources} - {"setup"}
    choice = "|".join(filter(str.isidentifier, {*names, project.root.name}))
    pattern = re.compile(
        rf"^[ \t]*(?:from|import)\b[^#\n]*?\b({choice})\b|(?<![\w.])({choice})(?:\.\w+)*[.:]\w",
        re.MULTILINE,
    )

    def has_own(path: str, name: str) -> bool:
        folders = (posixpath.dirname(path), import_root(whole, path))
        files = (posixpath.join(each, name) for each in folders)
        found = (f + form for f in files for form in (".py", "/__init__.py"))
        return any(
            whole.exists(f) and not (whole.root / f).is_relative_to(project.root) for f in found
        )

    return {
        path
        for path, text in texts.items()
        if choice and any(not has_own(path, m[1] or m[2]) for m in pattern.finditer(text))
    }
