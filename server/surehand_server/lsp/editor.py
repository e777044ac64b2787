"""What we know of the editor: its folders, its open documents, its settings and its abilities."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Mapping
from dataclasses import replace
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
from surehand.workspace.notebook import is_notebook
from surehand.workspace.outcome import Failure, Finding
from surehand.workspace.settings import UserSettings
from surehand.workspace.snapshot import Snapshot
from surehand_server.cli.root import project_around
from surehand_server.lsp.buffers import Buffer
from surehand_server.lsp.notebooks import Notebook
from surehand_server.lsp.options import Options
from surehand_server.lsp.positions import Units

_INDEX_PATIENCE = 0.05  # seconds that a first diagnostic may wait for the project's index


class Editor:
    def __init__(self, server: LanguageServer) -> None:
        self.server = server
        self.buffers: dict[str, Buffer] = {}
        self.notebooks: dict[str, Notebook] = {}
        self.options = Options.read(None)
        self.own_moves: set[tuple[Path, Path]] = set()  # those of the edit that is being applied
        self._pythons: dict[Path, str | None] = {}  # each folder's own interpreter
        self._analyzers: dict[str | None, Analyzer] = {}  # by interpreter
        self._told: set[str] = set()

    @cached_property
    def units(self) -> Units:
        encoding = self.server.workspace.position_encoding
        return Units(getattr(encoding, "value", str(encoding)))

    def supports(self, capability: str) -> Any:
        return get_capability(self.server.client_capabilities, capability, None)

    @property
    def is_ours(self) -> bool:
        """Whether the client handles the `surehand/...` messages that the server sends."""
        experimental = self.server.client_capabilities.experimental
        return isinstance(experimental, dict) and experimental.get("surehand") is True

    def settings(self, root: Path) -> UserSettings:
        return replace(self.options.user, python=self._python(root))

    def _python(self, root: Path) -> str | None:
        return self._pythons.get(root, self.options.user.python)

    def configure(self, options: Options, pythons: Mapping[Path, str | None] | None = None) -> None:
        """`pythons` has the interpreter of each folder whose settings the editor gave."""
        self.options, self._pythons = options, dict(pythons or {})
        used = {options.user.python, *self._pythons.values()}
        self._analyzers = {key: each for key, each in self._analyzers.items() if key in used}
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
        # The keys of `folders` are decoded, so a `#` in one would cut its path short.
        uris = [each.uri for each in workspace.folders.values()] or [workspace.root_uri or ""]
        return {Path(path).resolve(): uri for uri in uris if (path := path_of(uri))}

    def buffer(self, uri: str) -> Buffer | None:
        """Return the open document at a URI. For a cell, that is its whole notebook."""
        holding = (each for each in self.notebooks.values() if uri in each.order)
        return self.buffers.get(uri) or next(holding, None)

    def locate(self, uri: str | None, is_code: bool = False) -> tuple[Path, str]:
        """The root that a document belongs to, and its path from there."""
        if uri and (buffer := self.buffer(uri)):
            return buffer.root, buffer.path
        folders = self.folders()
        if uri and (written := path_of(uri)):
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
        for uri, notebook in self.notebooks.items():
            notebook.root, notebook.path = self.locate(uri)

    def open_in(self, root: Path) -> dict[str, Buffer]:
        """By path. A folder inside this one may be a root too, and its files count here as well."""
        found = {}
        for buffer in (*self.buffers.values(), *self.notebooks.values()):
            if buffer.root == root:
                found[buffer.path] = buffer
            elif buffer.root.is_relative_to(root):
                found[(buffer.root.relative_to(root) / buffer.path).as_posix()] = buffer
        return found

    def uri_of(self, root: Path, path: str = "") -> str:
        base = self.folders().get(root) or root.as_uri()
        return f"{base.rstrip('/')}/{quote(path)}" if path else base

    def location(self, root: Path, finding: Finding) -> types.Location:
        buffer = self.open_in(root).get(finding.path)
        if buffer and buffer.source == buffer.text:
            return buffer.location(finding)
        if is_notebook(finding.path):  # its cells have no URI until it is opened
            top = types.Position(0, 0)
            return types.Location(self.uri_of(root, finding.path), types.Range(top, top))
        last = finding.source_line if finding.end_line == finding.line else " " * finding.end_column
        start = self.units.position(finding.line, finding.source_line[: finding.column - 1], False)
        end = self.units.position(finding.end_line, last[: finding.end_column - 1], False)
        return types.Location(self.uri_of(root, finding.path), types.Range(start, end))

    # Snapshots

    def texts(self, root: Path) -> dict[str, str]:
        buffers = self.open_in(root).items()
        return {path: text for path, buffer in buffers if (text := buffer.source) is not None}

    def context(self, root: Path) -> Context:
        return Context(Snapshot(root, self.texts(root)), self.settings(root), self.analyzer(root))

    def analyzer(self, root: Path) -> Analyzer:
        python = self._python(root)
        if python not in self._analyzers:
            self._analyzers[python] = Analyzer(python, _INDEX_PATIENCE)
        return self._analyzers[python]

    def expire_indexes(self) -> None:
        for analyzer in self._analyzers.values():
            analyzer.expire_indexes()


def path_of(uri: str) -> str | None:
    return to_fs_path(uri) if uri.startswith("file:") else None
