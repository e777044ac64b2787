"""What each word of a request may stand for in the project. Ranking decides which ones do."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from surehand.jobs.do import vocabulary as v
from surehand.jobs.do.names import Names, file_of, is_under
from surehand.jobs.do.tokens import Token, says
from surehand.workspace.document import is_python
from surehand.workspace.layout import is_test_file

_MOST_NAMESAKES = 4
_COUNTS = {"two": 2, "both": 2, "three": 3, "four": 4, "five": 5}
_ORDINALS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "last": -1}
_KINDS = {"function": v.FUNCTIONS, "class": v.CLASSES, "constant": v.CONSTANTS}
_GROUPS = {
    **dict.fromkeys(("functions", "helpers", "utilities"), "function"),
    **dict.fromkeys(("classes", "exceptions"), "class"),
    "constants": "constant",
    "everything": "",
}


class Link(NamedTuple):
    at: int
    end: int
    targets: tuple[str, ...]  # several only for a description, such as "the two date helpers"
    way: str  # how the words were matched

    @property
    def target(self) -> str:
        return self.targets[0]


def folded(names: Names, words: Sequence[Token]) -> tuple[list[Token], dict[int, tuple[str, ...]]]:
    """Shorten each long list of definitions to its ends, so that it reads like a list of two.

    Also return, by its place, all that the first word of such a list stands for.
    """
    kept, lists, at = list[Token](), {}, 0
    while at < len(words):
        items = [n for n in range(at, _end_of_list(names, words, at)) if words[n].kind == "name"]
        options = [names.meanings(words[n].text) for n in items]
        homes = set.intersection(*({*map(file_of, each)} for each in options)) if items else set()
        options = [[e for e in each if not homes or file_of(e) in homes] for each in options]
        kept.append(words[at])
        if len(items) > 2 and all(len(each) == 1 for each in options):
            lists[len(kept) - 1] = tuple(each[0] for each in options[:-1])
            at = items[-1] - 2  # before the last comma or "and"
        at += 1
    return kept, lists


def _end_of_list(names: Names, words: Sequence[Token], at: int) -> int:
    end = at
    for n in range(at, len(words)):
        if words[n].kind == "name" and any("::" in e for e in names.meanings(words[n].text)):
            if n > at and end == n:
                break
            end = n + 1
            if words[n - 1].word == "and" and n > at:
                break
        elif n == at or words[n].word not in (",", "and"):
            break
    return end


def links_in(names: Names, words: Sequence[Token], common: Set[str]) -> list[Link]:
    """`common` are the English words that are seldom a name."""
    outer = [link for at in range(len(words)) for link in _outer(names, words, at, common)]
    outer = list(_likeliest(outer, words))
    owners = list(dict.fromkeys(each.target for each in outer if names.node(each.target)))
    found = [*outer, *(link for each in owners for link in _inner(names, words, each))]
    files = [each.target for each in outer if "::" not in each.target]
    for at, token in enumerate(words):
        is_labelled = says(words[max(at - 2, 0) : at + 2], v.PARAMETERS | v.LOCALS)
        if token.may_be_name and not any(each.at == at and each.way == "inner" for each in found):
            is_odd = token.word not in common and not any(each.at == at for each in outer)
            if is_labelled or is_odd:
                anywhere = names.inner_targets(token.text, files) or names.inner_targets(token.text)
                found += (Link(at, at + 1, (e,), "stray") for e in anywhere[:_MOST_NAMESAKES])
        if token.word in _GROUPS:
            found += _described(names, words, at, files, outer)
        if token.word in v.FILES and not files:  # as in "rename f, and then its module"
            homes = dict.fromkeys(file_of(each.target) for each in outer if each.way == "code")
            found += (Link(at, at + 1, (each,), "home") for each in homes if each)
    return list({(each.at, each.targets): each for each in reversed(found)}.values())[::-1]


def _outer(names: Names, words: Sequence[Token], at: int, common: Set[str]) -> Iterator[Link]:
    """Yield the files and definitions that a word names, exactly or nearly."""
    token = words[at]
    if not (token.may_be_name or token.kind == "path"):
        return
    if not token.is_code and len(names.defined.get(token.text, ())) > _MOST_NAMESAKES:
        # In a large project a word such as "update" names things in many files.
        files = [p for each in words if each.kind == "path" for p in names.places(each.text)]
        found = names.targets(token.text, files) if files else []
        is_object = says(words[max(at - 1, 0) : at], {"rename", "move", "inline", "delete"})
        found = found or [f"::{token.text}"] * is_object
        yield from (Link(at, at + 1, (each,), "word") for each in found)
        return
    if token.word in common and token.text.istitle():
        if not says(words[at + 1 : at + 2], v.CLASSES | v.GRAMMAR - v.DETERMINERS):
            return  # its capital only starts a sentence, as in "Right now"
    exact = names.meanings(token.text)
    yield from (Link(at, at + 1, (e,), "code" if token.is_code else "word") for e in exact)
    for end in range(at + 1 + bool(exact), min(at + 4, len(words) + 1)):
        if all(each.kind == "word" and each.may_be_name for each in words[at:end]):
            alike = names.alike("".join(each.text for each in words[at:end]))
            for name in (e for e in alike if len(names.defined.get(e, ())) <= _MOST_NAMESAKES):
                way = "joined" if end > at + 1 else "case"
                yield from (Link(at, end, (each,), way) for each in names.meanings(name))
    kinds = {kind for kind, said in _KINDS.items() if says(words[max(at - 4, 0) : at + 4], said)}
    if kinds and not exact and not token.is_code:  # as in "the fax function"
        parts = _with_part(names, token.word)
        parts = [each for each in parts if names.kind(each) in kinds]
        yield from (Link(at, at + 1, (each,), "part") for each in parts if len(parts) == 1)
    if not exact and token.word not in common and (meant := names.closest(token.text)):
        way = "slip" if token.is_code else "slip of a word"
        found = names.places(meant) if token.kind == "path" else names.meanings(meant)
        yield from (Link(at, at + 1, (e,), way) for e in found if not is_test_file(file_of(e)))


def _with_part(names: Names, word: str, files: Sequence[str] = ()) -> list[str]:
    """Return the definitions with this word in their names, unless too many have it."""
    found = [
        (name, path)
        for name in names.with_part(word)
        for path in names.defined[name]
        if not is_test_file(path) and (not files or is_under(path, files))
    ]
    is_few = len({path for _, path in found}) <= _MOST_NAMESAKES
    return [each for name, path in found if is_few for each in names.targets(name, [path])]


def _likeliest(links: list[Link], words: Sequence[Token]) -> Iterator[Link]:
    """Of many namesakes, keep those in a place that is named. Failing that, the job will ask."""
    by_word = defaultdict(list)
    for each in links:
        by_word[each.at].append(each)
    places = [each.target for same in by_word.values() if len(same) == 1 for each in same]
    for at, same in by_word.items():
        if len(same) > _MOST_NAMESAKES:
            is_named = same[0].way == "code" and words[at].kind == "name"
            bare = [same[0]._replace(targets=(f"::{words[at].text}",))] * is_named
            same = [each for each in same if is_under(each.target, places)] or bare
        yield from same[:_MOST_NAMESAKES]


def _inner(names: Names, words: Sequence[Token], owner: str) -> Iterator[Link]:
    """Yield the words that name a function's parameters and locals, or a class's members."""
    for at, token in enumerate(words):
        if token.may_be_name or token.kind == "assignment" or len(token.text) == 1:
            name = token.text.partition("=")[0].partition(":")[0].strip().removeprefix("self.")
            yield from (Link(at, at + 1, (each,), "inner") for each in names.inside(owner, name))
        if token.word in ("unused", "dead") and len(unused := names.unused_parameters(owner)) == 1:
            yield Link(at, at + 1, (f"{owner}.{unused[0]}",), "unused")
        if token.word in _ORDINALS and says(words[at + 1 : at + 2], v.PARAMETERS):
            nth = names.parameters(owner)[_ORDINALS[token.word] :][:1]
            yield from (Link(at, at + 2, (f"{owner}.{each}",), "ordinal") for each in nth)
        if token.word == "(":  # a signature that is written out may lack a parameter
            end = next((n for n in range(at, len(words)) if words[n].word == ")"), at)
            listed = {each.text.partition("=")[0] for each in words[at + 1 : end]} - {",", "self"}
            if listed and listed < (taken := {*names.parameters(owner)}):
                yield from (
                    Link(at, at + 1, (f"{owner}.{e}",), "omitted") for e in sorted(taken - listed)
                )


def _described(
    names: Names, words: Sequence[Token], at: int, files: list[str], others: list[Link]
) -> Iterator[Link]:
    """Yield what "the two date helpers" or "everything in x.py but f" may mean."""
    kind, before = _GROUPS[words[at].word], words[max(at - 3, 0) : at]
    topic = before[-1].word.removesuffix("-related") if before else ""
    groups = {"by topic": _with_part(names, topic, files) or _with_part(names, topic)}
    if not kind or says(before, {"all", *_COUNTS}):
        groups |= {f"of {each}": names.top_level(each) for each in filter(is_python, files)}
    is_partial = says(words[at : at + 5], {"except", "but"})
    spared = {each.target for each in others if is_partial and each.at > at}
    counts = {_COUNTS[each.word] for each in before if each.word in _COUNTS}
    is_error = says([*before, words[at]], {"exception", "exceptions"})
    for way, group in groups.items():
        group = [e for e in group if e not in spared and kind in ("", names.kind(e))]
        group = [e for e in group if not is_error or names.is_exception(e)]
        if len({*map(file_of, group)}) == 1 and counts <= {len(group)} and (kind or is_partial):
            yield Link(at, at + 1, (*group,), way.partition(" ")[0] + " group")
