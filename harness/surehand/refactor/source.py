"""One file as a whole tree, with the parent, the scope and the text of each node."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from surehand.semantic.doctests import Examples
from surehand.syntax.nodes import FunctionNode, blocks_of, first_line, last_line
from surehand.syntax.parsing import parse
from surehand.syntax.words import Span
from surehand.workspace.document import LINE_END, Document
from surehand.workspace.outcome import Refusal

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
DefinitionNode = FunctionNode | ast.ClassDef
_FILE_COMMENT = re.compile(r"#!|#.*(?:coding[:=]|copyright|licen[sc]e|-{4}|={4}|#{4})", re.I)


def walk(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    return (each for node in nodes for each in ast.walk(node))


def name_bound_by(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name, ast.Store() | ast.Del()) | ast.arg(name):
            return name
        case ast.alias(name, alias):
            return alias or name.partition(".")[0]
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return node.name
        case ast.ExceptHandler() | ast.MatchAs() | ast.MatchStar():
            return node.name
        case ast.MatchMapping():
            return node.rest
    return None


class Source:
    """With `examples`, the text is that of a file's doctests, and not the file's own."""

    def __init__(self, document: Document, examples: Examples | None = None) -> None:
        self.document, self.path, self.examples = document, document.path, examples
        self.tree = parse(document)
        self._parents: dict[ast.AST, ast.AST] = dict.fromkeys(self.tree.body, self.tree)
        self._bindings: dict[ast.AST, dict[str, list[ast.AST]]] = {}

    def span(self, node: Any) -> Span:
        return self.document.span(node)

    def text(self, node: Any) -> str:
        return self.document.source(node)

    def file_offset(self, offset: int) -> int:
        return self.examples.file_offset(offset) if self.examples else offset

    def place(self, node: Any) -> str:
        return f"a doctest of {self.path}" if self.examples else f"{self.path}:{node.lineno}"

    def refusal(self, node: ast.AST, reason: str) -> Refusal:
        """Return a refusal that starts with the node's place."""
        found = self.document.finding(*self.span(node), "refactor-stop", reason, "warning")
        return Refusal(f"{self.place(node)}: {reason}", findings=[] if self.examples else [found])

    def parent(self, node: ast.AST) -> ast.AST:
        """Parents are found one top-level statement at a time, since most are never asked for."""
        if node not in self._parents:
            line = getattr(node, "lineno", 0)
            tops = (s for s in self.tree.body if not line or first_line(s) <= line <= last_line(s))
            for each in walk(tops):
                self._parents.update(dict.fromkeys(ast.iter_child_nodes(each), each))
        return self._parents.get(node, self.tree)

    def ancestry(self, node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
        """Yield each (child, parent), from the node outwards."""
        while node is not self.tree:
            parent = self.parent(node)
            yield node, parent
            node = parent

    def around(self, node: ast.AST) -> list[ast.AST]:
        return [parent for _, parent in self.ancestry(node)]

    def statement(self, node: ast.AST) -> ast.stmt:
        return next(each for each, _ in self.ancestry(node) if isinstance(each, ast.stmt))

    def top(self, node: ast.AST) -> ast.stmt:
        return self.statement([child for child, _ in self.ancestry(node)][-1])

    def siblings(self, statement: ast.stmt) -> list[ast.stmt]:
        blocks = blocks_of(self.parent(statement))
        return next(block for block in blocks if statement in block)

    def node_at(self, offset: int) -> ast.AST | None:
        """Return the smallest node around an offset in the file."""
        line = self.document.position(offset)[0]
        tops = (s for s in self.tree.body if self.examples or first_line(s) <= line <= last_line(s))
        found = None
        # Before Python 3.12, the braces of a field claim the whole of their f-string.
        for node in (each for each in walk(tops) if not isinstance(each, ast.FormattedValue)):
            first, last = getattr(node, "lineno", 0), last_line(node)
            if first and (self.examples or first <= line <= last):
                start, end = self.span(node)
                if self.file_offset(start) <= offset <= self.file_offset(end - 1):
                    if not found or end - start <= found[0]:
                        found = end - start, node
        return found[1] if found else None

    def scope_of(self, node: ast.AST) -> ast.AST:
        """Return the function, class, comprehension or module in which a node is evaluated."""
        trail = []
        is_walrus = getattr(self.parent(node), "target", None) is node and isinstance(
            self.parent(node), ast.NamedExpr
        )
        for child, parent in self.ancestry(node):
            trail.append(child)
            if isinstance(parent, DefinitionNode | ast.Lambda):
                body = parent.body if isinstance(parent.body, list) else [parent.body]
                if child in body or isinstance(node, ast.arg):
                    return parent
            elif isinstance(parent, Comprehension) and not is_walrus:
                if parent.generators[0].iter not in trail:
                    return parent
        return self.tree

    def function_of(self, node: ast.AST) -> ast.AST:
        """Return the scope of a node, passing over comprehensions."""
        scope = self.scope_of(node)
        return self.function_of(scope) if isinstance(scope, Comprehension) else scope

    def is_deferred(self, node: ast.AST) -> bool:
        """Tell whether a node is in a function's body, and so does not run on import."""
        scope = self.scope_of(node)
        if isinstance(scope, FunctionNode | ast.Lambda):
            return True
        return scope is not self.tree and self.is_deferred(scope)

    def bindings(self, scope: ast.AST) -> dict[str, list[ast.AST]]:
        """Return the nodes that bind each name in a scope, `global` and `nonlocal` included."""
        if scope not in self._bindings:
            found: dict[str, list[ast.AST]] = {}
            nodes = list(ast.iter_child_nodes(scope))
            for node in nodes:
                if not isinstance(node, DefinitionNode | ast.Lambda):
                    nodes += ast.iter_child_nodes(node)
                if isinstance(node, ast.Global | ast.Nonlocal):
                    for each in node.names:
                        found.setdefault(each, []).append(node)
                elif (name := name_bound_by(node)) and self.scope_of(node) is scope:
                    found.setdefault(name, []).append(node)
            self._bindings[scope] = found
        return self._bindings[scope]

    @property
    def globals(self) -> dict[str, list[ast.AST]]:
        return self.bindings(self.tree)

    def home(self, name: str, node: ast.AST) -> ast.AST:
        """Return the scope that holds a name, as seen from a node. A builtin's is the module."""
        scope = first = self.scope_of(node)
        while scope is not self.tree:
            bound = self.bindings(scope).get(name, [])
            if any(isinstance(each, ast.Global) for each in bound):
                break
            if bound and not any(isinstance(each, ast.Nonlocal) for each in bound):
                if not isinstance(scope, ast.ClassDef):
                    return scope
                # A class body reads the global until it has bound the name itself.
                done = min(self.span(self.statement(each))[1] for each in bound)
                if scope is first and (node in bound or done <= self.span(node)[0]):
                    return scope
            scope = self.scope_of(scope)
        return self.tree

    def names(self, name: str, scope: ast.AST) -> list[ast.Name]:
        """Return the bare names that mean a scope's variable, in source order."""
        roots = (
            [s for s in self.tree.body if name in self.lines(first_line(s), last_line(s))]
            if scope is self.tree
            else [scope]
        )
        found = (n for n in walk(roots) if isinstance(n, ast.Name) and n.id == name)
        return sorted((n for n in found if self.home(name, n) is scope), key=self.span)

    def is_annotation(self, node: ast.AST) -> bool:
        return any(
            child in (getattr(parent, "annotation", None), getattr(parent, "returns", None))
            for child, parent in self.ancestry(node)
        )

    @cached_property
    def defers_annotations(self) -> bool:
        return any(
            isinstance(each, ast.ImportFrom)
            and each.module == "__future__"
            and "annotations" in (alias.name for alias in each.names)
            for each in self.tree.body
        )

    def lines(self, first: int, last: int) -> str:
        document = self.document
        return document.text[document.line_start(first) : document.line_start(last + 1)]

    def margin(self, statement: ast.stmt) -> str:
        line = self.document.line(first_line(statement))
        return line[: len(line) - len(line.lstrip())]

    def stands_alone(self, statement: ast.stmt) -> bool:
        """Tell whether no other statement shares a line with this one."""
        start, end = self.span(statement)
        before = self.document.text[self.document.line_start(statement.lineno) : start]
        after = self.document.text[end : self.document.line_start(last_line(statement) + 1)]
        return not before.strip() and after.strip(" \t\r\n;")[:1] in ("", "#")

    def extent(self, statement: ast.stmt) -> tuple[int, int]:
        """Return the first and last line of a statement, with the comments that belong to it."""
        first, last, line = first_line(statement), last_line(statement), self.document.line
        margin, block = self.margin(statement), self.siblings(statement)
        floor = last_line(block[block.index(statement) - 1]) if statement is not block[0] else 0
        while first - 1 > floor and line(first - 1).startswith(f"{margin}#"):
            if _FILE_COMMENT.match(line(first - 1).strip()):
                break
            first -= 1
        while re.match(rf"{margin}[ \t]+#", line(last + 1)):
            last += 1
        return first, last

    def reindented(self, text: str, first: int, old: str, new: str) -> str:
        """Change the margin of lines that start at line `first`, but never inside a string."""
        lines = LINE_END.split(text)
        for index, line in enumerate(lines):
            if line.strip() and first + index not in self._in_strings:
                lines[index] = new + (line[len(old) :] if line.startswith(old) else line.lstrip())
        return "\n".join(lines)

    @cached_property
    def _in_strings(self) -> set[int]:
        """The lines that start inside a string. A docstring's margin may change."""
        found: set[int] = set()
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Constant | ast.JoinedStr) and last_line(node) > node.lineno:
                text = self.text(node)
                if re.search(r"'''|\"\"\"|\\\n", text):
                    if not isinstance(self.parent(node), ast.Expr):
                        found.update(range(node.lineno + 1, last_line(node) + 1))
        return found
