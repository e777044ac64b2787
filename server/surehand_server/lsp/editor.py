"""What we know of the editor: its folders, its open documents, its settings and its abilities."""

from __future__ import annotations

import os
import re
import tempfile
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from lsprotocol import types
from pygls.capabilities import get_capability  # type: ignore[attr-defined]
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from surehand.context import Context
from surehand.lint.analyzer import Analyzer
from surehand.workspace.document import is_python
from surehand.workspace.outcome import Failure
from surehand.workspace.snapshot import Snapshot
from surehand_server.cli.root import project_around
from surehand_server.lsp.buffers import Buffer
from surehand_server.lsp.options import Options
from surehand_server.lsp.positions import Units

_INDEX_PATIENCE = 0.05  # seconds that a first diagnostic may wait for the project's index


class Editor:
    def __init__(self, server: LanguageServer) -> None:
        self.server = server
        self.buffers: dict[str, Buffer] = {}
        self.options = Options.read(None)
        self.analyzer = Analyzer(None, _INDEX_PATIENCE)
        self._told: set[str] = set()

    @cached_property
    def units(self) -> Units:
        encoding = self.server.workspace.position_encoding
        return Units(getattr(encoding, "value", str(encoding)))

    def supports(self, capability: str) -> Any:
        return get_capability(self.server.client_capabilities, capability, None)

    def configure(self, options: Options) -> None:
        if options.user.python != self.analyzer.python:
            self.analyzer = Analyzer(options.user.python, _INDEX_PATIENCE)
        self.options = options
        for problem in options.problems:
            self.warn_once(problem)

    def show(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self.server.window_show_message(types.ShowMessageParams(type=kind, message=message))

    def warn_once(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            self.show(f"Surehand: {message}", types.MessageType.Warning)

    # Places

    def folders(self) -> dict[Path, str]:
        """Each workspace folder, with its URI as the editor spells it."""
        workspace = self.server.workspace
        uris = [*workspace.folders] or [workspace.root_uri or ""]
        return {Path(path).resolve(): uri for uri in uris if (path := _path_of(uri))}

    def locate(self, uri: str | None, is_code: bool = False) -> tuple[Path, str]:
        """The root that a document belongs to, and its path from there."""
        if uri and (buffer := self.buffers.get(uri)):
            return buffer.root, buffer.path
        folders = self.folders()
        if uri and (written := _path_of(uri)):
            file = Path(os.path.realpath(written))
            around = [folder for folder in folders if file.is_relative_to(folder)]
            root = max(around, key=lambda folder: len(folder.parts), default=None)
            root = root or project_around(file if os.path.isdir(file) else file.parent)
            return root, file.relative_to(root).as_posix()
        if not uri and not folders and not self.buffers:
            raise Failure("No folder is open. Open one, or give the command a `uri`.")
        roots = (*folders, *(buffer.root for buffer in self.buffers.values())) or (self._no_folder,)
        name = re.sub(r"[^\w.-]+", "-", uri or ".")  # a document that has no file yet
        return roots[0], f"{name}.py" if is_code and not is_python(name) else name

    @cached_property
    def _no_folder(self) -> Path:
        self._empty = tempfile.TemporaryDirectory(prefix="surehand-")
        return Path(self._empty.name).resolve()

    def open(self, item: types.TextDocumentItem) -> Buffer:
        root, path = self.locate(item.uri, item.language_id == "python")
        buffer = self.buffers[item.uri] = Buffer(item.uri, root, path, self.units, item.version)
        buffer.replace(item.text)
        return buffer

    def relocate(self) -> None:
        """The workspace folders have changed."""
        buffers, self.buffers = self.buffers, {}
        for uri, buffer in buffers.items():
            buffer.root, buffer.path = self.locate(uri, buffer.is_python)
        self.buffers = buffers

    def open_in(self, root: Path) -> dict[str, Buffer]:
        """By path. A folder inside this one may be a root too, and its files count here as well."""
        found = {}
        for buffer in self.buffers.values():
            if buffer.root == root:
                found[buffer.path] = buffer
            elif buffer.root.is_relative_to(root):
                found[(buffer.root.relative_to(root) / buffer.path).as_posix()] = buffer
        return found

    def uri_of(self, root: Path, path: str = "") -> str:
        base = self.folders().get(root) or root.as_uri()
        return f"{base.rstrip('/')}/{quote(path)}" if path else base

    # Snapshots

    def texts(self, root: Path) -> dict[str, str]:
        return {path: buffer.text for path, buffer in self.open_in(root).items()}

    def context(self, root: Path) -> Context:
        return Context(Snapshot(root, self.texts(root)), self.options.user, self.analyzer)


def _path_of(uri: str) -> str | None:
    return to_fs_path(uri) if uri.startswith("file:") else None
