"""Which occurrences change: the target's group, what evidence adds, and what the user settles."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from surehand.context import Context
from surehand.jobs.rename.preconditions import require_free, require_name
from surehand.jobs.rename.settings import can_keep_name
from surehand.semantic.framework import Alias, Companion
from surehand.semantic.references import name_filters
from surehand.semantic.references.evidence import weigh
from surehand.semantic.references.search import companion_selection, consequences
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.unseen import library_reading
from surehand.semantic.symbols import Doubt, Occurrence
from surehand.syntax.templates import may_be_template
from surehand.syntax.words import normal
from surehand.workspace.document import is_python
from surehand.workspace.edits import Edit, FileChange
from surehand.workspace.outcome import Choice, Failure, Refusal, counted
from surehand.workspace.snapshot import Snapshot

_PLACE = re.compile(r"(.+?):([1-9]\d{0,8})(?::([1-9]\d{0,8}))?")


class Request(NamedTuple):
    target: str
    new: str
    also: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()


class Renaming(NamedTuple):
    selection: Selection
    new: str


@dataclass
class Plan:
    renamings: list[Renaming] = field(default_factory=list)  # the target, then its companions
    inferred: list[Occurrence] = field(default_factory=list)  # renamed on evidence
    skipped: list[Doubt] = field(default_factory=list)
    kept: list[Occurrence] = field(default_factory=list)  # outer names, such as a JSON key
    further: list[FileChange] = field(default_factory=list)  # such as an alias or a migration
    notes: list[str] = field(default_factory=list)
    alias_reason: str = ""  # who still needs the old name, as in "old migrations use"

    @property
    def selection(self) -> Selection:
        return self.renamings[0].selection

    @property
    def new(self) -> str:
        return self.renamings[0].new

    @property
    def on_evidence(self) -> list[Occurrence]:
        renamed = (each for one in self.renamings for each in one.selection.occurrences)
        likely = dict.fromkeys([*self.inferred, *(each for each in renamed if each.is_guessed)])
        return [each for each in likely if each.is_code or not each.tag]

    @cached_property
    def changes(self) -> list[FileChange]:
        edits = defaultdict(list)
        for selection, new in self.renamings:
            for each in (each for each in selection.occurrences if each not in self.kept):
                edits[each.path].append(Edit(each.start, each.end, new))
        for change in (each for each in self.further if not each.creates):
            edits[change.path] += change.edits
        snapshot = self.selection.model.snapshot
        edited = [FileChange.edit(snapshot.read(path), edits[path]) for path in sorted(edits)]
        return [*edited, *(each for each in self.further if each.creates)]


class _Places:
    """What the user has given to `--also`, or to `--skip`."""

    def __init__(self, snapshot: Snapshot, written: tuple[str, ...]) -> None:
        self._snapshot = snapshot
        self._places: dict[tuple[str, int, int], str] = {}
        for each in written:
            if not (match := _PLACE.fullmatch(each)):
                raise Failure(f"`{each}` is not a place. Write PATH:LINE or PATH:LINE:COLUMN.")
            self._places[snapshot.locate(match[1]), int(match[2]), int(match[3] or 0)] = each
        self.unused = dict(self._places)

    def take(self, place: Occurrence | Doubt) -> bool:
        if not self._places:
            return False
        line, column = self._snapshot.read(place.path).position(place.start)
        keys = {(place.path, line, 0), (place.path, line, column)} & self._places.keys()
        for key in keys:
            self.unused.pop(key, None)
        return bool(keys)


def make_plan(context: Context, request: Request) -> Plan:
    require_name(request.new)
    new, snapshot, plan = normal(request.new), context.snapshot, Plan()
    also, skip = _Places(snapshot, request.also), _Places(snapshot, request.skip)
    selection = context.semantic_model().resolve(request.target)
    require_free(selection, new)
    for each in consequences(selection, new) if request.also else ():
        if isinstance(each, Doubt) and each.ends_in_name:
            also.take(each)  # or the place would stand for each mention on its line
    own, doubts = _settle(plan, Renaming(selection, new), also, skip), list[Doubt]()
    selection = plan.selection
    require_free(selection, new)
    for each in (*consequences(selection, new), *name_filters.doubts(selection, new)):
        if isinstance(each, Companion):
            found = companion_selection(selection, each)
            doubts += _settle(plan, Renaming(found, each.new), also, skip)
        elif isinstance(each, Doubt) and each.ends_in_name and also.take(each):
            edit = Edit(each.end - len(selection.word), each.end, new)
            plan.further.append(FileChange.edit(snapshot.read(each.path), [edit]))
        elif isinstance(each, Doubt):
            (plan.skipped if skip.take(each) else doubts).append(each)
        elif isinstance(each, FileChange):
            plan.further.append(each)
        elif isinstance(each, Occurrence):
            plan.kept.append(each)
        elif isinstance(each, Alias):
            plan.alias_reason = each.reason
        else:
            plan.notes.append(each)
    doubts += _spare_history(plan, skip)
    # A question must show every doubt, since an answer settles all those on a line.
    if doubts or plan.skipped or request.also or not _spare_setting(plan, own):
        doubts += own
    for occurrence in selection.occurrences if also.unused else ():
        also.take(occurrence)
    for flag, places in (("also", also), ("skip", skip)):
        for written in places.unused.values():
            raise Failure(
                f"`{flag}` names {written}, where no use of `{selection.word}` is in doubt."
            )
    if doubts:
        raise _in_doubt(selection, request, doubts)
    return plan


def _settle(plan: Plan, renaming: Renaming, also: _Places, skip: _Places) -> list[Doubt]:
    """Add one name to the plan, with all that evidence and the user add. Return the doubts left."""
    selection, snapshot = renaming.selection, renaming.selection.model.snapshot
    _require_readable(selection)
    while True:  # what is added may be the definition of more
        evidence = weigh(selection)
        accepted = [each for each in evidence.accepted if not skip.take(each)]
        doubts, skipped, added = list[Doubt](), list[Doubt](), list(accepted)
        for doubt in evidence.doubts:
            is_added, is_skipped = doubt.occurrence and also.take(doubt), skip.take(doubt)
            if is_added and is_skipped:
                place = snapshot.read(doubt.path).place(doubt.start)
                raise Failure(f"{place} is given to both `also` and `skip`.")
            if is_added and doubt.occurrence:
                added.append(doubt.occurrence)
            else:
                (skipped if is_skipped else doubts).append(doubt)
        plan.inferred += accepted
        if also.unused:  # a place that is in no doubt, such as a comment
            spare = {key[:2] for key in also.unused}
            lines = ((o, snapshot.read(o.path).position(o.start)[0]) for o in selection.others)
            added += [o for o, line in lines if (o.path, line) in spare and also.take(o)]
        selection = selection.plus(added) if added else selection
        if not any(selection.index.is_defined(each) for each in added):
            break
    plan.renamings.append(Renaming(selection, renaming.new))
    plan.skipped += skipped
    return [each for each in doubts if not each.occurrence or each.occurrence not in selection]


def _spare_setting(plan: Plan, doubts: list[Doubt]) -> bool:
    """Keep the name by which a library reads a setting, if an alias settles all these doubts."""
    selection, home = plan.selection, plan.selection.definition.path
    reader = library_reading(selection) if doubts and selection.globals else ""
    is_named_at_home = any(each.path == home and each.occurrence for each in doubts)
    if not reader or is_named_at_home or not can_keep_name(selection):
        return False
    plan.alias_reason = f"the library {reader} reads"
    plan.kept += (each for each in selection.occurrences if each.path != home)
    return True


def _spare_history(plan: Plan, skip: _Places) -> list[Doubt]:
    """Leave old migrations as they are. Where an alias cannot serve them, return their doubts."""
    selection, doubts = plan.selection, []
    for each in (each for each in selection.occurrences if selection.index.is_history(each.path)):
        doubt = Doubt.at(each, f"This old migration uses `{selection.word}`, and would be edited.")
        if skip.take(doubt):
            plan.skipped.append(doubt)
        elif selection.globals and not selection.index.is_history(selection.definition.path):
            plan.kept.append(each)
            plan.alias_reason = "old migrations use"
        else:
            doubts.append(doubt)
    return doubts


def _require_readable(selection: Selection) -> None:
    model, word = selection.model, selection.word
    read = {each.path for each in selection.index.modules}
    for path in () if selection.is_local else model.texts.holding(word):
        if (is_python(path) or may_be_template(path)) and path not in read:
            try:
                model.snapshot.read(path)
            except Refusal as error:
                raise Refusal(
                    f"{error} It holds `{word}`, so the rename would be partial."
                ) from None


def _in_doubt(selection: Selection, request: Request, doubts: list[Doubt]) -> Refusal:
    snapshot, word = selection.model.snapshot, selection.word
    documents = {each.path: snapshot.read(each.path) for each in doubts}
    findings = sorted({
        documents[each.path].finding(each.start, each.end, "rename-doubt", each.reason, "warning")
        for each in doubts
    })  # fmt: skip

    def places(some: list[Doubt]) -> list[str]:
        ordered = sorted(some, key=lambda each: (each.path, each.start))
        return list(dict.fromkeys(documents[each.path].place(each.start) for each in ordered))

    every, fixed = places(doubts), places([each for each in doubts if not each.is_editable])
    editable = [each for each in every if each not in fixed]
    also = {"also": [*request.also, *editable], "skip": [*request.skip, *fixed]}
    skip = {"skip": [*request.skip, *every]}
    choices = [
        Choice("Rename these too", f"they mean this `{word}`", also),
        Choice("Leave these", "they need no change", skip),
    ]
    listed = ", ".join(every[:3]) + (f" and {len(every) - 3} more" if len(every) > 3 else "")
    return Refusal(
        f"Nothing is renamed, because `{word}` is in doubt in {counted(len(every), 'place')}: "
        f"{listed}. Settle each with --also PATH:LINE or --skip PATH:LINE.",
        findings=findings,
        choices=choices if editable else [Choice("Rename anyway", "these do not matter", skip)],
    )
