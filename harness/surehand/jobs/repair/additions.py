"""The changes that add what a function forgot: a call, an argument, a term or a statement.

There are thousands, so they come in lots. An addition is likely if the module has the very same
code in a like place, or if it reads a name that nothing reads yet.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator
from itertools import permutations

from surehand.jobs.repair.mutations import (
    LIKELY_ADDITION,
    OTHER_ADDITION,
    USUAL_CALL,
    Change,
    Mutation,
    Sites,
    operand,
)
from surehand.jobs.repair.pieces import Pieces, is_step
from surehand.syntax.nodes import blocks_of, last_line, string_value
from surehand.syntax.targets import Definition

_USUAL_CALLS = (
    "abs({})", "int({})", "str({})", "bool({})", "list({})", "sorted({})", "len({})",
    "{}.strip()", "{}.lower()", "{}.items()", "{}.values()", "{}.copy()",
)  # fmt: skip
_OTHER_CALLS = (
    "tuple({})", "set({})", "dict({})", "bytes({})", "float({})", "iter({})", "next({})",
    "repr({})", "{}.pop()", "{}.upper()", "{}.split()", "{}.encode()", "{}.decode()", "{}()",
)  # fmt: skip
_OF_GENERATORS = ("all", "any", "sum", "min", "max", "list", "tuple", "set", "dict", "next")


def additions(function: Definition, lines: Collection[int] | None, *kinds: int) -> list[Mutation]:
    """Return the additions of these kinds to the statements on `lines`."""
    adder = _Adder(sites := Sites(function, lines))
    every = (change for node in sites.ran for change in adder.changes(node))
    return sites.mutations(change for change in every if change[0] in kinds)


class _Adder:
    def __init__(self, sites: Sites) -> None:
        self._parents, self._document = sites.parents, sites.function.document
        self._pieces = Pieces(sites.function)

    def changes(self, node: ast.stmt | ast.expr) -> Iterator[Change]:
        if isinstance(node, ast.stmt):
            yield from self._statements(node)
        elif self._is_value(node):
            yield from self._calls(node)
            yield from self._terms(node)
        if isinstance(node, ast.Call):
            yield from self._arguments(node)
        elif isinstance(node, ast.expr) and (text := string_value(node)):
            yield from self._fillings(node, text)

    def _kind(self, added: str, *, is_repeated: bool) -> int:
        is_missed = self._pieces.unread.intersection(re.findall(r"(?<![.\w])\w+(?!\w| =)", added))
        return LIKELY_ADDITION if is_repeated or is_missed else OTHER_ADDITION

    def _is_value(self, node: ast.expr) -> bool:
        parent = self._parents[node]
        if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            return False
        is_part = isinstance(node, ast.Starred | ast.Slice | ast.FormattedValue | ast.Tuple)
        is_unused = type(parent) is ast.Expr and isinstance(node, ast.Call | ast.Await | ast.Yield)
        return not (is_part or is_unused or node is getattr(parent, "func", None))

    def _calls(self, node: ast.expr) -> Iterator[Change]:
        parent, text = self._parents[node], self._document.source(node)
        is_whole = isinstance(parent, ast.Return | ast.Assign) or node is getattr(parent, "iter", 0)
        is_atom = isinstance(node, ast.Name | ast.Attribute | ast.Call | ast.Subscript)
        is_idle = type(parent) is ast.Expr  # a statement that does nothing
        if isinstance(node, ast.Compare) or isinstance(parent, ast.Assert):
            return  # A call around a truth value mostly makes it always true.
        if isinstance(node, ast.GeneratorExp) and not isinstance(parent, ast.Call):
            yield from ((USUAL_CALL, self._document.span(node), f + text) for f in _OF_GENERATORS)
        if isinstance(node, ast.Call) and isinstance(parent, ast.Return):
            yield USUAL_CALL, self._document.span(node), f"not {text}"
        for form in (*_USUAL_CALLS, *_OTHER_CALLS, *self._pieces.calls):
            if not isinstance(node, ast.Constant) and (is_atom or not form.startswith("{")):
                call = form.format(text)
                kind = self._kind(form, is_repeated=is_idle or call in self._document.text)
                is_usual = is_whole and form in _USUAL_CALLS
                if is_usual:
                    yield USUAL_CALL, self._document.span(node), call
                if kind == LIKELY_ADDITION or not is_usual:
                    yield kind, self._document.span(node), call

    def _terms(self, node: ast.expr) -> Iterator[Change]:
        parent, document = self._parents[node], self._document
        is_test = node is getattr(parent, "test", None) or node in getattr(parent, "ifs", ())
        if not is_test and not isinstance(parent, ast.stmt | ast.Tuple):
            return
        for term in self._pieces.terms:
            # `value and other` would only put the other in the value's place.
            if term.startswith(("and ", "or ")) if is_test else not term.startswith("and "):
                longer = f"{document.source(node) if is_test else operand(document, node)} {term}"
                kind = self._kind(term, is_repeated=longer in document.text)
                yield kind, document.span(node), longer

    def _arguments(self, call: ast.Call) -> Iterator[Change]:
        given: list[ast.expr | ast.keyword] = [*call.args, *call.keywords]
        if given and isinstance(given[0], ast.GeneratorExp):
            return
        ends = (self._document.span(each)[1] for each in given)
        at = max(ends, default=self._document.span(call)[1] - 1)
        for argument in self._pieces.arguments(call):
            yield LIKELY_ADDITION, (at, at), ", " * bool(given) + argument

    def _fillings(self, string: ast.expr, text: str) -> Iterator[Change]:
        """Fill the placeholders of a string that lacks its `f`, or its `%` and values."""
        span, source = self._document.span(string), self._document.source(string)
        if isinstance(self._parents[string], ast.Attribute | ast.BinOp | ast.JoinedStr):
            return
        if re.search(r"\{[^\W\d].*\}", text):
            yield LIKELY_ADDITION, span, f"f{source}"
        count = len(re.findall(r"%[sdr]", text))
        for values in permutations(self._pieces.variables, count) if 0 < count < 3 else ():
            filling = f"({', '.join(values)})" if values[1:] else values[0]
            yield LIKELY_ADDITION, span, f"({source} % {filling})"

    def _statements(self, node: ast.stmt) -> Iterator[Change]:
        """Put each statement before this one and, if this one ends its block, after it."""
        document, pieces = self._document, self._pieces
        (start, end), source = document.span(node), document.source(node)
        margin = document.text[document.line_start(node.lineno) : start]
        if margin.strip() or source.startswith("elif"):
            return
        block = next(each for each in blocks_of(self._parents[node]) if node in each)
        above = document.source(block[block.index(node) - 1]) if node is not block[0] else ""
        line_end = document.line_start(last_line(node)) + len(document.line(last_line(node)))
        for text, beside in (pieces.rebindings(self._readers(node)) | pieces.statements).items():
            if isinstance(node, ast.Pass):
                yield LIKELY_ADDITION, (start, end), text
                continue
            if not text.startswith("raise"):  # It would cut off the rest of its block.
                kind = self._kind(text, is_repeated=bool(beside & {above, source}))
                yield kind, (start, start), f"{text}\n{margin}"
            if node is block[-1] and is_step(node):
                kind = self._kind(text, is_repeated=source in beside)
                yield kind, (line_end, line_end), f"\n{margin}{text}"

    def _readers(self, node: ast.stmt) -> ast.AST:
        """Return the code whose variables a statement in this place would be about."""
        return getattr(self._parents[node], "test", node) if type(node) is ast.Pass else node
