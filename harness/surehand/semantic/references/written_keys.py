"""Whether the keys of a mapping are all in the code, where a rename can see them."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from surehand.semantic.model import SemanticModel
from surehand.semantic.references.assigned import assigned
from surehand.semantic.site import Site, reads
from surehand.semantic.stores import additions
from surehand.semantic.values import Function, Value
from surehand.syntax.nodes import last_name, string_value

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
        case ast.Name():
            parts = [*assigned(model, mapping), *added_to(mapping)]
        case ast.Attribute():
            parts = [*assigned(model, mapping)]
        case node:
            return isinstance(node, ast.Constant)
    return all(steps and each and is_written_out(model, each, steps - 1) for each in parts)


def added_to(variable: Site) -> Iterator[Site | None]:
    """Yield each mapping with which a variable is updated, and None for each computed key."""
    for each in additions(reads(variable, last_name(variable.node))):
        if each.is_spread or each.has_computed_key:
            yield each.value if each.is_spread else None


def _results(callee: Value) -> list[Site | None]:
    if not isinstance(callee, Function) or callee.module.is_library:
        return [None]
    callee.scope.block.expand()
    return [Site(callee.module, callee.scope, e.value) for e in callee.scope.results if e.value]
