"""A likely annotation for a parameter that has none, from its default, its use and its name."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from surehand.syntax.nodes import last_name
from surehand.testgen.subject import Parameter

_SEQUENCE = "list[int] | list[str] | str | Iterator[int]"
_ITERATING = {"iter", "len", "list", "tuple", "set", "sorted", "enumerate", "zip", "sum", "chain"}
_BY_NAME = {
    r"iterables|seqs|sequences|lists|matrix|rows|grid": "list[list[int]]",
    r"(.*_)?(func|fn|function|pred|predicate|callback|callable|key|keyfunc|cond)": "Callable",
    r"(.*_)?(iterable|iterator|it|seq|sequence|items|values|numbers|nums|data|lst)\d?": _SEQUENCE,
    r"(.*_)?(words|names|lines|strings|keys|parts|tags)": "list[str]",
    r"[nkijrxyabm]|num_.*|max.*|min.*|(.*_)?(count|size|index|length|width|limit|step|start|stop|"
    r"end|number|num|total|amount|price|percent|depth|offset|times|age|year|quantity)": "int",
    r"s|(.*_)?(text|string|str|name|word|line|title|message|msg|prefix|suffix|sep|path|url)": "str",
    r"d|(.*_)?(mapping|dict|options|config|headers|params)": "dict[str, int] | dict[str, str]",
    r"(is|has|use|allow|keep)_.*|strict|reverse|verbose": "bool",
}


def guess(parameter: Parameter, function: ast.AST | None) -> str:
    kinds = list(_by_use(parameter.name, function)) if function else []
    default = parameter.default.operand if isinstance(parameter.default, ast.UnaryOp) else None
    match default or parameter.default:
        case ast.Constant(value) if value is not None:
            return " | ".join(dict.fromkeys([type(value).__name__, *kinds[:1]]))
    kinds += [kind for names, kind in _BY_NAME.items() if re.fullmatch(names, parameter.name)][:1]
    if parameter.kind == "star":  # the guess is for one of its items
        return "list[int]" if "list[list[int]]" in kinds else "int | list[int] | str"
    return " | ".join(dict.fromkeys(kinds)) or "Any"


def _by_use(name: str, function: ast.AST) -> Iterator[str]:
    for node in ast.walk(function):
        match node:
            case ast.Call(ast.Name(used)) if used == name:
                yield "Callable"
            case ast.Call(ast.Name("isinstance"), [ast.Name(used), kind]) if used == name:
                yield from map(ast.unparse, getattr(kind, "elts", [kind]))
            case ast.Call(called, [ast.Name(used), *_]) if used == name:
                if last_name(called) in _ITERATING:
                    yield _SEQUENCE
                elif last_name(called) in ("range", "abs", "round", "divmod"):
                    yield "int"
                elif last_name(called) in ("map", "filter"):
                    yield "Callable"
            case ast.For(iter=ast.Name(used)) | ast.comprehension(iter=ast.Name(used)):
                yield from [_SEQUENCE] if used == name else []
            case ast.Attribute(ast.Name(used), attribute) if used == name:
                owners = {"str": str, "dict[str, int]": dict, "list[int]": list, "set[int]": set}
                yield from [kind for kind, owner in owners.items() if hasattr(owner, attribute)][:1]
            case ast.Subscript(ast.Name(used), index) if used == name:
                key = getattr(index, "value", None)
                yield "dict[str, int] | dict[str, str]" if isinstance(key, str) else _SEQUENCE
            case ast.Compare(ast.Name(used), _, [ast.Constant(value)]) | ast.BinOp(
                ast.Name(used), _, ast.Constant(value)
            ) if used == name and value is not None:
                yield type(value).__name__
