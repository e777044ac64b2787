"""The user's Python, found and described by reading files. It is never started here."""

from __future__ import annotations

import os
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from surehand.workspace.outcome import Failure

_EXECUTABLES = ("bin/python", "Scripts/python.exe", "python.exe")
_SITES = ("lib/python3*/site-packages", "Lib/site-packages", "lib/python3*/dist-packages")


@dataclass(frozen=True)
class Interpreter:
    executable: Path
    version: tuple[int, int] | None  # None where no file tells, as with a pyenv shim
    standard_library: Path | None
    package_paths: tuple[Path, ...]  # site-packages, and what its .pth files add


def find_interpreter(root: Path, chosen: str | None = None) -> Interpreter:
    """The chosen one, else the active environment, the project's own, PATH's, or ours."""
    if chosen:
        path = root / os.path.expanduser(chosen)
        found = _executable_in(path) or shutil.which(chosen) or shutil.which(path)
        if not found:
            raise Failure(f"There is no Python at {chosen}. Correct the `python` setting or flag.")
        return _describe(Path(found).absolute())
    active = (os.environ.get(name) for name in ("VIRTUAL_ENV", "CONDA_PREFIX"))
    for prefix in (*(Path(path) for path in active if path), root / ".venv", root / "venv"):
        if executable := _executable_in(prefix):
            return _describe(executable)
    return _describe(Path(shutil.which("python") or shutil.which("python3") or sys.executable))


def _executable_in(prefix: Path) -> Path | None:
    return next((prefix / name for name in _EXECUTABLES if os.path.isfile(prefix / name)), None)


def _prefix_of(executable: Path) -> Path:
    folder = executable.parent
    return folder.parent if folder.name in ("bin", "Scripts") else folder


def _lines(file: Path) -> list[str]:
    try:
        return file.read_text("utf-8-sig", errors="replace").splitlines()
    except OSError:
        return []


def _describe(executable: Path) -> Interpreter:
    prefix, real = _prefix_of(executable), executable.resolve()
    pairs = (line.partition("=") for line in _lines(prefix / "pyvenv.cfg"))
    config = {key.strip(): value.strip() for key, _, value in pairs}
    base = _prefix_of(Path(config["home"], "python") if "home" in config else real)
    version = _version(config.get("version") or config.get("version_info") or real.name)
    minor = version[1] if version else "*"
    libraries = [*base.glob(f"lib/python3.{minor}/os.py"), *base.glob("Lib/os.py")]
    library = libraries[0].parent if libraries else None
    prefixes = [prefix] if config else []
    if not config or config.get("include-system-site-packages") == "true":
        prefixes.append(base)
    sites = [site for each in prefixes for pattern in _SITES for site in sorted(each.glob(pattern))]
    paths = dict.fromkeys(path for site in sites for path in (site, *_added_by_pth_files(site)))
    return Interpreter(
        executable, version or _version(library.name if library else ""), library, tuple(paths)
    )


def _version(text: str) -> tuple[int, int] | None:
    match = re.search(r"3\.(\d+)", text)
    return (3, int(match[1])) if match else None


def _added_by_pth_files(site: Path) -> list[Path]:
    lines = (line.strip() for file in sorted(site.glob("*.pth")) for line in _lines(file))
    paths = (site / line for line in lines if line and not line.startswith(("#", "import ")))
    return [path.resolve() for path in paths if os.path.isdir(path)]
