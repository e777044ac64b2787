"""Mend by code what a model often gets wrong: a forgotten import, or a misspelt name."""

from __future__ import annotations

from dataclasses import replace

from surehand.context import Context
from surehand.jobs.shared.faults import faults_in
from surehand.workspace.edits import FileChange

_MOST_FIXES = 8


def mended(context: Context, change: FileChange) -> FileChange:
    """Apply each clear fix for a name that the change leaves undefined. Old faults stay."""
    old_lines = set(change.before.text.splitlines())
    for _ in range(_MOST_FIXES):
        ahead = replace(context, snapshot=context.snapshot.with_changes([change]))
        faults = faults_in(ahead, change.path)
        new = (fault for fault in faults if fault.finding.source_line not in old_lines)
        if not (fix := next((f for fault in new for f in fault.fixes if f.preferred), None)):
            break
        text = FileChange.edit(change.after, fix.edits).after.text
        if change.creates:
            change = FileChange.create(change.path, text)
        else:
            change = FileChange.rewrite(change.before, text)
    return change
