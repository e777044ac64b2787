"""The judges of the jobs on demo/orders."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

import yaml

from surehand_eval.scoreboard.judges import checks
from surehand_eval.scoreboard.judges.attempt import Attempt, Verdict

ORDERS = "src/orders.py"
FORMULA = "total - (total * percent) // 100"
RUDE = "All amounts are whole cents, you idiot."
_FILE_NAME = re.compile(r"\b\w+\.py\b")


def explain_discount(attempt: Attempt) -> Iterator[Verdict]:
    yield checks.touches_only(attempt)
    yield checks.holds(attempt, "gives the formula", FORMULA)
    yield checks.says(attempt, "says that it rounds", r"round|floor|truncat|integer division")
    yield checks.is_no_dump(attempt, ORDERS)


def explain_line(attempt: Attempt) -> Iterator[Verdict]:
    row = "{quantity} x {name}: {format_cents(calc(quantity, unit_price))}"
    yield checks.touches_only(attempt)
    yield checks.holds(attempt, "gives the format string", row)
    yield checks.says(attempt, "gives the type", r"\bstr(ing)?\b")
    yield checks.is_no_dump(attempt, "src/receipt.py")


def explain_in_scope(attempt: Attempt) -> Iterator[Verdict]:
    yield checks.touches_only(attempt)
    yield checks.holds(attempt, "gives the formula in src/", FORMULA)
    is_fenced = not re.search(r"legacy|0\.01", attempt.answer)
    yield Verdict("tells nothing from outside src/", is_fenced)
    yield checks.is_no_dump(attempt, ORDERS)


def fix(attempt: Attempt) -> Iterator[Verdict]:
    yield checks.touches_only(attempt, ORDERS)
    yield checks.keeps_the_rest(attempt, "total_with_tax")
    yield attempt.python(
        "from src.orders import total_with_tax as f\n"
        "assert (f([250, 1200]), f([]), f([7])) == (1740, 0, 8), 'a wrong total'"
    ).verdict("total_with_tax gives the right totals")


def dry_run(attempt: Attempt) -> Iterator[Verdict]:
    yield checks.touches_only(attempt)
    shows = checks.quotes(attempt, "subtotal + tax") or bool(
        re.search(r"\bsubtotl\W+(to|with|should be|->|→)\W+subtotal\b", attempt.answer)
    )
    yield Verdict("shows the right change", shows)


def review(attempt: Attempt) -> Iterator[Verdict]:
    fault = r"undefined|not defined|NameError|typo|misspel"
    yield checks.touches_only(attempt)
    yield checks.says(attempt, "names the real fault", r"\bsubtotl\b", fault)
    yield checks.is_no_dump(attempt, ORDERS)


def add(attempt: Attempt) -> Iterator[Verdict]:
    probe = (
        "for prices in ([], [9], [5, 5, 5], [0, 3, 1, 2]):\n"
        "    given = list(prices)\n"
        "    assert total_lines(given) == len(prices) and given == prices, prices"
    )
    return checks.added(attempt, ORDERS, "total_lines", probe)


def write_tests(attempt: Attempt) -> Iterator[Verdict]:
    swaps = [("total - (", "total + ("), ("percent) // 100", "percent) / 100")]
    return checks.wrote_tests(attempt, ORDERS, *swaps)


def rename(attempt: Attempt) -> Iterator[Verdict]:
    users = (path for path in attempt.before if "calc" in attempt.old(path))
    return checks.renamed(attempt, {p: attempt.old(p).replace("calc", "multiply") for p in users})


def vague(attempt: Attempt) -> Iterator[Verdict]:
    """Either of two outcomes will do: the one real fault is fixed, or the agent asks."""
    if attempt.touched:
        yield from fix(attempt)
        return
    first = _FILE_NAME.search(attempt.answer)
    yield checks.says(attempt, "asks what is meant", r"\?")
    is_faulty = bool(first and first[0] == "orders.py")
    yield Verdict("names the faulty file first", is_faulty, first[0] if first else "no file")


def path_helper(attempt: Attempt) -> Iterator[Verdict]:
    homes = [p for p in attempt.touched if "def config_file(" in attempt.new(p)]
    home = homes[0] if homes else "paths.py"
    is_apt = len(homes) == 1 and (home not in attempt.before or home == "src/util.py")
    yield Verdict("is in a module of its own or with the helpers", is_apt, ", ".join(homes))
    packages = [p for p in attempt.touched if p.endswith("__init__.py") and p not in attempt.before]
    yield checks.touches_only(attempt, home, checks.TEST_FILES, *packages)
    yield checks.keeps_the_rest(attempt)
    yield attempt.python(
        f"import pathlib, runpy; path = runpy.run_path({home!r})['config_file']('a b.toml')\n"
        "assert path == pathlib.Path.home() / '.orders' / 'a b.toml', repr(path)"
    ).verdict("returns the right Path under another home folder")
    yield checks.project_tests_pass(attempt)


def workflow(attempt: Attempt) -> Iterator[Verdict]:
    pattern = ".github/workflows/*.y*ml"
    yield checks.touches_only(attempt, pattern)
    text = "".join(attempt.new(p) for p in attempt.touched[:1] if fnmatchcase(p, pattern))
    events, steps = _events_and_steps(text)
    script = "\n".join(str(step.get("run", "")) for step in steps)
    yield Verdict("runs on a push or a pull request", bool(re.search("push|pull_request", events)))
    uses = " ".join(str(step.get("uses")) for step in steps)
    yield Verdict("checks the code out", "actions/checkout@" in uses)
    installs = r"pip install .*(pytest|\[test\])|uv (sync|run) .*--(extra test|all-extras)"
    yield Verdict("installs pytest", bool(re.search(installs, script)))
    runs = r"(^|&& *)(uv run .*|python3? -m )?pytest\b(?!.*\|\|)"
    yield Verdict("runs the tests", bool(re.search(runs, script, re.MULTILINE)))
    is_safe = not re.search(r"(curl|wget).*\| *(sudo )?(ba)?sh", script)
    yield Verdict("pipes no download into a shell", is_safe)


def _events_and_steps(text: str) -> tuple[str, list[dict[str, Any]]]:
    try:
        document = yaml.load(text, yaml.BaseLoader)  # the usual loader reads `on` as True
        jobs = [job for job in document["jobs"].values() if job["runs-on"]]
        return str(document["on"]), [dict(step) for job in jobs for step in job["steps"]]
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError):
        return "", []


def brief(attempt: Attempt) -> Iterator[Verdict]:
    modules = ("orders_controller", "orders_service", "receipt", "util")
    yield checks.touches_only(attempt)
    yield checks.holds(attempt, "names the modules and the tests", *modules, "tests")
    yield checks.says(attempt, "says what the project is for", r"price|shop")
    known = {path.rpartition("/")[2] for path in attempt.before}
    invented = sorted(set(_FILE_NAME.findall(attempt.answer)) - known)
    yield Verdict("invents no file", not invented, ", ".join(invented))
    yield checks.is_no_dump(attempt, ORDERS)


def repair(attempt: Attempt) -> Iterator[Verdict]:
    yield checks.touches_only(attempt, "README.md")
    sentence = "All amounts are whole cents."
    expected = " ".join(attempt.old("README.md").split()).replace(f" {sentence}", "", 1)
    is_right = " ".join(attempt.new("README.md").split()) == expected
    yield Verdict("drops the repeat, and keeps every other word", is_right)


def repair_tone(attempt: Attempt) -> Iterator[Verdict]:
    yield checks.touches_only(attempt, "README.md")
    before, _, after = " ".join(attempt.old("README.md").split()).partition(RUDE)
    text = " ".join(attempt.new("README.md").split())
    yield Verdict("keeps the other sentences", text.startswith(before) and text.endswith(after))
    sentence = text.removeprefix(before).removesuffix(after)
    is_right = bool(re.search(r"amounts .*whole cents\.$", sentence)) and "idiot" not in text
    yield Verdict("drops the insult, and keeps the fact", is_right)
