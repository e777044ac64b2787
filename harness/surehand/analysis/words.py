"""Where in the text a name is written. `ast` gives the place of a node, not of its name."""

from __future__ import annotations

import ast
import re
import unicodedata
from collections.abc import Iterator

from surehand.analysis.scopes import Binding, Block

# Combining accents are part of an identifier, though not of `\w`.
WORD = re.compile(r"[^\W\d][\w\u0300-\u036f\u00b7]*")
_COMMENT_OR_WORD = re.compile(rf"#[^\r\n]*|{WORD.pattern}")

Span = tuple[int, int]


def normal(word: str) -> str:
    """Python compares identifiers in this form."""
    return word if word.isascii() else unicodedata.normalize("NFKC", word)


def holds(text: str, word: str) -> bool:
    """A quick test that never misses the word, though it may be part of a longer one."""
    return word in text or (not word.isascii() and word in normal(text))


def count_of(text: str, word: str) -> int:
    """How often the whole word is written. The pattern starts with it, which is far quicker."""
    return len(re.findall(rf"{word}\b(?<!\w{word})", text))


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


def in_code(block: Block, word: str, start: int, end: int) -> list[Span]:
    matches = _COMMENT_OR_WORD.finditer(block.text, start, end)
    return [match.span() for match in matches if normal(match[0]) == word]


def name_span(block: Block, node: ast.AST, name: str) -> Span:
    """The name that `node` binds or reads, as offsets in the block."""
    if isinstance(node, ast.AugAssign):
        node = node.target
    start, end = block.span(node)
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        end = block.offset(node.body[0].lineno, node.body[0].col_offset)
    elif isinstance(node, ast.ExceptHandler) and node.type:
        start = block.span(node.type)[1]
    elif isinstance(node, ast.Attribute):
        start = block.span(node.value)[1]
    found = in_code(block, name, start, end) or [(start, end)]
    is_last = isinstance(node, ast.MatchAs | ast.MatchMapping) or getattr(node, "asname", None)
    return found[-1 if is_last else 0]


def binding_span(binding: Binding) -> Span:
    return name_span(binding.scope.block, binding.node, binding.name)
