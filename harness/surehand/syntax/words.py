"""Identifiers in plain text, found without parsing."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

# Combining accents are part of an identifier, though not of `\w`.
WORD = re.compile(r"[^\W\d][\w\u0300-\u036f\u00b7]*")
_TO_SPACES = bytes(n if n > 127 or f"_{chr(n)}".isidentifier() else 32 for n in range(256))

Span = tuple[int, int]


def words_in(text: str) -> set[str]:
    """Return the distinct words. Splitting first leaves little for the slower pattern to read."""
    parts = set(text.encode("utf-8", "surrogatepass").translate(_TO_SPACES).split())
    return set(WORD.findall(b" ".join(parts).decode("utf-8", "surrogatepass")))


def normal(word: str) -> str:
    """Python compares identifiers in this form."""
    return word if word.isascii() else unicodedata.normalize("NFKC", word)


def holds(text: str, word: str) -> bool:
    """A quick test that never misses the word, though it may be part of a longer one."""
    return word in text or (not word.isascii() and word in normal(text))


def count_of(text: str, word: str) -> int:
    """How often the whole word is written. The pattern starts with it, which is far quicker."""
    return len(re.findall(rf"{word}\b(?<!\w{word})", text)) if word in text else 0


def word_at(text: str, offset: int) -> Span | None:
    """The word under a cursor, or just before it."""
    start = max(text.rfind("\n", 0, offset) + 1, offset - 500)
    for match in WORD.finditer(text, start, offset + 500):
        if match.start() <= offset <= match.end():
            return match.span()
    return None


def spans_of(text: str, word: str, start: int = 0, end: int | None = None) -> Iterator[Span]:
    """Each whole occurrence, in code or prose alike."""
    for match in WORD.finditer(text, start, len(text) if end is None else end):
        if normal(match[0]) == word:
            yield match.span()
