"""Cut a request into clauses. A list of names, or a phrase with no verb, stays with its clause."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from surehand.jobs.do.english import vocabulary as v
from surehand.jobs.do.english.moods import NO_VERBS, Mood, has_object, is_statement, mood_of, opened
from surehand.jobs.do.english.tokens import Token, Tokens, cut, outline, says, tokens, word_at

IsName = Callable[[Token], bool]  # whether an English word names something in the project

_MOST_WORDS = 200  # in a sentence, since the time to cut one grows with the square of its length
_ENDS = v.words(". ! ? ;")
_REASONS = v.words("because since although though while as which where")
_LINKS = _REASONS | v.words(", : ( ) and but so then or")
_HALF_A_MOVE = re.compile(r"(?!.* (?:to|into) )(?:take |(?:pull|get|move) .* out of )")


class Clause(NamedTuple):
    words: Tokens  # without the opening
    mood: Mood
    text: str
    link: Tokens  # what joins it to the clause before it. The first of a sentence has none.
    opening: str

    def joined(self, later: Clause) -> Clause:
        words = [*self.words, *later.link, *later.words]
        return self._replace(words=words, text=f"{self.text}, {later.text}")

    def starts_with(self, pattern: str) -> bool:
        return re.search(rf"\b(?:{pattern})\b", f"{outline(self.link)} {self.opening}") is not None


def clauses(request: str, is_name: IsName) -> Iterator[Clause]:
    sentence: list[Token] = []
    for each in (*tokens(request), *tokens(".")):
        if each.word not in _ENDS:
            sentence.append(each)
            continue
        if len(sentence) > _MOST_WORDS:  # as an order that nothing can read, it stops the request
            text = request[sentence[0].span[0] : sentence[_MOST_WORDS // 10].span[1]]
            yield Clause([Token("code", text, "", text)], "order", f"{text} ...", (), "")
            sentence = []
        for link, part in _parts(sentence, is_name):
            if clause := _clause(request, link, part, is_asked=each.word == "?"):
                yield clause
        sentence = []


def _parts(words: Tokens, is_name: IsName) -> Iterator[tuple[Tokens, Tokens]]:
    """Yield the clauses of a sentence, each after the words that link it to the one before."""
    link = start = at = 0
    while at < len(words):
        after = at
        while word_at(words, after) in _LINKS:
            after += 1
        left, joint, right = opened(words[start:at]).words, outline(words[at:after]), words[after:]
        if left and right and _divides(left, joint, right, is_name):
            yield words[link:start], words[start:at]
            link, start = at, after
        at = max(after, at + 1)
    yield words[link:start], words[start:]


def _divides(left: Tokens, joint: str, right: Tokens, is_name: IsName) -> bool:
    first, ahead = word_at(right, 0), outline(right[:4])
    if not joint:
        return _starts_a_reason(right) and left[-1].word not in v.FINITE | {"want", "like", "ought"}
    if (_is_scope(left) and ":" not in joint) or outline(left) in ("if", "go ahead"):
        return False
    if left[-1].word in v.MODALS:
        return False  # as in "it should then move"
    if re.search(r"because|since|though|\bso\b|, wh|while", joint):
        return first not in ("VALUE", "far")  # as in "since 2.0"
    if re.match(r"(?:can|could|would|will) (?:you|we)\b", ahead) or (joint, first) == (",", "for"):
        return True
    if _HALF_A_MOVE.match(outline(left)) and first in v.MOVES | v.TOWARDS | {"turn"}:
        return False
    head = cut(right, rf"(?<!\S){v.any_of(_LINKS)}(?!\S)")[0]
    if re.search(r"\b(?:as|which|where|or)$", joint):
        return joint.endswith("as") and is_statement(head) and len(head) > 2
    if first in v.FINITE - {"do", "have"} or ahead.startswith("have to"):
        return joint == "and" or mood_of(left) == "order"
    if is_statement(head):
        is_list = left[-1].is_code and right[0].is_code and mood_of(left) == "statement"
        is_list = is_list and not says(left, v.FINITE) and says(head, v.MODALS)
        return joint != "and" or not (is_list or mood_of(left) == "fragment")  # of its subjects
    if first in v.VERBS or has_object(right) or opened(right).opening.strip(" ,"):
        is_listed = word_at(right, 1) in _LINKS | v.TOWARDS | v.INSIDE | {""}
        return not (is_listed and (is_name(right[0]) or left[-1].word in v.KINDS))
    if joint == ":":
        return len(head) > 1
    is_known = right[0].is_code or first in NO_VERBS or is_name(right[0])
    return not is_known and len(head) > 1 and word_at(right, 1) not in v.TOWARDS


def _starts_a_reason(words: Tokens) -> bool:
    purpose = rf"to {v.any_of(v.PURPOSES)} |in order to|to be sure"
    manner = rf"without \w+ing\b|by (?={v.any_of(v.VERBS)} )\w+ing "
    return re.match(f"{purpose}|{manner}", outline(words[:4])) is not None


def _is_scope(words: Tokens) -> bool:
    """Whether these words only say where the rest of the sentence applies."""
    if says(words, {","}) or word_at(words, 1) == "order":
        return False
    if words[0].word == "wherever":
        return True
    return words[0].word in ("in", "inside", "within", "on") and not any(
        each.word in v.VERBS | {"can", "could"} and word_at(words, at - 1) not in v.GRAMMAR
        for at, each in enumerate(words)
    )


def _clause(request: str, link: Tokens, part: Tokens, *, is_asked: bool) -> Clause | None:
    words, opening, is_wish = opened(part)
    if words and _is_scope(words[:2]):  # "in f, do this" is "do this, in f"
        at = next((at for at in range(2, len(words)) if not _is_scope(words[: at + 1])), 0)
        rest, opening, is_wish = opened(words[at:]) if at else (words, opening, is_wish)
        words = [*rest, *tokens(","), *words[:at]]
    while words and words[-1].word in ("please", "thanks", "thx", ",", ")"):
        words = words[:-1]
    if not words:
        return None
    mood = mood_of(words, is_asked=is_asked and not re.search(r"\b(?:you|we)\b", opening))
    is_result = outline(link).endswith("so") and (
        mood not in ("order", "wish") or words[0].word == "that"
    )
    is_reason = says(link, _REASONS) and "you are" not in opening
    if is_result or is_reason or re.match(r"(?:to|in order to|for|without) ", outline(words)):
        mood = "reason"
    elif is_wish and mood in ("order", "fragment"):
        mood = "wish"
    text = request[part[0].span[0] : part[-1].span[1]].strip(" ,()")
    return Clause(words, mood, text, link, opening)
