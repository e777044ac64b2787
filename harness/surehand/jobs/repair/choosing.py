"""Choose among the changes that pass. Run them on the same inputs, and ask if they differ."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from surehand import gate
from surehand.context import Context
from surehand.gate.compare import differ, explore, is_crash, shown, written
from surehand.jobs.repair.beside import Arguments, with_neighbours
from surehand.jobs.repair.cheats import read_names
from surehand.jobs.repair.flaws import flaw, mends_an_oddity
from surehand.jobs.repair.mutations import DROPPED, NAME, OPERATOR, OTHER_ADDITION, Mutation
from surehand.jobs.repair.pieces import local_names
from surehand.jobs.shared.accepting import answer_for
from surehand.jobs.shared.doctests import doctest_faults
from surehand.runner.calls import Caller, Observation
from surehand.runner.scratch import Scratch
from surehand.syntax.targets import Definition
from surehand.testgen.subject import Subject
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import Choice, Proposal, Question, Refusal, counted

_SECONDS = 6  # for each function's inputs
_MOST_INPUTS = 300
_MOST_CHOICES = 6
_MOST_FINALISTS = 14
_MOST_VERIFIED = 4  # Each costs a run of the suite.
_POINTLESS = re.compile(
    r"[-+] 0\b(?!\.)|[*/] 1\b(?!\.)|\[-0\b|[-+] ?\d+ [-+*/] \d+\b(?! \*)|not not"
    r"|replace\((.+), \1\)"
)


@dataclass(eq=False)
class Finalist:
    mutation: Mutation
    results: dict[str, Observation] = field(default_factory=dict)  # by the call, as it is written
    doctests: int = 0  # how many of the docstrings' examples it meets
    is_shown: bool = False  # whether some call gives other than it did before the change

    def disputes(self, other: Finalist) -> list[str]:
        """Return the calls that both handle, and on which they disagree. Short ones come first."""
        pairs = (
            (c, seen, other.results[c]) for c, seen in self.results.items() if c in other.results
        )
        return sorted((c for c, a, b in pairs if _works(a) and _works(b) and differ(a, b)), key=len)

    def is_worse_than(self, other: Finalist) -> bool:
        """Whether it meets fewer examples, or does nothing but crash where the other does not."""
        if self.doctests != other.doctests:
            return self.doctests < other.doctests
        ours, theirs = (
            {c for c, seen in f.results.items() if is_crash(seen)} for f in (self, other)
        )
        return ours > theirs and not self.disputes(other)


def settle(
    context: Context,
    passing: Sequence[Mutation],
    inputs: Mapping[str, Sequence[Arguments]],
    propose: Callable[[FileChange], Proposal],
    opening: str,
) -> Proposal | None:
    """Return the one behaviour that passes every check. Raises Question if there are several."""
    sound = [each for each in passing if not flaw(each)]
    passing = sorted([*filter(mends_an_oddity, sound)] or sound or passing, key=_preference)
    rivals: list[Finalist] = []
    proposals: list[Proposal] = []
    checked = 0
    for camp in _camps(context, passing[:_MOST_FINALISTS], inputs):
        for finalist in camp:
            if checked >= _MOST_VERIFIED + 2 * (len(proposals) < 2):
                rivals.append(finalist)  # It is checked if the user picks it.
                break
            checked += 1
            try:
                proposals.append(propose(finalist.mutation.change))
            except gate.Rejected:
                continue
            rivals.append(finalist)
            break
    if not proposals:
        return None
    if rivals[1:] or passing[_MOST_FINALISTS:] or _reservation(rivals[0].mutation):
        raise _question(rivals, opening)
    return proposals[0]


def _reservation(mutation: Mutation) -> str:
    is_blind = mutation.kind == OTHER_ADDITION
    return flaw(mutation) or "is one of so many guesses that it may pass by luck" * is_blind


def _preference(mutation: Mutation) -> tuple[bool, int, int]:
    tree = mutation.tree
    return _is_pointless(mutation), len(local_names(tree) - read_names(tree)), mutation.kind


def _is_pointless(mutation: Mutation) -> bool:
    """Tell whether it only cancels the slip out, as in `n + 1 - 1` or `replace("-", "-")`."""
    text, start = mutation.change.after.text, mutation.edit.start
    end = start + len(mutation.edit.text)
    found = _POINTLESS.finditer(text, text.rfind("\n", 0, start) + 1, end + 80)
    return any(each.start() <= end and start <= each.end() for each in found)


def _camps(
    context: Context, mutations: Sequence[Mutation], tested: Mapping[str, Sequence[Arguments]]
) -> list[list[Finalist]]:
    """Group the changes that behave alike. `tested` has the test's own inputs, by function."""
    finalists = [Finalist(each) for each in mutations]
    if len(finalists) > 1:
        with Scratch(context.snapshot, context.settings, context.control) as scratch:
            for function in {m.function.target: m.function for m in mutations}.values():
                context.control.progress(f"Comparing the changes that pass, on `{function.name}`")
                _observe(context, scratch, function, finalists, tested.get(function.target, ()))
    found: list[list[Finalist]] = []
    for one in finalists:
        if not any(one.is_worse_than(other) for other in finalists):
            alike = (camp for camp in found if _are_alike(one, camp[0]))
            if (camp := next(alike, None)) is None:
                found.append(camp := [])
            camp.append(one)
    # Weak tests pass without many a statement, so dropping one is no rival to a real change.
    real = (camp for camp in found if not all(_only_undoes(each.mutation) for each in camp))
    return list(real) or found


def _only_undoes(mutation: Mutation) -> bool:
    return mutation.kind == DROPPED or _is_pointless(mutation)


def _question(rivals: Sequence[Finalist], opening: str) -> Question:
    """Ask which change is meant, by the input that tells the most of them apart."""
    rivals = rivals[:_MOST_CHOICES]
    calls = [call for one in rivals for other in rivals for call in one.disputes(other)[:20]]

    def gives(finalist: Finalist, call: str) -> str:
        return shown(seen) if (seen := finalist.results.get(call)) else "no result"

    call = min(calls, key=lambda c: (-len({gives(f, c) for f in rivals}), len(c)), default="")
    choices = []
    for finalist in rivals:
        change = finalist.mutation.change
        label = f"{gives(finalist, call)}, by {told(change)}" if call else told(change)
        choices.append(Choice(label, "make this change", {"accept": answer_for(change)}))
    asked = f"What should `{call}` give?" if call else "No input told them apart. Which is right?"
    reason = _reservation(rivals[0].mutation)
    doubt = f" But {'the first' if rivals[1:] else 'the change'} {reason}." if reason else ""
    if not rivals[1:]:
        return Question(f"{opening}{doubt} Is it right?", choices=choices, draft=[change])
    number = counted(len(rivals), "change")
    return Question(f"{opening} {number} do so.{doubt} {asked}", choices=choices)


def told(change: FileChange) -> str:
    """Describe a change of one place."""
    (edit,) = change.edits
    line = change.before.position(edit.start)[0]
    if not edit.text and change.before.line_start(line) == edit.start:
        return f"dropping `{change.before.line(line).strip()}` at {change.path}:{line}"
    line += edit.text.startswith(("\n", "\r"))  # a statement that is added below
    return f"`{change.after.line(line).strip()}` at {change.path}:{line}"


def _observe(
    context: Context,
    scratch: Scratch,
    function: Definition,
    finalists: list[Finalist],
    tested: Sequence[Arguments],
) -> None:
    subject, path, snapshot = Subject(function), function.document.path, context.snapshot
    try:
        with Caller(scratch, path) as caller:
            search = explore(context, snapshot, subject, caller, _SECONDS, with_neighbours(tested))
    except Refusal:
        return
    given = map(subject.inputs, with_neighbours(tested))
    cases = sorted(search.cases.values(), key=lambda case: case.cost)
    inputs = dict.fromkeys(
        [*(c.inputs for c in search.leaders()), *given, *(c.inputs for c in cases)]
    )
    # Few programs mean to handle these, so a difference on them is not worth a question.
    usual = [each for each in inputs if not re.search(r"float\('-?(?:nan|inf)", str(each))]
    calls = {written(subject, each): subject.call(each) for each in usual[:_MOST_INPUTS]}

    def run() -> tuple[int, list[Observation]]:
        with Caller(scratch, path) as caller:
            caller.load()
            faults = doctest_faults(caller, subject.node)
            deadline = time.monotonic() + 3 * _SECONDS
            seen = caller.observe(
                list(calls.values()), imports=search.imports, deadline=deadline, cpu_seconds=0.02
            )
        return list(faults.values()).count(""), seen

    try:
        before = run()[1]
    except Refusal:
        return
    for finalist in finalists:
        change = finalist.mutation.change
        scratch.write([change.after])
        try:
            met, seen = run()
        except Refusal:
            continue
        finally:
            scratch.write([change.before])
        finalist.doctests += met
        finalist.results |= zip(calls, seen, strict=False)
        finalist.is_shown |= any(map(differ, before, seen))


def _works(seen: Observation) -> bool:
    return seen.on_purpose or (seen.kind == "returned" and bool(seen.facts))


def _are_alike(one: Finalist, other: Finalist) -> bool:
    """Two changes are not known to be alike if no call shows what they do.

    Nor are changes to two functions, whose other callers are not run. And another variable agrees
    with another operator only in a condition that the inputs cannot turn.
    """
    first, second = one.mutation, other.mutation
    is_apart = first.function.target != second.function.target
    if is_apart or {first.kind, second.kind} == {NAME, OPERATOR}:
        return False
    shared = (c for c, seen in one.results.items() if _works(seen) and c in other.results)
    return one.is_shown and other.is_shown and any(shared) and not one.disputes(other)
