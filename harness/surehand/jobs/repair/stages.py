"""The order in which a failing test's search tries its changes, and the time that they share."""

from __future__ import annotations

import ast
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from surehand.jobs.repair import search, suspects
from surehand.jobs.repair.additions import additions
from surehand.jobs.repair.beside import Arguments
from surehand.jobs.repair.flaws import flaw
from surehand.jobs.repair.mutations import (
    DETOUR,
    DROPPED,
    LIKELY_ADDITION,
    OTHER_ADDITION,
    SILENCER,
    USUAL_CALL,
    Mutation,
    mutations,
)
from surehand.runner.scratch import Scratch
from surehand.runner.suites import Run
from surehand.syntax.targets import Definition
from surehand.workspace.outcome import counted

MOST_SUSPECTS = 8
_MOST_FULLY = 4  # the functions in which even the unlikely additions are tried


class _Standing(NamedTuple):
    """How good a change that passes is. Less is better."""

    left_failing: int
    is_flawed: bool
    stage: int


@dataclass
class Stages:
    scratch: Callable[[], Scratch]
    test: suspects.FailingTest
    neighbours: Run
    seconds: float
    inputs: dict[str, list[Arguments]] = field(default_factory=dict)  # the test's, by function
    _tried: int = 0
    _spent: float = 0
    _problem: str = ""

    @property
    def tried(self) -> str:
        reason = f" (not all: {self._problem})" if self._problem else ""
        return counted(self._tried, "small change") + reason

    def passing(self, ranked: Sequence[Definition]) -> Iterator[list[Mutation]]:
        """Yield lots of changes that pass, the best lot first.

        A lot that has no flaw and mends the test's neighbours too comes at once. Any other waits
        until the search is over, since the real fault may yet be found. An added call can cover
        up a slip, so it is tried late, and the unlikely additions only for want of anything sound.
        """
        first, rest = ranked[:MOST_SUSPECTS], ranked[MOST_SUSPECTS:]
        failing = suspects.failing_in(first, self.neighbours, self.test)
        likely = partial(_likely_changes, raised=self._raising_line(ranked))
        usual, other = (partial(_additions, kind) for kind in (USUAL_CALL, OTHER_ADDITION))
        stages = (likely, first), (likely, rest), (usual, ranked), (other, first[:_MOST_FULLY])
        waiting = defaultdict[_Standing, list[Mutation]](list)
        for stage, (changes, among) in enumerate(stages):
            is_needless = changes is other and not all(each.is_flawed for each in waiting)
            if among and not is_needless and not self._problem and self.seconds > self._spent:
                left, best = self._best(changes, among, failing)
                for each in best:
                    waiting[_Standing(left, bool(flaw(each)), stage)].append(each)
                if flawless := waiting.pop(_Standing(0, False, stage), None):
                    yield flawless
        yield from (waiting[each] for each in sorted(waiting))

    def _best(
        self, changes: search.Changes, among: Sequence[Definition], failing: list[str]
    ) -> tuple[int, list[Mutation]]:
        """Return how many of `failing` the best changes leave failing, and those changes."""
        started = time.monotonic()
        deadline = started + self.seconds - self._spent
        with self.scratch() as scratch:
            found = self._search(scratch, changes, among, deadline)
            deadline += self.seconds / 2
            passing = search.harmless(scratch, found.passing, self.neighbours, deadline)
            best = search.mending_most(scratch, passing, failing, deadline)
        self._spent += time.monotonic() - started
        self._tried, self._problem = self._tried + found.tried, found.problem
        self.inputs |= found.inputs
        return best

    def _raising_line(self, ranked: Sequence[Definition]) -> tuple[str, int] | None:
        paths = {each.document.path for each in ranked}
        return next((each for each in self.test.places[::-1] if each[0] in paths), None)

    def _search(
        self,
        scratch: Scratch,
        changes: search.Changes,
        among: Sequence[Definition],
        deadline: float,
    ) -> search.Found:
        found = search.search(scratch, self.test.cases, among, changes, deadline)
        # If this test cannot guide the search, another that fails in the same code may.
        for other in suspects.failing_in(among[:1], self.neighbours, self.test)[-1:]:
            if found.problem and not found.tried:
                found = search.search(scratch, [other], among, changes, deadline)
        return found


def _additions(kind: int, function: Definition, lines: Collection[int]) -> list[Mutation]:
    return additions(function, lines, kind)


def _likely_changes(
    function: Definition, lines: Collection[int], raised: tuple[str, int] | None
) -> list[Mutation]:
    """On the line that raised, every added call or term is likely.

    A changed condition may only lead the test around that line. So it needs them as its rivals,
    and comes last among changes that behave alike. `bool` and `==` take any value at all, so they
    end a crash whatever its cause, as does dropping the statement.
    """
    found = [*mutations(function, lines), *additions(function, lines, LIKELY_ADDITION)]
    if not raised or raised[0] != function.document.path or raised[1] not in lines:
        return found
    start, end = (function.document.line_start(raised[1] + step) for step in (0, 1))
    known, rest = {m.edit for m in found}, additions(function, lines, USUAL_CALL, OTHER_ADDITION)
    rest = [each for each in rest if start <= each.edit.start < min(each.edit.end, end)]
    found += (each for each in rest if each.edit not in known)
    branches = (each for each in ast.walk(function.node) if isinstance(each, ast.If))
    above = [function.document.span(each.test) for each in branches if each.lineno < raised[1]]

    def kind(change: Mutation) -> int:
        at, is_wrapped = change.edit.start, change.edit.text.startswith("bool(")
        was_ordered = function.document.text[at] in "<>" and change.edit.text in ("==", "!=")
        if start <= at < end and (is_wrapped or was_ordered or change.kind == DROPPED):
            return SILENCER
        return DETOUR if any(a <= at < b for a, b in above) else min(change.kind, USUAL_CALL)

    return [replace(each, kind=kind(each)) for each in found]
