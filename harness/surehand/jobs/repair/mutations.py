"""The single small changes that may undo a slip, the likeliest kinds first."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise

from surehand.runner.calls import Variant
from surehand.syntax.nodes import FunctionNode, defaults_of, is_docstring, last_line, string_value
from surehand.syntax.parsing import parse_text
from surehand.syntax.targets import Definition
from surehand.workspace.document import Document
from surehand.workspace.edits import Edit, FileChange

# Each is a group of operators or names that get mistaken for one another.
_OPERATORS = (
    "< <= > >= == !=", "in,not in", "is,is not", "and or", "+ - * / // % **", "& | ^ << >>",
    "= += -= *= /= //=", "&= |= ^=", "break continue", "True False",
)  # fmt: skip
_NAMES = (
    "min max sum len", "any all", "floor ceil round", "int float round", "sorted reversed list set",
    "lower upper title capitalize swapcase", "strip lstrip rstrip", "startswith endswith",
    "append extend", "find rfind", "index rindex count", "split rsplit", "partition rpartition",
    "ljust rjust", "keys values items", "pop popleft", "append appendleft", "sort reverse",
    "islower isupper isalpha isdigit isalnum isspace", "union intersection difference", "str repr",
    "bisect_left bisect_right", "removeprefix removesuffix", "match search fullmatch",
)  # fmt: skip
_MOST_PEERS = 12  # other names or constants that one place is tried with
OPERATOR, CONSTANT, BOUND, NAME, ORDER, SIMPLER, LOOSER, DROPPED = range(8)
LIKELY_ADDITION, USUAL_CALL, OTHER_ADDITION, DETOUR, SILENCER = range(8, 13)

Change = tuple[int, tuple[int, int], str]  # its kind, the span, and the new text


@dataclass(frozen=True)
class Mutation:
    function: Definition
    kind: int
    edit: Edit

    @property
    def variant(self) -> Variant | None:
        """The function with this change, or None if the change is to a default or a constant."""
        function, document = self.function, self.function.document
        start, end = document.line_start(function.node.lineno), document.span(function.node)[1]
        body = document.span(function.node.body[0])[0]
        if not body <= self.edit.start < document.line_start(last_line(function.node) + 1):
            return None
        end = max(end, self.edit.end)
        head, tail = document.text[start : self.edit.start], document.text[self.edit.end : end]
        holder = f"class {function.owners[-1].name}:\n" if function.owners else "if 1:\n"
        added = self.edit.text
        if function.owners and "super()" in added and "super" not in head + tail:
            # New code cannot give a loaded function the hidden variable that `super()` reads.
            receiver = next((n.arg for n in ast.walk(function.node) if type(n) is ast.arg), "")
            spelt_out = f"__import__('builtins').super({function.owners[-1].name}, {receiver})"
            added = added.replace("super()", spelt_out)
        source = holder * bool(function.node.col_offset) + head + added + tail + "\n"
        return Variant(function.node.name, function.first_line, source)

    @cached_property
    def tree(self) -> ast.AST:
        changed = self.variant
        return parse_text(changed.source) if changed else self.function.node

    @property
    def change(self) -> FileChange:
        """The change to the file, without the brackets or the `pass` that it can do without."""
        document, edit = self.function.document, self.edit
        plain = FileChange.edit(document, [edit])
        if self.kind == DROPPED:
            first, last = (document.position(each)[0] for each in (edit.start, edit.end))
            span = document.line_start(first), document.line_start(last + 1)
            is_alone = not document.text[span[0] : edit.start].strip()
            neater = FileChange.edit(document, [Edit(*span, "")])
            is_same = is_alone and document.text[edit.end : span[1]].strip()[:1] in ("", "#")
            return neater if is_same and _dump(neater.after.text) else plain
        if edit.text.startswith("("):
            neater = FileChange.edit(document, [Edit(edit.start, edit.end, edit.text[1:-1])])
            return neater if _dump(neater.after.text) == _dump(plain.after.text) else plain
        return plain


class Sites:
    """The places in a function that may be changed: the code on `lines`, or all of it."""

    def __init__(self, function: Definition, lines: Collection[int] | None) -> None:
        self.function, self.nodes = function, list(_code(function.node))
        self.parents = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        inner = [each for each in self.nodes[1:] if isinstance(each, FunctionNode)]
        self.ran = [
            node
            for node in self.nodes[1:]
            if isinstance(node, ast.stmt | ast.expr)
            if lines is None
            or any(n in lines for n in range(self._statement_line(node), last_line(node) + 1))
            or any(each.lineno <= node.lineno <= last_line(each) for each in inner)
        ]

    def mutations(self, changes: Iterable[Change]) -> list[Mutation]:
        document, edits = self.function.document, dict[Edit, int]()
        for kind, (start, end), new in sorted(changes, key=lambda change: change[0]):
            if (new := document.styled(new)) != document.text[start:end]:
                edits.setdefault(Edit(start, end, new), kind)
        return [Mutation(self.function, kind, edit) for edit, kind in edits.items()]

    def _statement_line(self, node: ast.AST) -> int:
        while not isinstance(node, ast.stmt):
            node = self.parents[node]
        return node.lineno


def mutations(function: Definition, lines: Collection[int] | None = None) -> list[Mutation]:
    """Return the changes to the statements on `lines`, and to the defaults and constants."""
    assert isinstance(function.node, FunctionNode)
    mutator = _Mutator(sites := Sites(function, lines))
    outside = [*defaults_of(function.node.args).values(), *(n.value for n in constants(function))]
    changes = [change for node in sites.ran for change in mutator.changes(node)]
    changes += [c for node in outside if isinstance(node, ast.Constant) for c in mutator.near(node)]
    return sites.mutations(changes)


def constants(function: Definition) -> Iterator[ast.Assign | ast.AnnAssign]:
    """Yield the assignments, in the module and in the class, to the names that it reads."""
    used = {getattr(node, "id", None) or getattr(node, "attr", "") for node in _code(function.node)}
    for statement in (*function.module.body, *(n for owner in function.owners for n in owner.body)):
        match statement:
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)) if name in used:
                yield statement


class _Mutator:
    def __init__(self, sites: Sites) -> None:
        function, nodes = sites.function, sites.nodes
        self._document, self._parents = function.document, sites.parents
        stored = (n.id for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Store)
        taken = (each.arg for each in ast.walk(function.node) if isinstance(each, ast.arg))
        self._locals = [
            n for n in dict.fromkeys([*taken, *stored]) if n not in ("self", "cls", "_")
        ]
        self._globals = [n.id for n in nodes if isinstance(n, ast.Name) and n.id.isupper()]
        # Fields are told apart by what they are read from, in the whole class.
        self._fields: dict[str, dict[str, None]] = {}
        for node in (*nodes, *(n for owner in function.owners[-1:] for n in ast.walk(owner))):
            if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
                self._fields.setdefault(node.value.id, {})[node.attr] = None
        self._literals = [each for each in nodes if isinstance(each, ast.Constant)]
        documented = re.findall(r"\b\d+(?:\.\d+)?\b", ast.get_docstring(function.node) or "")
        written = (repr(n.value) for n in self._literals if type(n.value) in (int, float))
        self._numbers = [*dict.fromkeys([*written, *documented])][:_MOST_PEERS]

    def changes(self, node: ast.stmt | ast.expr) -> Iterator[Change]:
        yield from self._operators(node)
        if isinstance(node, ast.expr):
            yield from self._values(node)
            yield from self._structure(node)
        elif not isinstance(node, ast.Raise | ast.Pass | ast.Assert | FunctionNode | ast.Try):
            if not self._document.source(node).startswith("elif"):
                yield DROPPED, self._span(node), "pass"

    def near(self, node: ast.Constant) -> Iterator[Change]:
        value = node.value
        if isinstance(value, bool):
            yield CONSTANT, self._span(node), str(not value)
        elif isinstance(value, int | float):
            is_whole = type(value) is int or value == int(value % 1e9)
            steps = [value + 1, value - 1] if is_whole else []
            steps += [round(value * 10, 9), round(value / 10, 9)] if type(value) is float else []
            yield from ((CONSTANT, self._span(node), f"({step!r})") for step in steps)

    def _operators(self, node: ast.AST) -> Iterator[Change]:
        sides: list[ast.expr] = []
        match node:
            case ast.Compare(left, _, others):
                sides = [left, *others]
            case ast.BinOp(left, _, right) | ast.AugAssign(left, _, right):
                sides = [left, right]
            case ast.Assign(_, ast.Constant(bool() | None)):
                pass  # `done -= True` would clear a flag, but nobody means it
            case ast.Assign([ast.Name() | ast.Attribute() | ast.Subscript() as left], right):
                sides = [left, right]
            case ast.BoolOp(_, values):
                sides = values
            case ast.Break() | ast.Continue():
                others_words = _peers(self._document.source(node), _OPERATORS)
                yield from ((OPERATOR, self._span(node), word) for word in others_words)
        for left, right in pairwise(sides):
            start, end = self._span(left)[1], self._span(right)[0]
            between = self._document.text[start:end]
            if found := re.search(r"[^\s()\\#]+(?: +(?:in|not)\b)?", between):
                span = start + found.start(), start + found.end()
                for word in _peers(found[0], _OPERATORS):
                    if found[0] not in ("==", "!=") or word in ("==", "!="):
                        yield OPERATOR, span, word
                    elif not any(map(string_value, (left, right))):  # Nobody orders mere words.
                        yield LOOSER, span, word

    def _values(self, node: ast.expr) -> Iterator[Change]:
        span, parent = self._span(node), self._parents[node]
        is_called = isinstance(parent, ast.Call) and parent.func is node
        match node:
            case ast.Constant(bool()):
                yield from self.near(node)
            case ast.Constant(int() | float() as number):
                yield from self.near(node)
                others = ["0", "1", "2", repr(-number), *self._numbers]
                yield from (
                    (CONSTANT, span, f"({each})") for each in others if each != repr(number)
                )
            case ast.Constant(str(own)):
                # A separator gets mistaken for a separator, and a word for a word.
                alike = (
                    each
                    for each in self._literals
                    if isinstance(each.value, str) and (len(each.value) < 3) == (len(own) < 3)
                    if len(own) < 3 or (own.isidentifier() and each.value.isidentifier())
                )
                texts = [*map(self._text, alike), *['""', '" "'] * (len(own) < 3)]
                yield from ((CONSTANT, span, t) for t in [*dict.fromkeys(texts)][:_MOST_PEERS])
            case ast.Name(name, ast.Load()):
                is_local = name in (*self._locals, "_")
                group = self._nearest_locals(node) if is_local else self._globals * name.isupper()
                names = _peers(name, _NAMES) if is_called and not group else group
                yield from ((NAME, span, each) for each in [*dict.fromkeys(names)][:_MOST_PEERS])
            case ast.Attribute(holder, name):
                fields = self._fields.get(getattr(holder, "id", ""), ())
                names = [*_peers(name, _NAMES), *fields][: 2 * _MOST_PEERS]
                yield from ((NAME, (span[1] - len(name), span[1]), each) for each in names)
        if self._is_bound(node, parent):
            yield from (
                (BOUND, span, f"({operand(self._document, node)} {sign} 1)") for sign in "+-"
            )

    def _nearest_locals(self, node: ast.expr) -> list[str]:
        """Return the variables, first those that the lines just above use."""
        names = (e for e in self._parents if isinstance(e, ast.Name) and e.lineno <= node.lineno)
        last_lines = {each.id: each.lineno for each in names}
        return sorted(self._locals, key=lambda name: -last_lines.get(name, 0))

    def _is_bound(self, node: ast.expr, parent: ast.AST) -> bool:
        """Whether it is an index or the limit of a range, where one too many is the usual slip."""
        match parent:
            case _ if isinstance(node, ast.Constant | ast.Slice | ast.Tuple | ast.Starred):
                return False
            case ast.Subscript(_, index):
                return node is index
            case ast.Call(ast.Name("range"), arguments):
                return node in arguments
            case ast.Assign() | ast.Compare() if re.match(r"len\(", self._text(node)):
                return isinstance(node, ast.Call)
        return isinstance(parent, ast.Slice)

    def _structure(self, node: ast.expr) -> Iterator[Change]:
        span, parent = self._span(node), self._parents[node]
        parts: list[ast.expr] = []  # Each may stand in for the whole.
        swapped: list[tuple[ast.expr, ast.expr]] = []
        match node:
            case ast.UnaryOp(_, inner):
                parts = [inner]
            case ast.BinOp(left, _, right):
                parts, swapped = [left, right], [(left, right)]
            case ast.BoolOp(_, values):
                for first, second in pairwise(values):
                    (a, b), (c, d) = self._span(first), self._span(second)
                    yield from ((SIMPLER, each, "") for each in ((a, c), (b, d)))
            case ast.IfExp(_, body, orelse):
                parts, swapped = [body, orelse], [(body, orelse)]
            case ast.Call(called, arguments, keywords):
                parts = [*arguments[:1], *([called.value] if type(called) is ast.Attribute else [])]
                swapped = list(combinations(arguments[:4], 2))
                given: list[ast.expr | ast.keyword] = [*arguments, *keywords]
                for kept, dropped in pairwise(given):
                    yield SIMPLER, (self._span(kept)[1], self._span(dropped)[1]), ""
            case ast.Tuple(items):
                swapped = list(combinations(items[:3], 2))
            case ast.Subscript(value, ast.Slice(), ast.Load()):
                parts = [value]
        if isinstance(parent, ast.Expr):  # A statement that calls nothing is better dropped.
            parts = [part for part in parts if isinstance(part, ast.Call)]
        yield from ((SIMPLER, span, f"({self._text(part)})") for part in parts)
        for first, second in swapped:
            (a, b), (c, d), text = self._span(first), self._span(second), self._document.text
            yield ORDER, (a, d), text[c:d] + text[b:c] + text[a:b]
        is_test = node is getattr(parent, "test", None) or node in getattr(parent, "ifs", ())
        if (is_test or isinstance(parent, ast.BoolOp)) and not isinstance(node, ast.UnaryOp):
            if not isinstance(node, ast.Compare):
                yield OPERATOR, span, f"(not {operand(self._document, node)})"
            elif node.ops[1:]:  # A single operator is turned instead.
                yield OPERATOR, span, f"(not {self._text(node)})"

    def _span(self, node: ast.stmt | ast.expr | ast.keyword) -> tuple[int, int]:
        return self._document.span(node)

    def _text(self, node: ast.expr) -> str:
        return self._document.text[slice(*self._span(node))]


def operand(document: Document, node: ast.expr) -> str:
    """Return the code, in brackets if an operator beside it would otherwise bind closer."""
    is_loose = isinstance(node, ast.BoolOp | ast.IfExp | ast.Compare | ast.NamedExpr)
    return f"({document.source(node)})" if is_loose else document.source(node)


def _code(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the node and what is in it, but no docstring, annotation, pattern or error message."""
    yield node
    children = node.body if isinstance(node, FunctionNode) else ast.iter_child_nodes(node)
    for child in () if isinstance(node, ast.Raise) else children:
        is_skipped = is_docstring(child) or child is getattr(node, "annotation", None)
        is_piece = isinstance(node, ast.JoinedStr) and isinstance(child, ast.Constant)
        if not is_skipped and not is_piece and not isinstance(child, ast.pattern):
            yield from _code(child)


def _peers(word: str, groups: tuple[str, ...]) -> list[str]:
    split = (group.split("," if "," in group else " ") for group in groups)
    return [peer for group in split if word in group for peer in group if peer != word]


def _dump(text: str) -> str:
    try:
        return ast.dump(parse_text(text))
    except SyntaxError:
        return ""
