"""Queries whose fields are chosen by input, as in `order_by(request.GET["sort"])`."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from surehand.frameworks.django.queries import Queries
from surehand.frameworks.django.renaming import model_fields
from surehand.frameworks.django.subjects import VIEW, models_of
from surehand.frameworks.reading import argument
from surehand.semantic.references.keywords import methods
from surehand.semantic.references.name_flow import origins
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.written_keys import is_written_out, may_be_input
from surehand.semantic.site import Site, classes_in
from surehand.semantic.symbols import Doubt
from surehand.semantic.values import Class
from surehand.syntax.nodes import last_name
from surehand.workspace.layout import is_test_file

_METHODS = ("order_by", "values", "values_list")
_EXPRESSIONS = ("F", "Sum", "Avg", "Min", "Max", "Count")


def doubts(selection: Selection) -> Iterator[Doubt]:
    model, reason = selection.model, f"Input may name a field here, and so `{selection.word}`."
    owners = [each.owner for each in model_fields(selection)]
    family = {each for cls in owners for each in (cls, *model.subclasses(cls))}
    if not family:
        return
    for name in (*_names(selection, family), *_orderings(selection, family)):
        if may_be_input(model, name) and not _is_checked(name):
            yield Doubt.of_node(name, reason)
    for mapping in _mappings(selection, family):
        if not is_written_out(model, mapping):
            yield Doubt.of_node(mapping, reason)


def _calls(selection: Selection, *names: str) -> Iterator[Site]:
    uses = (use for name in names for use in selection.model.uses(name))
    own = (each for each in uses if not is_test_file(each.module.path))
    current = (each for each in own if not selection.index.is_history(each.module.path))
    return (use.at(use.call) for use in current if use.call)


def _names(selection: Selection, family: set[Class]) -> Iterator[Site]:
    """Yield the computed arguments that name a field of these models, or several."""
    queries = Queries(selection.model.inference)
    for names, model_of in ((_METHODS, queries.subject), (_EXPRESSIONS, queries.around)):
        for call in _calls(selection, *names):
            given = [each for each in vars(call.node)["args"] if not isinstance(each, ast.Constant)]
            if given and model_of(call) in family:
                yield from map(call.at, given)


def _orderings(selection: Selection, family: set[Class]) -> Iterator[Site]:
    """Yield the results of a list view's `get_ordering`."""
    inference = selection.model.inference
    modules = inference.search("get_ordering") or ()
    for view in (cls for each in modules for cls in classes_in(each, "get_ordering")):
        if inference.libraries.ancestor(view, VIEW) and any(
            each in family for each in models_of(inference, view)
        ):
            for method in methods(view, "get_ordering"):
                results = (each.value for each in method.scope.results if each.value)
                yield from (Site(view.module, method.scope, each) for each in results)


def _mappings(selection: Selection, family: set[Class]) -> Iterator[Site]:
    """Yield those whose keys are fields, apart from a query's own `**` arguments."""
    queries = Queries(selection.model.inference)
    for call in _calls(selection, "get_or_create", "update_or_create"):
        given = (argument(call, -1, name) for name in ("defaults", "create_defaults"))
        yield from (each for each in given if each and queries.subject(call) in family)
    for call in _calls(selection, "Q"):
        splats = (call.at(each.value) for each in vars(call.node)["keywords"] if not each.arg)
        yield from (each for each in splats if queries.around(call) in family)


def _is_checked(name: Site) -> bool:
    """Return whether it is first looked for in a list, whose strings are then in doubt."""
    tests = (e for e in ast.walk(name.surroundings.node) if isinstance(e, ast.Compare))
    looked_for = (e.left for e in tests if isinstance(e.ops[0], ast.In | ast.NotIn))
    tested = {each.id for left in looked_for for each in ast.walk(left) if type(each) is ast.Name}
    return not tested.isdisjoint(map(last_name, origins(name)))
