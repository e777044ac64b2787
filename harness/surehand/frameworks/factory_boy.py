"""factory_boy, whose factories hand their declarations and keywords to a model."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from surehand.frameworks.reading import (
    LOOKUP_PART,
    argument,
    assignments_in,
    attributes,
    calls_in,
    class_at,
    class_value,
    classes_named,
    inner_class,
    instance,
    keywords,
    outer_class,
    strings,
    text_of,
    words,
)
from surehand.semantic.framework import Framework, Mention
from surehand.semantic.inference import Inference
from surehand.semantic.references.exposure import Exposure
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.word_index import WordIndex
from surehand.semantic.site import Site
from surehand.semantic.symbols import Symbol
from surehand.semantic.values import UNKNOWN, Class, Function, Values
from surehand.syntax.nodes import last_name

_MAKERS = ("create", "build", "create_batch", "build_batch")
_NESTED = ("SubFactory", "RelatedFactory")


def _product(inference: Inference, factory: Class | None) -> Class | None:
    """Return the class of what a factory makes."""
    if not factory or not inference.libraries.ancestor(factory, "factory.BaseFactory"):
        return None
    return _class_meant(
        inference, class_value(inference, inner_class(inference, factory, "Meta"), "model")
    )


def _class_meant(inference: Inference, site: Site | None) -> Class | None:
    """Return a class that is given itself, or by a dotted path or a label."""
    if path := text_of(site):
        found = classes_named(inference, path.rpartition(".")[2])
        return found[0] if len(found) == 1 else None
    return class_at(inference, site)


def _nested(inference: Inference, site: Site | None) -> Class | None:
    is_nested = site and last_name(site.node) in _NESTED
    return _class_meant(inference, argument(site, 0, "factory")) if site and is_nested else None


class FactoryBoy(Framework):
    def call(
        self, inference: Inference, callee: Function | Class, at: Site | None
    ) -> Values | None:
        name = callee.node.name if isinstance(callee, Function) else "create"
        factory = callee.receiver if isinstance(callee, Function) else callee
        if name not in _MAKERS or not isinstance(factory, Class):
            return None
        made = instance(_product(inference, factory))
        if not any(made):
            return None
        return inference.instance_of("list", (made,)) if name.endswith("_batch") else made

    def mentions(self, inference: Inference, top: Site) -> Iterator[Mention]:
        for cls, name, value in assignments_in(top) if inference.heuristics else ():
            if name == "django_get_or_create" and (made := _product(inference, outer_class(cls))):
                yield from attributes(strings(value), instance(made))
        for site, call in calls_in(top) if inference.heuristics else ():
            if not call.keywords:
                continue
            callee = call.func
            if isinstance(callee, ast.Attribute) and callee.attr in _MAKERS:
                callee = callee.value
            is_class = last_name(callee)[:1].isupper()  # which spares inferring every call
            named = class_at(inference, site.at(callee)) if is_class else None
            factory = _nested(inference, site) or named
            if _product(inference, factory):
                for each in keywords(site):
                    yield from self._path(inference, each, factory)

    def _path(self, inference: Inference, keyword: Site, here: Class | None) -> Iterator[Mention]:
        """Yield each part of `owner__name=`, which passes through nested factories."""
        for part in words(keyword, LOOKUP_PART):
            declared = class_value(inference, here, part.name)
            owner = here if declared else _product(inference, here)
            yield part.meaning(owners=instance(owner) if owner else UNKNOWN)
            here = _nested(inference, declared)

    def relate(self, index: WordIndex) -> None:
        """Tie each declaration to the attribute of the model that it fills."""
        inference = index.model.inference
        for cls in [each.owner for each in index.symbols if each.owner and not each.is_outside]:
            for factory in (cls, *index.model.subclasses(cls)):
                product = _product(inference, factory)
                found = inference.hierarchy.member(product, index.word) if product else None
                if found:
                    field = Symbol.member(Class(found.module, found.scope), index.word)
                    index.tie(field, Symbol.member(cls, index.word))

    def explains(self, selection: Selection, exposure: Exposure) -> Exposure | None:
        """A declaration is known only once it is tied to a field of the model."""
        inference = selection.model.inference
        if exposure.kind == "decorator" and exposure.subject in selection.functions:
            # `@factory.sequence` makes a method a declaration, which its class's base answers for.
            is_declared = any(_product(inference, each) for each in selection.owners)
            is_hook = last_name(exposure.site.node) == "post_generation"
            return None if is_declared and not is_hook else exposure
        if isinstance(exposure.subject, Function) or exposure.subject in selection.classes:
            return exposure if exposure.kind != "base" else None
        if exposure.kind == "base" and isinstance(exposure.subject, Class):
            product = _product(inference, exposure.subject)
            is_tied = product and inference.hierarchy.member(product, selection.word)
            return exposure.only("strings") if is_tied else exposure
        return exposure.only("strings") if exposure.kind == "handed" else exposure

    def copies_attributes(self, inference: Inference, cls: Class) -> bool:
        return _product(inference, cls) is None


FRAMEWORK = FactoryBoy()
