"""From `receiver.word` to the symbols that it means."""

from __future__ import annotations

from typing import NamedTuple

from surehand.semantic.inference import Inference
from surehand.semantic.model import defines
from surehand.semantic.module import Module
from surehand.semantic.symbols import Symbol
from surehand.semantic.values import (
    UNSEEN,
    Class,
    Function,
    Instance,
    Super,
    Value,
    Values,
    class_of,
)

MAKE_BAGS = ("SimpleNamespace", "stub", "Munch", "Bunch")  # their keywords become attributes
BAGS = ("Namespace", "SimpleNamespace", "Values")  # library classes that hold any attribute


class Meaning(NamedTuple):
    symbols: tuple[Symbol, ...] = ()
    is_open: bool = True  # some value of the receiver is unknown


def meaning(inference: Inference, values: Values, name: str) -> Meaning:
    """If no class has the member, each stands for the subclasses that may have it."""
    found = [_member(inference, value, name) for value in values]
    symbols = [each for each in found if each]
    if not symbols:
        classes = (each.after if isinstance(each, Super) else class_of(each) for each in values)
        own = (each for each in classes if each and not each.module.is_library)
        symbols = [Symbol.member(each, name) for each in own]
    if any(found):  # a decorated function also stands for the object that it has become
        values = tuple(each for each in values if not isinstance(each, Function))
    is_open = not symbols or any(
        not isinstance(v, Module | Class | Instance | Super) for v in values
    )
    return Meaning(tuple(dict.fromkeys(symbols)), is_open)


def global_symbol(inference: Inference, module: Module, name: str) -> Symbol:
    found = inference.namespaces.global_name(module, name)
    if found and not _imports_own_submodule(inference, module, name):
        return Symbol.of(found)
    if inference.resolver.submodule(module, name):
        return module_symbol(name)
    return Symbol(module, module.top, name)


def module_symbol(name: str) -> Symbol:
    return Symbol(None, None, f"module {name}")


def _imports_own_submodule(inference: Inference, module: Module, name: str) -> bool:
    """As `from . import name` does in a package."""
    imports = (each.imported for each in module.globals.get(name, ()) if module.is_package)
    return any(
        each and each.name == name and inference.resolver.find(each.module, module) is module
        for each in imports
    )


def is_derived(inference: Inference, symbol: Symbol) -> bool:
    """Return whether a library makes this member from one of the class's fields."""
    return bool(symbol.owner and _deriving(inference, symbol.owner, symbol.name))


def _deriving(inference: Inference, cls: Class, name: str) -> Class | None:
    added, _ = inference.libraries.added_to(inference, cls)
    return added.derived.get(name) if added else None


def _member(inference: Inference, value: Value, name: str) -> Symbol | None:
    if isinstance(value, Module):
        return global_symbol(inference, value, name)
    if value == UNSEEN:
        return Symbol(None, None, f"unseen {name}")
    cls = value.after if isinstance(value, Super) else class_of(value)
    classes = inference.hierarchy.mro(cls).classes if cls else ()
    for each in classes[isinstance(value, Super) :]:
        if defines(each, name):
            return Symbol.member(each, name)
    if cls and (owner := _deriving(inference, cls, name)):
        return Symbol.member(owner, name)
    if cls and cls.module.is_library:
        added, _ = inference.libraries.added_to(inference, cls)
        if cls.name in BAGS or (
            added and not added.is_record and not name.isupper() and name in added.names
        ):
            return Symbol.member(cls, name)
    return None
