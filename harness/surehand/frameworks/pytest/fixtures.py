"""pytest passes arguments by name: from fixtures, and from `parametrize`."""

from __future__ import annotations

import ast
import posixpath
from collections.abc import Iterator

from surehand.semantic.inference import Inference
from surehand.semantic.libraries import imported_name
from surehand.semantic.module import Module
from surehand.semantic.namespaces import Found
from surehand.semantic.scopes import Scope
from surehand.semantic.site import Site, keyword_value
from surehand.semantic.values import Function
from surehand.syntax.nodes import (
    FunctionNode,
    decorator_names,
    defaults_of,
    last_name,
    string_value,
    strings_in,
)
from surehand.syntax.unparsing import unparse
from surehand.syntax.words import WORD
from surehand.workspace.layout import is_test_file


def fixture_name(node: ast.AST | None) -> str | None:
    """The name under which a function is a fixture, if it is one."""
    for decorator in node.decorator_list if isinstance(node, FunctionNode) else ():
        if last_name(decorator) in ("fixture", "yield_fixture"):
            return string_value(keyword_value(decorator, "name")) or getattr(node, "name", None)
    return None


def is_called_by_pytest(function: Function) -> bool:
    is_test = function.node.name.startswith("test") and is_test_file(function.module.path)
    is_collected = function.scope.outer is not None and function.scope.outer.kind != "function"
    return (is_test and is_collected) or fixture_name(function.node) is not None


def takes_mocks(function: Function) -> bool:
    """Whether a decorator other than pytest's own may fill some of its parameters."""
    marks = ("mark." in unparse(each) for each in function.node.decorator_list)
    names = decorator_names(function.node)
    return any(not is_mark and n != "fixture" for n, is_mark in zip(names, marks, strict=True))


def parametrized_names(call: ast.AST) -> list[ast.Constant]:
    if not isinstance(call, ast.Call) or last_name(call.func) != "parametrize":
        return []
    names = call.args[0] if call.args else keyword_value(call, "argnames")
    return strings_in(names) + strings_in(keyword_value(call, "indirect"))


def marks_on(function: Function) -> Iterator[ast.Call]:
    """The `parametrize` calls of the function, of its classes and of its module."""
    scope: Scope | None = function.scope
    while scope:
        whole = function.module.whole(scope)
        shared = (each.value for each in function.module.names(whole).get("pytestmark", ()))
        for mark in (*getattr(whole.node, "decorator_list", ()), *filter(None, shared)):
            calls = (node for node in ast.walk(mark) if isinstance(node, ast.Call))
            yield from filter(parametrized_names, calls)
        scope = scope.outer


def direct_mark(function: Function, name: str) -> ast.Call | None:
    """The mark that gives this parameter its values, with no fixture in between."""
    for mark in marks_on(function):
        words = (WORD.findall(str(each.value)) for each in parametrized_names(mark))
        indirect = keyword_value(mark, "indirect")
        is_all_indirect = isinstance(indirect, ast.Constant) and indirect.value
        if sum(name in each for each in words) == 1 and not is_all_indirect:
            return mark
    return None


def parametrized_values(mark: ast.Call, name: str) -> list[ast.expr | None]:
    """What the mark gives to one parameter. None for each value that is not written out."""
    names = [
        word
        for each in strings_in(mark.args[0] if mark.args else None)
        for word in WORD.findall(str(each.value))
    ]
    rows = mark.args[1] if len(mark.args) > 1 else None
    if name not in names or not isinstance(rows, ast.List | ast.Tuple):
        return [None]

    def value(row: ast.expr) -> ast.expr | None:
        cells: list[ast.expr] = [row]
        if isinstance(row, ast.Call) and last_name(row) == "param":
            cells = row.args
        elif isinstance(row, ast.Tuple | ast.List):
            cells = row.elts if len(names) > 1 or not string_value(mark.args[0]) else cells
        return cells[names.index(name)] if len(cells) == len(names) else None

    return [value(row) for row in rows.elts]


def parametrized_by(site: Site) -> Iterator[Found]:
    """The parameter of the test that gets this value from its mark."""
    for mark, function in site.ancestry():
        if (
            isinstance(function, FunctionNode)
            and isinstance(mark, ast.Call)
            and parametrized_names(mark)
        ):
            scope = next(
                s for s in site.block.scopes if s.node is function and s.kind == "function"
            )
            for name in scope.bindings:
                if site.node in parametrized_values(mark, name):
                    yield Found(site.module, scope, name, ())


class Fixtures:
    def __init__(self, inference: Inference) -> None:
        self._inference = inference

    def requested(self, function: Function, name: str) -> list[Function]:
        """The fixtures that a parameter asks for, nearest first."""
        if not is_called_by_pytest(function) or name in defaults_of(function.node.args):
            return []
        if direct_mark(function, name):
            return []
        visible = self.visible(function.module, function.scope, name)
        return [each for each in visible if each.scope is not function.scope]

    def visible(self, module: Module, scope: Scope, name: str) -> list[Function]:
        """A fixture that overrides another must keep its name, so this gives them all."""
        classes: list[Scope] = []
        here: Scope | None = scope
        while here:
            classes += module.parts(here) if here.kind == "class" else ()
            here = here.parent

        def distance(fixture: Function) -> int | None:
            folder, file = posixpath.split(fixture.module.path)
            if fixture.scope.owner:
                return 0 if fixture.scope.owner in classes else None
            if fixture.module is module:
                return 1
            if file == "conftest.py" and module.path.startswith(folder and f"{folder}/"):
                return 2 + module.path.count("/") - fixture.module.path.count("/")
            return None

        every = self.named(name)
        near = [each for each in every if distance(each) is not None]
        if near:
            return sorted(near, key=lambda each: distance(each) or 0)
        # From a plugin, an import or a base class; or, for a conftest, from the tests below it.
        return every

    def named(self, name: str) -> list[Function]:
        return self._inference.once(("fixtures", name), lambda: list(self._defining(name)))

    def _defining(self, name: str) -> Iterator[Function]:
        for module in self._inference.search(name, "fixture") or ():
            for block in (each for each in module.blocks if name in each.text):
                for scope in (each for each in block.scopes if each.kind == "function"):
                    if fixture_name(scope.node) == name and _is_pytests(Function(module, scope)):
                        yield Function(module, scope)


def _is_pytests(fixture: Function) -> bool:
    """Return False if the file imports its `fixture` decorator from another library."""
    assert fixture.scope.outer
    marks = (d for d in fixture.node.decorator_list if last_name(d).endswith("fixture"))
    name = imported_name(Site(fixture.module, fixture.scope.outer, next(marks)))
    return not name or "pytest" in name or name.startswith((".", "test"))
