"""What becomes of a name that the program reads as a string."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from surehand.semantic.model import SemanticModel
from surehand.semantic.site import Site
from surehand.semantic.values import Function
from surehand.syntax.nodes import FunctionNode, last_name, string_value, strings_in

_RESPELLS = re.compile(
    r"lower|upper|casefold|title|replace|remove(?:prefix|suffix)|sub|underscore"
    r"|\w*(?:snake|camel|kebab|slug|dash)\w*"
)
_BUILDS_TEXT = (ast.JoinedStr, ast.FormattedValue, ast.BinOp, ast.BoolOp, ast.IfExp)


class Reading(NamedTuple):
    """An expression that gives the name, or all the names of its class."""

    site: Site
    is_key: bool = False
    is_respelt: bool = False  # so no search for the name finds what depends on it


def is_for_debugging(site: Site) -> bool:
    return getattr(site.scope.node, "name", "") in ("__repr__", "__str__")


def follow(model: SemanticModel, origin: Site) -> Iterator[Reading]:
    """Follow a name through the strings that are made of it. A message for people gives none."""
    return _follow(model, origin, origin, is_respelt=False)


def _follow(model: SemanticModel, origin: Site, site: Site, is_respelt: bool) -> Iterator[Reading]:
    if is_for_debugging(site):
        return
    for child, parent in site.ancestry():
        match parent:
            case ast.Subscript(_, key) | ast.DictComp(key) if key is child:
                yield Reading(origin, is_key=True, is_respelt=is_respelt)
            case ast.Call(ast.Attribute(_, "get" | "setdefault"), [key, *_]) if key is child:
                yield Reading(origin, is_key=True, is_respelt=is_respelt)
            case ast.Assign([ast.Name(name)]) if site is origin and site.scope.kind == "function":
                later = (u for u in site.block.names if last_name(u.node) == name)
                for use in (each for each in later if each.scope is site.scope):
                    yield from _follow(model, origin, site.at(use.node), is_respelt)
            case ast.Call(ast.Name("getattr" | "hasattr")) | ast.Assign(
                [ast.Attribute(_, "__name__" | "__qualname__" | "__module__")]
            ):
                pass  # `Computed` looks for what the first finds, and the second copies the name
            case ast.Assign([ast.Attribute(ast.Name("self"), name)]) if site is origin:
                yield Reading(origin, is_respelt=is_respelt)
                for each in _own_reads(model, site, name):
                    yield from _follow(model, origin, each, is_respelt)
            case ast.Attribute() | ast.Subscript() | ast.Call(ast.Attribute(_, "format")):
                continue
            case ast.Call(callee) if callee is child or _RESPELLS.fullmatch(last_name(callee)):
                is_respelt = is_respelt or bool(_RESPELLS.fullmatch(last_name(callee)))
                continue
            case ast.Call(callee, [_]) if _is_respeller(model, site.at(callee)):
                is_respelt = True
                continue
            case _ if isinstance(parent, _BUILDS_TEXT):
                continue
            case _:
                text = "".join(str(each.value) for each in strings_in(child))
                if not re.search(r"[ <]|\(\)", text):
                    is_path = re.search(r"/|\.[a-z]{2,4}$", text) is not None
                    yield Reading(origin, is_respelt=is_respelt or is_path)
        return


def _own_reads(model: SemanticModel, store: Site, name: str) -> Iterator[Site]:
    """Yield each `self.name` that the class around an assignment reads."""
    for use in model.uses(name):
        match use.node:
            case ast.Attribute(ast.Name("self"), _, ast.Load()):
                if (use.module, use.scope.class_name) == (store.module, store.scope.class_name):
                    yield use


def _is_respeller(model: SemanticModel, callee: Site) -> bool:
    """Return whether the project's own function gives its argument back in another style."""
    functions = (each for each in model.type_of(callee) if isinstance(each, Function))
    return any(
        respells(result, set(each.scope.bindings))
        for each in functions
        if not each.module.is_library and each.scope.block.expand()
        for result in each.scope.results
    )


def respells(node: ast.AST, of: set[str] | None = None) -> bool:
    """Return whether the code changes a string's style. With `of`, a string from those names."""
    return any(
        isinstance(call, ast.Call)
        and _RESPELLS.fullmatch(last_name(call))
        and (of is None or any(getattr(each, "id", "") in of for each in ast.walk(call)))
        for call in ast.walk(node)
    )


def respells_items(listing: Site) -> bool:
    """Return whether a loop over the listed fields changes the style of their names."""
    for child, parent in listing.ancestry():
        if isinstance(parent, ast.For | ast.comprehension) and child is parent.iter:
            first = getattr(parent.target, "elts", [parent.target])[0]
            loop = parent if isinstance(parent, ast.For) else listing.at(parent).parent
            return respells(loop or parent, {last_name(first)})
        if isinstance(parent, FunctionNode):
            break
    return False


def origins(site: Site, steps: int = 4) -> Iterator[ast.AST]:
    """Yield what a value is made from in its function. A key that only chooses it is left out."""
    yield site.node
    parts: list[ast.AST] = []
    match site.node:
        case ast.Name(name) if steps:
            home = site.module.home_of(name, site.scope)
            for each in home.bindings.get(name, ()) if home.kind != "module" else ():
                if each.value:
                    yield from origins(Site(site.module, each.scope, each.value), steps - 1)
        case ast.Subscript(mapping) | ast.Call(ast.Attribute(mapping, "get")):
            parts = [mapping]
        case ast.Dict(keys, values):
            parts = [key or value for key, value in zip(keys, values, strict=True)]
        case ast.DictComp(key, _, loops):
            parts = [] if isinstance(key, ast.Constant) else [each.iter for each in loops]
        case ast.IfExp(_, first, second):
            parts = [first, second]
        case ast.Call(ast.Name("dict"), arguments):
            parts = [*arguments]
        case ast.Call(callee):
            parts = [callee]
        case _:
            parts = list(ast.iter_child_nodes(site.node))
    yield from (each for part in parts for each in origins(site.at(part), steps))


def affixes(word: str) -> list[str]:
    """Return the texts of which a file holds one, if it puts the word together from its parts."""
    cuts = [match.end() for match in re.finditer(r"(?<=[^_])_(?=[^_])", word)]
    starts = (f"{word[:cut]}{mark}" for cut in cuts for mark in "{%'\"")
    ends = (f"{mark}{word[cut - 1 :]}" for cut in cuts for mark in ("}", "%s", "'", '"'))
    return [*starts, *ends]


def shape_of(node: ast.AST) -> str | None:
    """Return a pattern for the names that an expression can make, less any path or operator."""
    match node:
        case ast.JoinedStr(parts):
            text = "".join(string_value(each) or "{}" for each in parts)
        case ast.BinOp(ast.Constant(str(text)), ast.Mod()):
            text = text.replace("%s", "{}")
        case ast.BinOp(left, ast.Add(), right):
            text = "".join(string_value(each) or "{}" for each in (left, right))
        case ast.Call(ast.Attribute(ast.Constant(str(text)), "format")):
            pass
        case _:
            return None
    pieces = re.split(r"\{\w*\}", text.rpartition(".")[2].lstrip("-").partition("__")[0])
    return ".+".join(map(re.escape, pieces))
