"""A stand-in for an object that cannot be built, shaped by what the function does with it.

`user.email` gives `SimpleNamespace(email='ada@example.com')`, `reply.json()['id']` gives a mock
that returns a dictionary, and so on. It has only what the code asks for, so a slip still fails.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import zip_longest

from surehand.syntax.imports import Import
from surehand.syntax.nodes import dotted, string_value
from surehand.syntax.unparsing import unparse
from surehand.testgen.guessing import guess_of
from surehand.testgen.vocabulary import Vocabulary

MOCK = Import("unittest", "mock")
_NAMESPACE = Import("types", "SimpleNamespace")
_PLAIN_ATTRIBUTES = {name for kind in (str, dict, list, set, int, float) for name in dir(kind)}
_ALSO_FIELDS = ("title", "count", "index", "format", "items", "values", "keys")
_DEEPEST, _LONGEST = 5, 400


def is_stand_in(source: str) -> bool:
    return "mock." in source or "SimpleNamespace(" in source


def variations(pools: Mapping[str, list[str]], given: Iterable[str]) -> list[dict[str, str]]:
    """Return the first value of each `given` key, and then that with one value changed or added.

    The first values differ from one another where they can, since equal ones would hide a mix-up.
    """
    plain: dict[str, str] = {}
    for key in given:
        unused = (v for v in pools[key][:4] if v not in plain.values() and v not in ("''", "0"))
        plain[key] = pools[key][0] if pools[key][0] == "True" else next(unused, pools[key][0])
    turns = zip_longest(*([(key, v) for v in pool[:8]] for key, pool in pools.items()))
    return [plain, *({**plain, pair[0]: pair[1]} for turn in turns for pair in turn if pair)]


class StandIns:
    def __init__(
        self,
        functions: Iterable[ast.AST],
        vocabulary: Vocabulary,
        plain: Callable[[str, str], list[str]],
    ) -> None:
        """`plain` gives the values for an annotation and a name."""
        self._vocabulary, self._plain = vocabulary, plain
        nodes = [node for function in functions for node in ast.walk(function)]
        self._parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}

    def reads_of(self, *names: str) -> list[ast.AST]:
        """Return each place that reads one of these dotted names."""
        reads = (n for n in self._parents if isinstance(getattr(n, "ctx", None), ast.Load))
        return [node for node in reads if isinstance(node, ast.expr) and dotted(node) in names]

    def calls_of(self, name: str) -> list[ast.AST]:
        calls = (node for node in self._parents if isinstance(node, ast.Call))
        return [call for call in calls if unparse(call.func).rpartition(".")[2] == name]

    def is_used(self, calls: list[ast.AST]) -> bool:
        """Whether the result of any of these calls is kept."""
        return not all(isinstance(self._parents[call], ast.Expr) for call in self._awaited(calls))

    def is_object(self, uses: list[ast.AST]) -> bool:
        """Whether the code asks it for something that no built-in value has."""
        for use in self._with_aliases(uses):
            if isinstance(read := self._parents[use], ast.Attribute):
                # `task.title` is a field, though `text.title()` is a method of `str`.
                is_called = getattr(self._parents[read], "func", None) is read
                is_field = read.attr in _ALSO_FIELDS and not is_called
                if is_field or read.attr not in _PLAIN_ATTRIBUTES:
                    return True
        return False

    def has_keys(self, uses: list[ast.AST]) -> bool:
        return any(part[0] == "key" for use in uses for part in self._parts(use, False))

    def values(self, uses: list[ast.AST], name: str, depth: int = 0) -> list[str]:
        if not (self._vocabulary.learn(MOCK) and self._vocabulary.learn(_NAMESPACE)):
            return []
        uses = self._with_aliases(uses) if depth < _DEEPEST else []
        parts: dict[str, dict[str, list[ast.AST]]] = defaultdict(lambda: defaultdict(list))
        for use in uses:
            for kind, key, part in self._parts(use, self.is_object(uses)):
                parts[kind][key] += part

        def pools(kind: str) -> dict[str, list[str]]:
            return {k: self.values(part, k or name, depth + 1) for k, part in parts[kind].items()}

        def rows(kind: str, form: str) -> Iterator[str]:
            for row in variations(found := pools(kind), found)[:24]:
                yield ", ".join(form.format(key, value) for key, value in row.items())

        if calls := parts["call"][""]:
            is_awaited = any(isinstance(self._parents[call], ast.Await) for call in calls)
            kind = "mock.AsyncMock" if is_awaited else "mock.Mock"
            results = pools("call")[""] if self.is_used(calls) else []
            values = [f"{kind}(return_value={each})" for each in results] or [f"{kind}()"]
        elif self.is_object(uses):
            values = [f"SimpleNamespace({row})" for row in rows("attribute", "{}={}")]
        elif parts["key"]:
            values = [*(f"{{{row}}}" for row in rows("key", "{!r}: {}")), "{}"]
        elif parts["item"] and self.is_object(self._with_aliases(parts["item"][""])):
            values = [*(f"[{item}]" for item in pools("item")[""]), "[]"]
        else:
            values = self._plain(guess_of(name, uses, self._parents), name)
        values = [each for each in dict.fromkeys(values) if len(each) < _LONGEST] or ["mock.Mock()"]
        is_tested = any(
            isinstance(self._parents[u], ast.If | ast.UnaryOp | ast.Compare) for u in uses
        )
        return [*values[:2], *["None"] * bool(depth and is_tested), *values[2:]]

    def _awaited(self, uses: list[ast.AST]) -> list[ast.AST]:
        return [p if isinstance(p := self._parents[use], ast.Await) else use for use in uses]

    def _with_aliases(self, uses: list[ast.AST]) -> list[ast.AST]:
        """Add the reads of each variable or attribute that the value is stored in."""
        uses = self._awaited(uses)
        for use in uses:
            match self._parents[use]:
                case ast.Assign([target]) | ast.AnnAssign(target) | ast.NamedExpr(target):
                    reads = self.reads_of(dotted(target)) if dotted(target) else []
                    uses += [each for each in reads if each not in uses]
        return uses

    def _parts(self, use: ast.AST, is_object: bool) -> Iterator[tuple[str, str, list[ast.AST]]]:
        match parent := self._parents[use]:
            case ast.Call(called) if called is use:
                yield "call", "", [parent]
            case ast.Attribute(_, "get" | "pop") if not is_object:
                call = self._parents[parent]
                if isinstance(call, ast.Call) and call.args and (key := string_value(call.args[0])):
                    yield "key", key, [call]
            case ast.Attribute(_, attribute, ast.Load()):
                yield "attribute", attribute, [parent]
            case ast.Subscript(whole, ast.Constant(str(key)), ast.Load()) if whole is use:
                yield "key", key, [parent]
            case ast.For(target, items) | ast.comprehension(target, items) if items is use:
                yield "item", "", self.reads_of(dotted(target) or "?")
