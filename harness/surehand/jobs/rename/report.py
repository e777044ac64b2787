"""The summary of a rename: what it changes, and what it leaves."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence

from surehand.jobs.rename.plan import Plan
from surehand.semantic.references.printed import quotes_code
from surehand.semantic.symbols import Doubt, Occurrence
from surehand.workspace.outcome import Unchecked, counted

_LISTED = 8


def summary(plan: Plan) -> str:
    selection, word = plan.selection, plan.selection.word
    found = sum(len(each.selection.occurrences) for each in plan.renamings)
    places, files = counted(found - len(plan.kept), "place"), counted(len(plan.changes), "file")
    sentences = [f"Rename `{word}` to `{plan.new}`: {places} in {files}."]
    sentences += [
        f"`{e.selection.word}` becomes `{e.new}`."
        for e in plan.renamings[1:]
        if e.selection.occurrences
    ]
    sentences += dict.fromkeys(plan.notes)
    strings = _mentions(plan, "text", "data")
    quotes = [each for each in strings if quotes_code(selection, each)]
    lists: dict[str, Sequence[Occurrence | Doubt]] = {
        "Renamed on evidence, where the type is unknown": plan.on_evidence,
        "Left, as you asked": plan.skipped,
        "The label that an f-string prints changes too": [
            each for each in selection.occurrences if _is_printed(each)
        ],
        "Tests that quote a renamed line, and may fail until you update them": quotes,
        f"Prose that still mentions `{word}`": _mentions(plan, "prose", "output"),
        "Strings that still hold it": [each for each in strings if each not in quotes],
    }
    sentences += [f"{title}: {_listed(plan, each)}." for title, each in lists.items() if each]
    return "\n".join(sentences)


def unproved(plan: Plan) -> Iterator[Unchecked]:
    """Yield the parts of the edit that the proof says nothing about."""
    if inferred := plan.on_evidence:
        yield Unchecked("uses of unknown type", f"Renamed on evidence: {_listed(plan, inferred)}.")
    if plan.skipped:
        yield Unchecked("doubts", f"Left, as you asked: {_listed(plan, plan.skipped)}.")


def _is_printed(occurrence: Occurrence) -> bool:
    """Return whether it stands in a field such as `{total=}`, which prints its own source."""
    site = occurrence.site
    for _, field in site.ancestry() if site else ():
        if site and isinstance(field, ast.FormattedValue):
            end = site.block.span(field.value)[1]
            return re.match(r"\s*=\s*[}!:]", site.block.text[end : end + 20]) is not None
    return False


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
