"""Classes that a project loads by name, as in `Order = get_model("shop", "Order")`."""

from __future__ import annotations

import ast
import re
from typing import TYPE_CHECKING

from surehand.semantic.module import Module
from surehand.semantic.values import Class, Function, Values
from surehand.syntax.nodes import dotted, last_name, strings_in
from surehand.syntax.words import WORD
from surehand.workspace.layout import is_test_file

if TYPE_CHECKING:
    from surehand.semantic.model import SemanticModel

LOADER = re.compile(r"(?:get|load|import|resolve)_(?:\w+_)?(?:class|model|object|string|name)")


def is_loader(call: ast.Call) -> bool:
    is_named = LOADER.fullmatch(last_name(call)) is not None
    return is_named and all(isinstance(each, ast.Constant) for each in call.args)


def loaded_by(model: SemanticModel, module: Module, call: ast.Call) -> tuple[Class, ...]:
    """Return the class that a loader's last string names, if the project has just one."""
    words = _words_in(call) if is_loader(call) else []
    return loaded_as(model, module, call, words[-1]) if words else ()


def loaded_as(model: SemanticModel, module: Module, call: ast.Call, name: str) -> tuple[Class, ...]:
    """Return the class of this name, if the call's strings spell it and a part of its path."""
    words = _words_in(call)
    folders = {each for each in words if each.islower()} - {name}
    # A migration gets each model as it once was.
    is_current = not module.is_library and "/migrations/" not in f"/{module.path}"
    if not (name in words and folders and is_current):
        return ()
    found = [
        Class(home, binding.inner)
        for home in model.inference.search(name, f"class {name}") or ()
        if folders <= set(WORD.findall(home.path))
        for binding in home.globals.get(name, ())
        if binding.kind == "class" and binding.inner
    ]
    found = [each for each in found if not is_test_file(each.module.path)] or found
    return () if found[1:] else tuple(found)


def loaded_for(model: SemanticModel, callees: Values) -> Values:
    """Return the subclass that a class method loads by its class's name.

    A reusable app does so in `AbstractPlan.get_concrete_model()`, since a site may swap the model.
    """
    match callees:
        case [Function(_, scope, Class() as cls)] if scope.block.expand() and scope.results:
            if all(_loads_by_own_name(each.value) for each in scope.results):
                below = [e for e in model.subclasses(cls.itself) if not is_test_file(e.module.path)]
                found = below[0] if len(below) == 1 else cls
                return (Class(found.module, found.scope, exact=False),)
    return ()


def _loads_by_own_name(result: ast.expr | None) -> bool:
    if not isinstance(result, ast.Call) or not LOADER.fullmatch(last_name(result)):
        return False
    return "cls.__name__" in map(dotted, ast.walk(result))


def _words_in(call: ast.Call) -> list[str]:
    strings = (string for each in call.args for string in strings_in(each))
    return [word for each in strings for word in WORD.findall(str(each.value))]
