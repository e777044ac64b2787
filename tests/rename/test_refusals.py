"""What a rename must not do."""

import pickle

import pytest

from surehand import gate
from surehand.workspace.outcome import Refusal

LIBRARY_CLASS = "import json\nclass Mine(json.JSONEncoder):\n    def $%s(self, o): pass\n"
REFUSED = [
    ("def f():\n    $low = 1\n    high = 2\n", "high", "exists at main.py:3, and would clash"),
    ("def f($low, high): pass\n", "high", "main.py:1"),
    ("$rate = 2\ndef f(count):\n    return count * $rate\n", "count", "would capture `rate`"),
    ("top = 1\ndef f():\n    $low = 2\n    return top\n", "top", "would hide the `top`"),
    ("def $size(x):\n    return len(x)\n", "len", "hide the builtin that is used at main.py:2"),
    ("class A:\n    def go(self): pass\nclass B(A):\n    def $run(self): pass\n", "go", "override"),
    ("class A:\n    def $run(self): pass\nclass B(A):\n    def go(self): pass\n", "go", "override"),
    ("class A:\n    $x = 1\n    def f(self):\n        self.y = 2\n", "y", "main.py:4"),
    ("def f($a=1, **rest): pass\nf(b=2)\n", "b", "main.py:2"),
    (LIBRARY_CLASS % "tidy", "encode", "would override `JSONEncoder.encode`"),
    (LIBRARY_CLASS % "default", "other", "overrides `JSONEncoder.default`"),
    ("class A:\n    def $__len__(self): return 0\n", "size", "special name"),
    ("class A:\n    def $size(self): return 0\n", "__len__", "special to Python"),
    ("class A:\n    def $size(self): pass\nA().$size()\n", "__size", "use at main.py:3"),
    ("from os import $getcwd\n", "here", "outside the project"),
    ("from not_installed import $thing\n", "other", "outside the project"),
    ("import $json\n", "data", "files are not renamed"),
    ("$print(1)\n", "say", "builtin"),
    ("print($missing)\n", "other", "No definition"),
    ("# a $note\n", "other", "is text"),
    ("$kind = 1\n", "class", "keyword"),
    ("$kind = 1\n", "2 kinds", "not a Python name"),
    ("$kind = 1\n", "kind", "already"),
    ({"test_a.py": "def $test_sum(): pass\n"}, "check_sum", "which tests run"),
    ({"test_a.py": "def test_sum($tmp_path): pass\n"}, "folder", "fixture"),
    ({"p/__init__.py": "$size = 1\n", "p/util.py": ""}, "util", "p/util.py"),
    ({"a.py": "$size = 1\n", "b.py": "from a import *\nprint(len)\n"}, "len", "b.py:2"),
    ({"a.py": "$size = 1\n", "b.py": "from a import size\ndef (:\n"}, "fresh", "b.py:2"),
]


@pytest.mark.parametrize(("files", "new", "reason"), REFUSED)
def test_refuses_with_the_reason(marked, files, new, reason):
    outcome = marked(files).rename(new)
    assert (outcome.status, outcome.proposal) == ("refused", None)
    assert reason in outcome.summary


@pytest.mark.parametrize(
    ("files", "new"),
    [
        ("def f():\n    $low = 1\ndef g():\n    high = 2\n", "high"),
        ("def f():\n    $low = 1\nprint(len)\n", "len"),
        ("class A:\n    def $run(self): pass\nclass B:\n    def go(self): pass\n", "go"),
        ("class A:\n    def $run(self): return self.run\n", "__run"),
    ],
)
def test_a_name_that_is_taken_elsewhere_is_free(marked, files, new):
    assert marked(files).rename(new).status == "proposed"


def test_a_file_that_cannot_be_decoded_blocks_only_if_it_holds_the_word(marked):
    source = marked("$rate = 1\n")
    source.project.write({"old.py": b"other = '\xff'\n"})
    assert source.rename().status == "proposed"
    source.project.write({"old.py": b"from main import rate\nother = '\xff'\n"})
    assert "old.py cannot be decoded" in source.rename().summary


def test_a_scope_that_hides_files_allows_only_a_local(marked):
    source = marked({"app/a.py": "def $f():\n    x = 1\n", "other/b.py": ""})
    project = source.project
    assert "other/b.py" in source.rename(context=project.context(scope="app")).summary
    assert source.rename(context=project.context(scope="app"), target="app/a.py:2:5").proposal


def test_a_proposal_is_checked_again_when_another_file_changes(marked):
    source = marked({"a.py": "$rate = 1\n", "b.py": ""})
    proposal = pickle.loads(pickle.dumps(source.rename().proposal))
    source.project.write({"b.py": "other = 2\n"})
    assert gate.refresh(source.project.context(), proposal).changes == proposal.changes
    source.project.write({"b.py": "from a import rate\n"})
    with pytest.raises(Refusal, match=r"b\.py"):
        gate.refresh(source.project.context(), proposal)
