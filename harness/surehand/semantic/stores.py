"""What code puts into a container or an attribute, after the line that first gives it a value.

Without this, a use would be taken for that of the first value's class alone.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import TYPE_CHECKING

from surehand.semantic.module import Module
from surehand.semantic.scopes import Binding
from surehand.semantic.site import Site, reads
from surehand.semantic.values import UNKNOWN, Class, Instance, Value, Values, class_of, union
from surehand.syntax.nodes import dotted, last_name

if TYPE_CHECKING:
    from surehand.semantic.model import SemanticModel

_ADD_ONE = ("append", "insert", "setdefault")
_ONLY_READ = ("len", "sorted", "list", "set", "enumerate")


def filled(model: SemanticModel, module: Module, binding: Binding, value: Value) -> Value:
    """Return a list or a dictionary with what is added through this name. Others stay."""
    if not (isinstance(value, Instance) and is_builtin(value)):
        return value
    uses = _uses(module, binding)
    if value.of.name == "dict" and value.items:
        added = (each for use in uses for each in _added(model, use))
        return Instance(value.of, (value.items[0], union([value.items[-1], *added])))
    if value.of.name != "list":
        return value
    is_empty = isinstance(binding.value, ast.List) and not binding.value.elts
    is_shared = binding.scope.kind != "function" or isinstance(binding.node, ast.Attribute)
    items = [] if is_empty and not is_shared else list(value.items) or [UNKNOWN]
    for use in uses:
        items += _added(model, use)
        if is_empty and use.argument_of and last_name(use.argument_of) not in _ONLY_READ:
            items.append(UNKNOWN)
    return Instance(value.of, (union(items),)) if items else value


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


def _added(model: SemanticModel, container: Site) -> Iterator[Values]:
    parent = container.at(container.parent or container.node)
    match parent.node, parent.parent:
        case ast.Subscript(whole, _, ast.Store()), ast.Assign(_, given) if whole is container.node:
            yield model.type_of(container.at(given))
        case ast.Attribute(_, method), ast.Call(_, [*_, given]) if method in _ADD_ONE:
            yield model.type_of(container.at(given))
        case ast.Attribute(_, "extend"), ast.Call(_, [given]):
            yield from (model.inference.step(v, "each") for v in model.type_of(container.at(given)))
        case ast.Attribute(_, "update"), ast.Call(_, given, keywords):
            yield from (model.type_of(container.at(each.value)) for each in keywords if each.arg)
            yield from [UNKNOWN] * bool(given or not all(each.arg for each in keywords))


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
