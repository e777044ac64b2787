"""The functions that top-level code calls, and that so run on import."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence

from surehand.syntax.nodes import FunctionNode, is_main_guard, last_name

_CONSTRUCTORS = ("__new__", "__init__", "__post_init__")
_CALL_BACK = ("map", "filter", "sorted", "min", "max", "reduce")


def run_on_import(statements: Sequence[ast.stmt]) -> dict[FunctionNode, ast.stmt]:
    """Return each function that these statements define and may call, with the first that does.

    Functions are matched by name, and a method counts only once its class is in use.
    """
    found: dict[FunctionNode, ast.stmt] = {}
    defined: dict[str, FunctionNode | ast.ClassDef] = {}
    used: set[str] = set()
    for statement in (each for each in statements if not is_main_guard(each)):
        if isinstance(statement, FunctionNode | ast.ClassDef):
            defined[statement.name] = statement
        words = set(_words_used([statement]))
        while words:
            used |= words
            new = [each for each in _reached(defined, used) if each not in found]
            found |= dict.fromkeys(new, statement)
            words = {word for each in new for word in _words_used(each.body)} - used
    return found


def run_by_calling(statements: Sequence[ast.stmt], name: str) -> list[FunctionNode]:
    """Return the functions of these statements that may run when another module calls the name."""
    call = ast.Expr(ast.Call(ast.Name(name), [], []))
    return [each for each, caller in run_on_import([*statements, call]).items() if caller is call]


def first_caller(statements: Sequence[ast.stmt], name: str) -> ast.stmt | None:
    """Return the first top-level statement that calls the name on import."""
    running = (each for each in statements if not is_main_guard(each))
    return next((each for each in running if f"{name}(" in _words_used([each])), None)


def _reached(
    defined: dict[str, FunctionNode | ast.ClassDef], used: set[str]
) -> Iterator[FunctionNode]:
    for name, node in defined.items():
        is_called = f"{name}(" in used
        if isinstance(node, FunctionNode):
            yield from [node] * is_called
        elif is_called or f"{name}." in used:
            family = [node]
            for each in family:
                bases = (defined.get(last_name(base)) for base in each.bases)
                family += (e for e in bases if isinstance(e, ast.ClassDef) and e not in family)
            for method in (e for cls in family for e in cls.body if isinstance(e, FunctionNode)):
                if f".{method.name}" in used or (is_called and method.name in _CONSTRUCTORS):
                    yield method


def _words_used(statements: Iterable[ast.stmt]) -> Iterator[str]:
    """Yield `name(` for what the code calls, and `name.` and `.member` for what it reads."""
    nodes = list[ast.AST](statements)
    for node in nodes:
        called: list[ast.expr] = list(getattr(node, "decorator_list", ()))
        match node:
            case ast.Call(callee, arguments, keywords):
                given = [*arguments, *(each.value for each in keywords)]
                called = [callee, *given * (last_name(callee) in _CALL_BACK)]
            case ast.Attribute(owner, member):
                yield from (f"{getattr(owner, 'id', '')}.", f".{member}")
            case ast.ClassDef(name, bases) if any("Enum" in last_name(each) for each in bases):
                yield f"{name}("  # Its members are made at once.
        yield from (f"{each.id}(" for each in called if isinstance(each, ast.Name))
        if isinstance(node, FunctionNode | ast.Lambda):
            nodes += (node.args, *called)
        else:
            nodes += ast.iter_child_nodes(node)
