"""The hook tells each kind of agent what broke, and never blocks it."""

import json

import pytest
import yaml

from support import REPOSITORY

BEFORE = {"temps.py": "def to_f(c): pass\n", "main.py": "from temps import to_f\n"}
RENAMED = {"temps.py": "def fahrenheit(c): pass\n"}
PATCH = "*** Begin Patch\n*** Update File: temps.py\n@@\n-a\n+b\n*** End Patch\n"


def hook(project, tool, given, *flags):
    event = {"cwd": str(project.root), "tool_name": tool, "tool_input": given}
    done = project.command("hook", *flags, input=json.dumps(event))
    assert done.returncode == 0
    return done.stdout


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Edit", {"file_path": "temps.py"}),
        ("editFiles", {"files": ["README.md", "temps.py"]}),
        ("apply_patch", {"command": PATCH}),
        ("Bash", {"command": "sed -i s/to_f/fahrenheit/ temps.py"}),
    ],
)
def test_a_break_is_told_with_its_fix(project, tool, given):
    answer = json.loads(hook(project.commit(BEFORE).write(RENAMED), tool, given))

    advice = answer["hookSpecificOutput"]["additionalContext"]
    assert "main.py:1: " in advice and "Change `to_f` to `fahrenheit`" in advice


def test_it_is_silent_unless_an_edit_of_python_broke_something(project):
    project.commit(BEFORE).write({"main.py": "import temps\n"})
    assert hook(project, "Edit", {"file_path": "main.py"}) == ""

    project.write(BEFORE | RENAMED)
    assert hook(project, "Edit", {"file_path": "README.md"}) == ""
    assert hook(project, "read_file", {"filePath": "temps.py"}) == ""


def test_its_own_failure_blocks_nothing(project):
    edit = "Edit", {"file_path": "temps.py"}

    assert hook(project.write(BEFORE), *edit) == hook(project, *edit, "--nonsense") == ""
    done = project.command("hook", input="not JSON")
    assert (done.returncode, done.stdout) == (0, "")


def test_the_pre_commit_hook_stops_a_commit_that_breaks_something(project):
    hooks = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    (declared,) = (each for each in hooks if each["id"] == "surehand-check")
    project.commit(BEFORE).write({"temps.py": None}).git("add", "-A")

    assert project.command(*declared["entry"].split()[1:]).returncode == 1
