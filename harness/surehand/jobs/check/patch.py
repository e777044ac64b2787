"""The change that a patch would make. Git applies it to a copy of the files that it names."""

from __future__ import annotations

import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from surehand.jobs.check.change import Versions, decoded
from surehand.jobs.check.git import git
from surehand.workspace import limits
from surehand.workspace.outcome import Failure
from surehand.workspace.snapshot import Snapshot, Unreadable

_HAS_PREFIXES = re.compile(rb'^(?:diff --git |--- "?a/|\+\+\+ "?b/)', re.M)


def versions_in(snapshot: Snapshot, written: str) -> Iterator[Versions]:
    patch = _read(snapshot.resolve(written), written)
    with tempfile.TemporaryDirectory(prefix="surehand-patch-") as temporary:
        copy = Path(temporary).resolve()
        git(copy, "init", "--quiet", "--template=")  # or git may find a repository around it
        try:
            paths, strip = _paths(snapshot, copy, patch)
            old = {path: snapshot.read_any(path) for path in paths if snapshot.exists(path)}
            for path, document in old.items():
                (copy / path).parent.mkdir(parents=True, exist_ok=True)
                (copy / path).write_bytes(document.encode())
            options = "--whitespace=nowarn", "--ignore-space-change", strip
            git(copy, "-c", "core.autocrlf=false", "apply", *options, given=patch)
        except (Failure, Unreadable) as error:
            raise Failure(
                f"{written} does not apply: {str(error).removeprefix('error: ')}"
            ) from error
        for path in paths:
            file = copy / path
            is_there = file.is_file() and not file.is_symlink()
            yield Versions(
                path, old.get(path), decoded(path, file.read_bytes()) if is_there else None
            )


def _read(file: Path, written: str) -> bytes:
    try:
        with nullcontext(sys.stdin.buffer) if written == "-" else file.open("rb") as stream:
            patch = stream.read(limits.PATCH_BYTES + 1)
    except OSError as error:
        raise Failure(f"{written} cannot be read: {error.strerror}.") from error
    if len(patch) > limits.PATCH_BYTES:
        raise Failure(f"{written} is over the limit of {limits.PATCH_BYTES:,} bytes for a patch.")
    return patch


def _paths(snapshot: Snapshot, copy: Path, patch: bytes) -> tuple[list[str], str]:
    """Return the paths that the patch names, and the `-p` option that fits them to the project."""

    def named(strip: int) -> list[str]:
        # Of a moved file git lists only the new path, so the patch is read backwards too.
        options = "apply", "--numstat", "-z", f"-p{strip}"
        rows = b"".join(git(copy, *options, *way, given=patch) for way in ([], ["--reverse"]))
        return sorted({os.fsdecode(row.split(b"\t", 2)[2]) for row in rows.split(b"\0") if row})

    strip = 1 if _HAS_PREFIXES.search(patch) else 0
    paths = named(strip)
    # The patch may be made in a repository of which the project is one folder.
    above = snapshot.root.parts
    for depth in range(len(above) - 1, 0, -1) if not any(map(snapshot.exists, paths)) else ():
        prefix = "/".join(above[-depth:]) + "/"
        if all(path.startswith(prefix) for path in paths) and not (snapshot.root / prefix).exists():
            strip += depth
            paths = named(strip)
            break
    for path in paths:
        if not snapshot.in_scope(path) or not {"..", ".git", ""}.isdisjoint(path.split("/")):
            raise Failure(f"{path} is outside {snapshot.scope}.")
    return paths, f"-p{strip}"
