"""Edits as values. Nothing here touches the disk."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Iterator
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
    """Edits to one file, tied to the text that they were made for."""

    before: Document
    edits: tuple[Edit, ...]
    creates: bool = False

    @classmethod
    def edit(cls, document: Document, edits: Iterable[Edit]) -> FileChange:
        """Insertions at one offset keep the order in which they are given."""
        ordered = sorted(dict.fromkeys(edits), key=lambda edit: (edit.start, edit.end))
        return cls(document, tuple(ordered))

    @classmethod
    def create(cls, path: str, text: str) -> FileChange:
        return cls(Document(path, ""), (Edit(0, 0, text),), creates=True)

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
        return self.before.path

    @cached_property
    def after(self) -> Document:
        pieces, done = [], 0
        for edit in self.edits:
            if edit.start < done:
                raise ValueError(f"overlapping edits at {self.before.place(edit.start)}")
            pieces += [self.before.text[done : edit.start], edit.text]
            done = edit.end
        return replace(self.before, text="".join(pieces) + self.before.text[done:])

    def diff(self) -> str:
        """Made from the edits, since comparing whole texts takes quadratic time."""
        old, new = split_lines(self.before.text), split_lines(self.after.text)
        hunks: list[list[_Run]] = []
        for run in self._changed_lines(old, new):
            if not hunks or run.old.start - hunks[-1][-1].old.stop > 2 * _CONTEXT_LINES:
                hunks.append([])
            hunks[-1].append(run)
        source = "/dev/null" if self.creates else f"a/{self.path}"
        lines = [f"--- {source}\n", f"+++ b/{self.path}\n"] if hunks else []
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
