"""Run tests, and report each result as it comes, so that a run that is cut short still counts."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
import threading
import time
import types
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from . import with_pytest, with_unittest
from .confine import is_inside
from .guard import Guard

if TYPE_CHECKING:
    from .channel import Channel

_MESSAGE_CHARACTERS = 2000
_Test = TypeVar("_Test")


class Stage(Protocol):
    """The place of a test in the project's suite, with the set-up that a test gets there."""

    def fixtures(self) -> dict[str, Any]:
        """Return the function of each fixture that a test here can ask for, by name."""

    def enter(self, fixtures: Sequence[str], body: Callable[[dict[str, Any]], None]) -> str:
        """Run `body` as a test that takes these fixtures. Return the error if set-up fails."""


class Session:
    """One run of one runner. A test's id starts with its file's path from the root."""

    def __init__(self, channel: Channel, request: dict[str, Any]) -> None:
        self.channel, self.request = channel, request
        self.copy: str = channel.setup["copy"]
        self.launch: dict[str, str] = channel.setup["launch"]
        self.folder = os.getcwd()
        self.guard = Guard(self.copy) if request.get("guarded") else None
        self.reached: dict[tuple[str, str, int], None] = {}
        # If set, this gets a stage in the selected file, and no test is run.
        self.on_stage: Callable[[Stage], None] | None = None
        self.send: Callable[[Any], None] = channel.send

    def run(self) -> None:
        runner = {
            "pytest": with_pytest.run,
            "django": with_unittest.run_with_django,
            "unittest": with_unittest.run,
        }
        runner[self.launch["runner"]](self)

    def serve_variants(self, run_once: Callable[[Callable[[int], bool]], int]) -> None:
        importlib.import_module("_surehand.variants").serve(self.channel, run_once)

    def is_wanted(self, name: str) -> bool:
        return not self.request.get("names") or name in self.request["names"]

    def is_new(self, test: str) -> bool:
        """Whether it is one of the tests that run both before and after the others."""
        path, _, rest = test.partition("[")[0].partition("::")
        return f"{path}::{rest.rpartition('::')[2]}" in self.request.get("around", ())

    def order(self, test: str) -> tuple[bool, bool]:
        return not self.is_new(test), test.partition("::")[0] not in self.request.get("first", ())

    def schedule(self, tests: Sequence[_Test], key: Callable[[_Test], str]) -> Iterator[_Test]:
        """Yield the new tests, the old ones while their time lasts, and the new ones again."""
        deadline = time.monotonic() + (self.request.get("patience") or float("inf"))
        new = [test for test in tests if self.is_new(key(test))]
        has_others_run = False
        for test in tests:
            is_new = self.is_new(key(test))
            if is_new or not has_others_run or time.monotonic() < deadline:
                has_others_run |= not is_new
                yield test
        yield from new if has_others_run else ()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        with self.tracing(), self.guard.watching() if self.guard else contextlib.nullcontext():
            yield

    @contextlib.contextmanager
    def tracing(self) -> Iterator[None]:
        """Note the project's functions that run, if that is asked for."""
        note, outer = self._note if self.request.get("trace") else None, sys.getprofile()
        threading.setprofile(note)  # a test client often runs the application in a thread
        sys.setprofile(note)
        try:
            yield
        finally:
            sys.setprofile(outer)
            threading.setprofile(outer)

    def report(self, test: str, outcome: str, message: str = "") -> None:
        if self.guard and self.guard.offence:
            outcome, message = "failed", f"It {self.guard.offence}."
        message = message.replace(os.path.join(self.copy, ""), "")[-_MESSAGE_CHARACTERS:]
        reached, self.reached = list(self.reached), {}
        self.send({"id": test, "outcome": outcome, "message": message, "reached": reached})

    def give_up(self, problem: str) -> None:
        sys.stdout.flush()
        self.send({"problem": problem.replace(os.path.join(self.copy, ""), "")})

    def relative(self, file: str) -> str:
        inside = is_inside(file, self.copy)
        return (os.path.relpath(file, self.copy) if inside else file).replace(os.sep, "/")

    def module_name(self, path: str) -> str:
        """Return the name by which a file is imported, from the nearest folder on the path."""
        file = os.path.join(self.copy, *path.split("/"))
        roots = [root for root in self.channel.setup["paths"] if is_inside(file, root)]
        name = os.path.relpath(file, max(roots, key=len)).removesuffix(".py")
        return name.replace(os.sep, ".").removesuffix(".__init__")

    def _note(self, frame: types.FrameType, event: str, _: object) -> None:
        code = frame.f_code
        if event == "call" and is_inside(code.co_filename, self.copy):
            self.reached[self.relative(code.co_filename), code.co_name, code.co_firstlineno] = None


def serve(channel: Channel, request: dict[str, Any]) -> None:
    Session(channel, request).run()
    channel.send(None)
