"""Classes that get attributes at run time from code outside their own bodies.

These checks read other files, so they run last, and only for what would otherwise be reported.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator

from surehand.semantic.inference import Inference
from surehand.semantic.module import Module
from surehand.semantic.scopes import Block
from surehand.semantic.signatures import bind_arguments
from surehand.semantic.site import Site
from surehand.semantic.values import Class, Function, Instance
from surehand.syntax.nodes import last_name, string_value

# Library functions that set attributes on an argument.
_FILLERS = (
    "parse_args", "parse_known_args", "parse_intermixed_args", "parse_known_intermixed_args",
    "populate_obj",
)  # fmt: skip
_ONLY_LOOK = ("isinstance", "issubclass", "super", "cast")
_MOST_FILES = 20


def is_filled_in(inference: Inference, cls: Class) -> bool:
    """Return whether an instance is handed to code that sets attributes by name."""
    added, _ = inference.libraries.added_to(inference, cls)
    if added and added.is_record:
        return False  # what is set on a model by name is one of its fields
    for module in _naming(inference, cls):
        for use in (use for block in module.blocks for use in block.expand().calls):
            call = Site(module, use.scope, use.node)
            for argument in _filled_arguments(inference, call):
                values = inference.at(call.at(argument))
                if any(isinstance(v, Instance) and v.of.itself == cls.itself for v in values):
                    return True
    return False


def _filled_arguments(inference: Inference, site: Site) -> Iterator[ast.expr]:
    call = site.node
    assert isinstance(call, ast.Call)
    if last_name(call) in _FILLERS:
        yield from (*call.args, *(each.value for each in call.keywords))
    elif last_name(call) == "setattr" and call.args[1:] and not string_value(call.args[1]):
        yield call.args[0]
    elif call.args or call.keywords:
        for callee in inference.at(site.at(call.func)):
            if isinstance(callee, Function) and not callee.module.is_stub:
                callee.scope.block.expand()
                given = bind_arguments(call, callee)
                yield from (given[name] for name in callee.scope.opened & given.keys())


def is_supplied_by_subclass(inference: Inference, cls: Class, name: str) -> bool:
    """Return whether a subclass may get the attribute from another of its bases."""
    hierarchy = inference.hierarchy
    return not cls.module.is_library and any(
        not hierarchy.mro(each).complete or hierarchy.member(each, name) is not None
        for each in inference.subclasses(cls)
    )


def is_mixed_in(inference: Inference, cls: Class) -> bool:
    """Return whether the class, or an ancestor, may become a base of a class built at run time."""
    added, _ = inference.libraries.added_to(inference, cls)
    if added and added.is_record and added.is_complete:
        return False  # a model with a table of its own is no mixin
    own = (each for each in inference.hierarchy.mro(cls).classes if not each.module.is_library)
    for each in own:
        blocks = (part.block for part in each.module.parts(each.scope))
        if any("cls" in _computed_bases(each.module, block) for block in blocks):
            return True
        if any(_is_handed_to_builder(inference, m, each.name) for m in _naming(inference, each)):
            return True
    return False


def _is_handed_to_builder(inference: Inference, module: Module, name: str) -> bool:
    for use in (use for block in module.blocks_holding(name) for use in block.names):
        site = Site(module, use.scope, use.node)
        if last_name(use.node) != name:
            continue
        if isinstance(site.parent, ast.Tuple | ast.List):
            site = site.at(site.parent)
        elif not site.argument_of:
            continue
        call = site.argument_of
        if last_name(call) in _ONLY_LOOK:
            continue
        callees = inference.at(site.at(call.func)) if call else ()
        places = [(module, block) for block in module.blocks]
        places += [
            (each.module, each.scope.block) for each in callees if isinstance(each, Function)
        ]
        if any(_computed_bases(*place) for place in places):
            return True
    return False


def _computed_bases(module: Module, block: Block) -> set[str]:
    """Return the names in the bases of each class that the block builds at run time."""
    bases: list[ast.expr] = []
    for use in block.expand().calls:
        match use.node:
            case ast.Call(function, [_, given, *_]) if last_name(function) in ("type", "new_class"):
                bases.append(given)
    for scope in block.scopes:
        if isinstance(scope.node, ast.ClassDef) and scope.outer:
            for base in scope.node.bases:
                name = last_name(base)
                found = module.names(module.home_of(name, scope.outer)).get(name, ())
                if isinstance(base, ast.Starred) or any(
                    each.kind == "parameter" or each.steps for each in found
                ):
                    bases.append(base)
    return {node.id for base in bases for node in ast.walk(base) if isinstance(node, ast.Name)}


def _naming(inference: Inference, cls: Class) -> list[Module]:
    return [] if cls.module.is_library else list(inference.search(cls.name) or ())[:_MOST_FILES]
