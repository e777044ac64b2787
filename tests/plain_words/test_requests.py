"""A request for refactorings reaches all the commands that it means, or none."""

import random
import runpy
from collections import Counter

import pytest

from support import REPOSITORY
from surehand.jobs.do.names import Names
from surehand.jobs.do.ranking import Ranker, learnt
from surehand.jobs.do.reading import readings_of
from surehand.jobs.do.request import Request

BENCHMARK = runpy.run_path(str(REPOSITORY / "benchmarks" / "refactor_requests.py"))
load = BENCHMARK["load"]
ROWS = (
    "def load(path, strict=False):\n    return path\n\n\ndef save(path):\n    return load(path)\n"
)


def verdicts(project, name, requests):
    context = project.write(load(name, "project")).context()
    return Counter(BENCHMARK["verdict"](context, r, meant) for r, meant in requests.items())


def test_an_ordinary_request_is_never_misread(project):
    found = verdicts(
        project, "shop", load("shop", "open") | load("shop", "held") | load("shop", "more")
    )

    assert found["wrong"] == 0 and found["stopped"] <= 15


@pytest.mark.parametrize("name", ["payroll", "radio"])
def test_the_weights_fit_requests_that_they_were_not_learnt_from(project, name):
    """If this fails after a change to the features, run tools/train_reader.py."""
    found = verdicts(project, name, load(name, "held"))

    assert found["right"] >= 75 and found["wrong"] <= 2


def test_any_jumble_of_words_is_read_without_a_crash(project):
    names = Names(project.write(load("shop", "project")).context().snapshot)
    chance, requests = random.Random(1), [each.split() for each in load("shop", "more")]
    marks = ["(", ")", ",", "`", "'s", '"', "->", ":", "", "é", "\n", "::", "/", "a::", "1-2"]

    for _ in range(300):
        words = chance.choice(requests) + chance.choice(requests) + chance.sample(marks, 2)
        kept = [each for each in words if chance.random() < 0.8]
        kept.insert(chance.randrange(len(kept) + 1), kept.pop() if kept else "")
        request = " ".join(kept)
        ranker = Ranker(Request(names, request, learnt().common))
        for reading in readings_of(ranker, learnt().weights):
            assert all(each.rstrip(")") in request for each in reading.unread + reading.asides)


def test_an_unsure_reading_is_a_question_that_one_step_answers(project):
    project.write({"a.py": ROWS, "b.py": ROWS})

    asked = project.run("do", request="rename load to read")
    answer = next(each for each in asked.choices if "b.py" in each.label)
    project.apply(project.run("do", **answer.arguments))

    assert asked.status == "question"
    assert (project.read("a.py"), project.read("b.py")) == (ROWS, ROWS.replace("load", "read"))
    assert project.run("do", request="rename load to read", reading=9).status == "failed"


def test_a_namesake_of_the_file_is_no_place_to_move_to(project):
    project.write({"a/text.py": ROWS, "b/text.py": "SIZE = 1\n"})

    outcome = project.run("do", request="get rid of save in text.py", plan=True)

    assert outcome.data["steps"] == [{"job": "delete", "arguments": {"target": "a/text.py::save"}}]


@pytest.mark.parametrize(
    "request_",
    [
        "rename the exception in errors.py to Refused",
        "The MONTHS constant in errors.py is unclear, unlike that in dates.py. Rename it to NAMES",
        "There is an unused constant in errors.py. Delete it",
        "move parse_month from the errors file to dates",
        "errors.py, lines 3-4: that is a unit of its own. Name it define_errors.",
    ],
)
def test_a_file_does_not_stand_in_for_what_it_holds(project, request_):
    two = "MONTHS = 1\nDAYS = 2\nclass Lost(Exception): ...\nclass Late(Exception): ...\n"
    project.write({"errors.py": two, "dates.py": "MONTHS = 2\n"})

    steps = project.run("do", request=request_, plan=True).data.get("steps", [])

    targets = [each["arguments"].get("targets") or [each["arguments"]["target"]] for each in steps]
    assert ["errors.py"] not in targets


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


@pytest.mark.parametrize("count", [3, 8, 20])
@pytest.mark.parametrize("wording", ["move {} to other.py", "delete {}"])
def test_a_long_list_is_taken_whole(project, wording, count):
    names = [f"step_{number}" for number in range(count)]
    project.write({"rows.py": "".join(f"def {each}(): pass\n" for each in names)})
    request = wording.format(f"{', '.join(names[:-1])} and {names[-1]}")

    steps = project.run("do", request=request, plan=True).data.get("steps", [])

    given = (each["arguments"] for each in steps)
    targets = [target for each in given for target in each.get("targets") or [each["target"]]]
    assert targets == [f"rows.py::{each}" for each in names]
