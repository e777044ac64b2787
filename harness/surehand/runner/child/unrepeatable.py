"""Notice a call that reads the clock or draws a random number.

Running it twice is not enough: today's date, or a coin that falls the same way, would pass.
"""

from __future__ import annotations

import contextlib
import random
import sys
import types
from collections.abc import Iterator
from typing import Any

_CLOCK, _CHANCE, _PLACE = "reads the time", "draws random numbers", "depends on where it runs"
_SOURCES = {
    **dict.fromkeys(("time", "time_ns", "datetime.now", "datetime.utcnow"), _CLOCK),
    **dict.fromkeys(("date.today", "datetime.today"), _CLOCK),
    **dict.fromkeys(("Random.random", "Random.getrandbits", "urandom"), _CHANCE),
    **dict.fromkeys(("getpid", "getuid", "getlogin", "gethostname", "uname", "cpu_count"), _PLACE),
}
# These also convert a time that they are given, so the call's own source line has to tell.
_CLOCK_UNLESS_GIVEN = frozenset({"strftime", "localtime", "gmtime", "ctime", "asctime"})
_HARMLESS_CALLERS = ("logging", "asyncio", "tempfile", "importlib", "threading", "_surehand")


@contextlib.contextmanager
def watching_for_chance() -> Iterator[list[str]]:
    reasons: list[str] = []
    shared: object = random.random.__self__  # type: ignore[attr-defined]
    seeded = []

    def on_call(frame: types.FrameType, event: str, function: Any) -> None:
        # `platform` asks the system only once, so its own functions have to be watched.
        if event == "call" and frame.f_globals.get("__name__") == "platform":
            reasons.append(_PLACE)
        if event != "c_call":
            return
        name = getattr(function, "__qualname__", "")
        if name == "Random.seed" and frame.f_locals.get("a") is not None:
            seeded.append(function.__self__)
        reason = _SOURCES.get(name) or (_CLOCK if name in _CLOCK_UNLESS_GIVEN else None)
        if not reason or _is_harmless(frame):
            return
        if name.startswith("Random.") and (
            function.__self__ in seeded or function.__self__ is not shared
        ):
            return
        if name not in _CLOCK_UNLESS_GIVEN or _lacks_time(frame, name):
            reasons.append(reason)

    sys.setprofile(on_call)
    try:
        yield reasons
    finally:
        sys.setprofile(None)


def _is_harmless(frame: types.FrameType | None) -> bool:
    """Whether the nearest callers only stamp a log, name a temporary file or import a module."""
    for _ in range(3):
        if frame is None or frame.f_code.co_filename == "<string>":
            break
        if frame.f_globals.get("__name__", "").startswith(_HARMLESS_CALLERS):
            return True
        if not frame.f_globals.get("__name__", "").startswith("random"):
            break
        frame = frame.f_back
    return False


def _lacks_time(frame: types.FrameType, name: str) -> bool:
    import linecache
    import re

    line = linecache.getline(frame.f_code.co_filename, frame.f_lineno)
    arguments = r"""(?:"[^"]*"|'[^']*'|[\w.]+)""" if name == "strftime" else ""
    return bool(re.search(rf"\b{name}\({arguments}\)", line))
