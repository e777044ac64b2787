"""What an edited function must show, beyond its examples. None of it asks the model."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterator
from dataclasses import dataclass, field

from surehand.context import Context
from surehand.gate import compare
from surehand.gate.tests import compare_tests
from surehand.jobs.edit import new_body
from surehand.jobs.edit.request import Wish
from surehand.jobs.shared.doctests import doctest_faults
from surehand.jobs.shared.examining import Exam
from surehand.jobs.shared.reading import is_stub
from surehand.runner.suites import Run
from surehand.syntax.nodes import FunctionNode, last_name
from surehand.syntax.unparsing import unparse
from surehand.testgen.call_examples import examples_in
from surehand.testgen.input_mutation import literal
from surehand.testgen.subject import Subject
from surehand.workspace.outcome import Check, Unchecked, counted
from surehand.workspace.snapshot import Snapshot

TESTS = "breaks no related test"
_SECONDS = 8
_ALSO_FITS: dict[str, tuple[type, ...]] = {"float": (int,), "complex": (int, float)}


@dataclass
class Findings:
    """What the checks learnt on the way, for the next candidate and for the summary."""

    suite: Run | None = None  # before the edit
    waiting: list[str] = field(default_factory=list)  # the tests that fail because of a stub
    comparisons: dict[str, compare.Comparison] = field(default_factory=dict)  # by the file's text


@dataclass(frozen=True)
class Proof:
    target: str
    wish: Wish
    exam: Exam
    test_seconds: float
    findings: Findings

    def checks(self, context: Context, after: Snapshot) -> Iterator[Check | Unchecked]:
        path, _, name = self.target.partition("::")
        old, new = (Subject(compare.functions_in(s, path)[name]) for s in (context.snapshot, after))
        if not self.wish.body:
            is_same = compare.executable(old.node) == compare.executable(new.node)
            yield Check("changes no code", is_same, "only the docstring or the hints differ")
        yield from self.exam.checks(context, after)
        yield from _doctests(context, after, old, new)
        if self.wish.hints:
            yield _result_hint(context, after, new)
        if not is_stub(old.node):
            yield self._compared(context, after, path)
        elif waiting := self.findings.waiting:
            yield from new_body.passing(context, after, new, waiting, self.test_seconds)
        tests = compare_tests(
            context, after, seconds=self.test_seconds, only_related=True, before=self.findings.suite
        )
        self.findings.suite = tests.before
        reason = tests.proves_nothing
        yield Unchecked(TESTS, f"Before the edit, {reason}.") if reason else tests.check(TESTS)

    def _compared(self, context: Context, after: Snapshot, path: str) -> Check | Unchecked:
        comparison = compare.compare(context, after, self.target, _SECONDS)
        self.findings.comparisons[after.read(path).text] = comparison
        name = "changes no behaviour" if self.wish.keeps_behaviour else "adds no crash"
        if comparison.problem:
            return Unchecked(name, f"The old and the new code were {comparison}.")
        faults = (d for d in comparison.differences if self.wish.keeps_behaviour or d.is_new_crash)
        if fault := next(faults, None):
            return Check(name, False, f"{fault}.")
        tried = counted(comparison.inputs, "generated input")
        return Check(name, True, tried if comparison.differences else str(comparison))


def _doctests(context: Context, after: Snapshot, old: Subject, new: Subject) -> Iterator[Check]:
    """Each example of the docstring must hold, unless it is an old one that never did."""

    def faults(snapshot: Snapshot, subject: Subject) -> dict[str, str]:
        if is_stub(subject.node) or not examples_in(subject.node):
            return {}
        with compare.calling(context, snapshot, subject.definition.document.path) as caller:
            return doctest_faults(caller, subject.node)

    now = faults(after, new)
    before = faults(context.snapshot, old) if any(now.values()) else {}
    if needed := [fault for source, fault in now.items() if not (fault and before.get(source))]:
        fault = next(filter(None, needed), "")
        yield Check("meets its doctests", not fault, fault or counted(len(needed), "example"))


def _result_hint(context: Context, after: Snapshot, subject: Subject) -> Check | Unchecked:
    """Call the function with arguments of the hinted types, and look at what it returns."""
    name, allowed = "returns what its hint says", _classes(subject.node.returns)
    if not allowed or not isinstance(subject.node, ast.FunctionDef):
        return Unchecked(name, "Only a hint of built-in types is checked. Run your type checker.")
    with compare.calling(context, after, subject.definition.document.path) as caller:
        search = compare.explore(context, after, subject, caller, _SECONDS)
    cases = sorted(search.cases.values(), key=lambda case: case.cost)
    plain = (c for c in cases if c.seen.facts and c.seen.facts[0].subject == "result")
    results = {c.inputs: literal(c.seen.facts[0].expected) for c in plain if c.seen.wrapper == "{}"}
    results = {inputs: value for inputs, value in results.items() if value is not ...}
    for inputs, value in results.items():
        if not isinstance(value, allowed):
            call = compare.written(subject, inputs)
            return Check(name, False, f"`{call}` returns {value!r:.80}, which the hint leaves out.")
    if not results or subject.kind == "constructor":
        return Unchecked(name, "No call gave a plain value. Run your type checker.")
    return Check(name, True, counted(len(results), "generated input"))


def _classes(hint: ast.expr | None) -> tuple[type, ...]:
    """Return the built-in classes that a hint allows, or none if it names any other."""
    parts: list[ast.expr | None]
    match hint:
        case ast.Constant(None):
            return (type(None),)
        case ast.BinOp(left, ast.BitOr(), right):
            parts = [left, right]
        case ast.Subscript(_, inner) if last_name(hint) in ("Optional", "Union"):
            parts = [*getattr(inner, "elts", [inner])]
            parts += [ast.Constant(None)] * (last_name(hint) == "Optional")
        case _:
            word = last_name(hint).lower()
            found = getattr(builtins, word, None)
            return (found, *_ALSO_FITS.get(word, ())) if isinstance(found, type) else ()
    groups = [_classes(part) for part in parts]
    return tuple(each for group in groups for each in group) if all(groups) else ()


def reads_its_signature(function: FunctionNode) -> str | None:
    """Return a decorator that may act on the hints or the docstring, as a web framework's does."""
    plain = {"staticmethod", "classmethod", "property", "cached_property", "abstractmethod"}
    plain |= {"cache", "lru_cache", "contextmanager", "asynccontextmanager", "override", "final"}
    return next((unparse(d) for d in function.decorator_list if last_name(d) not in plain), None)
