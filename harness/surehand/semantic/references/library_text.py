"""Search the source of installed libraries, for what they define and what they look for."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator

from surehand.semantic.model import SemanticModel, defines
from surehand.semantic.site import classes_in
from surehand.semantic.values import Class
from surehand.workspace.document import is_python

# Their objects turn up with no import.
_ALWAYS = ("builtins", "typing", "types", "io", "_io")
_ADDED_BY = {"pytest": "_pytest", "attrs": "attr"}
_MOST_FILES = 40  # past this, a member counts as common, and its classes are not read
_SKIPPED_FOLDERS = ("tests", "locale", "static", "__pycache__")


class LibraryText:
    """The libraries' answers about one word."""

    def __init__(self, model: SemanticModel, word: str) -> None:
        self._model = model
        self._word = word
        self._owners: dict[str, list[Class | None]] = {}
        self._nearby: dict[str, list[Class | None]] = {}

    def owners_near(self, path: str) -> list[Class | None]:
        """Return the classes that have the word, in the libraries that this file can meet."""
        if path not in self._nearby:
            tops = self._model.imports.packages_near(path)
            tops |= {*_ALWAYS, *(_ADDED_BY[each] for each in tops & _ADDED_BY.keys())}
            self._nearby[path] = [each for top in sorted(tops) for each in self._owners_in(top)]
        return self._nearby[path]

    def is_member_anywhere(self) -> bool:
        """Return whether a class has the word in any library that the project imports."""
        tops = {*self._model.imports.packages, *_ALWAYS} - self._model.own_packages
        return any(self._owners_in(top) for top in sorted(tops))

    def matching(self, package: str, pattern: str, part: str | None = None) -> Iterator[str]:
        """Yield the package's files that match. All matches hold `part`, or else the word."""
        self._model.control.checkpoint()
        compiled, part = re.compile(pattern), part or self._word
        for path in self._files(package):
            text = self._model.texts.of(path).content
            if part in text and compiled.search(text):
                yield path

    def _owners_in(self, package: str) -> list[Class | None]:
        word = self._word
        if package not in self._owners:
            definition = rf"def {word}\b|self\.{word}\s*[:=]|\n[ \t]+{word} ?[:=] "
            paths = list(self.matching(package, definition))
            self._owners[package] = [None] if len(paths) > _MOST_FILES else self._defining(paths)
        return self._owners[package]

    def _defining(self, paths: list[str]) -> list[Class | None]:
        classes = (
            c for module in self._model.modules(paths) for c in classes_in(module, self._word)
        )
        return [cls for cls in classes if defines(cls, self._word)]

    def _files(self, package: str) -> Iterator[str]:
        for path in self._model.resolver.library_files(package):
            if not posixpath.basename(path).startswith("__init__."):
                yield path
                continue
            for folder, below, names in os.walk(posixpath.dirname(path)):
                below[:] = sorted(name for name in below if name not in _SKIPPED_FOLDERS)
                yield from (posixpath.join(folder, n) for n in sorted(names) if is_python(n))
