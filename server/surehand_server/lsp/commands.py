"""`workspace/executeCommand`: from a command's object to a job, and from its outcome to an edit."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from lsprotocol import types

from surehand import gate
from surehand.jobs.registry import JOBS
from surehand.jobs.registry.spec import Job
from surehand.session import Proposals, View
from surehand.workspace.outcome import Failure, Outcome, Question, Stop
from surehand_server.lsp import delivery
from surehand_server.lsp.answers import Answer, as_json, told
from surehand_server.lsp.cursor import Cursor
from surehand_server.lsp.editor import Editor
from surehand_server.lsp.findings import StandingFindings
from surehand_server.lsp.pool import Pool
from surehand_server.lsp.progress import reporting

APPLY = "surehand.apply"
BY_COMMAND = {job.command: job for job in JOBS.values()}

_COMMON_KEYS = {"uri": str, "range": dict, "dryRun": bool, "scope": str}
_MESSAGE_TYPES = {"failed": types.MessageType.Error, "refused": types.MessageType.Warning}
# LSP cannot ask for free text, so an editor with no client of ours is told the way round.
_BY_COMMENT = {
    "newName": "rename OLD to NEW",
    "request": "add a function that ...",
    "to": "move NAME to FILE",
}


class Commands:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._proposed = Proposals[Answer]()
        self.pool = Pool()
        self.standing = StandingFindings(editor, self._quietly)

    async def execute(self, params: types.ExecuteCommandParams) -> dict[str, Any]:
        job = BY_COMMAND.get(params.command)
        given: Any = (params.arguments or [{}])[0]
        name = job.name if job else "apply"
        answer, edit = Answer(Outcome("failed", "", job=name)), None
        try:
            validate(params.command, given)
            with reporting(self._editor, f"Surehand: {name}", params.work_done_token) as report:
                if job:
                    answer = await self.run(job, given, report)
                else:
                    answer = self._proposed.take(str(given.get("proposal")))
                answer = await self.rechecked(answer, report)
                if (proposal := answer.outcome.proposal) and answer.root:
                    if given.get("dryRun") or (job and answer.outcome.is_preview):
                        edit = delivery.fresh_edit(self._editor, answer.root, proposal.changes)
                        self.remember(answer)
                    else:
                        label = f"Surehand: {answer.outcome.job}"
                        await delivery.deliver(self._editor, answer.root, proposal.changes, label)
                        answer = replace(answer, outcome=replace(answer.outcome, status="changed"))
                elif answer.outcome.draft and answer.root:
                    edit = delivery.workspace_edit(self._editor, answer.root, answer.outcome.draft)
        except Stop as stop:
            answer = replace(answer, outcome=answer.outcome.stopped(stop))
        if not self._editor.options.client_prompts:
            kind = _MESSAGE_TYPES.get(answer.outcome.status, types.MessageType.Info)
            self._editor.show(told(answer.outcome), kind)
        self.standing.record(answer)
        return as_json(self._editor, answer, edit)

    async def run(
        self, job: Job, given: Mapping[str, Any], report: Callable[[str], None]
    ) -> Answer:
        root, path = self._editor.locate(given.get("uri"))
        arguments = {key: value for key, value in given.items() if key not in _COMMON_KEYS}
        if given.get("uri") and not (self._editor.options.client_prompts and path == "."):
            arguments = self._from_editor(job, given, root, path) | arguments
        for parameter in job.parameters:
            if parameter.required and parameter.key in _BY_COMMENT.keys() - arguments.keys():
                raise Question(
                    f"`{job.name}` needs `{parameter.key}`: {parameter.help}. In any editor, write "
                    f"`# surehand: {_BY_COMMENT[parameter.key]}` and run the code action there."
                )
        if job.name == "signature" and given.get("range") and arguments.keys() == {"target"}:
            raise Question(
                "Say what should change. In any editor, write `# surehand: add a parameter "
                "NAME=VALUE to FUNCTION` and run the code action there."
            )
        scope = Path(given["scope"]) if given.get("scope") else None
        outcome = await self._order(self._view(root, scope), job.name, arguments, report)
        outcome = replace(outcome, job=outcome.job or job.name)
        return Answer(outcome, root, scope, job.name, arguments)

    async def rechecked(self, answer: Answer, report: Callable[[str], None]) -> Answer:
        """If another file that the job read has changed since, the checks run again."""
        outcome = answer.outcome
        if not outcome.proposal or not answer.root:
            return answer
        now = self._view(answer.root).snapshot()
        if await asyncio.to_thread(gate.is_current, now, outcome.proposal):  # it may walk the disk
            return answer
        report("Checking again: the project has changed")
        view = self._view(answer.root, answer.scope)
        again = await self._order(view, outcome.job, {}, report, outcome)
        return replace(answer, outcome=replace(again, job=outcome.job))

    def remember(self, answer: Answer) -> None:
        """Keep the answer's proposal for `surehand.apply`."""
        assert answer.outcome.proposal
        self._proposed.keep(answer.outcome.proposal.id, answer)

    def _view(self, root: Path, scope: Path | None = None) -> View:
        return View(root, self._editor.settings(root), self._editor.texts(root), scope)

    async def _quietly(self, root: Path, job: str, arguments: Mapping[str, Any]) -> Outcome:
        return await self._order(self._view(root), job, arguments, lambda _: None)

    async def _order(
        self,
        view: View,
        job: str,
        arguments: Mapping[str, Any],
        report: Callable[[str], None],
        to_recheck: Outcome | None = None,
    ) -> Outcome:
        from surehand_server.lsp.worker import Order

        return await self.pool.run(Order(view, job, arguments, to_recheck), report)

    def _from_editor(
        self, job: Job, given: Mapping[str, Any], root: Path, path: str
    ) -> dict[str, Any]:
        is_file = self._editor.buffer(given["uri"]) or not os.path.isdir(root / path)
        values = {"path": path, "position": path if is_file else None, "selection": None}
        if given.get("range") and is_file:
            cursor = Cursor.at(self._editor, given["uri"], given["range"])
            start, end = ("{}:{}".format(*each) for each in (cursor.start, cursor.end))
            values |= {"position": f"{path}:{start}", "selection": f"{start}-{end}"}
            if job.action and job.action.offered_on == "selection":
                # A client that cannot ask for a name gets one that the user can then rename.
                return {"target": cursor.selected, "name": "extracted"}
        return {
            each.key: [value] if each.kind == "texts" else value
            for each in job.parameters
            if (value := values.get(each.from_editor or "")) and (is_file or each.kind == "texts")
        }


def validate(command: str, given: object) -> None:
    if command != APPLY and command not in BY_COMMAND:
        raise Failure(f"There is no command {command}.")
    if not isinstance(given, dict):
        raise Failure(f"{command} takes one object.")
    for key, kind in _COMMON_KEYS.items():
        if given.get(key) is not None and not isinstance(given[key], kind):
            raise Failure(f"`{key}` has the wrong type.")
        if kind is str and "\0" in unquote(given.get(key) or ""):
            raise Failure(f"`{key}` holds a null character.")
