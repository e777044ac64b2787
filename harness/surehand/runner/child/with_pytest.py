"""Run a session with pytest, under the project's own settings, `conftest.py` and plug-ins."""

from __future__ import annotations

import importlib
import os
import posixpath
import sys
from collections.abc import Generator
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
    outcomes: dict[str, tuple[str, str]] = {}

    def full_id(node: Any) -> str:
        return posixpath.join(session.launch["folder"], node.nodeid)

    def around_test() -> Generator[None, None, None]:
        with session.running():
            yield

    def around_start(early_config: Any) -> Generator[None, None, None]:
        _forget_namesakes(session)
        vars(early_config.known_args_namespace).update(no_cov=True)
        yield

    class Reporter:
        pytest_runtest_call = staticmethod(pytest.hookimpl(hookwrapper=True)(around_test))
        pytest_load_initial_conftests = staticmethod(
            pytest.hookimpl(hookwrapper=True)(around_start)
        )

        @staticmethod
        def pytest_cmdline_main(config: Any) -> None:
            vars(config.option).update(_OPTIONS)

        @staticmethod
        def pytest_collection_modifyitems(items: list[Any]) -> None:
            wanted = [each for each in items if session.is_wanted(each.name.partition("[")[0])]
            items[:] = sorted(wanted, key=lambda item: session.order(full_id(item)))

        @staticmethod
        def pytest_report_collectionfinish(items: list[Any]) -> None:
            session.channel.send({"collected": len(items)})

        @staticmethod
        def pytest_collectreport(report: Any) -> None:
            if report.failed:
                session.report(full_id(report), "failed", report.longreprtext)

        @staticmethod
        def pytest_runtest_logreport(report: Any) -> None:
            if outcomes.get(report.nodeid, ("passed",))[0] == "passed":
                outcomes[report.nodeid] = report.outcome, report.longreprtext
            if report.when == "teardown":
                session.report(full_id(report), *outcomes.pop(report.nodeid))

    options = ["-q", "--tb=short", "--continue-on-collection-errors", f"--rootdir={session.folder}"]
    options += [f"--ignore={os.path.join(session.copy, f)}" for f in session.request["ignored"]]
    selection = [os.path.join(session.copy, each) for each in session.request["selection"]]
    try:
        status = pytest.main([*options, *selection], plugins=[Reporter()])
    except Exception as error:  # a plug-in's, such as when Django's settings do not load
        session.give_up(f"pytest could not start: {type(error).__name__}: {error}")
        return
    if status not in (0, 1, 5):  # all passed, some failed, none found
        session.give_up("pytest could not run them")


def _forget_namesakes(session: Session) -> None:
    """Libraries that pytest itself has loaded must not stand in for the project's."""
    for name in list(sys.modules):
        top = name.partition(".")[0]
        file = getattr(sys.modules[name], "__file__", None) or session.copy
        homes = (os.path.join(path, top, "__init__.py") for path in session.channel.setup["paths"])
        if not is_inside(file, session.copy) and any(map(os.path.exists, homes)):
            del sys.modules[name]
