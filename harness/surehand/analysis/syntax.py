"""Parsing, with every way in which it can fail turned into one, and small readers of trees."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator

from surehand.workspace.document import Document
from surehand.workspace.outcome import Refusal

Function = ast.FunctionDef | ast.AsyncFunctionDef
TOO_DEEP = "this code is nested too deeply to analyse"


def parse_text(text: str) -> ast.Module:
    """Raises SyntaxError and nothing else."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (RecursionError, MemoryError) as error:
        raise SyntaxError(TOO_DEEP) from error
    except ValueError as error:
        raise SyntaxError(str(error)) from error


def parse(document: Document) -> ast.Module:
    """A fresh tree, or a refusal that gives the place of the syntax error."""
    try:
        return parse_text(document.text)
    except SyntaxError as error:
        place = f"{document.path}:{error.lineno or 1}"
        raise Refusal(f"{place} does not parse: {error.msg}.") from error


def compile_error(code: ast.Module | str) -> SyntaxError | None:
    """What only the compiler sees, such as a `return` outside a function. Nothing is run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(code, "", "exec", dont_inherit=True)
    except SyntaxError as error:
        return error
    except (RecursionError, MemoryError):
        pass  # how deep the compiler goes depends on the stack, so this is no fault of the code
    return None


def last_name(node: ast.AST | None) -> str:
    """`c` for `a.b.c`, and also for `a.b.c(...)` and `a.b.c[...]`."""
    while isinstance(node, ast.Call | ast.Subscript):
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


def is_docstring(node: ast.AST) -> bool:
    """Or any other constant that stands alone, and so does nothing."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def strings_in(node: ast.AST | None) -> list[ast.Constant]:
    found = ast.walk(node) if node else ()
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
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


def last_line(node: ast.AST) -> int:
    return int(getattr(node, "end_lineno", 0) or 0)


def expression(text: str) -> ast.expr | None:
    """The one expression that `text` is, if it is one."""
    try:
        body = parse_text(text).body
    except SyntaxError:
        return None
    return body[0].value if len(body) == 1 and isinstance(body[0], ast.Expr) else None


def own_nodes(function: ast.AST) -> Iterator[ast.AST]:
    """Everything in a definition, but not in the definitions inside it. In source order."""
    for child in ast.iter_child_nodes(function):
        if not isinstance(child, Function | ast.Lambda | ast.ClassDef):
            yield child
            yield from own_nodes(child)
