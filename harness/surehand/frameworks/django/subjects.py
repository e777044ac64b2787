"""The models that a form, a serializer, a view or an admin works on.

A class names one model, but its code also runs for those that a subclass or a caller puts there.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator

from surehand.frameworks.django.queries import Queries
from surehand.frameworks.reading import argument, calls_in, class_at, class_value, inner_class
from surehand.semantic.inference import Inference
from surehand.semantic.site import Site
from surehand.semantic.values import Class
from surehand.syntax.nodes import last_name

FORM, ADMIN, VIEW = (
    "django.forms.BaseForm",
    "django.contrib.admin.BaseModelAdmin",
    "django.views.View",
)
# The calls that put a class to work on a model, with the position of that model.
_HANDING = {
    "as_view": -1,
    "register": 0,
    "modelform_factory": 0,
    "modelformset_factory": 0,
    "generic_inlineformset_factory": 0,
    "inlineformset_factory": 1,
}


def model_of(inference: Inference, cls: Class) -> Class | None:
    """Return the model that the class names, or that an admin is registered for."""
    meta = inner_class(inference, cls, "Meta")
    named = [
        class_value(inference, *e) for e in ((meta, "model"), (cls, "queryset"), (cls, "model"))
    ]
    if any(named):
        return next(filter(None, map(Queries(inference).model_at, named)), None)
    registered = handed(inference, cls) if inference.libraries.ancestor(cls, ADMIN) else []
    return registered[0] if len(registered) == 1 else None


def models_of(
    inference: Inference, cls: Class, shares: Callable[[Class], bool] = lambda _: True
) -> list[Class]:
    """Return each model for which the class is used, less those that derive from another.

    Only the subclasses count that `shares` accepts.
    """
    users = list(filter(shares, family(inference, cls)))
    named = [model_of(inference, each) for each in users]
    given = [model for each in users for model in handed(inference, each)]
    models, mro = dict.fromkeys(filter(None, (*named, *given))), inference.hierarchy.mro
    return [each for each in models if models.keys().isdisjoint(mro(each).classes[1:])]


def sole_model_of(inference: Inference, cls: Class, option: str = "") -> Class | None:
    """Return the model of the class and of the subclasses that keep its option, if it is one."""
    value = class_value(inference, cls, option)
    models = models_of(inference, cls, lambda each: class_value(inference, each, option) == value)
    return models[0] if len(models) == 1 else None


def family(inference: Inference, cls: Class) -> list[Class]:
    """Return the class with its subclasses. A keystroke has no time to look for those."""
    if not inference.heuristics or cls.module.is_library:
        return [cls.itself]
    return inference.once(("family", cls.itself), lambda: [cls.itself, *inference.subclasses(cls)])


def handed(inference: Inference, cls: Class) -> list[Class]:
    """Return the models that calls such as `as_view(model=Book)` give to the class."""

    def find() -> list[Class]:
        given = map(Queries(inference).model_at, _given_to(inference, cls))
        return list(dict.fromkeys(filter(None, given)))

    if cls.module.is_library:
        return []
    return inference.once(("handed models", cls.itself), find) if inference.heuristics else find()


def _given_to(inference: Inference, cls: Class) -> Iterator[Site]:
    assert cls.scope.outer
    top = Site(cls.module, cls.scope.outer, cls.node)
    for each in cls.node.decorator_list:
        if isinstance(each, ast.Call) and last_name(each) == "register":
            yield from map(top.at, each.args)
    for module in (inference.search(cls.name) or ()) if inference.heuristics else [cls.module]:
        for block in module.blocks_holding(cls.name):
            for site, call in calls_in(Site(module, block.scopes[0], ast.Pass()), _HANDING):
                parts = [getattr(call.func, "value", call.func), *call.args]
                parts += (each.value for each in call.keywords)
                named = (site.at(each) for each in parts if last_name(each) == cls.name)
                given = argument(site, -1, "queryset")
                given = given or argument(site, _HANDING[last_name(call)], "model")
                if given and any(class_at(inference, each) == cls.itself for each in named):
                    yield from map(given.at, getattr(given.node, "elts", [given.node]))
