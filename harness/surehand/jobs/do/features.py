"""What may speak for or against a reading. Each feature is a string, and has a learnt weight.

Many acts share a subject or a phrase, so features come in groups, which are scored once.
"""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from surehand.jobs.do import vocabulary as v
from surehand.jobs.do.acts import Act
from surehand.jobs.do.linking import Link
from surehand.jobs.do.names import file_of, is_under
from surehand.jobs.do.request import Phrase, Request

Group = tuple[str, ...]

_OPENERS = v.LINKS | v.words("please also just now can could you we let 's kindly next finally")
_CUES = {"rename": ("rename", "change"), "move": ("move", "extract"), "add": ("add", "parameter")}
_CUES |= {"extract": ("extract", "move"), "references": ("use", "users")}
_LONGEST_PATH = 4  # words between two others that count as one pattern


@cache
def _classes(word: str) -> tuple[str, ...]:
    return tuple(f"<{name}>" for name, words in v.CLASSES_OF_WORDS.items() if word in words)


@cache
def cues_of(verb: str) -> frozenset[str]:
    """Return the words by which a kind of act is most often asked for."""
    return v.words("->").union(*(v.CLASSES_OF_WORDS[each] for each in _CUES.get(verb, (verb,))))


def _group(prefix: str, *parts: Sequence[str] | Iterator[str]) -> Group:
    return tuple(dict.fromkeys(f"{prefix} {each}" for part in parts for each in part))


def _distance(count: int) -> str:
    size = abs(count)
    return f"{'-' * (count < 0)}{size if size < 4 else 4 if size < 7 else 7 if size < 14 else 14}"


class Features:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._sure = sorted(filter(request.is_sure, request.links))
        # Each group is made once, and then known by its identity.
        for name in ("_subject", "_word", "_phrase", "_between", "_whole", "_reference", "_cued"):
            setattr(self, name, cache(getattr(self, name)))

    def of_act(self, act: Act) -> list[Group]:
        request, verb, link = self._request, act.verb, act.subject
        kind, phrase = request.names.kind(link.target), request.phrase_at[act.at]
        is_inside = request.phrase_at[link.at] == phrase
        verb = "remove" if (verb, kind) == ("delete", "parameter") else verb
        groups = [
            self._whole(verb),
            self._subject(verb, link, is_inside),
            self._subject("any", link, is_inside),
            self._phrase(verb, phrase, is_inside),
            self._reference(verb, link, phrase),
            self._cued(act.verb, phrase),
        ]
        if not act.has_argument:
            return groups
        shape, way = self._kind_of_word(act.at), act.way
        own = [way, f"{kind} {way} {shape}", *self._fit(act)]
        groups += [_group(f"{verb} argument", own), self._word(f"{verb} argument", act.at)]
        groups.append(self._between(verb, link.at, act.at))
        if verb in ("order", "add") or way.startswith("beside"):
            groups.append(self._word(f"{verb} {way}", act.at))
        if verb == "order":
            groups.append(self._phrase(f"order {way}", phrase, True))
        for role, at in act.extras:
            groups += [
                self._word(f"{verb} {role}", at),
                self._between(f"{verb} {role}", act.at, at),
            ]
        return groups

    def of_pair(self, one: Act, other: Act) -> Group:
        phrase_at = self._request.phrase_at
        one, other = sorted((one, other), key=lambda each: (each.at, each.subject.at))
        verbs, first, second = f"{one.verb} {other.verb}", one.subject, other.subject
        is_shared = one.at == other.at
        relation = "same" if first.target == second.target else "unrelated"
        if is_under(first.target, [second.target]) or is_under(second.target, [first.target]):
            relation = "nested" if relation != "same" else relation
        nearness = "word" if is_shared else str(phrase_at[one.at] == phrase_at[other.at])
        found = [
            relation,
            f"{verbs} {relation}",
            f"{relation} {nearness}",
            f"{verbs} {relation} {nearness}",
        ]
        for each in (one, other) if one.verb != other.verb else ():
            found += (f"{relation} {cue}" for cue in self._cued(each.verb, phrase_at[each.at]))
        if first.at != second.at and one.verb == other.verb:
            between = range(min(first.end, second.end), max(first.at, second.at))
            words = (
                self._request.words[at].word for at in between if not self._request.is_name(at)
            )
            found.append(f"{verbs} listed {is_shared} {set(words) <= {',', 'and'}}")
        if is_shared:
            gap = " ".join(self._request.shapes[first.end : second.at][:_LONGEST_PATH])
            found += [f"gap {gap}", f"apart {_distance(second.at - first.at)}"]
        elif first.at != second.at:
            found.append(f"crossed {first.at > second.at} {relation}")
        elif phrase_at[second.at] != phrase_at[other.at]:
            found.append(f"{verbs} carried on")
        return _group("pair", found)

    def of_phrase(self, label: str, phrase: Phrase, acts: Sequence[Act]) -> Group:
        """Return what tells whether a phrase asks for an option, or for more than these acts."""
        request, places = self._request, range(phrase.start, phrase.end)
        used = used_words(acts)
        use = (
            "used"
            if any(each.at in places for each in acts)
            else "named"
            if used & {*places}
            else "spare"
        )
        side = "late" if any(each.at < phrase.start for each in acts) else "early"
        said, opening = list(self._said(phrase)), list(self._opening(phrase))
        targets = {each.subject.target for each in acts}
        spare = [
            f"left {request.shapes[at]}"
            for at in places
            if at not in used and targets.isdisjoint(e.target for e in request.links_at[at])
        ]
        classes = [each for each in (*said, *spare) if "<" in each or each.split()[-1].isupper()]
        verbs = dict.fromkeys(each.verb for each in acts)
        return _group(
            label,
            said,
            opening,
            (f"{use} {each}" for each in ("", side, *spare, *classes)),
            (f"{use} {side} {each}" for each in (*opening, f"size {_distance(len(places))}")),
            (f"{verb} {use} {each}" for verb in verbs for each in ("", *classes)),
        )

    def _kind_of_word(self, at: int) -> str:
        shape = self._request.shapes[at]
        return shape if shape.isupper() or shape.startswith("~") else "common"

    def _fit(self, act: Act) -> Iterator[str]:
        """Yield how well a new name or place suits what gets it."""
        request, (verb, targets, given) = self._request, act.meaning
        if act.verb == "rename":
            old, new = request.words[act.subject.at].text, request.words[act.at].text
            yield f"case {old.isupper()} {old[0].isupper()} {new.isupper()} {new[0].isupper()}"
            yield f"shares {not set(old.lower().split('_')).isdisjoint(new.lower().split('_'))}"
        if verb == "move":
            is_near = posixpath.dirname(given[0]) == posixpath.dirname(file_of(targets[0]))
            yield f"exists {request.names.snapshot.exists(given[0])} near {is_near} {act.way}"
        yield f"times {min(sum(e.text == request.words[act.at].text for e in request.words), 3)}"

    def _cued(self, verb: str, phrase: Phrase) -> Group:
        """Return how near the nearest word is that asks for this kind of act."""
        request = self._request
        cues = cues_of(verb)
        near = [request.phrase_at[at] for at, e in enumerate(request.words) if e.word in cues]
        is_in_sentence = any(each.sentence == phrase.sentence for each in near)
        place = "phrase" if phrase in near else "sentence" if is_in_sentence else str(bool(near))
        return f"{verb} cue {place}", f"any cue {place}"

    def _whole(self, verb: str) -> Group:
        request = self._request
        classes = (each for token in request.words for each in _classes(token.word))
        return _group(f"{verb} request", [""], request.shapes, classes)

    def _subject(self, verb: str, link: Link, is_inside: bool) -> Group:
        request, target = self._request, link.target
        kind, shape = request.names.kind(target), self._kind_of_word(link.at)
        others = [each for each in self._sure if each.at != link.at]
        holders = [e for e in request.links if e.target != target and is_under(target, [e.target])]
        held = [e for e in others if e.target != target and is_under(e.target, [target])]
        rivals = [each for each in request.links_at[link.at] if each != link]
        nearest = min(holders, key=lambda each: abs(each.at - link.at), default=None)
        found = [kind, link.way, f"{link.way} {shape}", f"{kind} {link.way} {shape == 'common'}"]
        found += [f"{kind} holds {request.names.kind(each.target)}" for each in held]
        found += [f"{kind} rival {request.names.kind(e.target)} {e.way}" for e in rivals]
        found += [f"held {bool(rivals)} {nearest and _distance(nearest.at - link.at)}"]
        found += [f"{kind} among {min(len({each.target for each in others} - {target}), 3)}"]
        found += [f"again {any(each.target == target for each in others)}"]
        for step, at in ((-1, link.at - 1), (1, link.end)):
            word = request.words[at].word if request.shape(at) else ""
            found += (f"{kind} {step} {each}" for each in _classes(word))
        around = self._around(link.at, link.end)
        return _group(f"{verb} subject", found, (f"{is_inside} {each}" for each in around))

    def _reference(self, verb: str, link: Link, phrase: Phrase) -> Group:
        """Return what tells whether a phrase is about something that another phrase names."""
        request, home = self._request, self._request.phrase_at[link.at]
        kind = request.names.kind(link.target)
        if home == phrase:
            return _group(f"{verb} {kind} with", self._classes_in(phrase))
        low, high = sorted((link.at, phrase.start))
        passed = {e.target for e in self._sure if low < e.at < high} - {link.target}
        own = {
            request.names.kind(e.target) for e in self._sure if phrase.start <= e.at < phrase.end
        }
        steps = request.phrases.index(phrase) - request.phrases.index(home)
        found = [f"phrases {_distance(steps)}", f"passed {min(len(passed), 2)}"]
        found += [f"sentences {_distance(phrase.sentence - home.sentence)}"]
        found += [f"first {not self._sure or link.at <= self._sure[0].at}"]
        found += (f"{kind} beside {each}" for each in sorted(own))
        found += (f"{kind} as {each}" for each in self._classes_in(phrase))
        shared = _group("any reference", found)
        return shared + _group(
            f"{verb} reference", found, self._classes_in(home), self._opening(home)
        )

    def _word(self, role: str, at: int) -> Group:
        shapes = [f"is {self._kind_of_word(at)}", f"is {self._request.shapes[at]}"]
        sides = (f"{self._kind_of_word(at)} {n} {self._request.shape(at + n)}" for n in (-1, 1))
        return _group(role, shapes, sides, self._around(at, at + 1))

    def _around(self, at: int, end: int) -> Iterator[str]:
        shape, words = self._request.shape, self._request.words
        yield from (f"-1 {shape(at - 1)}", f"-2 {shape(at - 2)} {shape(at - 1)}")
        yield from (f"+1 {shape(end)}", f"+2 {shape(end)} {shape(end + 1)}")
        yield f"amid {shape(at - 1)} {shape(end)}"
        for side, near in (("<", range(at - 3, at)), (">", range(end, end + 3))):
            for place in filter(shape, near):
                yield f"{side} {shape(place)}"
                offset = place - at if place < at else place - end + 1
                yield from (f"{offset} {each}" for each in _classes(words[place].word))

    def _between(self, role: str, one: int, other: int) -> Group:
        request, side = self._request, ">" if other > one else "<"
        gap = range(min(one, other) + 1, max(one, other))
        found = [
            _distance(other - one),
            f"{side} {request.phrase_at[one] == request.phrase_at[other]}",
        ]
        if len(gap) <= _LONGEST_PATH:
            found.append(f"{side} path {' '.join(request.shapes[at] for at in gap)}")
        if len(gap) <= 3 * _LONGEST_PATH:
            found += (f"{side} {request.shapes[at]}" for at in gap)
            found += (f"{side} {each}" for at in gap for each in _classes(request.words[at].word))
        return _group(f"{role} between", found)

    def _phrase(self, verb: str, phrase: Phrase, is_inside: bool) -> Group:
        phrases = self._request.phrases
        sentence = [each for each in phrases if each.sentence == phrase.sentence]
        before = phrases[max(phrases.index(phrase) - 1, 0)]
        return _group(
            f"{verb} phrase",
            self._said(phrase),
            self._opening(phrase),
            (f"{is_inside} {each}" for each in ("", *self._classes_in(phrase))),
            (f"before {each}" for each in self._classes_in(before) if before != phrase),
            (f"sentence {each}" for each in self._opening(sentence[0])),
            [f"ends {self._request.shapes[sentence[-1].end - 1] == '?'}"],
        )

    def _said(self, phrase: Phrase) -> Iterator[str]:
        shapes = self._request.shapes[phrase.start : phrase.end]
        yield from shapes
        yield from map(" ".join, pairwise(shapes))
        yield from self._classes_in(phrase)

    def _classes_in(self, phrase: Phrase) -> Iterator[str]:
        words = self._request.words[phrase.start : phrase.end]
        return (each for token in words for each in _classes(token.word))

    def _opening(self, phrase: Phrase) -> Iterator[str]:
        """Yield the link, and the first word after it, which is an order's verb."""
        request = self._request
        places = range(phrase.start, phrase.end)
        at = next((at for at in places if request.words[at].word not in _OPENERS), phrase.start)
        yield from (f"link {request.shapes[phrase.start]}", f"opens {request.shapes[at]}")
        yield from (f"opens {each}" for each in _classes(request.words[at].word))
        for each in request.words[at + 1 : at + 2]:
            yield from (f"second {name}" for name in _classes(each.word))


def used_words(acts: Sequence[Act]) -> set[int]:
    """Return the places of the words that the acts account for."""
    used = {at for each in acts for at in range(each.subject.at, each.subject.end)}
    used.update(each.at for each in acts if each.has_argument)
    return used | {at for each in acts for _, at in each.extras}


def used_phrases(request: Request, acts: Sequence[Act]) -> set[Phrase]:
    """Return the phrases that ask for the acts, or that hold a word which they account for."""
    return {request.phrase_at[at] for at in (*used_words(acts), *(each.at for each in acts))}
