"""What inference can say that an expression is.

A value is never changed. It is not `frozen` only because that makes it far slower to create.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

from surehand.semantic.module import Module
from surehand.semantic.scopes import Scope
from surehand.syntax.nodes import FunctionNode


@dataclass(slots=True, unsafe_hash=True)
class Class:
    module: Module
    scope: Scope
    exact: bool = True  # False where a subclass may stand in, as for `cls`

    @property
    def node(self) -> ast.ClassDef:
        assert isinstance(self.scope.node, ast.ClassDef)
        return self.scope.node

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def itself(self) -> Class:
        return self if self.exact else Class(self.module, self.scope)


@dataclass(slots=True, unsafe_hash=True)
class Instance:
    of: Class
    items: tuple[Values, ...] = ()  # type arguments, as the `int` of `list[int]`


@dataclass(slots=True, unsafe_hash=True)
class Function:
    """A function, or a method with what it was reached through."""

    module: Module
    scope: Scope
    receiver: Instance | Class | None = None

    @property
    def node(self) -> FunctionNode:
        assert isinstance(self.scope.node, FunctionNode)
        return self.scope.node


@dataclass(slots=True, unsafe_hash=True)
class Super:
    after: Class


@dataclass(slots=True, unsafe_hash=True)
class Pending:
    """What `await` or `with` turns into `result`."""

    result: Values


@dataclass(slots=True, unsafe_hash=True)
class Form:
    """One of `typing`'s special names, such as `Optional`."""

    name: str


# None stands for "something that we cannot tell". Python's own None is left out altogether.
Value = Module | Class | Instance | Function | Super | Pending | Form | None
Values = tuple[Value, ...]
UNKNOWN: Values = (None,)
# In heuristic mode: something in a package that is not installed, and what calling that gives.
UNSEEN, UNSEEN_RESULT = Form("unseen"), Form("unseen result")
_MOST_VALUES, _MOST_OVERLOADS = 12, 40


def union(groups: Iterable[Values]) -> Values:
    values = tuple(chain.from_iterable(groups))
    if len(values) > 1:
        values = tuple(dict.fromkeys(values))
    if len(values) <= _MOST_VALUES:
        return values
    are_overloads = len(values) <= _MOST_OVERLOADS and all(isinstance(v, Function) for v in values)
    return values if are_overloads else UNKNOWN


def is_known(values: Values) -> bool:
    return bool(values) and None not in values


def class_of(value: Value) -> Class | None:
    if isinstance(value, Instance):
        return value.of
    return value if isinstance(value, Class) else None


def instances(classes: Values, items: tuple[Values, ...] = ()) -> Values:
    """Instances of these classes, or of their subclasses."""
    return tuple(
        Instance(Class(each.module, each.scope, exact=False), items)
        if isinstance(each, Class)
        else None
        for each in classes
    )
