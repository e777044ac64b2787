"""Which import `fix` adds, and where. A line that starts with `+` is one that it must add."""

import re
import textwrap

import pytest

ADDED = {
    "usual alias": "+import numpy as np\n+\nnp.arange(3)\n",
    "library of the file": "import webkit\n+from webkit import Field\nname = Field(default=1)\n",
    "by its keyword": """
        import webkit
        +from webkit import Path
        Path(gt=0)
    """,
    "by its attribute": """
        +from pathlib import Path
        +
        import webkit
        Path(__file__).parent
    """,
    "class, not module": "+from datetime import datetime\n+\ndatetime.now()\n",
    "module, where another file takes the class": """
        +import datetime
        +
        datetime.date.today()
        # file: other.py
        from datetime import datetime
    """,
    "not another file's class, which lacks the attribute": """
        import webkit
        +from webkit.utils import timezone
        timezone.now()
        # file: other.py
        from datetime import timezone
    """,
    "a function that a method hands over to": """
        +from sums import total
        +
        +
        class Cart:
            def total(self): return total()
        # file: sums.py
        def total(): ...
    """,
    "submodule": """
        import webkit
        +from webkit.utils import timezone
        timezone.now()
    """,
    "declared package": """
        +from webkit.shortcuts import get_or_404
        +
        get_or_404(1)
        # file: requirements.txt
        WebKit>=1
    """,
    "public name": """
        +from pottery import Kiln
        +
        Kiln()
        # file: pottery/__init__.py
        from ._kiln import Kiln
        # file: pottery/_kiln.py
        class Kiln: ...
    """,
    "below sys.path": """
        import sys
        sys.path.insert(0, "..")
        +
        +from sums import total
        total()
        # file: sums.py
        def total(): ...
    """,
    "below set-up in a function": """
        import django
        def main():
            django.setup()
            +from models import Owner
            Owner()
        # file: models.py
        class Owner: ...
    """,
    "set-up runs later": """
        import django
        def report():
            +from models import Owner
        +
            return Owner()
        if __name__ == "__main__":
            django.setup()
            report()
        # file: models.py
        class Owner: ...
    """,
    "cycle": """
        def report():
            "Count."
            +from orders import count
        +
            return count()
        # file: orders.py
        import billing
        def count(): ...
        # file: billing.py
        from main import report
    """,
    "cycle, for an annotation": """
        import os
        +from typing import TYPE_CHECKING
        +
        +if TYPE_CHECKING:
        +    from orders import Order
        def bill(order: "Order"): ...
        # file: orders.py
        from main import bill
        class Order: ...
    """,
}
NOT_ADDED = {
    "tie of library and standard": ("import webkit\nPath('a')\n", "question"),
    "tie in the project": (
        "f()\n# file: a.py\ndef f(): ...\n# file: b.py\ndef f(): ...\n",
        "question",
    ),
    "base that lacks a member": (
        "from unittest import mock\nclass T(TestCase):\n    def test(self): self.client\n",
        "question",
    ),
    "hint that lacks a member": ("import webkit\ndef f(row: Model): row.save()\n", "question"),
    "another module's logger": (
        "logger.info\n# file: a.py\nimport logging\nlogger = logging.getLogger(__name__)\n",
        "question",
    ),
    "no slip for what only a prompt needs": ("helper()\n", "refused"),
    "name that its module deletes": ("wombat\n# file: a.py\nwombat = 1\ndel wombat\n", "refused"),
    "undeclared package": ("sketch([])\n", "question"),
    "script": ("f()\n# file: job.py\ndef f(): ...\nprint(input())\n", "question"),
    "cycle at import time": ("f()\n# file: a.py\nimport main\ndef f(): ...\n", "refused"),
    "attribute that a string names": (
        "class A:\n    colour = 1\nA().color\nKEYS = ['color']\n",
        "question",
    ),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("text", ADDED.values(), ids=ADDED)
def test_the_import_and_its_place(project, opened, text, newline):
    main, marker, others = textwrap.dedent(text).lstrip("\n").partition("# file")
    before = re.sub(r"(?m)^ *\+.*\n", "", main).replace("\n", newline)

    project.apply(project.run("fix", opened(before + marker + others), paths=["main.py"]))

    assert project.read("main.py") == re.sub(r"(?m)^( *)\+", r"\1", main).replace("\n", newline)


@pytest.mark.parametrize(("text", "status"), NOT_ADDED.values(), ids=NOT_ADDED)
def test_a_doubtful_fix_is_not_applied(project, opened, text, status):
    assert project.run("fix", opened(text), paths=["main.py"]).status == status


def test_a_module_does_not_import_from_its_own_package_while_that_loads(project, opened):
    context = opened("""
        # file: pottery/__init__.py
        from .glaze import coat
        from .kiln import Kiln
        # file: pottery/glaze.py
        coat = Kiln()
        # file: pottery/kiln.py
        class Kiln: ...
    """)

    project.apply(project.run("fix", context))

    assert project.read("pottery/glaze.py").startswith("from pottery.kiln import Kiln\n")


def test_only_what_is_still_there_is_left_over(project, opened):
    outcome = project.run("fix", opened("import colections\ncollections.Counter(zzqy)\nos.sep\n"))

    assert [(each.message, each.source_line) for each in outcome.findings] == [
        ("`zzqy` is not defined.", "collections.Counter(zzqy)")
    ]
    lines = project.apply(outcome).read("main.py").splitlines()
    assert lines[outcome.findings[0].line - 1] == "collections.Counter(zzqy)"
