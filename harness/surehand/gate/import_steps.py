"""The imports that run when a module is imported, as far as its own text shows."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from surehand.syntax.imports import imports_in
from surehand.syntax.nodes import FunctionNode
from surehand.syntax.on_import import run_on_import
from surehand.syntax.parsing import parse_text
from surehand.workspace.document import Document
from surehand.workspace.layout import INCLUDE

_STATEMENT = re.compile(
    r'"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\'|#[^\r\n]*|"(?:\\.|[^"\\\r\n])*"|\'(?:\\.|[^\'\\\r\n])*\''
    r"|(?<![^\r\n])(?:from +(?P<source>[\w.]+) +)?import\b *"
    r"(?P<names>\((?:#[^\r\n]*|[^)#])*|(?:\\\r?\n|[^\r\n#;])*)"
)
_ALIAS = re.compile(r"#[^\r\n]*|([\w.*]+)(?:\s+as\s+(\w+))?")
_DEFINITIONS = re.compile(r"(?m)^(?:async def|def|class) .*(?:\n(?:[\s)].*)?)*|#.*")
_TRY = re.compile(
    r"(?m)^try:.*(?P<body>(?:\n[ \t]*#.*|\n\r?$)*\n(?P<margin>[ \t]+).*(?:\n(?:[\s#].*)?$)*)"
)
_INDENTED_IMPORT = re.compile(r"(?m)^[ \t]+(?:from \S+ )?import ")


class Import(NamedTuple):
    source: str  # with leading dots if it is relative
    name: str | None
    alias: str | None
    offset: int
    run_from: int | None = None  # for one in a function: the top-level statement that calls that
    holder: str | None = None  # and the file of that function
    is_tried: bool = False  # it stands in a `try`, which may catch its failure

    @property
    def turn(self) -> int:
        """How far its module has run when this does."""
        return self.offset if self.run_from is None else self.run_from


@lru_cache(maxsize=1024)
def top_level_imports(text: str) -> tuple[Import, ...]:
    last = max(text.rfind(end + word) for end in "\r\n" for word in ("import", "from ")) + 1
    found = []
    for statement in _STATEMENT.finditer(text):
        if statement.start() > last:
            break
        source, at = statement["source"], statement.start("names")
        for each in _ALIAS.finditer(statement["names"] or ""):
            if each[1]:
                name = each[1] if source else None
                found.append(Import(source or each[1], name, each[2], at + each.start()))
    return tuple(found)


def tried(text: str) -> Iterator[Import]:
    """Yield the imports in each top-level `try`, which run as surely as any."""
    for block in _TRY.finditer(text):
        # With each margin put before its line's start, the offsets stay.
        body = block["body"].replace(f"\n{block['margin']}", f"{block['margin']}\n")
        for each in top_level_imports(body):
            yield each._replace(offset=block.start("body") + each.offset, is_tried=True)


def included(text: str) -> Iterator[Import]:
    """Django's `include("shop.urls")` imports the module there and then, but needs no name yet."""
    top = _DEFINITIONS.sub(lambda m: " " * len(m[0]), text) if "urlpatterns" in text else ""
    return (Import(each[1], "*", None, each.start()) for each in INCLUDE.finditer(top))


@lru_cache(maxsize=64)
def statements_of(document: Document) -> list[ast.stmt]:
    try:
        return parse_text(document.code).body
    except SyntaxError:
        return []


def with_inner_imports(document: Document) -> list[ast.stmt]:
    """Return its statements, or none if a look at the text shows no import in a function."""
    return statements_of(document) if _INDENTED_IMPORT.search(document.text) else []


def inside(document: Document, function: FunctionNode, turn: int) -> Iterator[Import]:
    """Yield the imports that a function always runs, as steps at this turn."""
    for node in (e for e in function.body if isinstance(e, ast.Import | ast.ImportFrom)):
        for alias, each in zip(node.names, imports_in(node), strict=True):
            start = document.span(alias)[0]
            yield Import(each.module, each.name, each.alias, start, turn, document.path)


def in_own_functions(document: Document) -> Iterator[Import]:
    """Yield the imports in the functions that the module itself calls as it is imported."""
    for function, caller in run_on_import(with_inner_imports(document)).items():
        yield from inside(document, function, document.span(caller)[0])
