"""What a reader of the code easily misses, in words."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from surehand.syntax.nodes import FunctionNode, dotted, own_nodes
from surehand.syntax.unparsing import unparse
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
        if divisor := _divisor(each.name, subject.node):
            percent = f"{1000 / divisor:g}%"
            yield f"`{each.name}` is divided by {divisor:,}: 10 means {percent}."
        if isinstance(each.default, ast.List | ast.Dict | ast.Set):
            yield f"Every call shares the one default of `{each.name}`."


def _divisor(name: str, function: FunctionNode) -> int | None:
    """Return the 100 of `total * rate / 100`, if that is the function's only scaling."""
    nodes = list(own_nodes(function))
    scalings = [
        node
        for node in nodes
        if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.Add | ast.Sub)
        if isinstance(node.left, ast.Constant) or isinstance(node.right, ast.Constant)
    ]
    is_rebound = any(
        dotted(n) == name for n in nodes if isinstance(getattr(n, "ctx", 0), ast.Store)
    )
    form = rf"(?:{name}|[\w.]+ \* {name}|{name} \* [\w.]+) //? (100+)"
    scaled = re.fullmatch(form, unparse(scalings[0])) if len(scalings) == 1 else None
    is_share = re.search("percent|pct|rate|points", name)
    return int(scaled[1]) if scaled and is_share and not is_rebound else None


def _about(node: ast.AST, subject: Subject) -> Iterator[str]:
    given = {each.name for each in subject.signature}
    match node:
        case ast.BinOp(op=ast.FloorDiv()) | ast.AugAssign(op=ast.FloorDiv()):
            yield _ROUNDS_DOWN
        case ast.BinOp(left, ast.Sub(), ast.BinOp(op=ast.FloorDiv())):
            yield _ROUNDS_DOWN
            yield f"So less is taken from `{unparse(left)}`, and what is left is rounded up."
        case ast.BinOp(op=ast.Div(), left=left, right=right):
            whole = {p.name for p in subject.signature if dotted(p.annotation or left) == "int"}
            if all(
                dotted(s) in whole or unparse(s).isdigit() or unparse(s).startswith("len(")
                for s in (left, right)
            ):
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
