"""A request for refactorings reaches all the commands that it means, or none."""

import random
import runpy
import tomllib
from pathlib import Path

import pytest

from support import REPOSITORY
from surehand.jobs.do.memory import Memory
from surehand.jobs.do.names import Names
from surehand.jobs.do.reading import Reading

BENCHMARK = runpy.run_path(str(REPOSITORY / "benchmarks" / "refactor_requests.py"))
MORE = tomllib.loads(Path(__file__).with_name("requests.toml").read_text("utf-8"))


def misread(project, name, requests):
    context = project.write(BENCHMARK["load"](name, "project")).context()
    verdicts = {r: BENCHMARK["verdict"](context, r, meant) for r, meant in requests.items()}
    return {r: verdict for r, verdict in verdicts.items() if verdict != "right"}


def test_each_request_reaches_its_commands(project):
    requests = BENCHMARK["load"]("shop", "open") | BENCHMARK["load"]("shop", "held") | MORE

    assert misread(project, "shop", requests) == {}


@pytest.mark.parametrize(
    ("name", "stops"), [("clinic", 1), ("crawler", 25), ("fleet", 25), ("library", 31)]
)
def test_a_looser_request_may_stop_but_is_never_misread(project, name, stops):
    requests = BENCHMARK["load"](name, "open") | BENCHMARK["load"](name, "held")
    verdicts = misread(project, name, requests)

    assert [request for request, verdict in verdicts.items() if verdict == "wrong"] == []
    assert len(verdicts) <= stops


def test_any_jumble_of_words_is_read_without_a_crash(project):
    names = Names(project.write(BENCHMARK["load"]("shop", "project")).context().snapshot)
    chance, requests = random.Random(1), [each.split() for each in MORE]
    marks = ["(", ")", ",", "`", "'s", '"', "->", ":", "", "é", "\n"]

    for _ in range(600):
        words = chance.choice(requests) + chance.choice(requests) + chance.sample(marks, 2)
        kept = [each for each in words if chance.random() < 0.8]
        kept.insert(chance.randrange(len(kept) + 1), kept.pop() if kept else "")
        request = " ".join(kept)
        reading = Reading(Memory(names), request)
        assert all(each.split(",")[0] in request for each in reading.unread + reading.asides)


@pytest.mark.parametrize(
    "request_",
    [
        "rename the exception in errors.py to Refused",
        "The MONTHS constant in errors.py is unclear, unlike that in dates.py. Rename it to NAMES",
        "There is an unused constant in errors.py. Delete it",
    ],
)
def test_a_file_does_not_stand_in_for_what_it_holds(project, request_):
    two = "MONTHS = 1\nDAYS = 2\nclass Lost(Exception): ...\nclass Late(Exception): ...\n"
    project.write({"errors.py": two, "dates.py": "MONTHS = 2\n"})

    steps = project.run("do", request=request_, plan=True).data.get("steps", [])

    assert all(each["arguments"]["target"] == "errors.py::MONTHS" for each in steps)
    assert bool(steps) == ("MONTHS" in request_)


def test_each_step_is_done_where_the_earlier_ones_leave_the_code(project):
    project.write({"rows.py": "def twice(n: int) -> int:\n    return n * 2\n"})
    request = "Rename twice to doubled, then move it to maths.py and write tests for it"

    project.apply(project.run("do", request=request))

    assert "def doubled(" in project.read("maths.py") and project.pytest().returncode == 0


def test_an_endless_sentence_stops_the_request(project):
    project.write({"rows.py": "def load():\n    pass\n"})

    outcome = project.run("do", request=f"Rename load to read. {'and the thing, ' * 1000}")

    assert outcome.status == "question" and "and the thing" in outcome.summary


def test_the_tests_judge_every_step_and_not_only_the_last(project):
    project.write(
        {
            "rows.py": "def load():\n    return 1\n\n\ndef spare():\n    return 2\n",
            "test_rows.py": (
                "from pathlib import Path\n\nimport rows\n\n\n"
                "def test_size():\n    assert len(Path('rows.py').read_text().split()) == 8\n\n\n"
                "def test_load():\n    assert rows.load() == 1\n"
            ),
        }
    )

    request = "Delete spare, and rename load to read. Keep the tests passing."
    outcome = project.run("do", request=request)

    assert outcome.status == "refused" and "test_size" in outcome.summary


def test_words_that_were_taken_as_a_reason_are_shown(project):
    project.write({"rows.py": "def load(path):\n    return path\n"})

    outcome = project.run("do", request="add a log flag to load to control the logging")

    assert outcome.status == "proposed"
    assert 'not to ask for more: "to control the logging"' in outcome.summary


@pytest.mark.parametrize(
    ("remark", "targets"),
    [
        ("Right now the helper sign lives in keys.py", [["keys.py::sign"]]),
        ("Right now all is in one place", []),
    ],
)
def test_an_english_word_is_not_taken_for_the_class_of_that_name(project, remark, targets):
    project.write({"text.py": "class Right:\n    pass\n", "keys.py": "def sign():\n    pass\n"})

    outcome = project.run("do", request=f"{remark}. Move it to other.py", plan=True)

    assert [each["arguments"]["targets"] for each in outcome.data.get("steps", [])] == targets
