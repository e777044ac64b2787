"""The numbers and strings that a function's body cares about."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from surehand.syntax.nodes import FunctionNode, dotted, is_docstring
from surehand.testgen.vocabulary import Namespace

_MOST_FROM_A_TABLE = 6
_PATTERN_LIKE = re.compile(r"\\[dwsb.]|\[.+\]|\(\?|\$$|^\^")
_BY_CATEGORY = {"CATEGORY_DIGIT": "4", "CATEGORY_SPACE": " ", "CATEGORY_NOT_WORD": "-"}


@dataclass
class Constants:
    numbers: list[float] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    words: set[str] = field(default_factory=set)  # the attributes that it reads or writes


def constants_of(function: FunctionNode, home: Namespace) -> Constants:
    """Those in the body, then those in the tables and helpers that it names."""
    own = list(_code(function))
    values = [node.value for node in own if isinstance(node, ast.Constant)]
    for name in dict.fromkeys(dotted(n) for n in own if isinstance(n, ast.Name | ast.Attribute)):
        if name and (found := home.lookup(name)) and not isinstance(found[1], ast.ClassDef):
            inside = [node.value for node in _code(found[1]) if isinstance(node, ast.Constant)]
            values += inside[:_MOST_FROM_A_TABLE] + inside[-2:]
    real = [v for v in values if isinstance(v, int | float) and not isinstance(v, bool)]
    numbers = [v for v in real if abs(v) < 1e40]
    texts = [_matching(v) for v in values if isinstance(v, str) and len(v) < 120]
    words = {node.attr for node in ast.walk(function) if isinstance(node, ast.Attribute)}
    texts = [*dict.fromkeys(text for text in texts if len(text) < 40)]
    return Constants([*dict.fromkeys(numbers)], texts, words)


def _code(node: ast.AST) -> Iterator[ast.AST]:
    """Without docstrings, annotations and error messages."""
    yield node
    for child in node.body if isinstance(node, FunctionNode) else ast.iter_child_nodes(node):
        if not is_docstring(child) and not isinstance(child, ast.Raise | ast.JoinedStr):
            yield from _code(child)


def _matching(text: str) -> str:
    """For a regular expression, a string that it matches."""
    if not _PATTERN_LIKE.search(text):
        return text
    try:
        with warnings.catch_warnings(action="ignore"):
            return _sample(_parser.parse(text))
    except (re.error, OverflowError):
        return text


def _sample(pattern: Any) -> str:
    pieces = []
    for operation, value in pattern:
        match str(operation):
            case "LITERAL":
                pieces.append(chr(value))
            case "RANGE":
                pieces.append(chr(min(value[0] + 1, value[1])))
            case "CATEGORY":
                pieces.append(_BY_CATEGORY.get(str(value), "a"))
            case "ANY" | "NOT_LITERAL" | "NEGATE":
                pieces.append("n")
            case "IN":
                pieces.append(_sample(value[:1]))
            case "BRANCH":
                pieces.append(_sample(value[1][0]))
            case "SUBPATTERN":
                pieces.append(_sample(value[-1]))
            case "MAX_REPEAT" | "MIN_REPEAT":
                pieces.append(_sample(value[2]) * min(max(value[0], 1), 40))
    return "".join(pieces)
