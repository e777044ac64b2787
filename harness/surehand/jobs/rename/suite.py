"""`--verify`: the project's own tests, before the rename and after it."""

from __future__ import annotations

from surehand.context import Context
from surehand.gate import tests
from surehand.jobs.rename.plan import Plan
from surehand.workspace.outcome import Check


def compare_tests(context: Context, plan: Plan) -> Check:
    after = context.snapshot.with_changes(plan.changes)
    return tests.compare_tests(context, after, renamed={plan.selection.word: plan.new}).check()
