"""Run the failing test, and rank the functions that may be at fault."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from surehand.runner.scratch import Scratch
from surehand.runner.suites import Result, Run, run_tests, trace_key
from surehand.syntax.nodes import FunctionNode, last_line
from surehand.syntax.targets import Definition, definitions
from surehand.workspace.document import is_python
from surehand.workspace.layout import is_test_file
from surehand.workspace.outcome import Choice, Failure, Question, Refusal
from surehand.workspace.snapshot import Snapshot

_PLACE = re.compile(r'^(?:([^\s:]+\.py):(\d+):|\s*File "(.+\.py)", line (\d+))', re.MULTILINE)
_MOST_ERROR_LINES = 4


@dataclass(frozen=True)
class FailingTest:
    id: str
    cases: tuple[str, ...]  # the ids of all its parameter sets that are to pass
    result: Result

    @property
    def path(self) -> str:
        return self.id.partition("::")[0]

    @property
    def name(self) -> str:
        return without_case(self.id).partition("::")[2].replace("::", ".")

    @property
    def places(self) -> list[tuple[str, int]]:
        """The file and line of each frame of the failure, outermost first."""
        found = _PLACE.finditer(self.result.message)
        return [(match[1] or match[3], int(match[2] or match[4])) for match in found]

    @property
    def error(self) -> str:
        lines = self.result.message.strip().splitlines()
        marked = [line[1:].strip() for line in lines if line.startswith("E ")]
        said = [line for line in marked if line and not line.startswith(("Use -v", "?"))]
        unmarked = [line for line in lines[1:] if line[:1].strip()]  # as unittest writes it
        return "\n".join(line[:200] for line in (said or unmarked or lines)[:_MOST_ERROR_LINES])


def reproduce(scratch: Scratch, written: str, seconds: float) -> FailingTest:
    """`written` is a pytest id, a test file, or the bare name of a test function."""
    snapshot = scratch.snapshot
    file, separator, rest = written.partition("::")
    if separator or is_python(file):
        path = snapshot.read(snapshot.locate(file)).path
        run = run_tests(scratch, [f"{path}{separator}{rest}"], seconds=seconds, trace=True)
    else:
        header = re.compile(rf"def {re.escape(written)}\(")
        documents = snapshot.readable(filter(is_test_file, snapshot.python_files()))
        files = [each.path for each in documents if header.search(each.text)]
        run = Run()
        if files:
            run = run_tests(scratch, files, seconds=seconds, names=[written], trace=True)
    return _the_failure(run, written)


def _the_failure(run: Run, written: str) -> FailingTest:
    failed = sorted(run.failed)
    if broken := [each for each in failed if "::" not in each]:
        error = FailingTest(broken[0], (), run.results[broken[0]]).error
        raise Refusal(f"{broken[0]} cannot be imported, so no function can be blamed: {error}")
    if run.problem and run.collected:
        raise Refusal(f"{written} gave no result: {run.problem}.")
    if not run.results:
        why = f" ({run.problem})" if run.problem else ""
        raise Failure(
            f"There is no test `{written}`{why}. Give an id like tests/test_a.py::test_b."
        )
    if not failed:
        state = "passes already" if run.passed else "is skipped"
        raise Refusal(f"{written} {state}, so there is nothing to repair.")
    tests = {without_case(each): FailingTest(each, (), run.results[each]) for each in failed}
    if len(tests) > 1:
        raise Question(
            f"{len(tests)} tests fail there. Which one is to pass?",
            choices=[
                Choice(name, test.error.partition("\n")[0], {"test": name})
                for name, test in tests.items()
            ],
        )
    return FailingTest(failed[0], tuple(failed), run.results[failed[0]])


def reached(snapshot: Snapshot, test: FailingTest) -> list[Definition]:
    """The project's own functions that the test ran, in the order of their first calls."""
    paths = {path for path, _, _ in test.result.reached if not is_test_file(path)}
    known = {
        trace_key(each): each
        for document in snapshot.readable(sorted(paths - {test.path}))
        for each in definitions(document)
        if isinstance(each.node, FunctionNode)
    }
    return [known[key] for key in test.result.reached if key in known]


def ranked(
    functions: list[Definition], test: FailingTest, neighbours: Iterable[Result]
) -> list[Definition]:
    """By how much of the failing, and how little of the passing, tests run each (Ochiai).

    The function that raised gets a bonus. In a tie a callee comes before its caller, because a
    caller can be made to pass by working around a fault below it.
    """
    results = [each for each in neighbours if each.outcome != "skipped"] or [test.result]

    def suspicion(function: Definition) -> float:
        outcomes = [each.outcome for each in results if each.ran(function)]
        raised = any(
            path == function.document.path
            and function.first_line <= line <= last_line(function.node)
            for path, line in test.places[-1:]
        )
        score = outcomes.count("failed") / math.sqrt(len(outcomes) or 1) * (1.5 if raised else 1)
        return score / 2 if function.node.name == "__init__" else score  # every test runs those

    return sorted(functions, key=suspicion)[::-1]


def failing_in(functions: Sequence[Definition], neighbours: Run, test: FailingTest) -> list[str]:
    """Return the other tests that fail, and run one of these functions."""
    others = sorted(neighbours.failed - set(test.cases))
    return [each for each in others if any(map(neighbours.results[each].ran, functions))]


def without_case(test: str) -> str:
    path, separator, name = test.partition("::")
    return path + separator + name.partition("[")[0]
