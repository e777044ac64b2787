"""What a repair of each kind may do to the words.

A weak model names defects that are not there, and then "repairs" them. So each rule asks for a
sign of the defect that code can see, and allows only the edit that this kind calls for.
These rules compare words, and a good paraphrase breaks them too. So in prose a broken rule is a
doubt to put to the user, and no refusal.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from surehand.jobs.repair import lexicon, prose
from surehand.jobs.repair.change import Change, listing, missing, nearest
from surehand.jobs.repair.defects import Defect
from surehand.jobs.repair.roles import swapped_role

_PROHIBITION = re.compile(r"\b(?:not|no|never|avoid|without|omit|leave out|remove)\b|n't", re.I)
_LENGTH_LIMIT = re.compile(
    r"\b(?:at most|no more than|under|within|up to|maximum of) (\d+) (word|sentence|character)",
    re.I,
)
_SHOUTING = re.compile(r"!|\?\?|\b[A-Z]{2,}(?: [A-Z]{2,})+\b|[\U0001f300-\U0001faff]|[:;]-?[)D]")
_CODE_TOKEN = re.compile(r"\"[^\"\n]*\"|'[^'\n]*'|\w+|[-+*/%<>=!&|^~]+")
_STRUCTURE = {"if", "elif", "else", "return", "bool", "="}
_NEEDLESS = {*_STRUCTURE, "True", "False", "==", "pass"}  # as in `if done == True`


def doubt(change: Change) -> str | None:
    """Say what a person should look at in a repair of prose, if anything."""
    return _RULES[change.defect](change)


def _redundancy(change: Change) -> str | None:
    if len(change.after) >= len(change.before):
        return "The reply is no shorter."
    if fault := _adds(change.gained()):
        return fault
    for sentence in change.old_sentences:
        twin = nearest(sentence, change.after)
        if lost := missing(sentence, twin):
            return f"The reply drops {listing(lost)}, which the text does not say twice."
        if swapped_role(sentence, twin):
            return "The reply drops a statement that has the same words in other roles."
        if change.diagnosis.by != "user" and _in_other_entries(change.before, sentence, twin):
            return "The two statements are in different entries, so each may be needed."
        if not _in_order(prose.facts(sentence), prose.facts(twin)):
            return "The reply drops a statement whose facts no other one has."
    return None


def _in_other_entries(text: str, sentence: str, twin: str) -> bool:
    both = (sentence, prose.squeezed(twin))
    spans = prose.sentence_spans(text)
    places = [start for start, end in spans if prose.squeezed(text[start:end]) in both]
    return len(places) > 1 and all(prose.stand_apart(text, *pair) for pair in pairwise(places))


def _tone(change: Change) -> str | None:
    before, after = _charge(change.old), _charge(change.new)
    if after > before or (after == before and change.diagnosis.by != "user"):
        return "Code sees no rude, slangy or loud wording that the reply takes out."
    # "you idiot" goes as a whole.
    insults = re.findall(r"\b(you) (\w+)[.,!]", change.old.lower())
    spare = lexicon.CHARGED | {you for you, word in insults if word in lexicon.COARSE}
    lost = [word for word in change.lost() if word not in spare]
    return _swaps(lost, change.gained()) or (_turns(change) if change.new else None)


def _rewording(change: Change) -> str | None:
    if not _in_order(prose.facts(change.old), prose.facts(change.new)):
        return "The reply puts the facts in another order, which may change who did what."
    return _swaps(change.lost(), change.gained()) or _turns(change)


def _ambiguity(change: Change) -> str | None:
    def vagueness(text: str) -> int:
        return sum(word in lexicon.VAGUE for word in prose.words(text))

    if vagueness(change.new) >= vagueness(change.old) or not change.gained():
        return "The reply puts nothing definite in the place of a vague word."
    lost = [word for word in change.lost() if word not in lexicon.VAGUE]
    gained = change.gained(f"{change.before} {change.grounds}")
    return _swaps(lost, gained) or _turns(change)


def _omission(change: Change) -> str | None:
    if fault := _swaps(change.lost(), change.gained(f"{change.before} {change.grounds}")):
        return fault
    news = change.gained(change.before)
    if not news:
        return "The reply adds nothing that the text lacked."
    for sentence in change.new_sentences:
        if prose.squeezed(sentence) in prose.squeezed(change.draft.instruction):
            return "The reply copies the instruction into the text."
        if added := missing(sentence, change.before):
            basis = nearest(" ".join(added), change.grounds)
            if _adds(missing(sentence, f"{basis} {change.old}")) and not change.old:
                return "No one sentence of the source says what the reply adds."
    return None


def _unsupported(change: Change) -> str | None:
    if not change.draft.source and change.diagnosis.by != "user":
        return "Without `--source`, code cannot tell what is unsupported."
    if fault := _adds(change.gained(change.draft.source)):
        return fault
    lost = change.lost(change.after)
    unsupported = missing(" ".join(lost), change.grounds)
    if supported := [word for word in lost if word not in unsupported]:
        return f"The reply drops {listing(supported)}, which the source has."
    if not unsupported or (
        not change.new and 2 * len(unsupported) <= len(prose.meaning(change.old))
    ):
        return "The source supports most of what the reply takes out."
    return (
        _turns(change)
        if "not" in prose.logic(f"{change.old} {change.new}") and change.new
        else None
    )


def _violation(change: Change) -> str | None:
    instruction = change.draft.instruction
    if limit := _LENGTH_LIMIT.search(instruction):
        measures: dict[str, Callable[[str], Sequence[str]]] = {
            "word": str.split, "sentence": prose.sentences, "character": str
        }  # fmt: skip
        measure = measures[limit[2].lower()]
        if len(measure(change.after)) <= int(limit[1]) < len(measure(change.before)):
            return _adds(change.gained()) or (_turns(change) if change.new else None)
    banned = " ".join(each for each in prose.sentences(instruction) if _PROHIBITION.search(each))
    lost = change.lost(change.after)
    if len(missing(" ".join(lost), banned)) < len(lost):  # what goes is what was forbidden
        if not change.new:
            return None
        return _adds(change.gained(change.grounds)) or _turns(change)
    if not instruction:
        return "Without `--instruction`, there is nothing to violate."
    return _swaps(change.lost(), change.gained(instruction)) or _turns(change)


def code_fault(change: Change) -> str | None:
    """Behaviour cannot be proved here. But a repair has no need of a new name, value or sign."""
    old, new = _CODE_TOKEN.findall(change.old), _CODE_TOKEN.findall(change.new)
    known = {*old, *_STRUCTURE, *_CODE_TOKEN.findall(change.grounds)}
    if fault := _adds([token for token in new if token not in known]):
        return fault
    inlined = re.findall(r"(\w+) = ", change.old)  # the gate sees whether it is still read
    free = {*_NEEDLESS, *inlined}
    if fault := _drops([each for each in old if each not in {*free, *new}]) if new else None:
        return fault
    if new and ("return" in old) != ("return" in new):
        return "The reply drops or adds a `return`."
    if not new and not set(change.old_sentences) <= set(prose.sentences(change.after, True)):
        return "The reply drops code that is not there twice."
    if not _in_order([each for each in old if each not in free], new):
        return "The reply puts the code in another order, which may change what it does."
    return None


def _drops(words: list[str]) -> str | None:
    return f"The reply drops {listing(words)}." if words else None


def _adds(words: list[str]) -> str | None:
    return f"The reply adds {listing(words)}." if words else None


def _swaps(lost: list[str], gained: list[str]) -> str | None:
    if lost and gained:
        return f"The reply drops {listing(lost)}, and adds {listing(gained)}."
    return _drops(lost) or _adds(gained)


def _turns(change: Change) -> str | None:
    old, new = prose.logic(change.old), prose.logic(change.new)
    if turned := [word for word in (*old, *new) if old.count(word) != new.count(word)]:
        return f"The reply changes what is said: it drops or adds {listing(turned)}."
    if word := swapped_role(change.old, change.new):
        return f"The reply may change who does what: it moves {listing([word])}."
    return None


def _in_order(some: list[str], others: list[str]) -> bool:
    """Whether the facts that both have come in the same order."""
    shared = set(some) & set(others)
    first, second = ([f for f in dict.fromkeys(each) if f in shared] for each in (some, others))
    return first == second


def _charge(text: str) -> int:
    loud = _SHOUTING.findall(prose.masked(text))
    return len(loud) + sum(word in lexicon.CHARGED for word in prose.words(text))


_RULES: dict[Defect, Callable[[Change], str | None]] = {
    Defect.OMISSION: _omission,
    Defect.UNSUPPORTED: _unsupported,
    Defect.VIOLATION: _violation,
    Defect.AWKWARD: _rewording,
    Defect.TONE: _tone,
    Defect.AMBIGUITY: _ambiguity,
    Defect.REDUNDANCY: _redundancy,
}
