"""The user's Python, found and described by reading files. It is never started here."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from surehand.workspace.environments import environments, python_on_path
from surehand.workspace.outcome import Failure
from surehand.workspace.repository import read_text

Version = tuple[int, int]

_EXECUTABLES = ("bin/python", "Scripts/python.exe", "python.exe")
_SITES = (
    "lib/python3.{}/site-packages", "lib/python3.{}t/site-packages", "Lib/site-packages",
    "local/lib/python3.{}/dist-packages", "lib/python3/dist-packages",
)  # fmt: skip
# setuptools writes `MAPPING = {'shop': '/path'}`, and editables `F.map_module('shop', '/path')`.
_MAPPING = re.compile(r"^(?:MAPPING\b.*|F\.map_module.*)", re.MULTILINE)
_MAPPED = re.compile(r"""'([\w.]+)'[:,] (['"])(.+?)\2""")


@dataclass(frozen=True)
class Interpreter:
    executable: Path
    version: Version | None  # None where no file tells
    standard_library: Path | None
    package_paths: tuple[Path, ...]  # PYTHONPATH, site-packages, and what its .pth files add
    # Editable installs that bind a name to a folder, or to a file less its suffix.
    mapped_packages: tuple[tuple[str, Path], ...] = ()


def find_interpreter(root: Path, chosen: str | None = None) -> Interpreter:
    """Return the chosen Python, else the active environment's, the project's, PATH's, or ours."""
    if chosen:
        path = root / os.path.expanduser(chosen)
        found = _executable_in(path) or shutil.which(chosen) or shutil.which(path)
        if not found:
            raise Failure(f"There is no Python at {chosen}. Correct the `python` setting or flag.")
        return _describe(Path(found).absolute())
    executable = next(filter(None, map(_executable_in, environments(root))), None)
    return _describe(executable or python_on_path() or Path(sys.executable))


def version_in(text: str) -> Version | None:
    match = re.search(r"(?<![\d.])3\.(\d{1,2})", text)
    return (3, int(match[1])) if match else None


def _executable_in(prefix: Path) -> Path | None:
    return next((prefix / name for name in _EXECUTABLES if os.path.isfile(prefix / name)), None)


def _prefix_of(executable: Path) -> Path:
    folder = executable.parent
    return folder.parent if folder.name in ("bin", "Scripts") else folder


def _describe(executable: Path) -> Interpreter:
    prefix, real = _prefix_of(executable), executable.resolve()
    pairs = (line.partition("=") for line in read_text(prefix / "pyvenv.cfg").splitlines())
    config = {key.strip(): value.strip() for key, _, value in pairs}
    base = _prefix_of(Path(config["home"], "python") if "home" in config else real)
    dlls = " ".join(f"3.{file.stem[7:]}" for file in base.glob("python3?*.dll"))
    version = version_in(config.get("version") or config.get("version_info") or real.name + dlls)
    minor = version[1] if version else "*"
    libraries = [*base.glob(f"lib/python3.{minor}/os.py"), *base.glob("Lib/os.py")]
    library = libraries[0].parent if libraries else None
    version = version or version_in(library.name if library else "")
    sites = _sites_in(prefix, version) if config else []
    if not config or config.get("include-system-site-packages") == "true":
        sites += [*_user_sites(version), *_sites_in(base, version)]
    given = [Path(each).resolve() for each in os.getenv("PYTHONPATH", "").split(os.pathsep) if each]
    paths = [*given, *(path for site in sites for path in (site, *_added_by_pth_files(site)))]
    mapped = tuple(each for site in sites for each in _mapped_by_finders(site))
    return Interpreter(executable, version, library, tuple(dict.fromkeys(paths)), mapped)


def _sites_in(prefix: Path, version: Version | None) -> list[Path]:
    patterns = (each.format(version[1] if version else "*") for each in _SITES)
    return [site for pattern in patterns for site in sorted(prefix.glob(pattern))]


def _user_sites(version: Version | None) -> list[Path]:
    """Return where `pip install --user` puts packages."""
    if not version or os.environ.get("PYTHONNOUSERSITE"):
        return []
    minor, chosen = version[1], os.environ.get("PYTHONUSERBASE")
    if sys.platform == "win32":
        base = chosen or os.path.expandvars(r"%APPDATA%\Python")
        sites = [f"{base}/Python3{minor}/site-packages"]
    else:
        sites = [
            f"{chosen or '~/.local'}/lib/python3.{minor}/site-packages",
            f"{chosen or f'~/Library/Python/3.{minor}'}/lib/python/site-packages",
        ]
    return [Path(site) for site in map(os.path.expanduser, sites) if os.path.isdir(site)]


def _added_by_pth_files(site: Path) -> list[Path]:
    texts = map(read_text, sorted(site.glob("*.pth")))
    lines = (line.strip() for text in texts for line in text.splitlines())
    paths = (site / line for line in lines if line and not line.startswith(("#", "import ")))
    return [path.resolve() for path in paths if os.path.isdir(path)]


def _mapped_by_finders(site: Path) -> Iterator[tuple[str, Path]]:
    for finder in sorted(site.glob("_*editable_*.py")):
        for name, _, written in _MAPPED.findall("\n".join(_MAPPING.findall(read_text(finder)))):
            path = Path(written.replace("\\\\", "\\").removesuffix(".py")).resolve()
            yield name, path.parent if path.name == "__init__" else path
