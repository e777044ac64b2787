"""The control-flow graph of one function, and the questions that refactorings ask of it."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from surehand.refactor.source import Source, name_bound_by, walk
from surehand.syntax.nodes import parameters_of


@dataclass(eq=False)
class Step:
    """A simple statement, or the head of a compound one."""

    statement: ast.AST | None = None
    parts: Sequence[ast.AST] = ()  # what it evaluates
    next: list[Step] = field(default_factory=list)
    handlers: list[Step] = field(default_factory=list)  # where an exception goes
    reads: set[str] = field(default_factory=set)
    writes: set[str] = field(default_factory=set)  # surely, if the step ends normally


@dataclass(frozen=True)
class _Jumps:
    returns: list[Step]
    raises: list[Step]
    breaks: list[Step]
    continues: list[Step]


class Flow:
    def __init__(
        self, source: Source, scope: ast.AST, swallows: Callable[[ast.expr], bool]
    ) -> None:
        self._source, self._scope, self._swallows = source, scope, swallows
        self.steps: list[Step] = []
        self.starts: dict[ast.stmt, list[Step]] = {}  # two for a statement under `finally`
        self.follows: dict[ast.stmt, list[Step]] = {}
        self.exit = Step()
        body = self._block(vars(scope)["body"], [self.exit], _Jumps([self.exit], [], [], []))
        arguments = getattr(scope, "args", None)
        given = {each.arg for each in parameters_of(arguments)} if arguments else set()
        self.entry = Step(next=body, writes=given)

    def holding(self, node: ast.AST) -> list[Step]:
        """Return the steps that evaluate a node."""
        around = {node, *self._source.around(node)}
        return [step for step in self.steps if not around.isdisjoint(step.parts)]

    def reach(self, starts: Iterable[Step], stops: Callable[[Step], bool]) -> set[Step]:
        """Return the steps that can be reached. One that `stops` leads on only by raising."""
        found, queue = set[Step](), list(starts)
        for step in queue:
            if step not in found:
                found.add(step)
                queue += step.handlers if stops(step) else step.next + step.handlers
        return found

    def is_live(self, name: str, starts: Iterable[Step]) -> bool:
        """Tell whether the value that a name has at these steps may still be read."""
        return any(name in step.reads for step in self.unwritten(name, starts))

    def unwritten(self, name: str, starts: Iterable[Step]) -> set[Step]:
        """Return the steps that can be reached before the name is assigned."""
        return self.reach(starts, lambda step: name in step.writes)

    def _step(
        self, statement: ast.AST, parts: Sequence[ast.AST | None], to: list[Step], jumps: _Jumps
    ) -> Step:
        step = Step(statement, [each for each in parts if each], list(to), jumps.raises)
        source = self._source
        for node in walk(step.parts):
            name = name_bound_by(node)
            if isinstance(node, ast.Name):
                is_updated = isinstance(statement, ast.AugAssign) and node is statement.target
                if is_updated or not isinstance(node.ctx, ast.Store):
                    if source.home(node.id, node) is self._scope:
                        step.reads.add(node.id)
            if name and source.scope_of(node) is self._scope and self._is_sure(node, step):
                step.writes.add(name)
        self.steps.append(step)
        return step

    def _is_sure(self, binder: ast.AST, step: Step) -> bool:
        parent = self._source.parent(binder)
        if isinstance(parent, ast.NamedExpr):
            return not is_conditional(self._source, parent)
        return not isinstance(parent, ast.AnnAssign) or parent.value is not None

    def _block(self, block: Sequence[ast.stmt], to: list[Step], jumps: _Jumps) -> list[Step]:
        for statement in reversed(block):
            self.follows.setdefault(statement, []).extend(to)
            to = [self._statement(statement, to, jumps)]
            self.starts.setdefault(statement, []).extend(to)
        return to

    def _statement(self, node: ast.stmt, to: list[Step], jumps: _Jumps) -> Step:
        match node:
            case ast.If(test, body, orelse):
                branches = self._block(body, to, jumps) + self._block(orelse, to, jumps)
                return self._step(node, [test], branches, jumps)
            case ast.While(test, body, orelse):
                is_endless = isinstance(test, ast.Constant) and bool(test.value)
                done = self._block(orelse, to, jumps)
                head = self._step(node, [test], [] if is_endless else done, jumps)
                head.next += self._block(body, [head], replace(jumps, breaks=to, continues=[head]))
                return head
            case ast.For() | ast.AsyncFor():
                head = self._step(node, [], self._block(node.orelse, to, jumps), jumps)
                turn = self._block(node.body, [head], replace(jumps, breaks=to, continues=[head]))
                head.next.append(self._step(node, [node.target], turn, jumps))
                return self._step(node, [node.iter], [head], jumps)
            case ast.With() | ast.AsyncWith():
                leave = self._step(node, [], to, jumps)
                swallows = any(self._swallows(each.context_expr) for each in node.items)
                inner = replace(jumps, raises=[leave, *jumps.raises]) if swallows else jumps
                return self._step(node, node.items, self._block(node.body, [leave], inner), jumps)
            case ast.Try() | ast.TryStar():
                return self._try(node, to, jumps)
            case ast.Match(subject, cases):
                for case in reversed(cases):
                    chosen = self._block(case.body, self.follows[node][-1:], jumps)
                    taken = self._step(node, [case.pattern], [], jumps)
                    taken.next = [self._step(node, [case.guard], chosen, jumps)]
                    is_last = isinstance(case.pattern, ast.MatchAs) and not case.pattern.pattern
                    to = [taken] if is_last and not case.guard else [taken, *to]
                return self._step(node, [subject], to, jumps)
        ends = {ast.Return: jumps.returns, ast.Break: jumps.breaks, ast.Continue: jumps.continues}
        to = [] if isinstance(node, ast.Raise) else ends.get(type(node), to)
        return self._step(node, [node], to, jumps)

    def _try(self, node: ast.Try | ast.TryStar, to: list[Step], jumps: _Jumps) -> Step:
        if node.finalbody:
            onward = jumps.returns + jumps.raises + jumps.breaks + jumps.continues
            abrupt = self._block(node.finalbody, onward, jumps)
            to = self._block(node.finalbody, to, jumps)
            jumps = _Jumps(abrupt, abrupt, abrupt, abrupt)
        handlers = []
        for each in node.handlers:
            handlers.append(self._step(each, [each.type], self._block(each.body, to, jumps), jumps))
            handlers[-1].writes.update([each.name] if each.name else [])
        inner = replace(jumps, raises=handlers + jumps.raises)
        body = self._block(node.body, self._block(node.orelse, to, jumps), inner)
        return self._step(node, [], body, jumps)


def is_conditional(source: Source, node: ast.AST) -> bool:
    """Tell whether an expression may run more or less than once when its statement runs."""
    if source.scope_of(node) is not source.scope_of(source.statement(node)):
        return True
    for child, parent in source.ancestry(node):
        match parent:
            case ast.BoolOp(_, [first, *_]) | ast.IfExp(first) | ast.Assert(first):
                if child is not first:
                    return True
            case ast.Compare(_, _, [_, *later]) if child in later:
                return True
        if isinstance(parent, ast.stmt):
            break
    return False
