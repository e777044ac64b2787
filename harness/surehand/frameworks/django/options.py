"""The lists of field names in a model's `Meta`, an admin, a form and a generic view."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from surehand.frameworks.django.fields import Field
from surehand.frameworks.django.models import Models
from surehand.frameworks.django.queries import Queries
from surehand.frameworks.django.subjects import (
    ADMIN,
    FORM,
    VIEW,
    model_of,
    models_of,
    sole_model_of,
)
from surehand.frameworks.reading import (
    argument,
    assignments_in,
    attributes,
    class_value,
    derives_from,
    inner_class,
    instance,
    outer_class,
    own_symbol,
    strings,
    text_of,
    unrelated,
    words,
)
from surehand.semantic.framework import Mention
from surehand.semantic.inference import Inference
from surehand.semantic.site import Site, classes_in
from surehand.semantic.values import UNKNOWN, Class, Instance, Super, Values, class_of, union
from surehand.syntax.nodes import last_name, string_value, strings_in

_OF_MODEL = (
    "ordering",
    "unique_together",
    "index_together",
    "get_latest_by",
    "order_with_respect_to",
)
_OF_FORM = (
    "fields",
    "exclude",
    "widgets",
    "labels",
    "help_texts",
    "error_messages",
    "field_classes",
    "localized_fields",
)
_OF_VIEW = ("fields", "ordering", "slug_field", "date_field")
_CHECKED_IN_ADMIN = (
    "list_display",
    "list_display_links",
    "search_fields",
    "ordering",
    "date_hierarchy",
)
OF_ADMIN = (
    *_CHECKED_IN_ADMIN, "list_filter", "list_editable", "list_select_related", "fields", "exclude",
    "readonly_fields", "raw_id_fields", "autocomplete_fields", "filter_horizontal",
    "filter_vertical", "prepopulated_fields", "radio_fields", "sortable_by", "fk_name", "actions",
    "fieldsets", "add_fieldsets",
)  # fmt: skip
_BY_FIELD = (
    "fields", "cleaned_data", "initial", "errors", "base_fields", "changed_data", "clean",
    "add_error",
)  # fmt: skip
_SHOWN = (
    "verbose_name", "verbose_name_plural", "db_column", "db_table", "help_text", "upload_to",
    "label", "name",
)  # fmt: skip


class Options:
    def __init__(self, inference: Inference) -> None:
        self._inference = inference
        self._models, self._queries = Models(inference), Queries(inference)

    def showing(self, field: Field, *kinds: str) -> Iterator[Class]:
        """Yield the project's forms or serializers that get a field of their own from a model's."""
        for cls in self._with_meta(*kinds):
            model = model_of(self._inference, cls)
            if model and self._models.fields(model).get(field.name) == field:
                yield from [cls] * self._lists(cls, field.name)

    def unknown_models(self, name: str, *kinds: str) -> Iterator[Site]:
        """Yield each `Meta.model` that cannot be inferred, if its class would show such a field."""
        for cls in self._with_meta(*kinds):
            model = class_value(self._inference, inner_class(self._inference, cls, "Meta"), "model")
            is_unknown = model and not any(self._inference.at(model))
            if model and is_unknown and self._lists(cls, name):
                yield model

    def _with_meta(self, *kinds: str) -> Iterator[Class]:
        modules = self._inference.search("model", "Meta") or ()
        classes = (cls for each in modules for cls in classes_in(each, "Meta"))
        return (each for each in classes if self._inference.libraries.ancestor(each, *kinds))

    def _lists(self, cls: Class, name: str) -> bool:
        meta = inner_class(self._inference, cls, "Meta")
        listed, left_out = (class_value(self._inference, meta, e) for e in ("fields", "exclude"))
        is_all = not listed or not isinstance(listed.node, ast.List | ast.Tuple)
        is_listed = is_all or name in map(text_of, strings(listed))
        return is_listed and name not in map(text_of, strings(left_out))

    def owners(self, cls: Class, name: str) -> Values:
        """Return who has the field of a form or a serializer: that class, or else its model."""
        if class_value(self._inference, cls, name):
            return (Instance(cls),)
        models = models_of(
            self._inference, cls, lambda each: each == cls.itself or self._lists(each, name)
        )
        return union(map(instance, models)) or UNKNOWN

    def own_fields(
        self, cls: Class, sites: Iterator[Site], accepted: set[str] | None = None
    ) -> Iterator[Mention]:
        for site in sites:
            if (name := text_of(site) or "") != "__all__":
                yield from attributes([site], self.owners(cls, name), accepted)

    def accepted_by(self, cls: Class) -> set[str] | None:
        """Return the names that a form's or a serializer's list of fields may hold."""
        model, hierarchy = model_of(self._inference, cls), self._inference.hierarchy
        if not model or not self._models.is_known(model) or not hierarchy.mro(cls).complete:
            return None
        return {
            *hierarchy.member_names(cls),
            *hierarchy.member_names(model),
            *self._models.members(model).names,
        }

    def mentions(self, top: Site) -> Iterator[Mention]:
        for cls, name, value in assignments_in(top):
            outer = outer_class(cls) if cls.name == "Meta" else None
            if self._inference.libraries.of_class(outer or cls) or self._seems_inline(cls):
                yield from (
                    self._of_meta(outer, name, value) if outer else self._of_class(cls, name, value)
                )
            elif name in (*_OF_VIEW, *OF_ADMIN) and (user := self._user_of_mixin(cls, name)):
                yield from self._of_class(user, name, value)
        yield from self._of_form_keys(top)

    def _seems_inline(self, cls: Class) -> bool:
        """Return whether it is written as an admin's inline, on a base that is made at run time."""
        inference = self._inference
        is_open = inference.heuristics and not inference.hierarchy.mro(cls).complete
        return bool(is_open and cls.name.endswith("Inline") and model_of(self._inference, cls))

    def _user_of_mixin(self, mixin: Class, name: str) -> Class | None:
        """Return a class that inherits the option, if all that do are for the same model."""
        inference = self._inference
        given = class_value(inference, mixin, name)
        below = inference.subclasses(mixin) if inference.heuristics else ()
        users = [each for each in below if class_value(inference, each, name) == given]
        models = {model_of(inference, each) for each in users}
        return users[0] if len(models) == 1 and None not in models else None

    def _of_meta(self, cls: Class, name: str, value: Site) -> Iterator[Mention]:
        if model := self._models.of(cls):
            indexes = (value.at(n) for n in ast.walk(value.node) if isinstance(n, ast.Call))
            listed = (argument(each, -1, key) for each in indexes for key in ("fields", "include"))
            named = [value] if name in _OF_MODEL else listed
            yield from self._queries.lookups((s for each in named for s in strings(each)), model)
            yield from unrelated([value] if name in _SHOWN else [])
        elif name in _OF_FORM and self._inference.libraries.ancestor(cls, FORM):
            accepted = self.accepted_by(cls) if name == "fields" else None
            yield from self.own_fields(cls, strings(value), accepted)

    def _of_class(self, cls: Class, name: str, value: Site) -> Iterator[Mention]:
        ancestor = self._inference.libraries.ancestor
        if model := self._models.of(cls):
            if field := self._models.fields(model).get(name):
                yield from self._of_field(field, model)
            elif name in ("USERNAME_FIELD", "EMAIL_FIELD", "REQUIRED_FIELDS"):
                yield from attributes(strings(value), instance(model))
        elif name in OF_ADMIN and (ancestor(cls, ADMIN) or self._seems_inline(cls)):
            yield from self._of_admin(cls, name, value)
        elif name in _OF_VIEW and ancestor(cls, VIEW) and models_of(self._inference, cls):
            listed = (each for each in strings(value) if text_of(each) != "__all__")
            yield from self._queries.lookups(listed, sole_model_of(self._inference, cls, name))
        elif name == "field_order" and ancestor(cls, FORM):
            yield from self.own_fields(cls, strings(value))
        elif name in ("template_name", "context_object_name"):
            yield from unrelated([value])

    def _of_field(self, field: Field, model: Class) -> Iterator[Mention]:
        if not field.kinds.isdisjoint(("GenericForeignKey", "CompositePrimaryKey")):
            others = map(field.call.at, strings_in(field.call.node))  # its arguments name fields
            yield from self._queries.lookups(others, model, is_checked=False)
            return
        first, target = argument(field.call, 0, "to"), self._models.target(field, model)
        yield from unrelated([*map(field.option, _SHOWN), None if field.is_relation else first])
        for given in map(field.option, ("related_name", "related_query_name")):
            if target and (text_of(given) or "").isidentifier():
                named = attributes(strings(given), instance(target))
                yield from (replace(each, defines=True) for each in named)
            else:
                yield from unrelated([given])
        through = field.option("through")
        labels = [
            (first, target),
            (
                through,
                self._models.labelled(text_of(through) or "", model) if text_of(through) else None,
            ),
        ]
        for label, cls in labels if field.is_relation else ():
            for each in (m for s in strings(label) for m in words(s)):
                is_model = cls and each.name == cls.name
                if cls:
                    yield each.meaning(symbols=(own_symbol(cls),)) if is_model else each
        for option in ("to_field", "limit_choices_to"):
            yield from self._queries.lookups(strings(field.option(option)), target)
        for option in ("unique_for_date", "unique_for_month", "unique_for_year"):
            yield from self._queries.lookups(strings(field.option(option)), model)

    def _of_admin(self, admin: Class, name: str, value: Site) -> Iterator[Mention]:
        inference, listed = self._inference, [value]
        model = sole_model_of(inference, admin, name)
        if name.endswith("fieldsets") or name == "prepopulated_fields":
            pairs = (
                p
                for n in ast.walk(value.node)
                if isinstance(n, ast.Dict)
                for p in zip(n.keys, n.values, strict=True)
            )
            inner = [value.at(v) for k, v in pairs if name[0] == "p" or string_value(k) == "fields"]
            listed = inner + listed * (name[0] == "p")
        own = inference.hierarchy.member_names(admin)
        for each in (s for site in listed for s in strings(site)):
            if class_has_own(inference, admin, text_of(each) or ""):
                yield from attributes([each], (Instance(admin),))
            elif name != "actions" and text_of(each) != "__str__":
                is_checked = name in _CHECKED_IN_ADMIN and inference.hierarchy.mro(admin).complete
                yield from self._queries.lookups(
                    [each], model, is_open=True, is_checked=is_checked, also=own
                )

    def _of_form_keys(self, top: Site) -> Iterator[Mention]:
        """Read `form.cleaned_data["name"]`, `self.fields["name"]` and `self.add_error("name")`."""
        for site, form in _by_field(top):
            match site.parent:
                case ast.Subscript(_, key) | ast.Compare(key, [ast.In() | ast.NotIn()]):
                    pass
                case ast.Call(_, [key, *_]) if site.call and last_name(site.node) == "add_error":
                    pass
                case ast.Attribute(attr="get" | "pop") as method if call := site.at(method).call:
                    key = call.args[0] if call.args else method
                case _:
                    continue
            forms = self._forms_at(form) if string_value(key) else []
            owners = [each for form in forms for each in self.owners(form, string_value(key) or "")]
            if owners and None not in owners:
                found = self.own_fields(forms[0], strings(site.at(key)))
                yield from (m.meaning(owners=tuple(owners)) if forms[1:] else m for m in found)

    def _forms_at(self, site: Site) -> list[Class]:
        """Return the form that an expression is. In a mixin, `self` is each form that has it."""
        inference = self._inference
        values = tuple(v.after if isinstance(v, Super) else v for v in inference.at(site))
        if forms := derives_from(inference, values, FORM):
            return forms[:1]
        is_self = last_name(site.node) == "self" and inference.heuristics
        mixins = filter(None, map(class_of, values if is_self else ()))
        users = [each for mixin in mixins for each in inference.subclasses(mixin)]
        return users if all(inference.libraries.ancestor(each, FORM) for each in users) else []


def _by_field(top: Site) -> Iterator[tuple[Site, Site]]:
    """Yield each expression that may take the name of a field, with what may be its form."""
    for use in top.block.attributes:
        site = Site(top.module, use.scope, use.node)
        if not isinstance(use.node, ast.Attribute) or use.node.attr not in _BY_FIELD:
            continue
        form = site.at(use.node.value)
        site = site.at(site.call) if use.node.attr == "clean" and site.call else site
        yield site, form
        match site.parent:
            case ast.Assign([ast.Name(name)]) if len(site.scope.bindings.get(name, ())) == 1:
                reads = (each for each in top.block.names if each.scope is site.scope)
                yield from ((site.at(e.node), form) for e in reads if last_name(e.node) == name)


def class_has_own(inference: Inference, cls: Class, name: str) -> bool:
    found = inference.hierarchy.member(cls, name)
    return found is not None and not found.module.is_library
