"""What the project's own calls pass for an unannotated parameter."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import TYPE_CHECKING

from surehand.semantic.scopes import Binding
from surehand.semantic.signatures import bind_arguments
from surehand.semantic.site import Site
from surehand.semantic.values import (
    UNKNOWN,
    Class,
    Function,
    Instance,
    Value,
    Values,
    union,
)
from surehand.syntax.nodes import FunctionNode, decorator_names, dotted, last_name, parameters_of
from surehand.workspace.layout import module_name

if TYPE_CHECKING:
    from surehand.semantic.model import SemanticModel

_MOST_FILES = 12  # a name that is in more has too many callers to be worth reading
_HARMLESS = {"staticmethod", "classmethod", "contextmanager", "lru_cache", "cache"}


def called_as(function: Function) -> str:
    """The name that its callers write."""
    owner = function.scope.owner
    is_constructor = owner and function.node.name in ("__init__", "__new__")
    return Class(function.module, owner).name if owner and is_constructor else function.node.name


def is_passed_around(site: Site) -> bool:
    """Whether a function or a class is used as a value here, to be called by who knows whom."""
    if site.call or not isinstance(getattr(site.node, "ctx", None), ast.Load):
        return False
    for child, parent in site.ancestry():
        if child in (getattr(parent, "annotation", None), getattr(parent, "returns", None)):
            return False
        if not isinstance(parent, ast.Tuple | ast.Subscript | ast.BinOp):
            is_test = last_name(parent) in ("isinstance", "issubclass", "super", "raises", "cast")
            is_inert = ast.ClassDef | ast.Attribute | ast.Compare | ast.ExceptHandler
            return not isinstance(parent, is_inert) and not is_test
    return False  # a quoted annotation has no parents


class Callers:
    def __init__(self, model: SemanticModel) -> None:
        self._model = model
        self._inference = model.inference

    def passed(self, function: Function, parameter: Binding) -> Values:
        name = called_as(function)
        is_plain = _HARMLESS.issuperset(decorator_names(function.node)) and not name.endswith("__")
        if not is_plain or len(self._model.texts.sources_holding(name)) > _MOST_FILES:
            return UNKNOWN
        sites = self.arguments(function, parameter.name)
        given = list(map(self._type_of, sites))
        is_called = bool(given) or any(use.call for use in self._model.uses(name))
        if parameter.value and is_called and function.scope.parent:
            given.append(
                self._inference.infer(function.module, function.scope.parent, parameter.value)
            )
        values = union(given) or UNKNOWN
        # An override is also called where only its base class is known, as is an inherited maker.
        return union([values, UNKNOWN]) if function.scope.owner else values

    def _type_of(self, argument: Site | None) -> Values:
        """Unlike `Inference.at`, this gives nothing for `None`, which is no unknown type."""
        if not argument or not isinstance(argument.node, ast.expr):
            return UNKNOWN
        return self._inference.infer(argument.module, argument.scope, argument.node)

    def arguments(self, function: Function, parameter: str) -> Iterator[Site | None]:
        """Yield what each call passes. None stands for an argument that cannot be seen."""
        for site in self._model.uses(called_as(function)):
            call = site.call
            if not call and not is_passed_around(site):
                continue
            for callee in self._inference.at(site):
                functions = self._functions(callee, function.node.name)
                reached = next((each for each in functions if each.scope is function.scope), None)
                if reached and call:
                    yield from _argument(site, call, reached, parameter)
                elif reached or callee is None:
                    yield None

    def is_module_passed(self, path: str) -> bool:
        """Return whether a module is used as a value, so that any variable may hold it."""
        name = module_name(self._model.snapshot, path).rpartition(".")[2]
        return name.isidentifier() and any(
            is_passed_around(site)
            and not last_name(site.parent).endswith(("attr", "object", "patch", "dir", "reload"))
            and any(getattr(each, "path", "") == path for each in self._inference.at(site))
            for site in self._model.uses(name)
        )

    def _functions(self, callee: Value, constructor: str) -> list[Function]:
        values = (
            self._inference.attribute(Instance(callee), constructor)
            if isinstance(callee, Class)
            else (callee,)
        )
        return [each for each in values if isinstance(each, Function)]

    def expected(self, site: Site) -> Values:
        """The types that are declared for where this value goes, perhaps through a variable."""
        parent, sites = site.parent, [site]
        if isinstance(parent, ast.List | ast.Tuple | ast.Set):
            containers = self.expected(site.at(parent))
            return union(self._inference.step(each, "each") for each in containers if each)
        if isinstance(parent, ast.AnnAssign):
            return self._inference.annotations.read(site.module, site.scope, parent.annotation)
        if isinstance(parent, ast.Return) and isinstance(site.scope.node, FunctionNode):
            return self._inference.annotations.read(
                site.module, site.scope, site.scope.node.returns
            )
        if isinstance(parent, ast.Assign):
            name = dotted(parent.targets[0])
            uses = (use for use in site.block.names if use.scope is site.scope)
            sites = [site.at(use.node) for use in uses if dotted(use.node) == name]
        return union(values for each in sites for values in self._declared_for(each))

    def _declared_for(self, site: Site) -> Iterator[Values]:
        if not (call := site.argument_of):
            return
        for callee in self._inference.at(site.at(call.func)):
            for each in self._functions(callee, "__init__"):
                if each.scope.parent:
                    matched = bind_arguments(call, each)
                    for parameter in parameters_of(each.node.args):
                        if matched.get(parameter.arg) is site.node:
                            scope = each.scope.parent
                            yield self._inference.annotations.read(
                                each.module, scope, parameter.annotation
                            )


def _argument(site: Site, call: ast.Call, function: Function, name: str) -> list[Site | None]:
    if given := bind_arguments(call, function).get(name):
        return [site.at(given)]
    has_stars = any(isinstance(each, ast.Starred) for each in call.args)
    return [None] * (has_stars or any(each.arg is None for each in call.keywords))
