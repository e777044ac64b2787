"""Which real name a misspelt one was meant to be."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from rapidfuzz.distance import OSA

_MOST_SUGGESTIONS = 5


@dataclass(frozen=True)
class Suggestions:
    names: tuple[str, ...] = ()  # best first
    is_clear: bool = False  # the first is near enough, and nearer than any other
    is_close: bool = False  # the first is one slip away
    is_slip: bool = False  # and is no mere variant, such as a plural, that code might generate


def suggest(word: str, candidates: Iterable[str]) -> Suggestions:
    """Equally near candidates keep the order in which they are given."""
    near = distances(word, candidates)
    ranked = sorted(near, key=near.__getitem__)[:_MOST_SUGGESTIONS]
    if not ranked:
        return Suggestions()
    best = near[ranked[0]]
    is_alone = len(ranked) == 1 or near[ranked[1]] > best
    # Any two short names are a slip apart, and `min_size` is two slips from `max_size`.
    is_near = max(len(word), len(ranked[0])) >= 3 and (best <= 1 or _only_lacks(word, ranked[0]))
    is_long = max(len(word), len(ranked[0])) >= 4
    is_slip = best <= 1 and is_long and _stem(word) != _stem(ranked[0])
    return Suggestions(tuple(ranked), is_alone and is_near, best <= 1, is_slip)


def distances(word: str, candidates: Iterable[str]) -> dict[str, float]:
    """Of the candidates that the word could be a misspelling of."""
    reach = 1 if len(word) < 5 else 2 if len(word) < 12 else 3
    lengths, folded = range(len(word) - reach, len(word) + reach + 1), _folded(word)
    found: dict[str, float] = {}
    for name in candidates:
        if len(name) not in lengths or name == word:
            continue
        if _folded(name) == folded:
            found[name] = 0.5 if word.strip("_") == word and name.strip("_") == name else 1
        elif (distance := OSA.distance(word, name, score_cutoff=reach)) <= reach:
            found[name] = distance
    return found


def _stem(name: str) -> str:
    return name.lower().strip("_0123456789").removesuffix("s")


def _folded(name: str) -> str:
    return name.lower().replace("_", "")


def _only_lacks(word: str, name: str) -> bool:
    """Whether one is the other with letters left out, or with letters moved."""
    return OSA.distance(word, name) == abs(len(word) - len(name)) or sorted(word) == sorted(name)
