"""Each of the gate's checks can fail, and none claims what it did not examine."""

import textwrap

import pytest

from surehand import gate
from surehand.workspace.edits import Edit, FileChange
from surehand.workspace.outcome import Check, Unchecked

OLD = b"# coding: latin-1\nprint(nope)\n"
FINDING, IMPORTS = "adds no finding", "imports still work"


def propose(project, before, after, verify=None):
    """In `after`, None deletes a file, and a pair of a path and a text moves it."""
    context = project.write(before).context()
    changes = []
    for path, text in after.items():
        if path not in before:
            changes.append(FileChange.create(path, text))
        elif text is None:
            changes.append(FileChange.delete(context.snapshot.read(path)))
        else:
            target, text = text if isinstance(text, tuple) else (path, text)
            document = context.snapshot.read(path)
            edits = FileChange.rewrite(document, textwrap.dedent(text)).edits
            changes.append(FileChange.move(document, target, edits))
    return gate.propose(context, changes, verify)


def rejection(project, before, after):
    with pytest.raises(gate.Rejected) as rejected:
        propose(project, before, after)
    return rejected.value.check


@pytest.mark.parametrize(
    ("path", "text", "check"),
    [
        ("a.py", "def f(:\n", "parses"),
        ("a.py", "return 1\n", "compiles"),
        ("a.py", "def f(a, a): pass\n", "compiles"),
        ("a.py", "print(other)\n", FINDING),
        ("a.py", "print(nope)\n", FINDING),
        ("a.py", "print(other)  # noqa\n", FINDING),
        ("a.py", "print(other)  # type: ignore\n", FINDING),
        ("a.py", "x = {1: 2, 1: 3}\n", FINDING),
        ("a.py", "print('€')\n", "fits the file's encoding"),
        ("../b.py", "x = 1\n", "stays in scope"),
        ("./a.py", "x = 1\n", "stays in scope"),
        (".github/workflows/ci.yml", "a: [\n", "is a sound workflow"),
        (".github/workflows/ci.yml", "run: curl example.org | sh\n", "is a sound workflow"),
    ],
)
def test_a_faulty_edit_is_rejected(project, path, text, check):
    text = OLD.decode() + text if path == "a.py" else text

    assert rejection(project, {"a.py": OLD}, {path: text}).name == check


LIB = "def f(a, b=1):\n    return a\n"
BOX = "class Box:\n    def __init__(self, a):\n        self.a = a\n"
SETTINGS = "pyproject.toml"

# What there was, what the edit makes of it, the check that fails, and the place that it names.
BROKEN = {
    "a removed function": (
        {"a.py": LIB, "b.py": "from a import f\n"}, {"a.py": ""}, FINDING, "b.py:1"),
    "a removed keyword": (
        {"a.py": LIB, "b.py": "import a\na.f(1, b=2)\n"},
        {"a.py": "def f(a): pass\n"}, FINDING, "b.py:2"),
    "a new parameter, called through an alias": (
        {"a.py": LIB, "b.py": "from a import f as g\n\n\ndef h():\n    g(1)\n"},
        {"a.py": "def f(a, b): pass\n"}, FINDING, "b.py:5"),
    "a constructor, called through a subclass": (
        {"a.py": BOX, "b.py": "import a\nclass Sub(a.Box): pass\n",
         "c.py": "from b import Sub\nSub(a=1)\n"},
        {"a.py": BOX.replace(", a)", ", z)").replace("= a", "= z")}, FINDING, "c.py:2"),
    "a lost base": (
        {"a.py": BOX + "class Sub(Box): pass\n", "b.py": "import a\ndef g(s: a.Sub): return s.a\n"},
        {"a.py": BOX + "class Sub: pass\n"}, FINDING, "b.py:2"),
    "another type": (
        {"a.py": BOX + "class Bag: pass\nit = Box(1)\n", "b.py": "from a import it\nit.a\n"},
        {"a.py": BOX + "class Bag: pass\nit = Bag()\n"}, FINDING, "b.py:2"),
    "a lost star import": (
        {"a.py": LIB, "b.py": "from a import *\n", "c.py": "from b import f\n"},
        {"b.py": ""}, FINDING, "c.py:1"),
    "a user under an old noqa": (
        {"a.py": LIB, "b.py": "from a import f  # noqa\n"}, {"a.py": ""}, FINDING, "b.py:1"),
    "a removed name that something else stores": (
        {"a.py": LIB, "b.py": "from a import f\n", "c.py": "def g(x):\n    x.f = 1\n"},
        {"a.py": ""}, IMPORTS, "b.py:1"),
    "a deleted module": (
        {"a.py": LIB, "b.py": "import os\nimport a\n"}, {"a.py": None}, IMPORTS, "b.py:2"),
    "a moved module": (
        {"a.py": LIB, "b.py": "from a import f\n"}, {"a.py": ("lib/c.py", LIB)}, IMPORTS, "b.py:1"),
    "a moved importer": (
        {"p/__init__.py": "", "p/a.py": LIB, "p/b.py": "from .a import f\n"},
        {"p/b.py": ("b.py", "from .a import f\n")}, None, "b.py:1"),
    "a deleted __init__": (
        {"p/__init__.py": LIB, "p/b.py": "from . import f\n"},
        {"p/__init__.py": None}, None, "p/b.py:1"),
    "a cycle": (
        {"a.py": LIB, "b.py": "from a import f\ndef g(): pass\n"},
        {"a.py": "from b import g\n" + LIB}, IMPORTS, "b.py:1"),
    "a cycle through a base class": (
        {"a.py": BOX, "b.py": "import a\nclass Sub(a.Box): pass\n"},
        {"a.py": "import b\n" + BOX}, IMPORTS, "b.py:2"),
    "a cycle through a package": (
        {"p/__init__.py": "from .a import f\nfrom .b import g\n", "p/a.py": LIB,
         "p/b.py": "g = 1\n"},
        {"p/a.py": "from p import g\n" + LIB}, IMPORTS, "p/a.py:1"),
    "one syntax error for another": (
        {"a.py": "x = = 1\n"}, {"a.py": "x = 1 1\n"}, "parses", "a.py:1"),
    "a compile error behind an old one": (
        {"a.py": "return 1\n"}, {"a.py": "return 1\ndef f(a, a): pass\n"}, "compiles", "a.py:2"),
    "one undefined name for another": (
        {"a.py": "print(nope)\n"}, {"a.py": "print(other)\n"}, FINDING, "a.py:1"),
    "an excluded file": (
        {SETTINGS: "[tool.surehand]\nexclude = ['a.py']\n", "a.py": ""},
        {"a.py": "nope\n"}, FINDING, "a.py:1"),
    **{
        f"a new `{key}` setting": (
            {SETTINGS: "", "a.py": ""},
            {SETTINGS: f"[tool.surehand]\n{key} = ['{value}']\n", "a.py": "nope\n"},
            FINDING, "a.py:1")
        for key, value in [("exclude", "a.py"), ("builtins", "nope"), ("disable", "undefined-name")]
    },
}  # fmt: skip


@pytest.mark.parametrize("case", BROKEN)
def test_an_edit_that_breaks_something_is_rejected(project, case):
    before, after, name, place = BROKEN[case]

    check = rejection(project, before, after)

    assert check.detail.startswith(f"{place}: ") and name in (check.name, None)


SOUND = {
    "an old fault that is pushed down": ({"a.py": "nope\n"}, {"a.py": "x = 1\nnope\n"}),
    "an old fault that moves to another file": (
        {"a.py": "def f():\n    nope\n"}, {"a.py": "", "b.py": "def f():\n    nope\n"}),
    "an old fault in a moved file": ({"a.py": "nope\n"}, {"a.py": ("b.py", "nope\n")}),
    "an old fault in a dependent": (
        {"a.py": LIB, "b.py": "from a import f\nf()\n"}, {"a.py": "def f(a, b=1, c=2): pass\n"}),
    "an old fault whose name changes": (
        {"a.py": LIB + "f()\n"}, {"a.py": LIB.replace("f(", "g(") + "g()\n"}),
    "a method that moves to the base": (
        {"a.py": "class A: pass\nclass B(A):\n    def m(self): pass\n",
         "b.py": "import a\na.B().m()\n"},
        {"a.py": "class A:\n    def m(self): pass\nclass B(A): pass\n"}),
    "a cycle that needs nothing early": (
        {"a.py": LIB, "b.py": "import a\ndef g(): a.f(1)\n"}, {"a.py": "import b\n" + LIB}),
    "a cycle for type checkers": (
        {"a.py": LIB, "b.py": "from a import f\nclass G: pass\n"},
        {"a.py": "import typing\nif typing.TYPE_CHECKING:\n    from b import G\n" + LIB}),
    "a cycle of submodules": (
        {"p/__init__.py": "from . import a\n", "p/a.py": "", "p/b.py": "from . import a\n"},
        {"p/a.py": "from . import b\n"}),
    "a package that defines the name first": (
        {"p/__init__.py": "g = 1\nfrom .a import f\n", "p/a.py": LIB},
        {"p/a.py": "from p import g\n" + LIB}),
    "an import in a string": (
        {"a.py": LIB, "b.py": "from a import f\ng = 1\n"},
        {"a.py": '"""\nfrom b import g\n"""\nimport os\n' + LIB}),
}  # fmt: skip


@pytest.mark.parametrize("case", SOUND)
def test_a_sound_edit_passes(project, case):
    assert propose(project, *SOUND[case]).unchecked == ()


def test_a_call_that_lacks_an_argument_does_not_block_renaming_its_function(project):
    project.write({"a.py": "def calc(a, b):\n    return a * b\n\n\nprint(calc(4))\n"})

    assert project.run("rename", target="calc", newName="times").status == "proposed"


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ({"a.py": "x = = 1\n"}, {"a.py": "x = = 1\ny = 2\n"}, "a.py:1"),
        ({"a.py": "return 1\n"}, {"a.py": "x = 1\nreturn 1\n"}, "a.py:2"),
        ({"a.py": LIB, "b.py": "from a import f f\n"}, {"a.py": ""}, "b.py:1"),
        ({"a.py": ""}, {"a.py": "import not_installed_here\n"}, "`not_installed_here`"),
    ],
)
def test_what_cannot_be_examined_is_said(project, before, after, said):
    (unchecked,) = propose(project, before, after).unchecked

    assert said in unchecked.reason


def test_syntax_that_is_newer_than_ours_is_never_said_to_compile(project):
    newer = "lazy import os\n"
    environment = {".venv/pyvenv.cfg": "version = 3.99.0\n", ".venv/bin/python": ""}
    context = project.write({"a.py": newer, **environment}).context(python=None)
    change = FileChange.rewrite(context.snapshot.read("a.py"), f"{newer}y = 1\n")

    proposal = gate.propose(context, [change])

    assert "compiles" not in [check.name for check in proposal.checks]
    assert "a.py" in proposal.unchecked[0].reason


def test_a_jobs_own_check_can_fail_or_say_that_it_did_not_run(project):
    edit, skipped = ({"a.py": ""}, {"a.py": "x = 1\n"}), Unchecked("tests", "There are none.")

    assert propose(project, *edit, lambda *_: [skipped]).unchecked == (skipped,)
    with pytest.raises(gate.Rejected, match="its own"):
        propose(project, *edit, lambda *_: [Check("its own", False)])


def test_only_a_change_to_an_input_calls_for_the_checks_again(project):
    project.write({"a.py": "import b\nb.szie\n", "b.py": "size = 1\n", "notes.md": "Notes\n"})
    proposal = project.run("fix").proposal

    assert gate.refresh(project.context({"notes.md": "Typed\n"}), proposal) is proposal
    assert gate.refresh(project.context({"b.py": "size = 2\n"}), proposal) is not proposal
    with pytest.raises(gate.Rejected):
        gate.refresh(project.context({"b.py": "length = 1\n"}), proposal)


def test_the_tick_says_where_only_some_names_were_examined(project):
    project.write({"a.py": "import os\n\nprint(1)\n"})
    change = FileChange.edit(project.context().snapshot.read("a.py"), [Edit(7, 9, "re")])
    details = {each.name: each.detail for each in gate.propose(project.context(), [change]).checks}
    assert details[FINDING].endswith("1 of them for the names in changed imports only")


@pytest.mark.parametrize(
    "text",
    [
        "def f(old, new): pass\n",
        "class Long:\n" + "    a = 1\n" * 40 + "    def f(self, old, new): pass\n",
        "new = 1\n\nglobal old\n",
    ],
)
def test_a_swap_of_words_that_does_not_compile_is_rejected(project, text):
    context = project.write({"a.py": text}).context()
    change = FileChange.rewrite(context.snapshot.read("a.py"), text.replace("old", "new"))

    with pytest.raises(gate.Rejected, match="compiles"):
        gate.propose(context, [change], words=("old", "new"))
