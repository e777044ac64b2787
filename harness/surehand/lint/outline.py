"""What an edit to some blocks of a file can mean for its other blocks."""

from __future__ import annotations

import ast
from collections.abc import Hashable, Iterator

from surehand.semantic.module import Module
from surehand.semantic.scopes import Block
from surehand.syntax.nodes import FunctionNode, is_docstring

# A name, or nothing, with something about it that other blocks can depend on.
_Detail = tuple[str, Hashable]


def changed_names(old: Module, new: Module) -> set[str] | None:
    """Return the names that may now mean something else, or None if no other block can tell."""
    gone = [block for block in old.blocks if block not in new.starts]
    added = [block for block in new.blocks if block not in old.starts]
    pairs = [(a, b) for a, b in zip(old.blocks, new.blocks, strict=False) if a is not b]
    in_order = len(gone) == len(added) and pairs == list(zip(gone, added, strict=True))
    was, now = ([each for b in blocks for each in _outline(b)] for blocks in (gone, added))
    if in_order and was == now:
        return None
    return {name for name, _ in {*was} ^ {*now}} - {""}


def _outline(block: Block) -> Iterator[_Detail]:
    """All of a block that another block's findings can depend on."""
    block.expand()
    scope = block.class_scope if block.member_of and not block.is_head else block.scopes[0]
    statements = getattr(scope.node, "body", block.nodes)
    yield "", (block.member_of, block.writes_globals, block.unparsed_words)
    if block.is_head or len(statements) != 1 or not isinstance(statements[0], FunctionNode):
        if block.fault or not all(map(is_docstring, block.nodes)):
            outer = (each for each in block.scopes if each.kind in ("module", "class"))
            names = [name for each in outer for name in (*each.bindings, *each.attributes)]
            yield from ((name, block.text) for name in ("", *names))
        return
    function, first = statements[0], statements[0].body[0]
    is_constructor = block.member_of and function.name in ("__init__", "__new__")
    header = block.text[: block.offset(first.lineno, first.col_offset)]
    yield block.member_of[0] if block.member_of and is_constructor else function.name, header
    yield "", tuple(each.is_open for each in block.scopes if each.kind == "class")
    shares = "global " in block.text or any(each.attributes for each in block.scopes)
    for each in block.scopes if shares else ():
        for name, bindings in (*each.bindings.items(), *each.attributes.items()):
            for binding in bindings:
                nodes = (ast.dump(n) for n in (binding.value, binding.annotation) if n)
                yield name, (binding.steps, *nodes)
