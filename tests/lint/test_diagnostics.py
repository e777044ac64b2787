"""Each case marks with «» exactly what its code must be reported on, and nothing else may be."""

import re
import tomllib

import pytest

from support import REPOSITORY

CASES = tomllib.loads((REPOSITORY / "tests/cases/diagnostics.toml").read_text("utf-8"))


def marked(text):
    """The line, and the first and last column, of each mark."""
    for number, line in enumerate(text.splitlines(), 1):
        for earlier, mark in enumerate(re.finditer("«(.*?)»", line)):
            start = mark.start() - 2 * earlier + 1
            yield number, start, start + len(mark[1])


def places(findings):
    return [(each.code, each.line, each.column, each.end_column) for each in findings]


@pytest.mark.parametrize(
    ("code", "name"), [(code, name) for code, cases in CASES.items() for name in cases]
)
def test_review_reports_exactly_the_marked_places(project, opened, code, name):
    text = CASES[code][name]

    outcome = project.run("review", opened(re.sub("[«»]", "", text)), paths=["main.py"])

    assert places(outcome.findings) == [(code, *place) for place in marked(text)]


@pytest.mark.parametrize("code", CASES)
def test_each_code_has_cases_for_and_against(code):
    assert {"«" in text for text in CASES[code].values()} == {True, False}


def test_a_line_that_does_not_parse_leaves_the_others_checked(project, opened):
    context = opened("def half(:\n    pass\n\nprint(lost)\n")

    found = project.run("review", context).findings

    assert [(each.code, each.line) for each in found] == [
        ("syntax-error", 1),
        ("undefined-name", 4),
    ]


def test_what_parses_but_does_not_compile_is_a_syntax_error(project, opened):
    found = project.run("review", opened("x = 1\nreturn x\n")).findings

    assert [(each.code, each.line) for each in found] == [("syntax-error", 2)]


def test_a_file_that_cannot_be_decoded_is_reported(project):
    found = project.write({"a.py": b"x = '\xff'\n"}).run("review").findings

    assert [(each.code, each.path) for each in found] == [("unreadable", "a.py")]


def test_syntax_does_not_pass_where_it_could_not_be_read(project, opened):
    outcome = project.run("review", opened("x = 1 ?? 2\n# file: .python-version\n3.99\n"))

    assert [each.name for each in outcome.unchecked] == ["syntax"]
    assert "syntax" not in [each.name for each in outcome.checks]


def test_settings_declare_builtins_and_disable_codes(project, opened):
    settings = '[tool.surehand]\nbuiltins = ["given"]\ndisable = ["undefined-import"]\n'
    text = f"from os import nothing\nprint(given, lost)\n# file: pyproject.toml\n{settings}"

    assert places(project.run("review", opened(text)).findings) == [("undefined-name", 2, 14, 18)]
