"""Add: code picks the place, the model writes one function, and running it decides."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from surehand import gate
from surehand.context import Context
from surehand.jobs.add import proving, voting
from surehand.jobs.add.drafting import Draft, Insertion
from surehand.jobs.add.examining import Candidate, Examiner, Flawed, shown
from surehand.jobs.add.further import call_in
from surehand.jobs.add.prompt import messages
from surehand.jobs.dispatch import run_job
from surehand.model.client import Model
from surehand.model.errors import BadReply, OutOfTime
from surehand.model.replies import extract_function
from surehand.placement.places import places, stands_out
from surehand.placement.ranking import ranked
from surehand.placement.request import FunctionRequest, asks_for_ci
from surehand.runner.scratch import Scratch
from surehand.syntax.imports import Import
from surehand.syntax.targets import definitions_named
from surehand.testgen.testfile.addition import Destination
from surehand.testgen.vocabulary import Namespace, Vocabulary
from surehand.workspace import limits
from surehand.workspace.layout import is_test_file
from surehand.workspace.outcome import Choice, Failure, Outcome, Question, Refusal, counted

_MOST_ATTEMPTS = 14
_TEMPERATURE = 0.7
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
    for example in wanted.examples:
        if wanted.name and not call_in(example, wanted.name)[1]:
            raise Failure(f"The example `{example}` does not call `{wanted.name}`.")
    if wanted.name and (place := _place_of(context, wanted.name)):
        raise Refusal(f"`{wanted.name}` exists already, at {place}. Choose another name.")
    site = _site(context, wanted, in_file)
    if wanted.name in site.names:
        raise Refusal(f"{site.document.path} has the name `{wanted.name}` already. Choose another.")
    candidates = _candidates(context, wanted, site, started + budget * _MODEL_SHARE)
    split = voting.camps(candidates)
    best, *agreeing = voting.winners(split, examples)
    seconds = min(max(started + budget - time.monotonic(), _LEAST_TEST_SECONDS), _MOST_TEST_SECONDS)
    return _offer(context, wanted, site, best, f"{len(agreeing) + 1} of {len(candidates)}", seconds)


def _place_of(context: Context, name: str) -> str | None:
    for each in definitions_named(context.snapshot, name):
        if not each.owners and not is_test_file(each.document.path):
            return f"{each.document.path}:{each.node.lineno}"
    return None


def _site(context: Context, wanted: FunctionRequest, in_file: str | None) -> Insertion:
    snapshot = context.snapshot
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


def _candidates(
    context: Context, wanted: FunctionRequest, site: Insertion, deadline: float
) -> list[Candidate]:
    """Those that passed, with a repeat counted each time that the model wrote it."""
    model, passed = Model(context.settings, context.control), list[Candidate]()
    verdicts: dict[str, Candidate | Flawed] = {}
    fault = ""
    with Scratch(context.snapshot, context.settings, context.control) as scratch:
        examiner = Examiner(context, wanted, scratch)
        for attempt in range(_MOST_ATTEMPTS):
            context.control.progress(f"Asking the model: attempt {attempt + 1}")
            try:
                reply = model.chat(
                    messages(wanted, site.document, site.neighbour, fault),
                    temperature=_TEMPERATURE if attempt else 0,
                    seed=attempt,
                    max_tokens=400,
                    stop=["\n```\n", "\nassert ", "\nprint("],
                    deadline=deadline,
                )
                draft = site.draft(extract_function(reply, wanted.name), wanted)
                if draft.code not in verdicts:
                    verdicts[draft.code] = _verdict(context, examiner, site, draft)
                if isinstance(verdict := verdicts[draft.code], Flawed):
                    raise verdict
            except (BadReply, Flawed) as error:
                fault = str(error)
                continue
            except Failure as failure:
                if not passed and not (fault and isinstance(failure, OutOfTime)):
                    raise
                break
            passed.append(verdict)
            wanted = replace(wanted, name=draft.function.name)
            if voting.is_settled(voting.camps(passed)):
                break
    if not passed:
        raise Refusal(
            f"No function is offered: none of {counted(context.control.model_calls, 'attempt')} "
            f"passed. The last one: {fault} Another example, or a larger model, may help."
        )
    return passed


def _verdict(
    context: Context, examiner: Examiner, site: Insertion, draft: Draft
) -> Candidate | Flawed:
    name = draft.function.name
    if name in site.names or _place_of(context, name):
        return Flawed(f"the name `{name}` is taken. Use another.")
    try:
        return examiner.examine(draft)
    except Flawed as flawed:
        return flawed


def _offer(
    context: Context,
    wanted: FunctionRequest,
    site: Insertion,
    best: Candidate,
    agreement: str,
    seconds: float,
) -> Outcome:
    change, name = best.draft.change, best.subject.node.name
    ahead = replace(context, snapshot=context.snapshot.with_changes([change]))
    home = Namespace(Vocabulary(context.analyzer.resolver(ahead.snapshot)), change.path)
    for known in (name, *home.bound, "Path"):
        home.vocabulary.learn(home.import_of(known) or Import("pathlib", "Path"))
    test_change, tests = Destination(ahead, home).adding(name, proving.stories(wanted, best))
    proof = proving.TestEvidence(tests, best.checks, seconds)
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
