import pytest

from scripted_ollama import Reply, ScriptedOllama, absent_host
from surehand.jobs.add.methods import method_request
from surehand.placement.request import FunctionRequest

REQUEST = "add a function total_lines(prices) that counts the lines of an order"
EXAMPLE = "total_lines([250, 100]) == 2"
GOOD = "def total_lines(prices):\n    return len(prices)"


def add(project, *replies, request=REQUEST, examples=(EXAMPLE,), **arguments):
    replies = [f"Here:\n```python\n{r}\n```" if isinstance(r, str) else r for r in replies]
    with ScriptedOllama(*replies) as ollama:
        context = project.context(**ollama.settings)
        outcome = project.run("add", context, request=request, examples=[*examples], **arguments)
    return outcome, ollama.prompts


def test_the_function_lands_beside_its_relative_with_a_passing_test(orders):
    before = orders.read("src/orders.py")

    outcome, _ = add(orders, f"import os\n\ndef stray(): ...\n\n{GOOD}\n\nprint('done')")

    after = orders.apply(outcome).read("src/orders.py")
    start, end = after.index("def total_lines"), after.index("def apply_discount")
    assert after.index("def compute_total") < start < end
    assert after[:start] + after[end:] == before
    assert "result = total_lines(prices)" in orders.read("tests/test_orders.py")
    assert orders.pytest().returncode == 0


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("def total_lines(prices):\n    pass", "no real body"),
        ("def total_lines(prices):\n    return 2", "never uses `prices`"),
        ("def total_lines(prices):\n    return sum(prices)", "gives 350"),
        ("def total_lines(prices):\n    return size_of(prices)", "size_of"),
        ("def total_lines(prices):\n    return prices.index(prices[-1]) + 1", "IndexError"),
        ("def total_lines(p):\n    p.append(0)\n    return len(p) - 1", "changes its argument"),
        ("def total_lines(p):\n    return 2 if p == [250, 100] else 0", "example's own value"),
        ("def other(prices):\n    return len(prices)", "total_lines"),
        ("def total_lines(prices:", ""),
        (Reply(GOOD, "length"), "cut off"),
    ],
)
def test_a_bad_candidate_is_never_offered_and_the_model_is_told_why(orders, reply, reason):
    outcome, prompts = add(orders, reply)

    assert (outcome.status, outcome.proposal) == ("refused", None)
    assert reason in outcome.summary
    assert any(reason in prompt.partition("was wrong:")[2] for prompt in prompts)


def test_the_behaviour_that_several_agree_on_wins(orders):
    distinct = "def total_lines(prices):\n    return len(set(prices))"

    outcome, _ = add(orders, distinct, GOOD)

    assert "return len(prices)" in outcome.to_json()["diff"]


def test_an_even_split_is_put_to_the_user_whose_answer_settles_it(orders):
    replies = [GOOD, "def total_lines(prices):\n    return len(set(prices))"] * 10

    question, _ = add(orders, *replies)

    assert question.status == "question"
    answer = next(each for each in question.choices if each.label.endswith("== 3"))
    outcome, _ = add(orders, *replies, examples=answer.arguments["examples"])
    assert "return len(prices)" in outcome.to_json()["diff"]


def test_a_function_that_breaks_a_test_is_refused(orders):
    guard = (
        "from src import orders\n\ndef test_api():\n    assert not hasattr(orders, 'total_lines')\n"
    )

    outcome, _ = add(orders.write({"tests/test_api.py": guard}), GOOD)

    assert outcome.status == "refused"
    assert "tests/test_api.py::test_api" in outcome.summary


def test_a_name_that_exists_is_refused_before_any_model_call(orders):
    outcome, prompts = add(orders, GOOD, request="add a function calc(x, y)", examples=[])

    assert (outcome.status, prompts) == ("refused", [])
    assert "src/util.py:4" in outcome.summary


def test_with_no_example_the_summary_says_so_and_shows_samples(orders):
    outcome, _ = add(orders, GOOD.replace("(prices):", "(prices: list[int]):"), examples=[])

    assert "nothing confirmed the meaning" in outcome.summary
    assert "total_lines([" in outcome.summary


def test_imports_all_quotes_tabs_and_line_ends_follow_the_module(project):
    module = "__all__ = ['area', 'volume']\r\n\r\n\r\ndef area(r):\r\n\treturn r\r\n"
    project.write({"shapes.py": f"{module}volume = area\r\n".encode()})
    reply = "def root(n):\n    return math.sqrt(n)"

    outcome, _ = add(
        project, reply, request="root(n)", examples=["root(9) == 3"], **{"in": "shapes.py"}
    )

    text = project.apply(outcome).read("shapes.py")
    assert text.startswith("import math\r\n")
    assert "['area', 'root', 'volume']" in text
    assert "def root(n):\r\n\treturn math.sqrt(n)\r\n" in text


def test_a_path_helper_must_be_portable(orders):
    bound = "def config_path():\n    return Path('/home/me/.orders')"
    portable = "def config_path():\n    return Path.home() / '.orders'"
    request = "add a pathlib helper config_path for .orders in the home folder"

    outcome, prompts = add(orders, bound, portable, request=request, examples=[])

    assert "one platform" in prompts[1]
    assert "from pathlib import Path" in orders.apply(outcome).read("pkg/paths.py")
    assert orders.pytest().returncode == 0


def test_without_ollama_it_says_how_to_get_it(orders):
    outcome = orders.run("add", orders.context(host=absent_host()), request=REQUEST)

    assert (outcome.status, outcome.model_calls) == ("failed", 0)
    assert "ollama serve" in outcome.summary


@pytest.mark.model
def test_a_real_model_gives_a_checked_edit_or_a_true_refusal(orders, real_model):
    context = orders.context(model=real_model)

    outcome = orders.run("add", context, request=REQUEST, examples=[EXAMPLE], budget=90)

    assert outcome.model_calls
    if outcome.status == "proposed":
        orders.apply(outcome).write(
            {"tests/test_new.py": f"from src.orders import *\nassert {EXAMPLE}"}
        )
        assert orders.pytest().returncode == 0
    else:
        assert outcome.proposal is None
        assert outcome.status in ("refused", "question") or "time ran out" in outcome.summary


CART = """\
from pricing import Price


class Cart:
    def __init__(self, prices):
        self.prices = prices

    def count(self):
        return len(self.prices)
        # Free items count too.


class Basket(Cart):
    def weight(self):
        return 0
"""
PRICING = "class Price:\n    cents: int\n\n\ndef with_tax(cents):\n    return cents * 2\n"


@pytest.mark.parametrize(
    ("request_", "in_file", "found"),
    [
        ("add a method gross to Cart that sums the prices", None, ("Cart", "gross")),
        ("add Basket.gross, which sums the prices", None, ("Basket", "gross")),
        ("a gross(price: Price) method on Cart", None, ("Cart", "gross")),
        ("gross", "cart.py::Basket", ("Basket", "gross")),
        ("a function that calls the count method of a Cart", None, None),
    ],
)
def test_a_request_for_a_method_is_told_apart(project, request_, in_file, found):
    snapshot = project.write({"cart.py": CART, "pricing.py": PRICING}).context().snapshot
    read = method_request(snapshot, FunctionRequest.read(request_), in_file)
    assert (read and (read[0].name, read[1].name)) == found


def test_a_method_uses_the_project_s_helpers_and_its_slips_are_mended(project):
    arguments = {"request": "add a method gross to Cart that sums the prices, each by with_tax"}
    project.write({"cart.py": CART, "pricing.py": PRICING})
    reply = "from app.tax import with_tax\nclass Cart:\n  def gross(self):\n"
    reply += "    return sum(with_tax(p) for p in self.pricess)"

    outcome, prompts = add(project, reply, examples=["Cart([1, 2]).gross() == 6"], **arguments)

    method = "\n    def gross(self):\n        return sum(with_tax(p) for p in self.prices)\n"
    expected = CART.replace("too.\n", f"too.\n{method}").replace("Price\n", "Price, with_tax\n")
    assert (
        project.apply(outcome).read("cart.py").replace("((", "(").replace("s))", "s)") == expected
    )
    assert "def with_tax(cents): ..." in prompts[0] and "def count(self): ..." in prompts[0]
    assert not any("was wrong" in prompt for prompt in prompts)


def test_a_method_that_a_subclass_would_hide_is_refused(project):
    project.write({"cart.py": CART, "pricing.py": PRICING})
    outcome, prompts = add(project, GOOD, request="add a method weight to Cart", examples=[])
    assert (outcome.status, prompts) == ("refused", []) and "`Basket`" in outcome.summary


def test_candidates_are_compared_at_the_numbers_in_their_code(project):
    short, full = (
        f"def leap(y):\n    return y % 4 == 0{more}" for more in ("", " and y % 100 != 0")
    )
    arguments = {"request": "leap(y)", "examples": ["leap(2024)"], "in": "days.py"}
    question, _ = add(project, *[short, full] * 7, **arguments)
    assert question.status == "question" and "00)" in question.summary
