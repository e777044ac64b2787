"""Small readers of syntax trees."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from surehand.syntax.unparsing import unparse

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef
_TOKENS = frozenset({"ctx", "op", "ops"})


def children(node: ast.AST) -> list[ast.AST]:
    """Return a node's parts, less operators and contexts. It is far quicker than `ast`'s own."""
    found: list[ast.AST] = []
    for name in node._fields:
        part = getattr(node, name, None)
        if part is None or name in _TOKENS:
            continue
        if isinstance(part, ast.AST):
            found.append(part)
        elif isinstance(part, list):
            found += [each for each in part if isinstance(each, ast.AST)]
    return found


def descendants(node: ast.AST) -> list[ast.AST]:
    """Return the node and all of its parts, outermost first."""
    found = [node]
    for each in found:
        found += children(each)
    return found


def blocks_of(node: ast.AST | None) -> list[list[ast.stmt]]:
    """The lists of statements that a node holds itself, such as its body and its `else`."""
    parts = (getattr(node, name, None) for name in ("body", "orelse", "finalbody"))
    return [each for each in parts if isinstance(each, list)]


def last_name(node: ast.AST | None) -> str:
    """`c` for `a.b.c`, and also for `a.b.c(...)` and `a.b.c[...]`."""
    while isinstance(node, (ast.Call, ast.Subscript)):
        node = node.func if isinstance(node, ast.Call) else node.value
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def dotted(node: ast.AST) -> str:
    """`a.b.c`, or nothing for any other kind of expression."""
    if isinstance(node, ast.Attribute):
        owner = dotted(node.value)
        return owner and f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def string_value(node: ast.AST | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def is_main_guard(node: ast.AST) -> bool:
    """Whether it is `if __name__ == "__main__":`, whose body does not run on import."""
    return isinstance(node, ast.If) and "__main__" in unparse(node.test)


def is_docstring(node: ast.AST) -> bool:
    """Or any other constant that stands alone, and so does nothing."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def strings_in(node: ast.AST | None) -> list[ast.Constant]:
    found = descendants(node) if node else ()
    return [n for n in found if isinstance(n, ast.Constant) and isinstance(n.value, str)]


def decorator_names(node: ast.AST | None) -> list[str]:
    return [last_name(each) for each in getattr(node, "decorator_list", ())]


def parameters_of(arguments: ast.arguments) -> list[ast.arg]:
    """All of them, in the order in which they are written."""
    every = [*arguments.posonlyargs, *arguments.args, arguments.vararg, *arguments.kwonlyargs]
    return [each for each in (*every, arguments.kwarg) if each]


def defaults_of(arguments: ast.arguments) -> dict[str, ast.expr]:
    positional = reversed([*arguments.posonlyargs, *arguments.args])
    pairs = [
        *zip(positional, reversed(arguments.defaults), strict=False),
        *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
    ]
    return {parameter.arg: default for parameter, default in pairs if default}


def first_line(node: ast.stmt) -> int:
    """Where a statement starts, decorators included."""
    decorators: list[ast.expr] = getattr(node, "decorator_list", [])
    return (decorators[0] if decorators else node).lineno


def last_line(node: ast.AST) -> int:
    return getattr(node, "end_lineno", 0) or 0


def own_nodes(function: ast.AST) -> Iterator[ast.AST]:
    """Everything in a definition, but not in the definitions inside it. In source order."""
    for child in ast.iter_child_nodes(function):
        if not isinstance(child, FunctionNode | ast.Lambda | ast.ClassDef):
            yield child
            yield from own_nodes(child)
