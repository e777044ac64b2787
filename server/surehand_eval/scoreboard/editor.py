"""A small editor: it starts the real server, speaks LSP to it, and saves the edits it is sent."""

from __future__ import annotations

import asyncio
import contextlib
import sys
from collections.abc import AsyncIterator, Callable, Mapping
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient
from pygls.uris import to_fs_path

from surehand import __version__

_EXIT_SECONDS = 5
_CAPABILITIES = lsp.ClientCapabilities(
    # With UTF-32, a position's character is an index into a Python string.
    general=lsp.GeneralClientCapabilities(position_encodings=[lsp.PositionEncodingKind.Utf32]),
    text_document=lsp.TextDocumentClientCapabilities(
        code_action=lsp.CodeActionClientCapabilities(
            code_action_literal_support=lsp.ClientCodeActionLiteralOptions(
                lsp.ClientCodeActionKindOptions([lsp.CodeActionKind.QuickFix])
            )
        )
    ),
    workspace=lsp.WorkspaceClientCapabilities(
        apply_edit=True,
        workspace_edit=lsp.WorkspaceEditClientCapabilities(
            document_changes=True, resource_operations=[lsp.ResourceOperationKind.Create]
        ),
    ),
)


class Editor(LanguageClient):
    def __init__(self, root: Path, on_progress: Callable[[str], None]) -> None:
        super().__init__("surehand-scoreboard", __version__)
        self.root = root
        self._published: asyncio.Queue[lsp.PublishDiagnosticsParams] = asyncio.Queue()

        @self.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def published(params: lsp.PublishDiagnosticsParams) -> None:
            self._published.put_nowait(params)

        @self.feature(lsp.WORKSPACE_APPLY_EDIT)
        def apply_edit(params: lsp.ApplyWorkspaceEditParams) -> lsp.ApplyWorkspaceEditResult:
            save(params.edit)
            return lsp.ApplyWorkspaceEditResult(applied=True)

        @self.feature(lsp.PROGRESS)
        def progress(params: lsp.ProgressParams) -> None:
            if message := (params.value or {}).get("message"):
                on_progress(message)

        @self.feature(lsp.WINDOW_LOG_MESSAGE)
        def logged(params: lsp.LogMessageParams) -> None:
            """An outcome says all that we need."""

    @classmethod
    @contextlib.asynccontextmanager
    async def started(
        cls, root: Path, model: str | None, on_progress: Callable[[str], None]
    ) -> AsyncIterator[Editor]:
        editor = cls(root, on_progress)
        await editor.start_io(sys.executable, "-P", "-m", "surehand_server", "server", cwd=root)
        process = editor._server
        assert process and process.stdin and process.stderr
        draining = asyncio.create_task(process.stderr.read())  # a full pipe would stall the server
        try:
            await editor.initialize_async(
                lsp.InitializeParams(
                    capabilities=_CAPABILITIES,
                    workspace_folders=[lsp.WorkspaceFolder(uri=root.as_uri(), name=root.name)],
                    initialization_options={
                        "python": sys.executable,
                        "model": model,
                        "clientPrompts": True,
                    },
                )
            )
            editor.initialized(lsp.InitializedParams())
            yield editor
            await editor.shutdown_async(None)
            editor.exit(None)
        finally:
            process.stdin.close()
            try:
                await asyncio.wait_for(process.wait(), _EXIT_SECONDS)
            except TimeoutError:
                process.kill()
            await editor.stop()  # type: ignore[no-untyped-call]
            draining.cancel()

    def document(self, path: str) -> lsp.TextDocumentIdentifier:
        return lsp.TextDocumentIdentifier(uri=(self.root / path).as_uri())

    async def open(self, path: str) -> list[lsp.Diagnostic]:
        """Open a Python file, and wait for its underlines."""
        text = (self.root / path).read_bytes().decode()
        item = lsp.TextDocumentItem(self.document(path).uri, "python", 1, text)
        self.text_document_did_open(lsp.DidOpenTextDocumentParams(text_document=item))
        return list((await self._published.get()).diagnostics)

    async def command(self, name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        params = lsp.ExecuteCommandParams(command=name, arguments=[arguments], work_done_token=name)
        return dict(await self.workspace_execute_command_async(params) or {})


def save(edit: lsp.WorkspaceEdit) -> None:
    by_uri: dict[str, Any] = dict(edit.changes or {})
    for change in edit.document_changes or ():
        if isinstance(change, lsp.TextDocumentEdit):
            by_uri[change.text_document.uri] = change.edits
        elif isinstance(change, lsp.CreateFile):
            by_uri[change.uri] = []
    for uri, edits in by_uri.items():
        file = Path(to_fs_path(uri) or "")
        file.parent.mkdir(parents=True, exist_ok=True)
        text = file.read_bytes().decode() if file.exists() else ""
        for each in reversed(sorted(edits, key=lambda each: each.range.start)):  # noqa: C413
            start, end = _offset(text, each.range.start), _offset(text, each.range.end)
            text = text[:start] + each.new_text + text[end:]
        file.write_bytes(text.encode())


def _offset(text: str, position: lsp.Position) -> int:
    return sum(len(line) + 1 for line in text.split("\n")[: position.line]) + position.character
