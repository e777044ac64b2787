"""What lies under the cursor, told quickly enough for a lightbulb that follows each move."""

from __future__ import annotations

import ast
import keyword
import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lsprotocol import types

from surehand.jobs.do.comment import request_in
from surehand.syntax.nodes import is_docstring
from surehand.syntax.parsing import expression, parse_text
from surehand.syntax.words import count_of, word_at
from surehand.workspace.outcome import Failure
from surehand.workspace.snapshot import Snapshot
from surehand_server.lsp.buffers import Buffer
from surehand_server.lsp.editor import Editor

_HEADER = re.compile(r"\s*(?:async\s+)?(def|class)\s+(\w+)")
_ASSIGNMENT = re.compile(r"\s*(\w+)\s*(?::[^=]+)?=(?!=)")
_MOST_LINES = 300  # of a selection or a function, beyond which it is not parsed for a menu


@dataclass
class Cursor:
    """A cursor or a selection. Lines and columns count from 1."""

    buffer: Buffer
    start: tuple[int, int]
    end: tuple[int, int]

    @classmethod
    def at(cls, editor: Editor, uri: str, where: types.Range | Mapping[str, Any]) -> Cursor:
        """Raises Stop if the range is malformed, or if the file is neither open nor readable."""
        if (buffer := editor.buffer(uri)) is None:
            root, path = editor.locate(uri)
            buffer = Buffer(uri, root, path, editor.units)
            buffer.replace(Snapshot(root).read(path).text)
        if not isinstance(where, types.Range):
            try:
                where = types.Range(*(types.Position(**where[side]) for side in ("start", "end")))
            except (KeyError, TypeError, ValueError) as error:
                raise Failure("`range` must have a `start` and an `end` position.") from error
        return cls(buffer, buffer.place(where.start, uri), buffer.place(where.end, uri))

    @property
    def line(self) -> str:
        return self.buffer.line(self.start[0])

    @property
    def name_span(self) -> tuple[int, int] | None:
        """Where in the line the name under the cursor is."""
        span = word_at(self.line, self.start[1] - 1) if self.buffer.is_python else None
        return None if span is None or keyword.iskeyword(self.line[slice(*span)]) else span

    @property
    def name(self) -> str:
        return self.line[slice(*span)] if (span := self.name_span) else ""

    @cached_property
    def header(self) -> re.Match[str] | None:
        """The `def` or `class` on this line: its keyword and its name."""
        return _HEADER.match(self.line) if self.buffer.is_python else None

    @property
    def selected(self) -> str | None:
        """The selection as a target, if it is whole statements or one expression."""
        text, whole = self._selection
        if text.strip() == whole.strip() and _statements(whole):
            return f"{self.buffer.path}:{self.start[0]}-{self._last[0]}"
        return self.expression

    @property
    def expression(self) -> str | None:
        """The selection as a target, if it is one expression and more than a name."""
        text = self._selection[0].strip()
        if not text or text.isidentifier() or not expression(f"({text})"):
            return None
        return "{}:{}:{}-{}:{}".format(self.buffer.path, *self.start, *self._last)

    @property
    def _last(self) -> tuple[int, int]:
        """The end of the selection, less a line end that it takes along."""
        line, column = self.end
        is_whole_line = column == 1 and line > self.start[0]
        return (line - 1, len(self.buffer.line(line - 1)) + 1) if is_whole_line else self.end

    @cached_property
    def _selection(self) -> tuple[str, str]:
        """The selected text, and the whole lines that hold it."""
        (first, start), (last, end) = self.start, self._last
        if not self.buffer.is_python or not 0 <= last - first < _MOST_LINES:
            return "", ""
        lines = [self.buffer.line(number) for number in range(first, last + 1)]
        whole = "\n".join(lines)
        return whole[start - 1 : len(whole) - len(lines[-1][end - 1 :])], whole

    def is_on(self, kind: str) -> bool:
        """Whether the cursor is on what an action's `offered_on` names."""
        header, assigned = self.header, self._assigned_name()
        match kind:
            case "text":
                return True
            case "request comment":
                return request_in(self.line) is not None
            case "name":
                return self.name_span is not None
            case "definition":
                return self.buffer.is_python and self._is_in_definition()
            case "function header":
                return bool(header and header[1] == "def")
            case "movable":
                is_static = self.buffer.line(max(self.start[0] - 1, 1)).strip() == "@staticmethod"
                return bool(header or assigned) and (is_static or not self.line[0].isspace())
            case "selection":
                return self.selected is not None
            case "inlinable":
                return self._is_used(assigned) if assigned else self._is_one_expression()
            case "deletable":
                name = header[2] if header else "" if self.line[:1].isspace() else assigned
                return (
                    bool(name) and not self._is_used(name) and not name.startswith(("__", "test"))
                )
        return self.buffer.is_python

    def _assigned_name(self) -> str:
        """The name under the cursor, if this line assigns it."""
        match = _ASSIGNMENT.match(self.line)
        is_keyword_argument = self.line.rstrip().endswith(",")
        return self.name if match and match[1] == self.name and not is_keyword_argument else ""

    def _is_used(self, name: str) -> bool:
        """Only this file is searched. The job itself looks at the whole project."""
        return count_of(self.buffer.text, name) > 1

    def _is_one_expression(self) -> bool:
        if not self.header or self.header[1] != "def":
            return False
        lines, indent = [self.line], _indent(self.line)
        for number in range(self.start[0] + 1, self.start[0] + _MOST_LINES):
            text = self.buffer.line(number)
            if text.strip() and _indent(text) <= indent and not text.lstrip().startswith(")"):
                break
            lines.append(text)
        match _statements("\n".join(lines)):
            case [ast.FunctionDef(body=body)]:
                code = [each for each in body if not is_docstring(each)]
                return len(code) == 1 and isinstance(code[0], ast.Return)
        return False

    def _is_in_definition(self) -> bool:
        """By indentation alone, so that it also holds while the file does not parse."""
        indent = None
        for number in range(self.start[0], 0, -1):
            text = self.buffer.line(number)
            code = text.lstrip()
            if not code or code.startswith(("#", ")")):
                continue
            if indent is None or _indent(text) < indent:
                if code.startswith(("def ", "async def ", "class ", "@")):
                    return True
                indent = _indent(text)
            if indent == 0:
                break
        return False


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _statements(text: str) -> list[ast.stmt]:
    try:
        return parse_text(textwrap.dedent(text)).body
    except SyntaxError:
        return []
