"""The project index: a summary of each file, kept from one snapshot to the next.

Diagnostics use it to excuse a suspect (a mixin's attribute that a subclass supplies) and to find
imports. A reference search uses it to choose the files that are worth parsing.
"""

from __future__ import annotations

import os
import time
from collections import defaultdict
from collections.abc import Iterator

from surehand.semantic.summary import FileSummary, Mark, Marks, marked_in, read_text
from surehand.syntax.words import count_of
from surehand.workspace.document import Document, is_python
from surehand.workspace.listing import walk_project
from surehand.workspace.snapshot import FileVersion, Snapshot, disk_stamp


def _buffers(snapshot: Snapshot) -> list[Document]:
    return [each for each in snapshot.buffers.values() if is_python(each.path)]


def _overlaid(snapshot: Snapshot) -> set[str]:
    """Return the paths at which the snapshot does not show the disk."""
    return {*snapshot.buffers, *snapshot.removed}


class ProjectIndex:
    def __init__(self) -> None:
        self.is_complete = False
        self._files: dict[str, FileSummary] = {}  # the saved files whose marks are counted
        self._summaries: dict[str, FileSummary] = {}  # by full path, of libraries too
        self._counts: dict[Mark, dict[str, int]] = defaultdict(dict)
        self._steps: Iterator[None] | None = None
        self._is_due = True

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

    def has(self, snapshot: Snapshot, mark: Mark, word: str) -> bool:
        if self._saved_files(snapshot, mark, word):
            return True
        return any(marked_in(each.text, mark, word) for each in _buffers(snapshot))

    def repeats(self, snapshot: Snapshot, document: Document, word: str) -> bool:
        """Whether a word of this document is written anywhere else, in it or in another file."""
        own = self._files.get(document.path)
        is_counted = own and document.path not in snapshot.buffers and word in own.marks["word"]
        if self._saved_files(snapshot, "word", word) > bool(is_counted):
            return True
        others = (each for each in _buffers(snapshot) if each.path != document.path)
        return sum(count_of(each.text, word) for each in (document, *others)) > 1

    def _saved_files(self, snapshot: Snapshot, mark: Mark, word: str) -> int:
        """How many files have the mark, of those that are not open."""
        count = self._counts[mark].get(word, 0)
        opened = (self._files[path].marks for path in _overlaid(snapshot) if path in self._files)
        return count and count - sum(word in marks[mark] for marks in opened)

    def files(self, snapshot: Snapshot, mark: Mark, word: str, *parts: str) -> list[str]:
        """Return the files that have the mark, and that hold each of the parts somewhere."""
        known, hidden = self._files if word in self._counts[mark] else {}, _overlaid(snapshot)
        texts = {
            path: each.content
            for path, each in known.items()
            if word in each.content and word in each.marks[mark] and path not in hidden
        }
        texts |= {d.path: d.text for d in _buffers(snapshot) if marked_in(d.text, mark, word)}
        return sorted(path for path, text in texts.items() if all(each in text for each in parts))

    def _pass(self, snapshot: Snapshot) -> Iterator[None]:
        unseen = set(self._files)
        for path in walk_project(snapshot.root):
            if is_python(path) and snapshot.in_scope(path):
                unseen.discard(path)
                file = f"{snapshot.root}/{path}"
                summary, known = self.summary(file, disk_stamp(file)), self._files.get(path)
                if summary is not known:
                    yield from summary.find_marks()
                    self._count(known.marks if known else {}, -1)
                    self._count(summary.marks, 1)
                    self._files[path] = summary
            yield
        for path in unseen:
            self._count(self._files.pop(path).marks, -1)

    def _count(self, marks: Marks, change: int) -> None:
        for mark, words in marks.items():
            counts = self._counts[mark]
            for word in words:
                counts[word] = counts.get(word, 0) + change
