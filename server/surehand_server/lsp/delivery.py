"""Get a proposal into the editor. Editors do not guard edits, so freshness is checked here."""

from __future__ import annotations

import asyncio
import contextlib
import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from surehand import gate
from surehand.workspace.document import Document
from surehand.workspace.edits import FileChange
from surehand.workspace.notebook import BadNotebook, encode, is_notebook
from surehand.workspace.outcome import Failure, Refusal
from surehand_server.lsp.buffers import Buffer
from surehand_server.lsp.editor import Editor
from surehand_server.lsp.notebooks import Notebook

_LAST_WORD_SECONDS = 0.5
_Operation = types.TextDocumentEdit | types.CreateFile | types.RenameFile | types.DeleteFile


def fresh_edit(editor: Editor, root: Path, changes: Sequence[FileChange]) -> types.WorkspaceEdit:
    """Raises Refusal if a file is not as the job read it. Send it before any `await`."""
    gate.require_fresh(editor.context(root).snapshot, changes)
    return workspace_edit(editor, root, changes)


def workspace_edit(
    editor: Editor, root: Path, changes: Sequence[FileChange]
) -> types.WorkspaceEdit:
    """Files are created and moved first, so that an editor can undo all text edits as one."""
    buffers = editor.open_in(root)
    first, edited, last = list[_Operation](), list[types.TextDocumentEdit](), list[_Operation]()
    for change in changes:
        buffer = None if change.creates else buffers.get(change.before.path)
        uri = buffer.uri if buffer else editor.uri_of(root, change.before.path)
        version = buffer.version if buffer else None
        if change.deletes:
            last.append(types.DeleteFile(uri=uri))
            continue
        if change.creates:
            first.append(types.CreateFile(uri=uri))
        elif change.moves_to:
            old, uri, version = uri, editor.uri_of(root, change.moves_to), None
            first.append(types.RenameFile(old_uri=old, new_uri=uri))
        if not change.edits:
            continue
        if isinstance(buffer, Notebook):
            edited += (_text_edit(editor, c.uri, c.version, e) for c, e in buffer.split(change))
            continue
        if is_notebook(change.path):
            change = _as_json_change(change, buffer)
        edited.append(_text_edit(editor, uri, version, change, bool(buffer and buffer.has_bom)))
    is_modern = editor.supports("workspace.workspace_edit.document_changes") or _abilities(editor)
    if is_modern or first or last:
        return types.WorkspaceEdit(document_changes=[*first, *edited, *last])
    return types.WorkspaceEdit(
        changes={
            each.text_document.uri: [e for e in each.edits if isinstance(e, types.TextEdit)]
            for each in edited
        }
    )


def _text_edit(
    editor: Editor, uri: str, version: int | None, change: FileChange, has_bom: bool = False
) -> types.TextDocumentEdit:
    edits = [
        types.TextEdit(editor.units.range(change.before, each.start, each.end, has_bom), each.text)
        for each in change.edits
    ]
    document = types.OptionalVersionedTextDocumentIdentifier(uri=uri, version=version)
    return types.TextDocumentEdit(text_document=document, edits=edits)


def _as_json_change(change: FileChange, buffer: Buffer | None) -> FileChange:
    """Return the change to a notebook that the editor has as a file, and not as cells."""
    saved = buffer.text if buffer else change.before.saved_json or ""
    try:
        return FileChange.rewrite(Document("", saved), encode(saved, change.after.text))
    except BadNotebook as error:  # as when a plug-in shows it as a script
        raise Refusal(f"{change.path} is open, but not as a notebook. Close it first.") from error


@contextlib.contextmanager
def handing_over(
    editor: Editor, root: Path, changes: Sequence[FileChange]
) -> Iterator[types.WorkspaceEdit | None]:
    """Yield the edit for the editor to apply. Raises Stop if it is stale or beyond the editor."""
    gate.require_fresh(editor.context(root).snapshot, changes)
    for change in changes:
        needed, verb = ("delete", "delete") if change.deletes else ("rename", "move")
        if change.removed_path and needed not in _abilities(editor):
            raise Refusal(
                f"This edit must {verb} {change.removed_path}, which your editor cannot do. "
                "Nothing was edited. Run the job in a terminal."
            )
    ours = [] if "create" in _abilities(editor) else [each for each in changes if each.creates]
    theirs = [change for change in changes if change not in ours]
    editor.own_moves = {(root / c.before.path, root / c.path) for c in theirs if c.moves_to}
    with _created(root, ours):
        yield workspace_edit(editor, root, theirs) if theirs else None


async def deliver(editor: Editor, root: Path, changes: Sequence[FileChange], label: str) -> None:
    """Raises Stop unless the editor has taken the edit."""
    with handing_over(editor, root, changes) as edit:
        if edit is None:
            return
        try:
            answer = await _answer_to(editor, types.ApplyWorkspaceEditParams(edit, label))
        except JsonRpcException as error:
            raise Failure(f"The editor cannot apply edits: {error.message}") from error
        finally:
            editor.own_moves = set()
        if not answer.applied:
            reason = f": {answer.failure_reason}" if answer.failure_reason else "."
            raise Refusal(f"The editor declined the edit{reason}")
    _remove_emptied_folders(root, changes)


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


def _abilities(editor: Editor) -> list[str]:
    """Return which of `create`, `rename` and `delete` the editor can do to a file."""
    operations = editor.supports("workspace.workspace_edit.resource_operations") or ()
    return [getattr(each, "value", each) for each in operations]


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


def _remove_emptied_folders(root: Path, changes: Sequence[FileChange]) -> None:
    """An empty folder would still import, as a namespace package, under the old name."""
    gone = (Path(change.removed_path) for change in changes if change.removed_path)
    for folder in sorted({root / up for path in gone for up in path.parents[:-1]}, reverse=True):
        with contextlib.suppress(OSError):
            if os.listdir(folder) == ["__pycache__"]:
                shutil.rmtree(folder / "__pycache__")
        _remove_if_empty(folder)


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()
