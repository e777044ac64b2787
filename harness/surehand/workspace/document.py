"""A file's text, and the ways to point into it."""

from __future__ import annotations

import codecs
import io
import re
import tokenize
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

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
    return path.endswith((".py", ".pyi"))


@dataclass(frozen=True)
class Document:
    """Text with its line ends as saved. Lines and columns count from 1, offsets from 0."""

    path: str
    text: str
    encoding: str = "utf-8"

    @classmethod
    def decode(cls, path: str, data: bytes) -> Document:
        """Honour a BOM and, in Python, a coding line. Raises what a codec does, or SyntaxError."""
        if is_python(path):
            encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        else:
            encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
        return cls(path, data.decode(encoding), encoding)

    def encode(self) -> bytes:
        return self.text.encode(self.encoding)

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in LINE_END.finditer(self.text))]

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
        """`path:line`, as messages give it."""
        return f"{self.path}:{self.position(offset)[0]}"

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
        return Finding(
            self.path, line, column, *self.position(end), severity, code, message, self.line(line)
        )

    def line_finding(self, number: int, code: str, message: str) -> Finding:
        """A warning about a whole line."""
        line, start = self.line(number), self.line_start(number)
        indent = len(line) - len(line.lstrip())
        return self.finding(start + indent, start + len(line), code, message, "warning")
