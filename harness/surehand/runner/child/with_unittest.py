"""Run a session with unittest, or with Django's runner, which is built on it."""

from __future__ import annotations

import contextlib
import copy
import functools
import importlib
import itertools
import os
import runpy
import sys
import unittest
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .suites import Session


def run(session: Session) -> None:
    ignored = tuple(f"{folder}/" for folder in session.request.get("ignored", ()))
    found = (
        session.relative(os.path.join(folder, name))
        for folder, _, names in os.walk(session.folder)
        for name in sorted(names)
        if name.startswith("test") and name.endswith(".py")
    )
    suite = unittest.TestSuite()
    for file in _selected_files(session) or [f for f in found if not f.startswith(ignored)]:
        try:
            module = importlib.import_module(session.module_name(file))
        except Exception as error:
            session.report(file, "failed", f"{type(error).__name__}: {error}")
        else:
            suite.addTests(unittest.defaultTestLoader.loadTestsFromModule(module))
    _Suite(session, _chosen(session, suite)).run(_Result(session, sys.stderr))


def run_with_django(session: Session) -> None:
    """Start the project's own script, so that its settings, runner and test database are used."""
    runner: Any = importlib.import_module("django.test.runner").DiscoverRunner
    cases: Any = importlib.import_module("django.test")
    build_suite = runner.build_suite

    def build_chosen(self: Any, labels: Any = None, *arguments: Any, **keywords: Any) -> Any:
        self.parallel, self.failfast, self.interactive = 0, False, False
        if session.on_stage:
            session.on_stage(_DjangoStage(self))
            raise SystemExit
        labels = [session.module_name(file) for file in _selected_files(session)] or labels
        tests = _chosen(session, build_suite(self, labels, *arguments, **keywords))
        # As Django does, the tests that empty the database run after those that roll it back.
        return _Suite(session, sorted(tests, key=lambda test: not isinstance(test, cases.TestCase)))

    runner.build_suite = build_chosen
    runner.get_resultclass = lambda _: functools.partial(_Result, session)
    script = session.launch["script"]
    sys.argv = [script] if script == "runtests.py" else [script or "django", "test", "--noinput"]
    try:
        if script:
            runpy.run_path(os.path.abspath(script), run_name="__main__")
        else:
            runpy.run_module("django", run_name="__main__")
    except SystemExit:
        if not _Result.has_started:
            session.give_up("Django could not run them")
    except Exception as error:
        session.give_up(f"Django could not run them: {type(error).__name__}: {error}")


def _selected_files(session: Session) -> list[str]:
    return list(dict.fromkeys(each.partition("::")[0] for each in session.request["selection"]))


def _flat(suite: Any) -> Iterator[unittest.TestCase]:
    for each in suite:
        yield from _flat(each) if isinstance(each, unittest.TestSuite) else [each]


def _chosen(session: Session, suite: unittest.TestSuite) -> list[unittest.TestCase]:
    def is_chosen(test: unittest.TestCase) -> bool:
        key, selection = _id(session, test), session.request["selection"]
        is_selected = not selection or any(f"{key}::".startswith(f"{s}::") for s in selection)
        return "::" not in key or (is_selected and session.is_wanted(key.rpartition("::")[2]))

    tests = sorted(filter(is_chosen, _flat(suite)), key=lambda t: session.order(_id(session, t)))
    session.send({"collected": len(tests)})
    return tests


def _id(session: Session, test: Any) -> str:
    """Return the id as pytest writes it. A module that does not load is named by itself."""
    kind = type(test)
    if kind.__module__.startswith(("unittest.", "doctest")):
        return str(test.id()).removeprefix("unittest.loader._FailedTest.")
    file = getattr(sys.modules.get(kind.__module__), "__file__", None) or kind.__module__
    return f"{session.relative(file)}::{kind.__name__}::{test.id().rpartition('.')[2]}"


class _Suite(unittest.TestSuite):
    """Runs its tests as the session wants."""

    def __init__(self, session: Session, tests: list[unittest.TestCase]) -> None:
        super().__init__(tests)
        self._session, self._chosen = session, tests

    def run(self, result: unittest.TestResult, debug: bool = False) -> unittest.TestResult:
        session = self._session
        if session.request.get("variants"):
            session.serve_variants(self._failures)
            return result
        return _Scheduled(session.schedule(self._chosen, functools.partial(_id, session))).run(
            result
        )

    def _failures(self, goes_on: Callable[[int], bool]) -> int:
        result = unittest.TestResult()

        def count() -> int:
            skipped = [each for each, _ in result.skipped if each in self._chosen]  # no subtests
            return len(result.errors + result.failures) + len(skipped)

        _Scheduled(itertools.takewhile(lambda _: goes_on(count()), self._chosen)).run(result)
        return count() if result.testsRun else 1


class _Scheduled(unittest.TestSuite):
    """Takes each test as its turn comes, and runs a copy, so that one can run twice."""

    _cleanup = False

    def __init__(self, tests: Iterator[unittest.TestCase]) -> None:
        super().__init__()
        self._waiting = tests

    def __iter__(self) -> Iterator[unittest.TestCase]:
        return map(copy.copy, self._waiting)


class _DjangoStage:
    """Stands for a `django.test.TestCase`. Its database is made when a call first needs it."""

    def __init__(self, runner: Any) -> None:
        self._runner, self._has_database = runner, False
        self._wrapper = importlib.import_module("django.db.backends.base.base").BaseDatabaseWrapper
        self._connect, self._wrapper.ensure_connection = self._wrapper.ensure_connection, _blocked

    def fixtures(self) -> dict[str, Any]:
        return {"db": None}

    def enter(self, fixtures: Sequence[str], body: Callable[[dict[str, Any]], None]) -> str:
        self._wrapper.ensure_connection = self._connect if "db" in fixtures else _blocked
        if "db" not in fixtures:
            body({})
            return ""
        try:
            if not self._has_database:
                self._runner.setup_databases(aliases={"default"}, serialized_aliases=set())
                self._has_database = True
        except Exception as error:
            return f"{type(error).__name__}: {error}"
        with importlib.import_module("django.db.transaction").atomic():
            body({"db": None})
        return ""


def _blocked(_: object) -> None:
    raise RuntimeError("Database access not allowed")  # pytest-django says the same.


class _Result(unittest.TextTestResult):
    has_started = False

    def __init__(self, session: Session, *arguments: Any, **keywords: Any) -> None:
        super().__init__(arguments[0], False, 0)
        self._session, self._running = session, contextlib.ExitStack()
        self._test: Any = None
        self._reported = 0, 0, 0
        _Result.has_started = True

    def startTest(self, test: Any) -> None:
        super().startTest(test)
        self._test = test
        self._running.enter_context(self._session.running())

    def stopTest(self, test: Any) -> None:
        self._running.close()
        super().stopTest(test)
        self._test = None
        self._report(test)

    def addError(self, test: Any, err: Any) -> None:
        super().addError(test, err)
        if self._test is None:  # the set-up of a class or a module failed
            self._report(test)

    def _report(self, test: Any) -> None:
        errors, failures, skipped = self._reported
        faults = [text for _, text in self.errors[errors:] + self.failures[failures:]]
        is_skipped = any(each is test for each, _ in self.skipped[skipped:])
        outcome = "failed" if faults else "skipped" if is_skipped else "passed"
        self._reported = len(self.errors), len(self.failures), len(self.skipped)
        self._session.report(_id(self._session, test), outcome, "".join(faults[:1]))
