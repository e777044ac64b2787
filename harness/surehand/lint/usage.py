"""Whether a definition suits the way in which an undefined name is used."""

from __future__ import annotations

import ast
from dataclasses import replace
from enum import IntEnum

from surehand.lint.members import absence_of
from surehand.semantic.inference import Inference
from surehand.semantic.module import Module
from surehand.semantic.scopes import ANNOTATION, LAZY, Use
from surehand.semantic.signatures import Signature, count_fault, signatures
from surehand.semantic.site import Site
from surehand.semantic.values import Class, Form, Function, Instance, Value, Values
from surehand.syntax.nodes import FunctionNode, dotted, last_name


class Fit(IntEnum):
    WRONG = 0  # this use would fail
    DOUBTFUL = 1  # it seems to lack a member or a keyword that the use needs
    UNLIKELY = 2  # a function or a module that is only passed around
    POSSIBLE = 3
    CONFIRMED = 4  # it has the attribute, or takes the keywords


def fit(inference: Inference, module: Module, use: Use, values: Values) -> Fit:
    site = Site(module, use.scope, use.node)
    is_type = bool(use.guards & {ANNOTATION, LAZY})
    return max((_fit(inference, site, each, is_type) for each in values), default=Fit.POSSIBLE)


def _fit(inference: Inference, site: Site, value: Value, is_type: bool) -> Fit:
    parent = site.parent
    if value is None or isinstance(value, Form):
        return Fit.POSSIBLE
    if attribute_read(site):
        return _with_attributes(inference, site, value)
    if call := site.call:
        return _as_callee(inference, site.at(call), value)
    if site.node in getattr(parent, "decorator_list", ()):
        return Fit.WRONG if isinstance(value, Module) else Fit.POSSIBLE
    if isinstance(value, Module | Function):
        needs_class = is_type or isinstance(parent, ast.ClassDef | ast.ExceptHandler)
        return Fit.WRONG if needs_class and isinstance(value, Module) else Fit.UNLIKELY
    if isinstance(value, Class) and (needed := _read_of_instances(site)):
        own = Instance(replace(value, exact=True))
        return min(max(Fit.DOUBTFUL, _with_attribute(inference, own, each)) for each in needed)
    return Fit.POSSIBLE


def _read_of_instances(site: Site) -> set[str]:
    """Return what the code reads of a parameter of this type, or of `self` with this base."""
    parents = [parent for _, parent in site.ancestry()]
    match parents:
        case [ast.arg(name), _, user, *_]:
            pass
        case [ast.ClassDef(bases=[base]) as user, *_] if base is site.node:
            name = "self"
        case _:
            return set()
    nodes = list(ast.walk(user))[1:]
    own = {each.name for each in nodes if isinstance(each, FunctionNode)}
    own.update(last_name(n) for n in nodes if isinstance(getattr(n, "ctx", None), ast.Store))
    read = (n.attr for n in nodes if isinstance(n, ast.Attribute) and dotted(n.value) == name)
    return set(read) - own


def _with_attributes(inference: Inference, site: Site, value: Value) -> Fit:
    """Follow `datetime.date.today`, for as long as each part is a module or a class."""
    name, longer = attribute_read(site), site.at(site.parent) if site.parent else site
    how = _with_attribute(inference, value, name)
    if how is Fit.CONFIRMED and isinstance(value, Module | Class) and attribute_read(longer):
        match inference.attribute(value, name):
            case [Module() | Class() | Function() as part]:
                further = _with_attributes(inference, longer, part)
                return how if further > Fit.UNLIKELY else Fit.DOUBTFUL
    return how


def attribute_read(site: Site) -> str:
    """Return the `b` of `a.b`, where the site is `a`."""
    uses = (use.node for use in site.block.attributes)
    return next((n.attr for n in uses if isinstance(n, ast.Attribute) and n.value is site.node), "")


def _with_attribute(inference: Inference, value: Value, name: str) -> Fit:
    if isinstance(value, Function):
        return Fit.UNLIKELY if value.node.decorator_list or name[0] == "_" else Fit.DOUBTFUL
    if isinstance(value, Module):
        has = inference.namespaces.global_name(value, name)
        if has or inference.resolver.submodule(value, name):
            return Fit.CONFIRMED
        if value.is_library and not inference.namespaces.is_open(value):
            return Fit.UNLIKELY if "__getattr__" in value.globals else Fit.WRONG
    elif isinstance(value, Class | Instance):
        cls = value if isinstance(value, Class) else value.of
        if inference.hierarchy.member(cls, name):
            return Fit.CONFIRMED
        if cls.module.is_library and not absence_of(inference, value, name):
            is_open = value is not cls and inference.hierarchy.member(cls, "__getattr__")
            return Fit.POSSIBLE if is_open else Fit.DOUBTFUL
    return Fit.WRONG if absence_of(inference, value, name) else Fit.POSSIBLE


def _as_callee(inference: Inference, site: Site, value: Value) -> Fit:
    call = site.node
    assert isinstance(call, ast.Call)
    if isinstance(value, Module):
        return Fit.WRONG
    overloads = signatures(inference, value)
    is_as_written = not isinstance(value, Class) or inference.hierarchy.is_plain(value)
    if overloads and not any(_accepts(each, call) for each in overloads):
        return Fit.WRONG if is_as_written else Fit.DOUBTFUL
    if isinstance(site.parent, ast.Await) and isinstance(value, Function):
        if isinstance(value.node, ast.AsyncFunctionDef):
            return Fit.CONFIRMED
        if isinstance(value.node.returns, ast.Constant) and value.node.returns.value is None:
            return Fit.WRONG
    given = {each.arg for each in call.keywords}
    if given and any(given <= each.keywords.keys() for each in overloads or ()):
        return Fit.CONFIRMED
    if name := attribute_read(site):
        results = (_with_attribute(inference, r, name) for r in inference.called(value) if r)
        return Fit.CONFIRMED if Fit.CONFIRMED in results else Fit.POSSIBLE
    return Fit.POSSIBLE


def _accepts(signature: Signature, call: ast.Call) -> bool:
    named = (each.arg in signature.keywords for each in call.keywords if each.arg)
    return bool(signature.rest or all(named)) and not count_fault(signature, call)
