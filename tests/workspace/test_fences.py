"""No job reads or writes outside the root and the scope."""

import os
import sys

import pytest

from scripted_ollama import ScriptedOllama
from support import Project

TEXT = "def hidden(size: int):\n    return szie\n"
_opened = []  # while it holds a list, every opened path goes there
sys.addaudithook(lambda event, given: event == "open" and _opened and _opened[0].append(given[0]))


@pytest.fixture
def opened():
    _opened.append(paths := [])
    yield paths
    _opened.clear()


@pytest.fixture
def fenced(project, tmp_path):
    """`secret.py` lies outside the root, and another outside the scope, with links to both."""
    outside = Project(tmp_path / "outside").write({"secret.py": TEXT})
    project.write({
        "other/secret.py": TEXT,
        "app/main.py": "from app import far, near\n\n\ndef half(n: int):\n    return n // 2\n",
    })  # fmt: skip
    (project.root / "app/far.py").symlink_to(outside.root / "secret.py")
    (project.root / "app/near.py").symlink_to("../other/secret.py")
    (project.root / "app/folder").symlink_to(outside.root)
    (project.root / "app/loop.py").symlink_to("loop.py")
    return project


@pytest.mark.parametrize(
    "path",
    ["../outside/secret.py", "other/secret.py", "app/../other/secret.py", "app/far.py",
     "app/near.py", "app/folder/secret.py", "{outside}/secret.py"],
)  # fmt: skip
def test_a_path_that_leads_out_is_refused(fenced, tmp_path, opened, path):
    path = path.format(outside=tmp_path / "outside")
    opened.clear()
    with ScriptedOllama("unused") as ollama:
        for job, arguments in [
            ("review", {"paths": [path]}),
            ("fix", {"paths": [path]}),
            ("rename", {"target": f"{path}::hidden", "newName": "shown"}),
            ("write-tests", {"target": f"{path}::hidden"}),
            ("explain", {"target": f"{path}:1:5"}),
            ("add", {"request": "add twice(n)", "in": path}),
            ("repair", {"file": path}),
            ("repair", {"file": "app/main.py", "lines": "1-1", "source": path}),
        ]:
            outcome = fenced.run(job, fenced.context(scope="app", **ollama.settings), **arguments)
            assert (outcome.status, "outside" in outcome.summary) == ("refused", True), outcome
    assert ollama.requests == [] and not secrets(opened)


def secrets(opened):
    paths = (os.path.realpath(each) for each in list(opened) if not isinstance(each, int))
    return [path for path in paths if os.fsdecode(path).endswith("secret.py")]


@pytest.mark.parametrize(
    ("job", "arguments"),
    [
        ("review", {}),
        ("fix", {}),
        ("brief", {}),
        ("where", {"request": "add a hidden size"}),
        ("rename", {"target": "half", "newName": "halve"}),
        ("explain", {"target": "half"}),
        ("write-tests", {"target": "half"}),
        ("workflow", {}),
    ],
)
def test_a_job_on_the_whole_scope_opens_nothing_beyond_it(fenced, opened, job, arguments):
    opened.clear()
    context = fenced.context({"other/open.py": TEXT}, scope="app")

    outcome = fenced.run(job, context, **arguments).to_json()

    assert (opened or "scope" in outcome["summary"]) and not secrets(opened)
    assert "szie" not in str(outcome) and "bug in Surehand" not in outcome["summary"]
    assert all(path.startswith("app/") for path in outcome["files"])


def test_no_file_is_created_through_a_link_that_leads_out(orders, tmp_path):
    (tmp_path / "outside").mkdir()
    (orders.root / ".github").symlink_to(tmp_path / "outside")

    outcome = orders.run("workflow")

    assert (outcome.status, "outside" in outcome.summary) == ("refused", True)


def test_a_rename_refuses_a_scope_that_hides_its_uses(orders):
    outcome = orders.run("rename", orders.context(scope="src"), target="calc", newName="multiply")

    assert (outcome.status, "scope" in outcome.summary) == ("refused", True)


def test_a_loop_of_links_is_named(fenced):
    assert "app/loop.py cannot be read" in fenced.run("review", paths=["app/loop.py"]).summary
