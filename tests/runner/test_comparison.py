"""The one comparison of a project's tests before and after an edit."""

import pytest

from surehand.gate.tests import compare_tests
from surehand.workspace.edits import FileChange

FILES = {
    "shop/__init__.py": "",
    "shop/tax.py": "RATE = 20\n",
    "shop/cart.py": "from shop.tax import RATE\n",
    "test_cart.py": "from shop import cart\ndef test_rate():\n    assert cart.RATE == 20\n",
    "test_other.py": "def test_other():\n    pass\n",
}


def compare(project, changes, **options):
    context = project.context()
    after = context.snapshot.with_changes(changes(context.snapshot.read))
    return compare_tests(context, after, **options)


def test_only_the_tests_that_import_the_change_run_if_asked(project):
    comparison = compare(
        project.write(FILES),
        lambda read: [FileChange.rewrite(read("shop/tax.py"), "RATE = 21\n")],
        only_related=True,
    )
    assert list(comparison.before.results) == comparison.broken == ["test_cart.py::test_rate"]
    assert "assert 21 == 20" in comparison.check().detail


def test_a_moved_package_is_gone_from_the_copy(project):
    project.write({"old/__init__.py": "", "test_old.py": "def test_it():\n    import old\n"})
    comparison = compare(
        project, lambda read: [FileChange.move(read("old/__init__.py"), "new/__init__.py")]
    )
    assert comparison.broken == ["test_old.py::test_it"]


@pytest.mark.parametrize("may_remove", [False, True])
def test_a_test_that_vanishes_counts_unless_that_is_allowed(project, may_remove):
    comparison = compare(
        project.write(FILES),
        lambda read: [FileChange.delete(read("test_other.py"))],
        may_remove=may_remove,
    )
    assert comparison.check().passed is may_remove


def test_each_package_of_a_monorepo_runs_in_its_own_folder(project):
    for name in ("api", "core"):
        project.write({
            f"{name}/pyproject.toml": "",
            f"{name}/src/{name}_code/__init__.py": "",
            f"{name}/tests/test_same_name.py": f"import {name}_code\ndef test_it(): pass\n",
        })  # fmt: skip
    comparison = compare(project, lambda _: [FileChange.create("new.py", "x = 1\n")])
    assert comparison.check().detail == "2 tests passed before and after"
