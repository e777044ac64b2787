"""Keep our copies of the editor's documents current, and tell those who depend on them."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import Any

from lsprotocol import types

from surehand_server.lsp.buffers import Buffer
from surehand_server.lsp.diagnostics import Diagnostics
from surehand_server.lsp.editor import Editor
from surehand_server.lsp.findings import StandingFindings
from surehand_server.lsp.notebooks import Notebook, opening


class Sync:
    def __init__(
        self, editor: Editor, diagnostics: Diagnostics, standing: StandingFindings
    ) -> None:
        self._editor, self._diagnostics, self._standing = editor, diagnostics, standing

    def handlers(self) -> dict[str, Callable[[Any], None]]:
        return {
            types.TEXT_DOCUMENT_DID_OPEN: self._opened,
            types.TEXT_DOCUMENT_DID_CHANGE: self._changed,
            types.TEXT_DOCUMENT_DID_CLOSE: self._closed,
            types.TEXT_DOCUMENT_DID_SAVE: self.disk_changed,
            types.NOTEBOOK_DOCUMENT_DID_OPEN: self._notebook_opened,
            types.NOTEBOOK_DOCUMENT_DID_CHANGE: self._notebook_changed,
            types.NOTEBOOK_DOCUMENT_DID_CLOSE: self._notebook_closed,
            types.NOTEBOOK_DOCUMENT_DID_SAVE: self.disk_changed,
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES: self.disk_changed,
            "surehand/unmodified": self._unmodified,
        }

    def disk_changed(self, _: object = None) -> None:
        self._diagnostics.disk_changed()
        self._standing.changed()

    def _opened(self, params: types.DidOpenTextDocumentParams) -> None:
        if not params.text_document.uri.startswith("vscode-notebook-cell:"):  # else half a file
            self._forget(self._editor.buffers.pop(params.text_document.uri, None))
            self._diagnostics.opened(self._editor.open(params.text_document))

    def _changed(self, params: types.DidChangeTextDocumentParams) -> None:
        if buffer := self._editor.buffers.get(params.text_document.uri):
            _edit(buffer, params.content_changes, params.text_document.version)
            self._diagnostics.changed(buffer)
            self._standing.changed()

    def _closed(self, params: types.DidCloseTextDocumentParams) -> None:
        self._forget(self._editor.buffers.pop(params.text_document.uri, None))

    def _notebook_opened(self, params: types.DidOpenNotebookDocumentParams) -> None:
        uri, editor = params.notebook_document.uri, self._editor
        self._forget(editor.notebooks.pop(uri, None))
        notebook = editor.notebooks[uri] = Notebook(uri, *editor.locate(uri), editor.units)
        notebook.splice(opening(params.notebook_document.cells, params.cell_text_documents))
        notebook.join()
        self._diagnostics.opened(notebook)
        self._standing.opened()

    def _notebook_changed(self, params: types.DidChangeNotebookDocumentParams) -> None:
        notebook = self._editor.notebooks.get(params.notebook_document.uri)
        if notebook and (cells := params.change.cells) and (cells.structure or cells.text_content):
            if cells.structure:
                for closed in cells.structure.did_close or ():
                    if gone := notebook.cells.get(closed.uri):
                        self._diagnostics.send(gone, [])
                notebook.splice(cells.structure)
            for each in cells.text_content or ():
                if cell := notebook.cells.get(each.document.uri):
                    _edit(cell, each.changes, each.document.version)
            notebook.join()
            self._diagnostics.changed(notebook)
            self._standing.changed()

    def _notebook_closed(self, params: types.DidCloseNotebookDocumentParams) -> None:
        self._forget(self._editor.notebooks.pop(params.notebook_document.uri, None))

    def _forget(self, buffer: Buffer | None) -> None:
        if buffer:
            self._diagnostics.closed(buffer)
            self._standing.changed()

    def _unmodified(self, params: Any) -> None:
        """Of the buffers with no unsaved change, leave out those whose file has been deleted."""
        uris = params.get("uris") if isinstance(params, dict) else None
        for uri, buffer in self._editor.buffers.items():
            is_listed = isinstance(uris, list) and uri in uris and uri.startswith("file:")
            buffer.is_deleted = is_listed and not os.path.lexists(buffer.root / buffer.path)


def _edit(
    buffer: Buffer, changes: Sequence[types.TextDocumentContentChangeEvent], version: int
) -> None:
    for change in changes:
        buffer.replace(change.text, getattr(change, "range", None))
    buffer.version = version
