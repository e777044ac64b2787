"""What a reader of the code easily misses, in words."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from surehand.syntax.nodes import dotted, own_nodes
from surehand.testgen.subject import Subject

_ROUNDS_DOWN = "`//` is integer division: it rounds down, and any remainder is dropped."
_CALLS = {
    "round": "`round` takes a half to the even neighbour: 2.5 gives 2.",
    "int": "`int` cuts a fraction off, and does not round it.",
    "zip": "`zip` stops at its shortest input.",
    "set": "A `set` drops repeats and keeps no order.",
    "print": "It prints, too.",
}


def remarks(subject: Subject) -> list[str]:
    in_body = (remark for node in own_nodes(subject.node) for remark in _about(node, subject))
    return list(dict.fromkeys([*in_body, *_about_signature(subject)]))


def _about_signature(subject: Subject) -> Iterator[str]:
    if isinstance(subject.node, ast.AsyncFunctionDef):
        yield "It is async: calling it does nothing until it is awaited."
    for each in subject.signature:
        is_int = each.annotation and dotted(each.annotation) == "int"
        if is_int and re.search("percent|pct", each.name):
            yield f"`{each.name}` is a whole number: 10 means 10%, not 0.1."
        if isinstance(each.default, ast.List | ast.Dict | ast.Set):
            yield f"Every call shares the one default of `{each.name}`."


def _about(node: ast.AST, subject: Subject) -> Iterator[str]:
    given = {each.name for each in subject.signature}
    match node:
        case ast.BinOp(op=ast.FloorDiv()) | ast.AugAssign(op=ast.FloorDiv()):
            yield _ROUNDS_DOWN
        case ast.BinOp(left, ast.Sub(), ast.BinOp(op=ast.FloorDiv())):
            yield _ROUNDS_DOWN
            yield f"So less is taken from `{ast.unparse(left)}`, and what is left is rounded up."
        case ast.BinOp(op=ast.Div(), left=left, right=right):
            if not re.search("[Pp]ath|dir|['\"]", ast.unparse(left) + ast.unparse(right)):
                yield "`/` gives a float, even for whole numbers."
        case ast.Call(ast.Name(name)) if name in _CALLS:
            yield _CALLS[name]
        case ast.Yield() | ast.YieldFrom():
            yield "It is a generator: nothing runs, and nothing is raised, until it is iterated."
        case ast.FormattedValue(format_spec=ast.JoinedStr([ast.Constant(str(form))])):
            if places := re.search(r"\.(\d+)f", form):
                yield f"`:{form}` rounds to {places[1]} decimal places."
        case ast.Return(ast.BoolOp(ast.Or(), [first, *_])) if isinstance(first, ast.Name):
            yield f"`{first.id} or ...` also passes over 0 and empty values, not only None."
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), method))) if name in given:
            if method in ("append", "extend", "sort", "pop", "remove", "clear", "update", "add"):
                yield f"It changes `{name}` in place."
        case ast.Subscript(ast.Name(name), _, ast.Store()) if name in given:
            yield f"It changes `{name}` in place."
