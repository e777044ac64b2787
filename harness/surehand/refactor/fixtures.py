"""What pytest gives to a test because of where it stands, and would not give to it elsewhere."""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from surehand.frameworks.pytest.fixtures import fixture_name
from surehand.refactor.draft import Draft
from surehand.refactor.source import Source
from surehand.syntax.nodes import last_name
from surehand.syntax.words import words_in
from surehand.workspace.layout import folders_above, is_test_file

_FOR_EVERY_TEST = re.compile(r"pytestmark|(?:setup|teardown)_(?:module|function)|\w+UpModule")


class _Given(NamedTuple):
    name: str
    source: Source
    statement: ast.stmt
    is_automatic: bool  # no test has to ask for it


def is_collected(path: str) -> bool:
    return bool(re.search(r"(?:^|/)(?:test\w*|\w+_test)\.py$", path))


def require_same_fixtures(
    draft: Draft, source: Source, moved: Sequence[ast.stmt], to: str, along: Collection[str] = ()
) -> None:
    """Doubt each fixture or mark that the moved tests would lose, or would get unasked.

    `along` are the files that move with them.
    """
    texts = " ".join(source.lines(*source.extent(each)) for each in moved)
    if not is_test_file(source.path) or not re.search(r"(?i)\b(?:def|class) test", texts):
        return
    asked = words_in(texts)
    before = {e.name: e for e in _givens(draft, source.path) if e.statement not in moved}
    after = {each.name: each for each in _givens(draft, to)}
    before = {name: each for name, each in before.items() if each.source.path not in along}
    for givens, others, verb in ((before, after, "no longer"), (after, before, "now")):
        for name, home, node, is_automatic in givens.values():
            is_same = name in others and ast.dump(others[name].statement) == ast.dump(node)
            if not is_same and (is_automatic or (givens is before and name in asked)):
                draft.doubt_at(home, node, f"`{name}` would {verb} apply to the tests that move.")


def _givens(draft: Draft, path: str) -> Iterator[_Given]:
    """Yield what serves the tests of a file, nearest last."""
    conftests = (posixpath.join(each, "conftest.py") for each in reversed(folders_above(path)))
    for source in map(draft.source, filter(draft.snapshot.exists, (*conftests, path))):
        for name, nodes in source.globals.items():
            statement = source.top(nodes[-1])
            if fixture := fixture_name(nodes[-1]):
                marks = " ".join(map(source.text, getattr(statement, "decorator_list", ())))
                yield _Given(fixture, source, statement, "autouse=True" in marks)
            elif source.path == path and _FOR_EVERY_TEST.fullmatch(name):
                yield _Given(name, source, statement, True)
        for statement in source.tree.body if source.path == path else ():
            if isinstance(statement, ast.Expr) and last_name(statement.value) == "importorskip":
                yield _Given(source.text(statement), source, statement, True)
