"""The findings of many files. `review`, `fix`, `brief` and `do` share this."""

from __future__ import annotations

import time
from collections.abc import Sequence

from surehand.context import Context
from surehand.lint.reviews import review_file
from surehand.workspace.document import is_python
from surehand.workspace.outcome import Failure, Finding
from surehand.workspace.snapshot import Snapshot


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


def findings_within(
    context: Context, files: Sequence[str], seconds: float
) -> tuple[list[Finding], int]:
    """The findings in as many of the files as the time allows, and how many that was."""
    deadline, findings = time.monotonic() + seconds, list[Finding]()
    for done, path in enumerate(files):
        if time.monotonic() > deadline:
            return findings, done
        context.control.checkpoint()
        findings += review_file(context.analyzer, context.snapshot, path)
    return findings, len(files)
