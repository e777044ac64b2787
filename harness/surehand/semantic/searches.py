"""Searches of a project's texts, kept so that the next snapshot reads only what has changed."""

from __future__ import annotations

from collections.abc import Mapping

from surehand.semantic.summary import FileSummary
from surehand.syntax.words import holds

_MOST_KEPT = 256

Files = Mapping[str, FileSummary]
Derived = Mapping[str, list[tuple[str, str, bool]]]


class Searches:
    def __init__(self) -> None:
        self._found: dict[str, tuple[Files, set[str]]] = {}  # with the files that were searched
        self._derived: tuple[Files, Derived] = {}, {}
        self._compared: tuple[Files, Files, Files] = {}, {}, {}

    def containing(self, files: Files, part: str) -> list[str]:
        """Return the files that hold a text, sorted. `files` must not change afterwards."""
        searched, found = self._found.pop(part, ({}, set()))
        if searched is not files:
            changed = self._changed(files, searched)
            found = {each for each in found if each in files and each not in changed}
            found.update(path for path, text in changed.items() if holds(text.content, part))
        self._found[part] = files, found
        if len(self._found) > _MOST_KEPT:
            del self._found[next(iter(self._found))]
        return sorted(found)

    def _changed(self, files: Files, earlier: Files) -> Files:
        """A job's searches all compare the same two sets of files."""
        if self._compared[0] is not files or self._compared[1] is not earlier:
            changed = {path: text for path, text in files.items() if earlier.get(path) is not text}
            self._compared = files, earlier, changed
        return self._compared[2]

    def derived(self, sources: Files) -> Derived:
        """Return for each base the names that are made from it, as `Texts.derived` has them."""
        searched, found = self._derived
        is_same = sources.keys() == searched.keys() and all(
            text.derivations == searched[path].derivations
            for path, text in self._changed(sources, searched).items()
        )
        if not is_same:
            found = {}
            for path, text in sources.items():
                for base, name, mixes in text.derivations:
                    found.setdefault(base, []).append((name, path, mixes))
        self._derived = sources, found
        return found
