"""Run the same tests again and again in one process, each time with other code in one function."""

from __future__ import annotations
import __future__

import contextlib
import gc
import os
import pickle
import signal
import sys
import threading
import time
import types
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from .describe import Describer, Opaque
from .guard import OPENS_DATABASE, Guard, Stopped
from .state import State

if TYPE_CHECKING:
    from .channel import Channel

_FIRST_CALLS, _LAST_CALLS = 8, 8  # a failing test's last calls are the ones that it fails on
_MOST_DESCRIBED = 400
_LONGEST_ARGUMENT = 5000

# Runs tests for as long as its argument approves of the number of failures, and returns that.
RunOnce = Callable[[Callable[[int], bool]], int]


def serve(channel: Channel, run_once: RunOnce) -> None:
    """Answer requests until the parent ends the process."""
    bench = _Bench(channel.setup["copy"], run_once)
    channel.send({"ready": True})
    while True:
        request = channel.receive()
        if "watch" in request:
            channel.send(bench.watch(request["watch"]))
        else:
            channel.send({"failures": bench.failures(**request)})


class _Bench:
    def __init__(self, copy: str, run_once: RunOnce) -> None:
        self._copy, self._run_once = copy, run_once
        self._functions: dict[tuple[str, str, int], list[types.FunctionType]] = {}
        self._caches: list[Any] = []
        self._guard: Guard | None = None
        self._state = State(copy)

    def watch(self, functions: list[list[Any]]) -> dict[str, Any]:
        """Run the tests as they are. Report each function's lines that ran, and its arguments."""
        watchers = {self._key(*each): _Watcher() for each in functions}

        def on_call(frame: types.FrameType, *_: object) -> Any:
            watcher = watchers.get(_key_of(frame.f_code))
            return watcher.on_call(frame) if watcher else None

        started = time.process_time()
        threading.settrace(on_call)
        sys.settrace(on_call)
        try:
            self._run_once(lambda _: True)
        finally:
            sys.settrace(None)
            threading.settrace(None)
        seconds = time.process_time() - started
        seen = [each.report() for each in watchers.values()]
        return {"seen": seen, "cpu_seconds": seconds, **self._start_guarding()}

    def _start_guarding(self) -> dict[str, Any]:
        """Changes that are made blindly run under guard. Try that on the code as it is."""
        self._guard = guard = Guard(self._copy)
        guard.allowed = OPENS_DATABASE  # It is the test's own.
        failing = 0
        with contextlib.suppress(Stopped), guard.watching():
            failing = self._run_once(lambda _: True)
        self._state.remember()
        return {"offence": guard.offence, "failing": failing}

    def failures(
        self, path: str, variant: dict[str, Any], cpu_seconds: float, most: int
    ) -> int | None:
        """Count the tests that fail, up to `most`. Return None if the time ran out."""
        assert self._guard, "`watch` comes first"
        late = threading.Event()
        key = self._key(path, variant["name"], variant["first_line"])
        originals = {each: each.__code__ for each in self._defined(key)}
        try:
            for function in originals:
                function.__code__ = _compiled(variant, key[0])
            for cache in self._caches:
                cache.cache_clear()
            with _timed(cpu_seconds, late), self._guard.watching():
                count = self._run_once(lambda n: n < most and not late.is_set())
            if self._guard.offence:  # The code has swallowed the stop.
                count = most
        except (Stopped, Exception):
            count = most
        finally:
            for function, code in originals.items():
                function.__code__ = code
            self._state.restore()  # or a cache that one variant fills would decide for the next
        return None if late.is_set() else count if originals else most

    def _key(self, path: str, name: str, first_line: int) -> tuple[str, str, int]:
        return os.path.join(self._copy, *path.split("/")), name, first_line

    def _defined(self, key: tuple[str, str, int]) -> list[types.FunctionType]:
        """Find the function by its code, since a decorator can hide the function itself."""
        if key not in self._functions:
            every = gc.get_objects()
            self._functions[key] = [
                each
                for each in every
                if type(each) is types.FunctionType and _key_of(each.__code__) == key
            ]
            self._caches = [
                each
                for each in every
                if type(each).__name__ == "_lru_cache_wrapper"
                and _is_from(self._copy, getattr(each, "__wrapped__", None))
            ]
        return self._functions[key]


class _Watcher:
    def __init__(self) -> None:
        self._lines: set[int] = set()
        self._calls: list[dict[str, str]] = []

    def on_call(self, frame: types.FrameType) -> Any:
        is_resumed = frame.f_trace is not None  # a generator
        if not is_resumed and len(self._calls) < _MOST_DESCRIBED:
            self._calls.append({name: _source(value) for name, value in frame.f_locals.items()})
        return self._on_line

    def _on_line(self, frame: types.FrameType, *_: object) -> Any:
        self._lines.add(frame.f_lineno)
        return self._on_line

    def report(self) -> dict[str, Any]:
        calls = list({str(call): call for call in self._calls}.values())
        del calls[_FIRST_CALLS:-_LAST_CALLS]
        return {"lines": sorted(self._lines), "calls": calls}


def _source(value: object) -> str:
    """Return an expression that builds the value in another process, or "" if there is none."""
    describer, source = Describer(), ""
    with contextlib.suppress(Opaque, Exception):
        source = describer.source(value)
    if not source or describer.needs:
        source = ""
        with contextlib.suppress(Exception):
            source = f"__import__('pickle').loads(bytes.fromhex('{pickle.dumps(value).hex()}'))"
    return source if len(source) <= _LONGEST_ARGUMENT else ""


def _key_of(code: types.CodeType) -> tuple[str, str, int]:
    return code.co_filename, code.co_name, code.co_firstlineno


def _is_from(folder: str, function: object) -> bool:
    return type(function) is types.FunctionType and function.__code__.co_filename.startswith(folder)


def _compiled(variant: dict[str, Any], file: str) -> types.CodeType:
    flags = __future__.annotations.compiler_flag
    codes: list[types.CodeType] = [compile(variant["source"], file, "exec", flags, True)]
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, types.CodeType)]
    return next(code for code in codes if code.co_name == variant["name"])


@contextlib.contextmanager
def _timed(cpu_seconds: float, late: threading.Event) -> Iterator[None]:
    """Stop a loop without end. On Windows the parent does that, by starting another process."""
    if sys.platform == "win32":
        yield
        return

    def stop(*_: object) -> None:
        late.set()  # The test runner may catch the exception.
        raise Stopped("does not end")

    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds, cpu_seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
