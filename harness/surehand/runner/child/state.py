"""Notice a call that changes what outlives it, and put that back.

Watched are the project's globals and class attributes, the containers and objects that they hold,
the environment and the decimal context. Comparing a container with a shallow copy of itself is
quick, since identical items are not looked into.
"""

from __future__ import annotations

import contextlib
import decimal
import operator
import os
import sys
import types
from abc import ABCMeta
from collections.abc import Iterator
from typing import Any

from .confine import is_inside

_MOST_ITEMS = 2000
_ABSENT = object()


class State:
    def __init__(self, copy: str) -> None:
        self._copy = copy
        self._modules = 0
        self._places: list[tuple[str, Any]] = []  # a dotted name, and the object that has it
        self._live: list[Any] = []
        self._saved: list[Any] = []

    def remember(self) -> None:
        self._places, self._live, self._modules = [], [], len(sys.modules)
        seen: set[int] = set()
        for name, module in list(sys.modules.items()):
            if is_inside(getattr(module, "__dict__", {}).get("__file__") or "", self._copy):
                self._add(f"{name}:", module, seen, 0)
        self._saved = [each.copy() for each in self._live]
        self._environment, self._decimals = dict(os.environ), decimal.getcontext().copy()
        self._raw_environment = dict(_raw_environment())

    def restore(self) -> list[tuple[str, str]]:
        """Undo each change, and return its kind and its name, such as `module:Class.name`."""
        changes = []
        if _raw_environment() != self._raw_environment:
            changes += [("environment", key) for key in _differing(os.environ, self._environment)]
            os.environ.clear()
            os.environ.update(self._environment)
        if _settings(decimal.getcontext()) != _settings(self._decimals):
            changes.append(("decimals", ""))
            decimal.setcontext(self._decimals.copy())
        if not _is_same(self._live, self._saved):
            for index, (live, saved) in enumerate(zip(self._live, self._saved)):
                if not _is_same(live, saved):
                    changes += _restored(*self._places[index], saved)
                    self._saved[index] = live.copy()
        if len(sys.modules) != self._modules:
            self.remember()
        return changes

    def _add(self, name: str, value: Any, seen: set[int], depth: int) -> None:
        kind = type(value)  # `isinstance` would wake a lazy proxy.
        is_module = issubclass(kind, types.ModuleType)
        if id(value) in seen or (is_module and depth) or kind is types.FunctionType:
            return
        if issubclass(kind, (dict, list, set)):
            if len(value) <= _MOST_ITEMS and (kind in (dict, list, set) or _is_plain_dict(kind)):
                seen.add(id(value))
                self._places.append((name, value))
                self._live.append(value)
            return
        is_class = issubclass(kind, type)
        home = sys.modules.get((value if is_class else kind).__module__)
        is_ours = is_module or is_inside(getattr(home, "__file__", None) or "", self._copy)
        if depth > 1 or (is_class and not is_ours):
            return
        with contextlib.suppress(AttributeError):
            fields = vars(value) if is_class else object.__getattribute__(value, "__dict__")
            seen.add(id(value))
            if is_ours:
                self._places.append((name, value))
                self._live.append(fields)
            for key, field in list(fields.items()):
                if not str(key).startswith("__" if is_ours else "_"):
                    self._add(_joined(name, key), field, seen, depth + 1)


def _is_plain_dict(kind: type) -> bool:
    return issubclass(kind, dict) and kind.__module__ in ("collections", "flask.config")


def _raw_environment() -> Any:
    return vars(os.environ)["_data"]


def _joined(name: str, key: str) -> str:
    return f"{name}{'' if name.endswith(':') else '.'}{key}"


def _settings(context: decimal.Context) -> object:
    return context.prec, context.rounding, context.Emin, context.Emax, dict(context.traps)


def _is_same(one: Any, other: Any) -> bool:
    try:
        return bool(operator.eq(one, other))
    except Exception:  # An array was replaced by another.
        return False


def _differing(now: Any, before: Any) -> Iterator[str]:
    for key in sorted({*now, *before}):
        old, new = before.get(key, _ABSENT), now.get(key, _ABSENT)
        if old is not new and not _is_same(old, new):
            yield key


def _restored(name: str, holder: Any, saved: Any) -> Iterator[tuple[str, str]]:
    if issubclass(type(holder), (dict, list, set)):
        holder.clear()
        (holder.extend if isinstance(holder, list) else holder.update)(saved)
        yield "dict" if isinstance(holder, dict) else "items", name
        return
    for key in list(_differing(vars(holder), saved)):
        if key[:1] == "_" and isinstance(holder, type) and type(holder) not in (type, ABCMeta):
            continue  # A library's metaclass keeps its cache there.
        if key in saved:
            setattr(holder, key, saved[key])
            yield "attribute", _joined(name, key)
        # A new name is a lazy cache or an import, unless it is a public one of a class or module.
        elif issubclass(type(holder), (type, types.ModuleType)) and not key.startswith("_"):
            if not isinstance(vars(holder)[key], types.ModuleType):
                delattr(holder, key)
                yield "new attribute", _joined(name, key)
