"""The new function's test, and the checks that the two must pass together."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace

from surehand.context import Context
from surehand.gate.tests import compare_tests
from surehand.jobs.shared.examining import Candidate, Exam
from surehand.jobs.shared.examples import call_in
from surehand.placement.request import FunctionRequest
from surehand.runner.calls import Call, Fact, Observation
from surehand.syntax.unparsing import unparse
from surehand.testgen.subject import RECEIVER, Subject, bind
from surehand.testgen.testfile.addition import NewTests
from surehand.testgen.testfile.rendering import Example, Story
from surehand.workspace.outcome import Check, Unchecked
from surehand.workspace.snapshot import Snapshot

_SAMPLES = 2


def stories(wanted: FunctionRequest, candidate: Candidate) -> list[Story]:
    """A test for each example. With none, tests that record what it gave."""
    subject, name = candidate.subject, candidate.subject.node.name

    def arranged(call: ast.Call) -> Call:
        given = {key: unparse(value) for key, value in bind(subject.signature, call).items()}
        is_whole = len(given) == len(call.args) + len(call.keywords)
        if subject.has_receiver and isinstance(call.func, ast.Attribute):
            given[RECEIVER] = unparse(call.func.value)
        return subject.call(subject.inputs(given)) if is_whole else Call(unparse(call))

    examples = []
    for tree, call in (call_in(example, name) for example in wanted.examples):
        assert call
        if any(isinstance(node, ast.NamedExpr) for node in ast.walk(tree)):  # Its order matters.
            whole = Observation("returned", facts=(Fact("result", "==", ""),))
            examples.append(Example(Call(unparse(tree)), whole))
        else:
            seen = Observation("returned", facts=(_fact(tree, call),))
            examples.append(Example(arranged(call), seen))
    for trial, seen in candidate.results.items() if not wanted.examples else ():
        if seen.facts and len(examples) < _SAMPLES and (call := call_in(str(trial), name)[1]):
            examples.append(Example(arranged(call), _as_tested(seen, subject)))
    title = f"test_{name.strip('_')}_{'matches_example' if wanted.examples else 'on_sample_input'}"
    return [
        Story(title + (f"_{number}" if examples[1:] else ""), (example,))
        for number, example in enumerate(examples, 1)
    ]


def _as_tested(seen: Observation, subject: Subject) -> Observation:
    """Keep what happened to the object, under the name that the test gives it."""
    variable = subject.variable(RECEIVER) if subject.has_receiver else ""
    own = (fact for fact in seen.changes if variable and "receiver" in fact.subject)
    changes = (replace(f, subject=f.subject.replace("receiver", variable, 1)) for f in own)
    return replace(seen, changes=tuple(changes))


def _fact(example: ast.expr, call: ast.Call) -> Fact:
    match example:
        case ast.Compare(left, [ast.Eq() | ast.Is() as relation], [value]) if left is call:
            return Fact("result", "is" if isinstance(relation, ast.Is) else "==", unparse(value))
    return Fact(unparse(_Result(call).visit(example)), "==", "")


class _Result(ast.NodeTransformer):
    def __init__(self, call: ast.Call) -> None:
        self._call = call

    def visit_Call(self, node: ast.Call) -> ast.AST:
        return ast.Name("result") if node is self._call else self.generic_visit(node)


@dataclass(frozen=True)
class TestEvidence:
    tests: NewTests
    exam: Exam
    seconds: float

    def checks(self, context: Context, after: Snapshot) -> Iterator[Check | Unchecked]:
        yield from self.exam.checks(context, after)
        yield from self.tests.passing(context, after)
        name, tests = "breaks no test", compare_tests(context, after, seconds=self.seconds)
        reason = tests.proves_nothing
        yield Unchecked(name, f"Before the edit, {reason}.") if reason else tests.check(name)
