"""Run a few tests against many variants of a function, without starting a process for each."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from surehand.runner.calls import Variant
from surehand.runner.process import Child, Ended
from surehand.runner.scratch import Scratch
from surehand.runner.suites import start_tests
from surehand.syntax.targets import Definition
from surehand.workspace.outcome import Refusal

_LEAST_CPU_SECONDS = 0.25


@dataclass(frozen=True)
class Coverage:
    """What the tests did with one function."""

    lines: frozenset[int]
    # Of a few calls, an expression for each parameter's value. It is "" if there is none.
    calls: tuple[dict[str, str], ...]


class RepeatedTests:
    """Use it in a `with`, and call `watch` first, which also times the tests.

    The project's globals are put back after each variant. Other state can stay behind, so confirm
    a pass in a process of its own.
    """

    def __init__(self, scratch: Scratch, tests: Sequence[str], deadline: float) -> None:
        self._scratch, self._tests, self._deadline = scratch, tests, deadline
        self._child: Child | None = None
        self._cpu_seconds = self._seconds = 0.0
        self.failing = 0  # how many fail when they are repeated on the code as it is

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._child:
            self._child.close()
        self._child = None

    def watch(self, functions: Sequence[Definition]) -> list[Coverage]:
        """Run the tests on the code as it is. Raises Refusal if they cannot be run this way."""
        watched = [[each.document.path, each.node.name, each.first_line] for each in functions]
        try:
            self._start()
            started = time.monotonic()
            reply = self._ask({"watch": watched}, self._deadline - started)
        except Ended as ended:
            raise Refusal(f"the test cannot be repeated in one process: it {ended}") from ended
        if reply["offence"]:
            raise Refusal(f"the test {reply['offence']}, so changes are not run blindly")
        self._seconds, self.failing = time.monotonic() - started, reply["failing"]
        self._cpu_seconds = max(2 * reply["cpu_seconds"], _LEAST_CPU_SECONDS)
        return [Coverage(frozenset(each["lines"]), tuple(each["calls"])) for each in reply["seen"]]

    def can_run(self) -> bool:
        """Call this in place of `watch`, where no function is to be watched."""
        try:
            self.watch([])
        except Refusal:
            return False
        return True

    def failures_with(
        self, path: str, variant: Variant, most: int = 1, patience: float = 1
    ) -> int | None:
        """Count the tests that fail, up to `most`. Return None if they did not end.

        They get `patience` times the usual processor time, however busy the machine is.
        """
        cpu_seconds = patience * self._cpu_seconds
        request = {"path": path, "variant": vars(variant), "cpu_seconds": cpu_seconds, "most": most}
        try:
            if self._child is None:
                self._start()
                self._ask({"watch": []}, self._deadline - time.monotonic())  # It does the imports.
            assert self._child
            self._child.send(request)
            count: int | None = self._child.wait(self._seconds + 1, 4 * cpu_seconds)["failures"]
            return count
        except Ended:
            self.__exit__()
            return None

    def _start(self) -> None:
        self._child = start_tests(self._scratch, self._tests, variants=True)
        while "ready" not in (
            reply := self._child.receive(self._deadline - time.monotonic()) or {}
        ):
            if not reply:
                raise Ended("does not start")

    def _ask(self, request: dict[str, Any], seconds: float) -> Any:
        assert self._child
        self._child.send(request)
        return self._child.receive(seconds)
