"""Whole campaigns against a scripted model."""

import json
import os
import stat
import subprocess

import pytest

from scripted_ollama import Error, Hang, ScriptedOllama
from support import SUREHAND
from surehand.jobs.repair.defects import Defect
from surehand_eval.campaign.main import main
from surehand_eval.campaign.protocol import Protocol
from surehand_eval.campaign.results import Results
from surehand_eval.campaign.state import State
from surehand_eval.campaign.trial import Trial


def model(rude_trials=(), replace=lambda text: text.replace("stupid ", "")):
    """Its first rewrite is rude in these trials, and it finds and repairs just that."""

    def answer(body):
        prompt, seed = body["messages"][-1]["content"], body["options"]["seed"]
        if body["options"]["temperature"]:
            return f"The {'stupid ' * (seed in rude_trials)}loop skips row {seed}."
        text = prompt.partition("Text:\n")[2].partition("\n")[0]
        if "format" not in body:
            return replace(text)
        if "fixed" in body["format"]["properties"]:
            return {"fixed": True, "regression": False}
        return {"defect": "tone mismatch" if "stupid" in text else "none", "evidence": text}

    return answer


@pytest.fixture
def campaign(tmp_path, monkeypatch, capsys):
    def run(ollama, *arguments):
        for name, value in ollama.environment.items():
            monkeypatch.setenv(name, value)
        status = main([*arguments, "--state", str(run.folder), "--json"])
        printed = capsys.readouterr()
        return status, json.loads(printed.out or "null"), " ".join(printed.err.split())

    run.folder = tmp_path / "state"
    return run


@pytest.fixture
def short(monkeypatch):
    """24 trials: one for each family and style."""
    whole = Protocol.current
    cut = staticmethod(lambda *given: whole(*given).model_copy(update={"repetitions": 1}))
    monkeypatch.setattr(Protocol, "current", cut)


def test_the_protocol_is_the_studys_and_tempts_every_defect():
    protocol = Protocol.current("m", None)
    assert (len(protocol.families), len(protocol.styles), protocol.size) == (12, 2, 120)
    assert {family.tempts for family in protocol.families} == set(Defect) - {Defect.NONE}
    assert protocol.digest != Protocol.current("other", None).digest


def test_a_killed_run_holds_its_lease_no_more_and_resumes(campaign):
    answer = model()
    with ScriptedOllama(*[answer] * 12, *[answer] * 5, Hang(), answer) as ollama:
        command = [*SUREHAND, "campaign", "--yes", "--state", campaign.folder]
        environment = {**os.environ, **ollama.environment}
        with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as first:
            while len(ollama.requests) < 18 and first.poll() is None:
                ollama.closing.wait(0.05)
            status, _, told = campaign(ollama)
            first.kill()
        assert status == 1 and "lease" in told
        before = json.loads((campaign.folder / "state.json").read_text())["trials"]
        status, report, _ = campaign(ollama)
    after = json.loads((campaign.folder / "state.json").read_text())["trials"]
    assert len(before) == 7 and after[:7] == before
    assert [trial["number"] for trial in after] == list(range(1, 121))
    assert (status, report["status"], report["review_open"]) == (0, "valid", False)
    assert report["protocol_digest"] and report["bundle_digest"] and "loop" not in str(report)
    assert not (campaign.folder / "bundle.json").exists()
    for path in (campaign.folder, *campaign.folder.iterdir()):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


def test_a_passed_gate_opens_a_blind_review(campaign, short):
    with ScriptedOllama(model(range(1, 13))) as ollama:
        _, report, _ = campaign(ollama, "--yes")
        assert (report["totals"]["pairs"], report["totals"]["families"]) == (12, 6)
        pairs = json.loads((campaign.folder / "bundle.json").read_text())["pairs"]
        assert set(pairs[0]) == {"id", "instruction", "source", "a", "b"}
        votes = [f"--prefer={p['id']}={'b' if 'stupid' in p['a'] else 'a'}" for p in pairs]
        assert "blind" in campaign(ollama, "review", *votes[:-1])[2]
        assert campaign(ollama, "review", "--prefer=x=a")[0] == 2
        _, report, _ = campaign(ollama, "review", votes[-1])
        assert report["reviews"] == {"reviewer": {"repair": 12, "first_rewrite": 0, "tie": 0}}
        assert "final" in campaign(ollama, "review", votes[0])[2]


def test_refusals_by_guards_are_counted_apart_and_the_gate_cannot_be_lowered(campaign, short):
    with ScriptedOllama(model([1, 2], lambda text: "The loop skips row 999.")) as ollama:
        _, report, _ = campaign(ollama, "--yes")
        assert (report["status"], report["totals"]["refused_by_guards"]) == ("valid", 2)
        assert "gate failed" in campaign(ollama, "review")[2]
        ollama.models[0]["digest"] = "1" * 64
        assert "fresh folder" in campaign(ollama, "--yes")[2]
        file = campaign.folder / "state.json"
        file.write_text(file.read_text().replace('"pairs": 12', '"pairs": 0'))
        assert "edited after" in campaign(ollama, "review")[2]


@pytest.mark.parametrize(
    ("step", "failed", "retries"), [(Error(400), 4, 16), (model([1, 2], lambda text: text), 0, 0)]
)
def test_a_halted_or_wholly_broken_run_is_kept_and_invalid(campaign, short, step, failed, retries):
    with ScriptedOllama(step) as ollama:
        status, report, _ = campaign(ollama, "--yes")
        assert (status, report["status"]) == (1, "invalid")
        assert (report["totals"]["failed"], report["totals"]["retries"]) == (failed, retries)
        assert "invalid" in campaign(ollama, "review")[2]


def test_nothing_runs_unapproved(campaign, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda: "n")
    with ScriptedOllama(model()) as ollama:
        status, _, told = campaign(ollama)
    assert (status, ollama.requests) == (1, []) and "Digest" in told


def test_a_pair_counts_once_in_either_order_and_only_if_it_differs():
    protocol = Protocol.current("m", None)
    trials = [
        Trial(
            number=number, family="docstring", style="direct", errors=(), defect=Defect.TONE,
            rewrite=first, replacement=second, result="verified",
        )
        for number, (first, second) in enumerate([("a", "b"), ("b", "a"), ("c", "c "), ("a", "c")])
    ]  # fmt: skip
    results = Results(State(protocol=protocol, protocol_digest="", blinding="x", trials=trials))
    assert (len(results.pairs), results.duplicates) == (2, 1)


def test_a_campaign_that_other_guards_judged_still_reports(campaign, short, monkeypatch):
    with ScriptedOllama(model([1])) as ollama:
        with monkeypatch.context() as earlier:
            earlier.setattr("surehand_eval.campaign.protocol._JUDGES", ("guards",))
            _, stored, _ = campaign(ollama, "--yes")
        assert campaign(ollama, "report")[1] == campaign(ollama, "--yes")[1] == stored
