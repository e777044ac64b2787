"""The undefined names of a file, each with its fixes. `fix` and `add` share this."""

from __future__ import annotations

from dataclasses import dataclass

from surehand.context import Context
from surehand.lint.fixes import Fix, fixes
from surehand.workspace.outcome import (
    Finding,
)


@dataclass(frozen=True)
class Fault:
    finding: Finding
    word: str
    fixes: list[Fix]


def faults_in(context: Context, path: str, lines: range | None = None) -> list[Fault]:
    analyzer, snapshot = context.analyzer, context.snapshot
    context.control.checkpoint()
    return [
        Fault(finding, suspect.word, fixes(analyzer, snapshot, finding, suspect))
        for finding, suspect in list(analyzer.suspects(snapshot, path))
        if finding.code.startswith("undefined-") and (lines is None or finding.line in lines)
    ]
