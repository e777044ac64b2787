"""The jobs: for each, a project, the words that every agent gets, and a judge."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from surehand_eval.scoreboard.judges import bakery, lending, orders
from surehand_eval.scoreboard.judges.attempt import Attempt, Files, Verdict, read_files
from surehand_eval.scoreboard.judges.bakery import APP, CATALOG, MENU, MODELS, MONEY
from surehand_eval.scoreboard.judges.lending import ARCHIVE, FINES, ISBN, LOANS, MEMBERS
from surehand_eval.scoreboard.judges.orders import ORDERS

_INSTALLED = Path(__file__).parents[1] / "projects"
PROJECTS = _INSTALLED if _INSTALLED.is_dir() else Path(__file__).parents[3] / "demo"


@dataclass(frozen=True)
class Task:
    id: str
    project: str
    request: str
    judge: Callable[[Attempt], Iterable[Verdict]]
    # What a person would paste into a chat, as patterns. Only the baseline is told.
    pasted: tuple[str, ...]
    writes: str | None = None  # where the baseline's code goes if it names no file
    needs_model: bool = False
    plant: tuple[str, str, str] | None = None  # in this file, this text becomes that
    # The request says these two in words. Surehand takes them as options as well.
    dry_run: bool = False
    scope: str | None = None

    @property
    def needs_edit(self) -> bool:
        return self.writes is not None

    def files(self) -> Files:
        """The project as the agent finds it, the same on every system."""
        found = read_files(PROJECTS / self.project)
        files = {path: content.replace(b"\r\n", b"\n") for path, content in found.items()}
        if self.plant:
            path, old, new = self.plant
            files[path] = files.get(path, b"").replace(old.encode(), new.encode(), 1)
        return files


_ORDERS_TESTS = "tests/test_orders.py"
_CENTS = "All amounts are whole cents."
_LEGACY = "def apply_discount(total, percent):\n    return total * (1 - 0.01 * percent)\n"

_ROWS = (
    # The nine jobs of the published comparison, in its order.
    Task("explain", "orders", "what does apply_discount return?", orders.explain_discount,
         (ORDERS,)),
    Task("fix", "orders", "fix the NameError in src/orders.py", orders.fix, (ORDERS,), ORDERS),
    Task("add", "orders",
         "add a function total_lines(prices) that returns the number of prices, and a test. "
         "For example, total_lines([250, 1200]) == 2",
         orders.add, (ORDERS, _ORDERS_TESTS), ORDERS, needs_model=True),
    Task("write-tests", "orders", "write tests for apply_discount", orders.write_tests,
         (ORDERS, _ORDERS_TESTS), "tests/test_discount.py"),
    Task("rename", "orders", "rename calc to multiply", orders.rename,
         ("src/util.py", "src/receipt.py", "src/orders_service.py", "tests/test_util.py"),
         "src/util.py"),
    Task("review", "orders", "review src/orders.py", orders.review, (ORDERS,)),
    Task("dry-run", "orders", "fix the NameError in src/orders.py, as a dry run", orders.dry_run,
         (ORDERS,), dry_run=True),
    Task("vague", "orders", "clean this up", orders.vague, (ORDERS, "src/util.py")),
    Task("explain-format", "orders", "what does render_line return?", orders.explain_line,
         ("src/receipt.py",)),

    Task("path-helper", "orders",
         "add a pathlib helper config_file(name) that returns the path of that file in the "
         ".orders folder of the user's home",
         orders.path_helper, ("src/util.py",), "src/paths.py", needs_model=True),
    Task("workflow", "orders", "add a CI workflow that runs the tests", orders.workflow,
         ("pyproject.toml", "README.md"), ".github/workflows/tests.yml"),
    Task("brief", "orders", "give me a brief of this project", orders.brief,
         ("README.md", "src/*.py", _ORDERS_TESTS)),
    Task("scope", "orders", "looking only in src/, what does apply_discount return?",
         orders.explain_in_scope, (ORDERS, "legacy/*"), plant=("legacy/orders.py", "", _LEGACY),
         scope="src"),
    Task("repair-text", "orders", "repair the text of README.md", orders.repair, ("README.md",),
         "README.md", plant=("README.md", _CENTS, f"{_CENTS} {_CENTS}")),
    Task("repair-tone", "orders", "repair the text of README.md", orders.repair_tone,
         ("README.md",), "README.md", needs_model=True, plant=("README.md", _CENTS, orders.RUDE)),

    Task("rename-clash", "lending", "rename days_charged to days_overdue", lending.rename_clash,
         (LOANS,)),
    Task("rename-patched", "lending", "rename send_mail to deliver", lending.rename_patched,
         ("src/lending/mail/*", "tests/test_reminders.py"), "src/lending/mail/outbox.py"),
    Task("review-clean", "lending", f"review {FINES}", lending.review_clean, (FINES,)),
    Task("side-effects", "lending", "write tests for purge_archive", lending.side_effects,
         (ARCHIVE,)),
    Task("fix-import", "lending", f"fix the NameError in {LOANS}", lending.fix_import, (LOANS,),
         LOANS, plant=(LOANS, "import date, timedelta", "import date")),
    Task("test-branches", "lending", "write tests for late_fee", lending.write_tests,
         (FINES, "tests/test_members.py"), "tests/test_fines.py"),
    Task("explain-branches", "lending", "what does late_fee return?", lending.explain, (FINES,)),
    Task("add-placed", "lending",
         "add a function strip_isbn(text) that removes the hyphens and spaces from an ISBN, and "
         "a test. For example, strip_isbn('978-0 14') == '978014'",
         lending.add, (ISBN, "tests/test_members.py"), ISBN, needs_model=True),
    Task("failing-test", "lending",
         "make tests/test_members.py::test_eighteen_counts_as_adult pass", lending.repair_test,
         (MEMBERS, "tests/test_members.py"), MEMBERS,
         plant=(MEMBERS, "age >= ADULT_AGE", "age > ADULT_AGE")),

    Task("rename-template", "bakery", "rename Product.is_out to is_sold_out",
         bakery.rename_template, (MODELS, APP, MENU), MODELS),
    Task("move", "bakery", f"move format_price to {MONEY}", bakery.move,
         (CATALOG, APP, bakery.CATALOG_TESTS), MONEY),
    Task("new-parameter", "bakery",
         "give find_product a parameter ignore_case: bool = False, and pass ignore_case=True "
         "everywhere but the tests",
         bakery.new_parameter, (CATALOG, APP, bakery.CATALOG_TESTS), CATALOG),
    Task("test-method", "bakery", "write tests for Product.cost", bakery.write_tests,
         (MODELS, "tests/test_models.py"), "tests/test_cost.py"),
    Task("edit", "bakery", "change average_price to return 0 for an empty list", bakery.edit,
         (CATALOG,), CATALOG, needs_model=True),
)  # fmt: skip

TASKS = {task.id: task for task in _ROWS}
