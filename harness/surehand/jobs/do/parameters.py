"""Read the clauses that are about a function's parameters."""

from __future__ import annotations

import re
from typing import Any

from surehand.jobs.do.subjects import Subjects
from surehand.syntax.nodes import parameters_of
from surehand.workspace.document import is_python

Arguments = dict[str, Any]

_KIND = r"(?:parameter|param|argument|arg|kwarg|flag|option|switch)"
_VALUE = (
    r"""(?:true|false|none|on|off|enabled|disabled|-?\d[\d.]*|'[^']*'|"[^"]*"|\(\)|\[\]|\{\}|"""
    r"""(?-i:[A-Z][A-Z_.]+))(?!\w)"""
)
_VALUES = {"true": "True", "on": "True", "enabled": "True", "enable": "True", "none": "None"}
_VALUES |= dict.fromkeys(("false", "off", "disabled", "disable"), "False")
_TYPES = {
    "boolean": "bool",
    "bool": "bool",
    "integer": "int",
    "int": "int",
    "string": "str",
    "float": "float",
}
_DEFAULT = re.compile(
    r"\b(?:(?:with|and|that|which|it|should|has|have|an?|is|be|set|to|its|the) )*"
    r"(?:default(?:s|ing|ed)?(?: value)?(?: (?:to|of|is|should be|be|set to|as))?[ "
    rf":=]+(?P<a>{_VALUE})|"
    rf"(?P<b>{_VALUE}) (?:by|as the|as its) default|"
    rf"(?P<c>{_VALUE}) (?:if not given|unless (?:asked for|given)))",
    re.IGNORECASE,
)
_TAKES = r"(?:take|accept|have|include|get|support|receive)s?"
_ADDING = (
    r"(?:add|introduce) (?P<new>.+?),? (?:to|on|in|for) (?P<of>.+)",
    r"give (?P<of>.+?) (?P<new>(?:an?|another) .+)",
    rf"(?:make|let|have) (?P<of>.+?) {_TAKES} (?P<new>.+)",
    rf"(?:update|modify|change|extend|refactor) (?P<of>.+?) (?:to {_TAKES}|to add|by adding|with) "
    r"(?P<new>.+)",
    rf"(?P<of>.+?) (?:(?:should|must|needs to|ought to)(?: also)? {_TAKES}|needs) (?P<new>.+)",
    r"(?:add|introduce) (?P<new>.+)(?P<of>)",
)
_REMOVING = (
    r"(?:remove|drop|delete|get rid of|take out) (?P<old>.+?) (?:from|of|in|on) (?P<of>.+)",
    r"(?:remove|drop|delete|get rid of) (?P<of>\S+)'s (?P<old>.+)",
    r"(?P<of>.+?) (?:no longer|doesn't|does not|shouldn't|should not) (?:needs?|takes?) "
    r"(?P<old>.+)",
)
_ORDERING = (
    rf"(?:reorder|change the order of|order) (?:the )?(?:{_KIND}s (?:of|in|for) "
    rf")?(?P<of>.+?)(?:'s {_KIND}s)?(?: to be| to| as|:) (?P<all>.+)",
    r"(?:change|update) (?:the signature of )?(?P<of>\S+?)(?:'s signature)? to \w*(?P<all>\(.*\))",
    rf"(?:swap|switch|flip) (?:the )?(?:order of )?(?:the )?(?:{_KIND}s )?(?P<a>\w+) and "
    rf"(?P<b>\w+)(?: {_KIND}s)? (?:of|in|for) (?P<of>.+)",
    rf"(?:(?:put|move) )?(?:the )?(?P<a>\w+)(?: {_KIND})? (?:(?:should|must) (?:come|go|be) )?"
    r"(?:(?P<side>before|after) (?P<others>\w+(?:(?:,| and) \w+)*)|(?P<end>first|last))"
    r"(?: (?:in|of) |$)(?P<of>.*)",
    rf"(?P<of>.+?) should take (?:the )?(?P<a>\w+)(?: {_KIND})? (?P<end>first|last)",
    rf"(?:make|put|move) (?:the )?(?P<a>\w+)(?: {_KIND})? "
    rf"(?:to )?(?:be )?(?:the )?(?P<end>first|last)(?: {_KIND})? (?:of|in) (?P<of>.+)",
)
_DESCRIBING = (
    r"\b(?:an?|the|its|another|new|extra|additional|optional|required|unused|keyword(?:-only)?|"
    rf"called|named|of|type|{_KIND}s?|{'|'.join(_TYPES)}|any ?more)\b(?![:=])"
)
_PASSING = re.compile(
    r"\b(?:update|change|modify|adjust|make|sure|ensure|that|have|all|every|each|any|the|existing|"
    r"current|other|its|their|"
    r"calls?|callers?|usages?|uses?|references?|invocations?|instances?|occurrences?|sites?|"
    r"places?|to|of|for|in|at|from|inside|within|under|"
    r"should|must|will|be|is|are|it|this|them|they|pass(?:es|ed|ing)?|set(?:s|ting)?|turn(?:ed)?|"
    r"switch|use|using|used|with|include|called|"
    r"everywhere|wherever|where|whenever|throughout|across|repo\w*|project|code ?base|code|only|"
    r"explicitly|s|already|currently|both|by|passing|include|anywhere|there|invoked|always|else|new|as|value|"
    r"ones|those|function|method|job|script|files?|folder|directory|module|package|and|a|accordingly|now|so|which|"
    rf"{_KIND})\b|[,()]",
    re.IGNORECASE,
)


def _value(written: str) -> str:
    return _VALUES.get(written.lower(), written)


def _matches(patterns: tuple[str, ...], clause: str) -> list[dict[str, str]]:
    found = (re.fullmatch(each, clause, re.IGNORECASE) for each in patterns)
    return [each.groupdict() for each in found if each]


def _function(subjects: Subjects, phrase: str) -> str | None:
    found = subjects.find(re.sub(r"(?:the )?signature of | signature\b", "", phrase) or "it")
    return found[0] if found and len(found) == 1 and not is_python(found[0]) else None


def read_signature(subjects: Subjects, clause: str) -> Arguments | None:
    for match in _matches(_REMOVING, clause):
        names = re.findall(r"\w+", re.sub(rf"{_DESCRIBING}|\band\b", "", match["old"]))
        target = _function(subjects, match["of"])
        if target and names and set(names) <= set(subjects.parameters(target)):
            return {"target": target, "remove": names}
    for match in _matches(_ORDERING, clause):
        if not (target := _function(subjects, match["of"])):
            continue
        names, listed = subjects.parameters(target), match.get("all", "")
        if order := _order(names, match):
            return {"target": target, "order": ",".join(order)}
        kept = re.findall(r"[^\s,()]+", listed) if listed.startswith("(") else []
        if kept and kept == [each for each in names if each in kept]:
            return {"target": target, "remove": [each for each in names if each not in kept]}
    default = _DEFAULT.search(clause)
    rest = re.sub(r" ?\( ?\)|,(?= *(?:,|$))", "", _DEFAULT.sub("", clause)).strip(" ,")
    for match in _matches(_ADDING, re.sub(r" +", " ", rest)):
        new, target = match["new"], _function(subjects, match["of"])
        bare = re.sub(r"(?<![:=] )" + _DESCRIBING, "", new, flags=re.I).strip(" ,()")
        written = re.fullmatch(r"(\w+) *(?:: *([\w.\[\], |]+?))? *(?:= *(.+))?", bare)
        is_parameter = default or re.search(rf"\b(?:{_KIND}|boolean|optional)\b", new)
        if target and written and (written[2] or written[3] or is_parameter):
            words = set(re.findall(r"[\w-]+", new.lower()))
            value = written[3] or (default and _value(default[default.lastindex or 0]))
            kind = next(
                (_TYPES[each] for each in words & _TYPES.keys()),
                "bool" if words & {"flag", "switch"} else "",
            )
            if not value and "required" not in words:
                value = "False" if kind == "bool" else "None" if "optional" in words else ""
            node = subjects.function(target)
            is_typed = node and (
                node.returns or any(each.annotation for each in parameters_of(node.args))
            )
            annotation = written[2] or (kind if is_typed and value != "None" else "")
            text = (
                "*, " * ("keyword-only" in words)
                + written[1]
                + f": {annotation}" * bool(annotation)
            )
            return {"target": target, "add": [_with_default(text, value or "")]}
    return None


def _with_default(declaration: str, value: str) -> str:
    head = declaration.partition("=")[0].strip()
    return head + (f" = {value}" if ":" in head else f"={value}") * bool(value)


def _order(names: list[str], match: dict[str, str]) -> list[str] | None:
    if "all" in match:
        order = [
            each for each in re.findall(r"\w+", match["all"]) if each not in ("self", "and", "then")
        ]
        return order if sorted(order) == sorted(names) else None
    first, second = match["a"], match.get("b", match["a"])
    if first not in names or second not in names:
        return None
    if "b" in match:
        return [{first: second, second: first}.get(each, each) for each in names]
    others = [each for each in names if each != first]
    if match.get("side"):
        passed = set(re.split(r", | and ", match["others"]))
        if not passed <= set(others):
            return None
        places = [others.index(each) for each in passed]
        others.insert(min(places) if match["side"] == "before" else max(places) + 1, first)
        return others
    return [first, *others] if match["end"] == "first" else [*others, first]


def read_default(step: Arguments, clause: str) -> bool:
    """Take in a clause such as "It should default to False"."""
    match = _DEFAULT.search(clause)
    name = re.findall(r"\w+", step["add"][0])[0]
    if not match or _PASSING.sub("", _DEFAULT.sub("", clause).replace(name, "")).strip():
        return False
    step["add"] = [_with_default(step["add"][0], _value(match[match.lastindex or 0]))]
    return True


def read_passing(subjects: Subjects, step: Arguments | None, clause: str) -> list[Arguments] | None:
    """Return what to pass and where. An exception with a value of its own gives a second entry."""
    main, *others = re.split(
        r",? \b(?:except|but not|but|apart from|other than|excluding)\b", clause, maxsplit=1
    )
    name = re.findall(r"\w+", (step.get("add") or step.get("pass") or [""])[0])[:1] if step else []
    target = step["target"] if step else None
    if not (first := _passing(subjects, main, name, target)) or not first["value"]:
        return None
    found = [first]
    if others:
        second = _passing(subjects, others[0], [first["name"]], first["target"])
        if not second or not second["places"]:
            return None
        first["places"] += [f"!{each}" for each in second["places"]]
        found += [second] * bool(second["value"])
    return [
        {"target": each["target"], "pass": [f"{each['name']}={each['value']}"]}
        | ({"passIn": each["places"]} if each["places"] else {})
        for each in found
    ]


def _passing(
    subjects: Subjects, text: str, names: list[str], target: str | None
) -> Arguments | None:
    value = re.search(
        rf"(?:(\w+) ?= ?)({_VALUE}|[\w.]+)|(?<![\w./])({_VALUE}|enable|disable)(?![\w./])",
        text,
        re.I,
    )
    names = [value[1]] if value and value[1] else names
    places: list[str] = []
    words = re.findall(r"[\w./-]+", text.replace(value[0], " ") if value else text)
    for word in (each for each in words if not _PASSING.fullmatch(each)):
        if word in names or (target and target.endswith((f":{word}", f".{word}"))):
            continue
        if word in ("tests", "test"):
            places += ["tests", "test", "test_*.py", "*_test.py", "tests.py", "conftest.py"]
        elif found := subjects.places(word):
            places += [each if "/" in each else f"/{each}" for each in found]
        elif target is None and (target := _function(subjects, word)):
            continue
        elif target and not names and word in subjects.parameters(target):
            names = [word]
        else:
            return None
    if not names or not target:
        return None
    return {
        "target": target,
        "name": names[0],
        "value": value and _value(value[2] or value[3]),
        "places": places,
    }
