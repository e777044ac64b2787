import ast

import pytest

from surehand.model.errors import BadReply
from surehand.model.replies import dedent, extract_function, reindent

AREA = "def area(r):\n    # a circle\n\n    return r * r\n"


@pytest.mark.parametrize(
    "reply",
    [
        AREA,
        AREA.replace("\n", "\r\n"),
        f"Here's the function:\n\n```python\n{AREA}\nprint(area(2))\n```\n\nIt squares `r`.",
        f"<think>def area(): pass</think>\n```\n{AREA}",
        f"Sure!\n{AREA}\nThis function squares it.\n",
        f"```python\n{AREA}\n# Example\nr = 3\ndef test_area():\n    assert area(2) == (4\n```",
        f"1. The code:\n   ```python\n{reindent(AREA, '    ', '   ')}   ```",
    ],
)
@pytest.mark.parametrize("name", ["area", None])
def test_only_the_function_is_taken(reply, name):
    function = extract_function(reply, name)
    assert (function.name, function.source, function.helpers) == ("area", AREA, ())


def test_what_it_needs_comes_with_it():
    function = extract_function(
        "import os, re\nfrom math import (\n    pi,\n    tau,\n)\nTWO = 2\nUNUSED = 1\n"
        "def half(x):\n    return x / TWO * pi\n@re.cache\ndef area(r):\n    return half(r)\n"
    )
    assert function.source == "@re.cache\ndef area(r):\n    return half(r)\n"
    assert list(map(ast.unparse, function.imports)) == ["import re", "from math import pi"]
    assert function.helpers == ("TWO = 2\n", "def half(x):\n    return x / TWO * pi\n")


def test_a_method_is_found_and_the_last_version_wins():
    old = "```\ndef area(r):\n    return 0\n```\nFixed:\n"
    assert extract_function(f"{old}```\n{AREA}```", "area").source == AREA
    assert extract_function(f"class A:\n{reindent(AREA, '    ', '    ')}", "area").source == AREA


@pytest.mark.parametrize(
    "reply", ["", "I cannot.", "def other(): pass", "def area(r):\n    r += 1\n    return (r", "\0"]
)
def test_a_missing_or_broken_function_is_a_bad_reply(reply):
    with pytest.raises(BadReply, match="no function `area`"):
        extract_function(reply, "area")


def test_indenting_leaves_the_values_of_strings_alone():
    source = 'def f():\n    """A.\n\n    B.\n    """\n    return """x\n    y"""\n'
    moved = reindent(source, "\t", "\t")
    assert moved == '\tdef f():\n\t\t"""A.\n\n\t\tB.\n\t\t"""\n\t\treturn """x\n    y"""\n'
    assert reindent(dedent(moved), "    ") == source


@pytest.mark.parametrize("form", ["{}", "```python\n{}```\nDone."])
def test_a_fence_in_a_docstring_does_not_end_the_code(form):
    code = (
        'def one():\n    """Use:\n\n    ```pycon\n    >>> one()\n    ```\n    """\n    return 1\n'
    )

    assert extract_function(form.format(code), "one").source == code
