"""Edits as values. Nothing here touches the disk."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from surehand.workspace.document import Document

_CONTEXT_LINES = 3
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def split_lines(text: str) -> list[str]:
    """Lines with their ends kept."""
    return _LINE.findall(text)


@dataclass(frozen=True, order=True)
class Edit:
    """Replace `text[start:end]`."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class FileChange:
    """What happens to one file, tied to the text that the change was made for."""

    before: Document
    edits: tuple[Edit, ...]
    creates: bool = False
    deletes: bool = False
    moves_to: str | None = None

    @classmethod
    def edit(cls, document: Document, edits: Iterable[Edit]) -> FileChange:
        """Insertions at one offset keep the order in which they are given."""
        ordered = sorted(dict.fromkeys(edits), key=lambda edit: (edit.start, edit.end))
        return cls(document, tuple(ordered))

    @classmethod
    def create(cls, path: str, text: str) -> FileChange:
        return cls(Document(path, ""), (Edit(0, 0, text),), creates=True)

    @classmethod
    def delete(cls, document: Document) -> FileChange:
        return cls(document, (Edit(0, len(document.text), ""),), deletes=True)

    @classmethod
    def move(cls, document: Document, path: str, edits: Iterable[Edit] = ()) -> FileChange:
        """Give the file a new path, and edit it on the way."""
        return replace(cls.edit(document, edits), moves_to=None if path == document.path else path)

    @classmethod
    def rewrite(cls, document: Document, text: str) -> FileChange:
        """Turn `document` into `text`, leaving alone the lines that are the same."""
        old, new = split_lines(document.text), split_lines(text)
        edits = []
        for tag, i1, i2, j1, j2 in difflib.SequenceMatcher(None, old, new).get_opcodes():
            if tag != "equal":
                start, end = document.line_start(i1 + 1), document.line_start(i2 + 1)
                edits.append(Edit(start, end, "".join(new[j1:j2])))
        return cls.edit(document, edits)

    @property
    def path(self) -> str:
        """Where the file is afterwards. For a deleted file, where it was."""
        return self.moves_to or self.before.path

    @property
    def added_path(self) -> str | None:
        """The path that comes into being, by a creation or a move."""
        return self.path if self.creates or self.moves_to else None

    @property
    def removed_path(self) -> str | None:
        """The path that ceases to exist, by a deletion or a move."""
        return self.before.path if self.deletes or self.moves_to else None

    @property
    def is_empty(self) -> bool:
        return not (self.added_path or self.removed_path) and self.after.text == self.before.text

    @cached_property
    def after(self) -> Document:
        """The new text under its new path. A deleted file has no text."""
        pieces, done = [], 0
        for edit in self.edits:
            if edit.start < done:
                raise ValueError(f"overlapping edits at {self.before.place(edit.start)}")
            pieces += [self.before.text[done : edit.start], edit.text]
            done = edit.end
        return replace(self.before, path=self.path, text="".join(pieces) + self.before.text[done:])

    def new_range(self, offset: int) -> tuple[int, int]:
        """The span of the text that replaces a character, or an empty one where it is kept."""
        shift = 0
        for edit in self.edits:
            if edit.start <= offset < edit.end:
                return edit.start + shift, edit.start + shift + len(edit.text)
            if edit.start > offset:
                break
            shift += len(edit.text) - (edit.end - edit.start)
        return offset + shift, offset + shift

    def diff(self) -> str:
        """Made from the edits, since comparing whole texts takes quadratic time."""
        if "\0" in self.before.text:  # it is no text, so it can only be moved or deleted
            return ""
        old, new = split_lines(self.before.text), split_lines(self.after.text)
        hunks: list[list[_Run]] = []
        for run in self._changed_lines(old, new):
            if not hunks or run.old.start - hunks[-1][-1].old.stop > 2 * _CONTEXT_LINES:
                hunks.append([])
            hunks[-1].append(run)
        source = "/dev/null" if self.creates else f"a/{self.before.path}"
        target = "/dev/null" if self.deletes else f"b/{self.path}"
        lines = [f"--- {source}\n", f"+++ {target}\n"] if hunks else []
        lines += (line for runs in hunks for line in _hunk(old, new, runs))
        return "".join(
            line if line.endswith(("\n", "\r")) else f"{line}\n\\ No newline at end of file\n"
            for line in lines
        )

    def _changed_lines(self, old: list[str], new: list[str]) -> Iterator[_Run]:
        touched: list[_Run] = []
        shift = 0
        for edit in self.edits:
            growth = len(edit.text) - (edit.end - edit.start)
            before = _lines_around(self.before, edit.start, edit.end)
            after = _lines_around(self.after, edit.start + shift, edit.end + shift + growth)
            shift += growth
            if touched and before.start < touched[-1].old.stop:
                last = touched.pop()
                before, after = (
                    range(last.old.start, before.stop),
                    range(last.new.start, after.stop),
                )
            touched.append(_Run(before, after))
        for before, after in touched:
            i, j = before.start, after.start
            matcher = difflib.SequenceMatcher(None, old[i : before.stop], new[j : after.stop])
            for tag, i1, i2, j1, j2 in matcher.get_opcodes():
                if tag != "equal":
                    yield _Run(range(i + i1, i + i2), range(j + j1, j + j2))


def unified_diff(changes: Sequence[FileChange]) -> str:
    """A patch for `git apply`. Only git's headers can tell of a move, or of an empty file."""
    diffs = [change.diff() for change in changes]
    if all(diffs) and not any(change.moves_to for change in changes):
        return "".join(diffs)
    return "".join(_git_header(change) + diff for change, diff in zip(changes, diffs, strict=True))


def _git_header(change: FileChange) -> str:
    old, new = change.before.path, change.path
    header = f"diff --git a/{old} b/{new}\n"
    if change.moves_to:
        return f"{header}rename from {old}\nrename to {new}\n"
    if change.creates or change.deletes:
        return f"{header}{'new' if change.creates else 'deleted'} file mode 100644\n"
    return header


class _Run(NamedTuple):
    """Lines, from 0, and those that take their place."""

    old: range
    new: range


def _lines_around(document: Document, start: int, end: int) -> range:
    """It starts a character early, since an edit may join a `\\r` to a `\\n`, or part them."""
    return range(document.position(max(start - 1, 0))[0] - 1, document.position(end)[0])


def _hunk(old: list[str], new: list[str], runs: list[_Run]) -> Iterator[str]:
    first, last = runs[0], runs[-1]
    above, below = (
        min(_CONTEXT_LINES, first.old.start),
        min(_CONTEXT_LINES, len(old) - last.old.stop),
    )
    spans = (_span(a.start - above, b.stop + below) for a, b in zip(first, last, strict=True))
    yield "@@ -{} +{} @@\n".format(*spans)
    done = first.old.start - above
    for run in runs:
        yield from (f" {line}" for line in old[done : run.old.start])
        yield from (f"-{old[index]}" for index in run.old)
        yield from (f"+{new[index]}" for index in run.new)
        done = run.old.stop
    yield from (f" {line}" for line in old[done : done + below])


def _span(start: int, stop: int) -> str:
    return str(stop) if stop - start == 1 else f"{start + (stop > start)},{stop - start}"
