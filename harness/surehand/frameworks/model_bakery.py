"""model_bakery, whose `make` and `prepare` take a Django model and its lookups."""

from __future__ import annotations

from collections.abc import Iterator

from surehand.frameworks.django.models import Models
from surehand.frameworks.django.queries import Queries
from surehand.frameworks.reading import (
    argument,
    calls_in,
    classes_named,
    instance,
    keywords,
    text_of,
)
from surehand.semantic.framework import Framework, Mention
from surehand.semantic.inference import Inference
from surehand.semantic.libraries import imported_name
from surehand.semantic.references.exposure import Exposure
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.values import Class, Function, Values

_MAKERS = ("make", "prepare")


def _model(inference: Inference, call: Site) -> Class | None:
    """Return the model that a call is given, itself or by a label."""
    given = argument(call, 0, "_model")
    if label := text_of(given):
        found = list(filter(Models(inference).of, classes_named(inference, label.split(".")[-1])))
        return found[0] if len(found) == 1 else None
    return Queries(inference).model_at(given)


class ModelBakery(Framework):
    def call(
        self, inference: Inference, callee: Function | Class, at: Site | None
    ) -> Values | None:
        is_maker = isinstance(callee, Function) and not callee.receiver
        if not (at and inference.heuristics and is_maker and callee.node.name in _MAKERS):
            return None
        made = instance(_model(inference, at))
        return inference.instance_of("list", (made,)) if argument(at, 1, "_quantity") else made

    def mentions(self, inference: Inference, top: Site) -> Iterator[Mention]:
        for site, _ in calls_in(top, _MAKERS) if inference.heuristics else ():
            if model := imported_name(site).startswith("model_bakery.") and _model(inference, site):
                yield from Queries(inference).lookups(keywords(site), model, is_checked=False)

    def explains(self, selection: Selection, exposure: Exposure) -> Exposure | None:
        is_model = Models(selection.model.inference).of(exposure.subject)
        return exposure.only("strings") if is_model and exposure.kind == "handed" else exposure


FRAMEWORK = ModelBakery()
