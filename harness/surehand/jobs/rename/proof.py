"""The proof that a rename changes the meaning of no reference that it could resolve.

Occurrences of the old name and of the new one fall into groups, each of which means one thing.
After the edit they all have the new name, and must fall into the very same groups. A clash, a
capture, a hidden builtin and an accidental override each merge two groups. A name that a star
import no longer supplies splits one.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Hashable, Iterator
from itertools import accumulate
from typing import NamedTuple

from surehand.context import Context
from surehand.jobs.rename.plan import Plan, Renaming
from surehand.semantic.model import SemanticModel
from surehand.semantic.references.collect import collect
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.word_index import WordIndex
from surehand.semantic.symbols import Occurrence, Symbol
from surehand.workspace.outcome import Check, counted
from surehand.workspace.snapshot import Snapshot

_NAME = "resolved references keep their meaning"


class _Pair(NamedTuple):
    """One occurrence, before and after the edit."""

    source: WordIndex
    before: Occurrence
    after: Occurrence | None

    @property
    def group(self) -> Hashable:
        return self.source.word, self.source.firm.root(self.before)

    @property
    def place(self) -> str:
        return self.source.model.snapshot.read(self.before.path).place(self.before.start)


def prove(context: Context, plan: Plan, after: Snapshot) -> Check:
    model, changed = plan.selection.model, [change.path for change in plan.changes]
    context.control.progress("Checking that every name keeps its meaning")
    later, compared = context.model_after(model, after), 0
    for renaming in plan.renamings:
        new, is_local = renaming.new, renaming.selection.is_local
        holding = [p for p in _within_reach(renaming, changed) if _held(model, p, new)]
        taken = collect(model, new, holding, is_partial=is_local)
        result = collect(later, new, dict.fromkeys([*changed, *holding]), is_partial=is_local)
        pairs = list(_paired(plan, renaming.selection, taken, result))
        if fault := next(_faults(renaming, pairs, result), None):
            return Check(_NAME, False, fault)
        compared += len(pairs)
    return Check(_NAME, True, f"{counted(compared, 'reference')} compared")


def _held(model: SemanticModel, path: str, word: str) -> bool:
    return model.snapshot.exists(path) and model.texts.holds(path, word)


def _within_reach(renaming: Renaming, changed: list[str]) -> list[str]:
    """Return the files in which the new name could meet the renamed one."""
    (selection, new), texts = renaming, renaming.selection.model.texts
    if selection.is_local:
        return changed
    if len(selection.globals) < len(selection.symbols):
        return list(dict.fromkeys([*changed, *texts.holding(new)]))
    # Elsewhere a global is met through a star import, as an attribute, or as a fixture.
    marks = ("import *", f".{new}", "def test", "fixture", ">>>")
    near = (p for p in texts.holding(new) if any(m in texts.files[p].content for m in marks))
    return list(dict.fromkeys([*changed, *near]))


def _paired(plan: Plan, old: Selection, taken: WordIndex, result: WordIndex) -> Iterator[_Pair]:
    ends, shifts = {}, {}
    for change in plan.changes:
        ends[change.path] = [edit.end for edit in change.edits]
        growth = (len(edit.text) - edit.end + edit.start for edit in change.edits)
        shifts[change.path] = [0, *accumulate(growth)]
    for index, occurrences in ((old.index, old.occurrences), (taken, list(taken.occurrences))):
        for each in (each for each in occurrences if each.symbols and each not in plan.kept):
            edits_before = bisect_right(ends.get(each.path, ()), each.start)
            start = each.start + shifts.get(each.path, [0])[edits_before]
            yield _Pair(index, each, result.places.get((each.path, start)))


def _faults(renaming: Renaming, pairs: list[_Pair], result: WordIndex) -> Iterator[str]:
    word, new = renaming.selection.word, renaming.new
    first_after: dict[Hashable, _Pair] = {}
    first_before: dict[Hashable, tuple[_Pair, Hashable]] = {}
    outside = {result.firm.root(each): each for each in result.symbols if result.is_theirs(each)}
    splits = []
    for pair in sorted(pairs, key=lambda each: not each.before.defines):
        is_renamed = pair.source.word == word
        if not pair.after or not pair.after.symbols:
            if is_renamed and not pair.before.is_open:
                splits.append(f"`{new}` at {pair.place} would no longer refer to anything.")
            continue
        group = result.firm.root(pair.after)
        other = first_after.setdefault(group, pair)
        if other.source is not pair.source:
            yield _merged(*((pair, other) if is_renamed else (other, pair)), new)
        elif is_renamed and group in outside and not _meets_taken(pairs, result, group, word):
            yield f"`{new}` at {pair.place} {_meets_outside(result, outside[group])}."
        earlier, its_group = first_before.setdefault(pair.group, (pair, group))
        if its_group != group and is_renamed and not pair.before.is_open:
            splits.append(
                f"`{new}` at {pair.place} would no longer mean the one at {earlier.place}."
            )
    yield from splits


def _meets_taken(pairs: list[_Pair], result: WordIndex, group: Hashable, word: str) -> bool:
    """If it does, the message about that meeting is the more useful one."""
    return any(
        each.source.word != word and each.after and result.firm.root(each.after) == group
        for each in pairs
    )


def _meets_outside(result: WordIndex, symbol: Symbol) -> str:
    if symbol.module:
        library = result.model.resolver.name_of(symbol.module)
        return f"would {'override' if symbol.owner else 'mean'} `{symbol.label}` of {library}"
    return "would mean a name from outside the project"


def _merged(renamed: _Pair, taken: _Pair, new: str) -> str:
    """Say how the two would come to mean the same thing."""
    word, mine, theirs = renamed.source.word, renamed.before.symbols[0], taken.before.symbols[0]
    if theirs.module is None and " " not in theirs.name:
        return f"`{new}` at {renamed.place} would hide the builtin that is used at {taken.place}."
    if mine.owner and theirs.owner and mine.owner != theirs.owner:
        return (
            f"`{theirs.label}` already exists at {taken.place}, and `{mine.label}` at "
            f"{renamed.place} would override it or be overridden."
        )
    assert renamed.after and taken.after
    if taken.after.symbols[0].label == mine._replace(name=new).label != theirs.label:
        return f"`{new}` at {renamed.place} would hide the `{new}` that exists at {taken.place}."
    is_inner = mine.scope is not theirs.scope and not theirs.is_global and not theirs.owner
    harm = "capture" if is_inner else "clash with"
    return f"`{new}` already exists at {taken.place}, and would {harm} `{word}` at {renamed.place}."
