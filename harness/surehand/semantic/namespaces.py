"""Names across modules: star imports, exports and builtins."""

from __future__ import annotations

import builtins
from collections.abc import Iterator
from typing import NamedTuple

from surehand.semantic.module import Module
from surehand.semantic.resolver import ModuleResolver
from surehand.semantic.scopes import Binding, Scope, Use

# Ours, those of other platforms and newer releases, and what every module or class is given.
BUILTINS = frozenset(vars(builtins)) - {"_"} | {
    "WindowsError", "PythonFinalizationError", "ImportCycleError", "frozendict", "sentinel",
    "copyright", "credits", "exit", "help", "license", "quit",
    "__annotations__", "__annotate__", "__builtins__", "__cached__", "__class__", "__file__",
    "__module__", "__path__", "__qualname__",
}  # fmt: skip


class Found(NamedTuple):
    """A name in the scope where it lives."""

    module: Module
    scope: Scope
    name: str
    bindings: tuple[Binding, ...]


class Namespaces:
    def __init__(self, resolver: ModuleResolver) -> None:
        self.resolver = resolver
        self._stars: dict[Module, list[Module | None]] = {}

    def lookup(
        self, module: Module, scope: Scope, name: str, use: Use | None = None
    ) -> Found | None:
        """What a bare name means in a scope. None for a builtin, as for an undefined name."""
        name = scope.mangled(name)
        home = module.home_of(name, scope, use)
        if bindings := module.names(home).get(name):
            return Found(module, home, name, tuple(bindings))
        found = self.starred(module, name)
        if not found and module.inherits:
            return self.global_name(module.inherits, name)
        return found

    def global_name(self, module: Module, name: str) -> Found | None:
        return self.lookup(module, module.top, name)

    def starred(self, module: Module, name: str) -> Found | None:
        """What the module's star imports give it under a name."""
        return self._through_stars(module, name, set())

    def all_starred(self, module: Module, name: str) -> list[Found]:
        """What each of the module's star imports gives it under a name."""
        sources = (s for s in self.stars(module) if s and _is_exported(s, name))
        return [found for each in sources if (found := self.global_name(each, name))]

    def is_open(self, module: Module) -> bool:
        """Whether the module may have names that its source does not show."""
        return any(
            each is None
            or each.writes_globals
            or (each is not module and each.exports is None and "__getattr__" in each.globals)
            for each in self._star_closure(module)
        )

    def may_supply(self, module: Module, name: str) -> bool:
        """Whether a global name that cannot be found may exist all the same."""
        return self.is_open(module) or any(
            name in each.unparsed_words or (each is not module and name in (each.exports or ()))
            for each in self._star_closure(module)
            if each
        )

    def only_writes_globals(self, module: Module) -> bool:
        """Whether it is open by its own doing, and has no star import that could bring more."""
        return module.writes_globals and not self.stars(module) and not module.unparsed_words

    def global_names(self, module: Module) -> set[str]:
        every = set[str]().union(*(each.globals for each in self._star_closure(module) if each))
        own = {name for name, bindings in module.globals.items() if bindings}
        return (own | {name for name in every - own if self.global_name(module, name)}) - {"*"}

    def stars(self, module: Module) -> list[Module | None]:
        """The modules that it imports all of, the last first. None for one that is not found."""
        if module not in self._stars:
            imports = (each.imported for each in reversed(module.globals.get("*", ())))
            self._stars[module] = [self.resolver.find(i.module, module) for i in imports if i]
        return self._stars[module]

    def _through_stars(self, module: Module, name: str, seen: set[Module]) -> Found | None:
        seen.add(module)
        for source in self.stars(module):
            if source and source not in seen and _is_exported(source, name):
                if bindings := source.globals.get(name):
                    return Found(source, source.top, name, tuple(bindings))
                if found := self._through_stars(source, name, seen):
                    return found
        return None

    def _star_closure(self, module: Module) -> Iterator[Module | None]:
        reached: list[Module | None] = [module]
        for each in reached:
            yield each
            reached += [s for s in self.stars(each) if s not in reached] if each else []


def _is_exported(module: Module, name: str) -> bool:
    if module.exports is not None:
        return name in module.exports
    return not name.startswith("_") or "__all__" in module.globals
