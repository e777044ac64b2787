"""At a limit a job works, and past it there is a clear refusal. benchmarks/limits.py adds caps."""

import gc
import weakref

import pytest

from surehand.lint.analyzer import Analyzer
from surehand.workspace import limits
from surehand.workspace.snapshot import Snapshot

DEEP = {
    "terms": "x = " + " + ".join(["1"] * 10_000),
    "some terms": "x = " + " + ".join(["1"] * 900),
    "calls": "x = str()" + ".strip()" * 10_000,
    "brackets": "x = " + "[" * 1000 + "]" * 1000,
    "indents": "".join(f"{' ' * n}if 1:\n" for n in range(200)) + " " * 200 + "pass",
    "branches": "if 0: pass\n" + "elif 0: pass\n" * 3000,
}


def test_the_size_of_a_file(project):
    code = b"nope\n#"
    project.write(
        {"at.py": code.ljust(limits.FILE_BYTES), "past.py": code.ljust(limits.FILE_BYTES + 1)}
    )

    at, past = project.run("review").findings

    assert at.code == "undefined-name"
    assert past.path == "past.py" and "limit of 5,000,000 bytes" in past.message


def test_the_number_of_files_leaves_out_what_git_ignores(project, monkeypatch):
    monkeypatch.setattr(limits, "PROJECT_FILES", 5)
    project.write({"a.py": "", **{f"data/{n}.csv": "" for n in range(5)}})
    assert "more than 5 files" in project.run("review").summary
    assert project.write({".gitignore": "data/\n"}).run("review").status == "answered"


def test_the_length_of_a_request(orders):
    at = "add a total ".ljust(limits.REQUEST_CHARACTERS, "x")

    assert orders.run("where", request=at).status in ("answered", "question")
    assert "limit of 20,000 characters" in orders.run("where", request=f"{at}x").summary


@pytest.mark.parametrize("code", DEEP.values(), ids=DEEP)
def test_deep_code_stops_no_job_on_the_other_files(orders, code):
    orders.write({"src/made.py": f"{code}\n"})

    assert any("subtotl" in each.message for each in orders.run("review").findings)
    assert orders.run("fix").status == "proposed"
    assert orders.run("rename", target="calc", newName="multiply").status == "proposed"
    assert orders.run("where", request="add a total of the prices").choices
    assert orders.run("brief").status == "answered"


def test_a_keystroke_leaves_no_cycle_that_holds_its_text(project):
    project.write({"main.py": ""})
    analyzer, snapshots = Analyzer(patience=1), []
    gc.disable()
    try:
        for number in range(3):
            snapshot = Snapshot(project.root, {"main.py": f"'text'.uper{number}()\n"})
            analyzer.findings(snapshot, "main.py")
            snapshots.append(weakref.ref(snapshot))
        assert snapshots[1]() is None
    finally:
        gc.enable()


def test_a_long_chain_of_branches_can_be_edited(project):
    analyzer = Analyzer(patience=1)
    for first in (0, 1):
        text = f"if {first}: pass\n" + "elif 0: pass\n" * 400 + "nope\n"
        findings = analyzer.findings(Snapshot(project.root, {"a.py": text}), "a.py")
        assert [each.code for each in findings] == ["undefined-name"]
