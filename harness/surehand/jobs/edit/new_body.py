"""What confirms the body that a model wrote for a stub. There is no old code to compare it with."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence

from surehand.context import Context
from surehand.gate.compare import calling
from surehand.gate.tests import related_tests
from surehand.jobs.shared.doctests import doctest_calls
from surehand.jobs.shared.examining import Candidate
from surehand.runner.calls import Call
from surehand.runner.scratch import Scratch
from surehand.runner.suites import run_tests
from surehand.syntax.nodes import last_name
from surehand.syntax.parsing import expression
from surehand.syntax.targets import Definition
from surehand.testgen.call_examples import examples_in
from surehand.testgen.probes import instrumented
from surehand.testgen.subject import Subject, bind
from surehand.workspace.outcome import Check, counted
from surehand.workspace.snapshot import Snapshot

AWAITED = "passes the tests that wait for it"
_UNWRITTEN = "NotImplementedError"
_PROMISED_ERROR = re.compile(r"\b[Rr]aise[sd]?\b\W+(?:\w+\W+){0,3}?(\w+(?:Error|Exception))\b")


def waiting_tests(context: Context, stub: Definition, seconds: float) -> list[str]:
    """Return the tests that call the stub, and fail."""
    related = related_tests(context, [stub.document.path])
    if not related:
        return []
    context.control.progress(f"Looking for tests of `{stub.name}`")
    with Scratch(context.snapshot, context.settings, context.control) as scratch:
        run = run_tests(scratch, related, seconds=seconds, trace=True)
    return sorted(test for test in run.failed if "::" in test and run.results[test].ran(stub))


def passing(
    context: Context, after: Snapshot, new: Subject, tests: Sequence[str], seconds: float
) -> Iterator[Check]:
    """A test that now gets as far as another stub says nothing about this one."""
    with Scratch(after, context.settings, context.control) as scratch:
        run = run_tests(scratch, tests, seconds=seconds)
    is_whole = _UNWRITTEN not in map(last_name, ast.walk(new.node))
    errors = {test: run.results[test].error for test in sorted(run.failed)}
    faults = (f"{t} fails: {e}" for t, e in errors.items() if not (is_whole and _UNWRITTEN in e))
    if fault := next(faults, run.problem and f"After the edit, {run.problem}."):
        yield Check(AWAITED, False, fault)
    elif run.passed:
        yield Check(AWAITED, True, counted(len(run.passed), "test"))


def doubt(context: Context, candidate: Candidate) -> str:
    """Say what the examples leave open. Attempts that agree there may all have guessed alike."""
    subject, examples = candidate.subject, candidate.exam.examples
    calls = [*(Call(f"bool({each})") for each in examples), *doctest_calls(subject.node).values()]
    if not calls:
        return ""  # The summary then says that nothing confirmed the meaning.
    if len(calls) == len(examples) and all(map(_changes_nothing, examples)):
        return "Each example gets back what it gives, so none shows what the function does."
    answers = {_answer(each, subject.called_as) for each in examples}
    if len(calls) == len(examples) and answers in ({True}, {False}):
        return f"Each example gives {True in answers}, and none gives {False in answers}."
    if name := _untried_parameter(subject, examples):
        return f"No example gives `{name}`, so nothing checked what it does."
    variant, probes = instrumented(subject)
    after = context.snapshot.with_changes([candidate.change])
    with calling(context, after, candidate.change.path) as caller:
        seen = caller.observe(calls, variant, imports=candidate.exam.imports, cpu_seconds=2)
    taken = {number for each in seen for number in each.hits}
    for number, probe in enumerate(probes):
        if probe.kind == "branch" and number not in taken and not isinstance(probe.node, ast.For):
            node = probe.node.pattern if isinstance(probe.node, ast.match_case) else probe.node
            line = subject.definition.document.line(vars(node)["lineno"])
            return f"No example goes both ways at `{line.strip()}`."
    raised = {each.error.rpartition(".")[2] for each in (*seen, *candidate.results.values())}
    for error in _PROMISED_ERROR.findall(ast.get_docstring(subject.node) or ""):
        if error not in raised:
            return f"The docstring speaks of raising {error}, and no input made it do so."
    return ""


def _changes_nothing(example: str) -> bool:
    """As `tidy("a") == "a"` does, which a body with the opposite effect may pass too."""
    match expression(example):
        case ast.Compare(ast.Call(_, [given]), [ast.Eq() | ast.Is()], [result]):
            return ast.dump(given) == ast.dump(result)
    return False


def _answer(example: str, function: str) -> bool | None:
    """Return the truth value that an example asks of the function, if that is all it asks."""
    match expression(example):
        case ast.Compare(call, [ast.Eq() | ast.Is()], [ast.Constant(bool(answer))]):
            pass
        case ast.UnaryOp(ast.Not(), call):
            answer = False
        case other:
            call, answer = other or ast.Constant(None), True
    return answer if isinstance(call, ast.Call) and last_name(call) == function else None


def _untried_parameter(subject: Subject, examples: Sequence[str]) -> str | None:
    written = [*examples, *(each.source.strip() for each in examples_in(subject.node))]
    nodes = (node for each in written for node in ast.walk(expression(each) or ast.Pass()))
    calls = [n for n in nodes if isinstance(n, ast.Call) and last_name(n) == subject.called_as]
    given = {name for call in calls for name in bind(subject.signature, call)}
    has_other_keyword = any(k.arg not in given for call in calls for k in call.keywords)
    for each in subject.signature if calls else ():
        is_given = each.name in given or (each.kind == "double star" and has_other_keyword)
        if not each.is_required and not is_given:
            return each.name
    return None
