"""Between our columns, which count characters, and the editor's, which count its own units."""

from __future__ import annotations

from dataclasses import dataclass

from lsprotocol import types

from surehand.workspace.document import Document

BOM = "\ufeff"
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@dataclass(frozen=True)
class Units:
    encoding: str = "utf-16"

    def count(self, text: str) -> int:
        codec, size = _CODECS[self.encoding]
        return len(text) if text.isascii() else len(text.encode(codec, "surrogatepass")) // size

    def characters(self, line: str, units: int) -> int:
        """How many characters of a line, without its end, lie before a position."""
        line = line.rstrip("\r\n")
        if line.isascii():
            return min(units, len(line))
        for index, character in enumerate(line):
            units -= self.count(character)
            if units < 0:
                return index
        return len(line)

    def position(self, line: int, before: str, has_bom: bool) -> types.Position:
        """`line` counts from 1. A few editors keep a BOM in the buffer, and count it."""
        margin = BOM if has_bom and line == 1 else ""
        return types.Position(line=line - 1, character=self.count(margin + before))

    def range(self, document: Document, start: int, end: int, has_bom: bool) -> types.Range:
        first, last = (
            self.position(line, document.line(line)[: column - 1], has_bom)
            for line, column in map(document.position, (start, end))
        )
        return types.Range(start=first, end=last)
