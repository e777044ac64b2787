"""Mappings other than a plain `dict`, splatted into a function whose parameter is renamed."""

import pytest

from refactor.refactoring import printed, run

HEAD = """\
import argparse, collections, types, typing, unittest.mock
def show(size=1, hue=2): return size, hue
parser = argparse.ArgumentParser()
"""
FOLLOWED = [
    "print(show(**collections.OrderedDict(size=3)))",
    "counts = collections.Counter(size=3)\nprint(show(**counts))",
    "class Options(dict): pass\nprint(show(**Options(size=3)))",
    "print(unittest.mock.Mock(wraps=show)(size=3))",
]
DOUBTED = [
    "parser.add_argument('size')\nshow(**vars(parser.parse_args()))",
    "parser.add_argument('-s', dest='size')\nshow(**parser.parse_args().__dict__)",
    "parser.set_defaults(size=3)\ndef main(options): show(**vars(options))",
    "bag = types.SimpleNamespace()\nbag.size = 3\nshow(**vars(bag))",
    "class Row(typing.TypedDict):\n    size: int\nshow(**Row(size=3))",
    "class Job:\n    options = {}\n    def go(self): show(**self.options)\n"
    "class Big(Job):\n    options = {'size': 3}",
]


@pytest.mark.parametrize("code", FOLLOWED)
def test_a_keyword_that_reaches_the_parameter_is_renamed(project, code):
    project.write({"main.py": f"{HEAD}{code}\n"})
    assert printed(project.apply(run(project, "rename show.size width"))) == "(3, 2)\n"


@pytest.mark.parametrize("code", DOUBTED)
def test_a_key_that_cannot_be_followed_is_a_doubt(project, code):
    outcome = run(project.write({"main.py": f"{HEAD}{code}\n"}), "rename show.size width")
    assert outcome.status == "refused"
    assert {each.source_line.rstrip("\n") for each in outcome.findings} <= set(code.splitlines())
    assert outcome.findings
