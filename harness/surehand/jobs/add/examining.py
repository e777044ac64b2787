"""Judge one candidate: read it, pass it through the gate, and run it."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass

from surehand import gate
from surehand.context import Context
from surehand.jobs.add.drafting import Draft
from surehand.jobs.add.further import ExtraInput, call_in, trials
from surehand.jobs.add.reading import empty_body, unportable
from surehand.placement.request import FunctionRequest
from surehand.runner.calls import Call, Caller, Observation
from surehand.runner.scratch import Scratch
from surehand.syntax.targets import definitions
from surehand.testgen.subject import Subject
from surehand.testgen.vocabulary import Namespace, Vocabulary
from surehand.workspace.outcome import Check, Refusal, counted

_MAY_CHANGE = re.compile(r"in[- ]place|mutat|modif|append|update|\bpops?\b|\binserts?\b", re.I)
_USUAL_IMPORTS = ["from pathlib import Path"]  # for the examples


class Flawed(Refusal):
    """The message is what the model is told for its next attempt."""


@dataclass(frozen=True)
class Candidate:
    draft: Draft
    subject: Subject
    results: dict[ExtraInput, Observation]
    checks: tuple[Check, ...]


def shown(seen: Observation) -> str:
    if seen.kind != "returned":
        return f"raises {seen.error}" if seen.error else seen.detail
    return ", ".join(
        fact.expected if fact.subject == "result" else f"{fact.subject} {fact.expected}"
        for fact in seen.facts
    )[:200]


class Examiner:
    def __init__(self, context: Context, wanted: FunctionRequest, scratch: Scratch) -> None:
        self._context, self._wanted, self._scratch = context, wanted, scratch
        self._trials: list[ExtraInput] = []  # the same for every candidate, so that they compare

    def examine(self, draft: Draft) -> Candidate:
        """Raises Flawed."""
        wanted, function, change = self._wanted, draft.function, draft.change
        if fault := empty_body(function, wanted) or (
            wanted.is_path_helper and unportable(function, wanted)
        ):
            raise Flawed(fault)
        after = self._context.snapshot.with_changes([change])
        home = Namespace(Vocabulary(self._context.analyzer.resolver(after)), change.path)
        subject = Subject(next(d for d in definitions(change.after) if d.name == function.name))
        tried = self._trials or trials(wanted, subject, home)
        imports = [*_USUAL_IMPORTS, *map(str, home.vocabulary.imports.values())]
        self._scratch.write([change.after])
        try:
            gate.propose(self._context, [change])
            with Caller(self._scratch, change.path) as caller:
                self._meet_examples(caller, function.name, imports)
                observed = caller.observe([trial.call for trial in tried], imports=imports)
        except gate.Rejected as rejected:
            raise Flawed(rejected.check.detail) from rejected
        except Refusal as refusal:
            raise Flawed(str(refusal)) from refusal
        results = dict(zip(tried, observed, strict=True))
        for trial, seen in results.items():
            self._judge(trial, seen)
        if not wanted.examples and not any(seen.facts for seen in results.values()):
            raise Flawed("no call to it gave a result that a test could check.")
        self._trials = tried
        return Candidate(draft, subject, results, self._checks(len(tried)))

    def _meet_examples(self, caller: Caller, name: str, imports: list[str]) -> None:
        for example in self._wanted.examples:
            call = call_in(example, name)[1]
            assert call
            written = ast.unparse(call)
            truth, value = caller.observe(
                [Call(f"bool({example})"), Call(written)], imports=imports
            )
            if shown(truth) != "True":
                gives = "gives " * (value.kind == "returned")
                raise Flawed(f"`{example}` must hold, but `{written}` {gives}{shown(value)}.")

    def _judge(self, trial: ExtraInput, seen: Observation) -> None:
        """A ValueError is how a function declines an input, and so it is no crash."""
        if seen.kind == "stopped":
            raise Flawed(f"`{trial}` {seen.detail}.")
        if seen.kind == "raised" and not seen.on_purpose and seen.error != "ValueError":
            raise Flawed(f"`{trial}` crashes with {seen.error}. Handle that input.")
        if seen.changes and not _MAY_CHANGE.search(self._wanted.text):
            raise Flawed(f"`{trial}` changes its argument. Work on a copy.")
        if seen.printed and "print" not in self._wanted.text:
            raise Flawed("it prints. It must only return its result.")

    def _checks(self, tried: int) -> tuple[Check, ...]:
        examples, inputs = len(self._wanted.examples), counted(tried, "input")
        checks = [Check("has a real body", True)]
        checks += [Check("uses pathlib, for any platform", True)] * self._wanted.is_path_helper
        checks += [Check("meets every example", True, counted(examples, "example"))] * bool(
            examples
        )
        return (*checks, Check("survives further inputs", True, inputs))
