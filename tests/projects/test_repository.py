"""Which files count, in a repository that is larger than the project."""

import subprocess

import pytest

from surehand.workspace.listing import is_ignored
from surehand.workspace.neighbours import outside_users
from surehand.workspace.snapshot import Snapshot

CORE = {"core/pyproject.toml": "", "core/src/money.py": "def cents(x): return x\n"}


def git(project, *arguments):
    subprocess.run(["git", *arguments], cwd=project.root, check=True, capture_output=True)


def test_a_tracked_file_counts_though_it_is_ignored(project):
    user = "from a import f\nf()\n"
    project.write({".gitignore": "lib/\n", "a.py": "def f(): pass\n"})
    project.write({"lib/tracked.py": user, "lib/built.py": user})
    git(project, "init")
    assert is_ignored(project.root, "lib/tracked.py")
    git(project, "add", "--force", "lib/tracked.py")
    assert not is_ignored(project.root, "lib/tracked.py")
    assert is_ignored(project.root, "lib/built.py")
    changes = project.run("rename", target="f", newName="g").proposal.changes
    assert sorted(change.path for change in changes) == ["a.py", "lib/tracked.py"]


EDITS = [
    ("rename", {"target": "{}/a.py::helper", "newName": "aid"}),
    ("rename", {"target": "{}/a.py", "newName": "c"}),
    ("delete", {"target": "{}/a.py::helper"}),
    ("delete", {"target": "{}/a.py"}),
    ("signature", {"target": "{}/a.py::helper", "remove": ["x"]}),
    ("inline", {"target": "{}/a.py::helper"}),
]


@pytest.mark.parametrize(("job", "arguments"), EDITS)
@pytest.mark.parametrize(
    ("folder", "cause"),
    [("scratch", "scratch/b.py"), ("env/lib/site-packages", "is in an environment")],
)
def test_an_edit_breaks_no_file_that_is_not_listed(project, job, arguments, folder, cause):
    project.write({".gitignore": "scratch\n", f"{folder}/a.py": "def helper(x): return 1\n"})
    project.write({f"{folder}/b.py": "from a import helper\nhelper(1)\n"})
    outcome = project.run(job, **{**arguments, "target": arguments["target"].format(folder)})
    assert outcome.status == "refused"
    assert cause in outcome.summary


def test_an_ignored_file_that_may_use_the_name_is_listed_as_unchecked(project):
    project.write({".gitignore": "scratch\n", "scratch/a.py": "class A:\n    def go(self): ...\n"})
    project.write({"scratch/b.py": "def start(thing): thing.go()\n"})
    (unchecked,) = project.run("rename", target="scratch/a.py::A.go", newName="run").unchecked
    assert "scratch/b.py" in str(unchecked)


def test_asking_git_starts_no_program_that_the_repository_names(project):
    project.write({"a.py": ""})
    git(project, "init")
    git(project, "add", "a.py")
    git(project, "config", "core.fsmonitor", "touch started")
    assert Snapshot(project.root).files() == ["a.py"]
    assert not (project.root / "started").exists()


def test_the_repositorys_ignore_file_holds_in_a_member(project):
    project.write({**CORE, ".git/HEAD": "", ".gitignore": "/core/build\n", "core/build/a.py": ""})
    assert Snapshot(project.root / "core").python_files() == ["src/money.py"]
    project.write({".gitignore": "core\nsrc\n"})  # now it merely lies in the repository's folder
    assert Snapshot(project.root / "core").python_files() == ["build/a.py", "src/money.py"]


@pytest.mark.parametrize(
    ("outside", "users"),
    [
        ({"api/view.py": "from money import cents"}, ["api/view.py"]),
        ({"api/a.py": "import money as m", "api/b.py": "a.m.cents"}, ["api/b.py"]),
        ({"compose.yml": "command: money:cents"}, ["compose.yml"]),
        ({"api/view.py": "from money import euros"}, []),
        ({"api/view.py": "cents = 1"}, []),
        ({"api/view.py": "from money import cents", "api/money.py": ""}, []),
    ],
)
def test_users_outside_the_root_are_seen(project, outside, users):
    project.write({**CORE, ".git/HEAD": "", **outside})
    found = outside_users(Snapshot(project.root / "core"), ["cents"])
    assert [path for path, _ in found] == users
