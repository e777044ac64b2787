"""Read one clause as refactorings. Its verb says which may be meant, and its names decide.

Each reader takes out what its job adds, such as a new name or a place. What is left must be the
subject.
"""

from __future__ import annotations

from surehand.jobs.do.english import vocabulary as v
from surehand.jobs.do.english.tokens import Token, Tokens, cut, says
from surehand.jobs.do.memory import Memory
from surehand.jobs.do.routing import Route
from surehand.jobs.do.steps import move, rename, signature, simple

# Each reader, with the verbs that an order for it can start with.
_READERS = (
    (simple.extract, v.EXTRACTS | v.CREATES),
    (simple.inline, v.INLINES | v.words("replace use put substitute skip assign fold")),
    (signature.read, v.ADDS | v.ORDERS | v.PASSES | v.CHANGES | v.words("let put move modify")),
    (rename.read, v.RENAMES | v.CHANGES | v.words("mv prefix mark")),
    (move.read, v.MOVES | v.CREATES | v.words("give turn convert change have")),
    (simple.delete, v.DELETES | v.CHANGES | v.words("get take cut throw do modify")),
)
_GOALS = v.TOWARDS | {"as", "becomes"}


def steps_of(memory: Memory, words: Tokens, *, is_order: bool) -> list[Route]:
    parts = [_read(memory, each, is_order) for each in _parallel(words)]
    if parts and all(parts):
        return [step for each in parts for step in each]
    return _read(memory, words, is_order)


def _read(memory: Memory, words: Tokens, is_order: bool) -> list[Route]:
    fitting = (read for read, verbs in _READERS if not is_order or words[0].word in verbs)
    return next((found for read in fitting if (found := read(memory, words))), [])


def _parallel(words: Tokens) -> list[Tokens]:
    """Return "rename a to b and c to d" as two orders, or nothing if it is no such list."""
    main, marker, place = cut(words, r" , (?:in|inside|within) (?!.* (?:to|->) )")
    verb = main[:1] if says(main[:1], v.VERBS) else []
    parts: list[list[Token]] = [[]]
    for each in main[len(verb) :]:
        if each.word in (",", "and") and says(parts[-1][1:-1], _GOALS):
            parts.append([])
        elif parts[-1] or each.word != "and":
            parts[-1].append(each)
    is_list = parts[1:] and all(says(each[1:-1], _GOALS) for each in parts)
    return [[*verb, *each, *marker, *place] for each in parts] if is_list else []
