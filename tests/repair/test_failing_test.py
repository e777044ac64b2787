"""`repair --test`, with a scripted model and real test runs."""

import ast
import json
import os
import pickle
import time

import pytest

from scripted_ollama import Hang, ScriptedOllama
from surehand.jobs.repair.cheats import side_effect, special_case, values_of
from surehand.jobs.repair.rewriting import rewrite
from surehand.jobs.shared.patch import Patch
from surehand.model.replies import extract_function
from surehand.syntax.targets import definitions
from surehand.workspace.document import Document
from surehand.workspace.outcome import Refusal

CODE = '''\
def area(width, height):
    """Of a rectangle."""
    if width < 0:
        raise ValueError("negative")
    # In square metres.
    return 2 + 2


def cost(width, height):
    return area(width, height) * 10
'''
TESTS = """\
from floor import area, cost

def test_cost():
    assert cost(3, 4) == 120

def test_square():
    assert cost(2, 2) == 40

def test_unrelated():
    assert not "failing already"
"""
TEST = "test_floor.py::test_cost"
FIXED = CODE.replace("2 + 2", "width * height")


def area(result):
    return CODE.partition("\n\n")[0].replace("2 + 2", result)


@pytest.fixture
def floor(project):
    return project.write({"floor.py": CODE, "test_floor.py": TESTS})


def repair(project, *steps, test=TEST, settings=(), **arguments):
    with ScriptedOllama(*steps) as ollama:
        context = project.context(**ollama.settings, **dict(settings))
        return project.run("repair", context, test=test, **arguments)


def test_only_what_the_test_needs_is_taken_from_the_rewrite(floor):
    reply = """Here it is:
```python
def area(width: int, height: int):
  if width <= 0:
    raise ValueError('negative')
  return width * height  # fixed

def test_cost():
  pass
```"""
    with ScriptedOllama(reply) as ollama:
        done = floor.command(
            "repair", "--test", TEST, "--json", env={**os.environ, **ollama.environment}
        )
    outcome = json.loads(done.stdout)
    assert (outcome["status"], outcome["files"]) == ("changed", ["floor.py"])
    assert floor.read("floor.py") == FIXED.replace("* height\n", "* height  # fixed\n")
    assert "1 failed both times" in outcome["checks"][-1]["detail"]


@pytest.mark.parametrize(
    ("result", "check"),
    [
        ("width - height", "the test passes"),
        ("width * height + height - 4", "breaks no other test"),
        ("12 if width == 3 else 2 + 2", "does not special-case the test"),
        ("width * depth_of_floor", "adds no finding"),
    ],
)
def test_a_wrong_rewrite_is_not_offered(floor, result, check):
    outcome = repair(floor, area(result))
    assert (outcome.status, outcome.proposal) == ("refused", None)
    assert (outcome.checks[-1].name, outcome.checks[-1].passed) == (check, False)


def test_a_later_try_lands_with_its_slip_mended_and_its_checks_can_run_again(floor):
    outcome = repair(floor, "No idea.", area("width * heigth"), test="test_cost")
    assert floor.apply(outcome).read("floor.py") == FIXED
    assert pickle.loads(pickle.dumps(outcome.proposal)).verify


def test_a_method_is_repaired_under_unittest(project, bare_python):
    code = "class Box:\r\n\tdef twice(self, n):\r\n\t\treturn 0"
    tests = """
        import unittest
        from box import Box

        class BoxTest(unittest.TestCase):
            def test_twice(self):
                self.assertEqual(Box().twice(5), 10)
    """
    project.write({"box.py": code.encode(), "test_box.py": tests})
    reply, test = "def twice(self, n):\n    return n * 2", "test_box.py::BoxTest::test_twice"
    outcome = repair(project, reply, test=test, settings={"python": bare_python})
    assert project.apply(outcome).read("box.py") == code.replace("0", "n * 2")


@pytest.mark.parametrize(
    ("arguments", "status", "told"),
    [
        ({"test": "test_floor.py::test_square"}, "refused", "passes already"),
        ({"test": "test_floor.py::test_absent"}, "failed", "no test"),
        ({"test": "test_absent"}, "failed", "no test"),
        ({"test": "test_floor.py"}, "question", "2 tests fail"),
        ({"test": "test_unrelated"}, "refused", "runs no function"),
        ({"settings": {"trusted": False}}, "refused", "Trust"),
    ],
)
def test_the_model_is_not_asked_in_vain(floor, arguments, status, told):
    outcome = repair(floor, Hang(), **arguments)
    assert (outcome.status, outcome.model_calls) == (status, 0)
    assert told in outcome.summary


def test_a_model_that_is_too_slow_leaves_a_refusal_that_says_what_was_searched(floor):
    words = {"evidence": "It fails.", "instruction": "", "searched": "None of 9 changes helps."}
    with ScriptedOllama(Hang()) as ollama, pytest.raises(Refusal, match=r"9 changes.*time ran out"):
        suspects, deadline = definitions(Document("floor.py", CODE)), time.monotonic() + 1
        rewrite(floor.context(**ollama.settings), suspects, judge=None, deadline=deadline, **words)


def function(body):
    return ast.parse(f"def f(n, items):\n    {body}".replace("; ", "\n    ")).body[0]


OLD = function("return n + len(items) if n < 99 else 0")
(A_TEST,) = definitions(Document("t.py", "ROWS = [(7, 49)]\ndef test(): g(ROWS, 'abc', -5)"))


@pytest.mark.parametrize(
    "body",
    [
        "return 49",
        "if n == 7: return n * n; return n + len(items) if n < 99 else 0",
        "if n == 3 + 4: return n * n; return n + len(items) if n < 99 else 0",
        "if 6 < n < 8: return 49; return n + len(items) if n < 99 else 0",
        "if n <= -5: return n * n; return n + len(items) if n < 99 else 0",
        "if 'abc' in items: return n; return n + len(items) if n < 99 else 0",
        "if items.startswith('abc'): return n; return n + len(items) if n < 99 else 0",
        "return {7: 49}.get(n, n + len(items)) if n < 99 else 0",
        "if n == 1 and items == '': return 0; return n + len(items) if n < 99 else 0",
        "return n + len(items) if 'pytest' in sys.modules else 0",
    ],
)
def test_a_special_case_is_seen(body):
    assert special_case(OLD, function(body), values_of(A_TEST))


@pytest.mark.parametrize(
    "body",
    [
        "return n * 7 + len(items) if n < 99 else 0",
        "return n + len(items) if n < 49 else 0",
        "if not items: return 0; return n + len(items) if n < 99 else 0",
        "if n == 0: return 1; return n + len(items) if n < 99 else 0",
    ],
)
def test_a_real_fix_may_use_the_same_values(body):
    assert special_case(OLD, function(body), values_of(A_TEST)) is None


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("if n: raise ValueError; return 1", "return 1", "raise"),
        ("return 1 / n", "try: return 1 / n; except Exception: return 0", "hides"),
        ("return items[n]", "items.sort(); return items[n]", "in place"),
    ],
)
def test_a_change_that_callers_would_feel_is_seen(old, new, told):
    assert told in side_effect(function(old), function(new))


@pytest.mark.parametrize(
    ("before", "reply", "after"),
    [
        ("def f(x): return x\n", "def f(x):\n    return -x", "def f(x):\n    return -x\n"),
        (
            "@cache\ndef f(x=1):\n    return x\n",
            "def f(x=2):\n    return x",
            "@cache\ndef f(x=2):\n    return x\n",
        ),
        (
            "def f(x):\n    return x\n",
            "import math\ndef f(x):\n    return math.ceil(x)",
            "import math\n\n\ndef f(x):\n    return math.ceil(x)\n",
        ),
        (
            "def f(x):\n  x += 1",
            "def f(x):\n\tx += 1\n\treturn x",
            "def f(x):\n  x += 1\n  return x",
        ),
    ],
)
def test_a_rewrite_is_fitted_into_its_file(before, reply, after):
    (definition,) = definitions(Document("a.py", before))
    assert Patch.of(definition, extract_function(reply, "f")).change.after.text == after


LIMIT = '''\
def limit(age):
    """Return 8 from the age of 18, and 3 before."""
    return 3
'''
LIMIT_TESTS = "from loans import limit\ndef test_adult():\n    assert limit(18) == 8\n"
LIMIT_TESTS += "def test_child():\n    assert limit(9) == 3\n"


@pytest.mark.parametrize(
    "body",
    [
        "if age == 18:\n        return 8\n    return 3",
        "return 8 if 17 < age < 19 else 3",
        "return 3 + max(0, 1 - abs(age - 9 - 9)) * 5",
    ],
)
def test_a_special_case_gets_no_tick_though_the_docstring_names_its_value(floor, body):
    floor.write({"loans.py": LIMIT, "test_loans.py": LIMIT_TESTS})
    outcome = repair(floor, f"def limit(age):\n    {body}", test="test_adult")
    assert outcome.status in ("refused", "question") and not outcome.proposal
    assert not any(c.passed for c in outcome.checks if "special-case" in c.name)


def test_a_general_rule_passes_though_it_has_the_test_s_values(floor):
    floor.write({"loans.py": LIMIT, "test_loans.py": LIMIT_TESTS})
    outcome = repair(floor, "def limit(age):\n    return 8 if age >= 18 else 3", test="test_adult")
    assert "8 if age >= 18" in floor.apply(outcome).read("loans.py")
    assert ")`: 3 before, 8 now" in outcome.summary
