"""The walk over statements, which fills a block's scopes."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any

from surehand.semantic import guards
from surehand.semantic.expressions import ExpressionWalker
from surehand.semantic.flow import State, merged
from surehand.semantic.scopes import ANNOTATION, LAZY, TYPING, Block, Guards, Imported, Scope, Use
from surehand.syntax.nodes import (
    FunctionNode,
    children,
    decorator_names,
    dotted,
    last_line,
    last_name,
    parameters_of,
)
from surehand.syntax.parsing import TOO_DEEP
from surehand.syntax.words import WORD

_NONE: Guards = frozenset()


def bind(block: Block) -> Block:
    with _within_depth(block):
        Binder(block, block.scopes[0]).suite(block.nodes)
        if any(mark in block.text for mark in guards.MAY_WRITE_GLOBALS):
            block.writes_globals = any(map(guards.writes_globals, block.nodes))
    return block.expand() if "global " in block.text else block


@contextmanager
def _within_depth(block: Block) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        block.fault = SyntaxError(TOO_DEEP, ("", 1, 1, ""))
        block.unparsed_words = frozenset(WORD.findall(block.text))


def _read_body(node: FunctionNode, scope: Scope, around: Guards) -> None:
    binder = Binder(scope.block, scope, around)
    is_static = "staticmethod" in decorator_names(node)
    binder.bind_parameters(node, is_method=scope.owner is not None and not is_static)
    with _within_depth(scope.block):
        binder.suite(node.body)


class Binder(ExpressionWalker):
    def suite(self, statements: list[ast.stmt], more: Guards = _NONE) -> None:
        around, self.guards = self.guards, self.guards | more if more else self.guards
        end = last_line(statements[-1]) if statements else 0
        for statement in statements:
            self.holds = (last_line(statement) + 1, end)
            self.visit(statement)
        self.guards = around

    def _branch(self, start: State, statements: list[ast.stmt], more: Guards = _NONE) -> State:
        self.flow.state = merged(start)
        self.suite(statements, more)
        return self.flow.state

    def _holding_through(self, body: list[ast.stmt]) -> None:
        self.holds = (body[0].lineno, last_line(body[-1]))

    # Definitions

    def _type_parameters(self, node: ast.AST) -> AbstractContextManager[None]:
        return self._generic(node) if getattr(node, "type_params", None) else nullcontext()

    @contextmanager
    def _generic(self, node: Any) -> Iterator[None]:
        with self.inside(self.new_scope("type parameters", node)):
            for parameter in node.type_params:
                self.bind(parameter.name, "variable", parameter)
                with self.guarded(frozenset({LAZY})):
                    for part in ("bound", "default_value"):
                        self.annotation(getattr(parameter, part, None))
            yield

    def FunctionDef(self, node: FunctionNode) -> None:
        self.visit(*node.decorator_list, *node.args.defaults, *node.args.kw_defaults)
        with self._type_parameters(node), self.guarded(frozenset({ANNOTATION})):
            for parameter in parameters_of(node.args):
                self.annotation(parameter.annotation)
            self.annotation(node.returns)
            scope = self.new_scope("function", node)
        self.bind(node.name, "function", node, inner=scope)
        lasting = frozenset(guard for guard in self.guards if guard.islower())  # not `except`s
        self.block.deferred.append(partial(_read_body, node, scope, lasting))

    def ClassDef(self, node: ast.ClassDef) -> None:
        self.visit(*node.decorator_list)
        holds = self.holds
        with self._type_parameters(node):
            for base in node.bases:
                self.annotation(base) if isinstance(base, ast.Subscript) else self.visit(base)
            self.visit(*node.keywords)
            scope = self.new_scope("class", node)
            with self.inside(scope):
                self.suite(node.body)
        self.holds = holds
        if self.block.is_head or not self.block.member_of or self.scope.kind != "module":
            self.bind(node.name, "class", node, inner=scope)

    def TypeAlias(self, node: Any) -> None:
        self.bind(node.name.id, "variable", node.name)
        with self._type_parameters(node), self.guarded(frozenset({LAZY})):
            self.annotation(node.value)

    def Import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            if isinstance(node, ast.ImportFrom):
                name = alias.asname or alias.name
                imported = Imported("." * node.level + (node.module or ""), alias.name)
            else:
                name = alias.asname or alias.name.partition(".")[0]
                imported = Imported(alias.name if alias.asname else name)
            self.block.imports.append(self.bind(name, "import", alias, imported=imported))

    def Global(self, node: ast.Global | ast.Nonlocal) -> None:
        self.scope.declared |= dict.fromkeys(map(self.scope.mangled, node.names), node)

    # Assignments

    def Assign(self, node: ast.Assign) -> None:
        self.visit(node.value)
        for target in node.targets:
            self.assign(target, node.value)

    def AugAssign(self, node: ast.AugAssign) -> None:
        self.visit(node.target, node.value)
        if isinstance(node.target, ast.Name):
            self.holds = (0, 0)  # it keeps the value's type, so it hides no earlier binding
            self.bind(node.target.id, "variable", node, value=node.value, steps=("unknown",))

    def AnnAssign(self, node: ast.AnnAssign) -> None:
        with self.guarded(frozenset({LAZY if self.scope.kind == "function" else ANNOTATION})):
            self.annotation(node.annotation)
        if last_name(node.annotation) == "TypeAlias":
            self.annotation(node.value)
        else:
            self.visit(node.value)
        self.assign(node.target, node.value, annotation=node.annotation)

    def Delete(self, node: ast.Delete) -> None:
        self.visit(*node.targets)
        for target in node.targets:
            if isinstance(target, ast.Name):
                self.flow.unbind(self.scope.mangled(target.id))

    # Control flow

    def Return(self, node: ast.Return) -> None:
        self.scope.results.append(node)
        self.Raise(node)

    def Raise(self, node: ast.stmt) -> None:
        self.visit(*children(node))
        self.flow.state = None

    def Assert(self, node: ast.Assert) -> None:
        self.condition(node.test)
        self.visit(node.msg)

    def If(self, node: ast.If) -> None:
        ends, around = [], self.guards
        while True:  # a loop, since a generated chain of `elif` can be very long
            inside, otherwise = self.condition(node.test)
            start = self.flow.state
            end = self._branch(start, node.body, inside)
            ends.append(merged(end, start) if TYPING in inside else end)
            self.flow.state, self.guards = start, self.guards | otherwise
            if len(node.orelse) != 1 or not isinstance(node.orelse[0], ast.If):
                break
            node = node.orelse[0]
        self.flow.state = merged(*ends, self._branch(start, node.orelse))
        self.guards = around

    def For(self, node: ast.For | ast.AsyncFor) -> None:
        self.visit(node.iter)
        mark = self.flow.mark()
        self._holding_through(node.body)
        self.assign(node.target, node.iter, ("each",))
        self._loop(node, mark)

    def While(self, node: ast.While) -> None:
        mark = self.flow.mark()
        self.condition(node.test)
        self._loop(node, mark)

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While, mark: tuple[State, int, int]) -> None:
        self.suite(node.body)
        self.flow.close_loop(mark)
        after_break = self.flow.state
        self.flow.state = merged(after_break, self._branch(after_break, node.orelse))

    def With(self, node: ast.With | ast.AsyncWith) -> None:
        mark, expected = self.flow.mark(), _NONE
        for item in node.items:
            self.visit(item.context_expr)
            expected |= guards.of_manager(item.context_expr)
            if item.optional_vars:
                self.holds = (node.body[0].lineno, self.holds[1])
                self.assign(item.optional_vars, item.context_expr, ("enter",))
        self.suite(node.body, expected)
        self.flow.state = self.flow.anywhere_since(mark)  # a manager can swallow an exception

    def Try(self, node: ast.Try | ast.TryStar) -> None:
        mark = self.flow.mark()
        self.suite(node.body, guards.of_handlers(node.handlers))
        failed = self.flow.anywhere_since(mark)
        ends = [self._branch(self.flow.state, node.orelse)]
        for handler in node.handlers:
            self.flow.state = merged(failed)
            self.visit(handler.type)
            if handler.name:
                self._holding_through(handler.body)
                self.bind(handler.name, "variable", handler, value=handler.type, steps=("caught",))
            self.suite(handler.body, guards.of_handlers([handler]) & {"ImportError"})
            self.flow.unbind(self.scope.mangled(handler.name or ""))
            ends.append(self.flow.state)
        self.flow.state = merged(*ends)
        if node.finalbody:
            goes_on = self.flow.state is not None
            end = self._branch(self.flow.anywhere_since(mark), node.finalbody)
            self.flow.state = end if goes_on else None

    def Match(self, node: ast.Match) -> None:
        self.visit(node.subject)
        patterns = (each for case in node.cases for each in ast.walk(case.pattern))
        classes = [each.cls for each in patterns if isinstance(each, ast.MatchClass)]
        self.scope.narrowed.setdefault(dotted(node.subject), []).extend([None, *classes])
        ends = []
        for case in node.cases:
            self.holds = (0, 0)
            self.visit(case.pattern, case.guard)
            unmatched = self.flow.state
            ends.append(self._branch(unmatched, case.body))
            self.flow.state = unmatched
        self.flow.state = merged(self.flow.state, *ends)

    def MatchAs(self, node: ast.MatchAs | ast.MatchStar | ast.MatchMapping) -> None:
        self.visit(*children(node))
        if name := node.rest if isinstance(node, ast.MatchMapping) else node.name:
            self.bind(name, "variable", node)

    def MatchClass(self, node: ast.MatchClass) -> None:
        self.block.patterns.append(Use(node, self.scope, self.guards))
        self.visit(*children(node))

    AsyncFunctionDef = FunctionDef
    ImportFrom = Import
    Nonlocal = Global
    Break = Continue = Raise
    AsyncFor = For
    AsyncWith = With
    TryStar = Try
    MatchStar = MatchMapping = MatchAs
