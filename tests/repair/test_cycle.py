"""The cycle against a scripted model, whose verifier approves anything."""

import pytest

from scripted_ollama import Error, Hang, Reply, ScriptedOllama, absent_host

RUDE = "Your stupid loop skips row 12 of `orders.csv` for Maria, see https://example.org/a."
POLITE = RUDE.replace("stupid ", "")
TEXT = f"The build is green. {RUDE} Do not merge before the review."
GOOD = TEXT.replace(RUDE, POLITE)
TONE = {"defect": "tone mismatch", "evidence": RUDE}
APPROVED = {"fixed": True, "regression": False}


def repair(project, *steps, text=TEXT + "\n", file="note.md", **arguments):
    project.write({file: text.encode() if isinstance(text, str) else text})
    with ScriptedOllama(*steps) as ollama:
        outcome = project.run("repair", project.context(**ollama.settings), file=file, **arguments)
    return outcome, ollama


def test_a_good_repair_lands_after_three_fresh_deterministic_calls(project):
    outcome, ollama = repair(project, TONE, GOOD, APPROVED)
    assert project.apply(outcome).read("note.md") == GOOD + "\n"
    assert "tone mismatch" in outcome.summary and RUDE in outcome.summary
    assert ["format" in each for each in ollama.requests] == [True, False, True]
    for request in ollama.requests:
        assert request["truncate"] is False and request["options"]["temperature"] == 0
        assert [message["role"] for message in request["messages"]] == ["system", "user"]
    assert all(check.passed for check in outcome.checks)
    assert {"keeps negations", "fits the kind of defect"} < {c.name for c in outcome.checks}


@pytest.mark.parametrize(
    "wrapped",
    [
        "<think>Hm, rude.</think>\n{}",
        "It is rude.</think>\n\n{}",
        "```markdown\n{}\n```",
        "Sure! Here is the corrected text:\n\n{}",
        "Here is the text:\n```\n{}\n```\n\nLet me know if that helps.",
        '"{}"',
        "\n\n{}\n\n\n",
    ],
)
def test_wrapping_never_reaches_the_text(project, wrapped):
    outcome, _ = repair(project, TONE, wrapped.format(GOOD), APPROVED)
    assert project.apply(outcome).read("note.md") == GOOD + "\n"


BAD_REPLIES = {
    "empty": ("", "empty"),
    "unchanged": (TEXT, "unchanged"),
    "too long": (GOOD + " word" * 4000, "16,000"),
    "cut off": (Reply(GOOD, "length"), "cut off"),
    "aborted": (Reply(GOOD, None), "cut off"),
    "stops early": (GOOD.partition(" Do not")[0], "beyond the defect"),
    "only quotes": (TEXT.replace("stupid", '"stupid"'), "Only quotes"),
    "evidence stays": (TEXT.replace("green", "fine"), "as often as before"),
    "number": (GOOD.replace("12", "21"), '"12"'),
    "name": (GOOD.replace("Maria", "Marta"), '"Maria"'),
    "link": (GOOD.replace(".org/a", ".org/b"), "example.org/a"),
    "code span": (GOOD.replace("orders.csv", "order.csv"), "orders.csv"),
    "placeholder": (GOOD.replace("The build is green.", "[rest of the text]"), "placeholder"),
    "negation": (GOOD.replace("Do not", "Do"), "beyond the defect"),
    "negation in the defect": (GOOD.replace("skips", "never skips"), "negation"),
    "another insult": (TEXT.replace("stupid", "idiotic"), "rude word"),
    "added insult": (GOOD + " You are a fool.", "beyond the defect"),
    "free rewrite": (f"All checks are fine. {POLITE} Wait for a second opinion.", "beyond"),
    "stray tag": (GOOD + " <think>done", "no part of the text"),
}


@pytest.mark.parametrize(("reply", "reason"), BAD_REPLIES.values(), ids=BAD_REPLIES)
def test_a_bad_reply_is_refused_with_its_reason(project, reply, reason):
    outcome, _ = repair(project, TONE, reply, APPROVED)
    assert (outcome.status, outcome.proposal) == ("refused", None)
    assert reason in outcome.summary and not outcome.checks[-1].passed


@pytest.mark.parametrize(
    "verdict",
    [
        {"fixed": False, "regression": False},
        {"fixed": True, "regression": True},
        {"fixed": "yes", "regression": False},
        "looks fine",
    ],
)
def test_the_verifier_can_veto(project, verdict):
    outcome, _ = repair(project, TONE, GOOD, verdict)
    assert outcome.status == "refused" and outcome.model_calls == 3


def test_none_ends_the_job(project):
    outcome, _ = repair(project, {"defect": "none", "evidence": ""})
    assert (outcome.status, outcome.proposal, outcome.model_calls) == ("answered", None, 1)


@pytest.mark.parametrize(
    "diagnosis",
    [{**TONE, "evidence": "not there"}, {**TONE, "evidence": ""}, {"defect": "typo"}, "rude", "[]"],
)
def test_a_bad_diagnosis_leads_to_no_second_call(project, diagnosis):
    outcome, _ = repair(project, diagnosis, GOOD, APPROVED)
    assert (outcome.status, outcome.model_calls) == ("refused", 1)


KINDS = [
    ("omission", "", "The talk is at 9.", "The talk is at 9. It is in room 4.",
     "The talk is at 9. It is in room 5.", {"source": "The talk is at 9. It is in room 4."}),
    ("unsupported addition", "Doctors love it.", "It has 3 levels. Doctors love it.",
     "It has 3 levels.", "It has 3 levels. Nurses love it.", {"source": "It has 3 levels."}),
    ("instruction violation", "The price is 30.", "It ships today. The price is 30.",
     "It ships today.", "It ships soon.", {"instruction": "Do not mention the price."}),
    ("awkward structure", "Restarted the router must be.", "Restarted the router must be.",
     "The router must be restarted.", "The router may be restarted.", {}),
    ("ambiguity", "Restart it.", "The proxy calls the cache. Restart it.",
     "The proxy calls the cache. Restart the cache.",
     "The proxy calls the cache. Restart the laptop.", {}),
    ("redundancy", "It is on Friday that we ship.",
     "We ship on Friday. It is on Friday that we ship.", "We ship on Friday.", "We ship.", {}),
]  # fmt: skip


@pytest.mark.parametrize(("defect", "evidence", "text", "good", "bad", "given"), KINDS)
def test_each_kind_allows_its_own_edit_only(project, defect, evidence, text, good, bad, given):
    if "source" in given:
        project.write({"source.txt": given["source"]})
        given = {"source": "source.txt"}
    diagnosis = {"defect": defect, "evidence": evidence}
    is_certain = defect in ("omission", "instruction violation", "redundancy")
    status = repair(project, diagnosis, bad, APPROVED, text=text, **given)[0].status
    assert status == ("refused" if is_certain else "question")
    outcome, _ = repair(project, diagnosis, good, APPROVED, text=text, **given)
    assert project.apply(outcome).read("note.md") == good


@pytest.mark.parametrize(
    ("defect", "text", "reply"),
    [
        ("redundancy", "Ana pays Ben. Ben pays Ana.", "Ana pays Ben."),
        ("redundancy", "a: Hm. Be quick.\nb: Oh. Be quick.", "a: Hm. Be quick.\nb: Oh."),
        ("redundancy", "Jobs read disks. Disks read jobs.", "Jobs read disks."),
        ("redundancy", "It runs at 2. It runs at 3.", "It runs at 2."),
        ("redundancy", "Logs are kept. Logs are not kept.", "Logs are kept."),
        ("tone mismatch", "Stop. The garbage collector runs.", "Stop. The collector runs."),
        ("awkward structure", "Go. The proxy calls the cache.", "Go. The cache calls the proxy."),
        ("awkward structure", "Go. It is jobs that read disks.", "Go. Disks read jobs."),
        ("tone mismatch", "Go. Your stupid loop skips rows.", "Go. Your loop reads rows."),
        ("awkward structure", "Go. Copy from disk to tape.", "Go. Copy to disk from tape."),
        ("awkward structure", "Go. Disks are read by jobs.", "Go. Disks read jobs."),
        ("awkward structure", "Go. The job will run.", "Go. The job can run."),
        ("ambiguity", "The proxy is up. Restart it.", "The proxy is up. Restart it twice."),
    ],
)
def test_an_imagined_defect_does_not_damage_a_clean_text(project, defect, text, reply):
    diagnosis = {"defect": defect, "evidence": text.partition(". ")[2]}
    outcome, _ = repair(project, diagnosis, reply, APPROVED, text=text)
    assert outcome.status in ("refused", "question") and not outcome.proposal


WORDY = "Zoë left.\r\nDue to the fact that the disk is full, the job stops.\r\n"
PLAIN = WORDY.replace("Due to the fact that", "Because")
AWKWARD = {"defect": "awkward structure", "evidence": WORDY.splitlines()[1]}


def test_a_paraphrase_is_a_question_that_one_step_accepts(project):
    asked, _ = repair(project, AWKWARD, PLAIN, APPROVED, text=WORDY)
    assert (asked.status, asked.proposal) == ("question", None)
    assert 'drops "due", "fact", and adds "because"' in asked.summary
    assert "+Because the disk" in asked.to_json()["diff"]

    (accept,) = asked.choices
    outcome = project.run("repair", project.context(host=absent_host()), **accept.arguments)
    assert project.apply(outcome).read("note.md") == PLAIN
    assert "has changed since" in project.run("repair", **accept.arguments).summary


def test_the_verifier_can_veto_a_paraphrase_too(project):
    veto = {"fixed": True, "regression": True}
    assert repair(project, AWKWARD, PLAIN, veto, text=WORDY)[0].status == "refused"


def test_a_named_defect_is_used(project):
    outcome, ollama = repair(project, POLITE, APPROVED, text=RUDE, defect="tone")
    assert project.apply(outcome).read("note.md") == POLITE
    assert "named by you" in outcome.summary and len(ollama.requests) == 2


@pytest.mark.parametrize("ending", ["", "\r\n", "\r\n\r\n"])
def test_the_bom_the_wrapping_and_the_line_ends_are_kept(project, ending):
    text = "\ufeff" + TEXT.replace(" Your", "\r\nYour").replace(" Do", "\r\n\r\nDo") + ending
    outcome, _ = repair(project, TONE, GOOD.replace(" Do", "\n\nDo"), APPROVED, text=text)
    assert project.apply(outcome).read("note.md") == text.replace("stupid ", "")


@pytest.mark.parametrize(
    ("arguments", "status", "hint"),
    [
        ({"text": "word " * 3300}, "refused", "Select a part"),
        ({"text": " \n"}, "refused", "no text"),
        ({"text": b"\xff\xfe"}, "refused", "UTF-8"),
        ({"text": "a\0b"}, "refused", "not text"),
        ({"lines": "3-1"}, "failed", "--lines 3-7"),
        ({"lines": "1-9"}, "failed", "no line 9"),
        ({"selection": "here"}, "failed", "--selection"),
        ({"defect": "redundanzy"}, "failed", "`redundancy`"),
        ({"defect": "omission"}, "refused", "--source"),
        ({"accept": "yes"}, "failed", "Copy it whole"),
        ({"source": "absent.txt"}, "refused", "absent.txt"),
        ({"test": "test_a", "lines": "1"}, "failed", "--test"),
    ],
)
def test_bad_input_is_told_before_any_call(project, arguments, status, hint):
    outcome, ollama = repair(project, TONE, **arguments)
    assert (outcome.status, ollama.requests) == (status, [])
    assert hint in outcome.summary


def test_a_missing_faulty_or_slow_server_is_a_failure(project):
    assert repair(project, TONE, Error(400))[0].status == "failed"
    assert "--budget" in repair(project, Hang(), budget=0.2)[0].summary
    outcome = project.run("repair", project.context(host=absent_host()), file="note.md")
    assert outcome.status == "failed" and "ollama serve" in outcome.summary


@pytest.mark.model
def test_a_real_model_leaves_a_clean_text_alone(project, real_model):
    project.write({"note.md": "The backup runs at 02:00. The cleanup runs at 03:00.\n"})
    outcome = project.run("repair", project.context(model=real_model), file="note.md")
    assert outcome.status in ("answered", "refused") and outcome.model_calls


def test_code_names_an_insult_but_not_one_in_a_code_span(project):
    outcome, ollama = repair(project, TONE, GOOD, APPROVED)
    assert "found by code" in outcome.summary
    assert ollama.requests[0]["format"]["properties"]["evidence"]["enum"] == [RUDE]

    _, ollama = repair(project, {"defect": "none", "evidence": ""}, text="Call `stupid` first.\n")
    assert "none" in ollama.requests[0]["format"]["properties"]["defect"]["enum"]
