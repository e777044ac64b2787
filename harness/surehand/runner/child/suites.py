"""Run tests, and report each result as it comes, so that a run that is cut short still counts."""

from __future__ import annotations

import contextlib
import os
import sys
import types
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from . import with_pytest, with_unittest
from .confine import is_inside
from .guard import Guard

if TYPE_CHECKING:
    from .channel import Channel

_MESSAGE_CHARACTERS = 2000


class Session:
    """One run of one runner. A test's id starts with its file's path from the root."""

    def __init__(self, channel: Channel, request: dict[str, Any]) -> None:
        self.channel, self.request = channel, request
        self.copy: str = channel.setup["copy"]
        self.launch: dict[str, str] = channel.setup["launch"]
        self.folder = os.getcwd()
        self.guard = Guard(self.copy) if request["guarded"] else None
        self.reached: dict[tuple[str, str, int], None] = {}

    def run(self) -> None:
        runner = {
            "pytest": with_pytest.run,
            "django": with_unittest.run_with_django,
            "unittest": with_unittest.run,
        }
        runner[self.launch["runner"]](self)

    def is_wanted(self, name: str) -> bool:
        return not self.request["names"] or name in self.request["names"]

    def order(self, test: str) -> int:
        return test.partition("::")[0] not in self.request["first"]

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        self.reached = {}
        sys.setprofile(self._note if self.request["trace"] else None)
        try:
            with self.guard.watching() if self.guard else contextlib.nullcontext():
                yield
        finally:
            sys.setprofile(None)

    def report(self, test: str, outcome: str, message: str = "") -> None:
        if self.guard and self.guard.offence:
            outcome, message = "failed", f"It {self.guard.offence}."
        message = message.replace(os.path.join(self.copy, ""), "")[-_MESSAGE_CHARACTERS:]
        reached = list(self.reached)
        self.channel.send({"id": test, "outcome": outcome, "message": message, "reached": reached})

    def give_up(self, problem: str) -> None:
        sys.stdout.flush()
        self.channel.send({"problem": problem.replace(os.path.join(self.copy, ""), "")})

    def relative(self, file: str) -> str:
        inside = is_inside(file, self.copy)
        return (os.path.relpath(file, self.copy) if inside else file).replace(os.sep, "/")

    def module_name(self, path: str) -> str:
        """Return the name by which a file is imported, from the working directory if it can be."""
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
