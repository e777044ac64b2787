"""Run a job, check its proposal again, keep it, and apply it. Every front door goes through here.

A front door only says what the project looks like now (a `View`) and shows the outcome.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, TypeVar

from surehand import gate
from surehand.context import Context
from surehand.jobs.dispatch import run_job
from surehand.lint.analyzer import Analyzer
from surehand.workspace import journal
from surehand.workspace.control import Control
from surehand.workspace.outcome import Outcome, Refusal, Status, Stop
from surehand.workspace.settings import UserSettings
from surehand.workspace.snapshot import Snapshot

_KEPT_PROPOSALS = 20

T = TypeVar("T")


@dataclass(frozen=True)
class View:
    """A project as one front door sees it. It can be sent to another process."""

    root: Path
    settings: UserSettings
    buffers: Mapping[str, str] = field(default_factory=dict)
    scope: Path | None = None
    working_directory: Path | None = None

    def snapshot(self) -> Snapshot:
        """Return the project as it is now."""
        here = self.working_directory
        return Snapshot(self.root, self.buffers, scope=self.scope, working_directory=here)


class Proposals(Generic[T]):
    """The last few previews, by the id of their proposal, so that one can be applied later."""

    def __init__(self) -> None:
        self._kept: dict[str, T] = {}

    def keep(self, key: str, preview: T) -> None:
        self._kept[key] = preview
        if len(self._kept) > _KEPT_PROPOSALS:
            del self._kept[next(iter(self._kept))]

    def take(self, key: str) -> T:
        """Return a preview and forget it. Raises Refusal if there is none."""
        if key not in self._kept:
            raise Refusal("That proposal is unknown, or was applied already. Run the job again.")
        return self._kept.pop(key)


class Session:
    """It keeps the analysis warm from one job to the next, and is for one thread at a time.

    Every method returns an outcome. Only a cancel is raised.
    """

    def __init__(self) -> None:
        self._analyzer = Analyzer()

    def run(self, view: View, job: str, arguments: Mapping[str, Any], control: Control) -> Outcome:
        """Run a job. Nothing is written."""
        try:
            return run_job(job, self._context(view, control), arguments)
        except Stop as stop:
            return replace(stop.outcome, job=job)

    def recheck(self, view: View, outcome: Outcome, control: Control) -> Outcome:
        """Run a proposal's checks again if anything that its job read has changed since."""
        if outcome.proposal is None:
            return outcome
        try:
            fresh = gate.refresh(self._context(view, control), outcome.proposal)
        except Stop as stop:
            return outcome.stopped(stop)
        if fresh is outcome.proposal:
            return outcome
        return replace(outcome, proposal=fresh, checks=fresh.checks, unchecked=fresh.unchecked)

    def apply(self, view: View, outcome: Outcome, control: Control) -> Outcome:
        """Recheck a proposal, and write all of it to disk or none. An editor writes for itself."""
        outcome = self.recheck(view, outcome, control)
        if outcome.proposal is None:
            return outcome
        control.on_write()
        try:
            changes = outcome.proposal.changes
            journal.write(view.root.resolve(), outcome.job, changes, control.checkpoint)
        except Stop as stop:
            return outcome.stopped(stop)
        return replace(outcome, status="changed")

    def _context(self, view: View, control: Control) -> Context:
        if view.settings.python != self._analyzer.python:
            self._analyzer = Analyzer(view.settings.python)
        return Context(view.snapshot(), view.settings, self._analyzer, control)


def undo(root: Path, *, dry_run: bool = False, scope: Path | None = None) -> Outcome:
    """Take back the last edit that a session wrote. `data["files"]` names its files."""
    try:
        if notices := journal.recover(root):  # that was the last edit, so the one before it stays
            return Outcome("changed", " ".join(notices), job="undo", data={"files": []})
        record, passed_over = journal.undo(root, dry_run=dry_run, scope=scope)
    except Stop as stop:
        return replace(stop.outcome, job="undo", data={"files": []})
    notes = [f"The {each.title} was reverted already." for each in passed_over]
    notes.append(f"{'Would take' if dry_run else 'Took'} back the {record.title}.")
    status: Status = "proposed" if dry_run else "changed"
    return Outcome(status, " ".join(notes), job="undo", data={"files": record.paths})
