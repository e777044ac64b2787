"""Cut a request into clauses, and tell those that ask for something from those that explain."""

from __future__ import annotations

import re

from rapidfuzz.distance import OSA

VERBS = (
    "rename|move|relocate|put|place|pull|split|extract|merge|combine|consolidate|fold|inline|"
    "delete|remove|drop|get rid of|"
    "add|give|introduce|make|turn|set|pass|enable|disable|update|adjust|"
    "fix|change|replace|swap|reorder|keep|leave|create|call|name|ensure|write|use|modify|raise|"
    "return|convert|port|log|print|run|refactor|rewrite|implement|import|export|handle|check|"
    "improve|optimi[sz]e|simplify|document|test|verify|have|let|switch|reflect|propagate|clean|"
    "encapsulate|wrap|bump|upgrade|sort|format|commit|deprecate|validate|throw|skip|include|apply"
)
_GERUNDS = "(?:updat|mak|leav|remov|delet|ensur|renam|chang|mov)ing"
_CLAUSE_STARTS = "nobody|nothing|it's|they're|be sure|remember|don't forget"
_OPENING = re.compile(
    r"^(?:(?:please|pls|kindly|first(?:ly)?|second(?:ly)?|then|next|finally|lastly|also|and|but|"
    r"so|now|just|"
    r"additionally|specifically|in addition|"
    r"afterwards?|after that|hey|hi|ok|simply|go ahead and|let's|lets|"
    r"(?:can|could|would|will) you|"
    r"(?:i|we)(?:'d| would)? (?:like|want|need) (?:you )?to|(?:we|you) (?:should|must|have to)|"
    r"your (?:task|job|goal) is to|(?:be sure|remember|don't forget|make sure) to|[-*]|"
    r"\d[.)])[,:]? )+",
    re.IGNORECASE,
)
_BOUNDARY = re.compile(
    r"(?<=[.!?;])\s+|\n+| (?:--?|\u2014) |,? (?=without (?:chang|alter|break)ing)|"
    r"(?:(?<=\w\w):|,? (?:and|but|so|then)(?: then| also| just| please)?,?|"
    r",(?: just| please)?) "
    rf"(?=(?:don't |do not )?(?:(?:{VERBS})(?:ing)?|{_GERUNDS}) "
    r"(?!(?:and|to|of|arguments?|parameters?|flag|"
    rf"first|last)\b)|(?:{_CLAUSE_STARTS}) )",
    re.IGNORECASE,
)
_REASON = re.compile(
    r",? \(?(?:because|since|so (?!that \S+ is (?:called|named))(?:that|it|they|nothing|we|the)|"
    r"as it|as they|as this|in order to|while "
    r"you(?:'re| are) at it|"
    r"to (?:better|more \w+ly|"
    r"improve|reflect|match|avoid|reduce|clarify|follow|be more|align|enhance|"
    r"indicate|allow|control|make (?:it|its|the \w+) (?:\w+ )?(?:more|clear\w*|easier))|"
    r"for (?:better|clarity|consistency|readability|more|improved|future)|which is "
    r"(?:more|a better|clearer)|which (?:better|more|describes|reflects|says|matches|makes)|"
    r"(?<=, )as the)\b.*",
    re.IGNORECASE,
)
_DEMAND = re.compile(
    r"\b(?:so|to)\b.*(?:=|\b(?:true|false|none|pass(?:es)?(?= \w)|raises?|returns?|logs?|prints?|"
    r"takes?|accepts?|retr(?:y|ies)|throws?|skips?)\b)",
    re.IGNORECASE,
)
_PURPOSE = re.compile(r"(?:to|for|since|because|in order to|as part of) [^,]*(?:, |$)", re.I)
_WISH = re.compile(r"\b(?:should|must|needs?|ought|has to|have to|want|like|belongs?)\b", re.I)
_MOTIVE = re.compile(
    r"^(?:this|that|the goal|the aim|the idea|doing so)\b.*\b(?:will|would|is|should) "
    r"(?:help|make|improve|keep|be|allow|to)|"
    r"^(?:nobody|nothing|no one)\b|^i (?:don't|do not) like|"
    r"^(?:i|we) no longer want|"
    r"^(?:i|we) (?:want|need|like|would like) (?:more|better|clearer|less)\b|n't "
    r"(?:really )?belong|^thank",
    re.IGNORECASE,
)
_OBSERVATION = re.compile(
    r"\b(?:is|are|was|were|has|have|does|do|never|seems?|looks?|sounds?|feels?|uses?|imports?|"
    r"(?:only|just) \w+s|contains?|holds?|lives?|gets?|keeps|got)\b|n't\b|'s\b",
    re.IGNORECASE,
)
_SPELLED = (
    "rename",
    "move",
    "inline",
    "extract",
    "delete",
    "remove",
    "parameter",
    "argument",
    "function",
    "default",
    "update",
)
_REAL_WORDS = re.compile(r".*[sd]|remote|online|extra|more|mode|love|moving|delate|resume")
_QUOTED = re.compile(
    r"""(\b(?:default\w*(?: value)?(?: to| of| is)?|pass|value of) |"""
    r"""= ?)?(?<!\w)(["'])([\w./:]+(?:\(\))?)\2"""
)


def clauses(request: str) -> list[str]:
    """Quotes around names go, but not those around values."""
    text = request.replace("`", "").replace("\u2019", "'").replace("**", "")
    text = _QUOTED.sub(
        lambda m: m[0] if m[1] and m[3] not in ("True", "False", "None") else (m[1] or "") + m[3],
        text,
    )
    text = re.sub(r"(?<=\w)\(\)", "", re.sub(r"[ \t]+", " ", text))
    text = re.sub(r"(?<![\w./=])[A-Za-z]{4,}(?![\w/=(]|\.\w)", _respelled, text)
    text = re.sub(
        r"(^|[.!] )((?:in|inside|within) (?:the )?(?:file )?\S+(?: file| module)?),",
        r"\1\2",
        text,
        flags=re.I,
    )
    parts = (_OPENING.sub("", each.strip()) for each in _BOUNDARY.split(text))
    return [re.sub(r",? please$", "", each.rstrip(".!; ")) for each in parts if each.strip(".!; ")]


def _respelled(word: re.Match[str]) -> str:
    text = word[0].lower()
    is_name = re.search(r"\b(?:to|as|called|named|it) $", word.string[: word.start()])
    for known in () if is_name or _REAL_WORDS.fullmatch(text) else _SPELLED:
        is_slip = sorted(known) == sorted(text) or len(known) > 5
        if is_slip and text[0] == known[0] and OSA.distance(known, text) == 1:
            return known
    return word[0]


def without_reason(clause: str) -> tuple[str, str]:
    """Return a clause and its reason. "So that it raises" is no reason, but more to do."""
    if (purpose := _PURPOSE.match(clause)) and not _DEMAND.search(purpose[0]):
        return without_reason(clause[purpose.end() :])[0], purpose[0].strip(", ")
    match = _REASON.search(clause)
    if not match or (_DEMAND.search(match[0]) and not re.search("because|since|reflect", match[0])):
        return clause, ""
    return clause[: match.start()], match[0].strip(", ()")


def is_remark(clause: str, *, is_late: bool) -> bool:
    """Tell whether a clause only describes or motivates. After a step, it may describe a wish."""
    if _MOTIVE.search(clause):
        return True
    if is_late and re.search(
        r"\bthe new \w+ (?!is (?:more|clearer))|no longer|any ?more", clause, re.I
    ):
        return False
    is_order = re.match(rf"(?:{VERBS}|don't|do not|never|only|not|except)\b", clause, re.I)
    is_rule = re.search(r"\b(?:if|when|unless|otherwise|will|instead)\b", clause, re.I)
    return (
        not is_order
        and not is_rule
        and not _WISH.search(clause)
        and bool(_OBSERVATION.search(clause))
    )
