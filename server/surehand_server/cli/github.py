"""Findings as workflow commands, which GitHub shows on the lines of a pull request."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from surehand.workspace.outcome import Outcome

_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def commands(outcome: Outcome, root: Path) -> Iterator[str]:
    """GitHub wants paths from the checkout, of which the project may be one folder."""
    checkout = Path(os.environ.get("GITHUB_WORKSPACE") or root).resolve()
    prefix = root.relative_to(checkout) if root.is_relative_to(checkout) else Path()
    for finding in outcome.findings:
        properties = {
            "file": (prefix / finding.path).as_posix(),
            "line": finding.line,
            "endLine": finding.end_line,
        }
        if finding.line == finding.end_line:  # columns are an error on any other annotation
            properties |= {"col": finding.column, "endColumn": finding.end_column}
        properties["title"] = finding.code
        if finding.cell:  # its lines are not those of the file's JSON
            properties = {"file": properties["file"], "title": f"{finding.code} at {finding.place}"}
        listed = ",".join(f"{k}={str(v).translate(_IN_PROPERTY)}" for k, v in properties.items())
        message = f"{finding.message} {finding.fix}".strip().translate(_IN_MESSAGE)
        yield f"::{_LEVELS[finding.severity]} {listed}::{message}"
    for each in outcome.unchecked:
        yield f"::warning::Not checked: {each.name}: {each.reason}".translate(_IN_MESSAGE)
    if outcome.status == "answered":
        yield " ".join(outcome.summary.split())
    else:
        yield f"::error::{outcome.summary.translate(_IN_MESSAGE)}"
