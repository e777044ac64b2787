"""A request for refactorings reaches all the commands that it means, or none."""

import runpy
import tomllib
from pathlib import Path

import pytest

from support import REPOSITORY

BENCHMARK = runpy.run_path(str(REPOSITORY / "benchmarks" / "refactor_requests.py"))
MORE = tomllib.loads(Path(__file__).with_name("requests.toml").read_text("utf-8"))


def test_each_request_reaches_its_commands(project):
    context = project.write(BENCHMARK["load"]("project")).context()
    requests = BENCHMARK["load"]("open") | MORE

    verdicts = {r: BENCHMARK["verdict"](context, r, meant) for r, meant in requests.items()}

    assert {r: verdict for r, verdict in verdicts.items() if verdict != "right"} == {}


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
