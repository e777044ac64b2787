import os
import sys
import tempfile
import textwrap

import psutil
import pytest

from surehand.runner.calls import Call, Caller, Fact
from surehand.runner.scratch import Scratch
from surehand.runner.suites import run_tests
from surehand.workspace.outcome import Refusal

NOT_WINDOWS = pytest.mark.skipif(os.name == "nt", reason="it has no memory limit, and few links")


def scratch_of(project, buffers=None, **settings):
    context = project.context(buffers, **settings)
    return Scratch(context.snapshot, context.settings, context.control)


def observe(project, body, buffers=None):
    project.write({"job.py": "def f():\n" + textwrap.indent(textwrap.dedent(body), "    ")})
    with scratch_of(project, buffers) as scratch, Caller(scratch, "job.py") as caller:
        return caller.observe([Call("f()")])[0]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("open(OUTSIDE, 'w')", "changes files outside"),
        ("import os; os.remove(KEPT)", "changes files outside"),
        ("import shutil, os; shutil.rmtree(os.path.dirname(KEPT))", "changes files outside"),
        ("try: open(OUTSIDE, 'w')\nexcept BaseException: return 1", "changes files outside"),
        ("open('here.txt', 'w')", "writes or deletes files"),
        ("import subprocess, sys; subprocess.run([sys.executable, '-V'])", "starts a process"),
        (
            "import multiprocessing as m; m.get_context('spawn').Process(target=int).start()",
            "starts a process",
        ),
        ("import socket; socket.socket().bind(('127.0.0.1', 0))", "uses the network"),
        ("import sqlite3; sqlite3.connect(OUTSIDE)", "opens a database"),
        (
            "import sqlite3; sqlite3.connect(':memory:').execute('attach ? as x', [OUTSIDE])",
            "opens a database",
        ),
        ("raise SystemExit", "exits"),
        ("import os; os._exit(3)", "ends the process"),
        ("while True: pass", "does not end"),
        ("while True: print('x' * 1000)", "prints without end"),
        pytest.param("return len(bytearray(3 * 1024**3))", "runs out of memory", marks=NOT_WINDOWS),
        ("import datetime; return datetime.date.today().year", "reads the time"),
        ("import time; return time.strftime('%Y')", "reads the time"),
        ("import random; return random.random() < 2", "draws random"),
        ("import os; return os.getcwd()", "depends on where"),
    ],
)
def test_a_made_up_call_is_stopped_before_it_does_harm(project, tmp_path, body, reason):
    kept, outside = tmp_path / "other/kept.txt", tmp_path / "outside.txt"
    kept.parent.mkdir()
    kept.write_text("mine")

    seen = observe(project, f"KEPT, OUTSIDE = {str(kept)!r}, {str(outside)!r}\n{body}")

    assert (seen.kind, reason in seen.detail) == ("stopped", True), seen
    assert kept.read_text() == "mine"
    assert not outside.exists()


@pytest.mark.parametrize(
    "body",
    [
        "import asyncio; return asyncio.run(asyncio.sleep(0, 7))",
        "import sqlite3; return sqlite3.connect(':memory:').execute('select 7').fetchone()[0]",
        "import logging; logging.warning('stamped with the time'); return 7",
        "import random; return random.Random(1).choice([7, 7])",
        "import os; return os.environ.get('API_TOKEN', 7)",
    ],
)
def test_harmless_calls_run_and_see_no_secret(project, monkeypatch, body):
    monkeypatch.setenv("API_TOKEN", "secret")

    seen = observe(project, body)

    assert (seen.kind, seen.facts) == ("returned", (Fact("result", "==", "7"),)), seen


def test_unsaved_text_wins_over_an_editable_install(project, monkeypatch):
    project.write({"lib/shop/__init__.py": "RATE = 1\n"})
    monkeypatch.setenv("PYTHONPATH", str(project.root / "lib"))

    seen = observe(project, "import shop; return shop.RATE", {"lib/shop/__init__.py": "RATE = 2\n"})

    assert seen.facts == (Fact("result", "==", "2"),)


@NOT_WINDOWS
def test_large_data_is_linked_and_a_test_cannot_write_through_the_link(project):
    project.write({
        "big.bin": b"x" * 300_000,
        **{f"data/{n}.txt": b"row" for n in range(400)},
        "test_data.py": """
            import os

            def test_writes():
                assert os.path.islink("big.bin") and os.path.islink("data")
                open("big.bin", "a").write("more")
                open("data/new.txt", "w").write("new")
                os.remove("data/1.txt")
                assert os.path.getsize("big.bin") == 300_004
        """,
    })  # fmt: skip
    before = project.contents()

    with scratch_of(project) as scratch:
        run = run_tests(scratch, seconds=60)

    assert run.passed == {"test_data.py::test_writes"}, run
    assert project.contents() == before


def test_a_run_leaves_no_process_and_no_file(project, tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    project.write({"test_daemon.py": """
        import subprocess, sys

        def test_starts_a_daemon():
            sleeper = [sys.executable, "-c", "import time; time.sleep(60)"]
            assert not subprocess.Popen(sleeper, start_new_session=True).pid, "pid"
    """})  # fmt: skip

    with scratch_of(project) as scratch:
        (result,) = run_tests(scratch, seconds=60).results.values()

    pid = int(result.message.split("assert not ")[-1].split()[0])
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    assert os.listdir(tmp_path / "tmp") == []


def test_results_before_a_crash_are_kept(project):
    project.write({"test_a.py": "import os\ndef test_a(): pass\ndef test_b(): os._exit(1)\n"})

    with scratch_of(project) as scratch:
        run = run_tests(scratch, seconds=60)

    assert (run.passed, run.collected) == ({"test_a.py::test_a"}, 2)
    assert run.problem == "a test ended the process"


@pytest.mark.parametrize(("second", "outcome"), [("pass", "passed"), ("self.fail()", "failed")])
def test_a_skipped_subtest_hides_nothing(project, second, outcome):
    test = f"""
        import unittest
        class Both(unittest.TestCase):
            def test_it(self):
                with self.subTest("fast"):
                    self.skipTest("not installed")
                with self.subTest("plain"):
                    {second}
    """
    with scratch_of(project.write({"test_both.py": textwrap.dedent(test)})) as scratch:
        run = run_tests(scratch, seconds=60)

    assert [each.outcome for each in run.results.values()] == [outcome]


def test_unittest_runs_where_there_is_no_pytest(project, bare_python):
    project.write({"tests/test_a.py": """
        import unittest

        class A(unittest.TestCase):
            def test_good(self): pass
            def test_bad(self): self.fail()
    """})  # fmt: skip

    with scratch_of(project, python=bare_python) as scratch:
        run = run_tests(scratch, seconds=60)

    assert run.passed == {"tests/test_a.py::A::test_good"}
    assert run.failed == {"tests/test_a.py::A::test_bad"}


def test_nothing_runs_in_an_untrusted_workspace(project):
    with pytest.raises(Refusal, match="Trust the workspace"):
        scratch_of(project, trusted=False, python=sys.executable)
