"""A request for refactorings reaches all the commands that it means, or none."""

import runpy
import tomllib
from pathlib import Path

import pytest

from support import REPOSITORY

BENCHMARK = runpy.run_path(str(REPOSITORY / "benchmarks" / "refactor_requests.py"))
MORE = tomllib.loads(Path(__file__).with_name("requests.toml").read_text("utf-8"))


def misread(project, name, more):
    context = project.write(BENCHMARK["load"](name, "project")).context()
    requests = BENCHMARK["load"](name, "open") | more
    verdicts = {r: BENCHMARK["verdict"](context, r, meant) for r, meant in requests.items()}
    return {r: verdict for r, verdict in verdicts.items() if verdict != "right"}


def test_each_request_reaches_its_commands(project):
    assert misread(project, "shop", MORE) == {}


def test_of_the_other_requests_only_a_name_that_is_merely_hinted_at_stops(project):
    ((request, verdict),) = misread(project, "clinic", {}).items()

    assert request.endswith("rename ours to match.") and verdict == "stopped"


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
