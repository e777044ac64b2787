"""What Django hands to a generic view's template, and to the methods of a sitemap or a feed."""

from __future__ import annotations

import ast
import posixpath
from collections.abc import Iterator

from surehand.frameworks.django.fields import app_folder
from surehand.frameworks.django.models import Models
from surehand.frameworks.django.options import class_has_own
from surehand.frameworks.django.rows import items_of, object_of, queryset_of
from surehand.frameworks.django.subjects import family, model_of
from surehand.frameworks.reading import (
    argument,
    calls_in,
    class_at,
    class_value,
    instance,
    library_class,
    text_of,
)
from surehand.semantic.framework import TemplateView
from surehand.semantic.inference import Inference
from surehand.semantic.site import Site, classes_in, keyword_value
from surehand.semantic.values import (
    UNKNOWN,
    Class,
    Instance,
    Values,
    class_of,
    instances,
    is_known,
    union,
)
from surehand.syntax.nodes import string_value

_SHOWS_ONE = "django.views.generic.SingleObjectTemplateResponseMixin"
_SHOWS_MANY = "django.views.generic.MultipleObjectTemplateResponseMixin"
_SHOWS_FORM = "django.views.generic.FormView"
_MAKES_FORM, MODEL_FORM = "django.views.generic.FormMixin", "django.forms.ModelForm"
_SITEMAP, FEED = "django.contrib.sitemaps.Sitemap", "django.contrib.syndication.Feed"
_OF_SITEMAP = ("location", "lastmod", "priority", "changefreq", "get_languages_for_item")


def showing(inference: Inference, template: str) -> Iterator[TemplateView]:
    """Yield the generic views that show the template at this path."""

    def find() -> list[tuple[str, TemplateView]]:
        classes = _view_classes(inference, _SHOWS_ONE, _SHOWS_MANY, _SHOWS_FORM)
        views = [*((each, None) for each in classes), *_routed(inference)]
        return [found for view, call in views for found in _shown_by(inference, view, call)]

    views = inference.once("django generic views", find)
    return (view for name, view in views if f"/{template}".endswith(f"/{name}"))


def may_go_by_name(inference: Inference, model: Class) -> bool:
    """Return whether a generic view may name a variable or a template after the model."""
    for module in inference.search("generic") or ():
        uses = (use for block in module.blocks_holding("as_view") for use in block.calls)
        if any(keyword_value(use.node, name) for use in uses for name in ("model", "queryset")):
            return True
    for view in _view_classes(inference, _SHOWS_ONE, _SHOWS_MANY):
        rows = _rows_of(inference, view)
        is_told = all(_option(inference, view, n) for n in ("template_name", "context_object_name"))
        is_unknown = not is_known(rows) and not inference.subclasses(view)
        is_ours = any(each and each.itself == model for each in map(class_of, rows))
        if not is_told and (is_unknown or is_ours):
            return True
    return False


def item_given_to(inference: Inference, cls: Class, method: str) -> Values | None:
    """Return what a sitemap or a feed passes to a method that describes one of its items."""
    ancestor = inference.libraries.ancestor
    is_for_item = method.startswith("item_") and ancestor(cls, FEED)
    if not is_for_item and not (method in _OF_SITEMAP and ancestor(cls, _SITEMAP)):
        return None
    listed = (_result(inference, each, "items") for each in family(inference, cls))
    return union(items_of(inference, each) for each in listed) or UNKNOWN


def form_of(inference: Inference, view: Class) -> Values | None:
    """Return the form that a generic view, or each view with this mixin, makes."""
    views = [e for e in family(inference, view) if inference.libraries.ancestor(e, _MAKES_FORM)]
    return union(_form(inference, each) for each in views) or None


def _form(inference: Inference, view: Class) -> Values:
    if class_has_own(inference, view, "get_form"):
        return UNKNOWN
    if class_has_own(inference, view, "get_form_class"):
        return instances(_result(inference, view, "get_form_class"))
    if given := class_value(inference, view, "form_class"):
        return instance(class_at(inference, given))
    # From `fields`, Django makes a form that has no class in the source. It carries its model.
    model = model_of(inference, view) if class_value(inference, view, "fields") else None
    made = library_class(inference, view, MODEL_FORM) if model else None
    return (Instance(made, (instance(model),)),) if made else UNKNOWN


def _view_classes(inference: Inference, *kinds: str) -> list[Class]:
    classes = (c for module in inference.search("generic") or () for c in classes_in(module, ""))
    bases = [c for c in classes if inference.libraries.ancestor(c, *kinds)]
    return list(dict.fromkeys(c for base in bases for c in (base, *inference.subclasses(base))))


def _rows_of(inference: Inference, view: Class) -> Values:
    """Return the object that a view shows, or the items of its list."""
    if inference.libraries.ancestor(view, _SHOWS_ONE):
        return object_of(inference, view) or UNKNOWN
    return items_of(inference, queryset_of(inference, view)) or UNKNOWN


def _routed(inference: Inference) -> Iterator[tuple[Class, Site | None]]:
    """Yield each generic view that a route gives its model, as in `as_view(model=Book)`."""
    for module in inference.search("as_view", "generic") or ():
        for block in module.blocks_holding("as_view"):
            for site, call in calls_in(Site(module, block.scopes[0], ast.Pass()), ["as_view"]):
                view = class_at(inference, site.at(getattr(call.func, "value", call.func)))
                if view and view.module.is_library and keyword_value(call, "model"):
                    yield view, site


def _shown_by(
    inference: Inference, view: Class, call: Site | None
) -> Iterator[tuple[str, TemplateView]]:
    """Yield the view with its template's name. `call` is its `as_view(...)`, if that matters."""

    def option(name: str) -> str | None:
        return (call and text_of(argument(call, -1, name))) or _option(inference, view, name)

    is_one = inference.libraries.ancestor(view, _SHOWS_ONE) is not None
    listed, rows = queryset_of(inference, view) or UNKNOWN, _rows_of(inference, view)
    if given := call and class_at(inference, argument(call, -1, "model")):
        listed, rows = Models(inference).default_manager(given), instance(given)
    model = class_of(rows[0]) if len(rows) == 1 else None
    noun, name = model.name.lower() if model else "", option("template_name")
    if model and not name:
        folder = posixpath.basename(app_folder(inference, model))
        name = f"{folder}/{noun}{option('template_name_suffix')}.html"
    # A base with no model is shown through its subclasses.
    if name and (model or not inference.subclasses(view)):
        ending = "" if is_one else "_list"
        keys = f"object{ending}", option("context_object_name") or noun + ending
        context = dict.fromkeys(keys, rows if is_one else listed)
        if class_value(inference, view, "form_class"):
            context["form"] = _form(inference, view)
        yield name, TemplateView(view, context)


def _result(inference: Inference, cls: Class, method: str) -> Values:
    return inference.call_method(Instance(cls), method) or UNKNOWN


def _option(inference: Inference, view: Class, name: str) -> str | None:
    """Return a string that the view or any of its bases sets, Django's own among them."""
    found = inference.hierarchy.member(view, name)
    return string_value(found.bindings[-1].value) if found else None
