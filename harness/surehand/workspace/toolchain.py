"""How a project is installed and tested, as its own files tell."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from surehand.workspace.layout import is_test_file
from surehand.workspace.settings import table
from surehand.workspace.snapshot import Snapshot

_RELEASES = [f"3.{minor}" for minor in range(9, 15)]
_FOR_TESTS = r"(?:\w+[-_])?(?:tests?|testing|dev|develop|development|ci)"
_REQUIREMENTS = re.compile(
    rf"requirements(?:[-_./](?:{_FOR_TESTS}|base|common|main))?\.txt"
    rf"|{_FOR_TESTS}[-_]requirements\.txt|tests?/requirements\.txt"
)
_IMPORTED = re.compile(r"^\s*(?:from|import) +(\w+)", re.MULTILINE)
_SETTINGS_MODULE = re.compile(r"""DJANGO_SETTINGS_MODULE["'], *["']([\w.]+)""")
_MOST_TESTS = 200  # files that are read

Groups = dict[str, list[str]]  # the requirements of each extra or dependency group


@dataclass(frozen=True)
class Toolchain:
    versions: list[str]
    installer: str
    install: list[str]  # shell commands
    test: str

    @classmethod
    def of(cls, snapshot: Snapshot) -> Toolchain:
        pyproject, versions = snapshot.settings.pyproject, _versions(snapshot)
        paths = [path for path in snapshot.python_files() if is_test_file(path)][:_MOST_TESTS]
        tests = {each.path: each.text for each in snapshot.readable(paths)}
        test, runners = _test_command(snapshot, tests)
        imported = {name.lower() for text in tests.values() for name in _IMPORTED.findall(text)}
        own = _requirements(table(pyproject, "project").get("dependencies"))
        imported -= set(map(_name, own))
        extras = _needed(_groups(table(pyproject, "project", "optional-dependencies")), imported)
        every_group = _groups(table(pyproject, "dependency-groups"))
        groups = _needed(every_group, imported)
        listed = [*own, *chain(*extras.values(), *groups.values())]

        def missing(more: Iterable[str] = ()) -> list[str]:
            return [each for each in runners if each not in map(_name, (*listed, *more))]

        if snapshot.exists("uv.lock"):
            flags = [*_flags("--extra", extras), *_flags("--group", groups)]
            dev = _requirements(table(pyproject, "tool", "uv").get("dev-dependencies"))
            run = shlex.join(["uv", "run", *_flags("--with", missing(dev))])
            install = [shlex.join(["uv", "sync", "--locked", *flags])]
            return cls(versions, "uv", install, f"{run} {test}")
        for tool in ("poetry", "pdm"):
            settings = table(pyproject, "tool", tool)
            is_used = {"dependencies", "dev-dependencies", "group"} & settings.keys()
            if is_used or snapshot.exists(f"{tool}.lock"):
                own_groups = _groups_of(tool, settings)
                groups |= _needed(own_groups, imported)
                flags = _install_flags(tool, settings, extras, groups)
                install = [f"pipx install {tool}", shlex.join([tool, "install", *flags])]
                if absent := missing(chain(*groups.values(), table(settings, "dependencies"))):
                    install += ["pdm run python -m ensurepip"] if tool == "pdm" else []
                    install.append(f"{tool} run python -m pip install {' '.join(absent)}")
                return cls(versions, tool, install, f"{tool} run {test}")
        wanted = _flags("-r", filter(_REQUIREMENTS.fullmatch, snapshot.files()))
        if "build-system" in pyproject or snapshot.exists("setup.py"):
            wanted += ["-e", f".[{','.join(extras)}]" if extras else "."]
        else:
            wanted += dict.fromkeys([*own, *chain(*extras.values())])
        wanted += dict.fromkeys([*chain(*groups.values()), *missing()])
        install = [shlex.join(["python", "-m", "pip", "install", *wanted])] if wanted else []
        return cls(versions, "pip", install, test)


def _flags(flag: str, values: Iterable[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]


def _install_flags(
    tool: str, settings: Mapping[str, Any], extras: Groups, groups: Groups
) -> list[str]:
    """Both tools install every group by default, apart from those that Poetry calls optional."""
    if tool == "pdm":
        return _flags("-G", extras)
    optional = (name for name in groups if table(settings, "group", name).get("optional"))
    has_extras = extras or table(settings, "extras")
    return [*_flags("--with", optional), *(["--all-extras"] if has_extras else [])]


def _groups_of(tool: str, settings: Mapping[str, Any]) -> Groups:
    if tool == "pdm":
        return _groups(table(settings, "dev-dependencies"))
    names = table(settings, "group")
    groups = {name: list(table(settings, "group", name, "dependencies")) for name in names}
    return {"dev": list(table(settings, "dev-dependencies"))} | groups


def _groups(written: Mapping[str, Any]) -> Groups:
    """Return each group with what it has through `include-group`."""
    lists = {_normal(k): each for k, each in written.items() if isinstance(each, list)}

    def expanded(name: str) -> list[str]:
        reached = [_normal(name)]
        for each in reached:
            items = (item for item in lists.get(each, ()) if isinstance(item, dict))
            included = (_normal(str(item.get("include-group"))) for item in items)
            reached += [new for new in included if new not in reached]
        return [requirement for each in reached for requirement in _requirements(lists.get(each))]

    return {name: expanded(name) for name in written}


def _needed(groups: Groups, imported: set[str]) -> Groups:
    """Return the groups that are named for tests, and any that has something else that they use."""
    chosen = {name: each for name, each in groups.items() if re.fullmatch(_FOR_TESTS, name)}
    for name, requirements in sorted(groups.items(), key=lambda each: len(each[1])):
        new = set(map(_name, requirements)) - set(map(_name, chain(*chosen.values())))
        if any(n.startswith("pytest") or not imported.isdisjoint(_modules(n)) for n in new):
            chosen[name] = requirements
    return chosen


def _modules(distribution: str) -> list[str]:
    """Guess what it is imported as: `factory-boy` gives `factory`, and `pyyaml` gives `yaml`."""
    name = re.sub("^python-", "", distribution)
    return [name.replace("-", "_"), name.removeprefix("py"), name.removesuffix("-boy")]


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _name(requirement: str) -> str:
    return _normal(re.split(r"[^\w.-]", requirement, maxsplit=1)[0])


def _requirements(listed: object) -> list[str]:
    valid = []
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


def _test_command(snapshot: Snapshot, tests: Mapping[str, str]) -> tuple[str, list[str]]:
    """Return the command, and the packages that it runs on."""
    paths = ["pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", "pytest.toml"]
    paths += filter(_REQUIREMENTS.fullmatch, snapshot.files())
    settings = "\n".join(each.text for each in snapshot.readable(paths))
    code = "\n".join(tests.values())
    needs_pytest = re.search(r"^(?:(?:async )?def test|(?:import|from) pytest)", code, re.MULTILINE)
    scripts = (path for path in snapshot.python_files() if path.rpartition("/")[2] == "manage.py")
    django = (each for each in snapshot.readable(sorted(scripts, key=len)) if "django" in each.text)
    if manage := next(django, None):
        runners, folder = ["pytest", "pytest-django"], manage.path.rpartition("/")[0]
        if re.search(r"DJANGO_SETTINGS_MODULE *=|--ds[= ]", settings):
            return "python -m pytest", runners
        if needs_pytest and re.search(r"settings\.configure\(|django\.setup\(", code):
            return "python -m pytest", runners if "django_db" in code else runners[:1]
        if needs_pytest and (module := _SETTINGS_MODULE.search(manage.text)):
            path = ["-o", f"pythonpath={folder}"] if folder else []
            return shlex.join(["python", "-m", "pytest", f"--ds={module[1]}", *path]), runners
        # Django looks for tests below the current folder, unless it is given another.
        holds_tests = folder and all(path.startswith(f"{folder}/") for path in tests)
        return shlex.join(["python", manage.path, "test", *([folder] if holds_tests else [])]), []
    if needs_pytest or "pytest" in settings or "TestCase" not in code:
        return "python -m pytest", ["pytest"]
    is_loose = next(iter(tests)).startswith("tests/") and not snapshot.exists("tests/__init__.py")
    return "python -m unittest discover" + (" -s tests" if is_loose else ""), []
