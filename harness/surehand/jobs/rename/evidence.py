"""Decide about each occurrence that inference has left open."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from surehand.analysis.syntax import TOO_DEEP
from surehand.jobs.rename.callees import Callees
from surehand.jobs.rename.computed import Computed
from surehand.jobs.rename.doctests import Examples
from surehand.jobs.rename.embedded import Embedded
from surehand.jobs.rename.printed import Printed
from surehand.jobs.rename.receivers import Receivers
from surehand.jobs.rename.selection import Selection
from surehand.jobs.rename.spelled import Spelled
from surehand.jobs.rename.standins import StandIns
from surehand.jobs.rename.symbols import Doubt, Occurrence, Verdict


@dataclass
class Evidence:
    accepted: list[Occurrence] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)


def weigh(selection: Selection) -> Evidence:
    receivers, callees, spelled = Receivers(selection), Callees(selection), Spelled(selection)
    printed, embedded = Printed(selection), Embedded(selection)

    def verdict(each: Occurrence) -> Verdict:
        match each.role:
            case "attribute" if each.is_open:
                return receivers.verdict(each)
            case "keyword" if each.is_open:
                return callees.verdict(each)
            case "key":
                return callees.verdict(each) or spelled.verdict(each)
            case "text":
                return spelled.verdict(each) or embedded.verdict(each) or printed.verdict(each)
            case "output":
                return printed.verdict(each)
            case "prose":
                return embedded.verdict(each)
            case "name" | "attribute" if _is_lazy(selection, each):
                return receivers.verdict_on_lazy()
            case "unread":
                return "This is code that could not be analysed."
        return False

    evidence = Evidence(doubts=list(_unparsed(selection)))
    for each in selection.others:
        selection.project.control.checkpoint()
        found = verdict(each)
        if found is True and each.symbols and selection.index.is_defined(each):
            found = f"This may be the `{selection.word}` that is renamed, or another one."
        if isinstance(found, str):
            evidence.doubts.append(Doubt.about(each, found))
        elif found:
            evidence.accepted.append(each)
    for witness in (callees, spelled, StandIns(selection)):
        evidence.doubts += witness.doubts()
    evidence.doubts += Computed(selection).doubts({each.path for each in evidence.doubts})
    return evidence


def _is_lazy(selection: Selection, occurrence: Occurrence) -> bool:
    """Whether it asks a module for a name that the module may make up at run time."""
    namespaces = selection.project.inference.namespaces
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
