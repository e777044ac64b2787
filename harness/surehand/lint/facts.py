"""What a file's findings rest on. They stand for as long as each question has the same answer.

A question is noted in `Snapshot.asked` by whatever reads a file, a folder or the index.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any

from surehand.lint.analyzer import Analyzer
from surehand.workspace.cache import digest
from surehand.workspace.digests import Digests
from surehand.workspace.snapshot import Question, Snapshot, Unreadable

Fact = tuple[Question, Hashable]

ON_DISK = ("file", "entries", "named", "library", "environment")  # the others ask the index


class Facts:
    """The answers of one snapshot.

    Facts that are `lasting` can be stored, since they cover each file of a library that was read.
    The others are quicker to check, but hold only for one analyzer.
    """

    def __init__(self, analyzer: Analyzer, snapshot: Snapshot, *, lasting: bool) -> None:
        self._analyzer, self._snapshot, self._lasting = analyzer, snapshot.apart(), lasting
        self._resolver = analyzer.resolver(self._snapshot)
        self._known: dict[Question, Fact] = {}
        self._digests = Digests(("text", snapshot.root, snapshot.scope)) if lasting else None

    def behind(self, snapshot: Snapshot) -> list[Fact]:
        """Return the facts that were used of this snapshot, or of a copy that was set apart."""
        asked = snapshot.asked
        if not self._lasting:
            asked = {each for each in asked if each[0] != "library"} | {("environment",)}
        return [self._fact(each) for each in asked]

    def hold(self, facts: Iterable[Fact]) -> bool:
        return all(self._fact(each[0]) == each for each in facts)

    def save(self) -> None:
        """Spare the next process the reading of the files that these facts were about."""
        if self._digests:
            self._digests.save()

    def _fact(self, question: Question) -> Fact:
        if question not in self._known:
            self._known[question] = question, self._answer(*question)
        return self._known[question]

    def _answer(self, kind: str, *words: Any) -> Hashable:
        snapshot = self._snapshot
        match kind:
            case "file":
                return self._content(*words)
            case "entries":
                return digest("/".join(sorted(snapshot.entries(*words) - {"__pycache__"})))
            case "named":
                return snapshot.named(*words)
            case "library":
                return self._resolver.store.answer(*words)
            case "environment":
                return self._resolver.store, self._resolver.interpreter
        index = self._analyzer.indexed(snapshot)
        match kind:
            case "is indexed":
                return index.is_complete
            case "has":
                return index.has(snapshot, *words)
            case "files":
                return tuple(index.files(snapshot, *words))
            case "repeats":
                documents = snapshot.readable(words[:1])
                return any(index.repeats(snapshot, each, words[1]) for each in documents)
        raise ValueError(kind)

    def _content(self, path: str) -> Hashable:
        if (stamp := self._snapshot.stamp(path)) is None:
            return None
        digests, key = (
            self._resolver.store.digests,
            (self._snapshot.root, self._snapshot.scope, path),
        )

        def read() -> bytes:
            document = self._snapshot.read(path)
            return digest(document.saved_json or document.text)

        if key not in digests or digests[key][0] != stamp:
            try:
                found = self._digests.of(path, stamp, read) if self._digests else read()
            except Unreadable:
                return stamp
            digests[key] = stamp, found
        return digests[key][1]
