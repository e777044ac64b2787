"""`surehand scoreboard` and `surehand demo`, through the real command line."""

import json
import shlex
import subprocess
import sys

import pytest

from scripted_ollama import Error, ScriptedOllama, absent_host
from surehand_eval.scoreboard.agents import BareModel, Command
from surehand_eval.scoreboard.tasks import TASKS, Task


@pytest.fixture(autouse=True)
def no_ollama(monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", absent_host())


def python(code, *arguments):
    return shlex.join([sys.executable, "-c", code, *arguments])


def scoreboard(project, *arguments):
    done = project.command("scoreboard", *arguments, "--json")
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


def passes(results):
    return {row["id"]: row["passed"] for row in results["jobs"]}


@pytest.mark.parametrize("sample", ["orders", "lending", "bakery"])
def test_surehand_passes_every_job_that_needs_no_model(project, sample):
    status, results = scoreboard(project, "--no-model", "--only", sample)

    tasks = [task for task in TASKS.values() if task.project == sample]
    assert [row for row in results["jobs"] if not row["passed"]] == []
    assert [*passes(results)] == [task.id for task in tasks if not task.needs_model]
    assert [skip["id"] for skip in results["skipped"]] == [t.id for t in tasks if t.needs_model]
    assert {row["model_calls"] for row in results["jobs"]} == {0}
    assert status == 0


def test_surehand_passes_the_edit_job_with_a_model_that_knows_the_answer(project, monkeypatch):
    code = "def average_price(prices):\n    return sum(prices) // len(prices) if prices else 0"
    with ScriptedOllama(*[f"```python\n{code}\n```"] * 3) as ollama:
        for name, value in ollama.environment.items():
            monkeypatch.setenv(name, value)
        _, results = scoreboard(project, "--only", "edit")

    assert passes(results) == {"edit": True}, results


def test_the_bakery_s_pages_work(project):
    visit = "from bakery.app import app; print(app.test_client().get({!r}).text)".format
    project.copy_of("bakery")

    menu, quote = (
        subprocess.check_output([sys.executable, "-c", visit(url)], cwd=project.root, text=True)
        for url in ("/", "/quote/Bagel/12")
    )

    assert "Rye loaf (sold out)" in menu
    assert quote == "$13.20\n"


def test_the_demo_needs_no_model_and_leaves_the_folder_alone(project):
    before = project.write({"server.py": "1 / 0", "harness.py": "1 / 0"}).contents()

    done = project.command("demo")

    assert done.returncode == 0, done.stdout
    assert "+    return subtotal + tax" in done.stdout
    assert "{% if product.is_sold_out() %}" in done.stdout
    assert "9 of 9 jobs passed their independent checks, and 2 were skipped" in done.stdout
    assert project.contents() == before


def test_another_agent_is_judged_by_its_files_and_has_the_only_rows(project):
    fixer = python(
        "import pathlib; file = pathlib.Path('src/orders.py');"
        "file.write_text(file.read_text().replace('subtotl', 'subtotal'));"
        "print('Done, all tests pass')"
    )

    status, results = scoreboard(
        project, "--agent", fixer, "--name", "fixer", "--only", "fix", "--only", "dry-run"
    )

    assert (status, passes(results)) == (1, {"fix": True, "dry-run": False})
    assert {row["agent"] for row in results["jobs"]} == {"fixer"}
    assert {"needs_model", "needs_edit", "seconds", "model_calls"} < results["jobs"][0].keys()


@pytest.mark.parametrize(
    "template",
    [
        python("import sys; print(sys.argv[1], end='')", "{request}"),
        python("import sys; print(sys.stdin.read(), end='')"),
    ],
    ids=["argument", "standard input"],
)
def test_the_request_arrives_whole(tmp_path, template):
    request = """it's "two words"; $(echo x) `y` {request} \\ *\nand a line"""
    task = Task("odd", "orders", request, lambda attempt: (), ())

    assert Command(template, None, 30).work(task, tmp_path, print).answer == request


def test_an_agent_that_hangs_is_stopped_and_fails(project):
    sleeper = python("import time; time.sleep(600)")

    _, results = scoreboard(project, "--agent", sleeper, "--timeout", "0.2", "--only", "review")

    assert [(row["passed"], row["error"]) for row in results["jobs"]] == [
        (False, "Stopped after 0.2 s.")
    ]


def test_a_crashed_agent_s_message_is_shown(project):
    crasher = python("raise SystemExit('no licence' + ' key')")

    done = project.command("scoreboard", "--agent", crasher, "--only", "review")

    assert "review: Exit status 1. no licence key" in done.stdout


def test_one_model_error_fails_one_job(project, monkeypatch):
    with ScriptedOllama(Error(400, "out of order"), "Line 9 reads `subtotl`.") as ollama:
        for name, value in ollama.environment.items():
            monkeypatch.setenv(name, value)
        _, results = scoreboard(project, "--baseline", "--only", "fix", "--only", "review")

    *_, failed, answered = results["jobs"]
    assert not failed["passed"] and "out of order" in failed["error"]
    assert "subtotl" in answered["answer"]


def test_the_bare_model_is_scored_beside_surehand(project, monkeypatch):
    fixed = TASKS["fix"].files()["src/orders.py"].decode().replace("subtotl", "subtotal")
    with ScriptedOllama(f"FILE: src/orders.py\n```python\n{fixed}```") as ollama:
        for name, value in ollama.environment.items():
            monkeypatch.setenv(name, value)
        _, results = scoreboard(project, "--baseline", "--only", "fix")

    assert [(row["passed"], row["model_calls"]) for row in results["jobs"]] == [
        (True, 0),
        (True, 1),
    ]
    assert "return subtotl + tax" in ollama.prompts[0]


def test_the_bare_model_writes_only_in_its_folder(tmp_path, monkeypatch):
    reply = "FILE: ../outside.py\n```\nx = 1\n```\nFILE: inside.py\n```\nx = 1\n```"
    with ScriptedOllama(reply) as ollama:
        monkeypatch.setenv("OLLAMA_HOST", ollama.host)
        BareModel(ollama.settings["model"], 30).work(TASKS["fix"], tmp_path / "job", print)

    assert list(tmp_path.rglob("*.py")) == [tmp_path / "job/inside.py"]


def test_exported_jobs_are_scored_rated_and_shown_side_by_side(project):
    project.command("scoreboard", "export", "ide", "--only", "fix", "--only", "review", check=True)
    assert project.read("ide/review/prompt.txt") == "review src/orders.py\n"
    assert passes(scoreboard(project, "score", "ide", "--save", "a.json")[1]) == {
        "fix": False,
        "review": False,
    }

    source = project.read("ide/fix/project/src/orders.py")
    project.write(
        {
            "ide/fix/project/src/orders.py": source.replace("subtotl", "subtotal"),
            "ide/review/answer.txt": "subtotl is undefined <script>".encode("utf-16"),
        }
    )
    assert scoreboard(project, "score", "ide", "--save", "b.json", "--name", "<IDE>")[0] == 0
    scoreboard(project, "rate", "b.json", "fix=4")
    _, both = scoreboard(project, "show", "a.json", "b.json", "--html", "page.html")

    assert [(row["agent"], row["passed"], row["rating"]) for row in both["jobs"]] == [
        ("ide", False, None),
        ("ide", False, None),
        ("<IDE>", True, 4),
        ("<IDE>", True, None),
    ]
    page = project.read("page.html")
    assert "&lt;script&gt;" in page and "&lt;IDE&gt;" in page
    assert "<script" not in page and "http" not in page
    assert page.index("Yauhen Bichel") > page.rindex("</table>")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--only", "renam"], "rename"),
        (["--agent", "no-such-agent {request}"], "no program `no-such-agent`"),
        (["--agent", "echo 'open"], "quotation mark"),
        (["--baseline"], "needs a model"),
        (["--html", "missing/page.html"], "a folder that exists"),
        (["export", "."], "not empty"),
        (["score", "."], "scoreboard export"),
        (["show", "notes.txt"], "does not hold saved results"),
    ],
)
def test_bad_usage_gets_a_reason(project, arguments, reason):
    done = project.write({"notes.txt": "hello"}).command("scoreboard", *arguments)

    assert (done.returncode, done.stdout) == (2, "")
    assert reason in done.stderr
