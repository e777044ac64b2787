"""The new function's test, and the checks that the two must pass together."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from surehand.context import Context
from surehand.jobs.add.examining import Candidate
from surehand.jobs.add.further import call_in
from surehand.placement.request import FunctionRequest
from surehand.runner.calls import Call, Fact, Observation
from surehand.runner.scratch import Scratch
from surehand.runner.suites import run_tests
from surehand.testgen.subject import bind
from surehand.testgen.testfile.addition import NewTests
from surehand.testgen.testfile.location import collected_files
from surehand.testgen.testfile.rendering import Example, Story
from surehand.workspace.layout import module_name
from surehand.workspace.outcome import Check, counted
from surehand.workspace.snapshot import Snapshot

_SAMPLES = 2


def stories(wanted: FunctionRequest, candidate: Candidate) -> list[Story]:
    """A test for each example. With none, tests that record what it gave."""
    subject, name = candidate.subject, candidate.subject.node.name

    def arranged(call: ast.Call) -> Call:
        given = {key: ast.unparse(value) for key, value in bind(subject.signature, call).items()}
        is_whole = len(given) == len(call.args) + len(call.keywords)
        return subject.call(subject.inputs(given)) if is_whole else Call(ast.unparse(call))

    examples = []
    for tree, call in (call_in(example, name) for example in wanted.examples):
        assert call
        examples.append(
            Example(arranged(call), Observation("returned", facts=(_fact(tree, call),)))
        )
    for trial, seen in candidate.results.items() if not wanted.examples else ():
        if seen.facts and len(examples) < _SAMPLES and (call := call_in(str(trial), name)[1]):
            examples.append(Example(arranged(call), seen))
    title = f"test_{name.strip('_')}_{'matches_example' if wanted.examples else 'on_sample_input'}"
    return [
        Story(title + (f"_{number}" if examples[1:] else ""), (example,))
        for number, example in enumerate(examples, 1)
    ]


def _fact(example: ast.expr, call: ast.Call) -> Fact:
    match example:
        case ast.Compare(left, [ast.Eq() | ast.Is() as relation], [value]) if left is call:
            return Fact(
                "result", "is" if isinstance(relation, ast.Is) else "==", ast.unparse(value)
            )
    return Fact(ast.unparse(_Result(call).visit(example)), "==", "")


class _Result(ast.NodeTransformer):
    def __init__(self, call: ast.Call) -> None:
        self._call = call

    def visit_Call(self, node: ast.Call) -> ast.AST:
        return ast.Name("result") if node is self._call else self.generic_visit(node)


@dataclass(frozen=True)
class TestEvidence:
    tests: NewTests
    earlier: tuple[Check, ...]  # of the function alone, which no other file can change
    seconds: float

    def checks(self, context: Context, after: Snapshot) -> Iterator[Check]:
        yield from self.earlier
        yield from self.tests.passing(context, after)
        if collected_files(context.snapshot):
            yield self._others(context, after)

    def _others(self, context: Context, after: Snapshot) -> Check:
        name, source = "breaks no test", self.tests.source
        context.control.progress("Running the project's tests")
        word = module_name(after, source).rpartition(".")[2]
        related = [
            each.path for each in after.readable(collected_files(after)) if word in each.text
        ]
        with Scratch(after, context.settings, context.control) as scratch:
            now = run_tests(scratch, seconds=self.seconds, first=related, sources=[source])
        broken = now.failed
        if broken:
            files = {test.partition("::")[0] for test in broken} & {*context.snapshot.files()}
            with Scratch(context.snapshot, context.settings, context.control) as scratch:
                broken -= run_tests(scratch, sorted(files), seconds=self.seconds).failed
        if broken:
            return Check(
                name, False, f"it breaks {min(broken)}: {now.results[min(broken)].message}"
            )
        if not now.results:
            return Check(name, False, f"the project's tests did not run: {now.problem}")
        detail = f"{counted(len(now.passed), 'test')} passed"
        detail += f", and {len(now.failed)} failed before too" if now.failed else ""
        if now.problem:
            detail += f"; only {len(now.results)} of {now.collected} ran, as {now.problem}"
        return Check(name, True, detail)
