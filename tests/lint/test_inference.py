"""What the last expression of main.py is, to diagnostics and to a refactoring."""

import ast

import pytest

from surehand.semantic.module import Module
from surehand.semantic.site import Site
from surehand.semantic.values import Class, Function, Instance

CLASSES = "from typing import *\nclass A: ...\nclass B: ...\n"
# The source, then the declared and the heuristic answer. `?` is a value that cannot be told.
CASES = {
    "constructor": ("A()", "A", "A"),
    "class": ("A", "class A", "class A"),
    "literal": ("f'{1}'", "str", "str"),
    "module": ("import os\nos", "module", "module"),
    "optional": ("def f(x: Optional['A']):\n    x", "A", "A"),
    "union": ("def f(x: A | B | None):\n    x", "A B", "A B"),
    "alias": ("Either = Union[A, B]\ndef f(x: Either):\n    x", "A B", "A B"),
    "alias in branches": (
        "if A:\n    X = A\nelse:\n    X = list[B]\ndef f(x: X):\n    x",
        "A list",
        "A list",
    ),
    "bound": ("T = TypeVar('T', bound=A)\ndef f(x: T):\n    x", "A", "A"),
    "cast": ("def f(x):\n    cast(B, x)", "B", "B"),
    "loop": ("def f(xs: list[A]):\n    for x in xs:\n        x", "A", "A"),
    "mapping": ("def f(d: dict[str, B]):\n    d['k']", "B", "B"),
    "unpacking": ("a, b = A(), B()\nb", "B", "B"),
    "reassigned": ("def f():\n    x = A()\n    x = B()\n    x", "B", "B"),
    "text replaced": ("def f(x: str):\n    x = B()\n    x", "B", "B"),
    "made class": ("type('C', (A,), {})()", "?", "?"),
    "own value": ("a = A()\nclass C:\n    a = [a][0]\nC.a", "A", "A"),
    "await": ("async def g() -> A: ...\nasync def f():\n    await g()", "A", "A"),
    "caught": ("try: ...\nexcept KeyError as e:\n    e", "KeyError", "KeyError"),
    "property": ("class C:\n    @property\n    def a(self) -> A: ...\nC().a", "A", "A"),
    "self type": ("class C:\n    def me(self) -> Self: ...\nclass D(C): ...\nD().me()", "D", "D"),
    "inherited": ("class C:\n    def m(self): ...\nclass D(C): ...\nD().m", "def m", "def m"),
    "circular": ("x = y\ny = x\nx", "?", "?"),
    "unannotated result": ("def f():\n    return A()\nf()", "?", "A"),
    "unannotated parameter": ("def g():\n    f(B())\ndef f(x):\n    x", "?", "B"),
    "narrowed": ("def f(x: A | B):\n    if isinstance(x, B):\n        x", "A B", "B"),
    "field on its class": ("def make(): return B()\nclass C:\n    a: A = make()\nC.a", "?", "A"),
}


def shown(value):
    match value:
        case Instance():
            return value.of.name
        case Class():
            return f"class {value.name}"
        case Function():
            return f"def {value.node.name}"
    return "module" if isinstance(value, Module) else "?"


def last_expression(inference):
    module = inference.resolver.module("main.py")
    block = module.blocks[-1].expand()
    statements = (n for top in block.nodes for n in ast.walk(top) if isinstance(n, ast.Expr))
    site = Site.find(module, block, max(statements, key=lambda each: each.lineno).value)
    return " ".join(sorted(set(map(shown, inference.at(site)))))


@pytest.mark.parametrize(("source", "declared", "heuristic"), CASES.values(), ids=CASES)
def test_an_expression_in_both_modes(opened, source, declared, heuristic):
    context = opened(f"{CLASSES}{source}\n")

    assert last_expression(context.analyzer.inference(context.snapshot)) == declared
    assert last_expression(context.semantic_model().inference) == heuristic
