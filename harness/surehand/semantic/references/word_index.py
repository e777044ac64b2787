"""Every occurrence of one word, grouped by what must keep one name."""

from __future__ import annotations

import ast
from collections.abc import Hashable, Iterable
from functools import cached_property

from surehand.semantic.doctests import file_span
from surehand.semantic.model import SemanticModel
from surehand.semantic.module import Module
from surehand.semantic.references.keywords import Keywords, Reach
from surehand.semantic.references.members import is_derived, meaning
from surehand.semantic.site import Site
from surehand.semantic.symbols import Groups, Occurrence, Role, Symbol
from surehand.semantic.values import Function, Values
from surehand.syntax.words import Span


class WordIndex:
    """Ties are `firm` where Python's own rules make them, and the proof compares only those.

    The rest are conventions, as between the parameters of a method and of its override.
    """

    def __init__(self, model: SemanticModel, word: str, is_partial: bool) -> None:
        self.is_partial = is_partial
        self.model = model
        self.word = word
        self.modules: list[Module] = []
        self.functions: list[Function] = []  # those that have the word as a parameter
        self.firm, self.groups = Groups(), Groups()
        self.symbols: dict[Symbol, None] = {}
        self.places: dict[tuple[str, int], Occurrence] = {}

    @property
    def occurrences(self) -> Iterable[Occurrence]:
        return self.places.values()

    @cached_property
    def keywords(self) -> Keywords:
        return Keywords(self.model.inference, self.word, self.functions)

    def is_history(self, path: str) -> bool:
        """Return whether a file records the past, as a migration does."""
        return any(each.is_history(self, path) for each in self.model.frameworks)

    def tie(self, first: Symbol | Occurrence, *others: Symbol, firm: bool = True) -> None:
        self.symbols |= dict.fromkeys(s for s in (first, *others) if isinstance(s, Symbol))
        for other in others:
            self.groups.join(first, other)
            if firm:
                self.firm.join(first, other)

    def is_theirs(self, symbol: Symbol) -> bool:
        """Return whether a library defines it, unlike a `book_set` that our model gives to one."""
        return symbol.is_outside and not is_derived(self.model.inference, symbol)

    def is_defined(self, occurrence: Occurrence) -> bool:
        """Whether it means something that the project, or a library, is seen to define."""
        return self.firm.root(occurrence) in self._defined

    @cached_property
    def _defined(self) -> set[Hashable]:
        defined = {self.firm.root(each) for each in self.occurrences if each.defines}
        given = (s for s in self.symbols if s.is_outside or is_derived(self.model.inference, s))
        return defined | set(map(self.firm.root, given))

    def add(self, path: str, span: Span, role: Role, *symbols: Symbol) -> Occurrence:
        """One place can be added twice, as the `x` of `x += 1` is both read and bound."""
        occurrence = self.places.setdefault((path, span[0]), Occurrence(path, *span, role))
        occurrence.symbols += symbols
        self.tie(occurrence, *symbols)
        return occurrence

    def add_at(self, site: Site, span: Span, role: Role, *symbols: Symbol) -> Occurrence:
        """`span` is within the site's block."""
        occurrence = self.add(site.module.path, self.file_span(site, span), role, *symbols)
        occurrence.site = occurrence.site or site
        return occurrence

    def file_span(self, site: Site, span: Span) -> Span:
        offset = site.module.starts[site.block][0]
        return file_span(site.module, offset + span[0], offset + span[1])

    def add_attribute(
        self, site: Site, span: Span, receiver: ast.expr | None, values: Values | None = None
    ) -> Occurrence:
        """With neither a receiver nor its values, it is an attribute of who knows what."""
        if self.is_partial:
            return self.add_at(site, span, "attribute")
        if values is None:
            values = self.model.inference.at(site.at(receiver)) if receiver else (None,)
        is_written = isinstance(site.node, ast.Attribute)  # a string is never mangled
        name = site.scope.mangled(self.word) if is_written else self.word
        symbols, is_open = meaning(self.model.inference, values, name)
        occurrence = self.add_at(site, span, "attribute", *symbols)
        occurrence.is_open, occurrence.receiver = is_open, receiver
        if receiver:
            occurrence.is_guessed = self.model.inference.is_guessed(site.at(receiver))
        return occurrence

    def add_reach(self, site: Site, span: Span, role: Role, reach: Reach) -> Occurrence:
        occurrence = self.add_at(site, span, role, *reach.symbols)
        occurrence.calls = tuple(reach.unknown)
        occurrence.is_open = bool(reach.unknown) or (reach.escapes and not reach.is_taken)
        return occurrence
