"""Occurrences of a word, the symbols that they mean, and the groups that share one name."""

from __future__ import annotations

import ast
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from surehand.semantic.doctests import file_span
from surehand.semantic.module import Module
from surehand.semantic.namespaces import Found
from surehand.semantic.scopes import Scope
from surehand.semantic.site import Site
from surehand.semantic.values import Class
from surehand.syntax.nodes import FunctionNode
from surehand.syntax.templates import Tag


class SymbolId(NamedTuple):
    """A symbol as a plain value, which can be stored and compared across snapshots."""

    kind: str  # a kind of binding, such as "function" or "parameter"
    path: str
    name: str  # qualified within its file, as in `Cart.total`


class Symbol(NamedTuple):
    """A name in one scope. With no module, it is a builtin or comes from one we cannot find."""

    module: Module | None
    scope: Scope | None
    name: str

    @classmethod
    def of(cls, found: Found) -> Symbol:
        return cls(found.module, found.module.whole(found.scope), found.name)

    @classmethod
    def member(cls, owner: Class, name: str) -> Symbol:
        return cls(owner.module, owner.scope, name)

    @property
    def is_outside(self) -> bool:
        return self.module is None or self.module.is_library

    @property
    def is_global(self) -> bool:
        return self.scope is not None and self.scope.kind == "module"

    @property
    def owner(self) -> Class | None:
        """The class, if this is a member of one. The key of a class's dictionary is not."""
        if self.module and self.scope and self.scope.kind == "class" and "[" not in self.name:
            return Class(self.module, self.scope)
        return None

    @property
    def is_parameter(self) -> bool:
        bindings = self.scope.bindings.get(self.name) if self.scope else None
        return bool(bindings and bindings[0].kind == "parameter")

    @property
    def is_local(self) -> bool:
        """Whether nothing outside its function can refer to it."""
        if self.scope is None or self.scope.kind in ("module", "class") or "[" in self.name:
            return False
        if not self.is_parameter:
            return " " not in self.name
        assert isinstance(self.scope.node, FunctionNode | ast.Lambda)
        binding, arguments = self.scope.bindings[self.name][0], self.scope.node.args
        return binding.is_receiver or binding.node not in (*arguments.args, *arguments.kwonlyargs)

    @property
    def id(self) -> SymbolId:
        bindings = (
            self.module.names(self.scope).get(self.name) if self.module and self.scope else ()
        )
        kind = bindings[0].kind if bindings else "variable"
        return SymbolId(kind, self.module.path if self.module else "", self.label)

    @property
    def label(self) -> str:
        """`Class.method.parameter`."""
        names, scope = [self.name], self.scope
        while scope:
            if scope.kind in ("class", "function"):
                names.append(getattr(scope.node, "name", "lambda"))
            scope = scope.parent
        return ".".join(reversed(names))


# A `key` is one of a dict that may become keywords. `text` is any other string, `output` is
# what a doctest expects, and `prose` is a comment, a docstring or a page of documentation.
# `data` is in a configuration or data file. `other` is known to name something outside Python.
Role = Literal[
    "name", "attribute", "keyword", "key", "text", "output", "prose", "unread", "data", "other"
]
# Whether to rename an occurrence, or else the reason why that is in doubt.
Decision = bool | str


@dataclass(eq=False, slots=True)
class Occurrence:
    path: str
    start: int
    end: int
    role: Role
    site: Site | None = None
    symbols: tuple[Symbol, ...] = ()  # what it surely means
    defines: bool = False
    is_open: bool = False  # it may mean something else too
    is_guessed: bool = False  # its receiver's type rests on what a variable is called
    receiver: ast.expr | None = None  # the `x` of `x.word` or of `getattr(x, "word")`
    is_mention: bool = False  # a framework has said what it means
    tag: Tag | None = None  # the template's tag that holds it
    calls: tuple[Site, ...] = ()  # the unknown callees that a keyword reaches

    @property
    def is_code(self) -> bool:
        return self.role in ("name", "attribute", "keyword")


class Doubt(NamedTuple):
    """A place that the user must settle."""

    path: str
    start: int
    end: int
    reason: str
    occurrence: Occurrence | None = None
    ends_in_name: bool = False  # as `id_title` does, which is no occurrence of `title`

    @property
    def is_editable(self) -> bool:
        return self.ends_in_name or self.occurrence is not None

    @classmethod
    def about(cls, occurrence: Occurrence, reason: str) -> Doubt:
        return cls(occurrence.path, occurrence.start, occurrence.end, reason, occurrence)

    @classmethod
    def of_node(cls, site: Site, reason: str) -> Doubt:
        start, end = site.block.span(site.node)
        offset = site.module.starts[site.block][0]
        return cls(site.module.path, *file_span(site.module, offset + start, offset + end), reason)

    @classmethod
    def at(cls, occurrence: Occurrence, reason: str) -> Doubt:
        """For an occurrence that is renamed anyway."""
        return cls(occurrence.path, occurrence.start, occurrence.end, reason)


# Scope rules or known types prove a reference. One that is inferred rests on evidence, such as no
# other class having the attribute. One that is only possible is a doubt.
Certainty = Literal["proved", "inferred", "possible"]


@dataclass(frozen=True)
class Reference:
    """A place that uses a symbol, or that may."""

    path: str
    start: int
    end: int
    role: Role
    certainty: Certainty
    reason: str = ""
    defines: bool = False
    site: Site | None = None  # None outside Python code


class Groups:
    """Union-find over symbols and occurrences."""

    def __init__(self) -> None:
        self._parents: dict[Hashable, Hashable] = {}

    def root(self, item: Hashable) -> Hashable:
        trail = []
        while item in self._parents:
            trail.append(item)
            item = self._parents[item]
        for each in trail:
            self._parents[each] = item
        return item

    def join(self, first: Hashable, second: Hashable) -> None:
        first, second = self.root(first), self.root(second)
        if first != second:
            self._parents[second] = first
