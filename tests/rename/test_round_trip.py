"""On programs made up of a few names that shadow each other, with Python as the judge."""

import contextlib
import io
import re
import sys
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from support import Project
from surehand.context import Context
from surehand.lint.analyzer import Analyzer
from surehand.workspace.document import Document
from surehand.workspace.settings import UserSettings
from surehand.workspace.snapshot import Snapshot

NAMES = ("ant", "bee", "cat")
# Each leaves every global a number, whichever names fill its holes. `#` makes a name unique.
PIECES = (
    "{0} = {1} + #\n",
    "def f#({0}, *, key={2}):\n    return {0} * 2 + {1} + key\nprint(f#({0}={2}))\n",
    "def f#():\n    global {0}\n    {0} += {1}\nf#()\n",
    "def f#({0}):\n    def inner():\n        nonlocal {0}\n        {0} += {1}\n"
    "    inner()\n    return {0}\nprint(f#(#))\n",
    "print([{0} + {1} for {0} in range({2} % 3 + 1)])\n",
    "print((lambda {0}, other={1}: {0} - other + {2})(#))\n",
    "print(f'é {0} {{{1}}} {{{0}:>{{{2} % 5 + 1}}}}')  # {0}\n",
    "class C#:\n    {0} = {1} + #\n    def get(self):\n        return self.{0} + {2}\n"
    "class D#(C#):\n    {1} = 7\nprint(D#().get(), getattr(C#, '{0}'))\n",
    "def f#(pair):\n    match pair:\n        case [{0}, _]:\n            return {0} + {1}\n"
    "print(f#([#, 0]))\n",
    "def f#():\n    if ({0} := #) >= 0:\n        return {0}, {1}\nprint(f#())\n",
)
ANALYZER = Analyzer(sys.executable)


@st.composite
def programs(draw):
    text = "ant = 1\nbee = 20\ncat = 300\n"
    for number, piece in enumerate(draw(st.lists(st.sampled_from(PIECES), min_size=2, max_size=6))):
        names = [draw(st.sampled_from(NAMES)) for _ in range(3)]
        text += re.sub(r"(?<!  )#", str(number), piece).format(*names)
    return (text + "print(ant, bee, cat)\n").replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


def printed(text):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(text, {})
    return output.getvalue()


def renamed(text, offset, new):
    """The new text and the new offset, or None if the rename is refused."""
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder)).write({"main.py": text.encode()})
        context = Context(Snapshot(project.root), UserSettings(), ANALYZER)
        target = "main.py:{}:{}".format(*Document("", text).position(offset))
        outcome = project.run("rename", context, target=target, newName=new)
    assert outcome.status in ("proposed", "refused"), outcome.summary
    if not outcome.proposal:
        return None
    (change,) = outcome.proposal.changes
    earlier = sum(edit.start < offset for edit in change.edits)
    return change.after.text, offset + earlier * (len(new) - len("ant"))


def code_names(text):
    """Not the one in a comment, nor the one in an f-string's text."""
    return list(re.finditer(r"(?<!# )(?<!é )\b(?:ant|bee|cat)\b", text))


@settings(max_examples=150)
@given(programs(), st.data())
def test_there_and_back_restores_every_byte_and_prints_the_same(text, data):
    old = data.draw(st.sampled_from(code_names(text)))
    there, offset = renamed(text, old.start(), "fresh_name")
    assert there != text
    assert printed(there) == printed(text)
    back = renamed(there, offset, old[0])
    assert back and back[0] == text


@settings(max_examples=150)
@given(programs(), st.data())
def test_a_name_in_use_is_refused_or_harmless(text, data):
    old = data.draw(st.sampled_from(code_names(text)))
    if result := renamed(text, old.start(), data.draw(st.sampled_from([*NAMES, "print"]))):
        assert printed(result[0]) == printed(text)
