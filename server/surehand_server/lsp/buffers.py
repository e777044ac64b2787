"""The server's copy of a document that is open in the editor."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from lsprotocol import types

from surehand.workspace import notebook
from surehand.workspace.document import is_importable
from surehand.workspace.edits import split_lines
from surehand.workspace.outcome import Finding
from surehand_server.lsp.positions import BOM, Units


@dataclass(eq=False)
class Buffer:
    uri: str
    root: Path
    path: str
    units: Units
    version: int = 0
    text: str = ""  # without a BOM
    has_bom: bool = False
    is_deleted: bool = False  # its file is gone, and the editor has no unsaved change to it
    _lines: list[str] = field(default_factory=list)

    @property
    def is_python(self) -> bool:
        return is_importable(self.path)

    @property
    def source(self) -> str | None:
        """The text as the jobs read it, or None if they must read the disk."""
        if self.is_deleted or not notebook.is_notebook(self.path):
            return None if self.is_deleted else self.text
        try:  # it is a notebook that the editor shows as JSON
            return notebook.decode(self.text)
        except notebook.BadNotebook:
            return None

    @property
    def parts(self) -> list[Buffer]:
        """The editor's documents that make this one up."""
        return [self]

    def replace(self, text: str, where: types.Range | None = None) -> None:
        """Only the lines that a change touches are split again."""
        if where is None:
            self._lines = split_lines(text)
        else:
            (first, start), (last, end) = sorted(map(self._index, (where.start, where.end)))
            # The neighbours are included, since a `\r` and a `\n` may now meet.
            above = max(first - 1, 0)
            head = "".join(self._lines[above:first]) + self._line(first)[:start]
            tail = self._line(last)[end:] + self._line(last + 1)
            self._lines[above : last + 2] = split_lines(head + text + tail)
        whole, self.is_deleted = "".join(self._lines), False
        self.text, self.has_bom = whole.removeprefix(BOM), whole.startswith(BOM)

    def place(self, position: types.Position, uri: str = "") -> tuple[int, int]:
        """Return a line and a column, from 1. `uri` names the part that the position is in."""
        line, characters = self._index(position)
        return line + 1, max(characters - (self.has_bom and line == 0), 0) + 1

    def location(self, finding: Finding) -> types.Location:
        ends = (finding.line, finding.column), (finding.end_line, finding.end_column)
        start, end = (
            self.units.position(line, self.line(line)[: column - 1], self.has_bom)
            for line, column in ends
        )
        return types.Location(self.uri, types.Range(start, end))

    def line(self, number: int) -> str:
        return self._line(number - 1).rstrip("\r\n").removeprefix(BOM)

    def _line(self, index: int) -> str:
        return self._lines[index] if index < len(self._lines) else ""

    def _index(self, position: types.Position) -> tuple[int, int]:
        last = len(self._lines)
        if self._lines and not self._lines[-1].endswith(("\n", "\r")):
            last -= 1
        if position.line > last:
            return last, len(self._line(last))
        return position.line, self.units.characters(self._line(position.line), position.character)
