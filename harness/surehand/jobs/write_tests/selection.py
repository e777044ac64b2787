"""Choose few calls that together reach the branches and notice the mutants."""

from __future__ import annotations

import math
import re
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from surehand.jobs.write_tests.mutants import Mutant, mutants
from surehand.runner.calls import Fact, Observation
from surehand.testgen.input_mutation import literal
from surehand.testgen.search import Case, Search
from surehand.testgen.subject import Inputs, Subject
from surehand.testgen.testfile.rendering import phrase_of

_MOST_FACTS, _LONGEST_FACT = 5, 500
_UNSET = ("None", "False", "0", "''", "()", "[]", "{}", "set()")
_SHORTLIST = 260
_PER_PATH = 14
_Goal = int | Mutant  # a branch's number, or a mutant


def shortlist(search: Search, cases: list[Case]) -> list[Case]:
    """The leaders, then several calls for each way through the function."""
    allowed = {case.inputs for case in cases}
    paths: dict[frozenset[int], list[Case]] = defaultdict(list)
    for case in cases:
        paths[case.path].append(case)
    share = max(_PER_PATH, 100 // len(paths)) if paths else 0
    spread = [group[turn] for turn in range(share) for group in paths.values() if group[turn:]]
    chosen = {c.inputs: c for c in (*search.leaders(), *spread) if c.inputs in allowed}
    return sorted(list(chosen.values())[:_SHORTLIST], key=lambda case: case.cost)


def asserted(seen: Observation, subject: Subject) -> Observation:
    """Only what a test will check. A function that never returns a value has no result."""
    own = tuple(each for each in seen.changes if not _is_librarys_call(each, subject))
    changes = _most_telling(own, subject)
    facts = seen.facts if subject.returns_value or not (changes or seen.printed) else ()
    return replace(seen, facts=_most_telling(facts, subject), changes=changes)


def _is_librarys_call(fact: Fact, subject: Subject) -> bool:
    """Return whether some other code called a part of a mock, which this function never names."""
    _, *parts = re.findall(r"\w+", fact.subject)
    is_call = fact.relation.startswith("called")
    return is_call and bool(parts[1:]) and subject.words.isdisjoint(parts[-2:])


def _most_telling(facts: tuple[Fact, ...], subject: Subject) -> tuple[Fact, ...]:
    """In their order. What the function names, and an object's own text, say the most."""

    def rank(fact: Fact) -> tuple[bool, bool, bool]:
        is_named = re.findall(r"\w+", fact.subject)[-1] in subject.words
        return fact.expected in _UNSET, not fact.subject.startswith("str("), not is_named

    ranked = sorted((each for each in facts if len(each.expected) <= _LONGEST_FACT), key=rank)
    return tuple(each for each in facts if each in ranked[:_MOST_FACTS])


def in_common(first: Observation, second: Observation) -> Observation | None:
    """Return what two runs of a call agree on, or None if that is too little to test.

    One field of an object may differ, as a token does, while the others are worth asserting.
    """
    if would_pass(first, second):
        return first

    def steady(facts: tuple[Fact, ...]) -> tuple[Fact, ...]:
        return tuple(f for f in facts if would_pass(Observation(first.kind, facts=(f,)), second))

    both = replace(first, facts=steady(first.facts), changes=steady(first.changes))
    facts = (*both.facts, *both.changes)
    is_telling = any(f.relation != "isinstance" and f.expected not in _UNSET for f in facts)
    return both if is_telling and would_pass(both, second) else None


class ChosenCalls:
    """`cases` are usable and repeatable, and their observations are what would be asserted."""

    def __init__(self, search: Search, cases: list[Case]) -> None:
        self._search, self._cases = search, cases
        self.branches = {i for i, probe in enumerate(search.probes) if probe.kind == "branch"}
        self.mutants = mutants(search.subject)
        self._statements = {p.node: i for i, p in enumerate(search.probes) if p.kind == "statement"}
        self._noticed: dict[tuple[Mutant, Inputs], bool] = {}
        self.chosen = self._choose()

    def met_by(self, cases: Sequence[Case]) -> set[_Goal]:
        reached: set[_Goal] = {hit for case in cases for hit in case.seen.hits & self.branches}
        noticed = (m for m in self.mutants for c in cases if self._noticed.get((m, c.inputs)))
        return reached.union(noticed)

    def _choose(self) -> list[Case]:
        typical = min(self._cases, key=lambda case: (case.is_dull, case.cost))
        chosen = [typical]
        for case in self._cases:
            if (case.seen.hits & self.branches).difference(*(each.seen.hits for each in chosen)):
                chosen.append(case)
        for mutant in self.mutants:
            if not self._first_to_notice(mutant, chosen):
                chosen += filter(None, [self._first_to_notice(mutant, self._cases)])
        for case in sorted(chosen[1:], key=lambda each: -each.cost):
            rest = [each for each in chosen if each is not case]
            its_own = self.met_by([case]) - self.met_by(rest)
            if all(isinstance(g, Mutant) and self._first_to_notice(g, rest) for g in its_own):
                chosen = rest
        return chosen

    def _first_to_notice(self, mutant: Mutant, cases: Sequence[Case]) -> Case | None:
        search, size = self._search, 1  # batches grow, since a mutant may hang on every call
        waiting = [case for case in cases if self._statements[mutant.statement] in case.seen.hits]
        while waiting and time.monotonic() < search.deadline:
            batch, waiting, size = waiting[:size], waiting[size:], size * 3
            new = [case for case in batch if (mutant, case.inputs) not in self._noticed]
            observed = search.caller.observe(
                [search.subject.call(case.inputs) for case in new],
                mutant.variant,
                imports=search.imports,
                deadline=search.deadline,
                cpu_seconds=0.05,
            )
            for case, seen in zip(new, observed, strict=False):
                self._noticed[mutant, case.inputs] = not would_pass(case.seen, seen)
            if found := next((c for c in batch if self._noticed.get((mutant, c.inputs))), None):
                return found
        return None


def would_pass(expected: Observation, seen: Observation) -> bool:
    """Whether a test that asserts `expected` passes where the call does what was `seen`."""
    if seen.kind != expected.kind:
        return False
    if seen.kind == "raised":
        return seen.error == expected.error and phrase_of(expected.detail) in seen.detail
    now = {
        (fact.subject, fact.relation == "isinstance"): fact for fact in seen.facts + seen.changes
    }
    return expected.printed in ("", seen.printed) and all(
        _holds(fact, now.get((fact.subject, fact.relation == "isinstance")))
        for fact in (*expected.facts, *expected.changes)
    )


def _holds(fact: Fact, now: Fact | None) -> bool:
    if now is None or fact.expected == now.expected or fact.relation in ("is", "isinstance"):
        return now is not None and fact.expected == now.expected
    ours, theirs = literal(fact.expected), literal(now.expected)
    if fact.relation == "approx" and isinstance(ours, float) and isinstance(theirs, int | float):
        return math.isclose(ours, theirs, rel_tol=1e-6, abs_tol=0)
    return ours is not ... and ours == theirs
