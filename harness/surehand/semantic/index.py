"""The project index: a summary of each file, kept from one snapshot to the next.

Diagnostics use it to excuse a suspect (a mixin's attribute that a subclass supplies) and to find
imports. A reference search uses it to choose the files that are worth parsing.
"""

from __future__ import annotations

import os
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from surehand.semantic.searches import Searches
from surehand.semantic.summary import (
    FileSummary,
    Mark,
    Marks,
    find_marks,
    marked_in,
    marks_of,
    read_text,
)
from surehand.syntax.words import count_of
from surehand.workspace import cache
from surehand.workspace.digests import Digests
from surehand.workspace.document import Document, is_python
from surehand.workspace.parallel import spread
from surehand.workspace.snapshot import FileVersion, Snapshot, disk_stamp

_WORTH_A_PROCESS = 200  # files
_WORTH_SAVING = 20  # changed files; fewer are scanned sooner than the index is written


def _buffers(snapshot: Snapshot) -> list[Document]:
    return [each for each in snapshot.buffers.values() if is_python(each.path)]


def _overlaid(snapshot: Snapshot) -> set[str]:
    """Return the paths at which the snapshot does not show the disk."""
    return {*snapshot.buffers, *snapshot.removed}


class ProjectIndex:
    def __init__(self) -> None:
        self.is_complete = False
        self._files: dict[str, Marks] = {}  # the saved files whose marks are counted
        self._digests: dict[str, bytes] = {}  # of the texts that those marks are of
        self._summaries: dict[str, FileSummary] = {}  # by full path, of libraries too
        self._counts: dict[Mark, Counter[str]] = defaultdict(Counter)
        self._found: dict[tuple[Mark, str, tuple[str, ...]], set[str]] = {}  # until a file changes
        self._steps: Iterator[None] | None = None
        self._is_due = True
        self.searches = Searches()

    def __getstate__(self) -> dict[str, Any]:
        """Another process reads the texts for itself."""
        return vars(self) | {"_summaries": {}, "searches": Searches()}

    @property
    def has_begun(self) -> bool:
        return self.is_complete or self._steps is not None

    def summary(self, file: str, version: FileVersion, *, is_library: bool = False) -> FileSummary:
        """Return the summary of a file on disk, and read the file only if it has changed."""
        summary = self._summaries.get(file)
        if summary is None or summary.version != version:
            # A link leads out of the project, or to a file that is listed under its own name.
            is_link = not is_library and os.path.islink(file)
            summary = FileSummary("" if is_link else read_text(file), version)
            self._summaries[file] = summary
        return summary

    def expire(self) -> None:
        """Files may have changed on disk. Old answers stand until the next pass replaces them."""
        self._is_due = True

    def advance(self, snapshot: Snapshot, seconds: float) -> bool:
        """Work for about this long. True once there is nothing left to do."""
        deadline = time.monotonic() + seconds
        while self._steps or self._is_due:
            if not self._steps:
                self._steps, self._is_due = self._pass(snapshot), False
            for _ in self._steps:
                if time.monotonic() > deadline:
                    return False
            self._steps, self.is_complete = None, True
        return True

    def complete(self, snapshot: Snapshot) -> None:
        """Catch up with the disk in one go, from what an earlier process has saved."""
        key = "index", snapshot.root, snapshot.scope
        if not self._files and (saved := cache.load(key)):
            self._files, self._digests, counts = saved
            self._counts = defaultdict(Counter, {m: Counter(each) for m, each in counts.items()})
        digests = Digests(key)
        stale = dict(each for each in self._stale(snapshot, digests) if each)
        digests.save()
        texts = list({each.content for each in stale.values()})
        marks = dict(spread(marks_of, texts, worth_a_process=_WORTH_A_PROCESS))
        for path, summary in stale.items():
            self._put(path, summary, marks[summary.content])
        self._steps, self._is_due, self.is_complete = None, False, True
        if len(stale) >= _WORTH_SAVING:
            counts = {mark: dict(each) for mark, each in self._counts.items()}
            cache.save(key, (self._files, self._digests, counts))

    def has(self, snapshot: Snapshot, mark: Mark, word: str) -> bool:
        snapshot.asked.add(("has", mark, word))
        if self._saved_files(snapshot, mark, word):
            return True
        return any(marked_in(each.text, mark, word) for each in _buffers(snapshot))

    def repeats(self, snapshot: Snapshot, document: Document, word: str) -> bool:
        """Whether a word of this document is written anywhere else, in it or in another file."""
        snapshot.asked.add(("repeats", document.path, word))
        own = self._files.get(document.path)
        is_counted = own and document.path not in snapshot.buffers and f" {word} " in own["word"]
        if self._saved_files(snapshot, "word", word) > bool(is_counted):
            return True
        others = (each for each in _buffers(snapshot) if each.path != document.path)
        return sum(count_of(each.text, word) for each in (document, *others)) > 1

    def _saved_files(self, snapshot: Snapshot, mark: Mark, word: str) -> int:
        """How many files have the mark, of those that are not open."""
        count = self._counts[mark].get(word, 0)
        opened = (self._files[path] for path in _overlaid(snapshot) if path in self._files)
        return count and count - sum(f" {word} " in marks[mark] for marks in opened)

    def files(self, snapshot: Snapshot, mark: Mark, word: str, *parts: str) -> list[str]:
        """Return the files that have the mark, and that hold each of the parts somewhere."""
        snapshot.asked.add(("files", mark, word, *parts))
        opened = (d for d in _buffers(snapshot) if marked_in(d.text, mark, word))
        holding = {d.path for d in opened if all(each in d.text for each in parts)}
        return sorted(self._search(snapshot, mark, word, parts) - _overlaid(snapshot) | holding)

    def _search(
        self, snapshot: Snapshot, mark: Mark, word: str, parts: tuple[str, ...]
    ) -> set[str]:
        """Many files ask the same, such as which modules are settings, so answers are kept."""
        if not self._counts[mark].get(word):
            return set()
        if (key := (mark, word, parts)) not in self._found:
            spaced = f" {word} "
            self._found[key] = {
                path
                for path, marks in self._files.items()
                if spaced in marks[mark]
                and all(each in self._saved(snapshot, path).content for each in parts)
            }
        return self._found[key]

    def _saved(self, snapshot: Snapshot, path: str) -> FileSummary:
        file = f"{snapshot.root}/{path}"
        return self.summary(file, disk_stamp(file))

    def _pass(self, snapshot: Snapshot) -> Iterator[None]:
        for stale in self._stale(snapshot):
            if stale:
                marks: Marks = {}
                yield from find_marks(stale[1].content, marks)
                self._put(*stale, marks)
            yield

    def _stale(
        self, snapshot: Snapshot, digests: Digests | None = None
    ) -> Iterator[tuple[str, FileSummary] | None]:
        """Yield each file that has changed, or None for a pause. Forget those that are gone."""
        unseen, is_fenced = set(self._files), snapshot.scope != snapshot.root
        for path in snapshot.saved_files():
            is_stale = False
            if is_python(path) and (not is_fenced or snapshot.in_scope(path)):
                unseen.discard(path)
                is_stale = self._digest(snapshot, path, digests) != self._digests.get(path)
            yield (path, self._saved(snapshot, path)) if is_stale else None
        for path in unseen:
            self._count(self._files.pop(path), -1)
            del self._digests[path]

    def _digest(self, snapshot: Snapshot, path: str, digests: Digests | None) -> str | bytes:
        file = f"{snapshot.root}/{path}"
        stamp = disk_stamp(file)

        def read() -> bytes:
            return self.summary(file, stamp).digest

        return digests.of(path, stamp, read) if digests else read()

    def _put(self, path: str, summary: FileSummary, marks: Marks) -> None:
        self._count(self._files.get(path, {}), -1)
        self._count(marks, 1)
        self._files[path], self._digests[path] = marks, summary.digest

    def _count(self, marks: Marks, change: int) -> None:
        self._found.clear()
        for mark, words in marks.items():
            counts = self._counts[mark]
            (counts.update if change > 0 else counts.subtract)(words.split())
