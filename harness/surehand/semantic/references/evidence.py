"""Decide about each occurrence that inference has left open."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from surehand.semantic.doctests import Examples
from surehand.semantic.references import fillers
from surehand.semantic.references.callees import Callees
from surehand.semantic.references.calls import Calls
from surehand.semantic.references.computed import Computed
from surehand.semantic.references.doubles import Doubles
from surehand.semantic.references.duck_typing import DuckTyping
from surehand.semantic.references.embedded import Embedded
from surehand.semantic.references.exposure import exposures
from surehand.semantic.references.mappings import Mappings
from surehand.semantic.references.other_files import OtherFiles
from surehand.semantic.references.own_name import OwnName
from surehand.semantic.references.plugins import plugin_doubts
from surehand.semantic.references.printed import Printed
from surehand.semantic.references.receivers import Receivers
from surehand.semantic.references.reflection import Reflection
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.splats import Splats
from surehand.semantic.references.stars import star_doubts
from surehand.semantic.references.strings import Strings
from surehand.semantic.references.typed_dicts import TypedDicts
from surehand.semantic.references.unseen import Unseen
from surehand.semantic.symbols import Decision, Doubt, Occurrence, Symbol
from surehand.syntax.parsing import TOO_DEEP


@dataclass
class Evidence:
    accepted: list[Occurrence] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)


def weigh(selection: Selection) -> Evidence:
    calls, word = Calls(selection), selection.word
    splats = Splats(selection, calls)
    receivers, callees = Receivers(selection), Callees(selection, calls, splats)
    reflection, printed, embedded = Reflection(selection), Printed(selection), Embedded(selection)
    exposed = [] if selection.is_local else exposures(selection.origin or selection)
    takes_dicts = bool(splats.unseen)
    strings = Strings(selection, exposed, takes_dicts)
    files = OtherFiles(selection, exposed, takes_dicts)
    typed = TypedDicts(selection)
    own_name, mappings = OwnName(selection), Mappings(selection, splats)
    as_filler = partial(fillers.decide, selection, is_exposed=bool(exposed))

    frameworks = () if selection.is_local else selection.model.frameworks
    decided = dict(pair for each in frameworks for pair in each.decisions(selection))

    def by_library(each: Occurrence) -> Decision:
        if each in decided:
            return decided[each]
        of_data = own_name.decide, mappings.decide, typed.decide
        return _first(each, strings.decide, files.decide, *of_data, as_filler)

    def decide(each: Occurrence) -> Decision:
        match each.role:
            case "attribute" if each.is_open:
                return decided[each] if each in decided else receivers.decide(each)
            case "keyword":
                found = each.is_open and callees.decide(each)
                found = found or reflection.decide_on_keyword(each)
                return found or (decided[each] if each in decided else strings.decide(each))
            case "key":
                of_keys = callees.decide, reflection.decide, mappings.as_attribute
                return _first(each, strings.as_setting, *of_keys, by_library)
            case "text":
                of_code = reflection.decide, embedded.decide, printed.decide
                return _first(each, strings.as_setting, *of_code, by_library)
            case "output":
                return printed.decide(each)
            case "prose":
                return embedded.decide(each) or decided.get(each) or files.decide_on_prose(each)
            case "data":
                return embedded.decide(each) or by_library(each)
            case "name" | "attribute" if _is_lazy(selection, each):
                return receivers.decide_on_lazy()
            case "name" | "attribute" if selection.globals and _is_unresolved(selection, each):
                return f"This import cannot be resolved, so it may be of this `{word}`."
            case "unread":
                return "This is code that could not be analysed."
        return False

    evidence = Evidence(doubts=list(_unparsed(selection)))
    for each in selection.others:
        selection.model.control.checkpoint()
        if not selection.index.is_history(each.path) or (selection.globals and each.is_code):
            found = decide(each)
        else:  # A migration speaks of models and fields as they were, but it loads today's code.
            found = bool(selection.globals) and embedded.decide(each)
        if found is True and each.symbols and selection.index.is_defined(each):
            found = f"This may be the `{word}` that is renamed, or another one."
        if isinstance(found, str):
            evidence.doubts.append(Doubt.about(each, found))
        elif found:
            evidence.accepted.append(each)
    evidence.doubts += [*callees.doubts(), *reflection.doubts(), *strings.doubts()]
    if not selection.origin:  # the framework that made a companion knows who else uses it
        uses = [*evidence.accepted, *(each for each in selection.occurrences if not each.defines)]
        is_spelt = any(each.occurrence and not each.occurrence.is_code for each in evidence.doubts)
        evidence.doubts += own_name.doubts(is_spelt)
        evidence.doubts += mappings.doubts(is_spelt or any(map(_is_about_keyword, evidence.doubts)))
        stand_ins = (*Doubles(selection).doubts(), *DuckTyping(selection).doubts())
        evidence.doubts += {each[:2]: each for each in stand_ins}.values()
        evidence.doubts += Computed(selection).doubts({each.path for each in evidence.doubts})
        evidence.doubts += Unseen(selection, exposed, uses).doubts()
        evidence.doubts += [*typed.doubts(), *plugin_doubts(selection), *star_doubts(selection)]
    return evidence


def _first(occurrence: Occurrence, *witnesses: Callable[[Occurrence], Decision]) -> Decision:
    return next(filter(None, (witness(occurrence) for witness in witnesses)), False)


def _is_about_keyword(doubt: Doubt) -> bool:
    return doubt.occurrence is not None and doubt.occurrence.role == "keyword"


def _is_unresolved(selection: Selection, occurrence: Occurrence) -> bool:
    """Return whether it is the imported name of a module that cannot be found."""
    unseen = Symbol(None, None, f"unseen {selection.word}")
    return occurrence.site is not None and unseen in occurrence.symbols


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
