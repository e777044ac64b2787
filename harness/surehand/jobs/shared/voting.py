"""Prefer the behaviour that several candidates agree on. Where they are split, ask."""

from __future__ import annotations

from collections.abc import Sequence

from surehand.gate.compare import shown
from surehand.jobs.shared.examining import Candidate
from surehand.jobs.shared.examples import ExtraInput
from surehand.runner.calls import Observation
from surehand.testgen.input_mutation import literal
from surehand.workspace.outcome import Choice, Question

QUORUM = 3


def camps(candidates: Sequence[Candidate]) -> list[list[Candidate]]:
    """Those that agree on every ordinary input, the largest camp first."""
    found: list[list[Candidate]] = []
    for candidate in candidates:
        camp = next((each for each in found if _dispute(each[0], candidate) is None), None)
        if camp is None:
            found.append(camp := [])
        camp.append(candidate)
    return sorted(found, key=lambda camp: -len(camp))


def is_settled(split: list[list[Candidate]]) -> bool:
    return bool(split) and len(split[0]) >= QUORUM and _has_clear_lead(split)


def winners(split: list[list[Candidate]], examples: Sequence[str]) -> list[Candidate]:
    """The largest camp, best first. Raises Question if it does not lead clearly."""
    if not _has_clear_lead(split):
        trial = _dispute(split[0][0], split[1][0])
        assert trial
        return_values = (camp[0].results[trial].facts for camp in split)
        plain = (
            facts[0].expected for facts in return_values if facts and facts[0].subject == "result"
        )
        choices = [
            Choice(example, "add this example", {"examples": [*examples, example]})
            for example in dict.fromkeys(f"{trial} == {result}" for result in plain)
        ]
        given = " or ".join(dict.fromkeys(shown(camp[0].results[trial]) for camp in split))
        raise Question(
            f"The candidates pass every check, but disagree on `{trial}`: {given}. "
            "What should it give? Say so with `--example`.",
            choices=choices,
        )

    def support(candidate: Candidate) -> int:
        return sum(
            _same(seen, other.results[trial])
            for other in split[0]
            for trial, seen in candidate.results.items()
        )

    return sorted(split[0], key=lambda each: (-support(each), len(each.change.after.text)))


def _has_clear_lead(split: list[list[Candidate]]) -> bool:
    return len(split) == 1 or len(split[0]) >= 2 * len(split[1]) + (len(split[1]) > 1)


def _dispute(one: Candidate, other: Candidate) -> ExtraInput | None:
    ordinary = (trial for trial in one.results if not trial.is_edge)
    return next((t for t in ordinary if not _same(one.results[t], other.results[t])), None)


def _same(one: Observation, other: Observation) -> bool:
    if one.kind != "returned" or other.kind != "returned":
        return one.kind == other.kind
    ours, theirs = literal(shown(one)), literal(shown(other))
    if isinstance(ours, int | float) and isinstance(theirs, int | float):
        return abs(ours - theirs) <= 1e-9 * max(abs(ours), 1)
    return (one.facts, one.changes) == (other.facts, other.changes) or (
        ours is not ... and ours == theirs
    )
