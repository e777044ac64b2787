"""Notice what a call takes from outside its arguments: the clock, chance, the environment.

Running it twice is not enough: today's date, or a coin that falls the same way, would pass.
"""

from __future__ import annotations

import ast
import contextlib
import functools
import itertools
import linecache
import random
import sys
import types
from collections.abc import Iterator, Sequence
from typing import Any

from .confine import is_inside
from .guard import stack

REASONS = {
    "clock": "reads the time",
    "chance": "draws random numbers",
    "place": "depends on where it runs",
}
_SOURCES = {
    **dict.fromkeys(("time", "time_ns", "datetime.now", "datetime.utcnow"), "clock"),
    **dict.fromkeys(("date.today", "datetime.today"), "clock"),
    **dict.fromkeys(("Random.random", "Random.getrandbits", "urandom"), "chance"),
    **dict.fromkeys(("getpid", "getuid", "getlogin", "gethostname", "uname", "cpu_count"), "place"),
    # These also convert a time that they are given, so the call's own source has to tell.
    **dict.fromkeys(("strftime", "localtime", "gmtime", "ctime", "asctime"), "clock unless given"),
}
_LOCAL_TIME = ("fromtimestamp", "timestamp", "astimezone", "localtime", "mktime", "ctime")
# What these read only stamps a row, a cookie, a mail or a log. No such stamp is ever asserted.
_STAMPERS = (
    "logging", "asyncio", "tempfile", "importlib", "threading", "email", "http", "django.db",
    "django.http", "django.core", "django.contrib", "django.test", "django.middleware",
    "sqlalchemy", "flask.", "flask_login", "flask_wtf", "wtforms", "werkzeug", "pandas.core",
)  # fmt: skip
_DIRECT = ("uuid", "secrets", "random", "platform", "os", "socket", "getpass", "multiprocessing")
_Stack = Sequence[tuple[types.FrameType, int]]  # each frame, and the instruction that it was at


class Influences:
    def __init__(self, copy: str) -> None:
        self._copy = copy
        self.sources: dict[types.CodeType, str] = {}  # of code that is in no file
        self.reason = ""  # why the call cannot be repeated, if it cannot
        self.wants: dict[tuple[str, str], None] = {}  # what a test would have to pin
        self.uses_local_time = False
        self._seeded: list[object] = []

    @contextlib.contextmanager
    def watching(self, *, again: bool = False) -> Iterator[None]:
        if not again:
            self.reason, self.wants, self.uses_local_time, self._seeded = "", {}, False, []
        sys.setprofile(self._on_event)
        try:
            yield
        finally:
            sys.setprofile(None)

    def _on_event(self, frame: types.FrameType, event: str, function: Any) -> None:
        if event == "c_call":
            self.uses_local_time |= function.__name__ in _LOCAL_TIME
            if function.__name__ == "seed" and frame.f_locals.get("a") is not None:
                self._seeded.append(function.__self__)
            elif kind := _SOURCES.get(function.__qualname__):
                self._on_source(frame, kind, function)
        elif event == "call":
            module = frame.f_globals.get("__name__")
            if module == "platform":  # It asks the system only once, so no C call tells.
                self._on_source(frame, "place", None)
            elif module == "os" and frame.f_code.co_name == "__getitem__":
                plumbing = ("os", "collections.abc", "_collections_abc")
                reader = next(f for f in stack(frame) if _module(f) not in plumbing)
                if self._is_ours(reader) or _module(reader).startswith(("environ", "decouple")):
                    self.wants["environment", str(frame.f_locals["key"])] = None

    def _on_source(self, frame: types.FrameType, kind: str, function: Any) -> None:
        if isinstance(generator := getattr(function, "__self__", None), random.Random):
            if generator in self._seeded or generator is not vars(random)["_inst"]:
                return
        if kind == "clock unless given":
            call = self._call_at(frame, frame.f_lasti)
            if not call or len(call.args) > (function.__name__ == "strftime"):
                return
            kind = "clock"
        between = []
        for caller in stack(frame):
            if self._is_ours(caller) or caller.f_code.co_filename == "<string>":
                break
            between.append(_module(caller))
        if any(module.startswith((*_STAMPERS, "_surehand")) for module in between):
            return
        is_direct = not between or between[-1].partition(".")[0] in _DIRECT
        if not is_direct and (kind == "place" or function.__name__ == "urandom"):
            return  # A library picks its back end so, or makes a salt, which no two runs share.
        self.reason = self.reason or REASONS[kind]
        if target := self.target([(caller, caller.f_lasti)] if self._is_ours(caller) else []):
            self.wants[kind, target] = None

    def target(self, frames: _Stack) -> str:
        """Return what `mock.patch` must replace, to stand in for the project's innermost call.

        A method of a built-in class cannot be replaced. It is given as `module.name:.method`.
        """
        for frame, instruction in frames:
            call = self._call_at(frame, instruction) if self._is_ours(frame) else None
            if call and (found := _patchable(call, frame)):
                return found
        return ""

    def _is_ours(self, frame: types.FrameType) -> bool:
        return is_inside(frame.f_code.co_filename, self._copy)

    def _call_at(self, frame: types.FrameType, instruction: int) -> ast.Call | None:
        code = frame.f_code
        calls = _calls(self.sources.get(code) or "".join(linecache.getlines(code.co_filename)))
        if not hasattr(code, "co_positions"):  # Before Python 3.11, only the line is known.
            return next((each for each in reversed(calls) if each.lineno == frame.f_lineno), None)
        places = itertools.islice(code.co_positions(), instruction // 2, None)
        _, line, _, column = next(places)
        return next((c for c in calls if (c.end_lineno, c.end_col_offset) == (line, column)), None)


def _module(frame: types.FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


@functools.lru_cache(maxsize=64)
def _calls(source: str) -> list[ast.Call]:
    return [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]


def _patchable(call: ast.Call, frame: types.FrameType) -> str:
    parts = ast.unparse(call.func).split(".")
    first, *rest = parts
    is_global = first not in frame.f_locals
    value = (frame.f_globals if is_global else frame.f_locals).get(first)
    if value is None or not all(map(str.isidentifier, parts)):
        return ""
    holder = None
    for part in rest:
        holder, value = value, getattr(value, part, None)
    if isinstance(holder, type) and holder.__module__ == "datetime":
        aware = "(zone)" if call.args or call.keywords else ""
        return f"{_module(frame)}.{first}:.{'.'.join(rest)}{aware}" if is_global else ""
    if is_global:
        return f"{_module(frame)}.{'.'.join(parts)}"
    if isinstance(holder, types.ModuleType):
        return f"{holder.__name__}.{rest[-1]}"
    if holder is not None:
        return f"{type(holder).__module__}.{type(holder).__qualname__}.{rest[-1]}"
    is_imported = getattr(sys.modules.get(getattr(value, "__module__", "")), first, None) is value
    return f"{value.__module__}.{first}" if is_imported else ""
