"""The text of a string that code puts together, with `+`, `%`, `format` or as an f-string."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from string import Formatter

HOLE = "…"  # stands for a part that only the running program knows

_CONVERSION = re.compile(r"%(?:\(\w*\))?[-#0+]*\d*(?:\.\d+)?[sdrif%]")


def built_text(node: ast.AST | None, value_of: Callable[[str], str] = lambda _: HOLE) -> str:
    """Return the text that an expression gives. `value_of` says what a variable holds."""
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.Constant(bytes(data)):
            return data.decode("latin-1")
        case ast.Name(name) | ast.FormattedValue(ast.Name(name), -1, None):
            return value_of(name)
        case ast.JoinedStr(parts):
            return "".join(built_text(each, value_of) for each in parts)
        case ast.BinOp(left, ast.Add(), right):
            return built_text(left, value_of) + built_text(right, value_of)
        case ast.BinOp(left, ast.Mod(), right):
            given = _held(right.elts if isinstance(right, ast.Tuple) else [right], value_of)
            return _converted(built_text(left, value_of), given)
        case ast.Call(ast.Attribute(left, "format"), arguments):
            return _formatted(built_text(left, value_of), _held(arguments, value_of))
    return HOLE


def is_built_from(whole: ast.AST, part: ast.AST) -> bool:
    """Return whether `built_text` reads the part when it is given the node just around it."""
    match whole:
        case ast.JoinedStr() | ast.BinOp(op=ast.Add()) | ast.Attribute(attr="format"):
            return True
        case ast.BinOp(first, ast.Mod()) | ast.Call(ast.Attribute(attr="format") as first):
            return first is part
    return False


def _held(arguments: list[ast.expr], value_of: Callable[[str], str]) -> list[str]:
    """A literal is a hole here too, since it is read as a string of its own."""
    return [value_of(each.id) if isinstance(each, ast.Name) else HOLE for each in arguments]


def _converted(pattern: str, given: list[str]) -> str:
    rest = iter(given)
    return _CONVERSION.sub(lambda each: "%" if each[0] == "%%" else next(rest, HOLE), pattern)


def _formatted(pattern: str, given: list[str]) -> str:
    try:
        parts = list(Formatter().parse(pattern))
    except ValueError:  # It is some other `format`.
        return pattern
    rest, text = iter(given), ""
    numbered = {str(number): each for number, each in enumerate(given)}
    for literal, field, _, _ in parts:
        value = next(rest, HOLE) if field == "" else numbered.get(field or "", HOLE)
        text += literal if field is None else literal + value
    return text
