"""The summary of a rename: what it changes, and what it leaves."""

from __future__ import annotations

from collections.abc import Sequence

from surehand.jobs.rename.plan import Plan
from surehand.semantic.references.printed import quotes_code
from surehand.semantic.symbols import Doubt, Occurrence
from surehand.workspace.outcome import counted

_LISTED = 8


def summary(plan: Plan) -> str:
    selection, word = plan.selection, plan.selection.word
    places, files = counted(len(selection.occurrences), "place"), counted(len(plan.changes), "file")
    sentences = [f"Rename `{word}` to `{plan.new}`: {places} in {files}."]
    strings = _mentions(plan, "text")
    quotes = [each for each in strings if quotes_code(selection, each)]
    lists: dict[str, Sequence[Occurrence | Doubt]] = {
        "Renamed on evidence, where the type is unknown": [o for o in plan.inferred if o.is_code],
        "Left, as you asked": plan.skipped,
        "Tests that quote a renamed line, and may fail until you update them": quotes,
        f"Prose that still mentions `{word}`": _mentions(plan, "prose", "output"),
        "Strings that still hold it": [each for each in strings if each not in quotes],
    }
    sentences += [f"{title}: {_listed(plan, each)}." for title, each in lists.items() if each]
    return "\n".join(sentences)


def _mentions(plan: Plan, *roles: str) -> list[Occurrence]:
    """Of a local name, only those in its own function."""
    selection = plan.selection
    found = [each for each in selection.others if each.role in roles]
    if selection.is_local:
        blocks = {each.site.block for each in selection.occurrences if each.site}
        return [each for each in found if each.site and each.site.block in blocks]
    return found


def _listed(plan: Plan, places: Sequence[Occurrence | Doubt]) -> str:
    """The files that the rename edits come first, as their mentions are likeliest to be stale."""
    snapshot, changed = plan.selection.model.snapshot, {each.path for each in plan.changes}
    ordered = sorted(places, key=lambda each: (each.path not in changed, each.path, each.start))
    shown = (snapshot.read(each.path).place(each.start) for each in ordered[:_LISTED])
    more = f" and {len(ordered) - _LISTED:,} more" if len(ordered) > _LISTED else ""
    return ", ".join(dict.fromkeys(shown)) + more
