"""A frozen view of a project: unsaved buffers over the disk, behind a fence."""

from __future__ import annotations

import contextlib
import copy
import os
import stat
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import filterfalse
from pathlib import Path

from surehand.workspace import limits
from surehand.workspace.document import Document, is_python
from surehand.workspace.edits import FileChange
from surehand.workspace.listing import by_stem, patterns, project_files, walk_project
from surehand.workspace.notebook import BadNotebook, is_notebook
from surehand.workspace.outcome import Failure, Refusal
from surehand.workspace.settings import ProjectSettings

# Equal stamps mean the same content: a buffer's text, a file's metadata, or None if absent.
FileVersion = str | tuple[int, ...] | None
# Something that an analysis asked about the project: its kind, and then what it is about.
Question = tuple[str, ...]

_LISTING = "/"  # among the inputs, it stands for which Python files there are


class Unreadable(Refusal):
    """A file is missing, too large, fenced off, or not text."""


def disk_stamp(file: str) -> tuple[int, ...] | None:
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def folder_stamp(folder: Path | str) -> int | None:
    """Changes when an entry is added or removed."""
    try:
        return os.stat(folder).st_mtime_ns
    except OSError:
        return None


def load(file: str, path: str, *, verbatim: bool = False) -> Document:
    """Read `file`, which messages call `path`. With `verbatim`, each byte is one character."""
    limit = limits.NOTEBOOK_BYTES if is_notebook(path) else limits.FILE_BYTES
    try:
        with open(file, "rb") as stream:
            data = stream.read(limit + 1)
        _refuse_if_large(path, len(data), limit)
        if verbatim:
            return Document(path, data.decode("latin-1"), "latin-1")
        document = Document.decode(path, data)
        _refuse_if_large(path, len(document.text))
        return document
    except BadNotebook as error:
        raise Unreadable(f"{path} cannot be read as a notebook: {error}.") from error
    except OSError as error:
        raise Unreadable(f"{path} cannot be read: {error.strerror}.") from error
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise Unreadable(f"{path} cannot be decoded ({error}). Save it as UTF-8.") from error


def _refuse_if_large(path: str, size: int, limit: int = 0) -> None:
    if size > (limit := limit or limits.FILE_BYTES):
        raise Unreadable(f"{path} is over the limit of {limit:,} bytes for a file.")


class Snapshot:
    """Paths are relative to the root, with `/`. A file is frozen when it is first looked at."""

    def __init__(
        self,
        root: Path,
        buffers: Mapping[str, str] | None = None,
        *,
        scope: Path | None = None,
        working_directory: Path | None = None,
    ) -> None:
        self.root = root.resolve()
        self.scope = Path(os.path.realpath(self.root / scope)) if scope else self.root
        if not self.scope.is_relative_to(self.root):
            raise Failure(f"The scope {scope} is outside the root {self.root}.")
        self.buffers = {path: Document(path, text) for path, text in (buffers or {}).items()}
        self.inputs: dict[str, FileVersion] = {}
        self._working_directory = working_directory or self.root
        self.asked: set[Question] = set()
        # Copies share what has been seen of the disk.
        self._loaded: dict[str, Document] = {}
        self._real_folders: dict[str, str] = {}
        self._real_files: dict[str, str] = {}
        self._walked: list[str] = []
        self._folders: dict[str, frozenset[str]] = {}
        # What `with_changes` did. A changed file is among the buffers, and a removed one is not.
        self.changed: frozenset[str] = frozenset()
        self.removed: frozenset[str] = frozenset()
        self.honours_ignores = True  # whether a comment such as `noqa` hides a finding

    def with_changes(self, changes: Iterable[FileChange]) -> Snapshot:
        """The project as it would be. What it reads counts among this snapshot's inputs."""
        changes = list(changes)
        written = {change.path: change.after for change in changes if not change.deletes}
        gone = {change.removed_path for change in changes if change.removed_path} - set(written)
        for path in (*written, *gone):
            self.stamp(path)
        after = copy.copy(self)
        after.buffers = {p: each for p, each in (self.buffers | written).items() if p not in gone}
        after._folders = {}
        after.changed = self.changed.union(written) - gone
        after.removed = self.removed.difference(written) | gone
        if "pyproject.toml" in (*written, *gone):
            vars(after).pop("settings", None)
        return after

    def retyped(self, buffers: Mapping[str, str]) -> Snapshot:
        """Other buffers over the files as this snapshot saw them, which spares a look at each."""
        later = copy.copy(self)
        later.buffers = {path: Document(path, text) for path, text in buffers.items()}
        later.inputs, later.asked, later._folders, later._walked = dict(self.inputs), set(), {}, []
        for path in (_LISTING, *self.buffers, *buffers):
            later.inputs.pop(path, None)
        if "pyproject.toml" in (*self.buffers, *buffers):
            vars(later).pop("settings", None)
        return later

    def apart(self) -> Snapshot:
        """The same files, with a record of its own of what is asked about them."""
        same = copy.copy(self)
        same.asked = set()
        return same

    def unsilenced(self, settings: ProjectSettings) -> Snapshot:
        """The same files under the given settings, with no comment able to hide a finding."""
        same = copy.copy(self)
        same.settings, same.honours_ignores = settings, False
        return same

    def resolve(self, written: str | Path) -> Path:
        """The file that a user means, whether given from here, from the root or in full."""
        near = self._working_directory / written
        return near if os.path.exists(near) else self.root / written

    def locate(self, written: str | Path) -> str:
        """The project's path for a file that a user names. It must be inside the scope."""
        file = Path(os.path.realpath(self.resolve(written)))
        if not file.is_relative_to(self.scope):
            fence = "root" if self.scope == self.root else "scope"
            raise Unreadable(f"{written} is outside the {fence}, {self.scope}.")
        try:
            with contextlib.suppress(FileNotFoundError):  # it may be a buffer, or a file to create
                file.stat()
        except OSError as error:
            raise Unreadable(f"{written} cannot be read: {error.strerror}.") from error
        return file.relative_to(self.root).as_posix()

    def in_scope(self, path: str) -> bool:
        """False also where `..` or a link leads out."""
        if path not in self._real_files:
            self._real_files[path] = self._real(path) + os.sep
        return self._real_files[path].startswith(os.path.join(self.scope, ""))

    def _real(self, path: str) -> str:
        folder, name = os.path.split(f"{self.root}/{path}")
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(folder)
        real = os.path.join(self._real_folders[folder], name)
        is_indirect = name in ("", ".", "..") or os.name == "nt" or os.path.islink(real)
        return os.path.realpath(real) if is_indirect else real

    def stamp(self, path: str) -> FileVersion:
        self.asked.add(("file", path))
        if path in self.removed:
            return None
        if path in self.changed:
            return self.buffers[path].text
        if path not in self.inputs:
            if path == _LISTING:
                paths = dict.fromkeys([*self._listing, *(self.buffers.keys() - self.changed)])
                self.inputs[path] = "\0".join(sorted(filter(is_python, paths)))
            elif buffer := self.buffers.get(path):
                self.inputs[path] = buffer.text
            else:
                self.inputs[path] = disk_stamp(f"{self.root}/{path}")
        return self.inputs[path]

    def exists(self, path: str) -> bool:
        return self.stamp(path) is not None

    def read(self, path: str) -> Document:
        if not self.exists(path):
            raise Unreadable(f"There is no file {path}.")
        if buffer := self.buffers.get(path):
            if self.scope != self.root:
                self._refuse_if_fenced(path)
            _refuse_if_large(path, len(buffer.text))
            return buffer
        if path not in self._loaded:
            self._refuse_if_fenced(path)
            self._loaded[path] = load(f"{self.root}/{path}", path)
        return self._loaded[path]

    def read_any(self, path: str) -> Document:
        """Like `read`, but a file that is no text comes byte for byte, to be moved or deleted."""
        try:
            return self.read(path)
        except Unreadable:
            if not self.exists(path) or path in self.buffers or not self.in_scope(path):
                raise
        return load(f"{self.root}/{path}", path, verbatim=True)

    def entries(self, folder: str) -> frozenset[str]:
        """The names in a folder, ignored ones too. A folder that changes have emptied is gone."""
        self.asked.add(("entries", folder))
        return self._entries(folder)

    def named(self, folder: str, stem: str) -> tuple[str, ...]:
        """The names in a folder that are this stem, alone or with any suffix."""
        self.asked.add(("named", folder, stem))
        return by_stem(self._entries(folder)).get(stem, ())

    def _entries(self, folder: str) -> frozenset[str]:
        if folder in self._folders:
            return self._folders[folder]
        prefix = "" if folder in ("", ".") else f"{folder}/"

        def names(paths: Iterable[str]) -> set[str]:
            return {p[len(prefix) :].partition("/")[0] for p in paths if p.startswith(prefix)}

        try:
            found = set(os.listdir(f"{self.root}/{prefix}"))
        except OSError:
            found = set()
        if shrunk := names(self.removed):
            found -= {"__pycache__", *(name for name in shrunk if not self.entries(prefix + name))}
        return self._folders.setdefault(folder, frozenset(found | names(self.buffers)))

    def _refuse_if_fenced(self, path: str) -> None:
        if not self.in_scope(path):
            raise Unreadable(f"{path} is outside {self.scope}, so it is not read.")

    def readable(self, paths: Iterable[str]) -> Iterable[Document]:
        """For a search, which one bad file must not stop."""
        for path in paths:
            try:
                yield self.read(path)
            except Unreadable:
                continue

    def files(self) -> list[str]:
        """The project's files inside the scope, sorted."""
        self.stamp(_LISTING)
        # The listing is sorted already, and a dictionary keeps that order.
        every = dict.fromkeys([*self._listing, *self.buffers])
        paths = sorted(filterfalse(self.removed.__contains__, every))
        return paths if self.scope == self.root else [p for p in paths if self.in_scope(p)]

    def saved_files(self) -> Iterable[str]:
        """The files on disk, with no second walk if there has been one. It is not an input."""
        return self._walked or walk_project(self.root)

    def hidden_files(self) -> list[str]:
        """The names of the project's files that the scope fences off."""
        return sorted(set(self._listing) - set(self.files()) - self.removed)

    def python_files(self) -> list[str]:
        return [path for path in self.files() if is_python(path)]

    def is_excluded(self, path: str) -> bool:
        """Excluded files get no findings. They can still be imported, and a rename edits them."""
        return bool(self.settings.exclude) and patterns(self.settings.exclude).match_file(path)

    @cached_property
    def settings(self) -> ProjectSettings:
        """The root's settings hold in every scope."""
        path = "pyproject.toml"
        if not self.exists(path):
            return ProjectSettings()
        try:
            whole = copy.copy(self)
            whole.scope, whole._loaded = self.root, {}
            return ProjectSettings.parse(whole.read(path).text)
        except Unreadable as error:
            return ProjectSettings(problems=(str(error),))

    @property
    def _listing(self) -> list[str]:
        if not self._walked:
            self._walked += project_files(self.root)
        return self._walked
