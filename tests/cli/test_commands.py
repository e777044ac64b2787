"""What the command line prints, and its exit status."""

import re
import shlex
import subprocess

import pytest

from scripted_ollama import ScriptedOllama
from support import REPOSITORY
from surehand.jobs import brief

PROTOCOL = (REPOSITORY / "docs/protocol.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("command", "status", "exit_status"),
    [
        ("review", "answered", 1),
        ("review src/util.py", "answered", 0),
        ("fix", "changed", 0),
        ("fix --dry-run", "proposed", 0),
        ("rename calc class", "refused", 1),
        ("undo", "refused", 1),
        ("review --root nowhere", "failed", 2),
        ("review --scope ..", "failed", 2),
        ("review --python nowhere/python", "failed", 2),
        ("add 'add total_lines(prices)' --in src/orders.py", "failed", 2),
        ("repair README.md --budget 0", "failed", 2),
    ],
)
def test_every_outcome_has_the_documented_keys(orders, surehand, command, status, exit_status):
    before = orders.contents()
    table = PROTOCOL.partition("## The outcome")[2].split("\n\n")[2]

    run = surehand(*shlex.split(command), "--json")

    assert (run.json["status"], run.status) == (status, exit_status), run.json
    assert list(run.json) == re.findall(r"^\| `(\w+)`", table, re.MULTILINE)
    assert (orders.contents() != before) == (status == "changed")


@pytest.mark.parametrize("command", ["", "reveiw", "rename calc", "review --dry-run"])
def test_bad_usage(surehand, command):
    run = surehand(*command.split())

    assert (run.status, run.out) == (2, "") and "usage: surehand" in run.err


def test_a_dry_runs_diff_is_a_patch_for_the_real_edit(orders, surehand):
    before = orders.contents()
    diff = surehand("rename", "calc", "multiply", "--dry-run", "--json").json["diff"]
    shown = surehand("rename", "calc", "multiply")
    assert diff in shown.out and "Wrote 4 files" in shown.out and "\x1b" not in shown.out

    subprocess.run(["git", "apply", "--reverse"], input=diff.encode(), check=True)

    assert orders.contents() == before


def test_paths_are_given_and_shown_from_the_working_directory(orders, surehand, monkeypatch):
    monkeypatch.chdir(orders.root / "src")

    assert surehand("review", "orders.py").out.startswith("orders.py:20:12: error:")
    assert (
        surehand("review", "src/orders.py", "--json").json["findings"][0]["path"] == "src/orders.py"
    )


def test_a_projects_text_cannot_steer_a_terminal_or_a_workflow(project, surehand, monkeypatch):
    project.write({"a,b:c%.py": "nope  # [red]\x1b[2J\n"})
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    monkeypatch.setenv("FORCE_COLOR", "1")

    assert "nope  # [red]\\x1b[2J" in surehand("review").out
    assert surehand("review", "--format", "github").out.startswith(
        "::error file=a%2Cb%3Ac%25.py,line=1,endLine=1,col=1,endColumn=5,title=undefined-name::"
    )


def test_a_question_shows_commands_that_answer_it(project, surehand):
    project.write({"a.py": "def calc(): pass\n", "it's b.py": "def calc(): pass\n"})
    asked = surehand("rename", "calc", "total")
    *_, last = re.findall(r"^ +surehand (.*)", asked.out, re.MULTILINE)

    assert (asked.status, surehand(*shlex.split(last)).status) == (1, 0)
    assert project.read("it's b.py") == "def total(): pass\n"


def test_a_job_that_prints_and_raises_still_gives_json(surehand, monkeypatch):
    monkeypatch.setattr(brief, "run", lambda context: print("stray") or 1 / 0)

    run = surehand("brief", "--json")

    assert (run.status, run.json["status"], "stray" in run.err) == (2, "failed", True)


def test_doctor_gives_a_remedy_for_each_thing_missing(orders, surehand, bare_python, monkeypatch):
    def failed(run):
        return {each["name"]: each["detail"] for each in run.json["checks"] if not each["passed"]}

    no_model = surehand("doctor", "--json")
    assert (no_model.status, list(failed(no_model))) == (0, ["Ollama", "model"])
    assert "ollama pull" in failed(no_model)["model"]

    with ScriptedOllama() as ollama:
        monkeypatch.setenv("OLLAMA_HOST", ollama.host)
        assert "Every job can run" in surehand("doctor").out
        orders.write({"pyproject.toml": "[tool.surehand]\nexclud = []\n"})
        sick = surehand("doctor", "--json", "--python", bare_python, "--model", "other")

    assert (sick.status, list(failed(sick))) == (1, ["pytest", "model", "settings"])
    assert "pip install pytest" in failed(sick)["pytest"]
