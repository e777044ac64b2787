"""Rename across the project, or say why that is not safe.

`collect` finds every occurrence of the word and groups those that must share a name. `plan` takes
the target's group and settles the rest by evidence. `proof` collects again after the edit, and
compares the groups. A module has no such groups: renaming one is a move within its folder.
"""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from surehand import gate
from surehand.context import Context
from surehand.jobs.rename.checks import Checks
from surehand.jobs.rename.extras import namesake_tests, with_extras
from surehand.jobs.rename.plan import Request, make_plan
from surehand.jobs.rename.report import summary
from surehand.refactor.draft import Draft, Plan, offer
from surehand.refactor.locations import location_of
from surehand.refactor.modules import module_target, move_module
from surehand.workspace.outcome import Outcome, Refusal


def run(
    context: Context,
    target: str,
    new_name: str,
    verify: bool = False,
    also: Sequence[str] = (),
    skip: Sequence[str] = (),
    docs: bool = False,
    keep_alias: bool = False,
) -> Outcome:
    request = Request(target, new_name.strip(), tuple(also), tuple(skip))
    draft = Draft(context)
    if path := module_target(draft, target):
        old = posixpath.basename(location_of(path))
        outcome = offer(context, partial(_of_module, path, request, docs, keep_alias), verify)
    else:
        plan = make_plan(context, request)
        old, draft.model = plan.selection.word, plan.selection.model
        if docs or keep_alias or plan.alias_reason:
            outcome = offer(context, partial(with_extras, request, docs, keep_alias), verify)
        else:
            checks = Checks(request, plan, runs_tests=verify)
            proposal = gate.propose(context, plan.changes, checks, (old, plan.new))
            outcome = Outcome.offering(proposal, summary(plan))
        if not any(each.kind in ("function", "class") for _, each in plan.selection.bindings):
            return outcome
    if choices := namesake_tests(draft, old, request.new.removesuffix(".py")):
        offered = "Tests that carry the old name can be renamed next."
        outcome = replace(outcome, summary=f"{outcome.summary}\n{offered}", choices=choices)
    return outcome


def _of_module(path: str, request: Request, docs: bool, keep_alias: bool, context: Context) -> Plan:
    name, old = request.new.removesuffix(".py"), location_of(path)
    if not name.isidentifier():
        raise Refusal(f"`{name}` is not a module's bare name. To change its folder, use `move`.")
    if name == posixpath.basename(old):
        raise Refusal(f"It is called `{name}` already.")
    to = posixpath.join(posixpath.dirname(old), name) + path[len(old) :]
    return move_module(Draft(context, request.skip), path, to, docs=docs, keep_alias=keep_alias)
