"""A setting that only a library reads: its variable is renamed, and the old name is an alias."""

from __future__ import annotations

import ast
import re

from surehand.semantic.references.selection import Selection
from surehand.semantic.symbols import Occurrence
from surehand.workspace.layout import is_test_file

# Each of these may run other code on the module's globals, which would use the old name.
_SHARES_GLOBALS = re.compile(r"\bimport\b|__name__|\b(?:exec|include|globals|locals|vars)\(")


def can_keep_name(selection: Selection) -> bool:
    """Return whether `OLD = NEW` after the last assignment would serve every reader.

    If the project's other code uses the setting, there is no one answer: a deployment that
    overrides the old name would no longer reach the uses that were renamed.
    """
    home = selection.definition.path
    own = sorted((e for e in selection.occurrences if e.path == home), key=lambda each: each.start)
    others = {each.path for each in selection.occurrences} - {home}
    if not all(map(is_test_file, others)) or not all(map(_is_plain_global, own)):
        return False
    text = selection.model.snapshot.read(home).text
    return _starts_afresh(own[0]) and not _SHARES_GLOBALS.search(text, own[0].start, own[-1].end)


def _is_plain_global(occurrence: Occurrence) -> bool:
    match occurrence.site and occurrence.site.node:
        case ast.Name(ctx=ast.Load() | ast.Store()) | ast.AugAssign():
            return occurrence.site is not None and occurrence.site.scope.kind == "module"
    return False


def _starts_afresh(first: Occurrence) -> bool:
    """Return whether the name gets a value here whatever happens, and needs no earlier one."""
    match first.site and first.site.parent:
        case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value) as statement:
            assert first.site and isinstance(first.site.node, ast.Name)
            names = (each.id for each in ast.walk(value) if isinstance(each, ast.Name))
            return statement in first.site.block.nodes and first.site.node.id not in names
    return False
