"""What is selected, what code repairs without a model, and what stays as it was."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scripted_ollama import ScriptedOllama, absent_host
from surehand.jobs.repair.region import select
from surehand.jobs.repair.repeats import find_repeat, only_repeats_removed
from surehand.workspace.document import Document

APPROVED = {"fixed": True, "regression": False}
MODULE = '''\
# -*- coding: latin-1 -*-
class Café:
\tdef total(self, rows):
\t\t"""Add up the damn rows.

\t\tAn empty list gives zero.
\t\t"""
\t\t# The stupid header
\t\t# is not a row.
\t\tresult = sum(rows[1:])  # bloody slow
\t\treturn result
'''


def saved(text):
    return text.replace("\n", "\r\n").encode("latin-1")


def repair_module(project, defect, evidence, reply, **arguments):
    project.write({"cafe.py": saved(MODULE)})
    with ScriptedOllama({"defect": defect, "evidence": evidence}, reply, APPROVED) as ollama:
        context = project.context(**ollama.settings)
        return project.run("repair", context, file="cafe.py", **arguments), ollama


DOCSTRING = "Add up the rows.\n\nAn empty list gives zero."


@pytest.mark.parametrize(
    ("where", "word", "reply"),
    [
        ({"selection": "6:5-6:5"}, "damn", DOCSTRING),
        ({"lines": "4-7"}, "damn", DOCSTRING),
        ({"lines": "4"}, "damn", "Add up the rows."),
        ({"selection": "9:1-9:1"}, "stupid", "The header is not a row."),
        ({"lines": "8-9"}, "stupid", "The header\nis not a row."),
        ({"selection": "10:30-10:30"}, "bloody", "slow"),
    ],
)
def test_in_python_only_the_prose_is_seen_and_changed(project, where, word, reply):
    outcome, ollama = repair_module(project, "tone mismatch", word, reply, **where)
    assert project.apply(outcome).contents()["cafe.py"] == saved(MODULE.replace(f"{word} ", ""))
    assert "sum(" not in "".join(ollama.prompts)
    assert outcome.checks[-1].name == "leaves the code as it is"


@pytest.mark.parametrize("reply", ['Add up the rows."""; """.', 'Add up the """ rows.'])
def test_a_reply_cannot_leave_its_docstring(project, reply):
    outcome, _ = repair_module(project, "tone mismatch", "damn", reply, lines="4")
    assert outcome.status == "refused"


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("return sum(rows[1:])  # bloody slow", "proposed"),
        ("return sum(rows[1:]  # bloody slow", "refused"),
        ("return max(rows[1:])  # bloody slow", "refused"),
        ("return rows(sum[1:])  # bloody slow", "refused"),
        ("sum(rows[1:])  # bloody slow\nreturn result", "refused"),
        ("sum(rows[1:])  # bloody slow", "refused"),
    ],
)
def test_selected_code_passes_the_guards_and_the_gate(project, reply, status):
    outcome, _ = repair_module(project, "redundancy", "result = sum", reply, lines="10-11")
    assert outcome.status == status, outcome.summary
    if status == "proposed":
        assert outcome.proposal.changes[0].after.text.endswith(f"row.\r\n\t\t{reply}\r\n")


def test_with_no_cursor_the_job_asks_which_passage(project):
    outcome, _ = repair_module(project, "none", "", "")
    assert (outcome.status, outcome.model_calls, len(outcome.choices)) == ("question", 0, 3)
    where = outcome.choices[0].arguments["selection"]
    outcome, _ = repair_module(project, "tone mismatch", "damn", DOCSTRING, selection=where)
    assert outcome.status == "proposed"


def test_a_cursor_on_code_is_refused(project):
    outcome, _ = repair_module(project, "none", "", "", selection="11:4-11:4")
    assert "no docstring or comment at cafe.py:11" in outcome.summary


@pytest.mark.parametrize(
    ("file", "before", "after"),
    [
        ("a.md", "It is done. It is done. It is done. Go.\n", "It is done. Go.\n"),
        ("a.md", "It is done.\r\n\r\nIt is done.\r\n\r\nGo.\n", "It is done.\r\n\r\nGo.\n"),
        ("a.md", "- Fix the box\n- Add it\n- Fix the box\n", "- Fix the box\n- Add it\n"),
        ("a.txt", "Open the the file.", "Open the file."),
        ("a.txt", "It waits in the queue in the queue.", "It waits in the queue."),
        ("a.txt", "Once in the queue\nin the queue, it waits.", "Once in the queue, it waits."),
        ("a.py", '"""One."""\nx = 1  # in the the loop\n', '"""One."""\nx = 1  # in the loop\n'),
        ("COMMIT_EDITMSG", "Fix a a bug\n\n# the the\n", "Fix a bug\n\n# the the\n"),
    ],
)
def test_code_repairs_a_repeat_with_no_model(project, file, before, after):
    project.write({file: before.encode()})
    outcome = project.run("repair", project.context(host=absent_host()), file=file)
    assert project.apply(outcome).read(file) == after
    assert outcome.model_calls == 0


def test_only_the_selected_lines_change(project):
    project.write({"a.md": "Open the the door.\n" + "word. " * 4000 + "\nShut the the door.\n"})
    project.apply(project.run("repair", file="a.md", lines="3"))
    assert project.read("a.md").startswith("Open the the door.\n")
    assert project.read("a.md").endswith(" \nShut the door.\n")


@pytest.mark.parametrize(
    "text",
    [
        "She said that that build had had no errors.",
        "No. No. No.",
        "## Linux\n\nRestart it afterwards.\n\n## Windows\n\nRestart it afterwards.",
        "```\nrun the job.\nrun the job.\n```",
        'Search for "the the" in the log.',
        "a: The value to use.\nb: The value to use.",
        "Args:\n  a (int): A. Its default is 0.\n  b (int): B. Its default is 0.",
        "a (int): One. The value is not checked.\nb (int): Two. The value is not checked.",
        "A is a list. It is never empty. B is a map. It is never empty.",
        "Copyright A. All rights reserved.\nCopyright B. All rights reserved.",
        "Swap AND and OR in a subclass of a subclass of it.",
        "It failed again and again and again.",
    ],
)
def test_a_repeat_that_is_meant_is_left(text):
    assert find_repeat(text) is None


PIECES = ["the", "We ship it.", "a", "Go on now.", "- ", "\n", "\n\n", " ", "  ", "`x`", "é"]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map(" ".join))
def test_a_repair_by_code_only_takes_out_repeats(text):
    repeat = find_repeat(text)
    assert repeat is None or only_repeats_removed(text, repeat.text)


@given(st.text("ab \t\r\n", max_size=30), st.sampled_from(["a.md", "a.js"]))
def test_a_region_goes_back_as_it_came(text, path):
    region = select(Document(path, text), None, None)
    assert region.replaced_by(region.text).after.text == text
