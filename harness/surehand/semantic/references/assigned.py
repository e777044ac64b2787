"""The expressions that a variable, a parameter or an attribute is given."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator

from surehand.semantic.model import SemanticModel
from surehand.semantic.namespaces import Found
from surehand.semantic.site import Site
from surehand.semantic.values import Function, class_of
from surehand.syntax.nodes import FunctionNode, last_name


def assigned(
    model: SemanticModel,
    variable: Site,
    *,
    with_loops: bool = False,
    arguments: Callable[[Function, str], Iterable[Site | None]] | None = None,
) -> Iterator[Site | None]:
    """Yield each value. None stands for one that cannot be seen.

    A `**kwargs` has none, since it holds its callers' keywords. Any other parameter has what
    `arguments` finds, or else what the project's calls pass. With `with_loops`, a loop's variable
    has what the loop goes over.
    """
    for found in _definitions(model, variable):
        if not found or found.module.is_library:
            yield None
            continue
        for each in found.bindings:
            function = each.scope.node
            if each.kind != "parameter":
                is_seen = with_loops or not each.steps
                yield Site(found.module, each.scope, each.value) if each.value and is_seen else None
            elif not isinstance(function, FunctionNode):
                yield None  # No name leads to the callers of a lambda.
            elif each.node is not function.args.kwarg:
                find = arguments or model.callers.arguments
                yield from list(find(Function(found.module, each.scope), each.name)) or [None]


def _definitions(model: SemanticModel, variable: Site) -> list[Found | None]:
    inference, name = model.inference, last_name(variable.node)
    match variable.node:
        case ast.Name():
            return [inference.namespaces.lookup(variable.module, variable.scope, name)]
        case ast.Attribute(owner):
            classes = map(class_of, model.type_of(variable.at(owner)))
            return [inference.hierarchy.member(each, name) if each else None for each in classes]
    return [None]
