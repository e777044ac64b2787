"""Edit: the model rewrites one function, and running the old and the new code decides."""

from __future__ import annotations

import ast
import copy
import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from surehand import gate
from surehand.context import Context
from surehand.gate.compare import calling, functions_in, shown
from surehand.jobs.edit import new_body
from surehand.jobs.edit.fitting import fitted
from surehand.jobs.edit.proof import Findings, Proof, reads_its_signature
from surehand.jobs.edit.request import Wish
from surehand.jobs.shared import voting
from surehand.jobs.shared.accepting import accepted, answer_for
from surehand.jobs.shared.examining import Candidate, Examiner
from surehand.jobs.shared.mending import mended
from surehand.jobs.shared.outline import outline
from surehand.jobs.shared.patch import source_of
from surehand.jobs.shared.reading import fault_in, is_stub
from surehand.jobs.shared.siblings import most_alike
from surehand.model.attempts import Attempts, Prompt
from surehand.model.client import Model, assistant, system, user
from surehand.model.replies import extract_function
from surehand.syntax.nodes import last_name
from surehand.syntax.parsing import expression
from surehand.syntax.targets import Definition, find_definition
from surehand.syntax.unparsing import unparse
from surehand.testgen.subject import Subject, is_callable_form
from surehand.workspace import limits
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import Choice, Failure, Outcome, Proposal, Question, Refusal

_RULES = "You change one Python function as asked, and nothing else. Reply with its code only."
_MOST_CHARACTERS = 6000
_MOST_ATTEMPTS = 10
_CORRECTED = 3  # the last attempts at a new body, which are told of the fault before
_TEMPERATURE = 0.7
_MODEL_SHARE = 0.85  # of the budget; the rest is for the last candidate's checks
_MOST_SHOWN = 4


def run(
    context: Context,
    target: str,
    request: str,
    examples: Sequence[str] = (),
    accept: str | None = None,
    budget: float = limits.BUDGET_SECONDS,
) -> Outcome:
    function = find_definition(context.snapshot, target)
    if isinstance(function.node, ast.ClassDef):
        raise Refusal(f"`{function.name}` is a class. Name one of its methods.")
    if not is_callable_form(function):
        if "::" not in target and ":" in target:
            raise Refusal("`edit` cannot change an overload, or a property's setter or deleter.")
        function = functions_in(context.snapshot, function.document.path).get(
            function.name, function
        )
    if len(source_of(function)) > _MOST_CHARACTERS:
        raise Refusal(f"`{function.name}` is over the limit of {_MOST_CHARACTERS:,} characters.")
    for example in examples:
        tree, called_as = expression(example.strip()), Subject(function).called_as
        if not tree:
            raise Failure(f"The example `{example}` is no expression like `f(2) == 4`.")
        if called_as not in map(last_name, ast.walk(tree)) and not called_as.endswith("__"):
            raise Failure(f"The example `{example}` does not use `{called_as}`.")
    with calling(context, context.snapshot, function.document.path) as caller:
        caller.load()  # No reply could be checked if this fails, so no model is asked.
    job = _Edit(context, function, Wish.read(request), [each.strip() for each in examples], budget)
    return job.run() if accept is None else job.accept(accepted(context.snapshot, accept))


class _Edit:
    def __init__(
        self, context: Context, function: Definition, wish: Wish, examples: list[str], budget: float
    ) -> None:
        self._context, self._function, self._wish, self._examples = (
            context,
            function,
            wish,
            examples,
        )
        self._old, self._budget = Subject(function).node, budget
        self._is_new = is_stub(self._old)
        told = f"{wish.text} {ast.get_docstring(self._old) or ''}"
        self._examiner = Examiner(context, told, examples, has_old_code=not self._is_new)
        self._findings, self._proposals = Findings(), dict[Candidate, Proposal | Refusal]()
        if self._is_new and wish.body:
            self._findings.waiting = new_body.waiting_tests(context, function, budget / 5)

    def accept(self, change: FileChange) -> Outcome:
        if change.path != self._function.document.path:
            raise Failure(f"That answer is for {change.path}, not for `{self._function.name}`.")
        return self._offer(self._checked(change), "You accepted it.")

    def run(self) -> Outcome:
        deadline = time.monotonic() + self._budget * _MODEL_SHARE
        attempts = Attempts(Model(self._context.settings, self._context.control), deadline)
        passed: list[Candidate] = []
        for candidate in attempts.accepted(self._tries(attempts)):
            passed.append(candidate)
            if not self._needs_votes(candidate) or voting.is_settled(voting.camps(passed)):
                break
        if not passed:
            raise attempts.refusal("Another example, or a larger model, may help.")
        best, *agreeing = voting.winners(voting.camps(passed), self._examples)
        if not self._needs_votes(best):
            wish, decorator = self._wish, reads_its_signature(self._old)
            if decorator and (wish.hints or wish.docstring) and not wish.body:
                raise self._question(best, f"`@{decorator}` may act on the hints or the docstring.")
            return self._offer(best, "")
        if len(agreeing) + 1 < voting.QUORUM:
            raise self._question(best, "It passes every check, but too few other attempts agree.")
        if self._is_new and (doubt := new_body.doubt(self._context, best)):
            raise self._question(best, doubt)
        return self._offer(
            best, f"Passing attempts that behave this way: {len(agreeing) + 1} of {len(passed)}."
        )

    def _needs_votes(self, candidate: Candidate) -> bool:
        """Attempts can only be seen to agree where they return something."""
        has_results = any(seen.kind == "returned" for seen in candidate.results.values())
        return has_results and not self._wish.keeps_behaviour and not self._is_tested(candidate)

    def _is_tested(self, candidate: Candidate) -> bool:
        """Whether tests that the user wrote for the stub now pass."""
        proposal = self._proposals[candidate]
        assert isinstance(proposal, Proposal)
        return any(check.name == new_body.AWAITED for check in proposal.checks)

    def _tries(self, attempts: Attempts) -> Iterator[tuple[Prompt, Callable[[str], Candidate]]]:
        function, source = self._function, source_of(self._function)
        owner = function.owners[-1].name if function.owners else None
        about = " ".join([self._wish.text, *self._examples, source])
        start = self._start_of_reply()
        is_kept = bool(ast.get_docstring(self._old)) and not start and not self._wish.docstring
        kind = f"method of `{owner}`" if owner else "function"
        changing = f"This is the {kind}:\n```python\n{source}\n```\nChange it: {self._wish.text}"
        alike = most_alike(function) if self._is_new else ""
        parts = [
            outline(self._context, function.document.path, owner, about, self._old.name),
            alike and f"A similar one in the same file:\n```python\n{alike}\n```",
            f"Implement `{self._old.name}`, a {kind}: {self._wish.text}" if start else changing,
            "\n".join(["It must pass:", *(f"assert {e}" for e in self._examples)])
            * bool(self._examples),
            "Leave out the docstring." * is_kept,
        ]
        for number in range(_MOST_ATTEMPTS):
            # The fault comes late, so that the server can reuse what it made of the rest. A
            # started reply comes later still, so its first attempts go without.
            fault = attempts.fault and f"Take care, the last attempt was wrong: {attempts.fault}"
            told = [*parts, fault * (not start or number >= _MOST_ATTEMPTS - _CORRECTED)]
            messages = [system(_RULES), user("\n\n".join(filter(None, told)))]
            messages += [assistant(start)] * bool(start)
            temperature, tokens = _TEMPERATURE if number else 0, len(source) // 2 + 400
            yield Prompt(messages, temperature, tokens, ["\n```\n"]), partial(self._judge, start)

    def _start_of_reply(self) -> str:
        """Return the part of a stub that the model can go on from, up to its docstring's end.

        Left to itself, a small model spends most of its reply on a docstring of its own, and
        then implements that.
        """
        if not (self._is_new and self._wish.body and ast.get_docstring(self._old)):
            return ""
        head = copy.copy(self._old)
        head.body, head.decorator_list = head.body[:1], []
        return "" if self._wish.docstring or self._wish.hints else f"```python\n{unparse(head)}"

    def _judge(self, start: str, reply: str) -> Candidate:
        """Some servers go on from `start`, and others begin again."""
        is_whole = re.search(rf"\bdef {self._old.name}\(", reply)
        written = extract_function(reply if is_whole else start + reply, self._old.name)
        change = mended(self._context, fitted(self._function, written, self._wish))
        after = self._context.snapshot.with_changes([change])
        new = Subject(functions_in(after, change.path)[self._function.name]).node
        if self._wish.body and (fault := fault_in(new, self._wish.text, self._examples, self._old)):
            raise Refusal(fault)
        return self._checked(change)

    def _checked(self, change: FileChange) -> Candidate:
        candidate = self._examiner.examine(change, self._function.name)
        if candidate not in self._proposals:
            seconds = self._budget / 5
            proof = Proof(
                self._function.target, self._wish, candidate.exam, seconds, self._findings
            )
            try:
                self._proposals[candidate] = gate.propose(self._context, [change], proof.checks)
            except Refusal as refusal:
                self._proposals[candidate] = refusal
        if isinstance(verdict := self._proposals[candidate], Refusal):
            raise verdict
        return candidate

    def _question(self, candidate: Candidate, doubt: str) -> Question:
        offer = self._offer(candidate, "")
        accept = {"accept": answer_for(candidate.change)}
        return Question(
            "\n".join([f"Is this edit right? {doubt}", *offer.summary.splitlines()[1:]]),
            choices=[Choice("Accept it", "write the diff as shown", accept)],
            checks=offer.checks,
            unchecked=offer.unchecked,
            draft=[candidate.change],
        )

    def _offer(self, candidate: Candidate, support: str) -> Outcome:
        proposal, path = self._proposals[candidate], candidate.change.path
        assert isinstance(proposal, Proposal)
        lines = [f"Changed `{self._function.name}` in {path}. {support}".strip()]
        comparison = self._findings.comparisons.get(candidate.change.after.text)
        differences = comparison.differences[:_MOST_SHOWN] if comparison else ()
        if differences:
            lines += ["The old and the new code differ here:", *(f"    {d}" for d in differences)]
        elif comparison and self._wish.body:
            lines.append(f"The old and the new code: {comparison}.")
        elif self._is_new and not self._examples:
            samples = list(candidate.results.items())[:_MOST_SHOWN]
            lines += [f"    {trial} -> {shown(seen)}" for trial, seen in samples]
        if self._wish.docstring:
            lines.append("Nothing confirmed what the docstring says. Read it.")
        if not (self._examples or self._wish.keeps_behaviour or self._is_tested(candidate)):
            lines.append("With no example, nothing confirmed the meaning. Read the diff.")
        found = [
            {"call": d.call, "before": shown(d.before), "after": shown(d.after)}
            for d in differences
        ]
        return replace(Outcome.offering(proposal, "\n".join(lines)), data={"differences": found})
