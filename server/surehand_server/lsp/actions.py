"""The lightbulb. Listing runs no project code and asks no model."""

from __future__ import annotations

import keyword
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lsprotocol import types

from surehand import gate
from surehand.jobs import fix
from surehand.jobs.do.comment import request_in
from surehand.jobs.registry import JOBS
from surehand.jobs.registry.spec import Job
from surehand.jobs.shared.faults import faults_in
from surehand.syntax.words import word_at
from surehand.workspace.outcome import Proposal, Refusal, Stop
from surehand_server.lsp.buffers import Buffer
from surehand_server.lsp.delivery import fresh_edit
from surehand_server.lsp.diagnostics import diagnostic
from surehand_server.lsp.editor import Editor

FIX_ALL = "source.fixAll.surehand"
KINDS = ["quickfix", FIX_ALL, *(job.action.kind for job in JOBS.values() if job.action)]
_CLIENT_RUN = "surehand.client.run"
_KEPT_PROPOSALS = 50
_MOST_FAULTS = 10  # in one selection


class Actions:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._offered: dict[str, tuple[Path, Proposal]] = {}

    def offer(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        buffer = self._editor.buffers.get(params.text_document.uri)
        if buffer is None:
            return []
        only = [getattr(kind, "value", kind) for kind in params.context.only or ()]

        def wanted(kind: str) -> bool:
            return not only or any(f"{kind}.".startswith(f"{each}.") for each in only)

        self._forget_outdated()
        actions: list[types.CodeAction] = []
        try:
            if buffer.is_python and wanted("quickfix"):
                actions += self._quick_fixes(buffer, params.range)
            if buffer.is_python and wanted(FIX_ALL) and (only or actions):
                actions += self._fix_all(buffer)
        except Stop:  # the file cannot be analysed, and its diagnostic says why
            actions.clear()
        for job in JOBS.values():
            if job.action and wanted(job.action.kind):
                actions += self._job_action(job, buffer, params.range)
        return actions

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

    def _quick_fixes(self, buffer: Buffer, where: types.Range) -> Iterator[types.CodeAction]:
        context = self._editor.context(buffer.root)
        start, end = buffer.place(where.start), buffer.place(where.end)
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
        if "edit" in lazy:  # so that freshness is checked at the last moment
            action.data = proposal.id
            self._offered[proposal.id] = buffer.root, proposal
            if len(self._offered) > _KEPT_PROPOSALS:
                del self._offered[next(iter(self._offered))]
        else:
            action.edit = fresh_edit(self._editor, buffer.root, proposal.changes)
        return action

    def _job_action(self, job: Job, buffer: Buffer, where: types.Range) -> list[types.CodeAction]:
        assert job.action
        line, column = buffer.place(where.start)
        request = request_in(buffer.line(line))
        if not self._applies(job, buffer, line, column):
            return []
        ends = {"start": where.start, "end": where.end}
        arguments: dict[str, Any] = {"uri": buffer.uri, "range": ends}
        title = f"Surehand: {job.action.title}"
        if job.action.offered_on == "request comment":
            title, arguments["request"] = f"Surehand: {request}", request
        command = types.Command(title=title, command=job.command, arguments=[arguments])
        if self._editor.options.client_prompts:
            wrapped = {"command": job.command, "arguments": arguments}
            command = types.Command(title=title, command=_CLIENT_RUN, arguments=[wrapped])
        return [types.CodeAction(title=title, kind=job.action.kind, command=command)]

    def _applies(self, job: Job, buffer: Buffer, line: int, column: int) -> bool:
        assert job.action
        options = self._editor.options
        match job.action.offered_on:
            case "text":
                return options.offers_repair
            case "request comment":
                return request_in(buffer.line(line)) is not None
            case "python":
                return buffer.is_python
            case "name":
                return options.rename and name_at(buffer, line, column) is not None
            case "definition":
                return buffer.is_python and _is_in_definition(buffer, line)


def name_at(buffer: Buffer, line: int, column: int) -> tuple[int, int] | None:
    """Where in the line the name under the cursor is."""
    text = buffer.line(line)
    span = word_at(text, column - 1) if buffer.is_python else None
    return None if span is None or keyword.iskeyword(text[slice(*span)]) else span


def _is_in_definition(buffer: Buffer, line: int) -> bool:
    """By indentation alone, so that it also holds while the file does not parse."""
    indent = None
    for number in range(line, 0, -1):
        text = buffer.line(number)
        code = text.lstrip()
        if not code or code.startswith(("#", ")")):
            continue
        if indent is None or len(text) - len(code) < indent:
            if code.startswith(("def ", "async def ", "class ", "@")):
                return True
            indent = len(text) - len(code)
        if indent == 0:
            break
    return False
