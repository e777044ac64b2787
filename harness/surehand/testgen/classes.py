"""What it takes to build one of the project's classes."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from surehand.syntax.imports import Import
from surehand.syntax.nodes import FunctionNode, decorator_names, dotted, last_name
from surehand.syntax.unparsing import unparse
from surehand.testgen.subject import Parameter, parameters
from surehand.testgen.vocabulary import Namespace

_RECORDS = {"dataclass", "define", "frozen", "NamedTuple", "TypedDict", "BaseModel", "mutable"}
_Class = tuple[Namespace, ast.ClassDef]


@dataclass(frozen=True)
class Blueprint:
    home: Namespace
    node: ast.ClassDef
    signature: list[Parameter]
    declared_in: Namespace  # where the signature's annotations are written
    init: FunctionNode | None = None
    members: list[str] | None = None  # of an enum

    @classmethod
    def of(cls, home: Namespace, node: ast.ClassDef) -> Blueprint | None:
        """For an abstract class, that of a subclass in the same module."""
        if _is_abstract(node):
            classes = (each for each in home.bound.values() if isinstance(each, ast.ClassDef))
            concrete = (each for each in classes if not _is_abstract(each))
            heirs = (each for each in concrete if (home, node) in lineage(home, each))
            return next((cls.of(home, heir) for heir in heirs), None)
        line = list(lineage(home, node))
        marks = {last_name(m) for _, each in line for m in (*each.bases, *each.decorator_list)}
        marks |= {each.name for each in home.mro(node.name)}
        if any(mark.endswith(("Enum", "Flag")) for mark in marks):
            assigned = (each.targets[0] for each in node.body if isinstance(each, ast.Assign))
            members = [name for name in map(dotted, assigned) if name and name[0] != "_"]
            return cls(home, node, [], home, members=members)
        for owner, each in line if marks & _RECORDS else lineage(home, node, libraries=True):
            methods = {m.name: m for m in each.body if isinstance(m, FunctionNode)}
            if init := methods.get("__init__") or methods.get("__new__"):
                signature = parameters(init, is_bound=True)
                needed = [p for p in signature if p.is_required or not owner.is_library]
                return cls(home, node, needed, owner, init)
        records = [each for _, each in reversed(line)] if marks & _RECORDS else []
        fields = {field.name: field for each in records for field in _fields(each)}
        return cls(home, node, list(fields.values()), home)

    @property
    def methods(self) -> list[ast.FunctionDef]:
        return [each for each in self.node.body if isinstance(each, ast.FunctionDef)]

    @property
    def factories(self) -> list[ast.FunctionDef]:
        """The public class methods that say that they return an instance."""
        return [
            each
            for each in self.methods
            if "classmethod" in decorator_names(each) and not each.name.startswith("_")
            if each.returns and unparse(each.returns).strip("'") in (self.node.name, "Self")
        ]

    @property
    def imported(self) -> Import:
        return Import(self.home.module, self.node.name)


def lineage(home: Namespace, node: ast.ClassDef, *, libraries: bool = False) -> Iterator[_Class]:
    """Yield the class, then its ancestors in the project, and in installed libraries if asked."""
    yield home, node
    for each in home.mro(node.name)[1:]:
        if not each.module.is_library or (libraries and not each.module.is_stub):
            found = home.vocabulary.definition(each.module.path, each.name)
            if found and isinstance(found[1], ast.ClassDef):
                yield found[0], found[1]


def _is_abstract(node: ast.ClassDef) -> bool:
    return "Protocol" in map(last_name, node.bases) or any(
        "abstractmethod" in decorator_names(each) for each in node.body
    )


def _default(value: ast.expr | None) -> ast.expr | None:
    """`Field(gt=0)` describes a field, but gives it no default."""
    if isinstance(value, ast.Call) and last_name(value.func) in ("Field", "field", "ib"):
        named = [
            k.value for k in value.keywords if k.arg and k.arg.endswith(("default", "factory"))
        ]
        return next((v for v in (*value.args, *named) if unparse(v) != "..."), None)
    return value


def _fields(node: ast.ClassDef) -> Iterator[Parameter]:
    for each in node.body:
        if isinstance(each, ast.AnnAssign) and last_name(each.annotation) != "ClassVar":
            if not each.value or "init=False" not in unparse(each.value):
                yield Parameter(
                    dotted(each.target), "keyword", each.annotation, _default(each.value)
                )
