"""What code checks in a replacement. A small verifier approves anything, so these decide.

Each guard here is certain enough to refuse a reply. What is only a doubt is in `kinds`.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator

from surehand.jobs.repair import lexicon, prose
from surehand.jobs.repair.change import Change, listing, missing, nearest
from surehand.jobs.repair.cleaning import chatter_in
from surehand.jobs.repair.defects import MOST_CHARACTERS, Defect
from surehand.jobs.repair.kinds import code_fault
from surehand.workspace.outcome import Check

WHOLE = "is a whole, changed text"
FITS = "fits the kind of defect"

_PLACEHOLDER = re.compile(
    r"\[[^\]\n]*\](?![(\[:])|<[^>\n]+>|\{[^}\n]*\}|\.\.\.|…|_{3,}|\b(?:TODO|TBD|FIXME|XXX+)\b"
    r"|(?i:lorem ipsum|\brest of the\b|\b(?:remains? )?unchanged\b|\bsame as (?:above|before)\b)"
)
_CODE_PLACEHOLDER = re.compile(r"\.\.\.|…|\b(?:TODO|FIXME|NotImplementedError|pass)\b|(?i:rest of)")
_UNSEEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\u200b-\u200f\u202a-\u202e\ud800-\udfff\ufffd]")
_MAY_DROP_FACTS = (Defect.UNSUPPORTED, Defect.VIOLATION)
_MAY_JOIN_SENTENCES = (Defect.REDUNDANCY, Defect.AWKWARD)
_ROOM_TO_GROW = 12  # words, beyond doubling
_MOST_ADDED_SENTENCES = 2


def checks(change: Change) -> Iterator[Check]:
    """Each guard in turn, up to the first that fails."""
    last = (FITS, code_fault) if change.draft.is_code else ("keeps negations", _negation)
    for name, guard in (*_GUARDS, last):
        fault = guard(change)
        yield Check(name, not fault, fault or "")
        if fault:
            return


def _whole(change: Change) -> str | None:
    if not change.after.strip():
        return "The reply is empty."
    if len(change.after) > MOST_CHARACTERS:
        return f"The reply is over the limit of {MOST_CHARACTERS:,} characters."
    return "The text came back unchanged." if change.after == change.before else None


def _only_text(change: Change) -> str | None:
    if chatter := chatter_in(change.after, change.before):
        return f"The reply holds {listing(chatter)}, which is no part of the text."
    for pattern in (_CODE_PLACEHOLDER if change.draft.is_code else _PLACEHOLDER, _UNSEEN):
        if new := Counter(pattern.findall(change.after)) - Counter(pattern.findall(change.before)):
            return f"The reply holds the placeholder {listing(ascii(each)[1:-1] for each in new)}."
    if coarse := lexicon.COARSE.intersection(change.gained(change.before)):
        return f"The reply brings in the rude word {listing(sorted(coarse))}."
    return None


def _evidence_gone(change: Change) -> str | None:
    before, after = prose.unquoted(change.before), prose.unquoted(change.after)
    if re.sub(r"[`*\s]", "", before) == re.sub(r"[`*\s]", "", after):
        return "Only quotes, emphasis or spacing changed."
    evidence = prose.unquoted(change.diagnosis.evidence)
    if change.defect != Defect.OMISSION and after.count(evidence) >= before.count(evidence):
        return "The evidence is there as often as before."
    return None


def _facts_kept(change: Change) -> str | None:
    before, after = prose.facts(change.before), prose.facts(change.after)
    droppable: Counter[str] = Counter()
    if change.defect in _MAY_DROP_FACTS or change.draft.is_code:
        droppable.update(prose.facts(change.diagnosis.evidence))
    elif change.defect == Defect.REDUNDANCY:
        droppable.update(fact for fact in prose.facts(change.old) if fact in after)
    # A name that moves to the start of a sentence, or away from it, is still there.
    lost = [
        fact
        for fact in Counter(before) - Counter(after) - droppable
        if not fact.isalpha() or _count(fact, change.after) < _count(fact, change.before)
    ]
    if lost:
        return f"The reply changes or drops {listing(lost)}."
    known = f"{change.before}\n\n{change.grounds}"
    known_facts = {
        *prose.facts(known),
        *(fact for fact in after if fact.isalpha() and _count(fact, known)),
    }
    if invented := [fact for fact in after if fact not in known_facts]:
        return f"The reply brings in {listing(invented)} from nowhere."
    return None


def _local(change: Change) -> str | None:
    old, new = change.old_sentences, change.new_sentences
    if change.defect == Defect.OMISSION:
        if len(old) > 1 or len(new) - len(old) > _MOST_ADDED_SENTENCES:
            return "The reply does more than add what was missing."
        return None
    allowed = 3 if change.draft.is_code else int(change.defect in _MAY_JOIN_SENTENCES)
    if len(change.bystanders) > allowed or len(change.bystanders) == len(old):
        where = f": {listing(change.bystanders[:1])}" if change.bystanders else ""
        return f"The reply rewrites text beyond the defect{where}."
    if len(change.new.split()) > 2 * len(change.old.split()) + _ROOM_TO_GROW:
        return "The reply adds far more than the defect calls for."
    if new and not change.draft.is_code:
        if set(_markup(change.old)) != set(_markup(change.new)):
            return "The reply changes a heading, a list or other markup."
        if change.old.rstrip("\"')*_")[-1:] in ".!?" and change.new[-1].isalnum():
            return "The reply stops in mid-sentence."
    return None


def _negation(change: Change) -> str | None:
    """Refuse a statement that the reply turns into its opposite."""

    def count(text: str) -> int:
        return prose.logic(text).count("not")

    if change.defect == Defect.OMISSION:
        added = (each for each in change.new_sentences if missing(each, change.before))
        is_turned = any(
            bool(count(each)) != bool(count(f"{_basis(each, change)} {change.old}"))
            for each in added
        )
    elif change.defect == Defect.REDUNDANCY:
        twins = ((each, nearest(each, change.after)) for each in change.old_sentences)
        is_turned = any(
            bool(count(one)) != bool(count(twin)) and _has_the_same_words(one, twin)
            for one, twin in twins
        )
    else:
        # A negation may go along with the claim that it belongs to.
        may_drop = not change.new or (change.defect in _MAY_DROP_FACTS and change.lost("not"))
        old, new = count(change.old), count(change.new)
        is_turned = new > old or (new < old and not may_drop)
    return "The reply drops or adds a negation." if is_turned else None


def _basis(sentence: str, change: Change) -> str:
    return nearest(" ".join(missing(sentence, change.before)), change.grounds)


def _has_the_same_words(sentence: str, twin: str) -> bool:
    return all(word in lexicon.LOGIC for word in missing(sentence, twin))


def _markup(text: str) -> list[str]:
    return [each.strip() for each in prose.MARKER.findall(text)] + re.findall(r"\*\*|\||\]\(", text)


def _count(word: str, text: str) -> int:
    return len(re.findall(rf"\b{re.escape(word)}\b", text, re.IGNORECASE))


_GUARDS: tuple[tuple[str, Callable[[Change], str | None]], ...] = (
    (WHOLE, _whole),
    ("has no chatter or placeholder", _only_text),
    ("changes the evidence", _evidence_gone),
    ("keeps numbers, names, links and code", _facts_kept),
    ("stays near the defect", _local),
)
