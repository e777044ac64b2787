"""What comes out of the standard containers, given what their annotations say goes in."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from surehand.semantic.values import UNKNOWN, Class, Function, Instance, Value, Values, union

if TYPE_CHECKING:
    from surehand.semantic.inference import Inference


def _items(value: Value) -> tuple[Values, ...]:
    return value.items if isinstance(value, Instance) and value.of.module.is_library else ()


def _has_own_methods(inference: Inference, value: Value) -> bool:
    """Return whether its methods, and not its type arguments, say what comes out of it."""
    return isinstance(value, Instance) and (
        not value.of.module.is_library or bool(inference.libraries.of_class(value.of))
    )


def part(inference: Inference, value: Value, step: int | Literal["each"]) -> Values:
    """One item of a value that is unpacked, or looped over."""
    if isinstance(value, Class) and inference.hierarchy.mro(value).has("Enum"):
        return (Instance(value),) if inference.heuristics else UNKNOWN
    items, is_asked = _items(value), _has_own_methods(inference, value)
    if not isinstance(value, Instance) or not items or is_asked:
        iterators = inference.call_method(value, "__iter__") if is_asked else ()
        return union(each[0] if each else UNKNOWN for each in map(_items, iterators)) or UNKNOWN
    if value.of.name == "tuple":
        return items[step] if step != "each" and step < len(items) else union(items)
    is_iterable = inference.hierarchy.mro(value.of).has("Iterable", "AsyncIterable")
    return items[0] if is_iterable and value.of.name not in ("IO", "ItemsView") else UNKNOWN


def item(inference: Inference, value: Value, index: ast.expr) -> Values:
    if isinstance(value, Class):  # `Stack[int]`, but not `Colour["RED"]`
        return UNKNOWN if inference.hierarchy.mro(value).has("Enum") else (value,)
    if not isinstance(value, Instance):
        return UNKNOWN
    if _has_own_methods(inference, value):
        found = inference.call_method(value, "__getitem__")
        if value in found and isinstance(index, ast.Slice | ast.Constant):
            # A query set gives another for a slice, and a row for a number.
            is_slice = isinstance(index, ast.Slice)
            return tuple(each for each in found if (each == value) == is_slice) or found
        return found
    mro = inference.hierarchy.mro(value.of)
    if mro.has("Mapping"):
        return value.items[1] if len(value.items) == 2 else UNKNOWN
    if not mro.has("Sequence"):
        return UNKNOWN
    if isinstance(index, ast.Slice) or value.of.name == "str":
        return (Instance(value.of, (union(value.items),) if value.items else ()),)
    position = index.value if isinstance(index, ast.Constant) else None
    return part(inference, value, position if isinstance(position, int) else "each")


def call(inference: Inference, callees: Values, arguments: Iterator[Values]) -> Values | None:
    """The result of a builtin that only passes its items on. None for any other call."""
    callee = callees[0] if callees else None
    if not isinstance(callee, Class | Function) or not callee.module.is_stub:
        return None
    name = callee.node.name

    def each(values: Values) -> Values:
        return union(part(inference, value, "each") for value in values)

    def iterable(items: Values) -> Values:
        # Its own class is not followed, so that nothing is said about its attributes.
        return inference.instance_of("list", (items,)) + UNKNOWN[: name not in ("list", "sorted")]

    if isinstance(callee, Function) and callee.receiver:
        items = _items(callee.receiver)
        if items and name in ("pop", "popleft", "get", "setdefault"):
            return union([items[-1], *list(arguments)[1:]])
        if len(items) == 2 and name in ("values", "items"):
            return iterable(items[1] if name == "values" else inference.instance_of("tuple", items))
    elif callee.module.path.endswith("/builtins.pyi"):
        if name in ("list", "sorted", "reversed", "iter"):
            return iterable(each(next(arguments, UNKNOWN)))
        if name == "enumerate":
            pair = UNKNOWN, each(next(arguments, UNKNOWN))
            return iterable(inference.instance_of("tuple", pair))
        if name == "type":
            values = next(arguments, UNKNOWN)
            if next(arguments, None) is not None:
                return UNKNOWN  # it makes a class
            return tuple(v.of if isinstance(v, Instance) else None for v in values) or UNKNOWN
    return None
