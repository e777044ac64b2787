"""The environment of the project's code. Only what is listed is passed on, so no secret is.

The user may add variables. A project may only offer examples, in tracked files. One of those is
used only once an error has named it, since an example such as `DATABASE_URL` could otherwise turn
tests that need no server into tests that do.
"""

from __future__ import annotations

import os
import re
import site
from functools import cached_property
from pathlib import Path

from surehand.workspace.settings import UserSettings
from surehand.workspace.snapshot import Snapshot

_PASSED_ON = (
    "PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "PYTHONPATH", "PYTHONUTF8", "LD_LIBRARY_PATH",
    "VIRTUAL_ENV", "CONDA_PREFIX", "DJANGO_SETTINGS_MODULE", "PYTEST_DISABLE_PLUGIN_AUTOLOAD",
    "USER", "LOGNAME", "USERNAME", "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT",
    "PROGRAMDATA", "PROGRAMFILES", "NUMBER_OF_PROCESSORS", "PROCESSOR_ARCHITECTURE",
)  # fmt: skip
_EXAMPLES = re.compile(r"(?:.*/)?(?:\.?env[._-](?:example|sample|template|dist)|example\.env)")
_ASSIGNMENT = re.compile(r"""(?m)^(?:export )?(\w+) *= *(?:"(.*?)"|'(.*?)'|(.*?)(?: +#.*)?\r?$)""")
_PYTEST_FILES = ("pyproject.toml", "pytest.ini", "tox.ini", "setup.cfg")
_PYTEST_ENV = re.compile(r"(?ms)^env *=(.*?)(?=^\S|\Z)")
_PYTEST_ENTRY = re.compile(r"""(?:D:|R:)*(\w+)=([^"'\r\n]*)""")
# How Python, django-environ, python-decouple and pydantic-settings say that one is missing.
_MISSING = re.compile(
    r"KeyError: '([A-Z][A-Z\d_]+)'"
    r"|([A-Z][A-Z\d_]+)\W* (?:environment variable|not found|is not set)"
    r"|for \w*(?:Settings|Config)\w*\s+(?:E\s+)?(\w+)\s+(?:E\s+)?Field required"
)


class Variables:
    def __init__(self, snapshot: Snapshot, settings: UserSettings) -> None:
        self._snapshot = snapshot
        self.given = dict(settings.env)
        self.supplied: dict[str, str] = {}  # the examples that were needed

    def environment(self, folder: Path) -> dict[str, str]:
        """Return the variables for a child whose home and temporary files are in `folder`."""
        passed = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        home = str(folder / "home")
        return passed | self.supplied | self.given | {
            **dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), home),
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder / "tmp")),
            "PYTHONUSERBASE": site.getuserbase(),  # A new home would hide `pip install --user`.
            "PYTHONDONTWRITEBYTECODE": "1",
        }  # fmt: skip

    def supply(self, error: str) -> bool:
        """Use the examples of the variables that an error names. Return whether any is new."""
        words = re.findall(r"\b[A-Z][A-Z\d_]+\b", error)
        fields = [each.upper() for each in re.findall(r"(\w+)\s+(?:E\s+)?Field required", error)]
        new = {
            name: value
            for name, value in self.examples.items()
            if name in words or any(f"_{name}".endswith(f"_{field}") for field in fields)
            if name not in self.supplied | self.given
        }
        self.supplied |= new
        return bool(new)

    def remedy(self, error: str) -> str:
        """Return a sentence that names the variable that an error lacks, or ""."""
        if not (missing := _MISSING.search(error)):
            return ""
        name = "".join(missing.groups("")).upper()
        return (
            f" The environment variable {name} seems to be missing, as Surehand passes on neither "
            f"yours nor `.env`. Give it with `--env {name}`, in the editor's `env` setting, or in "
            "`.env.example`."
        )

    @cached_property
    def examples(self) -> dict[str, str]:
        found: dict[str, str] = {}
        snapshot = self._snapshot
        paths = sorted(filter(_EXAMPLES.fullmatch, snapshot.files()), key=len, reverse=True)
        for document in snapshot.readable(paths):
            found |= {name: "".join(value) for name, *value in _ASSIGNMENT.findall(document.text)}
        for document in snapshot.readable(_PYTEST_FILES):
            found |= dict(_PYTEST_ENTRY.findall("".join(_PYTEST_ENV.findall(document.text))))
        return found
