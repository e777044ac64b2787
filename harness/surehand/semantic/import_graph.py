"""Which of the project's files import which, as far as patterns tell."""

from __future__ import annotations

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from surehand.workspace.layout import is_test_file

if TYPE_CHECKING:
    from surehand.semantic.model import SemanticModel


class ImportGraph:
    def __init__(self, model: SemanticModel) -> None:
        self._model = model
        self._importers: dict[str, set[str]] = {}

    def can_meet(self, first: str, second: str) -> bool:
        """Return whether some file imports both, however indirectly. Any may meet a library's."""
        return os.path.isabs(first) or not self.importers(first).isdisjoint(self.importers(second))

    def around(self, names: Iterable[str]) -> set[str]:
        """Return the files that hold one of the names, and the helpers that those import."""
        texts = self._model.texts
        holders = {path for name in filter(None, names) for path in texts.sources_holding(name)}
        own = (each for each in holders if not is_test_file(each))
        return holders.union(*(self._imports.get(each, ()) for each in own))

    def packages_near(self, path: str) -> set[str]:
        """Return the top-level names that are imported by this file's imports and importers."""
        return self._packages(self.importers(path) | _closure(path, self._imports))

    @cached_property
    def packages(self) -> set[str]:
        """The top-level names that any file imports."""
        return self._packages(self._model.texts.sources)

    def _packages(self, files: Iterable[str]) -> set[str]:
        sources = self._model.texts.sources
        names = set[str]().union(*[sources[file].imports for file in files if file in sources])
        return {name.partition(".")[0] for name in names} - {""}

    def importers(self, path: str) -> set[str]:
        if path not in self._importers:
            self._importers[path] = _closure(path, self._imported_by)
        return self._importers[path]

    @cached_property
    def _imports(self) -> dict[str, set[str]]:
        """A name means every file whose path ends that way, and a quoted class each that has it."""
        sources, by_ending = self._model.texts.sources, defaultdict(list)
        for path in sources:
            parts = path.rpartition(".")[0].removesuffix("/__init__").split("/")
            by_ending["/" + "/".join(parts)].append(path)
            for start in range(len(parts)):
                by_ending["/".join(parts[start:])].append(path)
            for name in sources[path].classes:
                by_ending[f"class {name}"].append(path)
        found = {}
        for path, text in sources.items():
            endings = [_as_ending(path, name) for name in text.imports]
            folders = (path[: match.end()] for match in re.finditer("^|/", path))
            endings += (f"/{folder}conftest" for folder in folders if "test" in path)
            endings += (f"class {name}" for name in text.quoted_classes)
            found[path] = {file for ending in endings for file in by_ending.get(ending, ())}
        return found

    @cached_property
    def _imported_by(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for path, imported in self._imports.items():
            for each in imported:
                found[each].add(path)
        return found


def _as_ending(path: str, name: str) -> str:
    dots = len(name) - len(name.lstrip("."))
    rest = name[dots:].replace(".", "/")
    return "/" + posixpath.normpath(posixpath.join(path, *[".."] * dots, rest)) if dots else rest


def _closure(start: str, edges: Mapping[str, Iterable[str]]) -> set[str]:
    reached, queue = {start}, [start]
    for each in queue:
        new = set(edges.get(each, ())) - reached
        reached |= new
        queue += new
    return reached
