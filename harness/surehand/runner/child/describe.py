"""Turn a value into facts that a test could assert, as Python source."""

from __future__ import annotations

import collections
import dataclasses
import enum
import functools
import math
import pathlib
import re
import sys
import types
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from . import describe_libraries

Fact = tuple[str, str, str]  # subject, relation, expected

_MOST_ITEMS = 200
_MOST_ATTRIBUTES = 8
_BY_REPR = ("datetime", "decimal", "fractions", "uuid", "ipaddress")
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+|Mock .*id=.?'\d+")
_NOT_DATA = (types.FunctionType, types.MethodType, types.ModuleType, functools.partial)


class Opaque(Exception):
    """No source text builds a value equal to this one."""


class Describer:
    def __init__(self, known: Mapping[str, Any] | None = None, folder: str = "") -> None:
        """`known` are the test's variables. No text that holds `folder` is written down."""
        self.needs: dict[tuple[str, str], None] = {}
        self.hid = False  # Some text was left out, as it holds the folder.
        self.needs_database = False  # The result is a query that has yet to run.
        self._borrowed: dict[int, tuple[Any, str]] = {}
        self._known, self._folder = dict(known or {}), folder

    def borrow(self, name: str, fixture: Any) -> None:
        """Write a fixture's id or token as `user.id`, since it may differ on the next run."""
        for key, value in getattr(fixture, "__dict__", {}).items():
            is_long = type(value) is str and len(value) > 15
            if key[0] != "_" and (is_long or type(value).__module__ in ("uuid", "datetime")):
                self._borrowed.setdefault(id(value), (value, f"{name}.{key}"))

    def result(self, value: Any) -> list[Fact]:
        facts = self.facts("result", value)
        is_plain = value is None or isinstance(value, (bool, float))
        if (name := self.variable(value)) and not is_plain:
            if not facts or facts[0][:2] != ("result", "==") or facts[0][2] == name:
                return [("result", "is", name)]
        return facts

    def state_of(self, expressions: Iterable[str], names: dict[str, Any]) -> Iterator[Fact]:
        for each in expressions:
            is_variable = each in self._known
            try:
                facts = self.facts(each, eval(each, names), 0 if is_variable else 1)
            except Exception:
                continue
            yield from facts

    def variable(self, value: Any) -> str:
        """Return the test's own name for an object, if it has one."""
        for name, known in self._known.items():
            if known is value:
                return name
        return describe_libraries.mock_path(value, self._known)

    def missing(self, error: BaseException) -> Iterator[str]:
        """Yield the attribute that one of the test's objects lacked, such as `view.request`."""
        holder, attribute = getattr(error, "obj", None), getattr(error, "name", None)
        if not isinstance(error, AttributeError) or holder is None:
            return
        for name, known in self._known.items():
            fields = getattr(known, "__dict__", {}).items()
            for path, value in ((name, known), *((f"{name}.{k}", v) for k, v in fields)):
                if value is holder and hasattr(value, "__dict__") and "._" not in path:
                    yield f"{path}.{attribute}"
                    return

    def is_local(self, text: str) -> bool:
        return bool(self._folder) and self._folder in text

    def facts(self, subject: str, value: Any, depth: int = 0) -> list[Fact]:
        if (special := describe_libraries.facts(self, subject, value, depth)) is not None:
            return special
        is_singleton = value is None or isinstance(value, (bool, enum.Enum, type))
        try:
            source = self.source(value)
            return [
                (
                    subject,
                    "is" if is_singleton else "approx" if _is_inexact(value) else "==",
                    source,
                )
            ]
        except Opaque:
            name = self.variable(value)
            if depth and name and name != subject and not isinstance(value, (str, float)):
                return [(subject, "is", name)]
            if depth > 1 or isinstance(value, (str, bytes, *_NOT_DATA)):
                return []
        if isinstance(value, float):
            return [(f"str({subject})", "==", repr(str(value)))]  # nan equals nothing
        if isinstance(value, (list, tuple, dict)):
            return self._items(subject, value, depth)
        return self._object(subject, value, depth)

    def item(self, value: Any, depth: int) -> str:
        """Like `source`, but one of the test's own objects is named. Raises Opaque."""
        try:
            return self.source(value, depth)
        except Opaque:
            if isinstance(value, (str, float)) or not (name := self.variable(value)):
                raise
            return name

    def source(self, value: Any, depth: int = 0) -> str:
        """Raises Opaque."""

        def each(items: Iterable[Any]) -> list[str]:
            return [self.item(item, depth + 1) for item in items]

        kind: Any = type(value)
        is_container = isinstance(value, (list, tuple, dict, set, frozenset, collections.deque))
        if depth > 6 or (is_container and len(value) > _MOST_ITEMS):
            raise Opaque
        if isinstance(value, enum.Enum):
            if value.name not in kind.__members__:
                raise Opaque
            return f"{self.name(kind)}.{value.name}"
        if isinstance(value, type):
            return self.name(value)
        if value is None or kind in (bool, range, bytearray):
            return repr(value)
        if borrowed := self._borrowed.get(id(value), (None, ""))[1] or self._in_tmp_path(value):
            return borrowed
        if isinstance(value, str) and self.is_local(value):
            self.hid = True
            raise Opaque
        for plain in (str, bytes, int, float, complex):
            if isinstance(value, plain):
                return _scalar(value, plain)
        if isinstance(value, dict) and kind.__eq__ in (dict.__eq__, *_DICT_EQUALITIES):
            pairs = (f"{k}: {v}" for k, v in zip(each(value), each(value.values())))
            return "{" + ", ".join(pairs) + "}"
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return self._built(value, value._fields, depth)
        if isinstance(value, tuple):
            return "(" + ", ".join(each(value)) + (",)" if len(value) == 1 else ")")
        if isinstance(value, list):
            return "[" + ", ".join(each(value)) + "]"
        if isinstance(value, (set, frozenset)):
            items = "{" + ", ".join(sorted(each(value), key=lambda item: (len(item), item))) + "}"
            return (
                f"frozenset({items})"
                if depth and kind is frozenset
                else items
                if value
                else "set()"
            )
        if kind is collections.deque:
            return f"{self.name(kind)}([{', '.join(each(value))}])"
        if isinstance(value, pathlib.PurePath):
            path = pathlib.Path if isinstance(value, pathlib.Path) else kind
            self.needs["pathlib", path.__name__] = None
            for anchor in ("home", "cwd"):
                if value.is_relative_to(base := getattr(pathlib.Path, anchor)()):
                    return " / ".join(
                        [f"Path.{anchor}()", *map(repr, value.relative_to(base).parts)]
                    )
            return f"{path.__name__}({value.as_posix()!r})"
        if dataclasses.is_dataclass(value) and kind.__eq__ is not object.__eq__:
            given = [
                f.name
                for f in dataclasses.fields(value)
                if f.init and getattr(value, f.name) != f.default
            ]
            return self._built(value, given, depth)
        if (fields := describe_libraries.record_fields(value)) is not None:
            return self._built(value, fields, depth)
        return self._by_repr(value)

    def _in_tmp_path(self, value: Any) -> str:
        folder = self._known.get("tmp_path")
        if not folder or not isinstance(value, (str, pathlib.Path)):
            return ""
        if not str(value).startswith(str(folder)):
            return ""
        inside = pathlib.Path(value).relative_to(folder)
        source = f"tmp_path / {inside.as_posix()!r}" if inside.parts else "tmp_path"
        return f"str({source})" if isinstance(value, str) else source

    def name(self, kind: type) -> str:
        """A class as a test would write it, with the import that this takes."""
        outer = kind.__qualname__.partition(".")[0]
        if "<" in kind.__qualname__ or not hasattr(sys.modules.get(kind.__module__), outer):
            raise Opaque
        if kind.__module__.rpartition(".")[2] == "conftest":
            raise Opaque
        if kind.__module__ != "builtins":
            parts = kind.__module__.split(".")
            homes = (".".join(parts[:count]) for count in range(1, len(parts) + 1))
            defined = getattr(sys.modules[kind.__module__], outer)
            home = next(h for h in homes if vars(sys.modules.get(h, sys)).get(outer) is defined)
            self.needs[home, outer] = None
        return kind.__qualname__

    def _built(self, value: Any, names: Iterable[str], depth: int) -> str:
        fields = {name: getattr(value, name) for name in names}
        try:
            is_equal = type(value)(**fields) == value
        except Exception as error:
            raise Opaque from error
        if not is_equal:
            raise Opaque
        written = (f"{name}={self.item(item, depth + 1)}" for name, item in fields.items())
        return f"{self.name(type(value))}({', '.join(written)})"

    def _by_repr(self, value: Any) -> str:
        kind = type(value)
        if kind.__module__ not in _BY_REPR:
            raise Opaque
        written = repr(value).replace("datetime.timezone", "timezone").replace("datetime.", "", 1)
        names = vars(sys.modules[kind.__module__])
        for word in re.findall(r"\b(\w+)[(.]", re.sub("'.*?'", "", written)):
            if word not in names:
                raise Opaque
            self.needs[kind.__module__, word] = None
        return written

    def _items(self, subject: str, value: Any, depth: int) -> list[Fact]:
        facts = [(f"len({subject})", "==", str(len(value)))]
        keys = list(value) if isinstance(value, Mapping) else range(len(value))
        for key in keys[: 8 if isinstance(value, Mapping) else 3]:
            if isinstance(key, (str, int)):
                facts += self.facts(f"{subject}[{key!r}]", value[key], depth + 1)[:3]
        return facts

    def _object(self, subject: str, value: Any, depth: int) -> list[Fact]:
        kind, facts = type(value), []
        if not depth:
            try:
                facts.append((subject, "isinstance", self.name(kind)))
            except Opaque:
                facts.clear()
        stored = [*getattr(value, "__dict__", ()), *getattr(kind, "__slots__", ())]
        # A private field shows through the property of its name.
        names = [n.lstrip("_") for n in stored if n[:1] != "_" or hasattr(kind, n.lstrip("_"))]
        is_library = "site-packages" in (
            getattr(sys.modules.get(kind.__module__), "__file__", "") or ""
        )
        if depth == 0 and not is_library and not kind.__module__.startswith(("_", "builtins")):
            names += [n for n, v in vars(kind).items() if isinstance(v, property) and n[0] != "_"]
        for name in dict.fromkeys(names):
            facts += self.reading(
                f"{subject}.{name}", functools.partial(getattr, value, name), depth
            )
        if hasattr(kind, "getvalue"):
            return self.reading(f"{subject}.getvalue()", value.getvalue, 1)
        if hasattr(kind, "__len__") and hasattr(kind, "__iter__"):
            shape = dict if isinstance(value, Mapping) else list
            facts += self.reading(f"{shape.__name__}({subject})", lambda: shape(value), 1)
        # An iterator would show how far we have read it ourselves.
        for show in () if hasattr(kind, "__next__") else (str, repr):
            is_own = getattr(kind, f"__{show.__name__}__") is not getattr(
                object, f"__{show.__name__}__"
            )
            is_own = is_own and kind is not types.SimpleNamespace
            if (
                is_own
                and not describe_libraries.shows_markup(kind)
                and (show is str or len(facts) < 2)
            ):
                facts += self.reading(
                    f"{show.__name__}({subject})", functools.partial(show, value), 1
                )
        return facts

    def reading(self, subject: str, read: Any, depth: int) -> list[Fact]:
        try:
            return self.facts(subject, read(), depth + 1)[:_MOST_ATTRIBUTES]
        except Exception as error:
            self.needs_database |= subject.startswith("list(result") and "Database access" in str(
                error
            )
            return []


_DICT_EQUALITIES = (collections.OrderedDict.__eq__, collections.Counter.__eq__)


def _scalar(value: Any, plain: Any) -> str:
    if plain is int and abs(value) > 10**200:
        raise Opaque
    if plain is float and not math.isfinite(value):
        if math.isnan(value):
            raise Opaque
        return f"float('{value}')"
    written: str = plain.__repr__(value)
    if _ADDRESS.search(written):
        raise Opaque
    return written


def _is_inexact(value: Any) -> bool:
    """Whether `pytest.approx` both applies and is needed."""
    if type(value) in (list, tuple, dict):
        items = list(value.values() if isinstance(value, dict) else value)
        return all(type(each) in (int, float) for each in items) and any(map(_is_inexact, items))
    return isinstance(value, float) and math.isfinite(value)
