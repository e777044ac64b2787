"""Let a model fill in a refactoring's arguments, where code could not read the request."""

from __future__ import annotations

import json

from surehand.context import Context
from surehand.jobs.do.ranking import Ranker, learnt
from surehand.jobs.do.routing import Route
from surehand.jobs.do.sequence import steps_of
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


def guess(context: Context, ranker: Ranker, request: str) -> Route | None:
    """Return a route whose names are all in the request, and whose subject is in the project."""
    try:
        model = Model(context.settings, context.control)
        reply = json.loads(
            model.chat([system(_PROMPT), user(request)], schema=_SCHEMA, max_tokens=80)
        )
        job, subject, to = (str(reply[key]) for key in ("job", "subject", "to"))
    except (Failure, ValueError, KeyError, TypeError):
        return None
    words, scores = ranker.request.words, ranker.scores(learnt().weights)
    for (act,) in (each.acts for each in scores.values()):
        is_given = not act.has_argument or words[act.at].text == to
        if act.verb == job and words[act.subject.at].text == subject and is_given:
            return steps_of(ranker.request, [act])[0][1]
    return None
