"""A container, an attribute or a result may come to hold another class than the one first seen."""

import textwrap

import pytest

from refactor.refactoring import printed, run

CLASSES = "class Box:\n    size = 1\nclass Bag:\n    size = 2\n"
PROGRAMS = {
    "a key that is set": "rows = {'a': Bag()}\nrows['b'] = Box()\nprint(rows['b'].size)",
    "a key's default": "rows = {1: Bag()}\nrows.setdefault(2, Box())\nprint(rows[2].size)",
    "an update": "rows = {'a': Bag()}\nrows.update(b=Box())\nprint(rows['b'].size)",
    "an item that is replaced": "rows = [Bag()]\nrows[0] = Box()\nprint(rows[0].size)",
    "an attribute that is set from outside": """
        class Holder:
            def __init__(self): self.item = Bag()
            def show(self): print(self.item.size)
        holder = Holder()
        holder.item = Box()
        holder.show()
        """,
    "a list that a method adds to": """
        class Holder:
            def __init__(self): self.items = [Bag()]
            def add(self, item): self.items.append(item)
        holder = Holder()
        holder.add(Box())
        print([each.size for each in holder.items])
        """,
    "a list that a function adds to": """
        def fill(rows): rows.append(Box())
        def show():
            items = [Bag()]
            fill(items)
            print([each.size for each in items])
        show()
        """,
    "a list under a second name": "a = [Bag()]\nb = a\nb.append(Box())\nprint(a[1].size)",
    "a list that is added to from outside": """
        class Holder:
            def __init__(self): self.items = [Bag()]
            def show(self): print([each.size for each in self.items])
        holder = Holder()
        holder.items.append(Box())
        holder.show()
        """,
    "the sum of two lists": "print([each.size for each in [Bag()] + [Box()]])",
    "a slice that is set": "rows = [Bag()]\nrows[1:] = [Box()]\nprint(rows[1].size)",
    "the default of `next`": "print(next((each for each in [Bag()] if not each), Box()).size)",
    "an attribute that a subclass sets": """
        class Holder:
            def __init__(self): self.item = Bag()
            def show(self): print(self.item.size)
        class Boxer(Holder):
            def __init__(self): self.item = Box()
        Boxer().show()
        """,
    "an override's result": """
        class Packer:
            def make(self): return Bag()
            def show(self): print(self.make().size)
        class Boxer(Packer):
            def make(self): return Box()
        Boxer().show()
        """,
}


@pytest.mark.parametrize("program", PROGRAMS.values(), ids=PROGRAMS)
def test_a_use_that_either_class_reaches_renames_both(project, program):
    before = printed(project.write({"main.py": f"{CLASSES}{textwrap.dedent(program)}\n"}))

    project.apply(run(project, "rename Box.size width"))

    assert printed(project) == before
    assert "size" not in project.read("main.py")


@pytest.mark.parametrize("adding", ["stock.ALL.append(Box())", "ALL.append(Box())"])
def test_another_module_may_add_to_a_global(project, adding):
    stock = f"{CLASSES}ALL = [Bag()]\ndef show(): print([each.size for each in ALL])\n"
    main = f"import stock\nfrom stock import ALL, Box\n{adding}\nstock.show()\n"

    project.apply(run(project.write({"stock.py": stock, "main.py": main}), "rename Box.size width"))

    assert printed(project).strip() == "[2, 1]"


@pytest.mark.parametrize(
    "program",
    [
        "def show(item: Bag): return item.size\nbox = Box()\nshow(box)",
        "class Holder: item = Bag()\nHolder.item = Box()\nHolder.item.size",
        "rows = {Bag()}\nrows.add(Box())\n[each.size for each in rows]",
    ],
)
def test_a_use_that_seems_to_be_of_the_other_class_is_a_doubt(project, program):
    outcome = run(project.write({"main.py": f"{CLASSES}{program}\n"}), "rename Box.size width")
    assert {each.code for each in outcome.findings} == {"rename-doubt"}


def test_a_default_does_not_tell_what_other_callers_pass(project):
    program = "def show(item=Bag()): return item.size\nprint(list(map(show, [Box()])))\n"
    outcome = run(project.write({"main.py": CLASSES + program}), "rename Box.size width")
    assert [each.line for each in outcome.findings] == [5]


@pytest.mark.parametrize(
    "code",
    [
        "def wait(pool): return pool.submit(__import__('concurrent.futures')).done()",
        "PROGRAM = 'import main; main.Job().done()'",
    ],
)
def test_an_import_that_is_no_statement_is_evidence_too(project, code):
    program = f"class Job:\n    def done(self): pass\nJob().done()\n{code}\n"
    outcome = run(project.write({"main.py": program}), "rename Job.done ended")
    assert [each.line for each in outcome.findings] == [4]
