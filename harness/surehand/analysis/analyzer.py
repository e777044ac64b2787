"""The front of the analysis: findings for a file, and the fixes for a finding."""

from __future__ import annotations

from dataclasses import dataclass

from pyflakes import checker, messages

from surehand.analysis.syntax import parse_text
from surehand.workspace.edits import Edit
from surehand.workspace.outcome import Finding
from surehand.workspace.snapshot import Snapshot


@dataclass(frozen=True)
class Fix:
    title: str
    edits: tuple[Edit, ...]
    preferred: bool


class Analyzer:
    """Long-lived: it keeps summaries from one snapshot to the next. Not thread-safe."""

    def __init__(self, python: str | None = None) -> None:
        self.python = python

    def findings(self, snapshot: Snapshot, path: str) -> list[Finding]:
        document = snapshot.read(path)
        try:
            tree = parse_text(document.text)
        except SyntaxError as error:
            at = document.offset(error.lineno or 1, error.offset or 1)
            return [document.finding(at, at, "syntax-error", error.msg)]
        found = []
        for message in checker.Checker(tree, path).messages:
            if isinstance(message, messages.UndefinedName):
                (name,) = message.message_args
                at = document.ast_offset(message.lineno, message.col)
                text = f"`{name}` is not defined."
                found.append(document.finding(at, at + len(name), "undefined-name", text))
        return found
