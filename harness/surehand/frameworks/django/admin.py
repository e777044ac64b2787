"""The fields that an admin names in its code, and not in a plain list such as `list_display`."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from surehand.frameworks.django.options import OF_ADMIN, class_has_own
from surehand.frameworks.django.queries import Queries
from surehand.frameworks.django.subjects import ADMIN, sole_model_of
from surehand.frameworks.reading import attributes
from surehand.semantic.framework import Mention
from surehand.semantic.inference import Inference
from surehand.semantic.site import Site
from surehand.semantic.values import Class, Instance
from surehand.syntax.nodes import FunctionNode, dotted, last_name, string_value, strings_in

_HOLDS_NAMES = re.compile(r"fields|display|filter|exclude|ordering|readonly|read_only")
_CHANGE_LIST = ("append", "extend", "insert", "remove")


def mentions(inference: Inference, top: Site) -> Iterator[Mention]:
    """None of these is checked, so keystrokes do without them."""
    for scope in top.block.scopes if inference.heuristics else ():
        admin = Class(top.module, top.module.whole(scope)) if scope.kind == "class" else None
        if not admin or not inference.libraries.ancestor(admin, ADMIN):
            continue
        model = sole_model_of(inference, admin)
        strings = (Site.find(top.module, top.block, each) for each in strings_in(scope.node))
        for each in (s for s in strings if model and s.scope.class_name == admin.name):
            if not _names_field(each):
                continue
            if class_has_own(inference, admin, string_value(each.node) or ""):
                yield from attributes([each], (Instance(admin),))
            else:
                yield from Queries(inference).lookups([each], model, is_open=True, is_checked=False)


def is_among_actions(site: Site) -> bool:
    """Tell whether it stands in an admin's list of `actions`."""
    targets = (t for _, parent in site.ancestry() for t in getattr(parent, "targets", ()))
    return "actions" in map(last_name, targets)


def _names_field(string: Site) -> bool:
    match string.parent:
        case ast.Compare(left):
            return dotted(left) == "db_field.name"
        case ast.keyword("ordering"):
            return last_name(string.argument_of) == "display"
        case ast.Assign([ast.Attribute(_, "admin_order_field")]):
            return True
    return _is_listed(string)


def _is_listed(string: Site) -> bool:
    """Return whether the string goes into an option's list, or into what `get_<option>` returns."""
    function = string.scope.node if isinstance(string.scope.node, FunctionNode) else None
    if function and function.name.removeprefix("get_") not in OF_ADMIN:
        return False
    for child, parent in string.ancestry():
        match parent:
            case ast.Tuple([title, ast.Dict()]) | ast.List([title, ast.Dict()]) if child is title:
                return False
            case ast.Dict(keys, values):
                if child not in values or string_value(keys[values.index(child)]) != "fields":
                    return False
            case ast.List() | ast.Tuple() | ast.Starred() | ast.IfExp():
                continue
            case ast.BinOp(op=ast.Add()) if child is not string.node:
                continue
            case ast.Return():
                return child is not string.node
            case ast.Assign([target]) | ast.AugAssign(target):
                # In the class's own body, `Options` has read it.
                return bool(function and _HOLDS_NAMES.search(last_name(target)))
            case ast.Call(ast.Attribute(target, method)) if method in _CHANGE_LIST:
                return bool(_HOLDS_NAMES.search(last_name(target)))
            case _:
                return False
    return False
