"""Run the project's own tests before an edit and after it, and say what the edit broke."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from surehand.context import Context
from surehand.runner.launch import collected_files
from surehand.runner.scratch import Scratch
from surehand.runner.suites import Run, run_tests
from surehand.workspace.document import is_python
from surehand.workspace.outcome import Check, counted
from surehand.workspace.snapshot import Snapshot

NAME = "the project's tests still pass"
_SECONDS = 600
_SPARE_SECONDS = 30


@dataclass(frozen=True)
class Comparison:
    before: Run
    after: Run
    # The old text of a test's id, and what the edit turns it into: a name, or a path.
    renamed: Mapping[str, str] = field(default_factory=dict)
    # Whether the edit may take tests away, as deleting a test file does.
    may_remove: bool = False

    @property
    def proves_nothing(self) -> str:
        """Why the runs are no evidence, or "" if they are."""
        if self.before.passed:
            return ""
        return self.before.problem or f"no test passed{self.before.first_error}"

    @property
    def broken(self) -> list[str]:
        """The tests that newly fail, and then those that passed and are now skipped or gone."""
        old_failures = set(map(self._key, self.before.failed))
        old_tests = set(map(self._key, self.before.results))
        failing = [
            test
            for test in sorted(self.after.failed)
            if (key := self._key(test)) not in old_failures
            # A test that the first run had no time for may have been failing all along.
            and (key in old_tests or "::" not in test or not self.before.problem)
        ]
        if failing or self.after.problem:
            return failing
        # A parameter in an id can differ from run to run, so the cases of a test are counted.
        lost = self._functions(self.before.passed) - self._functions(self.after.passed)
        kept = self._functions(self.after.results)
        return sorted(test for test in lost if test in kept or not self.may_remove)

    def check(self, name: str = NAME) -> Check:
        """Return the verdict. It fails if no test passed before, since that proves nothing."""
        before, after = self.before, self.after
        if reason := self.proves_nothing:
            detail = f"Before the edit, {reason}, so the tests prove nothing.{before.advice}"
            return Check(name, False, detail)
        if broken := self.broken:
            error = after.results[broken[0]].error if broken[0] in after.failed else ""
            listed = f"{counted(len(broken), 'test')} would stop passing: {', '.join(broken[:3])}."
            return Check(name, False, f"{listed} {error}".strip())
        both = self._functions(before.passed) & self._functions(after.passed)
        if after.problem and (not both or not before.problem or not after.is_late):
            return Check(name, False, f"After the edit, {after.problem}.")
        detail = f"{counted(both.total(), 'test')} passed before and after"
        if after.failed:
            detail += f"; {len(after.failed):,} failed both times"
        if before.problem:
            detail += f"; only {len(before.results):,} of {before.collected:,} ran"
            detail += f", as {before.problem}"
        return Check(name, True, detail)

    def _key(self, test: str) -> str:
        """Return an id that is the same before and after the edit."""
        for old, new in self.renamed.items():
            test = test.replace(new, old)
        return re.sub(r"0x[0-9a-f]{6,}", "", test)

    def _functions(self, tests: Iterable[str]) -> Counter[str]:
        return Counter(self._key(test).partition("[")[0] for test in tests)


def compare_tests(
    context: Context,
    after: Snapshot,
    *,
    seconds: float = _SECONDS,
    only_related: bool = False,
    renamed: Mapping[str, str] | None = None,
    may_remove: bool = False,
    before: Run | None = None,
) -> Comparison:
    """Run the tests on `context.snapshot` and on `after`, each in a fresh copy.

    The tests that import a changed file run first, or alone with `only_related`. The first run
    gets `seconds`. Pass it as `before` to compare several edits with one run of the whole suite.
    """
    related = related_tests(context, after.changed | after.removed)
    if before is None:
        context.control.progress("Running the tests before the edit")
        before = _run(context, context.snapshot, related, only_related, seconds)
    if not before.passed:
        return Comparison(before, Run())
    context.control.progress("Running the tests after the edit")
    related = [*related, *(path for path in collected_files(after) if path in after.changed)]
    # A run that takes far longer than the first is taken to hang.
    allowance = seconds if before.problem else 3 * before.seconds + _SPARE_SECONDS
    now = _run(context, after, related, only_related, allowance)
    return Comparison(before, now, renamed or {}, may_remove)


def related_tests(context: Context, paths: Iterable[str]) -> list[str]:
    """Return the test files that import one of these files, however indirectly."""
    model, code = context.semantic_model(), set(filter(is_python, paths))
    reached = code.union(*map(model.dependents, code))
    return [test for test in collected_files(context.snapshot) if test in reached]


def _run(
    context: Context,
    snapshot: Snapshot,
    related: Sequence[str],
    only_related: bool,
    seconds: float,
) -> Run:
    related = [path for path in dict.fromkeys(related) if snapshot.exists(path)]
    if only_related and not related:
        return Run(problem="no test imports what changed")
    with Scratch(snapshot, context.settings, context.control) as scratch:
        return run_tests(scratch, related if only_related else (), seconds=seconds, first=related)
