"""How a project starts its tests: which runner, in which folder, under which settings.

Everything here is read from files. Nothing is run.
"""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from surehand.workspace.interpreter import Interpreter
from surehand.workspace.snapshot import Snapshot

_COLLECTED = re.compile(r"test_.*\.py|.*_tests?\.py|tests(?:_.*)?\.py")
# Each file that can configure pytest, and the text by which it does.
_PYTEST_FILES = {
    "pytest.toml": "",
    "pytest.ini": "",
    ".pytest.ini": "",
    "pyproject.toml": "[tool.pytest",
    "tox.ini": "[pytest]",
    "setup.cfg": "[tool:pytest]",
}
_PACKAGE_FILES = ("manage.py", "pyproject.toml", "setup.py")
_NAMES_SETTINGS = ("manage.py", "runtests.py", "tox.ini", "noxfile.py", "Makefile")
_SETTINGS = re.compile(
    r"""(?:DJANGO_SETTINGS_MODULE["'\]]*\s*[,=]|--ds|--settings)[\s="']*([\w.]+)"""
)
_SETS_UP = re.compile(r"DJANGO|--ds|(?m:^env)|\W-p |pythonpath *=(?! *\[?\W*(?:src)?\W*\n)")
_TEST_FUNCTION = re.compile(r"^(?:async )?def test|^class Test\w*(?:\(\))?:", re.MULTILINE)


@dataclass(frozen=True)
class Launch:
    runner: Literal["pytest", "django", "unittest"]
    folder: str = ""  # the working directory, from the root
    script: str = ""  # what starts Django's runner, in that folder, if `django-admin` does not
    settings: str = ""  # Django's settings module, where the runner would not find it by itself
    site: str = ""  # the folder of a `manage.py` further down, which the settings need on the path


def collected_files(snapshot: Snapshot) -> list[str]:
    """Return the files that hold tests, as opposed to their helpers."""
    return [p for p in snapshot.python_files() if _COLLECTED.fullmatch(posixpath.basename(p))]


def has_package(interpreter: Interpreter, name: str) -> bool:
    return any((path / name).is_dir() for path in interpreter.package_paths)


def folders_above(path: str) -> Iterator[str]:
    """Yield the folders that hold a path, from the nearest to the root, which is ""."""
    while path:
        path = posixpath.dirname(path)
        yield path


class Launcher:
    """Finds the launch for any file. A monorepo has one for each of its packages."""

    def __init__(self, snapshot: Snapshot, interpreter: Interpreter) -> None:
        self._snapshot, self._interpreter = snapshot, interpreter
        self._launches: dict[str, Launch] = {}
        self._texts: dict[str, str] = {}

    def launch_for(self, path: str) -> Launch:
        folder = self._home(path)
        if folder not in self._launches:
            self._launches[folder] = self._launch_in(folder)
        return self._launches[folder]

    def whole_suite(self) -> list[Launch]:
        """Return the launches that together run every test."""
        tests = [] if "testpaths" in self._pytest_settings("") else collected_files(self._snapshot)
        return list(dict.fromkeys(map(self.launch_for, tests or ["."])))

    def package_of(self, path: str) -> str:
        """Return the folder of the nearest package or site that holds a file."""
        above = folders_above(path)
        return next((f for f in above if any(self._has(f, name) for name in _PACKAGE_FILES)), "")

    def has_set_up(self, path: str) -> bool:
        """Whether a test in this file gets anything that a plain import would not."""
        launch = self.launch_for(path)
        if launch.runner != "pytest":
            return launch.runner == "django"
        return bool(
            launch.settings
            or any(self._has(folder, "conftest.py") for folder in folders_above(path))
            or _SETS_UP.search(self._pytest_settings(launch.folder))
            or "fixture" in self._text("", path)
        )

    def _home(self, path: str) -> str:
        """Return the nearest folder that sets tests up, or else the nearest package's."""
        above = list(folders_above(path))
        for folder in above:
            if self._pytest_settings(folder):
                return folder
            if self._has(folder, "manage.py") and not any(map(self._pytest_knows_django, above)):
                return folder
        return self.package_of(path)

    def _launch_in(self, folder: str) -> Launch:
        has_pytest = has_package(self._interpreter, "pytest")
        if has_pytest and self._pytest_knows_django(folder):
            is_named = _SETTINGS.search(self._pytest_settings(folder))
            sets_up = re.search(r"\.configure\(|SETTINGS_MODULE", self._conftests(folder))
            settings = "" if is_named or sets_up else self._named(folder)
            above = (f for path in self._tests_in(folder) for f in folders_above(path))
            site = next((f for f in above if self._has(f, "manage.py")), "")
            return Launch("pytest", folder, "", settings, site)
        scripts = (s for s in ("manage.py", "runtests.py") if "django" in self._text(folder, s))
        script, settings = next(scripts, ""), self._named(folder)
        if not (script or settings) or not has_package(self._interpreter, "django"):
            return Launch("pytest" if has_pytest else "unittest", folder)
        tests = [self._text("", path) for path in self._tests_in(folder)]
        is_ready = "DJANGO_SETTINGS_MODULE" in os.environ and self._pytest_settings(folder)
        if has_pytest and (any(map(_TEST_FUNCTION.search, tests)) or (is_ready and not tests)):
            return Launch("pytest", folder, "", settings)
        return Launch("django", folder, script, "" if script else settings)

    def _named(self, folder: str) -> str:
        """Return the settings module that the project's scripts name."""
        found = (_SETTINGS.search(self._text(folder, name)) for name in _NAMES_SETTINGS)
        return next((match[1] for match in found if match), "")

    def _pytest_knows_django(self, folder: str) -> bool:
        is_named = _SETTINGS.search(self._pytest_settings(folder))
        return bool(is_named) or (
            bool(self._pytest_settings(folder) or self._has(folder, "manage.py"))
            and "django" in self._conftests(folder)
        )

    def _pytest_settings(self, folder: str) -> str:
        """Return the text of the file that configures pytest here, from its heading on."""
        for name, heading in _PYTEST_FILES.items():
            if self._has(folder, name) and heading in (text := self._text(folder, name)):
                return text[text.index(heading) :].partition("\n[testenv")[0] or "[pytest]"
        return ""

    def _conftests(self, folder: str) -> str:
        return "".join(self._text(folder, f"{each}conftest.py") for each in ("", "tests/", "test/"))

    def _tests_in(self, folder: str) -> list[str]:
        return [path for path in collected_files(self._snapshot) if self._home(path) == folder]

    def _has(self, folder: str, name: str) -> bool:
        return self._snapshot.exists(posixpath.join(folder, name))

    def _text(self, folder: str, name: str) -> str:
        path = posixpath.join(folder, name)
        if path not in self._texts:
            self._texts[path] = "".join(each.text for each in self._snapshot.readable([path]))
        return self._texts[path]
