"""An analyzer that has followed a run of edits must say what a new one says."""

import random
import re
import sys
from itertools import islice

import pytest

from support import Project
from surehand.lint.analyzer import Analyzer
from surehand.workspace.snapshot import Snapshot

FILES = {
    "stock.py": """\
class Item:
    def __init__(self, name, size):
        self.name = name
        self.size = size

    def label(self, short):
        return self.name


def fetch(name) -> Item:
    return Item(name, size=name)
""",
    "cart.py": """\
from stock import Item, fetch


class Cart:
    def __init__(self, first: Item):
        self.first = first

    def show(self, short):
        return self.first.label(short=short)

    def add(self, name):
        self.last = fetch(name)
        return self.last.size


def fill(name):
    global shared
    shared = Cart(fetch(name))
    return shared.add(name=name)


def total(cart: Cart):
    return cart.last, cart.first.name, shared.show(cart), fill(cart)
""",
}
WORDS = sorted(set(re.findall(r"\w+", "".join(FILES.values()))) - {"def", "class", "return"})


def edited(text, rng):
    lines = text.splitlines(keepends=True)
    at = rng.randrange(len(lines))
    word = rng.choice(list(re.finditer(r"\w+", text)))
    head, tail = text[: word.start()], text[word.end() :]
    return rng.choice(
        [
            head + word[0] + "x" + tail,
            head + rng.choice(WORDS) + tail,
            head + rng.choice(WORDS) + tail,
            head + word[0] + rng.choice("(:'\n") + tail,
            "".join(lines[:at] + lines[at + 1 :]),
            "".join([*lines[:at], rng.choice(lines), *lines[at:]]),
        ]
    )


@pytest.mark.parametrize("seed", range(4))
def test_findings_after_random_edits_equal_fresh_ones(project, analyzer, seed):
    rng, kept, buffers = random.Random(seed), Analyzer(sys.executable), dict(FILES)
    project.write(FILES)
    seen = set()
    for step in range(60):
        path = rng.choice(list(FILES))
        buffers[path] = FILES[path] if rng.random() < 0.3 else edited(buffers[path], rng)
        snapshot = project.context(dict(buffers)).snapshot
        # Nothing is known of a new folder, but the standard library's stubs stay parsed.
        copies = {name: text.encode() for name, text in buffers.items()}
        fresh = Snapshot(Project(project.root.with_name(f"step{step}")).write(copies).root)
        for each in FILES:
            expected = analyzer.findings(fresh, each)
            assert set(kept.findings(snapshot, each, hurried=True)) <= set(expected), buffers
            if step % 3 == 1:
                list(islice(kept.catch_up(snapshot, each), rng.randrange(6)))
            if step % 3:
                assert kept.findings(snapshot, each) == expected, buffers
            seen |= {finding.code for finding in expected}
    assert {"undefined-name", "undefined-attribute", "syntax-error"} <= seen


@pytest.mark.parametrize(
    ("path", "old", "new", "message"),
    [
        ("cart.py", "def fill(name)", "def fill(name, more)", "`fill` is called without `more`."),
        ("cart.py", "self.first = first", "self.only = first", "`Cart` has no attribute `first`."),
        ("stock.py", "(self, short)", "(self, brief)", "`label` has no parameter named `short`."),
    ],
)
def test_an_edit_reaches_the_code_that_depends_on_it(project, path, old, new, message):
    analyzer = Analyzer(sys.executable)
    assert analyzer.findings(project.write(FILES).context().snapshot, "cart.py") == []

    after = project.context({path: FILES[path].replace(old, new)}).snapshot

    assert message in [each.message for each in analyzer.findings(after, "cart.py")]


def test_a_hurried_answer_has_the_nearest_users_of_a_name_and_the_rest_follow(project):
    text = "def take(): ...\n" + "".join(f"def use{n}(): take()\n" for n in range(30))
    analyzer = Analyzer(sys.executable)
    assert analyzer.findings(project.context({"a.py": text}).snapshot, "a.py") == []
    after = project.context({"a.py": text.replace("def take", "def took")}).snapshot

    assert 0 < len(analyzer.findings(after, "a.py", hurried=True)) < 30
    list(analyzer.catch_up(after, "a.py"))
    assert len(analyzer.findings(after, "a.py", hurried=True)) == 30


DOCUMENTED = "".join(
    [
        '"""It\'s a module."""\n\nimport os\n\n\n',
        'def first(a):\n    """One line."""\n    b = a\n    return b\n\n\n',
        "def bare(a):\n    return os.sep + a\n\n\nclass Long:\n",
        *(
            f'    def m{n}(self):\n        """\n        Don\'t do {n}:\n        """\n'
            "        return first(self)\n\n"
            for n in range(7)
        ),
        '\nTEXT = """\nplain words here\n"""\nprint(Long, bare, TEXT, missing)\n',
    ]
)


@pytest.mark.parametrize("typed", ['"""', '"""Say it.', 'x = f"""a', "'''", '"a', 'print("""'])
def test_an_unclosed_string_gets_one_error_on_its_own_line(project, analyzer, typed):
    lines, kept = DOCUMENTED.splitlines(keepends=True), Analyzer(sys.executable)
    starts = [n for n, line in enumerate(lines) if re.match(r" *(return|def|class|TEXT)", line)]
    for at in starts:
        margin = re.match(" *", lines[at])[0]
        text = "".join([*lines[:at], f"{margin}{typed}\n", *lines[at:]])
        kept.findings(project.context({"a.py": DOCUMENTED}).snapshot, "a.py")
        for each, path in ((kept, "a.py"), (analyzer, f"new{at}_{len(typed)}{ord(typed[0])}.py")):
            found = each.findings(project.context({path: text}).snapshot, path)
            errors = [(f.line, f.code) for f in found if "`missing`" not in f.message]
            assert errors == [(at + 1, "syntax-error")], (path, text)


def test_quotes_that_a_later_comment_closes_are_no_error(project):
    text, analyzer = 'a = 1\nb = 2\nc = 3\n# """\nd = 4\n', Analyzer(sys.executable)
    for each in (text, text.replace("b = 2", '"""')):
        assert analyzer.findings(project.context({"a.py": each}).snapshot, "a.py") == []
