"""The rows and query sets that a generic view, a form or an admin keeps and hands out.

An empty answer means that nothing tells which they are.
"""

from __future__ import annotations

import ast

from surehand.frameworks.django.models import Models
from surehand.frameworks.django.options import class_has_own
from surehand.frameworks.django.subjects import (
    FORM,
    VIEW,
    family,
    handed,
    model_of,
    models_of,
)
from surehand.frameworks.reading import argument, class_at, class_value, instance, own_functions
from surehand.semantic.inference import Inference
from surehand.semantic.site import Site
from surehand.semantic.values import Class, Instance, Values, union
from surehand.syntax.nodes import last_name


def kept_by(inference: Inference, cls: Class, name: str) -> Values | None:
    """Return a form's `instance`, or a view's `object` or `object_list`."""
    ancestor = inference.libraries.ancestor
    if name == "instance" and ancestor(cls, FORM):
        return _of_models(inference, cls) or None
    if name not in ("object", "object_list") or not ancestor(cls, VIEW):
        return None
    found: list[Values] = []
    for view in family(inference, cls):
        if name == "object":
            form = class_at(inference, class_value(inference, view, "form_class"))
            found += object_of(inference, view), _of_models(inference, form) if form else ()
        else:
            found.append(queryset_of(inference, view))
        stores = (e for e in inference.hierarchy.members(view, name) if not e.module.is_library)
        found += (tuple(filter(None, inference.value_of(each))) for each in stores)
    return union(found) or None


def given_by(inference: Inference, cls: Class, method: str, call: Site | None) -> Values | None:
    """Return the result of the library's own `save`, `get_object` or `get_queryset`."""
    if method not in ("save", "get_object", "get_queryset") or Models(inference).of(cls):
        return None
    if method == "save":
        return _of_models(inference, cls) or None
    if method == "get_queryset":
        return union(_declared(inference, each) for each in family(inference, cls)) or None
    given = argument(call, 0, "queryset") if call else None
    listed = tuple(filter(Models(inference).queried_by, inference.at(given) if given else ()))
    listed = listed or union(queryset_of(inference, each) for each in family(inference, cls))
    return items_of(inference, listed) or None


def object_of(inference: Inference, view: Class) -> Values:
    """Return a view's row. If its own `get_object` does not tell, guess that it is the usual."""
    usual = items_of(inference, queryset_of(inference, view))
    if not class_has_own(inference, view, "get_object"):
        return usual
    own = inference.call_method(Instance(view), "get_object") if inference.heuristics else ()
    return inference.guess(usual) if inference.heuristics and not any(own) else own


def queryset_of(inference: Inference, view: Class) -> Values:
    """Return a view's query set. If its own `get_queryset` does not tell, guess the usual."""
    if not class_has_own(inference, view, "get_queryset"):
        return _declared(inference, view)
    own = inference.call_method(Instance(view), "get_queryset")
    if any(items_of(inference, own)):
        return own
    is_likely = inference.heuristics or _starts_from_model(inference, view)
    return inference.guess(_declared(inference, view)) if is_likely else ()


def items_of(inference: Inference, listed: Values) -> Values:
    return union(inference.step(each, "each") for each in listed)


def _starts_from_model(inference: Inference, view: Class) -> bool:
    """Return whether the view's own `get_queryset` reads its declared model at all."""
    model, methods = model_of(inference, view), inference.attribute(Instance(view), "get_queryset")
    nodes = (node for each in own_functions(methods) for node in ast.walk(each.node))
    return bool(model and {"super", "model", "queryset", model.name} & set(map(last_name, nodes)))


def _declared(inference: Inference, view: Class) -> Values:
    """Return the query sets that a view's options, or its routes, give to it."""
    given = class_value(inference, view, "queryset")
    own = tuple(filter(None, inference.at(given))) if given else ()
    models = [*([] if own else [model_of(inference, view)]), *handed(inference, view)]
    return union([own, *map(Models(inference).default_manager, filter(None, models))])


def _of_models(inference: Inference, cls: Class) -> Values:
    return union(map(instance, models_of(inference, cls)))
