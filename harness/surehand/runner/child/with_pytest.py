"""Run a session with pytest, under the project's own settings, `conftest.py` and plug-ins."""

from __future__ import annotations

import importlib.util
import inspect
import os
import posixpath
import sys
from collections.abc import Callable, Generator, Sequence
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any

from .confine import is_inside

if TYPE_CHECKING:
    from .suites import Session

# Whatever the project's options say: one process, every test, one order, no coverage gate.
_OPTIONS = {
    "numprocesses": 0, "dist": "no", "maxfail": 0, "cov_fail_under": 0,
    "randomly_reorganize": False, "randomly_seed": 1,
}  # fmt: skip


def run(session: Session) -> None:
    pytest: Any = importlib.import_module("pytest")
    pytest.hookimpl(hookwrapper=True)(_Plugin.pytest_load_initial_conftests)
    pytest.hookimpl(hookwrapper=True)(_Plugin.pytest_fixture_setup)
    pytest.hookimpl(hookwrapper=True)(_Plugin.pytest_runtest_call)
    options = ["-q", "--tb=short", "--continue-on-collection-errors", f"--rootdir={session.folder}"]
    options += [
        f"--ignore={os.path.join(session.copy, folder)}"
        for folder in session.request.get("ignored", ())
    ]
    selection = [os.path.join(session.copy, each) for each in session.request["selection"]]
    try:
        status = pytest.main([*options, *selection], plugins=[_Plugin(session)])
    except Exception as error:  # a plug-in's, such as when Django's settings do not load
        session.give_up(f"pytest could not start: {type(error).__name__}: {error}")
        return
    if status not in (0, 1, 5):  # all passed, some failed, none found
        session.give_up("pytest could not run them")


class _Plugin:
    """Reports to the session, and is its stage. Its hooks keep pytest's names for arguments."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._outcomes: dict[str, tuple[str, str]] = {}
        self._module: Any = None
        self._failure = ""

    def pytest_addoption(self, parser: Any) -> None:
        """Coverage is switched off here, so its options need no plug-in."""
        if not importlib.util.find_spec("pytest_cov"):
            for option in ("", "-config", "-report", "-fail-under", "-context"):
                parser.addoption(f"--cov{option}", nargs="?")
            parser.addoption("--cov-append", "--cov-branch", action="store_true")

    def pytest_load_initial_conftests(self, early_config: Any) -> Generator[None, None, None]:
        _forget_namesakes(self._session)
        vars(early_config.known_args_namespace).update(no_cov=True)
        yield

    def pytest_cmdline_main(self, config: Any) -> None:
        vars(config.option).update(_OPTIONS)
        if self._session.on_stage:
            vars(config.option).update(timeout=0)  # One "test" lasts for many calls.

    def pytest_collectstart(self, collector: Any) -> None:
        if type(collector).__name__ == "Module":
            self._module = collector

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self._failure = report.longreprtext
            self._session.report(self._id(report), "failed", report.longreprtext)

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        wanted = [each for each in items if self._session.is_wanted(each.name.partition("[")[0])]
        items[:] = sorted(wanted, key=lambda item: self._session.order(self._id(item)))

    def pytest_runtestloop(self, session: Any) -> bool | None:
        ours = self._session
        ours.send({"collected": len(session.items)})
        if ours.on_stage:
            if self._module and not self._failure:
                ours.on_stage(self)
        elif ours.request.get("variants"):
            session.config.option.tbstyle = "no"  # Writing a traceback takes longer than a test.
            ours.serve_variants(partial(self._failures, session.items))
        elif ours.request.get("around"):
            waiting = ours.schedule(session.items, self._id)
            following = next(waiting, None)
            while item := following:
                following = next(waiting, None)
                item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        else:
            return None
        return True

    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, None, None]:
        """A test's own fixtures are part of what it runs. A wider one serves many tests."""
        with self._session.tracing() if fixturedef.scope == "function" else nullcontext():
            yield

    def pytest_runtest_call(self) -> Generator[None, None, None]:
        with self._session.running():
            yield

    def pytest_runtest_logreport(self, report: Any) -> None:
        """The first failure decides, also of a subtest. A skipped subtest decides nothing."""
        so_far = self._outcomes.get(report.nodeid, ("passed",))[0]
        is_subtest = hasattr(report, "context")
        if (so_far != "failed" and report.failed) or (so_far == "passed" and not is_subtest):
            self._outcomes[report.nodeid] = report.outcome, report.longreprtext
        if report.when == "teardown":
            outcome, self._failure = self._outcomes.pop(report.nodeid)
            self._session.report(self._id(report), outcome, self._failure)

    def fixtures(self) -> dict[str, Any]:
        found = {}
        plugins = self._module.config.pluginmanager.list_name_plugin()
        for holder in (*(plugin for _, plugin in plugins), self._module.obj):
            folder, name = os.path.split(getattr(holder, "__file__", None) or "")
            if not name or (
                name == "conftest.py" and not is_inside(str(self._module.path), folder)
            ):
                continue
            for name, value in list(vars(holder).items()):
                if type(value).__name__ in ("function", "FixtureFunctionDefinition"):
                    # pytest 8.4 renamed the mark.
                    mark = vars(value).get("_fixture_function_marker")
                    if mark := mark or vars(value).get("_pytestfixturefunction"):
                        found[mark.name or name] = inspect.unwrap(value)
        return found

    def enter(self, fixtures: Sequence[str], body: Callable[[dict[str, Any]], None]) -> str:
        def test(**values: Any) -> None:
            body(values)

        module = self._module
        vars(test)["__signature__"] = inspect.Signature(
            [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in fixtures]
        )
        vars(module.obj)["test_stage"] = test
        items = module.ihook.pytest_pycollect_makeitem(
            collector=module, name="test_stage", obj=test
        )
        # pytest-django sets up a database only if some collected test asks for one.
        module.session.items[:] = items[:1]
        module.ihook.pytest_runtest_protocol(item=items[0], nextitem=module)
        return self._failure

    def _failures(self, items: list[Any], goes_on: Callable[[int], bool]) -> int:
        """Run tests and report nothing. The fixtures of their modules and session stay set up."""
        protocol, count = importlib.import_module("_pytest.runner").runtestprotocol, 0
        for item in items:
            if goes_on(count):
                reports = protocol(item, log=False, nextitem=item.parent)
                has_failed_subtest = self._outcomes.pop(item.nodeid, None)  # which is logged anyway
                count += bool(has_failed_subtest) or not all(each.passed for each in reports)
        return count if items else 1

    def _id(self, node: Any) -> str:
        return posixpath.join(self._session.launch["folder"], node.nodeid)


def _forget_namesakes(session: Session) -> None:
    """Libraries that pytest itself has loaded must not stand in for the project's."""
    for name in list(sys.modules):
        top = name.partition(".")[0]
        file = getattr(sys.modules[name], "__file__", None) or session.copy
        homes = (os.path.join(path, top, "__init__.py") for path in session.channel.setup["paths"])
        if not is_inside(file, session.copy) and any(map(os.path.exists, homes)):
            del sys.modules[name]
