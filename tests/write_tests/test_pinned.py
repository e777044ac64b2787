"""What varies is pinned, what is changed is put back, and the old tests stay green."""

import pytest

ROOTED = {"pytest.ini": "[pytest]\npythonpath = .\n"}
VARYING = """
    import decimal
    import os
    import random
    import subprocess
    import time
    from datetime import datetime
    from pathlib import Path

    RATE = 20
    HANDLERS = {}

    class Ticket:
        issued = 0

    def host(path: str):
        return os.environ.get("API_HOST", "localhost") + path

    def configure(mode: str):
        os.environ["APP_MODE"] = mode

    def set_rate(rate: int):
        global RATE
        RATE = rate

    def register(name: str):
        HANDLERS[name] = len(name)

    def next_ticket():
        Ticket.issued += 1
        return Ticket.issued

    def third(places: int):
        decimal.getcontext().prec = places
        return decimal.Decimal(1) / 3

    def age(year: int):
        return datetime.now().year - year

    def day_number():
        return int(time.time()) // 86400

    def hour_of(ts: int):
        return datetime.fromtimestamp(ts).hour

    def roll():
        return random.randint(1, 6)

    def branch(folder: str):
        done = subprocess.run(["git", "-C", folder, "branch"], capture_output=True)
        return done.stdout.strip()

    def save(path: Path, text: str):
        path.write_text(text.upper())

    def charge(electrons: int):
        return electrons * 1.602e-19
"""
UNTOUCHED = """
    import decimal, os, lib

    def test_nothing_is_left_changed():
        assert (lib.RATE, lib.HANDLERS, lib.Ticket.issued) == (20, {}, 0)
        assert "APP_MODE" not in os.environ and decimal.getcontext().prec == 28
"""


def written(project, target, **settings):
    outcome = project.run("write-tests", project.context(**settings), target=target)
    project.apply(outcome)
    return outcome, outcome.proposal.changes[0].after.text


def test_each_kind_of_outside_influence_is_pinned(project, monkeypatch):
    project.write({**ROOTED, "lib.py": VARYING, "tests/test_z.py": UNTOUCHED})

    outcome, text = written(project, "lib.py")

    assert "No test for" not in outcome.summary
    for expected in (
        'os.environ.pop("API_HOST", None)',
        'assert os.environ.get("APP_MODE") ==',
        "assert lib.RATE ==",
        "mock.patch.dict(lib.HANDLERS, clear=True)",
        "clock.now.return_value = datetime(",
        "Random(0)",
        "mock_run.assert_called_once_with(",
        '(tmp_path / "report.txt").read_text(',
        "abs=0",
    ):
        assert expected in text
    monkeypatch.setenv("API_HOST", "staging")
    monkeypatch.setenv("TZ", "JST-9")
    assert project.pytest().returncode == 0


def test_tests_that_break_an_old_one_unseen_are_refused(project):
    source = "import mimetypes\ndef teach(n: int): return mimetypes.add_type('a/b', '.zzz') or n\n"
    old = "import mimetypes\ndef test_old():\n    assert '.zzz' not in mimetypes.types_map\n"

    outcome = project.write({"lib.py": source, "test_old.py": old}).run(
        "write-tests", target="teach"
    )

    assert outcome.status == "refused"
    assert "They break test_old.py::test_old" in outcome.summary


def test_old_tests_past_the_budget_are_reported_as_unchecked(project):
    slow = "import time\n" + "".join(f"def test_{n}(): time.sleep(0.3)\n" for n in range(4))
    project.write({"lib.py": "def one(): return 1\n", "test_old.py": slow})

    outcome = project.run("write-tests", target="one", budget=0.1)

    (unchecked,) = outcome.unchecked
    assert "did not run: the 0.1 s of `--budget` ran out" in unchecked.reason


NEEDS_VARIABLE = "import os\nSHOP = os.environ['SHOP_NAME']\ndef sign(n: int): return [SHOP] * n\n"


def test_a_missing_variable_is_named_and_never_taken_from_the_user(project, monkeypatch):
    monkeypatch.setenv("SHOP_NAME", "Secret")
    project.write({"lib.py": NEEDS_VARIABLE, ".env": "SHOP_NAME=Secret\n"})

    assert "`--env SHOP_NAME`" in project.run("write-tests", target="sign").summary


def test_a_variable_from_the_example_file_is_set_by_the_test_file(project):
    project.write({**ROOTED, "lib.py": NEEDS_VARIABLE, ".env.example": 'SHOP_NAME="Corner"\n'})

    assert "{'SHOP_NAME': 'Corner'}" in written(project, "sign")[1]
    assert project.pytest().returncode == 0


def test_a_variable_that_the_user_gives_is_not_written_down(project):
    project.write({"lib.py": NEEDS_VARIABLE})

    outcome, text = written(project, "sign", env=(("SHOP_NAME", "Secret"),))

    assert "Secret" not in text
    assert "ran with SHOP_NAME" in outcome.summary


def test_a_name_states_no_rule_that_another_input_breaks(project):
    source = """
        def fee(age: int, member: bool) -> int:
            if age < 18:
                if member:
                    return 0
                return 5 + age
            return 9 + age
    """

    _, text = written(project.write({"lib.py": source}), "fee")

    assert "returns_zero_when_age_is_below_18" not in text
    assert "def test_fee_" in text


@pytest.mark.parametrize("name", ["clean-up.py", "01_load.py"])
def test_a_script_that_no_import_can_name_gets_tests(project, name):
    project.write({**ROOTED, name: "def double(n: int):\n    return n * 2\n"})

    assert f'import_module("{name[:-3]}")' in written(project, "double")[1]
    assert project.pytest().returncode == 0


def test_a_call_with_keywords_can_be_all_that_a_test_asserts(project):
    source = "import subprocess\n\n\ndef ring():\n    subprocess.run(['beep'], check=True)\n"
    project.write({**ROOTED, "lib.py": source})

    _, text = written(project, "ring")

    assert "check=True" in text
    assert project.pytest().returncode == 0
