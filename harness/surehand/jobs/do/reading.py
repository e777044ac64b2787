"""Read a request as refactorings: the steps, how likely they are, and what is left over."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from surehand.jobs.do import vocabulary as v
from surehand.jobs.do.acts import Act
from surehand.jobs.do.features import cues_of, used_phrases, used_words
from surehand.jobs.do.names import name_of
from surehand.jobs.do.ranking import MOST_ACTS, Ranker, chances
from surehand.jobs.do.request import Phrase, Request
from surehand.jobs.do.routing import Route
from surehand.jobs.do.sequence import steps_of
from surehand.jobs.do.suspicion import is_suspect
from surehand.jobs.do.tokens import says
from surehand.workspace.document import is_python

_MOST_READINGS, _LEAST_CHANCE = 3, 0.05
# No weight may outvote this, since the users of a name must follow it.
_SPARES_USERS = re.compile(
    r"(?i:leave|do(?:n'?t| not) (?:touch|change|update|edit|modify)) "
    r"(?:\w+ ){0,3}(?:tests|call(?:er)?s)\b"
)
_IDLE = v.words("the to into and then please , .")
_TEST_NAMES = re.compile(
    r"(?:update|change) .*\btests?(?:'s?)? (?:\w+ )?names?|rename .*\btests?\b"
)


@dataclass
class Reading:
    chance: float  # that these steps are all that is meant
    steps: list[Route] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # phrases that ask for more than the steps
    asides: list[str] = field(default_factory=list)  # phrases that were taken to explain
    corrections: dict[str, str] = field(default_factory=dict)
    topic: str | None = None  # what the last step is about, as the project has it today


def readings_of(ranker: Ranker, weights: Mapping[str, float]) -> list[Reading]:
    """Return the likeliest readings, the best first. One with no steps means no refactoring."""
    named = sum(map(ranker.request.is_sure, ranker.request.links))  # a list can be long
    ranked = ranker.readings(weights, ranker.scores(weights).values(), max(MOST_ACTS, named + 2))
    likely = zip(ranked[:_MOST_READINGS], chances([each.score for each in ranked]), strict=False)
    return [
        _reading(ranker, weights, each.acts, chance) if each.acts else Reading(chance)
        for each, chance in likely
        if chance >= _LEAST_CHANCE or each is ranked[0]
    ]


def _reading(
    ranker: Ranker, weights: Mapping[str, float], acts: Sequence[Act], chance: float
) -> Reading:
    request = ranker.request
    placed = steps_of(request, acts)
    reading = Reading(chance, [step for _, step in placed])
    last = max(acts, key=lambda each: each.at).subject.target
    is_inner = request.names.kind(last) in ("parameter", "local")
    reading.topic = last.rpartition(".")[0] if is_inner else last
    for link in (each.subject for each in acts if each.subject.way.startswith("slip")):
        reading.corrections[request.words[link.at].text] = name_of(link.target)
    taken = used_phrases(request, acts)
    done = {p for p in request.phrases if p not in taken and _renames_tests(request, p, reading)}
    settled = done | {each for each in taken if _is_spent(request, each, acts)}

    def asking(label: str) -> list[Phrase]:
        """Return the phrases that ask for this, and lower the chance if that is in doubt."""
        found = {p: e for p, e in ranker.asking(weights, label, acts).items() if p not in settled}
        odds, best = sum(found.values()), max(found.values(), default=0)
        if label != "verify":  # to run the tests unasked does no harm
            reading.chance = min(reading.chance, max(odds, 1 - odds))
        phrases = [p for p, each in found.items() if odds >= 0.5 and each >= min(best, 1 - odds)]
        taken.update(phrases)
        return phrases

    movers = [(at, step) for at, step in placed if step.job in ("rename", "move")]
    edits_users = any(each.verb not in ("add", "pass", "extract", "references") for each in acts)
    limits = (p for p in request.phrases if edits_users and _SPARES_USERS.match(request.quoted(p)))
    reading.unread = [request.quoted(each) for each in sorted({*asking("unread"), *limits})]
    for phrase in asking("alias"):
        for _, step in [each for each in movers if each[0] < phrase.end][-1:] or movers[:1]:
            step.arguments["keepAlias"] = True
    is_verified = bool(asking("verify"))
    for step in reading.steps:
        if step.job in ("rename", "move") and says(request.words, v.DOCUMENTS):
            step.arguments["docs"] = True
        # Every step, or a test that an early one breaks would count as failing all along.
        if is_verified and step.job != "references":
            step.arguments["verify"] = True
    if is_suspect(request, acts, has_alias=any("keepAlias" in e.arguments for e in reading.steps)):
        reading.chance = min(reading.chance, 0.5)
    spare = (each for each in request.phrases if each not in taken | done)
    spare = (each for each in spare if not says(request.words[each.start : each.end], v.USERS))
    reading.asides = [text for each in spare if " " in (text := request.quoted(each))]
    return reading


def _is_spent(request: Request, phrase: Phrase, acts: Sequence[Act]) -> bool:
    """Return whether the acts account for every word of a phrase, so that it can ask no more."""
    idle, used = _IDLE.union(*(cues_of(each.verb) for each in acts)), used_words(acts)
    return all(
        at in used or request.words[at].word in idle for at in range(phrase.start, phrase.end)
    )


def _renames_tests(request: Request, phrase: Phrase, reading: Reading) -> bool:
    """Add steps for the tests that carry a renamed name, if the phrase asks for that."""
    steps, count = reading.steps, len(reading.steps)
    is_file = says(request.words[phrase.start : phrase.end], v.FILES)
    is_asked = _TEST_NAMES.match(request.quoted(phrase).lower())
    for given in [each.arguments for each in steps if each.job == "rename" and is_asked]:
        old, new = name_of(given["target"]).strip("_"), given["newName"].strip("_")
        for test in request.names.tests_named_after(old):
            if is_python(test) == is_file:
                name = name_of(test).replace(f"_{old}", f"_{new}", 1)
                steps.append(Route("rename", {"target": test, "newName": name}))
    return len(steps) > count
