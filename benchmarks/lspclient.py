"""A minimal synchronous LSP client over stdio. Standard library only.

    with Client("some-server --stdio", root) as c:
        c.open("pkg/a.py")
        for d in c.diagnostics("pkg/a.py"):
            for action in c.code_actions("pkg/a.py", d["range"], [d]):
                c.apply(c.resolve(action)["edit"])

Paths are absolute or relative to the root. Positions are UTF-16. Text is read
and written as UTF-8 with its line ends, and any BOM, left as they are.
"""

from __future__ import annotations

import copy
import os
import shutil
import time
from pathlib import Path

from lspclient_text import (
    apply_edits,
    line_starts,
    operations,
    read_text,
    to_offset,
    to_position,
    uri_to_path,
    write_text,
)
from lspclient_wire import Connection, LspError, ServerExited

__all__ = [
    "CAPABILITIES", "Client", "LspError", "ServerExited", "apply_edits", "line_starts",
    "operations", "read_text", "to_offset", "to_position", "uri_to_path", "write_text",
]  # fmt: skip

# What a mainstream editor announces, less everything this client cannot honour.
CAPABILITIES = {
    "general": {"positionEncodings": ["utf-16"]},
    "workspace": {
        "applyEdit": True,
        "configuration": True,
        "workspaceFolders": True,
        "workspaceEdit": {
            "documentChanges": True,
            "resourceOperations": ["create", "rename", "delete"],
        },
        "didChangeWatchedFiles": {"dynamicRegistration": True},
        "diagnostics": {"refreshSupport": True},
    },
    "textDocument": {
        "synchronization": {"didSave": True},
        "publishDiagnostics": {"versionSupport": True, "dataSupport": True},
        "diagnostic": {"dynamicRegistration": True},
        "codeAction": {
            "codeActionLiteralSupport": {
                "codeActionKind": {"valueSet": ["", "quickfix", "refactor", "source"]}
            },
            "isPreferredSupport": True,
            "dataSupport": True,
            "resolveSupport": {"properties": ["edit"]},
        },
        "rename": {"prepareSupport": True},
    },
    "window": {
        "workDoneProgress": True,
        "showMessage": {},
        "showDocument": {"support": True},
    },
}
_RETRY_CODES = (-32800, -32801, -32802)  # cancelled, content modified, server cancelled


class Client(Connection):
    """One server process. `with` starts and initializes it, then shuts it down.

    capabilities replaces CAPABILITIES; env is laid over os.environ; settings
    answers workspace/configuration by dotted section.
    """

    def __init__(self, cmd, root, init_options=None, capabilities=None, env=None, settings=None):
        super().__init__(cmd, root, env)
        self.init_options = init_options
        self.capabilities = copy.deepcopy(CAPABILITIES if capabilities is None else capabilities)
        self.settings = settings or {}
        self.on_message_request = lambda params: None  # return one of params["actions"]
        self.server_capabilities, self.server_info = {}, {}
        self.applied_edits = []  # each workspace/applyEdit's edit: recorded, not written
        self.shown_documents = []  # each window/showDocument's params
        self.registrations = {}  # id -> dynamic registration
        self.texts, self.versions = {}, {}  # open buffers, by absolute Path
        self.changed_at = None  # time.perf_counter() when a buffer was last sent
        self._pushed = {}  # Path -> the diagnostics pushed since its last change

    # Life cycle

    def __enter__(self):
        self.start()
        try:
            result = self.request(
                "initialize",
                {
                    "processId": os.getpid(),
                    "clientInfo": {"name": "lspclient"},
                    "rootUri": self.root.as_uri(),
                    "workspaceFolders": [{"uri": self.root.as_uri(), "name": self.root.name}],
                    "capabilities": self.capabilities,
                    "initializationOptions": self.init_options,
                },
            )
        except BaseException:
            self.close()
            raise
        self.server_capabilities = result["capabilities"]
        self.server_info = result.get("serverInfo") or {}
        self.notify("initialized", {})
        return self

    def __exit__(self, *exc):
        self.close()

    def offers(self, capability, method=None) -> bool:
        """Whether the server has a capability, statically or by registering method."""
        return self.server_capabilities.get(capability) not in (None, False) or any(
            r["method"] == method for r in list(self.registrations.values())
        )

    # Documents

    def path(self, path) -> Path:
        return (self.root / path).resolve()

    def uri(self, path) -> str:
        return self.path(path).as_uri()

    def open(self, path, text=None) -> str:
        path = self.path(path)
        text = read_text(path) if text is None else text
        self.notify(
            "textDocument/didOpen",
            {
                "textDocument": {
                    "uri": path.as_uri(),
                    "languageId": "python",
                    "version": self._set_buffer(path, text),
                    "text": text,
                }
            },
        )
        return text

    def change(self, path, text, range=None):
        """Replace the buffer, or only range within it, with text. The disk is untouched."""
        path = self.path(path)
        change = {"text": text}
        if range:
            whole = apply_edits(self.texts[path], [{"range": range, "newText": text}])
            sync = self.server_capabilities.get("textDocumentSync")
            incremental = (sync.get("change") if isinstance(sync, dict) else sync) == 2
            change = {"range": range, "text": text} if incremental else {"text": whole}
            text = whole
        self.notify(
            "textDocument/didChange",
            {
                "textDocument": {"uri": path.as_uri(), "version": self._set_buffer(path, text)},
                "contentChanges": [change],
            },
        )

    def save(self, path):
        write_text(self.path(path), self.texts[self.path(path)])
        self.notify("textDocument/didSave", {"textDocument": {"uri": self.uri(path)}})

    def close_file(self, path):
        del self.texts[self.path(path)]
        self.notify("textDocument/didClose", {"textDocument": {"uri": self.uri(path)}})

    def diagnostics(self, path, timeout=30, until=None) -> list[dict]:
        """The current buffer's diagnostics: pulled if offered, else the next push.

        With until, keep going until until(diagnostics) holds. Raises TimeoutError.
        """
        path, deadline = self.path(path), time.monotonic() + timeout
        until = until or (lambda found: True)

        def can_pull():
            return self.offers("diagnosticProvider", "textDocument/diagnostic")

        def pushed():
            return path in self._pushed and until(self._pushed[path])

        while self.wait(lambda: can_pull() or pushed(), deadline - time.monotonic()):
            if not can_pull():
                return self._pushed[path]
            try:
                report = self.request(
                    "textDocument/diagnostic",
                    {"textDocument": {"uri": path.as_uri()}},
                    deadline - time.monotonic(),
                )
                if until(found := (report or {}).get("items", [])):
                    return found
            except LspError as error:
                if error.code not in _RETRY_CODES:
                    raise
            time.sleep(0.005)
            if time.monotonic() > deadline:
                break
        raise TimeoutError(f"no (matching) diagnostics for {path.name} in {timeout} s")

    def code_actions(self, path, range, diagnostics=(), only=None, timeout=30) -> list[dict]:
        context = {"diagnostics": list(diagnostics), "triggerKind": 1}
        if only:
            context["only"] = list(only)
        params = {"textDocument": {"uri": self.uri(path)}, "range": range, "context": context}
        return self.request("textDocument/codeAction", params, timeout) or []

    def resolve(self, action, timeout=30) -> dict:
        """The action with its edit filled in, where the server supplies edits lazily."""
        provider = self.server_capabilities.get("codeActionProvider")
        lazy = isinstance(provider, dict) and provider.get("resolveProvider")
        if action.get("edit") or isinstance(action.get("command"), str) or not lazy:
            return action
        return self.request("codeAction/resolve", action, timeout) or action

    def rename(self, path, position, new_name, timeout=60) -> dict | None:
        return self.request(
            "textDocument/rename",
            {
                "textDocument": {"uri": self.uri(path)},
                "position": position,
                "newName": new_name,
            },
            timeout,
        )

    def apply(self, workspace_edit) -> list[Path]:
        """Write a WorkspaceEdit to disk, tell the server, and return the paths touched.

        Open buffers are edited and saved. A path outside the root, or an edit
        for another version of an open buffer, raises ValueError up front.
        On a client that was never started, this only writes the files.
        """
        ops = operations(workspace_edit)
        for op in ops:
            doc = op.get("textDocument", op)
            for path in (self._local(doc[k]) for k in ("uri", "oldUri", "newUri") if k in doc):
                if not path.is_relative_to(self.root):
                    raise ValueError(f"edit outside the root: {path.name}")
                if path in self.texts and doc.get("version") not in (None, self.versions[path]):
                    raise ValueError(f"edit for another version of {path.name}")
        events = [event for op in ops for event in self._apply_one(op)]
        if events:
            self.notify(
                "workspace/didChangeWatchedFiles",
                {"changes": [{"uri": path.as_uri(), "type": kind} for path, kind in events]},
            )
        return list(dict.fromkeys(path for path, _ in events))

    # Internals

    def _local(self, uri) -> Path:
        return self.path(uri_to_path(uri))

    def _apply_one(self, op) -> list[tuple[Path, int]]:
        created, changed, deleted = 1, 2, 3
        kind, options = op.get("kind"), op.get("options") or {}
        if not kind:
            path = self._local(op["textDocument"]["uri"])
            if path in self.texts:
                self.change(path, apply_edits(self.texts[path], op["edits"]))
                self.save(path)
            else:
                write_text(path, apply_edits(read_text(path), op["edits"]))
            return [(path, changed)]
        path = self._local(op.get("newUri") or op["uri"])
        if kind == "delete":
            if path in self.texts:
                self.close_file(path)
            if path.is_dir():
                shutil.rmtree(path) if options.get("recursive") else path.rmdir()
            else:
                path.unlink(missing_ok=options.get("ignoreIfNotExists", False))
            return [(path, deleted)]
        if path.exists() and not options.get("overwrite"):
            if options.get("ignoreIfExists"):
                return []
            raise FileExistsError(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        if kind == "create":
            path.write_bytes(b"")
            return [(path, created)]
        old = self._local(op["oldUri"])
        old.replace(path)
        for buffer, text in list(self.texts.items()):
            if buffer.is_relative_to(old):
                self.close_file(buffer)
                self.open(path / buffer.relative_to(old), text)
        return [(old, deleted), (path, created)]

    def _set_buffer(self, path, text) -> int:
        with self._state:
            self.texts[path] = text
            self.versions[path] = self.versions.get(path, 0) + 1
            self._pushed.pop(path, None)
            self.changed_at = time.perf_counter()
            return self.versions[path]

    def _notified(self, method, params):
        if method == "textDocument/publishDiagnostics":
            path = self._local(params["uri"])
            if params.get("version") in (None, self.versions.get(path)):
                self._pushed[path] = params["diagnostics"]

    def _answer(self, method, params) -> dict:
        result = None
        if method == "workspace/configuration":
            result = [self._setting(item.get("section")) for item in params["items"]]
        elif method == "workspace/workspaceFolders":
            result = [{"uri": self.root.as_uri(), "name": self.root.name}]
        elif method == "client/registerCapability":
            self.registrations.update({r["id"]: r for r in params["registrations"]})
        elif method == "client/unregisterCapability":
            for r in params.get("unregisterations", []):  # spelt so in the protocol
                self.registrations.pop(r["id"], None)
        elif method == "workspace/applyEdit":
            self.applied_edits.append(params["edit"])
            result = {"applied": True}
        elif method == "window/showMessageRequest":
            result = self.on_message_request(params)  # reader thread: must not call request()
        elif method == "window/showDocument":
            self.shown_documents.append(params)
            result = {"success": True}
        elif method != "window/workDoneProgress/create" and not method.endswith("/refresh"):
            return {"error": {"code": -32601, "message": f"unknown method {method}"}}
        return {"result": result}

    def _setting(self, section):
        value = self.settings
        for key in section.split(".") if section else ():
            value = value.get(key) if isinstance(value, dict) else None
        return value
