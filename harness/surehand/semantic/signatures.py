"""The parameters that a call fills."""

from __future__ import annotations

import ast
from itertools import takewhile
from typing import NamedTuple

from surehand.semantic.hierarchy import is_record
from surehand.semantic.inference import Inference
from surehand.semantic.module import Module
from surehand.semantic.scopes import Scope
from surehand.semantic.values import Class, Function, Instance, Value, class_of
from surehand.syntax.nodes import decorator_names, defaults_of, last_name
from surehand.syntax.unparsing import unparse


class Signature(NamedTuple):
    name: str
    module: Module
    keywords: dict[str, Scope]  # each with the function that takes it, or the class of a field
    positional: tuple[str, ...] | None  # None if we do not know their number
    required: frozenset[str] = frozenset()
    takes_more: bool = False  # `*args`
    rest: Function | None = None  # the function, if it has `**kwargs`
    overridable: Class | None = None  # a subclass of this may take other parameters


def signatures(inference: Inference, callee: Value) -> list[Signature] | None:
    """One for each overload. None if there is no telling."""
    if isinstance(callee, Function):
        is_sure = not _may_omit_self(inference, callee)
        return [_of_function(callee, callee.node.name)] if is_sure else None
    if isinstance(callee, Instance):
        return _of_method(inference, callee, "__call__", callee.of.name)
    if not isinstance(callee, Class):
        return None
    for cls in inference.hierarchy.mro(callee).classes:
        constructors = [
            name for name in ("__init__", "__new__") if name in cls.module.names(cls.scope)
        ]
        if constructors:
            found = [
                _of_method(inference, Instance(callee), name, callee.name) for name in constructors
            ]
            return None if None in found else [each for group in found for each in group or ()]
        if is_record(cls) and not _declines_init(cls):
            return [_of_record(inference, cls, callee)]
    return None


def _may_omit_self(inference: Inference, function: Function) -> bool:
    """Return whether it may only describe a method, as those of a zope interface do."""
    cls, arguments = class_of(function.receiver), function.node.args
    first = [each.arg for each in (*arguments.posonlyargs, *arguments.args)][:1]
    if not cls or first in (["self"], ["cls"]) or function.node.decorator_list:
        return False
    return not inference.hierarchy.is_plain(cls)


def _declines_init(cls: Class) -> bool:
    """`@dataclass(init=False)` leaves the constructor to a base."""
    calls = (each for each in cls.node.decorator_list if isinstance(each, ast.Call))
    return any(unparse(k) == "init=False" for call in calls for k in call.keywords)


def _of_method(
    inference: Inference, receiver: Instance, method: str, name: str
) -> list[Signature] | None:
    values = inference.attribute(receiver, method)
    functions = (each for each in values if isinstance(each, Function))
    found = [_of_function(each, name) for each in functions if not _may_omit_self(inference, each)]
    return found if len(found) == len(values) else None


def _of_function(function: Function, name: str) -> Signature:
    arguments, positional = function.node.args, positional_names(function)
    only_named = [each.arg for each in arguments.kwonlyargs]
    named = [each.arg for each in arguments.args if each.arg in positional] + only_named
    cls = class_of(function.receiver)
    return Signature(
        name,
        function.module,
        dict.fromkeys(named, function.scope),
        None if function.node.name == "__new__" else tuple(positional),
        frozenset({*positional, *only_named} - defaults_of(arguments).keys()),
        takes_more=arguments.vararg is not None,
        rest=function if arguments.kwarg else None,
        overridable=cls if cls and not cls.exact else None,
    )


def _of_record(inference: Inference, cls: Class, callee: Class) -> Signature:
    fields: dict[str, Scope] = {}
    for each in filter(is_record, reversed(inference.hierarchy.mro(cls).classes)):
        for name, bindings in each.module.names(each.scope).items():
            annotations = [last_name(b.annotation) for b in bindings if b.annotation]
            if annotations and annotations[0] not in ("ClassVar", "KW_ONLY"):
                fields[name] = fields[name.lstrip("_")] = each.scope  # attrs drops underscores
            for binding in bindings:
                for keyword in (
                    binding.value.keywords if isinstance(binding.value, ast.Call) else ()
                ):
                    if keyword.arg == "alias" and isinstance(keyword.value, ast.Constant):
                        fields[str(keyword.value.value)] = each.scope
    overridable = None if callee.exact else callee
    return Signature(callee.name, cls.module, fields, None, overridable=overridable)


def bind_arguments(call: ast.Call, function: Function) -> dict[str, ast.expr]:
    """Return a call's arguments by the names of their parameters, as far as the first `*x`."""
    plain = takewhile(lambda each: not isinstance(each, ast.Starred), call.args)
    given = dict(zip(positional_names(function), plain, strict=False))
    return given | {each.arg: each.value for each in call.keywords if each.arg}


def positional_names(function: Function) -> list[str]:
    """Return the parameters that positional arguments fill, so without a bound `self`."""
    arguments, decorators = function.node.args, decorator_names(function.node)
    is_bound = "classmethod" in decorators or (
        isinstance(function.receiver, Instance) and "staticmethod" not in decorators
    )
    return [each.arg for each in (*arguments.posonlyargs, *arguments.args)][is_bound:]


def count_fault(signature: Signature, call: ast.Call) -> str | None:
    """What is wrong with the number of arguments, if anything surely is."""
    named = [keyword.arg for keyword in call.keywords]
    has_stars = None in named or any(isinstance(each, ast.Starred) for each in call.args)
    if signature.positional is None or has_stars:
        return None
    most, given = len(signature.positional), len(call.args)
    if given > most and not signature.takes_more:
        return f"takes at most {most} positional argument{'s' * (most != 1)}, but gets {given}"
    filled = signature.positional[:given]
    if twice := [name for name in named if name in filled and name in signature.keywords]:
        return f"gets `{twice[0]}` twice"
    missing = sorted(signature.required - {*filled, *named})
    return f"is called without `{'`, `'.join(missing)}`" if missing else None
