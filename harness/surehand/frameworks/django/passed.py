"""What Django passes to parameters, or gives to tests, with no annotation to say so."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from surehand.frameworks.django import views
from surehand.frameworks.django.admin import is_among_actions
from surehand.frameworks.django.models import Models
from surehand.frameworks.django.subjects import ADMIN, VIEW, models_of
from surehand.frameworks.reading import (
    argument,
    class_at,
    class_value,
    instance,
    library_class,
    strings,
    text_of,
)
from surehand.semantic.callers import is_passed_around
from surehand.semantic.inference import Inference
from surehand.semantic.module import Module
from surehand.semantic.references.hooks import HTTP_METHODS
from surehand.semantic.site import Site, classes_in
from surehand.semantic.values import UNKNOWN, Class, Function, Values, instances, is_known, union
from surehand.syntax.nodes import dotted, last_name
from surehand.workspace.layout import is_test_file

REQUEST = "django.http.HttpRequest"
CLIENT = "django.test.Client"
_INLINE = "django.contrib.admin.InlineModelAdmin"
_REPLIES = ("django.http.HttpResponseRedirect", "django.template.response.TemplateResponse")
_OF_ROWS = ("pre_save", "post_save", "pre_delete", "post_delete", "post_init")


def to_parameter(inference: Inference, function: Function, name: str) -> Values | None:
    owner = function.scope.owner
    cls = Class(function.module, function.module.whole(owner)) if owner else None
    if cls and (found := _to_method(inference, cls, function, name)):
        return found
    if name == "instance" and not cls:
        senders = union(_senders(inference, function))
        return _uploading(inference, function) or (senders if is_known(senders) else None)
    if name == "queryset" and not cls:
        rows = union(_acted_on(inference, site) for site in _passing(inference, function))
        return rows if rows and is_known(rows) else None
    # Every view, middleware and helper calls it so, unless the project has a request of its own.
    if name == "request" and not _may_take_own_request(inference, function):
        return inference.guess(request(inference, function.module) or ()) or None
    return None


def request(inference: Inference, near: Module) -> Values | None:
    """Return Django's request, if the module imports from Django."""
    http = inference.resolver.find("django.http", near)
    is_djangos = http and "from django" in near.document.text
    return instances(inference.attribute(http, "HttpRequest")) if is_djangos else None


def reply(inference: Inference, verb: Function) -> Values:
    """Return the responses that a method of the test client may give, if it is one."""
    is_request = verb.node.name in HTTP_METHODS
    if not is_request or not inference.libraries.ancestor(verb.receiver, CLIENT):
        return ()
    return union(instance(library_class(inference, verb, each)) for each in _REPLIES)


def _may_take_own_request(inference: Inference, function: Function) -> bool:
    """Return whether a class like `LeaveRequest` has all that is read from `request`."""

    def find() -> list[set[str]]:
        modules = (
            m for m in inference.search("class", "Request") or () if not is_test_file(m.path)
        )
        classes = (c for m in modules for c in classes_in(m, "") if c.name.endswith("Request"))
        own = (each for each in classes if not inference.libraries.ancestor(each, REQUEST))
        return [_attributes(inference, each) for each in own]

    nodes = (each for each in ast.walk(function.node) if isinstance(each, ast.Attribute))
    read = {e.attr for e in nodes if dotted(e.value) == "request" and isinstance(e.ctx, ast.Load)}
    return any(read <= each for each in inference.once("django own requests", find))


def _attributes(inference: Inference, cls: Class) -> set[str]:
    added, _ = inference.libraries.added_to(inference, cls)
    return {*inference.hierarchy.member_names(cls), *(added.names if added else ())}


def _to_method(inference: Inference, cls: Class, method: Function, name: str) -> Values | None:
    models, ancestor = Models(inference), inference.libraries.ancestor
    is_first = name in [each.arg for each in method.node.args.args[1:2]]
    if is_first and (item := views.item_given_to(inference, cls, method.node.name)):
        return item
    if is_first and name == "request" and ancestor(cls, VIEW, ADMIN):
        return request(inference, cls.module)
    if is_first and method.node.name in ("form_valid", "form_invalid"):
        return views.form_of(inference, cls)
    is_row = name in ("obj", "instance") or (is_first and _is_column(inference, cls, method))
    if (is_row or name == "queryset") and inference.libraries.of_class(cls) and not models.of(cls):
        if name == "obj" and not is_first and ancestor(cls, _INLINE):
            return None  # An inline's hooks get the row of the admin around it.
        kind = instance if is_row else models.default_manager
        return union(map(kind, models_of(inference, cls))) or None
    return None


def _is_column(inference: Inference, admin: Class, method: Function) -> bool:
    lists = (class_value(inference, admin, each) for each in ("list_display", "readonly_fields"))
    return any(text_of(each) == method.node.name for listed in lists for each in strings(listed))


def _uploading(inference: Inference, function: Function) -> Values:
    """Return the models that have a field whose `upload_to` is this function."""
    models, name = Models(inference), function.node.name
    classes = (c for m in inference.search(name, "upload_to") or () for c in classes_in(m, name))
    return tuple(
        value
        for cls in filter(models.of, classes)
        for field in models.fields(cls).values()
        if (given := field.option("upload_to")) and last_name(given.node) == name
        for value in instance(cls)
    )


def _senders(inference: Inference, receiver: Function) -> Iterator[Values]:
    """Yield the model of each signal that is connected to the function, as `post_save` is."""
    top = Site(receiver.module, receiver.scope.outer or receiver.scope, ast.Pass())
    for call in map(top.at, receiver.node.decorator_list):
        if last_name(call.node) == "receiver":
            yield _sent(inference, argument(call, 0, "signal"), argument(call, -1, "sender"))
    for site in _passing(inference, receiver):
        match site.argument_of:
            case ast.Call(ast.Attribute(signal, "connect" | "disconnect")) as node:
                yield _sent(inference, site.at(signal), argument(site.at(node), 1, "sender"))
            case _:
                yield UNKNOWN


def _passing(inference: Inference, function: Function) -> Iterator[Site]:
    """Yield the places at which the function's name is used, but not called."""
    name = function.node.name
    for module in inference.search(name) or ():
        for block in module.blocks_holding(name):
            uses = (use for use in (*block.names, *block.attributes) if last_name(use.node) == name)
            yield from filter(is_passed_around, (Site(module, e.scope, e.node) for e in uses))


def _acted_on(inference: Inference, action: Site) -> Values:
    """Return the rows of the admin among whose `actions` the function is listed."""
    if action.scope.kind == "class" and is_among_actions(action):
        admin = Class(action.module, action.module.whole(action.scope))
        return union(map(Models(inference).default_manager, models_of(inference, admin))) or UNKNOWN
    return UNKNOWN


def _sent(inference: Inference, signal: Site | None, sender: Site | None) -> Values:
    signals = getattr(signal.node, "elts", [signal.node]) if signal else [None]
    is_row = all(last_name(each) in _OF_ROWS for each in signals)
    return instance(class_at(inference, sender) if is_row else None)
