"""Whether the keys of a mapping are all in the code, where a rename can see them."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from surehand.semantic.model import SemanticModel
from surehand.semantic.namespaces import Found
from surehand.semantic.site import Site, reads
from surehand.semantic.values import Function, Value, class_of
from surehand.syntax.nodes import FunctionNode, last_name, string_value

_MOST_STEPS = 4
# The keys of these are the fields of a class, and are met as namesakes.
_OF_DECLARED_FIELDS = ("asdict", "_asdict", "model_dump", "model_to_dict", "cleaned_data")


def is_written_out(model: SemanticModel, mapping: Site, steps: int = _MOST_STEPS) -> bool:
    """Return whether each key of a mapping stands in the code, as a string or as a keyword."""
    parts: list[Site | None]
    match mapping.node:
        case node if last_name(node) in _OF_DECLARED_FIELDS:
            return True
        case ast.Dict(keys, values):
            pairs = (pair for pair in zip(keys, values, strict=True) if not string_value(pair[0]))
            parts = [None if key else mapping.at(value) for key, value in pairs]
        case ast.Call(ast.Name("dict"), given) | ast.BoolOp(_, given):
            parts = list(map(mapping.at, given))
        case ast.Call(ast.Attribute(original, "copy")):
            parts = [mapping.at(original)]
        case ast.Call(callee):
            parts = [p for each in model.type_of(mapping.at(callee)) for p in _results(each)]
        case ast.Name(name):
            found = model.inference.namespaces.lookup(mapping.module, mapping.scope, name)
            parts = [*_assigned(model, found), *added_to(mapping)]
        case ast.Attribute(owner, name):
            classes = map(class_of, model.type_of(mapping.at(owner)))
            members = (model.inference.hierarchy.member(c, name) if c else None for c in classes)
            parts = [part for each in members for part in _assigned(model, each)]
        case node:
            return isinstance(node, ast.Constant)
    return all(steps and each and is_written_out(model, each, steps - 1) for each in parts)


def added_to(variable: Site) -> Iterator[Site | None]:
    """Yield each mapping with which a variable is updated, and None for each computed key."""
    for use in reads(variable, last_name(variable.node)):
        parent = use.at(use.parent or use.node)
        match parent.node, parent.call:
            case ast.Attribute(_, "update"), ast.Call(_, given, keywords):
                yield from map(use.at, (*given, *(k.value for k in keywords if not k.arg)))
            case (ast.Subscript(_, key, ast.Store()), _) | (
                ast.Attribute(_, "setdefault"),
                ast.Call(_, [key, *_]),
            ):
                yield from [None] * (not isinstance(key, ast.Constant))


def _results(callee: Value) -> list[Site | None]:
    if not isinstance(callee, Function) or callee.module.is_library:
        return [None]
    callee.scope.block.expand()
    return [Site(callee.module, callee.scope, e.value) for e in callee.scope.results if e.value]


def _assigned(model: SemanticModel, found: Found | None) -> Iterator[Site | None]:
    """Yield a variable's values. A `**kwargs` has none, since its keys are callers' keywords."""
    if not found or found.module.is_library:
        yield None
        return
    for each in found.bindings:
        is_rest = each.node is getattr(getattr(each.scope.node, "args", None), "kwarg", None)
        if each.value and not each.steps and each.kind != "parameter":
            yield Site(found.module, each.scope, each.value)
        elif each.kind != "parameter" or not isinstance(each.scope.node, FunctionNode):
            yield None
        elif not is_rest:
            passed = model.callers.arguments(Function(found.module, each.scope), each.name)
            yield from list(passed) or [None]
