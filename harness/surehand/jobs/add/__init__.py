"""Add: code picks the place, the model writes one function or method, and running it decides."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from surehand import gate
from surehand.context import Context
from surehand.gate.compare import shown
from surehand.jobs.add import proving
from surehand.jobs.add.drafting import Insertion
from surehand.jobs.add.methods import method_request, refuse_if_taken
from surehand.jobs.add.prompt import messages
from surehand.jobs.dispatch import run_job
from surehand.jobs.shared import voting
from surehand.jobs.shared.examining import Candidate, Examiner
from surehand.jobs.shared.examples import call_in, imports_for
from surehand.jobs.shared.outline import outline
from surehand.jobs.shared.reading import fault_in
from surehand.model.attempts import Attempts, Prompt
from surehand.model.client import Model
from surehand.model.replies import extract_function
from surehand.placement.places import places, stands_out
from surehand.placement.ranking import ranked
from surehand.placement.request import FunctionRequest, asks_for_ci
from surehand.syntax.targets import definitions_named
from surehand.testgen.testfile.addition import Destination
from surehand.testgen.vocabulary import Namespace, Vocabulary
from surehand.workspace import limits
from surehand.workspace.layout import is_test_file
from surehand.workspace.outcome import Choice, Failure, Outcome, Question, Refusal

_MOST_ATTEMPTS = 14
_TEMPERATURE = 0.7
_STOP = ("\n```\n", "\nassert ", "\nprint(")
_MODEL_SHARE = 0.75  # of the budget; the rest is for the tests
_LEAST_TEST_SECONDS, _MOST_TEST_SECONDS = 10, 60


def run(
    context: Context,
    request: str,
    examples: Sequence[str] = (),
    in_file: str | None = None,
    budget: float = limits.BUDGET_SECONDS,
) -> Outcome:
    if asks_for_ci(request):
        return run_job("workflow", context, {})
    started, wanted = time.monotonic(), FunctionRequest.read(request, examples)
    if found := method_request(context.snapshot, wanted, in_file):
        owner, wanted = found
        site = Insertion(context, owner.document.path, None, owner.name)
    for example in wanted.examples:
        if wanted.name and not call_in(example, wanted.name)[1]:
            raise Failure(f"The example `{example}` does not call `{wanted.name}`.")
    if not found:
        site = _site(context, wanted, in_file)
    if wanted.name:
        _refuse_if_taken(context, site, wanted.name)
    candidates = _Writer(context, wanted, site).candidates(started + budget * _MODEL_SHARE)
    best, *agreeing = voting.winners(voting.camps(candidates), examples)
    seconds = min(max(started + budget - time.monotonic(), _LEAST_TEST_SECONDS), _MOST_TEST_SECONDS)
    return _offer(context, wanted, site, best, f"{len(agreeing) + 1} of {len(candidates)}", seconds)


def _refuse_if_taken(context: Context, site: Insertion, name: str) -> None:
    if site.owner:
        return refuse_if_taken(context, site.document.path, site.owner, name)
    _refuse_if_defined(context, name)
    if name in site.names:
        raise Refusal(f"{site.document.path} has the name `{name}` already. Choose another.")
    return None


def _refuse_if_defined(context: Context, name: str) -> None:
    for each in definitions_named(context.snapshot, name):
        if not each.owners and not is_test_file(each.document.path):
            place = f"{each.document.path}:{each.node.lineno}"
            raise Refusal(f"`{name}` exists already, at {place}. Choose another name.")


def _site(context: Context, wanted: FunctionRequest, in_file: str | None) -> Insertion:
    snapshot = context.snapshot
    if wanted.name:
        _refuse_if_defined(context, wanted.name)
    if in_file:
        path = snapshot.locate(in_file)
        if not path.endswith(".py") or not PurePosixPath(path).stem.isidentifier():
            raise Failure(f"{path} is not the name of a Python module.")
        ranks = ranked(wanted, snapshot.readable([path]))
        return Insertion(context, path, ranks[0].neighbour if ranks else None)
    found = places(snapshot, wanted)
    if not stands_out(found):
        raise Question(
            "No module stands out as the place for this. Where should it go?",
            choices=[Choice(place.path, place.reason, {"in": place.path}) for place in found],
        )
    return Insertion(context, found[0].path, found[0].neighbour)


class _Writer:
    def __init__(self, context: Context, wanted: FunctionRequest, site: Insertion) -> None:
        self._context, self._wanted, self._site = context, wanted, site
        self._examiner = Examiner(context, wanted.text, wanted.examples)

    def candidates(self, deadline: float) -> list[Candidate]:
        """Return those that passed, with a repeat counted each time that the model wrote it."""
        attempts = Attempts(Model(self._context.settings, self._context.control), deadline)
        passed: list[Candidate] = []
        for candidate in attempts.accepted(self._tries(attempts)):
            passed.append(candidate)
            self._wanted = replace(self._wanted, name=candidate.subject.node.name)
            if voting.is_settled(voting.camps(passed)):
                break
        if not passed:
            raise attempts.refusal("Another example, or a larger model, may help.")
        return passed

    def _tries(self, attempts: Attempts) -> Iterator[tuple[Prompt, Callable[[str], Candidate]]]:
        site, about = self._site, " ".join([self._wanted.text, *self._wanted.examples])
        owner = site.owner.name if site.owner else None
        usable = outline(self._context, site.document.path, owner, about, self._wanted.name)
        for number in range(_MOST_ATTEMPTS):
            asked = messages(self._wanted, site, usable, attempts.fault)
            yield Prompt(asked, _TEMPERATURE if number else 0, 400, _STOP), self._judge

    def _judge(self, reply: str) -> Candidate:
        wanted, site = self._wanted, self._site
        function, change = site.draft(extract_function(reply, wanted.name), wanted)
        if not wanted.name:
            _refuse_if_taken(self._context, site, function.name)
        if fault := fault_in(function, wanted.text, wanted.examples):
            raise Refusal(fault)
        candidate = self._examiner.examine(change, site.qualified(function.name))
        if not wanted.examples and not any(seen.facts for seen in candidate.results.values()):
            raise Refusal("no call to it gave a result that a test could check.")
        return candidate


def _offer(
    context: Context,
    wanted: FunctionRequest,
    site: Insertion,
    best: Candidate,
    agreement: str,
    seconds: float,
) -> Outcome:
    change, name = best.change, best.subject.definition.name
    ahead = replace(context, snapshot=context.snapshot.with_changes([change]))
    home = Namespace(Vocabulary(context.analyzer.resolver(ahead.snapshot)), change.path)
    own = filter(None, map(home.import_of, home.bound))
    for known in (*imports_for(wanted.examples, home), *own):
        home.vocabulary.learn(known)
    stories = proving.stories(wanted, best)
    test_change, tests = Destination(ahead, home).adding(best.subject.node.name, stories)
    proof = proving.TestEvidence(tests, best.exam, seconds)
    proposal = gate.propose(context, [change, test_change], proof.checks)
    beside = f", beside `{site.neighbour.name}`" if site.neighbour else ""
    lines = [
        f"`{name}` goes in {change.path}{beside}, and its test in {tests.path}. "
        f"Passing candidates that behave this way: {agreement}."
    ]
    if "; only " in proposal.checks[-1].detail:
        lines.append(f"Only a part of the project's tests ran ({proposal.checks[-1].detail}).")
    if not wanted.examples:
        lines.append("With no example, nothing confirmed the meaning. Check these by eye:")
        lines += [f"    {trial} -> {shown(seen)}" for trial, seen in list(best.results.items())[:4]]
    return Outcome.offering(proposal, "\n".join(lines))
