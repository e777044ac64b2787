"""A copy of a function that reports which way it went."""

from __future__ import annotations

import ast
import copy
from dataclasses import dataclass
from typing import Literal

from surehand.runner.calls import Variant
from surehand.syntax.nodes import FunctionNode
from surehand.syntax.unparsing import unparse
from surehand.testgen.subject import Subject

_COMPARISONS = {
    ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge", ast.Eq: "eq", ast.NotEq: "ne",
}  # fmt: skip


@dataclass(frozen=True)
class Probe:
    """A `part` is one side of an `and` or an `or`: it guides the search, but is no branch."""

    kind: Literal["statement", "branch", "part"]
    node: ast.AST  # of the original function: a statement, a condition, a loop or a handler
    holds: bool = True


def variant(subject: Subject, function: FunctionNode) -> Variant:
    bare = copy.copy(function)
    bare.decorator_list = []
    source = unparse(bare)
    if subject.owner:  # for `super()` and private names
        holder = ast.parse(f"class {subject.definition.owners[-1].name}: pass")
        vars(holder.body[0])["body"] = [bare]
        source = unparse(holder)
    return Variant(function.name, subject.definition.first_line, source)


def instrumented(subject: Subject) -> tuple[Variant, list[Probe]]:
    """A hit's number is its index among the probes."""
    function = copy.deepcopy(subject.node)
    prober = _Prober(dict(zip(ast.walk(function), ast.walk(subject.node), strict=True)))
    function.body = prober.block(function.body)
    return variant(subject, ast.fix_missing_locations(function)), prober.probes


class _Prober(ast.NodeTransformer):
    def __init__(self, originals: dict[ast.AST, ast.AST]) -> None:
        self.probes: list[Probe] = []
        self._originals = originals
        self._comparisons = 0

    def block(self, body: list[ast.stmt]) -> list[ast.stmt]:
        return [
            each
            for statement in body
            for each in (ast.Expr(self._hit("statement", statement)), self.visit(statement))
        ]

    def generic_visit(self, node: ast.AST) -> ast.AST:
        blocks = {
            field: value
            for field, value in ast.iter_fields(node)
            if isinstance(value, list) and value and isinstance(value[0], ast.stmt)
        }
        vars(node).update({field: [] for field in blocks})
        if isinstance(node, ast.If | ast.While | ast.IfExp):
            test, node.test = node.test, ast.Constant(True)
            super().generic_visit(node)
            node.test = self._condition(test, "branch")
        elif isinstance(node, ast.comprehension):
            node.iter = self.visit(node.iter)
            node.ifs = [self._condition(test, "branch") for test in node.ifs]
        else:
            super().generic_visit(node)
        vars(node).update({field: self.block(body) for field, body in blocks.items()})
        if isinstance(node, ast.For | ast.AsyncFor | ast.ExceptHandler | ast.match_case):
            node.body.insert(0, ast.Expr(self._hit("branch", node)))
        if isinstance(node, ast.For | ast.AsyncFor):
            node.orelse.insert(0, ast.Expr(self._hit("branch", node, holds=False)))
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        """Report how near the two sides are, so that the search can close in on the boundary."""
        self.generic_visit(node)
        if node.ops[1:] or type(node.ops[0]) not in _COMPARISONS:
            return node
        self._comparisons += 1
        label = [ast.Constant(self._comparisons), ast.Constant(_COMPARISONS[type(node.ops[0])])]
        return ast.Call(ast.Name("_surehand_compare"), [*label, node.left, *node.comparators], [])

    def _condition(self, test: ast.expr, kind: Literal["branch", "part"]) -> ast.expr:
        if isinstance(test, ast.Constant):
            return test
        ways = self._hit(kind, test), self._hit(kind, test, holds=False)
        if isinstance(test, ast.BoolOp):
            test.values = [self._condition(each, "part") for each in test.values]
            return ast.IfExp(test, *ways)
        return ast.IfExp(self.visit(test), *ways)

    def _hit(
        self, kind: Literal["statement", "branch", "part"], node: ast.AST, *, holds: bool = True
    ) -> ast.expr:
        self.probes.append(Probe(kind, self._originals[node], holds))
        arguments: list[ast.expr] = [ast.Constant(len(self.probes) - 1), ast.Constant(holds)]
        return ast.Call(ast.Name("_surehand_hit"), arguments, [])
