"""Targets that are described and not named, as "the two date helpers" are."""

from __future__ import annotations

from collections.abc import Sequence

from surehand.jobs.do.english import vocabulary as v
from surehand.jobs.do.english.tokens import Tokens, says
from surehand.jobs.do.memory import INNER
from surehand.jobs.do.names import Names, file_of, snake_case
from surehand.workspace.document import is_python

_COUNTS = {"two": 2, "both": 2, "three": 3, "four": 4, "five": 5}
_PLURALS = frozenset(each for each in v.DEFINITIONS - {"class"} if each.endswith("s"))


def described(
    names: Names, words: Tokens, kinds: set[str], files: Sequence[str], topic: str
) -> list[str]:
    """Return the definitions of these kinds, if the words can mean no others.

    With a `topic`, they are those whose names have that word. Else they are those of the files.
    """
    is_plural = says(words, _PLURALS | {"everything"})
    if (kinds and kinds <= INNER) or not (kinds or is_plural):
        return []
    if topic:
        alike = (each for each in names.defined if topic in snake_case(each).split("_"))
        found = [target for each in alike for target in names.targets(each, files)]
    elif not is_plural or says(words, {"all", "everything", *_COUNTS}):
        found = [each for path in filter(is_python, files) for each in names.top_level(path)]
    else:
        return []
    found = [each for each in found if not kinds or names.kind(each) in kinds]
    if says(words, {"exception", "exceptions"}):
        found = [*filter(names.is_exception, found)]
    counts = [_COUNTS[each.word] for each in words if each.word in _COUNTS]
    is_counted = len(found) == (counts[0] if counts else len(found) if is_plural else 1)
    return found if is_counted and len({*map(file_of, found)}) == 1 else []
