"""A request, cut into phrases, with what its words may name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from surehand.jobs.do import vocabulary as v
from surehand.jobs.do.linking import Link, folded, links_in
from surehand.jobs.do.names import Names
from surehand.jobs.do.tokens import Token, says, tokens

_ENDS = v.words(". ! ? ;")
_EXACT = ("code", "word", "inner", "stray")


class Phrase(NamedTuple):
    start: int  # it begins with the words that link it to the phrase before
    end: int
    sentence: int


class Request:
    def __init__(self, names: Names, text: str, common: Set[str], here: str | None = None) -> None:
        """`common` are the English words that are known. `here` is what "this" means."""
        self.names, self.text, self.common = names, text, common
        self.words, lists = folded(names, _with_here(names, tokens(text), here))
        links = (e for e in links_in(names, self.words, common) if e.at not in lists)
        self.links = [*links, *(Link(at, at + 1, each, "code") for at, each in lists.items())]
        self.links_at: dict[int, list[Link]] = defaultdict(list)
        for each in self.links:
            self.links_at[each.at].append(each)
        self.shapes = [self._shape(at) for at in range(len(self.words))]
        self.phrases = list(self._phrases())
        self.phrase_at = [each for each in self.phrases for _ in range(each.start, each.end)]

    def shape(self, at: int) -> str:
        """Return a word, or its kind if it is particular to this project. It is "" past an end."""
        return self.shapes[at] if 0 <= at < len(self.shapes) else ""

    def is_name(self, at: int) -> bool:
        """Return whether a word is code, or exactly the name of a definition."""
        exact = (each for each in self.links_at[at] if each.way == "word" and "::" in each.target)
        return self.shape(at).isupper() or any(exact)

    def is_sure(self, link: Link) -> bool:
        """Return whether the word can hardly be plain English."""
        return self.shapes[link.at].isupper() and link.way in (*_EXACT, "slip")

    def quoted(self, phrase: Phrase) -> str:
        own = [e for e in self.words[phrase.start : phrase.end] if e.word not in v.LINKS | _ENDS]
        text = self.text[own[0].span[0] : own[-1].span[1]] if own else ""
        return text + ")" * (text.count("(") - text.count(")"))

    def _shape(self, at: int) -> str:
        token = self.words[at]
        if token.word in self.common or token.kind in ("value", "assignment", "lines", "code"):
            return token.word or token.kind.upper()
        if linked := [each for each in self.links_at[at] if each.way in _EXACT]:
            inner = [each for each in linked if each.way == "inner"]
            return self.names.kind((inner or linked)[0].target).upper()
        if token.kind == "word":
            return "~" + next((e for e in ("ing", "ed", "ly", "s") if token.word.endswith(e)), "")
        is_repeated = any(each.text == token.text for each in self.words[:at])
        is_string = token.written[0] in "\"'"
        return "AGAIN" if is_repeated else "STRING" if is_string else f"NEW{token.kind.upper()}"

    def _phrases(self) -> Iterator[Phrase]:
        start = sentence = 0
        for at, token in enumerate(self.words):
            is_end = token.word in _ENDS or at + 1 == len(self.words)
            has_begun = any(each.word not in v.LINKS for each in self.words[start : at + 1])
            if is_end or (has_begun and self._starts_phrase(at + 1)):
                yield Phrase(start, at + 1, sentence)
                start, sentence = at + 1, sentence + is_end

    def _starts_phrase(self, at: int) -> bool:
        before, token, after = self.words[at - 1], self.words[at], self.words[at + 1 : at + 2]
        if token.word == "(":
            return before.span[1] < token.span[0] and before.word not in v.GRAMMAR
        is_list = token.word in (",", "and") and self.is_name(at - 1) and self.is_name(at + 1)
        is_purpose = token.word == "to" and bool(after) and after[0].word in v.PURPOSES
        return is_purpose or (token.word in v.LINKS - {")"} and not is_list)


def _with_here(names: Names, words: list[Token], here: str | None) -> Sequence[Token]:
    """Put the definition at the cursor in place of "this", or before an order with no subject."""
    for at, each in enumerate(words if here else ()):
        if each.word in ("this", "it") and here:
            return [*words[:at], Token("name", here, "", "this", each.span), *words[at + 1 :]]
        if each.kind == "name" and names.targets(each.text):
            return words
    is_about_it = here and says(words, v.CHANGING)
    return [Token("name", here or "", "", "this"), *tokens(":"), *words] if is_about_it else words
