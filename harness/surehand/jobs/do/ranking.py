"""Weigh the sets of acts that a request could mean, with a log-linear model.

`tools/train_reader.py` learns the weights from labelled requests.
"""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from surehand.jobs.do.acts import Act, Meaning, acts_in
from surehand.jobs.do.features import Features, Group
from surehand.jobs.do.request import Phrase, Request
from surehand.workspace.outcome import Question

WEIGHTS = Path(__file__).with_name("weights.json")
MOST_ACTS, _BEAM = 12, 24
_MOST_CANDIDATES = 30_000  # acts; past it, a request would take many seconds to read
_EXCLUSIVE = ("delete", "inline")


class Learnt(NamedTuple):
    common: frozenset[str]  # the English words that have weights
    weights: Mapping[str, float]


@cache
def learnt() -> Learnt:
    stored = json.loads(WEIGHTS.read_text("utf-8"))
    weights = {
        f"{head} {rest}": w for head, own in stored["weights"].items() for rest, w in own.items()
    }
    return Learnt(frozenset(stored["common"].split()), weights)


class Ranked(NamedTuple):
    score: float
    acts: tuple[Act, ...]


class Ranker:
    def __init__(self, request: Request) -> None:
        self.request, self.features = request, Features(request)
        acts = list(islice(acts_in(request), _MOST_CANDIDATES + 1))
        if len(acts) > _MOST_CANDIDATES:
            raise Question("That names too many things at once. Ask for it in parts.")
        self.groups = {act: self.features.of_act(act) for act in acts}
        self.pair = cache(self.features.of_pair)

    def scores(self, weights: Mapping[str, float]) -> dict[Meaning, Ranked]:
        """Return each meaning with the act that says it best, the highest score first."""
        of_group: dict[int, float] = {}
        best: dict[Meaning, Ranked] = {}
        for act, groups in self.groups.items():
            score = 0.0
            for group in groups:
                if id(group) not in of_group:
                    of_group[id(group)] = total(weights, group)
                score += of_group[id(group)]
            if act.meaning not in best or score > best[act.meaning].score:
                best[act.meaning] = Ranked(score, (act,))
        return dict(sorted(best.items(), key=lambda each: -each[1].score))

    def readings(
        self, weights: Mapping[str, float], singles: Iterable[Ranked], most: int = MOST_ACTS
    ) -> list[Ranked]:
        """Combine the best acts by a beam search. The empty reading is always among the results."""
        beam = [nothing := Ranked(0.0, ())]
        for single in islice(singles, most):
            fitting = (e for e in beam if all(_agree(single.acts[0], act) for act in e.acts))
            beam += [self.joined(weights, each, single) for each in fitting]
            beam = [nothing, *sorted(beam[1:], key=lambda each: -each.score)[:_BEAM]]
        return sorted(filter(_is_whole, beam), key=lambda each: -each.score)

    def joined(self, weights: Mapping[str, float], reading: Ranked, single: Ranked) -> Ranked:
        """Add an act. Its fit with the others is a mean, or no long request could score well."""
        pairs = sum(total(weights, self.pair(each, single.acts[0])) for each in reading.acts)
        fit = pairs / max(len(reading.acts), 1)
        return Ranked(reading.score + single.score + fit, reading.acts + single.acts)

    def asking(
        self, weights: Mapping[str, float], label: str, acts: Sequence[Act]
    ) -> dict[Phrase, float]:
        """Return for each phrase the chance that it is the one which asks for this label."""
        phrases = self.request.phrases
        scores = [total(weights, self.features.of_phrase(label, each, acts)) for each in phrases]
        return dict(zip(phrases, chances([*scores, 0.0]), strict=False))


def total(weights: Mapping[str, float], group: Group) -> float:
    return sum(filter(None, map(weights.get, group)))


def chances(scores: Sequence[float]) -> list[float]:
    highest = max(scores)
    odds = [math.exp(each - highest) for each in scores]
    return [each / sum(odds) for each in odds]


def _agree(one: Act, other: Act) -> bool:
    """Return whether two acts can both be meant."""
    (verb, targets, given), (other_verb, other_targets, other_given) = one.meaning, other.meaning
    if "references" in (verb, other_verb):
        return False
    if one.subject.at == other.subject.at and one.subject.targets != other.subject.targets:
        return one.subject.way == "omitted"
    if not set(targets).isdisjoint(other_targets):
        if verb in _EXCLUSIVE or other_verb in _EXCLUSIVE:
            return False
        if verb == other_verb and (verb not in ("add", "pass") or given[:1] == other_given[:1]):
            return verb == "pass" and given[1] != other_given[1] and given[2] != other_given[2]
    if one.has_argument and other.has_argument and one.at == other.at:
        return (one.verb, given) == (other.verb, other_given) and one.verb != "rename"
    return not any(a.has_argument and a.at == b.subject.at for a, b in ((one, other), (other, one)))


def _is_whole(reading: Ranked) -> bool:
    """A value for a new parameter needs the act that adds it."""
    meanings = [each.meaning for each in reading.acts]
    added = [targets for verb, targets, _ in meanings if verb == "add"]
    return all(verb != "pass" or given[0] or targets in added for verb, targets, given in meanings)
