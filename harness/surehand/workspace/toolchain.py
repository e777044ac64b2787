"""How a project is installed and tested, as its own files tell."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from surehand.workspace.layout import is_test_file
from surehand.workspace.settings import table
from surehand.workspace.snapshot import Snapshot

_RELEASES = [f"3.{minor}" for minor in range(9, 15)]
_TEST_GROUPS = ("test", "tests", "testing", "dev")
_REQUIREMENTS = re.compile(
    r"requirements(?:[-_/](?:dev|tests?))?\.txt|(?:dev|test)-requirements\.txt"
)


@dataclass(frozen=True)
class Toolchain:
    versions: list[str]
    installer: str
    install: list[str]  # shell commands
    test: str

    @classmethod
    def of(cls, snapshot: Snapshot) -> Toolchain:
        pyproject, test = snapshot.settings.pyproject, _test_command(snapshot)
        extras = table(pyproject, "project", "optional-dependencies")
        groups = table(pyproject, "dependency-groups")
        extra, group = (next((g for g in _TEST_GROUPS if g in t), None) for t in (extras, groups))
        versions = _versions(snapshot)
        if snapshot.exists("uv.lock"):
            flags = (f" --extra {extra}" if extra else "") + (f" --group {group}" if group else "")
            is_listed = "pytest" not in test or "pytest" in str([extras.get(extra or ""), groups])
            run = "uv run" if is_listed else "uv run --with pytest"
            return cls(versions, "uv", [f"uv sync --locked{flags}"], f"{run} {test}")
        for tool in ("poetry", "pdm"):
            if snapshot.exists(f"{tool}.lock") or table(pyproject, "tool", tool, "dependencies"):
                every = {"poetry": " --all-extras", "pdm": " -G :all"}[tool] if extra else ""
                install = [f"pipx install {tool}", f"{tool} install{every}"]
                return cls(versions, tool, install, f"{tool} run {test}")
        wanted = [
            part for p in snapshot.files() if _REQUIREMENTS.fullmatch(p) for part in ("-r", p)
        ]
        if "build-system" in pyproject or snapshot.exists("setup.py"):
            wanted += ["-e", f".[{extra}]" if extra else "."]
        else:
            wanted += _requirements(table(pyproject, "project"), "dependencies")
            wanted += _requirements(extras, extra)
        wanted += _requirements(groups, group)
        if "pytest" in test and not any(re.match(r"pytest(?![\w-])", each) for each in wanted):
            wanted.append("pytest")
        install = [shlex.join(["python", "-m", "pip", "install", *wanted])] if wanted else []
        return cls(versions, "pip", install, test)


def _requirements(holder: Mapping[str, Any], key: str | None) -> list[str]:
    listed, valid = holder.get(key or ""), []
    for each in listed if isinstance(listed, list) else ():
        try:
            valid.append(str(Requirement(str(each))))
        except InvalidRequirement:
            continue
    return valid


def _versions(snapshot: Snapshot) -> list[str]:
    pyproject = snapshot.settings.pyproject
    project = table(pyproject, "project")
    if classified := re.findall(r"Python :: (3\.\d+)", str(project.get("classifiers"))):
        return sorted(set(classified), key=lambda version: int(version[2:]))
    poetry = str(table(pyproject, "tool", "poetry", "dependencies").get("python", ""))
    required = str(project.get("requires-python") or poetry.replace("^", ">="))
    try:
        allowed = [v for v in _RELEASES if required and f"{v}.99" in SpecifierSet(required)]
    except InvalidSpecifier:
        allowed = []
    pinned = " ".join([required, *(each.text for each in snapshot.readable([".python-version"]))])
    return allowed or re.findall(r"3\.\d+", pinned)[:1] or _RELEASES[-1:]


def _test_command(snapshot: Snapshot) -> str:
    tests = [path for path in snapshot.python_files() if is_test_file(path)]
    settings = ["pyproject.toml", "setup.cfg", "tox.ini"]
    settings += filter(_REQUIREMENTS.fullmatch, snapshot.files())
    texts = [each.text for each in snapshot.readable([*settings, *tests[:20]])]
    names_pytest = snapshot.exists("pytest.ini") or any("pytest" in text for text in texts)
    if names_pytest or any(re.search("^def test", text, re.MULTILINE) for text in texts):
        return "python -m pytest"
    if snapshot.exists("manage.py"):
        return "python manage.py test"
    if not any("TestCase" in text for text in texts):
        return "python -m pytest"
    is_loose = tests[0].startswith("tests/") and not snapshot.exists("tests/__init__.py")
    return "python -m unittest discover" + (" -s tests" if is_loose else "")
