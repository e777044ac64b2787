"""What a code repair must show before it is offered. None of it asks the model."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import dataclass

from surehand.context import Context
from surehand.jobs.repair.cheats import side_effect, special_case
from surehand.jobs.repair.suspects import FailingTest
from surehand.runner.scratch import Scratch
from surehand.runner.suites import Run, run_tests
from surehand.syntax.nodes import FunctionNode
from surehand.syntax.targets import Definition, definitions
from surehand.workspace.document import Document
from surehand.workspace.layout import is_test_file
from surehand.workspace.outcome import Check, Refusal, counted
from surehand.workspace.snapshot import Snapshot

PASSES = "the test passes"
_SPARE_SECONDS = 10


@dataclass(frozen=True)
class Timed:
    """A run from before the repair. One that takes far longer afterwards is taken to hang."""

    run: Run
    seconds: float

    @property
    def allowance(self) -> float:
        return 2 * self.seconds + _SPARE_SECONDS


@dataclass(frozen=True)
class Proof:
    test: FailingTest
    values: frozenset[object]  # the test's literals
    test_seconds: float
    suite: Timed

    def checks(self, function: str, context: Context, after: Snapshot) -> Iterator[Check]:
        """`function` is a target, as in `path.py::Class.method`."""
        path, _, name = function.partition("::")
        edited = [
            each
            for each, document in after.buffers.items()
            if (is_test_file(each) or each == self.test.path)
            and document.text != context.snapshot.read(each).text
        ]
        yield Check("edits no test", not edited, ", ".join(edited) or f"only {path}")
        old, new = (_function(each.read(path), name) for each in (context.snapshot, after))
        fault = special_case(old, new, self.values)
        yield Check("does not special-case the test", not fault, fault or "")
        fault = side_effect(old, new)
        yield Check("keeps its errors and its arguments", not fault, fault or "")
        with Scratch(after, context.settings, context.control) as scratch:
            fault = self.fault(scratch)
            yield Check(PASSES, not fault, fault or self.test.id)
            yield self._others(scratch)

    def fault(self, scratch: Scratch) -> str | None:
        """Why the test does not pass in this copy, if it does not."""
        seconds = 2 * self.test_seconds + _SPARE_SECONDS
        run = run_tests(scratch, self.test.cases, seconds=seconds)
        if run.passed.issuperset(self.test.cases):
            return None
        errors = (FailingTest(each, (), run.results[each]).error for each in sorted(run.failed))
        return next(errors, "") or run.problem or "It did not run."

    def _others(self, scratch: Scratch) -> Check:
        name, before = "breaks no other test", self.suite.run
        run = run_tests(scratch, seconds=self.suite.allowance)
        if run.problem:
            return Check(name, False, f"The suite did not finish: {run.problem}.")
        if broken := sorted((before.passed - run.passed) | (run.failed - before.failed)):
            return Check(name, False, f"It breaks {', '.join(broken[:3])}.")
        still = f"; {len(run.failed)} failed before and still do" if run.failed else ""
        return Check(
            name, True, f"{counted(len(before.passed), 'other test')} still passing{still}"
        )


def baseline(scratch: Scratch, seconds: float) -> Timed:
    started = time.monotonic()
    run = run_tests(scratch, seconds=seconds)
    if run.problem:
        raise Refusal(
            f"The whole suite must run, to show that a repair breaks nothing, but {run.problem}. "
            "Allow more time with `--budget`, or narrow the project with `--scope`."
        )
    return Timed(run, time.monotonic() - started)


def named(document: Document, name: str) -> list[Definition]:
    return [each for each in definitions(document) if each.name == name]


def _function(document: Document, name: str) -> FunctionNode:
    node = named(document, name)[-1].node
    assert isinstance(node, FunctionNode)
    return node
