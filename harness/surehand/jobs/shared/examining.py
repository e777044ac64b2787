"""Judge one function that a model wrote: pass it through the gate, and run it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from surehand import gate
from surehand.context import Context
from surehand.gate.compare import calling, differ, functions_in, is_crash, shown
from surehand.jobs.shared.examples import ExtraInput, call_in, imports_for, near_constants, trials
from surehand.runner.calls import Call, Caller, Observation
from surehand.syntax.unparsing import unparse
from surehand.testgen.subject import Subject
from surehand.testgen.vocabulary import Namespace, Vocabulary
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import Check, Refusal, counted
from surehand.workspace.snapshot import Snapshot

Results = dict[ExtraInput, Observation]

_MAY_CHANGE = re.compile(r"in[- ]place|mutat|modif|append|update|\bpops?\b|\binserts?\b", re.I)
_MOST_TRIALS = 80


@dataclass(eq=False)
class Candidate:
    change: FileChange
    subject: Subject
    exam: Exam
    results: Results


@dataclass(frozen=True)
class Exam:
    """The calls that a candidate must stand. `checks` is for the gate."""

    path: str
    name: str
    request: str
    examples: tuple[str, ...]
    imports: tuple[str, ...]
    trials: tuple[ExtraInput, ...]
    before: Results | None = None  # what the old code did, if the function had any

    def checks(self, context: Context, after: Snapshot) -> Iterator[Check]:
        with calling(context, after, self.path) as caller:
            yield from self.judged(caller, self.observe(caller))

    def observe(self, caller: Caller) -> Results:
        calls = [trial.call for trial in self.trials]
        return dict(zip(self.trials, caller.observe(calls, imports=self.imports), strict=True))

    def judged(self, caller: Caller, results: Results) -> Iterator[Check]:
        if self.examples:
            fault = next(filter(None, (self._unmet(caller, each) for each in self.examples)), "")
            yield Check(
                "meets every example", not fault, fault or counted(len(self.examples), "example")
            )
        fault = next(filter(None, (self._flaw(*each) for each in results.items())), "")
        ran = sum(seen.kind in ("returned", "raised") for seen in results.values())
        if fault or any(seen.kind == "returned" for seen in results.values()):
            yield Check("survives further inputs", not fault, fault or counted(ran, "input"))

    def _unmet(self, caller: Caller, example: str) -> str:
        tree, call = call_in(example, self.name)
        written = unparse(call or getattr(tree, "left", tree))
        calls = [Call(f"bool({example})"), Call(written)]
        truth, value = caller.observe(calls, imports=self.imports, cpu_seconds=2)
        gives = "gives " * (value.kind == "returned")
        gives += "an iterator over " * value.wrapper.startswith("list(")
        if shown(truth) == "True":
            return ""
        return f"`{example}` must hold, but `{written}` {gives}{shown(value)}."

    def _flaw(self, trial: ExtraInput, seen: Observation) -> str:
        """A ValueError is how a function declines an input, and so it is no crash."""
        was = self.before.get(trial) if self.before is not None else None
        if was and (was.kind == "stopped" or not differ(was, seen)):
            return ""
        if seen.kind == "stopped" and (self.before is None or is_crash(seen)):
            return f"`{trial}` {seen.detail}."
        if trial.is_promised and seen.error == "TypeError":
            return f"`{trial}` raises TypeError. It must take any iterable."
        if is_crash(seen) and seen.error != "ValueError" and not (was and is_crash(was)):
            return f"`{trial}` crashes with {seen.error}. Handle that input."
        is_changed = any("argument_" in fact.subject for fact in seen.changes)
        if is_changed and not (was and was.changes) and not _MAY_CHANGE.search(self.request):
            return f"`{trial}` changes its argument. Work on a copy."
        if seen.printed and not (was and was.printed) and "print" not in self.request:
            return "it prints. It must only return its result."
        return ""


class Examiner:
    """Every candidate gets the same inputs, so that their results can be compared."""

    def __init__(
        self, context: Context, request: str, examples: Sequence[str], *, has_old_code: bool = False
    ) -> None:
        self._context, self._request, self._examples = context, request, tuple(examples)
        self._has_old_code = has_old_code
        self._passed: list[Candidate] = []
        self._verdicts: dict[str, Candidate | Refusal] = {}

    def examine(self, change: FileChange, name: str) -> Candidate:
        """`name` is as in `Class.method`. Raises Refusal, with what the model should be told."""
        text = change.after.text
        if text not in self._verdicts:
            try:
                self._verdicts[text] = self._examine(change, name)
            except Refusal as refusal:
                self._verdicts[text] = refusal
        if isinstance(verdict := self._verdicts[text], Refusal):
            raise verdict
        return verdict

    def _examine(self, change: FileChange, name: str) -> Candidate:
        context, checks = self._context, list(gate.propose(self._context, [change]).checks)
        after = context.snapshot.with_changes([change])
        subject = Subject(functions_in(after, change.path)[name])
        exam = self._exam(after, subject)
        with calling(context, after, change.path) as caller:
            results = exam.observe(caller)
            for check in exam.judged(caller, results):
                checks.append(check)
                if not check.passed:
                    raise gate.Rejected(checks)
        for earlier in self._passed:
            if earlier.exam.trials != exam.trials:  # This one has brought new inputs.
                snapshot = context.snapshot.with_changes([earlier.change])
                with calling(context, snapshot, change.path) as caller:
                    earlier.results = exam.observe(caller)
        self._passed.append(candidate := Candidate(change, subject, exam, results))
        return candidate

    def _exam(self, after: Snapshot, subject: Subject) -> Exam:
        context, path = self._context, subject.definition.document.path
        home = Namespace(Vocabulary(context.analyzer.resolver(after)), path)
        last = self._passed[-1].exam if self._passed else None
        known = last.trials if last else tuple(trials(self._examples, subject, home))
        tried = tuple(dict.fromkeys([*known, *near_constants(known[:1], subject)]))[:_MOST_TRIALS]
        wanted = [*imports_for(self._examples, home), *home.vocabulary.imports.values()]
        imports = tuple(dict.fromkeys([*(last.imports if last else ()), *map(str, wanted)]))
        exam = Exam(path, subject.node.name, self._request, self._examples, imports, tried)
        if not self._has_old_code:
            return exam
        if last and last.trials == tried:
            return replace(exam, before=last.before)
        with calling(context, context.snapshot, path) as caller:
            return replace(exam, before=exam.observe(caller))
