"""One symbol, as the groups of a word's index that belong to it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from surehand.semantic.references.word_index import WordIndex
from surehand.semantic.scopes import Binding
from surehand.semantic.symbols import Occurrence, Symbol
from surehand.semantic.values import Class, Function
from surehand.syntax.nodes import FunctionNode


class Selection:
    def __init__(
        self,
        index: WordIndex,
        seeds: Iterable[Occurrence | Symbol],
        origin: Selection | None = None,
    ) -> None:
        """The first seed is what the user pointed at. A companion name has an `origin`."""
        self.origin = origin
        self.index, self.model, self.word = index, index.model, index.word
        self.seeds = list(seeds)
        self._roots = {index.groups.root(each) for each in self.seeds}

    def __contains__(self, item: Symbol | Occurrence) -> bool:
        return self.index.groups.root(item) in self._roots

    def plus(self, more: Iterable[Occurrence]) -> Selection:
        return Selection(self.index, [*self.seeds, *more], self.origin)

    @cached_property
    def occurrences(self) -> list[Occurrence]:
        return [each for each in self.index.occurrences if each in self]

    @cached_property
    def others(self) -> list[Occurrence]:
        return [each for each in self.index.occurrences if each not in self]

    @cached_property
    def symbols(self) -> list[Symbol]:
        return [each for each in self.index.symbols if each in self]

    @cached_property
    def definition(self) -> Occurrence:
        """The place to name in a message about the whole."""
        first = self.seeds[0]
        if isinstance(first, Symbol):
            assert self.origin
            return self.origin.definition
        defining = (each for each in self.occurrences if each.defines)
        return first if first.defines else next(defining, first)

    @cached_property
    def globals(self) -> list[Symbol]:
        return [each for each in self.symbols if each.is_global]

    @cached_property
    def owners(self) -> list[Class]:
        """The classes that have it as a member."""
        return [each.owner for each in self.symbols if each.owner]

    @cached_property
    def takers(self) -> list[Function]:
        """The functions that have it as a parameter."""
        return [
            Function(each.module, each.scope)
            for each in self.symbols
            if each.is_parameter and each.module and each.scope
            if isinstance(each.scope.node, FunctionNode)
        ]

    @cached_property
    def bindings(self) -> list[tuple[Symbol, Binding]]:
        return [
            (each, binding)
            for each in self.symbols
            if each.module and each.scope
            for binding in each.module.names(each.scope).get(each.name, ())
        ]

    @cached_property
    def functions(self) -> list[Function]:
        """The functions and methods that have it as their name."""
        return [
            Function(symbol.module, binding.inner)
            for symbol, binding in self.bindings
            if symbol.module and binding.inner and binding.kind == "function"
        ]

    @cached_property
    def classes(self) -> list[Class]:
        """The classes that have it as their name."""
        return [
            Class(symbol.module, binding.inner)
            for symbol, binding in self.bindings
            if symbol.module and binding.inner and binding.kind == "class"
        ]

    @property
    def definitions(self) -> list[Class | Function]:
        return [*self.functions, *self.classes]

    @cached_property
    def has_fields(self) -> bool:
        """Whether it is a member that a constructor may take as a keyword."""
        kinds = (binding.kind for symbol, binding in self.bindings if symbol.owner)
        return any(kind in ("variable", "declaration") for kind in kinds)

    @cached_property
    def is_unused(self) -> bool:
        """Whether nothing but its definitions names it."""
        is_open = any(each.is_open and each.role == "attribute" for each in self.others)
        return not is_open and all(each.defines for each in self.occurrences)

    @cached_property
    def is_local(self) -> bool:
        return all(each.is_local for each in self.symbols)
