"""Tell when a request is for a method, and of which class."""

from __future__ import annotations

import ast
import re
from dataclasses import replace

from surehand.context import Context
from surehand.placement.request import FunctionRequest
from surehand.semantic.hierarchy import own_member
from surehand.semantic.site import classes_in
from surehand.syntax.parsing import expression
from surehand.syntax.targets import Definition, definitions_named, find_definition
from surehand.workspace.outcome import Choice, Failure, Question, Refusal
from surehand.workspace.snapshot import Snapshot

_NAME = r"([^\W\d]\w*)"
_NAMINGS = (
    rf"\b[A-Z]\w*\.{_NAME}",
    rf"\b(?:called|named) `?{_NAME}",
    rf"\bmethod:? `?(?!(?:to|on|that|which|for|of|in)\b){_NAME}",
    rf"\b(?!(?:an?|the|new|class|static|add)\b){_NAME}(?:\([^)]*\))?`? method\b",
)


def method_request(
    snapshot: Snapshot, wanted: FunctionRequest, in_file: str | None
) -> tuple[Definition, FunctionRequest] | None:
    """Return the class, and the request under the method's name. For a function, return None."""
    text = wanted.text
    named = [match[1] for naming in _NAMINGS for match in re.finditer(naming, text)]
    trees = (node for each in wanted.examples for node in ast.walk(expression(each) or ast.Pass()))
    called = [n.func.attr for n in trees if type(n) is ast.Call and type(n.func) is ast.Attribute]
    name = next(iter([each for each in named if each in called] or named or called), None)
    if in_file and "::" in in_file:
        owner = find_definition(snapshot, in_file)
        if not isinstance(owner.node, ast.ClassDef):
            raise Failure(f"`{owner.name}` is no class. Give `--in` a module, or PATH::Class.")
        return owner, replace(wanted, name=name or wanted.name)
    is_dotted = re.match(r"(?:\w+ ){0,3}`?[A-Z]\w*\.\w", text)
    if re.search(r"\bfunction\b", text) or not (is_dotted or re.search(r"\bmethod\b", text)):
        return None
    path = (
        snapshot.locate(in_file) if in_file and snapshot.exists(snapshot.locate(in_file)) else None
    )
    # The class that follows "to" or "on" is the one that gets the method.
    hinted = re.findall(r"\b(?:to|on|in) (?:the )?(?:class )?`?([A-Z]\w*)", text)
    for word in (*hinted, *re.findall(r"\b[A-Z]\w*", " ".join([text, *wanted.examples]))):
        found = definitions_named(snapshot, word, path)
        if (classes := [each for each in found if isinstance(each.node, ast.ClassDef)])[1:]:
            raise Question(
                f"`{word}` is defined in {len(classes)} places. Which one gets the method?",
                choices=[
                    Choice(each.target, "add it here", {"in": each.target}) for each in classes
                ],
            )
        if classes:
            return classes[0], replace(wanted, name=name)
    return None


def refuse_if_taken(context: Context, path: str, owner: ast.ClassDef, name: str) -> None:
    """A member of that name in an ancestor or a subclass would change what old calls do."""
    model = context.semantic_model()
    for cls in classes_in(model.resolver.module(path), owner.name):
        relatives = (
            [*model.ancestors(cls), *model.subclasses(cls)] if cls.name == owner.name else []
        )
        for each in relatives:
            if own_member(each, name) and each.name != "object":
                raise Refusal(
                    f"`{each.name}` has a member `{name}` already. Choose another name, "
                    "or change that one with `surehand edit`."
                )
