"""Replace the bytes of several files, so that none is ever half-written."""

from __future__ import annotations

import contextlib
import hashlib
import os
import stat
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Swap:
    """One file's move from `old` to `new`. None means that the file is absent."""

    file: Path  # with links resolved, so that a link stays a link
    old: bytes | None
    new: bytes | None
    mode: int | None = None  # for a file that a move or an undone deletion brings into being

    def reversed(self) -> Swap:
        return Swap(self.file, self.new, self.old, self.mode)

    def is_due(self) -> bool:
        """Whether the file holds just what this swap would replace."""
        if not os.path.lexists(self.file):
            return self.old is None
        is_plain = self.file.is_file() and os.path.realpath(self.file) == str(self.file)
        return is_plain and self.file.read_bytes() == self.old

    def is_read_only(self) -> bool:
        """A rename would replace a read-only file without complaint, so we must ask."""
        if self.old is None:
            return False
        return not (os.access(self.file, os.W_OK) and self.file.stat().st_mode & 0o222)


class Overtaken(Exception):
    """Someone else wrote the file first."""

    def __init__(self, file: Path) -> None:
        self.file = file


def perform(swaps: Sequence[Swap], checkpoint: Callable[[], None] = lambda: None) -> None:
    """Write all the new bytes beside their files before any file is touched."""
    try:
        for swap in swaps:
            checkpoint()
            if swap.new is not None:
                _stage(swap.file, swap.new, swap.mode)
        for swap in swaps:
            checkpoint()
            if not swap.is_due():
                raise Overtaken(swap.file)
            if swap.new is None:
                swap.file.unlink()
            else:
                _staged(swap.file).replace(swap.file)
    finally:
        clear_staged(swaps)


def _staged(file: Path) -> Path:
    """Where a file's next bytes wait. The name is fixed, so that it is found after a kill."""
    return file.with_name(f".surehand-{hashlib.sha256(os.fsencode(file.name)).hexdigest()[:16]}")


def _stage(file: Path, content: bytes, mode: int | None) -> None:
    """Write the bytes through to the disk, with the mode and the owner of the file."""
    file.parent.mkdir(parents=True, exist_ok=True)
    waiting = _staged(file)
    waiting.unlink(missing_ok=True)
    with waiting.open("xb") as stream:
        if file.exists():
            status = file.stat()
            if hasattr(os, "chown"):
                with contextlib.suppress(PermissionError):
                    os.chown(waiting, status.st_uid, status.st_gid)
            waiting.chmod(stat.S_IMODE(status.st_mode))
        elif mode is not None:
            waiting.chmod(mode)
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


def clear_staged(swaps: Sequence[Swap]) -> None:
    for swap in swaps:
        if os.path.lexists(_staged(swap.file)):
            _staged(swap.file).unlink()
