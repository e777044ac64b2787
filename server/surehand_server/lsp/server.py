"""Which message goes where."""

from __future__ import annotations

import asyncio
import contextlib
import inspect
import json
import logging
from collections.abc import Callable, Iterator
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from surehand import __version__
from surehand.workspace.interpreter import find_interpreter
from surehand.workspace.outcome import Stop
from surehand_server.lsp import prompts
from surehand_server.lsp.actions import KINDS, Actions
from surehand_server.lsp.commands import APPLY, BY_COMMAND, Commands
from surehand_server.lsp.diagnostics import Diagnostics
from surehand_server.lsp.editor import Editor
from surehand_server.lsp.notebooks import SYNC
from surehand_server.lsp.options import Options
from surehand_server.lsp.protocol import Protocol
from surehand_server.lsp.symbols import MOVABLE, Symbols
from surehand_server.lsp.sync import Sync

_WATCHED = ("**/*.py", "**/*.pyi", "**/*.ipynb", "**/pyproject.toml", "**/.python-version")
_SETTINGS_SECONDS = 1.0  # how long a job waits for settings that the editor was asked for


class Server(LanguageServer):
    protocol: Protocol

    def __init__(self) -> None:
        super().__init__(
            "surehand", __version__, protocol_cls=Protocol, notebook_document_sync=SYNC
        )
        self.was_shut_down = False
        self._editor = Editor(self)
        self._diagnostics = Diagnostics(self._editor)
        self._commands = Commands(self._editor)
        self._actions = Actions(self._editor, self._commands)
        self._sync = Sync(self._editor, self._diagnostics, self._commands.standing)
        self._initial: object = None
        self._pushed: object = None  # the settings, if the editor sends them unasked
        self._pulling: asyncio.Task[None] | None = None
        self._upkeep: list[asyncio.Task[None]] = []
        for method, handler in self._sync.handlers().items():
            self._on(method, handler)
        self._on(types.INITIALIZE, self._initialize)
        self._on(types.INITIALIZED, self._initialized)
        self._on(types.SHUTDOWN, self._shut_down)
        self._on(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, self._folders_changed)
        self._on(types.WORKSPACE_DID_CHANGE_CONFIGURATION, self._configured)
        self._on(types.WORKSPACE_EXECUTE_COMMAND, self._execute)
        self._on(types.CODE_ACTION_RESOLVE, self._actions.resolve)
        self._on("surehand/status", self._status)
        self._on("surehand/jobs", lambda _: prompts.jobs())
        self._on("surehand/prepare", lambda params: prompts.prepare(self._editor, params))
        self.protocol.fm.commands.update(dict.fromkeys([*BY_COMMAND, APPLY], self._execute))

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
        self._editor.configure(options := Options.read(self._initial))
        kinds = types.CodeActionOptions(code_action_kinds=KINDS, resolve_provider=True)
        self._on(
            types.TEXT_DOCUMENT_CODE_ACTION,
            self._actions.offer,
            kinds if self._actions.takes_literals else None,
        )
        symbols = Symbols(self._editor, self._commands)
        if options.rename:
            self._on(types.TEXT_DOCUMENT_PREPARE_RENAME, symbols.prepare_rename)
            self._on(types.TEXT_DOCUMENT_RENAME, symbols.rename)
        if options.references:
            self._on(types.TEXT_DOCUMENT_REFERENCES, symbols.references)
        if options.rename_files:
            self._on(types.WORKSPACE_WILL_RENAME_FILES, symbols.will_rename_files, MOVABLE)

    async def _initialized(self, _: object) -> None:
        upkeep = self._diagnostics.keep_current(), self._commands.standing.keep_current()
        self._upkeep = [asyncio.create_task(each) for each in upkeep]
        self._pulling = asyncio.create_task(self._pull_settings())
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
        for task in self._upkeep:
            task.cancel()
        await asyncio.gather(*self._upkeep, return_exceptions=True)
        await self._commands.pool.close()

    def _configured(self, params: types.DidChangeConfigurationParams) -> None:
        is_pushed = (
            isinstance(params.settings, dict) and params.settings.get("surehand") is not None
        )
        self._pushed = params.settings if is_pushed else None
        if is_pushed:
            self._editor.configure(Options.read(self._initial, self._pushed))
            self._sync.disk_changed()
        else:
            self._pulling = asyncio.create_task(self._pull_settings())

    async def _pull_settings(self) -> None:
        """Ask for the window's settings and for each folder's, of which the interpreter counts."""
        if self._pushed or not self._editor.supports("workspace.configuration"):
            return
        folders = self._editor.folders()
        scopes = [None, *folders.values()]
        items = [types.ConfigurationItem(scope_uri=uri, section="surehand") for uri in scopes]
        with contextlib.suppress(JsonRpcException):
            sections = await self.workspace_configuration_async(types.ConfigurationParams(items))
            if sections and any(sections) and not self._pushed:
                pythons = {
                    root: Options.read(self._initial, section).user.python
                    for root, section in zip(folders, sections[1:], strict=False)
                    if section
                }
                self._editor.configure(Options.read(self._initial, sections[0]), pythons)
                self._sync.disk_changed()

    async def _settings_arrived(self) -> None:
        if self._pulling and not self._pulling.done():
            await asyncio.wait([self._pulling], timeout=_SETTINGS_SECONDS)

    async def _execute(self, params: types.ExecuteCommandParams) -> dict[str, Any]:
        await self._settings_arrived()
        return await self._commands.execute(params)

    async def _status(self, params: Any) -> dict[str, Any]:
        await self._settings_arrived()
        settings = self._editor.options.user

        def probed() -> Any:
            from surehand.model.status import probe  # its imports are slow too

            return probe(settings)

        status, python = await asyncio.to_thread(probed), None
        with contextlib.suppress(Stop):
            uri = params.get("uri") if isinstance(params, dict) else None
            root, _ = self._editor.locate(uri if isinstance(uri, str) else None)
            python = str(find_interpreter(root, self._editor.settings(root).python).executable)
        shared = {key: getattr(status, key) for key in ("host", "model", "models", "problem")}
        return {"version": __version__, "python": python, "ready": not status.problem, **shared}

    def _folders_changed(self, _: object) -> None:
        self._editor.relocate()
        self._pulling = asyncio.create_task(self._pull_settings())
        self._sync.disk_changed()


@contextlib.contextmanager
def _as_error() -> Iterator[None]:
    try:
        yield
    except Stop as stop:
        raise JsonRpcException(str(stop), types.LSPErrorCodes.RequestFailed.value) from None
