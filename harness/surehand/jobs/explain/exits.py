"""The ways out of a function, each with the conditions that lead to it."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from surehand.syntax.nodes import FunctionNode, own_nodes
from surehand.workspace.document import Document


@dataclass(frozen=True)
class Exit:
    node: ast.Return | ast.Raise | ast.Assert | ast.Yield | ast.YieldFrom
    conditions: tuple[str, ...]


def exits(
    document: Document, body: list[ast.stmt], conditions: tuple[str, ...] = ()
) -> Iterator[Exit]:
    def code(node: ast.expr | ast.pattern) -> str:
        return f"`{' '.join(document.source(node).split())}`"

    def inside(block: list[ast.stmt], *more: str) -> Iterator[Exit]:
        return exits(document, block, (*conditions, *more))

    for statement in body:
        match statement:
            case ast.Return() | ast.Raise():
                yield Exit(statement, conditions)
            case ast.Assert(test):
                yield Exit(statement, (*conditions, f"unless {code(test)}"))
            case ast.If(test, then, otherwise):
                yield from inside(then, f"if {code(test)}")
                yield from inside(
                    otherwise, *[] if always_leaves(then) else [f"unless {code(test)}"]
                )
            case ast.For(target, items) | ast.AsyncFor(target, items):
                yield from inside(statement.body, f"for {code(target)} in {code(items)}")
                yield from inside(statement.orelse, "if the loop runs to its end")
            case ast.While(test):
                yield from inside([*statement.body], f"while {code(test)}")
                yield from inside(statement.orelse, "if the loop runs to its end")
            case ast.Try() | ast.TryStar():
                yield from inside(statement.body)
                for handler in statement.handlers:
                    error = code(handler.type) if handler.type else "any error"
                    yield from inside(handler.body, f"on {error}")
                yield from inside([*statement.orelse, *statement.finalbody])
            case ast.With() | ast.AsyncWith():
                yield from inside(statement.body)
            case ast.Match(subject, cases):
                for case in cases:
                    guard = f" and {code(case.guard)}" if case.guard else ""
                    matching = f"if {code(subject)} matches {code(case.pattern)}{guard}"
                    yield from inside(case.body, matching)
            case _ if not isinstance(statement, FunctionNode | ast.ClassDef):
                found = (
                    n for n in own_nodes(statement) if isinstance(n, ast.Yield | ast.YieldFrom)
                )
                yield from (Exit(node, conditions) for node in found)


def always_leaves(body: list[ast.stmt]) -> bool:
    match body[-1] if body else None:
        case ast.Return() | ast.Raise():
            return True
        case ast.If(_, then, otherwise):
            return always_leaves(then) and always_leaves(otherwise)
        case ast.With(_, inner) | ast.AsyncWith(_, inner):
            return always_leaves(inner)
        case ast.Try(inner, handlers, otherwise, final):
            ways = [otherwise or inner, *(handler.body for handler in handlers)]
            return always_leaves(final) or all(map(always_leaves, ways))
        case ast.While(ast.Constant(True)) as loop:
            return not any(isinstance(node, ast.Break) for node in own_nodes(loop))
        case ast.For(orelse=otherwise) | ast.While(orelse=otherwise) as loop if otherwise:
            breaks = any(isinstance(node, ast.Break) for node in own_nodes(loop))
            return always_leaves(otherwise) and not breaks
        case ast.Match(_, [*_, ast.match_case(ast.MatchAs(None), None)] as cases):
            return all(always_leaves(case.body) for case in cases)
    return False
