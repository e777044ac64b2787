"""Stop a made-up call before it writes outside the copy, starts a process or uses the network.

An effect belongs to whoever causes it. What a library does while it is imported is let through.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import os
import sys
import types
from collections.abc import Iterator
from typing import Any, NoReturn

from .confine import changed_paths, housekeeping, is_inside
from .databases import DRIVERS, after_import, sqlite_for

SPAWNS, CONNECTS, OPENS_DATABASE = "starts a process", "uses the network", "opens a database"
_FORBIDDEN = {
    **dict.fromkeys((
        "subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.fork",
        "os.forkpty", "os.startfile", "_winapi.CreateProcess", "webbrowser.open",
    ), SPAWNS),
    **dict.fromkeys((
        "socket.connect", "socket.bind", "socket.sendto", "socket.sendmsg", "socket.getaddrinfo",
        "socket.gethostbyname", "socket.gethostbyaddr", "socket.getnameinfo", "syslog.syslog",
    ), CONNECTS),
    **dict.fromkeys(("os.kill", "os.killpg"), "signals a process"),
    **dict.fromkeys(("builtins.input", "builtins.breakpoint"), "waits for input"),
}  # fmt: skip
# These raise no audit event. `multiprocessing` spawns through the first.
_UNAUDITED = (
    ("_posixsubprocess", "fork_exec", SPAWNS),
    ("os", "mkfifo", "makes a special file"),
    ("os", "mknod", "makes a special file"),
)
# asyncio needs its socket pair, which on Windows is a loopback connection, and each mail that
# Django builds asks for this machine's own name.
_LOCAL_CALLERS = ("socketpair", "getfqdn")
_NOWHERE = os.path.normcase(os.path.realpath(os.path.abspath(os.devnull)))
_ATTACH, _DENY = 24, 1  # SQLite's own numbers


class Stopped(BaseException):
    """Not an Exception, so that little code catches it."""


class Guard:
    def __init__(self, copy: str, *, offline: bool = False) -> None:
        """With `offline`, not even the project's set-up can reach a server, for a call to use."""
        self.offence = ""  # kept, since the code may swallow the exception
        self.culprits: list[tuple[types.FrameType, int]] = []  # the stack at the offence
        self.wrote = False  # in the copy, which in a real test run is the user's project
        self.allowed = ""  # an offence that is let through
        self._copy, self._offline = copy, offline
        self._is_on = False
        sys.addaudithook(self._audit)
        for module, name, offence in _UNAUDITED:
            with contextlib.suppress(ImportError):
                self._wrap(importlib.import_module(module), (name,), offence)
        for module, names in DRIVERS.items():
            after_import(module, functools.partial(self._wrap, names=names, offence=OPENS_DATABASE))
        sqlite_for(copy).on_connect = self._watch

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        self.offence, self.culprits, self.wrote, self._is_on = "", [], False, True
        try:
            yield
        finally:
            self._is_on = False

    def stop(self, offence: str) -> NoReturn:
        self._note(offence)
        raise Stopped(f"Surehand stopped this code: it {offence}")

    def _note(self, offence: str) -> None:
        if self._is_on and not self.offence and offence != self.allowed:
            self.offence, self.culprits = offence, [(f, f.f_lasti) for f in stack(sys._getframe())]

    def _forbid(self, offence: str) -> None:
        if self._is_on and offence != self.allowed and not self._is_library_loading():
            self.stop(offence)

    def _is_library_loading(self) -> bool:
        for frame in stack(sys._getframe()):
            file = frame.f_code.co_filename
            if is_inside(file, self._copy):
                break
            if frame.f_code.co_name == "<module>" and frame.f_globals.get("__file__") == file:
                return frame.f_globals.get("__name__") != "__main__"
        return False

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _FORBIDDEN:
            if not sys._getframe(1).f_code.co_name.endswith(_LOCAL_CALLERS):
                self._forbid(_FORBIDDEN[event])
                if self._offline and event in ("socket.connect", "socket.getaddrinfo"):
                    raise ConnectionRefusedError("Surehand's made-up calls run without a network")
        elif self._is_on and event != "sqlite3.connect":
            for path in map(os.path.realpath, changed_paths(event, arguments)):
                if os.path.normcase(path) == _NOWHERE:
                    continue
                folder = os.path.dirname(self._copy)
                if not is_inside(path, folder):
                    if self._is_library_loading():
                        raise PermissionError(f"Surehand keeps {path} as it is")
                    self.stop("changes files outside the project")
                if not is_inside(path, os.path.join(folder, "tmp")):
                    self.wrote |= not self._is_library_loading()

    def _wrap(self, module: Any, names: tuple[str, ...], offence: str) -> None:
        def wrapped(original: Any) -> Any:
            def guarded(*arguments: Any, **keywords: Any) -> Any:
                self._forbid(offence)
                if self._offline and offence == OPENS_DATABASE:
                    raise ConnectionRefusedError("Surehand's made-up calls use no database server")
                return original(*arguments, **keywords)

            return guarded

        for name in names:
            if isinstance(original := getattr(module, name, None), type):
                original.__init__ = wrapped(original.__init__)  # type: ignore[misc]
            elif original:
                setattr(module, name, wrapped(original))

    def _watch(self, connection: Any, file: str) -> None:
        """A real file is safe here, as a copy. But a test that used it would not be."""

        def authorize(action: int, name: str | None, *_: object) -> int:
            """`ATTACH` and `VACUUM INTO` open a file from a database in memory."""
            if self._is_on and action == _ATTACH and name not in ("", ":memory:"):
                self._note(OPENS_DATABASE)
                return _DENY
            return 0

        def on_use(*_: object) -> None:
            if not getattr(housekeeping, "importing", False):
                self._note(OPENS_DATABASE)

        connection.set_authorizer(authorize)
        if file:
            connection.set_trace_callback(on_use)
            if not getattr(housekeeping, "importing", False):
                self._forbid(OPENS_DATABASE)


def stack(frame: types.FrameType | None) -> Iterator[types.FrameType]:
    """Yield a frame and its callers."""
    while frame:
        yield frame
        frame = frame.f_back
