"""Evidence about output that shows the name, as a doctest or a test expects it."""

from __future__ import annotations

import ast
import re
from functools import cached_property

from surehand.semantic.hierarchy import is_record
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.symbols import Decision, Occurrence
from surehand.syntax.nodes import last_name, string_value
from surehand.workspace.layout import is_test_file

_EXPECTING = ("assert", "raises", "warns", "deprecated_call", "fnmatch_lines")
_QUOTED = 12  # characters before the name: enough that a match is no accident


class Printed:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._index, self._model, self._word = selection.index, selection.model, selection.word

    def decide(self, occurrence: Occurrence) -> Decision:
        if occurrence.role == "output":
            return self._is_shown(occurrence)
        site = occurrence.site
        if not site or not is_test_file(occurrence.path) or _is_message(site):
            return False
        is_told = _is_expected(site) and self._is_told_by_python(site)
        if self._is_shown(occurrence) or (is_told and not quotes_code(self._selection, occurrence)):
            return f"This test may expect `{self._word}` in what the program prints."
        return False

    def _is_told_by_python(self, site: Site) -> bool:
        """No string of the program spells the name, so it can only come from the definition."""
        selection, word, text = self._selection, self._word, string_value(site.node) or ""
        if (
            selection.is_local
            or self._is_spelled
            or any(o.defines for o in selection.others if o.path == site.module.path)
        ):
            return False
        is_distinct = "_" in word or (bool(selection.classes) and text != word)
        is_quoted = re.search(rf"""(['"]){word}\1|\b{word}\\?\(""", text)
        return bool(is_distinct or is_quoted)

    @cached_property
    def _is_spelled(self) -> bool:
        return any(
            each.site and not (is_test_file(each.path) and _is_expected(each.site))
            for each in self._selection.others
            if each.role in ("text", "key")
        )

    def _is_shown(self, occurrence: Occurrence) -> bool:
        """Whether this is the name as a `repr` or a traceback gives it."""
        text, selection = self._model.snapshot.read(occurrence.path).text, self._selection
        before, after = text[: occurrence.start][-2:], text[occurrence.end : occurrence.end + 2]
        if selection.classes:
            is_exception = any(
                self._model.inference.hierarchy.mro(each).has("BaseException")
                for each in selection.classes
            )
            if is_exception and after[:1] in (":", "\r", "\n"):
                return True
            is_repr = after[:1] == "(" or before.endswith("<") or after == "'>"
            return is_repr and not self._is_hard_coded and self._knows(occurrence)
        is_field = after[:1] == "=" and before.endswith(("(", ", "))
        shown = (c for c in selection.owners if is_record(c) and "__repr__" not in c.scope.bindings)
        line = text[text.rfind("\n", 0, occurrence.start) + 1 : occurrence.start]
        return is_field and any(f"{each.name}(" in line for each in shown)

    def _knows(self, occurrence: Occurrence) -> bool:
        """Whether no other class of that name is nearer."""
        rivals = (each for each in self._selection.others if each.defines)
        return not any(each.path == occurrence.path and each.role == "name" for each in rivals)

    @cached_property
    def _is_hard_coded(self) -> bool:
        """Whether the class writes its own name out, so that what it prints will not change."""
        return any(
            each.site.scope.owner
            and each.site.scope.class_name == self._word
            and getattr(each.site.scope.node, "name", "") in ("__repr__", "__str__")
            for each in self._selection.others
            if each.role == "text" and each.site
        )


def quotes_code(selection: Selection, string: Occurrence) -> bool:
    """Whether a test's string repeats a line of its own file, as a traceback shows it.

    Such a test is about layout, carets included, so no answer to a doubt would keep it passing.
    """
    text = selection.model.snapshot.read(string.path).text
    quoted = text[max(0, string.start - _QUOTED) : string.end + 1]
    return is_test_file(string.path) and any(
        each.path == string.path and text.endswith(quoted, 0, each.end + 1)
        for each in selection.occurrences
    )


def _is_message(site: Site) -> bool:
    return any(
        isinstance(parent, ast.Assert) and child is parent.msg for child, parent in site.ancestry()
    )


def _is_expected(site: Site) -> bool:
    """Whether a test compares something with the string, as opposed to putting it in."""
    for _, parent in site.ancestry():
        if isinstance(parent, ast.Call):
            return last_name(parent).startswith(_EXPECTING)
        if isinstance(parent, ast.Compare | ast.Subscript):
            return isinstance(parent, ast.Compare)
    return False
