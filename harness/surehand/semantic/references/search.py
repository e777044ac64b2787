"""List the references of a symbol."""

from __future__ import annotations

from surehand.semantic.references.evidence import weigh
from surehand.semantic.references.selection import Selection
from surehand.semantic.symbols import Certainty, Occurrence, Reference


def search(selection: Selection) -> list[Reference]:
    def reference(each: Occurrence, certainty: Certainty) -> Reference:
        place = each.path, each.start, each.end
        return Reference(*place, each.role, certainty, "", each.defines, each.site)

    evidence = weigh(selection)
    found = [reference(each, "proved") for each in selection.occurrences]
    found += [reference(each, "inferred") for each in evidence.accepted]
    for doubt in evidence.doubts:
        about = doubt.occurrence
        role, site = (about.role, about.site) if about else ("unread", None)
        found.append(Reference(*doubt[:3], role, "possible", doubt.reason, site=site))
    return sorted(found, key=lambda each: (each.path, each.start))
