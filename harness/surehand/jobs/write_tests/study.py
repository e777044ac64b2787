"""From one function to the calls worth keeping as its tests."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace

from surehand.jobs.write_tests import bugs
from surehand.jobs.write_tests.selection import ChosenCalls, asserted, in_common, shortlist
from surehand.runner.calls import Caller, Fact, Observation
from surehand.syntax.nodes import decorator_names
from surehand.testgen.allowance import Allowance
from surehand.testgen.search import Case, Search, why_no_result
from surehand.testgen.subject import Inputs, Subject
from surehand.testgen.vocabulary import Namespace
from surehand.workspace.outcome import Finding, Refusal

_SEARCH_SECONDS, _WITNESS_SECONDS, _MUTANT_SECONDS = 5, 1.5, 4
_GIVES_NONE = Observation("returned", facts=(Fact("result", "is", "None"),)).behaviour
_BATCH = 6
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
    search = Search(subject, home, caller, time.monotonic() + _SEARCH_SECONDS)
    cases = [bugs.with_documented_errors(search, case) for case in search.run()]
    usable = [replace(case, seen=asserted(case.seen, subject)) for case in cases]
    usable = [case for case in usable if case.is_usable]
    findings = bugs.crashes(search, cases)
    for finding, path in bugs.broken_doctests(search) if usable else ():
        findings.insert(0, finding)
        if not (usable := [case for case in usable if case.path != path]):
            raise Refusal("it disagrees with its own doctest", findings=findings)
    if not subject.returns_value and not any(case.seen.kind == "raised" for case in usable):
        usable = [case for case in usable if not case.seen.facts]  # `is None` could not fail
    if all(case.seen.error == "AssertionError" for case in usable):
        usable = []  # no call met the function's preconditions
    is_stopped = any(case.seen.kind == "stopped" and not case.needs_pins for case in cases)
    if not usable or (is_stopped and all(case.is_dull for case in usable)):
        raise Refusal(why_no_result(cases), findings=findings)
    if not (steady := _repeatable(search, witness, shortlist(search, usable))):
        raise Refusal("its result differs from one run to the next", findings=findings)
    search.allowance = Allowance(caller, _MUTANT_SECONDS)
    selection = ChosenCalls(search, steady)
    is_bare = all(_says_nothing(subject, case.seen) for case in selection.chosen)
    if is_bare and not selection.met_by(selection.chosen):
        raise Refusal("it gives no result or change that can be written down", findings=findings)
    return Study(search, selection, findings)


def _says_nothing(subject: Subject, seen: Observation) -> bool:
    """A constructor gives an instance of its class, whatever its body does."""
    relations = [fact.relation for fact in (*seen.facts, *seen.changes)]
    is_instance = subject.kind == "constructor" and relations == ["isinstance"] and not seen.printed
    return is_instance or seen.behaviour == _GIVES_NONE


def _repeatable(search: Search, witness: Caller, cases: list[Case]) -> list[Case]:
    """Keep what holds again in another process, with fresh fixtures, and in another order."""
    witness.load()
    leaders = {case.inputs for case in search.leaders()}
    order = sorted(cases, key=lambda case: case.inputs not in leaders)  # in case time runs out
    kept: dict[Inputs, Case] = {}
    allowance = Allowance(witness, _WITNESS_SECONDS)
    for start in range(0, len(order), _BATCH):
        batch = order[start : start + _BATCH]
        kept |= {case.inputs: case for case in batch}
        twice = [*reversed(batch), *batch]
        calls = [search.subject.call(case.inputs) for case in twice]
        observed = witness.observe(calls, imports=search.imports, alone=not start)
        for case, seen in zip(twice, observed, strict=True):
            if (known := kept.pop(case.inputs, None)) and (steady := in_common(known.seen, seen)):
                kept[case.inputs] = replace(known, seen=steady)
        if kept and allowance.share_used > 1:
            break
    return [kept[case.inputs] for case in cases if case.inputs in kept]
