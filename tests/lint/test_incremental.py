"""An analyzer that has followed a run of edits must say what a new one says."""

import random
import re
import sys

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
