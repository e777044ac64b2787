"""Do: the job that plain words mean. A wrong job is far worse than a question."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import partial

from surehand import gate
from surehand.context import Context
from surehand.jobs.dispatch import run_job
from surehand.jobs.do.comment import removal, request_in
from surehand.jobs.do.cues import PREVIEW, TRACEBACK, nearest_job
from surehand.jobs.do.guessing import guess
from surehand.jobs.do.mentions import Mentions
from surehand.jobs.do.names import Names
from surehand.jobs.do.ranking import Ranker, learnt
from surehand.jobs.do.reading import Reading, readings_of
from surehand.jobs.do.request import Request
from surehand.jobs.do.routing import Origin, Route, route
from surehand.jobs.do.sequence import after
from surehand.jobs.registry import JOBS
from surehand.jobs.shared.findings import findings_within
from surehand.placement.ranking import is_held_back
from surehand.refactor.draft import Plan, offer
from surehand.refactor.steps import composed, in_turn
from surehand.syntax.targets import Target, definitions
from surehand.workspace.document import is_python
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import (
    Check,
    Choice,
    Failure,
    Outcome,
    Question,
    Refusal,
    Unchecked,
    counted,
)
from surehand.workspace.snapshot import Snapshot

_SHOWN, _REVIEW_SECONDS = 5, 3
_MOST_WORDS = 300  # the time to read a request grows with the square of its length
_LIKE_REFACTORINGS = ("add", "edit", "fix", "write-tests", "explain")  # in their wording
_SURE = 0.7  # the chance from which a reading is acted on, and not put as a question


def run(
    context: Context,
    request: str,
    plan: bool = False,
    at: str | None = None,
    reading: float | None = None,
) -> Outcome:
    place = Target.parse(context.snapshot, at) if at else Target()
    tidying = _without_comment(context.snapshot, place)
    words = PREVIEW.sub("", request)
    origin, names = _origin(context.snapshot, place), Names(context.snapshot)
    ranker = Ranker(Request(names, _for_reading(words), learnt().common, origin.target))
    readings = readings_of(ranker, learnt().weights)
    other = [] if readings[0].steps else _other(readings[0], names, words, origin)
    chosen = _chosen(readings, reading, other)
    steps = _completed(chosen, names, origin) if chosen.steps else other
    if not steps:
        return _unclear(context, ranker, request, place.path, asks_model=not plan)
    read_as = "".join(f"I read `{a}` as `{b}`.\n" for a, b in chosen.corrections.items())
    if chosen.asides:
        asides = ", ".join(f'"{each}"' for each in chosen.asides)
        read_as += f"I took this to explain, and not to ask for more: {asides}.\n"
    if plan:
        summary = f"{read_as}That means {', then '.join(map(_described, steps))}."
        data = {"steps": [asdict(each) for each in steps]}
        return Outcome("answered", summary, job=steps[0].job, data=data)
    snapshot = context.snapshot.with_changes([tidying]) if tidying else context.snapshot
    tidy = replace(context, snapshot=snapshot)
    if steps[1:]:
        planners = [partial(_plan_of, each) for each in steps]
        outcome = offer(tidy, partial(in_turn, planners), verify=False)
    else:
        outcome = run_job(steps[0].job, tidy, steps[0].arguments)
    if tidying and outcome.status in ("proposed", "answered"):
        outcome = _with_tidying(context, outcome, tidying)
    return replace(outcome, summary=read_as + outcome.summary, is_preview=words != request)


def _for_reading(words: str) -> str:
    """Return the words that may ask for a refactoring. A pasted traceback has none."""
    if TRACEBACK.search(words):
        return ""
    if len(re.findall(r"\w+", words)) > _MOST_WORDS or len(words) > 20 * _MOST_WORDS:
        raise Question(f'"{words[:100]} ..." is over {_MOST_WORDS} words. Say it in fewer.')
    return words


def _chosen(readings: list[Reading], number: float | None, other: list[Route]) -> Reading:
    """Return the reading to act on. Unless one is likely enough, ask which it is.

    `other` is the job that the words mean if they ask for no refactoring.
    """
    whole = [each for each in readings if each.steps and not each.unread]
    if number is not None:
        if number not in range(1, len(whole) + 1):
            raise Failure(f"The request has no reading {number:g}.")
        return whole[int(number) - 1]
    best = readings[0]
    if other and (best.chance >= _SURE or other[0].job not in _LIKE_REFACTORINGS):
        return best
    if not best.steps and best.chance < _SURE:
        best = next((each for each in readings if each.steps), best)
    if best.unread or not whole or best.chance >= _SURE:
        return best
    said = [", then ".join(map(_described, each.steps)) for each in whole]
    raise Question(
        f"Nothing is changed, because I am not sure what you mean. Is it {said[0]}?",
        choices=[Choice(e, "do all of that", {"reading": n}) for n, e in enumerate(said, 1)],
    )


def _other(reading: Reading, names: Names, words: str, origin: Origin) -> list[Route]:
    """Return the job for a request that is no refactoring, if there is one."""
    found = route(names, words, origin)
    name = str(found.arguments.get("target", "")) if found else ""
    if found and found.job in ("explain", "write-tests") and name.isidentifier():
        if (meant := names.closest(name)) in names.defined and meant != name:
            found.arguments["target"] = reading.corrections[name] = meant
    return [found] if found else []


def _completed(reading: Reading, names: Names, origin: Origin) -> list[Route]:
    """Return the steps, and any tests to write after them. Stop if more is asked for."""
    steps = reading.steps
    topic = reading.topic and after(steps, reading.topic)
    for phrase in reading.unread:
        is_about_topic = re.search(r"\b(?:it|them|that)$", phrase)
        found = route(names, phrase, Origin(origin.path, topic if is_about_topic else None))
        is_order = re.match(r"(?:write|add|create|generate|give|test|cover)\b", phrase, re.I)
        if not found or found.job != "write-tests" or not is_order:
            raise Question(
                f'Nothing is changed, because I cannot do this part: "{phrase}". The rest means '
                f"{', then '.join(map(_described, steps))}. Ask for that alone, or reword this "
                "part.",
                data={"unread": reading.unread},
            )
        steps = [*steps, found]
    return steps


def _described(step: Route) -> str:
    given = ", ".join(f"{key}: {value}" for key, value in step.arguments.items() if value)
    return f"`{step.job}`" + f" ({given})" * bool(given)


def _plan_of(step: Route, context: Context) -> Plan:
    outcome = run_job(step.job, context, step.arguments)
    if not outcome.proposal:
        summary = f"No step is done, because {_described(step)} stopped. {outcome.summary}"
        raise (Failure if outcome.status == "failed" else Refusal)(
            summary, findings=outcome.findings
        )
    own = [replace(each, name=f"{step.job}: {each.name}") for each in outcome.checks]
    return Plan(list(outcome.proposal.changes), outcome.summary, [*own, *outcome.unchecked])


def _unclear(
    context: Context, ranker: Ranker, request: str, here: str | None, *, asks_model: bool
) -> Outcome:
    """Offer a model's reading if one is set, or say that no job fits, or ask what is meant."""
    if asks_model and context.settings.model and (step := guess(context, ranker, request)):
        tried = run_job(step.job, context, step.arguments)
        if tried.proposal:
            return Outcome(
                "question",
                f"A model reads that as {_described(step)}. Is that all that you mean?",
                choices=(Choice("Yes, do that", tried.summary, step.arguments),),
                job=step.job,
                draft=tried.proposal.changes,
            )
    if nearest := nearest_job(request):
        summary = f"I cannot do that. The nearest job is `surehand {nearest}`: {JOBS[nearest].help}"
        return Outcome("refused", summary, job="unclear")
    return _question(context, request, here)


def _without_comment(snapshot: Snapshot, place: Target) -> FileChange | None:
    if not place.path or not place.position or not is_python(place.path):
        return None
    document = snapshot.read(place.path)
    edit = removal(document, place.position[0])
    return FileChange.edit(document, [edit]) if edit else None


def _origin(snapshot: Snapshot, place: Target) -> Origin:
    """A comment is about the definition just below it, else about the one around it."""
    if not place.path or not place.position or not is_python(place.path):
        return Origin(place.path)
    document, line = snapshot.read(place.path), place.position[0]
    try:
        every = definitions(document)
    except Refusal:
        return Origin(place.path)
    below = [d for d in every if d.first_line == line + 1 and request_in(document.line(line))]
    around = [d for d in every if d.first_line <= line <= (d.node.end_lineno or 0)]
    return Origin(place.path, next((d.target for d in (*below, *reversed(around))), None))


def _with_tidying(context: Context, outcome: Outcome, tidying: FileChange) -> Outcome:
    """The job's edit and the comment's removal, as one edit to the file as it is now."""
    changes = composed([tidying, *(outcome.proposal.changes if outcome.proposal else ())])
    own = outcome.proposal.verify if outcome.proposal else None
    proposal = gate.propose(context, changes, own and partial(_once_tidy, own, tidying))
    checks = proposal.checks if outcome.proposal else outcome.checks
    return replace(outcome, status="proposed", proposal=proposal, checks=checks)


def _once_tidy(
    verify: gate.Verify, tidying: FileChange, context: Context, after: Snapshot
) -> Iterable[Check | Unchecked]:
    """The job saw the file without the comment, and so must its checks."""
    return verify(replace(context, snapshot=context.snapshot.with_changes([tidying])), after)


def _question(context: Context, request: str, here: str | None) -> Outcome:
    snapshot = context.snapshot
    named = {*Mentions(Names(snapshot), request).paths, here}
    files = [path for path in snapshot.python_files() if not snapshot.is_excluded(path)]
    files.sort(
        key=lambda path: (path not in named, path not in snapshot.buffers, is_held_back(path))
    )
    files = [each.path for each in snapshot.readable(files[:300]) if each.text.strip()]
    faults = Counter(each.path for each in findings_within(context, files, _REVIEW_SECONDS)[0])
    files.sort(key=lambda path: (path not in named, not faults[path], is_held_back(path)))
    choices = tuple(
        Choice(
            path,
            f"review it: {counted(faults[path], 'finding')}" if faults[path] else "review it",
            {"request": f"review {path}"},
        )
        for path in files[:_SHOWN]
    )
    start = f" Or shall I start with a review of {files[0]}?" if files else ""
    return Outcome(
        "question",
        "What should I do, and to which code? I can review, fix names, refactor, write tests, add "
        f"a function, explain one, repair a text, or set up CI.{start}",
        choices=choices,
        job="unclear",
    )
