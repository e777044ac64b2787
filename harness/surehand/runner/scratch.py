"""A throwaway copy of the project, with its unsaved buffers."""

from __future__ import annotations

import contextlib
import os
import posixpath
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from surehand.runner.launch import Launch, Launcher
from surehand.runner.variables import Variables
from surehand.workspace.control import Control
from surehand.workspace.document import Document, is_python
from surehand.workspace.interpreter import find_interpreter
from surehand.workspace.layout import import_root
from surehand.workspace.listing import NEVER_LISTED, is_environment
from surehand.workspace.outcome import Refusal
from surehand.workspace.settings import UserSettings
from surehand.workspace.snapshot import Snapshot

# Data past these is linked instead, and the child copies a link before it writes through it.
_COPIED_FILE_BYTES = 200_000
_COPIED_DATA_ENTRIES = 300
_CONFIGURATION = (".toml", ".cfg", ".ini")

_in_use: set[tempfile.TemporaryDirectory[str]] = set()


def remove_all() -> None:
    """For a process that is about to exit without unwinding."""
    for each in list(_in_use):
        each.cleanup()


class Scratch:
    """Use it in a `with`. Nothing is left behind."""

    def __init__(self, snapshot: Snapshot, settings: UserSettings, control: Control) -> None:
        if not settings.trusted:
            raise Refusal("This job runs the project's code. Trust the workspace to allow that.")
        self.snapshot = snapshot
        self.control = control
        self.interpreter = find_interpreter(snapshot.root, settings.python)
        self.launcher = Launcher(snapshot, self.interpreter)
        self.variables = Variables(snapshot, settings)
        self._allowance = _COPIED_DATA_ENTRIES

    def __enter__(self) -> Self:
        self._temporary = tempfile.TemporaryDirectory(
            prefix="surehand-", ignore_cleanup_errors=True
        )
        _in_use.add(self._temporary)
        self.folder = Path(self._temporary.name).resolve()
        self.copy = self.folder / "project"
        try:
            for name in ("project", "home", "tmp"):
                (self.folder / name).mkdir()
            self._code = self.snapshot.python_files()
            self._fill("", {str(up) for path in self._code for up in Path(path).parents})
            self._remove(self.snapshot.removed)
            self.write(self.snapshot.buffers.values())
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._temporary.cleanup()
        _in_use.discard(self._temporary)

    def write(self, documents: Iterable[Document]) -> None:
        """Put these texts in the copy. A child that is started afterwards sees them."""
        for document in documents:
            file = self.copy / document.path
            if not self.snapshot.in_scope(document.path):
                continue
            for folder in reversed(Path(document.path).parents):
                _unlink_folder(self.copy / folder)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.unlink(missing_ok=True)
            file.write_bytes(_as_saved(document))

    def _remove(self, paths: Iterable[str]) -> None:
        """Take these files out of the copy, with each folder that this leaves empty."""
        for path in paths:
            for folder in reversed(Path(path).parents):
                _unlink_folder(self.copy / folder)
            (self.copy / path).unlink(missing_ok=True)
            with contextlib.suppress(OSError):
                for folder in Path(path).parents[:-1]:
                    (self.copy / folder).rmdir()

    def import_roots(self, launch: Launch, *paths: str) -> list[str]:
        """What must be on `sys.path` for tests that are started so, and for these files."""
        source = posixpath.join(launch.folder, "src/")
        sources = [path for path in self._code if path.startswith(source)]
        roots = [import_root(self.snapshot, path) for path in (*paths, *sources[:1])]
        return [
            str(self.copy / root)
            for root in dict.fromkeys([*roots, launch.folder, launch.site, ""])
        ]

    def _fill(self, folder: str, code_folders: set[str]) -> None:
        self.control.checkpoint()
        try:
            entries = list(os.scandir(self.snapshot.root / folder))
        except OSError:
            return
        for entry in entries:
            path = posixpath.join(folder, entry.name)
            holds_code = str(Path(path)) in code_folders
            if entry.name in NEVER_LISTED or entry.name.startswith(".env"):
                continue
            if not holds_code and not self.snapshot.in_scope(path):
                continue
            if not os.path.isdir(entry):
                self._add_file(entry, path)
            elif holds_code or self._may_copy_folder(entry):
                (self.copy / path).mkdir()
                self._fill(path, code_folders)
            elif not is_environment(entry.path):
                self._link(entry, path)

    def _may_copy_folder(self, entry: os.DirEntry[str]) -> bool:
        self._allowance -= 1
        if self._allowance < 0 or entry.is_symlink() or is_environment(entry.path):
            return False
        return os.access(entry, os.R_OK) and len(os.listdir(entry)) <= self._allowance

    def _add_file(self, entry: os.DirEntry[str], path: str) -> None:
        if not os.path.isfile(entry) or not os.access(entry, os.R_OK):
            return None
        if is_python(path) or ("/" not in path and path.endswith(_CONFIGURATION)):
            self.snapshot.stamp(path)  # a change to it calls for the checks again
        else:
            self._allowance -= 1
            if self._allowance < 0 or entry.stat().st_size > _COPIED_FILE_BYTES:
                return self._link(entry, path)
        shutil.copy(entry, self.copy / path)
        return None

    def _link(self, entry: os.DirEntry[str], path: str) -> None:
        try:
            (self.copy / path).symlink_to(entry.path, entry.is_dir())
        except OSError:  # Windows lets few users make links
            (shutil.copytree if entry.is_dir() else shutil.copy)(entry, self.copy / path)


def _unlink_folder(folder: Path) -> None:
    """Turn a link to a folder into a folder of links, so that a write stays in the copy."""
    if folder.is_symlink():
        real = folder.resolve()
        folder.unlink()
        folder.mkdir()
        for entry in real.iterdir():
            (folder / entry.name).symlink_to(entry)


def _as_saved(document: Document) -> bytes:
    """An editor's buffer has no encoding of its own, but Python obeys its coding line."""
    if not document.path.endswith((".py", ".pyi")):
        return document.text.encode(document.encoding, "replace")
    head = document.text[:500].encode("ascii", "replace")
    try:
        return document.text.encode(Document.decode(document.path, head).encoding)
    except (SyntaxError, UnicodeError, LookupError):
        return document.text.encode(errors="replace")
