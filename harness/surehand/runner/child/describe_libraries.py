"""Facts about the objects of well-known libraries, stated as their own users would state them.

No library is imported here. A value is known by the qualified names of its classes.
"""

from __future__ import annotations

import functools
import json
import sys
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .describe import Describer, Fact

_MOST_CELLS, _MOST_CALLS, _LONGEST_BODY = 60, 3, 200
_PLAIN_TYPES = ("int64", "float64", "bool", "object", "str")


@functools.lru_cache(maxsize=512)
def _classes(kind: Any) -> frozenset[str]:
    """Return names such as `pandas.DataFrame`, without the modules in between."""
    return frozenset(f"{c.__module__.partition('.')[0]}.{c.__name__}" for c in kind.__mro__)


def _is(value: Any, *names: str) -> bool:
    kind: Any = type(value)
    return not _classes(kind).isdisjoint(names)


def facts(describer: Describer, subject: str, value: Any, depth: int) -> list[Fact] | None:
    """Return None for a value that needs no special care."""
    if type(value).__module__ == "builtins":
        return None
    if _is(value, "unittest.NonCallableMock"):
        name = describer.variable(value)
        is_alias = subject.startswith("result") and name
        return [(subject, "is", name)] if is_alias else list(_calls(describer, subject, value))
    if _is(value, "numpy.generic"):
        return describer.facts(subject, value.item(), 2) if value.dtype.kind != "b" else [
            (f"bool({subject})", "is", repr(bool(value)))
        ]  # fmt: skip
    if _is(value, "django.Promise", "flask_babel.LazyString", "speaklater._LazyString"):
        return describer.reading(f"str({subject})", lambda: str(value), 1)
    if _is(value, "django.HttpRequest", "flask.Flask", "werkzeug.LocalProxy") and not depth:
        return []  # They fill their caches as they are read.
    if _is(value, "django.QuerySet"):
        return describer.reading(f"list({subject})", lambda: list(value[:20]), 0)
    if _is(value, "django.HttpResponseBase", "werkzeug.Response", "starlette.Response"):
        return list(_response(describer, subject, value))
    if _is(value, "pandas.DataFrame", "pandas.Series", "numpy.ndarray"):
        try:
            return [_table(describer, subject, value)]
        except Exception:  # It is too large, or holds what cannot be written.
            return describer.facts(f"{subject}.shape", tuple(value.shape), 1)
    return None


def record_fields(value: Any) -> list[str] | None:
    """Return the fields that build an equal pydantic or attrs object."""
    if _is(value, "pydantic.BaseModel"):
        given = value.model_fields_set if hasattr(value, "model_dump") else value.__fields_set__
        return [name for name in vars(value) if name in given]
    fields = getattr(type(value), "__attrs_attrs__", None)
    if fields is None:
        return None
    return [each.name for each in fields if each.init and getattr(value, each.name) != each.default]


def shows_markup(kind: Any) -> bool:
    """Whether `str` of such an object says nothing that a test should state."""
    hidden = {"django.BaseForm", "django.HttpRequest", "django.RenderableMixin", "wtforms.Field"}
    return not _classes(kind).isdisjoint(hidden)


def mock_path(value: Any, known: Mapping[str, Any]) -> str:
    """Return how a test reaches a mock from one of its variables, as in `get.return_value`."""
    path = ""
    while _is(value, "unittest.NonCallableMock"):
        if name := next((name for name, each in known.items() if each is value), ""):
            return name + path
        path = f".{value._mock_new_name.replace('()', 'return_value')}{path}"
        value = value._mock_new_parent
    return ""


def _calls(describer: Describer, subject: str, mock: Any) -> Iterator[Fact]:
    def source(value: Any) -> str:
        try:
            return describer.item(value, 1)
        except Exception:
            describer.needs["unittest", "mock"] = None
            return "mock.ANY"

    calls = [each for each in mock.mock_calls if "(" not in each[0] and "__" not in each[0]]
    names = [name for name, _, _ in calls]
    for name, (_, arguments, keywords) in list(dict(zip(names, calls)).items())[:_MOST_CALLS]:
        written = [*map(source, arguments), *(f"{k}={source(v)}" for k, v in keywords.items())]
        relation = "called once" if names.count(name) == 1 else "called"
        yield f"{subject}.{name}".rstrip("."), relation, f"({', '.join(written)})"


def _response(describer: Describer, subject: str, response: Any) -> Iterator[Fact]:
    yield from describer.facts(f"{subject}.status_code", response.status_code)
    if location := response.headers.get("Location"):
        yield from describer.facts(f"{subject}.headers['Location']", location)
        return
    if template := getattr(response, "template_name", None):
        yield from describer.facts(f"{subject}.template_name", template, 2)
        return
    name = "content" if _is(response, "django.HttpResponseBase") else "body"
    name = "data" if _is(response, "werkzeug.Response", "rest_framework.Response") else name
    body = getattr(response, name, None)
    if isinstance(body, bytes) and "json" in response.headers.get("Content-Type", ""):
        describer.needs["json", ""] = None
        yield from describer.reading(f"json.loads({subject}.{name})", lambda: json.loads(body), 0)
    elif body and len(body) <= _LONGEST_BODY:
        yield from describer.facts(f"{subject}.{name}", body, 1)


def _table(describer: Describer, subject: str, value: Any) -> Fact:
    """Raises an exception unless the source builds an equal frame, series or array."""

    def cells(items: Any) -> str:
        if isinstance(items, list):
            return f"[{', '.join(map(cells, items))}]"
        return "float('nan')" if items != items else describer.source(items)

    def column(series: Any) -> str:
        is_plain = str(series.dtype) in _PLAIN_TYPES and len(series)
        plain = cells(series.tolist())
        return plain if is_plain else f"pd.array({plain}, dtype={str(series.dtype)!r})"

    if value.size > _MOST_CELLS:
        raise ValueError
    if _is(value, "numpy.ndarray"):
        return subject, "allclose" if value.dtype.kind == "f" else "array", cells(value.tolist())
    pandas = sys.modules["pandas"]
    options = ""
    if not value.index.equals(pandas.RangeIndex(len(value))) or value.index.name:
        options = f", index={cells(value.index.tolist())}"
        if value.index.name:
            options = f", index=pd.Index({cells(value.index.tolist())}, name={value.index.name!r})"
    if _is(value, "pandas.Series"):
        options += f", name={describer.source(value.name)}" if value.name is not None else ""
        relation, source = "series", f"pd.Series({column(value)}{options})"
    else:
        columns = ", ".join(f"{describer.source(k)}: {column(value[k])}" for k in value.columns)
        relation, source = "frame", f"pd.DataFrame({{{columns}}}{options})"
    getattr(pandas.testing, f"assert_{relation}_equal")(value, eval(source, {"pd": pandas}))
    describer.needs["pandas", "as pd"] = None
    return subject, relation, source
