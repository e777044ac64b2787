"""Read a clause that moves definitions or modules."""

from __future__ import annotations

import re
from collections.abc import Iterator

from surehand.jobs.do.english import vocabulary as v
from surehand.jobs.do.english.tokens import Tokens, cut, outline, says, word_at
from surehand.jobs.do.memory import INNER, Memory
from surehand.jobs.do.names import file_of
from surehand.jobs.do.routing import Route
from surehand.jobs.do.steps.destinations import BESIDE, destination
from surehand.jobs.do.subjects import find

_SPARE = v.MOVES | v.words("better placed more sense right give make turn convert change have")
_SPARE |= v.words("standalone plain free regular normal top level module-level same")
_WITH_NO_VERB = re.compile(
    r"\b(?:be|better(?: off| placed)?|sense) in\b|^have \S+ in\b|like \w+ in a new|be one\b|"
    r"-> PATH|\bout of .* into\b"
)
_OUT_OF_ITS_CLASS = re.compile(
    r"(?:stand-?alone|plain|free|regular|normal) function|(?:top|module)[- ]level|"
    r"out(?:side)? of (?:the )?(?:NAME )?class"
)
_THAT_PLACE = re.compile(r"it|th(?:is|at|e) (?:new )?(?:file|module|package|folder)")


def read(memory: Memory, words: Tokens) -> list[Route]:
    main, _, new = cut(words, r"(?: ,)? (?:as|under the name) (?=(?:NAME|[a-z]+)$)")
    if new and new[0].word not in v.FILLER and not memory.is_name(new[0]):
        return [
            step
            for move in read(memory, main)
            for target in move.arguments["targets"]
            for step in (move, Route("rename", {"target": target, "newName": new[0].text}))
            if len(move.arguments["targets"]) == 1
        ]
    for named, place in (*_halves(memory, words), *_place_first(words)):
        place, _, more = cut(place, r" (?:, )?(?:along|together) with ")
        targets = find(memory, named, _SPARE, is_file=says(words, v.MERGES))
        company = find(memory, more, _SPARE) if more else []
        to = (
            destination(memory, place, targets) if targets and bool(more) == bool(company) else None
        )
        moved = [each for each in (*targets, *company) if to not in (each, file_of(each))]
        if to and moved and INNER.isdisjoint(map(memory.names.kind, moved)):
            return [Route("move", {"targets": moved, "to": to})]
    return _to_the_top_level(memory, words) if _OUT_OF_ITS_CLASS.search(outline(words)) else []


def _halves(memory: Memory, words: Tokens) -> Iterator[tuple[Tokens, Tokens]]:
    """Yield each way to cut the words into what moves and where it goes."""
    if not says(words, v.MOVES) and not _WITH_NO_VERB.search(outline(words)):
        return
    if outline(words[1:]) in ("PATH PATH", "NAME PATH"):  # as `mv` has it
        yield words[1:2], words[2:]
    for at, each in enumerate(words[1:], 1):
        place = cut(words[at + 1 :], r"\b(?:from|out)\b")[0]
        named, before = [*words[:at], *words[at + 1 + len(place) :]], word_at(words, at - 1)
        if each.word == "there" or (
            each.word in v.TOWARDS and _THAT_PLACE.fullmatch(outline(place))
        ):
            yield from ((named, there) for there in _theres(memory) if before not in ("of", "from"))
        elif outline(words[at - 1 : at + 2]) == "it is PATH":
            yield words[: at - 1], place
        elif each.word in v.TOWARDS | {"one"} and before != "next":
            yield named, place
        elif each.word in BESIDE | {"own"} and before not in ("along", "together"):
            yield named, [each, *place]


def _theres(memory: Memory) -> Iterator[Tokens]:
    """Yield the places that "there" can mean, the likeliest first."""
    if memory.created:
        yield memory.created
    for each in reversed(memory.remarks):
        if each.kind == "path" or (each.word not in v.FILLER and memory.places(each)):
            yield [each]


def _place_first(words: Tokens) -> Iterator[tuple[Tokens, Tokens]]:
    """Read "a new dates.py that holds parse_date"."""
    place, _, named = cut(words, r"(?<=PATH)(?: ,)? (?:for|containing|to hold|with|that \w+s) ")
    start = cut(place, r"^(?:\w+ )*?(?=(?:an?|new|create) )")[2]
    if start and any(each.word not in v.FILLER for each in named):
        yield [each for each in named if each.word != "it"], start[start[0].word == "create" :]


def _to_the_top_level(memory: Memory, words: Tokens) -> list[Route]:
    named, _, rest = cut(words, r" (?:an?|to|into|and)\b")
    methods = [each for each in find(memory, named, _SPARE) if "." in each.partition("::")[2]]
    paths = [each for each in rest if each.kind == "path"]
    if not methods or any(e.word not in v.FILLER | _SPARE and e not in paths for e in rest):
        return []
    homes = {destination(memory, paths, methods)} if paths else {*map(file_of, methods)}
    return [Route("move", {"targets": methods, "to": e}) for e in homes if e and len(homes) == 1]
