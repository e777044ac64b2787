"""Keep a file tidy: the blank lines around what is removed, and the width of what is written."""

from __future__ import annotations

import ast
import re
import subprocess
from collections.abc import Iterable, Iterator

from surehand.refactor.source import DefinitionNode, Source
from surehand.syntax.nodes import first_line, last_line
from surehand.syntax.parsing import parse_text
from surehand.testgen.testfile.formatting import formatted
from surehand.workspace.document import Document
from surehand.workspace.edits import Edit, FileChange
from surehand.workspace.outcome import Refusal
from surehand.workspace.snapshot import Snapshot

_NARROWEST = 79  # no common style wraps a shorter line


def removals(source: Source, statements: Iterable[ast.stmt]) -> Iterator[Edit]:
    """Yield the edits that take statements out. A definition takes its comments with it."""
    document, gone = source.document, dict.fromkeys(statements)
    runs: list[list[int]] = []
    for statement in sorted(gone, key=source.span):
        block = source.siblings(statement)
        empties = block is not source.tree.body and all(each in gone for each in block)
        is_stand_in = empties and statement is block[0]
        start, end = source.span(statement)
        if not source.stands_alone(statement):
            rest = re.compile(r"[ \t]*;[ \t]*(?=[^\s#])").match(document.text, end)
            yield (
                Edit(start, rest.end(), "")
                if rest and not is_stand_in
                else Edit(start, end, "pass")
            )
            continue
        first, last = first_line(statement), last_line(statement)
        is_import = isinstance(statement, ast.Import | ast.ImportFrom)
        if isinstance(statement, DefinitionNode) or not (
            is_import or source.is_deferred(statement)
        ):
            first, last = source.extent(statement)
        if is_stand_in:
            text = document.styled(f"{source.margin(statement)}pass\n")
            yield Edit(document.line_start(first), document.line_start(last + 1), text)
        elif runs and not source.lines(runs[-1][1] + 1, first - 1).strip():
            runs[-1][1] = last
        else:
            runs.append([first, last])
    for first, last in runs:
        yield _with_blank_lines(document, first, last)


def _with_blank_lines(document: Document, first: int, last: int) -> Edit:
    """Of the gaps above and below the lines, the wider stays. None stays at the head of a block."""
    above, below, count = first, last, len(document.line_starts)
    while above > 1 and not document.line(above - 1).strip():
        above -= 1
    while below < count and not document.line(below + 1).strip():
        below += 1
    if below >= count or above == 1 or document.line(above - 1).rstrip().endswith(":"):
        first, last = above, below
    elif first - above < below - last:
        first = above
    else:
        last = below
    return Edit(document.line_start(first), document.line_start(last + 1), "")


def without_items(source: Source, parent: ast.AST, gone: list[ast.AST]) -> Iterator[Edit]:
    """Yield the edits that take items out of a list or an import, with any line that they fill."""
    document, items = source.document, vars(parent).get("names") or vars(parent)["elts"]
    kept, (first, last) = [each for each in items if each not in gone], source.span(parent)
    if not kept or (isinstance(parent, ast.Tuple) and len(kept) == 1):
        text = "".join(f"{source.text(each)}," for each in kept)
        yield Edit(first, last, f"[{text}]" if isinstance(parent, ast.List) else f"({text})")
        return
    end = source.span(kept[-1])[1]
    for item, following in zip(items, [*items[1:], None], strict=True):
        if item in kept:
            continue
        start, stop = source.span(item)
        alone = rf"\s*{re.escape(source.text(item))}\s*,?\s*(#.*)?"
        if re.fullmatch(alone, document.line(item.lineno)) and stop < last:
            start, stop = document.line_start(item.lineno), document.line_start(item.lineno + 1)
        elif start > end:
            start = end
        elif following:
            stop = source.span(following)[0]
        yield Edit(start, stop, "")
        end = max(end, stop)


def wrapped(document: Document, known: set[str], snapshot: Snapshot) -> Document:
    """Format the statements that have a new line which is too long for the project."""
    long = [
        number
        for number in range(1, len(document.line_starts) + 1)
        if len(line := document.line(number)) > _NARROWEST and line.strip() not in known
    ]
    try:
        source = Source(document) if long else None
    except Refusal:
        return document  # the gate says what is wrong
    edits = []
    for node in ast.walk(source.tree) if source else ():
        if source and isinstance(node, ast.stmt) and not isinstance(node, ast.Match):
            body = getattr(node, "body", None)
            last = first_line(body[0]) - 1 if body else last_line(node)
            while body and document.line(last).strip()[:1] in ("", "#") and last > node.lineno:
                last -= 1
            # A statement whose longest line is an old one was not formatted before either.
            numbers = range(node.lineno, last + 1)
            longest = max(numbers, key=lambda each: len(document.line(each)), default=0)
            if longest in long and source.stands_alone(node):
                edits += _formatted(source, node, last, snapshot)
    return FileChange.edit(document, edits).after


def _formatted(source: Source, node: ast.stmt, last: int, snapshot: Snapshot) -> list[Edit]:
    """The statement, or its head, is formatted alone, under as many blocks as it stands in."""
    document, margin = source.document, source.margin(node)
    depth, old = len(margin) // len(document.indent), source.lines(node.lineno, last)
    if margin != document.indent * depth or re.search(r"'''|\"\"\"|# *(noqa|type:|fmt:)", old):
        return []
    head = "".join(f"{document.indent * level}if _:\n" for level in range(depth))
    head += f"{margin}if _:\n{margin}{document.indent}pass\n" * old.lstrip().startswith("elif")
    tail = f"{margin}{document.indent}pass\n" * hasattr(node, "body")
    code = head + "\n".join(old.splitlines()) + "\n" + tail
    try:
        new = formatted(code, snapshot, document)
        is_same = ast.dump(parse_text(new)) == ast.dump(parse_text(code))
    except (subprocess.CalledProcessError, SyntaxError):
        return []
    if not (is_same and new.startswith(head) and new.endswith(tail)):
        return []
    new = new[len(head) : len(new) - len(tail)]
    if max(map(len, new.splitlines())) >= max(map(len, old.splitlines())) - 2:
        return []
    start = document.line_start(node.lineno)
    return [Edit(start, start + len(old), document.styled(new))]
