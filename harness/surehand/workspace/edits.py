"""Edits as values. Nothing here touches the disk."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from surehand.workspace.document import Document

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
        lines = difflib.unified_diff(
            split_lines(self.before.text),
            split_lines(self.after.text),
            "/dev/null" if self.creates else f"a/{self.path}",
            f"b/{self.path}",
        )
        return "".join(
            line if line.endswith(("\n", "\r")) else f"{line}\n\\ No newline at end of file\n"
            for line in lines
        )
