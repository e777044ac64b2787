"""The new tests must pass alone, and before and after the old ones, and must break none."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from surehand.context import Context
from surehand.gate.tests import Comparison, related_tests
from surehand.runner.launch import collected_files
from surehand.runner.scratch import Scratch
from surehand.runner.suites import Run, run_tests
from surehand.testgen.testfile.addition import NewTests
from surehand.workspace.outcome import Check, Unchecked, counted
from surehand.workspace.snapshot import Snapshot

NAME = "the suite is unharmed"
_SPARE_SECONDS = 180  # for starting up, and for the test that is running when the time is over


@dataclass(frozen=True)
class Harmless:
    """A check for the gate. The old tests get `seconds`, and the related ones go first."""

    tests: NewTests
    seconds: float

    def __call__(self, context: Context, after: Snapshot) -> Iterator[Check | Unchecked]:
        tests = self.tests
        if not collected_files(context.snapshot):
            yield from tests.passing(context, after)
            return
        context.control.progress("Running the new tests")
        with Scratch(after, context.settings, context.control) as scratch:
            alone = tests.run_alone(scratch, 1)
        if not (verdict := tests.verdict([alone])).passed:
            yield verdict
            return
        context.control.progress("Running them before and after the project's tests")
        first = related_tests(context, [tests.source])
        run = self._suite(context, after, first)
        new = Run({test: run.results[test] for test in alone.results if test in run.results})
        if not new.results:
            yield from tests.passing(context, after)
            yield Unchecked(NAME, f"{run.problem or 'The suite does not collect the new tests'}.")
            return
        yield tests.verdict([alone, new])
        run.results = {test: each for test, each in run.results.items() if test not in new.results}
        run.collected -= len(new.results)
        yield from self._old_tests(context, run, first)

    def _old_tests(
        self, context: Context, run: Run, first: list[str]
    ) -> Iterator[Check | Unchecked]:
        if run.failed or run.problem:
            before = self._suite(context, context.snapshot, first)
            # A test that the first run had no time for may have been failing all along.
            if unknown := sorted(run.failed - before.results.keys()):
                with Scratch(context.snapshot, context.settings, context.control) as scratch:
                    files = [t for t in unknown if context.snapshot.exists(t.partition("::")[0])]
                    more = run_tests(scratch, files, seconds=_SPARE_SECONDS) if files else Run()
                before.results |= more.results
            if broken := [t for t in Comparison(before, run).broken if t in run.failed]:
                yield Check(NAME, False, f"They break {broken[0]}: {run.results[broken[0]].error}")
                return
            if run.problem and not before.problem:
                yield Check(NAME, False, f"With them, {run.problem}.")
                return
        detail = f"{counted(len(run.passed), 'old test')} passed between two runs of the new"
        detail += f"; {len(run.failed):,} failed, as without them" if run.failed else ""
        if run.passed:
            yield Check(NAME, True, detail)
        if (left := run.collected - len(run.results)) > 0:
            reason = run.problem or f"the {self.seconds:g} s of `--budget` ran out"
            yield Unchecked(
                "the rest of the suite", f"{counted(left, 'test')} did not run: {reason}."
            )

    def _suite(self, context: Context, snapshot: Snapshot, first: list[str]) -> Run:
        tests = self.tests
        with Scratch(snapshot, context.settings, context.control) as scratch:
            return run_tests(
                scratch, seconds=self.seconds + _SPARE_SECONDS, first=[tests.path, *first],
                around=[f"{tests.path}::{name}" for name in tests.names], patience=self.seconds,
                sources=[tests.source], hash_seed=2, package=tests.path,
            )  # fmt: skip
