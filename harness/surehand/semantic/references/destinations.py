"""Where a mapping ends up, through the lists, variables, results and parameters that hold it."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator

from surehand.semantic.model import SemanticModel
from surehand.semantic.signatures import bind_arguments
from surehand.semantic.site import Site, reads
from surehand.semantic.values import Class, Function
from surehand.syntax.nodes import FunctionNode, decorator_names, last_name, parameters_of

_MOST_PLACES = 200
_ADD = ("append", "extend", "add", "insert", "update")
_CONVERT = ("dumps", "list", "tuple", "sorted", "reversed", "len", "encode")
_MAKE_NEW = ("dict", "list", "defaultdict", "OrderedDict", "get_context_data")
_LITERALS = ast.Dict | ast.List | ast.DictComp | ast.ListComp


def destinations(model: SemanticModel, value: Site) -> Iterator[Site]:
    """Yield each expression at which a value, or what is made of it, goes out of sight."""
    queue = [value]
    for site in queue:
        following = _next(model, site) if len(queue) < _MOST_PLACES else None
        if following is None:
            yield site
        else:
            queue += [each for each in dict.fromkeys(following) if each not in queue]


def destinations_of_key(model: SemanticModel, key: Site) -> list[Site]:
    """Return those of the mapping in which a key is written, or else the key itself."""
    match key.parent:
        case ast.Dict() as literal:
            return list(destinations(model, key.at(literal)))
        case ast.Subscript(mapping, _, ast.Store()) if uses := _holding(key.at(mapping)):
            return [each for use in uses for each in destinations(model, use)]
    return [key]


def _next(model: SemanticModel, value: Site) -> list[Site] | None:
    """Return what may hold the value or its keys next, or None if that cannot be seen."""
    node, parent = value.node, value.parent
    if isinstance(parent, ast.Expr) or node is getattr(parent, "test", None):
        return []
    if call := value.argument_of:
        return None if value.is_splat else _given_to(model, value, call)
    match parent:
        case ast.Assign(targets):
            return _joined(_stored(value.at(each)) for each in targets)
        case ast.AnnAssign(target) | ast.AugAssign(target) | ast.For(target):
            return _stored(value.at(target))
        case ast.comprehension(target):
            loop = value.at(parent).parent
            inner = next(each for each in value.block.scopes if each.node is loop)
            return _stored(Site(value.module, inner, target))
        case ast.Return():
            return _callers(model, value)
        case ast.Subscript(_, key) | ast.Call(ast.Attribute(_, "get" | "pop"), [key, *_]) if (
            not isinstance(key, ast.Constant | ast.Slice)
        ):
            return None  # A computed key may be a field's name.
        case ast.Subscript(ctx=ast.Store() | ast.Del()):
            return []
        case ast.Compare() | ast.BinOp(op=ast.Mod()) | ast.Lambda() | ast.Yield() | ast.NamedExpr():
            return None
        case ast.expr():
            return [Site.find(value.module, value.block, parent)]
    return None


def _given_to(model: SemanticModel, value: Site, call: ast.Call) -> list[Site] | None:
    callees = model.type_of(value.at(call.func))
    own = [each for each in callees if isinstance(each, Function) and not each.module.is_library]
    if len(own) == len(callees):
        return _joined(_parameter(each, call, value) for each in own)
    if isinstance(call.func, ast.Attribute) and call.func.attr in _ADD and not own:
        return _holding(value.at(call.func.value))
    return [value.at(call)] if last_name(call) in _CONVERT and not own else None


def _parameter(callee: Function, call: ast.Call, value: Site) -> list[Site] | None:
    given, inside = bind_arguments(call, callee), Site(callee.module, callee.scope, callee.node)
    name = next(
        (e.arg for e in parameters_of(callee.node.args) if given.get(e.arg) is value.node), ""
    )
    return list(reads(inside, name)) if name and _is_plain(callee.node) else None


def _stored(target: Site) -> list[Site] | None:
    match target.node:
        case ast.Name(name):
            home = target.module.home_of(name, target.scope)
            return list(reads(target, name)) if home.kind not in ("module", "class") else None
        case ast.Tuple(parts):
            return _joined(_stored(target.at(each)) for each in parts)
        case ast.Subscript(container):
            return _holding(target.at(container))
    return None


def _holding(container: Site) -> list[Site] | None:
    """Return the uses of a variable that something is put into, if no other code shares it."""
    if not isinstance(container.node, ast.Name):
        return None
    name = container.node.id
    bindings = container.module.home_of(name, container.scope).bindings.get(name, ())
    values = [None if each.steps or each.kind == "parameter" else each.value for each in bindings]
    is_new = all(isinstance(each, _LITERALS) or last_name(each) in _MAKE_NEW for each in values)
    return _stored(container) if is_new else None


def _callers(model: SemanticModel, result: Site) -> list[Site] | None:
    function, owner = result.scope.node, result.scope.owner
    assert isinstance(function, FunctionNode)
    if owner:
        cls = Class(result.module, result.module.whole(owner))
        family = model.inference.hierarchy.mro(cls)
        mixed = (each for each in model.relatives(cls) if each.module.is_library)
        if not family.complete or any(function.name in e.module.document.text for e in mixed):
            return None  # A library may call it.
    uses = model.uses(function.name)
    calls = [each.at(each.call) for each in uses if each.call]
    return calls if calls and len(calls) == len(uses) and _is_plain(function) else None


def _is_plain(function: FunctionNode) -> bool:
    return {"staticmethod", "classmethod"}.issuperset(decorator_names(function))


def _joined(groups: Iterable[list[Site] | None]) -> list[Site] | None:
    found: list[Site] = []
    for group in groups:
        if group is None:
            return None
        found += group
    return found
