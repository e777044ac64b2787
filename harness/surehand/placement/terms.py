"""The words of a request or of source, in a form in which they can be compared."""

from __future__ import annotations

import re
from functools import lru_cache

_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ing|ed|es|er|y|e|(?<!s)s)$")
_EMPTY = frozenset(
    re.findall(
        r"\w+",
        """a an the of to in for and or that which with from by on as is are be it its this if not
        add function helper return returns def self cls given new write create need want please
        where should would does do go put belong module file i we me can could into how many""",
    )
)


def terms(text: str) -> list[str]:
    return [term for part in _PART.findall(text) if (term := _term(part))]


@lru_cache(maxsize=50_000)
def _term(part: str) -> str:
    word = part.lower()
    return "" if word in _EMPTY or len(word) < 2 else _ENDING.sub("", word)
