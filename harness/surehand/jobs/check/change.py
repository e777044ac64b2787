"""From the old and the new version of each file to a snapshot of before and the changes to it."""

from __future__ import annotations

import difflib
import posixpath
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from surehand.workspace.document import LINE_END, Document
from surehand.workspace.edits import Edit, FileChange, split_lines
from surehand.workspace.snapshot import Snapshot

_SIMILAR = 0.5  # the share of lines that a file keeps if it has moved, as for git
_MOST_PAIRS = 10_000  # of a deleted and a created file, that are compared to find moves


class Versions(NamedTuple):
    """One path's two versions. None means that there is no such file."""

    path: str
    old: Document | None = None
    new: Document | None = None
    problem: str = ""  # why they could not be read


@dataclass(frozen=True)
class Change:
    before: Snapshot
    files: list[FileChange]
    unread: dict[str, str]  # each path that is left out, with the reason


def decoded(path: str, content: bytes) -> Document:
    """Return the text, or else the bytes as `Snapshot.read_any` gives them."""
    try:
        return Document.decode(path, content)
    except (SyntaxError, UnicodeError, LookupError):
        return Document(path, content.decode("latin-1"), "latin-1")


def change_of(snapshot: Snapshot, versions: Iterable[Versions], *, is_applied: bool) -> Change:
    """If the change is applied already, the snapshot of before is made by taking it back."""
    edited, deleted, created, unread = [], [], [], {}
    for path, old, new, problem in versions:
        if problem:
            unread[path] = problem
        elif old and new:
            # Git may keep other line ends than the working tree has.
            old = replace(old, text=new.styled(old.text)) if old.newline != new.newline else old
            if LINE_END.split(old.text) != LINE_END.split(new.text):
                edited.append(_rewritten(old, new))
        elif old:
            deleted.append(old)
        elif new:
            created.append(new)
    files = sorted([*edited, *_moves(deleted, created)], key=lambda each: each.path)
    before = snapshot.with_changes(map(_inverse, files)) if is_applied else snapshot
    return Change(before, files, unread)


def _rewritten(old: Document, new: Document) -> FileChange:
    is_text = "\0" not in old.text
    edits = (
        FileChange.rewrite(old, new.text).edits if is_text else [Edit(0, len(old.text), new.text)]
    )
    # A notebook's JSON fits only one side, since cells may have come or gone.
    return FileChange.move(replace(old, encoding=new.encoding, saved_json=None), new.path, edits)


def _inverse(change: FileChange) -> FileChange:
    if change.creates:
        return FileChange.delete(change.after)
    whole = Edit(0, len(change.after.text), change.before.text)
    return FileChange.move(change.after, change.before.path, [whole])


def _moves(deleted: list[Document], created: list[Document]) -> list[FileChange]:
    """Pair each deleted file with the created one that is most like it, if any is."""
    changes, unpaired = [], {each.path: each for each in created}
    few = len(deleted) * len(created) <= _MOST_PAIRS
    for old in deleted:
        name, suffix = posixpath.basename(old.path), posixpath.splitext(old.path)[1]
        scores = {
            path: (_likeness(old, new), posixpath.basename(path) == name)
            for path, new in unpaired.items()
            if path.endswith(suffix) and (few or posixpath.basename(path) == name)
        }
        best = max(scores, key=scores.__getitem__, default=None)
        if best and scores[best][0] >= _SIMILAR and (old.text.strip() or scores[best][1]):
            changes.append(_rewritten(old, unpaired.pop(best)))
        else:
            changes.append(FileChange.delete(old))
    return changes + [
        FileChange(replace(new, text=""), (Edit(0, 0, new.text),), creates=True)
        for new in unpaired.values()
    ]


def _likeness(old: Document, new: Document) -> float:
    was, now = ([each.strip() for each in split_lines(d.text) if each.strip()] for d in (old, new))
    return difflib.SequenceMatcher(None, was, now).quick_ratio()
