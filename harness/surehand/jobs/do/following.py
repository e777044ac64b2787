"""Clauses that ask for what every refactoring does anyway, such as "and fix the imports"."""

from __future__ import annotations

import re
from collections.abc import Callable

from surehand.jobs.do.clauses import VERBS

WIDE = (
    r"everything|everywhere|repo(?:sitory)?|project|code ?base|docs|documentation|comments|"
    r"docstrings|readme|references|mentions|occurrences"
)
_STARTS = re.compile(
    r"(?:updat|adjust|fix|chang|modif|correct|ensur|mak|reflect|propagat|replac|refactor|check|"
    r"verif|apply|all|any|every|the|this|import|renam|keep|point|switch|be sure|do the same)\w*\b|"
    r"\S+\.py (?:should|must|needs|can)",
    re.IGNORECASE,
)
_USUAL = re.compile(
    r"(?:updat|adjust|fix|chang|modif|correct|ensur|reflect|propagat|replac|refactor|import|"
    r"refer|call|us|occurrenc|instanc|accord|affect|renam|mov|point|work|depend|necessar|need|"
    r"relevan|proper|consisten|test|file|statement|module|function|method|class|name|location|"
    r"path|match|break|remain|appropriate|correspond|parameter|signature|definition|site|place|"
    rf"mention|exist|relat|includ|invo|appear|associat|continu|keyword|requir)\w*|{WIDE}|"
    r"make|sure|that|all|any|every|the|this|these|those|it|its|s|them|their|they|to|of|in|on|for|"
    r"from|with|and|or|as|is|are|be|been|so|still|new|old|other|rest|code|across|throughout|"
    r"entire|whole|should|must|where|wherever|which|nothing|up|too|also|now|instead|get|gets|have|"
    r"has|a|check|verify|apply|else|well|both|there|within|keep|switch|same|do|one|ones|after|"
    r"whatever|"
    r"afterwards|original|previous|current|home|part|parts|elsewhere|anywhere|each|expected|before|"
    r"follows?",
    re.IGNORECASE,
)
_USERS = re.compile(r"\b(?:import|referenc|usage|uses|caller|calls|call site|occurrenc)", re.I)
_MORE = re.compile(
    r"\b(?:new|more) tests?\b|\bmake the tests?\b|^rename|\btests?'?s? (?:\w+ )?names?\b",
    re.IGNORECASE,
)
_NEVER_IDLE = re.compile(
    rf"(?:{VERBS})(?:e?[sd]|ing)?|if|unless|when|except|only|not|no|but|t|true|false|none|\d.*",
    re.IGNORECASE,
)
_UNUSED = re.compile(
    r"(?:no|remove|clean up|delete)(?: any| the| all)? (?:now[- ])?unused imports(?: are left)?",
    re.IGNORECASE,
)
_HANDS_OFF = re.compile(
    r"(?:(?:don't|do not|without) (?:chang|alter|modif|touch|break)\w*|keep|leave|preserve|"
    r"(?:make sure|ensure)(?: that)?) (?:(?:the|its|their|any|all|existing|current) )*"
    r"(?:behaviou?r|functionality|logic|anything(?: else)?|everything else|implementation)"
    r"(?: (?:is|stays|remains))?(?: (?:exactly )?(?:the same|unchanged|intact|as it is))?",
    re.IGNORECASE,
)


def only_follows(clause: str, is_known: Callable[[str], bool]) -> bool:
    """`is_known` tells whether a word is a file, or a name that an earlier clause gave."""
    if _HANDS_OFF.fullmatch(clause):
        return True
    clause = _UNUSED.sub("fix the imports", clause)
    if not _STARTS.match(clause) or _MORE.search(clause):
        return False
    words = re.findall(r"[\w./]*\w", clause)
    others = [
        (above, each)
        for above, each in zip(["", *words], words, strict=False)
        if (not _USUAL.fullmatch(each) or re.search(r"[_.]", each)) and not is_known(each)
    ]
    # One stray word, as in "the remaining stale imports", cannot ask for more unless it is a verb.
    return not others or (
        len(others) == 1
        and re.fullmatch(r"[a-z]+", others[0][1]) is not None
        and not _NEVER_IDLE.fullmatch(others[0][1])
        and _USERS.search(clause, clause.index(others[0][1])) is not None
        and others[0][0] not in ("to", "and", "should", "must")
    )
