"""Which library a definition comes from, and which frameworks apply to it."""

from __future__ import annotations

import ast
from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from surehand.semantic.framework import Framework, Frameworks, Members
from surehand.semantic.hierarchy import Hierarchy
from surehand.semantic.module import Module
from surehand.semantic.module_cache import ModuleCache
from surehand.semantic.resolver import ModuleResolver
from surehand.semantic.site import Site
from surehand.semantic.values import Class, Function, Value, class_of
from surehand.syntax.nodes import dotted
from surehand.workspace.interpreter import Interpreter

if TYPE_CHECKING:
    from surehand.semantic.inference import Inference

# Tests are often run from another environment than the one that the editor has.
_ALWAYS = ("pytest", "_pytest", "unittest", "mock", "pytest_mock")
# The module cache is replaced when a package is installed.
_INSTALLED: WeakKeyDictionary[ModuleCache, dict[Interpreter, list[Framework]]] = WeakKeyDictionary()


class Libraries:
    def __init__(
        self, resolver: ModuleResolver, hierarchy: Hierarchy, frameworks: Frameworks
    ) -> None:
        self._resolver = resolver
        self._hierarchy = hierarchy
        self._frameworks = frameworks
        self._packages: dict[Module, str] = {}
        self._of_classes: dict[Class, list[Framework]] = {}

    @cached_property
    def installed(self) -> list[Framework]:
        """The frameworks whose libraries the project can import."""
        return list(
            dict.fromkeys([*(self._frameworks[n]() for n in _ALWAYS), *self.of_applications])
        )

    @cached_property
    def of_applications(self) -> list[Framework]:
        """The same, less those for tests, which diagnostics do not need."""
        resolver = self._resolver
        known = _INSTALLED.setdefault(resolver.store, {})
        if resolver.interpreter not in known:
            names = (n for n in self._frameworks if n not in _ALWAYS and resolver.library_files(n))
            known[resolver.interpreter] = list(dict.fromkeys(self._frameworks[n]() for n in names))
        return known[resolver.interpreter]

    def named(self, package: str) -> Framework | None:
        return self._frameworks[package]() if package in self._frameworks else None

    def package_of(self, module: Module) -> str:
        """Return the top-level package of a library's module, or nothing for the project's."""
        if module not in self._packages:
            name = self._resolver.name_of(module) if module.is_library else ""
            self._packages[module] = name.partition(".")[0]
        return self._packages[module]

    def is_third_party(self, module: Module) -> bool:
        return module.is_library and not self._resolver.is_standard(module)

    def of_class(self, cls: Class) -> list[Framework]:
        """Return the frameworks of a class's ancestors and of their decorators."""
        if cls not in self._of_classes:
            packages = []
            for each in self._hierarchy.mro(cls).classes:
                if self.is_third_party(each.module):
                    packages.append(self.package_of(each.module))
                elif not each.module.is_library and each.scope.parent:
                    sites = (
                        Site(each.module, each.scope.parent, d) for d in each.node.decorator_list
                    )
                    packages += (imported_name(site).partition(".")[0] for site in sites)
            self._of_classes[cls] = list(dict.fromkeys(filter(None, map(self.named, packages))))
        return self._of_classes[cls]

    def of_callee(self, callee: Function | Class) -> list[Framework]:
        if cls := class_of(callee.receiver if isinstance(callee, Function) else callee):
            return self.of_class(cls)
        if not self.is_third_party(callee.module):
            return []
        if found := self.named(self.package_of(callee.module)):
            return [found]
        return [each for each in self.of_applications if callee.node.name in each.wrapped_as]

    def added_to(self, inference: Inference, cls: Class) -> tuple[Members | None, list[Class]]:
        """Return what frameworks add to a class, and the ancestors that they do not speak for."""
        answers = {f: m for f in self.of_class(cls) if (m := f.members(inference, cls))}
        classes = self._hierarchy.mro(cls).classes
        if not answers:
            return None, list(classes)
        described = {package for each in answers for package in each.packages}
        rest = [each for each in classes if self.package_of(each.module) not in described]
        names = frozenset[str]().union(*(each.names for each in answers.values()))
        derived = {name: cls for each in answers.values() for name, cls in each.derived.items()}
        is_complete = all(each.is_complete for each in answers.values())
        is_record = all(each.is_record for each in answers.values())
        return Members(names, is_complete, derived, is_record), rest

    def ancestor(self, value: Value, *names: str) -> Class | None:
        """Return the nearest ancestor of a class, or of an instance's, that has such a name."""
        cls = class_of(value)
        classes = self._hierarchy.mro(cls).classes if cls else ()
        return next((each for each in classes if is_named(each, *names)), None)


def is_named(value: Value, *names: str) -> bool:
    """Return whether a library's class or function has one of these qualified names.

    `django.db.models.Model` matches wherever below `django.db.models` the class is defined.
    """
    if not isinstance(value, Class | Function) or not value.module.is_library:
        return False
    path = value.module.path.rpartition(".")[0]
    return any(
        value.node.name == last and f"/{package.replace('.', '/')}/" in f"{path}/"
        for package, _, last in (name.rpartition(".") for name in names)
    )


def imported_name(site: Site) -> str:
    """Return the qualified name of `a.b` or `a.b(...)` by the file's imports, or nothing.

    It reads no other file, so it also works for a library that is not installed.
    """
    node = site.node.func if isinstance(site.node, ast.Call) else site.node
    first, dot, rest = dotted(node).partition(".")
    for binding in site.module.names(site.module.home_of(first, site.scope)).get(first, ()):
        if imported := binding.imported:
            return ".".join(filter(None, (imported.module, imported.name))) + dot + rest
    return ""
