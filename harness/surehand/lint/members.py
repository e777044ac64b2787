"""Attributes that an object, a class or a module does not have."""

from __future__ import annotations

import ast
import re
import types
from enum import IntEnum

from surehand.lint.spelling import suggest
from surehand.lint.suspects import Excuse, Suspect
from surehand.semantic.guards import expects
from surehand.semantic.hierarchy import is_record, slots
from surehand.semantic.inference import Inference
from surehand.semantic.module import Module
from surehand.semantic.narrowing import narrowed
from surehand.semantic.resolver import standard_words
from surehand.semantic.scopes import PLATFORM, Use
from surehand.semantic.site import Site
from surehand.semantic.spans import name_span
from surehand.semantic.values import Class, Instance, Super, Value, class_of
from surehand.syntax.nodes import dotted
from surehand.syntax.words import count_of

_OF_EVERY_CLASS = frozenset(dir(type))
_MEANT_FOR_SUBCLASSING = re.compile("Mixin|Base|Abstract|Protocol")
_SELDOM_EXTENDED = (
    "str", "int", "list", "set", "Path", "datetime", "timedelta", "Decimal", "UUID", "Pattern",
    "Match",
)  # fmt: skip
_STAR_IMPORT = re.compile(r"\nfrom (\w+) import \*")


class Absence(IntEnum):
    """How sure it is that a name is missing."""

    UNPROVEN = 0  # it is there, or there is no telling
    LIKELY = 1
    SURE = 2


def check_attribute(inference: Inference, module: Module, use: Use) -> Suspect | None:
    node = use.node
    assert isinstance(node, ast.Attribute)
    word, name = node.attr, use.scope.mangled(node.attr)
    if expects(use.guards, "AttributeError") or (word.startswith("__") and word.endswith("__")):
        return None
    values = inference.infer(module, use.scope, node.value)
    if not (owners := [each for each in values if each is not None]):
        return None
    is_store = isinstance(node.ctx, ast.Store)
    judge = _absence_of_slot if is_store else absence_of
    absence = min([judge(inference, each, name) for each in owners])
    if not absence or not narrowed(inference, Site(module, use.scope, node.value), values):
        return None
    receiver = dotted(node.value)
    is_opened = receiver and any(receiver in scope.opened for scope in (*module.tops, use.scope))
    classes = [each.after if isinstance(each, Super) else class_of(each) for each in owners]
    names = {each for owner in owners for each in member_names(inference, owner)}
    suggestions = suggest(word, sorted(names))
    is_mixin = any(cls and "Mixin" in cls.name and not cls.exact for cls in classes)
    is_unsure = None in values or is_opened or is_mixin or "AttributeError" in use.guards
    is_doubtful = absence is Absence.LIKELY or bool(is_unsure)
    if not suggestions.is_close and (PLATFORM in use.guards or any(map(is_partial, classes))):
        return None
    excuses: list[Excuse] = [] if is_store else [(("stored", word),), (("probed", word),)]
    for owner, cls in zip(owners, classes, strict=True):
        if cls and not is_store and (not cls.exact or isinstance(owner, Super)):
            defined: Excuse = (("defined", word),)
            excuses.append(defined if is_partial(cls) else (*defined, ("base", cls.name)))
    subject = f"`{classes[0].name}`" if classes[0] else f"Module `{receiver}`"
    span = name_span(use.scope.block, node, word)
    problem = f"{subject} has no attribute `{word}`."
    return Suspect(
        "undefined-attribute",
        word,
        span,
        problem,
        suggestions,
        tuple(excuses),
        is_doubtful=is_doubtful,
        owner=classes[0],
        opening=use.scope.block.span(node)[0],
    )


def is_partial(cls: Class | None) -> bool:
    """Whether the real object is likely to be of a subclass that we cannot see."""
    if cls is None:
        return False
    is_final = cls.name in _SELDOM_EXTENDED and cls.module.is_stub
    is_foreign = cls.module.is_library and not cls.exact and not is_final
    return is_foreign or bool(_MEANT_FOR_SUBCLASSING.search(cls.name))


def absence_of(inference: Inference, owner: Value, name: str) -> Absence:
    if isinstance(owner, Module):
        return _absence_from_module(inference, owner, name)
    hierarchy = inference.hierarchy
    cls = owner.after if isinstance(owner, Super) else class_of(owner)
    if cls is None or hierarchy.member(cls, name, skip=isinstance(owner, Super)):
        return Absence.UNPROVEN
    # A framework speaks for its library's classes, whose source is full of tricks.
    added, classes = inference.libraries.added_to(inference, cls)
    # A model's own `__getattr__` adds names to its fields, and hardly one that is a slip from them.
    is_model = added and added.is_record and _is_whole(inference, cls)
    if (
        (added and name in added.names)
        or (hierarchy.may_have_anything(cls, classes) and not is_model)
        or (isinstance(owner, Class) and (name in _OF_EVERY_CLASS or name == "register"))
        or any(name in (slots(each) or ()) for each in classes)
    ):
        return Absence.UNPROVEN
    is_listed = not added or (added.is_complete and not name.startswith("_"))
    own = Absence.SURE if is_listed and hierarchy.is_closed(cls, classes) else Absence.LIKELY
    return min([own, *(absence_from_library(inference, each.module, name) for each in classes)])


def _is_whole(inference: Inference, cls: Class) -> bool:
    mro = inference.hierarchy.mro(cls)
    parts = (part for each in mro.classes for part in each.module.parts(each.scope))
    return mro.complete and not any(part.block.fault for part in parts)


def _absence_of_slot(inference: Inference, owner: Value, name: str) -> Absence:
    return Absence.SURE if _cannot_store(inference, owner, name) else Absence.UNPROVEN


def _cannot_store(inference: Inference, owner: Value, name: str) -> bool:
    if not isinstance(owner, Instance) or not inference.hierarchy.is_plain(owner.of):
        return False
    for cls in inference.hierarchy.mro(owner.of).classes:
        declared, names = slots(cls), cls.module.names(cls.scope)
        if declared is None or {name, "__dict__"} & declared or is_record(cls):
            return False
        if name in names or "__setattr__" in names or not declared:
            return False
    return not is_partial(owner.of)


def module_lacks(inference: Inference, module: Module, name: str) -> bool:
    return _absence_from_module(inference, module, name) is Absence.SURE


def _absence_from_module(inference: Inference, module: Module, name: str) -> Absence:
    namespaces = inference.namespaces
    if (
        namespaces.global_name(module, name)
        or inference.resolver.submodule(module, name)
        or name.startswith("__")
        or hasattr(types.ModuleType, name)
        or count_of(inference.resolver.twin_text(module), name)
    ):
        return Absence.UNPROVEN
    framework = inference.libraries.named(inference.libraries.package_of(module))
    if framework and f"{inference.resolver.name_of(module)}.{name}" in framework.sets_in_modules:
        return Absence.UNPROVEN
    if namespaces.global_name(module, "__getattr__"):
        # A stub beside it lists what the function gives, as numpy's does.
        stub = "" if module.is_stub else inference.resolver.twin_text(module)
        is_listed = module.is_library and stub and "\ndef __getattr__" not in stub
        is_absent = is_listed and not count_of(module.document.text, name)
        return Absence.LIKELY if is_absent else Absence.UNPROVEN
    # A stub leaves out what its source gets by a star import, as `tty` does from `termios`.
    starred = _STAR_IMPORT.findall(inference.resolver.twin_text(module))
    if any(name in standard_words(each) for each in starred):
        return Absence.UNPROVEN
    if namespaces.may_supply(module, name):
        is_visible = namespaces.only_writes_globals(module) and not module.is_library
        return Absence.LIKELY if is_visible else Absence.UNPROVEN
    return absence_from_library(inference, module, name)


def absence_from_library(inference: Inference, module: Module, name: str) -> Absence:
    """Stubs leave names out, and libraries play tricks. Any mention of the name excuses it."""
    if not module.is_library:
        return Absence.SURE
    text = inference.resolver.twin_text(module) if module.is_stub else module.document.text
    if count_of(text, name):
        return Absence.UNPROVEN
    return Absence.LIKELY if module.is_stub and name.startswith("_") else Absence.SURE


def member_names(inference: Inference, owner: Value) -> set[str]:
    if isinstance(owner, Module):
        return inference.namespaces.global_names(owner) | inference.resolver.submodule_names(owner)
    cls = owner.after if isinstance(owner, Super) else class_of(owner)
    assert cls
    prefix = f"_{cls.name.lstrip('_')}__"
    added, _ = inference.libraries.added_to(inference, cls)
    names = inference.hierarchy.member_names(cls) | (added.names if added else set())
    return {re.sub(f"^{prefix}", "__", name) for name in names}
