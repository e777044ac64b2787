"""The prose in a Python file, and the proof that an edit touched nothing else."""

from __future__ import annotations

import ast
import io
import re
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from surehand.context import Context
from surehand.syntax.nodes import FunctionNode, string_value
from surehand.syntax.parsing import parse
from surehand.workspace.document import LINE_END, Document
from surehand.workspace.outcome import Check
from surehand.workspace.snapshot import Snapshot

# Comments that a program reads are code.
_PRAGMA = re.compile(
    r"#!|#.*coding[:=]|#\s*(?:noqa|nosec|%%|///|(?:type|fmt|pragma|pylint|pyright|mypy|ruff|isort"
    r"|flake8|ty|surehand):)"
)
_ONE_LITERAL = re.compile(r"[rRuU]?(\"\"\"|'''|\"|')((?:\\.|(?!\1)[^\\])*)\1", re.DOTALL)


@dataclass(frozen=True)
class Passage:
    kind: Literal["docstring", "comment", "trailing comment"]
    outer: tuple[int, int]  # with its quotes, or its first `#`
    inner: tuple[int, int]
    margin: str  # what each further line starts with


def passages(document: Document) -> list[Passage]:
    found = [*_docstrings(document), *_comment_blocks(document)]
    worded = [each for each in found if document.text[slice(*each.inner)].strip()]
    return sorted(worded, key=lambda passage: passage.outer)


def code_unchanged(path: str, context: Context, after: Snapshot) -> Iterator[Check]:
    same = _code_of(context.snapshot.read(path)) == _code_of(after.read(path))
    detail = "the same syntax tree" if same else "The edit reaches past the prose."
    yield Check("leaves the code as it is", same, detail)


def _code_of(document: Document) -> tuple[str, list[str]]:
    tree = parse(document)
    for node in _docstring_nodes(tree):
        node.value = ""
    return ast.dump(tree), [text for _, text in _comments(document) if _PRAGMA.search(text)]


def _docstring_nodes(tree: ast.Module) -> Iterator[ast.Constant]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | FunctionNode):
            match node.body:
                case [ast.Expr(ast.Constant() as text), *_] if string_value(text) is not None:
                    yield text


def _docstrings(document: Document) -> Iterator[Passage]:
    for node in _docstring_nodes(parse(document)):
        span = document.span(node)
        if literal := _ONE_LITERAL.fullmatch(document.text, *span):
            line = document.line(node.lineno)
            yield Passage("docstring", span, literal.span(2), line[: -len(line.lstrip())])


def _comments(document: Document) -> Iterator[tuple[int, str]]:
    for token in tokenize.generate_tokens(io.StringIO(LINE_END.sub("\n", document.text)).readline):
        if token.type == tokenize.COMMENT:
            yield document.offset(token.start[0], token.start[1] + 1), token.string


def _comment_blocks(document: Document) -> list[Passage]:
    blocks: list[Passage] = []
    for start, text in _comments(document):
        if _PRAGMA.match(text):
            continue
        line = document.position(start)[0]
        lead = document.text[document.line_start(line) : start]
        mark = re.split(r"(?<=#)(?![#:])|(?<=#:)", text)[0]
        end, margin = start + len(text), f"{lead}{mark} "
        last = blocks[-1] if blocks else None
        if lead.strip():
            blocks.append(Passage("trailing comment", (start, end), (start + len(mark), end), ""))
        elif last and last.margin == margin and document.position(last.outer[1])[0] == line - 1:
            blocks[-1] = Passage("comment", (last.outer[0], end), (last.inner[0], end), margin)
        else:
            blocks.append(Passage("comment", (start, end), (start + len(mark), end), margin))
    return blocks
