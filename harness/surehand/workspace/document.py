"""A file's text, and the ways to point into it."""

from __future__ import annotations

import codecs
import io
import re
import tokenize
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from surehand.workspace import ipython, notebook
from surehand.workspace.outcome import Finding, Severity

# Not str.splitlines: to Python and to LSP, a form feed or U+2028 does not end a line.
LINE_END = re.compile(r"\r\n|\r|\n")
_BLOCK_INDENT = re.compile(r"(?<![^\r\n])(?:def|class|if|for|async) [^\r\n]*:\s*[\r\n]([ \t]+)\S")


class Located(Protocol):
    """An `ast` node that has a position."""

    lineno: int
    col_offset: int

    @property
    def end_lineno(self) -> int | None: ...
    @property
    def end_col_offset(self) -> int | None: ...


def is_python(path: str) -> bool:
    """Return whether the file is read as Python code, as a notebook is too."""
    return path.endswith((".py", ".pyi", ".ipynb"))


def is_importable(path: str) -> bool:
    return path.endswith((".py", ".pyi"))


@dataclass(frozen=True)
class Document:
    """Text with its line ends as saved. Lines and columns count from 1, offsets from 0.

    A notebook's text is that of its Python cells, as the `notebook` module joins them.
    """

    path: str
    text: str
    encoding: str = "utf-8"
    saved_json: str | None = field(default=None, repr=False)  # of a notebook read from disk

    @classmethod
    def decode(cls, path: str, data: bytes) -> Document:
        """Honour a BOM and, in Python, a coding line. Raises what a codec does, or SyntaxError."""
        if is_importable(path):
            encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        else:
            encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
        text = data.decode(encoding)
        if notebook.is_notebook(path):
            return cls(path, notebook.decode(text), encoding, text)
        return cls(path, text, encoding)

    def encode(self) -> bytes:
        """Return the file's bytes. Raises UnicodeError, also if a notebook has lost a cell."""
        if self.saved_json is not None:
            return notebook.encode(self.saved_json, self.text).encode(self.encoding)
        is_unsaved = notebook.is_notebook(self.path) and self.encoding == "utf-8"
        return (notebook.skeleton(self.text) if is_unsaved else self.text).encode(self.encoding)

    @cached_property
    def interactive(self) -> ipython.Interactive | None:
        """What IPython adds, if this is a notebook or a script with `# %%` cells."""
        if notebook.is_notebook(self.path):
            return ipython.read_notebook(self.text)
        return ipython.read_script(self.text) if self.path.endswith(".py") else None

    @property
    def code(self) -> str:
        """The text to parse. Magics are masked, and everything else keeps its place."""
        return self.interactive.code if self.interactive else self.text

    @property
    def opaque(self) -> list[tuple[int, int]]:
        """The spans that are masked. They may use any name that they hold."""
        return self.interactive.opaque if self.interactive else []

    def cell_at(self, line: int) -> tuple[int, int] | None:
        """Return the number of the notebook cell that holds a line, and the line within it."""
        index = bisect_right(self._cells, line + 1, key=lambda cell: cell.line)
        cell = self._cells[index - 1] if index else None
        return (cell.number, max(line - cell.line + 1, 1)) if cell else None

    @cached_property
    def _cells(self) -> list[notebook.Cell]:
        return notebook.cells(self.text) if notebook.is_notebook(self.path) else []

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *map(re.Match.end, LINE_END.finditer(self.text))]

    @cached_property
    def newline(self) -> str:
        """The line end that new lines get: the commonest one."""
        ends = Counter(LINE_END.findall(self.text))
        return ends.most_common(1)[0][0] if ends else "\n"

    @cached_property
    def indent(self) -> str:
        """One level of indentation, as this file writes it."""
        match = _BLOCK_INDENT.search(self.text)
        return match[1] if match else "    "

    def line(self, number: int) -> str:
        """One line, without its end."""
        return self.text[self.line_start(number) : self.line_start(number + 1)].rstrip("\r\n")

    def line_start(self, number: int) -> int:
        """Past the last line, this is the end of the text."""
        starts = self.line_starts
        return starts[number - 1] if number <= len(starts) else len(self.text)

    def offset(self, line: int, column: int) -> int:
        return self.line_start(line) + min(column - 1, len(self.line(line)))

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def place(self, offset: int) -> str:
        """Return `path:line`, or `path:cell 3:line` in a notebook, as messages give it."""
        line = self.position(offset)[0]
        cell = self.cell_at(line)
        return f"{self.path}:cell {cell[0]}:{cell[1]}" if cell else f"{self.path}:{line}"

    def ast_offset(self, line: int, utf8_column: int) -> int:
        """`ast` counts columns in UTF-8 bytes."""
        prefix = self.line(line).encode()[:utf8_column]
        return self.line_start(line) + len(prefix.decode(errors="ignore"))

    def span(self, node: Located) -> tuple[int, int]:
        assert node.end_lineno is not None and node.end_col_offset is not None
        return (
            self.ast_offset(node.lineno, node.col_offset),
            self.ast_offset(node.end_lineno, node.end_col_offset),
        )

    def source(self, node: Located) -> str:
        """The node as it is written, with `\\n` for every line end."""
        start, end = self.span(node)
        return LINE_END.sub("\n", self.text[start:end])

    def styled(self, text: str) -> str:
        """New text with this file's line ends."""
        return LINE_END.sub(self.newline, text)

    def finding(
        self, start: int, end: int, code: str, message: str, severity: Severity = "error"
    ) -> Finding:
        line, column = self.position(start)
        place = (line, column, *self.position(end))
        cell = self.cell_at(line) or ()
        return Finding(self.path, *place, severity, code, message, self.line(line), *cell)

    def line_finding(self, number: int, code: str, message: str) -> Finding:
        """A warning about a whole line."""
        line, start = self.line(number), self.line_start(number)
        indent = len(line) - len(line.lstrip())
        return self.finding(start + indent, start + len(line), code, message, "warning")
