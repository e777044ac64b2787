"""From the dotted name in an import to a place in the project, and back, without parsing.

A location is a module's path without its suffix, or a package's folder.
"""

from __future__ import annotations

import posixpath
import re
import sys
from functools import cache

from surehand.workspace.layout import (
    import_root,
    is_package,
    mapped_packages,
    module_name,
    project_folder,
)
from surehand.workspace.snapshot import Snapshot


def location_of(path: str) -> str:
    return re.sub(r"(?:(?:^|/)__init__)?\.pyi?$", "", path)


def is_under(location: str, folder: str) -> bool:
    return not folder or f"{location}/".startswith(f"{folder}/")


class Locations:
    def __init__(self, snapshot: Snapshot, *known: str) -> None:
        """`known` files are also found where only a change to `sys.path` would find them."""
        self._snapshot = snapshot
        folders = (posixpath.dirname(location_of(path)) for path in known)
        self._extra = [
            *(import_root(snapshot, path) for path in known),
            *(folder for folder in folders if not is_package(snapshot, folder)),
        ]
        projects = dict.fromkeys(["", *(project_folder(snapshot, path) for path in known)])
        self._mapped = [each for folder in projects for each in mapped_packages(snapshot, folder)]
        self.root_for = cache(self._root_for)

    def file(self, location: str) -> str | None:
        forms = (f"{location}{form}" for form in ("/__init__.py", ".py", "/__init__.pyi", ".pyi"))
        return next(filter(self._snapshot.exists, (each.lstrip("/") for each in forms)), None)

    def find(self, dotted: str, importer: str) -> str | None:
        """Return where a name leads, if it starts in the project. The end of it may not exist."""
        rest = dotted.lstrip(".")
        if dots := len(dotted) - len(rest):
            found = posixpath.normpath(posixpath.join(importer, *[".."] * dots, *rest.split(".")))
            return "" if found == "." else found
        for name, folder in self._mapped:
            if f"{rest}.".startswith(f"{name}."):
                return posixpath.join(folder, *rest[len(name) :].split(".")).rstrip("/")
        parts = rest.split(".")
        if (root := self.root_for(parts[0], posixpath.dirname(importer))) is None:
            return None
        # Each member of a workspace may hold its own part of one namespace package.
        is_shared = not self.file(posixpath.join(root, parts[0]))
        roots = (root, *self._extra) if is_shared else ()
        holders = (each for each in roots if self.file(posixpath.join(each, *parts[:2])))
        return posixpath.join(next(holders, root), *parts)

    def _root_for(self, first: str, folder: str) -> str | None:
        snapshot = self._snapshot
        beside = [] if is_package(snapshot, folder) else [folder]
        roots = [*beside, import_root(snapshot, posixpath.join(folder, "_.py")), "", "src"]
        is_standard = first in sys.stdlib_module_names
        roots += [] if is_standard else self._extra
        modules = (root for root in roots if self.file(posixpath.join(root, first)))
        folders = (
            r for r in roots if not is_standard and snapshot.entries(posixpath.join(r, first))
        )
        return next(modules, next(folders, None))

    def spell(self, location: str, importer: str, like: str = "", now_at: str = "") -> str:
        """Return the name by which a file imports a location, in the style of the name `like`.

        `now_at` is where the importer will be, if it moves.
        """
        here = now_at or importer
        root, folder = import_root(self._snapshot, f"{location}/_.py"), posixpath.dirname(here)
        if like.startswith("."):
            shared = posixpath.commonpath([folder, location])
            is_inside = shared != root or is_package(self._snapshot, shared)
            if shared and (is_inside or (shared == folder and self._is_namespace(folder))):
                up = folder[len(shared) :].count("/")
                return "." * (up + 1) + location[len(shared) + 1 :].replace("/", ".")
        if any(is_under(location, each) for _, each in self._mapped):
            return module_name(self._snapshot, f"{location}.py")
        if like and not like.startswith("."):
            used = self.root_for(like.partition(".")[0], posixpath.dirname(importer))
            is_beside = used == posixpath.dirname(importer) != folder and used not in ("", "src")
            if used is not None and is_under(location, used) and not is_beside:
                root = used if len(used) >= len(root) or self._is_rooted(like, used) else root
        elif (
            not like
            and posixpath.dirname(location) == folder
            and not is_package(self._snapshot, folder)
        ):
            root = root if is_package(self._snapshot, posixpath.dirname(folder) or "/") else folder
        return location[len(root) :].lstrip("/").replace("/", ".")

    def _is_namespace(self, folder: str) -> bool:
        """Tell whether relative imports show that a folder with no `__init__.py` is a package."""
        paths = (p for p in self._snapshot.python_files() if posixpath.dirname(p) == folder)
        return any(re.search(r"(?m)^\s*from \.", e.text) for e in self._snapshot.readable(paths))

    def _is_rooted(self, like: str, root: str) -> bool:
        """Tell whether the name starts at a namespace package, above the usual root."""
        return not self.file(posixpath.join(root, like.partition(".")[0]))
