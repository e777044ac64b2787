"""Where in a block a name is written. `ast` gives the place of a node, not of its name."""

from __future__ import annotations

import ast
import re

from surehand.semantic.scopes import Binding, Block
from surehand.syntax.words import WORD, Span, normal

_COMMENT_OR_WORD = re.compile(rf"#[^\r\n]*|{WORD.pattern}")


def in_code(block: Block, word: str, start: int, end: int) -> list[Span]:
    matches = _COMMENT_OR_WORD.finditer(block.text, start, end)
    return [match.span() for match in matches if normal(match[0]) == word]


def name_span(block: Block, node: ast.AST, name: str) -> Span:
    """The name that `node` binds or reads, as offsets in the block."""
    if isinstance(node, ast.AugAssign):
        node = node.target
    start, end = block.span(node)
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        end = block.offset(node.body[0].lineno, node.body[0].col_offset)
    elif isinstance(node, ast.ExceptHandler) and node.type:
        start = block.span(node.type)[1]
    elif isinstance(node, ast.Attribute):
        start = block.span(node.value)[1]
    found = in_code(block, name, start, end) or [(start, end)]
    is_last = isinstance(node, ast.MatchAs | ast.MatchMapping) or getattr(node, "asname", None)
    return found[-1 if is_last else 0]


def binding_span(binding: Binding) -> Span:
    return name_span(binding.scope.block, binding.node, binding.name)
