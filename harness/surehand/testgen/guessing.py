"""A likely annotation for a parameter that has none, from its default, its use and its name."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from surehand.syntax.nodes import dotted, last_name
from surehand.syntax.unparsing import unparse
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
    r"(.*_)?(id|pk|code)": "int | str",
    r"(.*_)?(email|password|username|token|slug|uri|scope|secret|label|host|domain|method)": "str",
    r"(.*_)?(date|day)": "date",
    r".*_(at|time)|expires|when|now|since|until": "datetime",
    r"df|frame|.*_df|df_.*": "DataFrame",
    r"kwargs|context|session|attrs|payload|cleaned_data|extra|meta|environ|"
    r"d|(.*_)?(mapping|dict|options|config|headers|params)": "dict[str, int] | dict[str, str]",
    r"(is|has|use|allow|keep)_.*|strict|reverse|verbose": "bool",
}


def guess(parameter: Parameter, function: ast.AST | None) -> str:
    nodes = ast.walk(function) if function else ()
    kinds = list(_by_use(lambda node: dotted(node) == parameter.name, nodes))
    default = parameter.default.operand if isinstance(parameter.default, ast.UnaryOp) else None
    match default or parameter.default:
        case ast.Constant(value) if value is not None:
            return " | ".join(dict.fromkeys([type(value).__name__, *kinds[:1]]))
    kinds += _by_name(parameter.name)
    if parameter.kind == "star":  # the guess is for one of its items
        return "list[int]" if "list[list[int]]" in kinds else "int | list[int] | str"
    return " | ".join(dict.fromkeys(kinds)) or "Any"


def guess_of(name: str, uses: list[ast.AST], parents: Mapping[ast.AST, ast.AST]) -> str:
    """Guess the type of any value, from its name and from the expressions that stand for it."""
    kinds = [*_by_use(uses.__contains__, map(parents.__getitem__, uses)), *_by_name(name)]
    tests = (ast.If, ast.IfExp, ast.UnaryOp)
    is_flag = uses and all(isinstance(parents[use], tests) for use in uses)
    return "bool" if is_flag else " | ".join(dict.fromkeys(kinds)) or "str | int"


def _by_name(name: str) -> list[str]:
    return [kind for names, kind in _BY_NAME.items() if re.fullmatch(names, name.lower())][:1]


def _by_use(is_it: Callable[[ast.expr], bool], nodes: Iterable[ast.AST]) -> Iterator[str]:
    for node in nodes:
        match node:
            case ast.Call(used) if is_it(used):
                yield "Callable"
            case ast.Call(ast.Name("isinstance"), [used, kind]) if is_it(used):
                yield from map(unparse, getattr(kind, "elts", [kind]))
            case ast.Call(called, [used, *_]) if is_it(used):
                if last_name(called) in _ITERATING:
                    yield _SEQUENCE
                elif last_name(called) in ("range", "abs", "round", "divmod"):
                    yield "int"
                elif last_name(called) in ("map", "filter"):
                    yield "Callable"
            case ast.For(iter=used) | ast.comprehension(iter=used):
                yield from [_SEQUENCE] if is_it(used) else []
            case ast.Attribute(used, attribute) if is_it(used):
                owners = {"str": str, "dict[str, int]": dict, "list[int]": list, "set[int]": set}
                yield from [kind for kind, owner in owners.items() if hasattr(owner, attribute)][:1]
            case ast.Subscript(used, index) if is_it(used):
                key = getattr(index, "value", None)
                yield "dict[str, int] | dict[str, str]" if isinstance(key, str) else _SEQUENCE
            case ast.Compare(used, _, [ast.Constant(value)]) | ast.BinOp(
                used, _, ast.Constant(value)
            ) if is_it(used) and value is not None:
                yield type(value).__name__
