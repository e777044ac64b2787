"""Cut a request into English words, and the names, paths and values that stand among them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, cast

from rapidfuzz.distance import OSA

from surehand.jobs.do.vocabulary import CHANGING, GRAMMAR, PARAMETERS, words

Kind = Literal["word", "name", "path", "value", "assignment", "lines", "code"]

_VALUE = r"""(?:"[^"]*"|'[^']*'|-?\w+(?:\.\w+)*(?:\(\))?|\(\)|\[\]|\{\})"""
_TYPE = r"(?:[A-Z][\w.]*|\w+\.\w+|[a-z]{3,5})(?:\[[^\]]*\])?(?: ?\| ?[\w.]+)*"
_TO = r" ?[-\u2013] ?|\.\.| to | through | thru | till | until "
_TOKEN = re.compile(
    rf"(?P<lines>(?:\b[Ll]ines? (?:no\. )?|#?\bL|(?<=\.py):)\d+"
    rf"(?:(?:{_TO}| and |,)(?:L|line )?\d+)?"
    rf"|(?<![\w.-])\d+(?:{_TO})\d+(?![\w-]))"
    rf"|(?P<assignment>\w+(?:: ?{_TYPE})? ?= ?{_VALUE}|\w+: (?:int|str|bool|float)\b)"
    r"""|(?P<quoted>`[^`]+`|"[^"]*"|(?<!\w)'[^' ]*'(?!\w))"""
    r"|(?P<value>(?<![\w.])-?\d+(?:\.\d+)?(?![\w-])|\(\)|\[\]|\{\})"
    r"|(?P<short>n't\b|'(?:s|d|ll|m|re|ve)\b|(?<=s)'(?= ))"
    r"|(?P<word>\w+?(?=n't\b)|(?:\./)?\w(?:(?:\w|::|[./-](?=\w)|/)*)(?:\(\))?)"
    r"|(?P<mark>-?->|=>|→|(?<= )[-\u2013\u2014]+(?= )|\n+|[^\s*'-])"
)
_WRAP = re.compile(r"(\w{0,20})(?<=\S)( *\r?\n *)(?!\s|\d[.)] |[-*] )(?=(\w*))")
_BULLET = re.compile(r"(?m)^ *(?:\d[.)]|[-*]) ")
_NUMBER = re.compile(r"(?<!\S)\(?(\d)[.)](?= )")  # of an item in a list that runs on
_LONG = {"n't": "not", "'d": "would", "'ll": "will", "'m": "am", "'re": "are", "'ve": "have"}
_LONG |= {"'": "'s", "ca": "can", "wo": "will", "u": "you", "incl": "including", "pls": "please"}
_LONG |= {"dont": "not", "doesnt": "not", "plz": "please", "+": "and", "&": "and"}
_LONG |= dict.fromkeys(("=>", "-->", "→"), "->") | dict.fromkeys(
    ("-", "--", "\u2013", "\u2014"), ","
)
_EITHER = re.compile(r"w/o?|and/or|(?:docs|comments|docstrings)/(?:docs|comments|docstrings)")
_CONSTANTS = ("True", "False", "None")
_BEFORE_IS = words("it that there what who where here")
_ABBREVIATIONS = words("I README API PR URL URLs HTML HTTP CI TODO US OK JSON")
_SPELLED = words("rename move inline extract delete remove parameter argument function default")
_REAL_WORDS = re.compile(r".*[sd]|remote|online|extra|more|mode|love|moving|delate|resume")
_ORDERS = words("update run fix") | CHANGING - PARAMETERS


class Token(NamedTuple):
    kind: Kind
    text: str  # without quotes
    word: str  # in lower case, if it is English or a mark
    written: str
    span: tuple[int, int] = (0, 0)

    @property
    def is_code(self) -> bool:
        return self.kind != "word"

    @property
    def may_be_name(self) -> bool:
        """An English word can be a name too, unless it is one of the small ones."""
        is_plain = self.kind == "word" and self.text.isidentifier() and self.word not in GRAMMAR
        return is_plain or self.kind == "name"


def tokens(request: str) -> list[Token]:
    text = request.replace("\u2019", "'")  # no change here may move a later word
    text = re.sub(r"\bs/(\w+)/(\w+)(?:/g?)?", lambda m: f"{m[1]}->{m[2]}".ljust(len(m[0])), text)
    text = _WRAP.sub(_unwrapped, text)
    for mark in (_BULLET, *[_NUMBER] * ({"1", "2"} <= {*_NUMBER.findall(text)})):
        text = mark.sub(lambda m: ";".ljust(len(m[0])), text)
    found: list[Token] = []
    for match in _TOKEN.finditer(text.replace("incl.", "incl ")):
        for each in _read(match[0], match.lastgroup, found[-1] if found else None):
            found.append(each._replace(span=match.span()))
    return found


def says(found: Sequence[Token], wanted: frozenset[str] | set[str]) -> bool:
    return any(each.word in wanted for each in found)


def _unwrapped(match: re.Match[str]) -> str:
    """A line break ends a sentence only before what can be the next order."""
    before, gap, after = match.groups()
    is_end = after.lower() in _ORDERS and before.lower() not in GRAMMAR
    return match[0] if is_end else before + " " * len(gap)


def _read(written: str, group: str | None, last: Token | None) -> list[Token]:
    if group == "quoted":
        return _unquoted(written)
    if group == "word":
        return [_word(written, last is None or last.word in (".", "!", "?", ":", ";"))]
    if group in ("short", "mark"):
        word = "." if "\n" in written else _LONG.get(written, written)
        is_verb = word == "'s" and last is not None and last.word in _BEFORE_IS
        return [Token("word", written, "is" if is_verb else word, written)]
    return [Token(cast(Kind, group), written, "", written)]


def _unquoted(written: str) -> list[Token]:
    """A string can be a name or a value, so it keeps its quotes too."""
    inner, is_string = tokens(written[1:-1]), written[0] != "`"
    if len(inner) == 1 and inner[0].kind in ("word", "name", "path"):
        if re.fullmatch(r"[^\W\d][\w./:]*", inner[0].text):
            kind: Kind = "path" if inner[0].kind == "path" else "name"
            return [Token(kind, inner[0].text, "", written if is_string else inner[0].written)]
    if is_string:
        return [Token("value", written, "", written)]
    # A call, a list or a place is read part by part. Other code is one piece.
    if len(inner) == 1 or re.fullmatch(r"`(?:[\w.]*\(.*\)|\S+\.py:.*|\w+(?:, ?\w+)+)`", written):
        return [e._replace(kind="name", word="") if e.may_be_name else e for e in inner]
    return [Token("code", written, "", written)]


def _word(written: str, starts_sentence: bool) -> Token:
    text = written.removesuffix("()")
    if text in _CONSTANTS:
        return Token("value", text, "", text)
    if "::" not in text and (
        text.endswith((".py", ".pyi")) or ("/" in text and not _EITHER.fullmatch(text))
    ):
        return Token("path", text, "", text)
    is_marked = re.search(r"[_.:]|.[A-Z]|[a-z]\d+[a-z]", text) or (
        text[0].isupper() and not starts_sentence
    )
    if (is_marked and "-" not in text and text not in _ABBREVIATIONS) or text != written:
        return Token("name", text, "", text)
    return Token("word", text, _respelled(_LONG.get(text.lower(), text.lower())), text)


def _respelled(word: str) -> str:
    for known in () if _REAL_WORDS.fullmatch(word) else _SPELLED:
        is_slip = sorted(known) == sorted(word) or len(known) > 5
        if is_slip and word[0] == known[0] and OSA.distance(known, word) == 1:
            return known
    return word
