"""One trial: a first rewrite, then the repair cycle with the model as the only diagnostician."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from surehand.jobs.repair.cleaning import clean
from surehand.jobs.repair.cycle import Cycle, Result
from surehand.jobs.repair.defects import Defect, Draft
from surehand.model.client import Model, user
from surehand.model.errors import BadReply
from surehand.workspace.outcome import Check, Failure
from surehand_eval.campaign.protocol import Protocol, Record, Slot


class Trial(Record):
    number: int
    family: str
    style: str
    errors: tuple[str, ...]  # one for each try that failed
    rewrite: str = ""
    defect: Defect | None = None  # None if every try failed
    evidence: str = ""
    replacement: str = ""
    result: Result | None = None  # None unless a repair was attempted
    checks: tuple[Check, ...] = ()

    @property
    def failed(self) -> bool:
        return self.defect is None


def run_trials(protocol: Protocol, slots: Iterable[Slot], model: Model) -> Iterator[Trial]:
    """A prompt's repetitions are asked for in a row, so that the server reads it only once."""
    for _, group in groupby(slots, key=lambda slot: (slot.family, slot.style)):
        for slot, rewrite in [(slot, _rewrite(protocol, slot, model, 0)) for slot in group]:
            yield _trial(protocol, slot, model, rewrite)


def _trial(protocol: Protocol, slot: Slot, model: Model, first: str | Failure) -> Trial:
    """A refused repair is a result. Only a try that reaches no diagnosis or no server is redone."""
    errors: list[str] = []
    found: dict[str, Any] = {}
    for retry in range(protocol.retries + 1):
        rewrite = _rewrite(protocol, slot, model, retry) if retry else first
        try:
            if isinstance(rewrite, Failure):
                raise rewrite
            found = _repair(Draft(rewrite, slot.family.instruction, slot.family.source), model)
            break
        except Failure as failure:
            errors.append(str(failure))
    return Trial(
        number=slot.number, family=slot.family.name, style=slot.style, errors=tuple(errors), **found
    )


def _rewrite(protocol: Protocol, slot: Slot, model: Model, retry: int) -> str | Failure:
    try:
        reply = model.chat(
            [user(protocol.styles[slot.style].format(**slot.family.model_dump()))],
            temperature=protocol.rewrite_temperature,
            seed=slot.number + retry * protocol.size,
            max_tokens=protocol.rewrite_tokens,
        )
    except Failure as failure:
        return failure
    return clean(reply, slot.family.draft).strip() or BadReply("The first rewrite is empty.")


def _repair(draft: Draft, model: Model) -> dict[str, Any]:
    cycle = Cycle(model, draft)
    diagnosis = cycle.diagnose()
    found: dict[str, Any] = {
        "rewrite": draft.text,
        "defect": diagnosis.defect,
        "evidence": diagnosis.evidence,
    }
    if diagnosis.defect == Defect.NONE:
        return found
    attempt = cycle.attempt(diagnosis)
    return found | {"replacement": attempt.text, "result": attempt.result, "checks": attempt.checks}
