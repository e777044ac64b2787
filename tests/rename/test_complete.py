"""`$name` marks what a rename must change. All else must stay."""

import pytest

CASES = {
    "keywords that an attribute holds": """
        def connect($port=1): pass
        class Client:
            def __init__(self, **more):
                self.options = {"$port": 2}
                self.more = more
            def start(self): connect(**self.options), connect(**self.more), self.options["$port"]
        class Other:
            def __init__(self): self.options = {"port": 2}
            def start(self): other(**self.options)
        def other(port): pass
        Client($port=3)
        """,
    "keywords that a function returns": """
        def connect($port=1): pass
        def options(): return {"$port": 2}
        connect(**options()), options()["$port"]
        """,
    "an attribute that is set through the object's dictionary": """
        class Box:
            def __init__(self): self.$size = 1
        Box().__dict__.update($size=2)
        """,
    "stub": {
        "shop.py": "class Cart:\n    def $total(self): return 1\n",
        "shop.pyi": "class Cart:\n    def $total(self) -> int: ...\n",
        "main.py": "from shop import Cart\nCart().$total()\n",
    },
    "sibling classes joined by a mixin": """
        class Reader:
            def $size(self): return 1
        class Sized:
            def report(self): return self.$size()
        class Both(Sized, Reader): pass
        class Other:
            def size(self): return 2
        """,
    "classes that are loaded by name": {
        "shop/rules.py": "class Guard:\n    def $allows(self): return False\n",
        "blog/rules.py": "class Guard:\n    def allows(self): return True\n",
        "loading.py": """
            from importlib import import_module
            def get_class(path, name): return getattr(import_module(path), name)
            def several(path, names): return [get_class(path, each) for each in names]
            """,
        "main.py": """
            from loading import get_class, several
            (Guard,) = several("shop.rules", ["Guard"])
            class Lenient(Guard):
                def $allows(self): return True
            get_class("shop.rules", "Guard")().$allows()
            get_class("blog.rules", "Guard")().allows()
            """,
    },
    "the name that a loader is given": {
        "shop/rules.py": "class $Guard: pass\nclass Strict($Guard): pass\n",
        "blog/rules.py": "class Guard: pass\n",
        "main.py": """
            from loading import get_class, several
            $Guard, Strict = several("shop.rules", ["$Guard", "Strict"])
            print($Guard, get_class("shop.rules", "$Guard"), get_class("blog.rules", "Guard"))
            """,
    },
    "protocol": """
        from typing import Protocol
        class Shape(Protocol):
            def $area(self) -> int: ...
        class Square:
            def $area(self): return 4
        def show(shape: Shape): return shape.$area()
        """,
    "named tuple": """
        from collections import namedtuple
        Point = namedtuple("Point", "$east north")
        point = Point($east=1, north=2)._replace($east=3)
        print(point.$east, "east")
        """,
    "typed dict": """
        from typing import TypedDict
        class Row(TypedDict):
            $title: str
        def show(row: Row): return row["$title"], {"title": 1, "pages": 2}
        show(Row($title="a"))
        show({"$title": "b"})
        other: Row = {"$title": "c"}
        def make() -> Row: return {"$title": "d"}
        """,
    "type variable": """
        from typing import TypeVar
        $Item = TypeVar("$Item")
        def same(value: "$Item") -> $Item: return value
        """,
    "nonlocal": """
        def counter():
            $count = 0
            def step():
                nonlocal $count
                $count += 1
            return step, [count for count in "ab"]
        """,
    "builtin read before it is replaced": """
        def wrap(function): return function
        original = open
        def $open(path): return original(path)
        $open("a")
        """,
    "getattr and monkeypatch": {
        "clock.py": "def $hour(): return 1\n",
        "test_clock.py": """
            import clock
            def test_it(monkeypatch):
                monkeypatch.setattr(clock, "$hour", int)
                monkeypatch.setattr("clock.$hour", int)
                assert getattr(clock, "$hour")() == 0, "the hour is off"
            """,
    },
    "fixture": {
        "tests/conftest.py": "import pytest\n@pytest.fixture\ndef $cart(): return []\n",
        "tests/test_cart.py": """
            import pytest
            def test_one($cart): assert not $cart
            @pytest.mark.usefixtures("$cart")
            def test_two(request): request.getfixturevalue("$cart")
            def helper(cart): return cart
            """,
    },
    "parametrize": {
        "test_sum.py": """
            import pytest
            @pytest.mark.parametrize("$given, wanted", [(1, 1)])
            def test_sum($given, wanted): assert $given == wanted
            def test_other(given=1): pass
            """,
    },
    "doctests that a backslash continues": r'''
        def $one():
            """
            >>> $one() == \
                $one()
            True
            >>> $one() == \\
            ...     $one()
            True
            """
        ''',
    "doctests": {
        "shapes.py": '''
            class $Box:
                """A Box.

                >>> $Box()
                $Box()
                """
                def __repr__(self): return f"{type(self).__name__}()"
            ''',
        "guide.rst": "Use Box::\n\n    >>> from shapes import $Box\n    >>> box = $Box()\n",
    },
    "entry point": {
        "src/tool/cli.py": "def $main(): pass\n",
        "src/tool/__init__.py": "",
        "pyproject.toml": '[project.scripts]\nmain = "tool.cli:$main"\nother = "other:main"\n',
    },
    "keywords through wrappers and dicts": """
        from functools import partial
        def fetch(url, $timeout=1): return $timeout
        def retry(url, **options):
            options.setdefault("$timeout", 5)
            return fetch(url, **options)
        def with_options(options): return fetch("a", **options)
        retry("a", $timeout=2), partial(fetch, $timeout=3), with_options({"$timeout": 4})
        print({"timeout": 0})
        """,
    "format from the variables around": """
        def greet($name):
            return "{$name} {{name}} name".format(**locals()), "%($name)s" % locals()
        """,
    "receiver: nothing else has the attribute": """
        class Crate:
            def $heft(self): return 1
        def weigh(thing): return thing.$heft()
        """,
    "receiver: its callers tell": """
        class Crate:
            def $size(self): return 1
        class Shoe:
            def size(self): return 2
        def load(thing): return thing.$size()
        def wear(thing): return thing.size()
        load(Crate()), wear(Shoe())
        """,
    "receiver: one call gets both": """
        class Crate:
            def $size(self): return 1
        class Shoe:
            def $size(self): return 2
        def measure(thing): return thing.$size()
        measure(Crate()), measure(Shoe())
        """,
    "receiver: the arguments tell": """
        class Crate:
            def $heft(self, unit): return 1
        class Shoe:
            def heft(self): return 2
        def show(one, other): return one.$heft("kg"), other.heft()
        """,
    "receiver: its other attributes tell": """
        class Crate:
            lid = 1
            def $heft(self): return 1
        class Shoe:
            lace = 1
            def heft(self): return 2
        def show(one, other): return one.lid, one.$heft(), other.lace, other.heft()
        """,
    "receiver: a subclass says what it is": """
        class Crate:
            def $heft(self): return 1
        class Shoe:
            def heft(self): return 2
        class Maker:
            def run(self): return self.kind().$heft()
        class CrateMaker(Maker):
            kind = Crate
        """,
    "receiver: narrowed": """
        class Crate:
            def $heft(self): return 1
        class Shoe:
            def heft(self): return 2
        def show(thing):
            if isinstance(thing, Crate):
                return thing.$heft()
            assert isinstance(thing, Shoe)
            return thing.heft()
        """,
    "keyword of a method on an unknown receiver": """
        class Door:
            def swing(self, $angle): return $angle
            def tilt(self, angle): return angle
        def use(thing): return thing.swing($angle=1), thing.tilt(angle=2)
        """,
    "accents before and in the name": 'print("é😀"); $größe = 1; print("é😀", $größe)\n',
    "a broken file that does not hold the word": {"main.py": "$rate = 1\n", "bad.py": "def (:\n"},
}


def with_crlf_and_tabs(text):
    return text.replace("\n", "\r\n").replace("    ", "\t").encode()


def with_bom(text):
    return text.encode("utf-8-sig")


@pytest.mark.parametrize("saved_as", [str.encode, with_crlf_and_tabs, with_bom])
@pytest.mark.parametrize("name", CASES)
def test_renames_just_what_is_marked(marked, name, saved_as):
    source = marked(CASES[name], saved_as=saved_as)
    assert source.project.apply(source.rename()).contents() == source.expected()


@pytest.mark.parametrize("name", CASES)
def test_any_mark_is_as_good_a_start_as_the_first(marked, name):
    source = marked(CASES[name])
    outcomes = [source.rename(target="{}:{}:{}".format(*each)) for each in source.places("$")]
    offered = {each.to_json()["diff"] for each in outcomes if each.proposal}
    assert len(offered) == 1
    assert {each.status for each in outcomes} <= {"proposed", "question", "refused"}


def test_keeps_a_coding_line(marked):
    text = "# coding: latin-1\n$prix = 'é'\nprint('é', $prix)\n"
    source = marked(text, saved_as=lambda each: each.encode("latin-1"))
    assert source.project.apply(source.rename()).contents() == source.expected()


def test_reads_unsaved_buffers(marked):
    source = marked({"a.py": "$rate = 1\n", "b.py": ""})
    outcome = source.rename(context=source.project.context({"b.py": "from a import rate\n"}))
    assert outcome.proposal.changes[1].after.text == "from a import fresh\n"


def test_lists_the_prose_that_it_leaves(marked):
    outcome = marked(
        {"a.py": "$rate = 1  # the rate\n", "README.md": "\n\nx\nSet rate.\n"}
    ).rename()
    assert "Prose that still mentions `rate`: a.py:1, README.md:2." in outcome.summary


@pytest.mark.parametrize(
    ("target", "line"),
    [("size", 1), ("a.py::size", 1), ("Box.size", 3), ("a.py::Box::size", 3), ("grow.size", 4)],
)
def test_targets_by_name(project, target, line):
    text = "size = 1\nclass Box:\n    def size(self): pass\ndef grow(size): pass\n"
    outcome = project.write({"a.py": text}).run("rename", target=target, newName="fresh")
    (change,) = outcome.proposal.changes
    assert [change.before.position(edit.start)[0] for edit in change.edits] == [line]


def test_asks_which_of_two_is_meant(project):
    project.write({"a.py": "def load(): pass\n", "b.py": "def load(): pass\n"})
    outcome = project.run("rename", target="load", newName="fetch")
    assert outcome.status == "question"
    assert project.run("rename", **outcome.choices[1].arguments).to_json()["files"] == ["b.py"]


def test_a_built_copy_of_the_readme_is_prose(marked):
    outcome = marked({"a.py": "$rate = 1\n", "PKG-INFO": ">>> a.rate\n1\n"}).rename()
    assert "Prose that still mentions `rate`: PKG-INFO:1." in outcome.summary


def test_a_mock_does_not_record_a_parameter_that_no_caller_names(marked):
    test = 'def test_it(run):\n    assert run.call_args[0] == ("--option", "size")\n'
    source = marked({"a.py": "def grow($size): return $size\n", "test_a.py": test})
    assert source.project.apply(source.rename()).contents() == source.expected()
