"""The checks that need no analysis: where a change writes, and whether its files are fresh."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from surehand.workspace.edits import FileChange
from surehand.workspace.listing import is_foreign
from surehand.workspace.notebook import BadNotebook
from surehand.workspace.outcome import Check, Refusal, counted
from surehand.workspace.snapshot import Snapshot, Unreadable

_WORKFLOW = re.compile(r"(?:.*/)?\.github/workflows/.*\.ya?ml")
_UNSAFE_IN_CI = re.compile(
    r"\b(?:curl|wget)\b(?:.|\\\r?\n)*\|\s*(?:sudo\s+(?:-\S+\s+)*)?\S*sh\b"
    r"|sh\b.*[<$]\(\s*(?:curl|wget)|\b0\.0\.0\.0\b"
)


def stale_files(snapshot: Snapshot, changes: Iterable[FileChange]) -> list[str]:
    """Return the files that are no longer what was read, and the new paths that are now taken."""

    def stale_path(change: FileChange) -> str | None:
        if change.added_path and snapshot.exists(change.added_path):
            return change.added_path
        path, text = change.before.path, change.before.text
        try:
            return None if change.creates or snapshot.read_any(path).text == text else path
        except Unreadable:
            return path

    return list(filter(None, map(stale_path, changes)))


def require_fresh(snapshot: Snapshot, changes: Iterable[FileChange]) -> None:
    if stale := stale_files(snapshot, changes):
        raise Refusal(
            f"{', '.join(stale)} changed after the job read it, so nothing was edited. "
            "Run the job again."
        )


def writable(snapshot: Snapshot, changes: Sequence[FileChange]) -> Check:
    name = "stays in scope"
    taken: set[str] = set()
    for change in changes:
        for path in dict.fromkeys((change.before.path, change.path)):
            if not snapshot.in_scope(path):
                return Check(name, False, f"{path} is outside {snapshot.scope}.")
            if is_foreign(snapshot.root, path):
                detail = f"{path} is in an environment or a cache, which is not the project's code."
                return Check(name, False, detail)
            if path in taken:
                return Check(name, False, f"{path} would be changed twice.")
            taken.add(path)
        if (path := change.added_path or "") and (
            snapshot.exists(path) or os.path.lexists(snapshot.root / path)
        ):
            return Check(name, False, f"{path} exists already.")
        if change.removed_path and (snapshot.root / change.removed_path).is_symlink():
            return Check(
                name, False, f"{change.removed_path} is a link. Move or delete it by hand."
            )
        try:
            change.after.encode()
        except UnicodeEncodeError as error:
            text = error.object[error.start : error.end]
            detail = f"{change.path} is saved as {change.before.encoding}, which has no {text!r}."
            return Check("fits the file's encoding", False, detail)
        except BadNotebook as error:
            return Check("keeps the notebook's cells", False, f"In {change.path}, {error}.")
    return Check(name, True, counted(len(changes), "file"))


def sound_workflows(changes: Iterable[FileChange]) -> Iterator[Check]:
    return (_sound(each) for each in changes if _WORKFLOW.fullmatch(each.path) and not each.deletes)


def _sound(change: FileChange) -> Check:
    import yaml  # late, since the server starts with every editor window

    name = "is a sound workflow"
    try:
        yaml.safe_load(change.after.text)
    except yaml.YAMLError as error:
        return Check(name, False, f"{change.path} is not valid YAML: {error}")
    if unsafe := _UNSAFE_IN_CI.search(change.after.text):
        return Check(name, False, f"{change.path} holds `{unsafe[0]}`.")
    return Check(name, True, "valid YAML, no download piped to a shell, no 0.0.0.0")
