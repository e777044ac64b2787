"""Run tests in a scratch copy: with pytest if the interpreter has it, else with unittest."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from surehand.runner.process import Child, Ended
from surehand.runner.scratch import Scratch
from surehand.workspace.interpreter import Interpreter


@dataclass(frozen=True)
class Result:
    outcome: Literal["passed", "failed", "skipped"]
    message: str = ""  # of a failure
    # With `trace`: each project function that ran, as its path, name and first line, in order.
    reached: tuple[tuple[str, str, int], ...] = ()


@dataclass
class Run:
    results: dict[str, Result] = field(default_factory=dict)  # by id; a file's, if it is broken
    collected: int = 0
    problem: str = ""  # why it stopped early, if it did

    @property
    def passed(self) -> set[str]:
        return {test for test, result in self.results.items() if result.outcome == "passed"}

    @property
    def failed(self) -> set[str]:
        return {test for test, result in self.results.items() if result.outcome == "failed"}


def has_pytest(interpreter: Interpreter) -> bool:
    return any((path / "pytest").is_dir() for path in interpreter.package_paths)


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
) -> Run:
    """Run the files or test ids in `selection`, or all tests, for at most `seconds`.

    `names` keeps only the test functions so named. The files in `first` run before the rest.
    `sources` are files that must be importable. `guarded` is for tests that we made up.
    """
    run, deadline = Run(), time.monotonic() + seconds
    child = Child(scratch, sources, hash_seed)
    try:
        child.send({
            "task": "tests", "selection": list(selection), "names": list(names),
            "first": list(first), "guarded": guarded, "trace": trace,
        })  # fmt: skip
        while reply := child.receive(deadline - time.monotonic()):
            if "id" in reply:
                reached = tuple(map(tuple, reply["reached"]))
                run.results[reply["id"]] = Result(reply["outcome"], reply["message"], reached)
            run.collected = reply.get("collected", run.collected)
            run.problem = reply.get("problem", run.problem)
    except Ended:
        is_late = time.monotonic() >= deadline
        run.problem = f"the {seconds:.0f} s ran out" if is_late else "a test ended the process"
    finally:
        child.close(may_have_spawned=not guarded)
    if run.problem and not run.results and child.output.strip():
        run.problem += f" ({' '.join(child.output.strip().splitlines()[-3:]).strip()})"
    return run
