"""Learn the weights by which `surehand do` ranks its readings of a request.

    python tools/train_reader.py

It takes about five minutes, and gives the same result on every run. The requests come from
reader_examples.py. Their labels give only the commands, so each command is taken to be said by
whichever words score best for it.
"""

from __future__ import annotations

import gc
import heapq
import json
import math
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass
from pathlib import Path

from reader_examples import BENCHMARK, labelled

from surehand.jobs.do import vocabulary
from surehand.jobs.do.acts import Act, Meaning
from surehand.jobs.do.features import Group
from surehand.jobs.do.names import Names
from surehand.jobs.do.ranking import WEIGHTS, Ranked, Ranker, chances, total
from surehand.jobs.do.request import Request
from surehand.jobs.do.routing import Route
from surehand.jobs.do.sequence import after, moved, renamed, targets_of
from surehand.jobs.do.tokens import tokens
from surehand.workspace.snapshot import Snapshot

EPOCHS, RATE, DROPOUT = 8, 0.2, 0.2
LEAST_PROJECTS = 3  # a word that fewer projects use is about those, and says nothing of English
MOST_FEATURES = 30_000


@dataclass
class Example:
    ranker: Ranker
    meant: list[Meaning] | None  # None if no set of acts gives the commands
    labels: set[str]


class Weights(dict[str, float]):
    """Weights that AdaGrad improves."""

    def __init__(self, allowed: Set[str] | None) -> None:
        self._allowed = allowed
        self._squares: dict[str, float] = defaultdict(lambda: 0.1)

    def importance(self, feature: str) -> float:
        """A weight counts for more if many requests have had a say in it."""
        return abs(self[feature]) * self._squares[feature] ** 0.25

    def step(self, gradient: dict[Group, float]) -> None:
        by_feature: dict[str, float] = defaultdict(float)
        for group, slope in gradient.items():
            for feature in group if abs(slope) > 0.002 else ():
                by_feature[feature] += slope
        for feature, slope in by_feature.items():
            if abs(slope) > 0.002 and (self._allowed is None or feature in self._allowed):
                self._squares[feature] += slope * slope
                change = RATE * slope / math.sqrt(self._squares[feature])
                self[feature] = self.get(feature, 0.0) + change


def meanings(steps: list[Route], request: Request) -> Iterator[Meaning]:
    """Yield what the steps mean, with each target as the project has it before the first."""
    known = [target for link in request.links for target in link.targets]
    known += [f"{each}.__init__" for each in known] + [e.rpartition(".")[0] for e in known]
    for number, step in enumerate(steps):
        given, today = step.arguments, {after(steps[:number], each): each for each in known[::-1]}
        for target in (today.get(each, each) for each in targets_of(step)):
            if step.job == "signature":
                yield from _of_signature(target, given, request.names.parameters(target))
            elif step.job == "move":
                path = moved(target, today.get(given["to"], given["to"])).partition("::")[0]
                yield "move", (target,), (path,)
            elif step.job == "rename" and "::" not in target:
                yield "move", (target,), (renamed(target, given["newName"]),)
            else:
                name = given.get("newName") or given.get("name")
                yield step.job, (target,), (name,) if name else ()


def _of_signature(function: str, given: dict, old: list[str]) -> Iterator[Meaning]:
    for each in given.get("add", ()):
        head, _, default = each.partition("=")
        yield "add", (function,), (head.partition(":")[0].strip("*, "), default.strip())
    yield from (("delete", (f"{function}.{each}",), ()) for each in given.get("remove", ()))
    for name, _, value in (each.partition("=") for each in given.get("pass", ())):
        place = "".join(given.get("passIn", ())[:1])
        yield "pass", (function,), (name * (name in old), value, place)
    if order := given.get("order"):
        listed = iter(each for each in order.split(",") if each in old)
        yield (
            "order",
            (function,),
            tuple(e if e in given.get("remove", ()) else next(listed, "") for e in old),
        )


def _plain(meaning: Meaning) -> Meaning:
    """Return a meaning with its strings in one kind of quotes."""
    verb, targets, given = meaning
    is_string = given[1:] and len(given[1]) > 1 and given[1][0] == given[1][-1] in "\"'"
    return verb, targets, (given[0], given[1][1:-1], "", *given[2:]) if is_string else given


def example(request: Request, commands: list[str]) -> Example | None:
    steps = [BENCHMARK["step_of"](each) for each in commands if each != "unsupported"]
    if any(each["job"] not in (*BENCHMARK["REFACTORINGS"], "references") for each in steps):
        return None
    ranker, steps = Ranker(request), [Route(**each) for each in steps]
    wanted, meant = set(map(_plain, meanings(steps, request))), []
    offered = dict.fromkeys(each.meaning for each in ranker.groups)
    for verb, targets, given in sorted(offered, key=lambda each: len(each[1])):
        if (parts := {_plain((verb, (each,), given)) for each in targets}) <= wanted:
            wanted -= parts
            meant.append((verb, targets, given))
    labels = {"unread"} if wanted or not steps or "unsupported" in commands else set()
    for label, key in (("alias", "keepAlias"), ("verify", "verify")):
        labels |= {label for each in steps if each.arguments.get(key)}
    return Example(ranker, None if wanted else meant, labels)


def meant_reading(each: Example, weights: dict, scores: dict[Meaning, Ranked]) -> Ranked:
    reading = Ranked(0.0, ())
    for meaning in sorted(each.meant or (), key=lambda meaning: -scores[meaning].score):
        reading = each.ranker.joined(weights, reading, scores[meaning])
    return reading


def learn_acts(each: Example, weights: Weights, seen: dict) -> None:
    ranker, scores = each.ranker, each.ranker.scores(seen)
    right, found = meant_reading(each, seen, scores), ranker.readings(seen, scores.values())
    rivals = [right, *(e for e in found if set(e.acts) != set(right.acts))]
    gradient: dict[Group, float] = defaultdict(float)
    for reading, chance in zip(rivals, chances([e.score for e in rivals]), strict=True):
        slope = (reading is right) - chance
        for act in reading.acts if abs(slope) > 0.001 else ():
            for group in ranker.groups[act]:
                gradient[group] += slope
        for count, act in enumerate(reading.acts) if abs(slope) > 0.001 else ():
            for earlier in reading.acts[:count]:
                gradient[ranker.pair(earlier, act)] += slope / count
    weights.step(gradient)


def phrase_lessons(each: Example, weights: Weights) -> Iterator[tuple[list[Group], bool]]:
    """Yield each phrase's features for one label, and whether some phrase asks for that."""
    ranker, scores = each.ranker, each.ranker.scores(weights)

    def lesson(label: str, acts: tuple[Act, ...]) -> list[Group]:
        return [ranker.features.of_phrase(label, p, acts) for p in ranker.request.phrases]

    if acts := meant_reading(each, weights, scores).acts:
        for label in ("unread", "alias", "verify"):
            yield lesson(label, acts), label in each.labels
        for left_out in acts if acts[1:] else ():
            yield lesson("unread", tuple(e for e in acts if e is not left_out)), True
    else:  # only a mistake that could be made is worth a lesson
        found = ranker.readings(weights, scores.values())
        likely = zip(found, chances([e.score for e in found]), strict=True)
        wrong = [
            e.acts
            for e, chance in likely
            if e.acts and chance > (0.02 if each.meant == [] else 0.4)
        ]
        yield from ((lesson("unread", acts), True) for acts in wrong[:1])


def learn_phrases(lesson: tuple[list[Group], bool], weights: Weights, seen: dict) -> None:
    groups, is_asked = lesson
    scores = [total(seen, each) for each in groups]
    wanted = chances(scores) if is_asked else [0.0] * len(groups)
    gradient: dict[Group, float] = defaultdict(float)
    for group, goal, chance in zip(groups, wanted, chances([*scores, 0.0]), strict=False):
        gradient[group] += goal - chance
    weights.step(gradient)


class Dropout:
    """The weights, with some hidden. So no request is learnt by one word that only it has."""

    def __init__(self, weights: Weights, chance: random.Random) -> None:
        self._weights, self._chance = weights, chance.random

    def get(self, feature: str) -> float | None:
        weight = self._weights.get(feature)
        return weight and (weight / (1 - DROPOUT) if self._chance() > DROPOUT else None)


def fit(examples: list[Example], epochs: int, allowed: Set[str] | None = None) -> Weights:
    chance, weights = random.Random(1), Weights(allowed)
    seen = Dropout(weights, chance)

    def repeat(lessons: list, learn: Callable) -> None:
        """End with the mean of the later epochs, which depends less on the last few lessons."""
        sums: dict[str, float] = defaultdict(float)
        for epoch in range(epochs):
            for lesson in chance.sample(lessons, len(lessons)):
                learn(lesson, weights, seen)
            for feature, weight in weights.items() if epoch >= epochs // 2 else ():
                sums[feature] += weight / (epochs - epochs // 2)
        weights.update(sums)

    repeat([each for each in examples if each.meant is not None], learn_acts)
    repeat([e for each in examples for e in phrase_lessons(each, weights)], learn_phrases)
    return weights


def train(examples: list[Example]) -> dict[str, float]:
    """A short first fit chooses the features that are worth their place in the file."""
    first = fit(examples, 2)
    weights = fit(examples, EPOCHS, set(heapq.nlargest(MOST_FEATURES, first, first.importance)))
    return {key: round(each, 2) for key, each in sorted(weights.items()) if round(each, 1)}


def save(common: Set[str], weights: dict[str, float]) -> None:
    """Write the features that start alike on one line."""
    groups: dict[str, dict[str, float]] = defaultdict(dict)
    for feature, weight in weights.items():
        *head, rest = feature.split(" ", 2)
        groups[" ".join(head)][rest] = weight
    lines = (f"{json.dumps(k)}:{json.dumps(e, separators=(',', ':'))}" for k, e in groups.items())
    body, words = ",\n".join(lines), json.dumps(" ".join(sorted(common)))
    WEIGHTS.write_text(f'{{"common":{words},\n"weights":{{\n{body}\n}}}}\n', "utf-8")


def prepared(folder: Path) -> tuple[frozenset[str], list[Example]]:
    projects = list(labelled(folder))
    said = {(name, each.word) for name, _, texts in projects for r in texts for each in tokens(r)}
    used = Counter(word for _, word in said)
    common = frozenset(w for w, count in used.items() if w and count >= LEAST_PROJECTS)
    common = common.union(vocabulary.GRAMMAR, *vocabulary.CLASSES_OF_WORDS.values())
    examples = []
    for _, root, requests in projects:
        names = Names(Snapshot(root))
        examples += (example(Request(names, text, common), e) for text, e in requests.items())
    return common, list(filter(None, examples))


def main() -> None:
    gc.disable()  # nothing here is garbage
    with tempfile.TemporaryDirectory() as folder:
        common, examples = prepared(Path(folder))
        weights = train(examples)
    save(common, weights)
    beyond = sum(each.meant is None for each in examples)
    print(f"{len(weights):,} weights from {len(examples):,} requests; no acts fit {beyond}.")


if __name__ == "__main__":
    main()
