"""The change between a commit and the working tree, read through git's plumbing commands."""

from __future__ import annotations

import hashlib
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from surehand.jobs.check.change import Versions, decoded
from surehand.workspace import limits
from surehand.workspace.digests import Digests
from surehand.workspace.listing import NEVER_LISTED
from surehand.workspace.outcome import Failure
from surehand.workspace.snapshot import Snapshot, Unreadable, disk_stamp

_FILE_MODES = (b"100644", b"100755")
_SECONDS = 60
_CHUNK_BYTES = 1 << 16


def versions_since(snapshot: Snapshot, revision: str) -> Iterator[Versions]:
    """Yield each file that may differ from the revision: staged or not, untracked or unsaved."""
    root = snapshot.root
    blobs, others = _tree(root, _commit(root, revision))
    digests = Digests(("git", root))

    def is_unchanged(path: str) -> bool:
        file, blob = f"{root}/{path}", blobs[path]
        return digests.of(path, disk_stamp(file), lambda: _blob_id(file, len(blob))) == blob

    # Files are compared here, since `git diff` runs the filters that a repository's settings name.
    paths = [
        path
        for path in sorted({*snapshot.files(), *blobs})
        if path in snapshot.buffers or path not in blobs or not is_unchanged(path)
        if NEVER_LISTED.isdisjoint(path.split("/")) and not f"{path}/".startswith(others)
        if snapshot.in_scope(path) and not (root / path).is_symlink()
    ]
    digests.save()
    old = _contents(root, {path: blobs[path] for path in paths if path in blobs})
    for path in paths:
        try:
            new = snapshot.read_any(path) if snapshot.exists(path) else None
            if path in blobs and path not in old:
                raise Unreadable(f"{path} was over the limit of {limits.FILE_BYTES:,} bytes.")
        except Unreadable as error:
            yield Versions(path, problem=str(error))
        else:
            yield Versions(path, decoded(path, old[path]) if path in old else None, new)


def git(root: Path, *arguments: str, given: bytes = b"") -> bytes:
    """Return what the command prints. Raises Failure with git's own words."""
    # A hook gets these with paths that are relative to the top of the repository.
    environment = {k: v for k, v in os.environ.items() if k not in ("GIT_DIR", "GIT_INDEX_FILE")}
    command = ["git", *arguments]
    try:
        done = subprocess.run(
            command, cwd=root, env=environment, input=given, capture_output=True, timeout=_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(
            f"`check` needs git, which did not run ({error}). Or give --patch."
        ) from error
    if done.returncode:
        raise Failure(done.stderr.decode(errors="replace").strip().partition("\n")[0])
    return done.stdout


def _commit(root: Path, revision: str) -> str:
    try:
        git(root, "rev-parse", "--git-dir")
    except Failure as error:
        if error.__cause__:
            raise
        raise Failure(
            f"git finds no repository to compare {root} with ({error}). Give --patch instead."
        ) from error
    try:
        arguments = "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"
        return git(root, "rev-parse", *arguments).decode().strip()
    except Failure as error:
        if revision == "HEAD":
            raise Failure(
                "There is no commit yet to compare with. Use `surehand review`."
            ) from error
        raise Failure(f"git knows no revision `{revision}` here.") from error


def _tree(root: Path, commit: str) -> tuple[dict[str, str], tuple[str, ...]]:
    """The blob of each file under the root, and each submodule or link as a prefix of paths."""
    blobs, others = {}, []
    for row in filter(None, git(root, "ls-tree", "-r", "-z", commit).split(b"\0")):
        head, _, path = row.partition(b"\t")
        if head.startswith(_FILE_MODES):
            blobs[os.fsdecode(path)] = head.split()[2].decode()
        else:
            others.append(f"{os.fsdecode(path)}/")
    return blobs, tuple(others)


def _blob_id(file: str, digits: int) -> str:
    """Hash the file as git does. Return "" if it cannot be read."""
    try:
        with open(file, "rb", buffering=0) as stream:
            head = b"blob %d\0" % os.fstat(stream.fileno()).st_size
            digest = (hashlib.sha1 if digits == 40 else hashlib.sha256)(head, usedforsecurity=False)
            while chunk := stream.read(_CHUNK_BYTES):
                digest.update(chunk)
            return digest.hexdigest()
    except OSError:
        return ""


def _contents(root: Path, blobs: dict[str, str]) -> dict[str, bytes]:
    """The bytes of each blob that is within the limit for a file."""
    ids = "".join(f"{each}\n" for each in blobs.values()).encode()
    heads = git(root, "cat-file", "--batch-check", given=ids).splitlines()
    if missing := [head for head in heads if head.endswith(b" missing")]:
        raise Failure(f"git lacks the old version of a file: {missing[0].decode()}.")
    sizes = {path: int(head.split()[2]) for path, head in zip(blobs, heads, strict=True)}
    sizes = {path: size for path, size in sizes.items() if size <= limits.FILE_BYTES}
    ids = "".join(f"{blobs[path]}\n" for path in sizes).encode()
    output, end, found = git(root, "cat-file", "--batch", given=ids), 0, {}
    for path, size in sizes.items():
        start = output.index(b"\n", end) + 1
        found[path], end = output[start : start + size], start + size + 1
    return found
