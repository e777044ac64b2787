"""Django REST framework, whose serializers name a model's fields and publish them as JSON keys."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from surehand.frameworks.django import relate_fields
from surehand.frameworks.django.options import Options
from surehand.frameworks.django.queries import Queries
from surehand.frameworks.django.renaming import hooks, model_fields, showing
from surehand.frameworks.reading import (
    argument,
    assignments_in,
    attributes,
    class_value,
    instance,
    outer_class,
    strings,
    words,
)
from surehand.semantic.framework import Consequence, Framework, Mention
from surehand.semantic.inference import Inference
from surehand.semantic.references.exposure import Exposure
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.word_index import WordIndex
from surehand.semantic.site import Site
from surehand.semantic.symbols import Doubt
from surehand.semantic.values import UNKNOWN, Class, Function, Instance, union
from surehand.syntax.nodes import last_name

SERIALIZER, VIEW = "rest_framework.BaseSerializer", "rest_framework.APIView"
_OF_META = ("fields", "exclude", "read_only_fields", "extra_kwargs")
_OF_VIEW = ("search_fields",)  # the other lists, such as `ordering_fields`, are query parameters


class RestFramework(Framework):
    def mentions(self, inference: Inference, top: Site) -> Iterator[Mention]:
        options, ancestor = Options(inference), inference.libraries.ancestor
        for cls, name, value in assignments_in(top):
            outer = outer_class(cls) if cls.name == "Meta" else None
            if outer and name in _OF_META and ancestor(outer, SERIALIZER):
                accepted = options.accepted_by(outer) if name == "fields" else None
                yield from options.own_fields(
                    outer, strings(value), accepted and {"url", *accepted}
                )
            elif name in _OF_VIEW and ancestor(cls, VIEW):
                yield from Queries(inference).lookups(strings(value), options.model_of(cls))
            elif isinstance(value.node, ast.Call) and ancestor(cls, SERIALIZER):
                owners = instance(options.model_of(cls))
                for part in (
                    m for each in strings(argument(value, -1, "source")) for m in words(each)
                ):
                    yield part.meaning(owners=owners)
                    owners = (
                        union(inference.attribute(each, part.name) for each in owners) or UNKNOWN
                    )
                if last_name(value.node) == "SerializerMethodField":
                    yield from attributes(
                        strings(argument(value, 0, "method_name")), (Instance(cls),)
                    )

    def relate(self, index: WordIndex) -> None:
        relate_fields(index, SERIALIZER)

    def explains(self, selection: Selection, exposure: Exposure) -> Exposure | None:
        if exposure.subject in selection.classes:
            return None
        if last_name(exposure.site.node) in ("api_view", "permission_classes") and isinstance(
            exposure.subject, Function
        ):
            return None
        is_field = exposure.kind == "base" and exposure.subject in showing(selection, SERIALIZER)
        return exposure.only("keys") if is_field else exposure

    def copies_attributes(self, inference: Inference, cls: Class) -> bool:
        return inference.libraries.ancestor(cls, SERIALIZER) is not None

    def consequences(self, selection: Selection, new: str) -> Iterator[Consequence]:
        word, inference = selection.word, selection.model.inference
        serializers = showing(selection, SERIALIZER) + self._listing(selection)
        for pattern in ("validate_{}", "get_{}"):
            yield from hooks(selection, serializers, pattern, new)
        for cls in dict.fromkeys(serializers):
            declared = class_value(inference, cls, word)
            is_attribute = (
                declared and not model_fields(selection) and not argument(declared, -1, "source")
            )
            if self._is_served(selection, cls):
                yield Doubt.at(
                    selection.definition,
                    f"`{word}` is also a JSON key that a view serves, through `{cls.name}`.",
                )
            elif declared and is_attribute and last_name(declared.node) != "SerializerMethodField":
                yield Doubt.of_node(
                    declared, f"This field reads the attribute `{word}` of what it is given."
                )
            else:
                yield f"`{word}` is also a key in the data of `{cls.name}`."
        for cls in selection.owners:
            field = (
                class_value(inference, cls, word.removeprefix("get_"))
                if word.startswith("get_")
                else None
            )
            if field and last_name(field.node) == "SerializerMethodField":
                yield Doubt.of_node(field, f"This field finds `{word}` by its own name.")

    def _listing(self, selection: Selection) -> list[Class]:
        """Return the serializers whose `Meta` lists the symbol, as it may a property."""
        sites = (each.site for each in selection.occurrences if each.site and each.is_mention)
        metas = (Class(s.module, s.scope) for s in sites if s.scope.kind == "class")
        outers = (outer_class(each) for each in metas if each.name == "Meta")
        return [
            c for c in outers if c and selection.model.inference.libraries.ancestor(c, SERIALIZER)
        ]

    def _is_served(self, selection: Selection, serializer: Class) -> bool:
        """Return whether a file with views names it, or another serializer nests it."""
        texts = selection.model.texts
        sources = [texts.sources[path].content for path in texts.sources_holding(serializer.name)]
        marks = ("serializer_class", "Response(", "APIView", f"= {serializer.name}(")
        return any(mark in text for text in sources for mark in marks)


FRAMEWORK = RestFramework()
