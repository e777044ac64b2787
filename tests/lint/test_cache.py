"""A review that draws on the cache, or on several processes, must say what a fresh one says."""

import os
import random
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from support import SUREHAND
from surehand.lint import reviews
from surehand.semantic import index
from surehand.workspace import cache, limits, parallel

FILES = {
    "shop/__init__.py": "",
    "shop/stock.py": "class Item:\n    size = 1\n\n\ndef fetch(name) -> Item:\n    return Item()\n",
    "shop/front.py": "from shop.stock import *\n",
    "shop/cart.py": "from shop.front import fetch\n\nprint(fetch('a').size, fetch('b').sise)\n",
    "shop/late.py": "from shop import stocks\nfrom .extra import thing\n\nprint(given)\n",
    "alone.py": "print(nothing)\n",
}
CHANGES = [
    {"shop/stock.py": FILES["shop/stock.py"].replace("size", "sise")},
    {"shop/stock.py": FILES["shop/stock.py"].replace("name", "name, more")},
    {"shop/stock.py": b"\xff\xfe"},
    {"shop/front.py": "def other(): ...\n"},
    {"shop/stocks.py": ""},
    {"shop/extra.py": "think = 1\n"},
    {"shop/extra.so": ""},
    {"patch.py": "def tag(item):\n    item.sise = 2\n"},
    {"setup_names.py": "import builtins\n\nbuiltins.given = 1\n"},
    {"pyproject.toml": "[tool.surehand]\nbuiltins = ['nothing']\n"},
]


@pytest.fixture(autouse=True)
def saves_any_index(monkeypatch):
    monkeypatch.setattr(index, "_WORTH_SAVING", 1)


@pytest.fixture
def reviewed(monkeypatch):
    """The files that this process has really reviewed."""
    paths, real = [], reviews.review_file
    monkeypatch.setattr(reviews, "review_file", lambda *a: paths.append(a[-1]) or real(*a))
    return paths


def entries():
    return sorted(Path(os.environ["SUREHAND_CACHE_DIR"]).rglob("*.entry*"))


def review(project, **settings):
    """Return the findings, once they are shown to be those that no cache gives."""
    cached = project.run("review", project.context(**settings))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SUREHAND_NO_CACHE", "1")
        assert cached == project.run("review", project.context(**settings))
    assert cached.status == "answered"
    return cached.findings


def test_only_what_a_change_can_reach_is_reviewed_again(project, reviewed):
    before = project.write(FILES).run("review")
    reviewed.clear()
    project.write(FILES | {"notes.txt": "", "shop/__pycache__/a.pyc": ""})
    assert project.run("review") == before and not reviewed

    project.write({"shop/front.py": "from shop.stock import fetch\n"}).run("review")

    assert reviewed == ["shop/cart.py", "shop/front.py"]


@pytest.mark.parametrize("change", CHANGES, ids=lambda each: next(iter(each)))
def test_a_change_elsewhere_reaches_a_cached_file_and_so_does_its_undoing(project, change):
    before = project.write(FILES).run("review").findings
    assert review(project.write(change)) != before
    assert project.write({p: FILES.get(p) for p in change}).run("review").findings == before


def test_a_run_of_random_changes(project):
    rng, files = random.Random(1), {}
    for _ in range(8):
        chosen = {p: text for each in rng.sample(CHANGES, 3) for p, text in each.items()}
        gone, files = dict.fromkeys(files), FILES | chosen
        review(project.write(gone).write(files))


def test_a_checkout(project):
    project.write(FILES).git("init", "-qb", "first")
    for branch, change in enumerate([{}, CHANGES[0] | CHANGES[4]]):
        project.write(change).git("checkout", "-qb", f"b{branch}")
        project.git("add", "-A")
        project.git("commit", "-qm", "state")
    found = []
    for branch in ("b0", "b1", "b0"):
        project.git("checkout", "-q", branch)
        found.append(review(project))
    assert found[0] == found[2] != found[1]


def test_a_package_upgrade_even_with_the_same_size_and_time(project, tmp_path):
    venv.create(tmp_path / "env", symlinks=os.name != "nt")
    site, python = next(tmp_path.glob("env/[Ll]ib/**/site-packages")), str(tmp_path / "env")
    project.write({"main.py": "import paint\n\npaint.draw(color=1)\n"})
    assert not review(project, python=python)
    for parameter, count in (("colar", 1), ("color", 0)):
        (site / "paint.py").write_text(f"def draw({parameter}): ...\n")
        os.utime(site / "paint.py", (0, 0))
        assert len(review(project, python=python)) == count


def test_an_unsaved_text_is_not_taken_for_the_saved_one(project):
    before = review(project.write(FILES))
    assert review(project, buffers=CHANGES[0]) != before == review(project)


@pytest.mark.parametrize(
    "damage",
    [lambda d: b"", lambda d: d[: len(d) // 2], lambda d: d.replace(b"nothing", b"nothinG")],
)
def test_a_damaged_entry_is_passed_over(project, damage):
    before = project.write(FILES).run("review")
    assert len(entries()) == 2
    for file in entries():
        file.write_bytes(damage(file.read_bytes()))
    assert project.run("review") == before


def test_another_version_reads_no_entry(monkeypatch):
    cache.save("key", 1)
    assert cache.load("key") == 1
    monkeypatch.setattr(cache, "_version", lambda: b"next")
    assert cache.load("key") is None


def test_a_folder_that_cannot_be_written_costs_only_time(project, monkeypatch):
    monkeypatch.setenv("SUREHAND_CACHE_DIR", str(project.write(FILES).root / "alone.py"))
    assert review(project)


def test_it_can_be_switched_off(project, monkeypatch):
    monkeypatch.setenv("SUREHAND_NO_CACHE", "1")
    assert project.write(FILES).run("review").findings and not entries()


def test_the_oldest_entries_and_the_drafts_of_a_killed_writer_go_at_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "CACHE_BYTES", 2_500)
    cache.save("old", "x" * 1000)
    draft, foreign = Path(f"{entries()[0]}.abc"), entries()[0].with_name("mine.txt")
    for file in (draft, foreign, *entries()):
        file.write_bytes(b"x" * 1000)
        os.utime(file, (0, 0))
    for key in ("a", "b"):
        cache.save(key, "x" * 1000)
    assert len(entries()) == 2 and cache.load("a") and cache.load("b") and foreign.exists()


def test_two_processes_at_once_and_one_that_is_killed_as_it_saves(project):
    expected = project.write(FILES).command("review", env=os.environ | {"SUREHAND_NO_CACHE": "1"})
    dies = (
        "import os; from surehand_server.cli.main import main;"
        "os.replace = lambda *_: os._exit(9); main(['review'])"
    )
    assert subprocess.run([sys.executable, "-c", dies], cwd=project.root).returncode == 9
    options = {"cwd": project.root, "stdout": subprocess.PIPE, "text": True}
    both = [subprocess.Popen([*SUREHAND, "review"], **options) for _ in range(2)]
    outputs = [each.communicate()[0] for each in both]
    assert outputs == [expected.stdout] * 2 and project.command("review").stdout == expected.stdout


@pytest.mark.parametrize("command", [parallel._COMMAND, ("-c", "")], ids=["works", "dies"])
def test_several_processes_find_what_one_does(project, monkeypatch, reviewed, command):
    monkeypatch.setenv("SUREHAND_NO_CACHE", "1")
    project.write(FILES | {"pickle.py": "open('ran', 'w')\n"})
    alone, works = project.run("review"), command is parallel._COMMAND
    monkeypatch.chdir(project.root)
    monkeypatch.setattr(parallel, "cores", lambda: 2)
    monkeypatch.setattr(parallel, "_COMMAND", command)
    monkeypatch.setattr(reviews, "_WORTH_A_PROCESS", 2)
    reviewed.clear()

    assert project.run("review") == alone
    assert (len(reviewed) <= len(FILES)) == works and not (project.root / "ran").exists()
