"""A condition in words, for the name of a test."""

from __future__ import annotations

import ast
import re

from surehand.syntax.nodes import last_name
from surehand.testgen.subject import snake_case

_RELATIONS: dict[type[ast.cmpop], tuple[str, str]] = {
    ast.Eq: ("is", "is not"), ast.NotEq: ("is not", "is"),
    ast.Is: ("is", "is not"), ast.IsNot: ("is not", "is"),
    ast.In: ("is in", "is not in"), ast.NotIn: ("is not in", "is in"),
    ast.Lt: ("is below", "is at least"), ast.GtE: ("is at least", "is below"),
    ast.Gt: ("is above", "is at most"), ast.LtE: ("is at most", "is above"),
}  # fmt: skip
_IDIOMS = {
    r"is below 0$": "is negative", r"is above 0$": "is positive",
    r"is at least 0$": "is not negative", r"is at most 0$": "is not positive",
    r"(.+) length is (0|not positive)$": r"\1 is empty",
    r"(.+) length is (not 0|positive)$": r"\1 is not empty",
    r"(.+) length is 1$": r"\1 has one item",
}  # fmt: skip
_CHARACTERS = {
    " ": "space", "\n": "newline", "\t": "tab", ".": "dot", ",": "comma", "-": "dash", "": "empty",
    "_": "underscore", "/": "slash", ":": "colon", "#": "hash", "=": "equals", "@": "at sign",
}  # fmt: skip


def identifier(text: str) -> str:
    return "_".join(re.findall(r"[a-z\d]+", snake_case(text.replace("'", ""))))


def condition(test: ast.AST, holds: bool) -> str:
    """Nothing, where words would be no clearer than the code."""
    said = _said(test, holds)
    for pattern, idiom in _IDIOMS.items():
        said = re.sub(pattern, idiom, said)
    return "" if "?" in said else said


def _said(test: ast.AST, holds: bool) -> str:
    verb, negation = ("is", "") if holds else ("is not", "does not ")
    match test:
        case ast.UnaryOp(ast.Not(), inner):
            return _said(inner, not holds)
        case ast.NamedExpr(target):
            return _said(target, holds)
        case ast.Compare(ast.Constant() as part, [ast.In() | ast.NotIn() as relation], [whole]):
            has = holds == isinstance(relation, ast.In)
            return f"{_noun(whole)} {'has' if has else 'has no'} {_noun(part)}"
        case ast.Compare(left, [relation], [right]):
            return f"{_noun(left)} {_RELATIONS[type(relation)][not holds]} {_noun(right)}"
        case ast.Compare(_, [_, _], [middle, _]):
            return f"{_noun(middle)} is {'in' if holds else 'out of'} range"
        case ast.Call(ast.Name("isinstance"), [value, kind]):
            return f"{_noun(value)} {verb} {_noun(kind)}"
        case ast.Call(ast.Attribute(text, "startswith" | "endswith" as method), [part]):
            side = method.removesuffix("swith")
            return f"{_noun(text)} {negation}{side}{'s' * holds} with {_noun(part)}"
        case ast.Call(called, arguments) if last_name(called).strip("_").startswith("is"):
            value = arguments[0] if arguments else getattr(called, "value", called)
            return f"{_noun(value)} {verb} {last_name(called).strip('_')[2:]}"
        case ast.Name() | ast.Attribute():
            name = _noun(test)
            if name.startswith(("is_", "has_")):
                first, _, rest = name.partition("_")
                return f"it {first} {'' if holds else 'not ' if first == 'is' else 'no '}{rest}"
            return f"{name} {verb} set"
    return "?"


def _noun(node: ast.AST) -> str:
    match node:
        case ast.Constant(str(text)):
            return _CHARACTERS.get(text) or identifier(text)[:20] or "?"
        case ast.Constant(value):
            return str(value).replace(".", " point ")
        case ast.UnaryOp(ast.USub(), ast.Constant(value)):
            return f"minus {value!r}"
        case ast.Name() | ast.Attribute():
            return last_name(node).strip("_")
        case ast.Call(ast.Name("len"), [value]):
            return f"{_noun(value)} length"
        case ast.Call(ast.Name("float" | "str"), [value]):
            return _noun(value)
        case ast.Call(ast.Attribute(value, "lower" | "upper" | "strip"), []):
            return _noun(value)
        case ast.Subscript(whole, ast.Constant(0)):
            return f"first of {_noun(whole)}"
        case ast.Subscript(whole, ast.UnaryOp(ast.USub(), ast.Constant(1))):
            return f"last of {_noun(whole)}"
        case ast.Subscript(_, ast.Constant(str(key))):
            return key
        case ast.Tuple([*items]) | ast.Set([*items]) | ast.List([*items]) if len(items) < 4:
            return " or ".join(map(_noun, items))
    return "?"
