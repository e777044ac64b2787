"""Where the mapping of a key goes, or comes from, and so whether a library can see the key."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator

from surehand.semantic.references.destinations import destinations_of_key
from surehand.semantic.references.exposure import (
    Library,
    library_behind,
    of_class,
    of_definition,
    outermost,
    recipient,
)
from surehand.semantic.references.keywords import Reach
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.symbols import Occurrence
from surehand.semantic.values import Class, Function
from surehand.syntax.nodes import FunctionNode, decorator_names, dotted, last_name


def is_only_shown(selection: Selection, key: Site) -> bool:
    """Return whether the key's mapping goes to nothing but a template, a message or a reply."""
    ends = destinations_of_key(selection.model, key)
    return bool(ends) and all(_is_shown(selection, each) for each in ends)


def meets(selection: Selection, key: Site, packages: Collection[str]) -> bool:
    """Return whether the key's mapping passes to or from these libraries, or to unknown code."""
    met = [library for each in _ends(selection, key) for library in _receivers(selection, each)]
    met += () if isinstance(key.parent, ast.Dict) else _senders(selection, container_of(key))
    return any(each is None or each.package in packages for each in met)


def is_taken_elsewhere(selection: Selection, key: Occurrence) -> bool:
    """Return whether the key becomes another class's field, in each call that gets its mapping."""
    if not key.site or key.is_open or not any(each.owner for each in key.symbols):
        return False
    calls = selection.index.keywords.of_call
    return all(
        calls(each.at(each.argument_of)).is_taken
        if each.is_splat and each.argument_of
        else isinstance(each.parent, ast.Return)
        for each in _reach(selection, key.site).ends
    )


def _ends(selection: Selection, key: Site) -> list[Site]:
    return [outermost(each) for each in _reach(selection, key).ends]


def _reach(selection: Selection, key: Site) -> Reach:
    keywords = selection.index.keywords
    follow = keywords.of_dict if isinstance(key.parent, ast.Dict) else keywords.of_container
    return follow(container_of(key))


def container_of(key: Site) -> Site:
    """Return the literal that holds a key, or the mapping in which it is looked up."""
    match key.parent:
        case ast.Subscript(mapping) | ast.Compare(_, _, [mapping]):
            return key.at(mapping)
        case ast.Call(ast.Attribute(mapping)):
            return key.at(mapping)
    return key.at(key.parent or key.node)


def _is_shown(selection: Selection, value: Site) -> bool:
    if isinstance(value.parent, ast.BinOp):
        return isinstance(value.parent.op, ast.Mod)
    names, function = {last_name(value.argument_of)}, value.scope.node
    if isinstance(value.parent, ast.Return) and isinstance(function, FunctionNode):
        names = {function.name, *decorator_names(function)}
    return any(not names.isdisjoint(each.only_shows) for each in selection.model.frameworks)


def _receivers(selection: Selection, value: Site) -> Iterator[Library | None]:
    """Yield the libraries that get a value. None stands for a callee that is unknown."""
    inference = selection.model.inference
    if _is_shown(selection, value):
        return
    if library := recipient(inference, value):
        yield library
    elif (call := value.argument_of) and not any(inference.at(value.at(call.func))):
        yield None
    if isinstance(value.parent, ast.Return):
        yield from library_callers(selection, value)


def _senders(selection: Selection, mapping: Site) -> Iterator[Library]:
    inference = selection.model.inference
    if library := library_behind(inference, mapping):
        yield library
    bindings = mapping.scope.bindings.get(dotted(mapping.node).partition(".")[0], ())
    if any(each.kind == "parameter" and not each.is_receiver for each in bindings):
        yield from library_callers(selection, mapping)


def library_callers(selection: Selection, inside: Site) -> Iterator[Library]:
    """Yield the libraries that call the function around a site: by decorator, or as an override."""
    inference, scope = selection.model.inference, inside.scope
    if not isinstance(scope.node, FunctionNode):
        return
    yield from (each.library for each in of_definition(inference, Function(inside.module, scope)))
    if scope.owner:
        cls = Class(inside.module, inside.module.whole(scope.owner))
        overridden = inference.hierarchy.members(cls, scope.node.name)
        if any(each.module.is_library for each in overridden):
            yield from (each.library for each in of_class(inference, cls))
