"""Parsed modules and the listings of libraries, kept from one snapshot to the next."""

from __future__ import annotations

import os
from collections import OrderedDict
from collections.abc import Hashable
from contextlib import suppress
from weakref import WeakValueDictionary

from surehand.semantic.module import Module
from surehand.workspace.cache import digest
from surehand.workspace.document import Document
from surehand.workspace.listing import by_stem
from surehand.workspace.snapshot import FileVersion, Unreadable, load

# Of source, at about 50 bytes each. A large package must fit, or it is parsed over and over.
_KEPT_CHARACTERS = 10_000_000
_KEPT_VERSIONS = 3  # of one file: the gate goes back and forth between before and after


class ModuleCache:
    def __init__(self) -> None:
        self._versions: OrderedDict[str, list[tuple[FileVersion, Module]]] = OrderedDict()
        self._size = 0
        # A job that spans more than is kept still holds its modules, and need not parse them again.
        self._alive: WeakValueDictionary[tuple[str, FileVersion], Module] = WeakValueDictionary()
        self._listings: dict[str, frozenset[str]] = {}  # of library folders
        self._texts: dict[str, str] = {}  # of the library files that are read but not parsed
        self._digests: dict[str, bytes] = {}  # of library files, as they were read
        self.digests: dict[Hashable, tuple[FileVersion, Hashable]] = {}  # of a project's files

    def entries(self, folder: str) -> frozenset[str]:
        """Return the names in a library's folder."""
        if folder not in self._listings:
            try:
                self._listings[folder] = frozenset(os.listdir(folder))
            except OSError:
                self._listings[folder] = frozenset()
        return self._listings[folder]

    def named(self, folder: str, stem: str) -> tuple[str, ...]:
        return by_stem(self.entries(folder)).get(stem, ())

    def load(self, file: str) -> Document:
        """Read a library's file. Raises Unreadable."""
        self._digests[file] = b""
        document = load(file, file)
        self._digests[file] = digest(document.text)
        return document

    def text(self, file: str) -> str:
        if file not in self._texts:
            self._texts[file] = self.load(file).text
        return self._texts[file]

    def answer(self, kind: str, path: str, stem: str = "") -> Hashable:
        """Return a short form of what a library's file or folder holds."""
        if kind == "named":
            return self.named(path, stem)
        if kind == "entries":
            return digest("/".join(sorted(self.entries(path) - {"__pycache__"})))
        if path not in self._digests:
            with suppress(Unreadable):
                self.load(path)
        return self._digests[path]

    def get(self, key: str, stamp: FileVersion) -> Module | None:
        for known, module in self._versions.get(key, ()):
            if known == stamp:
                self._versions.move_to_end(key)
                return module
        return self._alive.get((key, stamp))

    def add(self, key: str, stamp: FileVersion, document: Document, *, is_library: bool) -> Module:
        versions = self._versions.pop(key, [])
        same = (module for _, module in versions if module.document == document)
        previous = versions[0][1].parsed_blocks if versions else ()
        module = next(same, None) or Module(document, previous, is_library=is_library)
        self._size += len(document.text) - (len(versions[0][1].document.text) if versions else 0)
        self._versions[key] = [(stamp, module), *versions[: _KEPT_VERSIONS - 1]]
        self._alive[key, stamp] = module
        while self._size > _KEPT_CHARACTERS and len(self._versions) > 1:
            self._size -= len(self._versions.popitem(last=False)[1][0][1].document.text)
        return module
