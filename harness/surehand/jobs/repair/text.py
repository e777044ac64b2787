"""The job on a text: find one defect, have it repaired, and say what was checked."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from surehand import gate
from surehand.context import Context
from surehand.jobs.repair import lexicon, prose
from surehand.jobs.repair.cycle import Cycle
from surehand.jobs.repair.defects import Defect, Diagnosis, Draft
from surehand.jobs.repair.passages import code_unchanged
from surehand.jobs.repair.region import Region
from surehand.jobs.repair.repeats import Repeat, find_repeat, only_repeats_removed
from surehand.jobs.shared.accepting import answer_for
from surehand.model.client import Model
from surehand.model.errors import BadReply
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import Check, Choice, Failure, Outcome, Question, Refusal

_FOUND_BY = {"code": "found by code", "model": "named by the model", "user": "named by you"}
_QUOTED_CHARACTERS = 300


def repair_text(
    context: Context, region: Region, draft: Draft, named: Defect | None, deadline: float
) -> Outcome:
    if not draft.is_code and named in (None, Defect.REDUNDANCY):
        if repeat := find_repeat(draft.text):
            return _by_code(context, region, repeat)
    if named and named not in draft.possible_defects:
        needed = "--instruction" if named == Defect.VIOLATION else "--source"
        raise Refusal(f"An {named} can be repaired only against something. Give `{needed}`.")

    words = () if draft.is_code else prose.words(prose.masked(draft.text))
    coarse = tuple(sorted(lexicon.COARSE.intersection(words)))
    cycle = Cycle(Model(context.settings, context.control), draft, deadline, coarse)
    context.control.progress("looking for a defect")
    try:
        diagnosis = cycle.locate(named) if named else cycle.diagnose()
    except BadReply as error:
        raise Refusal(f"{error} Nothing was edited. Name the defect with `--defect`.") from error
    if diagnosis.defect == Defect.NONE:
        return Outcome("answered", f"The model names no defect in the {region.kind}. No edit.")
    context.control.progress(f"repairing the {diagnosis.defect}")
    attempt = cycle.attempt(diagnosis)
    if attempt.result not in ("verified", "doubted"):
        raise Refusal(
            f"No edit is offered. {attempt.checks[-1].detail}\n{_told(diagnosis)}\n"
            "Select a smaller part, or try a stronger model.",
            checks=attempt.checks,
        )
    caveat = "\nThe code was not run. Run your tests." if draft.is_code else ""
    change = region.replaced_by(attempt.text)
    outcome = _offer(context, region, change, attempt.checks, _told(diagnosis) + caveat)
    if attempt.doubt:
        raise Question(
            f"Does this repair keep the meaning? {attempt.doubt}\n{_told(diagnosis)}",
            choices=[
                Choice("Accept it", "write the diff as shown", {"accept": answer_for(change)})
            ],
            checks=outcome.checks,
            draft=[change],
        )
    return outcome


def accept_text(context: Context, region: Region, change: FileChange) -> Outcome:
    if change.path != region.document.path:
        raise Failure(f"That answer is for {change.path}, not for {region.document.path}.")
    return _offer(context, region, change, (), "You accepted its wording.")


def _by_code(context: Context, region: Region, repeat: Repeat) -> Outcome:
    check = Check("takes out only what is repeated", only_repeats_removed(region.text, repeat.text))
    if not check.passed:
        raise gate.Rejected([check])
    more = "\nAnother repeat remains: run the job again." if find_repeat(repeat.text) else ""
    change = region.replaced_by(repeat.text)
    return _offer(context, region, change, (check,), _told(repeat.diagnosis) + more)


def _offer(
    context: Context, region: Region, change: FileChange, checks: tuple[Check, ...], told: str
) -> Outcome:
    path = region.document.path
    verify = None if region.kind in ("text", "code") else partial(code_unchanged, path)
    try:
        proposal = gate.propose(context, [change], verify)
    except gate.Rejected as rejected:
        raise Refusal(f"{rejected}\n{told}", checks=checks + rejected.outcome.checks) from rejected
    place = region.document.place(proposal.changes[0].edits[0].start)
    outcome = Outcome.offering(proposal, f"One repair to the {region.kind} at {place}.\n{told}")
    return replace(outcome, checks=checks + proposal.checks)


def _told(diagnosis: Diagnosis) -> str:
    evidence = prose.squeezed(diagnosis.evidence)
    if len(evidence) > _QUOTED_CHARACTERS:
        evidence = evidence[:_QUOTED_CHARACTERS] + "…"
    told = f"Defect: {diagnosis.defect}, {_FOUND_BY[diagnosis.by]}."
    return f'{told}\nEvidence: "{evidence}"' if evidence else told
