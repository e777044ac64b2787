"""List the references of a symbol, and what else goes by its name."""

from __future__ import annotations

from collections.abc import Iterator

from surehand.semantic.framework import Companion, Consequence
from surehand.semantic.references.evidence import weigh
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.target import everywhere
from surehand.semantic.symbols import Certainty, Occurrence, Reference

_ON_EVIDENCE = "The type is not declared, but nothing else fits this use."


def search(selection: Selection) -> list[Reference]:
    """Return its references, with those of the names that a library makes from it."""
    further = () if selection.is_local else consequences(selection, f"{selection.word}_renamed")
    companions = (companion_selection(selection, e) for e in further if isinstance(e, Companion))
    found = [each for one in (selection, *companions) for each in _references(one)]
    return sorted(found, key=lambda each: (each.path, each.start))


def _references(selection: Selection) -> list[Reference]:
    def reference(each: Occurrence, certainty: Certainty, reason: str = "") -> Reference:
        place = each.path, each.start, each.end
        return Reference(*place, each.role, certainty, reason, each.defines, each.site)

    evidence = weigh(selection)
    found = [reference(each, "proved") for each in selection.occurrences if not each.is_guessed]
    likely = (*evidence.accepted, *(each for each in selection.occurrences if each.is_guessed))
    found += [reference(each, "inferred", _ON_EVIDENCE) for each in likely]
    for doubt in evidence.doubts:
        about = doubt.occurrence
        role, site = (about.role, about.site) if about else ("unread", None)
        found.append(Reference(*doubt[:3], role, "possible", doubt.reason, site=site))
    return found


def consequences(selection: Selection, new: str) -> Iterator[Consequence]:
    """Yield what a new name brings with it, beyond the symbol's own references."""
    for framework in () if selection.is_local else selection.model.frameworks:
        yield from framework.consequences(selection, new)


def companion_selection(origin: Selection, companion: Companion) -> Selection:
    index = everywhere(origin.model, companion.word)
    index.tie(*companion.symbols, firm=False)
    return Selection(index, companion.symbols, origin)
