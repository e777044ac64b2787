"""A node with the place where it stands, so that its surroundings can be read."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from surehand.semantic.module import Module
from surehand.semantic.scopes import Block, Scope
from surehand.semantic.values import Class
from surehand.syntax.nodes import FunctionNode, children, last_name

_PARENTS: WeakKeyDictionary[Block, dict[ast.AST, ast.AST]] = WeakKeyDictionary()


def parents(block: Block) -> dict[ast.AST, ast.AST]:
    """Every node of the block but its statements, with the node around it."""
    if block not in _PARENTS:
        found: dict[ast.AST, ast.AST] = {}
        nodes: list[ast.AST] = [*block.expand().nodes]
        for node in nodes:
            for child in children(node):
                found[child] = node
                nodes.append(child)
        _PARENTS[block] = found
    return _PARENTS[block]


class Site(NamedTuple):
    module: Module
    scope: Scope
    node: ast.AST

    @classmethod
    def find(cls, module: Module, block: Block, node: ast.AST) -> Site:
        """For a node whose scope the binder has not recorded."""
        scopes = {each.node: each for each in block.scopes if each.kind != "type parameters"}
        for child, parent in cls(module, block.scopes[0], node).ancestry():
            body = getattr(parent, "body", [child])
            if parent in scopes and (child is body or (isinstance(body, list) and child in body)):
                return cls(module, scopes[parent], node)
        return cls(module, block.scopes[0], node)

    @property
    def block(self) -> Block:
        return self.scope.block

    @property
    def parent(self) -> ast.AST | None:
        return parents(self.block).get(self.node)

    @property
    def place(self) -> str:
        return f"{self.module.path}:{self.module.line_of(self.block, self.node)}"

    @property
    def source(self) -> str:
        """With the decorators, if the node has any."""
        nodes = [*getattr(self.node, "decorator_list", ()), self.node]
        return self.block.text[self.block.span(nodes[0])[0] : self.block.span(self.node)[1]]

    @property
    def surroundings(self) -> Site:
        """The function around the node, or else the statement."""
        around = [parent for _, parent in self.ancestry() if not isinstance(parent, ast.ClassDef)]
        functions = [each for each in around if isinstance(each, FunctionNode)]
        return self.at((functions or around or [self.node])[-1])

    def at(self, node: ast.AST) -> Site:
        return Site(self.module, self.scope, node)

    def ancestry(self) -> Iterator[tuple[ast.AST, ast.AST]]:
        """Each (child, parent) from the node outwards."""
        above, child = parents(self.block), self.node
        while parent := above.get(child):
            yield child, parent
            child = parent

    @property
    def call(self) -> ast.Call | None:
        """The call, if the node is what is called."""
        parent = self.parent
        return parent if isinstance(parent, ast.Call) and parent.func is self.node else None

    @property
    def is_splat(self) -> bool:
        """Whether it is the `x` of a call's `**x`."""
        return isinstance(self.parent, ast.keyword) and not self.parent.arg

    @property
    def argument_of(self) -> ast.Call | None:
        parent = self.parent
        parent = self.at(parent).parent if isinstance(parent, ast.keyword) else parent
        return parent if isinstance(parent, ast.Call) and parent.func is not self.node else None


def classes_in(module: Module, *words: str) -> Iterator[Class]:
    """The classes, however nested, in the blocks that hold one of the words."""
    blocks = module.blocks_holding(*words)
    scopes = (module.whole(s) for block in blocks for s in block.scopes if s.kind == "class")
    return (Class(module, scope) for scope in dict.fromkeys(scopes))


def reads(near: Site, name: str, *, with_calls: bool = False) -> Iterator[Site]:
    """Yield the uses of a variable. Calls of it are left out unless they are asked for."""
    module = near.module
    near.block.expand()
    home = module.home_of(name, near.scope)
    for block in module.blocks_holding(name) if home.kind == "module" else [near.block]:
        for use in (each for each in block.names if last_name(each.node) == name):
            site = Site(module, use.scope, use.node)
            if module.home_of(name, use.scope) is home and (with_calls or not site.call):
                yield site


def keyword_value(call: ast.AST | None, name: str) -> ast.expr | None:
    keywords = call.keywords if isinstance(call, ast.Call) else []
    return next((each.value for each in keywords if each.arg == name), None)
