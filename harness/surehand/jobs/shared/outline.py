"""What a model may use: the members of a class, and the signatures of nearby helpers.

On a CPU every prompt token costs time, so the outline is short, and the likeliest names lead.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from surehand.context import Context
from surehand.placement.terms import terms
from surehand.semantic.model import SemanticModel
from surehand.semantic.site import classes_in
from surehand.syntax.nodes import FunctionNode, decorator_names
from surehand.syntax.targets import definitions_named
from surehand.syntax.unparsing import unparse
from surehand.testgen.vocabulary import Namespace, Vocabulary
from surehand.workspace.layout import is_test_file

_MOST_CHARACTERS = 900
_MOST_MEMBERS, _MOST_HELPERS, _MOST_LOOKUPS = 14, 4, 6
_CODE_WORD = re.compile(r"\b(?:[A-Z][a-z]\w+|[a-z]+_\w+|\w+(?=[(`]))")


def outline(context: Context, path: str, owner: str | None, about: str, name: str | None) -> str:
    """Return stubs for writing `name`. `about` holds the request, the examples and any old code."""
    snapshot, model = context.snapshot, context.semantic_model()
    vocabulary = Vocabulary(context.analyzer.resolver(snapshot))
    home = vocabulary.namespace(path) if snapshot.exists(path) else None
    words = [w for w in dict.fromkeys([owner or "", *re.findall(r"\w+", about)]) if w and w != name]
    found = {w: hit for w in words if home and (hit := home.lookup(w))}
    stubs = [
        _stub(model, w, there.document.path, n, about, name) for w, (there, n) in found.items()
    ]
    spelt = [w for w in dict.fromkeys(_CODE_WORD.findall(about)) if w in words and w not in found]
    for word in spelt[:_MOST_LOOKUPS]:
        for each in definitions_named(snapshot, word)[:1]:
            if not each.owners and not is_test_file(each.document.path):
                stubs.append(_stub(model, word, each.document.path, each.node, about, name))
    stubs += _related_helpers(home, about, {*found, name or ""}) if home else []
    text = ""
    for stub in filter(None, stubs):
        text += f"{stub}\n" if len(text) + len(stub) < _MOST_CHARACTERS or not text else ""
    return f"You may use these, which exist already:\n```python\n{text}```" if text else ""


def _stub(
    model: SemanticModel, word: str, path: str, node: ast.AST, about: str, left_out: str | None
) -> str:
    if isinstance(node, FunctionNode):
        return _signature(node)
    if not isinstance(node, ast.ClassDef):
        return f"{word} = {value if len(value := unparse(node)) < 60 else '...'}"
    members = dict[str, str]()
    for name, line in _members(model, path, node.name):
        members.setdefault(name, line)
    members.pop(left_out or "", None)
    wanted = set(terms(about))
    # Fields come first, and among equals those that the request speaks of.
    order = sorted(members, key=lambda n: ("def " in members[n], not wanted & {*terms(n)}))
    lines = "".join(f"\n    {members[name]}" for name in order[:_MOST_MEMBERS])
    return f"class {node.name}({', '.join(map(unparse, node.bases))}):".replace("():", ":") + lines


def _members(model: SemanticModel, path: str, name: str) -> Iterator[tuple[str, str]]:
    """Yield the members of a class, and then those of its ancestors in the project."""
    classes = (each for each in classes_in(model.resolver.module(path), name) if each.name == name)
    for cls in (ancestor for each in classes for ancestor in model.ancestors(each)):
        if cls.module.is_library:
            continue
        for members in (cls.module.names(cls.scope), cls.module.attributes(cls.scope)):
            for member, (binding, *_) in members.items():
                if isinstance(binding.node, FunctionNode):
                    if not member.endswith("__") or member == "__init__":
                        yield member, _signature(binding.node)
                elif binding.annotation:
                    yield member, f"{member}: {unparse(binding.annotation)}"
                elif binding.value and not member.endswith("__"):
                    value = unparse(binding.value)
                    yield member, f"{member} = {value if len(value) < 50 else '...'}"


def _related_helpers(home: Namespace, about: str, known: set[str]) -> list[str]:
    """Return the module's functions whose names share the most words with the request."""
    wanted = set(terms(about))
    functions = [
        n for n in home.bound.values() if isinstance(n, FunctionNode) and n.name not in known
    ]
    shared = {each: len(wanted & set(terms(each.name))) for each in functions}
    related = sorted((each for each in functions if shared[each]), key=lambda each: -shared[each])
    return [_signature(each) for each in related[:_MOST_HELPERS]]


def _signature(function: FunctionNode) -> str:
    result = f" -> {unparse(function.returns)}" if function.returns else ""
    if {"property", "cached_property"} & set(decorator_names(function)):
        return f"{function.name}{result.replace(' ->', ':')}  # a property"
    keyword = "async def" if isinstance(function, ast.AsyncFunctionDef) else "def"
    return f"{keyword} {function.name}({unparse(function.args)}){result}: ..."
