"""Run tests, and report each result as it comes, so that a run that is cut short still counts."""

from __future__ import annotations

import contextlib
import importlib.util
import os
import sys
import types
import unittest
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING, Any

from .confine import is_inside
from .guard import Guard

if TYPE_CHECKING:
    from .channel import Channel

_MESSAGE_CHARACTERS = 2000


class Session:
    def __init__(self, channel: Channel, request: dict[str, Any]) -> None:
        self.channel, self.request = channel, request
        self.copy: str = channel.setup["copy"]
        self.guard = Guard(self.copy) if request["guarded"] else None
        self.reached: dict[tuple[str, str, int], None] = {}

    def is_wanted(self, name: str) -> bool:
        return not self.request["names"] or name in self.request["names"]

    def order(self, test: str) -> bool:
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

    def relative(self, file: str) -> str:
        return os.path.relpath(file, self.copy).replace(os.sep, "/")

    def _note(self, frame: types.FrameType, event: str, _: object) -> None:
        code = frame.f_code
        if event == "call" and is_inside(code.co_filename, self.copy):
            self.reached[self.relative(code.co_filename), code.co_name, code.co_firstlineno] = None


def serve(channel: Channel, request: dict[str, Any]) -> None:
    session = Session(channel, request)
    (_with_pytest if importlib.util.find_spec("pytest") else _with_unittest)(session)
    channel.send(None)


def _with_pytest(session: Session) -> None:
    pytest: Any = importlib.import_module("pytest")
    outcomes: dict[str, tuple[str, str]] = {}

    def around_test() -> Generator[None, None, None]:
        with session.running():
            yield

    class Reporter:
        pytest_runtest_call = staticmethod(pytest.hookimpl(hookwrapper=True)(around_test))

        @staticmethod
        def pytest_load_initial_conftests(early_config: Any) -> None:
            """Libraries that pytest itself has loaded must not stand in for the project's."""
            for name in list(sys.modules):
                top = name.partition(".")[0]
                file = getattr(sys.modules[name], "__file__", None) or session.copy
                homes = (
                    os.path.join(p, top, "__init__.py") for p in session.channel.setup["paths"]
                )
                if not is_inside(file, session.copy) and any(map(os.path.exists, homes)):
                    del sys.modules[name]

        @staticmethod
        def pytest_cmdline_main(config: Any) -> None:
            # Whatever the project's options say: one process, every test, no coverage gate.
            vars(config.option).update(numprocesses=0, dist="no", maxfail=0, cov_fail_under=0)

        @staticmethod
        def pytest_collection_modifyitems(items: list[Any]) -> None:
            wanted = [each for each in items if session.is_wanted(each.name.partition("[")[0])]
            items[:] = sorted(wanted, key=lambda item: session.order(item.nodeid))
            session.channel.send({"collected": len(items)})

        @staticmethod
        def pytest_collectreport(report: Any) -> None:
            if report.failed:
                session.report(report.nodeid, "failed", report.longreprtext)

        @staticmethod
        def pytest_runtest_logreport(report: Any) -> None:
            if outcomes.get(report.nodeid, ("passed",))[0] == "passed":
                outcomes[report.nodeid] = report.outcome, report.longreprtext
            if report.when == "teardown":
                session.report(report.nodeid, *outcomes.pop(report.nodeid))

    options = ["-q", "--tb=short", "--continue-on-collection-errors", f"--rootdir={session.copy}"]
    selection = [os.path.join(session.copy, each) for each in session.request["selection"]]
    status = pytest.main([*options, *selection], plugins=[Reporter()])
    if status not in (0, 1, 5):  # all passed, some failed, none found
        sys.stdout.flush()
        session.channel.send({"problem": "pytest could not run them"})


def _with_unittest(session: Session) -> None:
    def flat(suite: Any) -> Iterator[unittest.TestCase]:
        for each in suite:
            yield from flat(each) if isinstance(each, unittest.TestSuite) else [each]

    selection = session.request["selection"]
    files = [each.partition("::")[0] for each in selection] or [
        session.relative(os.path.join(folder, name))
        for folder, _, names in os.walk(session.copy)
        for name in sorted(names)
        if name.startswith("test") and name.endswith(".py")
    ]
    tests = {}
    for file in dict.fromkeys(files):
        try:
            module = importlib.import_module(file.removesuffix(".py").replace("/", "."))
        except Exception as error:
            session.report(file, "failed", f"{type(error).__name__}: {error}")
            continue
        for test in flat(unittest.defaultTestLoader.loadTestsFromModule(module)):
            name = test.id().rpartition(".")[2]
            key = f"{file}::{type(test).__name__}::{name}"
            is_selected = any(f"{key}::".startswith(f"{each}::") for each in selection or [file])
            if is_selected and session.is_wanted(name):
                tests[key] = test
    session.channel.send({"collected": len(tests)})
    for key in sorted(tests, key=session.order):
        result = unittest.TestResult()
        with session.running():
            unittest.TestSuite([tests[key]]).run(result)
        faults = [text for _, text in result.errors + result.failures]
        outcome = "failed" if faults else "skipped" if result.skipped else "passed"
        session.report(key, outcome, "".join(faults[:1]))
