"""Give an expression a name, just before the statement that holds it."""

from __future__ import annotations

import ast

from surehand.refactor.draft import Draft, Plan
from surehand.refactor.effects import Effect, Effects, before, conflict, is_fresh, may_raise
from surehand.refactor.expressions import substitution
from surehand.refactor.flow import is_conditional
from surehand.refactor.source import Source, name_bound_by
from surehand.syntax.nodes import first_line
from surehand.syntax.parsing import expression
from surehand.syntax.unparsing import unparse
from surehand.workspace.outcome import Check


def extract_variable(draft: Draft, source: Source, node: ast.expr, name: str) -> Plan:
    statement, effects = source.statement(node), Effects(draft, source)
    scope, effect = source.scope_of(statement), effects.of(node)
    for each in ast.walk(scope):
        if name in (getattr(each, "id", None), name_bound_by(each)):
            raise source.refusal(each, f"`{name}` is in use here already. Choose another name.")
        if isinstance(each, ast.Call) and unparse(each) in ("locals()", "vars()"):
            raise source.refusal(each, f"This would list `{name}` too.")
    if isinstance(scope, ast.ClassDef):
        raise source.refusal(node, f"`{name}` would become an attribute of `{scope.name}`.")
    inside = set(ast.walk(node))
    for each in (each for each in inside if isinstance(each, ast.Name)):
        home = source.home(each.id, each)
        if home not in inside and statement in source.around(home):
            raise source.refusal(each, f"`{each.id}` does not exist before this statement.")
    is_constant = all(not isinstance(each, ast.Name) for each in inside) and not is_fresh(node)
    is_head = any(
        isinstance(p, ast.ExceptHandler | ast.match_case) for p in source.around(node)[:1]
    )
    is_late = source.text(statement).startswith("elif") or isinstance(statement, ast.While)
    if not (is_constant and not may_raise(node)) and (
        is_conditional(source, node) or is_late or is_head or source.is_annotation(node)
    ):
        raise source.refusal(
            node, "This is not evaluated exactly once, so computing it beforehand may change what "
            "happens. Extract a function instead.",
        )  # fmt: skip
    read = {each.id for each in inside if isinstance(each, ast.Name)}
    for each in before([statement], node):
        if name_bound_by(each) in read or (
            effect > Effect.NONE and conflict(effects.own(each), effect)
        ):
            shown = each if hasattr(each, "lineno") else statement
            raise source.refusal(
                shown,
                f"`{source.text(shown).splitlines()[0]}` runs first, and the order may matter.",
            )
    while source.text(statement).startswith("elif"):
        statement = source.statement(source.parent(statement))
    if not source.stands_alone(statement):
        raise source.refusal(statement, "Put this statement on a line of its own first.")
    text = source.text(node)
    if expression(text) is None or isinstance(node, ast.NamedExpr):
        text = f"({text})"
    draft.insert(source, first_line(statement), f"{source.margin(statement)}{name} = {text}\n")
    draft.edit(source, substitution(source, node, name))
    return draft.plan(
        f"Extract the variable `{name}` at {source.place(node)}.",
        Check("keeps the order of evaluation", True, "compared with the rest of the statement"),
    )
