"""Where no test may be written."""

import pytest

OUTSIDE = {
    "deletes": "os.remove({outside!r})",
    "writes": "open({outside!r}, 'w').write('lost')",
    "socket": "socket.socket().bind(('127.0.0.1', 0))",
    "exits": "sys.exit(3)",
    "never ends": "while True: pass",
    "machine": "return __import__('platform').python_version()",
}


@pytest.mark.parametrize("statement", OUTSIDE.values(), ids=OUTSIDE)
def test_a_function_that_touches_the_outside_is_refused(project, tmp_path, statement):
    outside = tmp_path / "precious.txt"
    outside.write_text("kept")
    imports = "import os, random, socket, sqlite3, subprocess, sys, time\n"
    body = statement.format(outside=str(outside))
    project.write({"lib.py": f"{imports}def job(n: int):\n    {body}\n    return n\n"})

    outcome = project.run("write-tests", target="job")

    assert outcome.status == "refused"
    assert outcome.summary.startswith("No test for `job`, because it")
    assert {each.name for each in tmp_path.iterdir()} == {"project", "precious.txt"}
    assert outside.read_text() == "kept"


def test_a_crash_on_a_fitting_input_is_a_finding_and_no_test(project):
    project.write({"lib.py": "def mean(xs: list[int]) -> float:\n    return sum(xs) / len(xs)\n"})

    outcome = project.run("write-tests", target="mean")

    assert [(each.code, each.line) for each in outcome.findings] == [("crash", 2)]
    assert outcome.status == "proposed"
    assert "ZeroDivisionError" not in outcome.to_json()["diff"]


def test_a_doctest_that_disagrees_is_a_finding_and_no_test(project):
    source = 'def double(n):\n    """\n    >>> double(4)\n    8\n    """\n    return n + 2\n'

    outcome = project.write({"lib.py": source}).run("write-tests", target="double")

    assert outcome.status == "refused"
    assert [each.code for each in outcome.findings] == ["doctest"]


def test_a_module_that_cannot_be_imported_names_the_cause(project):
    project.write({"lib.py": "import not_installed\n\ndef one():\n    return 1\n"})

    outcome = project.run("write-tests", target="one")

    assert outcome.status == "refused"
    assert "No module named 'not_installed'" in outcome.summary


def test_one_function_whose_test_fails_does_not_cost_the_others_theirs(project):
    source = "def double(n: int): return n * 2\ndef advance(n: int): return n + 1\n"
    spoiler = "import lib\ndef test_old():\n    lib.advance.__code__ = (lambda n: 0).__code__\n"
    project.write({"lib.py": source, "test_old.py": spoiler})

    outcome = project.run("write-tests", target="lib.py")

    assert "No test for `advance`, because the test" in outcome.summary
    assert "advance" not in outcome.proposal.changes[0].after.text
    assert project.apply(outcome).pytest().returncode == 0


def test_a_function_that_its_decorator_never_lets_run_gets_no_test(project):
    source = """
        def closed(function):
            return lambda *arguments: "please log in"

        @closed
        def job(n: int):
            return n + 1
    """

    outcome = project.write({"lib.py": source}).run("write-tests", target="job")

    assert outcome.summary == "No test for `job`, because no call got as far as its own code."


def test_a_constructor_that_sets_nothing_gets_no_test(project):
    project.write({"lib.py": "class Lamp:\n    def __init__(self):\n        pass\n"})

    assert project.run("write-tests", target="Lamp.__init__").status == "refused"


def test_a_precondition_that_no_call_meets_is_not_recorded(project):
    source = "READY = set()\ndef start(n: int):\n    assert n in READY\n    return n\n"

    assert project.write({"lib.py": source}).run("write-tests", target="start").status == "refused"
