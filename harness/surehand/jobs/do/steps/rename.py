"""Read a clause that gives something a new name."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from surehand.jobs.do.english import vocabulary as v
from surehand.jobs.do.english.tokens import Token, Tokens, cut, outline, says, tokens, word_at
from surehand.jobs.do.memory import Memory
from surehand.jobs.do.names import name_of
from surehand.jobs.do.routing import Route
from surehand.jobs.do.subjects import find

BEFORE_A_NAME = v.words(
    "to into as with be become becomes it ours that this called named renamed "
    "name like use about was -> : ,"
)
AFTER_A_NAME = v.GRAMMAR - v.DETERMINERS - v.PRONOUNS | v.USERS | {"", "across", "throughout"}
_PRAISE = v.words(
    "better clearer nicer honest accurate descriptive fitting more much read expect describes"
)
_SPARE = v.RENAMES | v.CHANGES | _PRAISE
_SPARE |= v.words("something how mv uses usages occurrences instances mentions")
_NO_NAMES = v.GRAMMAR - v.words("one two three four five up down back out") | {"match"}
_UNLIKELY_NAMES = v.GRAMMAR | v.USERS | v.KINDS | _PRAISE | {"name"}
_SAYS_NAME = re.compile(
    r"\b(?:renam\w+|names?|spell\w*)\b|^call |\b(?:be|is|it|NAME) (?:called|named)"
)
_IS_PRAISED = re.compile(
    r"(?:would (?:be|read|fit)|describes)\b.*"
    r"\b(?:name|better|clearer|fit)\b(?! with| as| in| if| off)"
)
_MARKS = re.compile(
    r"(?:make|mark) .* (?:private|public)(?: by .* underscore)?$|(?:give|prefix) .* underscore"
)


def read(memory: Memory, words: Tokens) -> list[Route]:
    said = outline(words)
    if _MARKS.match(said):
        spare = v.words("make mark give prefix prefixing adding private public underscore leading")
        found, mark = find(memory, words, spare), "_" * ("public" not in said)
        return [_route(each, mark + name_of(each).lstrip("_")) for each in found]
    if not _SAYS_NAME.search(said) and not says(words, v.CHANGES | {"mv", "better", "clearer"}):
        return []
    old, _, new = cut(words, r" (?:to|be|become) (?=\S+ and \S+(?: ,)?(?: respectively)?$)")
    if (
        new
        and (new[0].is_code or _SAYS_NAME.search(said))
        and len(pair := find(memory, old, _SPARE)) == 2
    ):
        return [_route(target, name.text) for target, name in zip(pair, new[:3:2], strict=True)]
    words = _with_old_name_first(words)
    for at in _new_names(memory, words):
        start = at - (word_at(words, at - 1) in BEFORE_A_NAME - v.PRONOUNS)
        rest = [*words[:start], *words[at + 1 :]]
        found = find(memory, rest, _SPARE, is_file=words[at].kind == "path")
        if len(found) == 1 and (step := _renaming(found[0], words[at])):
            return [step]
    return []


def _route(target: str, name: str) -> Route:
    return Route("rename", {"target": target, "newName": name})


def _with_old_name_first(words: Tokens) -> Tokens:
    """Return "it should be b, not a" as "a should be b", and likewise with "instead of"."""
    kept, _, old = cut(
        words, r" (?:, )?(?:and )?(?:not|(?:instead|in place) of|(?:rather )?than) (?=\w+$)"
    )
    if old and says(kept, {"it"}):
        return [old[0] if each.word == "it" else each for each in kept]
    return [*kept, *tokens("of"), *old] if old else words


def _new_names(memory: Memory, words: Tokens) -> Iterator[int]:
    """Yield the place of each word that may be the new name, the likeliest first."""
    said = outline(words)
    says_name = _SAYS_NAME.search(said) is not None
    # Elsewhere an English word says what the code should be like, as in "f should be faster".
    is_recalled = said.endswith(" instead") and says(memory.remarks, {"name"})
    is_implied = re.search(r"->|^change .*\b(?:variable|local) to|^how about", said)
    may_be_plain = says_name or is_recalled or is_implied
    for at, token in reversed([*enumerate(words)]):
        before, after = outline(words[:at]), word_at(words, at + 1)
        is_praised = re.match(_IS_PRAISED, outline(words[at + 1 :]))
        is_announced = word_at(words, at - 1) in BEFORE_A_NAME and not re.search(
            r"[^,] use$", before
        )
        follows_subject = after in AFTER_A_NAME and re.fullmatch(
            r"(?:rename|call|name) (?:the |that |this )?\S+(?: \S+)?", before
        )
        is_taken = token.text in memory.names.defined or memory.places(token)
        is_forced = says_name and word_at(words, at - 1) in ("to", "as", "called", "named")
        if not (is_praised or is_announced or follows_subject):
            continue
        if is_taken and not (is_praised or is_forced):
            continue  # "replace a with b" means the `b` that there is
        is_word = token.word in _NO_NAMES or (
            token.word in _UNLIKELY_NAMES and not is_forced and after != "instead"
        )
        is_plain = may_be_plain and token.is_plain and not is_word
        if token.kind in ("name", "path") or (is_plain and (after in AFTER_A_NAME or is_praised)):
            yield at


def _renaming(target: str, new: Token) -> Route | None:
    """A new name may repeat what stands before the old one. A new folder makes it a move."""
    name, is_path = name_of(new.text), new.kind == "path"
    outer = new.text.removesuffix(".py").removesuffix(name).replace(".", "/").strip("/")
    old = re.sub(r"\.py(?:::|$)|\.", "/", target).strip("/")
    if (is_path and "::" in target) or (name == name_of(target) and not outer):
        return None
    if outer and not f"/{posixpath.dirname(old)}".endswith(f"/{outer}"):
        return Route("move", {"targets": [target], "to": new.text}) if is_path else None
    return _route(target, name)
