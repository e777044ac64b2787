"""Rename through a real server, as an editor asks for it."""

import sys

import pytest

from support import REPOSITORY, SUREHAND

DOUBTFUL = """
    class Crate:
        def $heft(self): return 1
    class Shoe:
        def heft(self): return 2
    def show(thing): return thing.?heft()
    """
HEFT = {"line": 1, "character": 9}


@pytest.fixture
def lspclient(monkeypatch):
    monkeypatch.syspath_prepend(REPOSITORY / "benchmarks")
    yield __import__("lspclient")
    del sys.modules["lspclient"]


@pytest.fixture
def editor(lspclient, project):
    with lspclient.Client([*SUREHAND, "server"], project.root) as client:
        yield client


def test_prepares_and_renames_across_files(marked, editor):
    source = marked(
        {"a.py": 'print("😀"); $rate = 1\nif True: pass\n', "b.py": "from a import $rate\n"}
    )
    editor.open("a.py")

    def prepared(line, character):
        position = {"line": line, "character": character}
        where = {"textDocument": {"uri": editor.uri("a.py")}, "position": position}
        return editor.request("textDocument/prepareRename", where)

    assert prepared(1, 0) is None
    span = prepared(0, 15)
    assert (span["start"]["character"], span["end"]["character"]) == (13, 17)
    editor.apply(editor.rename("a.py", span["start"], "fresh"))
    assert source.project.contents() == source.expected()


def test_offers_the_doubts_for_confirmation(marked, editor, lspclient):
    source = marked(DOUBTFUL)
    editor.open("main.py")
    with pytest.raises(lspclient.LspError, match=r"main\.py:5"):  # the question is dismissed
        editor.rename("main.py", HEFT, "fresh")
    editor.on_message_request = lambda params: params["actions"][0]
    editor.apply(editor.rename("main.py", HEFT, "fresh"))
    assert source.project.contents() == source.expected("$?")


def test_the_command_line_settles_a_doubt(marked):
    source = marked(DOUBTFUL)
    refused = source.project.command("rename", "Crate.heft", "fresh")
    assert refused.returncode == 1
    assert "--skip main.py:5" in refused.stdout
    done = source.project.command("rename", "Crate.heft", "fresh", "--skip", "main.py:5")
    assert done.returncode == 0, done.stdout
    assert source.project.contents() == source.expected()
