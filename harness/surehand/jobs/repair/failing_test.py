"""The job on a failing test: find the function at fault, and have the model rewrite just that."""

from __future__ import annotations

import ast
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from surehand import gate
from surehand.context import Context
from surehand.jobs.repair import prompts, suspects
from surehand.jobs.repair.cheats import values_of
from surehand.jobs.repair.mutation_repair import lead
from surehand.jobs.repair.patch import Patch
from surehand.jobs.repair.proof import Proof, baseline, named
from surehand.model.client import Model, system, user
from surehand.model.errors import BadReply, OutOfTime
from surehand.model.replies import dedent, extract_function
from surehand.runner.scratch import Scratch
from surehand.runner.suites import run_tests
from surehand.syntax.nodes import last_line
from surehand.syntax.targets import Definition
from surehand.workspace.outcome import Check, Outcome, Proposal, Refusal, counted

_MOST_SUSPECTS = 3
_MOST_FUNCTION_CHARACTERS = 6000
_MOST_CONTEXT_CHARACTERS = 600
_MOST_HUNKS_TRIED = 6
_LED_TRY = 2  # not the first, since a lead costs a test run for each operator
_TEMPERATURES = (0.0, 0.0, 0.6, 0.8, 0.8, 1.0, 1.0, 1.0)  # of each round over the suspects


def repair_code(
    context: Context, written: str, path: str | None, instruction: str, deadline: float
) -> Outcome:
    snapshot, control = context.snapshot, context.control
    with Scratch(snapshot, context.settings, control) as scratch:
        control.progress(f"running {written}")
        started = time.monotonic()
        share = (deadline - started) / 3  # the suite runs twice, and the model needs time too
        test = suspects.reproduce(scratch, written, share)
        test_seconds = time.monotonic() - started
        functions = suspects.reached(snapshot, test)
        likely = _likely(scratch, test, functions, path, share / 3)
    control.progress("running the other tests")
    with Scratch(snapshot, context.settings, control) as scratch:
        suite = baseline(scratch, share)
    if test.id in suite.run.passed:
        raise Refusal(f"{test.id} passes in the whole suite, so it is flaky or depends on order.")
    definition = next(reversed(named(snapshot.read(test.path), test.name)), None)
    if definition is None:
        raise Refusal(f"{test.path} does not itself define `{test.name}`, so it cannot be read.")
    proof = Proof(test, values_of(definition), test_seconds, suite)
    search = _Search(context, proof, definition, functions, instruction)
    return search.run(likely, deadline - suite.seconds - test_seconds)


def _likely(
    scratch: Scratch,
    test: suspects.FailingTest,
    functions: list[Definition],
    path: str | None,
    seconds: float,
) -> list[Definition]:
    functions = [each for each in functions if len(_source(each)) <= _MOST_FUNCTION_CHARACTERS]
    # An editor sends the open file, which may well be the test's.
    if path and path != test.path:
        functions = [each for each in functions if each.document.path == path]
    if not functions:
        raise Refusal(
            f"{test.id} fails, but it runs no function of {path or 'the project'} that can be "
            f"rewritten (at most {_MOST_FUNCTION_CHARACTERS:,} characters, and not a test): "
            f"{test.error}"
        )
    if len(functions) == 1:
        return functions
    neighbours = run_tests(scratch, [test.path], seconds=seconds, trace=True)
    return suspects.ranked(functions, test, neighbours.results.values())[:_MOST_SUSPECTS]


@dataclass
class _Search:
    context: Context
    proof: Proof
    test: Definition
    reached: list[Definition]
    instruction: str
    tried: set[str] = field(default_factory=set)
    checks: tuple[Check, ...] = ()  # of the rewrite that came furthest
    reason: str = ""

    def run(self, likely: list[Definition], deadline: float) -> Outcome:
        model = Model(self.context.settings, self.context.control)
        failure, replies = self.proof.test, 0
        try:
            for function, seed, temperature in _rounds(likely):
                self.context.control.progress(f"rewriting {function.name}, try {seed + 1}")
                question = self._question(function, seed)
                if seed == _LED_TRY and (
                    lines := lead(self.context, self.proof, function, deadline)
                ):
                    question = prompts.CODE_LED.format(
                        _source(function), *lines, function.node.name
                    )
                try:
                    reply = model.chat(
                        [system(prompts.CODE_SYSTEM), user(question)],
                        temperature=temperature,
                        seed=seed,
                        max_tokens=len(_source(function)) // 2 + 200,
                        deadline=deadline,
                    )
                    replies += 1
                    patch = Patch.of(function, extract_function(reply, function.node.name))
                    return Outcome.offering(
                        self._proposal(patch, deadline),
                        f"Rewrote `{function.name}` in {function.document.path}, and "
                        f"{failure.id} now passes.\nIt failed with: {failure.error}",
                    )
                except (BadReply, Refusal) as fault:
                    self._note(fault)
            ending = "The tries ran out"
        except OutOfTime:
            if not replies:
                raise
            ending = "The time ran out"
        raise Refusal(
            f"No edit is offered. {ending} after {counted(replies, 'rewrite')} of "
            f"{', '.join(f'`{each.name}`' for each in likely)}. The best failed: {self.reason}\n"
            "Say what is wrong with `--instruction`, or try a stronger model.",
            checks=self.checks,
        )

    def _proposal(self, patch: Patch, deadline: float) -> Proposal:
        text = patch.change.after.text
        if not patch.hunks or text in self.tried:
            raise BadReply("The function came back unchanged.")
        self.tried.add(text)
        verify = partial(self.proof.checks, patch.function.target)
        if len(patch.hunks) > 1 and (smaller := self._smallest(patch, deadline)) != patch:
            try:
                return gate.propose(self.context, [smaller.change], verify)
            except gate.Rejected as rejected:
                self._note(rejected)
        return gate.propose(self.context, [patch.change], verify)

    def _smallest(self, patch: Patch, deadline: float) -> Patch:
        """A change that the test does not need is one that nothing has checked."""
        context = self.context
        with Scratch(context.snapshot, context.settings, context.control) as scratch:

            def passes(candidate: Patch) -> bool:
                scratch.write([candidate.change.after])
                return time.monotonic() < deadline and not self.proof.fault(scratch)

            for hunk in patch.optional_hunks()[:_MOST_HUNKS_TRIED]:
                if len(patch.hunks) > 1 and passes(patch.without(hunk)):
                    patch = patch.without(hunk)
        return patch

    def _note(self, fault: BadReply | Refusal) -> None:
        checks = fault.outcome.checks
        if not self.reason or len(checks) > len(self.checks):
            self.checks = checks
            self.reason = f'"{checks[-1].name}": {checks[-1].detail}' if checks else str(fault)

    def _question(self, function: Definition, seed: int) -> str:
        others = [*_constants(function), *(_source(e) for e in self.reached if e is not function)]
        while len("".join(others)) > _MOST_CONTEXT_CHARACTERS:
            others.remove(max(others, key=len))
        question = prompts.CODE.format(
            test=_source(self.test)[:_MOST_FUNCTION_CHARACTERS],
            error=self.proof.test.error,
            others=prompts.CODE_OTHERS.format("\n\n".join(others)) if others else "",
            function=_source(function),
        )
        request = prompts.CODE_REQUESTS[seed % len(prompts.CODE_REQUESTS)]
        return f"{question}{request.format(name=function.node.name)} {self.instruction}".strip()


def _rounds(likely: list[Definition]) -> Iterator[tuple[Definition, int, float]]:
    """The first suspect gets two tries before the next gets one."""
    tries = [
        (seed + rank, rank, function, seed, temperature)
        for rank, function in enumerate(likely)
        for seed, temperature in enumerate(_TEMPERATURES)
    ]
    for _, _, function, seed, temperature in sorted(tries, key=lambda each: each[:2]):
        yield function, seed, temperature


def _constants(function: Definition) -> Iterator[str]:
    """The module's assignments to the names that the function reads."""
    used = {node.id for node in ast.walk(function.node) if isinstance(node, ast.Name)}
    for statement in function.module.body:
        match statement:
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)) if name in used:
                yield function.document.source(statement)


def _source(function: Definition) -> str:
    lines = range(function.first_line, last_line(function.node) + 1)
    return dedent("\n".join(map(function.document.line, lines)))
