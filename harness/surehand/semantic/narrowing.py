"""What the `isinstance` tests on the way to an expression say about it."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import TYPE_CHECKING

from surehand.semantic.scopes import Scope
from surehand.semantic.site import Site
from surehand.semantic.values import UNKNOWN, Class, Instance, Values, instances, union
from surehand.syntax.nodes import dotted, last_name

if TYPE_CHECKING:
    from surehand.semantic.inference import Inference

_Fact = tuple[ast.expr, bool]  # the classes in a test, and whether the subject is one of them
_EXITS = (ast.Return, ast.Raise, ast.Continue, ast.Break)


def narrowed(inference: Inference, site: Site, values: Values) -> Values:
    subject = dotted(site.node)
    if not subject or not _is_tested(site.scope, subject):
        return values
    for kinds, holds in _facts(site, subject):
        classes = _classes(inference, site, kinds)
        if holds:
            return instances(classes) or UNKNOWN
        values = tuple(
            each
            for each in values
            if not isinstance(each, Instance)
            or set(classes).isdisjoint(inference.hierarchy.mro(each.of).classes)
        )
    return values


def _is_tested(scope: Scope | None, subject: str) -> bool:
    return scope is not None and (subject in scope.narrowed or _is_tested(scope.parent, subject))


def _classes(inference: Inference, site: Site, kinds: ast.expr) -> Values:
    if isinstance(kinds, ast.Tuple | ast.BinOp):
        parts = kinds.elts if isinstance(kinds, ast.Tuple) else [kinds.left, kinds.right]
        return union(_classes(inference, site, part) for part in parts)
    values = inference.infer(site.module, site.scope, kinds)
    return tuple(each.itself if isinstance(each, Class) else None for each in values)


def _facts(site: Site, subject: str) -> Iterator[_Fact]:
    """Nearest first, as far back as the last assignment to the subject."""
    for child, parent in site.ancestry():
        for _, field in ast.iter_fields(parent):
            if isinstance(child, ast.stmt) and isinstance(field, list) and child in field:
                for earlier in reversed(field[: field.index(child)]):
                    yield from _after(earlier, subject)
                    if _assigns(earlier, subject):
                        return
        match parent:
            case ast.If(test, body) | ast.While(test, body) if child is not test:
                yield from _tested(test, subject, child in body)
            case ast.IfExp(test, first) if child is not test:
                yield from _tested(test, subject, child is first)
            case ast.BoolOp(operator, operands) if isinstance(child, ast.expr):
                for test in operands[: operands.index(child)]:
                    yield from _tested(test, subject, isinstance(operator, ast.And))
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                for loop in () if isinstance(child, ast.comprehension) else parent.generators:
                    for test in loop.ifs:
                        yield from _tested(test, subject, True)
            case ast.Match(matched) if dotted(matched) == subject:
                if isinstance(child, ast.match_case) and isinstance(child.pattern, ast.MatchClass):
                    yield child.pattern.cls, True


def _after(statement: ast.stmt, subject: str) -> Iterator[_Fact]:
    match statement:
        case ast.Assert(test) | ast.Expr(ast.Call(ast.Attribute(_, "assertIsInstance")) as test):
            yield from _tested(test, subject, True)
        case ast.If(test, body) if isinstance(body[-1], _EXITS):
            yield from _tested(test, subject, False)
        case ast.If(test, body) if any(_assigns(each, subject) for each in body):
            # As in `if isinstance(text, str): text = Text(text)`.
            yield from _tested(test, subject, False)


def _assigns(statement: ast.stmt, subject: str) -> bool:
    return any(
        isinstance(getattr(node, "ctx", None), ast.Store) and dotted(node) == subject
        for node in ast.walk(statement)
    )


def _tested(test: ast.expr, subject: str, outcome: bool) -> Iterator[_Fact]:
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            yield from _tested(operand, subject, not outcome)
        case ast.BoolOp(operator, operands) if isinstance(operator, ast.And) == outcome:
            for operand in operands:
                yield from _tested(operand, subject, outcome)
        case ast.Compare(ast.Call(ast.Name("type"), [first]), [operator], [kinds]):
            if dotted(first) == subject:
                yield kinds, outcome == isinstance(operator, ast.Is | ast.Eq | ast.In)
        case ast.Call(args=[first, kinds, *_]) if dotted(first) == subject:
            if last_name(test) in ("isinstance", "assertIsInstance"):
                yield kinds, outcome
