"""The lightbulb. Listing runs no project code and asks no model."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from lsprotocol import types

from surehand import gate
from surehand.jobs import fix
from surehand.jobs.do.comment import request_in
from surehand.jobs.registry import JOBS
from surehand.jobs.registry.spec import Job
from surehand.jobs.shared.faults import faults_in
from surehand.workspace.outcome import Outcome, Proposal, Refusal, Stop
from surehand_server.lsp.answers import Answer
from surehand_server.lsp.buffers import Buffer
from surehand_server.lsp.commands import APPLY, Commands
from surehand_server.lsp.cursor import Cursor
from surehand_server.lsp.delivery import fresh_edit
from surehand_server.lsp.diagnostics import diagnostic
from surehand_server.lsp.editor import Editor

FIX_ALL = "source.fixAll.surehand"
KINDS = ["quickfix", FIX_ALL, *(job.action.kind for job in JOBS.values() if job.action)]
_CLIENT_RUN = "surehand.client.run"
_KEPT_PROPOSALS = 50
_MOST_FAULTS = 10  # in one selection
_LONG_MENU = 6  # jobs
# These fit anywhere, and our own clients have them in another menu too.
_FIRST_TO_GIVE_WAY = ("check", "repair", "add", "review")


class Actions:
    def __init__(self, editor: Editor, commands: Commands) -> None:
        self._editor, self._commands = editor, commands
        self._offered: dict[str, tuple[Path, Proposal]] = {}

    @property
    def takes_literals(self) -> bool:
        """If not, the client understands only bare commands."""
        return bool(self._editor.supports("text_document.code_action.code_action_literal_support"))

    def offer(self, params: types.CodeActionParams) -> list[types.CodeAction] | list[types.Command]:
        uri = params.text_document.uri
        if not self._editor.buffer(uri):
            return []
        cursor = Cursor.at(self._editor, uri, params.range)
        only = [getattr(kind, "value", kind) for kind in params.context.only or ()]

        def wanted(kind: str) -> bool:
            return not only or any(f"{kind}.".startswith(f"{each}.") for each in only)

        self._forget_outdated()
        actions: list[types.CodeAction] = []
        try:
            if cursor.buffer.is_python and wanted("quickfix"):
                actions += self._quick_fixes(cursor)
            if cursor.buffer.is_python and wanted(FIX_ALL) and (only or actions):
                actions += self._fix_all(cursor.buffer)
        except Stop:  # the file cannot be analysed, and its diagnostic says why
            actions.clear()
        jobs = (job for job in JOBS.values() if job.action and wanted(job.action.kind))
        fitting = [job for job in jobs if self._applies(job, cursor)]
        for name in _FIRST_TO_GIVE_WAY:
            if self._editor.is_ours and not only and len(fitting) > _LONG_MENU:
                fitting = [job for job in fitting if job.name != name]
        actions += (each for job in fitting for each in self._job_actions(job, cursor, params))
        return actions if self.takes_literals else [a.command for a in actions if a.command]

    def resolve(self, action: types.CodeAction) -> types.CodeAction:
        """Raises Refusal if the fix no longer fits, or no longer passes its checks."""
        if isinstance(action.data, str):
            if action.data not in self._offered:
                raise Refusal("That fix is out of date. Open the menu again.")
            root, proposal = self._offered[action.data]
            proposal = gate.refresh(self._editor.context(root), proposal)
            action.edit = fresh_edit(self._editor, root, proposal.changes)
        return action

    def _forget_outdated(self) -> None:
        """Each fix holds two versions of its file."""
        roots = {root for root, _ in self._offered.values()}
        snapshots = {root: self._editor.context(root).snapshot for root in roots}
        self._offered = {
            key: (root, proposal)
            for key, (root, proposal) in self._offered.items()
            if not gate.stale_files(snapshots[root], proposal.changes)
        }

    def _quick_fixes(self, cursor: Cursor) -> Iterator[types.CodeAction]:
        buffer, start, end = cursor.buffer, cursor.start, cursor.end
        context = self._editor.context(buffer.root)
        faults = faults_in(context, buffer.path, range(start[0], end[0] + 1))
        touched = [
            each
            for each in faults
            if (each.finding.line, each.finding.column) <= end
            and start <= (each.finding.end_line, each.finding.end_column)
        ]
        for fault in (touched or faults)[:_MOST_FAULTS]:
            for each in fault.fixes:
                try:
                    proposal = fix.propose(context, [(fault, each)])
                except Refusal:
                    continue
                action = self._with_edit(each.title, "quickfix", buffer, proposal)
                action.is_preferred = each.preferred
                action.diagnostics = [diagnostic(buffer, fault.finding)]
                yield action

    def _fix_all(self, buffer: Buffer) -> Iterator[types.CodeAction]:
        context = self._editor.context(buffer.root)
        if chosen := fix.clear_fixes(context, faults_in(context, buffer.path)):
            title = "Surehand: Fix every name that has one clear fix"
            yield self._with_edit(title, FIX_ALL, buffer, fix.propose(context, chosen))

    def _with_edit(
        self, title: str, kind: str, buffer: Buffer, proposal: Proposal
    ) -> types.CodeAction:
        action = types.CodeAction(title=title, kind=kind)
        lazy = self._editor.supports("text_document.code_action.resolve_support.properties") or ()
        if not self.takes_literals:
            outcome = Outcome.offering(proposal, f"{title}.")
            self._commands.remember(Answer(replace(outcome, job="fix"), buffer.root))
            action.command = types.Command(title, APPLY, arguments=[{"proposal": proposal.id}])
        elif "edit" in lazy:  # so that freshness is checked at the last moment
            action.data = proposal.id
            self._offered[proposal.id] = buffer.root, proposal
            if len(self._offered) > _KEPT_PROPOSALS:
                del self._offered[next(iter(self._offered))]
        else:
            action.edit = fresh_edit(self._editor, buffer.root, proposal.changes)
        return action

    def _job_actions(
        self, job: Job, cursor: Cursor, params: types.CodeActionParams
    ) -> Iterator[types.CodeAction]:
        assert job.action
        variants: dict[str, dict[str, Any]] = {job.action.title: {}}
        if job.action.offered_on == "request comment":
            request = request_in(cursor.line) or ""
            variants = {request: {"request": request}}
        elif job.name == "extract":
            variants = {"Extract a variable": {"variable": True}} if cursor.expression else {}
            variants["Extract a function"] = {}
        ends = {"start": params.range.start, "end": params.range.end}
        for label, more in variants.items():
            title, name = f"Surehand: {label}", job.command
            arguments = {"uri": params.text_document.uri, "range": ends, **more}
            if self._editor.options.client_prompts:
                name, arguments = _CLIENT_RUN, {"command": name, "arguments": arguments}
            command = types.Command(title=title, command=name, arguments=[arguments])
            yield types.CodeAction(title=title, kind=job.action.kind, command=command)

    def _applies(self, job: Job, cursor: Cursor) -> bool:
        assert job.action
        options, where = self._editor.options, job.action.offered_on
        if job.uses_model and where in ("text", "definition") and not options.offers_model_edits:
            return False
        return (options.rename or job.name != "rename") and cursor.is_on(where)
