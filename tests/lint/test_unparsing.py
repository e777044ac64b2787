"""Any tree that Surehand parses can be written out again."""

import ast

import pytest

from surehand.syntax.parsing import parse_text
from surehand.syntax.unparsing import unparse


@pytest.mark.parametrize(
    "source",
    [
        "f\"{a or '\xa0'} é\\n\"",
        "print(f\"{table['\u200d']:>{width}}\", '\u200d')",
        "f\"{'\\n'.join(rows)}\"",
        "f\"{path.replace('\\\\', '/')}\"",
    ],
)
def test_an_f_string_keeps_the_strings_in_its_fields(source):
    tree = parse_text(source)
    before = ast.dump(tree)

    assert ast.dump(parse_text(unparse(tree))) == before == ast.dump(tree)
