"""From one function to the calls worth keeping as its tests."""

from __future__ import annotations

import time
from collections import Counter
from dataclasses import dataclass, replace

from surehand.jobs.write_tests import bugs
from surehand.jobs.write_tests.selection import ChosenCalls, asserted, shortlist, would_pass
from surehand.runner.calls import Caller
from surehand.syntax.nodes import decorator_names
from surehand.testgen.search import Case, Search, why_no_result
from surehand.testgen.subject import Subject
from surehand.testgen.vocabulary import Namespace
from surehand.workspace.outcome import Finding, Refusal

_SEARCH_SECONDS, _SECONDS = 5, 11
_UNSUITED = {
    "abstractmethod": "it is abstract",
    "contextmanager": "it is a context manager",
    "asynccontextmanager": "it is a context manager",
}


@dataclass(frozen=True)
class Study:
    search: Search
    selection: ChosenCalls
    findings: list[Finding]


def study(subject: Subject, home: Namespace, caller: Caller, witness: Caller) -> Study:
    """`witness` is a second process, under another hash seed. A refusal completes "because"."""
    if reason := next(filter(None, map(_UNSUITED.get, decorator_names(subject.node))), None):
        raise Refusal(reason)
    started = time.monotonic()
    search = Search(subject, home, caller, started + _SEARCH_SECONDS)
    cases = [bugs.with_documented_errors(search, case) for case in search.run()]
    search.deadline = started + _SECONDS
    usable = [
        replace(case, seen=asserted(case.seen, returns_value=subject.returns_value))
        for case in cases
        if case.is_usable
    ]
    findings = bugs.crashes(search, cases)
    for finding, path in bugs.broken_doctests(search) if usable else ():
        findings.insert(0, finding)
        if not (usable := [case for case in usable if case.path != path]):
            raise Refusal("it disagrees with its own doctest", findings=findings)
    if not subject.returns_value and not any(case.seen.kind == "raised" for case in usable):
        usable = [case for case in usable if not case.seen.facts]  # `is None` could not fail
    is_stopped = any(case.seen.kind == "stopped" for case in cases)
    if not usable or (is_stopped and all(case.is_dull for case in usable)):
        raise Refusal(why_no_result(cases), findings=findings)
    if not (steady := _repeatable(search, witness, shortlist(search, usable))):
        raise Refusal("its result differs from one run to the next", findings=findings)
    return Study(search, ChosenCalls(search, steady), findings)


def _repeatable(search: Search, witness: Caller, cases: list[Case]) -> list[Case]:
    """Those that give the same again in another process and order, and yet again."""
    order = [*reversed(cases), *cases]
    calls = [search.subject.call(case.inputs) for case in order]
    observed = witness.observe(calls, imports=search.imports, deadline=search.deadline - 3)
    agreeing = Counter(
        case.inputs
        for case, seen in zip(order, observed, strict=False)
        if would_pass(case.seen, seen)
    )
    needed = 2 if len(observed) == len(order) else 1
    return [case for case in cases if agreeing[case.inputs] >= needed]
