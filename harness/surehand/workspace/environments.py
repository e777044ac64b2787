"""Where the tools that make Python environments put them. Nothing is started to find out."""

from __future__ import annotations

import base64
import hashlib
import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from surehand.workspace.repository import read_text, top_folder, upwards
from surehand.workspace.settings import parse_toml, table

_NAMES = (".venv", "venv")


def environments(root: Path) -> Iterator[Path]:
    """Yield the folders that may hold the project's environment, the likeliest first."""
    virtual, conda = os.environ.get("VIRTUAL_ENV"), os.environ.get("CONDA_PREFIX")
    is_base = os.environ.get("CONDA_DEFAULT_ENV") == "base"  # conda activates it in every shell
    for active in (virtual, None if is_base else conda):
        if active and not _is_hook_environment(active):
            yield Path(active)
    top = top_folder(root)
    for folder in (up for up in (root, *root.parents) if up.is_relative_to(top)):
        if named := os.environ.get("UV_PROJECT_ENVIRONMENT"):
            yield folder / named
        yield from (folder / name for name in _NAMES)
        yield from _poetry_environments(folder)
    if not os.path.exists(root / "pyproject.toml"):
        inner = list(root.glob("*/.venv/pyvenv.cfg"))  # as in `backend/` beside `frontend/`
        yield from (file.parent for file in inner if len(inner) == 1)
    if conda and is_base:
        yield Path(conda)
    yield from _pyenv_versions(root)


def python_on_path() -> Path | None:
    folders = [each for each in os.get_exec_path() if not _is_hook_environment(each)]
    found = (shutil.which(name, path=os.pathsep.join(folders)) for name in ("python", "python3"))
    # Windows also looks in the working directory, and has a stub that only opens its store.
    real = (each for each in found if each and os.path.isabs(each) and "WindowsApps" not in each)
    return next(map(Path, real), None)


def _is_hook_environment(folder: str) -> bool:
    """pre-commit activates an environment of its own for Surehand. That is not the project's."""
    prefix = Path(sys.prefix)
    is_hook = "PRE_COMMIT" in os.environ and prefix.name.startswith(("py_env-", "python-"))
    return is_hook and Path(folder).resolve().is_relative_to(prefix.resolve())


def _poetry_environments(project: Path) -> list[Path]:
    """Poetry names an environment after the project and a hash of its folder."""
    pyproject = parse_toml(read_text(project / "pyproject.toml"))
    poetry = table(pyproject, "tool", "poetry")
    if not poetry and not os.path.exists(project / "poetry.lock"):
        return []
    from platformdirs import user_cache_path, user_config_path

    default = user_config_path("pypoetry", appauthor=False, roaming=True)
    config = parse_toml(
        read_text(Path(os.environ.get("POETRY_CONFIG_DIR", default), "config.toml"))
    )
    cache = os.environ.get("POETRY_CACHE_DIR") or config.get("cache-dir")
    cache = str(cache or user_cache_path("pypoetry", appauthor=False))
    path = os.environ.get("POETRY_VIRTUALENVS_PATH") or table(config, "virtualenvs").get("path")
    home = Path(
        os.path.expanduser(str(path or f"{cache}/virtualenvs").replace("{cache-dir}", cache))
    )
    name = table(pyproject, "project").get("name") or poetry.get("name") or "non-package-mode"
    digest = hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(project)))).digest()
    stem = re.sub(r"[-_.]+", "-", str(name).lower())
    stem = re.sub(r"[^\w-]", "_", stem)[:42] + "-" + base64.urlsafe_b64encode(digest).decode()[:8]
    chosen = table(parse_toml(read_text(home / "envs.toml")), stem).get("minor")
    return _newest_first(home.glob(f"{stem}-py{chosen or '3.*'}"))


def _pyenv_versions(root: Path) -> list[Path]:
    """Return what pyenv's shim would start, if the `python` on PATH is one."""
    shim = python_on_path()
    if not shim or shim.parent.name != "shims":
        return []
    home = shim.parent.parent
    files = (*(up / ".python-version" for up in upwards(root)), Path.home() / ".python-version")
    texts = (os.environ.get("PYENV_VERSION", ""), *map(read_text, (*files, home / "version")))
    named = next(filter(None, (re.findall(r"^\s*([^\s:#]+)", t, re.M) for t in texts)), [""])[0]
    if not re.fullmatch(r"\w[\w.+-]*", named):  # a name, and never a path into the project
        return []
    return [home / "versions" / named, *_newest_first(home.glob(f"versions/{named}.*"))]


def _newest_first(folders: Iterator[Path]) -> list[Path]:
    return sorted(folders, key=lambda each: [*map(int, re.findall(r"\d+", each.name))])[::-1]
