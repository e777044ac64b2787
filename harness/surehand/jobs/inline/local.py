"""Inline a local variable, if its value would be the same at each use."""

from __future__ import annotations

import ast

from surehand.refactor.draft import Draft, Plan
from surehand.refactor.effects import (
    Effect,
    Effects,
    before,
    conflict,
    in_order,
    is_consumed,
    is_fresh,
    is_only_read,
    may_raise,
)
from surehand.refactor.expressions import names_in_query, substitution
from surehand.refactor.flow import Flow, Step, is_conditional
from surehand.refactor.source import Comprehension, Source, name_bound_by
from surehand.syntax.nodes import last_name
from surehand.syntax.unparsing import unparse
from surehand.workspace.layout import is_test_file
from surehand.workspace.outcome import Check, counted


def inline_local(draft: Draft, source: Source, target: ast.Name, value: ast.expr) -> Plan:
    name, statement, scope = target.id, source.statement(target), source.scope_of(target)
    uses = [each for each in source.names(name, scope) if each is not target]
    if not uses:
        raise source.refusal(target, f"Nothing reads `{name}`. Use `surehand delete` on it.")
    for node in ast.walk(scope):
        is_listing = isinstance(node, ast.Call) and unparse(node) in ("locals()", "vars()")
        if is_listing or name in names_in_query(node):
            raise source.refusal(node, f"This may read `{name}` by its name.")
        if isinstance(node, ast.Nonlocal) and name in node.names:
            raise source.refusal(node, f"Another function may assign `{name}`.")
    journey = _Journey(draft, source, target, value)
    journey.require_same_count(uses)
    for use in uses:
        if "Temporary" in last_name(value) and isinstance(source.parent(use), ast.Attribute):
            draft.doubt_at(source, use, f"This is deleted as soon as `{name}` does not hold it.")
        is_asserted = isinstance(source.statement(use), ast.Assert)
        if is_asserted and journey.effect is Effect.ACTS and not is_test_file(source.path):
            draft.doubt_at(source, use, "The value may have an effect, which `python -O` skips.")
    for use in uses:
        journey.require_same_value(use)
    for use in uses:
        margins = source.margin(statement), source.margin(source.statement(use))
        text = source.reindented(source.text(value), value.lineno, *margins).lstrip()
        draft.edit(source, substitution(source, use, text))
    draft.remove(source, statement)
    return draft.plan(
        f"Inline `{name}` in {counted(len(uses), 'place')}.",
        Check("has the same value at each use", True, "on every path from the assignment"),
    )


class _Journey:
    """What may happen between the assignment and a use."""

    def __init__(self, draft: Draft, source: Source, target: ast.Name, value: ast.expr) -> None:
        self.draft, self.source, self.name, self.value = draft, source, target.id, value
        self.scope, self.statement = source.scope_of(target), source.statement(target)
        self.effects = Effects(draft, source)
        self.flow = Flow(source, self.scope, self.effects.swallows)
        self.effect = self.effects.of(value)
        self.starts = self.flow.follows[self.statement]
        inside = set(ast.walk(value))
        names = (each for each in inside if isinstance(each, ast.Name))
        self.homes = {n.id: home for n in names if (home := source.home(n.id, n)) not in inside}

    def require_same_value(self, use: ast.Name) -> None:
        source, flow, steps = self.source, self.flow, self.flow.holding(use)
        for name, home in self.homes.items():
            if source.home(name, use) is not home:
                raise source.refusal(use, f"`{name}` means something else here.")
        if not steps or not flow.unwritten(self.name, [flow.entry]).isdisjoint(steps):
            raise source.refusal(use, f"`{self.name}` may have no value here.")
        onward = flow.reach(self.starts, self._is_assignment)
        is_late = self._runs_later(use)
        if is_late and (self.effect > Effect.NONE or may_raise(self.value)):
            raise source.refusal(use, "This runs later, when the value may be another.")
        between = {
            s for s in onward if not self._is_assignment(s) and (is_late or self._leads(s, steps))
        }
        events = [n for step in between for part in step.parts for n in in_order(part)]
        is_repeated = any(isinstance(each, Comprehension) for each in source.around(use))
        for step in steps:
            events += before(step.parts, use)
        if is_repeated and source.scope_of(use) is not self.scope:
            events += in_order(source.scope_of(use))
        for event in events:
            if (name := name_bound_by(event) or "") and self.homes.get(name) is source.scope_of(
                event
            ):
                raise source.refusal(event, f"`{name}` changes here, before `{self.name}` is read.")
            if (self.effect > Effect.NONE or self._can_fail) and self._disturbs(event):
                shown = event if hasattr(event, "lineno") else next(ast.iter_child_nodes(event))
                self.draft.doubt_at(
                    source, shown, f"`{source.text(shown).splitlines()[0]}` runs before "
                    f"`{self.name}` is read at line {use.lineno}, and the order may matter.",
                )  # fmt: skip
        if self.effect > Effect.NONE or may_raise(self.value):
            guards = set(self._guards(use)) ^ set(self._guards(self.statement))
            for guard in guards:
                if isinstance(guard, ast.With | ast.AsyncWith) or self._can_fail:
                    reason = f"The value would cross the block at line {vars(guard)['lineno']}."
                    self.draft.doubt_at(source, use, reason)

    def require_same_count(self, uses: list[ast.Name]) -> None:
        source, flow = self.source, self.flow
        steps = {step: use for use in uses for step in flow.holding(use)}
        for use in uses:
            own = flow.holding(use)
            again = flow.reach((to for step in own for to in step.next), self._is_assignment)
            twins = [each for each in uses if each is not use and flow.holding(each) == own]
            if twins or not again.isdisjoint(steps) or source.scope_of(use) is not self.scope:
                if self.effect is Effect.ACTS:
                    reason = "The value may have an effect, and would be computed more than once."
                    self.draft.doubt_at(source, use, reason)
                elif (
                    is_fresh(self.value)
                    and not self.effects.is_a(self.value)
                    and not all(is_only_read(source, e, self.value) for e in uses)
                ):
                    raise source.refusal(use, "Each use would get an object of its own.")
        sure = {step for step, use in steps.items() if not is_conditional(source, use)}
        if self._can_fail:
            queue, seen = list(self.starts), set[Step]()
            for step in queue:
                if step not in seen and step not in sure:
                    seen.add(step)
                    queue += step.next
                    if not step.next or self._is_assignment(step):
                        self.draft.doubt_at(
                            source, uses[0], "The value may raise or have an effect, and on some "
                            "paths it would no longer be computed.",
                        )  # fmt: skip
                        break

    @property
    def _can_fail(self) -> bool:
        return self.effect is Effect.ACTS or may_raise(self.value)

    def _disturbs(self, event: ast.AST) -> bool:
        """Setting one attribute does not change a value that only names others."""
        if isinstance(event, ast.Attribute) and self.effect is Effect.READS:
            if self.effects.are_apart(event, self.value):
                return False
        effect, parent = self.effects.own(event), self.source.parent(event)
        if isinstance(parent, ast.For | ast.AsyncFor) and event is parent.iter:
            effect = max(effect, self.effects.of_iterating(parent.iter))
        # What a failure would have stopped must not come to run before it.
        return conflict(effect, max(self.effect, Effect.READS))

    def _is_assignment(self, step: Step) -> bool:
        return step.statement is self.statement

    def _leads(self, step: Step, goals: list[Step]) -> bool:
        return not self.flow.reach(step.next + step.handlers, self._is_assignment).isdisjoint(goals)

    def _runs_later(self, use: ast.AST) -> bool:
        scope = self.source.scope_of(use)
        if scope is self.scope:
            return False
        is_lazy = isinstance(scope, ast.GeneratorExp) and not is_consumed(self.source, scope)
        return is_lazy or not isinstance(scope, Comprehension) or self._runs_later(scope)

    def _guards(self, node: ast.AST) -> list[ast.AST]:
        return [
            parent
            for child, parent in self.source.ancestry(node)
            if isinstance(parent, ast.Try | ast.TryStar | ast.With | ast.AsyncWith)
            if child in parent.body
        ]
