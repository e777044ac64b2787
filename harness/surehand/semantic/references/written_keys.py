"""Whether a name, or each key of a mapping, is in the code, where a rename can see it."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from surehand.semantic.model import SemanticModel
from surehand.semantic.references.assigned import assigned
from surehand.semantic.references.keywords import behind_dict, makes_dict
from surehand.semantic.references.members import BAGS
from surehand.semantic.references.name_flow import origins, shape_of
from surehand.semantic.references.read_strings import is_typed_dict
from surehand.semantic.site import Site, reads
from surehand.semantic.stores import additions
from surehand.semantic.values import Class, Function, Value, class_of
from surehand.syntax.nodes import dotted, last_name, string_value

_MOST_STEPS = 4
# These give the fields of a class, which are renamed or are met as namesakes.
_OF_DECLARED_FIELDS = (
    "asdict", "_asdict", "model_dump", "model_to_dict", "cleaned_data", "validated_data",
    "__slots__", "__annotations__", "dir", "getmembers", "fields", "_fields", "get_fields",
    "model_fields", "columns",
)  # fmt: skip
# The result of these is made only of their receiver and their arguments.
_KEEP_SPELLING = ("split", "strip", "lstrip", "lower", "upper", "format", "asc", "desc")
# Python itself gives these hooks the names that the code uses.
_GET_OWN_NAMES = ("__getattr__", "__getattribute__", "__setattr__", "__delattr__", "__setstate__")


def is_written_out(model: SemanticModel, mapping: Site, steps: int = _MOST_STEPS) -> bool:
    """Return whether each key of a mapping stands in the code, as a string or as a keyword."""
    parts: list[Site | None]
    match mapping.node:
        case _ if has_declared_keys(model, mapping):
            return True
        case ast.Dict(keys, values):
            pairs = (pair for pair in zip(keys, values, strict=True) if not string_value(pair[0]))
            parts = [None if key else mapping.at(value) for key, value in pairs]
        case ast.Call(_, given, keywords) if _makes_mapping(model, mapping):
            parts = [mapping.at(e) for e in (*given, *(k.value for k in keywords if not k.arg))]
        case ast.BoolOp(_, given) | ast.List(given):
            parts = list(map(mapping.at, given))
        case ast.IfExp(_, first, second):
            parts = [mapping.at(first), mapping.at(second)]
        case ast.ListComp(row):
            parts = [Site.find(mapping.module, mapping.block, row)]
        case ast.Call(ast.Attribute(original, "copy")):
            parts = [mapping.at(original)]
        case ast.Call(callee):
            parts = [p for each in model.type_of(mapping.at(callee)) for p in _results(each)]
        case ast.Name():
            parts = [*assigned(model, mapping), *added_to(mapping)]
        case ast.Attribute():
            parts = [*assigned(model, mapping)]
        case node:
            return isinstance(node, ast.Constant)
    return all(steps and each and is_written_out(model, each, steps - 1) for each in parts)


def _makes_mapping(model: SemanticModel, call: Site) -> bool:
    callees = model.type_of(call.at(vars(call.node)["func"]))
    is_typed = any(isinstance(each, Class) and is_typed_dict(model, each) for each in callees)
    return is_typed or makes_dict(model.inference, call)


def has_declared_keys(model: SemanticModel, mapping: Site) -> bool:
    """Return whether its keys are the fields of some class."""
    match mapping.node:
        case ast.Call(ast.Attribute(owner, "dict"), []):  # of an older pydantic model
            return not dotted(owner).startswith("request.")
        case node if whole := behind_dict(node):
            # Parsed arguments declare nothing, and an unknown object that is splatted may be those.
            values = model.type_of(mapping.at(whole))
            mros = (model.inference.hierarchy.mro(each) for each in map(class_of, values) if each)
            is_bag = any(each.has(*BAGS) for each in mros)
            return not is_bag and (any(values) or not mapping.is_splat or _is_in_hook(mapping))
    return last_name(mapping.node) in _OF_DECLARED_FIELDS or _is_in_hook(mapping)


def is_spelt_out(model: SemanticModel, name: Site | None, steps: int = _MOST_STEPS) -> bool:
    """Return whether each string that an expression may give stands in the code."""
    if not name or not steps:
        return False
    given: list[Site | None]
    match name.node:
        case node if isinstance(node, ast.Constant) or last_name(node) in ("dir", "__slots__"):
            return True  # These two follow a rename.
        case (
            ast.Tuple(parts) | ast.List(parts) | ast.Set(parts) | ast.BoolOp(_, parts)
            | ast.JoinedStr(parts)
        ):  # fmt: skip
            return all(is_spelt_out(model, name.at(each), steps) for each in parts)
        case ast.Subscript(whole) | ast.Call(ast.Attribute(whole, "get" | "items" | "values")):
            return is_spelt_out(model, name.at(whole), steps)
        case ast.Starred(inner) | ast.FormattedValue(inner):
            return is_spelt_out(model, name.at(inner), steps)
        case ast.ListComp(item) | ast.GeneratorExp(item) | ast.SetComp(item):
            return is_spelt_out(model, Site.find(name.module, name.block, item), steps)
        case ast.Call(ast.Attribute(text, method), parts) if method in _KEEP_SPELLING:
            return all(is_spelt_out(model, name.at(each), steps) for each in (text, *parts))
        case ast.Call(callee, parts) if last_name(callee)[:1].isupper():  # as `Lower("title")`
            return all(is_spelt_out(model, name.at(each), steps) for each in parts)
        case ast.IfExp(_, first, second) | ast.BinOp(first, _, second):
            return all(is_spelt_out(model, name.at(each), steps) for each in (first, second))
        case ast.Call(callee):
            given = [p for each in model.type_of(name.at(callee)) for p in _results(each)]
        case ast.Dict(_, parts):
            given = [name.at(each) for each in parts]
        case _ if (mapping := looped_mapping(name)) and has_declared_keys(model, mapping):
            return True
        case ast.Name() if looped := _looped_around(name):
            given = [looped]
        case _:
            given = list(assigned(model, name, with_loops=True)) or [None]
    return all(is_spelt_out(model, each, steps - 1) for each in given)


def may_be_input(model: SemanticModel, name: Site) -> bool:
    """Return whether an attribute's name may come from outside the code.

    One that is put together from a written part is left to the search for that part.
    """
    if _is_in_hook(name) or any((shape_of(each) or "").strip(".+") for each in origins(name)):
        return False
    mapping = looped_mapping(name)
    return not (mapping and is_written_out(model, mapping)) and not is_spelt_out(model, name)


def looped_mapping(name: Site) -> Site | None:
    """Return the `data` of `for name, value in data.items()` or its like, which gives a name."""
    variable = dotted(name.node).partition(".")[0]  # as in `field.name`
    bindings = name.module.home_of(variable, name.scope).bindings.get(variable, ())
    around = {parent for _, parent in name.ancestry()}
    loops = (e for e in bindings if e.steps and e.value and name.at(e.value).parent in around)
    binding = next(loops, None) or next((each for each in bindings if each.steps), None)
    if not binding or not (node := binding.value) or binding.steps[-1] not in ("each", 0):
        return None
    while True:
        match node:
            case ast.Call(ast.Attribute(inner, "items" | "keys" | "values"), []):
                node = inner
            case ast.Call(ast.Name("sorted" | "list" | "tuple" | "zip"), [inner, *_]):
                node = inner
            case _:
                return Site.find(name.module, name.block, node)


def _looped_around(variable: Site) -> Site | None:
    """Return what the loop around a variable goes over, if nothing in that loop sets it again."""
    for _, loop in variable.ancestry():
        if isinstance(loop, ast.For) and dotted(loop.target) == dotted(variable.node):
            stores = (e for e in ast.walk(loop) if type(getattr(e, "ctx", None)) is ast.Store)
            is_kept = list(map(dotted, stores)).count(dotted(variable.node)) == 1
            return variable.at(loop.iter) if is_kept else None
    return None


def added_to(variable: Site) -> Iterator[Site | None]:
    """Yield each mapping with which a variable is updated, and None for each computed key."""
    for each in additions(reads(variable, last_name(variable.node))):
        if each.is_spread or each.has_computed_key:
            yield each.value if each.is_spread else None


def _is_in_hook(site: Site) -> bool:
    return getattr(site.scope.node, "name", "") in _GET_OWN_NAMES


def _results(callee: Value) -> list[Site | None]:
    if not isinstance(callee, Function) or callee.module.is_library:
        return [None]
    callee.scope.block.expand()
    return [Site(callee.module, callee.scope, e.value) for e in callee.scope.results if e.value]
