"""Do: the job that plain words mean. A wrong job is far worse than a question."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from surehand import gate
from surehand.context import Context
from surehand.jobs.dispatch import run_job
from surehand.jobs.do.comment import removal, request_in
from surehand.jobs.do.cues import PREVIEW
from surehand.jobs.do.mentions import Mentions
from surehand.jobs.do.routing import Origin, route
from surehand.jobs.shared.findings import findings_within
from surehand.placement.ranking import is_held_back
from surehand.syntax.targets import Target, definitions
from surehand.workspace.document import is_python
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import Check, Choice, Outcome, Refusal, Unchecked, counted
from surehand.workspace.snapshot import Snapshot

_SHOWN, _REVIEW_SECONDS = 5, 3


def run(context: Context, request: str, plan: bool = False, at: str | None = None) -> Outcome:
    place = Target.parse(context.snapshot, at) if at else Target()
    tidying = _without_comment(context.snapshot, place)
    words = PREVIEW.sub("", request)
    found = route(context.snapshot, words, _origin(context.snapshot, place))
    if found is None:
        return _question(context, request, place.path)
    if plan:
        given = ", ".join(f"{key}: {value}" for key, value in found.arguments.items() if value)
        summary = f"That means `{found.job}`" + (f" ({given})." if given else ".")
        return Outcome("answered", summary, job=found.job)
    snapshot = context.snapshot.with_changes([tidying]) if tidying else context.snapshot
    outcome = run_job(found.job, replace(context, snapshot=snapshot), found.arguments)
    if tidying and outcome.status in ("proposed", "answered"):
        outcome = _with_tidying(context, outcome, tidying)
    return replace(outcome, is_preview=words != request)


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
    changes = {tidying.path: tidying}
    for change in outcome.proposal.changes if outcome.proposal else ():
        is_same = change.path == tidying.path
        changes[change.path] = (
            FileChange.rewrite(tidying.before, change.after.text) if is_same else change
        )
    own = outcome.proposal.verify if outcome.proposal else None
    proposal = gate.propose(context, changes.values(), own and partial(_once_tidy, own, tidying))
    checks = proposal.checks if outcome.proposal else outcome.checks
    return replace(outcome, status="proposed", proposal=proposal, checks=checks)


def _once_tidy(
    verify: gate.Verify, tidying: FileChange, context: Context, after: Snapshot
) -> Iterable[Check | Unchecked]:
    """The job saw the file without the comment, and so must its checks."""
    return verify(replace(context, snapshot=context.snapshot.with_changes([tidying])), after)


def _question(context: Context, request: str, here: str | None) -> Outcome:
    snapshot = context.snapshot
    named = {*Mentions(snapshot, request).paths, here}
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
        "What should I do, and to which code? I can review, fix names, rename, write tests, add "
        f"a function, explain one, repair a text, or set up CI.{start}",
        choices=choices,
        job="unclear",
    )
