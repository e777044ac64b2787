"""A lead for a model that is stuck: one operator that, swapped, makes the failing test pass."""

from __future__ import annotations

import ast
import time
from collections.abc import Iterator
from itertools import islice

from surehand.context import Context
from surehand.jobs.repair.proof import Proof
from surehand.runner.scratch import Scratch
from surehand.syntax.targets import Definition
from surehand.workspace.edits import Edit, FileChange

_SWAPS = {
    "<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "==", "and": "or", "or": "and",
    "+": "-", "-": "+", "/": "//", "//": "/",
}  # fmt: skip
_MOST_TRIED = 12


def lead(
    context: Context, proof: Proof, function: Definition, deadline: float
) -> tuple[str, str] | None:
    """A line before and after. If several swaps pass, the test is too weak to tell."""
    document, lines = function.document, []
    with Scratch(context.snapshot, context.settings, context.control) as scratch:
        for swap in islice(_swaps(function), _MOST_TRIED):
            if time.monotonic() > deadline:
                return None
            after = FileChange.edit(document, [swap]).after
            scratch.write([after])
            if not proof.fault(scratch):
                line, _ = document.position(swap.start)
                lines.append((document.line(line).strip(), after.line(line).strip()))
    return lines[0] if len(lines) == 1 else None


def _swaps(function: Definition) -> Iterator[Edit]:
    document = function.document
    for node in (each for statement in function.node.body for each in ast.walk(statement)):
        match node:
            case (
                ast.Compare(left, _, [right])
                | ast.BinOp(left, _, right)
                | ast.BoolOp(_, [left, right])
            ):
                start, end = document.span(left)[1], document.span(right)[0]
                between = document.text[start:end]
                if (operator := between.strip("() \t\r\n")) in _SWAPS:
                    yield Edit(start, end, between.replace(operator, _SWAPS[operator]))
