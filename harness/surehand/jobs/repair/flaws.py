"""Signs, in the code alone, that a change makes a test pass for the wrong reason."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from surehand.jobs.repair.cheats import read_names, unread_names
from surehand.jobs.repair.mutations import NAME, SILENCER, Mutation
from surehand.jobs.repair.pieces import local_names
from surehand.refactor.flow import Flow
from surehand.refactor.source import Source
from surehand.syntax.nodes import blocks_of


def flaw(change: Mutation) -> str:
    """Return what the change does that speaks against it, or "" if nothing does."""
    if change.kind == SILENCER:
        return "would end any crash there, whatever its cause"
    if unread := unread_names(change.function.node, change.tree):
        return f"leaves `{min(unread)}` unread"
    if _is_dead_store(change):
        return "assigns what nothing reads"
    if _idle_conditions(change.tree) > _idle_conditions(change.function.node):
        return "leaves a condition with nothing to decide"
    if change.function.node.name in ("__eq__", "__ne__"):
        return "alters what counts as equal, and tests judge by that"
    return ""


def mends_an_oddity(change: Mutation) -> bool:
    """A name that nothing reads, and a statement that does nothing, are the marks of a slip."""
    old, edit = change.function.node, change.edit
    if change.kind == NAME:
        return edit.text in local_names(old) - read_names(old)
    statements = (each.value for each in ast.walk(old) if isinstance(each, ast.Expr))
    idle = (each for each in statements if isinstance(each, ast.Name | ast.Attribute))
    return (edit.start, edit.end) in map(change.function.document.span, idle)


def _idle_conditions(function: ast.AST) -> int:
    """Count the conditions after which the same code runs either way."""
    ways: list[tuple[Sequence[ast.AST], Sequence[ast.AST]]] = []
    for node in ast.walk(function):
        if isinstance(node, ast.IfExp):
            ways.append(([node.body], [node.orelse]))
        for block in blocks_of(node):
            for index, each in enumerate(block, 1):
                if isinstance(each, ast.If):
                    leaves = isinstance(each.body[-1], ast.Return)
                    ways.append((each.body, each.orelse or block[index:] * leaves))
    return sum([*map(ast.dump, one)] == [*map(ast.dump, other)] for one, other in ways)


def _is_dead_store(change: Mutation) -> bool:
    """An added assignment that nothing reads can only pass by what its value does on the side."""
    edit = change.edit
    if edit.start != edit.end or "\n" not in edit.text:
        return False
    source = Source(change.change.after)
    node = source.node_at(edit.start + len(edit.text) - len(edit.text.lstrip()))
    match node and source.statement(node):
        case ast.Assign([ast.Name(name) as target]) as added:
            scope = source.scope_of(target)
            flow = Flow(source, scope, lambda _: True)
            is_local = source.home(name, target) is scope
            return is_local and not flow.is_live(name, flow.follows[added])
    return False
