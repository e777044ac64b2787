"""Faults in a candidate that show without running it."""

from __future__ import annotations

import ast
import re

from surehand.placement.request import FunctionRequest
from surehand.syntax.nodes import FunctionNode, last_name, parameters_of, strings_in
from surehand.syntax.parsing import expression
from surehand.testgen.vocabulary import free_names

_PLATFORM_BOUND = re.compile(r"[/\\]|^~|^[A-Za-z]:|^(?:home|Users)$")
_DOT_NAME = re.compile(r"(?<![\w.])\.[a-z][\w-]+")
_SUFFIX = re.compile(r"(?:\}|\+ '|with_suffix\(')\.(\w+)'")  # put on a name that the caller gives


def empty_body(function: FunctionNode, wanted: FunctionRequest) -> str | None:
    body = ast.Module(function.body[ast.get_docstring(function) is not None :], [])
    nodes = list(ast.walk(body))
    if all(isinstance(s, ast.Pass | ast.Raise) or ast.unparse(s) == "..." for s in body.body):
        return "the function has no real body."
    read = {each.id for each in nodes if isinstance(each, ast.Name)}
    if unused := [each.arg for each in parameters_of(function.args) if each.arg not in read]:
        return f"it never uses `{unused[0]}`."
    calls = [
        n
        for e in wanted.examples
        for n in ast.walk(expression(e) or body)
        if isinstance(n, ast.Call)
    ]
    given = {
        ast.unparse(each) for call in calls for each in call.args if len(ast.unparse(each)) > 4
    }
    compared = (side for n in nodes if isinstance(n, ast.Compare) for side in n.comparators)
    copied = given & set(map(ast.unparse, compared))
    if copied := {each for each in copied if each.strip("'") not in wanted.text}:
        return f"it only looks for the example's own value, {min(copied)}."
    return None


def unportable(function: FunctionNode, wanted: FunctionRequest) -> str | None:
    """A path helper must work on every platform, and for every user."""
    body = ast.Module(function.body[ast.get_docstring(function) is not None :], [])
    texts = [str(each.value) for each in strings_in(body)]
    if bound := next(filter(_PLATFORM_BOUND.search, texts), None):
        return f"{bound!r} is written for one platform. Join the parts with `/` on a Path."
    if "os.path" in ast.unparse(body) or not re.search(r"[Pp]ath", " ".join(free_names(function))):
        return "it must use pathlib's `Path`."
    if missing := [name for name in _DOT_NAME.findall(wanted.text) if name not in " ".join(texts)]:
        return f"the request names {missing[0]!r}, which is not in the code."
    if re.search(r"\bhome\b", wanted.text) and "home" not in map(last_name, ast.walk(body)):
        return "it must start from `Path.home()`."
    asked = " ".join([wanted.text, *wanted.examples]).lower()
    if added := [each for each in _SUFFIX.findall(ast.unparse(body)) if each.lower() not in asked]:
        return f"the request asks for no `.{added[0]}` suffix. Use the name as it is given."
    return None
