"""The repository or workspace that a project lies in, and what git knows about it."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

_GIT_SECONDS = 20
_WORKSPACE = re.compile(r"^\[tool\.(?:uv|rye|pdm)\.workspace\]", re.MULTILINE)


def read_text(file: Path | str) -> str:
    """Return a configuration file's text, or nothing if it cannot be read."""
    try:
        return Path(file).read_text("utf-8-sig", errors="replace")
    except (OSError, ValueError):
        return ""


def upwards(folder: Path) -> Iterator[Path]:
    """Yield the folder and those around it, stopping below the user's home.

    A repository of dotfiles does not make all of home one project.
    """
    home = Path(os.path.expanduser("~"))
    return takewhile(lambda each: each != home, (folder, *folder.parents))


def top_folder(root: Path) -> Path:
    """Return the repository around a project, else its workspace, else the project itself."""
    workspace = root
    for folder in upwards(root):
        if os.path.exists(folder / ".git") or os.path.exists(folder / ".hg"):
            return folder
        if _WORKSPACE.search(read_text(folder / "pyproject.toml")):
            workspace = folder
    return workspace


def tracked_files(root: Path) -> frozenset[str]:
    """Return the paths that git tracks under `root`. Without git there are none."""
    top = top_folder(root)
    linked = read_text(top / ".git").removeprefix("gitdir:").strip()  # a worktree or a submodule
    try:
        index = os.stat(top / (linked or ".git") / "index")
    except (OSError, ValueError):
        return frozenset()
    return _tracked(root, (index.st_mtime_ns, index.st_size, index.st_ino))


@lru_cache(maxsize=8)
def _tracked(root: Path, _index_version: tuple[int, ...]) -> frozenset[str]:
    import subprocess  # late: it would slow the server's start

    git = shutil.which("git")
    if not git or not os.path.isabs(git):  # Windows also looks in the working directory
        return frozenset()
    # A repository's own configuration can name a monitor program, which must not be started.
    command = [git, "-c", "core.fsmonitor=false", "ls-files", "-z", "--recurse-submodules"]
    # In a hook, these variables point at the repository that is being committed to.
    variables = {k: v for k, v in os.environ.items() if k not in ("GIT_DIR", "GIT_INDEX_FILE")}
    try:
        listed = subprocess.check_output(
            command,
            cwd=root,
            env=variables,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_GIT_SECONDS,
        )
    except (OSError, subprocess.SubprocessError):
        return frozenset()
    return frozenset(os.fsdecode(path) for path in listed.split(b"\0") if path)
