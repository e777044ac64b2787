"""Inline a variable, or a function whose body is one expression."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from functools import partial

from surehand.context import Context
from surehand.jobs.inline.local import inline_local
from surehand.jobs.inline.shared import inline_constant, inline_function
from surehand.refactor.draft import Draft, Plan, offer
from surehand.refactor.uses import definition_of
from surehand.syntax.nodes import FunctionNode
from surehand.workspace.outcome import Outcome


def run(context: Context, target: str, verify: bool = False, skip: Sequence[str] = ()) -> Outcome:
    return offer(context, partial(_plan, target, tuple(skip)), verify)


def _plan(target: str, skip: tuple[str, ...], context: Context) -> Plan:
    draft = Draft(context, skip)
    selection = draft.model.resolve(target)
    source, node = definition_of(draft, selection)
    word, statement, scope = selection.word, source.statement(node), source.scope_of(node)
    for other in source.bindings(scope).get(word, ()):
        if other is not node:
            raise source.refusal(other, f"`{word}` is bound here too, so it has no one value.")
    if isinstance(node, ast.FunctionDef):
        return inline_function(draft, selection, source, node)
    match statement:
        case ast.Assign([ast.Name() as name], value) | ast.AnnAssign(
            ast.Name() as name, _, ast.expr() as value
        ) if name is node:
            if isinstance(scope, FunctionNode):
                return inline_local(draft, source, name, value)
            if scope is source.tree:
                return inline_constant(draft, selection, source, value)
    raise source.refusal(
        node, "Only a variable with a plain assignment, or a function that returns one expression, "
        "can be inlined.",
    )  # fmt: skip
