"""Classes: their ancestors, their members, and whether the source shows all of those."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from surehand.semantic.module import Module
from surehand.semantic.namespaces import Found
from surehand.semantic.scopes import Scope
from surehand.semantic.values import Class, Form, Values
from surehand.syntax.nodes import decorator_names, last_name, strings_in

RECORD_DECORATORS = frozenset({"dataclass", "define", "frozen", "mutable"})
_PLAIN_DECORATORS = RECORD_DECORATORS | {
    "final", "total_ordering", "runtime_checkable", "unique", "type_check_only", "deprecated",
    "disjoint_base", "skip", "skipIf", "skipUnless", "skipif", "parametrize", "usefixtures",
}  # fmt: skip
_PLAIN_METACLASSES = ("ABCMeta", "EnumMeta", "EnumType", "type", "_ProtocolMeta")
_CATCH_ALLS = ("__getattr__", "__getattribute__")


@dataclass(frozen=True)
class Mro:
    classes: tuple[Class, ...]  # in method resolution order, without `object`
    complete: bool  # False if some base is unknown
    nearest: dict[str, Found | None] = field(default_factory=dict)  # the members asked for so far

    def has(self, *names: str) -> bool:
        return any(each.name in names and each.module.is_library for each in self.classes)


class Hierarchy:
    def __init__(self, infer: Callable[[Module, Scope, ast.expr], Values]) -> None:
        self._infer = infer
        self._mros: dict[tuple[Module, Scope], Mro] = {}

    def mro(self, cls: Class) -> Mro:
        key = cls.module, cls.scope
        if key not in self._mros:
            self._mros[key] = Mro((cls.itself,), False)  # in case it inherits from itself
            self._mros[key] = self._trace(cls.itself)
        return self._mros[key]

    def _trace(self, cls: Class) -> Mro:
        assert cls.scope.parent
        classes, complete, bases = [cls], True, cls.node.bases
        match bases:
            case [ast.Call(_, [_, *given]) as call] if last_name(call) == "with_metaclass":
                complete, bases = False, given
        for base in bases:
            head = base.value if isinstance(base, ast.Subscript) else base
            values = self._infer(cls.module, cls.scope.parent, head)
            complete = complete and bool(values)
            for value in values:
                if isinstance(value, Class) and value != cls:
                    mro = self.mro(value)
                    is_object = value.name == "object" and value.module.is_library
                    classes += () if is_object else mro.classes
                    complete = complete and mro.complete and value.exact
                elif value not in (Form("Generic"), Form("Protocol")):
                    complete = False
        # Keeping the last of each puts a shared base after all that derive from it, as C3 does.
        return Mro(tuple(reversed(dict.fromkeys(reversed(classes)))), complete)

    def members(self, cls: Class, name: str, *, skip: int = 0) -> Iterator[Found]:
        """Each definition of a mangled name along the lineage, nearest first."""
        for each in self.mro(cls).classes[skip:]:
            if found := own_member(each, name):
                yield found

    def member(self, cls: Class, name: str, *, skip: int = 0) -> Found | None:
        known = {} if skip else self.mro(cls).nearest
        if name not in known:
            known[name] = next(self.members(cls, name, skip=skip), None)
        return known[name]

    def member_names(self, cls: Class) -> set[str]:
        return {
            name
            for each in self.mro(cls).classes
            for names in (each.module.names(each.scope), each.module.attributes(each.scope))
            for name in (*names, *(slots(each) or ()))
        }

    def is_closed(self, cls: Class, among: Iterable[Class]) -> bool:
        """Return whether all bases are known, and these ancestors show all their attributes."""
        mro = self.mro(cls)
        return mro.complete and all(map(_is_closed, among))

    def may_have_anything(self, cls: Class, among: Iterable[Class]) -> bool:
        """Return whether a base is unknown, or one of these ancestors answers to any name."""
        mro = self.mro(cls)
        return not mro.complete or any(map(_may_have_anything, among))

    def is_plain(self, cls: Class) -> bool:
        """Whether calling it does what its `__init__` or its fields say."""
        mro = self.mro(cls)
        return mro.complete and all(map(_is_plain, mro.classes))


def own_member(cls: Class, name: str) -> Found | None:
    bindings = cls.module.names(cls.scope).get(name, [])
    if not bindings or not any(each.kind == "function" or each.annotation for each in bindings):
        bindings = bindings + cls.module.attributes(cls.scope).get(name, [])
    return Found(cls.module, cls.scope, name, tuple(bindings)) if bindings else None


def slots(cls: Class) -> set[str] | None:
    """The names in `__slots__`, if the class has a literal one."""
    bindings = cls.module.names(cls.scope).get("__slots__", [])
    values = [each.value for each in bindings]
    if len(values) != 1 or not isinstance(values[0], ast.Tuple | ast.List | ast.Set | ast.Constant):
        return None
    if any(isinstance(node, ast.Name) for node in ast.walk(values[0])):
        return None
    return {cls.scope.mangled(str(string.value)) for string in strings_in(values[0])}


def is_record(cls: Class) -> bool:
    """Whether its annotated names are the parameters of its constructor."""
    is_tuple = any(last_name(base) == "NamedTuple" for base in cls.node.bases)
    return is_tuple or not RECORD_DECORATORS.isdisjoint(decorator_names(cls.node))


def _is_plain(cls: Class) -> bool:
    metaclasses = [last_name(each.value) for each in cls.node.keywords if each.arg == "metaclass"]
    return _PLAIN_DECORATORS.issuperset(decorator_names(cls.node)) and all(
        name in _PLAIN_METACLASSES for name in metaclasses
    )


def _may_have_anything(cls: Class) -> bool:
    names = cls.module.names(cls.scope)
    # Stubs give many builtins a `__getattribute__` that does nothing special.
    catch_alls = _CATCH_ALLS[: 1 if cls.module.path.endswith("/builtins.pyi") else 2]
    is_metaclass = cls.name == "type" and cls.module.is_library
    is_half_typed = any(part.block.fault for part in cls.module.parts(cls.scope))
    return is_metaclass or is_half_typed or any(name in names for name in catch_alls)


def _is_closed(cls: Class) -> bool:
    cls.module.attributes(cls.scope)  # reads the methods, which may open the class
    is_dynamic = any(part.is_open for part in cls.module.parts(cls.scope))
    has_slots = "__slots__" in cls.module.names(cls.scope) and not cls.module.is_stub
    has_computed_slots = has_slots and slots(cls) is None
    return _is_plain(cls) and not (is_dynamic or has_computed_slots or _may_have_anything(cls))
