import tomllib

import pytest

from support import REPOSITORY

WORDINGS = [
    (job, request)
    for file in sorted(REPOSITORY.glob("benchmarks/wordings_*.toml"))
    for job, requests in tomllib.loads(file.read_text("utf-8")).items()
    for request in requests
]


def test_each_wording_reaches_its_job(orders):
    context = orders.context()

    routed = [(orders.run("do", context, request=r, plan=True).job, r) for _, r in WORDINGS]

    assert routed == WORDINGS


@pytest.mark.parametrize(
    ("request_", "job"),
    [
        ("add a function rename_user(user, name)", "add"),
        ("add a function review_count that counts reviews", "add"),
        ("add a function is_ci() that tells whether we run in CI", "add"),
        ("don't rename calc to multiply", "unclear"),
        ("delete the tests", "unclear"),
        ("calc should be faster", "unclear"),
        ("fix performance", "unclear"),
        ("run the tests", "unclear"),
    ],
)
def test_words_that_could_mislead_do_not(orders, request_, job):
    assert orders.run("do", request=request_, plan=True).job == job


@pytest.mark.parametrize("request_", ["what does calcc return?", "write tests for calcc"])
def test_a_misspelt_plain_name_is_put_right(orders, request_):
    outcome = orders.run("do", request=request_, plan=True)

    assert outcome.data["steps"][0]["arguments"]["target"] == "calc"
    assert "I read `calcc` as `calc`" in outcome.summary


def test_a_rename_in_plain_words_is_done(orders):
    orders.apply(orders.run("do", request="calc should be called multiply"))

    assert "def multiply(" in orders.read("src/util.py")


def test_a_pasted_traceback_fixes_its_name(orders):
    traceback = (
        "Traceback (most recent call last):\n"
        '  File "/somewhere/else/src/orders.py", line 20, in total_with_tax\n'
        "    return subtotl + tax\n"
        "NameError: name 'subtotl' is not defined"
    )

    outcome = orders.run("do", request=traceback)

    assert outcome.job == "fix"
    assert "return subtotal + tax" in orders.apply(outcome).read("src/orders.py")


def test_a_dry_run_in_words_writes_nothing(orders):
    before = orders.contents()

    done = orders.command("do", "fix the NameError in src/orders.py as a dry run")

    assert "subtotal + tax" in done.stdout
    assert orders.contents() == before


def test_a_vague_request_gets_a_question_with_the_faulty_file_first(orders):
    outcome = orders.run("do", request="clean this up")

    labels = [choice.label for choice in outcome.choices]
    assert (outcome.status, outcome.job, labels[0]) == ("question", "unclear", "src/orders.py")
    assert "src/__init__.py" not in labels
    assert orders.run("do", **outcome.choices[0].arguments).job == "review"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_comment_is_done_and_removed(project, newline):
    source = "# surehand: rename this to double\ndef twice(n):\n    return n * 2\n"
    project.write({"maths.py": source.replace("\n", newline).encode()})

    project.apply(project.run("do", request="rename this to double", at="maths.py:1:1"))

    assert project.read("maths.py") == f"def double(n):{newline}    return n * 2{newline}"


@pytest.mark.parametrize(
    ("request_", "job"), [("explain", "explain"), ("rename to half", "rename")]
)
def test_a_request_with_no_subject_is_about_the_definition_at_the_cursor(project, request_, job):
    project.write({"maths.py": "def twice(n):\n    return n * 2\n"})

    (step,) = project.run("do", request=request_, at="maths.py:1:5", plan=True).data["steps"]

    assert (step["job"], step["arguments"]["target"]) == (job, "maths.py::twice")


def test_an_example_in_a_request_reaches_edit(project):
    project.write({"a.py": "def mean(values):\n    return sum(values) / len(values)\n"})

    outcome = project.run(
        "do", request="make mean return None when empty: mean([]) is None", plan=True
    )

    assert outcome.data["steps"][0]["arguments"]["examples"] == ["mean([]) is None"]
