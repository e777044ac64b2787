"""Make one call under guard, and say what it did."""

from __future__ import annotations
import __future__

import contextlib
import dis
import functools
import gc
import inspect
import io
import itertools
import math
import operator
import os
import pathlib
import shutil
import signal
import sys
import tempfile
import time
import types
from collections.abc import AsyncIterator, Iterator
from typing import Any

from .confine import is_inside
from .databases import sqlite_for
from .describe import Describer, Fact, Opaque
from .effects import Django, file_changes, files_in
from .guard import CONNECTS, OPENS_DATABASE, SPAWNS, Guard, Stopped
from .influences import Influences
from .state import State

_MOST_YIELDS, _SHOWN_OF_ENDLESS = 200, 5
_MOST_PRINTED = 100_000
_WAITING_SECONDS = 1.5  # by the clock, for a call that sleeps or blocks
# A framework raises these for the project, as in `abort(404)`, so they are meant.
_ANSWERS = {"Http404", "HTTPException", "PermissionDenied"}


class _Printed(io.StringIO):
    def write(self, text: str) -> int:
        if self.tell() > _MOST_PRINTED:
            raise Stopped("prints without end")
        return super().write(text)


class Bench:
    def __init__(self, module: types.ModuleType, file: str, guard: Guard, copy: str) -> None:
        self._module, self._file, self._guard, self._copy = module, file, guard, copy
        self._sqlite, self._folder = sqlite_for(copy), os.getcwd()
        self._influences, self._state, self._django = Influences(copy), State(copy), Django()
        self._fixtures: dict[str, Any] = {}
        self.has_spoilt_fixtures = False
        self._hits: set[int] = set()
        self._names: dict[str, Any] = {}
        self._functions: dict[tuple[str, int], list[types.FunctionType]] = {}
        self._caches = [
            each.cache_clear
            for each in vars(module).values()
            if type(each).__name__ == "_lru_cache_wrapper"
        ]
        vars(module).update(_surehand_hit=self._hit, _surehand_compare=self._compare)
        if sys.platform != "win32":
            for alarm in (signal.SIGALRM, signal.SIGPROF):
                signal.signal(alarm, lambda *_: guard.stop("does not end"))

    def begin(self, fixtures: dict[str, Any]) -> None:
        """Take the fixtures of a new test. What they have changed is no call's doing."""
        self._fixtures, self._folder = fixtures, os.getcwd()
        self._state.remember()

    def _hit(self, number: int, value: Any = None) -> Any:
        self._hits.add(number)
        return value

    def _compare(self, number: int, relation: str, left: Any, right: Any) -> Any:
        """A negative hit says roughly how far apart the two sides were."""
        if type(left) in (int, float) and type(right) in (int, float):
            with contextlib.suppress(OverflowError, ValueError):
                distance = min(math.ceil(abs(left - right)).bit_length(), 7)
                self._hits.add(-(number * 16 + distance * 2 + (left < right)))
        return getattr(operator, relation)(left, right)

    @contextlib.contextmanager
    def prepared(self, variant: dict[str, Any] | None, imports: list[str]) -> Iterator[None]:
        self._names = dict(vars(self._module))
        for statement in imports:
            with contextlib.suppress(Exception, Stopped), self._guard.watching():
                exec(_code(statement, "exec"), self._names)
        originals = {each: each.__code__ for each in self._defined(variant)} if variant else {}
        for function in originals:
            assert variant
            with contextlib.suppress(ValueError, SyntaxError):  # it then runs as it was
                function.__code__ = self._compiled(variant)
        yield
        for function, code in originals.items():
            function.__code__ = code

    def _defined(self, variant: dict[str, Any]) -> list[types.FunctionType]:
        """Found by its code, since a decorator can hide the function itself."""
        key = variant["name"], variant["first_line"]
        if key not in self._functions:
            self._functions[key] = [
                each
                for each in gc.get_objects()
                if type(each) is types.FunctionType
                and (each.__code__.co_name, each.__code__.co_firstlineno) == key
                and each.__code__.co_filename == self._module.__file__
            ]
        return self._functions[key]

    def _compiled(self, variant: dict[str, Any]) -> types.CodeType:
        flags = __future__.annotations.compiler_flag
        codes: list[types.CodeType] = [
            compile(variant["source"], self._file, "exec", flags, dont_inherit=True)
        ]
        for code in codes:
            codes += [each for each in code.co_consts if isinstance(each, types.CodeType)]
        self._influences.sources = dict.fromkeys(codes, variant["source"])
        return next(code for code in codes if code.co_name == variant["name"])

    def observe(self, call: dict[str, Any]) -> dict[str, Any]:
        started = _clocks()
        rows, loaded = self._sqlite.changes(), len(sys.modules)
        seen = self._guarded(call, call["cpu_seconds"])
        if seen.get("detail") == "does not end" and (self._is_heavy() or len(sys.modules) > loaded):
            seen = self._guarded(call, 3)  # It may be loading something, or hashing a password.
        if self._influences.uses_local_time and seen["kind"] == "returned":
            with _in_another_zone():
                if self._guarded(call, 3) != seen:
                    seen["wants"].append(("zone", ""))
        is_written = self._sqlite.changes() != rows and not self._django.is_rolling_back
        is_used = any(name in str(call["arrange"]) for name in self._fixtures if name != "db")
        is_changed = seen.get("changes") or any(not name for name, _ in call["arrange"][::-1][:1])
        self.has_spoilt_fixtures = is_written or bool(is_used and is_changed and seen["hits"])
        wall, work, waits = map(operator.sub, _clocks(), started)
        return {**seen, "seconds": wall if waits > 0 and wall > 20 * work + 0.2 else work}

    def _is_heavy(self) -> bool:
        """Whether the time ran out in a library, and not in a loop of the project's."""
        files = (frame.f_code.co_filename for frame, _ in self._guard.culprits)
        return any("site-packages" in file for file in itertools.takewhile(self._is_foreign, files))

    def _is_foreign(self, file: str) -> bool:
        return file != "<string>" and not is_inside(file, self._copy)

    def _guarded(self, call: dict[str, Any], cpu_seconds: float) -> dict[str, Any]:
        for clear in self._caches:
            clear()
        guard, influences, names = self._guard, self._influences, self._names | self._fixtures
        if "tmp_path" in call["fixtures"]:
            names["tmp_path"] = pathlib.Path(tempfile.mkdtemp())
        printed, streams = _Printed(), (sys.stdout, sys.stderr)
        sys.stdout, sys.stderr = printed, _Printed()
        self._hits.clear()
        contexts = contextlib.ExitStack()
        try:
            with self._django.rolled_back(), guard.watching(), _timed(cpu_seconds), contexts:
                seen = self._attempt(call, names, contexts, printed)
        except (Stopped, KeyboardInterrupt) as stopped:
            seen = {"kind": "stopped", "detail": guard.offence or str(stopped)}
        except SystemExit:
            seen = {"kind": "stopped", "detail": "exits"}
        except MemoryError:
            seen = {"kind": "stopped", "detail": "runs out of memory"}
        except BaseException as error:  # Such as `pytest.skip`, or a context that fails to close.
            seen = {"kind": "unbuilt", "detail": f"{type(error).__name__}: {error}"[:200]}
        else:
            moved = os.getcwd() != self._folder and "changes the working directory"
            wrote = guard.wrote and "writes or deletes files"
            if fault := guard.offence or wrote or moved or influences.reason:
                seen = {**seen, "kind": "stopped", "detail": fault}
        finally:
            sys.stdout, sys.stderr = streams
            os.chdir(self._folder)
            if "tmp_path" in call["fixtures"]:
                shutil.rmtree(names["tmp_path"], ignore_errors=True)
        wants = [*seen.get("wants", ()), *influences.wants, *self._state.restore()]
        if guard.offence in (CONNECTS, SPAWNS, OPENS_DATABASE):
            # The call to stand in for is the one that the module under test makes.
            own = [each for each in guard.culprits if each[0].f_code.co_filename == self._file]
            wants += [("outgoing", target) for target in [influences.target(own)] if target]
        return {**seen, "wants": wants, "hits": sorted(self._hits)}

    def _attempt(
        self,
        call: dict[str, Any],
        names: dict[str, Any],
        contexts: contextlib.ExitStack,
        printed: _Printed,
    ) -> dict[str, Any]:
        variables = [variable for variable, _ in call["arrange"] if variable]
        try:
            with self._influences.watching():
                for variable, source in call["arrange"]:
                    _arrange(variable, source, names, contexts)
            watched = [*call["watched"], *variables]
            known = {name: names[name] for name in (*watched, *call["fixtures"]) if name in names}
            describer = Describer(known, os.path.dirname(self._copy))
            before = set(Describer(known).state_of(watched, names))
            files = files_in(known.get("tmp_path"))
        except Exception as error:
            self._hits.clear()
            return {"kind": "unbuilt", "detail": f"{type(error).__name__}: {error}"[:200]}
        self._hits.clear()
        self._django.start()
        printed.truncate(printed.seek(0))
        wrappers = ["{}"]
        try:
            with self._influences.watching(again=True):
                result = names["result"] = _settled(eval(_code(call["act"]), names), wrappers)
        except MemoryError:
            raise
        except Exception as error:
            seen = self._raised(error, describer)
        else:
            hits = set(self._hits)  # reading a property may run the function again
            seen = {"kind": "returned", "printed": printed.getvalue()}
            changes: list[Fact] = [f for f in describer.state_of(watched, names) if f not in before]
            for name in call["fixtures"]:
                describer.borrow(name, known[name])
            seen["facts"] = describer.result(result)
            changes += file_changes(files, files_in(known.get("tmp_path")))
            changes += self._django.changes(describer)
            seen["changes"] = [each for each in dict.fromkeys(changes) if each not in seen["facts"]]
            self._hits.intersection_update(hits)
            seen["wants"] = [("database", "")] * describer.needs_database
            if describer.is_local(seen["printed"]) or (describer.hid and not seen["facts"]):
                seen = {"kind": "stopped", "detail": "depends on where it runs"}
        return {**seen, "wrapper": wrappers[-1], "needs": list(describer.needs)}

    def _raised(self, error: Exception, describer: Describer) -> dict[str, Any]:
        line, trace = 0, error.__traceback__
        while trace:
            last, code = trace, trace.tb_frame.f_code
            line = trace.tb_lineno if code.co_filename == self._file else line
            trace = trace.tb_next
        is_raise = dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
        is_answer = any(kind.__name__ in _ANSWERS for kind in type(error).__mro__)
        is_answer = is_answer and not isinstance(error, KeyError)
        name = "Exception"
        for kind in type(error).__mro__:
            with contextlib.suppress(Opaque):
                name = describer.name(kind)
                break
        return {
            "kind": "raised",
            "error": name,
            "detail": str(error)[:300],
            "on_purpose": is_answer or (is_raise and is_inside(code.co_filename, self._copy)),
            "wants": [("missing", each) for each in describer.missing(error)],
            "line": line,
        }


def _clocks() -> tuple[float, float, int]:
    """Return the time, the processor time, and how often the process has chosen to wait."""
    if sys.platform == "win32":
        return time.monotonic(), time.process_time(), time.monotonic_ns()
    import resource

    return time.monotonic(), time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw


@functools.lru_cache(maxsize=4096)
def _code(source: str, mode: str = "eval") -> types.CodeType:
    code: types.CodeType = compile(source, "<string>", mode, dont_inherit=True)
    return code


def _arrange(
    variable: str, source: str, names: dict[str, Any], contexts: contextlib.ExitStack
) -> None:
    if variable:
        names[variable] = eval(_code(source), names)
    elif source.startswith("with "):
        manager, _, name = source[5:].rpartition(" as ")
        if not name.isidentifier() or not manager:
            manager, name = source[5:], "_"
        names[name] = contexts.enter_context(eval(_code(manager), names))
    else:
        exec(_code(source, "exec"), names)


@contextlib.contextmanager
def _in_another_zone() -> Iterator[None]:
    if sys.platform == "win32":  # A process cannot change its zone there.
        yield
        return
    former = os.environ.get("TZ")
    os.putenv("TZ", "XXX+09:23")
    time.tzset()
    try:
        yield
    finally:
        os.unsetenv("TZ") if former is None else os.putenv("TZ", former)
        time.tzset()


def _settled(result: Any, wrappers: list[str]) -> Any:
    """Run what is lazy. Before each step, note how a test would write it."""
    if inspect.iscoroutine(result) or inspect.isasyncgen(result):
        import asyncio

        is_stream = inspect.isasyncgen(result)
        wrappers.append("asyncio.run(collect({}))" if is_stream else "asyncio.run({})")
        return asyncio.run(_collect(result) if is_stream else result)  # type: ignore[arg-type]
    if _is_lazy(result):
        wrappers.append("list({})")
        items, is_nested = [], False
        for item in itertools.islice(result, _MOST_YIELDS + 1):
            is_nested |= _is_lazy(item)
            items.append(list(itertools.islice(item, _MOST_YIELDS)) if _is_lazy(item) else item)
        source = "{}"
        if len(items) > _MOST_YIELDS:
            source, items = f"islice({{}}, {_SHOWN_OF_ENDLESS})", items[:_SHOWN_OF_ENDLESS]
        wrappers.append(f"[list(each) for each in {source}]" if is_nested else f"list({source})")
        return items
    if type(result) in (tuple, list) and result and all(map(_is_lazy, result)):
        wrappers.append("[list(each) for each in {}]")
        return [list(each) for each in result]
    return result


def _is_lazy(value: Any) -> bool:
    if type(value).__module__ == "unittest.mock":  # It claims to be everything.
        return False
    is_view = isinstance(value, (type({}.keys()), type({}.values()), type({}.items())))
    return is_view or (isinstance(value, Iterator) and not isinstance(value, io.IOBase))


async def _collect(stream: AsyncIterator[Any]) -> list[Any]:
    return [item async for item in stream]


@contextlib.contextmanager
def _timed(cpu_seconds: float) -> Iterator[None]:
    """Processor time, so that a busy machine does not make a call look endless."""
    if sys.platform == "win32":
        yield
        return
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds, cpu_seconds)
    signal.setitimer(signal.ITIMER_REAL, _WAITING_SECONDS + cpu_seconds, _WAITING_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_REAL, 0)
