"""The value of `--accept`: an edit that a question showed, written so that it can be given back.

It holds the edit itself, so accepting needs no stored state and no second run of the model. Its
digest covers the file as well, so an answer is never applied to a text that has changed since.
"""

from __future__ import annotations

import hashlib
import json
import re

from surehand.workspace.document import Document
from surehand.workspace.edits import Edit, FileChange
from surehand.workspace.outcome import Failure, Refusal
from surehand.workspace.snapshot import Snapshot

_ANSWER = re.compile(r"1:([0-9a-f]{8}):(.+?):(\d{1,9})-(\d{1,9}):(.*)")  # 1 is the format's version


def answer_for(change: FileChange) -> str:
    old, new = change.before.text, change.after.text
    head = _shared_length(old, new)
    tail = _shared_length(old[head:][::-1], new[head:][::-1])
    edit = Edit(head, len(old) - tail, new[head : len(new) - tail])
    text = json.dumps(edit.text, ensure_ascii=False)
    return f"1:{_digest(change.before, edit)}:{change.path}:{edit.start}-{edit.end}:{text}"


def accepted(snapshot: Snapshot, answer: str) -> FileChange:
    unknown = Failure("`--accept` takes a value that a question gave. Copy it whole.")
    if not (match := _ANSWER.fullmatch(answer)):
        raise unknown
    try:
        edit = Edit(int(match[3]), int(match[4]), str(json.loads(match[5])))
    except ValueError:
        raise unknown from None
    document = snapshot.read(snapshot.locate(snapshot.root / match[2]))
    if _digest(document, edit) != match[1]:
        raise Refusal(f"{document.path} has changed since the question. Run the job again.")
    return FileChange.rewrite(document, FileChange.edit(document, [edit]).after.text)


def _shared_length(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(one), len(other)))


def _digest(document: Document, edit: Edit) -> str:
    whole = json.dumps([document.text, edit.start, edit.end, edit.text])
    return hashlib.sha256(whole.encode()).hexdigest()[:8]
