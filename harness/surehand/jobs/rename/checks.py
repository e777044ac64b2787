"""A rename's own checks, as the gate runs them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from surehand.context import Context
from surehand.jobs.rename.plan import Plan, Request, make_plan
from surehand.jobs.rename.proof import prove
from surehand.jobs.rename.report import unproved
from surehand.workspace.outcome import Check, Unchecked
from surehand.workspace.snapshot import Snapshot


@dataclass
class Checks:
    request: Request
    plan: Plan | None
    runs_tests: bool

    def __getstate__(self) -> dict[str, Any]:
        """A plan holds syntax trees, and is good for one snapshot only."""
        return vars(replace(self, plan=None))

    def __call__(self, context: Context, after: Snapshot) -> Iterator[Check | Unchecked]:
        plan = self.plan
        if plan is None or plan.selection.model.snapshot is not context.snapshot:
            plan = make_plan(context, self.request)
            missed = [
                each.path
                for each in plan.changes
                if not each.creates and after.read(each.path).text != each.after.text
            ]
            detail = f"{', '.join(missed)} changed. Run the rename again." if missed else ""
            yield Check("still covers every use", not missed, detail)
        yield prove(context, plan, after)
        yield from unproved(plan)
        if self.runs_tests:
            from surehand.gate.tests import compare_tests  # late: the runner is slow to import

            yield compare_tests(context, after, renamed={plan.selection.word: plan.new}).check()
