"""Every single change that a request could mean, by its names alone. Most are absurd."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from surehand.jobs.do import vocabulary as v
from surehand.jobs.do.destinations import destinations
from surehand.jobs.do.linking import Link
from surehand.jobs.do.names import file_of, name_of
from surehand.jobs.do.request import Request
from surehand.jobs.do.tokens import says
from surehand.workspace.document import is_python

# What an act does: its kind, its targets, and its new name, place, order or the like.
Meaning = tuple[str, tuple[str, ...], tuple[str, ...]]

TESTS = "tests"
_REACH = 25  # words, within which two plain words may belong together
_SPELT_VALUES = {
    **dict.fromkeys(("on", "enable", "enabled", "true"), "True"),
    **dict.fromkeys(("off", "disable", "disabled", "false"), "False"),
    **{word: str(n) for n, word in enumerate(("zero", "one", "two", "three", "four", "five"))},
    "none": "None",
}
_NAMING = v.CLASSES_OF_WORDS["rename"] | v.CLASSES_OF_WORDS["change"] | {"->", "instead", "mv"}
_EMPTY = {"string": '""', "str": '""', "list": "[]", "tuple": "()", "dict": "{}"}


@dataclass(frozen=True)
class Act:
    verb: str
    subject: Link
    meaning: Meaning
    at: int  # the word that gives the new name, the place or the like, or else a phrase's start
    way: str = ""
    extras: tuple[tuple[str, int], ...] = ()  # further words that it rests on, each with its role

    @property
    def has_argument(self) -> bool:
        return self.verb not in ("delete", "inline", "references")


def acts_in(request: Request) -> Iterator[Act]:
    for link in request.links:
        kind = request.names.kind(link.target)
        is_one_name = kind not in ("file", "folder") and len(link.targets) == 1
        for verb in ("delete", "inline", "references") if is_one_name else ("delete",):
            for phrase in request.phrases:
                if request.is_sure(link) or abs(phrase.start - link.at) < _REACH:
                    yield Act(verb, link, (verb, link.targets, ()), phrase.start)
        if link.way in ("omitted", "unused", "ordinal"):
            continue
        for each in () if kind in ("parameter", "local") else destinations(request, link):
            extras = () if each.folder_at is None else (("folder", each.folder_at),)
            yield Act("move", link, ("move", link.targets, (each.path,)), each.at, each.way, extras)
        if len(link.targets) == 1:
            yield from _renames(request, link)
            yield from _extractions(request, link)
        if len(link.targets) == 1 and request.names.function(link.target):
            function = link.target + ".__init__" * (kind == "class")
            yield from _additions(request, link, function)
            yield from _passings(request, link, function)
            yield from _orders(request, link, function)
        elif kind == "parameter" and link.way == "stray":
            yield from _passings(request, link, link.target.rpartition(".")[0])


def _new_names(request: Request, subject: Link) -> Iterator[tuple[int, str]]:
    for at, token in enumerate(request.words):
        is_near = token.is_code or request.is_sure(subject) or abs(at - subject.at) < _REACH
        if token.may_be_name and is_near and not subject.at <= at < subject.end:
            if (name := name_of(token.text)) != name_of(subject.target) and name.isidentifier():
                yield at, name


def _renames(request: Request, link: Link) -> Iterator[Act]:
    old, words = name_of(link.target), request.words
    named = list(_new_names(request, link))
    # After "be" an English word says what the code should be like, as in "f should be faster".
    may_be_plain = says(words, _NAMING) or request.names.kind(link.target) in ("parameter", "local")
    found = [
        (at, name, "")
        for at, name in named
        if words[at].is_code
        or request.shape(at - 1) != "be"
        or (may_be_plain and name[-2:] != "ed")
    ]
    for at, name in named:
        if says(words[max(at - 3, 0) : at + 2], {"prefix", "suffix"}) and words[at].is_code:
            found += [(at, name + old, "prefixed"), (at, old + name, "suffixed")]
        if words[at].word in ("private", "underscore", "public"):
            found.append((at, "_" * (name != "public") + old.lstrip("_"), "marked"))
    for at, name, way in (each for each in found if each[1] != old):
        meaning: Meaning = "rename", link.targets, (name,)
        if "::" not in link.target:  # the same thing can be said as a move, and must count once
            path = posixpath.join(posixpath.dirname(link.target), name)
            meaning = "move", link.targets, (path + ".py" * is_python(link.target),)
        yield Act("rename", link, meaning, at, way)


def _extractions(request: Request, link: Link) -> Iterator[Act]:
    path, node = file_of(link.target), request.names.node(link.target)
    for at, token in enumerate(request.words):
        if token.kind == "lines" and is_python(path):
            first, *_, last = map(int, re.findall(r"\d+", token.text) * 2)
            is_inside = node and node.lineno <= first and last <= (node.end_lineno or 0)
            if not is_inside and link.target != path:
                continue
            for name_at, name in _new_names(request, link):
                meaning = "extract", (f"{path}:{first}-{last}",), (name,)
                yield Act("extract", link, meaning, name_at, extras=(("lines", at),))


def _values(request: Request) -> Iterator[tuple[int, str]]:
    """Yield each word that may be a value, with that value as Python writes it."""
    for at, token in enumerate(request.words):
        if token.kind == "value" or token.written[0] in "\"'" or token.text.isupper():
            if token.is_code:
                yield at, token.written
        elif token.kind == "assignment" and "=" in token.text:
            yield at, _assigned(token.text)[1]
        elif token.word in _SPELT_VALUES:
            yield at, _SPELT_VALUES[token.word]
        elif token.word == "empty":
            kinds = (_EMPTY.get(each.word) for each in request.words[at + 1 : at + 2])
            yield at, next(kinds, None) or '""'


def _assigned(text: str) -> tuple[str, str]:
    """Return the name and the value in `name: type = value`."""
    head, _, value = map(str.strip, text.partition("="))
    return head.partition(":")[0].strip(), value.title() if value in ("true", "false") else value


def _additions(request: Request, link: Link, function: str) -> Iterator[Act]:
    words, taken = request.words, request.names.parameters(function)
    named = [(at, *_assigned(e.text)) for at, e in enumerate(words) if e.kind == "assignment"]
    named += ((at, name, "") for at, name in _new_names(request, link))
    implied = {"none": ""}
    implied |= {"flag": "False"} if says(words, {"flag", "boolean", "bool", "switch"}) else {}
    implied |= {"optional": "None"} if says(words, {"optional"}) else {}
    for at, name, default in (each for each in named if each[1] not in taken):
        for way, value in ({"written": default} if default else implied).items():
            yield Act("add", link, ("add", (function,), (name, value)), at, way)
        for value_at, value in () if default else _values(request):
            if value_at not in (at, link.at):
                meaning = "add", (function,), (name, value)
                yield Act("add", link, meaning, at, "told", (("value", value_at),))


def _passings(request: Request, link: Link, function: str) -> Iterator[Act]:
    """The name is empty where it is that of a new parameter, which another act must add."""
    taken = request.names.parameters(function)
    places = [
        (at, TESTS) for at, e in enumerate(request.words) if re.match("(non-)?test|prod", e.word)
    ]
    places += (
        (each.at, file_of(each.target))
        for each in request.links
        if each.way in ("code", "word") and each.target != link.target
    )
    for at, value in _values(request):
        names = [(None, ""), *_parameters(request, function)]
        if request.words[at].kind == "assignment":
            name = _assigned(request.words[at].text)[0]
            names = [(None, name if name in taken else "")]
        for name_at, name in names:
            way = "old" if name else "new"
            named = () if name_at is None else (("name", name_at),)
            yield Act("pass", link, ("pass", (function,), (name, value, "")), at, way, named)
            for place_at, place in places:
                for role, pattern in (("only", place), ("except", f"!{place}")):
                    meaning = "pass", (function,), (name, value, pattern)
                    yield Act("pass", link, meaning, at, way, (*named, (role, place_at)))


def _parameters(request: Request, function: str) -> list[tuple[int, str]]:
    own = {f"{function}.{each}": each for each in request.names.parameters(function)}
    named = (each for each in request.links if each.way in ("inner", "stray"))
    return sorted((each.at, own[each.target]) for each in named if each.target in own)


def _orders(request: Request, link: Link, function: str) -> Iterator[Act]:
    old, named = request.names.parameters(function), _parameters(request, function)
    found: list[tuple[int, int | None, str, list[str]]] = []

    def swapped(one: str, other: str) -> list[str]:
        return [{one: other, other: one}.get(each, each) for each in old]

    for n, (at, name) in enumerate(named):
        rest = [each for each in old if each != name]
        found += [(at, None, "first", [name, *rest]), (at, None, "last", [*rest, name])]
        run = named[n : n + len(old)]
        if sorted(listed := [name for _, name in run]) == sorted(old):
            found.append((at, run[-1][0], "listed", listed))
    for (at, one), (other_at, other) in pairwise(named):
        if one == other:
            continue
        rest = [each for each in old if each != one]
        for way, place in (("before", rest.index(other)), ("after", rest.index(other) + 1)):
            found.append((at, other_at, way, [*rest[:place], one, *rest[place:]]))
        found.append((at, other_at, "swapped", swapped(one, other)))
    for at, token in enumerate(request.words if old[1:] else ()):
        if token.word in v.SWAPS | {"order", "around", "round"}:
            found.append((at, None, "reversed" if old[2:] else "the two", old[::-1]))
        if token.word == "two" and request.shape(at - 1) in ("first", "last"):
            pair = old[:2] if request.shape(at - 1) == "first" else old[-2:]
            found.append((at, None, "the two", swapped(*pair)))
    for at, second, way, order in (each for each in found if each[3] != old):
        extras = () if second is None else ((way, second),)
        yield Act("order", link, ("order", (function,), (*order,)), at, way, extras)
