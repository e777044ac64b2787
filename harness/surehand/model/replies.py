"""Take what was asked for out of a reply, and leave the chatter. Nothing here runs code."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from surehand.model.errors import BadReply
from surehand.syntax.parsing import parse_text
from surehand.syntax.unparsing import unparse

_Def = ast.FunctionDef | ast.AsyncFunctionDef
_THINKING = re.compile(r"\A\s*<(think|thinking)>.*?(?:</\1>\s*?(?:\n+|(?=\S))|\Z)", re.DOTALL)
# A docstring is matched too, so that the Markdown in it is passed over.
_FENCE = re.compile(r"(\"{3}|'{3})(?s:.*?)\1|^[ \t]*```.*$", re.MULTILINE)
_STATEMENT = re.compile(r"[ \t]*(?:(?:async )?def |class |import |from |@|\w+(?::.+)? = )")
_MOST_LINES = 400  # finding the code in prose takes a parse for each line


@dataclass(frozen=True)
class WrittenFunction:
    """A function, with only those other parts of the reply that it uses. Lines end in `\\n`."""

    name: str
    source: str  # starts in column 0, and has its decorators and a final newline
    imports: tuple[ast.Import | ast.ImportFrom, ...]  # one name each
    helpers: tuple[str, ...]  # functions, classes and constants, in the reply's order


def without_thinking(reply: str) -> str:
    return _THINKING.sub("", reply)


def extract_function(reply: str, name: str | None = None) -> WrittenFunction:
    """The function `name`, or with no name, the first one that no other calls.

    Prose, fences, example calls and tests are dropped. Raises BadReply if there is none.
    """
    statements = [each for block in _blocks(_tidy(reply)) for each in _statements(block)]
    functions = [(node, text) for node, text in statements if isinstance(node, _Def)]
    if name:
        classes = [text for node, text in statements if isinstance(node, ast.ClassDef)]
        functions += [each for text in classes for each in _methods(text)]
        functions = [(node, text) for node, text in functions if node.name == name]
        # A reply often quotes the old function before it gives the new one.
        functions.reverse()
    else:
        functions = [f for f in functions if not re.fullmatch(r"test_.*|main", f[0].name)]
        called = {word for node, _ in functions for word in _reads(node) - {node.name}}
        functions.sort(key=lambda function: function[0].name in called)
    if not functions:
        wanted = f"function `{name}`" if name else "function"
        raise BadReply(f"The model's reply holds no {wanted} that parses.")
    function, source = functions[0]
    return WrittenFunction(function.name, source, *_needs(function, statements))


def reindent(source: str, unit: str, margin: str = "") -> str:
    """`source` with `unit` for each level, behind `margin`. Only docstrings move among strings."""
    tree = _parse(source)
    frozen = _inside_strings(tree) if tree else set()
    first = re.search(r":[ \t]*(?:#.*)?\n+([ \t]+)\S", source)
    old = first[1] if first else unit
    levels = re.compile(f"(?:{old})*")

    def moved(number: int, line: str) -> str:
        if number in frozen or not line.strip():
            return line
        width = match.end() if (match := levels.match(line)) else 0
        return margin + unit * (width // len(old)) + line[width:]

    return "\n".join(moved(*each) for each in enumerate(source.split("\n"), 1))


def dedent(source: str) -> str:
    """An indented definition, moved to column 0 without a change to the strings in it."""
    margin = source[: len(source) - len(source.lstrip(" \t"))]
    tree = _parse(f"if 1:\n{source}") if margin else None
    frozen = _inside_strings(tree) if tree else set()
    lines = enumerate(source.split("\n"), 2)
    return "\n".join(line if n in frozen else line.removeprefix(margin) for n, line in lines)


def _tidy(reply: str) -> str:
    return "\n".join(re.split(r"\r\n?|\n", without_thinking(reply))[:_MOST_LINES])


def _parse(text: str) -> ast.Module | None:
    try:
        return parse_text(text)
    except SyntaxError:
        return None


def _blocks(reply: str) -> list[str]:
    fences = [each for each in _FENCE.finditer(reply) if not each[1]]
    starts, ends = [0, *(f.end() for f in fences)], [*(f.start() for f in fences), len(reply)]
    return [reply[start:end] for start, end in zip(starts, ends, strict=True)]


def _statements(block: str) -> Iterator[tuple[ast.stmt, str]]:
    """Each outermost statement that parses whole, wherever it stands among prose."""
    lines, start = block.split("\n"), 0
    depths = [len(line) - len(line.lstrip()) for line in lines]
    while start < len(lines):
        if not _STATEMENT.match(lines[start]):
            start += 1
            continue
        # A statement cannot end inside its own body, so a broken one is never half taken.
        ends = [
            end
            for end in range(start + 1, len(lines))
            if lines[end].strip()[:1] not in ("", "#") and depths[end] <= depths[start]
        ] + [len(lines)]
        for end in ends:
            text = dedent("\n".join(lines[start:end]))
            if (tree := _parse(text)) and tree.body:
                yield from ((node, _lines_of(node, text)) for node in tree.body)
                start = end
                break
        else:
            start = ends[0]


def _lines_of(node: ast.stmt, text: str) -> str:
    first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
    return "\n".join(text.split("\n")[first - 1 : node.end_lineno]) + "\n"


def _methods(class_source: str) -> Iterator[tuple[_Def, str]]:
    tree = _parse(class_source)
    for node in ast.iter_child_nodes(tree.body[0]) if tree else ():
        if isinstance(node, _Def):
            yield node, dedent(_lines_of(node, class_source))


def _inside_strings(tree: ast.AST) -> set[int]:
    """The lines that start inside a string whose value matters."""
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    return {
        line
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant | ast.JoinedStr) and node not in docstrings
        for line in range(node.lineno + 1, (node.end_lineno or 0) + 1)
    }


def _reads(node: ast.AST) -> set[str]:
    """The names that a statement takes from around it."""
    names = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
    own = {each.id for each in names if isinstance(each.ctx, ast.Store)}
    own |= {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}
    return {each.id for each in names} - own


def _binds(node: ast.stmt) -> set[str]:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return {node.name}
        case ast.Assign(targets=[ast.Name(name)]) | ast.AnnAssign(target=ast.Name(name)):
            return {name}
    return set()


def _needs(
    function: _Def, statements: list[tuple[ast.stmt, str]]
) -> tuple[tuple[ast.Import | ast.ImportFrom, ...], tuple[str, ...]]:
    defined = {name: (node, text) for node, text in statements for name in _binds(node)}
    defined.pop(function.name, None)
    needed, pending = set(), _reads(function)
    while pending:
        needed.add(name := pending.pop())
        if name in defined:
            pending |= _reads(defined[name][0]) - needed
    imports: dict[str, ast.Import | ast.ImportFrom] = {}
    for node, _ in statements:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                if (alias.asname or alias.name.partition(".")[0]) in needed - {function.name}:
                    single = (
                        ast.Import([alias])
                        if isinstance(node, ast.Import)
                        else ast.ImportFrom(node.module, [alias], node.level)
                    )
                    imports[unparse(single)] = single
    helpers = (text for name, (_, text) in defined.items() if name in needed)
    return tuple(imports.values()), tuple(helpers)
