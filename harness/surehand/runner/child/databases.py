"""Keep all code that is run away from the user's real databases."""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import os
import shutil
import sys
import urllib.parse
import weakref
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from typing import Any

from .confine import housekeeping, is_inside

# These connect from C, so no audit event tells of it.
DRIVERS = {
    "psycopg2": ("connect",),
    "psycopg.waiting": ("wait_conn", "wait_conn_async"),
    "MySQLdb.connections": ("Connection",),
    "mariadb": ("connect",),
    "pyodbc": ("connect",),
    "oracledb": ("connect",),
    "duckdb": ("connect",),
}


class Sqlite:
    """Every connection to a file outside the scratch folder gets a private copy of that file."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._copies: dict[str, str] = {}
        self._open: weakref.WeakSet[Any] = weakref.WeakSet()
        # Hears of each new connection, and of its file unless that is the tests' own.
        self.on_connect: Callable[[Any, str], None] = lambda connection, file: None
        after_import("sqlite3", self._wrap)

    def changes(self) -> int:
        """Return how many rows have been written, to tell whether a call wrote any."""
        total = 0
        for connection in list(self._open):
            with contextlib.suppress(Exception):  # It is closed.
                total += connection.total_changes
        return total

    def _wrap(self, sqlite3: Any) -> None:
        original, owner = sqlite3.connect, self

        @functools.cache
        def redirected(base: Any) -> Any:
            class Connection(base):  # type: ignore[misc]
                # Like the class that it stands for, it must take no new attribute.
                __slots__ = () if base.__weakrefoffset__ else ("__weakref__",)

                def __init__(self, database: Any, *arguments: Any, **keywords: Any) -> None:
                    name, file = owner._private(os.fsdecode(database), bool(keywords.get("uri")))
                    super().__init__(name, *arguments, **keywords)
                    owner._open.add(self)
                    owner.on_connect(self, file)

            return Connection

        plain = sqlite3.Connection

        def connect(*arguments: Any, factory: Any = plain, **keywords: Any) -> Any:
            kind = redirected(factory) if isinstance(factory, type) else factory
            return original(*arguments, factory=kind, **keywords)

        for module in (sqlite3, sqlite3.dbapi2):
            vars(module).update(connect=connect, Connection=redirected(plain))

    def _private(self, name: str, is_uri: bool) -> tuple[str, str]:
        """Return the name to open instead, and the file if it may hold real data."""
        path, query = name, ""
        if is_uri := is_uri and name.startswith("file:"):
            from urllib.request import url2pathname

            parts = urllib.parse.urlsplit(name)
            path, query = url2pathname(parts.path), parts.query
        if path in ("", ":memory:") or "mode=memory" in query:
            return name, ""
        real = os.path.realpath(path)
        is_temporary = is_inside(real, os.path.join(self._folder, "tmp"))
        file = "" if is_temporary or os.path.basename(real).startswith("test") else real
        if is_inside(real, self._folder):
            return name, file
        copy = self._copy_of(real)
        return (
            f"file:{urllib.parse.quote(copy.replace(os.sep, '/'))}?{query}" if is_uri else copy
        ), file

    def _copy_of(self, real: str) -> str:
        if real not in self._copies:
            copy = os.path.join(self._folder, f"database-{os.getpid()}-{len(self._copies)}")
            self._copies[real] = copy
            housekeeping.active = True
            for suffix in ("", "-wal"):
                with contextlib.suppress(OSError):
                    shutil.copyfile(real + suffix, copy + suffix)
            housekeeping.active = False
        return self._copies[real]


@functools.cache
def sqlite_for(copy: str) -> Sqlite:
    """Return the one watch on SQLite. The first call sets it up."""
    return Sqlite(os.path.dirname(copy))


def keep_django_in_memory() -> None:
    """Whatever its settings name, Django gets SQLite in memory, so no server is touched."""

    def wrap(utils: Any) -> None:
        configure = utils.ConnectionHandler.configure_settings

        def in_memory(self: Any, databases: Any) -> Any:
            databases = configure(self, databases)
            for each in databases.values():
                if each["ENGINE"].rpartition(".")[2] not in ("dummy", "sqlite3", "spatialite"):
                    each.update(ENGINE="django.db.backends.sqlite3", OPTIONS={})
                each["NAME"], each.setdefault("TEST", {})["NAME"] = ":memory:", None
            return databases

        utils.ConnectionHandler.configure_settings = in_memory

    after_import("django.db.utils", wrap)


def after_import(name: str, action: Callable[[Any], None]) -> None:
    """Call `action` with a module as soon as something has imported it."""

    class Finder:
        def find_spec(self, wanted: str, *_: Any) -> ModuleSpec | None:
            if wanted != name:
                return None
            sys.meta_path.remove(self)
            spec = importlib.util.find_spec(name)
            loader: Any = spec and spec.loader
            if loader and not isinstance(loader, type):
                run = loader.exec_module

                def run_then_act(module: Any) -> None:
                    del loader.exec_module
                    run(module)
                    action(module)

                loader.exec_module = run_then_act
            return spec

    if name in sys.modules:
        action(sys.modules[name])
    else:
        sys.meta_path.insert(0, Finder())
