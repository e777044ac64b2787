"""A rewritten function as separate hunks, so that those which the test does not need can go.

Comments stay, and so do lines that the model only laid out differently.
"""

from __future__ import annotations

import ast
import copy
import difflib
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from surehand.model.errors import BadReply
from surehand.model.replies import WrittenFunction, dedent, reindent
from surehand.syntax.imports import Import, add_import, imports_in
from surehand.syntax.nodes import FunctionNode, defaults_of, last_line, parameters_of
from surehand.syntax.parsing import parse_text
from surehand.syntax.targets import Definition
from surehand.syntax.unparsing import unparse
from surehand.workspace.edits import Edit, FileChange


@dataclass(frozen=True)
class Hunk:
    removed: tuple[int, ...]  # line numbers
    at: int  # the line before which `added` goes
    added: tuple[str, ...]


@dataclass(frozen=True)
class Patch:
    function: Definition
    hunks: tuple[Hunk, ...]
    imports: tuple[Import, ...]

    @classmethod
    def of(
        cls, function: Definition, written: WrittenFunction, *, may_add_parameters: bool = False
    ) -> Patch:
        """The author's decorators, annotations, docstring and comments stay. Raises BadReply."""
        document, old = function.document, function.node
        margin = document.line(old.lineno)[: old.col_offset]
        unit = document.line(old.body[0].lineno)[old.col_offset : old.body[0].col_offset]
        source = reindent(written.source, document.indent if unit.strip() else unit, margin)
        try:
            new = parse_text(f"if 1:\n{source}" if margin else f"\n{source}").body[0]
        except SyntaxError as error:
            raise BadReply(f"The reply does not parse: {error.msg}.") from error
        new = new.body[0] if isinstance(new, ast.If) else new
        assert isinstance(old, FunctionNode) and isinstance(new, FunctionNode)
        kept = [n for n in _names(new) if n in _names(old) or n not in defaults_of(new.args)]
        if _names(old) != (kept if may_add_parameters else _names(new)) or type(old) is not type(
            new
        ):
            raise BadReply("The reply changes the function's parameters.")

        before = dict(enumerate(map(document.line, range(1, last_line(old) + 1)), 1))
        after = dict(enumerate(source.split("\n"), 2))
        if any(each.body[0].lineno == each.lineno for each in (old, new)):
            parts = [(_all_of(old), _all_of(new))]
        else:
            parts = [(_body(old), _body(new))]
        hunks = [hunk for lines, others in parts for hunk in _hunks(before, lines, after, others)]
        if _defaults(old) != _defaults(new) and parts[0][0] != _all_of(old):
            hunks.insert(0, _new_header(function, new, before))
        imports = [each for node in written.imports for each in imports_in(node)]
        return cls(function, tuple(hunks), tuple(credible(imports, function.module)))

    @property
    def change(self) -> FileChange:
        document, edits = self.function.document, []
        for hunk in self.hunks:
            start = document.line_start(hunk.at)
            text = "".join(line + document.newline for line in hunk.added)
            if start == len(document.text) and not document.text.endswith(("\n", "\r")):
                text = document.newline + text
            edits.append(Edit(start, start, text))
            edits += [
                Edit(document.line_start(line), document.line_start(line + 1), "")
                for line in hunk.removed
            ]
        added = " ".join(line for hunk in self.hunks for line in hunk.added)
        for wanted in self.imports:
            if wanted.binds in added:
                edits += add_import(document, self.function.module, wanted)
        text = FileChange.edit(document, edits).after.text
        if not document.text.endswith(("\n", "\r")):
            text = text.rstrip("\r\n")
        return FileChange.rewrite(document, text)

    def without(self, hunk: Hunk) -> Patch:
        return replace(self, hunks=tuple(each for each in self.hunks if each != hunk))

    def optional_hunks(self) -> list[Hunk]:
        """All but those that move a line: half of a swap would be a new bug."""
        line = self.function.document.line
        removed = {each: {line(n).strip() for n in each.removed} for each in self.hunks}
        added = {each: set(map(str.strip, each.added)) for each in self.hunks}
        return [
            hunk
            for hunk in self.hunks
            if not any(
                removed[hunk] & added[other] or added[hunk] & removed[other]
                for other in self.hunks
                if other != hunk
            )
        ]


def _hunks(
    before: dict[int, str], old_lines: range, after: dict[int, str], new_lines: range
) -> Iterator[Hunk]:
    numbers = [number for number in old_lines if _is_code(before[number])]
    new = [after[number].rstrip() for number in new_lines if _is_code(after[number])]
    old_keys = [_essence(before[number]) for number in numbers]
    matcher = difflib.SequenceMatcher(None, old_keys, list(map(_essence, new)), autojunk=False)
    for tag, i1, i2, j1, j2 in matcher.get_opcodes():
        if tag != "equal":
            at = numbers[i1] if i1 < i2 else numbers[i1 - 1] + 1 if i1 else old_lines.start
            yield Hunk(tuple(numbers[i1:i2]), at, tuple(new[j1:j2]))


def _new_header(function: Definition, new: FunctionNode, before: dict[int, str]) -> Hunk:
    """Take the reply's parameters and defaults, and keep the author's annotations."""
    old, header = function.node, copy.deepcopy(new)
    assert isinstance(old, FunctionNode)
    hints = {each.arg: each.annotation for each in parameters_of(old.args)}
    for each in parameters_of(header.args):
        each.annotation = hints.get(each.arg, each.annotation)
    header.returns, header.decorator_list, header.body = old.returns, [], [ast.Pass()]
    line = unparse(header).rpartition("\n")[0]
    for each in (each for each in parameters_of(header.args) if each.annotation):
        line = line.replace(f"{unparse(each)}=", f"{unparse(each)} = ", 1)
    lines = tuple(number for number in _header(old) if _is_code(before[number]))
    return Hunk(lines, old.lineno, (before[old.lineno][: old.col_offset] + line,))


def _is_code(line: str) -> bool:
    return line.strip()[:1] not in ("", "#")


def _essence(line: str) -> tuple[int, str]:
    """The same for two lines that differ only in quotes, spacing or a comment."""
    depth = len(line) - len(line.lstrip())
    for statement in (line.strip(), f"{line.strip()}\n pass"):
        try:
            return depth, ast.dump(parse_text(statement))
        except SyntaxError:
            continue
    return depth, line.strip()


def _all_of(function: FunctionNode) -> range:
    return range(function.lineno, last_line(function) + 1)


def _header(function: FunctionNode) -> range:
    return range(function.lineno, function.body[0].lineno)


def _body(function: FunctionNode) -> range:
    first = function.body[0]
    start = first.lineno if ast.get_docstring(function) is None else last_line(first) + 1
    return range(start, last_line(function) + 1)


def _names(function: FunctionNode) -> list[str]:
    return [each.arg for each in parameters_of(function.args)]


def _defaults(function: FunctionNode) -> dict[str, str]:
    return {name: ast.dump(value) for name, value in defaults_of(function.args).items()}


def credible(imports: Iterable[Import], module: ast.Module) -> Iterator[Import]:
    """Keep imports from the standard library, and from libraries that the module uses already.

    A model guesses at other packages. A name of the project's own is imported by `mending`.
    """
    present = {each for node in ast.walk(module) for each in imports_in(node)}
    known = {each.module.partition(".")[0] for each in present} | sys.stdlib_module_names
    bound = {each.binds for node in module.body for each in imports_in(node)}
    bound |= {getattr(node, "name", "") for node in module.body}
    return (i for i in imports if i.module.partition(".")[0] in known and i.binds not in bound)


def source_of(function: Definition) -> str:
    """Return the definition as it is written, with its decorators, from column 0."""
    lines = range(function.first_line, last_line(function.node) + 1)
    return dedent("\n".join(map(function.document.line, lines)))
