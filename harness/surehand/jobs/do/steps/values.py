"""Read the values that a request gives: a parameter's default, and what the calls pass."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from surehand.jobs.do.english import vocabulary as v
from surehand.jobs.do.english.tokens import Token, Tokens, cut, outline, says, word_at
from surehand.jobs.do.memory import Memory
from surehand.jobs.do.names import file_of

Arguments = dict[str, Any]

DEFAULTS = v.words("default defaults defaulting defaulted")
SWITCHES = {"none": "None"} | dict.fromkeys(("on", "enable", "enabled", "true"), "True")
SWITCHES |= dict.fromkeys(("off", "disable", "disabled", "false"), "False")
_TESTS = ["tests", "test", "test_*.py", "*_test.py", "tests.py", "conftest.py"]
_OF_TESTS = v.words("test tests production non-test")
_ENGLISH = v.FILLER | v.USERS | v.VERBS | v.PASSES


def value_in(words: Tokens) -> tuple[str, Token | None]:
    """Return the one value among the words, as Python writes it."""
    found = []
    for at, each in enumerate(words):
        before, after = outline(words[max(at - 3, 0) : at]), word_at(words, at + 1)
        is_told = re.search(r"\b(?:pass\w*|use|set|default\w*(?:.* (?:to|of|is|be))?)$", before)
        is_switched = says(words[:at], {"turn", "switch"}) or after in ("by", "unless", "")
        is_string = each.kind == "name" and each.written[0] in "\"'" and (is_told or after == "as")
        if each.word in SWITCHES and (each.word not in v.GRAMMAR or is_switched or is_told):
            found.append((SWITCHES[each.word], each))
        elif each.kind == "value" or is_string or (each.text.isupper() and is_told):
            found.append((each.written, each))
    return found[0] if len(found) == 1 else ("", None)


def with_default(declaration: str, value: str) -> str:
    head = declaration.partition("=")[0].strip()
    return head + (f" = {value}" if ":" in head else f"={value}") * bool(value)


def declared_name(declaration: str) -> str:
    return str(re.findall(r"\w+", declaration)[0])


@dataclass
class _Passed:
    target: str | None
    name: str | None
    value: str = ""
    places: list[str] = field(default_factory=list)


def passing(memory: Memory, step: Arguments, words: Tokens) -> list[Arguments]:
    """Return what to pass and where. An exception with a value of its own gives a second entry.

    `step` is the change of signature that came before, if any.
    """
    if not says(words, v.PASSES | v.USERS - v.DOCUMENTS) or says(words, DEFAULTS):
        return []
    names = [declared_name(each) for each in step.get("add") or step.get("pass") or ()]
    first = _Passed(step.get("target"), names[-1] if names else None)
    main, _, exception = cut(words, r"\b(?:except|but(?: not)?|apart from|other than|excluding)\b")
    if not _fill(memory, first, main) or not first.value:
        return []
    second = _Passed(first.target, first.name)
    if exception and not (_fill(memory, second, exception) and second.places):
        return []
    first.places += [f"!{each}" for each in second.places]
    return [
        {"target": each.target, "pass": [f"{each.name}={each.value}"]}
        | ({"passIn": [*dict.fromkeys(each.places)]} if each.places else {})
        for each in (first, second)
        if each.value
    ]


def _fill(memory: Memory, passed: _Passed, words: Tokens) -> bool:
    """Take in a clause. Return False if it says more, or too little."""
    passed.value, told = value_in(words)
    for told in (each for each in words if each.kind == "assignment"):
        passed.name, _, value = (each.strip() for each in told.text.partition("="))
        passed.value = SWITCHES.get(value, value)
    rest = [each for each in words if each is not told and each.text != passed.name]
    if says(rest, v.CONDITIONS - {"only"} | v.NEGATIONS | v.BEHAVIOURS):
        return False
    for at, token in enumerate(rest):
        is_described = token.is_plain and token.word not in _OF_TESTS and "PATH" in outline(rest)
        places = (
            [] if is_described and passed.target and passed.name else _places(memory, passed, token)
        )

        if places is None:
            return False
        passed.places += [f"!{e}" for e in places] if says(rest[:at], {"outside"}) else places
    if re.search(r"\bincluding\b|\b(?:all|every)\b.* , in\b.* and\b", outline(words)):
        passed.places = []
    passed.target = passed.target or next(iter(memory.functions), None)
    return bool(passed.name and passed.target)


def _places(memory: Memory, passed: _Passed, token: Token) -> list[str] | None:
    """Return the files that a word limits the calls to, or None if it is a name of no use here."""
    if token.word in _OF_TESTS:
        return _TESTS if token.word.startswith("test") else [f"!{each}" for each in _TESTS]
    if token.word in _ENGLISH:
        return []
    places = memory.places(token)
    functions = [*filter(memory.names.function, memory.meanings(token))]
    is_function = len(functions) == 1 and (token.is_code or not places)
    if passed.target in functions or (is_function and not passed.target):
        passed.target = passed.target or functions[0]
    elif passed.target and not passed.name and token.text in memory.names.parameters(passed.target):
        passed.name = token.text
    elif places:
        return [each if "/" in each else f"/{each}" for each in places]
    elif token.is_code:
        return [file_of(functions[0])] if is_function else None
    return []
