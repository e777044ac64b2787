"""Parse the syntax of Python 3.12 to 3.14 on an older Python.

Each new construct is replaced by old syntax that takes up the same columns, and `ast` parses the
result. The constructs are then built as nodes and grafted in. So the tree is the one that Python
3.14 gives, and any other mistake in the file gets Python's own message.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import Any, TypeVar

from surehand.syntax import newer_nodes as new
from surehand.syntax.scanner import Construct, Field, Part, ScanError, String, constructs, find
from surehand.workspace.document import LINE_END, Document

_Node = TypeVar("_Node", bound=ast.AST)
_Place = tuple[int, int]  # a line, and a column in UTF-8 bytes

_SPACE = r"(?:\s|\\\n|#.*+)*+"
_COMMENT = re.compile(r"#[^\n'\"]*(?=\n)")
_BLANK = re.compile(_SPACE)
_PARAMETER = re.compile(rf"{_SPACE}(?P<whole>(?P<stars>\**){_SPACE}(?P<name>[^\s:=,#\]]+)){_SPACE}")
_PARAMETER_KINDS = {"": new.TypeVar, "*": new.TypeVarTuple, "**": new.ParamSpec}
_PLACES = (("lineno", "col_offset"), ("end_lineno", "end_col_offset"))


class Lowering:
    """Both methods raise SyntaxError."""

    def __init__(self, text: str) -> None:
        self._text = LINE_END.sub("\n", text)
        self._document = Document("", self._text)
        try:
            self.constructs = list(constructs(self._text))
        except ScanError as error:
            raise self._error(error.message, error.offset) from None

    def older_text(self) -> str:
        pieces, done = [], 0
        for each in self.constructs:
            lines = self._text[each.start : each.end].split("\n")
            blanks = [" " * len(line.encode()) for line in lines]
            if each.kind == "alias":
                stand_in = "_ = "
            elif each.kind == "parameters":
                stand_in = "\\\n".join(blanks)
            else:
                stand_in = "{" + "\n".join(blanks)[1:].removesuffix(" ") + "}"
            pieces += [self._text[done : each.start], stand_in]
            done = each.end
        return "".join(pieces) + self._text[done:]

    def tree(self) -> ast.Module:
        tree = ast.parse(self.older_text())
        waiting = {(each.kind, self._anchor(each)): each for each in self.constructs}
        for parent in reversed(list(ast.walk(tree)) if waiting else ()):
            for name, value in ast.iter_fields(parent):
                if isinstance(value, list):
                    value[:] = [self._graft(each, waiting) for each in value]
                elif isinstance(value, ast.Dict):
                    setattr(parent, name, self._graft(value, waiting))
        for misplaced in waiting.values():
            raise self._error("invalid syntax", misplaced.start)
        return tree

    def _anchor(self, construct: Construct) -> _Place:
        """Return where the node that stands in for a construct, or that owns it, starts."""
        if construct.kind != "parameters":
            return self._place(construct.start)
        before = self._text[max(construct.owner - 80, 0) : construct.owner]
        is_async = re.search(r"\basync[ \t]+\Z", before)
        return self._place(construct.owner - (len(is_async[0]) if is_async else 0))

    def _graft(self, node: Any, waiting: dict[tuple[Any, _Place], Construct]) -> Any:
        if isinstance(node, ast.Dict) and not node.keys:
            place = node.lineno, node.col_offset
            if found := waiting.pop(("strings", place), None):
                return self._string(found)
            if found := waiting.pop(("exceptions", place), None):
                return self._expression(found.start, found.end)
        elif isinstance(node, ast.Assign | ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            place = node.lineno, node.col_offset
            if isinstance(node, ast.Assign):
                if len(node.targets) != 2 or not waiting.pop(("alias", place), None):
                    return node
                self._require_one_value(node.value)
                node = ast.copy_location(new.TypeAlias(node.targets[1], [], node.value), node)
            if found := waiting.pop(("parameters", place), None):
                new.set_field(node, "type_params", list(self._parameters(found)))
        return node

    def _require_one_value(self, value: ast.expr) -> None:
        start = self._document.span(value)[0]
        is_bare = isinstance(value, ast.Tuple) and self._text[start] != "("
        if is_bare or isinstance(value, ast.Starred):
            raise self._error("invalid syntax", start)

    def _parameters(self, construct: Construct) -> Iterator[ast.AST]:
        for index, (start, end) in enumerate(construct.items):
            head = _PARAMETER.match(self._text, start, end)
            if not head and index and end + 1 == construct.end:
                if _BLANK.fullmatch(self._text, start, end):
                    return  # a comma after the last
            kind = _PARAMETER_KINDS.get(head["stars"]) if head else None
            if (
                not head
                or not kind
                or not isinstance(self._expression(*head.span("name")), ast.Name)
            ):
                raise self._error("invalid type parameter", start)
            node, at, last = kind(name=head["name"]), head.end(), head.end("name")
            equals = min(find(self._text, at, "="), end)
            if kind is new.TypeVar:
                node.bound = None
                if self._text[at] == ":":
                    node.bound, at, last = self._expression(at + 1, equals), equals, equals
            if at != equals:
                raise self._error("invalid type parameter", at)
            may_unpack = kind is new.TypeVarTuple
            default = self._expression(at + 1, end, may_unpack=may_unpack) if at < end else None
            new.set_field(node, "default_value", default)
            last = len(self._text[: end if default else last].rstrip())
            yield self._located(node, head.start("whole"), last)

    def _string(self, construct: Construct) -> ast.expr:
        strings = construct.strings
        is_template = "t" in strings[0].prefix
        if any("b" in each.prefix or ("t" in each.prefix) != is_template for each in strings):
            raise self._error("cannot mix these kinds of string literal", construct.start)
        values: list[ast.expr] = []
        for each in strings:
            if each.has_fields:
                values += self._values(each, each.parts, is_template)
            else:
                values.append(self._expression(each.start, each.end))
        node = (new.TemplateStr if is_template else ast.JoinedStr)(_merged(values))
        vars(node)["is_placed"] = True
        return self._located(node, construct.start, construct.end)

    def _values(self, string: String, parts: list[Part], is_template: bool) -> Iterator[ast.expr]:
        for part in parts:
            if not isinstance(part, Field):
                yield self._located(ast.Constant(self._literal(string, *part), None), *part)
                continue
            if part.echo_end:
                echoed = _COMMENT.sub("", self._text[part.start + 1 : part.echo_end])
                echo = ast.Constant(echoed, None)
                yield self._located(echo, part.start + 1, part.echo_end)
            value, spec = self._expression(part.start + 1, part.value_end), None
            if part.spec is not None:
                spec = ast.JoinedStr(_merged(list(self._values(string, part.spec, False))))
                self._located(spec, part.spec_start, part.end - 1)
            letter = part.conversion or ("r" if part.echo_end and spec is None else "")
            written = [self._text[part.start + 1 : part.value_end]] if is_template else []
            kind: Any = new.Interpolation if is_template else ast.FormattedValue
            node = kind(value, *written, ord(letter) if letter else -1, spec)
            yield self._located(node, part.start, part.end)

    def _literal(self, string: String, start: int, end: int) -> str:
        text = self._text[start:end].replace("{{", "{").replace("}}", "}")
        if "r" in string.prefix or "\\" not in text:
            return text
        try:  # the space keeps a last quote or backslash apart from the closing quotes
            quotes = string.quote[0] * 3
            return str(ast.literal_eval(f"{quotes}{text} {quotes}"))[:-1]
        except SyntaxError as error:
            raise self._error(error.msg, start) from None

    def _expression(self, start: int, end: int, *, may_unpack: bool = False) -> ast.expr:
        """Parse part of the text, which may run over lines and hold new syntax itself."""
        source = self._text[start:end]
        # As a subscript, a tuple needs no brackets of its own, and so keeps its true span.
        is_bare = not re.match(r"\s*yield\b", source) and not re.search(r"\bfor\b", source)
        try:
            match Lowering(f"_[{source}\n]" if is_bare else f"_,({source}\n)").tree().body:
                case [ast.Expr(ast.Subscript(ast.Name(), found) | ast.Tuple([_, found]))]:
                    match found:
                        case ast.Tuple([ast.Starred() as alone]) if source.rstrip()[-1] != ",":
                            found = alone
                    is_whole = may_unpack or not isinstance(found, ast.Starred)
                    if is_whole and not isinstance(found, ast.Slice):
                        return self._moved(found, start, 2 if is_bare else 3)
        except SyntaxError as error:
            raise self._error(error.msg, start) from None
        raise self._error("invalid syntax", start)

    def _moved(self, tree: ast.expr, start: int, lead: int) -> ast.expr:
        line, column = self._place(start)
        for place in map(vars, ast.walk(tree)):
            for row, byte in _PLACES if "lineno" in place else ():
                place[byte] += column - lead if place[row] == 1 else 0
                place[row] += line - 1
        return tree

    def _place(self, offset: int) -> _Place:
        line, column = self._document.position(offset)
        return line, len(self._text[offset - column + 1 : offset].encode())

    def _located(self, node: _Node, start: int, end: int) -> _Node:
        for keys, offset in zip(_PLACES, (start, end), strict=True):
            vars(node).update(zip(keys, self._place(offset), strict=True))
        return node

    def _error(self, message: str, offset: int) -> SyntaxError:
        return SyntaxError(message, ("", *self._document.position(offset), ""))


def _merged(values: list[ast.expr]) -> list[ast.expr]:
    """Python joins adjacent pieces of literal text, and drops empty ones."""
    merged: list[Any] = []
    for value in values:
        if not isinstance(value, ast.Constant):
            merged.append(value)
        elif merged and isinstance(merged[-1], ast.Constant) and value.value:
            merged[-1].value = f"{merged[-1].value!s}{value.value!s}"
            merged[-1].end_lineno, merged[-1].end_col_offset = (
                value.end_lineno,
                value.end_col_offset,
            )
        elif value.value:
            merged.append(value)
    return merged
