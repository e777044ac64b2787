"""What an expression is.

In declared mode, which diagnostics use, inference trusts only annotations, constructors, imports
and frameworks. Whatever it cannot tell is UNKNOWN, and its users stay quiet about that. With
`heuristics` set, as for a refactoring, it also reads what unannotated code does.
"""

from __future__ import annotations

import ast
import re
import weakref
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, cast

from surehand.semantic import containers
from surehand.semantic.annotations import Annotations, typing_name
from surehand.semantic.framework import Frameworks
from surehand.semantic.hierarchy import Hierarchy
from surehand.semantic.libraries import Libraries
from surehand.semantic.module import Module
from surehand.semantic.namespaces import Found, Namespaces
from surehand.semantic.narrowing import narrowed
from surehand.semantic.resolver import ModuleResolver
from surehand.semantic.scopes import Binding, Scope, Step
from surehand.semantic.site import Site, classes_in
from surehand.semantic.values import (
    UNKNOWN,
    Class,
    Form,
    Function,
    Instance,
    Pending,
    Super,
    Value,
    Values,
    class_of,
    instances,
    union,
)
from surehand.syntax.nodes import FunctionNode, decorator_names, dotted, last_name

if TYPE_CHECKING:
    from surehand.semantic.heuristics import Heuristics

_PROPERTIES = frozenset({"property", "cached_property", "abstractproperty", "setter", "deleter"})
_MANAGERS = frozenset({"contextmanager", "asynccontextmanager"})
# Decorators that leave a function's parameters as they are written.
_TRANSPARENT = _MANAGERS | {
    "staticmethod", "classmethod", "abstractmethod", "overload", "override", "final", "wraps",
    "no_type_check", "deprecated", "type_check_only", "lru_cache", "cache",
}  # fmt: skip
_LITERALS: dict[type, str] = {
    ast.JoinedStr: "str", ast.List: "list", ast.ListComp: "list", ast.Dict: "dict",
    ast.DictComp: "dict", ast.Set: "set", ast.SetComp: "set", ast.Tuple: "tuple",
}  # fmt: skip
_RECEIVER = re.compile(r"self|cls|mcs|[ck]lass|meta|this")
_DEEPEST = 40
_Fact = TypeVar("_Fact")


class Search(Protocol):
    def __call__(self, word: str, *parts: str) -> Sequence[Module] | None:
        """Return the project's modules that hold the word and the parts, or None if unknown yet."""


# For a name, each class or alias that is written as made from it, with its module.
Derived = Callable[[str], Iterable[tuple[Module, str]]]


class Inference:
    def __init__(
        self,
        resolver: ModuleResolver,
        frameworks: Frameworks,
        search: Search,
        derived: Derived = lambda _: (),
    ) -> None:
        self.heuristics: Heuristics | None = None
        self.search = search
        self._derived = derived
        self.resolver = resolver
        self.namespaces = Namespaces(resolver)
        # Weakly, or each keystroke's texts would wait in a cycle for a full collection.
        weak_self = weakref.proxy(self)
        self.hierarchy = Hierarchy(lambda module, scope, node: weak_self.infer(module, scope, node))
        self.annotations = Annotations(weak_self)
        self.libraries = Libraries(resolver, self.hierarchy, frameworks)
        self._facts: dict[Hashable, Any] = {}
        self._known: dict[Hashable, Values] = {}
        self._depth = 0
        self.guesses = 0  # It grows whenever an answer that rests on a guess is given.
        self._guessed: set[Hashable] = set()

    def remembered(self, key: Hashable, compute: Callable[[], Values]) -> Values:
        if (values := self._known.get(key)) is None:
            if self._depth > _DEEPEST:
                return UNKNOWN
            self._known[key] = UNKNOWN  # what a definition that leads back to itself sees
            self._depth, guesses = self._depth + 1, self.guesses
            try:
                self._known[key] = values = compute()
            finally:
                self._depth -= 1
            if self.guesses != guesses:
                self._guessed.add(key)
        elif self._guessed and key in self._guessed:
            self.guesses += 1
        return values

    def guess(self, values: Values) -> Values:
        """Mark an answer that rests on what something is called, and all that follows from it."""
        self.guesses += any(values)
        return values

    def is_guessed(self, site: Site) -> bool:
        """Return whether what is known of an expression rests on a guess."""
        self.at(site)
        return (site.module, site.node) in self._guessed

    def once(self, key: Hashable, compute: Callable[[], _Fact]) -> _Fact:
        """Work out a framework's fact once for this snapshot."""
        if key not in self._facts:
            guesses = self.guesses
            self._facts[key] = compute()
            if self.guesses != guesses:
                self._guessed.add(key)
        elif self._guessed and key in self._guessed:
            self.guesses += 1
        return cast(_Fact, self._facts[key])

    def subclasses(self, cls: Class) -> list[Class]:
        """Return the project's classes that descend from it."""
        reached, names = [cls.name], defaultdict(set)
        for base in reached:
            for module, derived in self._derived(base):
                names[module].add(derived)
                reached += () if derived in reached else [derived]
        found = (each for module in names for each in classes_in(module, *names[module]))
        return [each for each in found if cls.itself in self.hierarchy.mro(each).classes[1:]]

    def at(self, site: Site) -> Values:
        """Return what the expression at a site may be. The answer is never empty."""
        assert isinstance(site.node, ast.expr)
        return self.infer(site.module, site.scope, site.node) or UNKNOWN

    def infer(self, module: Module, scope: Scope, node: ast.expr) -> Values:
        return self.remembered((module, node), lambda: self._narrowed(module, scope, node))

    def _narrowed(self, module: Module, scope: Scope, node: ast.expr) -> Values:
        if self.heuristics:
            site = Site(module, scope, node)
            guessed = self.heuristics.expression(site)
            return narrowed(self, site, guessed or self._infer(module, scope, node))
        groups, subject = [self._infer(module, scope, node)], dotted(node)
        here = scope if subject else None
        while here:
            for test in here.narrowed.get(subject, ()):
                kinds = test.elts if isinstance(test, ast.Tuple) else [test]
                groups += [self.narrowed_to(module, here, kind) for kind in kinds]
            here = here.parent
        return union(groups)

    def narrowed_to(self, module: Module, scope: Scope, kind: ast.expr | None) -> Values:
        return self.annotations.read(module, scope, kind) if kind else UNKNOWN

    def _infer(self, module: Module, scope: Scope, node: ast.expr) -> Values:
        def of(part: ast.expr) -> Values:
            return self.infer(module, scope, part)

        match node:
            case ast.Name(name):
                found = self.namespaces.lookup(module, scope, name)
                if found and found.scope.kind == "class" and _is_own_value(found, node):
                    found = self.namespaces.global_name(module, name)
                if found and scope.kind == found.scope.kind == "class" and _is_field(found):
                    return UNKNOWN
                return self.value_of(reaching(found, scope, node)) if found else self.builtin(name)
            case ast.Attribute(owner, name):
                return union([self.attribute(each, scope.mangled(name)) for each in of(owner)])
            case ast.Call():
                return self._call(module, scope, node)
            case ast.Constant(value):
                return () if value is None else self.instance_of(type(value).__name__)
            case ast.IfExp(_, first, second):
                return union([of(first), of(second)])
            case ast.BoolOp(_, operands):
                return union(map(of, operands))
            case ast.BinOp(left, ast.Div()):
                paths = (
                    v if self.libraries.ancestor(v, "pathlib.PurePath") else None for v in of(left)
                )
                return union([tuple(paths)]) or UNKNOWN
            case ast.NamedExpr(_, inner):
                return of(inner)
            case ast.Await(inner):
                return union(v.result if isinstance(v, Pending) else UNKNOWN for v in of(inner))
            case ast.Subscript(owner, index):
                return union(containers.item(self, each, index) for each in of(owner))
            case ast.Tuple(items) | ast.List(items) if 0 < len(items) < 10:
                parts = tuple(map(of, items))
                is_tuple = isinstance(node, ast.Tuple)
                return self.instance_of(
                    _LITERALS[type(node)], parts if is_tuple else (union(parts),)
                )
        return self.instance_of(_LITERALS[type(node)]) if type(node) in _LITERALS else UNKNOWN

    @cached_property
    def _builtins(self) -> Module | None:
        return self.resolver.standard("builtins")

    def builtin(self, name: str) -> Values:
        found = self._builtins and self.namespaces.global_name(self._builtins, name)
        return self.value_of(found) if found and found.bindings[0].kind != "import" else UNKNOWN

    def instance_of(self, builtin: str, items: tuple[Values, ...] = ()) -> Values:
        classes = self.builtin(builtin)
        return tuple(Instance(c, items) if isinstance(c, Class) else None for c in classes)

    # Names

    def value_of(self, found: Found) -> Values:
        if found.module.is_library and (special := typing_name(self, found)):
            return special
        declared = [each for each in found.bindings if each.annotation]
        return union([self.bound(found.module, each) for each in declared or found.bindings])

    def bound(self, module: Module, binding: Binding) -> Values:
        def compute() -> Values:
            declared = self._bound(module, binding)
            return self.heuristics.bound(module, binding, declared) if self.heuristics else declared

        return self.remembered((module, binding), compute)

    def _bound(self, module: Module, binding: Binding) -> Values:
        if binding.imported:
            source = self.resolver.find(binding.imported.module, module)
            name = binding.imported.name
            if source is module and name and (submodule := self.resolver.submodule(module, name)):
                return (submodule,)
            return self.attribute(source, name) if name else (source,)
        if binding.inner and binding.kind == "class":
            return (Class(module, binding.inner),)
        if binding.inner:
            return self.decorated(Function(module, binding.inner))
        if binding.kind == "parameter":
            return self.parameter(module, binding)
        if binding.annotation and last_name(binding.annotation) not in ("Final", "TypeAlias"):
            return self.annotations.read(module, binding.scope, binding.annotation)
        if binding.value is None:
            return UNKNOWN
        values = self.infer(module, binding.scope, binding.value)
        for step in binding.steps:
            values = union(self.step(each, step) for each in values)
        return values

    def decorated(self, function: Function) -> Values:
        is_itself = _TRANSPARENT.issuperset(decorator_names(function.node))
        if is_itself:
            return (function,)
        return self.heuristics.decorated(function) if self.heuristics else (function, *UNKNOWN)

    def parameter(self, module: Module, binding: Binding) -> Values:
        function, owner = binding.scope.node, binding.scope.owner
        assert isinstance(function, FunctionNode | ast.Lambda)
        if binding.is_receiver and owner and isinstance(function, FunctionNode):
            if not self.heuristics and not _RECEIVER.search(binding.name):
                return UNKNOWN  # It may be a plain function that the class only holds.
            cls = Class(module, module.whole(owner), exact=False)
            implicit = function.name in ("__new__", "__init_subclass__", "__class_getitem__")
            is_class = implicit or "classmethod" in decorator_names(function)
            if binding.name == "cls" and not is_class:
                # In a metaclass, `cls` is the instance. Elsewhere something else binds the class.
                mro = self.hierarchy.mro(cls)
                is_class = not mro.has("type") and (mro.complete or bool(function.decorator_list))
            return (cls,) if is_class else (Instance(cls),)
        assert binding.scope.parent
        values = self.annotations.read(module, binding.scope.parent, binding.annotation)
        if binding.node is function.args.vararg:
            return self.instance_of("list", (values,)) + UNKNOWN  # a tuple of any length
        if binding.node is function.args.kwarg:
            return self.instance_of("dict", (self.instance_of("str"), values))
        return values

    def step(self, value: Value, step: Step) -> Values:
        if step == "caught":
            is_tuple = isinstance(value, Instance) and value.items
            return instances(
                union(value.items) if isinstance(value, Instance) and is_tuple else (value,)
            )
        if step == "enter":
            return (
                value.result if isinstance(value, Pending) else self.call_method(value, "__enter__")
            )
        return UNKNOWN if step == "unknown" else containers.part(self, value, step)

    # Attributes

    def attribute(self, value: Value, name: str) -> Values:
        declared = self.declared_attribute(value, name)
        return self.heuristics.attribute(value, name, declared) if self.heuristics else declared

    def declared_attribute(self, value: Value, name: str) -> Values:
        if isinstance(value, Module):
            found = self.namespaces.global_name(value, name)
            return self.value_of(found) if found else (self.resolver.submodule(value, name),)
        if isinstance(value, Super):
            found = self.hierarchy.member(value.after, name, skip=1)
            receiver = Instance(Class(value.after.module, value.after.scope))
            return self._member(found, receiver) if found else UNKNOWN
        if not isinstance(value, Instance | Class):
            return UNKNOWN
        cls = value.of if isinstance(value, Instance) else value
        if name == "__class__" and isinstance(value, Instance):
            return (cls,)
        for framework in self.libraries.of_class(cls):
            if (known := framework.attribute(self, value, name)) is not None:
                return known
        found = self.hierarchy.member(cls, name)
        return self._member(found, value) if found else UNKNOWN

    def _member(self, found: Found, receiver: Instance | Class) -> Values:
        functions = [b.inner for b in found.bindings if b.inner and b.kind == "function"]
        decorators = decorator_names(functions[0].node) if functions else []
        # Projects write their own kinds of `property`.
        if makes_property(decorators, by_ending=bool(self.heuristics)):
            getter = Function(found.module, functions[0], receiver)
            return self.result(getter) if isinstance(receiver, Instance) else UNKNOWN
        values, cls = self.value_of(found), class_of(receiver)
        assert cls
        if len(functions) == len(found.bindings):
            return tuple(
                Function(v.module, v.scope, receiver) if isinstance(v, Function) else v
                for v in values
            )
        # A metaclass, or a base that we cannot see, may put something else in a field's place.
        is_replaced = not self.heuristics and not self.hierarchy.is_plain(cls)
        if any(each.annotation or each.kind == "class" for each in found.bindings):
            if isinstance(receiver, Class) and not self.heuristics and found.bindings[0].annotation:
                is_shared = last_name(found.bindings[0].annotation) in ("ClassVar", "Final")
                if not is_shared and (is_replaced or _is_field(found)):
                    return UNKNOWN
            return union(self._described(each) for each in values)
        in_body = any(each.scope.kind == "class" for each in found.bindings)
        if in_body and self.hierarchy.mro(cls).has("Enum"):
            return (Instance(cls),)
        doubt = UNKNOWN if in_body and is_replaced else ()
        return self.unannotated(union([*map(self._described, values), doubt]))

    def _described(self, value: Value) -> Values:
        """A descriptor gives something other than itself, and so may a stored function."""
        is_descriptor = isinstance(value, Instance) and any(
            self.hierarchy.member(value.of, name) for name in ("__get__", "__set__")
        )
        is_stored_function = isinstance(value, Function) and not self.heuristics
        return UNKNOWN if is_descriptor or is_stored_function else (value,)

    def unannotated(self, values: Values) -> Values:
        """A subclass or a caller may store anything, so only a class's own instances count."""
        if self.heuristics:
            return values or UNKNOWN
        is_own = [isinstance(each, Instance) and not each.of.module.is_stub for each in values]
        return values if values and all(is_own) else union([values, UNKNOWN])

    # Calls

    def _call(self, module: Module, scope: Scope, node: ast.Call) -> Values:
        if dotted(node.func) == "super":
            method: Scope | None = scope
            while method and not method.owner:
                method = method.parent
            if node.args:
                named = self.infer(module, scope, node.args[0])
                return tuple(
                    Super(each.itself) if isinstance(each, Class) else None for each in named
                )
            owner = method.owner if method else None
            return (Super(Class(module, module.whole(owner))),) if owner else UNKNOWN
        callees = self.infer(module, scope, node.func)
        if callees == (Form("cast"),) and node.args:
            return self.annotations.read(module, scope, node.args[0])
        arguments = (self.infer(module, scope, each) for each in node.args)
        if known := containers.call(self, callees, arguments):
            return known
        results = [self.called(each, Site(module, scope, node)) for each in callees]
        is_overloaded = len(set(results)) > 1 and all(isinstance(c, Function) for c in callees)
        return union([*results, UNKNOWN] if is_overloaded or not results else results)

    def called(self, callee: Value, call: Site | None = None) -> Values:
        if isinstance(callee, Class | Function):
            for framework in self.libraries.of_callee(callee):
                if (known := framework.call(self, callee, call)) is not None:
                    return known
        if self.heuristics and (guessed := self.heuristics.called(callee)):
            return guessed
        if isinstance(callee, Class):
            constructor = self.hierarchy.member(callee, "__new__")
            is_factory = constructor and not constructor.module.is_stub
            is_metaclass = self.hierarchy.mro(callee).has("type", "Enum")
            return (Instance(callee), *(UNKNOWN if is_factory or is_metaclass else ()))
        if isinstance(callee, Function):
            return self.result(callee)
        return self.call_method(callee, "__call__")

    def call_method(self, value: Value, name: str) -> Values:
        methods = self.attribute(value, name) if isinstance(value, Instance) else UNKNOWN
        return union(self.called(m) if isinstance(m, Function) else UNKNOWN for m in methods)

    def result(self, function: Function) -> Values:
        def compute() -> Values:
            declared = self.returned(function)
            return self.heuristics.returned(function, declared) if self.heuristics else declared

        values = self.remembered(function, compute)
        if not _MANAGERS.isdisjoint(decorator_names(function.node)):
            return (Pending(union(self.step(each, "each") for each in values)),)
        return (Pending(values),) if isinstance(function.node, ast.AsyncFunctionDef) else values

    def returned(self, function: Function) -> Values:
        assert function.scope.parent
        scope, annotation = function.scope.parent, function.node.returns
        return self.annotations.read(function.module, scope, annotation, function.receiver)


def makes_property(decorators: Iterable[str], *, by_ending: bool = False) -> bool:
    """With `by_ending`, a name such as `hybrid_property` counts too, which is only likely."""
    return any(
        each in _PROPERTIES or (by_ending and each.lower().endswith("property"))
        for each in decorators
    )


def _is_own_value(found: Found, use: ast.Name) -> bool:
    """Return whether a class reads a name in order to bind it, as in `json = json.dumps`."""
    first = found.bindings[0].value
    return first is not None and any(each is use for each in ast.walk(first))


def _is_field(found: Found) -> bool:
    """Return whether it is written like `size: int = field()`, which puts no `int` in the class."""
    return any(each.annotation and isinstance(each.value, ast.Call) for each in found.bindings)


def reaching(found: Found, scope: Scope, use: ast.Name) -> Found:
    """Leave out the bindings that a later one has surely replaced by the time of the use."""
    bindings, line = found.bindings, getattr(use, "lineno", 0)
    if len(bindings) > 1 and scope.kind == "function" and all(b.scope is scope for b in bindings):
        for index in reversed(range(len(bindings))):
            first, last = bindings[index].holds
            if first <= line <= last and bindings[index].kind == "variable":
                between = [b for b in bindings[index:] if getattr(b.node, "lineno", 0) <= last]
                # A parameter that comes as text is often replaced by what the text names.
                declared = [
                    b for b in bindings if b.annotation and last_name(b.annotation) != "str"
                ]
                return Found(found.module, found.scope, found.name, (*declared, *between))
    return found
