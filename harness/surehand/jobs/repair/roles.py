"""A rewording can keep every word and still change who does what to whom."""

from __future__ import annotations

import re

from surehand.jobs.repair import lexicon, prose

_DIRECTIONS = ("from", "to", "by", "with", "for", "than")
_ARTICLES = ("a", "an", "the")


def swapped_role(old: str, new: str) -> str | None:
    """A word that seems to play another part in `new`."""
    before, after = _chain(old), _chain(new)
    old_words, new_words = [word for _, word in before], [word for _, word in after]
    if old_words != new_words and [lead for lead, _ in before] == [lead for lead, _ in after]:
        for one, other in zip(old_words, new_words, strict=True):
            if one != other and one in new_words and other in old_words:
                return one
    if prose.words(old).count("by") == prose.words(new).count("by"):
        mirrored = set(zip(new_words[2:], new_words[1:], new_words, strict=False))
        for triple in zip(old_words, old_words[1:], old_words[2:], strict=False):
            if triple in mirrored and triple[0] != triple[2]:
                return triple[0]
    for lead, word in before:
        if old_words.count(word) != 1 or new_words.count(word) != 1:
            continue
        place = new_words.index(word)
        was, now = _direction(lead), _direction(after[place][0])
        if was and now and was != now:
            return word
        # Between active and passive, the agent must change sides.
        if "by" in (was, now) and was != now and old_words == new_words:
            return word
    return None


def _chain(text: str) -> list[tuple[str, str]]:
    """Each word of meaning, after the small words that lead up to it."""
    chain, lead = [], ""
    for word in prose.words(text):
        if word not in lexicon.LIGHT:
            chain.append((lead, prose.stem(word)))
            lead = ""
        elif word not in _ARTICLES:
            lead += f" {word}"
    return chain


def _direction(lead: str) -> str:
    found = re.search(rf"\b(?:{'|'.join(_DIRECTIONS)})$", lead)
    return found[0] if found else ""
