"""Faults in a model's function that show without running it."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence

from surehand.syntax.nodes import FunctionNode, is_docstring, parameters_of, strings_in
from surehand.syntax.parsing import expression
from surehand.syntax.unparsing import unparse

_ONE_MACHINE = re.compile(r"~[/\\]|/(?:home|Users)/|[A-Za-z]:\\")
# What a request spells out: a text in quotes, or a name like `.config`.
_SPELT_OUT = re.compile(r"""(?<![\w.)])(\.[a-z][\w-]+)|(?<!\w)["']([\w.-]{2,})["'](?!\w)""")


def is_stub(function: FunctionNode) -> bool:
    return all(isinstance(s, ast.Pass | ast.Raise) or is_docstring(s) for s in function.body)


def fault_in(
    function: FunctionNode, request: str, examples: Sequence[str], old: FunctionNode | None = None
) -> str | None:
    """Say what is wrong, in words for the model. What `old` did already is no fault."""
    if is_stub(function):
        return "the function has no real body."
    nodes, old_nodes = _body(function), _body(old) if old else []
    names = {each.arg for each in parameters_of(function.args)} - {"self", "cls"}
    wanted = names & _read(old_nodes) if old and not is_stub(old) else names
    if (unused := wanted - _read(nodes)) and not (old and any(n in request for n in unused)):
        return f"it never uses `{min(unused)}`."
    calls = (
        n for e in examples for n in ast.walk(expression(e) or function) if type(n) is ast.Call
    )
    given = {unparse(each) for call in calls for each in call.args}
    for each in sorted(given & _compared(nodes) - _compared(old_nodes)):
        if len(each) > 4 and each.strip("'") not in request:
            return f"it only looks for the example's own value, {each}."
    known = " ".join([request, *examples, unparse(old) if old else ""])
    for text in (str(each.value) for node in function.body for each in strings_in(node)):
        if _ONE_MACHINE.match(text) and text not in known:
            return f"{text!r} is written for one platform. Build the path from `Path.home()`."
    if not old and not examples:
        code = " ".join(unparse(each) for each in function.body if not is_docstring(each))
        spelt = ("".join(match) for match in _SPELT_OUT.findall(request))
        if missing := next((each for each in spelt if each not in code), None):
            return f"the request names {missing!r}, which is not in the code."
    return None


def _body(function: FunctionNode) -> list[ast.AST]:
    return [node for statement in function.body for node in ast.walk(statement)]


def _read(nodes: list[ast.AST]) -> set[str]:
    return {each.id for each in nodes if isinstance(each, ast.Name)}


def _compared(nodes: list[ast.AST]) -> set[str]:
    return {unparse(side) for n in nodes if isinstance(n, ast.Compare) for side in n.comparators}
