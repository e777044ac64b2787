"""What only a running project knows: its fixtures, its database models and its web applications."""

from __future__ import annotations

import contextlib
import inspect
import sys
import types
from collections.abc import Iterator
from typing import Any

from .confine import is_inside

# Django's field classes, and the annotation that fits each.
_DJANGO_FIELDS = {
    "BooleanField": "bool", "IntegerField": "int", "FloatField": "float",
    "DecimalField": "Decimal", "DateTimeField": "datetime", "DateField": "date",
    "TimeField": "time", "DurationField": "timedelta", "UUIDField": "UUID",
    "JSONField": "dict[str, int]", "BinaryField": "bytes",
}  # fmt: skip


def surroundings(fixtures: dict[str, Any], copy: str) -> dict[str, Any]:
    own = {
        name: module
        for name, module in list(sys.modules.items())
        if is_inside(getattr(module, "__dict__", {}).get("__file__") or "", copy)
    }
    return {
        "fixtures": {name: _source(function, copy) for name, function in fixtures.items()},
        "models": [*_django_models(), *_sqlalchemy_models()],
        "applications": list(_flask_applications(own)),
        "libraries": [name for name in ("django", "flask") if name in sys.modules],
    }


def _source(function: Any, copy: str) -> str:
    """Return the source of one of the project's fixtures, or "" for a plug-in's."""
    with contextlib.suppress(OSError, TypeError):
        if is_inside(inspect.getfile(function), copy):
            return inspect.getsource(function)[:3000]
    return ""


def _flask_applications(modules: dict[str, types.ModuleType]) -> Iterator[tuple[str, str]]:
    flask = getattr(sys.modules.get("flask"), "Flask", ())
    for name, module in modules.items():
        yield from (
            (name, k) for k, value in vars(module).items() if issubclass(type(value), flask)
        )


def _lineage(kind: type) -> list[str]:
    return [f"{each.__module__}.{each.__name__}" for each in kind.__mro__]


def _model(kind: Any, library: str, fields: list[dict[str, Any]]) -> dict[str, Any]:
    return {"library": library, "classes": _lineage(kind), "fields": fields}


def _django_models() -> Iterator[dict[str, Any]]:
    apps = getattr(sys.modules.get("django.apps"), "apps", None)
    admins: dict[type, object] = {}
    for site in getattr(sys.modules.get("django.contrib.admin.sites"), "all_sites", ()):
        admins.update(site._registry)
    for model in apps.get_models() if apps and apps.ready else ():
        found = _model(model, "django", [_django_field(each) for each in model._meta.fields])
        yield {**found, "admin": _lineage(type(admins[model])) if model in admins else []}


def _django_field(field: Any) -> dict[str, Any]:
    kinds = (_DJANGO_FIELDS.get(each.__name__) for each in type(field).__mro__)
    kind = next(filter(None, kinds), "str")
    if isinstance(related := field.related_model, type):
        kind = f"{related.__module__}.{related.__name__}"
    elif choices := [v for v, _ in getattr(field, "flatchoices", ()) if isinstance(v, (str, int))]:
        kind = f"Literal[{', '.join(repr(getattr(v, 'value', v)) for v in choices[:8])}]"
    is_automatic = field.auto_created or getattr(field, "auto_now_add", False)
    is_automatic = is_automatic or getattr(field, "auto_now", False)
    is_optional = field.null or field.has_default() or (field.blank and kind == "str")
    return {"name": field.name, "kind": kind, "is_required": not (is_automatic or is_optional)}


def _sqlalchemy_models() -> Iterator[dict[str, Any]]:
    registries = getattr(sys.modules.get("sqlalchemy.orm.mapper"), "_mapper_registries", ())
    for mapper in sorted((m for each in list(registries) for m in each.mappers), key=str):
        kind = mapper.class_
        if getattr(sys.modules.get(kind.__module__), kind.__name__, None) is kind:
            with contextlib.suppress(Exception):  # Its relationships cannot be resolved yet.
                yield _model(kind, "sqlalchemy", list(_sqlalchemy_fields(mapper)))


def _sqlalchemy_fields(mapper: Any) -> Iterator[dict[str, Any]]:
    for name, column in mapper.columns.items():
        try:
            kind = column.type.python_type
        except NotImplementedError:
            kind = str
        is_optional = column.nullable or column.primary_key or column.foreign_keys
        is_optional = is_optional or column.default is not None or column.server_default is not None
        yield {"name": name, "kind": kind.__name__, "is_required": not is_optional}
    for name, relationship in mapper.relationships.items():
        kind = f"{relationship.mapper.class_.__module__}.{relationship.mapper.class_.__name__}"
        if not relationship.uselist:
            yield {"name": name, "kind": kind, "is_required": False}
