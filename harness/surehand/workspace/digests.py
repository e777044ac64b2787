"""The hash of each file, kept on disk so that a new process need not read every file again."""

from __future__ import annotations

import time
from collections.abc import Callable

from surehand.workspace import cache
from surehand.workspace.listing import SETTLED_SECONDS
from surehand.workspace.snapshot import FileVersion


class Digests:
    """`key` names the project and the kind of hash."""

    def __init__(self, key: object) -> None:
        self._key = "digests", key
        self._saved: dict[str, tuple[FileVersion, str | bytes]] = cache.load(self._key) or {}
        self._used: dict[str, tuple[FileVersion, str | bytes]] = {}
        self._settled_ns = time.time_ns() - SETTLED_SECONDS * 10**9

    def of(self, path: str, stamp: FileVersion, compute: Callable[[], str | bytes]) -> str | bytes:
        """Return the file's hash. Take `stamp` before anything reads the file."""
        known = self._saved.get(path)
        entry = known if known and known[0] == stamp else (stamp, compute())
        # A file that has just changed could change again within one tick of the disk's clock.
        if isinstance(stamp, tuple) and max(stamp[1:3]) < self._settled_ns:
            self._used[path] = entry
        return entry[1]

    def save(self) -> None:
        if not self._used.items() <= self._saved.items():
            cache.save(self._key, self._saved | self._used)
