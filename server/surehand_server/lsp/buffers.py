"""The server's copy of a document that is open in the editor."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from lsprotocol import types

from surehand.workspace.document import is_python
from surehand.workspace.edits import split_lines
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
    _lines: list[str] = field(default_factory=list)

    @property
    def is_python(self) -> bool:
        return is_python(self.path)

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
        whole = "".join(self._lines)
        self.text, self.has_bom = whole.removeprefix(BOM), whole.startswith(BOM)

    def place(self, position: types.Position) -> tuple[int, int]:
        """A line and a column, from 1."""
        line, characters = self._index(position)
        return line + 1, max(characters - (self.has_bom and line == 0), 0) + 1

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
