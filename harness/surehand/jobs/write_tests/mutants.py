"""Small slips in a function. A test is worth keeping if it notices one that no other does."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from surehand.runner.calls import Variant
from surehand.syntax.nodes import is_docstring
from surehand.syntax.unparsing import unparse
from surehand.testgen.probes import variant
from surehand.testgen.subject import Subject

_MOST_MUTANTS = 70
_SLIPS: dict[type[ast.AST], list[type[ast.AST]]] = {
    ast.Lt: [ast.LtE], ast.LtE: [ast.Lt], ast.Gt: [ast.GtE], ast.GtE: [ast.Gt],
    ast.Eq: [ast.NotEq], ast.NotEq: [ast.Eq], ast.Is: [ast.IsNot], ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn], ast.NotIn: [ast.In], ast.And: [ast.Or], ast.Or: [ast.And],
    ast.Add: [ast.Sub], ast.Sub: [ast.Add], ast.Mult: [ast.FloorDiv, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv], ast.FloorDiv: [ast.Div, ast.Mult],
    ast.Mod: [ast.FloorDiv], ast.Pow: [ast.Mult], ast.USub: [ast.UAdd],
}  # fmt: skip
_CONFUSED = {"min": "max", "max": "min", "any": "all", "all": "any", "sum": "len", "sorted": "list"}


@dataclass(frozen=True)
class Mutant:
    variant: Variant
    statement: ast.stmt  # a call that does not run it cannot notice


def mutants(subject: Subject) -> list[Mutant]:
    sites = [
        (statement, node, field, value)
        for top in subject.node.body
        for statement, node in _nodes(top, top)
        for field, value in _slips(node)
    ]
    made = []
    for statement, node, field, value in Random(0).sample(sites, min(len(sites), _MOST_MUTANTS)):
        original = getattr(node, field)
        setattr(node, field, value)
        try:
            made.append(Mutant(variant(subject, subject.node), statement))
        finally:
            setattr(node, field, original)
    return made


def _nodes(node: ast.AST, statement: ast.stmt) -> Iterator[tuple[ast.stmt, ast.AST]]:
    """Not error messages, docstrings, annotations or patterns."""
    if is_docstring(node) or isinstance(node, ast.Raise | ast.pattern):
        return
    statement = node if isinstance(node, ast.stmt) else statement
    yield statement, node
    skipped = [getattr(node, field, None) for field in ("annotation", "returns", "msg")]
    for child in ast.iter_child_nodes(node):
        if child not in skipped:
            yield from _nodes(child, statement)


def _slips(node: ast.AST) -> Iterator[tuple[str, object]]:
    match node:
        case ast.Compare(_, operators, sides):
            match operators, sides:  # so that a boundary is tested from both sides
                case [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [ast.Constant(int(limit))]:
                    yield "comparators", [ast.Constant(limit - 1)]
            for index, operator in enumerate(operators):
                for slip in _SLIPS[type(operator)]:
                    yield "ops", [*operators[:index], slip(), *operators[index + 1 :]]
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp() | ast.UnaryOp():
            yield from (("op", slip()) for slip in _SLIPS.get(type(node.op), []))
        case ast.If(test) | ast.IfExp(test) if not isinstance(test, ast.Compare):
            yield "test", ast.UnaryOp(ast.Not(), test)
        case ast.Constant(bool(value)):
            yield "value", not value
        case ast.Constant(int(value) | float(value)):
            yield "value", value + 1
        case ast.Constant(str(text)):
            yield "value", text + "?"
        case ast.Return(ast.Constant(None)):
            pass
        case ast.Return(ast.expr()) | ast.Yield(ast.expr()) | ast.Expr(ast.Call()):
            yield "value", ast.Constant(None)
        case ast.Assign([ast.Attribute() | ast.Subscript()], value) if unparse(value) != "None":
            yield "value", ast.Constant(None)
        case ast.Call(ast.Name(name)) if name in _CONFUSED:
            yield "func", ast.Name(_CONFUSED[name])
