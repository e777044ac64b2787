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
    "prefix|take(?= (?:it|them) )|"
    "encapsulate|wrap|bump|upgrade|sort|format|commit|deprecate|validate|throw|skip|include|apply"
)
# Other words for a job. They count only where an order begins.
_SYNONYMS = {
    "move": "stick|shift|shove|lift|hoist|bring|rehome|toss|promote|carve|spin|chuck",
    "delete": "kill|nuke|axe|eliminate|erase|scrap|purge|ditch|trash|bin|prune|retire|rm|"
    "throw (?:away|out)|rip out|cut out|do away with",
}
VERBS += "".join(f"|{each}" for each in _SYNONYMS.values())
_GERUNDS = "(?:updat|mak|leav|remov|delet|ensur|renam|chang|mov)ing"
_CLAUSE_STARTS = "nobody|nothing|it's|they're|be sure|remember|don't forget"
_OPENING = re.compile(
    r"^(?:(?:please|pls|kindly|first(?:ly)?|second(?:ly)?|then|next|finally|lastly|also|and|but|"
    r"so|now|just|"
    r"additionally|specifically|in addition|therefore|instead|maybe|perhaps|i think|i guess|"
    r"time to|(?:as|for) (?:an?|the) (?:\w+ )?(?:step|start)|to (?:start|begin)(?: with)?|for now|"
    r"(?:can|could) we|feel free to|it(?:'d| would) be \w+ to|"
    r"afterwards?|after that|hey|hi|ok|simply|go ahead and|let's|lets|"
    r"(?:can|could|would|will) (?:you|u)|quick one|"
    r"(?:i|we)(?:'d| would)? (?:like|want|need) (?:you )?to|(?:we|you) (?:should|must|have to)|"
    r"your (?:task|job|goal) is to|(?:be sure|remember|don't forget|make sure) to|[-*]|"
    r"\d[.)])[,:]? )+",
    re.IGNORECASE,
)
_BOUNDARY = re.compile(
    r"(?<=[.!?;])\s+|\n+| (?:--?|[\u2013\u2014]) |,? (?=without (?:chang|alter|break)ing)|"
    r",? (?:and|so) (?=it (?:can|should|must|needs|belongs|ought)\b)|"
    r", (?=(?:it|they|i'd|i would|but \w+ \w+ still) (?!too\b))|"
    r"(?! and (?:turn|make|put) (?:it|them) (?:in)?(?:to )?an? (?:new )?(?:function|method|helper))"
    r"(?:(?<=\w\w):|,? (?:and|but|so|then)(?: then| also| just| please| let's)?,?|"
    r",(?: just| please)?) "
    rf"(?=(?:don't |do not )?(?:(?:{VERBS})(?:ing)?|{_GERUNDS}) "
    r"(?!(?:and|to|of|arguments?|parameters?|flag|"
    rf"first|last)\b)|(?:{_CLAUSE_STARTS}) )",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"^(?:(?:todo|task|refactor(?:ing)?|clean-?up|chore|nit|typo)[\w ]{0,7}|"
    r"(?:[a-z]+ ){1,3}(?:things?|changes?|requests?|steps?|jobs?)): ",
    re.IGNORECASE,
)
_ASIDE = re.compile(r" \(((?:it|we|i|they|this|that|nobody|nothing)\b[^()]*)\)(?=\W*$)")
_ARROWS = re.compile(r"((?:->|=>|→) ?[\w./]+)(?:,? and|,) (?=[\w./]+ ?(?:->|=>|→))")
_IF_UNUSED = re.compile(
    r"(?i)\b((?:delete|remove) [\w./]+),? if (?:it(?:'s| is) (?:unused|dead|not used)|"
    r"(?:nothing|nobody) (?:uses|calls|imports) it)"
)
_CLOSING = re.compile(r"(?:,? (?:please|pls|thanks|thx|for me))?[.!; ]*$", re.IGNORECASE)
_REASON = re.compile(
    r",? \(?(?:because|since|so (?!that \S+ (?:is called|is named|comes))"
    r"(?:that|it|they|nothing|we|the)|"
    r"as it|as they|as this|in order to|while "
    r"you(?:'re| are) at it|"
    r"to (?:better|more \w+ly|be (?:sure|safe)$|"
    r"improve|reflect|match|avoid|reduce|clarify|follow|be more|align|enhance|"
    r"indicate|allow|control|make (?:it|its|the \w+) (?:\w+ )?(?:more|clear\w*|easier))|"
    r"for (?:better|clarity|consistency|readability|more|improved|future)|which is "
    r"(?:more|a better|clearer)|which (?:better|more|describes|reflects|says|matches|makes)|"
    r"(?<=, )as the|(?<=, )like)\b.*",
    re.IGNORECASE,
)
_DEMAND = re.compile(
    r"\b(?:so|to)\b.*(?:=|\b(?:true|false|none|pass(?:es)?(?= \w)|raises?|returns?|logs?|prints?|"
    r"takes?|accepts?|retr(?:y|ies)|throws?|skips?)\b)",
    re.IGNORECASE,
)
_PURPOSE = re.compile(
    r"(?:to|for|since|because|in order to|as part of|before i) [^,]*(?:, |$)", re.I
)
_WISH = re.compile(
    r"\b(?:should|must|(?<!n't )(?<!not )needs?|ought|has to|have to|want|(?:d|we|i) like|belongs?|"
    r"(?:can|could)(?: \w+)? (?:be|go))\b",
    re.IGNORECASE,
)
_MOTIVE = re.compile(
    r"^(?:this|that|the goal|the aim|the idea|doing so)\b.*\b(?:will|would|is|should) "
    r"(?:help|make|improve|keep|be|allow|to)|"
    r"^(?:nobody|nothing|no one)\b|^i (?:don't|do not) (?:like|think|believe)|"
    r"^(?:i|we) no longer want|"
    r"^(?:i|we) (?:want|need|like|would like) (?:more|better|clearer|less)\b|n't "
    r"(?:really )?belong|^thank",
    re.IGNORECASE,
)
_OBSERVATION = re.compile(
    r"\b(?:is|are|was|were|has|have|does|do|never|seems?|looks?|reads|sounds?|feels?|uses?|imports?|"
    r"(?:only|just) \w+s|still \w+|contains?|holds?|lives?|gets?|keeps|got)\b|n't\b|'s\b",
    re.IGNORECASE,
)
# No order begins like this, whatever its verb.
_SUBJECT = re.compile(
    r"(?i:the|our|my|we|i|there|this|these|it|they|no|some|several|currently|right now|today)\b|"
    r"\w+(?:[_.]\w+)+ \w+(?:s|ed) |(?:\w+ly )?\w+ \w+ed (?:for|about|that|us|me) "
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
        r"(^|[.!] )((?:in|inside|within) (?:the )?(?:file |class )?\S+(?: file| module| class)?),",
        r"\1\2",
        text,
        flags=re.I,
    )
    text = _ARROWS.sub(r"\1; ", text)
    text = _ASIDE.sub(r", because \1", text)
    text = re.sub(r" \(((?:keep|leav|updat|and|but)\w* [^()]*)\)(?=\W*$)", r"; \1", text)
    text = re.sub(
        r"(?m)^ ?\d[.)] |(?:, )?\bwhile you(?:'re| are) (?:there|at it),? (?=\w)", "", text
    )
    text = re.sub(r"\bincl\. ", "including ", _LABEL.sub("", text))
    # `delete` itself finds out whether anything uses it.
    text = re.sub(r"(?i)\b(?:if so|if not|in that case),? (?=(?:delete|remove) it\b)", "", text)
    text = _IF_UNUSED.sub(r"\1", text)
    text = re.sub(r"\b(and|so) (?=(?:can|should|must|needs|belongs|ought)\b)", r"\1 it ", text)
    parts = (_with_usual_verb(_OPENING.sub("", each.strip())) for each in _BOUNDARY.split(text))
    return [_CLOSING.sub("", each) for each in parts if each.strip(".!; ")]


def _with_usual_verb(clause: str) -> str:
    for usual, others in _SYNONYMS.items():
        clause = re.sub(rf"^(?:{others}) (?!(?:is|has|should)\b)", f"{usual} ", clause, flags=re.I)
    return clause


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
    is_order = re.match(rf"(?:{VERBS}|don't|do not|never|only|not|except|without)\b", clause, re.I)
    is_rule = re.search(r"\b(?:if|when|unless|otherwise|will|instead)\b", clause, re.I)
    is_statement = _OBSERVATION.search(clause) or (_SUBJECT.match(clause) and not is_late)
    return bool(is_statement) and not (is_order or is_rule or _WISH.search(clause))
