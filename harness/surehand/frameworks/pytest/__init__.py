"""pytest, which finds tests by their names and passes fixtures by theirs."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator

from surehand.frameworks.pytest.fixtures import (
    Fixtures,
    direct_mark,
    fixture_name,
    is_called_by_pytest,
    marks_on,
    parametrized_by,
    parametrized_names,
    parametrized_values,
    takes_mocks,
)
from surehand.semantic.framework import Framework
from surehand.semantic.inference import Inference
from surehand.semantic.namespaces import Found
from surehand.semantic.references.exposure import Exposure
from surehand.semantic.references.keywords import taker
from surehand.semantic.references.read_strings import call_around
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.word_index import WordIndex
from surehand.semantic.scopes import Binding
from surehand.semantic.site import Site
from surehand.semantic.symbols import Decision, Occurrence, Symbol
from surehand.semantic.values import UNKNOWN, Function, Values, union
from surehand.syntax.nodes import decorator_names, defaults_of, last_name, string_value
from surehand.syntax.words import Span
from surehand.workspace.layout import is_test_file
from surehand.workspace.outcome import Refusal

_PYTEST_NAMES = (
    "pytestmark", "collect_ignore", "collect_ignore_glob", "setUpModule", "tearDownModule",
    "load_tests", *(f"{when}_{what}" for when in ("setup", "teardown")
    for what in ("module", "function", "class", "method")),
)  # fmt: skip


class Pytest(Framework):
    takes_dotted_path = ("setattr", "delattr")  # of `monkeypatch`

    def parameter(self, inference: Inference, function: Function, given: Binding) -> Values | None:
        assert function.scope.parent and inference.heuristics
        if function.node.name.startswith("test") and (
            nodes := self.arguments(function, given.name)
        ):
            place = function.module, function.scope.parent
            return union(inference.infer(*place, each) if each else UNKNOWN for each in nodes)
        fixtures = Fixtures(inference).requested(function, given.name)
        return inference.heuristics.produced(fixtures[0], unwrap=True) if fixtures else None

    def arguments(self, function: Function, name: str) -> list[ast.expr | None] | None:
        mark = direct_mark(function, name)
        return parametrized_values(mark, name) if mark else None

    def receivers(self, value: Site) -> Iterable[Found]:
        return parametrized_by(value)

    def explains(self, selection: Selection, exposure: Exposure) -> Exposure | None:
        is_hook = last_name(exposure.site.node) == "hookimpl"
        return exposure if is_hook else None

    def relate(self, index: WordIndex) -> None:
        for function in index.functions:
            _tie_fixtures(index, function)

    def read_string(self, index: WordIndex, site: Site, span: Span) -> bool:
        call, word = call_around(site), index.word
        name, symbols = last_name(call), []
        if call and site.node in parametrized_names(call):
            tests = [f for f in index.functions if f.module is site.module and call in marks_on(f)]
            # A mark that is kept in a variable decorates its tests by that name.
            kept = set(map(last_name, getattr(site.at(call).parent, "targets", ())))
            sharing = [f for f in index.functions if not kept.isdisjoint(decorator_names(f.node))]
            symbols = [Symbol(each.module, each.scope, word) for each in (*tests, *sharing)]
            if symbols and all(direct_mark(each, word) for each in tests):
                return bool(index.add_at(site, span, "name", *symbols))
        elif string_value(site.node) != word:
            return False
        elif name == "fixture" and call and fixture_name(site.at(call).parent) == word:
            fixtures = Fixtures(index.model.inference).named(word)
            own = (fixture_symbol(f, word) for f in fixtures if call in f.node.decorator_list)
            index.add_at(site, span, "name", *own).defines = True
            return True
        elif name not in ("usefixtures", "getfixturevalue", "lazy_fixture", "lf"):
            return False
        decorated = site.at(call).parent if call else None
        scope = next((each for each in site.block.scopes if decorated is each.node), site.scope)
        visible = Fixtures(index.model.inference).visible(site.module, scope, word)
        index.add_at(
            site, span, "name", *symbols, *(fixture_symbol(each, word) for each in visible)
        )
        return True

    def decisions(self, selection: Selection) -> Iterator[tuple[Occurrence, Decision]]:
        """The settings may name a fixture, in `usefixtures`."""
        if any(fixture_name(each.node) == selection.word for each in selection.functions):
            for each in (each for each in selection.others if each.role == "data"):
                before = selection.model.texts.of(each.path).content[: each.start]
                if re.search(r"""\busefixtures *=[\s\w,'"[]*\Z""", before):
                    yield each, True

    def require_renamable(self, selection: Selection, new: str) -> None:
        """Test runners find tests and hooks by name, and say nothing of those that they miss."""
        for hook in (each for each in selection.takers if each.node.name.startswith("pytest_")):
            raise Refusal(f"pytest passes `{selection.word}` to `{hook.node.name}` by its name.")
        is_test = new.startswith("test") and not selection.word.startswith("test")
        for each in selection.occurrences if is_test and selection.functions else ():
            alias = each.site.node if each.site and each.site.scope.kind == "module" else None
            if isinstance(alias, ast.alias) and not alias.asname and is_test_file(each.path):
                raise Refusal(f"{each.path} imports it, so pytest would take `{new}` for a test.")
        for symbol, binding in selection.bindings:
            if (
                not symbol.module
                or not is_test_file(symbol.module.path)
                or fixture_name(binding.node)
            ):
                continue
            is_plain_class = isinstance(binding.node, ast.ClassDef) and not binding.node.bases
            prefix = "test" if binding.kind == "function" else "Test" if is_plain_class else None
            roles = [
                name
                if name in _PYTEST_NAMES or name.startswith("pytest_")
                else bool(prefix and name.startswith(prefix))
                for name in (selection.word, new)
            ]
            if roles[0] != roles[1] and (symbol.is_global or symbol.owner):
                line = symbol.module.line_of(binding.scope.block, binding.node)
                raise Refusal(
                    f"Test runners go by the name at {symbol.module.path}:{line}, so `{new}` would "
                    "change which tests run, or how."
                )


def fixture_symbol(fixture: Function, word: str) -> Symbol:
    """The function's own name, unless the decorator gives it another."""
    assert fixture.scope.outer
    if fixture.node.name != word:
        return Symbol(fixture.module, fixture.scope, f"fixture {word}")
    return Symbol(fixture.module, fixture.module.whole(fixture.scope.outer), word)


def _tie_fixtures(index: WordIndex, function: Function) -> None:
    word, arguments = index.word, function.node.args
    if not is_called_by_pytest(function) or function.scope.bindings[word][0].is_receiver:
        return
    symbol = Symbol(function.module, function.scope, word)
    if word in defaults_of(arguments) or direct_mark(function, word) or not taker(function, word):
        return
    fixtures = Fixtures(index.model.inference).visible(function.module, function.scope, word)
    if fixtures:
        index.tie(symbol, *(fixture_symbol(each, word) for each in fixtures))
    elif not takes_mocks(function) and not _is_named_in_string(index, symbol):
        index.tie(symbol, Symbol(None, None, f"fixture {word}"))


def _is_named_in_string(index: WordIndex, symbol: Symbol) -> bool:
    sites = (each.site for each in index.occurrences if symbol in each.symbols)
    return any(site and isinstance(site.node, ast.Constant) for site in sites)


FRAMEWORK = Pytest()
