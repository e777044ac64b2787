"""Review: a compiler's report. Only faults that are certain, no model, and no edit."""

from __future__ import annotations

from collections.abc import Sequence

from surehand.context import Context
from surehand.jobs.shared.findings import python_files
from surehand.lint.reviews import review_files
from surehand.workspace.outcome import Check, Outcome, Unchecked, counted

_CHECKED = {
    "syntax": ("syntax-error", "unreadable"),
    "names": ("undefined-name",),
    "attributes": ("undefined-attribute",),
    "imports": ("undefined-import",),
    "keyword arguments": ("undefined-keyword",),
    "argument counts": ("argument-count",),
    "duplicate keys": ("duplicate-key",),
    "format strings": ("format-string",),
    "hidden tests": ("hidden-test",),
    "conditions": ("always-true",),
}
_NOT_READ = ("unparsed", "too-deep")


def run(context: Context, paths: Sequence[str] = ()) -> Outcome:
    files = python_files(context.snapshot, paths)
    findings = review_files(context.analyzer, context.snapshot, files, context.control.progress)
    checks = tuple(
        Check(name, not count, f"{count} found" if count else "")
        for name, codes in _CHECKED.items()
        if codes[0] not in context.snapshot.settings.disable
        for count in [sum(finding.code in codes for finding in findings)]
    )
    notes = (each for each in findings if each.code in _NOT_READ)
    if unchecked := tuple(Unchecked("syntax", f"{each.place}: {each.message}") for each in notes):
        checks = tuple(each for each in checks if each.name != "syntax" or not each.passed)
    where = files[0] if len(files) == 1 else counted(len(files), "file")
    if not findings:
        summary = f"Reviewed {where}: nothing found. Checked {', '.join(c.name for c in checks)}."
    else:
        first = findings[0]
        place = f"line {first.line}" if len(files) == 1 and not first.cell else first.place
        place = f"The first is at {place}" if findings[1:] else f"It is at {place}"
        summary = f"Reviewed {where}: {counted(len(findings), 'finding')}. {place}: {first.message}"
    return Outcome(
        "answered", summary, findings=tuple(findings), checks=checks, unchecked=unchecked
    )
