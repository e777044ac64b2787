"""`workspace/executeCommand`: from a command's object to a job, and from its outcome to an edit."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from lsprotocol import types

from surehand import gate
from surehand.jobs.registry import JOBS
from surehand.jobs.registry.spec import Job
from surehand.workspace.outcome import Failure, Outcome, Question, Refusal, Stop
from surehand.workspace.snapshot import Snapshot
from surehand_server.lsp import delivery
from surehand_server.lsp.buffers import Buffer
from surehand_server.lsp.editor import Editor
from surehand_server.lsp.pool import Pool
from surehand_server.lsp.progress import reporting

APPLY = "surehand.apply"
BY_COMMAND = {job.command: job for job in JOBS.values()}

_COMMON_KEYS = {"uri": str, "range": dict, "dryRun": bool, "scope": str}
_KEPT_PROPOSALS = 20
_SHOWN_LINES = 10
_MESSAGE_TYPES = {"failed": types.MessageType.Error, "refused": types.MessageType.Warning}
# LSP cannot ask for free text, so an editor with no client of ours is told the way round.
_BY_COMMENT = {"newName": "rename OLD to NEW", "request": "add a function that ..."}


@dataclass(frozen=True)
class Answer:
    outcome: Outcome
    root: Path | None = None
    scope: Path | None = None


class Commands:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._proposed: dict[str, Answer] = {}
        self.pool = Pool()

    async def execute(self, params: types.ExecuteCommandParams) -> dict[str, Any]:
        job = BY_COMMAND.get(params.command)
        given: Any = (params.arguments or [{}])[0]
        name = job.name if job else "apply"
        answer, edit = Answer(Outcome("failed", "", job=name)), None
        try:
            _validate(params.command, given)
            with reporting(self._editor, f"Surehand: {name}", params.work_done_token) as report:
                answer = await self.run(job, given, report) if job else self._recall(given)
                answer = await self.rechecked(answer, report)
                if (proposal := answer.outcome.proposal) and answer.root:
                    if given.get("dryRun") or (job and answer.outcome.is_preview):
                        edit = delivery.fresh_edit(self._editor, answer.root, proposal.changes)
                        self._remember(proposal.id, answer)
                    else:
                        label = f"Surehand: {answer.outcome.job}"
                        await delivery.deliver(self._editor, answer.root, proposal.changes, label)
                        answer = replace(answer, outcome=replace(answer.outcome, status="changed"))
        except Stop as stop:
            answer = replace(answer, outcome=_instead(answer.outcome, stop.outcome))
        if not self._editor.options.client_prompts:
            kind = _MESSAGE_TYPES.get(answer.outcome.status, types.MessageType.Info)
            self._editor.show(told(answer.outcome), kind)
        root = answer.root and self._editor.uri_of(answer.root)
        return answer.outcome.to_json() | {"root": root, "edit": edit}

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
        scope = Path(given["scope"]) if given.get("scope") else None
        outcome = await self._order(
            Answer(Outcome("failed", ""), root, scope), job.name, arguments, report
        )
        return Answer(replace(outcome, job=outcome.job or job.name), root, scope)

    async def rechecked(self, answer: Answer, report: Callable[[str], None]) -> Answer:
        """If another file that the job read has changed since, the checks run again."""
        outcome, root = answer.outcome, answer.root
        if not outcome.proposal or not root:
            return answer
        now = Snapshot(root, self._editor.texts(root))
        if await asyncio.to_thread(gate.is_current, now, outcome.proposal):  # it may walk the disk
            return answer
        report("Checking again: the project has changed")
        again = await self._order(answer, outcome.job, {}, report)
        if again.proposal:
            again = replace(outcome, proposal=again.proposal, checks=again.checks)
        return replace(answer, outcome=_instead(outcome, again))

    async def _order(
        self, so_far: Answer, job: str, arguments: Mapping[str, Any], report: Callable[[str], None]
    ) -> Outcome:
        from surehand_server.lsp.worker import Order

        assert so_far.root
        texts, settings = self._editor.texts(so_far.root), self._editor.options.user
        proposal = so_far.outcome.proposal
        order = Order(so_far.root, texts, so_far.scope, settings, job, arguments, proposal)
        return await self.pool.run(order, report)

    def _from_editor(
        self, job: Job, given: Mapping[str, Any], root: Path, path: str
    ) -> dict[str, Any]:
        is_file = given["uri"] in self._editor.buffers or not os.path.isdir(root / path)
        values = {"path": path, "position": path if is_file else None, "selection": None}
        if given.get("range") and is_file:
            buffer = self._editor.buffers.get(given["uri"])
            if buffer is None:
                buffer = Buffer(given["uri"], root, path, self._editor.units)
                buffer.replace(Snapshot(root).read(path).text)
            start, end = ("{}:{}".format(*buffer.place(each)) for each in _ends(given["range"]))
            values |= {"position": f"{path}:{start}", "selection": f"{start}-{end}"}
        return {
            each.key: [value] if each.kind == "texts" else value
            for each in job.parameters
            if (value := values.get(each.from_editor or "")) and (is_file or each.kind == "texts")
        }

    def _remember(self, key: str, answer: Answer) -> None:
        self._proposed[key] = answer
        if len(self._proposed) > _KEPT_PROPOSALS:
            del self._proposed[next(iter(self._proposed))]

    def _recall(self, given: Mapping[str, Any]) -> Answer:
        if (answer := self._proposed.pop(str(given.get("proposal")), None)) is None:
            raise Refusal("That proposal is unknown, or was applied already. Run the job again.")
        return answer


def told(outcome: Outcome) -> str:
    """An outcome as one message, for an editor that shows nothing else of it."""
    places = [
        f"{each.path}:{each.line}: {each.message} | {each.source_line.strip()}"
        for each in outcome.findings[:_SHOWN_LINES]
    ]
    choices = [f"- {each.label}: {each.reason}" for each in outcome.choices[:_SHOWN_LINES]]
    checks = ", ".join(check.name for check in outcome.checks) if outcome.proposal else ""
    return "\n".join([outcome.summary + (checks and f" Checked: {checks}."), *places, *choices])


def _instead(first: Outcome, then: Outcome) -> Outcome:
    return replace(then, job=first.job, model_calls=first.model_calls)


def _validate(command: str, given: object) -> None:
    if command != APPLY and command not in BY_COMMAND:
        raise Failure(f"There is no command {command}.")
    if not isinstance(given, dict):
        raise Failure(f"{command} takes one object.")
    for key, kind in _COMMON_KEYS.items():
        if given.get(key) is not None and not isinstance(given[key], kind):
            raise Failure(f"`{key}` has the wrong type.")
        if kind is str and "\0" in unquote(given.get(key) or ""):
            raise Failure(f"`{key}` holds a null character.")


def _ends(where: Mapping[str, Any]) -> list[types.Position]:
    try:
        return [types.Position(**where[side]) for side in ("start", "end")]
    except (KeyError, TypeError, ValueError) as error:
        raise Failure("`range` must have a `start` and an `end` position.") from error
