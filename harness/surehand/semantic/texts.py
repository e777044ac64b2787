"""Find the files that hold a word, without parsing any."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary

from surehand.semantic.resolver import ModuleCache
from surehand.syntax.words import WORD, Span, holds, spans_of
from surehand.workspace.document import is_python
from surehand.workspace.snapshot import FileVersion, Snapshot, Unreadable, disk_stamp, load

DOCUMENTS = (".md", ".rst", ".txt", ".doctest")
PACKAGING = ("pyproject.toml", "setup.cfg")
_SEARCHED = (
    ".py", ".pyi", *DOCUMENTS, ".toml", ".cfg", ".ini", ".yml", ".yaml", ".html", ".jinja", ".j2",
    ".ipynb", ".pyx", ".pxd", ".pyw", ".sh",
)  # fmt: skip
_CLASS = re.compile(r"class[ \t]+(\w+)(?:\[[^\n]*?\])?\s*\(([^:]*):")
_ALIAS = re.compile(r" as (\w+)|\n(\w+) = ([\w.]+)\r?\n")
_IMPORT = re.compile(r"^[ \t]*(?:from +([\w.]+) +import +(\([^)]*|.*)|import +(.*))", re.M)
_CHUNK_BYTES = 1 << 20


class Text:
    """One version of one file, and what patterns can tell about it."""

    def __init__(self, content: str, stamp: FileVersion = None) -> None:
        self.content = content
        self.stamp = stamp

    @cached_property
    def derivations(self) -> list[tuple[str, str, bool]]:
        """(base, a class or an alias made from it, whether that has other bases too)."""
        text = self.content
        found = [
            (base, match[1], "," in match[2])
            for match in _CLASS.finditer(text)
            for base in WORD.findall(match[2])
        ]
        for match in _ALIAS.finditer(text):
            before = match[3] or text[max(match.start() - 100, 0) : match.start()]
            found += [(name, match[1] or match[2], False) for name in WORD.findall(before)[-1:]]
        return found

    @cached_property
    def imports(self) -> frozenset[str]:
        """Dotted names that may be modules, with leading dots if they are relative."""
        found = set()
        for source, names, modules in _IMPORT.findall(self.content):
            prefix = source if source.endswith(".") else f"{source}."
            found |= {source, *(prefix + name for name in WORD.findall(names))}
            found |= {each.split()[0] for each in modules.split(",") if each.strip()}
        return frozenset(found - {""})


# Texts outlive a request, so that the next one only has to ask which files have changed.
_KEPT: WeakKeyDictionary[ModuleCache, dict[str, Text]] = WeakKeyDictionary()


class Texts:
    def __init__(self, snapshot: Snapshot, cache: ModuleCache, before: Texts | None = None) -> None:
        self._before = before
        self._snapshot = snapshot
        self._kept = _KEPT.setdefault(cache, {})
        self._holding: dict[str, list[str]] = {}

    @cached_property
    def files(self) -> dict[str, Text]:
        if self._before:
            return self._before.files | {path: self.of(path) for path in self._changed}
        return {path: self.of(path) for path in self._snapshot.files() if _is_searched(path)}

    @cached_property
    def _changed(self) -> list[str]:
        earlier = self._before._snapshot.buffers if self._before else {}
        return [p for p, buffer in self._snapshot.buffers.items() if buffer is not earlier.get(p)]

    @cached_property
    def sources(self) -> dict[str, Text]:
        return {path: text for path, text in self.files.items() if is_python(path)}

    def of(self, path: str) -> Text:
        """A project's file, or a library's by its full path."""
        if buffer := self._snapshot.buffers.get(path):
            return Text(buffer.text)
        is_library = path.startswith(os.sep) or path[1:2] == ":"
        file = path if is_library else f"{self._snapshot.root}/{path}"
        stamp = disk_stamp(file) if is_library else self._snapshot.stamp(path)
        text = self._kept.get(file)
        if text is None or text.stamp != stamp:
            # A link leads out of the project, or to a file that is listed under its own name.
            is_link = not is_library and os.path.islink(file)
            text = self._kept[file] = Text("" if is_link else _read(file), stamp)
        return text

    def holding(self, word: str) -> list[str]:
        if word not in self._holding:
            self._holding[word] = [
                path for path, text in self.files.items() if _has_word(text.content, word)
            ]
        return self._holding[word]

    def holds(self, path: str, word: str) -> bool:
        return _has_word(self.of(path).content, word)

    def sources_holding(self, word: str) -> list[str]:
        return [path for path in self.holding(word) if is_python(path)]

    def subclasses(self, name: str, *, only_mixed: bool = False) -> dict[str, set[str]]:
        """By file, the classes that may descend from one so named. Mixed ones have many bases."""
        reached, found = [name], defaultdict(set)
        seen = {name}
        for base in reached:
            for derived, path, mixes in self._derived.get(base, ()):
                if mixes or not only_mixed:
                    found[path].add(derived)
                if derived not in seen:
                    seen.add(derived)
                    reached.append(derived)
        return found

    @cached_property
    def _derived(self) -> dict[str, list[tuple[str, str, bool]]]:
        found = defaultdict(list)
        for path, text in self.sources.items():
            for base, derived, mixes in text.derivations:
                found[base].append((derived, path, mixes))
        return found


def _is_searched(path: str) -> bool:
    """A file with no suffix may be a script, a Makefile or a Dockerfile."""
    return path.endswith(_SEARCHED) or path.rfind(".") <= path.rfind("/")


def _has_word(text: str, word: str) -> bool:
    return holds(text, word) and any(whole_words(text, word))


def whole_words(text: str, word: str, start: int = 0, end: int | None = None) -> Iterator[Span]:
    if not word.isascii():
        return spans_of(text, word, start, end)
    matches = _pattern(word).finditer(text, start, len(text) if end is None else end)
    return (match.span() for match in matches)


@lru_cache(maxsize=64)
def _pattern(word: str) -> re.Pattern[str]:
    # The word comes first, so that `re` can skip ahead to it.
    return re.compile(rf"{word}(?<!\w{word})(?![\w\u0300-\u036f\u00b7])")


def _read(file: str) -> str:
    """Of Python that cannot be loaded, just its words: they tell whether it is in the way."""
    try:
        return load(file, file).text
    except Unreadable:
        words: set[str] = set()
    try:
        with open(file, encoding="utf-8", errors="replace") as stream:
            while is_python(file) and (lines := stream.readlines(_CHUNK_BYTES)):
                words.update(WORD.findall("".join(lines).replace("\0", "")))  # as UTF-16 has
    except OSError:
        pass
    return " ".join(words)
