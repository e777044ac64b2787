"""Doubts about duck typing: classes that share the member with ours, and no declared base."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from surehand.semantic.heuristics import is_library_function
from surehand.semantic.module import Module
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.symbols import Doubt
from surehand.semantic.values import UNSEEN, Class, Instance, Values, class_of
from surehand.syntax.nodes import last_name

# What the standard library calls on files, mappings, locks and generators that it is given.
_EXPECTED_BY_LIBRARIES = frozenset({
    "read", "read1", "readline", "readlines", "readinto", "write", "writelines", "flush", "close",
    "aclose", "closed", "seek", "tell", "truncate", "fileno", "isatty", "readable", "writable",
    "seekable", "encoding", "keys", "items", "acquire", "release", "send", "throw",
})  # fmt: skip
_ONLY_LOOK = (
    "isinstance", "len", "repr", "str", "type", "id", "hash", "bool", "iter", "next", "list",
    "tuple", "set", "sorted", "super", "cast", "copy", "deepcopy", "dumps", "ref", "getattr",
    "hasattr", "setattr",
)  # fmt: skip


class DuckTyping:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._index, self._model, self._word = selection.index, selection.model, selection.word

    def doubts(self) -> Iterator[Doubt]:
        selection = self._selection
        for each in selection.others if selection.owners else ():
            owner = each.symbols[0].owner if each.defines and each.symbols else None
            if owner and not owner.module.is_library:
                if ours := self._replaced_by(owner) or self._hidden_base_of(owner):
                    yield Doubt.about(each, f"`{owner.name}` may stand in for `{ours.name}`.")
        yield from self._of_unseen_bases()
        yield from self._of_libraries()

    def _replaced_by(self, other: Class) -> Class | None:
        """The class of ours that is expected where an instance of the other is put."""
        model = self._model
        made = (use.at(use.call) for use in model.uses(other.name) if use.call)
        for site in (site for site in made if Instance(other) in model.inference.at(site)):
            values = (*model.callers.expected(site), *self._overwritten(site))
            expected = {cls.itself for cls in map(class_of, values) if cls}
            if expected.isdisjoint(model.ancestors(other)):
                if found := next((c for c in self._selection.owners if c in expected), None):
                    return found
        return None

    def _overwritten(self, site: Site) -> Values:
        """What an attribute held, before the value is assigned to it or patched in."""
        inference = self._model.inference
        match site.parent:
            case ast.Assign([ast.Attribute() as target, *_]):
                return inference.at(site.at(target))
            case ast.Call(_, [owner, ast.Constant(str(name)), value]) if value is site.node:
                owners = inference.at(site.at(owner))
                return tuple(v for each in owners for v in inference.attribute(each, name))
        return ()

    def _hidden_base_of(self, other: Class) -> Class | None:
        """As in `class Other(with_metaclass(Meta, Ours))`."""
        model = self._model
        calls = (base for base in model.bases(other) if isinstance(base.node, ast.Call))
        parts = (base.at(each) for base in calls for each in getattr(base.node, "args", ()))
        classes = (v for part in parts for v in model.inference.at(part) if isinstance(v, Class))
        above = (each for cls in classes for each in model.ancestors(cls))
        return next((each for each in above if each in self._selection.owners), None)

    def _of_unseen_bases(self) -> Iterator[Doubt]:
        model, is_private = self._model, self._word.startswith("_")
        owners = () if is_private else self._selection.owners
        for cls in dict.fromkeys(kin for each in owners for kin in model.ancestors(each)):
            for base in () if cls.module.is_library else model.bases(cls):
                if UNSEEN in model.inference.at(base):
                    span = self._index.file_span(base, base.block.span(base.node))
                    reason = f"This base class is not installed, so it may rely on `{self._word}`."
                    yield Doubt(cls.module.path, *span, reason)

    def _of_libraries(self) -> Iterator[Doubt]:
        """`print(file=Sink())` calls `write`, though no code of the project does."""
        model, owners = self._model, self._selection.owners
        if self._word not in _EXPECTED_BY_LIBRARIES:
            return
        ours = {*owners, *(subclass for each in owners for subclass in model.subclasses(each))}
        names = sorted({each.name for each in ours})
        paths = dict.fromkeys(p for name in names for p in model.texts.sources_holding(name))
        for module in model.modules(paths):
            for block in module.blocks_holding(*names):
                for use in (*block.calls, *block.names):
                    site = Site(module, use.scope, use.node)
                    if (
                        (site.argument_of or isinstance(site.parent, ast.Assign))
                        and any(
                            isinstance(each, Instance) and each.of.itself in ours
                            for each in model.inference.at(site)
                        )
                        and self._goes_to_library(site)
                    ):
                        span = self._index.file_span(site, block.span(use.node))
                        reason = f"A library gets this object, and may use its `{self._word}`."
                        yield Doubt(module.path, *span, reason)

    def _goes_to_library(self, site: Site) -> bool:
        inference = self._model.inference
        if call := site.argument_of:
            callees = inference.at(site.at(call.func))
            return last_name(call) not in _ONLY_LOOK and any(map(is_library_function, callees))
        match site.parent:
            case ast.Assign([ast.Attribute(owner), *_]):
                return any(
                    isinstance(v, Module) and v.is_library for v in inference.at(site.at(owner))
                )
        return False
