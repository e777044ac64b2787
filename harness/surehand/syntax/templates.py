"""The tags of Django and Jinja templates, which is where a template holds code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from surehand.syntax.built_text import HOLE

_SUFFIXES = (
    ".html",
    ".htm",
    ".jinja",
    ".jinja2",
    ".j2",
    ".djhtml",
    ".tpl",
    ".tmpl",
    ".mako",
    ".pt",
)
_TAG = r"\{#.*?#\}|(?<!\$)\{\{.*?\}\}|\{%.*?%\}"
_TAGS = re.compile(_TAG, re.DOTALL)
_WITH_DOLLARS = re.compile(rf"{_TAG}|\$\{{.*?\}}|(?m:^[ \t]*%[^\n]*)", re.DOTALL)  # as in Mako
_INERT = re.compile(r"\{%-?\s*(comment|verbatim|raw)\b.*?\{%-?\s*end\1\b.*?%\}", re.DOTALL)
_STRING = re.compile(r""""[^"]*"|'[^']*'""")
_UNCLOSED = re.compile(rf"\{{([{{%])(?![^\s{HOLE}])(?:(?![}}%]\}}|\{{[{{%]).)*\Z", re.DOTALL)
_TO_FILL = re.compile(rf"{HOLE}|%(?:\(\w+\))?s|\{{\w*\}}")
_CHAIN = re.compile(r"(?:\w+(?:\([^()]*\)|\[[^\[\]]*\])?\.)+\Z")


class Tag(NamedTuple):
    """A tag, cut in two around one word."""

    before: str
    after: str

    @property
    def is_quoted(self) -> bool:
        return re.search("['\"]", _STRING.sub("", self.before)) is not None

    @property
    def is_attribute(self) -> bool:
        return (self.before.endswith(".") and not self.is_quoted) or bool(self._regrouped)

    @property
    def is_keyword(self) -> bool:
        return re.match(r"\s*=(?!=)", self.after) is not None and not self.is_quoted

    @property
    def is_filter(self) -> bool:
        return re.search(r"(?:\|\s*|\{%+\s*filter\s+)\Z", self.before) is not None

    @property
    def names_function(self) -> bool:
        """Whether the word is a filter, the name of the tag, or one that the tag loads."""
        is_loaded = re.match(r"\{%\s*load\b", self.before) and " from " in self.after
        return bool(is_loaded or self.is_filter or re.search(r"\{%+\s*\Z", self.before))

    @property
    def receiver(self) -> str:
        """The `a.b` of `a.b.word`. It is empty after a more involved expression."""
        if self._regrouped:
            return f"{self._regrouped}.0"
        match = _CHAIN.search(self.before)
        return match[0][:-1] if match and self.before[match.start() - 1] not in ".|" else ""

    @property
    def _regrouped(self) -> str:
        """The `rows` of `regroup rows by word`, whose items have the word as an attribute."""
        match = re.search(r"\bregroup\s+([\w.]+)\S*\s+by\s+\Z", self.before)
        return match[1] if match else ""


def may_be_template(path: str) -> bool:
    """Return whether a file's name or folder says that it is a template."""
    return path.endswith(_SUFFIXES) or "/templates/" in f"/{path}"


def tags(text: str, path: str = "") -> Iterator[re.Match[str]]:
    """Yield each tag that is not a comment."""
    pattern = _WITH_DOLLARS if path.endswith((".mako", ".pt")) else _TAGS
    return (match for match in pattern.finditer(text) if not match[0].startswith("{#"))


def live_tags(text: str) -> Iterator[re.Match[str]]:
    """Yield each tag that is run: not those in a block of comment, or of text to show as it is."""
    return tags(_INERT.sub(lambda match: " " * len(match[0]), text))


def without_strings(tag: str) -> str:
    """Return a tag with blanks in the place of its strings."""
    return _STRING.sub(lambda match: " " * len(match[0]), tag)


def closed(text: str) -> str:
    """Return the start of a template, with an end to the tag in which it breaks off."""
    unclosed = _UNCLOSED.search(text)
    return text + (" }}" if unclosed[1] == "{" else " %}") if unclosed else text


def has_open_tag(text: str) -> bool:
    """Return whether code has yet to complete a tag: it breaks off, or has a hole or a field."""
    return closed(text) != text or any(_TO_FILL.search(each[0][2:-2]) for each in tags(text))


def tag_around(text: str, start: int, end: int, path: str = "") -> Tag | None:
    around = (span for span in _tag_spans(text, path) if span[0] < start and end <= span[1])
    span = next(around, None)
    return span and Tag(text[span[0] : start], text[end : span[1]])


@lru_cache(maxsize=32)
def _tag_spans(text: str, path: str) -> list[tuple[int, int]]:
    """A page is asked about each place where it holds a word."""
    return [match.span() for match in tags(text, path)]
