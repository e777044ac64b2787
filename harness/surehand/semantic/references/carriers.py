"""The expressions that may hold a function on its way to a library, after it has lost its name."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from surehand.semantic.model import SemanticModel
from surehand.semantic.signatures import bind_arguments
from surehand.semantic.site import Site, reads
from surehand.semantic.values import Function
from surehand.syntax.nodes import FunctionNode, parameters_of

_MOST_STEPS = 3
_CONTAINERS = (ast.List, ast.Tuple, ast.Set, ast.Dict, ast.IfExp)


def carriers(model: SemanticModel, value: Site, steps: int = _MOST_STEPS) -> Iterator[Site]:
    """Follow a value through variables, loops, results and the project's own parameters."""
    for each in _next(model, value) if steps else ():
        yield each
        yield from carriers(model, each, steps - 1)


def in_decorators(model: SemanticModel, function: Function) -> Iterator[Site]:
    """Yield the expressions that hold a function inside the project's own decorators on it."""
    for node in function.node.decorator_list:
        site = Site(function.module, function.scope.outer or function.scope, node)
        for decorator in _own_functions(model, site):
            for first in parameters_of(decorator.node.args)[bool(decorator.receiver) :][:1]:
                for read in reads(Site(decorator.module, decorator.scope, first), first.arg):
                    yield from (read, *carriers(model, read, _MOST_STEPS - 1))


def _next(model: SemanticModel, value: Site) -> Iterator[Site]:
    child, parent = next(
        (pair for pair in value.ancestry() if not isinstance(pair[1], _CONTAINERS)), (None, None)
    )
    match parent:
        case ast.Assign([target]) | ast.For(target) if child is not target:
            names = (each.id for each in ast.walk(target) if isinstance(each, ast.Name))
            is_bound = not isinstance(target, ast.Attribute | ast.Subscript)
            for name in names if is_bound else ():
                yield from reads(value, name, with_calls=True)
        case ast.Return() if isinstance(value.scope.node, FunctionNode):
            for use in (each for each in model.uses(value.scope.node.name) if each.call):
                if any(each.scope is value.scope for each in _own_functions(model, use)):
                    yield use.at(use.call or use.node)
        case _ if child and (call := value.at(child).argument_of):
            for callee in _own_functions(model, value.at(call.func)):
                given = bind_arguments(call, callee)
                for name in (each for each in given if given[each] is child):
                    yield from reads(
                        Site(callee.module, callee.scope, callee.node), name, with_calls=True
                    )


def _own_functions(model: SemanticModel, site: Site) -> list[Function]:
    values = model.type_of(site)
    return [each for each in values if isinstance(each, Function) and not each.module.is_library]
