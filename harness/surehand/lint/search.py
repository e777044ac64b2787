"""The searches of the project that a framework makes while a file is checked."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

from surehand.semantic.index import ProjectIndex
from surehand.semantic.module import Module
from surehand.semantic.resolver import ModuleResolver
from surehand.semantic.summary import FileSummary, Mark
from surehand.workspace.snapshot import Snapshot, Unreadable

# For each mark, word and further parts, the paths that were found. None if it was too soon.
Searches = dict[tuple[Mark, str, tuple[str, ...]], list[str] | None]


class IndexSearch:
    """It notes each answer, since a file's findings stand only while those answers do."""

    def __init__(
        self, resolver: ModuleResolver, indexed: Callable[[Snapshot], ProjectIndex]
    ) -> None:
        self._resolver = resolver
        self._indexed = indexed
        self.made: Searches = {}

    def __call__(self, word: str, *parts: str) -> list[Module] | None:
        return self._modules("word", word, parts)

    def derived(self, name: str) -> Iterator[tuple[Module, str]]:
        for module in self._modules("base", name, ()) or ():
            written = FileSummary(module.document.text).derivations
            yield from ((module, derived) for base, derived, _ in written if base == name)

    def _modules(self, mark: Mark, word: str, parts: tuple[str, ...]) -> list[Module] | None:
        paths = self.made[mark, word, parts] = self._paths(mark, word, parts)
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

    def _paths(self, mark: Mark, word: str, parts: tuple[str, ...]) -> list[str] | None:
        snapshot = self._resolver.snapshot
        index = self._indexed(snapshot)
        return index.files(snapshot, mark, word, *parts) if index.is_complete else None
