"""The examples of a docstring or a text file, as a module of their own."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator

from surehand.semantic.module import Module
from surehand.syntax.parsing import parse_text
from surehand.syntax.words import Span
from surehand.workspace.document import Document

_REST = r"(?: .* \\ \r?\n )* .* \n?"  # of a line, which a backslash may continue
_EXAMPLE = re.compile(
    rf"""(?P<source> (?:^|(?<=\"\"\")|(?<=\'\'\')) [ \t]* >>>[ ] {_REST}
            (?: [ \t]* \.\.\.(?!\S) {_REST} )* )
        (?P<output> (?: [ \t]* (?!>>>|```) \S .* \n? )* )""",
    re.MULTILINE | re.VERBOSE,
)
_LINE = re.compile(r"(?:[ \t]*(?:>>>|\.\.\.) ?|(?<=\\\n)|(?<=\\\r\n))([^\r\n]*)")
_CLOSING_QUOTES = re.compile(r"""(?:"{3}|'{3})\Z""")


class Examples(Module):
    """Its text is the examples' source, one after another. It has the path of their file."""

    def __init__(self, document: Document, span: Span, inherits: Module | None = None) -> None:
        self.outputs: list[Span] = []
        self._virtual_starts: list[int] = []
        self._file_starts: list[int] = []
        source = "".join(self._lines(with_line_feeds(document.text), *span))
        super().__init__(Document(document.path, source))
        self.inherits = inherits
        self.is_stub = False

    def file_offset(self, offset: int) -> int:
        line = bisect_right(self._virtual_starts, offset) - 1
        return self._file_starts[line] + offset - self._virtual_starts[line]

    def _lines(self, text: str, start: int, end: int) -> Iterator[str]:
        if closing := _CLOSING_QUOTES.search(text, max(end - 3, start), end):
            end = closing.start()
        size = 0
        for example in _EXAMPLE.finditer(text, start, end):
            self.outputs.append(example.span("output"))
            matches = list(_LINE.finditer(text, *example.span("source")))
            for match, line in zip(matches, _parsing([m[1] for m in matches]), strict=False):
                self._virtual_starts.append(size)
                self._file_starts.append(match.start(1))
                size += len(line) + 1
                yield f"{line}\n"


def with_line_feeds(text: str) -> str:
    """Return the text with a line feed for each bare carriage return, so that offsets hold."""
    return re.sub(r"\r(?!\n)", "\n", text)


def _parsing(lines: list[str]) -> list[str]:
    """The lines if they parse, perhaps once a docstring's escapes are blanked. Else none."""
    unescaped = (re.sub(r"\\+(['\"])", _blanked, line) for line in lines)
    for attempt in (lines, [re.sub(r"\\\\$", r" \\", line) for line in unescaped]):
        try:
            parse_text("\n".join(attempt))
        except SyntaxError:
            continue
        return attempt
    return []


def _blanked(escape: re.Match[str]) -> str:
    """`\\'` is a quote, and `\\\\'` a character within a string."""
    return escape[1].rjust(2) if len(escape[0]) == 2 else " " * len(escape[0])


def file_span(module: Module, start: int, end: int) -> Span:
    """From offsets in a module's text to those in its file."""
    if isinstance(module, Examples):
        return module.file_offset(start), module.file_offset(start) + end - start
    return start, end
