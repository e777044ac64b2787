"""Tell the words that ask for something from those that only state it, without a dictionary."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from surehand.jobs.do.english import vocabulary as v
from surehand.jobs.do.english.tokens import Tokens, cut, outline, word_at

# An order is an imperative. A wish has "should", "want" or the like, and a fragment has no verb.
Mood = Literal["order", "wish", "fragment", "question", "statement", "reason"]

NO_VERBS = (
    v.FILLER
    | v.USERS
    | v.CONDITIONS
    | v.NEGATIONS
    | v.words("including across throughout apart unlike same namely before after during given")
)

_POLITE = (
    r"please|kindly|hey|hi|ok|thanks|thx|quick one|maybe|perhaps|i think|i guess|just|simply|git|"
    r"(?:first|second)(?:ly)?(?! to )|then|next|finally|lastly|also|additionally|in addition|and|"
    r"but|so|therefore|instead|specifically|now|right now|for now|currently|afterwards?|after that|"
    r"(?:can|could|would|will) you|(?:can|could) we|do(?= move| rename)|by(?= \w+ing )|"
    r"go ahead and|(?:time|feel free|be sure|make sure|remember|do not forget) to|"
    r"your (?:task|job|goal) is to|if so|if not|in that case|,|:|"
    r"(?:as|for) (?:an?|the) (?:\w+ )?(?:step|start)|"
    r"do (?:two|three|four|the following)(?: \w+)?(?= $)|"
    r"in the same (?:change|commit|pr|edit)|in (?:preparation|short|particular)|"
    r"we (?:agreed|decided)(?: in \w+)? that|yet|"
    r"(?:(?:while )?you are|once (?:it|that) is) (?:there|done|at it|in that file)"
)
_WISHING = (
    r"let 's|lets|let us|it would be \w+ to|(?:i|we)(?: would)? (?:like|want|need)(?: you)? to|"
    r"(?:we|you) (?:should|must|have to)"
)
_OPENING = re.compile(rf"(?:(?:{_POLITE}|(?P<wish>{_WISHING})) )*")
_WISH = re.compile(
    r"\b(?:should|must|ought|needs?|ha(?:s|ve) to|want|would (?:like|rather|prefer|expect)|"
    r"belongs?|deserves?|becomes?|(?:can|could)(?: \w+){0,2} (?:be|go|pass|accept|take)|"
    r"is going to be|would (?:\w+ ){0,4}(?:better|clearer|name|sense)|describes \w+ better|"
    r"(?:how|what) about|"
    r"no longer takes|gets an?)\b|^\w+ goes (?:to|in)|\bgo to a new|->"
)
_ASKING = v.words("who what which where why how is are does do did should would can anyone")


class Opened(NamedTuple):
    words: Tokens  # those after the opening
    opening: str
    is_wish: bool  # as after "I would like to"


def opened(words: Tokens) -> Opened:
    """Take off what is only polite, or only orders the clauses."""
    match = _OPENING.match(f"{outline(words)} ")
    assert match
    return Opened(words[len(match[0].split()) :], match[0], bool(match["wish"]))


def mood_of(words: Tokens, *, is_asked: bool = False) -> Mood:
    first, said = words[0].word, outline(words)
    if is_asked and first in _ASKING and not re.match(r"(?:how|what) about|can NAME ", said):
        return "question"
    if said.startswith(("do not ", "never ")) or (first in v.VERBS and not _has_auxiliary(words)):
        return "order"
    main = cut(words, r" (?:that|which) (?:needs?|wants?)\b")[0]
    if _WISH.search(outline(main)) and first not in ("nobody", "nothing"):
        return "wish"
    is_plural = _is_inflected(first) and word_at(words, 1) in v.VERBS  # "users catch it"
    if is_statement(words) or first in v.SUBJECTS or is_plural:
        return "statement"
    is_noun = first in _ASKING or _is_inflected(first) or first.endswith("ing")
    return "order" if has_object(words) and not is_noun else "fragment"


def is_statement(words: Tokens) -> bool:
    """Whether the words start with a subject and its verb."""
    if len(words) < 2:
        return False
    if _has_auxiliary(words) or words[0].word in v.SUBJECTS - {"it", "one"}:
        return True
    rest = cut(words, r"^(?:the (?:\w+ )?)?\w+(?: in PATH)?(?: only| just| also)?")[2]
    verbs = word_at(words, 2 if words[0].word == "the" else 1), word_at(rest, 0)
    is_verb = any(_is_inflected(each) and each not in v.FILLER | v.USERS for each in verbs)
    is_verb |= any(
        _is_inflected(each.word)
        and each.word[-1] == "s"
        and word_at(words, at + 1) in ("it", "them")
        for at, each in enumerate(words[:4])
        if at
    )
    return is_verb and words[0].word not in v.VERBS


def has_object(words: Tokens) -> bool:
    """Only a verb has one, as in "memoize it". So this finds the verbs that no list has."""
    is_open = words[0].is_plain and words[0].word not in NO_VERBS
    return is_open and word_at(words, 1) in v.PRONOUNS | v.DETERMINERS


def _has_auxiliary(words: Tokens) -> bool:
    for at, each in enumerate(words[1:], 1):
        if each.word in v.RELATIVES | v.SUBJECTS:
            break
        if each.word in v.FINITE and word_at(words, at - 1) != "to":
            # Soon after it, a word such as "import" or "moving" can only be the subject.
            return words[0].word not in v.VERBS or words[0].word.endswith("ing") or at < 3
    return False


def _is_inflected(word: str) -> bool:
    return re.fullmatch(r"\w+(?:[^saiu']s|ed)|just|only|never|still", word) is not None
