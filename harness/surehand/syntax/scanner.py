"""Find the constructs that are new in Python 3.12 to 3.14, without parsing.

Lines end in `\\n` here. The scanner knows only strings, comments and brackets, so whatever it
finds must still be parsed.
"""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

_STRING_START = r"""(?:(?<!\w)(?P<prefix>(?i:[ubftr]|[bft]r|r[bft])))?(?P<quote>"{3}|'{3}|"|')"""
_TOKEN = re.compile(rf"{_STRING_START}|#.*|[=!<>]=|[()\[\]{{}},:=!]")
_GAP = r"(?:[ \t]|\\\n)"
_LANDMARK = re.compile(
    rf"{_STRING_START}|#.*|[()\[\]{{}}]|(?<![\w.])(?:(?P<handler>except\b{_GAP}*\*?{_GAP}*)"
    rf"|(?P<keyword>def|class|type){_GAP}+(?P<name>[^\W\d][^\s\[=(:,.#'\")\]}}]*){_GAP}*(?=[\[=]))"
)
_NEXT_STRING = {
    False: re.compile(rf"{_GAP}*(?={_STRING_START})"),
    True: re.compile(rf"(?:\s|\\\n|#.*+)*+(?={_STRING_START})"),  # inside brackets
}
_START = re.compile(_STRING_START)
_PLAIN_END = {
    quote: re.compile(rf"(?s:\\.|(?!{quote})[^\\{'' if quote[1:] else chr(10)}])*+{quote}")
    for quote in ('"""', "'''", '"', "'")
}
_IN_FORMAT = re.compile(r"""\\N\{|\\[^{}]|[{}\n"']""")
_FIELD_TAIL = re.compile(r"(=(?:\s|#.*)*)?(?:!(\w*)(?:\s|#.*)*)?")


class ScanError(Exception):
    def __init__(self, message: str, offset: int) -> None:
        self.message, self.offset = message, offset


@dataclass
class Field:
    """The `{...}` of an f-string or a t-string."""

    start: int
    value_end: int
    echo_end: int | None  # with `=`, where the text that is echoed ends
    conversion: str | None
    spec_start: int  # at its colon
    spec: list[Part] | None
    end: int


Part = tuple[int, int] | Field  # a span of literal text, or a field


@dataclass
class String:
    start: int
    end: int
    prefix: str
    quote: str
    parts: list[Part]

    @property
    def has_fields(self) -> bool:
        return "f" in self.prefix or "t" in self.prefix


@dataclass
class Construct:
    kind: Literal["strings", "parameters", "alias", "exceptions"]
    start: int
    end: int
    strings: list[String] = field(default_factory=list)  # adjacent ones, which Python joins
    items: list[tuple[int, int]] = field(default_factory=list)  # the spans of type parameters
    owner: int = 0  # for type parameters, the offset of their `def`, `class` or `type`


def constructs(text: str) -> Iterator[Construct]:
    """Yield them in order, the outermost only, and every f-string among them. Raises ScanError."""
    position, depth = 0, 0
    while mark := _LANDMARK.search(text, position):
        position = mark.end()
        if mark["quote"]:
            strings = [string_at(text, mark.start())]
            while gap := _NEXT_STRING[depth > 0].match(text, strings[-1].end):
                strings.append(string_at(text, gap.end()))
            position = strings[-1].end
            if any(each.has_fields for each in strings):
                yield Construct("strings", mark.start(), position, strings)
        elif mark["handler"]:
            stop = find(text, position, ",:")
            if text.startswith(",", stop):
                position = find(text, stop, ":")
                yield Construct("exceptions", mark.end(), position)
        elif mark["keyword"] and not keyword.iskeyword(mark["name"]):
            if mark["keyword"] == "type":
                yield Construct("alias", mark.start(), mark.start() + len("type"))
            if text[position] == "[":
                items = list(_items(text, position))
                position = items[-1][1] + 1
                yield Construct("parameters", mark.end(), position, [], items, mark.start())
        else:
            depth += (mark[0] in "([{") - (mark[0] in ")]}")


def _items(text: str, separator: int) -> Iterator[tuple[int, int]]:
    while text.startswith(("[", ","), separator):
        start, separator = separator + 1, find(text, separator + 1, ",")
        yield start, separator
    if not text.startswith("]", separator):
        raise ScanError("'[' was never closed", start - 1)


def find(text: str, position: int, wanted: str) -> int:
    """Return the offset of the next of these characters, or of a closing bracket, at this depth."""
    depth = 0
    while token := _TOKEN.search(text, position):
        position = string_at(text, token.start()).end if token["quote"] else token.end()
        if not depth and token[0] in (*wanted, *")]}"):
            return token.start()
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
    return len(text)


def string_at(text: str, start: int) -> String:
    opening = _START.match(text, start)
    assert opening
    string = String(start, start, (opening["prefix"] or "").lower(), opening["quote"], [])
    if string.has_fields:
        string.parts, end = _parts(text, opening.end(), string, in_spec=False)
        string.end = end + len(string.quote)
    elif closed := _PLAIN_END[string.quote].match(text, opening.end()):
        string.end = closed.end()
    else:
        raise ScanError("unterminated string literal", start)
    return string


def _parts(text: str, start: int, string: String, *, in_spec: bool) -> tuple[list[Part], int]:
    """Return the parts up to the closing quote, or a format spec's up to its closing brace."""
    parts: list[Part] = []
    position = start
    while mark := _IN_FORMAT.search(text, position):
        at, position = mark.span()
        is_closed = text.startswith(string.quote, at)
        if is_closed or (mark[0] == "}" and in_spec):
            if is_closed and in_spec:
                raise ScanError("f-string: expecting '}'", at)
            return [*parts, (start, at)], at
        if mark[0] == "\n" and len(string.quote) == 1:
            break
        if mark[0] == "\\N{":
            position = at + 2 if "r" in string.prefix else text.find("}", at) + 1 or len(text)
        elif not in_spec and text.startswith(("{{", "}}"), at):
            position += 1
        elif mark[0] == "}":
            raise ScanError("f-string: single '}' is not allowed", at)
        elif mark[0] == "{":
            found = _field(text, at, string)
            parts += [(start, at), found]
            start = position = found.end
    raise ScanError("unterminated f-string literal", string.start)


def _field(text: str, start: int, string: String) -> Field:
    value_end = find(text, start + 1, "=!:")
    tail = _FIELD_TAIL.match(text, value_end)
    assert tail
    spec, end = None, tail.end()
    if text.startswith(":", end):
        spec, end = _parts(text, end + 1, string, in_spec=True)
    if not text.startswith("}", end):
        raise ScanError("f-string: expecting '}'", start)
    if tail[2] not in (None, "r", "s", "a"):
        raise ScanError("f-string: invalid conversion character", value_end)
    echo_end = tail.end(1) if tail[1] else None
    return Field(start, value_end, echo_end, tail[2], tail.end(), spec, end + 1)
