"""The user's examples, and inputs beyond them, since one example lets wrong code through."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from surehand.jobs.shared.siblings import takes_iterators
from surehand.runner.calls import Call
from surehand.syntax.imports import Import
from surehand.syntax.nodes import last_name
from surehand.syntax.parsing import expression
from surehand.syntax.targets import definitions_named
from surehand.syntax.unparsing import unparse
from surehand.testgen.call_examples import examples_in
from surehand.testgen.candidates import Candidates
from surehand.testgen.constants import Constants
from surehand.testgen.input_mutation import literal
from surehand.testgen.subject import Subject
from surehand.testgen.vocabulary import Namespace, free_names
from surehand.workspace.layout import module_name

_MOST_TRIALS = 40
_MOST_RECEIVERS = 4
_ANY_ITERABLE = re.compile(r"\b(?:itera(?:ble|tor)s?|lazy)\b", re.IGNORECASE)
_USUAL = {"Path": "pathlib", "Decimal": "decimal", "date": "datetime", "timedelta": "datetime"}


@dataclass(frozen=True)
class ExtraInput:
    """One call, written so that any candidate can take it, whatever its parameters' names."""

    name: str
    arguments: tuple[tuple[str | None, str], ...]  # each a keyword, or None, and a source
    receiver: str = ""  # what a method is called on
    is_edge: bool = False
    is_promised: bool = False  # the function says that it takes this, so it may not decline it

    def __str__(self) -> str:
        return self._written(self.receiver, [source for _, source in self.arguments])

    @property
    def call(self) -> Call:
        variables = [f"argument_{index}" for index in range(len(self.arguments))]
        arrange = [("receiver", self.receiver)] * bool(self.receiver)
        arrange += zip(variables, (source for _, source in self.arguments), strict=True)
        return Call(self._written(self.receiver and "receiver", variables), tuple(arrange))

    def with_argument(self, index: int, value: object, *, is_edge: bool = False) -> ExtraInput:
        return replace(self.with_source(index, repr(value)), is_edge=is_edge)

    def with_source(self, index: int, source: str) -> ExtraInput:
        arguments = list(self.arguments)
        arguments[index] = arguments[index][0], source
        return replace(self, arguments=tuple(arguments))

    def _written(self, receiver: str, values: list[str]) -> str:
        keys = (f"{key}=" if key else "" for key, _ in self.arguments)
        arguments = ", ".join(key + value for key, value in zip(keys, values, strict=True))
        return f"{receiver}{'.' if receiver else ''}{self.name}({arguments})"


def call_in(example: str, name: str) -> tuple[ast.expr, ast.Call | None]:
    """Return the example's tree, and the first call of the function or method in it."""
    tree = expression(example)
    assert tree
    calls = (each for each in ast.walk(tree) if isinstance(each, ast.Call))
    named = (call for call in calls if isinstance(call.func, ast.Name | ast.Attribute))
    return tree, next((call for call in named if last_name(call.func) == name), None)


def imports_for(examples: Sequence[str], home: Namespace) -> Iterator[Import]:
    """Yield an import for each name that the examples use, and that the module may not have."""
    snapshot = home.vocabulary.resolver.snapshot
    names = {name for each in examples for name in free_names(call_in(each, "")[0])}
    for name in sorted(names | {"Path"}):
        if known := home.import_of(name):
            yield known
        elif found := [each for each in definitions_named(snapshot, name) if not each.owners]:
            yield Import(module_name(snapshot, found[0].document.path), name)
        elif name in _USUAL:
            yield Import(_USUAL[name], name)


def trials(examples: Sequence[str], subject: Subject, home: Namespace) -> list[ExtraInput]:
    """Return the examples' calls, or plausible ones if there are none, and then variations."""
    name, values = subject.node.name, Candidates(Constants())
    if subject.kind in ("property", "constructor"):
        return []
    seeds = [
        ExtraInput(
            name,
            (
                *((None, unparse(each)) for each in call.args),
                *((each.arg, unparse(each.value)) for each in call.keywords),
            ),
            unparse(call.func.value) if isinstance(call.func, ast.Attribute) else "",
        )
        for example in (*examples, *_doctested(subject))
        if (call := call_in(example, name)[1])
    ]
    if not seeds and (arguments := _plausible(values, subject, home)) is not None:
        receivers = [subject.owner]
        if subject.has_receiver:
            receivers = values.instances(home, subject.definition.owners[-1])
        seeds = [ExtraInput(name, arguments, each) for each in receivers[:_MOST_RECEIVERS]]
    found = [*seeds, *(each for seed in seeds[:2] for each in _with_iterators(seed, subject))]
    for seed in seeds[:2]:
        for index, (_, source) in enumerate(seed.arguments):
            variations = _variations(literal(source))
            found += [seed.with_argument(index, v, is_edge=is_edge) for v, is_edge in variations]
        found += (replace(seed, receiver=each) for each in _varied_calls(seed.receiver))
    distinct: dict[str, ExtraInput] = {}
    for each in found:
        distinct.setdefault(str(each), each)
    return list(distinct.values())[:_MOST_TRIALS]


def _doctested(subject: Subject) -> Iterator[str]:
    """Yield the docstring's calls of a function that have only literals for arguments."""
    for each in examples_in(subject.node) if not subject.owner else ():
        source = each.source.strip()
        if not each.exc_msg and expression(source):
            call = call_in(source, subject.node.name)[1]
            if call and set(free_names(call)) == {subject.node.name}:
                yield unparse(call)


def _with_iterators(seed: ExtraInput, subject: Subject) -> Iterator[ExtraInput]:
    """Yield the call with an iterator for each list, where callers are led to expect that."""
    function, told = subject.definition, ast.get_docstring(subject.node) or ""
    for index, (key, source) in enumerate(seed.arguments):
        named = [each for each in subject.signature if each.name == key]
        for parameter in named or subject.signature[index : index + 1]:
            promise = unparse(parameter.annotation) if parameter.annotation else told
            is_said = _ANY_ITERABLE.search(f"{parameter.name} {promise}")
            is_usual = not parameter.annotation and takes_iterators(function, parameter.name)
            value = literal(source)
            if (is_said and isinstance(value, list | tuple)) or (
                is_usual and isinstance(value, list | tuple | str)
            ):
                yield replace(seed.with_source(index, f"iter({source})"), is_promised=True)


def near_constants(seeds: Sequence[ExtraInput], subject: Subject) -> Iterator[ExtraInput]:
    """Yield inputs at the numbers in a candidate's code, where its behaviour is likely to turn."""
    written = (each.value for each in ast.walk(subject.node) if isinstance(each, ast.Constant))
    numbers = sorted({each for each in written if type(each) is int and 2 < each < 10**9})
    for seed in seeds:
        for index, (_, source) in enumerate(seed.arguments):
            if type(value := literal(source)) is int:
                for number in numbers:
                    multiple = value - value % number
                    for near in (number, multiple or number + 1, multiple + number):
                        yield seed.with_argument(index, near)


def _plausible(
    values: Candidates, subject: Subject, home: Namespace
) -> tuple[tuple[str | None, str], ...] | None:
    chosen = list[tuple[str | None, str]]()
    for each in (each for each in subject.signature if each.is_required):
        pool = values.of_parameter(each, home, subject.node)
        fresh = [source for source in pool if source not in (s for _, s in chosen)] or pool
        if not fresh:
            return None
        chosen.append((each.name if each.kind == "keyword" else None, fresh[0]))
    return tuple(chosen)


def _varied_calls(source: str) -> Iterator[str]:
    """Yield a call such as `Cart([2, 3])` with each of its arguments varied."""
    if isinstance(call := expression(source), ast.Call):
        for index, argument in enumerate(call.args):
            for value, is_edge in _variations(literal(unparse(argument))):
                arguments = [*call.args[:index], ast.Name(repr(value)), *call.args[index + 1 :]]
                if not is_edge:
                    yield unparse(ast.Call(call.func, arguments, call.keywords))


def _variations(value: object) -> Iterator[tuple[object, bool]]:
    """Values that the request must have meant as well. True marks an edge, where tastes differ."""
    ordinary: list[object] = []
    edges: list[object] = []
    match value:
        case bool():
            ordinary = [not value]
        case int() | float() if abs(value) < 1e9:
            ordinary = [value + 1, value + 2, value + 4, value * 2 + 1, value * 5, value // 2 + 1]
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
