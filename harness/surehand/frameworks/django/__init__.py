"""Django: models and queries, forms, the admin, URL patterns, settings and template tags."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence

from surehand.frameworks.django import (
    admin,
    chosen,
    expected,
    model_names,
    passed,
    renaming,
    rows,
    settings,
    tags,
    urls,
    views,
)
from surehand.frameworks.django.inputs import Inputs
from surehand.frameworks.django.keys import Keys, makes_keys
from surehand.frameworks.django.migrations import in_migrations, is_migration
from surehand.frameworks.django.models import MANAGERS, MODEL, QUERYSET, USER, Models
from surehand.frameworks.django.options import Options
from surehand.frameworks.django.queries import Queries, only_narrows
from surehand.frameworks.django.subjects import FORM, VIEW, model_of
from surehand.frameworks.inspection import Inspection
from surehand.frameworks.reading import (
    argument,
    beside_route_name,
    calls_in,
    class_at,
    class_value,
    instance,
    is_call_of,
    library_class,
    settings_named,
    unrelated,
)
from surehand.semantic.framework import (
    Alias,
    Consequence,
    Framework,
    Members,
    Mention,
    TemplateView,
)
from surehand.semantic.hierarchy import own_member
from surehand.semantic.inference import Inference
from surehand.semantic.libraries import is_named
from surehand.semantic.model import SemanticModel
from surehand.semantic.references.exposure import Exposure
from surehand.semantic.references.library_text import LibraryText
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.word_index import WordIndex
from surehand.semantic.scopes import Binding
from surehand.semantic.site import Site
from surehand.semantic.symbols import Decision, Doubt, Occurrence, Symbol
from surehand.semantic.values import Class, Function, Instance, Value, Values, class_of
from surehand.syntax.nodes import last_name, string_value
from surehand.syntax.templates import Tag
from surehand.syntax.words import Span
from surehand.workspace.document import Document
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import Finding, Refusal

_FROM_MIDDLEWARE = frozenset(
    {"session", "user", "auser", "site", "urlconf", "LANGUAGE_CODE", "current_app", "_messages"}
)
_OF_MANAGERS = frozenset({
    "add", "remove", "set", "clear", "through", "instance", "aadd", "aremove", "aset", "aclear",
    "get_queryset", "db_manager",
})  # fmt: skip
_FINDS_OBJECT = "django.views.generic.SingleObjectMixin"  # by the route's `pk` or `slug`
_WIDGET = "django.forms.Widget"
# Django looks for these on a model, although `Model` does not define them.
_MODEL_HOOKS = ("Meta", "get_absolute_url", "natural_key", "resolve_expression")
_PASSES_KEYWORDS = ("connect", "receiver")
_TAKES_CONTEXT = ("render", "render_to_string", "TemplateResponse", "Context", "render_to_response")


class Django(Framework):
    takes_fields = ("create", "get_or_create", "filter", "exclude", "get", "update")
    lists_fields = (
        "values", "model_to_dict", "serialize", "cleaned_data", "get_fields", "concrete_fields",
    )  # fmt: skip
    only_shows = (
        *_TAKES_CONTEXT,
        "JsonResponse",
        "HttpResponse",
        "get_context_data",
        "inclusion_tag",
    )
    wrapped_as = ("get_model", "load_model")  # by Oscar and swapper
    sets_in_modules = ("django.core.mail.outbox",)

    def attribute(self, inference: Inference, owner: Instance | Class, name: str) -> Values | None:
        models, cls = Models(inference), class_of(owner)
        if name == "as_manager" and cls and (found := inference.hierarchy.member(cls, name)):
            # Django wraps it in `classmethod` by an assignment, which would hide what it is.
            scopes = (b.inner for b in found.bindings if found.module.is_library)
            return tuple(Function(found.module, each, owner) for each in scopes if each) or None
        if model := models.of(owner):
            return models.attribute(owner, model, name)
        if cls and inference.heuristics and (given := _set_by_django(inference, owner, cls, name)):
            return given
        return rows.kept_by(inference, cls, name) if cls and not cls.module.is_library else None

    def call(
        self, inference: Inference, callee: Function | Class, at: Site | None
    ) -> Values | None:
        ancestor = inference.libraries.ancestor
        if isinstance(callee, Class):
            given = argument(at, 0, "model") if at and ancestor(callee, QUERYSET) else None
            if given and (model := Queries(inference).model_at(given)):
                return (Instance(callee, (instance(model),)),)
            return (Instance(callee),) if ancestor(callee, MODEL, *MANAGERS) else None
        models, name, receiver = Models(inference), callee.node.name, callee.receiver
        if not callee.module.is_library:
            if not isinstance(receiver, Instance) or not models.queried_by(receiver):
                return None
            return Queries(inference).query_set(receiver, name) if only_narrows(callee) else None
        if isinstance(receiver, Instance) and ancestor(receiver, *MANAGERS):
            return Queries(inference).result(callee, receiver)
        if inference.heuristics and (reply := passed.reply(inference, callee)):
            return reply
        if name == "from_queryset" and isinstance(receiver, Class) and at:
            return receiver.itself, class_at(inference, argument(at, 0, "queryset_class"))
        if name == "as_manager" and isinstance(receiver, Class):
            return (Instance(receiver),)
        if name in ("get_object_or_404", "get_list_or_404") and at:
            model = Queries(inference).model_at(argument(at, 0, "klass"))
            return (
                instance(model)
                if "object" in name
                else inference.instance_of("list", (instance(model),))
            )
        if name in self.wrapped_as and at and (loaded := models.loaded_by(at)):
            return (loaded,)
        if name == "get_user_model" and (near := library_class(inference, callee, MODEL)):
            return (models.user(near),)
        if name == "save" and (row := _row_of_made_form(inference, receiver)):
            return row
        cls = class_of(receiver)
        return rows.given_by(inference, cls, name, at) if cls else None

    def parameter(self, inference: Inference, function: Function, given: Binding) -> Values | None:
        return passed.to_parameter(inference, function, given.name)

    def having(self, inference: Inference, name: str) -> list[Class]:
        return Models(inference).related_by(name)

    def takes_out(self, inference: Inference, cls: Class, name: str) -> bool:
        found = own_member(cls, name) if inference.libraries.ancestor(cls, FORM) else None
        value = class_value(inference, cls, name) if found and not found.bindings[1:] else None
        return value is not None and is_call_of(inference, value, "django.forms.Field")

    def members(self, inference: Inference, cls: Class) -> Members | None:
        ancestor = inference.libraries.ancestor
        if model := Models(inference).of(cls):
            return Models(inference).members(model)
        if ancestor(cls, *MANAGERS):
            return Members(_OF_MANAGERS, is_complete=False)
        if ancestor(cls, passed.REQUEST):
            return Members(_FROM_MIDDLEWARE, is_complete=False)
        return settings.members(inference, cls) if is_named(cls, settings.SETTINGS) else None

    def views(self, inference: Inference, template: str) -> Iterator[TemplateView]:
        return views.showing(inference, template)

    def mentions(self, inference: Inference, top: Site) -> Iterator[Mention]:
        if "migrations" in top.module.path and is_migration(
            top.module.path, top.module.document.text
        ):
            return
        yield from Queries(inference).mentions(top)
        yield from Options(inference).mentions(top)
        yield from admin.mentions(inference, top)
        yield from urls.mentions(inference, top)
        yield from settings.mentions(inference, top)
        for site, call in calls_in(top, _TAKES_CONTEXT) if inference.heuristics else ():
            # The keys of a template's context are its variables, which Python code never names.
            given = [site.at(each) for each in (*call.args, *(k.value for k in call.keywords))]
            names = {each.node.id for each in given if isinstance(each.node, ast.Name)}
            bindings = (b for name in names for b in site.scope.bindings.get(name, ()))
            given += (site.at(each.value) for each in bindings if each.value)
            yield from unrelated(each for each in given if isinstance(each.node, ast.Dict))
        for site, _ in calls_in(top) if inference.heuristics else ():
            if (html := argument(site, -1, "attrs")) and is_call_of(inference, site, _WIDGET):
                yield from _html_attributes(html)

    def forwards(self, inference: Inference, call: Site) -> Values:
        """`Model.objects.create(**values)` hands its keywords to the model."""
        is_query = last_name(call.node) in self.takes_fields
        model = Queries(inference).subject(call) if is_query else None
        return (model,) if model else ()

    def read_tag(self, index: WordIndex, tag: Tag) -> tuple[Symbol, ...] | None:
        return tags.read(index, tag)

    def is_history(self, index: WordIndex, path: str) -> bool:
        return "migrations" in path and is_migration(path, index.model.texts.of(path).content)

    def relate(self, index: WordIndex) -> None:
        settings.relate(index)
        relate_fields(index, FORM)

    def rejections(self, model: SemanticModel, changes: Sequence[FileChange]) -> Iterator[Finding]:
        from surehand.frameworks.django.rejections import rejections  # late: no keystroke needs it

        return rejections(Inspection(model, changes))

    def explains(self, selection: Selection, exposure: Exposure) -> Exposure | None:
        inference, subject = selection.model.inference, exposure.subject
        value = exposure.library.value
        name = value.node.name if isinstance(value, Function | Class) else ""
        if exposure.kind == "named":
            return exposure
        if isinstance(subject, Function):
            is_tag = name in tags.REGISTERS
            is_fixed = is_tag and tags.is_passed_by_name(selection.word, exposure.site)
            is_check = is_named(value, "django.core.checks.register")
            if (name in _PASSES_KEYWORDS or is_fixed or is_check) and subject in selection.takers:
                return exposure
            is_action = subject in selection.functions and _is_admin_action(exposure.site)
            is_routed = subject in selection.takers and exposure.kind == "handed"
            site = exposure.site
            registration = site.at(site.argument_of) if site.argument_of else site
            is_tag = is_tag and (subject in selection.takers or tags.keeps_name(registration))
            is_by_name = is_tag or is_action or is_routed
            return exposure.only("strings") if is_by_name else None
        if subject in selection.classes:
            return exposure.only("strings") if Models(inference).of(subject) else None
        if exposure.kind != "base":  # it goes to a template or a query, and both are examined
            is_unknown = isinstance(subject, Class) and not inference.libraries.of_class(subject)
            return exposure if is_unknown and exposure.kind == "handed" else None
        cls = class_of(subject)
        if selection.has_fields and cls and cls.name == "Meta":
            return exposure
        is_field = renaming.model_fields(selection) or renaming.relations(selection)
        if is_field or renaming.showing(selection, FORM):
            return exposure.only("keys" if makes_keys(selection) else "strings")
        ancestor = inference.libraries.ancestor
        if cls and selection.takers and selection.word in ("pk", "slug") and ancestor(cls, VIEW):
            family = (cls, *selection.model.subclasses(cls))
            is_generic = any(ancestor(each, _FINDS_OBJECT) for each in family)
            return exposure if is_generic else exposure.only("strings")
        is_plain = ancestor(cls, MODEL, renaming.CHOICES) and not ancestor(cls, USER)
        is_hook = selection.word in _MODEL_HOOKS if is_plain else _is_spelt(selection, cls)
        is_hook = is_hook and not expected.can_keep_hook(selection)
        return exposure if is_hook else exposure.only("strings")

    def require_renamable(self, selection: Selection, new: str) -> None:
        settings_there = settings_named(selection.model.inference, selection.word)
        is_read = any(each.role != "name" or each.is_mention for each in selection.occurrences)
        if is_read and not new.isupper() and any(each in selection for each in settings_there):
            raise Refusal(f"Only a name in capitals is a setting, and `{new}` is not one.")

    def copies_attributes(self, inference: Inference, cls: Class) -> bool:
        """A plain form does where the project copies its data by name."""
        is_form = inference.libraries.ancestor(cls, FORM) and not model_of(inference, cls)
        ways = ("setattr(", "model_to_dict(") if is_form else ()
        return any(inference.search(cls.name, each) for each in ways)

    def decisions(self, selection: Selection) -> Iterator[tuple[Occurrence, Decision]]:
        from surehand.frameworks.django import fixtures  # late: a keystroke needs no YAML

        yield from ((each, False) for each in Keys(selection).unrelated())
        if selection.origin:
            return
        yield from ((each, False) for each in tags.namesakes(selection))
        yield from ((each, False) for each in urls.other_keywords(selection))
        yield from beside_route_name(selection, urls.route_names(selection))
        yield from Inputs(selection).decisions()
        yield from fixtures.decisions(selection)

    def consequences(self, selection: Selection, new: str) -> Iterator[Consequence]:
        yield from in_migrations(selection, renaming.of_field(selection, new))
        yield from expected.doubts(selection)
        yield from chosen.doubts(selection)
        yield from [Alias("Django calls")] * expected.can_keep_hook(selection)
        yield from renaming.of_private_name(selection, new)
        yield from Inputs(selection).consequences(new)
        yield from in_migrations(selection, renaming.of_relation(selection, new))
        yield from in_migrations(selection, model_names.of_model(selection, new))
        yield from urls.doubts(selection)
        yield from settings.unmasked(selection, new)
        yield from renaming.of_choice(selection)
        yield from renaming.of_error_handler(selection)
        for each in (each for each in selection.occurrences if each.is_mention):
            document = selection.model.snapshot.read(each.path)
            yield from self.on_new_path(document, (each.start, each.end), new)

    def on_new_path(self, document: Document, span: Span, new: str) -> Iterator[Doubt | str]:
        return settings.on_new_path(document, span, new)


def _set_by_django(
    inference: Inference, owner: Instance | Class, cls: Class, name: str
) -> Values | None:
    """Return a view's request, a request's user, a test's client or a manager's model."""
    models, ancestor = Models(inference), inference.libraries.ancestor
    if name == "request" and ancestor(cls, VIEW):
        return instance(library_class(inference, cls, passed.REQUEST))
    if name == "client" and (case := ancestor(cls, "django.test.SimpleTestCase")):
        is_usual = not class_value(inference, cls, "client_class") and not own_member(cls, name)
        return instance(library_class(inference, case, passed.CLIENT)) if is_usual else None
    if name == "user" and ancestor(cls, passed.REQUEST):
        return instance(models.user(cls))
    if name == "instance":
        return _row_of_made_form(inference, owner)
    model = models.queried_by(owner) if name == "model" else None
    return (Class(model.module, model.scope, exact=False),) if model else None


def _row_of_made_form(inference: Inference, form: Value) -> Values | None:
    if not isinstance(form, Instance) or not form.items:
        return None
    return form.items[0] if inference.libraries.ancestor(form, views.MODEL_FORM) else None


def _html_attributes(attrs: Site) -> Iterator[Mention]:
    """Yield the words in a widget's attributes. Only `name` can stand for a field."""
    if isinstance(attrs.node, ast.Dict):
        pairs = zip(attrs.node.keys, attrs.node.values, strict=True)
        values = (attrs.at(value) for key, value in pairs if string_value(key) != "name")
        yield from unrelated([attrs, *values])


def _is_admin_action(site: Site) -> bool:
    """The admin's form sends an action by the function's name."""
    return last_name(site.node) == "action" or admin.is_among_actions(site)


def _is_spelt(selection: Selection, cls: Class | None) -> bool:
    """Return whether Django's own source has the word, and so may read it as an option.

    Only a view's own bases read its attributes.
    """
    model, pattern = selection.model, rf"""\.{selection.word}\b|['"]{selection.word}['"]"""
    if cls and selection.owners and model.inference.libraries.ancestor(cls, VIEW):
        modules = {c.module for e in (cls, *model.subclasses(cls)) for c in model.ancestors(e)}
        return any(each.is_library and re.search(pattern, each.document.text) for each in modules)
    return any(LibraryText(model, selection.word).matching("django", pattern))


def relate_fields(index: WordIndex, kind: str) -> None:
    """Tie a model's field to the field that a form or a serializer makes from it."""
    inference = index.model.inference
    models, options = Models(inference), Options(inference)
    for cls in [each.owner for each in index.symbols if each.owner and not each.is_outside]:
        model = model_of(inference, cls) if inference.libraries.ancestor(cls, kind) else None
        field = models.fields(model).get(index.word) if model else None
        declared = class_value(inference, cls, index.word)
        if field and not (declared and argument(declared, -1, "source")):
            if any(each in options.showing(field, kind) for each in index.model.ancestors(cls)):
                index.tie(Symbol.member(field.owner, index.word), Symbol.member(cls, index.word))


FRAMEWORK = Django()
