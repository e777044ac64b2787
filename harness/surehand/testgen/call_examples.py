"""Calls that people have written already: in doctests, in tests, and at call sites."""

from __future__ import annotations

import ast
import copy
import doctest
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from surehand.syntax.imports import Import, imports_in
from surehand.syntax.nodes import FunctionNode, last_name, string_value
from surehand.syntax.parsing import parse_text
from surehand.syntax.unparsing import unparse
from surehand.testgen.subject import Parameter, bind
from surehand.testgen.vocabulary import Namespace, Vocabulary, free_names
from surehand.workspace.layout import is_test_file

_MOST_FILES, _MOST_ROWS, _LONGEST_VALUE = 8, 12, 160
_Known = Mapping[str, ast.expr]


@dataclass(frozen=True)
class Sighting:
    """Those arguments of one call that can stand alone."""

    given: dict[str, str]
    is_whole: bool
    path: str = ""  # none for a doctest
    is_like_ours: bool = False  # laid out as arrange, act, assert


def examples_in(node: FunctionNode | ast.ClassDef) -> list[doctest.Example]:
    try:
        return doctest.DocTestParser().get_examples(ast.get_docstring(node, clean=False) or "")
    except ValueError:
        return []


def in_doctests(
    node: FunctionNode | ast.ClassDef, home: Namespace, name: str, signature: list[Parameter]
) -> Iterator[Sighting]:
    known: dict[str, ast.expr] = {}
    imports: dict[str, Import] = {}
    for example in examples_in(node):
        try:
            statements = parse_text(example.source).body
        except SyntaxError:
            continue
        imports |= {each.binds: each for s in statements for each in imports_in(s)}
        for call in _calls(statements, name, known):
            yield Sighting(*_standalone(bind(signature, call), call, home, imports))


def in_project(
    vocabulary: Vocabulary, name: str, signature: list[Parameter], near: str
) -> Iterator[Sighting]:
    """Tests come first, and among them those whose path holds the word `near`."""
    snapshot, called = vocabulary.resolver.snapshot, re.compile(rf"(?<!def )\b{re.escape(name)}\(")
    paths = sorted(snapshot.python_files(), key=lambda p: (near not in p, not is_test_file(p)))
    holders = (d for d in snapshot.readable(paths) if name in d.text and called.search(d.text))
    for document in islice(holders, _MOST_FILES):
        if not (home := vocabulary.namespace(document.path)):
            continue
        constants = {
            key: value
            for key, value in home.bound.items()
            if isinstance(value, ast.expr) and is_test_file(document.path)
        }
        for function in _functions(home.tree):
            source = document.source(function)
            if name not in source:
                continue
            is_like_ours = "# Act" in source
            hidden = {each.arg: ast.Name("_unknown") for each in function.args.args}
            for row in _rows(function):
                for call in _calls(function.body, name, {**constants, **hidden, **row}):
                    given, is_whole = _standalone(bind(signature, call), call, home)
                    yield Sighting(given, is_whole, document.path, is_like_ours)


def _functions(parent: ast.Module | ast.ClassDef) -> Iterator[FunctionNode]:
    for node in parent.body:
        if isinstance(node, ast.ClassDef):
            yield from _functions(node)
        elif isinstance(node, FunctionNode):
            yield node


def _rows(function: FunctionNode) -> list[_Known]:
    """What `parametrize` gives the test's arguments."""
    for mark in function.decorator_list:
        match mark:
            case ast.Call(args=[names, ast.List(rows) | ast.Tuple(rows), *_]) if (
                last_name(mark) == "parametrize"
            ):
                keys = re.findall(r"\w+", string_value(names) or unparse(names))
                cells = (getattr(row, "elts", []) if keys[1:] else [row] for row in rows)
                return [dict(zip(keys, row, strict=False)) for row in islice(cells, _MOST_ROWS)]
    return [{}]


def _calls(body: list[ast.stmt], name: str, known: dict[str, ast.expr]) -> Iterator[ast.Call]:
    """Each call of `name`, with the variables in it replaced by their values."""
    for statement in body:
        for node in ast.walk(statement):
            if isinstance(node, ast.Call) and last_name(node.func) == name:
                filled = _Filler(known).visit(copy.deepcopy(node))
                yield filled
        match statement:
            case ast.Assign([ast.Name(variable)], value) if len(ast.dump(value)) < 5000:
                is_small = sum(len(ast.dump(known[n])) for n in free_names(value) & {*known}) < 5000
                filled = _Filler(known).visit(copy.deepcopy(value))
                known[variable] = filled if is_small else ast.Name("_unknown")


class _Filler(ast.NodeTransformer):
    def __init__(self, known: _Known) -> None:
        self._known = known

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self._known.get(node.id, node)

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        free = free_names(node)
        return _Filler({k: v for k, v in self._known.items() if k in free}).generic_visit(node)


def _standalone(
    bound: _Known, call: ast.Call, home: Namespace, imports: dict[str, Import] | None = None
) -> tuple[dict[str, str], bool]:
    given = {
        name: source
        for name, value in bound.items()
        if len(source := unparse(value)) <= _LONGEST_VALUE
        and not any(isinstance(each, ast.NamedExpr | ast.Await) for each in ast.walk(value))
        and home.vocabulary.admits(value, home, imports)
    }
    return given, len(given) == len(bound) and bool(bound or not (call.args or call.keywords))
