"""Write tests: find telling calls by running the function, and record what they give."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from surehand import gate
from surehand.context import Context
from surehand.gate.tests import related_tests
from surehand.jobs.write_tests.harm import Harmless
from surehand.jobs.write_tests.naming import stories
from surehand.jobs.write_tests.selection import ChosenCalls
from surehand.jobs.write_tests.study import Study, study
from surehand.runner.calls import Caller
from surehand.runner.scratch import Scratch
from surehand.syntax.targets import Target, definitions, find_definition
from surehand.testgen.search import Case
from surehand.testgen.subject import RECEIVER, Subject, is_callable_form
from surehand.testgen.testfile.addition import Destination, NewTests
from surehand.testgen.testfile.rendering import Story
from surehand.testgen.vocabulary import Namespace, Vocabulary
from surehand.workspace.edits import FileChange
from surehand.workspace.layout import is_test_file
from surehand.workspace.outcome import Check, Finding, Outcome, Proposal, Refusal, counted

_SUITE_SECONDS = 30
_Addition = tuple[FileChange, NewTests]


@dataclass
class _Written:
    """One function's new tests, and what they reach."""

    tests: list[tuple[Story, list[Case]]]
    selection: ChosenCalls


@dataclass
class _Tally:
    written: dict[str, _Written] = field(default_factory=dict)  # by function
    untested: dict[str, str] = field(default_factory=dict)  # the reason for each function
    findings: list[Finding] = field(default_factory=list)
    already: int = 0

    @property
    def stories(self) -> list[Story]:
        return [story for each in self.written.values() for story, _ in each.tests]

    @property
    def gaps(self) -> list[str]:
        gaps = [f"No test for `{name}`, because {why}." for name, why in self.untested.items()]
        if self.findings:
            gaps.append(f"{counted(len(self.findings), 'finding')} may be a bug, and got no test.")
        return gaps

    def withdraw(self, check: Check) -> bool:
        """Drop the tests that a failed check names. Return whether it named some and left some."""
        count = len(self.stories)
        for name, each in list(self.written.items()):
            each.tests = [t for t in each.tests if not re.search(rf"::{t[0].name}\b", check.detail)]
            if not each.tests:
                del self.written[name]
                self.untested[name] = "the test that was written for it did not pass"
        return 0 < len(self.stories) < count


def run(context: Context, target: str, budget: float = _SUITE_SECONDS) -> Outcome:
    title, path, subjects = _subjects(context, target)
    if is_test_file(path):
        raise Refusal(f"{path} holds tests itself. Point at the code that they are for.")
    home = Namespace(Vocabulary(context.analyzer.resolver(context.snapshot)), path)
    destination, tally = Destination(context, home), _Tally()
    with (
        Scratch(context.snapshot, context.settings, context.control) as scratch,
        Caller(scratch, path) as caller,
        Caller(scratch, path, hash_seed=7) as witness,
    ):
        caller.load()
        for subject in subjects:
            name = subject.definition.name
            context.control.progress(f"Trying inputs for {name}")
            try:
                _count(tally, name, study(subject, home, caller, witness), destination)
            except Refusal as refusal:
                tally.untested[name] = str(refusal)
                tally.findings += refusal.outcome.findings
    if not tally.written and not tally.already:
        raise Refusal("\n".join(tally.gaps), findings=tally.findings)
    if not tally.written:
        summary = f"{destination.path} has these tests for `{title}` already: nothing to add."
        return Outcome(
            "answered", "\n".join([summary, *tally.gaps]), findings=tuple(tally.findings)
        )
    # The project's other tests of this module must have what its import needs already.
    variables = {} if related_tests(context, [path]) else caller.needed_for_import
    stem = title.removesuffix(".py").rpartition("/")[2]
    proposal = _propose(
        context, tally, partial(destination.adding, stem, variables=variables), budget
    )
    summary = _summary(tally, title, destination.path)
    if given := ", ".join(scratch.variables.given):
        summary += f" They ran with {given} in the environment, and may need that."
    return Outcome.offering(proposal, "\n".join([summary, *tally.gaps]), tally.findings)


def _propose(
    context: Context, tally: _Tally, add: Callable[[list[Story]], _Addition], budget: float
) -> Proposal:
    while True:
        change, tests = add(tally.stories)
        try:
            return gate.propose(context, [change], Harmless(tests, budget))
        except gate.Rejected as rejected:
            if not tally.withdraw(rejected.check):
                raise


def _subjects(context: Context, written: str) -> tuple[str, str, list[Subject]]:
    """A title, a path, and one function or the public ones of a class or a file."""
    target = Target.parse(context.snapshot, written)
    if target.path and not target.name and not target.position:
        title, prefix, document = target.path, "", context.snapshot.read(target.path)
    else:
        found = find_definition(context.snapshot, written)
        title, prefix, document = found.name, f"{found.name}.", found.document
    chosen = {
        each.name: Subject(each)
        for each in filter(is_callable_form, definitions(document))
        if each.name == title or (each.name.startswith(prefix) and _is_public(each.name, prefix))
    }
    if not chosen:
        raise Refusal(f"`{title}` has no public function or method to test.")
    return title, document.path, list(chosen.values())


def _is_public(name: str, prefix: str) -> bool:
    """A special method is, and a module's `__dir__` is not."""
    parts = name.removeprefix(prefix).split(".")
    return all(not part.startswith("_") or (part.endswith("__") and "." in name) for part in parts)


def _count(tally: _Tally, name: str, found: Study, destination: Destination) -> None:
    search, selection = found.search, found.selection
    written = [s.given for s in search.sightings if s.is_whole and s.path == destination.path]
    new: list[tuple[Story, list[Case]]] = []
    for story, cases in stories(search, selection.chosen, tables=not destination.uses_unittest):
        is_written = all(
            RECEIVER not in (given := dict(c.inputs)) and given in written for c in cases
        )
        if is_written or destination.has(story.name):
            tally.already += 1
        elif all(story.name != other.name for other in tally.stories):
            new.append((story, cases))
    tally.findings += found.findings
    if new:
        tally.written[name] = _Written(new, selection)


def _summary(tally: _Tally, title: str, path: str) -> str:
    total = covered = mutants = killed = 0
    for each in tally.written.values():
        chosen = each.selection
        met = chosen.met_by([case for _, cases in each.tests for case in cases])
        total, covered = total + len(chosen.branches), covered + len(met & chosen.branches)
        mutants, killed = mutants + len(chosen.mutants), killed + len(met - chosen.branches)
    branches = f"{covered} of {counted(total, 'branch', 'branches')}"
    already = f", beside {tally.already} that it had" if tally.already else ""
    return (
        f"{counted(len(tally.stories), 'new test')} for `{title}`, in {path}{already}. "
        f"Covered: {branches if total else 'the one path, as there are no branches'}. "
        f"Killed: {killed} of {counted(mutants, 'mutant')}. "
        "The tests record today's behaviour: check that it is what you mean."
    )
