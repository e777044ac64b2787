"""Import one module, then make each call that the parent sends and report what it did."""

from __future__ import annotations
import __future__

import contextlib
import dis
import gc
import importlib
import inspect
import io
import itertools
import math
import operator
import os
import signal
import sys
import time
import types
import warnings
from collections.abc import AsyncIterator, Iterator
from typing import TYPE_CHECKING, Any

from .confine import is_inside
from .describe import Describer, Opaque
from .guard import Guard, Stopped
from .unrepeatable import watching_for_chance

if TYPE_CHECKING:
    from .channel import Channel

_MOST_YIELDS, _SHOWN_OF_ENDLESS = 200, 5
_MOST_PRINTED = 100_000
_WAITING_SECONDS = 1.5  # by the clock, for a call that sleeps or blocks


def serve(channel: Channel, request: dict[str, Any]) -> None:
    warnings.simplefilter("ignore")
    guard = Guard(channel.setup["copy"])
    file = os.path.join(channel.setup["copy"], *request["path"].split("/"))
    try:
        with guard.watching():
            module = _imported(request["module"], file)
    except BaseException as error:
        reason = f"it {guard.offence}" if guard.offence else f"{type(error).__name__}: {error}"
        return channel.send(f"{reason}.".replace(os.path.join(channel.setup["copy"], ""), ""))
    bench = Bench(module, file, guard, channel.setup["copy"])
    channel.send("")
    while True:
        batch = channel.receive()
        deadline = time.monotonic() + batch["seconds"]
        with bench.prepared(batch["variant"], batch["imports"]):
            for arrange, act in batch["calls"]:
                channel.send(bench.observe(arrange, act, batch["cpu_seconds"]))
                if time.monotonic() > deadline:
                    break
        channel.send(None)


def _imported(name: str, file: str) -> types.ModuleType:
    top = name.partition(".")[0]
    for loaded in [each for each in sys.modules if each.partition(".")[0] == top]:
        del sys.modules[loaded]  # the project's module has the name of one that we use
    module = importlib.import_module(name)
    if os.path.realpath(module.__file__ or "") != os.path.realpath(file):
        raise ImportError(f"the name `{name}` leads to {module.__file__} instead")
    return module


class _Printed(io.StringIO):
    def write(self, text: str) -> int:
        if self.tell() > _MOST_PRINTED:
            raise Stopped("prints without end")
        return super().write(text)


class Bench:
    def __init__(self, module: types.ModuleType, file: str, guard: Guard, copy: str) -> None:
        self._module, self._file, self._guard, self._copy = module, file, guard, copy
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
                exec(statement, self._names)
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
        return next(code for code in codes if code.co_name == variant["name"])

    def observe(self, arrange: list[list[str]], act: str, cpu_seconds: float) -> dict[str, Any]:
        for clear in self._caches:
            clear()
        printed, streams = _Printed(), (sys.stdout, sys.stderr)
        sys.stdout, sys.stderr = printed, _Printed()
        try:
            with self._guard.watching(), _timed(cpu_seconds), watching_for_chance() as chance:
                seen = self._attempt(arrange, act, printed)
        except (Stopped, KeyboardInterrupt) as stopped:
            seen = {"kind": "stopped", "detail": self._guard.offence or str(stopped)}
        except SystemExit:
            seen = {"kind": "stopped", "detail": "exits"}
        except MemoryError:
            seen = {"kind": "stopped", "detail": "runs out of memory"}
        else:
            leaks = os.path.dirname(self._copy) in str(seen) and "depends on where it runs"
            moved = os.getcwd() != self._copy and "changes the working directory"
            wrote = self._guard.wrote and "writes or deletes files"
            if fault := self._guard.offence or wrote or moved or leaks or "".join(chance[:1]):
                seen = {**seen, "kind": "stopped", "detail": fault}
        finally:
            sys.stdout, sys.stderr = streams
            os.chdir(self._copy)
        return {**seen, "hits": list(self._hits)}

    def _attempt(self, arrange: list[list[str]], act: str, printed: _Printed) -> dict[str, Any]:
        names, describer = dict(self._names), Describer()
        variables = [variable for variable, _ in arrange if variable]
        try:
            for variable, source in arrange:
                exec(f"{variable} = {source}" if variable else source, names)
            before = {fact for each in variables for fact in Describer().facts(each, names[each])}
        except Exception as error:
            self._hits.clear()
            return {"kind": "unbuilt", "detail": f"{type(error).__name__}: {error}"[:200]}
        self._hits.clear()
        printed.truncate(printed.seek(0))
        wrappers = ["{}"]
        try:
            result = _settled(eval(act, names), wrappers)
        except MemoryError:
            raise
        except Exception as error:
            seen = self._raised(error, describer)
        else:
            hits = set(self._hits)  # reading a property may run the function again
            after = (fact for each in variables for fact in describer.facts(each, names[each]))
            seen = {"kind": "returned", "printed": printed.getvalue()}
            seen["changes"] = [fact for fact in after if fact not in before]
            same = [each for each in variables if names[each] is result]
            seen["facts"] = describer.facts("result", result)
            if same and (not seen["facts"] or seen["facts"][0][0:2] != ("result", "==")):
                is_plain = result is None or isinstance(result, (bool, float))
                seen["facts"] = seen["facts"] if is_plain else [("result", "is", same[0])]
            self._hits.intersection_update(hits)
        return {**seen, "wrapper": wrappers[-1], "needs": list(describer.needs)}

    def _raised(self, error: Exception, describer: Describer) -> dict[str, Any]:
        line, trace = 0, error.__traceback__
        while trace:
            last, code = trace, trace.tb_frame.f_code
            line = trace.tb_lineno if code.co_filename == self._file else line
            trace = trace.tb_next
        is_raise = dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
        name = "Exception"
        for kind in type(error).__mro__:
            with contextlib.suppress(Opaque):
                name = describer.name(kind)
                break
        return {
            "kind": "raised",
            "error": name,
            "detail": str(error)[:300],
            "on_purpose": is_raise and is_inside(code.co_filename, self._copy),
            "line": line,
        }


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
