"""Doubts about a key of a `TypedDict`, whose values are plain dictionaries when the code runs."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from surehand.semantic.references.destinations import destinations
from surehand.semantic.references.introspection import modules_near
from surehand.semantic.references.listings import is_saved, is_served
from surehand.semantic.references.mappings import has_placeholder
from surehand.semantic.references.read_strings import is_typed_dict
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.written_keys import is_written_out
from surehand.semantic.site import Site, reads
from surehand.semantic.symbols import Decision, Doubt, Occurrence
from surehand.semantic.values import Function
from surehand.syntax.nodes import FunctionNode, last_name, string_value

_LOADS_DATA = re.compile(r"\b(?:json|yaml|toml\w*)\.\w*loads?\(|\.(?:get_)?json\b|DictReader\(")


class TypedDicts:
    def __init__(self, selection: Selection) -> None:
        self._selection, self._model, self._word = selection, selection.model, selection.word
        self._classes = [each for each in selection.owners if is_typed_dict(self._model, each)]

    def decide(self, occurrence: Occurrence) -> Decision:
        """For a placeholder, or for a key that `itemgetter` takes."""
        if not (self._classes and (site := occurrence.site)):
            return False
        is_key = string_value(site.node) == self._word and last_name(site.parent) == "itemgetter"
        is_named = is_key or has_placeholder(site, self._word)
        return is_named and f"This may be a key of `{self._classes[0].name}`."

    def doubts(self) -> Iterator[Doubt]:
        word = self._word
        for hint in self._hints():
            unseen = (e for e in self._given(hint) if not is_written_out(self._model, e))
            if _LOADS_DATA.search(hint.surroundings.source) or any(unseen):
                yield Doubt.of_node(hint, f"This uses `{word}` as a key, which input may give.")
            for value in filter(self._leaves, _reads(hint)):
                yield Doubt.of_node(value, f"This hands on `{word}` as a key.")

    def _hints(self) -> Iterator[Site]:
        names = [each.name for each in self._classes]
        for module in modules_near(self._model, self._classes, names):
            for block in module.blocks_holding(*names):
                uses = (e for e in (*block.names, *block.attributes) if last_name(e.node) in names)
                yield from (Site(module, each.scope, each.node) for each in uses)

    def _given(self, hint: Site) -> list[Site]:
        """Return the expressions that are declared to be such a dictionary."""
        match hint.parent:
            case ast.AnnAssign(_, annotation, ast.expr() as value) if annotation is hint.node:
                return [hint.at(value)]
            case ast.FunctionDef() | ast.AsyncFunctionDef() if function := _function(hint):
                results = (each.value for each in function.scope.results if each.value)
                return [Site(hint.module, function.scope, each) for each in results]
            case ast.arg(name) if function := _function(hint):
                return list(filter(None, self._model.callers.arguments(function, name)))
        return []

    def _leaves(self, value: Site) -> bool:
        """Return whether it becomes keywords, a file or a reply."""
        if isinstance(value.parent, ast.Subscript | ast.Attribute):
            return False
        is_splatted = any(each.is_splat for each in destinations(self._model, value))
        return is_splatted or is_saved(self._selection, value) or is_served(self._selection, value)


def _function(hint: Site) -> Function | None:
    """Return the function in whose signature a hint stands."""
    node = next((each for _, each in hint.ancestry() if isinstance(each, FunctionNode)), None)
    scopes = (each for each in hint.block.scopes if each.node is node and each.kind == "function")
    return next((Function(hint.module, each) for each in scopes), None)


def _reads(hint: Site) -> list[Site]:
    """Return the uses of the variable or the parameter that a hint is for."""
    match hint.parent:
        case ast.AnnAssign(ast.Name(name)):
            return list(reads(hint, name))
        case ast.arg(name) if function := _function(hint):
            return list(reads(hint._replace(scope=function.scope), name))
    return []
