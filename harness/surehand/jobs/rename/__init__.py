"""Rename across the project, or say why that is not safe.

`collect` finds every occurrence of the word and groups those that must share a name. `plan` takes
the target's group and settles the rest by evidence. `proof` collects again after the edit, and
compares the groups.
"""

from __future__ import annotations

from collections.abc import Sequence

from surehand import gate
from surehand.context import Context
from surehand.jobs.rename.checks import Checks
from surehand.jobs.rename.plan import Request, make_plan
from surehand.jobs.rename.report import summary
from surehand.workspace.outcome import Outcome


def run(
    context: Context,
    target: str,
    new_name: str,
    verify: bool = False,
    also: Sequence[str] = (),
    skip: Sequence[str] = (),
) -> Outcome:
    request = Request(target, new_name.strip(), tuple(also), tuple(skip))
    plan = make_plan(context, request)
    checks = Checks(request, plan, runs_tests=verify)
    proposal = gate.propose(context, plan.changes, checks, (plan.selection.word, plan.new))
    return Outcome.offering(proposal, summary(plan))
