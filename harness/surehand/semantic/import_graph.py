"""Which files can meet through imports, and what the libraries among them define."""

from __future__ import annotations

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from surehand.semantic.model import SemanticModel, defines
from surehand.semantic.site import classes_in
from surehand.semantic.values import Class
from surehand.workspace.document import is_python

# Their objects turn up with no import.
_ALWAYS = ("builtins", "typing", "types", "io", "_io")
_ADDED_BY = {"pytest": "_pytest", "attrs": "attr"}
_MOST_LIBRARY_FILES = 40  # past this, a member counts as common, and its classes are not read


class ImportGraph:
    def __init__(self, model: SemanticModel, word: str) -> None:
        self._model = model
        self._word = word
        self._defines = re.compile(rf"def {word}\b|self\.{word}\s*[:=]|\n[ \t]+{word} ?[:=] ")
        self._importers: dict[str, set[str]] = {}
        self._owners: dict[str, list[Class | None]] = {}
        self._nearby: dict[str, list[Class | None]] = {}

    def can_meet(self, first: str, second: str) -> bool:
        """Whether some file imports both, however indirectly."""
        return not self._above(first).isdisjoint(self._above(second))

    def library_owners(self, path: str) -> list[Class | None]:
        """The classes that have the word, in the libraries whose objects may reach this file."""
        if path not in self._nearby:
            sources = self._model.texts.sources
            files = self._above(path) | _closure(path, self._imports)
            names = {name for file in files & sources.keys() for name in sources[file].imports}
            tops = {name.partition(".")[0] for name in names} - {""}
            tops |= {*_ALWAYS, *(_ADDED_BY[each] for each in tops & _ADDED_BY.keys())}
            self._nearby[path] = [each for top in sorted(tops) for each in self._owners_in(top)]
        return self._nearby[path]

    def _above(self, path: str) -> set[str]:
        if path not in self._importers:
            self._importers[path] = _closure(path, self._imported_by)
        return self._importers[path]

    @cached_property
    def _imports(self) -> dict[str, set[str]]:
        """A name is taken to mean every file whose path ends that way."""
        sources, by_ending = self._model.texts.sources, defaultdict(list)
        for path in sources:
            parts = path.rpartition(".")[0].removesuffix("/__init__").split("/")
            by_ending["/" + "/".join(parts)].append(path)
            for start in range(len(parts)):
                by_ending["/".join(parts[start:])].append(path)
        found = {}
        for path, text in sources.items():
            endings = [_as_ending(path, name) for name in text.imports]
            folders = (path[: match.end()] for match in re.finditer("^|/", path))
            endings += (f"/{folder}conftest" for folder in folders if "test" in path)
            found[path] = {file for ending in endings for file in by_ending.get(ending, ())}
        return found

    @cached_property
    def _imported_by(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for path, imported in self._imports.items():
            for each in imported:
                found[each].add(path)
        return found

    def _owners_in(self, library: str) -> list[Class | None]:
        if library not in self._owners:
            self._model.control.checkpoint()
            texts = ((path, self._model.texts.of(path).content) for path in self._files(library))
            paths = [p for p, text in texts if self._word in text and self._defines.search(text)]
            self._owners[library] = (
                [None]
                if len(paths) > _MOST_LIBRARY_FILES
                else [
                    cls
                    for module in self._model.modules(paths)
                    for cls in classes_in(module, self._word)
                    if defines(cls, self._word)
                ]
            )
        return self._owners[library]

    def _files(self, library: str) -> Iterator[str]:
        for path in self._model.resolver.library_files(library):
            if posixpath.basename(path).startswith("__init__."):
                for folder, _, names in os.walk(posixpath.dirname(path)):
                    yield from (posixpath.join(folder, n) for n in sorted(names) if is_python(n))
            else:
                yield path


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
