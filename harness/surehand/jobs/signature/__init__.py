"""Add, remove and reorder the parameters of a function, in its overrides and at every call."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from surehand.context import Context
from surehand.jobs.signature.arguments import rewrite_calls
from surehand.jobs.signature.callers import Callers
from surehand.jobs.signature.parameters import Change, Reshaped
from surehand.refactor.draft import Draft, Plan, offer
from surehand.refactor.imports import Imports
from surehand.refactor.loading import Graph
from surehand.refactor.newly_loaded import require_same_modules_run
from surehand.syntax.unparsing import unparse
from surehand.workspace.outcome import Check, Outcome, counted


def run(
    context: Context,
    target: str,
    add: Sequence[str] = (),
    remove: Sequence[str] = (),
    order: str = "",
    passes: Sequence[str] = (),
    pass_in: Sequence[str] = (),
    verify: bool = False,
    skip: Sequence[str] = (),
) -> Outcome:
    change = Change.parse(add, remove, order, passes, pass_in)
    return offer(context, partial(_plan, target, change, tuple(skip)), verify)


def _plan(target: str, change: Change, skip: tuple[str, ...], context: Context) -> Plan:
    draft = Draft(context, skip)
    callers = Callers(draft, target)
    main = Reshaped(*callers.main, change)
    shapes = [main, *(Reshaped(*each, change, main) for each in callers.overrides)]
    imports = Imports(draft)
    for shape in shapes:
        shape.require_in_step(draft, main)
        shape.write(draft, imports)
    breaks = any(each.breaks_calls for each in shapes)
    looks = breaks or change.passes or any(each.captured for each in shapes)
    calls, unseen = callers.find(change, breaks=breaks) if looks else ([], [])
    edited = rewrite_calls(draft, imports, calls, shapes, change)
    imports.finish()
    require_same_modules_run(draft, Graph(draft, imports.locations))
    overrides = f", in {counted(len(shapes) - 1, 'other definition')}" if shapes[1:] else ""
    summary = f"Change the signature to `{main.node.name}({unparse(main.new)})`{overrides}"
    summary += f", and {counted(edited, 'call')}." if edited else ". No call needs a change."
    if unseen:
        summary += (
            f"\nIt is also used as a value, and keeps its defaults there: {', '.join(unseen)}."
        )
    draft.notes += callers.fillers() if change.added else ()
    examined = counted(len(calls), "call") if looks else "the old calls all fit"
    return draft.plan(summary, Check("each argument reaches its parameter", True, examined))
