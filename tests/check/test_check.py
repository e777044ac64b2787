"""`check` reports what a change broke, with its fix, and nothing else."""

import json

import pytest

from surehand.workspace import limits

TEMPS = "def to_f(celsius):\n    return celsius * 9 / 5 + 32\n"
MAIN = "from temps import to_f\n\nprint(to_f(100))\n"
RENAMED = {"temps.py": TEMPS.replace("to_f", "fahrenheit")}
CART = "class Cart:\n    def subtotal(self, tax=0):\n        return tax\n"
SHOP = "from cart import Cart\n\n\ndef show(cart):\n    return cart.subtotal(tax=1)\n"
TALLY = """class Tally:
    def __init__(self):
        self.n = 0
    def add(self):
        self.n += 1
    def total(self):
        return self.n
"""
OPEN = "for each in 'ab':\n    globals()[each] = 1\n"
PACKAGE = {"shop/__init__.py": "", "shop/mail.py": "def send(): pass\n"}


def notebook(source):
    cells = [{"cell_type": "markdown", "source": "Notes"}, {"cell_type": "code", "source": source}]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4})


def check(project, before, after, **arguments):
    return project.commit(before).write(after).run("check", **arguments)


# What was committed, the change, the place of the only finding, and its fix.
BROKEN = {
    "a renamed function": (
        {"temps.py": TEMPS, "main.py": MAIN}, RENAMED,
        "main.py:1", "Change `to_f` to `fahrenheit`."),
    "a function that a plug-in has too, and is probed for": (
        {"temps.py": TEMPS, "plugin.py": TEMPS,
         "main.py": "import plugin, temps\nhasattr(plugin, 'to_f')\ntemps.to_f(1)\n"}, RENAMED,
        "main.py:3", "Change `to_f` to `fahrenheit`."),
    "a user in a notebook": (
        {"temps.py": TEMPS, "a.ipynb": notebook(MAIN)}, RENAMED,
        "a.ipynb:2", "Change `to_f` to `fahrenheit`."),
    "a moved function": (
        {"temps.py": TEMPS + "ZERO = 0\n", "main.py": MAIN},
        {"temps.py": "ZERO = 0\n", "units.py": TEMPS}, "main.py:1", "Import `to_f` from `units`."),
    "a moved file": (
        {"temps.py": TEMPS, "main.py": MAIN}, {"temps.py": None, "units.py": TEMPS},
        "main.py:1", "The module is now `units`."),
    "a dropped import": (
        {"a.py": "import os.path as osp\nosp.sep\n"}, {"a.py": "osp.sep\n"},
        "a.py:1", "Restore `import os.path as osp`."),
    "a typo in a new file": (
        {"a.py": ""}, {"b.py": "length = 1\nprint(lenght)\n"}, "b.py:2", "Change to `length`."),
    "a method of an object with no annotation": (
        {"cart.py": CART, "shop.py": SHOP}, {"cart.py": CART.replace("subtotal", "net")},
        "shop.py:5", "Change `subtotal` to `net`."),
    "a keyword of such a method": (
        {"cart.py": CART, "shop.py": SHOP}, {"cart.py": CART.replace("tax", "vat")},
        "shop.py:5", "Change `tax` to `vat`."),
    "a new parameter of such a method": (
        {"cart.py": CART, "shop.py": SHOP}, {"cart.py": CART.replace("self,", "self, land,")},
        "shop.py:5", ""),
    "an override": (
        {"cart.py": CART, "b.py": "import cart\n" + CART.replace("Cart", "Big(cart.Cart)")},
        {"cart.py": CART.replace("subtotal", "net")}, "b.py:3", "Change `subtotal` to `net`."),
    "an attribute that one method still updates": (
        {"a.py": TALLY}, {"a.py": TALLY.replace("n = 0", "count = 0").replace(".n\n", ".count\n")},
        "a.py:5", "Change `n` to `count`."),
    "an attribute that one method still sets": (
        {"a.py": TALLY.replace("+=", "=")},
        {"a.py": TALLY.replace("n = 0", "sum = 0").replace(".n\n", ".sum\n").replace("+=", "=")},
        "a.py:5", "Change `n` to `sum`."),
    "an attribute whose new name cannot be told": (
        {"a.py": TALLY.replace("+=", "=")},
        {"a.py": TALLY.replace("n = 0", "low = self.high = 0").replace(".n\n", ".high\n")
                      .replace("+=", "=")}, "a.py:5", ""),
    "a function in whose place another stands": (
        {"temps.py": TEMPS, "main.py": MAIN}, {"temps.py": "def log(celsius):\n    print(1)\n"},
        "main.py:1", ""),
    "an import that a module which writes its globals has lost": (
        {"a.py": f"import os\n{OPEN}os.sep, a\n"}, {"a.py": f"{OPEN}os.sep, a\n"},
        "a.py:3", "Restore `import os`."),
    "a function that such a module has lost": (
        {"temps.py": OPEN + TEMPS, "main.py": MAIN}, {"temps.py": OPEN}, "main.py:1", ""),
    "a keyword that is bound ahead": (
        {"temps.py": TEMPS,
         "b.py": "import functools, temps\nfunctools.partial(temps.to_f, celsius=1)\n"},
        {"temps.py": TEMPS.replace("celsius", "c")}, "b.py:2", "Change `celsius` to `c`."),
    "a patched name": (
        {**PACKAGE, "test_a.py": "from unittest import mock\nmock.patch('shop.mail.send')\n"},
        {"shop/mail.py": "def post(): pass\n"}, "test_a.py:2", "Change `send` to `post`."),
    "an entry point": (
        {**PACKAGE, "pyproject.toml": "[project.scripts]\nsend = 'shop.mail:send'\n"},
        {"shop/mail.py": None}, "pyproject.toml:2", ""),
    "a deleted template": (
        {"templates/a/page.html": "", "templates/b.html": "{% extends 'a/page.html' %}\n"},
        {"templates/a/page.html": None}, "templates/b.html:1", ""),
    "a cycle": (
        {"temps.py": TEMPS, "main.py": MAIN}, {"temps.py": "import main\n" + TEMPS},
        "main.py:1", "Move one of these imports into the function that needs it."),
    "a cycle through a function that runs on import": (
        {"a.py": "import b\nLIMIT = 1\n", "b.py": ""},
        {"b.py": "def limit():\n    from a import LIMIT\n    return LIMIT\nTOP = limit()\n"},
        "b.py:2", "Move one of these imports into the function that needs it."),
    "a cycle through a constructor that another module calls on import": (
        {"a.py": "import b\nLIMIT = 1\n", "b.py": "from c import Box\nBOX = Box()\n",
         "c.py": "class Box: pass\n"},
        {"c.py": "class Box:\n    def __init__(self):\n        from a import LIMIT\n"},
        "c.py:3", "Move one of these imports into the function that needs it."),
    "a new noqa": ({"a.py": ""}, {"a.py": "print(zzz)  # noqa\n"}, "a.py:1", ""),
    "a new exclusion": (
        {"a.py": ""}, {"a.py": "zzz\n", "pyproject.toml": "[tool.surehand]\nexclude = ['a.py']\n"},
        "a.py:1", ""),
    "other line ends and encodings": (
        {"temps.py": b"# coding: latin-1\r\n# \xe9\r\ndef to_f(c): pass\r\n", "main.py": MAIN},
        {"temps.py": b"\xef\xbb\xbfdef f(c): pass\n"}, "main.py:1", "Change `to_f` to `f`."),
}  # fmt: skip


@pytest.mark.parametrize("as_patch", [False, True])
@pytest.mark.parametrize("case", BROKEN)
def test_what_broke_is_found_with_its_fix(project, tmp_path, case, as_patch):
    before, after, place, fix = BROKEN[case]
    project.commit(before).write(after)
    arguments = {}
    if as_patch:
        project.git("add", "-A")
        (tmp_path / "change.diff").write_bytes(project.git("diff", "--cached"))
        project.git("reset", "-q", "--hard")
        arguments["patch"] = "../change.diff"
    files = project.contents()

    outcome = project.run("check", **arguments)

    assert [(f"{f.path}:{f.line}", f.fix) for f in outcome.findings] == [(place, fix)]
    assert outcome.data["broke"] and project.contents() == files


SOUND = {
    "a whole rename": (
        {"temps.py": TEMPS, "main.py": MAIN},
        RENAMED | {"main.py": MAIN.replace("to_f", "fahrenheit")}),
    "an old fault in a renamed file": (
        {"a.py": "x = 1\ny = 2\nzzz\n"}, {"a.py": None, "b.py": "x = 1\ny = 2\nprint(zzz)\n"}),
    "new line ends": ({"a.py": b"x = 1\nzzz\n"}, {"a.py": b"x = 1\r\nzzz\r\n"}),
    "a method that another class still has": (
        {"cart.py": CART + CART.replace("Cart", "Bag"), "shop.py": SHOP},
        {"cart.py": "class Cart: pass\n" + CART.replace("Cart", "Bag")}),
    "a method that is asked for first": (
        {"cart.py": CART,
         "b.py": "def f(c):\n    return hasattr(c, 'subtotal') and c.subtotal()\n"},
        {"cart.py": "class Cart: pass\n"}),
    "a logger's name": (
        {**PACKAGE, "a.py": "import logging\nlogging.getLogger('shop.mail')\n"},
        {"shop/mail.py": None}),
    "an image": ({"a.png": b"\x89PNG\0\xff"}, {"a.png": b"\x89PNG\0\xfe"}),
    "an ignored file": ({".gitignore": "build/\n"}, {"build/a.py": "zzz\n"}),
}  # fmt: skip


@pytest.mark.parametrize("case", SOUND)
def test_a_sound_change_is_silent(project, case):
    outcome = check(project, *SOUND[case])

    assert (outcome.status, outcome.findings, outcome.data["broke"]) == ("answered", (), False)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{OPEN}c = 1\nc\n", f"{OPEN.replace('ab', 'abc')}c\n"),
        (OPEN, f"{OPEN}zzz\n"),
        ("from unknown import *\nimport os\nos\n", "from unknown import *\nos\n"),
    ],
)
def test_a_name_that_a_module_may_compute_is_said_to_be_unchecked(project, before, after):
    outcome = check(project, {"a.py": before}, {"a.py": after})

    assert not outcome.findings and outcome.unchecked[0].reason.startswith("a.py:")


TEST = "def test_a():\n    assert len('a') == 1\n"


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        (None, ["test-deleted"]),
        ("", ["test-deleted"]),
        (f"import pytest\n@pytest.mark.skip\n{TEST}", ["test-skipped"]),
        (f"import pytest\npytestmark = pytest.mark.xfail\n{TEST}", ["test-skipped"]),
        ("def test_a():\n    assert True\n", ["test-emptied"]),
        (TEST.replace(":\n", ":\n    return\n"), ["test-emptied"]),
        (TEST.replace("test_a", "test_length"), []),
    ],
)
def test_a_weakened_test_is_pointed_out(project, text, codes):
    outcome = check(project, {"test_a.py": TEST}, {"test_a.py": text})

    assert ([each.code for each in outcome.findings], outcome.data["broke"]) == (codes, False)


def test_an_attribute_that_the_old_code_read_in_the_same_way_is_only_a_warning(project):
    use = "from a import proxy\nproxy.unwrap()  # type: ignore\n"
    before = {"a.py": "class App: pass\nproxy: App = eval('0')\n", "b.py": use}

    outcome = check(project, before, {"c.py": use})

    assert ([each.severity for each in outcome.findings], outcome.data["broke"]) == (
        ["warning"],
        False,
    )


def test_without_flags_no_code_runs(project, tmp_path):
    mark = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    project.commit({"conftest.py": mark, "a.py": mark, ".gitattributes": "* filter=mark\n"})
    project.git("config", "filter.mark.clean", f"touch {tmp_path / 'ran'}; cat")

    assert project.write({"a.py": f"{mark}x = 1\n"}).run("check").data["changed"] == ["a.py"]
    assert not (tmp_path / "ran").exists()


def test_an_unsaved_buffer_counts(project):
    project.commit({"temps.py": TEMPS, "main.py": MAIN})

    assert project.run("check", project.context(RENAMED)).findings[0].path == "main.py"


def test_what_was_excluded_before_is_said_to_be_unchecked(project):
    before = {"pyproject.toml": "[tool.surehand]\nexclude = ['a.py']\n"}

    outcome = check(project, before, {"a.py": "zzz\n"})

    assert (outcome.findings, outcome.unchecked[0].name) == ((), "excluded files")


def test_tests_and_comparison_find_a_change_of_behaviour(project):
    before = {
        "a.py": "def half(n: int) -> int:\n    return n // 2\n",
        "test_a.py": "from a import half\ndef test_half():\n    assert half(4) == 2\n",
    }
    after = {"a.py": before["a.py"].replace("2", "3")}

    outcome = check(project, before, after, tests=True, compare=True)

    assert [each.code for each in outcome.findings] == ["behaves-differently", "test-fails"]


def test_a_project_that_is_one_folder_of_its_repository(project):
    project.commit({"app/pyproject.toml": "", "app/temps.py": TEMPS, "app/main.py": MAIN})
    project.write({"app/temps.py": RENAMED["temps.py"]})
    applied = project.command("check", "--root", "app", "--format", "github")
    project.write({"change.diff": project.git("diff")}).git("checkout", ".")

    unapplied = project.command("check", "--root", "app", "--patch", "change.diff")

    assert (applied.returncode, unapplied.returncode) == (1, 1)
    assert "::error file=main.py,line=1" in applied.stdout and "fix: Change" in unapplied.stdout


def patch(path, line="x = 1"):
    return f"--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-{line}\n+x = 2\n"


@pytest.mark.parametrize(
    ("git", "arguments", "text", "said"),
    [
        (None, {}, "", "no repository"),
        ("init", {}, "", "no commit yet"),
        ("commit", {"since": "nowhere"}, "", "no revision `nowhere`"),
        ("commit", {"since": "--output=a.py"}, "", "no revision"),
        ("commit", {"since": "HEAD", "patch": "p"}, "", "not both"),
        (None, {"patch": "absent"}, "", "cannot be read"),
        (None, {"patch": "p"}, "Dear reader\n", "does not apply"),
        (None, {"patch": "p"}, patch("a.py", "y = 1"), "does not apply"),
        (None, {"patch": "p"}, patch("../a.py"), "does not apply"),
        (None, {"patch": "p"}, "x" * 201, "over the limit"),
    ],
)
def test_bad_input_gets_a_clear_error(project, monkeypatch, git, arguments, text, said):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(project.root.parent))
    monkeypatch.setattr(limits, "PATCH_BYTES", 200)
    project.write({"a.py": "x = 1\n", "p": text})
    if git:
        project.commit() if git == "commit" else project.git("init", "-q")

    outcome = project.run("check", **arguments)

    assert outcome.status == "failed" and said in outcome.summary
