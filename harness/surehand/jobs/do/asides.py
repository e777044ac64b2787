"""Which of the clauses that are no step only explain. Any other asks for more than can be done."""

from __future__ import annotations

import re

from surehand.jobs.do.english import vocabulary as v
from surehand.jobs.do.english.clauses import Clause
from surehand.jobs.do.english.tokens import Tokens, changes_behaviour, outline, says
from surehand.jobs.do.memory import Memory
from surehand.jobs.do.names import name_of
from surehand.jobs.do.routing import Route

_PUT_OFF = re.compile(r"\bnot (?:now|yet|in this)|just asking|after all$|opinion|\bwas rejected")
_NEW_BEHAVIOUR = re.compile(
    r"\bthe new \w+ (?<!name )(?!is (?:more|clearer))|no longer needed|from now on"
)
_HEADING = re.compile(r"(?:change|update|modify) (?:the )?\w+(?: function)?$|do not |list |show ")
_SETS_TERMS = v.CONDITIONS - {"only"} | v.words("while should after")


def is_aside(clause: Clause, last: Clause | None, *, is_late: bool) -> bool:
    """Before the first edit, a clause may motivate it. After one, it is apt to ask for more."""
    words = clause.words
    if _PUT_OFF.search(outline(words)) or (words[0].word in _SETS_TERMS and not clause.link):
        return False
    return _comments(clause, last) if is_late else _motivates(clause)


def _motivates(clause: Clause) -> bool:
    words = clause.words
    if clause.mood == "order":
        is_tidying = words[0].word in v.TIDIES and not says(words, {"to", "into"})
        return is_tidying or _HEADING.match(outline(words)) is not None
    is_demand = _is_about_code(words) or (words[0].word in v.BEHAVIOURS and bool(clause.opening))
    return not (clause.mood == "wish" and is_demand and _changes_code(words))


def _comments(clause: Clause, last: Clause | None) -> bool:
    words, said = clause.words, outline(clause.words)
    match clause.mood:
        case "order":
            return False
        case "reason":
            is_result = clause.starts_with("so") or said.startswith("to ")
            gains = says(words, v.ADDS - v.FINITE - {"new"})
            return not (is_result and (gains or _changes_code(words)))
        case "wish":
            asks_less = re.search(r"^i only|\bnot (?:need|want)\b", said) is not None
            is_mild = asks_less or _goes_on(clause, last) or clause.starts_with("so")
            return is_mild and not _is_about_code(words) and not _changes_code(words)
        case "fragment":
            is_idle = all(each.word in v.FILLER | v.USERS | {"included"} for each in words)
            return is_idle or _goes_on(clause, last) or (not clause.link and _has_subject(words))
    return not _NEW_BEHAVIOUR.search(said) and "ASSIGNMENT" not in said


def _is_about_code(words: Tokens) -> bool:
    return words[0].is_code or words[0].word in ("it", "its", "they", "that")


def _changes_code(words: Tokens) -> bool:
    return changes_behaviour(words) or "ASSIGNMENT" in outline(words)


def _goes_on(clause: Clause, last: Clause | None) -> bool:
    """Whether it continues a sentence that asked for nothing."""
    return bool(clause.link) and last is not None and last.mood not in ("order", "wish")


def _has_subject(words: Tokens) -> bool:
    """Whether a sentence starts as no order can."""
    first = words[0].word
    is_noun = (
        words[0].is_code
        or first in v.DETERMINERS | v.PRONOUNS
        or first.endswith(("s", "ing", "ion"))
    )
    return is_noun and "ASSIGNMENT" not in outline(words) and not says(words, {"to", "->"})


def leads_to(memory: Memory, wish: Clause, step: Route) -> bool:
    """Whether a wish is the motive for a step. One that names something else is a request."""
    about = " ".join(map(str, step.arguments.values()))
    known = [each for each in wish.words if each.is_code and memory.is_name(each)]
    new = [e for e in wish.words if e not in known and (e.kind == "path" or "_" in e.text)]
    is_related = not known or step.job == "extract" or any(name_of(e.text) in about for e in known)
    return is_related and all(name_of(each.text) in about for each in new)
