"""The searches of the project that a framework makes while a file is checked."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from surehand.semantic.index import ProjectIndex
from surehand.semantic.module import Module
from surehand.semantic.resolver import ModuleResolver
from surehand.workspace.snapshot import Snapshot, Unreadable

# For each word and the parts that go with it, the paths that were found. None if it was too soon.
Searches = dict[tuple[str, ...], list[str] | None]


class IndexSearch:
    """It notes each answer, since a file's findings stand only while those answers do."""

    def __init__(
        self, resolver: ModuleResolver, indexed: Callable[[Snapshot], ProjectIndex]
    ) -> None:
        self._resolver = resolver
        self._indexed = indexed
        self.made: Searches = {}

    def __call__(self, word: str, *parts: str) -> list[Module] | None:
        paths = self.made[word, *parts] = self._paths(word, *parts)
        found = []
        for path in paths or ():
            with suppress(Unreadable):
                found.append(self._resolver.module(path))
        return None if paths is None else found

    def differs(self, earlier: Searches, edited: Module) -> bool:
        """Return whether a search has another answer now, or reads the file that is edited."""
        return any(
            paths != self._paths(*key) or edited.path in (paths or ())
            for key, paths in earlier.items()
        )

    def _paths(self, word: str, *parts: str) -> list[str] | None:
        snapshot = self._resolver.snapshot
        index = self._indexed(snapshot)
        return index.files(snapshot, "word", word, *parts) if index.is_complete else None
