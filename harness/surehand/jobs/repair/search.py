"""Repair by search: try each single small change against the tests, with no model."""

from __future__ import annotations

import ast
import re
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from surehand import gate
from surehand.context import Context
from surehand.jobs.repair import choosing
from surehand.jobs.repair.beside import Arguments, tested_inputs
from surehand.jobs.repair.cheats import read_names, unread_names
from surehand.jobs.repair.mutations import SILENCER, Mutation
from surehand.jobs.repair.pieces import local_names
from surehand.jobs.repair.suspects import FailingTest
from surehand.refactor.flow import Flow
from surehand.refactor.source import Source
from surehand.runner.scratch import Scratch
from surehand.runner.suites import Run, run_tests
from surehand.runner.variants import RepeatedTests
from surehand.syntax.parsing import parse_text
from surehand.syntax.targets import Definition
from surehand.testgen.probes import variant
from surehand.testgen.subject import Subject
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import Proposal, Refusal

_MOST_IN_OWN_PROCESS = 8  # changes to a constant or a default, which are read on import
_MOST_NEIGHBOURS = 300
_PATIENCE = 8  # how much longer than a failing run a passing one may take
_MOST_FINALISTS = 14
_MOST_VERIFIED = 4  # Each costs a run of the suite.
_POINTLESS = re.compile(r"[-+] 0\b(?!\.)|[*/] 1\b(?!\.)|\+ 1 - 1|- 1 \+ 1|not not")


@dataclass
class Found:
    passing: list[Mutation] = field(default_factory=list)
    tried: int = 0
    problem: str = ""  # why not every change was tried
    inputs: dict[str, list[Arguments]] = field(default_factory=dict)  # the test's, by function


Changes = Callable[[Definition, Collection[int]], list[Mutation]]  # for the lines that ran


def search(
    scratch: Scratch,
    cases: Sequence[str],
    suspects: Sequence[Definition],
    changes: Changes,
    deadline: float,
) -> Found:
    """Find the changes, to the lines that these tests run, that make them pass."""
    found, outside = Found(), dict[object, Mutation]()

    def is_late() -> bool:
        if time.monotonic() > deadline:
            found.problem = "the time for the search ran out"
        return bool(found.problem)

    with RepeatedTests(scratch, cases, deadline) as tests:
        try:
            coverages = tests.watch(suspects)
        except Refusal as refusal:
            return Found(problem=str(refusal))
        every = []
        for function, coverage in zip(suspects, coverages, strict=True):
            found.inputs[function.target] = tested_inputs(function, coverage)
            every += changes(function, coverage.lines)
        unfinished = []
        for mutation in every:
            path = mutation.function.document.path
            if not (changed := mutation.variant):
                outside.setdefault((path, mutation.edit), mutation)
            elif not is_late():
                if not found.tried % 50:
                    scratch.control.progress(f"Trying small changes: {found.tried} of {len(every)}")
                found.tried += 1
                failures = tests.failures_with(path, changed)
                found.passing += [mutation] * (failures == 0)
                unfinished += [(mutation, path, changed)] * (failures is None)
        for mutation in list(outside.values())[:_MOST_IN_OWN_PROCESS]:
            if not is_late():
                found.tried += 1
                scratch.write([mutation.change.after])
                run = run_tests(scratch, cases, seconds=deadline - time.monotonic())
                found.passing += [mutation] * run.passed.issuperset(cases)
                scratch.write([mutation.function.document])
        # Most of these loop without end. But a test that failed early may take long to pass.
        for mutation, path, changed in unfinished:
            if not found.passing and not is_late():
                failures = tests.failures_with(path, changed, patience=_PATIENCE)
                found.passing += [mutation] * (failures == 0)
    return found


def narrowed(
    scratch: Scratch, passing: list[Mutation], neighbours: Run, test: FailingTest, deadline: float
) -> list[Mutation]:
    """Keep those that break no neighbouring test, and of these, those that mend the most."""

    def best(chosen: list[Mutation], ids: Iterable[str], may_fail: bool) -> list[Mutation]:
        functions = list({each.function.target: each.function for each in chosen}.values())
        ids = [i for i in sorted(ids) if any(neighbours.results[i].ran(f) for f in functions)]
        if len(chosen) < 2 or not (ids := ids[:_MOST_NEIGHBOURS]):
            return chosen
        with RepeatedTests(scratch, ids, deadline) as tests:
            try:
                tests.watch([])
            except Refusal:
                return chosen
            subject = Subject(first := functions[0])
            same = variant(subject, subject.node)
            if not may_fail and tests.failures_with(first.document.path, same) != 0:
                return chosen  # These tests do not pass a second time in one process.
            fewest, counts = len(ids) * may_fail, dict[int, int]()
            for number, each in enumerate(chosen):
                if (changed := each.variant) and time.monotonic() < deadline:
                    path = each.function.document.path
                    count = tests.failures_with(path, changed, fewest + 1, _PATIENCE)
                    counts[number] = len(ids) if count is None else count
                    fewest = min(fewest, counts[number])
        return [each for n, each in enumerate(chosen) if counts.get(n, 0) <= fewest]

    passing = best(passing, neighbours.passed, may_fail=False)
    return best(passing, neighbours.failed - set(test.cases), may_fail=True)


def settle(
    context: Context,
    passing: Sequence[Mutation],
    inputs: Mapping[str, Sequence[Arguments]],
    propose: Callable[[FileChange], Proposal],
    opening: str,
) -> Proposal | None:
    """Return the one behaviour that passes every check. Raises Question if there are several."""
    tidy = [each for each in passing if each.kind != SILENCER and not _leaves_a_name_unread(each)]
    passing = sorted(tidy or passing, key=_preference)
    rivals: list[choosing.Finalist] = []
    proposals: list[Proposal] = []
    checked = 0
    for camp in choosing.camps(context, passing[:_MOST_FINALISTS], inputs):
        for finalist in camp:
            if checked >= _MOST_VERIFIED + 2 * (len(proposals) < 2):
                rivals.append(finalist)  # It is checked if the user picks it.
                break
            checked += 1
            try:
                proposals.append(propose(finalist.mutation.change))
            except gate.Rejected:
                continue
            rivals.append(finalist)
            break
    if not proposals:
        return None
    # A change that leaves a name unread, or only ends a crash, may well have lost what it was for.
    if rivals[1:] or passing[_MOST_FINALISTS:] or not tidy:
        raise choosing.question(rivals, opening)
    return proposals[0]


def _preference(mutation: Mutation) -> tuple[bool, int, int]:
    """Put last a change that only cancels the slip out, as in `n + 1 - 1`, or reads fewer names."""
    change, tree = mutation.change, _tree(mutation)
    line = change.after.line(change.before.position(mutation.edit.start)[0])
    return bool(_POINTLESS.search(line)), len(local_names(tree) - read_names(tree)), mutation.kind


def _leaves_a_name_unread(mutation: Mutation) -> bool:
    return bool(unread_names(mutation.function.node, _tree(mutation))) or _is_dead_store(mutation)


def _is_dead_store(mutation: Mutation) -> bool:
    """An added assignment that nothing reads can only pass by what its value does on the side."""
    edit = mutation.edit
    if edit.start != edit.end or "\n" not in edit.text:
        return False
    source = Source(mutation.change.after)
    node = source.node_at(edit.start + len(edit.text) - len(edit.text.lstrip()))
    match node and source.statement(node):
        case ast.Assign([ast.Name(name) as target]) as added:
            scope = source.scope_of(target)
            flow = Flow(source, scope, lambda _: True)
            is_local = source.home(name, target) is scope
            return is_local and not flow.is_live(name, flow.follows[added])
    return False


def _tree(mutation: Mutation) -> ast.AST:
    changed = mutation.variant
    return parse_text(changed.source) if changed else mutation.function.node
