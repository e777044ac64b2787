"""Put one expression in the place of another, with the brackets that it needs there."""

from __future__ import annotations

import ast
import re

from surehand.refactor.source import Source
from surehand.syntax.parsing import expression
from surehand.syntax.unparsing import unparse
from surehand.workspace.edits import Edit

_OPERATORS: tuple[tuple[type[ast.AST], ...], ...] = (
    (ast.Tuple, ast.Yield, ast.YieldFrom, ast.NamedExpr), (ast.Lambda,), (ast.IfExp,), (ast.Or,),
    (ast.And,), (ast.Not,), (ast.Compare,), (ast.BitOr,), (ast.BitXor,), (ast.BitAnd,),
    (ast.LShift, ast.RShift), (ast.Add, ast.Sub),
    (ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.MatMult), (ast.UAdd, ast.USub, ast.Invert),
    (ast.Pow,), (ast.Await,),
)  # fmt: skip
_ATOM, _DISJUNCTION, _BITWISE = len(_OPERATORS), 3, 7


def _precedence(node: ast.AST) -> int:
    kind = getattr(node, "op", node) if isinstance(node, ast.expr) else node
    return next((rank for rank, kinds in enumerate(_OPERATORS) if isinstance(kind, kinds)), _ATOM)


def _needed(node: ast.AST, parent: ast.AST) -> int:
    """Return the lowest precedence that may stand for `node` without brackets."""
    match parent:
        case ast.BinOp(left, op):
            return _precedence(parent) + ((node is left) == isinstance(op, ast.Pow))
        case ast.UnaryOp():
            return _precedence(parent)
        case ast.BoolOp() | ast.Compare() | ast.Await():
            return _precedence(parent) + 1
        case ast.Attribute(head) | ast.Subscript(head) | ast.Call(head) if node is head:
            return _ATOM
        case ast.IfExp() | ast.comprehension() | ast.FormattedValue():
            return _DISJUNCTION
        case ast.Starred():
            return _BITWISE
        case ast.Dict(keys, values) if node in values and keys[values.index(node)] is None:
            return _BITWISE
    return 1


def substitution(source: Source, node: ast.AST, text: str) -> Edit:
    """Return the edit that writes the expression `text` instead of `node`."""
    parent, (start, end) = source.parent(node), source.span(node)
    whole, value = source.document.text, expression(f"({text}\n)")
    assert value
    is_wrapped = isinstance(value, ast.Tuple) and source_is_bracketed(text)
    rank = _ATOM if is_wrapped else _precedence(value)
    is_statement = isinstance(parent, ast.Return | ast.Assign) and isinstance(value, ast.Tuple)
    is_number = isinstance(parent, ast.Attribute) and text.isdigit()
    is_split = "\n" in text and expression(text) is None
    has_brackets = whole[start - 1 : start] + whole[end : end + 1] == "()"
    if isinstance(parent, ast.Call) and node is not parent.func:
        if has_brackets and isinstance(value, ast.GeneratorExp):
            return Edit(start, end, text[1:-1])
        has_brackets = has_brackets and is_split and rank > 0
        if isinstance(node, ast.GeneratorExp) and end == source.span(parent)[1]:
            return Edit(start, end, f"({text})")  # it shared the brackets of the call
    is_weak = rank < _needed(node, parent) and not is_statement
    if (is_weak or is_number or is_split) and not has_brackets:
        text = f"({text})"
    for string in (each for each in source.around(node) if isinstance(each, ast.JoinedStr)):
        text = _within_string(source, string, node, text)
    return Edit(start, end, text)


def source_is_bracketed(text: str) -> bool:
    """Tell whether one pair of round brackets encloses the whole expression."""
    call = expression(f"f{text}")
    return text[:1] == "(" and isinstance(call, ast.Call) and isinstance(call.func, ast.Name)


def _within_string(source: Source, string: ast.JoinedStr, node: ast.AST, text: str) -> str:
    """Before Python 3.12, an f-string cannot hold its own quotes, a backslash or a line end."""
    quote, end = source.text(string)[-1], source.span(node)[1]
    other = "'" if quote == '"' else '"'
    if other not in text:
        text = text.replace(quote, other)
    is_placed = ast.dump(expression(source.text(node)) or ast.Pass()) == ast.dump(node)
    is_echoed = re.match(r"\s*=(?!=)", source.document.text[end : end + 20])
    if not is_placed or is_echoed or re.search(rf"[\\\n#{quote}]", text):
        raise source.refusal(string, f"This f-string cannot hold `{text}` and print the same.")
    return f"({text})" if text.startswith("{") else text


def names_in_query(node: ast.AST) -> list[str]:
    """Return the variables that pandas takes from its caller, as in `rows.query("n > @least")`."""
    match node:
        case ast.Call(ast.Attribute(attr="query" | "eval"), [text, *_]):
            return re.findall(r"@(\w+)", unparse(text))
    return []
