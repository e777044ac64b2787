"""`edit`, with a scripted model and real runs of the old and the new code."""

import pickle

import pytest

from scripted_ollama import ScriptedOllama
from surehand.jobs.edit.fitting import fitted
from surehand.jobs.edit.request import Wish
from surehand.model.replies import extract_function
from surehand.syntax.targets import definitions
from surehand.workspace.document import Document

CODE = '''\
def mean(values: list[int]):
    """Return the average.

    >>> mean([1, 2])
    1.5
    """
    # Not rounded.
    return sum(values) / len(values)
'''
GUARD = "    if not values:\n        return None\n"
GOOD = f"def mean(values):\n{GUARD}    return sum(values)/len(values)"


@pytest.fixture
def stats(project):
    tests = "from stats import mean\ndef test_negative():\n    assert mean([-4]) == -4\n"
    return project.write({"stats.py": CODE, "test_stats.py": tests})


def edit(project, *replies, target="mean", request="return None when empty", **arguments):
    with ScriptedOllama(*replies) as ollama:
        context = project.context(**ollama.settings)
        outcome = project.run("edit", context, target=target, request=request, **arguments)
    return outcome, ollama.prompts


def test_only_the_new_lines_land_and_the_difference_is_shown(stats):
    outcome, _ = edit(stats, GOOD)
    assert stats.apply(outcome).read("stats.py") == CODE.replace("    # Not", f"{GUARD}    # Not")
    assert "`mean([])`: raises ZeroDivisionError before, None now" in outcome.summary
    assert "nothing confirmed the meaning" in outcome.summary
    assert pickle.loads(pickle.dumps(outcome.proposal)).verify


@pytest.mark.parametrize(
    ("old", "new", "check"),
    [
        ("None", "0", "meets every example"),
        (")/len", ")//len", "meets its doctests"),
        ("sum(values)", "abs(sum(values))", "breaks no related test"),
        ("/len(values)", "/len(values) + 0 / values[0]", "adds no crash"),
    ],
)
def test_a_wrong_reply_is_refused_and_the_model_is_told_why(stats, old, new, check):
    outcome, prompts = edit(stats, GOOD.replace(old, new), examples=["mean([]) is None"])
    assert (outcome.status, outcome.checks[-1].name) == ("refused", check)
    assert outcome.checks[-1].detail in prompts[1]


def test_a_refactoring_must_not_change_behaviour(stats):
    outcome, _ = edit(stats, GOOD, request="simplify it")
    assert (outcome.status, outcome.checks[-1].name) == ("refused", "changes no behaviour")


def test_a_lone_passing_attempt_is_a_question_that_one_step_accepts(stats):
    asked, _ = edit(stats, GOOD, "No idea.")
    assert asked.status == "question" and "+    if not values:" in asked.to_json()["diff"]
    outcome = stats.run("edit", **asked.choices[0].arguments)
    assert GUARD in stats.apply(outcome).read("stats.py") and not outcome.model_calls


def test_a_false_hint_is_retried_and_a_hint_changes_no_code(stats):
    wrong, right = (GOOD.replace("s):", f"s) -> {kind}:", 1) for kind in ("int", "float"))
    outcome, prompts = edit(stats, wrong, right, request="add type hints")
    assert stats.apply(outcome).read("stats.py") == CODE.replace("]):", "]) -> float:")
    assert "which the hint leaves out" in prompts[1]


def test_hints_under_a_decorator_that_may_read_them_are_a_question(project):
    project.write({"api.py": "def route(f):\n    return f\n@route\ndef get(n):\n    return n\n"})
    outcome, _ = edit(project, "def get(n: int): ...", target="get", request="add type hints")
    assert outcome.status == "question" and "`@route`" in outcome.summary


def test_a_method_that_calls_out_is_told_its_members_and_what_did_not_run(project):
    code = """
        import socket

        class Client:
            def __init__(self):
                self.wait = 3

            def fetch(self):
                return socket.create_connection(("127.0.0.1", 0), self.wait)
    """
    reply = (
        "def fetch(self):\n  try:\n    return socket.create_connection(('127.0.0.1', 0), self.wait)"
    )
    reply += "\n  except TimeoutError:\n    return None"
    project.write({"client.py": code})
    outcome, prompts = edit(project, reply, target="Client.fetch", request="handle a timeout")
    assert "\n        except TimeoutError:\n" in project.apply(outcome).read("client.py")
    assert "wait = 3" in prompts[0]
    assert "none reached line 11" in outcome.summary


@pytest.mark.parametrize(
    ("arguments", "status", "told"),
    [
        ({"target": "absent"}, "refused", "no function"),
        ({"examples": ["mean(("]}, "failed", "no expression"),
        ({"examples": ["1 == 1"]}, "failed", "does not use `mean`"),
    ],
)
def test_bad_input_is_told_before_any_call(stats, arguments, status, told):
    outcome, prompts = edit(stats, GOOD, **arguments)
    assert (outcome.status, prompts) == (status, []) and told in outcome.summary


@pytest.mark.parametrize(
    ("request_", "parts"),
    [
        ("add a docstring", "docstring"),
        ("Add a docstring that says what it does, and return values", "docstring"),
        ("add type hints and a docstring", "docstring hints"),
        ("annotate it", "hints"),
        ("handle None, and update the docstring", "docstring body"),
        ("write the body, as its docstring says", "body"),
        ("raise on the wrong type", "body"),
    ],
)
def test_a_request_says_which_parts_may_change(request_, parts):
    wish = Wish.read(request_)
    assert [part for part in ("docstring", "hints", "body") if getattr(wish, part)] == parts.split()


@pytest.mark.parametrize(
    ("request_", "before", "reply", "after"),
    [
        (
            "add a docstring",
            "def f(x):\r\n\t# Why.\r\n\treturn x\r\n",
            'def f(x):\n    \'Say \\\\n or """é"\'\n    return -x',
            'def f(x):\r\n\t"""Say \\\\n or \\"\\"\\"é\\""""\r\n\t# Why.\r\n\treturn x\r\n',
        ),
        (
            "add a docstring",
            "def f(x): return x\n",
            'def f(x):\n  """One.\n\n  Two."""',
            'def f(x):\n    """One.\n\n    Two.\n    """\n    return x\n',
        ),
        (
            "add type hints",
            "class A:\n    def f(self, x=(1), *y):  # Hm.\n        pass\n",
            "def f(self: A, x: int = 2, *y: str) -> A:\n    pass",
            'class A:\n    def f(self, x: int = (1), *y: str) -> "A":  # Hm.\n        pass\n',
        ),
        (
            "take a timeout",
            "def f(x: int = 1) -> int:\n    return x\n",
            "def f(x=1, timeout=5):\n    return x + timeout",
            "def f(x: int = 1, timeout=5) -> int:\n    return x + timeout\n",
        ),
    ],
)
def test_only_what_was_asked_for_is_taken(request_, before, reply, after):
    function = definitions(Document("a.py", before))[-1]
    assert fitted(function, extract_function(reply, "f"), Wish.read(request_)).after.text == after


@pytest.mark.model
def test_a_real_model_gives_a_checked_edit_or_none(stats, real_model):
    arguments = {"target": "mean", "request": "return None if the list is empty", "budget": 90}
    context = stats.context(model=real_model)
    outcome = stats.run("edit", context, examples=["mean([]) is None"], **arguments)
    assert outcome.model_calls
    if outcome.status == "proposed":
        stats.apply(outcome).write({"test_new.py": "from stats import *\nassert mean([]) is None"})
        assert stats.pytest().returncode == 0
    else:
        assert outcome.status in ("refused", "question") or "time ran out" in outcome.summary


STUB = (
    'def size(items):\n    """Count the items of any iterable."""\n    raise NotImplementedError\n'
)
COUNTING = "\n    return sum(1 for _ in items)\n"


def fill(project, *replies):
    project.write({"sizes.py": STUB})
    return edit(project, *replies, target="size", request="write it", examples=["size([4]) == 1"])


@pytest.mark.parametrize("reply", [COUNTING, f"```python\ndef size(items):{COUNTING}```"])
def test_a_server_may_go_on_from_a_stubs_docstring_or_begin_again(project, reply):
    outcome, _ = fill(project, reply)

    written = project.apply(outcome).read("sizes.py")
    assert written == STUB.replace("\n    raise NotImplementedError\n", COUNTING)


@pytest.mark.parametrize(
    "body",
    [
        "return len(items)",
        "if not isinstance(items, list):\n        raise TypeError('no')\n    return len(items)",
    ],
)
def test_a_function_that_promises_any_iterable_must_take_an_iterator(project, body):
    outcome, _ = fill(project, f"\n    {body}\n")

    assert outcome.status == "refused" and "size(iter([4]))" in outcome.summary


SIBLINGS = '''\
def first(seq):
    """The first item of a sequence."""
    return next(iter(seq))


def rest(seq):
    return list(iter(seq))[1:]


def second(seq):
    """The second item of a sequence."""
    raise NotImplementedError
'''


def fill_second(project, body):
    project.write({"items.py": SIBLINGS})
    arguments = {"target": "second", "request": "write it", "examples": ["second('abc') == 'b'"]}
    return edit(project, f"\n    {body}\n", **arguments)


def test_a_new_body_takes_an_iterator_where_its_siblings_do(project):
    outcome, _ = fill_second(project, "return seq[1]")

    assert outcome.status == "refused" and "second(iter('abc'))" in outcome.summary


def test_the_model_is_shown_the_sibling_that_is_most_alike(project):
    _, prompts = fill_second(project, "return ''.join(seq)[1:2]")

    assert "def first(seq):\n    return next(iter(seq))" in prompts[0]
    assert "[1:]" not in prompts[0]


def write_size(project, *bodies, signature="items", docstring="Count the items.", **arguments):
    stub = f'def size({signature}):\n    """{docstring}"""\n    raise NotImplementedError\n'
    project.write({"sizes.py": stub})
    replies = (f"\n    {body}\n" for body in bodies)
    return edit(project, *replies, target="size", request="write it", **arguments)[0]


@pytest.mark.parametrize(
    ("example", "status"), [("size([4]) == 1", "question"), ("size([4], 1) == 0", "proposed")]
)
def test_a_parameter_that_no_example_gives_is_a_question(project, example, status):
    body, signature = "return len(items) - skip", "items, skip: int = 0"

    outcome = write_size(project, body, signature=signature, examples=[example])

    assert outcome.status == status
    assert ("No example gives `skip`" in outcome.summary) == (status == "question")


@pytest.mark.parametrize(
    ("doctest", "status"), [("", "question"), ("\n\n    >>> size(None)\n    0\n    ", "proposed")]
)
def test_a_branch_that_no_example_takes_is_a_question(project, doctest, status):
    body = "if items is None:\n        return 0\n    return len(items)"

    outcome = write_size(project, body, docstring=f"Count.{doctest}", examples=["size([4]) == 1"])

    assert outcome.status == status
    assert ("both ways at `if items is None:`" in outcome.summary) == (status == "question")


@pytest.mark.parametrize(
    ("examples", "status"),
    [(["size('a') == 'a'"], "question"), (["size('a') == 'a'", "size('A') == 'a'"], "proposed")],
)
def test_examples_that_get_back_what_they_give_are_a_question(project, examples, status):
    outcome = write_size(project, "return str(items).lower()", examples=examples)

    assert outcome.status == status
    assert ("none shows what the function does" in outcome.summary) == (status == "question")


@pytest.mark.parametrize(
    ("examples", "status"),
    [
        (["size([4]) is True", "size([1, 2])"], "question"),
        (["not size([])"], "question"),
        (["size([4]) == True", "not size([])"], "proposed"),
    ],
)
def test_examples_that_show_one_truth_value_are_a_question(project, examples, status):
    outcome = write_size(project, "return bool(list(items))", examples=examples)

    assert outcome.status == status
    assert ("and none gives" in outcome.summary) == (status == "question")


def test_an_error_that_the_docstring_promises_and_no_input_raises_is_a_question(project):
    docstring = "Count the items. Raises a ValueError if there are none."

    outcome = write_size(
        project, "return len(items)", docstring=docstring, examples=["size([4]) == 1"]
    )

    assert outcome.status == "question" and "raising ValueError" in outcome.summary


WAITING = "from sizes import size\ndef test_twins():\n    assert size([4, 4]) == 2\n"


@pytest.mark.parametrize(
    "body",
    [
        "return len(set(items))",
        "if items[1:]:\n        raise NotImplementedError\n    return len(items)",
    ],
)
def test_a_new_body_that_leaves_its_own_test_failing_is_refused(project, body):
    project.write({"test_sizes.py": WAITING})

    outcome = write_size(project, body, examples=["size([4]) == 1"])

    assert outcome.status == "refused" and "test_sizes.py::test_twins fails" in outcome.summary


def test_a_new_body_that_makes_its_own_test_pass_needs_no_votes(project):
    project.write({"test_sizes.py": WAITING})

    outcome = write_size(project, "return len(set(items))", "return len(items)")

    assert "return len(items)" in project.apply(outcome).read("sizes.py")
    assert outcome.model_calls == 2 and "nothing confirmed" not in outcome.summary


def test_a_test_that_goes_on_to_another_stub_confirms_nothing(project):
    other = "def weight():\n    raise NotImplementedError\n"
    test = f"from weights import weight\n{WAITING}    weight()\n"
    project.write({"weights.py": other, "test_sizes.py": test})

    outcome = write_size(project, "return len(items)")

    assert outcome.status == "proposed" and "nothing confirmed the meaning" in outcome.summary
