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
_OPENING = re.compile(
    r"^(?:(?:please|pls|kindly|first(?:ly)?|second(?:ly)?|then|next|finally|lastly|also|and|but|"
    r"so|now|just|"
    r"additionally|afterwards?|after that|hey|hi|ok|simply|go ahead and|let's|lets|"
    r"(?:can|could|would|will) you|"
    r"(?:i|we)(?:'d| would)? (?:like|want|need) (?:you )?to|(?:we|you) (?:should|must|have to)|"
    r"your (?:task|job|goal) is to|(?:be sure|remember|don't forget|make sure) to|[-*]|"
    r"\d[.)])[,:]? )+",
    re.IGNORECASE,
)
_BOUNDARY = re.compile(
    r"(?<=[.!?;])\s+|\n+|(?:,? (?:and|but|so|then)(?: then| also| just| please)?,?|"
    r",(?: just| please)?) "
    rf"(?=(?:don't |do not )?(?:{VERBS})(?:ing)? (?!(?:and|to|of|arguments?|parameters?|flag|"
    r"first|last)\b))",
    re.IGNORECASE,
)
REASON = re.compile(
    r",? \(?(?:because|since|so that|so it|so they|as it|as they|as this|in order to|while "
    r"you(?:'re| are) at it|"
    r"to (?:better|improve|reflect|match|avoid|reduce|clarify|follow|be more|align|enhance|"
    r"indicate|allow|control|make (?:it|its|the \w+) (?:\w+ )?(?:more|clear\w*|easier))|"
    r"for (?:better|clarity|consistency|readability|more|improved|future)|which is "
    r"(?:more|a better|clearer))\b.*",
    re.IGNORECASE,
)
_WISH = re.compile(r"\b(?:should|must|needs?|ought|has to|have to|want|like|belongs?)\b", re.I)
_MOTIVE = re.compile(
    r"^(?:this|that|the goal|the aim|the idea|doing so)\b.*\b(?:will|would|is|should) "
    r"(?:help|make|improve|keep|be|allow|to)|"
    r"^(?:nobody|nothing|no one)\b|^i (?:don't|do not) like|"
    r"^(?:i|we) (?:want|need|like|would like) (?:more|better|clearer|less)\b|n't "
    r"(?:really )?belong|^thank",
    re.IGNORECASE,
)
_OBSERVATION = re.compile(
    r"\b(?:is|are|was|were|has|have|does|do|never|seems?|looks?|sounds?|feels?|uses?|imports?|"
    r"contains?|holds?|lives?|gets?|keeps|got)\b|n't\b|'s\b",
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
        r"\1\2:",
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


def is_remark(clause: str) -> bool:
    """Tell whether a clause only describes or motivates, and so asks for nothing."""
    if _MOTIVE.search(clause):
        return True
    is_order = re.match(rf"(?:{VERBS}|don't|do not|never|only|not|except)\b", clause, re.I)
    is_rule = re.search(r"\b(?:if|when|unless|otherwise|will|instead)\b", clause, re.I)
    return (
        not is_order
        and not is_rule
        and not _WISH.search(clause)
        and bool(_OBSERVATION.search(clause))
    )
