"""Results that are kept on disk between processes, in the user's cache folder.

An entry is one file, replaced in one step, with a checksum. So two writers, a kill or a full disk
can lose an entry but cannot change what it says. Whoever loads one still checks it against the
project.
"""

from __future__ import annotations

import contextlib
import hashlib
import importlib.util
import marshal
import os
import re
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from surehand.workspace import limits

_LIBRARIES = ("jedi", "pyflakes", "rapidfuzz")  # whose versions can change a finding
_DIGEST_BYTES = 16
_OURS = re.compile(r"[0-9a-f]{32}\.entry(?:\..+)?")  # the folder may hold someone else's files


def digest(content: str | bytes) -> bytes:
    """Return a short hash that stands for the content."""
    data = content.encode("utf-8", "surrogatepass") if isinstance(content, str) else content
    return hashlib.sha256(data).digest()[:_DIGEST_BYTES]


def load(key: object) -> Any:
    """Return what this version of Surehand saved under the key, or None."""
    if file := _file(key):
        with contextlib.suppress(OSError):
            data = file.read_bytes()
            checksum, payload = data[:_DIGEST_BYTES], data[_DIGEST_BYTES:]
            if checksum == digest(file.name.encode() + payload):
                os.utime(file)  # the least recently used entry is the first to go
                return marshal.loads(payload)
    return None


def save(key: object, value: Any) -> None:
    """Keep a value of built-in types under a key with a stable `repr`. A failure is ignored."""
    if file := _file(key):
        payload = marshal.dumps(value)
        with contextlib.suppress(OSError):
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            handle, draft = tempfile.mkstemp(dir=file.parent, prefix=f"{file.name}.")
            with open(handle, "wb") as stream:
                stream.write(digest(file.name.encode() + payload) + payload)
            os.replace(draft, file)
        with contextlib.suppress(OSError):
            _trim(file.parent)


def _file(key: object) -> Path | None:
    from platformdirs import user_cache_path  # late, since it would slow the server's start

    if os.environ.get("SUREHAND_NO_CACHE"):
        return None
    folder = os.environ.get("SUREHAND_CACHE_DIR") or user_cache_path("surehand", appauthor=False)
    return Path(folder, "analysis", f"{digest(repr((_version(), key))).hex()}.entry")


@cache
def _version() -> bytes:
    """It changes with any file of Surehand, so nobody has to remember to raise a number."""
    specs = map(importlib.util.find_spec, _LIBRARIES)
    files = [spec.origin for spec in specs if spec and spec.origin]
    for folder, _, names in os.walk(Path(__file__).parent.parent):
        files += (f"{folder}/{name}" for name in names if name.endswith(".py"))
    stamps = [(file, (s := os.stat(file)).st_size, s.st_mtime_ns) for file in sorted(files)]
    return digest(repr((sys.version, stamps)))


def _trim(folder: Path) -> None:
    """Remove the oldest entries past the limits, and with them any draft that a kill left."""
    entries = [(e.stat(), e.path) for e in os.scandir(folder) if _OURS.fullmatch(e.name)]
    entries.sort(key=lambda each: each[0].st_mtime_ns, reverse=True)
    size = 0
    for count, (status, path) in enumerate(entries, 1):
        size += status.st_size
        if size > limits.CACHE_BYTES or count > limits.CACHE_ENTRIES:
            os.unlink(path)
