"""The findings of many files. `review`, `fix`, `brief` and `do` share this."""

from __future__ import annotations

import time
from collections.abc import Sequence

from surehand.context import Context
from surehand.workspace.document import is_python
from surehand.workspace.outcome import Failure, Finding
from surehand.workspace.snapshot import Snapshot, Unreadable


def python_files(snapshot: Snapshot, paths: Sequence[str]) -> list[str]:
    """The files that these paths name, less the excluded ones. With no path, the project's."""
    files: list[str] = []
    for path in map(snapshot.locate, paths or [str(snapshot.scope)]):
        if snapshot.exists(path):
            if not is_python(path):
                raise Failure(f"{path} is not a Python file or a notebook.")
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
