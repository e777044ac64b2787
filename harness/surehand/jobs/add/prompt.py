"""What the model is told. On a CPU every prompt token costs time, so it is little."""

from __future__ import annotations

import re

from surehand.jobs.add.drafting import Insertion
from surehand.model.client import Message, system, user
from surehand.model.replies import dedent
from surehand.placement.request import FunctionRequest

_RULES = "You write one short Python function. Reply with the code only: no docstring, no tests."
_PATH_RULE = "Use pathlib (`Path.home() / ...`). Write no separator or `~` into any string."
_ASKING = re.compile(r"^.{0,30}?\b(?:add|write|create|implement|make|need|want|new)\b:? ", re.I)
_LONGEST_NEIGHBOUR = 300


def messages(wanted: FunctionRequest, site: Insertion, usable: str, fault: str) -> list[Message]:
    """The fault comes last, so that the server can reuse what it made of the rest."""
    parts = [usable] if usable else []
    if site.neighbour and len(code := site.document.source(site.neighbour)) < _LONGEST_NEIGHBOUR:
        code = dedent(" " * site.neighbour.col_offset + code) if site.owner else code
        parts.append(
            f"The {'class' if site.owner else 'module'} already has:\n```python\n{code}\n```"
        )
    task = _ASKING.sub("", wanted.text)
    named = f" Name it `{wanted.name}`." if wanted.name and wanted.name not in task else ""
    kind = f"as a method of `{site.owner.name}`, with `self`" if site.owner else "in Python"
    parts.append(f"Write this {kind}: {task}.{named}")
    parts += [_PATH_RULE] if wanted.is_path_helper else []
    if wanted.examples:
        parts.append("It must pass:\n" + "\n".join(f"assert {each}" for each in wanted.examples))
    parts += [f"Take care, the last attempt was wrong: {fault}"] if fault else []
    return [system(_RULES), user("\n\n".join(parts))]
