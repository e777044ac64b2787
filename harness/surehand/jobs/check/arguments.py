"""Whether a call's arguments fit a method's parameters, by Python's own rules."""

from __future__ import annotations

import ast
from inspect import Parameter, Signature
from typing import Any

from surehand.syntax.nodes import FunctionNode, decorator_names

_PLAIN_DECORATORS = {"classmethod", "staticmethod", "abstractmethod", "override", "final"}


def parameter_names(node: ast.AST) -> list[str]:
    if not isinstance(node, FunctionNode):
        return []
    return [each.arg for each in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)]


def method_signature(node: ast.AST) -> Signature | None:
    """A method's parameters as a call on an instance sees them, unless a decorator may differ."""
    if not isinstance(node, FunctionNode) or not _PLAIN_DECORATORS.issuperset(
        decorator_names(node)
    ):
        return None
    given, kinds = node.args, Parameter
    positional: list[tuple[ast.arg, Any]] = [
        (each, kinds.POSITIONAL_ONLY) for each in given.posonlyargs
    ]
    positional += [(each, kinds.POSITIONAL_OR_KEYWORD) for each in given.args]
    defaults = [None] * (len(positional) - len(given.defaults)) + list(given.defaults)
    rows = [(*each, default) for each, default in zip(positional, defaults, strict=True)]
    rows = rows if "staticmethod" in decorator_names(node) else rows[1:]
    rows += [(given.vararg, kinds.VAR_POSITIONAL, None)] if given.vararg else []
    rows += [
        (a, kinds.KEYWORD_ONLY, d) for a, d in zip(given.kwonlyargs, given.kw_defaults, strict=True)
    ]
    rows += [(given.kwarg, kinds.VAR_KEYWORD, None)] if given.kwarg else []
    try:
        return Signature(
            [Parameter(a.arg, kind, default=d or Parameter.empty) for a, kind, d in rows]
        )
    except ValueError:  # it does not compile
        return None


def misfit(signature: Signature, call: ast.Call) -> str:
    """Why the arguments do not fit, in Python's words, or "" if they may."""
    plain = [each for each in call.args if not isinstance(each, ast.Starred)]
    keywords = {each.arg: None for each in call.keywords if each.arg}
    is_whole = len(plain) == len(call.args) and len(keywords) == len(call.keywords)
    try:
        signature.bind_partial(*plain, **keywords)
        if is_whole:
            signature.bind(*plain, **keywords)
    except TypeError as error:
        return str(error).replace("'", "`")
    return ""
