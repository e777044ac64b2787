"""From words such as "the slugify helper in utils" to the targets that they mean.

Each name, path and value among the words must be accounted for. Other English is passed over only
where it can do no more than describe, as in "the confusingly named function f".
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import groupby

from surehand.jobs.do.descriptions import described
from surehand.jobs.do.english import vocabulary as v
from surehand.jobs.do.english.tokens import Token, Tokens, cut, outline, says, tokens, word_at
from surehand.jobs.do.memory import KINDS, Memory, labels
from surehand.jobs.do.names import file_of, is_under

_LISTS = v.words(", and with ( )")
_MOST_ADJECTIVES = 3
# Where a tail such as "and all its callers" begins.
_REACH = re.compile(
    r" (?:for (?:consistency|clarity|readability|symmetry|better|now|good)|"
    r"across|throughout|everywhere|wherever|anywhere|including|"
    r"(?:in|and|,|\(|at|with|from|as well as)"
    rf"(?: {v.any_of(v.GRAMMAR - v.TOWARDS - {'(', ')'} | v.words('in whole entire other rest'))})*"
    rf" {v.any_of(v.USERS | {'definition', 'signature'})})\b"
)


def find(
    memory: Memory, words: Tokens, spare: frozenset[str] = frozenset(), *, is_file: bool = False
) -> list[str]:
    """Return the targets, or none. `spare` are the words that the job itself accounts for."""
    if words[1:] and words[0].word in spare & v.VERBS:
        words = words[1:]
    if outline(words).count("( PATH )") > 1:  # each name has its own file
        entries = [words[at - 2 : at + 2] for at, each in enumerate(words) if each.kind == "path"]
        parts = [find(memory, each) for each in entries]
        return [each for part in parts for each in part] if all(parts) else []
    words, _, excepted = cut(words, r"(?<=everything) (?:except|but)\b(?: for)?")
    if excepted:
        left, _, place = cut(excepted, r" (?=(?:in|from) )")
        every, but = _Search(memory, spare).run([*words, *place], whole=False), find(memory, left)
        return [each for each in every if but and each not in but]
    return _Search(memory, spare, is_file).run(_without_reach(memory, _turned(words)))


@dataclass
class _Search:
    memory: Memory
    spare: frozenset[str]
    is_file: bool = False  # a word that is both a module and a definition means the module
    files: list[str] = field(default_factory=list)
    owner: str | None = None
    is_loose: bool = False  # the place was described, as in "the lorem ipsum generator"

    def run(self, words: Tokens, *, whole: bool = True) -> list[str]:
        """With `whole`, everything in a file is that file."""
        if any(self._asks_more(words, at) for at in range(len(words))):
            return []
        first, *zones = self._zones(words)
        if not all(self._narrow(each) for each in reversed(zones)):
            return []
        head = _without_description(_without_relative(first))
        if whole and len(self.files) == 1 and says(head, {"everything", "contents"}):
            return self.files
        kinds = {kind for kind, said in KINDS.items() if says(head, said - self.spare)}
        items = (item for is_link, item in groupby(head, lambda e: e.word in _LISTS) if not is_link)
        named = [self._item([*each]) for each in items]
        found = [target for each in named for target in each or ()]
        if found and None not in named:
            return [*dict.fromkeys([*self.memory.topic * (head[0].word in ("it", "them")), *found])]
        return [] if found else self._unnamed(head, kinds)

    def _is_free(self, token: Token) -> bool:
        return token.is_code or token.word not in v.FILLER | self.spare

    def _asks_more(self, words: Tokens, at: int) -> bool:
        """Whether a word limits the request, or asks for something that the job does not do."""
        word, before = words[at].word, word_at(words, at - 1)
        is_verb = before == "to" and words[at].is_plain and word not in v.FILLER
        is_limit = word in v.CONDITIONS | v.NEGATIONS | {"no"}
        is_named = self.memory.is_name(words[at]) and not is_limit
        return (
            word not in self.spare
            and not is_named
            and (is_limit or is_verb or word in v.BEHAVIOURS)
        )

    def _zones(self, words: Tokens) -> list[list[Token]]:
        """Cut at each preposition. The first zone holds the subject, and the rest say where."""
        zones, joints = [list[Token]()], list[str]()
        for at, each in enumerate(words):
            if each.word in v.INSIDE | v.TOWARDS or outline(words[at : at + 2]) == "( PATH":
                zones.append([])
                joints.append("from" if word_at(words, at - 1) == "out" else each.word)
            else:
                zones[-1].append(each)
        # "The name of f" is about f. "Move out of x.py" is not about the file.
        leads_on = v.INSIDE | v.TOWARDS if self.spare >= v.PARAMETERS else ("of", "out", "off")
        telling = (v.PRONOUNS | v.KINDS | {"everything", "one"}) - self.spare
        for joint in joints:
            own = [each.word for each in zones[0]]
            is_name = len(own) == 1 and own[0] not in v.GRAMMAR | self.spare
            if joint not in leads_on or is_name or says(zones[0], telling):
                break
            if any(map(self._is_free, zones[0])):
                break
            del zones[0]
        return zones

    def _narrow(self, zone: Tokens) -> bool:
        """Take in "in utils" or "of Invoice". Return False for something that is not there."""
        memory, places, zone = self.memory, list[str](), _without_relative(zone)
        for at, token in enumerate(zone):
            if not (self._is_free(token) or (len(zone) == 1 and token.word in v.KINDS)):
                continue
            meant = memory.meanings(token, self.files, self.owner, labels(zone, at))
            owners = [each for each in meant if memory.names.node(each)]
            here = memory.places(_with_next(zone, at)) or memory.places(token)
            if len(owners) == 1 and (token.is_code or not here):
                self.owner = owners[0]
            elif here:
                places += here
            elif not owners and self._is_free(token):
                is_description = says(zone[:at], v.DETERMINERS - v.ARTICLES)
                if (token.is_code and not token.text.isupper()) or not is_description:
                    return False
                self.is_loose = True
        self.files = [each for each in places if is_under(each, self.files)] or places or self.files
        return True

    def _item(self, words: Tokens) -> list[str] | None:
        """Return what one entry of a list names. None means something that is not known."""
        every, parts = range(len(words)), v.PARTS - self.spare
        free = [at for at in every if self._is_free(words[at])]
        marked = [at for at in free if words[at].is_code]
        labelled = [at for at in reversed(every) if words[at].is_plain and labels(words, at)]
        is_lone = len(words) == 1 and (self.owner or words[0].word not in v.GRAMMAR | parts)
        for at in marked[-1:] or [*labelled, *free[-1:], *[0] * bool(is_lone)]:
            others = [*words[:at], *words[at + 1 :]]
            adjectives = [each for each in free if each < at and each not in marked]
            is_described = not adjectives or (
                len(adjectives) <= _MOST_ADJECTIVES
                and not says(words[: adjectives[-1]], v.ARTICLES)
            )
            is_part = words[at].word in parts and not self.owner and at not in labelled
            if at + 1 in free or says(others, parts) or is_part or not is_described:
                continue
            if says(words[at:], v.ARTICLES) and free[-1:] > [at]:
                continue  # as in "f as a frozen dataclass"
            if found := self._meant(
                words, at, marked[:-1], may_be_slip=bool(marked) or free == [at]
            ):
                return found
        return None if free or says(words, parts) else []

    def _meant(self, words: Tokens, at: int, outer: list[int], *, may_be_slip: bool) -> list[str]:
        memory, token = self.memory, words[at]
        kinds = labels(words, at) | ({"file"} if self.is_file else set())
        owners = [
            self.owner,
            *(t for each in outer for t in memory.meanings(words[each], self.files)),
        ]
        found = memory.meanings(token, self.files, owners[-1], kinds)
        if self.is_loose and not found:
            found = memory.meanings(token, (), owners[-1], kinds)
        if at and not found:
            found = memory.places(_with_next(words, at - 1))
        if not found and may_be_slip and (meant := memory.names.closest(token.text)):
            found = memory.meanings(token._replace(text=meant), self.files, owners[-1], kinds)
            memory.corrections |= {token.text: meant} if found and meant != token.text else {}
        if len(found) > 1:  # the job itself asks which definition is meant
            return [token.text] * (token.is_code and all("::" in each for each in found))
        return found

    def _unnamed(self, head: Tokens, kinds: set[str]) -> list[str]:
        memory, free = self.memory, [each for each in head if self._is_free(each)]
        if free[1:] or any(each.is_code for each in free) or says(head, v.PARTS - self.spare):
            return []
        if "parameter" in kinds and self.owner:
            unused = memory.names.unused_parameters(self.owner) * says(head, {"unused", "dead"})
            return [f"{self.owner}.{each}" for each in unused if len(unused) == 1 and not free]
        topic = free[0].word.removesuffix("-related") if free else ""
        is_pronoun = says(head, v.PRONOUNS - {"both"})
        found = [] if is_pronoun else described(memory.names, head, kinds, self.files, topic)
        is_plain = not free or (kinds and topic.endswith("ed"))  # as in "the combined module"
        is_plain = is_plain or (is_pronoun and [*map(memory.names.kind, memory.topic)] == ["local"])
        return found or [e for e in memory.recalled(head, kinds) if is_plain and self._holds(e)]

    def _holds(self, target: str) -> bool:
        is_in_files = not self.files or is_under(file_of(target), self.files)
        return is_in_files and target.startswith(self.owner or "")


def _without_reach(memory: Memory, words: Tokens) -> Tokens:
    """Leave out "across the repo" and the like, but not a place that the clause began with."""
    main, marker, place = cut(words, r" , (?:in|inside|within|on) (?!.* , )")
    kept = cut(main, _REACH)[0]
    tail = main[len(kept) :]
    is_limit = says(tail, v.CONDITIONS - {"only"}) or word_at(tail, len(tail) - 1) == "only"
    is_more = says(tail, v.BEHAVIOURS | v.ARTICLES) or not all(
        memory.is_name(each) for each in tail if each.is_code
    )
    return words if is_limit or is_more else [*kept, *marker, *place]


def _with_next(words: Tokens, at: int) -> Token:
    """Return "debug dump" as `debug_dump`."""
    return words[at]._replace(text=f"{words[at].text}_{word_at(words, at + 1)}")


def _turned(words: Tokens) -> Tokens:
    """Return "f's parameter" as "parameter of f"."""
    owner, mark, rest = cut(words, r" 's(?!\S)")
    thing = cut(rest, rf"(?<!\S){v.any_of(v.INSIDE)}(?!\S)")[0]
    return [*owner[:-1], *thing, *tokens("of"), *owner[-1:], *rest[len(thing) :]] if mark else words


def _without_description(words: Tokens) -> Tokens:
    """Return "the date code, namely a and b" as "a and b"."""
    about, _, listed = cut(words, r" (?:, )?(?:namely|:|\() (?=NAME)")
    is_named = any(each.is_code for each in about) or says(about, v.PARTS)
    return listed if listed and not is_named else words


def _without_relative(words: Tokens) -> Tokens:
    """Leave out "that it reads" after a name."""
    name = cut(words, r"\b(?:NAME|PATH)\b")[2]
    relative = cut(name, rf"\b{v.any_of(v.RELATIVES | {'it'})}\b.*")[1]
    is_idle = not says(relative, v.ARTICLES) and "ASSIGNMENT" not in outline(relative)
    return words[: len(words) - len(relative)] if is_idle else words
