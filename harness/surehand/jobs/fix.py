"""Fix undefined names. Where several fixes have an equal claim, ask."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from surehand import gate
from surehand.context import Context
from surehand.jobs.shared.faults import Fault, faults_in
from surehand.jobs.shared.findings import python_files
from surehand.lint.fixes import Fix
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import (
    Check,
    Choice,
    Finding,
    Outcome,
    Proposal,
    Question,
    Refusal,
    counted,
)
from surehand.workspace.snapshot import Snapshot, Unreadable


def run(
    context: Context, paths: Sequence[str] = (), name: str | None = None, pick: str | None = None
) -> Outcome:
    files = python_files(context.snapshot, paths)
    left, remaining = _survey(context, files, name)
    if chosen := clear_fixes(context, left, pick):
        proposal = propose(context, chosen)
        # One fix can settle several findings, and an added line moves those below it.
        changed = [each.path for each in proposal.changes]
        after = replace(context, snapshot=context.snapshot.with_changes(proposal.changes))
        remaining = [each for each in remaining if each.path not in changed]
        remaining = sorted(remaining + _survey(after, changed, name)[1])
        done = dict.fromkeys(_told(fault, fix) for fault, fix in chosen)
        rest = f" {counted(len(remaining), 'finding')} left." if remaining else ""
        return Outcome.offering(proposal, f"{' '.join(done)}{rest}", remaining)
    if tie := next((fault for fault in left if fault.fixes), None):
        arguments = {"paths": [tie.finding.path], "name": tie.word}
        raise Question(
            f"{tie.finding.place}: no fix for `{tie.word}` is clearly the right "
            "one. Which do you mean?",
            findings=remaining,
            choices=[
                Choice(fix.label, fix.title, arguments | {"pick": fix.label}) for fix in tie.fixes
            ],
        )
    if remaining:
        first = remaining[0]
        raise Refusal(
            f"{first.place}: {first.message} No fix is known: edit it by hand.",
            findings=remaining,
        )
    subject = f"`{name}` is not undefined" if name else "No name is undefined"
    return Outcome("answered", f"{subject} in {counted(len(files), 'file')}: nothing to fix.")


def _survey(
    context: Context, files: Sequence[str], name: str | None
) -> tuple[list[Fault], list[Finding]]:
    """Return the faults in these files, and their findings with those of what cannot be read."""
    unread = list(_unread(context, files))
    skipped = {each.path for each in unread if each.code == "unreadable"}
    found = (fault for path in files if path not in skipped for fault in faults_in(context, path))
    faults = [each for each in found if name in (None, each.word)]
    return faults, [*(each.finding for each in faults), *unread]


def clear_fixes(
    context: Context, faults: Iterable[Fault], pick: str | None = None
) -> list[tuple[Fault, Fix]]:
    """Each fault's preferred fix, or the one that was picked, if it passes the gate."""
    return [
        (fault, fix)
        for fault in faults
        for fix in fault.fixes
        if (fix.label == pick if pick else fix.preferred) and _passes(context, fault, fix)
    ]


def propose(context: Context, chosen: Iterable[tuple[Fault, Fix]]) -> Proposal:
    chosen = list(chosen)
    changes = [
        FileChange.edit(
            context.snapshot.read(path),
            (edit for fault, fix in chosen if fault.finding.path == path for edit in fix.edits),
        )
        for path in dict.fromkeys(fault.finding.path for fault, _ in chosen)
    ]
    fixed = [(fault.finding.path, fault.word) for fault, _ in chosen]
    return gate.propose(context, changes, partial(_resolved, fixed))


def _passes(context: Context, fault: Fault, fix: Fix) -> bool:
    try:
        propose(context, [(fault, fix)])
    except Refusal:
        return False
    return True


def _resolved(fixed: list[tuple[str, str]], context: Context, after: Snapshot) -> Iterator[Check]:
    def count(snapshot: Snapshot, path: str, word: str) -> int:
        suspects = context.analyzer.suspects(snapshot, path, [word])
        return sum(suspect.word == word for _, suspect in suspects)

    left = {key: count(after, *key) for key in set(fixed)}
    stuck = [key[1] for key, now in left.items() if now and now >= count(context.snapshot, *key)]
    detail = f"`{stuck[0]}` is still undefined." if stuck else counted(len(fixed), "name")
    yield Check("the name now resolves", not stuck, detail)


def _unread(context: Context, files: Sequence[str]) -> Iterator[Finding]:
    for path in files:
        try:
            found = context.analyzer.findings(context.snapshot, path)
            yield from (finding for finding in found if finding.code == "syntax-error")
        except Unreadable as error:
            yield Finding(path, 1, 1, 1, 1, "error", "unreadable", str(error), "")


def _told(fault: Fault, fix: Fix) -> str:
    """Not in the past tense, since a dry run says the same."""
    return f"Add `{fix.label}`." if " " in fix.label else f"Change `{fault.word}` to `{fix.label}`."
