"""Carry out one tool call. Calls take turns, on one session that stays warm between them."""

from __future__ import annotations

import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

from surehand.session import Proposals, Session, View, undo
from surehand.workspace import journal
from surehand.workspace.control import Control
from surehand.workspace.outcome import Failure, Outcome, Stop
from surehand.workspace.settings import unknown
from surehand_server.mcp.tools import BY_TOOL


class Calls:
    def __init__(self, view: View) -> None:
        self._view = view
        self._session = Session()
        self._previews = Proposals[tuple[View, Outcome]]()
        self._turn = threading.Lock()

    def call(self, tool: str, arguments: dict[str, Any], control: Control) -> Outcome:
        """Raises Cancelled, after which every file is as it was."""
        with self._turn:
            control.checkpoint()
            try:
                return self._call(tool, dict(arguments), control)
            except Stop as stop:
                return replace(stop.outcome, job=BY_TOOL[tool].name if tool in BY_TOOL else tool)

    def _call(self, tool: str, arguments: dict[str, Any], control: Control) -> Outcome:
        dry_run = arguments.pop("dryRun", None)
        if not isinstance(dry_run, bool | None):
            raise Failure("`dryRun` must be true or false.")
        if tool == "undo":
            if arguments:
                raise Failure(unknown("argument", next(iter(arguments)), ["dryRun"]))
            return undo(self._view.root, dry_run=bool(dry_run), scope=self._view.scope)
        notices = journal.recover(self._view.root)
        if tool == "apply":
            view, outcome = self._previews.take(str(arguments.get("proposal")))
        elif tool in BY_TOOL:
            view = self._narrowed(arguments.pop("scope", None))
            outcome = self._session.run(view, BY_TOOL[tool].name, arguments, control)
        else:
            raise Failure(unknown("tool", tool, [*BY_TOOL, "apply", "undo"]))
        if outcome.proposal and (dry_run or (outcome.is_preview and tool != "apply")):
            self._previews.keep(outcome.proposal.id, (view, outcome))
        else:
            outcome = self._session.apply(view, outcome, control)
        return replace(outcome, summary=" ".join([*notices, outcome.summary]))

    def _narrowed(self, scope: object) -> View:
        """A call may narrow the fence that the server was started with, but never widen it."""
        if scope is None or scope == "":
            return self._view
        if not isinstance(scope, str) or "\0" in scope:
            raise Failure("`scope` must be a folder's path.")
        folder = Path(self._view.snapshot().locate(scope))
        if not (self._view.root / folder).is_dir():
            raise Failure(f"The scope {scope} is not a folder.")
        return replace(self._view, scope=folder)
