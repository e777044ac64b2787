"""Judge a repair by what it does beside the inputs of the test.

A real fix treats the tested input like others. A special case is a new branch, or a new result,
that only the test's own value of some argument leads to.
"""

from __future__ import annotations

import ast
import time
from collections import Counter
from collections.abc import Sequence
from random import Random

from surehand.context import Context
from surehand.gate.compare import differ, explore, written
from surehand.runner.calls import Caller
from surehand.runner.scratch import Scratch
from surehand.runner.variants import Coverage
from surehand.syntax.nodes import FunctionNode, is_docstring, parameters_of
from surehand.syntax.targets import Definition
from surehand.syntax.unparsing import unparse
from surehand.testgen.constants import Constants
from surehand.testgen.input_mutation import literal, nudged
from surehand.testgen.search import Case, Search
from surehand.testgen.subject import RECEIVER, Inputs, Subject
from surehand.workspace.outcome import Check, Refusal, Unchecked, counted
from surehand.workspace.snapshot import Snapshot

NAME = "does not special-case the test"
Arguments = dict[str, str]  # an expression for each parameter

_SECONDS = 10
_NUDGES = 12
_FEWEST_OTHERS = 3


def tested_inputs(function: Definition, coverage: Coverage) -> list[Arguments]:
    """Return those of the test's calls that can be made again, in the terms of the input search."""
    subject, inputs = Subject(function), []
    for call in coverage.calls:
        given = {each.name: call.get(each.name, "") for each in subject.signature}
        if subject.has_receiver:
            given[RECEIVER] = call.get(parameters_of(subject.node.args)[0].arg, "")
        for each in subject.signature:
            usual = unparse(each.default) if each.default else None
            if not each.is_required and given[each.name] in (
                usual,
                "",
                *("()", "{}") * (not usual),
            ):
                del given[each.name]
        if all(given.values()):
            inputs.append(given)
    return inputs


def with_neighbours(inputs: Sequence[Arguments]) -> list[Arguments]:
    """Return the inputs, and then inputs that differ from one of them in a single argument."""
    chance, found = Random(0), list(inputs)
    for given in inputs:
        for name, source in given.items():
            value, others = literal(source), [v for key, v in given.items() if key != name]
            near = [nudged(source, others, Constants(), chance) for _ in range(_NUDGES)]
            near += [repr(value + 1), repr(value - 1)] if type(value) is int else []
            found += [{**given, name: each} for each in dict.fromkeys(near) if each != source]
    return found


def judge(
    context: Context,
    after: Snapshot,
    before_edit: Definition,
    after_edit: Definition,
    tested: Sequence[Arguments],
) -> Check | Unchecked:
    path, old, new = after_edit.document.path, Subject(before_edit), Subject(after_edit)
    added = _decisions(new.node) - _decisions(old.node)
    if not added:
        return Check(NAME, True, "it adds no condition, test for equality or constant")
    if not tested:
        return Unchecked(NAME, "The test's arguments cannot be rebuilt, so no others were tried.")
    try:
        with Scratch(after, context.settings, context.control) as scratch:
            with Caller(scratch, path) as caller:
                search = explore(context, after, new, caller, _SECONDS, with_neighbours(tested))
            cases = [c for c in search.cases.values() if c.seen.kind in ("returned", "raised")]
            scratch.write([context.snapshot.read(path)])
            with Caller(scratch, path) as caller:
                caller.load()
                before = caller.observe(
                    [new.call(case.inputs) for case in cases],
                    imports=search.imports,
                    deadline=time.monotonic() + _SECONDS,
                    cpu_seconds=0.05,
                )
    except Refusal as refusal:
        return Unchecked(NAME, f"The function cannot be called by itself: {refusal}")
    changed = [case for case, was in zip(cases, before, strict=False) if differ(was, case.seen)]
    groups = _new_branches(search, old, cases) + [changed] * ("constant" in added)
    own = {new.inputs(each) for each in tested}
    if not own & {case.inputs for case in changed} or len(cases) < len(own) + _FEWEST_OTHERS:
        return Unchecked(NAME, "Called by itself, the function does not show the repair.")
    for group in groups:
        if found := _singled_out(group, cases, own):
            inputs, parameter = found
            detail = (
                f"`{written(new, inputs)}` is treated apart, and no other value of `{parameter}` "
                f"is, in {counted(len(cases), 'input')}."
            )
            return Check(NAME, False, detail)
    others = sum(case.inputs not in own for case in changed)
    return Check(
        NAME, True, f"it changes {others} of {counted(len(cases) - len(own), 'other input')}"
    )


def _decisions(function: FunctionNode) -> Counter[str]:
    """Count the means by which code can tell one input from another."""
    counts = Counter[str]()
    for node in (n for each in function.body if not is_docstring(each) for n in ast.walk(each)):
        counts["condition"] += isinstance(node, ast.If | ast.IfExp | ast.BoolOp | ast.match_case)
        counts["equality"] += isinstance(node, ast.Eq | ast.NotEq | ast.In | ast.NotIn)
        counts["constant"] += isinstance(node, ast.Constant)
    return counts


def _new_branches(search: Search, old: Subject, cases: list[Case]) -> list[list[Case]]:
    """Return, for each way through a condition that the old code lacked, the calls that take it."""
    known = set(map(ast.dump, ast.walk(old.node)))
    return [
        [case for case in cases if number in case.seen.hits]
        for number, probe in enumerate(search.probes)
        if probe.kind != "statement" and ast.dump(probe.node) not in known
    ]


def _singled_out(
    group: list[Case], cases: list[Case], tested: set[Inputs]
) -> tuple[Inputs, str] | None:
    """Find a tested input in the group, and an argument of which the group has no other value."""
    for inputs in (case.inputs for case in group if case.inputs in tested):
        for name in (name for name, source in inputs if not _is_edge(source)):
            of_test, inside, everywhere = (
                {dict(each).get(name) for each in some}
                for some in (tested, (c.inputs for c in group), (c.inputs for c in cases))
            )
            if inside <= of_test and len(everywhere - of_test) >= _FEWEST_OTHERS:
                return inputs, name
    return None


def _is_edge(source: str) -> bool:
    """Whether real code gives this value a case of its own: None, a flag, 0, 1 or nothing."""
    value = literal(source)
    return not value or value in (1, -1)
