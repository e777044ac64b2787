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
_SETS_TERMS = v.CONDITIONS - {"only"} | v.words("while should after")


def is_aside(memory: Memory, clause: Clause, last: Clause | None, *, is_late: bool) -> bool:
    """Before the first edit, a clause may motivate it. After one, it is apt to ask for more."""
    words, said = clause.words, outline(clause.words)
    if _PUT_OFF.search(said) or (words[0].word in _SETS_TERMS and not clause.link):
        return False
    is_about_code = words[0].is_code or words[0].word in ("it", "its", "they", "that")
    changes_code = changes_behaviour(words) or "ASSIGNMENT" in said
    if not is_late:
        if clause.mood == "order":  # a heading, such as "tidy up utils.py", or a refusal
            is_heading = words[0].word in v.TIDIES and not says(words, {"to", "into"})
            is_heading |= (
                re.fullmatch(r"(?:change|update|modify) (?:the )?\w+(?: function)?", said)
                is not None
            )
            return is_heading or said.startswith(("do not", "list ", "show "))
        is_demand = is_about_code or (words[0].word in v.BEHAVIOURS and bool(clause.opening))
        return not (clause.mood == "wish" and changes_code and is_demand)
    if clause.mood == "reason":
        is_result = clause.starts_with("so") or said.startswith("to ")
        return not (is_result and (changes_code or says(words, v.ADDS - v.FINITE - {"new"})))
    if clause.mood == "wish":
        asks_less = re.search(r"^i only|\bnot (?:need|want)\b", said)
        return bool(_goes_on(clause, last) or clause.starts_with("so") or asks_less) and not (
            is_about_code or changes_code
        )
    if clause.mood == "fragment":
        is_idle = all(each.word in v.FILLER | v.USERS | {"included"} for each in words)
        return is_idle or _goes_on(clause, last) or (not clause.link and _has_subject(words))
    is_new = _NEW_BEHAVIOUR.search(said) or "ASSIGNMENT" in said
    return clause.mood != "order" and not is_new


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
    """Whether a wish is the motive for a step. If it names only other code, it is a request."""
    about = " ".join(map(str, step.arguments.values()))
    names = [e for e in wish.words if e.kind == "path" or (e.kind == "name" and memory.is_name(e))]
    return not names or step.job == "extract" or any(name_of(each.text) in about for each in names)
