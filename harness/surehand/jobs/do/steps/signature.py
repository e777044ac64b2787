"""Read a clause that adds, reorders or passes a function's parameters."""

from __future__ import annotations

import re

from surehand.jobs.do.english import vocabulary as v
from surehand.jobs.do.english.tokens import Token, Tokens, cut, outline, says, tokens, word_at
from surehand.jobs.do.memory import Memory
from surehand.jobs.do.routing import Route
from surehand.jobs.do.steps.values import (
    DEFAULTS,
    SWITCHES,
    Arguments,
    declared_name,
    passing,
    value_in,
    with_default,
)
from surehand.jobs.do.subjects import find
from surehand.syntax.nodes import parameters_of

_TYPES = {"boolean": "bool", "integer": "int", "string": "str", "flag": "bool", "switch": "bool"}
_TYPES |= {each: each for each in ("bool", "int", "str", "float")}
_REQUIRED = v.words("required mandatory")
_ADD_WORDS = v.ADDS | v.PARAMETERS | DEFAULTS | _REQUIRED | {*_TYPES, *SWITCHES}
_ADD_WORDS |= v.words(
    "signature constructor optional keyword keyword-only positional extra additional type value "
    "set list last second third end make let update modify change refactor"
)
_ORDER_WORDS = v.ORDERS | v.PARAMETERS | v.CHANGES
_ORDER_WORDS |= v.words("signature constructor come comes goes take takes put move remaining ones")
_IF_NOT_GIVEN = r" (?:if not given|unless (?:given|asked for))"


def read(memory: Memory, words: Tokens) -> list[Route]:
    found = _order(memory, words) or _add(memory, words) or passing(memory, {}, words)
    return [Route("signature", each) for each in found]


def read_default(step: Arguments, words: Tokens) -> bool:
    """Take in a clause such as "It should default to False", or "with no default"."""
    (value, told), said, declaration = value_in(words), outline(words), step["add"][-1]
    is_none = re.search(r"\b(?:no|not\b.* a) default$", said)
    is_about = says(words, DEFAULTS) or re.search(f"{_IF_NOT_GIVEN}|^set to", said)
    rest = [e for e in cut(words, _IF_NOT_GIVEN)[0] if e.word not in v.FILLER | _ADD_WORDS]
    is_all = all(e is told or e.text == declared_name(declaration) or e.word == "not" for e in rest)
    if is_about and is_all and (is_none or (value and not says(rest, v.NEGATIONS))):
        step["add"][-1] = with_default(declaration, value)
        return True
    return False


def _function(memory: Memory, words: Tokens, spare: frozenset[str]) -> str | None:
    """Return the function that the words name, or else the one that is being talked of."""
    rest = [each._replace(word="of") if each.word in ("to", "for") else each for each in words]
    is_named = any(each.word not in v.FILLER | spare for each in rest)
    found = find(memory, cut(rest, r" , like \w+$")[0], spare) if is_named else memory.functions[:1]
    if len(found) != 1 or not memory.names.function(found[0]):
        return None
    return found[0] + ".__init__" * (memory.names.kind(found[0]) == "class")


def _add(memory: Memory, words: Tokens) -> list[Arguments]:
    is_passed = says(words, v.PASSES - v.PARAMETERS - {"called", "set"}) and not says(
        words, DEFAULTS
    )
    if not says(words, v.ADDS | {"with"}) or says(words[:2], v.DELETES) or is_passed:
        return []
    value, told = value_in(words)
    written = [each for each in words if each.kind == "assignment"]
    if says(words, DEFAULTS) and not (value or written or says(words, {"no"})):
        return []
    words = cut(words, r"^(?:new )?call(?:er)?s (?=of|to)")[2] or words
    before, given, after = cut(words, rf"{_IF_NOT_GIVEN}| no(?= default)| after \w+\b")
    is_parameter = value or says(words, v.PARAMETERS | {"boolean", "optional"})
    for new in [written] if written else ([each] for each in _new_names(words) if is_parameter):
        rest = [each for each in (*before, *after) if each not in new and each is not told]
        if not (target := _function(memory, rest, _ADD_WORDS)):
            continue
        node, taken = memory.names.function(target), memory.names.parameters(target)
        is_last = word_at(given, 0) != "after" or taken[-1:] == [given[1].text]
        if node and is_last and not any(declared_name(each.text) in taken for each in new):
            is_typed = bool(node.returns or any(e.annotation for e in parameters_of(node.args)))
            return [{"target": target, "add": [_declared(e, words, value, is_typed) for e in new]}]
    return []


def _new_names(words: Tokens) -> list[Token]:
    """Return the words that may name a new parameter, the likeliest first."""
    ranked = []
    for at, each in enumerate(words):
        before, after = word_at(words, at - 1), word_at(words, at + 1)
        signs = [
            before in ("called", "named"),
            after in v.PARAMETERS | {*_TYPES, "keyword"} or before in v.PARAMETERS,
            before == "," and word_at(words, at - 2) in v.PARAMETERS,
            before in v.ARTICLES | v.ADDS | _REQUIRED | {"optional"},
        ]
        is_free = each.word not in v.GRAMMAR | _ADD_WORDS | v.ORDERS | v.KINDS | {"called", "named"}
        if any(signs) and is_free and each.kind in ("name", "word") and each.text.isidentifier():
            ranked.append((signs.index(True), at))
    return [words[at] for _, at in sorted(ranked)]


def _declared(name: Token, words: Tokens, value: str, is_typed: bool) -> str:
    head, _, default = (each.strip() for each in name.text.partition("="))
    kind = next((_TYPES[each.word] for each in words if each.word in _TYPES), "")
    if not (default := default or value) and not says(words, _REQUIRED):
        default = "False" if kind == "bool" else "None" if says(words, {"optional"}) else ""
    if kind and is_typed and default != "None" and ":" not in head:
        head += f": {kind}"
    return with_default("*, " * says(words, {"keyword-only"}) + head, default)


def _order(memory: Memory, words: Tokens) -> list[Arguments]:
    written = [each for each in words if each.kind == "signature"]
    is_listed = re.search(r"signature of \w+ to (?:take|be) \w+ ,", outline(words))
    if not (says(words, v.ORDERS) or is_listed or (written and says(words, v.CHANGES | v.ADDS))):
        return []
    named = (t for each in words if each.word not in v.GRAMMAR for t in memory.meanings(each))
    for function in (*filter(memory.names.function, named), *memory.functions[:1]):
        names = memory.names.parameters(function)
        rest = [each for each in words if each.text not in names and each not in written[-1:]]
        target = _function(memory, rest if rest[1:] or not written else written, _ORDER_WORDS)
        if target and target.removesuffix(".__init__") == function.removesuffix(".__init__"):
            if written:
                return _rewritten(target, names, written[-1])
            said = [each.text if each.text in names else each.word for each in words]
            order = _reordered(names, said)
            return (
                [{"target": target, "order": ",".join(order)}] if order not in ([], names) else []
            )
    return []


def _rewritten(target: str, names: list[str], signature: Token) -> list[Arguments]:
    """Return the change that gives a function the parameters that are written out."""
    listed = [each.text for each in tokens(signature.text.partition("(")[2][:-1])]
    new = {declared_name(each): each for each in listed if each not in (",", "self")}
    kept, added = (
        [each for each in names if each in new],
        [each for each in new if each not in names],
    )
    if added and (kept != names or not all("=" in new[each] for each in added)):
        return []  # that may be a rename, or a call
    found = {
        "remove": [each for each in names if each not in new],
        "add": [new[each] for each in added],
        "order": ",".join(new) if [*new] != kept + added else "",
    }
    given = {key: value for key, value in found.items() if value}
    return [{"target": target, **given}] if given else []


def _reordered(names: list[str], words: list[str]) -> list[str]:
    named, said = [*dict.fromkeys(each for each in words if each in names)], " ".join(words)
    others = [each for each in names if each not in named[:1]]
    side = re.search(r"\b(before|ahead|after|behind)\b", said)
    end = re.search(r"\b(first|last|end)\b(?! two)", said)
    if side and named[1:]:
        places = [others.index(each) for each in named[1:]]
        at = min(places) if side[1] in ("before", "ahead") else max(places) + 1
        return [*others[:at], named[0], *others[at:]]
    if end and len(named) == 1:
        return [*named, *others] if end[1] == "first" else [*others, *named]
    if end or v.SWAPS.isdisjoint(words):
        return named if len(named) == len(names) or "remaining" in words else []
    if not named and (v.PARAMETERS | {"them"}).isdisjoint(words):
        return []
    pair = named or (
        names[:2] if "first two" in said else names[-2:] if "last two" in said else names
    )
    swapped = dict(zip(pair, reversed(pair), strict=True))
    return [swapped.get(each, each) for each in names] if len(pair) == 2 else []
