"""What the model is told. On a CPU every prompt token costs time, so it is little."""

from __future__ import annotations

import ast
import re

from surehand.model.client import Message, system, user
from surehand.placement.request import FunctionRequest
from surehand.syntax.nodes import FunctionNode
from surehand.workspace.document import Document

_RULES = "You write one short Python function. Reply with the code only: no docstring, no tests."
_PATH_RULE = "Use pathlib (`Path.home() / ...`). Write no separator or `~` into any string."
_ASKING = re.compile(r"^.{0,30}?\b(?:add|write|create|implement|make|need|want|new)\b:? ", re.I)
_LONGEST_NEIGHBOUR = 300


def messages(
    wanted: FunctionRequest, document: Document, neighbour: ast.stmt | None, fault: str
) -> list[Message]:
    """The fault comes last, so that the server can reuse what it made of the rest."""
    parts = []
    if (
        isinstance(neighbour, FunctionNode)
        and len(code := document.source(neighbour)) < _LONGEST_NEIGHBOUR
    ):
        parts.append(f"The module already has:\n```python\n{code}\n```")
    task = _ASKING.sub("", wanted.text)
    named = f" Name it `{wanted.name}`." if wanted.name and wanted.name not in task else ""
    parts.append(f"Write this in Python: {task}.{named}")
    parts += [_PATH_RULE] if wanted.is_path_helper else []
    if wanted.examples:
        parts.append("It must pass:\n" + "\n".join(f"assert {each}" for each in wanted.examples))
    parts += [f"Take care, the last attempt was wrong: {fault}"] if fault else []
    return [system(_RULES), user("\n\n".join(parts))]
