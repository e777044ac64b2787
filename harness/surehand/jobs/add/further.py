"""Inputs beyond the examples, since one example lets wrong code through."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from surehand.placement.request import FunctionRequest
from surehand.runner.calls import Call
from surehand.syntax.parsing import expression
from surehand.testgen.candidates import Candidates
from surehand.testgen.constants import Constants
from surehand.testgen.input_mutation import literal
from surehand.testgen.subject import Subject
from surehand.testgen.vocabulary import Namespace

_MOST_TRIALS = 40


@dataclass(frozen=True)
class ExtraInput:
    """One call, written so that any candidate can take it, whatever its parameters' names."""

    name: str
    arguments: tuple[tuple[str | None, str], ...]  # each a keyword, or None, and a source
    is_edge: bool = False

    def __str__(self) -> str:
        return self._written([source for _, source in self.arguments])

    @property
    def call(self) -> Call:
        variables = [f"argument_{index}" for index in range(len(self.arguments))]
        sources = (source for _, source in self.arguments)
        return Call(self._written(variables), tuple(zip(variables, sources, strict=True)))

    def _written(self, values: list[str]) -> str:
        keys = (f"{key}=" if key else "" for key, _ in self.arguments)
        return f"{self.name}({', '.join(k + v for k, v in zip(keys, values, strict=True))})"


def call_in(example: str, name: str) -> tuple[ast.expr, ast.Call | None]:
    """The example's tree, and the first call of the function in it."""
    tree = expression(example)
    assert tree
    calls = (each for each in ast.walk(tree) if isinstance(each, ast.Call))
    return tree, next((call for call in calls if ast.unparse(call.func) == name), None)


def trials(wanted: FunctionRequest, subject: Subject, home: Namespace) -> list[ExtraInput]:
    """The examples' calls, or plausible ones if there are none, and then variations of them."""
    name = subject.node.name
    seeds = [
        (
            *((None, ast.unparse(each)) for each in call.args),
            *((each.arg, ast.unparse(each.value)) for each in call.keywords),
        )
        for example in wanted.examples
        if (call := call_in(example, name)[1])
    ]
    seeds = seeds or list(_plausible(subject, home))
    found = {seed: ExtraInput(name, seed) for seed in seeds}
    for seed in seeds[:2]:
        for index, (key, source) in enumerate(seed):
            for value, is_edge in _variations(literal(source)):
                varied = (*seed[:index], (key, repr(value)), *seed[index + 1 :])
                found.setdefault(varied, ExtraInput(name, varied, is_edge))
    return list(found.values())[:_MOST_TRIALS]


def _plausible(subject: Subject, home: Namespace) -> Iterator[tuple[tuple[str | None, str], ...]]:
    values, chosen = Candidates(Constants()), list[tuple[str | None, str]]()
    for each in (each for each in subject.signature if each.is_required):
        pool = values.of_parameter(each, home, subject.node)
        fresh = [source for source in pool if source not in (s for _, s in chosen)] or pool
        if not fresh:
            return
        chosen.append((each.name if each.kind == "keyword" else None, fresh[0]))
    yield tuple(chosen)


def _variations(value: object) -> Iterator[tuple[object, bool]]:
    """Values that the request must have meant as well. True marks an edge, where tastes differ."""
    ordinary: list[object] = []
    edges: list[object] = []
    match value:
        case bool():
            ordinary = [not value]
        case int() | float() if abs(value) < 1e9:
            ordinary = [value + 1, value + 2, value + 4, value * 2 + 1, value * 5, value // 2 + 1]
            ordinary += [value * 100] * (value > 1000) + [value - value % 100] * (value > 1000)
            edges = [type(value)(0), type(value)(1)]
        case str() if " " in value.strip():
            words = value.split()
            ordinary = [" ".join(each) for each in (words[::-1], words * 2, [*words, "again"])]
            ordinary += [value.lower(), value.title()]
            edges = ["", words[0], "  ".join(words)]
        case str():
            ordinary = [value * 2, value[::-1], value[1:] + value[:1]] * value.isalnum()
            ordinary += [value + value[:1]] * value.isalnum()
            edges = ["", *[value[:1]] * value.isalpha()]
        case list() | tuple() if value:
            kind, items = type(value), list(value)
            larger = [n * 3 + 1 if isinstance(n, int | float) else n for n in items]
            rows = [items[::-1], items[1:] + items[:1], [*items, items[0]], [*larger, *items]]
            ordinary = [kind(each) for each in rows] if kind is list else [kind(larger)]
            edges = [[], items[:1], items[:1] * 3] if kind is list else []
        case dict() if value:
            pairs = list(value.items())
            ordinary, edges = [dict(pairs[::-1]), dict(pairs[:1])], [{}]
    yield from ((each, False) for each in ordinary)
    yield from ((each, True) for each in edges)
