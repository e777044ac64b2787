"""What the other functions of a module say about one that is yet to be written."""

from __future__ import annotations

import ast
import copy

from surehand.jobs.shared.reading import is_stub
from surehand.placement.terms import terms
from surehand.syntax.nodes import FunctionNode, dotted, is_docstring, parameters_of
from surehand.syntax.targets import Definition
from surehand.syntax.unparsing import unparse

_MOST_CHARACTERS = 400
_LEAST_LIKENESS = 0.3


def takes_iterators(function: Definition, parameter: str) -> bool:
    """Return whether two siblings take an iterator under this name, so that callers expect it."""

    def iterates(sibling: FunctionNode) -> bool:
        calls = (each for each in ast.walk(sibling) if isinstance(each, ast.Call))
        lazy = (c for c in calls if dotted(c.func).partition(".")[0] in ("iter", "itertools"))
        return any(dotted(argument) == parameter for call in lazy for argument in call.args)

    takers = (each for each in _siblings(function) if parameter in _parameters(each))
    return sum(map(iterates, takers)) >= 2


def most_alike(function: Definition) -> str:
    """Return the code of the short sibling that is described most like this one, or ""."""
    assert isinstance(function.node, FunctionNode)
    ours = _description(function.node)

    def likeness(sibling: FunctionNode) -> float:
        theirs = _description(sibling)
        return len(ours & theirs) / len(ours | theirs)

    alike = (each for each in _siblings(function) if likeness(each) >= _LEAST_LIKENESS)
    texts = map(_without_docstring, sorted(alike, key=likeness, reverse=True))
    return next((each for each in texts if len(each) <= _MOST_CHARACTERS), "")


def _siblings(function: Definition) -> list[FunctionNode]:
    home = function.owners[-1] if function.owners else function.module
    functions = (each for each in home.body if isinstance(each, FunctionNode))
    return [each for each in functions if each.name != function.node.name and not is_stub(each)]


def _parameters(function: FunctionNode) -> set[str]:
    return {each.arg for each in parameters_of(function.args)}


def _description(function: FunctionNode) -> set[str]:
    summary = (ast.get_docstring(function) or "").partition("\n\n")[0]
    return {function.name, *terms(f"{function.name} {summary}"), *_parameters(function)}


def _without_docstring(function: FunctionNode) -> str:
    bare = copy.copy(function)
    bare.body = [each for each in function.body if not is_docstring(each)]
    return unparse(bare)
