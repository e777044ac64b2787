"""Import one module where the project's tests would, then make each call that the parent sends.

Calls run on a stage: inside a test of the project's own runner, which takes the fixtures that they
name. One test serves many calls. It ends when a call needs other fixtures, or has changed these.
"""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
import time
import types
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from .bench import Bench
from .confine import housekeeping, is_inside
from .databases import keep_django_in_memory
from .guard import Guard
from .suites import Session, Stage
from .surroundings import surroundings

if TYPE_CHECKING:
    from .channel import Channel


class _Bare:
    """The stage of a project whose tests need no set-up."""

    def fixtures(self) -> dict[str, Any]:
        return {}

    def enter(self, fixtures: Sequence[str], body: Callable[[dict[str, Any]], None]) -> str:
        warnings.simplefilter("ignore")
        body({})
        return ""


def serve(channel: Channel, request: dict[str, Any]) -> None:
    guard = Guard(channel.setup["copy"], offline=True)
    keep_django_in_memory()
    server = _Server(channel, request, guard)
    if not request["selection"]:
        return server.run(_Bare())
    session, reports = Session(channel, request), list[Any]()
    session.on_stage, session.send = server.run, reports.append
    session.run()
    problem = " ".join(each.get("message") or each.get("problem", "") for each in reports)
    return channel.send(
        {"problem": problem.strip() or "its tests do not start", "is_set_up": False}
    )


class _Server:
    def __init__(self, channel: Channel, request: dict[str, Any], guard: Guard) -> None:
        self._channel, self._request, self._guard = channel, request, guard
        self._copy: str = channel.setup["copy"]
        self._has_begun = False

    def run(self, stage: Stage) -> None:
        """Never returns: the parent ends the process."""
        file = os.path.join(self._copy, *self._request["path"].split("/"))
        try:
            housekeeping.importing = True
            with self._guard.watching():
                module = _imported(self._request["module"], file, self._copy)
        except BaseException as error:
            offence = self._guard.offence
            reason = f"it {offence}" if offence else f"{type(error).__name__}: {error}"
            reason = reason.replace(os.path.join(self._copy, ""), "")
            self._channel.send({"problem": f"{reason.rstrip('.')}.", "is_set_up": True})
            self._channel.receive()
        housekeeping.importing = False
        self._bench = Bench(module, file, self._guard, self._copy)
        self._channel.send(surroundings(stage.fixtures(), self._copy))
        self._waiting = self._calls()
        self._call = next(self._waiting)
        failures: dict[tuple[str, ...], str] = {}
        while True:
            if (wanted := self._fixtures()) not in failures:
                self._channel.send({"preparing": True})
                self._has_begun = False
                fault = stage.enter(wanted, self._serve)
                if self._has_begun:
                    continue
                lines = [line for line in fault.splitlines() if line.startswith("E ")]
                failures[wanted] = (lines[0][1:] if lines else fault).strip()[:200]
            self._channel.send({"kind": "unbuilt", "detail": f"a fixture: {failures[wanted]}"})
            self._call = next(self._waiting)

    def _fixtures(self) -> tuple[str, ...]:
        return tuple(name for name in self._call["fixtures"] if name != "tmp_path")

    def _serve(self, values: dict[str, Any]) -> None:
        self._has_begun = True
        self._bench.begin(values)
        self._channel.send({"preparing": False})
        while True:
            self._channel.send(self._bench.observe(self._call))
            self._call = next(self._waiting)
            is_spoilt = values and (self._bench.has_spoilt_fixtures or self._call["is_alone"])
            if is_spoilt or set(self._fixtures()) != set(values):
                return

    def _calls(self) -> Iterator[dict[str, Any]]:
        while True:
            batch = self._channel.receive()
            deadline = time.monotonic() + batch["seconds"]
            with self._bench.prepared(batch["variant"], batch["imports"]):
                for call in batch["calls"]:
                    yield {**call, **batch["options"]}
                    if time.monotonic() > deadline:
                        break
            self._channel.send(None)


def _imported(name: str, file: str, copy: str) -> types.ModuleType:
    top = name.partition(".")[0]
    home = getattr(sys.modules.get(top), "__file__", None) or copy
    if not is_inside(home, copy):  # The project's module has the name of one that we use.
        for loaded in [each for each in sys.modules if each.partition(".")[0] == top]:
            del sys.modules[loaded]
    with warnings.catch_warnings(), contextlib.redirect_stdout(sys.stderr):
        warnings.simplefilter("ignore")
        module = importlib.import_module(name)
    if os.path.realpath(module.__file__ or "") != os.path.realpath(file):
        raise ImportError(f"the name `{name}` leads to {module.__file__} instead")
    return module
