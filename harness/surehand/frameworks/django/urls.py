"""URL patterns, whose placeholders are the parameters of their views."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from surehand.frameworks.django.subjects import VIEW
from surehand.frameworks.django.views import FEED
from surehand.frameworks.reading import (
    argument,
    attributes,
    calls_in,
    class_at,
    doubts_at,
    keywords,
    own_functions,
    parameters,
    strings,
    text_of,
    unrelated,
    words,
    wraps_call_of,
    written_out,
)
from surehand.semantic.framework import Mention
from surehand.semantic.inference import Inference
from surehand.semantic.libraries import imported_name
from surehand.semantic.references.keywords import methods
from surehand.semantic.references.library_text import LibraryText
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.strings import view_of
from surehand.semantic.site import Site
from surehand.semantic.symbols import Doubt, Occurrence
from surehand.semantic.values import Class, Function, Instance
from surehand.syntax.nodes import dotted, last_name, string_value

ROUTES = ("path", "re_path", "url")
REVERSERS = ("reverse", "reverse_lazy", "redirect", "resolve_url")
_LOG_IN = ("login", "alogin", "authenticate")
_PLACEHOLDER = r"<(?:\w+:)?(\w+)>"  # which also matches `(?P<name>`
_HANDLERS = ("setup", "dispatch", "get", "post", "put", "patch", "delete", "head", "options")
# By their base class, the further methods that get a route's arguments.
_PASSED_ON = {
    FEED: "get_object",
    "django.views.generic.TemplateView": "get_context_data",
    "django.views.generic.RedirectView": "get_redirect_url",
}


def _is_django(site: Site) -> bool:
    return imported_name(site).startswith("django.")


def views_of(inference: Inference, view: Site | None) -> list[Function]:
    """Return the project's functions that get a route's arguments, through any wrappers."""
    if view and isinstance(call := view.node, ast.Call):
        is_class = last_name(call) == "as_view"
        made = view.at(getattr(call.func, "value", call.func) if is_class else call.func)
        classes = [each for each in inference.at(made) if isinstance(each, Class)]
        if is_class or any(inference.libraries.ancestor(each, FEED) for each in classes):
            return [each for cls in classes for each in _handlers(inference, cls)]
        return views_of(inference, argument(view, 0, "")) if last_name(call) != "include" else []
    return own_functions(inference.at(view)) if view else []


def _handlers(inference: Inference, view: Class) -> list[Function]:
    ancestor, family = inference.libraries.ancestor, inference.hierarchy.mro(view).classes
    names = (*_HANDLERS, *(name for base, name in _PASSED_ON.items() if ancestor(view, base)))
    return own_functions(each for cls in family for name in names for each in methods(cls, name))


def views_named(inference: Inference, name: str) -> list[Function]:
    """Return the views of the routes that `reverse("namespace:name")` may mean."""
    routes = _routes_named(inference, name)
    return [view for each in routes for view in views_of(inference, argument(each, 1, "view"))]


def _routes_named(inference: Inference, name: str) -> list[Site]:
    namespace, _, last = name.rpartition(":")
    modules = inference.search(re.split(r"\W", last)[0], "urlpatterns") or ()
    own = [
        m
        for m in modules
        if any(string_value(b.value) == namespace for b in m.globals.get("app_name", ()))
    ]
    return [
        site
        for module in own or modules
        for block in module.blocks_holding(last)
        for site, _ in calls_in(Site(module, block.scopes[0], ast.Pass()), ROUTES)
        if text_of(argument(site, 3, "name")) == last
    ]


def route_names(selection: Selection) -> set[str]:
    """Return the names of the routes that have the selection as a placeholder."""
    sites = (each.site for each in selection.occurrences if each.site and each.is_mention)
    routes = (s.at(s.argument_of) for s in sites if s.argument_of)
    names = (text_of(argument(e, 3, "name")) for e in routes if last_name(e.node) in ROUTES)
    return set(filter(None, names))


def other_keywords(selection: Selection) -> Iterator[Occurrence]:
    """Yield the credentials of a user who logs in, and the keys that fill another route."""
    for each in selection.others if selection.takers and route_names(selection) else ():
        if not (site := each.site):
            continue
        is_credential = each.role == "keyword" and last_name(site.node) in _LOG_IN
        if is_credential or (each.role == "key" and _fills_generic_view(selection, site)):
            yield each


def _fills_generic_view(selection: Selection, key: Site) -> bool:
    """Return whether `reverse` gets the key for a view whose handlers are all Django's own."""
    inference, call = selection.model.inference, key.at(key.parent or key.node).argument_of
    name = text_of(argument(key.at(call), 0, "")) if call and last_name(call) in REVERSERS else ""
    views = [argument(each, 1, "view") for each in _routes_named(inference, name)] if name else []
    classes = (class_at(inference, each and each.at(view_of(each.node))) for each in views)
    return bool(views) and all(each and not _handlers(inference, each) for each in classes)


def doubts(selection: Selection) -> Iterator[Doubt]:
    """Yield where a route may get the parameter out of a mapping, or from a library."""
    model, word = selection.model, selection.word
    if not (names := route_names(selection)):
        return
    for use in (*model.uses("reverse"), *model.uses("reverse_lazy")):
        call = use.at(use.call or use.node)
        name, given = text_of(argument(call, 0, "viewname")), argument(call, -1, "kwargs")
        is_ours = name and not set(views_named(model.inference, name)).isdisjoint(selection.takers)
        if given and is_ours and not _shows_keys(selection, given):
            yield Doubt.of_node(given, f"This may give the route its `{word}`, by that name.")
    # A library that has such a route itself may reverse it, as with `password_reset_confirm`.
    theirs = rf"""<(?:\w+:)?{word}>[^=]*name=['"](?:{"|".join(map(re.escape, names))})['"]"""
    for package in model.third_party_packages:
        if any(LibraryText(model, word).matching(package, theirs)):
            yield Doubt.at(selection.definition, f"`{package}` may pass `{word}` to this route.")
    if word == "pk":
        reason = "This links to a route by its `pk`."
        yield from doubts_at(selection, r"(?<=[.(= ])Hyperlinked\w+(?=[()])", "Hyperlinked", reason)


def _shows_keys(selection: Selection, given: Site) -> bool:
    """A view's own `self.kwargs` counts, since that gets the new name with the view."""
    if dotted(given.node) == "self.kwargs":
        return any(each.scope.class_name == given.scope.class_name for each in selection.takers)
    value = (written_out(given) or given).node
    return isinstance(value, ast.Dict | ast.Name) or last_name(value) == "dict"


def mentions(inference: Inference, top: Site) -> Iterator[Mention]:
    if not inference.heuristics:
        return  # none of these is checked
    for site, call in calls_in(top):
        if isinstance(call.func, ast.Call) and last_name(call.func) == "as_view":
            views = views_of(inference, site.at(call.func))
            yield from parameters((m for each in keywords(site) for m in words(each)), views)
        if last_name(call) == "as_view":  # Each keyword replaces an attribute of the class.
            view = class_at(inference, site.at(view_of(call)))
            if view and inference.libraries.ancestor(view, VIEW):
                yield from attributes(keywords(site), (Instance(view),))
        is_djangos = last_name(call) in (*ROUTES, *REVERSERS) and _is_django(site)
        if not is_djangos and not wraps_call_of(inference, site, "reverse"):
            continue
        is_route = last_name(call) in ROUTES
        first = argument(site, 0, "route" if is_route else "viewname")
        given = written_out(argument(site, 2 if is_route else -1, "kwargs"))
        named = [*strings(given), *keywords(given)] if given else []
        if is_route:
            views = views_of(inference, argument(site, 1, "view"))
            yield from parameters(placeholders(first) if first else (), views)
            yield from (m for s in strings(first) for m in words(s, r"(?<![\w:])\w+(?![\w>])"))
            yield from unrelated([argument(site, 3, "name")])
        else:
            views = views_named(inference, name) if (name := text_of(first)) else []
            named += keywords(site) if last_name(call) in ("redirect", "resolve_url") else ()
            yield from unrelated([first])
        yield from parameters((m for each in named for m in words(each)), views)


def placeholders(route: Site) -> Iterator[Mention]:
    """These are read from the route's source, since it may be an f-string or a sum."""
    start = route.block.span(route.node)[0]
    for each in re.finditer(_PLACEHOLDER, route.source):
        yield Mention(route, (start + each.start(1), start + each.end(1)), each[1])
