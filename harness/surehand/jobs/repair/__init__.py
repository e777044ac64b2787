"""Repair one defect in a text, or the function behind a failing test or a traceback."""

from __future__ import annotations

import time

from surehand.context import Context
from surehand.jobs.repair.crash import CrashRepair, find_failing_test
from surehand.jobs.repair.defects import Defect
from surehand.jobs.repair.failing_test import TestRepair
from surehand.jobs.repair.region import select
from surehand.jobs.repair.text import accept_text, repair_text
from surehand.jobs.repair.tracebacks import Traceback
from surehand.jobs.shared.accepting import accepted
from surehand.workspace import limits
from surehand.workspace.outcome import Failure, Outcome
from surehand.workspace.settings import unknown


def run(
    context: Context,
    file: str | None = None,
    lines: str | None = None,
    selection: str | None = None,
    instruction: str = "",
    source: str | None = None,
    defect: str | None = None,
    test: str | None = None,
    traceback: str | None = None,
    accept: str | None = None,
    budget: float = limits.BUDGET_SECONDS,
) -> Outcome:
    snapshot, deadline = context.snapshot, time.monotonic() + budget
    path = snapshot.locate(file) if file else None
    if test is not None or traceback is not None:
        if lines or source or defect:
            raise Failure(
                "`--test` and `--traceback` repair code. "
                "They take no `--lines`, `--source` or `--defect`."
            )
        repair = _code_repair(context, test, traceback or "", path, deadline)
        return repair.run(instruction.strip()) if accept is None else repair.accept(accept)
    if not path:
        raise Failure("`repair` needs a FILE, a failing `--test`, or a `--traceback`.")
    kind = None if defect is None else _named_defect(defect)
    region = select(snapshot.read(path), lines, selection)
    if accept is not None:
        return accept_text(context, region, accepted(snapshot, accept))
    basis = snapshot.read(snapshot.locate(source)).text if source else ""
    return repair_text(context, region, region.draft(instruction, basis), kind, deadline)


def _code_repair(
    context: Context, test: str | None, pasted: str, path: str | None, deadline: float
) -> TestRepair | CrashRepair:
    if test is None:
        traceback = Traceback.read(context.snapshot, pasted)
        if not (test := find_failing_test(context, traceback, (deadline - time.monotonic()) / 6)):
            return CrashRepair(context, traceback, deadline)
    return TestRepair(context, test.strip(), path, deadline)


def _named_defect(written: str) -> Defect:
    kind = Defect.parse(written)
    if kind is None or kind == Defect.NONE:
        raise Failure(unknown("defect", written, set(Defect) - {Defect.NONE}))
    return kind
