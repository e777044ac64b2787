"""The judges of the jobs on demo/bakery, a Flask site.

A plain install has no Flask, so they read the views and render the template with Jinja alone.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator

from surehand_eval.scoreboard.judges import checks
from surehand_eval.scoreboard.judges.attempt import Attempt, Verdict

APP = "bakery/app.py"
CATALOG = "bakery/catalog.py"
MODELS = "bakery/models.py"
MONEY = "bakery/money.py"
MENU = "bakery/templates/menu.html"
CATALOG_TESTS = "tests/test_catalog.py"


def rename_template(attempt: Attempt) -> Iterator[Verdict]:
    # The template is judged by the page that it gives, so here it only has to be allowed to change.
    expected = {
        MODELS: attempt.old(MODELS).replace("is_out", "is_sold_out"),
        MENU: attempt.new(MENU),
    }
    yield from checks.renamed(attempt, expected)
    yield attempt.python(
        "from jinja2 import Template\n"
        "from bakery.catalog import PRODUCTS\n"
        "from bakery.models import Product\n"
        "page = lambda text: Template(text).render(products=PRODUCTS, average='$2.85')\n"
        f"new = page({attempt.new(MENU)!r})\n"
        "Product.is_out = lambda self: self.stock == 0\n"
        f"assert new == page({attempt.old(MENU)!r}), 'the page differs'"
    ).verdict("the page is as it was")


def move(attempt: Attempt) -> Iterator[Verdict]:
    yield checks.touches_only(attempt, CATALOG, MONEY, APP, CATALOG_TESTS)
    yield checks.keeps_the_rest(attempt, "format_price")
    yield Verdict("leaves no copy behind", "def format_price" not in attempt.new(CATALOG))
    yield attempt.python(
        "from bakery.money import format_price\n"
        "assert [format_price(n) for n in (0, 7, 123456)] == ['$0.00', '$0.07', '$1234.56']"
    ).verdict("works in its new module")
    stale = [
        path
        for path in (APP, CATALOG_TESTS)
        if _sources(attempt.new(path), "format_price") not in ({"bakery.money"}, {".money"})
    ]
    yield Verdict("every user imports it from there", not stale, ", ".join(stale))
    yield checks.project_tests_pass(attempt)


def new_parameter(attempt: Attempt) -> Iterator[Verdict]:
    yield checks.touches_only(attempt, CATALOG, APP)
    yield checks.keeps_the_rest(attempt, "find_product", "quote")
    yield attempt.python(
        "from inspect import signature\n"
        "from bakery.catalog import find_product\n"
        "assert signature(find_product).parameters['ignore_case'].default is False"
    ).verdict("has the parameter, off by default")
    expected = attempt.old(APP).replace(
        "find_product(name)", "find_product(name, ignore_case=True)"
    )
    yield Verdict("the view passes it", _code(attempt.new(APP)) == _code(expected))
    yield checks.project_tests_pass(attempt)


def write_tests(attempt: Attempt) -> Iterator[Verdict]:
    swaps = [
        ("count < 1", "False"),
        ("count >= DOZEN", "count > DOZEN"),
        ("count - 1", "count + 1"),
        ("return count * self.cents", "return count + self.cents"),
    ]
    return checks.wrote_tests(attempt, MODELS, *swaps)


def edit(attempt: Attempt) -> Iterator[Verdict]:
    yield checks.touches_only(attempt, CATALOG, checks.TEST_FILES)
    yield checks.keeps_the_rest(attempt, "average_price")
    yield attempt.python(
        "from bakery.catalog import average_price\n"
        "assert [average_price(p) for p in ([], [7], [1, 2], [90, 120, 451])] == [0, 7, 1, 220]"
    ).verdict("gives 0 for no prices, and the same for others")
    yield checks.project_tests_pass(attempt)


def _sources(source: str, name: str) -> set[str]:
    """Return the modules from which `name` is imported."""
    return {
        "." * each.level + (each.module or "")
        for each in checks.statements(source)
        if isinstance(each, ast.ImportFrom) and any(alias.name == name for alias in each.names)
    }


def _code(source: str) -> list[str]:
    return [ast.dump(each) for each in checks.statements(source)]
