"""Extract lines or an expression into a function or method, or an expression into a variable."""

from __future__ import annotations

import ast
import keyword
import re
from functools import partial

from surehand.context import Context
from surehand.jobs.extract.function import Extraction
from surehand.jobs.extract.variable import extract_variable
from surehand.refactor.draft import Draft, Plan, offer
from surehand.refactor.source import Source
from surehand.syntax.nodes import first_line, last_line
from surehand.workspace.outcome import Failure, Outcome, Refusal

_NUMBER = r"([1-9]\d{0,8})"
_LINES = re.compile(rf"(.+?):{_NUMBER}(?:-{_NUMBER})?")
_RANGE = re.compile(rf"(.+?):{_NUMBER}:{_NUMBER}-{_NUMBER}:{_NUMBER}")


def run(
    context: Context, target: str, name: str, variable: bool = False, verify: bool = False
) -> Outcome:
    return offer(context, partial(_plan, target, name.strip(), variable), verify)


def _plan(written: str, name: str, variable: bool, context: Context) -> Plan:
    if not name.isidentifier() or keyword.iskeyword(name):
        raise Refusal(f"`{name}` is not a Python name.")
    match = _RANGE.fullmatch(written) or _LINES.fullmatch(written)
    if not match:
        raise Failure(f"`{written}` is not a range. Write PATH:FIRST-LAST or PATH:L:C-L:C.")
    draft = Draft(context)
    source = draft.source(context.snapshot.locate(match[1]))
    document, numbers = source.document, [int(each) for each in match.groups()[1:] if each]
    if match.re is _RANGE:
        start, end = document.offset(*numbers[:2]), document.offset(*numbers[2:])
    else:
        start, end = document.line_start(numbers[0]), document.line_start(numbers[-1] + 1)
    text = document.text[start:end]
    start, end = end - len(text.lstrip()), start + len(text.rstrip())
    if start >= end:
        raise Refusal(f"There is no code at {written}.")
    node = _expression(source, start, end)
    if variable:
        if not node:
            raise Refusal(f"{written} is not one whole expression.")
        return extract_variable(draft, source, node, name)
    if node and not isinstance(source.parent(node), ast.Expr):
        return Extraction(draft, source, [node], name).of_expression(node)
    first, last = document.position(start)[0], document.position(end)[0]
    statements = _statements(source, first, last)
    if (
        not statements
        or start > source.span(statements[0])[0]
        or end < source.span(statements[-1])[1]
    ):
        raise Refusal(f"{written} is neither whole statements of one block nor one expression.")
    return Extraction(draft, source, statements, name).of_lines(first, last)


def _expression(source: Source, start: int, end: int) -> ast.expr | None:
    """Return the expression with this span, which may include brackets around it."""
    text = source.document.text[start:end]
    line = source.document.position(start)[0]
    for node in ast.walk(source.tree):
        if isinstance(node, ast.expr) and line <= node.lineno <= line + text.count("\n"):
            low, high = source.span(node)
            if start <= low and high <= end:
                left, right = text[: low - start], text[high - start :]
                if not left.strip("( \t\r\n") and not right.strip(") \t\r\n"):
                    is_value = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
                    is_part = isinstance(node, ast.Starred | ast.Slice | ast.FormattedValue)
                    is_fixed = any(isinstance(each, ast.pattern) for each in source.around(node))
                    return node if is_value and not is_part and not is_fixed else None
    return None


def _statements(source: Source, first: int, last: int) -> list[ast.stmt]:
    """Return the statements that fill these lines, if they are of one block."""
    inside = (
        node
        for node in ast.walk(source.tree)
        if isinstance(node, ast.stmt) and first <= first_line(node) and last_line(node) <= last
    )
    if not (outermost := next(inside, None)):
        return []
    found = [
        s for s in source.siblings(outermost) if first <= first_line(s) <= last_line(s) <= last
    ]
    rest = source.lines(first, first_line(found[0]) - 1) + source.lines(
        last_line(found[-1]) + 1, last
    )
    is_clean = all(line.strip()[:1] in ("", "#") for line in rest.splitlines())
    is_branch = re.match(r"elif\b", source.text(found[0]))
    shares_line = source.document.line(first_line(found[0])).strip()[:1] != "@" and bool(
        source.document.line(found[0].lineno).encode()[: found[0].col_offset].strip()
    )
    return found if is_clean and not is_branch and not shares_line else []
