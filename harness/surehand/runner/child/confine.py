"""What holds for all code that is run: limits, imports from the copy, no write through a link."""

from __future__ import annotations

import contextlib
import importlib.util
import os
import shutil
import sys
import threading
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from typing import Any

_CPU_SECONDS = 3600  # the last resort, for an orphan that cannot notice that it is one
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# Audit events that change a file, with the places of the paths among their arguments.
_CHANGES = {
    "os.remove": (0,), "os.rmdir": (0,), "os.mkdir": (0,), "os.rename": (0, 1), "os.link": (0, 1),
    "os.symlink": (1,), "os.chmod": (0,), "os.chown": (0,), "os.utime": (0,), "os.truncate": (0,),
    "os.setxattr": (0,), "os.removexattr": (0,), "os.chflags": (0,), "shutil.rmtree": (0,),
    "sqlite3.connect": (0,),
}  # fmt: skip

# While `active`, this thread's file operations are our own. While `importing`, it loads the module
# under test.
housekeeping = threading.local()


def confine(setup: dict[str, Any]) -> None:
    root, copy = setup["root"], setup["copy"]
    if sys.platform != "win32":
        import resource

        for limit, most in (
            (resource.RLIMIT_DATA, setup["memory"]),
            (resource.RLIMIT_FSIZE, setup["file_size"]),
            (resource.RLIMIT_CPU, _CPU_SECONDS),
            (resource.RLIMIT_CORE, 0),
        ):
            with contextlib.suppress(ValueError, OSError):  # it is lower already
                resource.setrlimit(limit, (most, most))
    sys.path[:] = [*setup["paths"], *(_in_copy(path, root, copy) or path for path in sys.path)]
    inherited = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    ours = [path for path in sys.path if is_inside(path, copy)]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [*ours, *inherited]))
    sys.meta_path.insert(0, _FromCopy(root, copy))

    def copy_before_write(event: str, arguments: tuple[Any, ...]) -> None:
        for path in changed_paths(event, arguments):
            if is_inside(path, copy):
                _detach(path, root, copy)

    sys.addaudithook(copy_before_write)


def is_inside(path: str, folder: str) -> bool:
    return os.path.normcase(path + os.sep).startswith(os.path.normcase(os.path.join(folder, "")))


def changed_paths(event: str, arguments: tuple[Any, ...]) -> Iterator[str]:
    places = (0,) if event == "open" and arguments[2] & _WRITING else _CHANGES.get(event, ())
    for place in places:
        path = arguments[place]
        if not isinstance(path, int) and not getattr(housekeeping, "active", False):
            yield os.path.abspath(os.fsdecode(path))


def _in_copy(path: str, root: str, copy: str) -> str | None:
    real = os.path.realpath(path)
    if not is_inside(real, root):  # On Windows it may be on another drive.
        return None
    twin = os.path.normpath(os.path.join(copy, os.path.relpath(real, root)))
    return twin if os.path.exists(twin) else None


class _FromCopy:
    """An editable install can lead to the original by a finder, which `sys.path` does not show."""

    def __init__(self, root: str, copy: str) -> None:
        self._places = root, copy

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        later = sys.meta_path[sys.meta_path.index(self) + 1 :] if path is None else []
        for finder in later:
            spec = finder.find_spec(name, None) if hasattr(finder, "find_spec") else None
            if spec:
                twin = spec.has_location and _in_copy(spec.origin or "", *self._places)
                return importlib.util.spec_from_file_location(name, twin) if twin else spec
        return None


def _detach(path: str, root: str, copy: str) -> None:
    """Replace each link to the original, on the way to `path`, with a copy one level deep."""
    housekeeping.active = True
    try:
        here = copy
        for part in os.path.relpath(path, copy).split(os.sep):
            here = os.path.join(here, part)
            real = os.path.realpath(here)
            if os.path.islink(here) and is_inside(real, root) and os.path.exists(real):
                os.unlink(here)
                if os.path.isdir(real):
                    os.mkdir(here)
                    for name in os.listdir(real):
                        os.symlink(os.path.join(real, name), os.path.join(here, name))
                else:
                    shutil.copy(real, here)
    finally:
        housekeeping.active = False
