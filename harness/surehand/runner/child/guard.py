"""Stop a made-up call before it writes outside the copy, starts a process or uses the network."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
from collections.abc import Iterator
from typing import Any, NoReturn

from .confine import changed_paths, housekeeping, is_inside

_SPAWNS, _CONNECTS, _OPENS_DATABASE = (
    "starts a process",
    "uses the network",
    "opens a database file",
)
_FORBIDDEN = {
    **dict.fromkeys((
        "subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.fork",
        "os.forkpty", "os.startfile", "_winapi.CreateProcess", "webbrowser.open",
    ), _SPAWNS),
    **dict.fromkeys((
        "socket.connect", "socket.bind", "socket.sendto", "socket.sendmsg", "socket.getaddrinfo",
        "socket.gethostbyname", "socket.gethostbyaddr", "socket.getnameinfo", "syslog.syslog",
    ), _CONNECTS),
    **dict.fromkeys(("os.kill", "os.killpg"), "signals a process"),
    **dict.fromkeys(("builtins.input", "builtins.breakpoint"), "waits for input"),
}  # fmt: skip
# These raise no audit event. `multiprocessing` spawns through the first.
_UNAUDITED = (
    ("_posixsubprocess", "fork_exec", _SPAWNS),
    ("os", "mkfifo", "makes a special file"),
    ("os", "mknod", "makes a special file"),
)


class Stopped(BaseException):
    """Not an Exception, so that little code catches it."""


class Guard:
    def __init__(self, copy: str) -> None:
        self.offence = ""  # kept, since the code may swallow the exception
        self.wrote = False  # in the copy, which in a real test run is the user's project
        self._copy = copy
        self._is_on = False
        sys.addaudithook(self._audit)
        for module, name, offence in _UNAUDITED:
            with contextlib.suppress(ImportError, AttributeError):
                self._wrap(importlib.import_module(module), name, offence)
        with contextlib.suppress(ImportError):
            self._forbid_attach()

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        self.offence, self.wrote, self._is_on = "", False, True
        try:
            yield
        finally:
            self._is_on = False

    def stop(self, offence: str) -> NoReturn:
        self.offence = self.offence or offence
        raise Stopped(f"Surehand stopped this code: it {offence}")

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self._is_on or getattr(housekeeping, "active", False):
            return
        if event in _FORBIDDEN:
            # asyncio needs its socket pair, which on Windows is a loopback connection.
            if not sys._getframe(1).f_code.co_name.endswith("socketpair"):
                self.stop(_FORBIDDEN[event])
        elif event == "sqlite3.connect":
            if arguments[0] not in (":memory:", "", b":memory:"):
                self.stop(_OPENS_DATABASE)
        else:
            for path in map(os.path.realpath, changed_paths(event, arguments)):
                if path != os.devnull and not is_inside(path, os.path.dirname(self._copy)):
                    self.stop("changes files outside the project")
                is_temporary = is_inside(path, os.environ.get("TMPDIR", os.devnull))
                self.wrote |= path != os.devnull and not is_temporary

    def _wrap(self, module: object, name: str, offence: str) -> None:
        original = getattr(module, name)

        def wrapped(*arguments: Any, **keywords: Any) -> Any:
            return self.stop(offence) if self._is_on else original(*arguments, **keywords)

        setattr(module, name, wrapped)

    def _forbid_attach(self) -> None:
        """`ATTACH` and `VACUUM INTO` open a file from a database in memory, unseen by the hook."""
        import sqlite3

        def authorize(action: int, file: str | None, *_: object) -> int:
            if self._is_on and action == sqlite3.SQLITE_ATTACH and file not in ("", ":memory:"):
                self.offence = self.offence or _OPENS_DATABASE
                return sqlite3.SQLITE_DENY
            return sqlite3.SQLITE_OK

        class Connection(sqlite3.Connection):
            def __init__(self, *arguments: Any, **keywords: Any) -> None:
                super().__init__(*arguments, **keywords)
                self.set_authorizer(authorize)

        def connect(*arguments: Any, factory: Any = Connection, **keywords: Any) -> Any:
            return factory(*arguments, **keywords)

        for module in (sqlite3, sqlite3.dbapi2):
            vars(module).update(connect=connect, Connection=Connection)
