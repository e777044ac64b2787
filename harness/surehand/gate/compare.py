"""Run the old and the new code of a function on generated inputs, and show where they differ.

    with Comparer(context, after) as comparer:
        for target in changed_functions(context.snapshot, after, paths):
            print(comparer.compare(target))

Inputs are searched for on both sides, so a branch that only one side has is reached too. What is
compared is the result, the error, what is printed, and what happens to the arguments and to `self`.
Finding no difference is evidence, not proof, so a result always says how many inputs were tried.
"""

from __future__ import annotations

import ast
import copy
import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Self

from surehand.context import Context
from surehand.runner.calls import Caller, Observation
from surehand.runner.scratch import Scratch
from surehand.syntax.nodes import FunctionNode, is_docstring, last_name
from surehand.syntax.targets import Definition, definitions
from surehand.testgen.search import Search, why_no_result
from surehand.testgen.subject import HISTORY, Inputs, Subject, is_callable_form
from surehand.testgen.vocabulary import Namespace, Vocabulary
from surehand.workspace.outcome import Refusal, counted
from surehand.workspace.snapshot import Snapshot

SECONDS = 20  # for one function, roughly; a search that finds nothing new stops sooner
_MOST_INPUTS = 600
_MOST_CONFIRMED = 12
_CALL_SECONDS, _PATIENT_CALL_SECONDS = 0.05, 1.0  # of processor time
_PICKLED = re.compile(r"__import__\('pickle'\)\.loads\(bytes\.fromhex\('\w*'\)\)")
_ADDRESS = re.compile(r"0x[0-9a-fA-F]{6,}")


@dataclass(frozen=True)
class Difference:
    call: str  # as a user would write it
    before: Observation
    after: Observation

    @property
    def is_new_crash(self) -> bool:
        """Whether a call that used to work now hangs, or raises an error that no code meant."""
        return self.before.kind == "returned" and is_crash(self.after)

    def __str__(self) -> str:
        return f"`{self.call}`: {shown(self.before)} before, {shown(self.after)} now"


@dataclass(frozen=True)
class Comparison:
    target: str  # `path.py::Class.method`
    inputs: int = 0  # how many gave something to compare
    differences: tuple[Difference, ...] = ()  # the smallest input first
    unreached: tuple[int, ...] = ()  # the lines of the new code that no input ran
    problem: str = ""  # why nothing was compared, if so; it completes "because"

    def __str__(self) -> str:
        if self.problem:
            return f"not compared, because {self.problem}"
        if self.differences:
            return str(self.differences[0])
        lines = ", ".join(map(str, self.unreached[:5])) + (", ..." if self.unreached[5:] else "")
        missed = f"; none reached line {lines}" if lines else ""
        return f"no difference in {counted(self.inputs, 'input')}{missed}"


def compare(context: Context, after: Snapshot, target: str, seconds: float = SECONDS) -> Comparison:
    """Compare one function. Raises Refusal if the workspace is not trusted."""
    with Comparer(context, after) as comparer:
        return comparer.compare(target, seconds)


def changed_functions(before: Snapshot, after: Snapshot, paths: Iterable[str]) -> list[str]:
    """Return the functions on both sides whose code changed, or a constant that they read."""
    targets = []
    for path in paths:
        if not path.endswith(".py"):
            continue
        try:
            old, new = functions_in(before, path), functions_in(after, path)
        except Refusal:  # The file is on one side only, or does not parse.
            continue
        if not (shared := [name for name in new if name in old]):
            continue
        assigned = _assignments(old[shared[0]].module) ^ _assignments(new[shared[0]].module)
        constants = {name for name, _ in assigned}
        targets += [
            new[name].target
            for name in shared
            if executable(old[name].node) != executable(new[name].node)
            or not constants.isdisjoint(map(last_name, ast.walk(new[name].node)))
        ]
    return targets


def functions_in(snapshot: Snapshot, path: str) -> dict[str, Definition]:
    """Return the functions and methods that can be called, by name. The last of a name wins."""
    return {d.name: d for d in definitions(snapshot.read(path)) if is_callable_form(d)}


def executable(function: ast.AST) -> str:
    """Return a text that is equal for code that differs only in layout, docstrings and hints."""
    return ast.dump(_WithoutHints().visit(copy.deepcopy(function)) or function)


class Comparer:
    """Compares `context.snapshot` with `after`. Use it in a `with`: its processes are shared."""

    def __init__(self, context: Context, after: Snapshot) -> None:
        self._context, self._snapshots = context, (context.snapshot, after)
        self._sides: list[_Side] = []

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._sides = [_Side(self._context, each, stack) for each in self._snapshots]
            self._close = stack.pop_all().close
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def compare(
        self, target: str, seconds: float = SECONDS, given: Sequence[Mapping[str, str]] = ()
    ) -> Comparison:
        """`given` adds inputs of the caller's own, each a source text for each parameter."""
        self._context.control.progress(f"Comparing the old and the new {target}")
        try:
            return self._compare(target, seconds, given)
        except Refusal as refusal:
            return Comparison(target, problem=str(refusal).rstrip("."))

    def _compare(
        self, target: str, seconds: float, given: Sequence[Mapping[str, str]]
    ) -> Comparison:
        path, _, name = target.partition("::")
        subjects = [side.subject(path, name) for side in self._sides]
        if not _takes_the_old_calls(*subjects):
            raise Refusal("its parameters changed")
        old, new = (
            side.explore(subject, seconds / 3, given)
            for side, subject in zip(self._sides, subjects, strict=True)
        )
        inputs = _shared_inputs(old, new)
        imports = [*dict.fromkeys([*old.imports, *new.imports])]

        def observe(role: str, chosen: list[Inputs], cpu_seconds: float) -> list[list[Observation]]:
            calls, observed = [old.subject.call(each) for each in chosen], []
            for side in self._sides:
                caller = side.caller(path, role)
                caller.load()
                # A difference that has been seen must not be lost for want of time to confirm it.
                deadline = time.monotonic() + seconds if role == "judge" else float("inf")
                observed.append(
                    caller.observe(
                        calls, imports=imports, deadline=deadline, cpu_seconds=cpu_seconds
                    )
                )
            return observed

        # The judges make the same calls in the same order, so state that builds up is alike too.
        rows = zip(inputs, *observe("judge", inputs, _CALL_SECONDS), strict=False)
        seen = {each: (a, b) for each, a, b in rows if _is_comparable(a, b)}
        apart = [each for each, pair in seen.items() if differ(*pair)]
        agreeing = len(seen) - len(apart)
        apart.sort(key=lambda each: (is_crash(seen[each][0]), is_crash(seen[each][1])))
        crashing = [each for each in apart if is_crash(seen[each][1])][:2]
        apart = [*dict.fromkeys([*apart[:_MOST_CONFIRMED], *crashing])]
        # A difference counts only if other processes, with another history, show it again.
        again = zip(apart, *observe("explorer", apart, _PATIENT_CALL_SECONDS), strict=False)
        differences = tuple(
            Difference(written(old.subject, each), a, b)
            for each, a, b in again
            if differ(a, b) and not differ(a, seen[each][0]) and not differ(b, seen[each][1])
        )
        if not differences and (not agreeing or len(seen) > 2 * agreeing):
            unsteady = "its result differs from one run to the next"
            raise Refusal(unsteady if seen else why_no_result(list(old.cases.values())))
        count = len(seen) if differences else agreeing
        return Comparison(target, count, differences, _unreached(new))


class _Side:
    """The project before or after the change, in a scratch copy."""

    def __init__(self, context: Context, snapshot: Snapshot, stack: ExitStack) -> None:
        self._context, self._snapshot = context, snapshot
        self._scratch = stack.enter_context(Scratch(snapshot, context.settings, context.control))
        self._running = stack.enter_context(ExitStack())
        self._callers: dict[tuple[str, str], Caller] = {}

    def subject(self, path: str, name: str) -> Subject:
        if not (found := functions_in(self._snapshot, path).get(name)):
            raise Refusal("it is not a function both before and after the change")
        return Subject(found)

    def caller(self, path: str, role: str) -> Caller:
        if any(known != path for known, _ in self._callers):
            self._running.close()
            self._callers.clear()
        if (path, role) not in self._callers:
            self._callers[path, role] = self._running.enter_context(Caller(self._scratch, path))
        return self._callers[path, role]

    def explore(
        self, subject: Subject, seconds: float, given: Sequence[Mapping[str, str]]
    ) -> Search:
        caller = self.caller(subject.definition.document.path, "explorer")
        return explore(self._context, self._snapshot, subject, caller, seconds, given)


@contextmanager
def calling(context: Context, snapshot: Snapshot, path: str) -> Iterator[Caller]:
    """Give a process that has imported one module of a scratch copy of the snapshot."""
    scratch = Scratch(snapshot, context.settings, context.control)
    with scratch, Caller(scratch, path) as caller:
        yield caller


def explore(
    context: Context,
    snapshot: Snapshot,
    subject: Subject,
    caller: Caller,
    seconds: float,
    given: Sequence[Mapping[str, str]] = (),
) -> Search:
    """Search for inputs that reach each branch, starting from those `given`. Raises Refusal."""
    caller.load()
    vocabulary = Vocabulary(context.analyzer.resolver(snapshot))
    home = Namespace(vocabulary, subject.definition.document.path)
    search = Search(subject, home, caller, time.monotonic() + seconds)
    for name, pool in search.pools.items():
        pool[:] = dict.fromkeys([*(each[name] for each in given if name in each), *pool])
    search.attempt([dict(each) for each in given], cpu_seconds=_PATIENT_CALL_SECONDS)
    search.run()
    return search


def differ(one: Observation, other: Observation) -> bool:
    """Whether a caller could tell the two apart. Two accidental crashes count as alike."""
    if one.kind == other.kind == "stopped" or (is_crash(one) and is_crash(other)):
        return False
    if one.on_purpose and other.on_purpose:
        if _ADDRESS.sub("", one.detail) != _ADDRESS.sub("", other.detail):
            return True
    return one.behaviour != other.behaviour


def is_crash(seen: Observation) -> bool:
    """Whether the call hung, or raised an error that the project did not raise itself."""
    return seen.detail == "does not end" or (seen.kind == "raised" and not seen.on_purpose)


def shown(seen: Observation) -> str:
    """Say in a few words what a call did."""
    if seen.kind == "raised":
        return f"raises {seen.error}" + (f"({seen.detail[:80]!r})" if seen.on_purpose else "")
    if seen.kind != "returned":
        return seen.detail
    parts = [
        fact.expected if fact.subject == "result" else f"{fact.subject} = {fact.expected}"
        for fact in (*seen.facts, *seen.changes)
    ]
    parts += [f"prints {seen.printed!r}"] if seen.printed else []
    text = ", ".join(parts) or "an object"
    return text if len(text) <= 200 else f"{text[:197]}..."


def written(subject: Subject, inputs: Inputs) -> str:
    """Write the call on one line."""
    call = subject.call(inputs, inline=True)
    steps = (f"{name} = {source}" if name else source for name, source in call.arrange)
    return _PICKLED.sub("<the test's object>", "; ".join([*steps, call.act]))


def _is_comparable(one: Observation, other: Observation) -> bool:
    """Whether both were called, and at least one did something that can be written down."""
    is_visible = (
        seen.on_purpose or (seen.kind == "returned" and seen.facts) for seen in (one, other)
    )
    return "unbuilt" not in (one.kind, other.kind) and any(is_visible)


def _takes_the_old_calls(old: Subject, new: Subject) -> bool:
    names = {each.name for each in old.signature}
    kept = {each.name for each in new.signature if each.name in names or each.is_required}
    return old.kind == new.kind and kept == names


def _shared_inputs(old: Search, new: Search) -> list[Inputs]:
    """Return inputs for the old signature, small ones first. Each branch keeps its best input."""
    leaders = {case.inputs for search in (old, new) for case in search.leaders()}
    cases = [case for search in (old, new) for case in search.cases.values()]
    hangs = [case.inputs for case in cases if case.seen.detail == "does not end"]
    cases.sort(key=lambda case: (HISTORY in dict(case.inputs), case.cost))
    # Each hang costs a time-out, so a few stand for all.
    every = dict.fromkeys(case.inputs for case in cases if case.inputs not in hangs[3:])
    fitting = [each for each in every if set(old.subject.inputs(dict(each))) == set(each)]
    chosen = [each for n, each in enumerate(fitting) if n < _MOST_INPUTS or each in leaders]
    return sorted(chosen, key=lambda each: sum(len(source) for _, source in each))


def _unreached(search: Search) -> tuple[int, ...]:
    ran = (case.seen for case in search.cases.values() if case.seen.kind != "stopped")
    hits = {hit for seen in ran for hit in seen.hits}
    missed = (probe for number, probe in enumerate(search.probes) if number not in hits)
    nodes = (probe.node for probe in missed if probe.kind == "statement")
    return tuple(sorted({node.lineno for node in nodes if isinstance(node, ast.stmt)}))


def _assignments(parent: ast.Module | ast.ClassDef) -> set[tuple[str, str]]:
    """Return each name that the module or one of its classes assigns, with the value."""
    found = set()
    for node in parent.body:
        match node:
            case ast.ClassDef():
                found |= _assignments(node)
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                found.add((name, ast.dump(value) if value else ""))
    return found


class _WithoutHints(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST | None:
        if is_docstring(node):
            return None
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, FunctionNode):
            node.returns = None
        elif isinstance(node, ast.AnnAssign) and node.value:
            node = ast.Assign([node.target], node.value)
        return self.generic_visit(node)
