"""Clauses that ask for no more than a refactoring does, such as "and fix the imports"."""

from __future__ import annotations

import re

from surehand.jobs.do.english import vocabulary as v
from surehand.jobs.do.english.tokens import Tokens, changes_behaviour, cut, outline, says, word_at
from surehand.jobs.do.memory import Memory
from surehand.jobs.do.names import file_of
from surehand.jobs.do.routing import Route
from surehand.jobs.do.sequence import targets_of

_VERIFY = re.compile(
    r"\b(?:re)?run(?:ning)? (?:\w+ ){0,2}(?:tests|suite)\b|"
    r"^without breaking (?:\w+ )?tests|"
    r"\b(?:tests|suite|pytest)(?: \w+){0,2} "
    r"(?:pass|passes|passing|green)\b(?! (?:ASSIGNMENT|VALUE|NAME))"
)
_ALIAS = re.compile(
    r"\b(?:alias|re-?exports?|shim|backwards?|backwards?-compat\w*|importable)\b|"
    r"^without breaking .*\bimports?\b|^keep importing|"
    r"\b(?:keep|leave) (?:the )?(?:old \w+|that(?: import)?|NAME) (?:working|around|available)"
)
_STILL_WORKS = re.compile(r"\b(?:keep|continue|still|go on)\b.*\bwork(?:s|ing)?\b")
_OLD_NAME = re.compile(
    r"\b(?:old|existing|current|that|those|their) (?:name|import|path)|^importing|import path"
)
_HANDS_OFF = re.compile(
    r"\b(?:not|no need|without|nothing else)\b.*"
    r"\b(?:chang|touch|modif|alter|updat|affect|break|edit)|"
    r"\b(?:just the signature|only the|as before|identical|unchanged)\b"
)
_SPARES_USERS = re.compile(
    r"^(?:leave|do not (?:touch|change|update|edit|modify)) (?:\w+ ){0,3}(?:tests|call(?:er)?s)\b"
)
_SOMETHING_NEW = re.compile(
    r"\b(?:an?|another)\b(?! few| couple| bit)|\b(?:new|more) (?:tests?|cases?)\b"
)
_ABOUT_THE_CODE = re.compile(
    r"(?:change|make|update|modify|refactor|have|fix) (?:it|NAME)\b(?! everyw| across)"
)
_CUES = {
    "rename": v.RENAMES | v.CHANGES,
    "move": v.MOVES,
    "delete": v.DELETES,
    "inline": v.INLINES,
    "signature": v.ADDS,
}
_LEFT_OVER = v.words("original originals ones empty emptied unneeded then-unneeded gone afterwards")
_IDLE = v.FILLER | v.words("throughout across signature get")


def asks_to_verify(words: Tokens) -> bool:
    return _VERIFY.search(outline(words)) is not None


def asks_for_alias(memory: Memory, words: Tokens) -> bool:
    said = outline(words)
    is_old = _OLD_NAME.search(said) or re.search(
        r"old name|import path|\bstill (?:do|import)", outline(memory.remarks)
    )
    is_asked = _ALIAS.search(said) or (is_old and _STILL_WORKS.search(said))
    return bool(is_asked) and not says(words, v.NEGATIONS | v.DELETES | {"no"})


def repeats(memory: Memory, step: Route, words: Tokens) -> bool:
    """Whether it asks for the step again, or for a part of it, as "delete the old file" does."""
    targets, cues = targets_of(step), _CUES.get(step.job, frozenset())
    if step.job == "extract":
        return words[0].word == "call" and not _SOMETHING_NEW.search(outline(words))
    spare = _IDLE | v.USERS - {"test", "tests"}
    if "remove" in step.arguments:
        cues = v.DELETES | {"take"}
    elif step.job in ("move", "inline") and says(words, v.DELETES | {"gone"}):
        cues, spare = v.DELETES | {"gone"}, spare | _LEFT_OVER
        spare -= v.FILES if "::" in targets[0] else set()
    homes = {*map(file_of, targets)} if says(words, {"from"}) else set()
    is_all = all(each.word in spare | cues or homes & {*memory.places(each)} for each in words)
    return memory.topic == targets and says(words, cues) and is_all


def announces(memory: Memory, step: Route, words: Tokens) -> bool:
    """Whether it asks for the step that follows, but leaves out the new name or the place."""
    cues, targets = _CUES.get(step.job, frozenset()), targets_of(step)
    named = {*targets, *map(file_of, targets)}
    spare = _IDLE | cues | v.words("better clearer more descriptive")
    is_all = all(each.word in spare or named & {*memory.meanings(each)} for each in words)
    return step.job in ("rename", "move") and says(words, cues) and is_all


def leaves_alone(steps: list[Route], words: Tokens) -> bool:
    """Whether it only says what need not change, or what must not and will not."""
    said = outline(words)
    if _SPARES_USERS.search(said) and any(map(_edits_users, steps)):
        return False
    if re.search(r"\banything(?! else)|^keep \w+ in\b(?!.* (?:order|sync|same))", said):
        return False
    is_waived = re.search(r"\b(?:not have|not need|no need) to\b|need not", said) is not None
    is_kept = says(words, v.KEEPS) or _HANDS_OFF.search(said) is not None
    return is_waived or (is_kept and not _asks_more(words) and not _SOMETHING_NEW.search(said))


def _edits_users(step: Route) -> bool:
    given = step.arguments
    if step.job != "signature":
        return step.job in ("rename", "move", "inline")
    is_optional = all("=" in each for each in given.get("add", ()))
    return "passIn" not in given and not (is_optional and given.keys() <= {"target", "add"})


def only_follows(memory: Memory, words: Tokens) -> bool:
    """Whether it only asks that the users of what changes should follow."""
    said = outline(words)
    if _asks_more(words) or _SOMETHING_NEW.search(said) or _ABOUT_THE_CODE.match(said):
        return False
    if not all(memory.is_name(each) for each in words if each.is_code):
        return False
    if re.match(r"(?:add|remove|drop) (?:\w+ ){0,2}imports\b|include (?:any|the) tests", said):
        return True
    # The verb of a wish comes after its "should".
    wished = cut(words, rf"\b{v.any_of(v.MODALS)}\b")[2]
    rest = wished if wished and words[0].word not in v.VERBS else words
    verbs = (each.word for each in rest if each.word not in v.FILLER - v.PRONOUNS | {"not"})
    verb = rest[0].word if rest[0].word in v.FOLLOWS - v.GRAMMAR else next(verbs, "")
    users = v.USERS | v.words("updating updated breaks nothing works merging")
    nouns = words[1:] if words[0].word in ("use", "call") else words
    is_about_users = says(nouns, users) or any(e.is_code or memory.places(e) for e in words[1:])
    is_bare = all(each.word in _IDLE | v.FOLLOWS | v.USERS | {"take", "care"} for each in words)
    return is_bare or (is_about_users and (verb in v.FOLLOWS | v.USERS or words[0].word == "have"))


def _asks_more(words: Tokens) -> bool:
    harmless = v.FILLER | v.FOLLOWS | v.USERS | v.KEEPS | v.PURPOSES
    for at, each in enumerate(words):
        if each.kind in ("value", "assignment"):
            return True
        if word_at(words, at - 1) == "to" and each.is_plain and each.word not in harmless:
            return True
    return changes_behaviour(words) or says(words, {"if", "unless", "when"})
