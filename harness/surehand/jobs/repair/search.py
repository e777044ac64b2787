"""Repair by search: try each single small change against the tests, with no model."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from surehand.jobs.repair.beside import Arguments, tested_inputs
from surehand.jobs.repair.mutations import Mutation
from surehand.runner.scratch import Scratch
from surehand.runner.suites import Run, run_tests
from surehand.runner.variants import RepeatedTests
from surehand.syntax.targets import Definition
from surehand.workspace.outcome import Refusal

_MOST_IN_OWN_PROCESS = 8  # changes to a constant or a default, which are read on import
_MOST_NEIGHBOURS = 300
_PATIENCE = 8  # how much longer than a failing run a passing one may take


@dataclass
class Found:
    passing: list[Mutation] = field(default_factory=list)
    tried: int = 0
    problem: str = ""  # why not every change was tried
    inputs: dict[str, list[Arguments]] = field(default_factory=dict)  # the test's, by function


Changes = Callable[[Definition, Collection[int]], list[Mutation]]  # for the lines that ran


def search(
    scratch: Scratch,
    cases: Sequence[str],
    suspects: Sequence[Definition],
    changes: Changes,
    deadline: float,
) -> Found:
    """Find the changes, to the lines that these tests run, that make them pass."""
    found, outside = Found(), dict[object, Mutation]()

    def is_late() -> bool:
        if time.monotonic() > deadline:
            found.problem = "the time for the search ran out"
        return bool(found.problem)

    with RepeatedTests(scratch, cases, deadline) as tests:
        try:
            coverages = tests.watch(suspects)
        except Refusal as refusal:
            return Found(problem=str(refusal))
        every = []
        for function, coverage in zip(suspects, coverages, strict=True):
            found.inputs[function.target] = tested_inputs(function, coverage)
            every += changes(function, coverage.lines)
        unfinished = []
        for mutation in every:
            path = mutation.function.document.path
            if not (changed := mutation.variant):
                outside.setdefault((path, mutation.edit), mutation)
            elif not is_late():
                if not found.tried % 50:
                    scratch.control.progress(f"Trying small changes: {found.tried} of {len(every)}")
                found.tried += 1
                failures = tests.failures_with(path, changed)
                found.passing += [mutation] * (failures == 0)
                unfinished += [(mutation, path, changed)] * (failures is None)
        for mutation in list(outside.values())[:_MOST_IN_OWN_PROCESS]:
            if not is_late():
                found.tried += 1
                scratch.write([mutation.change.after])
                run = run_tests(scratch, cases, seconds=deadline - time.monotonic())
                found.passing += [mutation] * run.passed.issuperset(cases)
                scratch.write([mutation.function.document])
        # Most of these loop without end. But a test that failed early may take long to pass.
        for mutation, path, changed in unfinished:
            if not found.passing and not is_late():
                failures = tests.failures_with(path, changed, patience=_PATIENCE)
                found.passing += [mutation] * (failures == 0)
    return found


def harmless(
    scratch: Scratch, passing: list[Mutation], neighbours: Run, deadline: float
) -> list[Mutation]:
    """Keep those that break no neighbouring test. This only spares runs of the whole suite."""
    functions = {each.function.target: each.function for each in passing}.values()
    ids = [i for i in sorted(neighbours.passed) if any(map(neighbours.results[i].ran, functions))]
    if not passing[1:] or not ids:
        return passing
    with RepeatedTests(scratch, ids[:_MOST_NEIGHBOURS], deadline) as tests:
        if not tests.can_run() or tests.failing:  # Some do not pass a second time in one process.
            return passing
        return [each for each in passing if not _failures(tests, each, 1, deadline)]


def mending_most(
    scratch: Scratch, passing: list[Mutation], failing: Sequence[str], deadline: float
) -> tuple[int, list[Mutation]]:
    """Return the fewest of these tests that a change leaves failing, and the changes that do."""
    if not passing or not failing:
        return 0, passing
    with RepeatedTests(scratch, failing[:_MOST_NEIGHBOURS], deadline) as tests:
        if not tests.can_run():
            return 0, passing
        fewest, counts = len(failing), []
        for each in passing:
            counts.append(count := _failures(tests, each, fewest + 1, deadline))
            fewest = fewest if count is None else min(fewest, count)
    return fewest, [each for each, n in zip(passing, counts, strict=True) if (n or 0) <= fewest]


def _failures(tests: RepeatedTests, change: Mutation, most: int, deadline: float) -> int | None:
    """Count up to `most`. Return None for a change that cannot be tried in this way."""
    if not (changed := change.variant) or time.monotonic() > deadline:
        return None
    count = tests.failures_with(change.function.document.path, changed, most, _PATIENCE)
    return most if count is None else count
