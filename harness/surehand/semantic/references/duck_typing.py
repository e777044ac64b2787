"""Doubts about duck typing: classes that share the member with ours, and no declared base."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from surehand.semantic.libraries import imported_name
from surehand.semantic.references.carriers import carriers
from surehand.semantic.references.exposure import by_dotted_path, library_behind, of_class
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.symbols import Doubt, Occurrence
from surehand.semantic.values import Class, Form, Instance, Values, class_of


class DuckTyping:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._index, self._model, self._word = selection.index, selection.model, selection.word

    def doubts(self) -> Iterator[Doubt]:
        selection = self._selection
        for each in selection.others if selection.owners else ():
            owner = each.symbols[0].owner if each.defines and each.symbols else None
            if owner and not owner.module.is_library:
                if ours := self._in_place_of(owner):
                    yield Doubt.about(each, f"`{owner.name}` may stand in for `{ours.name}`.")
                elif child := self._with_unknown_base(owner):
                    reason = f"A base of `{child.name}` is unknown, so this may be the same member."
                    yield Doubt.about(each, reason)
                elif self._mirrors(owner, each):
                    reason = f"`{owner.name}` may read or set `{self._word}` by this field's name."
                    yield Doubt.about(each, reason)

    def _in_place_of(self, other: Class) -> Class | None:
        return self._replaced_by(other) or self._hidden_base_of(other) or self._loaded_as(other)

    def _loaded_as(self, other: Class) -> Class | None:
        """Return our class, if a setting may choose between the two by a dotted path."""
        names = self._model.inference.hierarchy.member_names
        for cls in self._selection.owners if self._selection.functions else ():
            if {each for each in names(cls) if each[0] != "_"} <= names(other):
                if any(any(by_dotted_path(self._selection, each)) for each in (cls, other)):
                    return cls
        return None

    def _replaced_by(self, other: Class) -> Class | None:
        """Return our class, if an instance of either is put where the other is expected."""
        owners = self._selection.owners
        found = (c for c in owners if c in self._played_by(other) or other in self._played_by(c))
        return next(found, None)

    def _played_by(self, cls: Class) -> set[Class]:
        """Return the unrelated classes that are expected where an instance of this one is put."""
        model = self._model

        def find() -> Iterator[Class]:
            made = (use.at(use.call) for use in model.uses(cls.name) if use.call)
            for site in (site for site in made if Instance(cls) in model.inference.at(site)):
                places = (site, *carriers(model, site, 1))
                values = (v for each in places for v in self._expected(each))
                expected = {each.itself for each in map(class_of, values) if each}
                if expected.isdisjoint(model.ancestors(cls)):
                    yield from expected

        return model.inference.once(("played by", cls), lambda: set(find()))

    def _expected(self, site: Site) -> Values:
        return *self._model.callers.expected(site), *self._overwritten(site)

    def _overwritten(self, site: Site) -> Values:
        """What an attribute held, before the value is assigned to it or patched in."""
        inference = self._model.inference
        match site.parent:
            case ast.Assign([ast.Attribute() as target, *_], value) if value is site.node:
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

    def _with_unknown_base(self, other: Class) -> Class | None:
        """Return whichever may descend from the other, through a base that is made at run time."""
        model = self._model
        for cls in (other, *self._selection.owners):
            own = (each for each in model.ancestors(cls) if not each.module.is_library)
            if any(self._is_unknown(base) for each in own for base in model.bases(each)):
                return cls
        return None

    def _is_unknown(self, base: Site) -> bool:
        if any(isinstance(each, Class | Form) for each in self._model.type_of(base)):
            return False
        library = library_behind(self._model.inference, base)
        return not library or (library.is_standard and not imported_name(base))

    def _mirrors(self, other: Class, definition: Occurrence) -> bool:
        """Return whether a library may copy between the other class's field and our attribute."""
        inference, site = self._model.inference, definition.site
        if not site or site.scope.kind != "class" or not isinstance(site.node, ast.Name):
            return False
        paths = (each.module.path for each in self._selection.owners)
        packages = {each.library.package for each in of_class(inference, other)}
        frameworks = list(map(inference.libraries.named, packages))
        if any(frameworks) and self._model.is_record(other):  # Another library's base for a model.
            frameworks = [each for each in frameworks if each]
        return any(
            not each or each.copies_attributes(inference, other) for each in frameworks
        ) and any(self._model.imports.can_meet(path, other.module.path) for path in paths)
