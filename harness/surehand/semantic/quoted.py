"""Code inside strings, with the positions that it has in the file."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Iterator

from surehand.semantic.scopes import Block
from surehand.syntax.parsing import expression

_OPENING = re.compile(r"""[rRuU]?("{3}|'{3}|"|')""")
_FIELD = re.compile(r"\{\{|\\N\{|\{")
_FIELD_END = re.compile(r"[}!:=]")


def content_start(block: Block, literal: ast.Constant) -> int | None:
    """Where a string's value starts in the block, if it is written there as it is."""
    start, _ = block.span(literal)
    opening = _OPENING.match(block.text, start)
    if opening and isinstance(literal.value, str):
        return opening.end() if block.text.startswith(literal.value, opening.end()) else None
    return None


def quoted_type(block: Block, literal: ast.Constant) -> ast.expr | None:
    start = content_start(block, literal)
    return None if start is None else _placed(block, start, start + len(str(literal.value)))


def place_fields(block: Block, string: ast.JoinedStr) -> None:
    """Before 3.12, `ast` misplaces the fields of a long f-string, and those in a format spec."""
    if sys.version_info >= (3, 12) or "is_placed" in vars(string):
        return
    fields = list(_fields(string))
    is_flat = len(fields) == sum(isinstance(part, ast.FormattedValue) for part in string.values)
    if is_flat and string.lineno == string.end_lineno:
        return
    cursor, stop = block.span(string)
    for field in fields:
        if found := _next_field(block, ast.dump(field.value), cursor, stop):
            field.value, cursor = found


def _fields(string: ast.JoinedStr) -> Iterator[ast.FormattedValue]:
    for part in string.values:
        if isinstance(part, ast.FormattedValue):
            yield part
            if isinstance(part.format_spec, ast.JoinedStr):
                yield from _fields(part.format_spec)


def _next_field(block: Block, wanted: str, cursor: int, stop: int) -> tuple[ast.expr, int] | None:
    for brace in _FIELD.finditer(block.text, cursor, stop):
        for end in _FIELD_END.finditer(block.text, brace.end(), stop) if brace[0] == "{" else ():
            found = _placed(block, brace.end(), end.start())
            if found and ast.dump(found) == wanted:
                return found, end.start()
            if found and end[0] == "}":
                break
    return None


def _placed(block: Block, start: int, end: int) -> ast.expr | None:
    found = expression(f"({block.text[start:end]})")
    if found is None:
        return None
    line, column = block.document.position(start)
    shift = len(block.document.line(line)[: column - 1].encode()) - len("(")
    for node in ast.walk(found):
        place = vars(node)
        for row, column_key in (("lineno", "col_offset"), ("end_lineno", "end_col_offset")):
            if row in place:
                place[column_key] += shift if place[row] == 1 else 0
                place[row] += line + block.origin - 2
    return found
