"""Write tests: find telling calls by running the function, and record what they give."""

from __future__ import annotations

from dataclasses import dataclass, field

from surehand import gate
from surehand.analysis.targets import Target, definitions, find_definition
from surehand.context import Context
from surehand.jobs.probing.subject import RECEIVER, Subject, is_callable_form
from surehand.jobs.probing.vocabulary import Namespace, Vocabulary
from surehand.jobs.testfile.addition import Destination
from surehand.jobs.testfile.rendering import Story
from surehand.jobs.write_tests.naming import stories
from surehand.jobs.write_tests.study import Study, study
from surehand.runner.calls import Caller
from surehand.runner.scratch import Scratch
from surehand.workspace.layout import is_test_file
from surehand.workspace.outcome import Finding, Outcome, Refusal, counted


@dataclass
class _Tally:
    stories: list[Story] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    untested: dict[str, str] = field(default_factory=dict)  # the reason for each function
    already: int = 0
    branches: int = 0
    covered: int = 0
    mutants: int = 0
    killed: int = 0


def run(context: Context, target: str) -> Outcome:
    title, path, subjects = _subjects(context, target)
    if is_test_file(path):
        raise Refusal(f"{path} holds tests itself. Point at the code that they are for.")
    home = Namespace(Vocabulary(context.analyzer.finder(context.snapshot)), path)
    destination, tally = Destination(context, home), _Tally()
    with (
        Scratch(context.snapshot, context.settings, context.control) as scratch,
        Caller(scratch, path) as caller,
        Caller(scratch, path, hash_seed=7) as witness,
    ):
        caller.load()
        for subject in subjects:
            context.control.progress(f"Trying inputs for {subject.definition.name}")
            try:
                _count(tally, study(subject, home, caller, witness), destination)
            except Refusal as refusal:
                tally.untested[subject.definition.name] = str(refusal)
                tally.findings += refusal.outcome.findings
    gaps = [f"No test for `{name}`, because {why}." for name, why in tally.untested.items()]
    if tally.findings:
        gaps.append(f"{counted(len(tally.findings), 'finding')} may be a bug, and got no test.")
    if not tally.stories and not tally.already:
        raise Refusal("\n".join(gaps), findings=tally.findings)
    if not tally.stories:
        summary = f"{destination.path} has these tests for `{title}` already: nothing to add."
        return Outcome("answered", "\n".join([summary, *gaps]), findings=tuple(tally.findings))
    change, tests = destination.adding(title.removesuffix(".py").rpartition("/")[2], tally.stories)
    proposal = gate.propose(context, [change], tests.passing)
    return Outcome.offering(
        proposal, "\n".join([_summary(tally, title, destination.path), *gaps]), tally.findings
    )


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
        if each.name == title
        or (each.name.startswith(prefix) and _is_public(each.name.removeprefix(prefix)))
    }
    if not chosen:
        raise Refusal(f"`{title}` has no public function or method to test.")
    return title, document.path, list(chosen.values())


def _is_public(name: str) -> bool:
    return all(not part.startswith("_") or part.endswith("__") for part in name.split("."))


def _count(tally: _Tally, found: Study, destination: Destination) -> None:
    search, selection = found.search, found.selection
    written = [s.given for s in search.sightings if s.is_whole and s.path == destination.path]
    counting = []
    for story, cases in stories(search, selection.chosen, tables=not destination.uses_unittest):
        is_written = all(
            RECEIVER not in (given := dict(c.inputs)) and given in written for c in cases
        )
        if is_written or destination.has(story.name):
            tally.already += 1
        elif all(story.name != other.name for other in tally.stories):
            tally.stories.append(story)
            counting += cases
    met = selection.met_by(counting)
    tally.findings += found.findings
    if counting:
        tally.branches += len(selection.branches)
        tally.covered += len(met & selection.branches)
        tally.mutants += len(selection.mutants)
        tally.killed += len(met - selection.branches)


def _summary(tally: _Tally, title: str, path: str) -> str:
    branches = f"{tally.covered} of {counted(tally.branches, 'branch', 'branches')}"
    already = f", beside {tally.already} that it had" if tally.already else ""
    return (
        f"{counted(len(tally.stories), 'new test')} for `{title}`, in {path}{already}. "
        f"Covered: {branches if tally.branches else 'the one path, as there are no branches'}. "
        f"Killed: {tally.killed} of {counted(tally.mutants, 'mutant')}. "
        "The tests record today's behaviour: check that it is what you mean."
    )
