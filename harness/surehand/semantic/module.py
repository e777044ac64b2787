"""One version of one file, assembled from blocks, and Python's rules for finding a name in it."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from surehand.semantic.blocks import split
from surehand.semantic.scopes import ANNOTATION, LAZY, Binding, Block, Imported, Scope, Use
from surehand.syntax.nodes import dotted, string_value, strings_in
from surehand.syntax.words import holds
from surehand.workspace.document import Document

Names = dict[str, list[Binding]]


class Module:
    def __init__(
        self, document: Document, previous: Sequence[Block] = (), *, is_library: bool = False
    ) -> None:
        self.document = document
        self.path = document.path  # from the root; for a library, in full
        self.is_library = is_library
        self.is_stub = self.path.endswith(".pyi")
        self.inherits: Module | None = None  # a doctest sees the names of its module
        self._names: dict[Scope, Names] = {}
        self._attributes: dict[Scope, Names] = {}
        if previous:  # now, so that no chain of old versions is kept
            self.blocks = split(document.code, previous)

    @cached_property
    def blocks(self) -> list[Block]:
        """Parsed when first asked for, since many a module is only found, or searched as text."""
        return split(self.document.code, ())

    @property
    def parsed_blocks(self) -> Sequence[Block]:
        """The blocks that the next version can reuse."""
        return self.blocks if "blocks" in vars(self) else ()

    @cached_property
    def starts(self) -> dict[Block, tuple[int, int]]:
        """Each block's offset and line."""
        found, offset, line = {}, 0, 1
        for block in self.blocks:
            found[block] = offset, line
            offset, line = offset + len(block.text), line + block.line_count
        return found

    @cached_property
    def _parts(self) -> dict[Scope, list[Scope]]:
        """The parts of each split class, from any of them."""
        found, parts = {}, list[Scope]()
        for block in (each for each in self.blocks if each.member_of):
            parts = [] if block.is_head else parts
            parts.append(block.class_scope)
            found[parts[-1]] = parts
        return found

    def __repr__(self) -> str:
        return f"Module({self.path})"

    @cached_property
    def top(self) -> Scope:
        return self.blocks[0].scopes[0]

    @cached_property
    def globals(self) -> Names:
        return _merged(scope.bindings for scope in self.tops)

    @property
    def tops(self) -> list[Scope]:
        """Each block's part of the module's scope."""
        return [block.scopes[0] for block in self.blocks]

    @cached_property
    def unparsed_words(self) -> frozenset[str]:
        """Any of these may be defined by a line that does not parse."""
        return frozenset().union(*(block.unparsed_words for block in self.blocks if block.fault))

    @cached_property
    def writes_globals(self) -> bool:
        interactive = self.document.interactive
        runs_others = interactive is not None and interactive.binds_anything
        return runs_others or any(block.writes_globals for block in self.blocks)

    @property
    def is_package(self) -> bool:
        return self.path.rpartition("/")[2].startswith("__init__.")

    @cached_property
    def defers_annotations(self) -> bool:
        blocks = (block for block in self.blocks if "__future__" in block.text)
        imports = (each.imported for block in blocks for each in block.imports)
        return self.is_stub or Imported("__future__", "annotations") in imports

    def whole(self, scope: Scope) -> Scope:
        """The one scope that stands for all parts of the module, or of a split class."""
        return self.top if scope.kind == "module" else self.parts(scope)[0]

    def parts(self, scope: Scope) -> list[Scope]:
        return self._parts.get(scope) or [scope]

    def names(self, scope: Scope) -> Names:
        if scope.kind == "module":
            return self.globals
        if scope not in self._parts:
            return scope.bindings
        head = self.whole(scope)
        if head not in self._names:
            self._names[head] = _merged(part.bindings for part in self.parts(head))
        return self._names[head]

    def attributes(self, owner: Scope) -> Names:
        """What the methods of a class set through `self`."""
        if owner not in self._attributes:
            for part in self.parts(owner):
                part.block.expand()
            self._attributes[owner] = _merged(part.attributes for part in self.parts(owner))
        return self._attributes[owner]

    def home_of(self, name: str, scope: Scope, use: Use | None = None) -> Scope:
        """The scope in which a mangled name is looked up. For a builtin, that is the module's."""
        here, sees_class = scope, True
        while here.parent and not isinstance(here.declared.get(name), ast.Global):
            if here.kind != "class":
                if name in here.bindings:
                    return here
            elif sees_class and name in self.names(here):
                if not (use and here is scope and self.is_before(use, self.names(here)[name])):
                    return self.whole(here)
            sees_class = sees_class and here.kind == "type parameters"
            here = here.parent
        return self.top

    def is_before(self, use: Use, bindings: list[Binding]) -> bool:
        """Whether `use` runs before any of these bindings, of its own scope, can have run."""
        if not use.early or self.is_lazy(use):
            return False
        here = self.starts[use.scope.block]
        return not any(
            self.whole(each.scope) is not self.whole(use.scope)
            or (self.starts[each.scope.block] < here and each.kind != "declaration")
            for each in bindings
        )

    def is_lazy(self, use: Use) -> bool:
        deferred = ANNOTATION in use.guards and self.defers_annotations
        return deferred or self.is_stub or LAZY in use.guards

    def line_of(self, block: Block, node: ast.AST) -> int:
        return self.starts[block][1] + int(vars(node)["lineno"]) - block.origin

    def blocks_holding(self, *words: str) -> Iterator[Block]:
        found = {block for word in words for block in self.blocks if holds(block.text, word)}
        return (block.expand() for block in self.blocks if block in found)

    @cached_property
    def export_list(self) -> list[tuple[Block, ast.Constant]]:
        """The strings in the statements that build `__all__`."""
        return [
            (block, string)
            for block, value in self._export_values
            for string in strings_in(value)
            if _is_literal(value) or isinstance(value, ast.BinOp)
        ]

    @cached_property
    def exports(self) -> frozenset[str] | None:
        """`__all__`, if the source tells the whole of it."""
        values = [value for _, value in self._export_values]
        if not values or not all(map(_is_literal, values)):
            return None
        return frozenset(str(string.value) for _, string in self.export_list)

    @cached_property
    def _export_values(self) -> list[tuple[Block, ast.AST]]:
        bindings = self.globals.get("__all__", [])
        values = [(each.scope.block, each.value or each.node) for each in bindings]
        for block in self.blocks if bindings else ():
            for use in block.calls if "__all__." in block.text else ():
                call = use.node
                if isinstance(call, ast.Call) and call.args:
                    if dotted(call.func) in ("__all__.append", "__all__.extend"):
                        values.append((block, call.args[0]))
        return values


def _is_literal(node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp):
        return _is_literal(node.left) and _is_literal(node.right)
    items = node.elts if isinstance(node, ast.List | ast.Tuple) else [node]
    return all(string_value(item) is not None for item in items)


def _merged(tables: Iterable[Names]) -> Names:
    names: Names = {}
    for table in tables:
        for name, bindings in table.items():
            names[name] = names[name] + bindings if name in names else bindings
    return names
