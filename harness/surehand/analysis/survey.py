"""A light index of the whole project, made by pattern and without parsing.

It excuses suspects (a mixin's attribute that a subclass supplies), and it finds the files that
could supply an import. An extra match costs at worst one missed typo.
"""

from __future__ import annotations

import re
import sys
import time
from collections.abc import Iterator
from typing import Literal

from surehand.analysis.words import WORD
from surehand.workspace.document import is_python
from surehand.workspace.listing import walk_project
from surehand.workspace.snapshot import Snapshot, Stamp, Unreadable, disk_stamp, load

Mark = Literal["defined", "stored", "base", "global", "builtin", "probed"]

_PATTERNS: dict[Mark, re.Pattern[str]] = {
    "defined": re.compile(
        r"^[ \t]+(?:(?:async +)?def +(\w+)|class +(\w+)|((?:[\w.]+, *)*[\w.]+) *(?::|=(?!=)))", re.M
    ),
    "stored": re.compile(
        r"\.(?<!\bself\.)(\w+) *(?::[^=\n]+)?= |setattr\([^,\n]+,\s*[\"'](\w+)"
        r"|add_to_class\([\"'](\w+)"
    ),
    "base": re.compile(r"class +\w+(?:\[[^\]]*\])?\(([^:]*):| ([A-Z]\w+) as "),
    "global": re.compile(
        r"^(?:(?:async +)?def +(\w+)|class +(\w+)|(\w+) *[:=]"
        r"|(?:from +\S+ +)?import +(\([^)]*|.*))",
        re.M,
    ),
    "builtin": re.compile(r"builtins(?:\.(\w+) *= |(?:\.__dict__\[|, *)[\"'](\w+))"),
    "probed": re.compile(r"(?:has|get)attr\([^,\n]+,\s*[\"'](\w+)"),
}
_INSTALLS_GETTEXT = re.compile(r"(?:gettext|translation\w*|lang\w*)(?:\(.*\))?\.install\(")
_GETTEXT_NAMES = ("_", "gettext", "ngettext", "pgettext", "npgettext")
_REACH = 400  # characters before a word in which a pattern that holds it can start

_Marks = dict[Mark, tuple[str, ...]]


def _words(mark: Mark, text: str, start: int = 0, end: int = sys.maxsize) -> set[str]:
    matches = _PATTERNS[mark].finditer(text, start, end)
    words = set(WORD.findall(" ".join(match[match.lastindex or 0] for match in matches)))
    if mark == "builtin" and ".install(" in text and _INSTALLS_GETTEXT.search(text):
        words.update(_GETTEXT_NAMES)
    return words


def _marked_in(text: str, mark: Mark, word: str) -> bool:
    if mark in ("base", "builtin", "global"):
        return word in text and word in _words(mark, text)
    at = text.find(word)
    while at >= 0:
        start = max(text.rfind("\n", 0, at) + 1, at - _REACH)
        if word in _words(mark, text, start, at + _REACH):
            return True
        at = text.find(word, at + len(word))
    return False


class Survey:
    def __init__(self) -> None:
        self.is_complete = False
        self._files: dict[str, tuple[Stamp, _Marks]] = {}
        self._counts: dict[Mark, dict[str, int]] = {mark: {} for mark in _PATTERNS}
        self._steps: Iterator[None] | None = None
        self._is_due = True

    @property
    def has_begun(self) -> bool:
        return self.is_complete or self._steps is not None

    def expire(self) -> None:
        """Files may have changed on disk. Old answers stand until the next pass replaces them."""
        self._is_due = True

    def advance(self, snapshot: Snapshot, seconds: float) -> bool:
        """Work for about this long. True once there is nothing left to do."""
        deadline = time.monotonic() + seconds
        while self._steps or self._is_due:
            if not self._steps:
                self._steps, self._is_due = self._pass(snapshot), False
            for _ in self._steps:
                if time.monotonic() > deadline:
                    return False
            self._steps, self.is_complete = None, True
        return True

    def has(self, snapshot: Snapshot, mark: Mark, word: str) -> bool:
        buffers = [each for each in snapshot.buffers.values() if is_python(each.path)]
        saved = (self._files[each.path][1] for each in buffers if each.path in self._files)
        if self._counts[mark].get(word, 0) > sum(word in marks[mark] for marks in saved):
            return True
        return any(_marked_in(each.text, mark, word) for each in buffers)

    def files(self, snapshot: Snapshot, mark: Mark, word: str) -> list[str]:
        texts = {path: each.text for path, each in snapshot.buffers.items() if is_python(path)}
        known = self._files.items() if word in self._counts[mark] else ()
        saved = [path for path, (_, marks) in known if word in marks[mark] and path not in texts]
        return sorted(saved + [path for path in texts if _marked_in(texts[path], mark, word)])

    def _pass(self, snapshot: Snapshot) -> Iterator[None]:
        unseen = set(self._files)
        for path in walk_project(snapshot.root):
            if is_python(path) and snapshot.in_scope(path):
                unseen.discard(path)
                yield from self._read(f"{snapshot.root}/{path}", path)
            yield
        for path in unseen:
            self._count(self._files.pop(path)[1], -1)

    def _read(self, file: str, path: str) -> Iterator[None]:
        stamp, known = disk_stamp(file), self._files.get(path)
        if known and known[0] == stamp:
            return
        try:
            text = load(file, path).text
        except Unreadable:
            text = ""
        marks: _Marks = {}
        for mark in _PATTERNS:
            marks[mark] = tuple(map(sys.intern, _words(mark, text)))
            yield
        self._count(known[1] if known else {}, -1)
        self._count(marks, 1)
        self._files[path] = stamp, marks

    def _count(self, marks: _Marks, change: int) -> None:
        for mark, words in marks.items():
            counts = self._counts[mark]
            for word in words:
                counts[word] = counts.get(word, 0) + change
