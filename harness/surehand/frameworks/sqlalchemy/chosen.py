"""Statements that take their columns from input, as `query(Book).update(data)` does."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from surehand.frameworks.reading import class_at
from surehand.frameworks.sqlalchemy.models import queried
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.written_keys import is_written_out, may_be_input
from surehand.semantic.site import Site
from surehand.semantic.symbols import Doubt
from surehand.semantic.values import Class
from surehand.syntax.nodes import last_name
from surehand.syntax.unparsing import unparse
from surehand.workspace.layout import is_test_file


def unseen_rows(selection: Selection, family: list[Class]) -> Iterator[Doubt]:
    model = selection.model
    reason = f"This may have the key `{selection.word}`, unseen by the code."
    uses = (use for cls in family for use in model.uses(cls.name))
    for use in (each for each in uses if not is_test_file(each.module.path)):
        given = [use.at(each) for pair in use.ancestry() for each in _mappings(*pair)]
        if given and class_at(model.inference, use) in family:
            unseen = (e for e in given if not _is_literal(e) and not is_written_out(model, e))
            yield from (Doubt.of_node(each, reason) for each in unseen)


def chosen_orders(selection: Selection, family: list[Class]) -> Iterator[Doubt]:
    """Yield the `sort` of `query.order_by(text(sort))`, or of `desc(request.args["sort"])`."""
    model, reason = selection.model, f"Input may name a column here, and so `{selection.word}`."
    for use in model.uses("order_by"):
        if use.call and isinstance(use.node, ast.Attribute) and not is_test_file(use.module.path):
            names = (use.at(name) for each in use.call.args for name in _texts(each))
            chosen = [each for each in names if may_be_input(model, each)]
            if chosen and queried(model.inference, use.at(use.node.value)) in family:
                yield from (Doubt.of_node(each, reason) for each in chosen)


def _texts(order: ast.expr) -> list[ast.expr]:
    """Return the strings in an order. A variable that `desc` gets is more often a column."""
    match order:
        case ast.Call(_, [ast.JoinedStr(parts)]) if last_name(order) == "text":
            return [each.value for each in parts if isinstance(each, ast.FormattedValue)]
        case ast.Call(_, [given]) if last_name(order) in ("text", "literal_column"):
            return [given]
        case ast.Call(_, [given]) if last_name(order) in ("asc", "desc"):
            return [given] if "request." in unparse(given) else _texts(given)
    return []


def _mappings(part: ast.AST, call: ast.AST) -> list[ast.expr]:
    """Return the rows that a call is given, if this part of it says which table they are for."""
    match call:
        case ast.Call(callee, given, keywords) if callee is part:
            splats = [each.value for each in keywords if not each.arg]
            return [*given, *splats] if last_name(callee) in ("update", "values") else []
        case ast.Call(callee, [first, rows]) if first is part:
            is_written = last_name(callee) == "execute" and last_name(first) in ("insert", "update")
            return [rows] if is_written or last_name(callee).endswith("_mappings") else []
    return []


def _is_literal(mapping: Site) -> bool:
    """Its keys may be the columns themselves, as in `{Book.title: ""}`."""
    return isinstance(mapping.node, ast.Dict) and all(mapping.node.keys)
