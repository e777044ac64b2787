"""Which file a module's tests belong in."""

from __future__ import annotations

import posixpath
from collections import Counter

from surehand.runner.launch import collected_files
from surehand.workspace.layout import is_test_file, module_name
from surehand.workspace.settings import table
from surehand.workspace.snapshot import Snapshot

__all__ = ["collected_files", "file_for"]


def file_for(snapshot: Snapshot, source: str) -> str:
    *packages, stem = (part.strip("_") for part in module_name(snapshot, source).split("."))
    existing = collected_files(snapshot)
    is_suffixed = 2 * sum(path.endswith("_test.py") for path in existing) > len(existing)
    pattern = "{}_test.py" if is_suffixed else "test_{}.py"
    names = [pattern.format(each) for each in (stem, "_".join([*packages[-1:], stem]))]
    namesakes = [path for path in existing if posixpath.basename(path) in names]
    # Another package may have a module of the same name, and that file may be for it.
    is_unique = sum(p.endswith(f"/{stem}.py") for p in snapshot.python_files()) < 2
    for document in snapshot.readable(namesakes):
        if is_unique or not packages or packages[-1] in f"{document.path} {document.text}":
            return document.path
    folder = _folder(snapshot, source, packages, existing)
    return posixpath.join(folder, names[1] if namesakes else names[0])


def _folder(snapshot: Snapshot, source: str, packages: list[str], existing: list[str]) -> str:
    folders = Counter(map(posixpath.dirname, existing))
    home = posixpath.dirname(source)
    for near in (posixpath.join(home, "tests"), home):
        if near in folders:
            return near
    if mirrored := [f for f in folders if packages[1:] and f.endswith(f"/{packages[-1]}")]:
        return mirrored[0]
    if folders:
        proper = [folder for folder in folders if is_test_file(f"{folder}/")] or list(folders)
        return min(proper, key=lambda folder: (folder.count("/"), -folders[folder]))
    listed = table(snapshot.settings.pyproject, "tool", "pytest", "ini_options").get("testpaths")
    for each in listed if isinstance(listed, list) else ():
        if is_test_file(f"{each}/") and "*" not in each:
            return posixpath.normpath(str(each))
    return posixpath.join(snapshot.locate(snapshot.scope), "tests").removeprefix("./")
