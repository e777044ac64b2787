"""The order in which a failing test's search tries its changes, and the time that they share."""

from __future__ import annotations

import ast
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from surehand.jobs.repair import search, suspects
from surehand.jobs.repair.additions import additions
from surehand.jobs.repair.beside import Arguments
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
_MOST_SEARCHED_FULLY = 2


@dataclass
class Stages:
    scratch: Callable[[], Scratch]
    test: suspects.FailingTest
    neighbours: Run
    seconds: float
    inputs: dict[str, list[Arguments]] = field(default_factory=dict)  # the test's, by function
    _tried: int = 0
    _problem: str = ""

    @property
    def tried(self) -> str:
        reason = f" (not all: {self._problem})" if self._problem else ""
        return counted(self._tried, "small change") + reason

    def passing(self, ranked: Sequence[Definition]) -> Iterator[list[Mutation]]:
        """Yield what passes at each stage. An added call can cover up a slip, so it comes late."""
        stages: list[tuple[search.Changes, Sequence[Definition]]] = [
            (partial(_likely_changes, raised=self._raising_line(ranked)), ranked),
            (lambda f, lines: additions(f, lines, USUAL_CALL), ranked[:MOST_SUSPECTS]),
            (lambda f, lines: additions(f, lines, OTHER_ADDITION), ranked[:_MOST_SEARCHED_FULLY]),
        ]
        left = self.seconds
        for changes, among in stages:
            started = time.monotonic()
            with self.scratch() as scratch:
                found = self._search(scratch, changes, among, started + left)
                end = started + left + self.seconds / 2
                passing = search.narrowed(scratch, found.passing, self.neighbours, self.test, end)
            left -= time.monotonic() - started
            self._tried, self._problem = self._tried + found.tried, found.problem
            self.inputs |= found.inputs
            yield passing
            if found.problem or left <= 0:
                return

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
        """The less likely functions are searched only if no change to the first ones passes."""
        first, rest, cases = among[:MOST_SUSPECTS], among[MOST_SUSPECTS:], self.test.cases
        found = search.search(scratch, cases, first, changes, deadline)
        # If this test cannot guide the search, another that fails in the same code may.
        others, results = sorted(self.neighbours.failed - set(cases)), self.neighbours.results
        for other in [each for each in others if results[each].ran(first[0])][-1:]:
            if found.problem and not found.tried:
                found = search.search(scratch, [other], first, changes, deadline)
        if found.passing or found.problem or not rest:
            return found
        more = search.search(scratch, cases, rest, changes, deadline)
        return replace(more, inputs=found.inputs | more.inputs, tried=found.tried + more.tried)


def _likely_changes(
    function: Definition, lines: Collection[int], raised: tuple[str, int] | None
) -> list[Mutation]:
    """On the line that raised, every addition is likely.

    A changed condition may only lead the test around that line. So it needs them as its rivals,
    and comes last among changes that behave alike. `bool` and `==` take any value at all, so they
    end a crash whatever its cause, as does dropping the statement.
    """
    found = [*mutations(function, lines), *additions(function, lines, LIKELY_ADDITION)]
    if not raised or raised[0] != function.document.path or raised[1] not in lines:
        return found
    start, end = (function.document.line_start(raised[1] + step) for step in (0, 1))
    known, rest = {m.edit for m in found}, additions(function, lines, USUAL_CALL, OTHER_ADDITION)
    found += (each for each in rest if start <= each.edit.start < end and each.edit not in known)
    branches = (each for each in ast.walk(function.node) if isinstance(each, ast.If))
    above = [function.document.span(each.test) for each in branches if each.lineno < raised[1]]

    def kind(change: Mutation) -> int:
        at, is_wrapped = change.edit.start, change.edit.text.startswith("bool(")
        was_ordered = function.document.text[at] in "<>" and change.edit.text in ("==", "!=")
        if start <= at < end and (is_wrapped or was_ordered or change.kind == DROPPED):
            return SILENCER
        return DETOUR if any(a <= at < b for a, b in above) else change.kind

    return [replace(each, kind=kind(each)) for each in found]
