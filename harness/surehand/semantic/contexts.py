"""What the project's code stores under a key of a template's context."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator

from surehand.semantic.inference import Inference
from surehand.semantic.module import Module
from surehand.semantic.scopes import Block
from surehand.semantic.site import Site
from surehand.semantic.values import Class, Values, union
from surehand.syntax.nodes import FunctionNode, string_value
from surehand.syntax.unparsing import unparse
from surehand.workspace.layout import is_test_file


def stored_by(inference: Inference, view: Class, key: str) -> Values:
    """Return what a class stores under the key."""
    blocks = (part.block for part in view.module.parts(view.scope))
    return union(_stored_in(inference, view.module, each, each.nodes, key) for each in blocks)


def stored_around(inference: Inference, template_name: Site, key: str) -> Values:
    """Return what the function around a template's name stores under the key."""
    around, block = template_name.surroundings.node, template_name.block
    roots = [around] if isinstance(around, FunctionNode) else block.nodes
    return _stored_in(inference, template_name.module, block, roots, key)


def stored_anywhere(inference: Inference, key: str) -> Values:
    """Return what any code but a test stores under the key. That is a guess at one context's."""
    modules = (each for each in inference.search(key) or () if not is_test_file(each.path))
    blocks = ((module, block) for module in modules for block in module.blocks_holding(key))
    return union(_stored_in(inference, module, each, each.nodes, key) for module, each in blocks)


def _stored_in(
    inference: Inference, module: Module, block: Block, roots: Iterable[ast.AST], key: str
) -> Values:
    values = (v for root in roots for node in ast.walk(root) for v in _stored_as(node, key))
    return union(inference.at(Site.find(module, block.expand(), each)) for each in values)


def _stored_as(node: ast.AST, name: str) -> Iterator[ast.expr]:
    match node:
        case ast.Dict(keys, values):
            yield from (v for k, v in zip(keys, values, strict=True) if string_value(k) == name)
        case ast.Assign([ast.Subscript(_, key)], value) if string_value(key) == name:
            yield value
        case ast.Call(callee, _, keywords) if re.search(
            "render|dict|update|context", unparse(callee)
        ):
            yield from (each.value for each in keywords if each.arg == name)
