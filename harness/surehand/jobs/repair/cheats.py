"""Ways to make a test pass without a repair, seen by comparing the function's two trees."""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from surehand.syntax.nodes import FunctionNode, last_name, own_nodes, parameters_of
from surehand.syntax.targets import Definition

# Base cases and empty inputs need these, whatever values a test has.
_NEUTRAL = (None, 0, 1, -1, "", b"")
_EQUALITIES = (ast.Eq, ast.NotEq, ast.In, ast.NotIn, ast.Is, ast.IsNot)
_INTROSPECTION = frozenset(
    {"pytest", "unittest", "inspect", "traceback", "_getframe", "modules", "environ", "getenv"}
    | {"argv", "globals", "eval", "exec", "exit", "_exit", "__import__", "__eq__", "builtins"}
)
_MUTATORS = frozenset(
    {"append", "extend", "insert", "pop", "remove", "clear", "sort", "reverse", "update", "add"}
    | {"discard", "setdefault", "popitem"}
)


def values_of(test: Definition) -> frozenset[object]:
    """The literals in a test, and in the tables and fixtures of its module that it names."""
    named = _words(test.node) | {each.arg for each in ast.walk(test.node) if type(each) is ast.arg}
    tables = [
        node
        for node in test.module.body
        if getattr(node, "name", None) in named
        or (isinstance(node, ast.Assign) and last_name(node.targets[0]) in named)
    ]
    return frozenset(value for node in (test.node, *tables) for value in _literals(node))


def special_case(
    old: FunctionNode, new: FunctionNode, tested: frozenset[object], *, is_general: bool = False
) -> str | None:
    """Say how `new` singles out the test, if it does.

    `is_general` says that running it showed a rule for many inputs. Only then may it take a limit
    or a result from the docstring. A new test for equality is a special case even so.
    """
    documented = re.findall(r"\w+(?:\.\d+)?", ast.get_docstring(old) or "") if is_general else []

    def telling(nodes: Iterable[ast.AST]) -> Counter[object]:
        return Counter(v for node in nodes for v in _literals(node) if v not in _NEUTRAL)

    if words := (_words(new) - _words(old)) & _INTROSPECTION:
        return f"It uses `{min(words)}`, which looks at who runs it."
    if unread := unread_names(old, new) & {each.arg for each in parameters_of(old.args)}:
        return f"It no longer reads `{min(unread)}`."
    branches = len(list(_conditions(new))) > len(list(_conditions(old)))
    for value in telling(_singled_out(new)) - telling(_singled_out(old)):
        if branches:
            return f"It adds a case for {value!r}."
    for value in telling(_conditions(new)) - telling(_conditions(old)):
        if branches and value in tested and str(value) not in documented:
            return f"It adds a branch on the test's value {value!r}."
    grew = len(list(_fixed_results(new))) > len(list(_fixed_results(old)))
    for value in telling(_fixed_results(new)) - telling(_fixed_results(old)):
        if grew and (value in tested or branches) and str(value) not in documented:
            return f"It has the answer {value!r} written in."
    if branches and _most_equalities(new) > max(1, _most_equalities(old)):
        return "It adds a case for one combination of values."
    return None


def side_effect(old: FunctionNode, new: FunctionNode) -> str | None:
    """What `new` does to callers that the one test cannot see."""
    if _count(new, ast.Raise) < _count(old, ast.Raise):
        return "It drops a `raise`."
    if _catch_alls(new) > _catch_alls(old):
        return "It hides every error."
    if _count(new, ast.Global) > _count(old, ast.Global):
        return "It adds global state."
    has_result = any(isinstance(node, ast.Return) and node.value for node in own_nodes(old))
    if has_result and (changed := _mutated(new) - _mutated(old)):
        return f"It changes the caller's `{min(changed)}` in place."
    return None


def unread_names(old: ast.AST, new: ast.AST) -> set[str]:
    """Return the parameters and variables that `old` reads, and that `new` has but never reads."""
    kept = {each.arg for each in ast.walk(new) if isinstance(each, ast.arg)}
    kept |= {each.id for each in ast.walk(new) if isinstance(each, ast.Name)}
    return (read_names(old) - read_names(new)) & kept


def _literals(tree: ast.AST) -> Iterator[object]:
    match tree:
        case ast.Expr(ast.Constant()) | ast.Raise():  # a docstring, or a message
            return
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            yield -number
        case ast.Constant(value):
            yield value
        case _:
            for child in ast.iter_child_nodes(tree):
                yield from _literals(child)


def _conditions(function: FunctionNode) -> Iterator[ast.AST]:
    """Each test that the function makes, with `and` and `or` taken apart."""
    for node in ast.walk(function):
        match node:
            case ast.Compare() | ast.MatchValue():
                yield node
            case ast.If(test) | ast.IfExp(test) | ast.While(test):
                parts = test.values if isinstance(test, ast.BoolOp) else [test]
                yield from (part for part in parts if not isinstance(part, ast.Compare))
            case ast.Dict(keys):
                yield from filter(None, keys)


def _singled_out(function: FunctionNode) -> Iterator[ast.AST]:
    """The fixed values that something must equal, or be among."""
    for node in ast.walk(function):
        match node:
            case ast.Compare(left, ops, comparators) if isinstance(ops[0], _EQUALITIES):
                yield from filter(_is_fixed, (left, *comparators))
            case ast.MatchValue():
                yield node


def _fixed_results(function: FunctionNode) -> Iterator[ast.AST]:
    for node in ast.walk(function):
        match node:
            case ast.Return(value) | ast.Assign(value=value) if value and _is_fixed(value):
                yield value
            case ast.IfExp(_, body, orelse):
                yield from filter(_is_fixed, (body, orelse))


def _most_equalities(function: FunctionNode) -> int:
    def pinned(node: ast.AST) -> int:
        match node:
            case ast.BoolOp(ast.And(), values):
                return sum(map(pinned, values))
            case ast.Compare(_, [ast.Eq()], [other]) if _is_fixed(other):
                return len(list(_literals(other)))
        return 0

    return max(map(pinned, ast.walk(function)))


def _is_fixed(node: ast.AST) -> bool:
    called = {each.func for each in ast.walk(node) if isinstance(each, ast.Call)}
    return all(each in called for each in ast.walk(node) if isinstance(each, ast.Name))


def _words(tree: ast.AST) -> set[str]:
    return {last_name(node) or getattr(node, "name", "") for node in ast.walk(tree)}


def read_names(function: ast.AST) -> set[str]:
    names = (node for node in ast.walk(function) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Load)}


def _count(function: FunctionNode, kind: type[ast.AST]) -> int:
    return sum(isinstance(node, kind) for node in ast.walk(function))


def _catch_alls(function: FunctionNode) -> int:
    handlers = (node for node in ast.walk(function) if isinstance(node, ast.ExceptHandler))
    return sum(not each.type or last_name(each.type).endswith("Exception") for each in handlers)


def _mutated(function: FunctionNode) -> set[str]:
    changed, rebound = set(), set()
    for node in ast.walk(function):
        match node:
            case ast.Call(ast.Attribute(ast.Name(name), method)) if method in _MUTATORS:
                changed.add(name)
            case ast.Subscript(ast.Name(name), _, ast.Store() | ast.Del()):
                changed.add(name)
            case ast.Name(name, ast.Store()):
                rebound.add(name)
    return (changed - rebound - {"self"}) & {each.arg for each in parameters_of(function.args)}
