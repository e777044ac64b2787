"""Django REST framework, whose serializers name a model's fields and publish them as JSON keys."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from surehand.frameworks.django import relate_fields
from surehand.frameworks.django.inputs import is_posted, receiving
from surehand.frameworks.django.options import Options
from surehand.frameworks.django.queries import Queries
from surehand.frameworks.django.renaming import SERIALIZER, hooks, model_fields, showing
from surehand.frameworks.django.subjects import FORM, models_of, sole_model_of
from surehand.frameworks.reading import (
    argument,
    assignments_in,
    attributes,
    class_value,
    doubts_at,
    inner_class,
    inserted,
    instance,
    is_call_of,
    line_after,
    outer_class,
    strings,
    text_of,
    unrelated,
    with_argument,
    words,
)
from surehand.semantic.framework import Consequence, Framework, Mention
from surehand.semantic.inference import Inference
from surehand.semantic.references.exposure import Exposure
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.word_index import WordIndex
from surehand.semantic.site import Site
from surehand.semantic.symbols import Decision, Doubt, Occurrence
from surehand.semantic.values import UNKNOWN, Class, Function, Instance, union
from surehand.syntax.nodes import last_name, string_value
from surehand.workspace.edits import FileChange

VIEW = "rest_framework.APIView"
_OF_META = ("fields", "exclude", "read_only_fields", "extra_kwargs")
_OF_VIEW = ("search_fields",)  # the other lists, such as `ordering_fields`, are query parameters
_SHOWS_UNLISTED = r"""\bdepth = [1-9]|_fields = ['"]__all__"""


def _of_source(inference: Inference, cls: Class, source: Site | None) -> Iterator[Mention]:
    owners = union(map(instance, models_of(inference, cls))) or UNKNOWN
    for part in (m for each in strings(source) for m in words(each)):
        yield part.meaning(owners=owners)
        owners = union(inference.attribute(each, part.name) for each in owners) or UNKNOWN


def _with_source(inference: Inference, cls: Class, word: str, new: str) -> FileChange | None:
    """Return the change that makes a serializer's field read the new name, if there is one."""
    if declared := class_value(inference, cls, word):
        is_call = isinstance(declared.node, ast.Call) and "Method" not in last_name(declared.node)
        is_free = is_call and "source" not in declared.source and "**" not in declared.source
        return with_argument(declared, f'source="{new}"') if is_free else None
    meta, entry = inner_class(inference, cls, "Meta"), f'"source": "{new}"'
    listed, extra = (class_value(inference, meta, each) for each in ("fields", "extra_kwargs"))
    if not listed or word not in map(text_of, strings(listed)):
        return None
    if not extra:
        return line_after(listed, f'extra_kwargs = {{"{word}": {{{entry}}}}}')
    if not isinstance(extra.node, ast.Dict) or None in extra.node.keys:
        return None
    options = _options(extra, word)
    if options and (not isinstance(options.node, ast.Dict) or "source" in options.source):
        return None
    into, text = (options, entry) if options else (extra, f'"{word}": {{{entry}}}')
    comma = ", " if getattr(into.node, "keys", ()) else ""
    return inserted(into, into.block.span(into.node)[0] + 1, text + comma)


def _options(extra: Site | None, name: str | None) -> Site | None:
    """Return what `extra_kwargs` gives to one field."""
    pairs = zip(*(getattr(extra and extra.node, n, ()) for n in ("keys", "values")), strict=True)
    return next((extra.at(v) for k, v in pairs if extra and string_value(k) == name), None)


def _is_listed(occurrence: Occurrence) -> bool:
    """Return whether it names a serializer's field in `Meta`, and is no field's source."""
    site = occurrence.site
    is_value = site and site.node in getattr(site.parent, "values", ())
    return bool(site and site.scope.class_name == "Meta" and not is_value)


def _is_outer_key(inference: Inference, key: Site) -> bool:
    """Return whether it is a key of what a client sends or gets, and not of validated data."""
    if calls := receiving(key):
        return all(is_posted(each) or is_call_of(inference, each, SERIALIZER) for each in calls)
    holder = key.parent.func if isinstance(key.parent, ast.Call) else key.parent
    while isinstance(holder, ast.Subscript) or last_name(holder) == "get":
        holder = getattr(holder, "value", None)
    return last_name(holder) in ("data", "json") and not isinstance(holder, ast.Name)


class RestFramework(Framework):
    def mentions(self, inference: Inference, top: Site) -> Iterator[Mention]:
        options, ancestor = Options(inference), inference.libraries.ancestor
        for cls, name, value in assignments_in(top):
            outer = outer_class(cls) if cls.name == "Meta" else None
            if outer and name in _OF_META and ancestor(outer, SERIALIZER):
                accepted = options.accepted_by(outer) if name == "fields" else None
                extra = class_value(inference, cls, "extra_kwargs")
                for each in strings(value):
                    if source := _options(_options(extra, text_of(each)), "source"):
                        yield from unrelated([each])
                        if name == "extra_kwargs":
                            yield from _of_source(inference, outer, source)
                    else:
                        yield from options.own_fields(
                            outer, iter([each]), accepted and {"url", *accepted}
                        )
            elif name in _OF_VIEW and ancestor(cls, VIEW):
                yield from Queries(inference).lookups(
                    strings(value), sole_model_of(inference, cls, name)
                )
            elif isinstance(value.node, ast.Call) and ancestor(cls, SERIALIZER):
                yield from _of_source(inference, cls, argument(value, -1, "source"))
                yield from attributes(strings(argument(value, -1, "slug_field")), UNKNOWN)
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
        if exposure.kind == "handed" and self._kept(selection, selection.word):
            return None
        if exposure.kind == "handed" and self._is_unlisted(selection):
            return exposure.only("strings")
        is_field = exposure.kind == "base" and exposure.subject in showing(selection, SERIALIZER)
        return exposure.only("keys") if is_field else exposure

    def copies_attributes(self, inference: Inference, cls: Class) -> bool:
        return inference.libraries.ancestor(cls, SERIALIZER) is not None

    def consequences(self, selection: Selection, new: str) -> Iterator[Consequence]:
        word, inference = selection.word, selection.model.inference
        serializers = showing(selection, SERIALIZER) + self._listing(selection)
        kept = self._kept(selection, new)
        yield from kept
        if kept or model_fields(selection):
            pattern = _SHOWS_UNLISTED + r"|\bOrderingFilter\b" * bool(kept)
            reason = f"This may show `{word}` to clients under the field's own name."
            yield from doubts_at(selection, pattern, "rest_framework", reason)
        serializers = [] if kept else serializers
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

    def decisions(self, selection: Selection) -> Iterator[tuple[Occurrence, Decision]]:
        """Where the JSON key stays, so do the keys of requests and responses."""
        is_kept = self._kept(selection, selection.word) and not showing(selection, FORM)
        for each in selection.others if is_kept else ():
            if (
                each.site
                and each.role == "key"
                and _is_outer_key(selection.model.inference, each.site)
            ):
                yield each, False

    def _kept(self, selection: Selection, new: str) -> list[Consequence]:
        """Return what keeps a served JSON key. There is nothing if some serializer cannot."""
        inference, word = selection.model.inference, selection.word
        serializers = dict.fromkeys(showing(selection, SERIALIZER) + self._listing(selection))
        if not any(self._is_served(selection, each) for each in serializers):
            return []
        changes = [_with_source(inference, each, word, new) for each in serializers]
        metas = (inner_class(inference, each, "Meta") for each in serializers)
        family = (c for cls in serializers for c in selection.model.ancestors(cls))
        homes = {each.scope for each in (*family, *metas) if each}
        kept = [
            each
            for each in selection.occurrences
            if any(symbol.scope in homes for symbol in each.symbols)
            or (each.site and each.site.module.whole(each.site.scope) in homes and _is_listed(each))
        ]
        if None in changes or selection.definition in kept:
            return []
        note = f"`source` keeps `{word}` as the JSON key."
        return [*dict.fromkeys(filter(None, changes)), *kept, note]

    def _is_unlisted(self, selection: Selection) -> bool:
        """Return whether it is a model's field that no serializer has."""
        is_listed = showing(selection, SERIALIZER) or self._listing(selection)
        return bool(model_fields(selection)) and not is_listed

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
