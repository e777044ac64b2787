"""Find the triple-quoted string that was left open.

Python ends it at the next docstring, and then takes prose for code and code for prose.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

_TOKEN = re.compile(
    r"""#[^\r\n]*|(?P<quote>"{3}|'{3})(?s:\\.|(?!(?P=quote))[^\\])*+(?P<end>(?P=quote))?"""
    r"""|"(?:\\.|[^"\\\r\n])*+"|'(?:\\.|[^'\\\r\n])*+'"""
)
# What stands before the quotes that open a string, and seldom before those that close one.
_BEFORE_OPENING = re.compile(
    r"(?:(?:\)|->.*|\bclass \w+):[ \t]*(?:#.*)?\r?\n[ \t]+|[=(,]\s*|\breturn )(?i:[rbuft]{,2})\Z"
)
_WORD_AFTER = re.compile(r"(?!(?:if|else|for|in|is|not|and|or)\b)\w")
_DEFINITION = re.compile(r"(?:(?:async +)?def|class) +\w+ *[(:\[]|@\w|from [\w.]+ import ")
_LOOK_BACK = 200  # characters


def open_strings(text: str) -> Iterator[int]:
    """Yield the offset of each opening that may lack its end, if one of them surely does."""
    strings = [each for each in _TOKEN.finditer(text) if each["quote"]]
    is_unended = bool(strings) and not strings[-1]["end"]
    for each in strings:
        is_flipped = is_unended and each["end"] and _ends_at_an_opening(each)
        if is_flipped or not each["end"] or _WORD_AFTER.match(text, each.end()):
            yield each.start()


def _ends_at_an_opening(string: re.Match[str]) -> bool:
    end = string.start("end")
    return bool(_BEFORE_OPENING.search(string.string, max(end - _LOOK_BACK, string.start()), end))


def last_line_of(lines: list[str], first: int) -> int:
    """Return the index of the last line that the string on line `first` may be meant to hold."""
    last, depth = first, len(lines[first]) - len(lines[first].lstrip())
    for index in range(first + 1, len(lines)):
        if code := lines[index].lstrip():
            margin = len(lines[index]) - len(code)
            if margin < depth or (margin == depth and _DEFINITION.match(code)):
                break
            if '"""' in code or "'''" in code:
                return first  # there is code up to here, as a later string shows
            last = index
    return last
