"""pandas, whose tables answer to the name of any column as well as to their own attributes."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rapidfuzz.distance import OSA

from surehand.semantic.framework import Consequence, Framework, Mention
from surehand.semantic.inference import Inference
from surehand.semantic.libraries import is_named
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.spans import name_span
from surehand.semantic.symbols import Doubt
from surehand.semantic.values import UNKNOWN, Class, Function, Instance, Values, instances, union
from surehand.syntax.nodes import last_name
from surehand.syntax.words import count_of

_NAME_COLUMNS = ("agg", "aggregate", "transform", "pivot_table")  # when given a list of functions
_TABLES = ("pandas.NDFrame", "pandas.GroupBy")
# Any other word that is read and not called is more likely a column than a slip.
_PROPERTIES = ("columns", "dtypes", "values", "index", "shape", "empty", "iloc")


class Pandas(Framework):
    def call(
        self, inference: Inference, callee: Function | Class, at: Site | None
    ) -> Values | None:
        """Indexing has no annotation. It gives a column, a table or, from a column, anything."""
        table = callee.receiver if isinstance(callee, Function) else None
        if callee.node.name != "__getitem__" or not isinstance(table, Instance):
            return None
        if not is_named(table.of, "pandas.DataFrame"):
            return UNKNOWN
        return union([instances(inference.attribute(table.of.module, "Series")), (table,)])

    def mentions(self, inference: Inference, top: Site) -> Iterator[Mention]:
        """Yield the near misses only, since other packages add methods to these classes."""
        called = {vars(use.node)["func"] for use in top.block.calls}
        for use in () if inference.heuristics else top.block.attributes:  # They rename nothing.
            node = use.node
            if not isinstance(node, ast.Attribute) or not isinstance(node.ctx, ast.Load):
                continue
            values = inference.infer(top.module, use.scope, node.value)
            owners = [each for each in values if isinstance(each, Instance)]
            tables = tuple(each for each in owners if inference.libraries.ancestor(each, *_TABLES))
            if not tables or any(inference.hierarchy.member(o.of, node.attr) for o in owners):
                continue
            if node in called:
                names = {n for each in tables for n in inference.hierarchy.member_names(each.of)}
                near = [name for name in names if OSA.distance(name, node.attr) == 1]
            else:
                near = [name for name in _PROPERTIES if _is_slip(node.attr, name)]
            if near and count_of(top.module.document.text, node.attr) == 1:
                span = name_span(top.block, node, node.attr)
                yield Mention(Site(top.module, use.scope, node), span, node.attr, tables, (), near)

    def consequences(self, selection: Selection, new: str) -> Iterator[Consequence]:
        for each in selection.occurrences if selection.functions else ():
            if (site := each.site) and isinstance(site.parent, ast.List):
                calls = (p for _, p in site.ancestry() if isinstance(p, ast.Call))
                if last_name(next(calls, None)) in _NAME_COLUMNS:
                    yield Doubt.at(each, "pandas names a column of the result after this function.")


def _is_slip(word: str, name: str) -> bool:
    """`colums` and `shpae` are slips, but `column` and `share` are words."""
    is_shortened = len(word) < len(name) > 5 and not name.startswith(word)
    return OSA.distance(word, name) == 1 and (is_shortened or sorted(word) == sorted(name))


FRAMEWORK = Pandas()
