"""What the first release printed, accepted and stored still holds. record.py made the samples."""

import hashlib
import json
import os
import re
import shlex
import shutil
import sys
import types

import pytest
import yaml

from compatibility.release import ROOT, SAMPLES, Release
from scripted_ollama import ScriptedOllama
from support import REPOSITORY, SUREHAND
from surehand.jobs import registry
from surehand.jobs.registry import spec
from surehand_eval.scoreboard.tasks import TASKS

# Only the type of these is promised: they are wording, or depend on the run.
FREE = {"summary", "message", "proposal", "host", "python", "serverInfo", "name", "detail"}
# These jobs compose their answer, and may compose a better one.
COMPOSED = ("write-tests", "workflow", "where")


def sample(name):
    return json.loads((SAMPLES / name).read_bytes())


def assert_holds(old, new, at="", free=FREE):
    """Keys, checks and offers may have been added. All else is as it was."""
    assert type(new) is type(old), at
    is_release = at.endswith(".version") and isinstance(old, str)
    if is_release or at.rpartition(".")[2] in free:
        return
    if isinstance(old, dict):
        assert old.keys() <= new.keys(), at
        for key in old:
            assert_holds(old[key], new[key], f"{at}.{key}", free)
    elif at.endswith(".checks"):
        assert all(each.keys() >= old[0].keys() for each in new if old), at
        assert all(each["passed"] for each in new) == all(each["passed"] for each in old), at
    elif at.endswith((".commands", ".codeActionKinds")):
        assert set(old) <= set(new), at
    elif at.endswith((".choices", ".answers")):
        assert_holds(old, new[: len(old)], f"{at}[:{len(old)}]", free)
    elif isinstance(old, list):
        assert len(new) == len(old), at
        for before, now in zip(old, new, strict=True):
            assert_holds(before, now, at, free)
    else:
        assert new == old, at


@pytest.fixture
def today(tmp_path):
    return Release(SUREHAND, tmp_path)


@pytest.mark.parametrize("line", sample("commands.json"))
def test_a_command_does_what_it_did(today, line):
    old, new = sample("commands.json")[line], today.command(shlex.split(line))

    assert_holds(old, new, free=FREE | {"diff", "choices"} if line.startswith(COMPOSED) else FREE)
    assert new["written"] == old["written"]


@pytest.mark.parametrize("subcommand", sample("flags.json"))
def test_a_subcommand_keeps_its_flags(today, subcommand):
    assert set(sample("flags.json")[subcommand]) <= set(today.flags(subcommand))


def test_the_lsp_commands_keep_their_keys():
    keys = {job.command: {each.key for each in job.parameters} for job in registry.JOBS.values()}

    for command, old in sample("lsp.json")["keys"].items():
        assert set(old) <= keys[command], command


def test_an_lsp_session_gets_the_answers_that_it_got(today):
    old = sample("lsp.json")
    with ScriptedOllama() as ollama:
        today.environment |= ollama.environment
        results = today.session(old["requests"])

    assert_holds(old["results"], results)


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_STATE_HOME moves the journal")
@pytest.mark.parametrize(("suffix", "command"), [(".done", "undo"), (".pending", "brief")])
def test_a_journalled_edit_is_undone_and_an_interrupted_one_taken_back(today, suffix, command):
    old = sample("journal.json")
    for path, text in old["written"].items():
        (today.root / path).write_text(text)
    key = hashlib.sha256(os.fsencode(today.root)).hexdigest()[:16]
    record = today.state / "surehand/journal" / f"{key}-{old['name']}"
    record.parent.mkdir(parents=True)
    record.with_suffix(suffix).write_text(json.dumps(old["record"]).replace(ROOT, str(today.root)))

    done = today.run(command)

    assert (done.returncode, today.written()) == (0, {}), done.stderr


def test_a_finished_campaign_reports_and_its_review_goes_on(today):
    shutil.copytree(SAMPLES / "campaign", today.root / "run")
    old, last = sample("campaign/report.json"), sample("campaign/bundle.json")["pairs"][-1]
    vote = f"--prefer={last['id']}={'b' if 'stupid' in last['a'] else 'a'}"

    report = today.command(["campaign", "report", "--state", "run", "--json"])
    review = today.command(["campaign", "review", "--state", "run", "--json", vote])

    assert_holds(old, report["printed"], free={"surehand"})
    assert review["printed"]["reviews"] == {
        "reviewer": {"repair": 12, "first_rewrite": 0, "tie": 0}
    }
    assert json.loads(review["written"]["run/bundle.json"]) == sample("campaign/bundle.json")


def test_saved_scoreboard_results_open(today):
    shown = today.command(["scoreboard", "show", str(SAMPLES / "scoreboard.json"), "--json"])

    assert_holds(sample("scoreboard.json"), shown["printed"], free=())


def test_exported_scoreboard_jobs_are_still_scored(today):
    old = sample("exported.json")
    today.run("scoreboard", "export", "jobs", "--only", "review")
    (today.root / "jobs/scoreboard.json").write_text(json.dumps(old | {"jobs": ["review"]}))
    (today.root / "jobs/review/answer.txt").write_text("`subtotl` is not defined.")

    assert today.run("scoreboard", "score", "jobs").returncode == 0
    assert set(old["jobs"]) <= set(TASKS)


def test_the_pre_commit_hook_is_still_offered():
    [old] = yaml.safe_load((SAMPLES / "pre-commit-hooks.yaml").read_bytes())
    hooks = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_bytes())

    assert {each["id"]: each["entry"] for each in hooks}[old["id"]] == old["entry"]


def test_the_version_is_public():
    from surehand import __version__

    assert re.fullmatch(r"\d+\.\d+\.\d+", __version__)


def test_a_job_written_from_the_first_guide_runs(project, monkeypatch):
    old = sample("job.json")
    job, module = eval(old["row"], vars(spec).copy()), types.ModuleType("final_newline")
    exec(old["module"], vars(module))
    monkeypatch.setitem(sys.modules, job.module, module)
    monkeypatch.setitem(registry.JOBS, job.name, job)

    project.apply(project.write({"a.py": b"x = 1"}).run(job.name, file="a.py"))

    assert project.read("a.py") == "x = 1\n"
