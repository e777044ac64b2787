"""Old migrations that run today's code, and so fail on a new database once a table has changed."""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Iterator

from surehand.frameworks.django.migrations import is_migration
from surehand.semantic.references.selection import Selection
from surehand.semantic.symbols import Doubt
from surehand.semantic.values import Class
from surehand.syntax.nodes import FunctionNode
from surehand.workspace.document import is_python

_LOADS_FIXTURES = r"\b(?:loaddata|deserialize)\b"
_EARLY = "A new database runs this before the new migration"


def doubts(selection: Selection, model: Class) -> Iterator[Doubt]:
    """Yield where an old migration uses the model itself, and not the copy that `apps` gives."""
    texts, name = selection.model.texts, model.name
    called = rf"models\.{name}(?:\.objects|\()"
    pattern = rf"import (?:\([^)]*|.*)\b{name}\b|{called}"
    label = re.compile(rf"""(?i)\bmodel\W+\w+\.{name}\b""")
    data = (p for each in (name, name.lower()) for p in texts.containing(f".{each}"))
    fixtures = [p for p in data if not is_python(p) and label.search(texts.files[p].content)]
    for path, each in texts.sources.items():
        if is_migration(path, each.content) and "RunPython" in each.content:
            loading = f"|{_LOADS_FIXTURES}" * _may_load(each.content, fixtures)
            is_harmless = selection.word != name and _reads_only_constants(each.content, name)
            if match := re.search((called if is_harmless else pattern) + loading, each.content):
                yield Doubt(path, *match.span(), f"{_EARLY}, but with today's `{name}`.")


def _reads_only_constants(migration: str, name: str) -> bool:
    """`Order.PAID` and `Order.Status.PAID` touch no table."""
    code = re.sub(r"(?m)^\s*from \S+ import (?:\([^)]*\)|[^;\n]*)", "", migration)
    is_aliased = re.search(rf"\b{name} as\b", migration)
    return not is_aliased and not re.search(rf"""(?<!['"])\b{name}\b(?!['"]|\.[A-Z])""", code)


def _may_load(migration: str, fixtures: list[str]) -> bool:
    """Return False if a migration names its fixtures' files, and none of them is among these."""
    named = set(re.findall(r"""['"/](\w[\w.-]*\.(?:json|ya?ml|xml))['"]""", migration))
    return any(not named or posixpath.basename(each) in named for each in fixtures)


def edited_helpers(selection: Selection) -> Iterator[Doubt]:
    """Yield the occurrences in a function that is written for `RunPython`."""
    for each in selection.occurrences:
        node = each.site.scope.node if each.site else None
        if isinstance(node, FunctionNode) and _is_for_migration(node):
            if not selection.index.is_history(each.path):
                yield Doubt.at(each, f"{_EARLY}, so it needs the old name.")


def _is_for_migration(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    names = [each.arg for each in function.args.args]
    return names[:1] == ["apps"] or "schema_editor" in names
