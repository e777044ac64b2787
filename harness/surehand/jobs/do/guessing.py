"""Let a model fill in a refactoring's arguments, where code could not read the request."""

from __future__ import annotations

import json
import re

from surehand.context import Context
from surehand.jobs.do.english.tokens import tokens
from surehand.jobs.do.memory import Memory
from surehand.jobs.do.routing import Route
from surehand.jobs.do.steps.destinations import destination
from surehand.jobs.do.subjects import find
from surehand.model.client import Model, system, user
from surehand.workspace.outcome import Failure

_JOBS = ["rename", "move", "inline", "delete", "none"]
_SCHEMA = {
    "type": "object",
    "properties": {"job": {"enum": _JOBS}, "subject": {"type": "string"}, "to": {"type": "string"}},
    "required": ["job", "subject", "to"],
}
_PROMPT = """Say which refactoring the request asks for, as JSON.
"job" is rename, move, inline, delete, or none for anything else.
"subject" is the existing name or file. "to" is the new name or the file to move to, or "".
Copy names from the request exactly.
Example: "foo is a poor name, bar says more" gives {"job": "rename", "subject": "foo", "to": "bar"}
Example: "baz would be happier in io.py" gives {"job": "move", "subject": "baz", "to": "io.py"}"""


def guess(context: Context, memory: Memory, request: str) -> Route | None:
    """Return a route whose names are all in the request, and whose subject is in the project."""
    try:
        model = Model(context.settings, context.control)
        reply = json.loads(
            model.chat([system(_PROMPT), user(request)], schema=_SCHEMA, max_tokens=80)
        )
        job, subject, to = (str(reply[key]) for key in ("job", "subject", "to"))
    except (Failure, ValueError, KeyError, TypeError):
        return None
    words = set(re.findall(r"[\w./]*\w", request))
    targets = find(memory, tokens(subject)) if subject in words else None
    if not targets or job not in _JOBS[:-1]:
        return None
    if job in ("inline", "delete"):
        return Route(job, {"target": targets[0]})
    if to not in words or to == subject:
        return None
    if job == "rename":
        return Route(job, {"target": targets[0], "newName": to.removesuffix(".py")})
    place = destination(memory, tokens(to), targets)
    return Route(job, {"targets": targets, "to": place}) if place else None
