"""What the packaging and test settings of one folder say about its imports and its Python."""

from __future__ import annotations

import configparser
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from surehand.workspace.interpreter import Version, version_in
from surehand.workspace.settings import parse_toml, table

PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
FILES = (*PROJECT_FILES, "pytest.ini", "pytest.toml", "tox.ini", ".python-version")

_PACKAGE_DIR = re.compile(r"package_dir\s*=\s*\{([^}]*)")
_STRING_PAIR = re.compile(r"""["']([\w.]*)["']\s*:\s*["']([^"']*)["']""")
_SCRIPT_PYTHON = re.compile(r"""^# requires-python *= *["']([^"']*)""", re.MULTILINE)
_LOWER_BOUND = re.compile(r"(?:^|[>~^]=?|==)\s*(3\.\d+)")


@dataclass(frozen=True)
class Manifest:
    """Paths start at the manifest's folder."""

    is_project: bool = False
    roots: tuple[str, ...] = ()  # folders that hold top-level packages
    test_roots: tuple[str, ...] = ()  # what pytest adds to `sys.path`
    packages: tuple[tuple[str, str], ...] = ()  # folders that are installed under another name
    members: tuple[str, ...] = ()  # patterns for a workspace's projects, and path dependencies
    version: Version | None = None  # the newest Python that it pins or sets as a minimum


@lru_cache(maxsize=256)
def parse_manifest(texts: tuple[str | None, ...]) -> Manifest:
    """`texts` holds the text of each of FILES, or None for one that is absent."""
    toml, cfg, script, pytest_ini, pytest_toml, tox, pinned = (text or "" for text in texts)
    pyproject, setup = parse_toml(toml), _ini(cfg)
    tool = table(pyproject, "tool")
    folders = {
        **dict(_STRING_PAIR.findall("".join(_PACKAGE_DIR.findall(script)))),
        **dict(re.findall(r"([\w.]*) *= *(\S+)", table(setup, "options").get("package_dir", ""))),
        **table(tool, "setuptools", "package-dir"),
    }
    packages = [(name, path) for name, value in folders.items() for path in _paths(value)]
    roots = [path for name, path in packages if not name]
    roots += _paths(table(setup, "options.packages.find").get("where"))
    pytest_tables = (
        table(tool, "pytest", "ini_options"), table(tool, "pytest"), table(setup, "tool:pytest"),
        *(table(each, "pytest") for each in (_ini(pytest_ini), parse_toml(pytest_toml), _ini(tox))),
    )  # fmt: skip
    poetry = table(tool, "poetry", "dependencies")
    sources = (*table(tool, "uv", "sources").values(), *poetry.values())
    members = [each.get("path") for each in sources if isinstance(each, dict)]
    members += [table(tool, name, "workspace").get("members") for name in ("uv", "rye", "pdm")]
    versions = (
        version_in(re.sub(r"#.*", "", pinned)),
        minimum_version(table(pyproject, "project").get("requires-python")),
        minimum_version(poetry.get("python")),
        minimum_version(table(setup, "options").get("python_requires")),
        minimum_version("".join(re.findall(r"""python_requires\s*=\s*["']([^"']*)""", script))),
    )
    return Manifest(
        is_project=any(text is not None for text in texts[: len(PROJECT_FILES)]),
        roots=(*roots, *_backend_roots(tool)),
        test_roots=tuple(path for each in pytest_tables for path in _paths(each.get("pythonpath"))),
        packages=tuple((name, path) for name, path in packages if name),
        members=tuple(path for each in members for path in _paths(each)),
        version=max(filter(None, versions), default=None),
    )


def minimum_version(specifier: object) -> Version | None:
    """Return the oldest Python that a specifier such as `>=3.12` or `^3.12` allows."""
    bounds = _LOWER_BOUND.findall(str(specifier or "").strip())
    return min(filter(None, map(version_in, bounds)), default=None)


def script_version(text: str) -> Version | None:
    """Return the oldest Python that a script's inline metadata allows."""
    found = _SCRIPT_PYTHON.search(text) if "# /// script" in text else None
    return minimum_version(found[1]) if found else None


def _backend_roots(tool: Mapping[str, Any]) -> Iterator[str]:
    yield from _paths(table(tool, "setuptools", "packages", "find").get("where"))
    yield from _paths(table(tool, "pdm", "build").get("package-dir"))
    yield from _paths(table(tool, "uv", "build-backend").get("module-root"))
    yield from _paths(table(tool, "maturin").get("python-source"))
    included = table(tool, "poetry").get("packages")
    for each in included if isinstance(included, list) else ():
        yield from _paths(each.get("from") if isinstance(each, dict) else None)
    for hatch in (table(tool, "hatch", "build", *keys) for keys in ((), ("targets", "wheel"))):
        yield from map(posixpath.dirname, _paths(hatch.get("packages")))
        sources = hatch.get("sources")
        if isinstance(sources, dict):
            sources = [folder for folder, installed in sources.items() if not installed]
        yield from _paths(sources)


def _paths(value: object) -> list[str]:
    """A setting may hold a list, or words that spaces part."""
    items = value if isinstance(value, list) else value.split() if isinstance(value, str) else []
    return [posixpath.normpath(each.replace("\\", "/")) for each in items if isinstance(each, str)]


def _ini(text: str) -> dict[str, Any]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
    except configparser.Error:
        return {}
    return {name: dict(parser[name]) for name in parser.sections()}
