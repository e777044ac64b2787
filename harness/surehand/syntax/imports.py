"""Adding an import where a person would put it."""

from __future__ import annotations

import ast
import sys
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import takewhile

from surehand.syntax.nodes import first_line
from surehand.syntax.parsing import parse
from surehand.workspace.document import Document
from surehand.workspace.edits import Edit, FileChange


@dataclass(frozen=True)
class Import:
    """`import module [as alias]`, or with a `name`, `from module import name [as alias]`."""

    module: str
    name: str | None = None
    alias: str | None = None

    @property
    def binds(self) -> str:
        return self.alias or self.name or self.module.partition(".")[0]

    @property
    def clause(self) -> str:
        return (self.name or self.module) + (f" as {self.alias}" if self.alias else "")

    def __str__(self) -> str:
        return f"from {self.module} import {self.clause}" if self.name else f"import {self.clause}"

    def sort_key(self, own: Collection[str] = ()) -> tuple[int, bool, str]:
        """isort's order: by group, plain imports before `from`, then by module."""
        top = self.module.partition(".")[0]
        groups = [top == "__future__", top in sys.stdlib_module_names, top not in ("", *own), top]
        group = next((index for index, fits in enumerate(groups) if fits), len(groups))
        return group, self.name is not None, self.module.lower()


def imports_in(node: ast.AST) -> list[Import]:
    """What one statement imports."""
    if isinstance(node, ast.Import):
        return [Import(alias.name, None, alias.asname) for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        module = "." * node.level + (node.module or "")
        return [Import(module, alias.name, alias.asname) for alias in node.names]
    return []


def with_imports(document: Document, wanted: Iterable[Import], own: Collection[str]) -> Document:
    for each in wanted:
        document = FileChange.edit(document, add_import(document, parse(document), each, own)).after
    return document


def add_import(
    document: Document, module: ast.Module, wanted: Import, own: Collection[str] = ()
) -> list[Edit]:
    """The edit that adds `wanted` at the top, or none if it is there. `own` packages go last."""
    body = module.body[1:] if ast.get_docstring(module) is not None else module.body
    header = list(takewhile(imports_in, body))
    if any(wanted in imports_in(node) for node in header):
        return []
    for node in header:
        first = imports_in(node)[0]
        joinable = wanted.name and first.module == wanted.module and first.name != "*"
        if joinable and isinstance(node, ast.ImportFrom):
            return [_join(document, node, wanted)]
    return [_beside(document, header, wanted, own) if header else _first(document, module, wanted)]


def _join(document: Document, node: ast.ImportFrom, wanted: Import) -> Edit:
    last = node.names[-1]
    separator = ", "
    if last.lineno > node.lineno and document.line(last.lineno).lstrip().startswith(last.name):
        separator = "," + document.newline + document.line(last.lineno)[: last.col_offset]
    for alias in node.names:
        if _member_key(alias.name) > _member_key(wanted.clause):
            start, _ = document.span(alias)
            return Edit(start, start, wanted.clause + separator)
    _, end = document.span(last)
    return Edit(end, end, separator + wanted.clause)


def _member_key(name: str) -> tuple[bool, bool, str]:
    return not name.isupper(), not name[0].isupper(), name.lower()


def _beside(
    document: Document, header: list[ast.stmt], wanted: Import, own: Collection[str]
) -> Edit:
    key = wanted.sort_key(own)
    keys = {node: imports_in(node)[0].sort_key(own) for node in header}
    group = [node for node in header if keys[node][0] == key[0]]
    gap = "" if group else "\n"
    earlier = [node for node in group or header if keys[node] <= key]
    if earlier:
        return _after(document, earlier[-1], f"{gap}{wanted}\n")
    start = document.line_start((group or header)[0].lineno)
    return Edit(start, start, document.styled(f"{wanted}\n{gap}"))


def _first(document: Document, module: ast.Module, wanted: Import) -> Edit:
    if ast.get_docstring(module) is not None:
        return _after(document, module.body[0], f"\n{wanted}\n")
    line = 1
    while document.line(line).startswith("#"):  # a shebang, a coding line, a licence
        line += 1
    if document.interactive and module.body:  # below a cell's marker and its magics
        line = first_line(module.body[0])
    defines = bool(module.body) and hasattr(module.body[0], "decorator_list")
    start = document.line_start(line)
    return Edit(start, start, document.styled(f"{wanted}\n" + ("\n\n" if defines else "\n")))


def _after(document: Document, node: ast.stmt, text: str) -> Edit:
    start = document.line_start((node.end_lineno or node.lineno) + 1)
    unterminated = not document.text.endswith(("\n", "\r"), 0, start)
    return Edit(start, start, document.styled(f"\n{text.rstrip()}" if unterminated else text))
