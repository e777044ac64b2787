"""Cut a request into English words, and the names, paths and values that stand among them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, cast

from rapidfuzz.distance import OSA

from surehand.jobs.do.english.vocabulary import BEHAVIOURS, DETERMINERS, GRAMMAR, VERBS, words

Kind = Literal["word", "name", "path", "value", "assignment", "signature", "lines", "code"]

_VALUE = r"""(?:"[^"]*"|'[^']*'|-?\w+(?:\.\w+)*|\(\)|\[\]|\{\})"""
_TYPE = r"(?:[A-Z][\w.]*|\w+\.\w+|[a-z]{3,5})(?:\[[^\]]*\])?(?: ?\| ?[\w.]+)*"
_ASSIGNMENT = rf"\w+(?:: ?{_TYPE})? ?= ?{_VALUE}|\w+: (?:int|str|bool|float)\b"
_PARAMETER = rf"(?:{_ASSIGNMENT}|\w+)"
_TOKEN = re.compile(
    r"(?P<lines>(?:\b[Ll]ines? |\bL(?=\d)|(?<=\.py):(?=\d+-))"
    r"\d+(?:(?: ?[-\u2013] ?| to | through | and )L?\d+)?)"
    rf"|(?P<signature>\b\w[\w.]*\({_PARAMETER}(?:, ?{_PARAMETER})*\)|\(\w+(?:, ?\w+)+\))"
    rf"|(?P<assignment>{_ASSIGNMENT})"
    r"""|(?P<quoted>`[^`]+`|"[^"]*"|(?<!\w)'[^' ]*'(?!\w))"""
    r"|(?P<value>(?<![\w.])-?\d+(?:\.\d+)?(?![\w-])|\(\)|\[\]|\{\})"
    r"|(?P<short>n't\b|'(?:s|d|ll|m|re|ve)\b|(?<=s)'(?= ))"
    r"|(?P<word>\w+?(?=n't\b)|(?:\./)?\w(?:(?:\w|::|[./-](?=\w)|/)*)(?:\(\))?)"
    r"|(?P<mark>->|=>|→|(?<= )[-\u2013\u2014]+(?= )|\n+|[^\s*'-])"
)
_WRAP = re.compile(r"(\w{0,20})(?<=\S)( *\r?\n *)(?!\s|\d[.)] |[-*] )(?=(\w*))")
_LONG = {"n't": "not", "'d": "would", "'ll": "will", "'m": "am", "'re": "are", "'ve": "have"}
_LONG |= {"'": "'s", "ca": "can", "wo": "will", "u": "you", "incl": "including", "pls": "please"}
_MARKS = {"+": "and", "&": "and"}
_MARKS |= {"=>": "->", "→": "->", "-": ",", "--": ",", "\u2013": ",", "\u2014": ","}
_CONSTANTS = ("True", "False", "None")
_BEFORE_IS = words("it that there what who where here")
_ABBREVIATIONS = words("I README API PR URL URLs HTML HTTP CI TODO US OK JSON")
_SPELLED = words("rename move inline extract delete remove parameter argument function default")
_REAL_WORDS = re.compile(r".*[sd]|remote|online|extra|more|mode|love|moving|delate|resume")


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
    def is_plain(self) -> bool:
        """Whether it is an English word, which a name in the project can be too."""
        return self.kind == "word" and self.text.isidentifier()


Tokens = Sequence[Token]


def tokens(request: str) -> list[Token]:
    text = request.replace("\u2019", "'")  # no change here may move a later word
    text = re.sub(r"\bs/(\w+)/(\w+)(?:/g?)?", lambda m: f"{m[1]}->{m[2]}".ljust(len(m[0])), text)
    text = _WRAP.sub(_unwrapped, text)
    text = re.sub(r"(?m)^ *(?:\d[.)]|[-*]) |(?<=\bincl)\.", lambda m: " " * len(m[0]), text)
    found: list[Token] = []
    for match in _TOKEN.finditer(text):
        read = _read(match[0], match.lastgroup, found[-1] if found else None)
        found += (each._replace(span=match.span()) for each in read)
    return found


def _unwrapped(match: re.Match[str]) -> str:
    """A line break ends a sentence only before what can be the next order."""
    before, gap, after = match.groups()
    is_end = after.lower() in VERBS and before.lower() not in GRAMMAR
    return match[0] if is_end else before + " " * len(gap)


def _read(written: str, group: str | None, last: Token | None) -> list[Token]:
    if group == "quoted":
        return _unquoted(written)
    if group == "word":
        return [_word(written, last is None or last.word in (".", "!", "?", ":", ";"))]
    if group in ("short", "mark"):
        word = "." if "\n" in written else _LONG.get(written, _MARKS.get(written, written))
        is_verb = word == "'s" and last is not None and last.word in _BEFORE_IS
        return [Token("word", written, "is" if is_verb else word, written)]
    return [Token(cast(Kind, group), written, "", written)]


def _unquoted(written: str) -> list[Token]:
    """A string can be a name or a value, so it keeps its quotes too."""
    inner, is_string = tokens(written[1:-1]), written[0] != "`"
    if (
        len(inner) == 1
        and re.fullmatch(r"[^\W\d][\w./:]*", inner[0].text)
        and inner[0].kind != "value"
    ):
        kind: Kind = "path" if inner[0].kind == "path" else "name"
        return [Token(kind, inner[0].text, "", written if is_string else inner[0].written)]
    is_whole = len(inner) == 1 and (not is_string or inner[0].text in _CONSTANTS)
    if is_whole or re.fullmatch(r"PATH LINES|\w+(?: , \w+)+", outline(inner) * (not is_string)):
        return inner
    return [Token("value" if is_string else "code", written, "", written)]


def _word(written: str, starts_sentence: bool) -> Token:
    text = written.removesuffix("()")
    if text in _CONSTANTS:
        return Token("value", text, "", text)
    if "::" not in text and (text.endswith((".py", ".pyi")) or "/" in text):
        return Token("path", text, "", text)
    is_marked = re.search(r"[_.:]|.[A-Z]", text) or (text[0].isupper() and not starts_sentence)
    if (is_marked and "-" not in text and text not in _ABBREVIATIONS) or text != written:
        return Token("name", text, "", text)
    return Token("word", text, _respelled(_LONG.get(text.lower(), text.lower())), text)


def _respelled(word: str) -> str:
    for known in () if _REAL_WORDS.fullmatch(word) else _SPELLED:
        is_slip = sorted(known) == sorted(word) or len(known) > 5
        if is_slip and word[0] == known[0] and OSA.distance(known, word) == 1:
            return known
    return word


def says(found: Tokens, wanted: frozenset[str] | set[str]) -> bool:
    return any(each.word in wanted for each in found)


def outline(found: Tokens) -> str:
    """Return the words, with the kind in place of each piece of code, for a pattern to search."""
    return " ".join(each.word or each.kind.upper() for each in found)


def cut(found: Tokens, pattern: str | re.Pattern[str]) -> tuple[Tokens, Tokens, Tokens]:
    """Like `str.partition`, at the first match of a pattern in the outline."""
    said = outline(found)
    match = re.search(pattern, said)
    start, end = (len(said[:at].split()) for at in (match.span() if match else (len(said),) * 2))
    return found[:start], found[start:end], found[end:]


def changes_behaviour(found: Tokens) -> bool:
    """Whether one of the words for it is a verb here, which it is not in "the log"."""
    return any(
        each.word in BEHAVIOURS and word_at(found, at - 1) not in DETERMINERS
        for at, each in enumerate(found)
    )


def word_at(found: Tokens, index: int) -> str:
    """Return one word of the outline, or "" past either end."""
    return outline(found[index : index + 1]) if index >= 0 else ""
