"""What a code repair must show before it is offered. None of it asks the model."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from surehand.context import Context
from surehand.gate.tests import compare_tests
from surehand.jobs.repair import beside
from surehand.jobs.repair.cheats import side_effect, special_case
from surehand.jobs.repair.suspects import FailingTest
from surehand.runner.scratch import Scratch
from surehand.runner.suites import Run, run_tests
from surehand.syntax.nodes import FunctionNode
from surehand.syntax.targets import Definition, definitions
from surehand.workspace.layout import is_test_file
from surehand.workspace.outcome import Check, Unchecked
from surehand.workspace.snapshot import Snapshot

PASSES, OTHERS = "the test passes", "breaks no other test"
_SPARE_SECONDS = 20


@dataclass(frozen=True)
class Tested:
    """The values that a cheat would single out."""

    literals: frozenset[object]
    inputs: Mapping[str, Sequence[beside.Arguments]]  # by the target of each function
    is_accepted: bool = False  # The user has seen the edit, and wants it even so.

    def checks(self, context: Context, after: Snapshot) -> Iterator[Check | Unchecked]:
        for old, new in _edited_functions(context.snapshot, after):
            assert isinstance(old.node, FunctionNode) and isinstance(new.node, FunctionNode)
            if self.is_accepted:
                yield Unchecked(beside.NAME, "You accepted this edit.")
            else:
                seen = beside.judge(context, after, old, new, self.inputs.get(old.target, ()))
                is_general = isinstance(seen, Check) and seen.passed
                fault = special_case(old.node, new.node, self.literals, is_general=is_general)
                yield Check(beside.NAME, False, fault) if fault else seen
            fault = side_effect(old.node, new.node)
            yield Check("keeps its errors and its arguments", not fault, fault or "")


@dataclass(frozen=True)
class Proof:
    test: FailingTest
    test_seconds: float
    tested: Tested
    suite: Run  # before the repair

    def checks(self, context: Context, after: Snapshot) -> Iterator[Check | Unchecked]:
        tests = sorted(p for p in after.changed if is_test_file(p) or p == self.test.path)
        yield Check("edits no test", not tests, ", ".join(tests) or f"only {min(after.changed)}")
        with Scratch(after, context.settings, context.control) as scratch:
            fault = self.fault(scratch)
        yield Check(PASSES, not fault, fault or self.test.id)
        yield from self.tested.checks(context, after)
        if self.suite.passed:
            seconds = self.suite.seconds
            yield compare_tests(context, after, seconds=seconds, before=self.suite).check(OTHERS)
        else:
            yield Unchecked(OTHERS, "No other test passed before the repair.")

    def fault(self, scratch: Scratch) -> str | None:
        """Say why the test does not pass in this copy, if it does not."""
        seconds = 2 * self.test_seconds + _SPARE_SECONDS
        run = run_tests(scratch, self.test.cases, seconds=seconds)
        if run.passed.issuperset(self.test.cases):
            return None
        errors = (FailingTest(each, (), run.results[each]).error for each in sorted(run.failed))
        return next(errors, "") or run.problem or "It did not run."


def _edited_functions(before: Snapshot, after: Snapshot) -> Iterator[tuple[Definition, Definition]]:
    for path in sorted(path for path in after.changed if not is_test_file(path)):
        pairs = zip(definitions(before.read(path)), definitions(after.read(path)), strict=False)
        for old, new in pairs:
            if isinstance(old.node, FunctionNode) and ast.dump(old.node) != ast.dump(new.node):
                yield old, new
