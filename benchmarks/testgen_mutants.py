"""The mutants by which tests are scored. They share no code with the product's own."""

from __future__ import annotations

import ast
import copy
import itertools
import random

from testgen_copies import code_body, find_function

MAX_MUTANTS = 15

COMPARISON = {
    ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.Is: ast.IsNot, ast.IsNot: ast.Is,
    ast.In: ast.NotIn, ast.NotIn: ast.In,
}  # fmt: skip
ARITHMETIC = {
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.FloorDiv, ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult, ast.Mod: ast.FloorDiv, ast.Pow: ast.Mult,
}  # fmt: skip


def mutable_nodes(node: ast.AST):
    """Nodes in source order, without error messages, annotations and docstrings."""
    if isinstance(node, ast.Raise) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    ):
        return
    yield node
    for field, value in ast.iter_fields(node):
        if field not in ("annotation", "returns", "format_spec"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from mutable_nodes(child)


def changes(node: ast.AST):
    """(kind, field, new value) for each way this node is mutated."""
    if isinstance(node, ast.Compare):
        for i, op in enumerate(node.ops):
            yield "comparison", "ops", [*node.ops[:i], COMPARISON[type(op)](), *node.ops[i + 1 :]]
    elif isinstance(node, (ast.BinOp, ast.AugAssign)) and type(node.op) in ARITHMETIC:
        yield "arithmetic", "op", ARITHMETIC[type(node.op)]()
    elif isinstance(node, ast.BoolOp):
        yield "boolean", "op", ast.Or() if isinstance(node.op, ast.And) else ast.And()
    elif isinstance(node, (ast.If, ast.IfExp)) and not isinstance(
        node.test, (ast.Compare, ast.BoolOp)
    ):
        yield "boolean", "test", ast.UnaryOp(ast.Not(), node.test)
    elif isinstance(node, ast.Constant):
        if isinstance(node.value, bool):
            yield "constant", "value", not node.value
        elif isinstance(node.value, (int, float)):
            yield "constant", "value", node.value + 1
        elif isinstance(node.value, str):
            yield "constant", "value", node.value + "X"
    elif (
        isinstance(node, (ast.Return, ast.Yield))
        and node.value
        and ast.unparse(node.value) != "None"
    ):
        yield "return", "value", ast.Constant(None)


def mutants(source: str, name: str) -> list[tuple[str, str]]:
    """(label, module source): a fixed sample that takes the five kinds in turn."""
    func = find_function(source, name)
    by_kind: dict[str, list] = {}
    for statement in code_body(func):
        for node in mutable_nodes(statement):
            for kind, field, value in changes(node):
                by_kind.setdefault(kind, []).append((kind, node, field, value))
    for kind, sites in by_kind.items():
        random.Random(f"{name}:{kind}").shuffle(sites)
    in_turn = itertools.zip_longest(*(by_kind[kind] for kind in sorted(by_kind)))
    chosen = [site for turn in in_turn for site in turn if site][:MAX_MUTANTS]
    lines = source.split("\n")
    bare = copy.copy(func)
    bare.decorator_list = []  # their lines stay where they are
    made = []
    for kind, node, field, value in chosen:
        before = getattr(node, field)
        setattr(node, field, value)
        text = "\n".join([*lines[: func.lineno - 1], ast.unparse(bare), *lines[func.end_lineno :]])
        made.append((f"{kind} line {node.lineno}: {ast.unparse(node).splitlines()[0][:60]}", text))
        setattr(node, field, before)
    return made
