"""The job on a failing test: search for a small change, and only then ask a model."""

from __future__ import annotations

import ast
import re
import time
from contextlib import suppress
from dataclasses import replace

from surehand import gate
from surehand.context import Context
from surehand.gate.compare import calling, changed_functions, compare
from surehand.jobs.repair import beside, prompts, suspects
from surehand.jobs.repair.cheats import values_of
from surehand.jobs.repair.choosing import settle
from surehand.jobs.repair.proof import Proof, Tested
from surehand.jobs.repair.rewriting import MOST_FUNCTION_CHARACTERS, rewrite
from surehand.jobs.repair.stages import MOST_SUSPECTS, Stages
from surehand.jobs.shared.accepting import accepted, answer_for
from surehand.jobs.shared.doctests import doctest_faults
from surehand.jobs.shared.mending import mended
from surehand.jobs.shared.patch import Patch, source_of
from surehand.runner.scratch import Scratch
from surehand.runner.suites import run_tests
from surehand.syntax.targets import Definition, definitions
from surehand.testgen.call_examples import examples_in
from surehand.testgen.subject import Subject
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import Choice, Outcome, Proposal, Question, Refusal, counted
from surehand.workspace.snapshot import Snapshot

_MOST_SEARCHED = 40  # if no change to the first suspects passes
_MOST_OTHER_FAILURES = 30
_MOST_HUNKS_TRIED = 6


class TestRepair:
    """Making one runs the test and the suite, and ranks the functions that may be at fault."""

    def __init__(self, context: Context, written: str, path: str | None, deadline: float) -> None:
        self._context, self._deadline = context, deadline
        self._doubted: Question | None = None  # the first edit that passed, but not beyond doubt
        snapshot, started = context.snapshot, time.monotonic()
        # The suite runs twice, and both repairers need time.
        self._share = (deadline - started) / 4
        with self._scratch() as scratch:
            context.control.progress(f"Running {written}")
            self._test = test = suspects.reproduce(scratch, written, self._share)
            test_seconds = time.monotonic() - started
            # An editor sends the open file, which may well be the test's.
            wanted = None if path == test.path else path
            reached = [
                f for f in suspects.reached(snapshot, test) if wanted in (None, f.document.path)
            ]
            if not reached:
                raise Refusal(
                    f"{test.id} fails, but it runs no function of {wanted or 'the project'} "
                    f"that is not a test: {test.error}"
                )
        with self._scratch() as scratch:
            context.control.progress("Running the other tests")
            suite = run_tests(scratch, seconds=self._share, first=[test.path])
            if test.id in suite.passed:
                raise Refusal(
                    f"{test.id} passes in the whole suite: it is flaky, or needs an order."
                )
            failing = [t for t in sorted(suite.failed) if "::" in t and not t.startswith(test.path)]
            self._nearby = [test.path, *failing[:_MOST_OTHER_FAILURES]]
            self._neighbours = run_tests(scratch, self._nearby, seconds=self._share / 2, trace=True)
        results = self._neighbours.results.values()
        self._ranked = suspects.ranked(reached, test, results)[:_MOST_SEARCHED]
        self._suspects = self._ranked[:MOST_SUSPECTS]
        # A test that a class inherits is defined under another name.
        defined = definitions(snapshot.read(test.path))
        defined.sort(key=lambda each: each.name == test.name)
        name = test.name.rpartition(".")[2]
        self._definition = next((each for each in defined[::-1] if each.node.name == name), None)
        literals = values_of(self._definition) if self._definition else frozenset()
        self._proof = Proof(test, test_seconds, Tested(literals, {}), suite)

    def accept(self, answer: str) -> Outcome:
        change = accepted(self._context.snapshot, answer)
        return self._offer(
            self._propose(change, is_accepted=True), "Made the change that you chose"
        )

    def run(self, instruction: str) -> Outcome:
        test = self._test
        stages = Stages(self._scratch, test, self._neighbours, self._share)
        for passing in stages.passing(self._ranked):
            tested = replace(self._proof.tested, inputs=stages.inputs)
            self._proof = replace(self._proof, tested=tested)
            opening = f"{test.id} can be made to pass."
            proposal = settle(self._context, passing, stages.inputs, self._propose, opening)
            if proposal and not self._is_doubted(proposal):
                return self._offer(proposal, f"Tried {stages.tried}, and made one that passes")
        code = source_of(self._definition)[:MOST_FUNCTION_CHARACTERS] if self._definition else ""
        try:
            proposal = rewrite(
                self._context,
                self._suspects,
                evidence=prompts.FAILING_TEST.format(test=code or test.id, error=test.error),
                instruction=instruction,
                searched=f"None of {stages.tried} repairs {test.id}.",
                judge=self._judge,
                deadline=self._deadline - self._proof.suite.seconds,
            )
        except Refusal as refusal:
            raise self._doubted or refusal from None
        return self._offer(proposal, "The model rewrote one function")

    def _scratch(self) -> Scratch:
        return Scratch(self._context.snapshot, self._context.settings, self._context.control)

    def _propose(self, change: FileChange, *, is_accepted: bool = False) -> Proposal:
        proof = replace(self._proof, tested=replace(self._proof.tested, is_accepted=is_accepted))
        return gate.propose(self._context, [change], proof.checks)

    def _judge(self, patch: Patch) -> Proposal:
        """Try the smallest part of the rewrite first: the rest is a change that no test checks."""
        smaller = self._smallest(patch)
        for each in dict.fromkeys([smaller.hunks, patch.hunks]):
            change = mended(self._context, replace(patch, hunks=each).change)
            try:
                proposal = self._propose(change)
                break
            except gate.Rejected as rejected:
                if each == patch.hunks:
                    self._keep_if_documented(patch.function, change, rejected)
                    raise
        if self._is_doubted(proposal):
            raise Refusal("It leaves other tests of that function failing.")
        return proposal

    def _smallest(self, patch: Patch) -> Patch:
        if len(patch.hunks) == 1:
            return patch
        with self._scratch() as scratch:

            def passes(candidate: Patch) -> bool:
                scratch.write([mended(self._context, candidate.change).after])
                return time.monotonic() < self._deadline and not self._proof.fault(scratch)

            for hunk in patch.optional_hunks()[:_MOST_HUNKS_TRIED] if passes(patch) else ():
                if len(patch.hunks) > 1 and passes(patch.without(hunk)):
                    patch = patch.without(hunk)
        return patch

    def _keep_if_documented(
        self, function: Definition, change: FileChange, rejected: gate.Rejected
    ) -> None:
        """A value that the docstring names may really need its own case. Only the user knows."""
        documented = set(re.findall(r"\w+", ast.get_docstring(function.node) or ""))
        literals = (str(each) for each in self._proof.tested.literals)
        named = {w for each in literals for w in re.findall(r"\w+", each) if w in documented}
        added = set(re.findall(r"\w+", " ".join(edit.text for edit in change.edits)))
        if rejected.check.name == beside.NAME and named & added and not self._doubted:
            proposal = self._propose(change, is_accepted=True)
            self._doubt(proposal, f"it may only special-case the test. {rejected.check.detail}")

    def _is_doubted(self, proposal: Proposal) -> bool:
        """An edit that leaves other tests of its function failing may fit this one by luck."""
        after = self._context.snapshot.with_changes(proposal.changes)
        edited = changed_functions(self._context.snapshot, after, after.changed)
        for function in (each for each in self._ranked if each.target in edited):
            if reason := self._other_failure(after, function):
                self._doubt(proposal, reason)
                return True
        return False

    def _other_failure(self, after: Snapshot, function: Definition) -> str:
        """A change may also work around a fault in a likelier function, which others meet."""
        context, likelier = self._context, self._ranked[: self._ranked.index(function) + 1]
        if others := suspects.failing_in(likelier, self._neighbours, self._test):
            with Scratch(after, context.settings, context.control) as scratch:
                # All of them run, since a test may need the ones before it.
                failed = run_tests(scratch, self._nearby, seconds=self._share).failed
            left = [each for each in others if each in failed]
            if left:
                still = counted(len(left), "other test")
                return f"the same code still fails {still}, such as {left[0]}."
        if examples_in(node := Subject(function).node):
            with suppress(Refusal), calling(context, after, function.document.path) as caller:
                if fault := next(filter(None, doctest_faults(caller, node).values()), ""):
                    return f"its doctest fails: {fault}"
        return ""

    def _doubt(self, proposal: Proposal, reason: str) -> None:
        accept = {"accept": answer_for(proposal.changes[0])}
        self._doubted = self._doubted or Question(
            f"This edit makes {self._test.id} pass, but {reason} Is it right?",
            choices=[Choice("Accept it", "write the diff as shown", accept)],
            draft=proposal.changes,
        )

    def _offer(self, proposal: Proposal, how: str) -> Outcome:
        context, (change,) = self._context, proposal.changes
        place = change.before.place(change.edits[-1].start)
        lines = [
            f"{how}, at {place}. {self._test.id} now passes.",
            f"It failed with: {self._test.error}",
        ]
        after = context.snapshot.with_changes([change])
        for target in changed_functions(context.snapshot, after, [change.path])[:1]:
            if differences := compare(context, after, target, seconds=6).differences:
                lines += [
                    "What changes, on generated inputs:",
                    *(f"    {d}" for d in differences[:3]),
                ]
        return Outcome.offering(proposal, "\n".join(lines))
