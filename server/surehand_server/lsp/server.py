"""Which message goes where."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import inspect
import json
import logging
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from surehand import __version__
from surehand.jobs.registry import JOBS
from surehand.workspace.interpreter import find_interpreter
from surehand.workspace.outcome import Outcome, Refusal, Stop
from surehand_server.lsp.actions import KINDS, Actions, name_at
from surehand_server.lsp.commands import APPLY, BY_COMMAND, Commands, told
from surehand_server.lsp.delivery import fresh_edit
from surehand_server.lsp.diagnostics import Diagnostics
from surehand_server.lsp.editor import Editor
from surehand_server.lsp.options import Options
from surehand_server.lsp.progress import reporting
from surehand_server.lsp.protocol import Protocol

_WATCHED = ("**/*.py", "**/*.pyi", "**/pyproject.toml")


class Server(LanguageServer):
    protocol: Protocol

    def __init__(self) -> None:
        super().__init__("surehand", __version__, protocol_cls=Protocol)
        self.was_shut_down = False
        self._editor = Editor(self)
        self._diagnostics = Diagnostics(self._editor)
        self._actions = Actions(self._editor)
        self._commands = Commands(self._editor)
        self._initial: object = None
        self._on(types.INITIALIZE, self._initialize)
        self._on(types.INITIALIZED, self._initialized)
        self._on(types.SHUTDOWN, self._shut_down)
        self._on(types.TEXT_DOCUMENT_DID_OPEN, self._opened)
        self._on(types.TEXT_DOCUMENT_DID_CHANGE, self._changed)
        self._on(types.TEXT_DOCUMENT_DID_CLOSE, self._closed)
        self._on(types.TEXT_DOCUMENT_DID_SAVE, self._disk_changed)
        self._on(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, self._disk_changed)
        self._on(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, self._folders_changed)
        self._on(types.WORKSPACE_DID_CHANGE_CONFIGURATION, self._configured)
        self._on(types.WORKSPACE_EXECUTE_COMMAND, self._commands.execute)
        self._on(types.CODE_ACTION_RESOLVE, self._actions.resolve)
        self._on(
            types.TEXT_DOCUMENT_CODE_ACTION,
            self._actions.offer,
            types.CodeActionOptions(code_action_kinds=KINDS, resolve_provider=True),
        )
        self._on("surehand/status", self._status)
        self.protocol.fm.commands.update(
            dict.fromkeys([*BY_COMMAND, APPLY], self._commands.execute)
        )

    def report_server_error(self, error: Exception, source: object) -> None:
        """A request gets its answer. A pop-up as well would only nag."""
        if isinstance(error, json.JSONDecodeError | UnicodeDecodeError):
            self.protocol.reject_unparsed()
        logging.getLogger(__name__).error("%s", error)

    def _on(self, method: str, handler: Callable[[Any], Any], options: Any = None) -> None:
        """A job's reason for stopping becomes the request's error."""

        def handle(params: Any) -> Any:
            with _as_error():
                return handler(params)

        async def handle_later(params: Any) -> Any:
            with _as_error():
                return await handler(params)

        self.feature(method, options)(
            handle_later if inspect.iscoroutinefunction(handler) else handle
        )

    # Life and settings

    def _initialize(self, params: types.InitializeParams) -> None:
        self._initial = params.initialization_options
        self._editor.options = Options.read(self._initial)
        if self._editor.options.rename:
            self._on(types.TEXT_DOCUMENT_PREPARE_RENAME, self._prepare_rename)
            self._on(types.TEXT_DOCUMENT_RENAME, self._rename)
        self._editor.configure(self._editor.options)

    async def _initialized(self, _: object) -> None:
        self._upkeep = asyncio.create_task(self._diagnostics.keep_current())
        await self._pull_settings()
        if self._editor.supports("workspace.did_change_watched_files.dynamic_registration"):
            watchers = {"watchers": [{"globPattern": pattern} for pattern in _WATCHED]}
            method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
            wish = types.Registration(id=method, method=method, register_options=watchers)
            with contextlib.suppress(JsonRpcException):
                await self.client_register_capability_async(
                    types.RegistrationParams(registrations=[wish])
                )

    async def _shut_down(self, _: object) -> None:
        self.was_shut_down = True
        await self._commands.pool.close()

    def _configured(self, params: types.DidChangeConfigurationParams) -> None:
        if isinstance(params.settings, dict) and params.settings.get("surehand") is not None:
            self._configure(params.settings)
        else:
            self._pulling = asyncio.create_task(self._pull_settings())

    async def _pull_settings(self) -> None:
        if self._editor.supports("workspace.configuration"):
            wanted = types.ConfigurationParams(items=[types.ConfigurationItem(section="surehand")])
            with contextlib.suppress(JsonRpcException):
                for section in filter(None, await self.workspace_configuration_async(wanted) or ()):
                    self._configure(section)

    def _configure(self, section: object) -> None:
        self._editor.configure(Options.read(self._initial, section))
        self._diagnostics.disk_changed()

    async def _status(self, _: object) -> dict[str, Any]:
        settings = self._editor.options.user

        def probed() -> Any:
            from surehand.model.status import probe  # its imports are slow too

            return probe(settings)

        status, python = await asyncio.to_thread(probed), None
        with contextlib.suppress(Stop):
            python = str(find_interpreter(self._editor.locate(None)[0], settings.python).executable)
        shared = {key: getattr(status, key) for key in ("host", "model", "models", "problem")}
        return {"version": __version__, "python": python, "ready": not status.problem, **shared}

    # Documents

    def _opened(self, params: types.DidOpenTextDocumentParams) -> None:
        if again := self._editor.buffers.pop(params.text_document.uri, None):
            self._diagnostics.closed(again)
        self._diagnostics.opened(self._editor.open(params.text_document))

    def _changed(self, params: types.DidChangeTextDocumentParams) -> None:
        if buffer := self._editor.buffers.get(params.text_document.uri):
            for change in params.content_changes:
                buffer.replace(change.text, getattr(change, "range", None))
            buffer.version = params.text_document.version
            self._diagnostics.changed(buffer)

    def _closed(self, params: types.DidCloseTextDocumentParams) -> None:
        if buffer := self._editor.buffers.pop(params.text_document.uri, None):
            self._diagnostics.closed(buffer)

    def _disk_changed(self, _: object) -> None:
        self._diagnostics.disk_changed()

    def _folders_changed(self, _: object) -> None:
        self._editor.relocate()
        self._diagnostics.disk_changed()

    # Rename

    def _prepare_rename(self, params: types.PrepareRenameParams) -> types.Range | None:
        buffer = self._editor.buffers.get(params.text_document.uri)
        if buffer is None or not self._editor.options.rename:
            return None
        line, column = buffer.place(params.position)
        if (span := name_at(buffer, line, column)) is None:
            return None
        at = functools.partial(buffer.units.position, line, has_bom=buffer.has_bom)
        return types.Range(*(at(buffer.line(line)[:offset]) for offset in span))

    async def _rename(self, params: types.RenameParams) -> types.WorkspaceEdit | None:
        if not self._editor.options.rename:
            return None
        cursor = {"line": params.position.line, "character": params.position.character}
        given = {
            "uri": params.text_document.uri,
            "range": {"start": cursor, "end": cursor},
            "newName": params.new_name,
        }
        with reporting(self._editor, "Surehand: rename", params.work_done_token) as report:
            answer = await self._commands.run(JOBS["rename"], given, report)
            while chosen := await self._settled(answer.outcome):
                answer = await self._commands.run(JOBS["rename"], {**given, **chosen}, report)
            answer = await self._commands.rechecked(answer, report)
        if not answer.outcome.proposal or not answer.root:
            raise Refusal(told(answer.outcome))
        edit = fresh_edit(self._editor, answer.root, answer.outcome.proposal.changes)
        self._editor.show(told(answer.outcome))
        return edit

    async def _settled(self, outcome: Outcome) -> Mapping[str, Any] | None:
        """Put a rename's doubts to the user, and give the arguments that they choose."""
        if not outcome.choices or self._editor.supports("window.show_message") is None:
            return None
        actions = [types.MessageActionItem(title=each.label) for each in outcome.choices]
        question = types.ShowMessageRequestParams(
            type=types.MessageType.Warning, message=told(outcome), actions=actions
        )
        with contextlib.suppress(JsonRpcException):
            if picked := await self.window_show_message_request_async(question):
                return {each.label: each.arguments for each in outcome.choices}.get(picked.title)
        return None


@contextlib.contextmanager
def _as_error() -> Iterator[None]:
    try:
        yield
    except Stop as stop:
        raise JsonRpcException(str(stop), types.LSPErrorCodes.RequestFailed.value) from None
