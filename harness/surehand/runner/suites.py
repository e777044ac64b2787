"""Run tests in a scratch copy, started as the project starts them."""

from __future__ import annotations

import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from surehand.runner.launch import Launch
from surehand.runner.process import Child, Ended
from surehand.runner.scratch import Scratch
from surehand.syntax.targets import Definition


@dataclass(frozen=True)
class Result:
    outcome: Literal["passed", "failed", "skipped"]
    message: str = ""  # of a failure
    # With `trace`: each project function that ran, as its path, name and first line, in order.
    reached: tuple[tuple[str, str, int], ...] = ()

    def ran(self, function: Definition) -> bool:
        """Whether this test, which must be traced, ran the function."""
        return trace_key(function) in self.reached

    @property
    def error(self) -> str:
        """The line of the message that says what went wrong."""
        marked = re.findall(r"^(?:E +|(?=[\w.]+(?:Error|Exception)\b))(.+)", self.message, re.M)
        return "".join(marked[:1] or self.message.strip().splitlines()[-1:])[:200]


def trace_key(function: Definition) -> tuple[str, str, int]:
    return function.document.path, function.node.name, function.first_line


@dataclass
class Run:
    results: dict[str, Result] = field(default_factory=dict)  # by id; a file's, if it is broken
    collected: int = 0
    problem: str = ""  # why it stopped early, if it did
    is_late: bool = False  # the problem is that its time ran out
    advice: str = ""  # a sentence on a missing environment variable
    seconds: float = 0

    @property
    def passed(self) -> set[str]:
        return {test for test, result in self.results.items() if result.outcome == "passed"}

    @property
    def failed(self) -> set[str]:
        return {test for test, result in self.results.items() if result.outcome == "failed"}

    @property
    def first_error(self) -> str:
        """A remark in brackets about the first failure, if there is one."""
        return "".join(f" ({test}: {self.results[test].error})" for test in sorted(self.failed)[:1])


def run_tests(
    scratch: Scratch,
    selection: Sequence[str] = (),
    *,
    seconds: float,
    names: Sequence[str] = (),
    first: Sequence[str] = (),
    sources: Sequence[str] = (),
    hash_seed: int = 0,
    guarded: bool = False,
    trace: bool = False,
    around: Sequence[str] = (),
    patience: float = 0,
    package: str = "",
    variables: Mapping[str, str] | None = None,
) -> Run:
    """Run the files or test ids in `selection`, or all tests, for at most `seconds`.

    `names` keeps only the test functions so named. The files in `first` run before the rest.
    `sources` are files that must be importable. `guarded` is for tests that we made up.
    The tests in `around`, each `path::function`, run before all others and again after them;
    the others then get `patience` seconds. `variables` are added to the environment.
    With `package`, a path, all tests are just those of the package that holds it.
    """
    again = partial(run_tests, **locals())
    run, started = Run(), time.monotonic()
    launches: dict[Launch, list[str]] = {}
    for each in selection:
        launches.setdefault(scratch.launcher.launch_for(each.partition("::")[0]), []).append(each)
    if package:
        launches = {scratch.launcher.launch_for(package): []}
    every = [] if selection else scratch.launcher.whole_suite()
    launches = launches or {launch: [] for launch in every}
    for launch, chosen in launches.items():
        request = {
            "task": "tests", "selection": chosen, "names": list(names), "first": list(first),
            "guarded": guarded, "trace": trace, "around": list(around), "patience": patience,
            "ignored": [each.folder for each in every if _is_below(each.folder, launch.folder)],
        }  # fmt: skip
        child = Child(scratch, launch, sources, hash_seed, variables)
        try:
            _listen(child, request, run, started + seconds)
        except Ended:
            run.is_late = time.monotonic() >= started + seconds
            late = f"the {seconds:.0f} s ran out"
            run.problem = late if run.is_late else "a test ended the process"
        finally:
            child.close(may_have_spawned=not guarded)
        if run.problem and not run.results and child.output.strip():
            run.problem += f" ({' '.join(child.output.strip().splitlines()[-3:]).strip()})"
        if run.is_late:
            break
    broken = (result.message for test, result in run.results.items() if "::" not in test)
    errors = " ".join([run.problem and child.output + run.problem, *broken])
    if not run.is_late and scratch.variables.supply(errors):
        return again()
    run.advice = scratch.variables.remedy(errors)
    run.seconds = time.monotonic() - started
    return run


def start_tests(scratch: Scratch, selection: Sequence[str], *, variants: bool) -> Child:
    """Start tests of one package, and leave the rest to the caller. It must close the child.

    With `variants`, the child collects them and sends `{"collected": number}`. Then it hands
    over to `serve(channel, run_once)` in `child/variants.py`.
    """
    child = Child(scratch, scratch.launcher.launch_for(selection[0].partition("::")[0]))
    child.send({"task": "tests", "selection": list(selection), "variants": variants})
    return child


def _listen(child: Child, request: dict[str, Any], run: Run, deadline: float) -> None:
    child.send(request)
    failed = set[str]()  # A test that runs twice must pass twice.
    while reply := child.receive(deadline - time.monotonic()):
        if "id" in reply and reply["id"] not in failed:
            reached = tuple(map(tuple, reply["reached"]))
            run.results[reply["id"]] = Result(reply["outcome"], reply["message"], reached)
            failed |= {reply["id"]} if reply["outcome"] == "failed" else set()
        run.collected += reply.get("collected", 0)
        run.problem = reply.get("problem", run.problem)


def _is_below(folder: str, other: str) -> bool:
    return folder != other and (not other or folder.startswith(f"{other}/"))
