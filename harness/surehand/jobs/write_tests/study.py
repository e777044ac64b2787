"""From one function to the calls worth keeping as its tests."""

from __future__ import annotations

import time
from collections import Counter
from dataclasses import dataclass, replace

from surehand.analysis.syntax import decorator_names
from surehand.jobs.probing.search import Case, Search
from surehand.jobs.probing.subject import Subject
from surehand.jobs.probing.vocabulary import Namespace
from surehand.jobs.write_tests import bugs
from surehand.jobs.write_tests.selection import Selection, asserted, shortlist, would_pass
from surehand.runner.calls import Caller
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
    selection: Selection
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
    for finding, hits in bugs.broken_doctests(search) if usable else ():
        findings.insert(0, finding)
        path = {hit for hit in hits if hit >= 0}
        usable = [case for case in usable if {h for h in case.seen.hits if h >= 0} != path]
    if not subject.returns_value and not any(case.seen.kind == "raised" for case in usable):
        usable = [case for case in usable if not case.seen.facts]  # `is None` could not fail
    if not any(case.seen.kind == "returned" for case in usable) and (stop := _stop(cases)):
        raise Refusal(stop, findings=findings)
    if not usable:
        raise Refusal(_why_none(cases, findings), findings=findings)
    if not (steady := _repeatable(search, witness, shortlist(search, usable))):
        raise Refusal("its result differs from one run to the next", findings=findings)
    return Study(search, Selection(search, steady), findings)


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


def _stop(cases: list[Case]) -> str:
    stops = Counter(case.seen.detail for case in cases if case.seen.kind == "stopped")
    return f"it {stops.most_common(1)[0][0]}" if stops else ""


def _why_none(cases: list[Case], findings: list[Finding]) -> str:
    kinds = {case.seen.kind: case.seen for case in reversed(cases)}
    if findings and findings[0].code == "doctest":
        return "it disagrees with its own doctest"
    if "returned" in kinds:
        return "it gives no result or change that a test could state"
    if seen := kinds.get("raised"):
        return f"every call that was tried crashed ({seen.error}: {seen.detail})"
    if seen := kinds.get("unbuilt"):
        return f"its inputs could not be built ({seen.detail})"
    return "no call to it ended in time"
