"""Symbols that must share a name though no single occurrence means them both."""

from __future__ import annotations

import posixpath
import re

from surehand.semantic.doctests import Examples
from surehand.semantic.model import SemanticModel, defines
from surehand.semantic.module import Module
from surehand.semantic.references.keywords import methods, taker
from surehand.semantic.references.stars import meetings
from surehand.semantic.references.word_index import WordIndex
from surehand.semantic.symbols import Symbol
from surehand.semantic.values import Class, Function
from surehand.syntax.nodes import FunctionNode

_CONSTRUCTORS = ("__init__", "__new__")


def relate_all(index: WordIndex) -> None:
    _tie_stubs(index)
    for symbols in meetings(index):
        index.tie(*symbols, firm=False)
    _tie_members(index)
    _tie_protocols(index)
    for function in index.functions:
        _tie_overrides(index, function)
    for framework in index.model.frameworks:
        framework.relate(index)
    for symbol in list(index.symbols):
        # An override that reads `kwargs["word"]` takes the keyword as much as one that names it.
        if symbol.module and symbol.scope and symbol.scope.owner and "[" in symbol.name:
            function = Function(symbol.module, symbol.scope)
            if (
                isinstance(symbol.scope.node, FunctionNode)
                and taker(function, index.word) == symbol
            ):
                _tie_overrides(index, function)
    _reopen_undefined(index)


def _own_members(index: WordIndex) -> list[tuple[Symbol, Class]]:
    return [(s, s.owner) for s in index.symbols if s.owner and not s.is_outside]


def _tie_stubs(index: WordIndex) -> None:
    stubs = {posixpath.splitext(each.path)[0] for each in index.modules if each.is_stub}
    first: dict[tuple[str, str], Symbol] = {}
    for symbol in list(index.symbols) if stubs else ():
        if symbol.module and not isinstance(symbol.module, Examples):
            stem = posixpath.splitext(symbol.module.path)[0]
            if stem in stubs:
                index.tie(first.setdefault((stem, symbol.label), symbol), symbol)


def _tie_members(index: WordIndex) -> None:
    known = set(index.symbols)
    for symbol, cls in _own_members(index):
        for relative in index.model.relatives(cls):
            other = Symbol.member(relative, symbol.name)
            is_library = relative.module.is_library
            if (
                defines(relative, symbol.name)
                or (other in known and not is_library)
                or (is_library and _relies_on(index.model, relative, symbol.name))
            ):
                index.tie(symbol, other)


def _relies_on(model: SemanticModel, cls: Class, name: str) -> bool:
    """A library's base class may use a member that its stub, or its own body, leaves out."""
    source = re.sub(r'(?s)""".*?"""', "", class_source(model, cls))  # less its docstrings
    pattern = rf"(?:\b(?:self|cls)\.|def |attr\((?:self|cls), ['\"]){name}\b"
    return name in source and re.search(pattern, source) is not None


def class_source(model: SemanticModel, cls: Class) -> str:
    """The text of a top-level class. For a stub's class, that of the source behind it."""
    text = model.resolver.twin_text(cls.module) if cls.module.is_stub else cls.module.document.text
    match = re.search(rf"^class {cls.name}\b.*?(?=^(?:class|def) |\Z)", text, re.M | re.S)
    return match[0] if match else ""


def _tie_protocols(index: WordIndex) -> None:
    """A class that has all the members of a protocol implements it, without saying so."""
    model, members = index.model, _own_members(index)
    for symbol, protocol in members:
        if model.is_protocol(protocol) and defines(protocol, symbol.name):
            for other, cls in members:
                if defines(cls, other.name) and implements(model, cls, protocol):
                    index.tie(symbol, other, firm=False)
            for other in [each for each in index.symbols if _is_module_like(model, each, protocol)]:
                index.tie(symbol, other, firm=False)
    owned = [(each, owner) for each in index.functions if (owner := _class_of(each))]
    for function, protocol in (pair for pair in owned if model.is_protocol(pair[1])):
        for other_function, cls in owned:
            is_same = function.node.name == other_function.node.name
            if is_same and implements(model, cls, protocol):
                _tie_takers(index, function, other_function)


def implements(model: SemanticModel, cls: Class, protocol: Class) -> bool:
    return _wanted(protocol) <= model.inference.hierarchy.member_names(cls)


def _is_module_like(model: SemanticModel, symbol: Symbol, protocol: Class) -> bool:
    """Return whether it is a global of a module that is passed around, and fits the protocol."""
    module = symbol.module if symbol.is_global and not symbol.is_outside else None
    fits = module and _wanted(protocol) <= module.globals.keys()
    return bool(module and fits and model.callers.is_module_passed(module.path))


def _wanted(protocol: Class) -> set[str]:
    return set(protocol.module.names(protocol.scope)) - {"__slots__"}


def _class_of(function: Function) -> Class | None:
    owner = function.scope.owner
    return Class(function.module, function.module.whole(owner)) if owner else None


def _tie_takers(index: WordIndex, function: Function, other: Function) -> None:
    first, second = taker(function, index.word), taker(other, index.word)
    if first and second and (second.is_parameter or not other.module.is_library):
        index.tie(first, second, firm=False)


def _tie_overrides(index: WordIndex, function: Function) -> None:
    """A caller that passes a keyword cannot know which override, or overload, will take it."""
    module: Module = function.module
    name, cls, outer = function.node.name, _class_of(function), function.scope.outer
    assert outer
    twins = (each.inner for each in module.names(outer).get(outer.mangled(name), ()))
    others = [Function(module, each) for each in twins if each and each.kind == "function"]
    if cls and name in _CONSTRUCTORS:
        others += [each for constructor in _CONSTRUCTORS for each in methods(cls, constructor)]
    elif cls:
        others += [each for kin in index.model.relatives(cls) for each in methods(kin, name)]
    for other in others:
        if name != "_":  # as for `singledispatch`, where the name means nothing
            _tie_takers(index, function, other)


def _reopen_undefined(index: WordIndex) -> None:
    """A member that neither the class nor any subclass defines must come from elsewhere."""
    for occurrence in index.occurrences:
        if occurrence.role == "attribute" and not index.is_defined(occurrence):
            occurrence.is_open |= any(each.owner for each in occurrence.symbols)
