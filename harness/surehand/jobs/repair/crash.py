"""The job on a traceback: make the error happen again, repair it, and add that call as a test."""

from __future__ import annotations

import ast
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from surehand import gate
from surehand.context import Context
from surehand.gate.compare import calling, compare, differ, explore, is_crash, shown, written
from surehand.gate.tests import compare_tests, related_tests
from surehand.jobs.repair import prompts
from surehand.jobs.repair.additions import additions
from surehand.jobs.repair.choosing import settle
from surehand.jobs.repair.mutations import DROPPED, USUAL_CALL, Mutation, mutations
from surehand.jobs.repair.proof import Tested
from surehand.jobs.repair.rewriting import rewrite
from surehand.jobs.repair.suspects import without_case
from surehand.jobs.repair.tracebacks import Traceback
from surehand.jobs.shared.accepting import accepted
from surehand.jobs.shared.mending import mended
from surehand.runner.calls import Observation
from surehand.runner.scratch import Scratch
from surehand.runner.suites import run_tests
from surehand.syntax.targets import Definition
from surehand.syntax.unparsing import unparse
from surehand.testgen.input_mutation import literal
from surehand.testgen.search import Case, Search
from surehand.testgen.subject import HISTORY, RECEIVER, Subject, is_pin
from surehand.testgen.testfile.addition import Destination, NewTests
from surehand.testgen.testfile.rendering import Example, Story
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import Check, Outcome, Proposal, Refusal, Unchecked, counted
from surehand.workspace.snapshot import Snapshot

_SEARCH_SECONDS = 12
_MOST_CRASHES, _MOST_WORKING = 8, 80
_TEST_SECONDS = 60


def find_failing_test(context: Context, traceback: Traceback, seconds: float) -> str | None:
    """Return a test of the project that fails now with this error, in the same function."""
    paths = [each.document.path for each in traceback.functions]
    selection = [traceback.test] if traceback.test else related_tests(context, paths)
    if not selection:
        return None
    context.control.progress("Looking for a test that fails with this error")
    with Scratch(context.snapshot, context.settings, context.control) as scratch:
        failed = sorted(run_tests(scratch, selection, seconds=seconds).failed)
        failed = [each for each in failed if "::" in each]
        results = run_tests(scratch, failed, seconds=seconds, trace=True).results if failed else {}
    for test, result in results.items():
        is_same = traceback.error in result.message and all(
            map(result.ran, traceback.functions[:1])
        )
        if traceback.test or is_same:
            return without_case(test)
    return None


@dataclass(frozen=True)
class _Reproduction:
    search: Search
    crashes: list[Case]  # the most natural first
    working: list[Case]


class CrashRepair:
    """Making one looks for an input that raises the traceback's error."""

    def __init__(self, context: Context, traceback: Traceback, deadline: float) -> None:
        self._context, self._traceback, self._deadline = context, traceback, deadline
        if not traceback.functions:
            raise Refusal(f"{traceback.test} passes now, so there is nothing to repair.")
        attempts = (self._reproduce(function) for function in traceback.functions[:3])
        if not (found := next(filter(None, attempts), None)):
            function = traceback.functions[0]
            raise Refusal(
                f"No test fails with {traceback}, and no generated input made `{function.name}` "
                f"in {function.document.path} raise it. Write a test that does, and give it with "
                f"`--test`, or say what to change with `surehand edit {function.target}`."
            )
        self._found, self._subject = found, found.search.subject
        self._function = self._subject.definition
        self._call = written(self._subject, found.crashes[0].inputs)
        self._inputs = {self._function.target: [dict(found.crashes[0].inputs)]}
        self._now: dict[str, Observation] = {}  # what that call gives, by the text of the file

    def accept(self, answer: str) -> Outcome:
        return self._offer(self._propose(accepted(self._context.snapshot, answer), True))

    def run(self, instruction: str) -> Outcome:
        context, found = self._context, self._found
        # Dropping the statement would stop any crash.
        every = [
            each for each in mutations(self._function) if each.kind != DROPPED and each.variant
        ]
        # With no test to say what is right, too many of the other additions would pass.
        every += additions(self._function, None, USUAL_CALL)
        passing = list(self._passing(every))
        opening = f"`{self._call}` can be made to work."
        proposal = settle(context, passing, self._inputs, self._propose, opening)
        if proposal is None:
            crash = found.crashes[0].seen
            evidence = prompts.CRASH.format(call=self._call, error=f"{crash.error}: {crash.detail}")
            proposal = rewrite(
                context,
                [self._function],
                evidence=evidence,
                instruction=instruction,
                searched=f"`{self._call}` raises {crash.error}, and none of "
                f"{counted(len(every), 'small change')} repairs that.",
                judge=lambda patch: self._propose(mended(context, patch.change)),
                deadline=self._deadline,
            )
        return self._offer(proposal)

    def _reproduce(self, function: Definition) -> _Reproduction | None:
        context, subject, traceback = self._context, Subject(function), self._traceback
        context.control.progress(f"Looking for an input on which `{function.name}` raises it")
        first = traceback.functions[0]
        line = traceback.line if function.document.path == first.document.path else 0

        def is_same(seen: Observation) -> bool:
            is_that_error = seen.error.rpartition(".")[2] == traceback.error
            return is_that_error and _shape(seen.detail) == _shape(traceback.message)

        with calling(context, context.snapshot, function.document.path) as caller:
            try:
                found = explore(context, context.snapshot, subject, caller, _SEARCH_SECONDS)
            except Refusal:
                return None
            if not any(is_same(case.seen) for case in found.cases.values()):
                found.deadline += _SEARCH_SECONDS
                _try_the_error_s_values(found, traceback.message)
            cases = sorted(found.cases.values(), key=lambda case: case.cost)
            raising = [case for case in cases if is_same(case.seen)][:_MOST_WORKING]
            # The search runs a copy of the function, whose lines have other numbers.
            again = caller.observe([subject.call(c.inputs) for c in raising], imports=found.imports)
        pairs = zip(raising, again, strict=True)
        crashes = [case for case, seen in pairs if is_same(seen) and line in (0, seen.line)]
        usable = [c for c in (*found.leaders(), *cases) if c.is_usable and not is_same(c.seen)]
        if not crashes:
            return None
        return _Reproduction(found, crashes[:_MOST_CRASHES], usable[:_MOST_WORKING])

    def _passing(self, every: Sequence[Mutation]) -> Iterator[Mutation]:
        """Yield the changes that stop the crash, and leave every call that works as it is."""
        context, found = self._context, self._found
        with calling(context, context.snapshot, self._function.document.path) as caller:

            def observe(cases: list[Case], mutation: Mutation) -> list[Observation]:
                calls = [self._subject.call(case.inputs) for case in cases]
                return caller.observe(
                    calls, mutation.variant, imports=found.search.imports, cpu_seconds=0.05
                )

            for mutation in every:
                if time.monotonic() > self._deadline:
                    return
                stages = (observe(found.crashes[:n], mutation) for n in (1, _MOST_CRASHES))
                if all(seen.kind == "returned" for stage in stages for seen in stage):
                    pairs = zip(found.working, observe(found.working, mutation), strict=True)
                    if not any(differ(case.seen, seen) for case, seen in pairs):
                        yield mutation

    def _propose(self, change: FileChange, is_accepted: bool = False) -> Proposal:
        context, found, subject = self._context, self._found, self._subject
        alone = gate.propose(context, [change])
        ahead = replace(context, snapshot=context.snapshot.with_changes([change]))
        calls = [subject.call(case.inputs) for case in found.crashes]
        with calling(context, ahead.snapshot, change.path) as caller:
            observed = caller.observe(calls, imports=found.search.imports)
        for case, seen in zip(found.crashes, observed, strict=True):
            is_same = seen.kind == "raised" and not differ(seen, case.seen)
            if is_same or is_crash(seen) or seen.kind not in ("returned", "raised"):
                detail = f"`{written(subject, case.inputs)}` {shown(seen)}."
                raise gate.Rejected([*alone.checks, Check("the error is gone", False, detail)])
        self._now[change.after.text] = observed[0]
        destination = Destination(ahead, found.search.home)
        name = f"test_{subject.node.name.strip('_')}_avoids_{self._traceback.error.lower()}"
        while destination.has(name):
            name += "_again"
        fixtures = tuple(calls[0].uses(found.search.home.vocabulary.fixtures))
        story = Story(name, (Example(calls[0], observed[0], fixtures),))
        test_change, tests = destination.adding(subject.node.name, [story])
        sources = (source for _, source in found.crashes[0].inputs)
        literals = frozenset(v for v in map(literal, sources) if isinstance(v, str | int | float))
        tested = Tested(literals, self._inputs, is_accepted)
        verify = partial(_checks, self._function.target, self._traceback.error, tested, tests)
        return gate.propose(context, [change, test_change], verify)

    def _offer(self, proposal: Proposal) -> Outcome:
        change, test = proposal.changes
        now = shown(self._now[change.after.text])
        return Outcome.offering(
            proposal,
            f"`{self._call}` raised {self._traceback.error}, as in the traceback. "
            f"Repaired `{self._function.name}` in {change.path}, with a test in {test.path}.\n"
            f"That call now {'' if now.startswith('raises') else 'gives '}{now}. "
            "Nothing confirmed that this is what it should do, so check it.",
        )


def _checks(
    target: str, error: str, tested: Tested, tests: NewTests, context: Context, after: Snapshot
) -> Iterator[Check | Unchecked]:
    name, comparison = "changes no call that worked", compare(context, after, target)
    if comparison.problem:
        yield Unchecked(name, f"It was {comparison}.")
    else:
        worked = (d for d in comparison.differences if not is_crash(d.before))
        changed = next((d for d in worked if d.before.error.rpartition(".")[2] != error), None)
        yield Check(name, not changed, str(changed or counted(comparison.inputs, "input")))
    yield from tested.checks(context, after)
    yield from tests.passing(context, after)
    suite = compare_tests(context, after, seconds=_TEST_SECONDS)
    reason = suite.proves_nothing
    yield (
        Unchecked("breaks no test", f"Before, {reason}.")
        if reason
        else suite.check("breaks no test")
    )


def _shape(message: str) -> str:
    """Return the message without the values in it, but with `NoneType`, which is its cause."""
    return re.sub(r"'(?!NoneType)[^']*'|\"[^\"]*\"|-?\d+", "", message[:300])


def _try_the_error_s_values(found: Search, message: str) -> None:
    """Pass None, or a value that the message quotes, as each argument and as each part of one."""
    values = (
        ["None"] if "None" in message else re.findall(r"'[^'\\]*'|-?\b[1-9]\d{0,15}\b", message)[:3]
    )
    plain = sorted(found.cases.values(), key=lambda case: case.cost)[:1]
    for given in (dict(case.inputs) for case in (*plain, *found.leaders()[:10])):
        for name in (name for name in found.pools if name != HISTORY and not is_pin(name)):
            for value in values:
                tried = [*[value] * (name != RECEIVER), *_with_part(given.get(name, "0"), value)]
                found.attempt({**given, name: each} for each in tried)


def _with_part(source: str, value: str) -> Iterator[str]:
    tree = ast.parse(source, mode="eval")
    keys = {key for node in ast.walk(tree) if isinstance(node, ast.Dict) for key in node.keys}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and node is not tree.body and node not in keys:
            kept, node.value = node.value, ast.literal_eval(value)
            yield unparse(tree)
            node.value = kept
