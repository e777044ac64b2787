"""From what a user points at to the definition that they mean."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from surehand.syntax.nodes import FunctionNode, first_line
from surehand.syntax.parsing import parse
from surehand.workspace.document import Document, is_python
from surehand.workspace.layout import is_test_file
from surehand.workspace.outcome import Choice, Question, Refusal
from surehand.workspace.snapshot import Snapshot

_POSITION = re.compile(r"(.+?):([1-9]\d{0,8})(?::([1-9]\d{0,8}))?")


@dataclass(frozen=True)
class Target:
    """`path.py::Class.method`, `path.py:LINE:COLUMN`, `path.py`, or a bare name."""

    path: str | None = None
    name: str | None = None
    position: tuple[int, int] | None = None

    @classmethod
    def parse(cls, snapshot: Snapshot, written: str) -> Target:
        if "::" in written:
            path, _, name = written.partition("::")
            return cls(snapshot.locate(path), name.replace("::", "."))
        if match := _POSITION.fullmatch(written):
            return cls(snapshot.locate(match[1]), None, (int(match[2]), int(match[3] or 1)))
        if is_python(written) or "/" in written:
            return cls(snapshot.locate(written))
        return cls(name=written)


@dataclass(frozen=True)
class Definition:
    """A function, a method or a class, in the tree of its whole module."""

    document: Document
    module: ast.Module
    node: FunctionNode | ast.ClassDef
    owners: tuple[ast.ClassDef, ...]  # the classes around it, outermost first

    @property
    def name(self) -> str:
        return ".".join([*(owner.name for owner in self.owners), self.node.name])

    @property
    def target(self) -> str:
        return f"{self.document.path}::{self.name}"

    @property
    def first_line(self) -> int:
        return first_line(self.node)


def definitions(document: Document) -> list[Definition]:
    """What the module and its classes define, in source order, overloads included."""
    module = parse(document)

    def inside(parent: ast.AST, owners: tuple[ast.ClassDef, ...]) -> Iterator[Definition]:
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, FunctionNode | ast.ClassDef):
                yield Definition(document, module, node, owners)
            if isinstance(node, ast.ClassDef):
                yield from inside(node, (*owners, node))
            elif isinstance(node, ast.If | ast.Try | ast.With | ast.ExceptHandler):
                yield from inside(node, owners)

    return list(inside(module, ()))


def definitions_named(snapshot: Snapshot, name: str, path: str | None = None) -> list[Definition]:
    """Exact names hide methods of that name, and the project's own code hides its tests."""
    word = re.escape(name.rpartition(".")[2])
    header = re.compile(rf"(?:def|class)\s+{word}\b")
    sources = (each for each in snapshot.python_files() if each.endswith(".py"))
    found: dict[str, Definition] = {}
    for document in [snapshot.read(path)] if path else snapshot.readable(sources):
        if header.search(document.text):
            # The last of a name wins, as at run time: earlier ones are overloads.
            found |= {
                d.target: d for d in definitions(document) if f".{d.name}".endswith(f".{name}")
            }
    matches = list(found.values())
    matches = [d for d in matches if not is_test_file(d.document.path)] or matches
    return [d for d in matches if d.name == name] or matches


def find_definition(snapshot: Snapshot, written: str) -> Definition:
    """The one definition meant. At a position, that is the innermost one around it."""
    target = Target.parse(snapshot, written)
    if target.path and target.position:
        line = target.position[0]
        around = [
            each
            for each in definitions(snapshot.read(target.path))
            if each.first_line <= line <= (each.node.end_lineno or line)
        ]
        if not around:
            raise Refusal(f"There is no function or class at {target.path}:{line}.")
        return around[-1]
    if not target.name:
        raise Refusal(f"Name a function or class in it, as in {target.path}::name.")
    matches = definitions_named(snapshot, target.name, target.path)
    if not matches:
        where = target.path or ("the project" if snapshot.scope == snapshot.root else "the scope")
        raise Refusal(f"There is no function or class `{target.name}` in {where}.")
    if len(matches) > 1:
        raise Question(
            f"`{target.name}` is defined in {len(matches)} places. Which one do you mean?",
            choices=[
                Choice(d.target, d.document.line(d.node.lineno).strip(), {"target": d.target})
                for d in matches
            ],
        )
    return matches[0]
