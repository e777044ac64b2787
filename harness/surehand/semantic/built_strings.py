"""What a string says once its pieces are joined, its escapes read and its constants filled in."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import partial
from itertools import takewhile

from surehand.semantic.inference import Inference
from surehand.semantic.site import Site
from surehand.syntax.built_text import HOLE, built_text, is_built_from
from surehand.syntax.nodes import descendants, string_value
from surehand.syntax.parsing import expression
from surehand.syntax.words import Span

_MARK = "\x01"  # It takes a word's place in the source, to be found again in the text.


def whole_string(piece: Site) -> Site:
    """Return the expression that puts a string together from this piece and others."""
    steps = takewhile(lambda each: is_built_from(each[1], each[0]), piece.ancestry())
    return piece.at([piece.node, *(whole for _, whole in steps)][-1])


def whole_text(inference: Inference, piece: Site) -> str:
    node, value_of = whole_string(piece).node, partial(_constant, inference, piece)
    return inference.once(("whole text", node), lambda: built_text(node, value_of))


def text_around(inference: Inference, piece: Site, span: Span) -> tuple[str, str] | None:
    """Return the whole string's text before and after a span of the block, unless it is a field."""
    code, (start, end) = piece.block.text, piece.block.span(whole_string(piece).node)
    marked = expression(f"({code[start : span[0]]}{_MARK}{code[span[1] : end]})")
    before, mark, after = built_text(marked, partial(_constant, inference, piece)).partition(_MARK)
    return (before, after) if mark else None


def constants_in(inference: Inference, string: Site) -> Iterator[Site]:
    """Yield the literals of this module that fill a whole string's variables."""
    names = (each.id for each in descendants(string.node) if isinstance(each, ast.Name))
    found = (_literal(inference, string, name) for name in names)
    return (each for each in found if each and each.module is string.module)


def _constant(inference: Inference, near: Site, name: str) -> str:
    if name == "__name__":
        return inference.resolver.name_of(near.module)
    literal = _literal(inference, near, name)
    return built_text(literal.node) if literal else HOLE


def _literal(inference: Inference, near: Site, name: str) -> Site | None:
    """Return the string that a variable is given, if it is given nothing else."""
    found = inference.namespaces.lookup(near.module, near.scope, name)
    if not found or len(found.bindings) != 1:
        return None
    binding = found.bindings[0]
    if binding.kind != "variable" or not binding.value or string_value(binding.value) is None:
        return None
    return Site(found.module, binding.scope, binding.value)
