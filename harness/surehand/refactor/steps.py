"""Several refactorings in a row, as one edit."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

from surehand.context import Context
from surehand.refactor.draft import Plan
from surehand.workspace.document import Document
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import Refusal


def composed(changes: Iterable[FileChange]) -> list[FileChange]:
    """Return one change for each file. Each given change starts from the result of earlier ones."""
    files: dict[str, tuple[FileChange, FileChange]] = {}  # by present path: the first and the last
    for change in changes:
        first = files.pop(change.before.path, (change, change))[0]
        if change.path in files:
            raise Refusal(f"{change.path} would be both removed and made. Do these one at a time.")
        files[change.path] = first, change
    return [each for pair in files.values() if (each := _joined(*pair)) and not each.is_empty]


def _joined(first: FileChange, last: FileChange) -> FileChange | None:
    if first is last:
        return first
    if last.deletes:
        return None if first.creates else FileChange.delete(first.before)
    if first.creates:
        return FileChange.create(last.path, last.after.text)
    old: Document = first.before
    change = FileChange.rewrite(old, last.after.text)
    return change if last.path == old.path else FileChange.move(old, last.path, change.edits)


def in_turn(planners: Iterable[Callable[[Context], Plan]], context: Context) -> Plan:
    """Make each plan on the project as the earlier ones leave it."""
    plans: list[Plan] = []
    for planner in planners:
        plans.append(planner(context))
        context = replace(context, snapshot=context.snapshot.with_changes(plans[-1].changes))
    return Plan(
        composed(change for each in plans for change in each.changes),
        "\n".join(each.summary for each in plans if each.summary),
        list(dict.fromkeys(check for each in plans for check in each.checks)),
        any(each.moves_tests for each in plans),
    )
