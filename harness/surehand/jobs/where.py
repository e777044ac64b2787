"""Where: the modules that a new function could go in, best first, each with its reason."""

from __future__ import annotations

from surehand.context import Context
from surehand.placement.places import Place, places, stands_out
from surehand.placement.request import FunctionRequest, asks_for_ci
from surehand.workspace.outcome import Choice, Outcome


def run(context: Context, request: str) -> Outcome:
    if asks_for_ci(request):
        found = [Place(".github/workflows/tests.yml", "CI is a workflow, not a function")]
    else:
        found = places(context.snapshot, FunctionRequest.read(request))
    verdict = "is the best place" if stands_out(found) else "leads, but not clearly"
    return Outcome(
        "answered",
        f"{found[0].path} {verdict}: {found[0].reason}.",
        choices=tuple(Choice(place.path, place.reason, {}) for place in found),
    )
