"""Repair with no model: from a failing test, and from a traceback."""

import ast
import subprocess
import sys
import textwrap

import pytest

from scripted_ollama import ScriptedOllama, absent_host
from surehand.jobs.repair.additions import additions
from surehand.jobs.repair.mutations import LIKELY_ADDITION, OTHER_ADDITION, USUAL_CALL, mutations
from surehand.jobs.repair.tracebacks import Traceback
from surehand.syntax.targets import definitions
from surehand.workspace.document import Document


def repair(project, **arguments):
    return project.run("repair", project.context(host=absent_host()), **arguments)


def with_test(project, code, *claims):
    tests = "".join(f"def test_{n}():\n    assert {each}\n" for n, each in enumerate(claims))
    return project.write({"lib.py": code.encode(), "test_lib.py": f"from lib import *\n{tests}"})


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("return a < b", "return a <= b"),
        ("return a is None", "return a is not None"),
        ("return a[b:]", "return a[b + 1:]"),
        ("return range(a + 1)", "return range(a)"),
        ("return a & 2147483648", "return a & 2147483647"),
        ("return 1 if 0 < a < b else 2", "return 1 if not 0 < a < b else 2"),
        ("return [_ for _ in a]", "return [b for _ in a]"),
        ("return a * 3", "return a * 2"),
        ("return 'é' + a.lower()", "return 'é' + a.upper()"),
        ("return min(a, a)", "return min(a, b)"),
        ("return divmod(b, a)", "return divmod(a, b)"),
        ("return a and b and a > b", "return a and b"),
        ("return sorted(a, reverse=True)", "return sorted(a)"),
        ("a += b\r\n\treturn a", "return a"),
    ],
)
def test_each_kind_of_slip_has_its_change(wrong, right):
    (function,) = definitions(Document("a.py", f"def f(a, b):\r\n\t{wrong}\r\n"))
    assert f"def f(a, b):\r\n\t{right}\r\n" in {m.change.after.text for m in mutations(function)}


DONOR = """\
class Pong:
    b: int = 0
def tidy(text, hard=False):
    return text
def g(a, b, other):
    a.open()
    b.log(a)
    other.close()
    return tidy(a) + b.size if a.ok and b.ready else None
"""


@pytest.mark.parametrize(
    ("wrong", "right", "kind"),
    [
        ("return [n for n in a], b", "return [n for n in a.values()], b", USUAL_CALL),
        ("return [a, b]", "return [tidy(a), b]", LIKELY_ADDITION),
        ("return [a, b]", "return [a, tidy(b)]", OTHER_ADDITION),
        ("return [a, b]", "return [a, b.close()]", OTHER_ADDITION),
        ("return tidy(a), b", "return tidy(a, hard=True), b", LIKELY_ADDITION),
        ("return 'é' + a", "return 'é' + a + b", LIKELY_ADDITION),
        ("return b if a.ok else 0", "return b if a.ok and b.ready else 0", LIKELY_ADDITION),
        ("return 'é {a}', b", "return f'é {a}', b", LIKELY_ADDITION),
        ("return 'é %s %d'", "return 'é %s %d' % (b, a)", LIKELY_ADDITION),
        ("return a", "a.update(b)\r\n\treturn a", LIKELY_ADDITION),
        ("return a, Pong(), b", "return a, Pong(b=b), b", LIKELY_ADDITION),
        ("b.log(a)", "a.open()\r\n\tb.log(a)", LIKELY_ADDITION),
        ("a.open()  # why", "a.open()  # why\r\n\tb.log(a)", LIKELY_ADDITION),
        ("return a, g(low=a.low)", "return a, g(low=a.low, b=b)", LIKELY_ADDITION),
        ("return tidy(b=a.b), b", "return tidy(b=a.b, hard=a.hard), b", LIKELY_ADDITION),
        ("return (n for n in a), b", "return all(n for n in a), b", USUAL_CALL),
        ("return a.same(b)", "return not a.same(b)", USUAL_CALL),
        ("return a, b", "b = tidy(b)\r\n\treturn a, b", OTHER_ADDITION),
        ("a\r\n\treturn b", "a.close()\r\n\treturn b", LIKELY_ADDITION),
        ("pass", "a.open()", LIKELY_ADDITION),
        ("return [a,\r\n\t\tb]", "return sorted([a,\r\n\t\tb])", USUAL_CALL),
    ],
)
def test_what_was_forgotten_is_taken_from_the_module(wrong, right, kind):
    head = f"{DONOR}def f(a, b):\n\t".replace("\n", "\r\n")
    *_, function = definitions(Document("a.py", f"{head}{wrong}\r\n"))

    found = {each.change.after.text: each for each in additions(function, None, kind)}

    tried = found[f"{head}{right}\r\n"].variant.source
    assert ast.dump(ast.parse(tried)) == ast.dump(ast.parse(f"def f(a, b):\n\t{right}"))
    assert not any("other" in text.removeprefix(head) for text in found)


def test_a_usual_call_is_one_even_if_the_module_has_it_elsewhere():
    code = "def g(a):\n    return a.strip()\ndef f(a):\n    return a\n"
    *_, function = definitions(Document("a.py", code))

    assert "a.strip()" in {each.edit.text for each in additions(function, None, USUAL_CALL)}


def test_a_forgotten_statement_is_restored_with_no_model(project):
    code = (
        "class Base:\n    def __init__(self, name):\n        self.name = name\n"
        "class Cat(Base):\n    def __init__(self, name):\n        super().__init__(name)\n"
        "        self.legs = 4\n"
        "class Dog(Base):\n    def __init__(self, name):\n        self.legs = 4\n"
    )

    outcome = repair(with_test(project, code, "Dog('Rex').name == 'Rex'"), test="test_0")

    head, _, tail = code.rpartition("        self.legs")
    restored = f"{head}        super().__init__(name)\n        self.legs{tail}"
    assert project.apply(outcome).read("lib.py") == restored


@pytest.mark.parametrize("condition", ["number < 0", "os.name == 'java'"])
def test_the_line_that_raised_is_mended_and_not_steered_around(project, condition):
    code = (
        f"import os\ndef label(number: int):\n    if {condition}:\n"
        "        return f'#{number}'\n    return '#' + number\n"
    )

    outcome = repair(with_test(project, code, "label(7) == '#7'"), test="test_0")

    assert project.apply(outcome).read("lib.py") == code.replace("+ number", "+ str(number)")


def test_a_boundary_is_moved_and_not_special_cased(project):
    project.copy_of("lending")
    right = project.read("src/lending/members.py")
    project.write({"src/lending/members.py": right.replace("age >= ", "age > ")})
    outcome = repair(project, test="test_eighteen_counts_as_adult")
    assert project.apply(outcome).read("src/lending/members.py") == right
    assert outcome.model_calls == 0 and "`loan_limit(18)`: 3 before, 8 now" in outcome.summary


def test_a_flag_is_not_cleared_by_arithmetic():
    (function,) = definitions(Document("a.py", "def f(a):\n    a.done = True\n"))

    texts = {each.change.after.text for each in mutations(function)}

    assert "def f(a):\n    a.done = False\n" in texts and not any("-=" in each for each in texts)


def test_a_function_that_is_not_among_the_first_suspects_is_searched_too(project):
    steps = "".join(f"def step{n}():\n    pass\n\n\n" for n in range(9))
    calls = "".join(f"    step{n}()\n" for n in range(9))
    box = "class Box:\n    def __init__(self, w, h):\n        self.area = w + h\n\n\n"
    code = f"{box}{steps}def made(*sides):\n{calls}    return Box(*sides)\n"
    with_test(project, code, "(made(3, 5).area, made(7, 4).area) == (15, 28)")

    assert "self.area = w * h" in project.apply(repair(project, test="test_0")).read("lib.py")


WAYS_TO_CALL = {
    "in a thread": """
        from concurrent.futures import ThreadPoolExecutor
        def test_area():
            with ThreadPoolExecutor() as pool:
                assert list(pool.map(area, [3, 7], [5, 4])) == [15, 28]
        """,
    "in a fixture": """
        import pytest
        @pytest.fixture
        def areas():
            return area(3, 5), area(7, 4)
        def test_area(areas):
            assert areas == (15, 28)
        """,
    "in subtests": """
        import unittest
        class Area(unittest.TestCase):
            def test_area(self):
                for w, h, size in (0, 0, 0), (3, 5, 15), (7, 4, 28):
                    with self.subTest(w):
                        if not w:
                            self.skipTest("empty")
                        self.assertEqual(area(w, h), size)
        """,
}


@pytest.mark.parametrize("test", WAYS_TO_CALL.values(), ids=WAYS_TO_CALL)
def test_code_is_repaired_wherever_the_test_calls_it(project, test):
    test = f"from lib import area{textwrap.dedent(test)}"
    project.write({"lib.py": "def area(w, h):\n    return w + h\n", "test_lib.py": test})

    assert "return w * h" in project.apply(repair(project, test="test_area")).read("lib.py")


def test_what_one_change_leaves_in_a_cache_does_not_decide_for_the_next(project):
    code = (
        "SEEN = []\ndef areas(w, h):\n    if w < 0 and not SEEN:\n        SEEN.append(h)\n"
        "    return [*SEEN, w + h]\n"
    )
    with_test(project, code, "areas(3, 5) + areas(7, 4) == [15, 28]")

    assert "w * h" in project.apply(repair(project, test="test_0")).read("lib.py")


SIZE = """\
class Size:
    def __init__(self, cm):
        self.cm = cm

    def __eq__(self, other):
        if self.cm == other.cm:
            return True
        return False


def parse(text):
    length = {}
    return Size(length)
"""


def test_a_laxer_equality_is_not_taken_for_a_repair(project):
    asked = repair(with_test(project, SIZE.format(0), "parse('58') == Size(58)"), test="test_0")

    assert asked.status == "question" and "what counts as equal" in asked.summary


def test_the_search_goes_on_past_a_change_that_has_a_flaw(project):
    with_test(
        project,
        SIZE.format("text"),
        "parse('58') == Size(58)",
        "(Size('a').cm, Size(3).cm) == ('a', 3)",
    )

    repaired = project.apply(repair(project, test="test_0")).read("lib.py")

    assert repaired == SIZE.format("int(text)")


def test_a_fault_that_other_tests_meet_is_not_worked_around(project):
    code = (
        "def rate():\n    return 40\ndef gross(net):\n    return net - rate()\n"
        "def tax():\n    return rate() + rate()\n"
    )
    with_test(project, code, "(gross(100), gross(7)) == (140, 47)", "tax() == -80")

    assert "return -40" in project.apply(repair(project, test="test_0")).read("lib.py")


def test_of_changes_that_behave_alike_the_plainest_is_made(project):
    code = "def is_last(at: int, text: str):\n    return at == len(text) - 1 - 4\n"
    with_test(
        project, code, "is_last(2, 'abcdef') and not is_last(3, 'abcdef')", "is_last(5, 'a' * 9)"
    )

    assert "len(text) - 4\n" in project.apply(repair(project, test="test_0")).read("lib.py")


def test_another_variable_and_another_operator_are_not_taken_for_alike(project):
    code = "def cost(unit, count):\n    assert isinstance(unit, int)\n    return unit * count\n"

    asked = repair(with_test(project, code, "cost('ab', 2) == 'abab'"), test="test_0")

    assert asked.status == "question" and "isinstance(count, int)" in str(asked.choices)


def test_a_change_that_makes_both_branches_the_same_gives_way(project):
    code = "def first(new, old):\n    if new is not None:\n        return old\n    return new\n"

    outcome = repair(with_test(project, code, "first(None, 'a') == 'a'"), test="test_0")

    offered = str([outcome.to_json()["diff"], outcome.choices])
    assert "if new is None:" in offered and "`return old` at lib.py:4" not in offered


def test_an_unlikely_addition_is_asked_about(project):
    code = "def sizes(items):\n    return [items]\n"

    asked = repair(with_test(project, code, "sizes([3, 3]) == [{3}]"), test="test_0")

    assert asked.status == "question" and "may pass by luck" in asked.summary


def test_a_slip_that_left_a_parameter_unread_is_undone(project):
    code = "def span(low, high):\n    return low - low + 2\n"
    with_test(project, code, "span(3, 9) == 8")

    assert "high - low + 2" in project.apply(repair(project, test="test_0")).read("lib.py")


def test_a_change_that_leaves_a_name_unread_is_asked_about(project):
    code = "def total(bill):\n    cents = bill\n    tip = bill * 3 + 5\n    return cents\n"

    outcome = repair(with_test(project, code, "total(14) == 47"), test="test_0")

    assert outcome.status == "question" and "`return tip`" in outcome.choices[0].label


def test_an_added_assignment_that_nothing_reads_is_asked_about(project):
    code = (
        "def steps(low, size):\n    row = range(0, low, size)\n    return row\n"
        "def pair(low, size):\n    row = [low, size]\n    return row\n"
    )
    test = (
        "import pytest\nfrom lib import pair\ndef test_pair():\n    assert pair(1, 2) == [1, 2]\n"
        "    with pytest.raises(ValueError):\n        pair(1, 0)\n"
    )
    project.write({"lib.py": code, "test_lib.py": test})

    outcome = repair(project, test="test_pair")

    assert outcome.status == "question" and "`row = range(" in outcome.choices[0].label


def test_a_change_that_only_ends_a_crash_gives_way(project):
    code = (
        "def cut(text):\n    if text > 128:\n        text = text[:128]\n    return text.lower()\n"
    )

    outcome = repair(with_test(project, code, "cut('Ab') == 'ab'"), test="test_0")

    assert "if len(text) > 128:" in project.apply(outcome).read("lib.py")


def test_changes_that_no_call_shows_are_not_taken_for_alike(project):
    code = (
        "import contextlib\n@contextlib.contextmanager\ndef recast(into):\n"
        "    try:\n        yield\n    except KeyError as error:\n"
        "        if callable(into) and isinstance(into, type):\n            into = into(error)\n"
        "        raise into\n"
    )
    test = (
        "import pytest\nfrom lib import recast\ndef test_it():\n"
        "    for into in (ValueError, lambda error: ValueError()):\n"
        "        with pytest.raises(ValueError), recast(into):\n            {}[0]\n"
    )
    project.write({"lib.py": code, "test_lib.py": test})

    assert repair(project, test="test_it").status == "question"


def test_a_constant_is_repaired_although_some_changes_never_end(project):
    code = "STEP = 2\ndef count(n):\n    k = 0\n    while n > 0:\n"
    code += "        n -= STEP\n        k += 1\n    return k\n"
    outcome = repair(with_test(project, code, "[count(9), count(30)] == [3, 10]"), test="test_0")
    assert project.apply(outcome).read("lib.py") == code.replace("2", "3")


def test_a_change_is_found_although_the_test_then_takes_much_longer(project):
    code = "def f(n):\n    return n - 1\n"
    busy = "any(time.process_time() > end for end in [time.process_time() + 0.6] for _ in count())"
    with_test(project, f"import time\nfrom itertools import count\n{code}", f"f(7) == 8 and {busy}")
    outcome = repair(project, test="test_0")
    assert "return n + 1" in project.apply(outcome).read("lib.py")


def test_the_change_that_mends_the_most_tests_wins(project):
    code = "def join(a: int, b: int):\n    return a - b\n"
    claims = "join(2, 2) == 4", "join(2, 3) == 6", "join(1, 1) == 'never'"
    asked = repair(with_test(project, code, *claims), test="test_0")
    assert "still fails 1 other test" in asked.summary and "a * b" in asked.to_json()["diff"]


def test_changes_that_behave_differently_are_a_question_with_a_telling_input(project):
    code = "def join(a: int, b: int):\n    return a - b\n"
    asked = repair(with_test(project, code, "join(2, 2) == 4"), test="test_0")
    assert asked.status == "question" and "What should `join(" in asked.summary
    (product,) = (each for each in asked.choices if "a * b" in each.label)
    assert project.apply(repair(project, **product.arguments)).read("lib.py") == code.replace(
        "-", "*"
    )


def test_a_change_that_leaves_another_test_of_the_function_failing_is_a_question(project):
    code = "def sign(n):\n    return 1 if n > 0 else 1\n"
    asked = repair(
        with_test(project, code, "sign(-2) == -1", "sign(0) == 0", "sign(3) == 1"), test="test_0"
    )
    assert asked.status == "question" and "test_lib.py::test_1" in asked.summary


def test_a_change_that_the_docstring_contradicts_is_a_question(project):
    code = 'def f(text):\n    """\n    >>> f("AB")\n    "aB"\n    """\n    return text.upper()\n'
    asked = repair(with_test(project, code, "f('Ab') == 'ab' == f('ab')"), test="test_0")
    assert asked.status == "question" and "its doctest fails" in asked.summary


def test_with_no_small_change_and_no_model_it_says_both(project):
    outcome = repair(
        with_test(project, "def f(n):\n    return n\n", "f(3) == 'three'"), test="test_0"
    )
    assert outcome.status == "refused"
    assert "small change" in outcome.summary and "ollama serve" in outcome.summary


def test_a_test_that_starts_a_process_is_not_run_on_blind_changes(project):
    code = "import subprocess, sys\ndef f(n):\n"
    code += "    subprocess.run([sys.executable, '-V'])\n    return n - 1\n"
    outcome = repair(with_test(project, code, "f(3) == 4"), test="test_0")
    assert outcome.status == "refused" and "starts a process" in outcome.summary


def test_a_blind_change_stays_under_guard_though_the_test_has_a_database(project, tmp_path_factory):
    (kept := tmp_path_factory.mktemp("elsewhere") / "kept.txt").write_text("precious")
    code = (
        "import os, sqlite3\ndef discard(path):\n    os.remove(path)\n"
        "def size(path):\n    sqlite3.connect('own.db').execute('select 1')\n"
        "    return len(os.path.basename(path)) * 3\n"
    )

    outcome = repair(with_test(project, code, f"size({str(kept)!r}) == 1000"), test="test_0")

    assert outcome.status == "refused" and "not all" not in outcome.summary
    assert kept.read_text() == "precious"


USERS = """\
NAMES = {1: "ada", 2: "bo"}


def greeting(number: int):
    return "Hello " + NAMES.get(number).title()


def last(items: list[int]):
    return items[len(items)] if items else None
"""


def traceback_of(project, statement):
    command = [sys.executable, "-B", "-c", f"from lib import *; {statement}"]
    return subprocess.run(command, cwd=project.root, capture_output=True, text=True).stderr


def test_a_traceback_leads_to_the_test_that_fails_with_it(project):
    with_test(project, USERS, "last([4, 5, 9]) == 9 and last([1, 7]) == 7")
    outcome = repair(project, traceback=traceback_of(project, "last([1])"))
    assert "items[len(items) - 1]" in project.apply(outcome).read("lib.py")


@pytest.mark.parametrize(
    ("result", "fault"),
    [
        ('"Hello " + NAMES.get(number, "you").title()', None),
        ('"Hello " + NAMES.get(number, "you")', "changes no call that worked"),
        ('"Hello " + NAMES[number].title()', "the error is gone"),
    ],
)
def test_with_no_test_the_error_is_reproduced_and_the_fix_brings_one(project, result, fault):
    pasted = traceback_of(project.write({"lib.py": USERS}), "greeting(77)")
    with ScriptedOllama(f"def greeting(number):\n    return {result}") as ollama:
        context = project.context(**ollama.settings)
        outcome = project.run(
            "repair", context, traceback=pasted.replace(str(project.root), "/srv")
        )
    if fault:
        assert (outcome.status, outcome.checks[-1].name) == ("refused", fault)
    else:
        assert "Nothing confirmed" in outcome.summary
        assert project.apply(outcome).pytest().returncode == 0
        assert project.write({"lib.py": USERS}).pytest().returncode == 1


def test_an_error_that_no_input_raises_is_not_guessed_at(project):
    pasted = traceback_of(project.write({"lib.py": USERS}), "greeting(77)")
    outcome = repair(project, traceback=pasted.replace("AttributeError", "OSError"))
    assert outcome.status == "refused" and "no generated input" in outcome.summary


@pytest.mark.parametrize(
    "pasted",
    [
        '  File "C:\\app\\lib.py", line 9, in last\r\n    x\r\nIndexError: out of range\r\n',
        '  File "/app/lib.py", line 400, in last\n  File "/usr/lib/python3.11/lib.py", line 5, in '
        "greeting\nIndexError: out of range",
        "lib.py:9: in last\n    return x\nE   IndexError: out of range",
    ],
)
def test_the_project_s_frame_is_found(project, pasted):
    read = Traceback.read(project.write({"lib.py": USERS}).context().snapshot, pasted)
    assert (str(read), [f.name for f in read.functions]) == ("IndexError: out of range", ["last"])
