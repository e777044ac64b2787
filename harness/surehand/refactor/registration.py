"""Definitions that are in use without being named, because running them registers them."""

from __future__ import annotations

import ast
import posixpath
import re

from surehand.refactor.draft import Draft
from surehand.refactor.dynamic_imports import loader_calls
from surehand.refactor.effects import unknown_decorators
from surehand.refactor.locations import location_of
from surehand.refactor.source import DefinitionNode, Source
from surehand.semantic.references.conventions import (
    is_conventional,
    is_listed,
    is_taken_by_loader,
    loading_library,
)
from surehand.semantic.site import classes_in
from surehand.semantic.values import Class, Function
from surehand.syntax.nodes import FunctionNode, dotted, last_name, own_nodes
from surehand.syntax.unparsing import unparse
from surehand.workspace.layout import is_test_file, module_name

_READ_CONSTANTS = ("from_object", "from_pyfile", "config_from_object")
_MAKES_MODELS = re.compile(r"(?:Base|metaclass|^Model|^SQLModel)$")
_LOADERS = ("import_module", "__import__", "spec_from_file_location", "iter_modules")


def opaque_decorators(draft: Draft, source: Source, node: DefinitionNode) -> list[ast.expr]:
    """Return the decorators that may do more than wrap the definition and forward its arguments."""

    def only_forwards(value: object) -> bool:
        text = unparse(value.node) if isinstance(value, Function) else ""
        spreads = len(re.findall(r"\*args(?:: [\w.]+)?, \*\*kwargs", text))
        keeps = re.search(r"\] = |\.(?:append|add|register|setdefault|connect)\(", text)
        return len(re.findall(r"\b(?:args|kwargs)\b", text)) == 2 * spreads >= 4 and not keeps

    return [
        each
        for each in unknown_decorators(node)
        if not all(map(only_forwards, draft.type_of(source, getattr(each, "func", each)) or [None]))
    ]


def _only_wraps(decorator: object) -> bool:
    """Tell whether a decorator builds a wrapper, and neither stores nor hands over anything."""
    if not isinstance(decorator, Function) or decorator.scope.owner:
        return False
    nodes, wraps = list[ast.AST](decorator.node.body), False
    for node in nodes:
        decorators = list(map(last_name, getattr(node, "decorator_list", ())))
        is_stored = isinstance(getattr(node, "ctx", None), ast.Store)
        is_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
        is_method = isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
        if decorators == ["wraps"]:
            wraps = True  # the wrapper's body runs later
        elif decorators or is_call or is_method or (is_stored and not isinstance(node, ast.Name)):
            return False
        else:
            nodes += ast.iter_child_nodes(node)
    return wraps


def is_registered(draft: Draft, source: Source, node: ast.AST, *, to_call: bool = False) -> bool:
    """Tell whether a decorator, a base class or a metaclass may take note of a definition.

    With `to_call`, a library's base counts only if it is a model's, whose rows the library makes.
    """
    for each in opaque_decorators(draft, source, node) if isinstance(node, DefinitionNode) else ():
        if not all(map(_only_wraps, draft.type_of(source, getattr(each, "func", each)) or [None])):
            return True
    if isinstance(node, ast.Name):  # A table joins its metadata, where strings find it.
        made = getattr(source.parent(node), "value", None)
        return last_name(made) in ("Table", "Index") and "Column" in source.document.text
    if not isinstance(node, ast.ClassDef) or not (node.bases or node.keywords):
        return False
    model = draft.model
    classes = (
        c for c in classes_in(model.resolver.module(source.path), node.name) if c.name == node.name
    )
    for base in (each for cls in classes for each in model.ancestors(cls)):
        # Such as what `declarative_base()` returns, or a base from a library that is not there.
        bases = model.bases(base)
        odd = (b for b in bases if isinstance(b.node, ast.Call) or None in model.type_of(b))
        if any(_MAKES_MODELS.search(last_name(each.node)) for each in odd):
            return True
        if base.module.is_library and base.name == "Model":
            return True
        if to_call and base.module.is_library:
            continue
        if not model.resolver.is_standard(base.module) and "pydantic" not in base.module.path:
            is_walked = "cls.__subclasses__" in base.module.document.text or any(
                f"{base.name}.__subclasses__" in model.texts.of(each).content
                for each in model.texts.sources_holding("__subclasses__")
            )
            if is_walked or _has_maker(base):
                return True
    return False


def is_called_when_defined(draft: Draft, source: Source, function: FunctionNode) -> bool:
    """Tell whether its decorator calls it, or its class has a maker that Surehand does not know."""
    model, owner = draft.model, source.parent(function)
    for decorator in (v for each in function.decorator_list for v in draft.type_of(source, each)):
        if isinstance(decorator, Function) and (taken := decorator.node.args.args):
            callees = (e.func for e in own_nodes(decorator.node) if isinstance(e, ast.Call))
            if taken[-1].arg in map(dotted, callees):
                return True
    if not isinstance(owner, ast.ClassDef) or model.uses(function.name):
        return False
    classes = classes_in(model.resolver.module(source.path), owner.name)
    bases = (base for cls in classes if cls.name == owner.name for base in model.ancestors(cls))
    libraries = model.inference.libraries
    return any(
        _has_maker(base) and not libraries.of_class(base)
        for base in bases
        if not model.resolver.is_standard(base.module)
    )


def _has_maker(cls: Class) -> bool:
    """Tell whether code of its own runs as each subclass is defined."""
    metaclasses = {last_name(k.value) for k in cls.node.keywords if k.arg == "metaclass"}
    return bool(metaclasses - {"ABCMeta"}) or "__init_subclass__" in cls.module.names(cls.scope)


def _is_configuration(draft: Draft, path: str, stem: str) -> bool:
    """Tell whether a framework takes all of a module's constants, as Flask's `from_object` does."""
    texts = draft.model.texts
    readers = {each for word in _READ_CONSTANTS for each in texts.sources_holding(word)}
    return any(each == path or texts.holds(each, stem) for each in readers)


def is_found_by_name(draft: Draft, path: str, name: str) -> bool:
    """Tell whether a framework or a plug-in loader may ask this very module for the name."""
    if is_conventional(path, name) or loading_library(draft.model, path, name):
        return True
    texts, stem = draft.model.texts, posixpath.basename(location_of(path))
    if name.startswith("_") or is_test_file(path):
        return False
    if name.isupper() and _is_configuration(draft, path, stem):
        return True
    if is_taken_by_loader(texts, name):
        return True
    calls = loader_calls(draft, module_name(draft.snapshot, path))
    if is_listed(texts, path) or any(name in source.text(call) for source, call in calls):
        return True
    imports = (each for user in texts.sources_holding(stem) for each in texts.of(user).imports)
    if any(stem in each.split(".") for each in imports):
        return False
    return any(texts.sources_holding(each) for each in _LOADERS)
