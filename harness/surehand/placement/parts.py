"""The parts of an application, and the requests that each is the home of."""

from __future__ import annotations

import re

from surehand.workspace.document import Document
from surehand.workspace.layout import configures_app

_GENERATED = re.compile(r"(?:^|/)migrations/(?:\d|versions/|env\.py)|(?:^|/)alembic/|_pb2\w*\.py$")
# Modules that only connect the application to its framework.
_WIRING = re.compile(
    r"^(?:urlpatterns|INSTALLED_APPS|down_revision)\b|get_[aw]sgi_application\(\)"
    r"|^    execute_from_command_line\(",
    re.MULTILINE,
)
_MODEL = re.compile(r"^class \w+\(.*\b(?:Model|SQLModel|Base)\b|__tablename__", re.MULTILINE)
_QUERY = (
    r"quer(?:y|ies|yset)|database|db|orm|fetch\w*|select\w*|look(?:s|ing)? ?up"
    r"|(?:find|count|list|return|get)s?\b.*\b(?:all|whose|with|by|for|of|that)"
)
# A part's file or folder, and the words of a request for it. The first that matches counts.
_PARTS = {
    r"views?|routes?|routers?|endpoints?|api": r"view|endpoint|route|page",
    r"templatetags": r"template (?:tag|filter)",
    r"admin": r"admin (?:action|page|site)",
    r"tasks": r"celery|(?:background|periodic) (?:task|job)",
    r"signals|receivers": r"signal|receiver",
    r"forms": r"form",
    r"serializers|schemas": r"serializer|schema",
    r"management|commands": r"management command",
    r"queries|selectors|crud|repository|repositories|managers|models?": _QUERY,
}


def is_generated(path: str) -> bool:
    return bool(_GENERATED.search(path))


def is_wiring(document: Document) -> bool:
    text = document.text
    return is_generated(document.path) or configures_app(text) or bool(_WIRING.search(text))


def is_application(documents: list[Document]) -> bool:
    return any(is_wiring(each) or _has_models(each) for each in documents)


def _has_models(document: Document) -> bool:
    return "models" in document.path and bool(_MODEL.search(document.text))


def is_meant_for(path: str, request: str) -> bool | None:
    """Return whether the request is for this part, or None if the file is no special part."""
    asked = (p for p, cue in _PARTS.items() if re.search(rf"\b(?:{cue})s?\b", request, re.I))
    wanted = next(asked, None)
    parts = [each for each in _PARTS if re.search(rf"(?:^|/)(?:{each})(?:\.py$|/)", path)]
    if wanted in parts:
        return True
    return False if parts and _PARTS[parts[0]] != _QUERY else None
