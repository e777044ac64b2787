"""The routes of a Flask application, and the endpoints that name them."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from surehand.frameworks.reading import (
    argument,
    calls_in,
    decorated_by,
    own_functions,
    text_of,
)
from surehand.semantic.inference import Inference
from surehand.semantic.references.exposure import library_behind
from surehand.semantic.site import Site
from surehand.semantic.values import Function
from surehand.syntax.nodes import last_name

ROUTES = ("route", "get", "post", "put", "patch", "delete", "add_url_rule")
PLACEHOLDER = r"<(?:[^<>]+:)?(\w+)>"


class Route(NamedTuple):
    call: Site
    views: list[Function]

    @property
    def endpoint(self) -> Site | None:
        """The string that names the endpoint, if the view's own name does not."""
        return argument(
            self.call, 1 if last_name(self.call.node) == "add_url_rule" else -1, "endpoint"
        )


def routes_in(inference: Inference, top: Site) -> Iterator[Route]:
    for site, call in calls_in(top, ROUTES):
        outer = site.at(site.call) if site.call else None  # as in `app.route("/")(view)`
        view = (
            argument(site, 2, "view_func")
            if last_name(call) == "add_url_rule"
            else outer and argument(outer, 0, "")
        )
        function = decorated_by(site)
        views = [function] if function else own_functions(inference.at(view)) if view else []
        if (
            views
            and not isinstance(call.func, ast.Call)
            and (library := library_behind(inference, site))
        ):
            if library.package == "flask":
                yield Route(site, views)


def routes_called(inference: Inference, name: str) -> list[Route]:
    """Return the routes whose endpoint ends in this name, in whatever blueprint."""
    return [
        route
        for module in inference.search(name) or ()
        for block in module.blocks_holding(name)
        for route in routes_in(inference, Site(module, block.scopes[0], ast.Pass()))
        if (text_of(route.endpoint) if route.endpoint else route.views[0].node.name) == name
    ]


def routes_named(inference: Inference, endpoint: str) -> list[Route]:
    """Return the routes that `url_for("blueprint.name")` may mean."""
    prefix, _, name = endpoint.rpartition(".")
    routes = routes_called(inference, name)
    named = [each for each in routes if blueprint_of(inference, each) == prefix.rpartition(".")[2]]
    return named if named and (prefix or "." not in endpoint) else routes


def blueprint_of(inference: Inference, route: Route) -> str | None:
    """Return the name of a route's blueprint, nothing for the application, or None if unknown."""
    owner = getattr(getattr(route.call.node, "func", None), "value", None)
    found = inference.namespaces.lookup(route.call.module, route.call.scope, last_name(owner))
    while found and (imported := found.bindings[-1].imported) and imported.name:
        source = inference.resolver.find(imported.module, found.module)
        found = (
            inference.namespaces.global_name(source, imported.name)
            if source and source is not found.module
            else None
        )
    made = (
        Site(found.module, found.scope, found.bindings[-1].value)
        if found and found.bindings[-1].value
        else None
    )
    return (
        ""
        if made and last_name(made.node) == "Flask"
        else text_of(argument(made, 0, "name"))
        if made
        else None
    )
