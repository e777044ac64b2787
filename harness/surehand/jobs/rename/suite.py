"""`--verify`: the project's own tests, before the rename and after it."""

from __future__ import annotations

from collections import Counter

from surehand.context import Context
from surehand.jobs.rename.plan import Plan
from surehand.runner.scratch import Scratch
from surehand.runner.suites import Run, run_tests
from surehand.workspace.outcome import Check, counted

_NAME = "the project's tests still pass"
_SECONDS = 600  # for each of the two runs


def compare_tests(context: Context, plan: Plan) -> Check:
    before = _run(context, plan, is_renamed=False)
    if before.problem or not before.passed:
        reason = before.problem or "no test passed"
        return Check(_NAME, False, f"Before the rename, {reason}, so the tests prove nothing.")
    after = _run(context, plan, is_renamed=True)
    if after.problem:
        return Check(_NAME, False, f"After the rename, {after.problem}.")

    def ids(tests: set[str]) -> Counter[str]:
        """A test's id may hold the name, as a doctest's does."""
        return Counter(test.replace(plan.new, plan.selection.word) for test in tests)

    broken = ids(after.failed) - ids(before.failed) or ids(before.passed) - ids(after.passed)
    if broken:
        listed = ", ".join(sorted(broken)[:3])
        return Check(_NAME, False, f"{counted(len(broken), 'test')} would stop passing: {listed}.")
    return Check(_NAME, True, f"{counted(len(before.passed), 'test')} passed before and after")


def _run(context: Context, plan: Plan, *, is_renamed: bool) -> Run:
    """Each run has a copy of its own, so that nothing that the first leaves can sway the second."""
    context.control.progress(f"Running the tests {'after' if is_renamed else 'before'} the rename")
    with Scratch(context.snapshot, context.settings, context.control) as scratch:
        scratch.write(change.after for change in plan.changes if is_renamed)
        return run_tests(scratch, seconds=_SECONDS)
