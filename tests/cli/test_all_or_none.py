"""Writes, faults in the middle of them, and undo."""

import errno
import hashlib
import itertools
import json
import os
import signal
import stat
import subprocess
import sys

import pytest

from support import REPOSITORY
from surehand import session
from surehand.workspace import journal
from surehand.workspace.control import Cancelled
from surehand.workspace.edits import Edit, FileChange, unified_diff
from surehand.workspace.outcome import Failure

RENAME = ("rename", "calc", "multiply")
UTIL = "src/util.py"


def test_a_file_keeps_its_mode_and_a_link_stays_a_link(orders, surehand):
    (orders.root / UTIL).chmod(0o750)
    (orders.root / "link.py").symlink_to(UTIL)

    assert surehand("rename", "link.py::calc", "multiply").status == 0

    assert os.readlink(orders.root / "link.py") == UTIL and "def multiply" in orders.read(UTIL)
    assert stat.S_IMODE((orders.root / UTIL).stat().st_mode) == 0o750


def test_one_read_only_file_stops_the_whole_edit(orders, surehand):
    before = orders.contents()
    (orders.root / "tests/test_util.py").chmod(0o444)

    run = surehand(*RENAME)

    assert (run.status, orders.contents()) == (2, before)
    assert "read-only tests/test_util.py" in run.err


def fail_calls(monkeypatch, name, fails):
    original, calls = getattr(os, name), itertools.count()

    def failing(*arguments):
        if fails(next(calls)):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return original(*arguments)

    monkeypatch.setattr(os, name, failing)


@pytest.mark.parametrize("step", range(4))  # the journal, and then each file
@pytest.mark.parametrize("call", ["fsync", "replace"])
def test_a_disk_that_fills_at_any_step_leaves_every_file(project, monkeypatch, call, step):
    before = project.write({"a.py": "a = 1\n", "b.py": "b = 1\n"}).contents()
    first, last = (
        FileChange.rewrite(project.context().snapshot.read(p), "c = 2\n") for p in before
    )
    changes = [first, FileChange.create("new/deep/c.py", "c = 2\n"), last]
    fail_calls(monkeypatch, call, lambda n: n >= step if call == "fsync" else n == step)

    with pytest.raises(Failure, match=r"No space left on device\. No edit was made"):
        journal.write(project.root, "test", changes)

    assert project.contents() == before and not (project.root / "new").exists()
    assert journal.recover(project.root) == []


def test_a_disk_that_stays_broken_is_reported_as_such(orders, surehand, monkeypatch):
    before = orders.contents()
    with monkeypatch.context() as broken:
        fail_calls(broken, "replace", lambda n: n >= 3)
        assert "stopped half-way" in surehand(*RENAME).err

    assert (surehand("undo").status, orders.contents()) == (0, before)


@pytest.mark.parametrize("path", [UTIL, "src/late.py"])
def test_what_is_saved_during_a_job_is_kept(orders, surehand, monkeypatch, path):
    def slow_job(*arguments, run_job=session.run_job):
        outcome = run_job(*arguments)
        orders.write(saved)
        return outcome

    saved = {path: b"from src.util import calc\n"}
    wanted = orders.contents() | saved
    monkeypatch.setattr(session, "run_job", slow_job)

    run = surehand(*RENAME)

    assert (run.status, path in run.out, orders.contents()) == (1, True, wanted)


def signalled(project, number, *command):
    """Run a command that gets a signal when two of the project's files have been replaced."""
    script = REPOSITORY / "benchmarks/kills.py"
    arguments = ["--victim", str(int(number)), "os.rename", "4", *command]
    return subprocess.run([sys.executable, script, *arguments], cwd=project.root).returncode


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_in_mid_write_leaves_every_file(orders, number):
    before = orders.contents()

    assert signalled(orders, number, *RENAME) == 128 + number
    assert orders.contents() == before


def test_after_a_hard_kill_the_next_command_takes_the_edit_back(orders, surehand):
    before = orders.contents()
    assert signalled(orders, signal.SIGKILL, *RENAME) == -signal.SIGKILL
    written = [path for path in before if orders.contents()[path] != before[path]]
    assert len(written) == 2
    since = {written[0]: b"# edited after the kill\n"}
    orders.write(since)

    run = surehand("review")

    assert f"taken back, except in {written[0]}" in run.err
    assert orders.contents() == before | since


def test_undo_goes_back_one_edit_at_a_time(orders, surehand):
    states = []
    for command in (["fix"], RENAME, ["workflow"]):
        states.append(orders.contents())
        assert surehand(*command).status == 0
    assert "Would take back the `workflow` edit" in surehand("undo", "--dry-run").out

    for state in reversed(states):
        assert (surehand("undo").status, orders.contents()) == (0, state)

    assert not (orders.root / ".github").exists()
    assert "no edit to undo" in surehand("undo").out


def test_undo_keeps_later_work(orders, surehand):
    surehand(*RENAME)
    later = orders.write({UTIL: orders.read(UTIL) + "# mine\n"}).contents()

    run = surehand("undo")

    assert (run.status, UTIL in run.out, orders.contents()) == (1, True, later)


def test_the_journal_is_private_bounded_and_versioned(orders, surehand, monkeypatch):
    monkeypatch.setattr(journal, "KEPT_EDITS", 1)
    surehand("fix")
    surehand(*RENAME)
    (record,) = journal.folder().glob("*.done")
    record.write_text(json.dumps(json.loads(record.read_text()) | {"version": 2}))

    run = surehand("undo")

    assert (run.status, "version 2, not 1" in run.err, record.exists()) == (2, True, True)
    assert stat.S_IMODE(journal.folder().stat().st_mode) == 0o700


def test_a_record_of_the_first_release_still_undoes(project, surehand):
    project.write({"pyproject.toml": "", "one.py": "def aa(): pass\n"})
    files = [{"path": "one.py", "before": "def a(): pass\n", "after": "def aa(): pass\n"}]
    saved = {"version": 1, "root": str(project.root), "job": "rename", "files": files}
    key = hashlib.sha256(os.fsencode(project.root)).hexdigest()[:16]
    journal.folder().mkdir(parents=True, exist_ok=True)
    (journal.folder() / f"{key}-00000001.done").write_text(json.dumps(saved | {"new_folders": []}))

    assert (surehand("undo").status, project.read("one.py")) == (0, "def a(): pass\n")


def test_undo_passes_over_what_was_reverted_by_hand(orders, surehand):
    first = orders.contents()
    surehand("fix")
    second = orders.contents()
    surehand(*RENAME)
    orders.write(second)

    run = surehand("undo")

    assert (run.status, "reverted already" in run.out, orders.contents()) == (0, True, first)
    assert "no edit to undo" in surehand("undo").out


def test_undo_finishes_what_was_half_reverted(orders, surehand):
    before = orders.contents()
    surehand(*RENAME)
    orders.write({UTIL: before[UTIL]})

    assert (surehand("undo").status, orders.contents()) == (0, before)


PACKAGE = {"old/run.py": b"x = 1\r\n", "old/logo.png": b"\x89PNG\0\xff", "gone.py": b""}


def moving(project):
    snapshot = project.write(PACKAGE).context().snapshot
    (project.root / "old/run.py").chmod(0o750)
    return [
        FileChange.move(snapshot.read("old/run.py"), "new/run.py", [Edit(0, 1, "y")]),
        FileChange.move(snapshot.read_any("old/logo.png"), "new/logo.png"),
        FileChange.delete(snapshot.read("gone.py")),
    ]


def test_files_move_and_go_and_come_back(project):
    changes = moving(project)
    project.write({"old/__pycache__/run.cpython-311.pyc": b"\0"})

    journal.write(project.root, "move", changes)

    assert project.contents() == {"new/run.py": b"y = 1\r\n", "new/logo.png": b"\x89PNG\0\xff"}
    assert stat.S_IMODE((project.root / "new/run.py").stat().st_mode) == 0o750
    assert not (project.root / "old").exists()

    journal.undo(project.root)

    assert project.contents() == PACKAGE and not (project.root / "new").exists()
    assert stat.S_IMODE((project.root / "old/run.py").stat().st_mode) == 0o750


@pytest.mark.parametrize("step", range(10))  # each of five swaps is staged, and then made
def test_a_move_that_is_stopped_at_any_step_leaves_every_file(project, step):
    steps = itertools.count()

    def checkpoint():
        if next(steps) == step:
            raise Cancelled

    with pytest.raises(Cancelled):
        journal.write(project.root, "move", moving(project), checkpoint)

    assert project.contents() == PACKAGE and not (project.root / "new").exists()


def test_git_applies_the_diff_of_a_move(project):
    diff = unified_diff(moving(project))

    subprocess.run(["git", "apply"], input=diff.encode(), cwd=project.root, check=True)

    assert project.contents() == {"new/run.py": b"y = 1\r\n", "new/logo.png": b"\x89PNG\0\xff"}
