"""The parts of `check` that run the project's code: `--tests` and `--compare`."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import replace

from surehand.context import Context
from surehand.gate.compare import SECONDS, Comparer, changed_functions, functions_in
from surehand.gate.tests import compare_tests
from surehand.workspace.edits import FileChange
from surehand.workspace.layout import is_test_file
from surehand.workspace.outcome import Check, Finding, Unchecked
from surehand.workspace.snapshot import Snapshot, Unreadable

Verdict = Check | Unchecked | Finding

_TESTS = "the related tests still pass"
_COMPARING_SECONDS = 240  # for all functions together


def run_tests(context: Context, after: Snapshot, changes: list[FileChange]) -> Iterator[Verdict]:
    moved = {each.before.path: each.path for each in changes if each.moves_to}
    # Nothing tells which tests use a template or a data file, so then they all run.
    only_related = all(each.path.endswith((".py", ".pyi", ".md", ".rst")) for each in changes)
    result = compare_tests(
        context, after, only_related=only_related, renamed=moved, may_remove=True
    )
    if reason := result.proves_nothing:
        yield Unchecked(_TESTS, f"Before the change, {reason}.")
        return
    failing = [test for test in result.broken if test in result.after.failed]
    for test in failing:
        message = f"{test} newly fails. {result.after.results[test].error}".strip()
        yield _at_test(after, test, message)
    check = result.check(_TESTS)
    if result.broken and not failing:  # `weakened_tests` points these out
        yield Unchecked(_TESTS, f"These are now skipped: {', '.join(result.broken[:5])}.")
    else:
        yield check


def compare_functions(
    context: Context, after: Snapshot, changes: list[FileChange]
) -> Iterator[Verdict]:
    paths = [each.path for each in changes if not is_test_file(each.path)]
    targets = changed_functions(context.snapshot, after, paths)
    if moved := [
        each.path for each in changes if each.moves_to and each.edits and each.path.endswith(".py")
    ]:
        yield Unchecked("old against new", f"Moved files are not compared: {', '.join(moved)}.")
    if not targets:
        yield Unchecked("old against new", "No function that is on both sides has changed.")
        return
    deadline = time.monotonic() + _COMPARING_SECONDS
    with Comparer(context, after) as comparer:
        for number, target in enumerate(targets):
            if (left := deadline - time.monotonic()) <= 0:
                reason = f"The time ran out before {', '.join(targets[number:][:5])}."
                yield Unchecked(f"{len(targets) - number:,} more changed functions", reason)
                return
            context.control.progress(f"Comparing {number + 1} of {len(targets)}: {target}")
            result = comparer.compare(target, min(SECONDS, left))
            if result.problem:
                yield Unchecked(f"{target}, old against new", f"{result.problem}.")
                continue
            if result.differences:
                path, _, name = target.partition("::")
                line = functions_in(after, path)[name].node.lineno
                finding = after.read(path).line_finding(line, "behaves-differently", f"{result}.")
                yield replace(finding, severity="error")
            yield Check(f"{target}, old against new", not result.differences, str(result))


def _at_test(after: Snapshot, test: str, message: str) -> Finding:
    path, name = test.partition("::")[0], test.partition("[")[0].rpartition("::")[2]
    try:
        document = after.read(path)
    except Unreadable:
        return Finding(path, 1, 1, 1, 1, "error", "test-fails", message, "")
    start = document.text.find(f"def {name}(")
    span = (start + 4, start + 4 + len(name)) if start >= 0 else (0, 0)
    return document.finding(*span, "test-fails", message)
