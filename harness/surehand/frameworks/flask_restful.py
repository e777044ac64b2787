"""Flask-RESTful, which names a resource's endpoint after its class, in lower case."""

from __future__ import annotations

from collections.abc import Iterator

from surehand.frameworks.reading import doubts_at
from surehand.semantic.framework import Consequence, Framework
from surehand.semantic.references.exposure import Exposure
from surehand.semantic.references.selection import Selection


def _is_resource(selection: Selection) -> bool:
    ancestor = selection.model.inference.libraries.ancestor
    return any(ancestor(each, "flask_restful.Resource") for each in selection.classes)


class FlaskRestful(Framework):
    def explains(self, selection: Selection, exposure: Exposure) -> Exposure | None:
        is_own_name = exposure.subject in selection.classes and _is_resource(selection)
        return None if is_own_name else exposure

    def consequences(self, selection: Selection, new: str) -> Iterator[Consequence]:
        if _is_resource(selection):
            endpoint = selection.word.lower()
            reason = f"This may be the endpoint that is named after `{selection.word}`."
            yield from doubts_at(selection, rf"""(?<=['".]){endpoint}(?=['"])""", endpoint, reason)


FRAMEWORK = FlaskRestful()
