"""What patterns can tell about one version of one file, with no parsing."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from surehand.syntax.templates import may_be_template
from surehand.syntax.words import WORD, words_in
from surehand.workspace.cache import digest
from surehand.workspace.document import is_python
from surehand.workspace.snapshot import FileVersion, Unreadable, load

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

_CLASS = re.compile(r"class[ \t]+(\w+)(?:\[[^\n]*?\])?\s*\(([^:]*):")
_AS = re.compile(r" as (\w+)")
_ALIAS = re.compile(r"\n(\w++) = ([\w.]++)(?=\r?\n)")
_IMPORT = re.compile(r"^[ \t]*(?:from +([\w.]+) +import +(\([^)]*|.*)|import +(.*))", re.M)
_LOADERS = ("__import__", "import_module")
_LOADS = [re.compile(rf"""{each}\(['"](\w[\w.]*)['"]\)""") for each in _LOADERS]
_QUOTED_CLASS = re.compile(r"""['".:]([A-Z][a-z]\w*+)['"]\s*+[,)\]]""")
_CLASS_NAME = re.compile(r"class (\w++)[(:\[]")
_CHUNK_BYTES = 1 << 20

# For each mark, its words with a space on either side of each. One string is small and loads fast.
Marks = dict[Mark, str]


class FileSummary:
    """Each part is worked out when it is first needed, since most searches need only the text."""

    def __init__(self, content: str, version: FileVersion = None) -> None:
        self.content = content
        self.version = version

    @cached_property
    def digest(self) -> bytes:
        return digest(self.content)

    @cached_property
    def derivations(self) -> list[tuple[str, str, bool]]:
        """(base, a class or an alias made from it, whether that has other bases too)."""
        text = self.content
        found = [
            (base, match[1], "," in match[2])
            for match in _CLASS.finditer(text)
            for base in WORD.findall(match[2])
        ]
        for match in _AS.finditer(text):
            before = text[max(match.start() - 100, 0) : match.start()]
            found += [(name, match[1], False) for name in WORD.findall(before)[-1:]]
        for alias, value in _ALIAS.findall(text):
            found += [(name, alias, False) for name in WORD.findall(value)[-1:]]
        return found

    @cached_property
    def imports(self) -> frozenset[str]:
        """Dotted names that may be modules, with leading dots if they are relative."""
        found = set()
        for source, names, modules in _IMPORT.findall(self.content):
            prefix = source if source.endswith(".") else f"{source}."
            found |= {source, *(prefix + name for name in WORD.findall(names))}
            found |= {each.split()[0] for each in modules.split(",") if each.strip()}
        return frozenset(found.union(*(each.findall(self.content) for each in _LOADS)) - {""})

    @cached_property
    def quoted_classes(self) -> frozenset[str]:
        """Names that end a string argument and look like a class's, which a loader may import."""
        return frozenset(_QUOTED_CLASS.findall(self.content))

    @cached_property
    def classes(self) -> list[str]:
        return _CLASS_NAME.findall(self.content)


def find_marks(text: str, marks: Marks) -> Iterator[None]:
    """Fill `marks`, pausing often so that a keystroke never waits for long."""
    found: dict[Mark, set[str]] = {mark: set() for mark in _PATTERNS}
    for piece in _pieces(text):
        for mark, words in found.items():
            words |= _words(mark, piece)
        yield
    marks.update({mark: _spaced(words) for mark, words in found.items()})


def marks_of(text: str) -> Marks:
    return {mark: _spaced(_words(mark, text)) for mark in _PATTERNS}


def _spaced(words: set[str]) -> str:
    return f" {' '.join(words)} "


def _words(mark: Mark, text: str) -> set[str]:
    """`text` starts at the start of a line."""
    lines = f"\n{text}"
    found = ("".join(groups) for pattern in _PATTERNS[mark] for groups in pattern.findall(lines))
    words = words_in(text if mark == "word" else " ".join(found))
    if mark == "builtin" and ".install(" in text and _INSTALLS_GETTEXT.search(text):
        words.update(_GETTEXT_NAMES)
    return words


def marked_in(text: str, mark: Mark, word: str) -> bool:
    if mark in ("base", "global") or (mark == "builtin" and word in _GETTEXT_NAMES):
        return word in text and word in _words(mark, text)
    at = text.find(word)
    while at >= 0:
        start = max(text.rfind("\n", 0, at) + 1, at - _REACH)
        if word in _words(mark, text[start : at + _REACH]):
            return True
        at = text.find(word, at + len(word))
    return False


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while blank_line := _BLANK_LINE.search(text, start + _PIECE):
        yield text[start : blank_line.end()]
        start = blank_line.end()
    yield text[start:]


def read_text(file: str) -> str:
    """Return a file's text. Code that cannot be loaded gives its words, so a search finds it."""
    try:
        return load(file, file).text
    except Unreadable:
        words: set[str] = set()
    try:
        with open(file, encoding="utf-8", errors="replace") as stream:
            is_code = is_python(file) or may_be_template(file)
            while is_code and (lines := stream.readlines(_CHUNK_BYTES)):
                words.update(WORD.findall("".join(lines).replace("\0", "")))  # as UTF-16 has
    except OSError:
        pass
    return " ".join(words)
