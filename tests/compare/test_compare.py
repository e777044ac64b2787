"""The comparison of old and new code on generated inputs."""

import textwrap

import pytest

from surehand.gate.compare import changed_functions, compare
from surehand.workspace.edits import FileChange


def changed(project, code, old, new):
    code = textwrap.dedent(code).lstrip()
    assert old in code
    context = project.write({"lib.py": code}).context()
    change = FileChange.rewrite(context.snapshot.read("lib.py"), code.replace(old, new))
    return context, context.snapshot.with_changes([change])


def compared(project, code, old, new, name="f"):
    return compare(*changed(project, code, old, new), f"lib.py::{name}", seconds=120)


FEE = """
    def f(age: int):
        if age > 64:
            return 3
        return 8
"""


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("> 64", ">= 64", "`f(64)`: 8 before, 3 now"),
        ("return 8", "return 0 if age == 37 else 8", "`f(37)`: 8 before, 0 now"),
        ("if age > 64", "if age > 64 and age != 4711", "`f(4711)`: 3 before, 8 now"),
    ],
)
def test_a_difference_at_one_input_is_found_on_either_side(project, old, new, told):
    comparison = compared(project, FEE, old, new)
    assert [str(each) for each in comparison.differences] == [told]


def test_no_difference_is_told_with_the_count_and_what_was_not_reached(project):
    new = "if hash(str(age)) == 7:\n        return 1\n    return 4 * 2"
    comparison = compared(project, FEE, "return 8", new)
    assert comparison.inputs > 20
    assert str(comparison) == f"no difference in {comparison.inputs} inputs; none reached line 5"


def test_a_changed_argument_is_a_difference(project):
    code = "def f(items: list[int]):\n    items = sorted(items)\n    return items[:1]\n"
    comparison = compared(project, code, "items = sorted(items)", "items.sort()")
    assert comparison.differences[0].after.changes


def test_the_state_of_the_object_is_compared(project):
    code = """
        class Till:
            def __init__(self):
                self.total = 0

            def add(self, amount: int):
                self.total += amount
    """
    comparison = compared(project, code, "+= amount", "= amount", "Till.add")
    assert "till.total" in str(comparison)


def test_a_new_crash_is_marked(project):
    code = "def f(items: list[int]):\n    return items[0] if items else 0\n"
    (difference,) = compared(project, code, " if items else 0", "").differences
    assert (difference.call, difference.is_new_crash) == ("f([])", True)


@pytest.mark.parametrize(
    ("body", "told"),
    [
        ("import os; return os.getpid() + n * 2", "because it"),
        ("return id(f) + n * 2", "differs from one run"),
        ("return lambda: n * 2", "no result"),
        ("return n.missing * 2", "crashed"),
    ],
)
def test_what_cannot_be_compared_is_neither_alike_nor_different(project, body, told):
    comparison = compared(project, f"def f(n: int):\n    {body}\n", "* 2", "* 2 + 0")
    assert (comparison.inputs, comparison.differences) == (0, ())
    assert told in str(comparison)


def test_state_that_builds_up_raises_no_alarm(project):
    code = "SEEN = set()\ndef f(n: int):\n    SEEN.add(n)\n    return len(SEEN)\n"
    assert not compared(project, code, "return len", "return 0 * (n == 977) + len").differences


@pytest.mark.parametrize(
    ("old", "new", "names"),
    [
        ("RATE = 2", "RATE = 3", ["f"]),
        ("return 1", "return 2", ["g"]),
        ("def g():", 'def g() -> int:\n    """One."""', []),
        ("def g():", "def h():", []),
    ],
)
def test_the_changed_functions_are_found(project, old, new, names):
    code = "RATE = 2\ndef f(n):\n    return n * RATE\ndef g():\n    return 1\n"
    context, after = changed(project, code, old, new)
    found = changed_functions(context.snapshot, after, ["lib.py"])
    assert found == [f"lib.py::{name}" for name in names]
