"""The project index as one snapshot sees it: which files hold a word or derive from a class."""

from __future__ import annotations

import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache

from surehand.semantic.index import ProjectIndex
from surehand.semantic.searches import Derived
from surehand.semantic.summary import FileSummary
from surehand.syntax.templates import may_be_template
from surehand.syntax.words import Span, holds, spans_of
from surehand.workspace import limits
from surehand.workspace.document import is_python
from surehand.workspace.snapshot import Snapshot, disk_stamp

DOCUMENTS = (".md", ".rst", ".txt", ".doctest")
PACKAGING = ("pyproject.toml", "setup.cfg")
_PICKLES = (".pkl", ".pickle", ".joblib")
_PICKLE_BYTES = 8 << 20
_BARE_DOCUMENTS = re.compile(
    "README|CHANGE|Change[Ll]og$|HISTORY|NEWS|PKG-INFO|METADATA|LICEN|AUTHORS|COPYING|COPYRIGHT"
)
_REPORTS = re.compile(r"(?:^|/)(?:_build|htmlcov)/")  # what Sphinx and coverage.py write
# Media, diagrams, archives, data sets, translations and styles. No program finds its code by them.
_NEVER_SEARCHED = (
    ".png", ".jpg", ".jpeg", ".gif", ".ico", ".webp", ".svg", ".pdf", ".mp3", ".mp4", ".wav",
    ".ttf", ".otf", ".eot", ".woff", ".woff2", ".zip", ".gz", ".bz2", ".xz", ".tar", ".whl",
    ".pyc", ".so", ".pyd", ".dll", ".db", ".sqlite", ".sqlite3", ".csv", ".tsv", ".parquet",
    ".npy", ".npz", ".pkl", ".xlsx", ".mo", ".po", ".pot", ".css", ".scss", ".less", ".map",
    ".min.js", ".lock", ".log", ".dot", ".gv", ".puml", ".plantuml", ".mmd", ".drawio",
)  # fmt: skip


class Texts:
    def __init__(
        self, snapshot: Snapshot, index: ProjectIndex, before: Texts | None = None
    ) -> None:
        self._before = before
        self._snapshot = snapshot
        self._index = index
        self._holding: dict[str, list[str]] = {}

    @cached_property
    def files(self) -> dict[str, FileSummary]:
        if self._before:
            files = self._before.files | {path: self.of(path) for path in self._changed}
            for path in self._snapshot.removed:
                files.pop(path, None)
            return files
        # A `.env` file names settings, though git seldom tracks it.
        unlisted = (p for p in (".env",) if self._snapshot.exists(p) and self._snapshot.in_scope(p))
        paths = [*self._snapshot.files(), *unlisted]
        return {path: self.of(path) for path in paths if _is_searched(path)}

    @cached_property
    def _changed(self) -> list[str]:
        earlier = self._before._snapshot.buffers if self._before else {}
        return [p for p, buffer in self._snapshot.buffers.items() if buffer is not earlier.get(p)]

    @cached_property
    def sources(self) -> dict[str, FileSummary]:
        return {path: text for path, text in self.files.items() if is_python(path)}

    def of(self, path: str) -> FileSummary:
        """A project's file, or a library's by its full path."""
        if buffer := self._snapshot.buffers.get(path):
            return FileSummary(buffer.text)
        is_library = path.startswith(os.sep) or path[1:2] == ":"
        file = path if is_library else f"{self._snapshot.root}/{path}"
        stamp = disk_stamp(file) if is_library else self._snapshot.stamp(path)
        return self._index.summary(file, stamp, is_library=is_library)

    def saved(self, path: str) -> str:
        """Return a file's text on disk, even if a buffer hides it."""
        file = f"{self._snapshot.root}/{path}"
        return self._index.summary(file, disk_stamp(file)).content

    def holding(self, word: str) -> list[str]:
        if word not in self._holding:
            found = self.containing(word)
            self._holding[word] = [p for p in found if _has_word(self.files[p].content, word)]
        return self._holding[word]

    def mentioning(self, word: str) -> list[str]:
        """Return the files that hold the word, also as a part of a lookup such as `word__gt`."""
        inside = (
            p for p in self.containing(word) if any(lookup_parts(self.files[p].content, word))
        )
        return list(dict.fromkeys([*self.holding(word), *filter(is_python, inside)]))

    def containing(self, part: str) -> list[str]:
        """Return the files that hold this text, even inside a longer word."""
        return self._index.searches.containing(self.files, part)

    def holds(self, path: str, word: str) -> bool:
        return _has_word(self.of(path).content, word)

    def pickles_holding(self, *words: str) -> Iterator[str]:
        """Yield the pickles that have all the words near their start, where they name classes."""
        for path in (each for each in self._snapshot.files() if each.endswith(_PICKLES)):
            with contextlib.suppress(OSError), open(self._snapshot.root / path, "rb") as stream:
                start = stream.read(_PICKLE_BYTES)
                if all(each.encode() in start for each in words):
                    yield path

    def sources_holding(self, word: str) -> list[str]:
        return [path for path in self.holding(word) if is_python(path)]

    def subclasses(self, name: str, *, only_mixed: bool = False) -> dict[str, set[str]]:
        """By file, the classes that may descend from one so named. Mixed ones have many bases."""
        reached, found = [name], defaultdict(set)
        seen = {name}
        for base in reached:
            for derived, path, mixes in self.derived.get(base, ()):
                if mixes or not only_mixed:
                    found[path].add(derived)
                if derived not in seen:
                    seen.add(derived)
                    reached.append(derived)
        return found

    @cached_property
    def derived(self) -> Derived:
        """For each base: a name made from it, its file, and whether it has other bases too."""
        return self._index.searches.derived(self.sources)


@lru_cache(maxsize=limits.PROJECT_FILES)
def _is_searched(path: str) -> bool:
    if _REPORTS.search(path) and not is_python(path):
        return False
    return not path.lower().endswith(_NEVER_SEARCHED) or may_be_template(path)


def is_script(path: str) -> bool:
    """Return whether it is JavaScript or the like, whose own names look like Python's."""
    return path.endswith((".js", ".mjs", ".jsx", ".ts", ".tsx", ".vue", ".svelte"))


def is_document(path: str) -> bool:
    name = path.rpartition("/")[2]
    return path.endswith(DOCUMENTS) or bool(_BARE_DOCUMENTS.match(name))


def lookup_parts(text: str, word: str) -> Iterator[Span]:
    """Yield the word where double underscores join it to other names."""
    ends = r"(?=__[^\W_]|\b)"
    pattern = rf"{word}(?:(?<=[^\W_]__{word}){ends}|(?<!\w{word})(?=__[^\W_]))"
    return (match.span() for match in re.finditer(pattern, text))


def _has_word(text: str, word: str) -> bool:
    return holds(text, word) and any(whole_words(text, word))


def whole_words(text: str, word: str, start: int = 0, end: int | None = None) -> Iterator[Span]:
    if not word.isascii():
        return spans_of(text, word, start, end)
    matches = _pattern(word).finditer(text, start, len(text) if end is None else end)
    return (match.span() for match in matches)


@lru_cache(maxsize=64)
def _pattern(word: str) -> re.Pattern[str]:
    # The word comes first, so that `re` can skip ahead to it. `\n` and `%s` end in no letter.
    starts_word = rf"(?<!\w{word})|(?<=(?:\\[nrt]|%s){word})"
    return re.compile(rf"{word}(?:{starts_word})(?![\w\u0300-\u036f\u00b7])")
