"""Review: a compiler's report. Only faults that are certain, no model, and no edit."""

from __future__ import annotations

import time
from collections.abc import Sequence

from surehand.context import Context
from surehand.workspace.document import is_python
from surehand.workspace.outcome import Check, Failure, Finding, Outcome, counted
from surehand.workspace.snapshot import Snapshot, Unreadable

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


def run(context: Context, paths: Sequence[str] = ()) -> Outcome:
    files = python_files(context.snapshot, paths)
    findings = project_findings(context, files)
    checks = tuple(
        Check(name, not count, f"{count} found" if count else "")
        for name, codes in _CHECKED.items()
        if codes[0] not in context.snapshot.settings.disable
        for count in [sum(finding.code in codes for finding in findings)]
    )
    where = files[0] if len(files) == 1 else counted(len(files), "file")
    if not findings:
        summary = f"Reviewed {where}: nothing found. Checked {', '.join(c.name for c in checks)}."
    else:
        first = findings[0]
        place = f"line {first.line}" if len(files) == 1 else f"{first.path}:{first.line}"
        place = f"The first is at {place}" if findings[1:] else f"It is at {place}"
        summary = f"Reviewed {where}: {counted(len(findings), 'finding')}. {place}: {first.message}"
    return Outcome("answered", summary, findings=tuple(findings), checks=checks)


def python_files(snapshot: Snapshot, paths: Sequence[str]) -> list[str]:
    """The files that these paths name, less the excluded ones. With no path, the project's."""
    files: list[str] = []
    for path in map(snapshot.locate, paths or [str(snapshot.scope)]):
        if snapshot.exists(path):
            if not is_python(path):
                raise Failure(f"{path} is not a Python file. Notebooks are not supported.")
            files.append(path)
        elif (snapshot.root / path).is_dir():
            prefix = "" if path == "." else f"{path}/"
            files += [each for each in snapshot.python_files() if each.startswith(prefix)]
        else:
            raise Failure(f"There is no file or folder {path}.")
    return [path for path in dict.fromkeys(files) if not snapshot.is_excluded(path)]


def project_findings(context: Context, files: Sequence[str]) -> list[Finding]:
    findings: list[Finding] = []
    for number, path in enumerate(files, 1):
        context.control.progress(f"Reviewing {number} of {len(files)}: {path}")
        findings += _findings(context, path)
    return findings


def findings_within(
    context: Context, files: Sequence[str], seconds: float
) -> tuple[list[Finding], int]:
    """The findings in as many of the files as the time allows, and how many that was."""
    deadline, findings = time.monotonic() + seconds, list[Finding]()
    for done, path in enumerate(files):
        if time.monotonic() > deadline:
            return findings, done
        findings += _findings(context, path)
    return findings, len(files)


def _findings(context: Context, path: str) -> list[Finding]:
    context.control.checkpoint()
    try:
        return context.analyzer.review(context.snapshot, path)
    except Unreadable as error:
        return [Finding(path, 1, 1, 1, 1, "error", "unreadable", str(error), "")]
