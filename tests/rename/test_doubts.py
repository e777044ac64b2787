"""The places that a rename must ask about. `?name` marks each."""

import pytest

DOUBTED = {
    "unknown receiver": """
        class Crate:
            def $heft(self): return 1
        class Shoe:
            def heft(self): return 2
        def show(thing): return thing.?heft()
        """,
    "an object of a class that no import reaches": {
        "guard.py": "class Guard:\n    def $allows(self): return False\n",
        "main.py": """
            class Form:
                def allows(self): return True
            def check(registry): return registry.make("Guard").?allows()
            """,
    },
    "a base that is chosen at run time": """
        import os
        class Guard:
            def $allows(self): return False
        class Lenient(globals()[os.environ["BASE"]]):
            def ?allows(self): return True
        Guard().$allows()
        """,
    "a class's name that helpers pass on to a lookup": """
        import sys
        class $Guard: pass
        class Strict($Guard): pass
        def pick(module, name): return getattr(module, name)
        def make(name): return pick(sys.modules[__name__], name)()
        make("?Guard")
        """,
    "a builtin has the attribute too": """
        class Shelf:
            def $append(self, item): pass
        def stock(place): place.?append(1)
        """,
    "an option of that name": """
        import argparse
        class Settings:
            $loudly = False
        argparse.ArgumentParser().add_argument("--loudly")
        def run(options): return options.?loudly
        """,
    "unknown callee": """
        def crop($width): pass
        def pad(width): pass
        STEPS = {"a": crop, 1: pad}
        def run(step): step(?width=1)
        """,
    "a lambda's keyword": "grow = lambda $step: $step\ngrow(?step=1)\n",
    "a typed dict that is not declared": """
        from typing import TypedDict
        class Row(TypedDict):
            $title: str
        def show(row): return row["?title"], {"?title": ""}
        """,
    "a name in a list for getattr": """
        class Row:
            $title = ""
        def show(row: Row): return [getattr(row, name) for name in ["?title"]]
        """,
    "a dotted path": {"app.py": "class $Hook: pass\n", "hooks.py": 'HOOKS = ["app.?Hook"]\n'},
    "a dict that may be splatted": """
        def connect($port=1): pass
        class Client:
            def __init__(self): self.options = [{"?port": 2}]
            def start(self): connect(**self.options[0])
        """,
    "a decorator's option": '@option("--?level")\ndef main($level): pass\n',
    "a fake": {
        "app.py": "class Mailer:\n    def $post(self): pass\ndef run(m: Mailer): m.$post()\n",
        "test_app.py": "from app import run\nclass Fake:\n    def ?post(self): pass\nrun(Fake())\n",
    },
    "a test of a repr": {
        "app.py": "from dataclasses import dataclass\n@dataclass\nclass $Pin: pass\n",
        "test_app.py": 'from app import $Pin\nassert repr($Pin()) == "?Pin()"\n',
    },
    "a class that hands out its name": {
        "app.py": """
            class Part:
                def kind(self): return type(self).__name__
            class $Pin(Part): pass
            """,
        "test_app.py": 'from app import $Pin\nKINDS = [($Pin(), "?Pin")]\n',
    },
    "a table of lazy imports": {
        "p/core.py": "class $Thing: pass\n",
        "p/__init__.py": """
            import importlib
            _LAZY = {"?Thing": ".core"}
            def __getattr__(name):
                return getattr(importlib.import_module(_LAZY[name], __name__), name)
            """,
        "t.py": "from p import $Thing\n",
    },
    "an enum member by its name": """
        import enum
        class Color(enum.Enum):
            $RED = 1
        Color["$RED"]; Color.$RED
        def f(x): return Color[x]
        f("?RED")
        """,
    "a test of `__name__`": {
        "a.py": "class $Box: pass\n",
        "test_a.py": """
            from a import $Box
            def test_a():
                assert type($Box()).__name__ == "?Box"
            """,
    },
    "a duck where a class is declared": """
        class A:
            def $render(self): pass
        class B:
            def ?render(self): pass
        def f(x: A): x.$render()
        f(B())
        """,
    "code for another process": {
        "a.py": "def $load(): pass\n",
        "test_a.py": """
            import subprocess,sys
            def test_a():
                subprocess.run([sys.executable,"-c","from a import ?load; ?load()"])
            """,
    },
    "code for exec": """
        def $helper(): pass
        SRC = "def f(): return ?helper()"
        exec(SRC, globals())
        """,
    "a test of Python's own message": {
        "a.py": "def f($size): pass\n",
        "test_a.py": """
            import pytest
            from a import f
            def test_a():
                with pytest.raises(TypeError, match="argument: '?size'"):
                    f()
            """,
    },
    "a test of `dir`": {
        "a.py": "def $load(): pass\n",
        "test_a.py": """
            import a
            def test_a():
                assert "?load" in dir(a)
            """,
    },
    "a path in the configuration": {
        "a.py": "class $Old(Warning): pass\n",
        "pyproject.toml": '[tool.pytest.ini_options]\nfilterwarnings=["ignore::a.?Old"]\n',
    },
    "a path in a mark": {
        "a.py": "class $Old(Warning): pass\n",
        "test_a.py": """
            import pytest
            @pytest.mark.filterwarnings("ignore::a.?Old")
            def test_a(): pass
            """,
    },
    "a key of `__dict__`": """
        class A:
            def __init__(self): self.$size=1
            def __getstate__(self):
                d = self.__dict__.copy()
                del d["?size"]
                return d
        """,
    "a key of `asdict`": """
        from dataclasses import dataclass, asdict
        @dataclass
        class A:
            $size: int
        print(asdict(A(1))["?size"])
        """,
    "a registry": """
        R={}
        def reg(f): R[f.__name__]=f; return f
        @reg
        def $load(): pass
        R["?load"]()
        """,
    "a base class behind a call": """
        def wm(m,*b): return m("X",b,{})
        class A:
            def $go(self): pass
            def run(self): self.$go()
        class B(wm(type,A)):
            def ?go(self): pass
        """,
    "a script with no suffix": {
        "a.py": "def $main(): pass\n",
        "bin/tool": """
            #!/usr/bin/env python
            from a import ?main
            ?main()
            """,
    },
    "a computed keyword": {
        "a.py": "def f($size=1): pass\ndef g(size=1): pass\n",
        "test_a.py": """
            import pytest
            from a import f
            @pytest.mark.parametrize("k",["?size"])
            def test_a(k): f(**{k:1})
            """,
    },
    "a signature": """
        import inspect
        def f($size): pass
        inspect.signature(f).parameters["?size"]
        """,
    "stored keywords": """
        class A:
            def __init__(self, $depth=1): pass
        class Maker:
            def __init__(self, **kw): self.all = [kw]
            def make(self): return A(**self.all[0])
        Maker(?depth=3).make()
        """,
}

NOT_EDITABLE = [
    'class V:\n    def $on_key(self): pass\n    def go(self, e): getattr(self, "on_" + e)()\n',
    "import ast\nclass V(ast.NodeVisitor):\n    def $visit_Odd(self, node): pass\n",
    "from not_installed import Base\nclass V(Base):\n    def $save(self): pass\n",
    "class V:\n    $__key = 1\nprint(V._V__key)\n",
    'def $_old(): pass\n$_old()\ndef get(n): return globals()[f"_{n}"] if n == "old" else None\n',
    "import json\ndef make($title): pass\nmake(**json.loads(input()))\n",
    """
    class $Add: pass
    class V:
        def visit(self, n): return getattr(self, "visit_" + type(n).__name__)(n)
        def visit_Add(self, n): pass
    """,
    """
    class $Add: pass
    class V:
        def visit(self, n): return getattr(self, f"visit_{n.__class__.__name__.lower()}")(n)
        def visit_add(self, n): pass
    """,
    """
    class V:
        def visit(self, n): return getattr(self, type(n).__name__.upper())(n)
        def $CLASSDEF(self, n): pass
    """,
    """
    import sys, shutil, contextlib
    class Sink:
        def $write(self, s): pass
    print("a", file=Sink())
    """,
    """
    class M:
        def $keys(self): return ["a"]
        def __getitem__(self,k): return 1
    dict(M())
    """,
    "def g(size): pass\ndef f($size): return g(**locals())\n",
]


@pytest.mark.parametrize(("choice", "signs"), [(0, "$?"), (1, "$")], ids=["also", "skip"])
@pytest.mark.parametrize("name", DOUBTED)
def test_lists_each_doubt_and_takes_either_answer(marked, name, choice, signs):
    source = marked(DOUBTED[name])
    outcome = source.rename()
    assert outcome.status == "refused"
    assert [(f.path, f.line, f.column) for f in outcome.findings] == list(source.places("?"))
    settled = source.project.run("rename", **outcome.choices[choice].arguments)
    assert source.project.apply(settled).contents() == source.expected(signs)


@pytest.mark.parametrize("text", NOT_EDITABLE)
def test_a_doubt_with_nothing_to_edit_can_only_be_skipped(marked, text):
    source = marked(text)
    (choice,) = source.rename().choices
    assert "Left, as you asked: main.py:" in source.rename(**choice.arguments).summary


@pytest.mark.parametrize("shown", ["*", "plot"])
def test_a_module_may_hand_out_another_than_it_shows_to_type_checkers(marked, shown):
    source = marked({
        "p/old.py": "def $plot(): pass\n$plot()\n",
        "p/new.py": "def plot(): pass\n",
        "p/__init__.py": f"""
            from typing import TYPE_CHECKING
            from . import old
            if TYPE_CHECKING:
                from .new import {shown}
            def __getattr__(name):
                return getattr(old, name)
            """,
        "main.py": "import p\np.plot()\n",
    })  # fmt: skip
    (finding,) = source.rename().findings
    assert finding.source_line.strip() == "return getattr(old, name)"


@pytest.mark.parametrize(
    "places",
    [
        {"also": ["main.py"]},
        {"skip": ["main.py:2"]},
        {"also": ["main.py:5"], "skip": ["main.py:5"]},
    ],
)
def test_a_wrong_place_is_an_error(marked, places):
    assert marked(DOUBTED["unknown receiver"]).rename(**places).status == "failed"


def test_a_test_that_quotes_its_own_line_is_a_warning_and_no_doubt(marked):
    test = """
        import traceback
        from main import $half_of

        def test_traceback():
            try:
                raise ValueError($half_of(4))
            except ValueError:
                assert "raise ValueError(half_of(4))" in traceback.format_exc()
    """
    source = marked({"main.py": "def $half_of(x):\n    return x / 2\n", "test_main.py": test})
    outcome = source.rename()
    assert "may fail until you update them: test_main.py:8." in outcome.summary
    assert source.project.apply(outcome).contents() == source.expected()
