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

from surehand.syntax.words import WORD, count_of
from surehand.workspace.document import Document, is_python
from surehand.workspace.listing import walk_project
from surehand.workspace.snapshot import FileVersion, Snapshot, Unreadable, disk_stamp, load

Mark = Literal["word", "defined", "stored", "base", "global", "builtin", "probed"]

# Each pattern starts with a fixed text, which `re` finds many times faster than a choice of them.
_SOURCES: dict[Mark, tuple[str, ...]] = {
    "word": (),
    "defined": (
        r"\n[ \t]+(?:(?:async +)?def +(\w+)|class +(\w+)|((?:[\w.]++, *)*+[\w.]++) *(?::|=(?!=)))",
    ),
    "stored": (
        r"\.(?<!\bself\.)(\w++) *(?::[^=\n]+)?= ",
        r"setattr\([^,\n]+,\s*[\"'](\w+)",
        r"add_to_class\([\"'](\w+)",
    ),
    "base": (r"class +\w+(?:\[[^\]]*\])?\(([^:]*):", r" ([A-Z]\w++) as "),
    "global": (
        r"\n(?:(?:async +)?def +(\w+)|class +(\w+)|(\w++) *[:=]"
        r"|(?:from +\S+ +)?import +(\([^)]*|.*))",
    ),
    "builtin": (r"builtins(?:\.(\w+) *= |(?:\.__dict__\[|, *)[\"'](\w+))",),
    "probed": (r"attr\((?<=(?:has|get)attr\()[^,\n]+,\s*[\"'](\w+)",),
}
_PATTERNS = {mark: tuple(map(re.compile, sources)) for mark, sources in _SOURCES.items()}
_INSTALLS_GETTEXT = re.compile(r"(?:gettext|translation\w*|lang\w*)(?:\(.*\))?\.install\(")
_BLANK_LINE = re.compile(r"\n\r?\n")
_GETTEXT_NAMES = ("_", "gettext", "ngettext", "pgettext", "npgettext")
_REACH = 400  # characters before a word in which a pattern that holds it can start
_PIECE = 4_000  # characters that are read in one step, so that a keystroke never waits for long

_Marks = dict[Mark, tuple[str, ...]]


def _words(mark: Mark, text: str) -> set[str]:
    """`text` starts at the start of a line."""
    lines = f"\n{text}"
    found = (m[m.lastindex or 0] for pattern in _PATTERNS[mark] for m in pattern.finditer(lines))
    words = set(WORD.findall(text if mark == "word" else " ".join(found)))
    if mark == "builtin" and ".install(" in text and _INSTALLS_GETTEXT.search(text):
        words.update(_GETTEXT_NAMES)
    return words


def _marked_in(text: str, mark: Mark, word: str) -> bool:
    if mark in ("base", "builtin", "global"):
        return word in text and word in _words(mark, text)
    at = text.find(word)
    while at >= 0:
        start = max(text.rfind("\n", 0, at) + 1, at - _REACH)
        if word in _words(mark, text[start : at + _REACH]):
            return True
        at = text.find(word, at + len(word))
    return False


def _buffers(snapshot: Snapshot) -> list[Document]:
    return [each for each in snapshot.buffers.values() if is_python(each.path)]


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while blank_line := _BLANK_LINE.search(text, start + _PIECE):
        yield text[start : blank_line.end()]
        start = blank_line.end()
    yield text[start:]


class ProjectIndex:
    def __init__(self) -> None:
        self.is_complete = False
        self._files: dict[str, tuple[FileVersion, _Marks]] = {}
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
        if self._saved_files(snapshot, mark, word):
            return True
        return any(_marked_in(each.text, mark, word) for each in _buffers(snapshot))

    def repeats(self, snapshot: Snapshot, document: Document, word: str) -> bool:
        """Whether a word of this document is written anywhere else, in it or in another file."""
        own = self._files.get(document.path)
        is_counted = own and document.path not in snapshot.buffers and word in own[1]["word"]
        if self._saved_files(snapshot, "word", word) > bool(is_counted):
            return True
        others = (each for each in _buffers(snapshot) if each.path != document.path)
        return sum(count_of(each.text, word) for each in (document, *others)) > 1

    def _saved_files(self, snapshot: Snapshot, mark: Mark, word: str) -> int:
        """How many files have the mark, of those that are not open."""
        count = self._counts[mark].get(word, 0)
        opened = (self._files[path][1] for path in snapshot.buffers if path in self._files)
        return count and count - sum(word in marks[mark] for marks in opened)

    def files(self, snapshot: Snapshot, mark: Mark, word: str) -> list[str]:
        texts = {each.path: each.text for each in _buffers(snapshot)}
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
        found: dict[Mark, set[str]] = {mark: set() for mark in _PATTERNS}
        for piece in _pieces(text):
            for mark, words in found.items():
                words |= _words(mark, piece)
            yield
        marks = {mark: tuple(map(sys.intern, words)) for mark, words in found.items()}
        self._count(known[1] if known else {}, -1)
        self._count(marks, 1)
        self._files[path] = stamp, marks

    def _count(self, marks: _Marks, change: int) -> None:
        for mark, words in marks.items():
            counts = self._counts[mark]
            for word in words:
                counts[word] = counts.get(word, 0) + change
