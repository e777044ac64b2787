"""Get a proposal into the editor. Editors do not guard edits, so freshness is checked here."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from surehand import gate
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import Failure, Refusal
from surehand_server.lsp.editor import Editor

_LAST_WORD_SECONDS = 0.5
_Operation = types.TextDocumentEdit | types.CreateFile | types.RenameFile | types.DeleteFile


def fresh_edit(editor: Editor, root: Path, changes: Sequence[FileChange]) -> types.WorkspaceEdit:
    """Raises Refusal if a file is not as the job read it. Send it before any `await`."""
    gate.require_fresh(editor.context(root).snapshot, changes)
    buffers, operations = editor.open_in(root), list[_Operation]()
    for change in changes:
        buffer = buffers.get(change.path)
        uri = buffer.uri if buffer else editor.uri_of(root, change.path)
        has_bom = bool(buffer and buffer.has_bom)
        edits = [
            types.TextEdit(
                range=editor.units.range(change.before, edit.start, edit.end, has_bom),
                new_text=edit.text,
            )
            for edit in change.edits
        ]
        if change.creates:
            operations.append(types.CreateFile(uri=uri))
        document = types.OptionalVersionedTextDocumentIdentifier(
            uri=uri, version=buffer.version if buffer else None
        )
        operations.append(types.TextDocumentEdit(text_document=document, edits=edits))
    is_modern = editor.supports("workspace.workspace_edit.document_changes") or _can_create(editor)
    if is_modern or any(change.creates for change in changes):
        return types.WorkspaceEdit(document_changes=operations)
    return types.WorkspaceEdit(
        changes={
            each.text_document.uri: [e for e in each.edits if isinstance(e, types.TextEdit)]
            for each in operations
            if isinstance(each, types.TextDocumentEdit)
        }
    )


async def deliver(editor: Editor, root: Path, changes: Sequence[FileChange], label: str) -> None:
    """Raises Stop unless the editor has taken the edit."""
    gate.require_fresh(editor.context(root).snapshot, changes)
    ours = [] if _can_create(editor) else [change for change in changes if change.creates]
    with _created(root, ours):
        if theirs := [change for change in changes if change not in ours]:
            params = types.ApplyWorkspaceEditParams(fresh_edit(editor, root, theirs), label)
            try:
                answer = await _answer_to(editor, params)
            except JsonRpcException as error:
                raise Failure(f"The editor cannot apply edits: {error.message}") from error
            if not answer.applied:
                reason = f": {answer.failure_reason}" if answer.failure_reason else "."
                raise Refusal(f"The editor declined the edit{reason}")


async def _answer_to(
    editor: Editor, params: types.ApplyWorkspaceEditParams
) -> types.ApplyWorkspaceEditResult:
    """A cancel cannot call back an edit that is sent, so wait a moment for the answer."""
    answer = asyncio.wrap_future(editor.server.workspace_apply_edit(params))
    try:
        return await asyncio.shield(answer)
    except asyncio.CancelledError:
        if not (await asyncio.wait([answer], timeout=_LAST_WORD_SECONDS))[0]:
            raise
        return answer.result()


def _can_create(editor: Editor) -> bool:
    operations = editor.supports("workspace.workspace_edit.resource_operations") or ()
    return types.ResourceOperationKind.Create in operations


@contextlib.contextmanager
def _created(root: Path, changes: Sequence[FileChange]) -> Iterator[None]:
    """For an editor that cannot create files. They go again if the rest of the edit fails."""
    with contextlib.ExitStack() as undo:
        for change in changes:
            file = root / change.path
            try:
                for folder in reversed([up for up in file.parents if not up.exists()]):
                    folder.mkdir()
                    undo.callback(_remove_if_empty, folder)
                with file.open("xb") as stream:
                    undo.callback(file.unlink, missing_ok=True)
                    stream.write(change.after.encode())
            except OSError as error:
                raise Failure(f"{change.path} cannot be created: {error.strerror}.") from error
        yield
        undo.pop_all()


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()
