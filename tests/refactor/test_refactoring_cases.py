"""Each case is done and prints the same as before, or stops at the place that it should."""

import tomllib
from pathlib import Path

import pytest

from refactor.refactoring import printed, run

HERE = Path(__file__).parent
CASES = tomllib.loads((HERE / "cases.toml").read_text("utf-8"))
RUNS = [(name, "\n") for name in CASES] + [(n, "\r\n") for n in CASES if "has" in CASES[n]]


@pytest.mark.parametrize(("name", "newline"), RUNS)
def test_case(project, name, newline):
    case = CASES[name]
    project.write({p: text.replace("\n", newline).encode() for p, text in case["files"].items()})
    before = None if "stops" in case else printed(project)

    outcome = run(project, case["run"])

    if "stops" in case:
        assert (outcome.status, case["stops"] in outcome.summary) in [
            ("refused", True), ("question", True)
        ], outcome.summary  # fmt: skip
        return
    assert printed(project.apply(outcome)) == before
    for path, text in case["has"].items():
        assert text.replace("\n", newline) in project.read(path)
    for path, data in project.contents().items():
        assert data.count(b"\n") == data.count(newline.encode()), path
