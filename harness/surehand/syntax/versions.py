"""Syntax that is too new for the project's Python, whichever Python runs Surehand."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence

from surehand.syntax.scanner import Field, ScanError, constructs, find
from surehand.workspace.document import Document
from surehand.workspace.interpreter import Version

# A quick test that passes whatever the scanner could find to be new, and little else.
# Each pattern starts with a fixed text, which `re` finds many times faster than a choice of them.
_SUSPECT_STATEMENTS = (
    re.compile(r"type[ \t\\]+\w+\s*[\[=]"),
    re.compile(r"def\s+\w+\s*\["),
    re.compile(r"class\s+\w+\s*\["),
    re.compile(r"except[^(:\n]*(?:\([^)]*\)\s*)?,"),
)
_PREFIXED = re.compile(r"""["'](?:(?<=[fFtT].)|(?<=[fFtT][rR].))""")
_SUSPECT_STRING = re.compile(
    r"""(?<!\w)(?i:r?t|tr)["']|(?i:fr?)(?:"{3}|'{3})"""
    r"""|(?i:fr?)(["'])(?:\\.|(?!\1).)*?\{(?:(?!\1)[^{}\\#\n ]| (?![}:])|\{[^{}\n]*\})*+(?!\})"""
)

_Use = tuple[int, Version, str]  # an offset, the release that the syntax needs, and its name


def too_new(text: str, nodes: Sequence[ast.stmt], version: Version) -> Iterator[tuple[int, str]]:
    """Yield the offset of each construct that `version` rejects, with a message.

    `nodes` are the statements that `text` holds.
    """
    uses = [*_scanned(text)] if version < (3, 14) else []
    if version < (3, 11) and ("match" in text or "except" in text):
        uses += _statements(text, nodes)
    for offset, needed, name in uses:
        if needed > version:
            yield offset, f"{name} needs Python 3.{needed[1]}, but the project's is 3.{version[1]}."


def _statements(text: str, nodes: Sequence[ast.stmt]) -> Iterator[_Use]:
    kinds = {type(node) for statement in nodes for node in ast.walk(statement)}
    if ast.Match in kinds and (found := re.search(r"(?m)^[ \t]*(match)\b(?!\s*[=.])", text)):
        yield found.start(1), (3, 10), "A match statement"
    if ast.TryStar in kinds and (found := re.search(r"except\s*\*", text)):
        yield found.start(), (3, 11), "`except*`"


def _scanned(text: str) -> tuple[_Use, ...]:
    starts = (max(q.start() - back, 0) for q in _PREFIXED.finditer(text) for back in (1, 2))
    has_string = any(_SUSPECT_STRING.match(text, start) for start in starts)
    if not has_string and not any(each.search(text) for each in _SUSPECT_STATEMENTS):
        return ()
    lines = Document("", re.sub(r"\r\n?", "\n", text))
    try:
        uses = list(_uses(lines.text))
    except (ScanError, RecursionError):
        return ()  # the parser reports it
    return tuple((Document("", text).offset(*lines.position(u[0])), *u[1:]) for u in uses)


def _uses(text: str) -> Iterator[_Use]:
    for each in constructs(text):
        if each.kind == "exceptions":
            yield each.start, (3, 14), "A list of exceptions without parentheses"
        elif each.kind == "alias":
            yield each.start, (3, 12), "A type statement"
        elif any(find(text, start, "=,") < end for start, end in each.items):
            yield each.start, (3, 13), "A default for a type parameter"
        elif each.items and not text.startswith("type", each.owner):
            yield each.start, (3, 12), "A type parameter"
        for string in each.strings:
            fields = [part for part in string.parts if isinstance(part, Field)]
            values = [text[field.start + 1 : field.value_end] for field in fields]
            inner = (use for value in values for use in _uses(f"({value}\n)"))
            if "t" in string.prefix:
                yield string.start, (3, 14), "A template string"
            elif nested := max(inner, key=lambda use: use[1], default=None):
                yield string.start, *nested[1:]
            elif any(_is_free_form(text, field, string.quote) for field in fields):
                yield string.start, (3, 12), "This f-string"


def _is_free_form(text: str, field: Field, quote: str) -> bool:
    """Return whether a field holds what Python 3.11 forbids in one."""
    value = text[field.start + 1 : field.spec_start]
    if field.conversion and not value.endswith(field.conversion):
        return True
    has_comment = "#" in re.sub(r"""(?s)("{3}|'{3}|"|').*?\1""", "", value)
    return quote in value or "\\" in value or has_comment or ("\n" in value and len(quote) == 1)
