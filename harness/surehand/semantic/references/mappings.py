"""Doubts about a name that crosses between fields and the keys of a mapping.

`Row(**asdict(order))` spells no field, yet it needs both classes to use the same names. So does
a view that replies with `asdict(order)`, or that fills a model from the request.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from surehand.semantic.references.calls import Calls
from surehand.semantic.references.computed import built_names, holder_and_name, is_on, lookups
from surehand.semantic.references.exposure import recipient
from surehand.semantic.references.introspection import modules_near
from surehand.semantic.references.key_flow import is_only_shown
from surehand.semantic.references.keywords import KEY_METHODS
from surehand.semantic.references.listings import is_copied, is_field, is_saved, is_served, listings
from surehand.semantic.references.read_strings import is_filled, is_typed_dict
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.splats import Splats
from surehand.semantic.references.written_keys import (
    has_declared_keys,
    is_spelt_out,
    is_written_out,
    looped_mapping,
)
from surehand.semantic.site import Site
from surehand.semantic.symbols import Decision, Doubt, Occurrence
from surehand.syntax.nodes import last_name, string_value
from surehand.workspace.layout import is_test_file

_SQL = re.compile(r"\s*(?:create table|insert into|select|update)\s", re.IGNORECASE)


class Mappings:
    def __init__(self, selection: Selection, splats: Splats) -> None:
        self._selection, self._model, self._word = selection, selection.model, selection.word
        self._is_kept = any(each.keeps_keys(selection) for each in self._model.frameworks)
        self._splats = splats

    def decide(self, occurrence: Occurrence) -> Decision:
        """For a key, a placeholder or a column, which a listing that we lose sight of may reach."""
        site = occurrence.site
        if not site:
            return False
        text = string_value(site.node) or ""
        is_data = _SQL.match(text) or f'"{self._word}":' in text
        if is_data and self._unseen:
            return f"This may become a keyword in the call at {self._unseen[0].place}."
        if not self._travelling:
            return False
        if occurrence.role == "key":
            is_reached = not is_only_shown(self._selection, site)
        else:
            is_reached = bool(is_data) or has_placeholder(site, self._word)
        return is_reached and f"This may meet the fields that {self._travelling[0].place} lists."

    def as_attribute(self, key: Occurrence) -> Decision:
        """For the key of a mapping that we lose sight of, where a loop sets attributes by keys."""
        if not (key.site and key.is_open and self._setter) or is_only_shown(
            self._selection, key.site
        ):
            return False
        return f"This may be set as an attribute, by the loop at {self._setter.place}."

    def doubts(self, is_spelt: bool) -> Iterator[Doubt]:
        """If a string in doubt `is_spelt` as the name, the call is not asked about as well."""
        word = self._word
        for each in self._listings:
            if is_served(self._selection, each):
                yield Doubt.of_node(each, f"Another program may get this, with the key `{word}`.")
            elif is_saved(self._selection, each):
                yield Doubt.of_node(each, f"This may be saved to a file, with the key `{word}`.")
            elif self._fills_library(each):
                yield Doubt.of_node(each, f"This gives a library the keyword `{word}`.")
        for each in built_names(self._selection) if self._listings else ():
            if isinstance(each.parent, ast.Subscript) or last_name(each.argument_of) in KEY_METHODS:
                yield Doubt.of_node(each, f"This may be the key `{word}` of a listing of fields.")
        for each in () if is_spelt else self._unseen:
            is_unseen = self._splats.is_from_library(each) or not is_written_out(self._model, each)
            if is_unseen and not is_test_file(each.module.path):
                yield Doubt.of_node(each, f"This may have the key `{word}`, unseen by the code.")
        yield from () if self._is_kept else self._of_namesakes()

    def _fills_library(self, listing: Site) -> bool:
        """Return whether it is splatted into a library, as in `Client(**asdict(options))`."""
        inference, reach = self._model.inference, self._selection.index.keywords.of_dict(listing)
        if any(each.is_parameter and each.is_outside for each in reach.symbols):
            return True
        splats = (each for each in reach.ends if each.is_splat)
        return not reach.is_taken and any(
            (library := recipient(inference, each))
            and not library.is_standard
            and not inference.libraries.named(library.package)
            for each in splats
        )

    def _of_namesakes(self) -> Iterator[Doubt]:
        """Yield the fields and parameters that fill ours through a mapping, or that ours fills."""
        ours, index = self._selection, self._selection.index
        if not (is_field(ours) or self._unseen):
            return
        defining = (e for e in ours.others if e.defines and not index.is_history(e.path))
        for each in {index.groups.root(each): each for each in list(defining)[::-1]}.values():
            theirs = Selection(index, [each])
            if site := _filling(ours, theirs):
                yield Doubt.about(each, f"This may be filled from ours, at {site.place}.")
            elif site := _filling(theirs, ours):
                yield Doubt.about(each, f"This may fill ours, at {site.place}.")

    @cached_property
    def _listings(self) -> list[Site]:
        return [] if self._is_kept else listings(self._selection)

    @cached_property
    def _setter(self) -> Site | None:
        """A `setattr` near our classes, in a loop over a mapping whose keys are not seen there."""
        selection, model = self._selection, self._model
        owners = selection.owners if is_field(selection) and not self._is_kept else []
        family = [each for cls in owners for each in (cls, *model.subclasses(cls))]
        for module in modules_near(model, family, ["setattr("]):
            for block in module.blocks_holding("setattr("):
                for call in lookups(Site(module, block.scopes[0], ast.Pass())):
                    if self._sets_unseen_keys(call) and is_on(selection, call) is not False:
                        return call
        return None

    def _sets_unseen_keys(self, call: Site) -> bool:
        parts = holder_and_name(call.node) if last_name(call.node) == "setattr" else None
        if not parts or not (mapping := looped_mapping(name := call.at(parts[1]))):
            return False
        is_seen = has_declared_keys(self._model, mapping) or self._splats.is_seen(mapping)
        return not is_seen and not is_spelt_out(self._model, name)

    @cached_property
    def _unseen(self) -> list[Site]:
        return [] if self._is_kept else self._splats.unseen

    @cached_property
    def _travelling(self) -> list[Site]:
        """The listings that may leave their function. Python's own hooks hand theirs to no code."""
        keywords = self._selection.index.keywords
        return [
            each
            for each in self._listings
            if not getattr(each.surroundings.node, "name", "").endswith("__")
            if keywords.of_dict(each).escapes
        ]


def _filling(source: Selection, target: Selection) -> Site | None:
    """Return a place at which a mapping may carry one's value to the other, under their name."""
    listed = listings(source) if is_field(target) or target.takers else []
    for each in listed if is_field(target) else ():
        reach = source.index.keywords.of_dict(each)
        if any(symbol in target for symbol in reach.symbols):
            return each
        if is_copied(each) and not (reach.is_taken and not reach.escapes):
            homes = (cls.module.path for cls in target.owners)
            if any(source.model.imports.can_meet(home, each.module.path) for home in homes):
                return each
    is_mapping = listed or any(is_typed_dict(source.model, each) for each in source.owners)
    return next(iter(Splats(target, Calls(target)).named), None) if is_mapping else None


def has_placeholder(string: Site, word: str) -> bool:
    """Return whether a string has the word as a field that nothing written beside it fills."""
    field = rf"(?<!\{{)\{{{word}[}}:!.\[]|%\({word}\)"
    is_there = re.search(field, string_value(string.node) or "") is not None
    return is_there and not is_filled(string, word)
