"""Decide about each occurrence that inference has left open."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from surehand.semantic.doctests import Examples
from surehand.semantic.references.callees import Callees
from surehand.semantic.references.computed import Computed
from surehand.semantic.references.duck_typing import DuckTyping
from surehand.semantic.references.embedded import Embedded
from surehand.semantic.references.printed import Printed
from surehand.semantic.references.receivers import Receivers
from surehand.semantic.references.reflection import Reflection
from surehand.semantic.references.selection import Selection
from surehand.semantic.symbols import Decision, Doubt, Occurrence
from surehand.syntax.parsing import TOO_DEEP


@dataclass
class Evidence:
    accepted: list[Occurrence] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)


def weigh(selection: Selection) -> Evidence:
    receivers, callees, reflection = Receivers(selection), Callees(selection), Reflection(selection)
    printed, embedded = Printed(selection), Embedded(selection)

    def decide(each: Occurrence) -> Decision:
        match each.role:
            case "attribute" if each.is_open:
                return receivers.decide(each)
            case "keyword" if each.is_open:
                return callees.decide(each)
            case "key":
                return callees.decide(each) or reflection.decide(each)
            case "text":
                return reflection.decide(each) or embedded.decide(each) or printed.decide(each)
            case "output":
                return printed.decide(each)
            case "prose":
                return embedded.decide(each)
            case "name" | "attribute" if _is_lazy(selection, each):
                return receivers.decide_on_lazy()
            case "unread":
                return "This is code that could not be analysed."
        return False

    evidence = Evidence(doubts=list(_unparsed(selection)))
    for each in selection.others:
        selection.model.control.checkpoint()
        found = decide(each)
        if found is True and each.symbols and selection.index.is_defined(each):
            found = f"This may be the `{selection.word}` that is renamed, or another one."
        if isinstance(found, str):
            evidence.doubts.append(Doubt.about(each, found))
        elif found:
            evidence.accepted.append(each)
    for witness in (callees, reflection, DuckTyping(selection)):
        evidence.doubts += witness.doubts()
    evidence.doubts += Computed(selection).doubts({each.path for each in evidence.doubts})
    return evidence


def _is_lazy(selection: Selection, occurrence: Occurrence) -> bool:
    """Whether it asks a module for a name that the module may make up at run time."""
    namespaces = selection.model.inference.namespaces
    return not selection.index.is_defined(occurrence) and any(
        "__getattr__" in each.module.globals or namespaces.is_open(each.module)
        for each in occurrence.symbols
        if each.module and each.is_global
    )


def _unparsed(selection: Selection) -> Iterator[Doubt]:
    for module in selection.index.modules:
        for block in () if isinstance(module, Examples) else module.blocks:
            if block.fault and (block.fault.msg != TOO_DEEP or selection.word in block.text):
                line = module.starts[block][1] + (block.fault.lineno or 1) - 1
                at = module.document.line_start(line)
                reason = (
                    f"This file holds `{selection.word}` and does not parse: {block.fault.msg}."
                )
                yield Doubt(module.path, at, at, reason)
