"""The standard requests that run a job: rename, references, and the renaming of files."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from surehand.jobs.registry import JOBS
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import Outcome, Refusal, Stop
from surehand_server.lsp import delivery
from surehand_server.lsp.answers import Answer, as_json, told
from surehand_server.lsp.commands import Commands
from surehand_server.lsp.cursor import Cursor
from surehand_server.lsp.editor import Editor, path_of
from surehand_server.lsp.progress import reporting

_Ask = Callable[[Answer], Awaitable[Mapping[str, Any] | None]]

MOVABLE = types.FileOperationRegistrationOptions(
    filters=[
        types.FileOperationFilter(types.FileOperationPattern(glob, matches), scheme="file")
        for glob, matches in (
            ("**/*.py", types.FileOperationPatternKind.File),
            ("**", types.FileOperationPatternKind.Folder),
        )
    ]
)


class Symbols:
    def __init__(self, editor: Editor, commands: Commands) -> None:
        self._editor, self._commands = editor, commands

    def prepare_rename(self, params: types.PrepareRenameParams) -> types.Range | None:
        uri, at = params.text_document.uri, params.position
        if not self._editor.buffer(uri) or not self._editor.options.rename:
            return None
        cursor = Cursor.at(self._editor, uri, types.Range(at, at))
        if (span := cursor.name_span) is None:
            return None
        has_bom, position = cursor.buffer.has_bom, self._editor.units.position
        return types.Range(*(position(at.line + 1, cursor.line[:end], has_bom) for end in span))

    async def rename(self, params: types.RenameParams) -> types.WorkspaceEdit | None:
        """Our own clients get the outcome of a refusal too, and settle its doubts as a job."""
        if not self._editor.options.rename:
            return None
        given = _at(params.text_document.uri, params.position) | {"newName": params.new_name}
        ask = None if self._editor.is_ours else self._ask
        answer = await self._settled("rename", given, params.work_done_token, ask)
        if not answer.outcome.proposal or not answer.root:
            if self._editor.is_ours:
                self._announce(answer)
            raise Refusal(told(answer.outcome))
        changes = answer.outcome.proposal.changes
        with delivery.handing_over(self._editor, answer.root, changes) as edit:
            self._announce(answer, edit)
            return edit

    async def references(self, params: types.ReferenceParams) -> list[types.Location] | None:
        """A place that only may be a use is left out, since the answer has no room to say so."""
        uri, at = params.text_document.uri, params.position
        if not self._editor.options.references:
            return None
        if Cursor.at(self._editor, uri, types.Range(at, at)).name_span is None:
            return None
        answer = await self._settled("references", _at(uri, at), params.work_done_token, None)
        if answer.outcome.status != "answered" or not answer.root:
            return None
        rows = zip(answer.outcome.findings, answer.outcome.data["references"], strict=True)
        return [
            self._editor.location(answer.root, each)
            for each, row in rows
            if row["certainty"] != "possible"
            if params.context.include_declaration or not row["defines"]
        ]

    async def will_rename_files(
        self, params: types.RenameFilesParams
    ) -> types.WorkspaceEdit | None:
        """Return the edits that make the imports follow. The editor moves the files itself."""
        moves = {_real(each.old_uri): _real(each.new_uri) for each in params.files}
        own, self._editor.own_moves = (
            self._editor.own_moves,
            self._editor.own_moves - {*moves.items()},
        )
        moves = {old: new for old, new in moves.items() if (old, new) not in own and _is_code(old)}
        if not moves or not self._editor.options.rename_files:
            return None
        root, _ = self._editor.locate(next(iter(moves)).as_uri())
        try:
            answer = await self._settled(
                "move", _move_arguments(self._editor, root, moves), None, self._ask
            )
            if proposal := answer.outcome.proposal:
                changes = _less_the_moves(root, proposal.changes, moves)
                if not changes:
                    return None
                with delivery.handing_over(self._editor, root, changes) as edit:
                    self._announce(answer, edit)
                    return edit
            outcome = answer.outcome
        except Stop as stop:
            outcome = stop.outcome
        names = ", ".join(old.name for old in moves)
        summary = (
            f"No import follows the move of {names}, so undo it or mend them. {outcome.summary}"
        )
        self._announce(Answer(replace(outcome, job="move", summary=summary, choices=()), root))
        return None

    async def _settled(
        self, name: str, given: Mapping[str, Any], token: Any, ask: _Ask | None
    ) -> Answer:
        """Run a job until it has no question left that the user answers."""
        while True:
            with reporting(self._editor, f"Surehand: {name}", token) as report:
                answer = await self._commands.run(JOBS[name], given, report)
                answer = await self._commands.rechecked(answer, report)
            if not (ask and answer.outcome.choices and not answer.outcome.proposal):
                return answer
            if not (chosen := await ask(answer)):
                return answer
            given, token = {**given, **chosen}, None  # a token that has ended is spent

    async def _ask(self, answer: Answer) -> Mapping[str, Any] | None:
        """Put an outcome's choices to the user, and return the arguments that they choose."""
        server, choices = self._editor.server, answer.outcome.choices
        with contextlib.suppress(JsonRpcException):
            if self._editor.is_ours:
                asked = as_json(self._editor, answer)
                chosen = await server.protocol.send_request_async("surehand/ask", asked)
                return chosen if isinstance(chosen, dict) else None
            if self._editor.supports("window.show_message") is not None:
                actions = [types.MessageActionItem(title=each.label) for each in choices]
                question = types.ShowMessageRequestParams(
                    type=types.MessageType.Warning, message=told(answer.outcome), actions=actions
                )
                if picked := await server.window_show_message_request_async(question):
                    return {each.label: each.arguments for each in choices}.get(picked.title)
        return None

    def _announce(self, answer: Answer, edit: types.WorkspaceEdit | None = None) -> None:
        if self._editor.is_ours:
            self._editor.server.protocol.notify(
                "surehand/outcome", as_json(self._editor, answer, edit)
            )
        else:
            self._editor.show(told(answer.outcome), _level(answer.outcome))


def _level(outcome: Outcome) -> types.MessageType:
    is_whole = outcome.proposal and not outcome.unchecked
    return types.MessageType.Info if is_whole else types.MessageType.Warning


def _at(uri: str, position: types.Position) -> dict[str, Any]:
    cursor = {"line": position.line, "character": position.character}
    return {"uri": uri, "range": {"start": cursor, "end": cursor}}


def _real(uri: str) -> Path:
    """Resolve links in the folder only, since moving a link leaves its target where it is."""
    path = Path(path_of(uri) or os.devnull)
    return path.parent.resolve() / path.name


def _is_code(path: Path) -> bool:
    if path.is_symlink():
        return False
    return any(path.rglob("*.py")) if path.is_dir() else path.suffix == ".py"


def _move_arguments(editor: Editor, root: Path, moves: Mapping[Path, Path]) -> dict[str, Any]:
    if not all(path.is_relative_to(root) for move in moves.items() for path in move):
        raise Refusal("It leaves the project.")
    to = next(iter(moves.values()))
    if len(moves) > 1:
        to = to.parent
        if any(new != to / old.name for old, new in moves.items()):
            raise Refusal("The files go to different folders. Move them one at a time.")
    targets = [old.relative_to(root).as_posix() for old in moves]
    return {"uri": editor.uri_of(root), "targets": targets, "to": to.relative_to(root).as_posix()}


def _less_the_moves(
    root: Path, changes: Sequence[FileChange], moves: Mapping[Path, Path]
) -> list[FileChange]:
    """Return the changes as they must be made before the editor moves the files."""

    def destination(path: str) -> Path | None:
        file = root / path
        found = (
            new / file.relative_to(old) for old, new in moves.items() if file.is_relative_to(old)
        )
        return next(found, None)

    rest = []
    for change in changes:
        if wanted := destination(change.before.path):
            if not change.moves_to or root / change.moves_to != wanted:
                raise Refusal(f"Surehand cannot follow {change.before.path} there.")
            change = replace(change, moves_to=None)
        elif change.creates and any((root / change.path).is_relative_to(n) for n in moves.values()):
            raise Refusal(f"It needs a new file, {change.path}. Use the move job instead.")
        if not change.is_empty:
            rest.append(change)
    return rest
