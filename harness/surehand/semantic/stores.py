"""What code puts into a container or an attribute, after the line that first gives it a value.

Without this, a use would be taken for that of the first value's class alone.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from surehand.semantic.module import Module
from surehand.semantic.scopes import Binding
from surehand.semantic.signatures import bind_arguments
from surehand.semantic.site import Site, reads
from surehand.semantic.values import (
    UNKNOWN,
    Class,
    Function,
    Instance,
    Value,
    Values,
    class_of,
    union,
)
from surehand.syntax.nodes import dotted, last_name

if TYPE_CHECKING:
    from surehand.semantic.model import SemanticModel

_ONLY_READ = ("len", "sorted", "list", "set", "enumerate")
_IS_ADDED_TO = r"(?:\.(?:append|insert|extend|update|setdefault)\(|\[.*\] = )"
_MOST_ALIASES = 2


class Addition(NamedTuple):
    value: Site | None  # None if it cannot be seen
    is_spread: bool = False  # The value is a container, and its items are added.
    has_computed_key: bool = False


def additions(uses: Iterable[Site]) -> Iterator[Addition]:
    """Yield what these uses of a list or a dictionary put into it."""
    for use in uses:
        parent = use.at(use.parent or use.node)
        match parent.node, parent.call:
            case ast.Subscript(whole, key, ast.Store()), _ if whole is use.node:
                statement = parent.parent
                value = use.at(statement.value) if isinstance(statement, ast.Assign) else None
                yield Addition(value, isinstance(key, ast.Slice), type(key) is not ast.Constant)
            case ast.AugAssign(target, _, given_too), _ if target is use.node:
                yield Addition(use.at(given_too), is_spread=True)
            case ast.Attribute(_, "setdefault"), ast.Call(_, [key, *_] as given):
                yield Addition(use.at(given[-1]), has_computed_key=type(key) is not ast.Constant)
            case ast.Attribute(_, "append" | "insert"), ast.Call(_, [*_, item]):
                yield Addition(use.at(item))
            case ast.Attribute(_, "extend" | "update"), ast.Call(_, given, keywords):
                yield from (Addition(use.at(each), is_spread=True) for each in given)
                yield from (Addition(use.at(e.value), is_spread=not e.arg) for e in keywords)


def filled(model: SemanticModel, module: Module, binding: Binding, value: Value) -> Value:
    """Return a list or a dictionary with what is added to it later. Other values stay."""
    if not (isinstance(value, Instance) and is_builtin(value)):
        return value
    is_dict = value.of.name == "dict" and bool(value.items)
    if not is_dict and value.of.name != "list":
        return value
    uses = list(_uses(module, binding))
    is_empty = isinstance(binding.value, ast.List) and not binding.value.elts
    is_shared = binding.scope.kind != "function" or isinstance(binding.node, ast.Attribute)
    first = value.items[-1] if value.items else () if is_empty and not is_shared else UNKNOWN
    is_lent = any(e.argument_of and last_name(e.argument_of) not in _ONLY_READ for e in uses)
    items = union([first, *_added(model, uses, is_dict), UNKNOWN * (is_empty and is_lent)])
    # To look further is slow, and only matters where the items would pass for known objects.
    if all(items) and not all(map(is_builtin, items)):
        others = [*_aliases(model, uses), *(_outside(model, module, binding) if is_shared else ())]
        items = union([items, *_added(model, others, is_dict)])
    return Instance(value.of, (*value.items[:is_dict], items)) if items else value


def _added(model: SemanticModel, uses: list[Site], is_dict: bool) -> Iterator[Values]:
    for each in additions(uses):
        if not each.value or (each.is_spread and is_dict):
            yield UNKNOWN
        elif each.is_spread:
            yield from (model.inference.step(one, "each") for one in model.type_of(each.value))
        else:
            yield model.type_of(each.value)


def _uses(module: Module, binding: Binding) -> Iterator[Site]:
    """Yield the uses of a variable, or those of `self.name` in its class."""
    if not isinstance(binding.node, ast.Attribute):
        yield from reads(Site(module, binding.scope, binding.node), binding.name)
        return
    blocks = module.blocks_holding(binding.node.attr)
    for use in (each for block in blocks for each in block.attributes):
        is_same = dotted(use.node) == dotted(binding.node)
        if is_same and use.scope.class_name == binding.scope.class_name:
            yield Site(module, use.scope, use.node)


def _aliases(model: SemanticModel, uses: list[Site], steps: int = _MOST_ALIASES) -> list[Site]:
    """Return the uses of the variables and parameters to which a container is given."""
    found: list[Site] = []
    for use in uses:
        match use.parent, use.argument_of:
            case ast.Assign([ast.Name(name)]), _:
                found += reads(use, name)
            case _, ast.Call(callee) as call:
                for each in model.type_of(use.at(callee)):
                    if isinstance(each, Function) and not each.module.is_library:
                        inside = Site(each.module, each.scope, each.node)
                        for name, given in bind_arguments(call, each).items():
                            found += reads(inside, name) if given is use.node else ()
    return [*found, *_aliases(model, found, steps - 1)] if found and steps > 1 else found


def _outside(model: SemanticModel, module: Module, binding: Binding) -> Iterator[Site]:
    """Yield the uses of a global or a member that code reaches through an import or an object."""
    name, texts = last_name(binding.node), model.texts
    adding = re.compile(rf"{name}{_IS_ADDED_TO}")
    paths = [p for p in texts.sources_holding(name) if adding.search(texts.sources[p].content)]
    for other in model.modules(paths):
        for block in (each for each in other.blocks_holding(name) if adding.search(each.text)):
            for use in (*block.names, *block.attributes):
                site = Site(other, use.scope, use.node)
                if last_name(use.node) == name and _may_be(model, site, module, binding):
                    yield site


def _may_be(model: SemanticModel, use: Site, module: Module, binding: Binding) -> bool:
    name, inference = last_name(use.node), model.inference
    if not isinstance(use.node, ast.Attribute):
        found = inference.namespaces.lookup(use.module, use.scope, name)
        imports = (each.imported for each in found.bindings if each.imported) if found else ()
        return any(model.resolver.find(each.module, use.module) is module for each in imports)
    owners = model.type_of(use.at(use.node.value))
    members = (inference.hierarchy.member(cls, name) for cls in map(class_of, owners) if cls)
    is_global = binding.scope.kind == "module" and module in owners
    return is_global or any(each and binding in each.bindings for each in members)


def set_from_outside(model: SemanticModel, cls: Class, name: str) -> Values:
    """Return what code other than the class's own assigns to an attribute of its instances."""

    def find() -> Iterator[Values]:
        marks = f".{name} = ", f".{name}="
        texts = model.texts
        naming = texts.sources_holding(cls.name)  # Elsewhere its instances are seldom known.
        paths = [p for p in naming if any(each in texts.sources[p].content for each in marks)]
        for module in model.modules(paths):
            for use in (e for block in module.blocks_holding(*marks) for e in block.attributes):
                site = Site(module, use.scope, use.node)
                match use.node, site.parent:
                    case ast.Attribute(owner, attr, ast.Store()), ast.Assign(_, given):
                        is_foreign = attr == name and dotted(owner) != "self"
                        owners = map(class_of, model.type_of(site.at(owner)) if is_foreign else ())
                        if cls.itself in (each.itself for each in owners if each):
                            yield tuple(filter(None, model.type_of(site.at(given))))

    return model.inference.remembered(("set from outside", cls.itself, name), lambda: union(find()))


def is_builtin(value: Value) -> bool:
    return isinstance(value, Instance) and value.of.module.path.endswith("/builtins.pyi")
