"""Attributes, imports and keywords that what they are looked up in does not have."""

from __future__ import annotations

import ast
import re
import sys
import types
from collections.abc import Iterator

from surehand.analysis.hierarchy import is_record, slots
from surehand.analysis.inference import Inference
from surehand.analysis.module import Module
from surehand.analysis.scopes import PLATFORM, Binding, Block, Use
from surehand.analysis.signatures import Signature, count_fault, signatures
from surehand.analysis.spelling import Suggestions, suggest
from surehand.analysis.suspects import Excuse, Suspect
from surehand.analysis.syntax import dotted
from surehand.analysis.values import Class, Instance, Super, Value, class_of
from surehand.analysis.words import in_code, name_span, spans_of

_OF_EVERY_CLASS = frozenset(dir(type))
_MEANT_FOR_SUBCLASSING = re.compile("Mixin|Base|Abstract|Protocol")
_GENERATED = re.compile(r"_.*|.*version.*|.*_pb2.*")
_REQUIREMENT_FILES = ("pyproject.toml", "requirements.txt", "setup.py", "setup.cfg")


def check_attribute(inference: Inference, module: Module, use: Use) -> Suspect | None:
    node = use.node
    assert isinstance(node, ast.Attribute)
    word, name = node.attr, use.scope.mangled(node.attr)
    if "AttributeError" in use.guards or (word.startswith("__") and word.endswith("__")):
        return None
    owners = inference.infer(module, use.scope, node.value)
    is_store = isinstance(node.ctx, ast.Store)
    lacks = _cannot_store if is_store else _lacks
    if not owners or not all(lacks(inference, each, name) for each in owners):
        return None
    receiver = dotted(node.value)
    if receiver and any(receiver in scope.opened for scope in (*module.tops, use.scope)):
        return None
    classes = [each.after if isinstance(each, Super) else class_of(each) for each in owners]
    names = {each for owner in owners for each in _member_names(inference, owner)}
    suggestions = suggest(word, sorted(names))
    if not suggestions.is_close and (PLATFORM in use.guards or any(map(_is_partial, classes))):
        return None
    excuses: list[Excuse] = [] if is_store else [(("stored", word),), (("probed", word),)]
    for owner, cls in zip(owners, classes, strict=True):
        if cls and not is_store and (not cls.exact or isinstance(owner, Super)):
            defined: Excuse = (("defined", word),)
            excuses.append(defined if _is_partial(cls) else (*defined, ("base", cls.name)))
    subject = f"`{classes[0].name}`" if classes[0] else f"Module `{receiver}`"
    span = name_span(use.scope.block, node, word)
    problem = f"{subject} has no attribute `{word}`."
    return Suspect("undefined-attribute", word, span, problem, suggestions, tuple(excuses))


def _is_partial(cls: Class | None) -> bool:
    """Whether the real object is likely to be of a subclass that we cannot see."""
    if cls is None:
        return False
    is_final = cls.name in ("str", "int", "list", "set") and cls.module.is_stub
    is_foreign = cls.module.is_library and not cls.exact and not is_final
    return is_foreign or bool(_MEANT_FOR_SUBCLASSING.search(cls.name))


def _lacks(inference: Inference, owner: Value, name: str) -> bool:
    if isinstance(owner, Module):
        return module_lacks(inference, owner, name)
    cls = owner.after if isinstance(owner, Super) else class_of(owner)
    if cls is None or inference.hierarchy.member(cls, name, skip=isinstance(owner, Super)):
        return False
    if not inference.hierarchy.is_closed(cls):
        return False
    if isinstance(owner, Class) and (name in _OF_EVERY_CLASS or name == "register"):
        return False
    return not any(
        name in (slots(each) or ()) or _library_may_have(inference, each.module, name)
        for each in inference.hierarchy.lineage(cls).classes
    )


def _cannot_store(inference: Inference, owner: Value, name: str) -> bool:
    if not isinstance(owner, Instance) or not inference.hierarchy.is_plain(owner.of):
        return False
    for cls in inference.hierarchy.lineage(owner.of).classes:
        declared, names = slots(cls), cls.module.names(cls.scope)
        if declared is None or {name, "__dict__"} & declared or is_record(cls):
            return False
        if name in names or "__setattr__" in names or not declared:
            return False
    return not _is_partial(owner.of)


def module_lacks(inference: Inference, module: Module, name: str) -> bool:
    return not (
        inference.namespaces.global_name(module, name)
        or inference.finder.submodule(module, name)
        or name.startswith("__")
        or hasattr(types.ModuleType, name)
        or inference.namespaces.global_name(module, "__getattr__")
        or inference.namespaces.may_supply(module, name)
        or _library_may_have(inference, module, name)
        or any(spans_of(inference.finder.twin_text(module), name))
    )


def _library_may_have(inference: Inference, module: Module, name: str) -> bool:
    """Stubs leave names out, and libraries play tricks. Any mention of the name excuses it."""
    if not module.is_library:
        return False
    if module.is_stub and name.startswith("_"):
        return True
    text = inference.finder.twin_text(module) if module.is_stub else module.document.text
    return name in text and any(spans_of(text, name))


def _member_names(inference: Inference, owner: Value) -> set[str]:
    if isinstance(owner, Module):
        return inference.namespaces.global_names(owner) | inference.finder.submodule_names(owner)
    cls = owner.after if isinstance(owner, Super) else class_of(owner)
    assert cls
    prefix = f"_{cls.name.lstrip('_')}__"
    return {re.sub(f"^{prefix}", "__", name) for name in inference.hierarchy.member_names(cls)}


def check_import(inference: Inference, module: Module, binding: Binding) -> Suspect | None:
    alias, imported, block = binding.node, binding.imported, binding.scope.block
    assert isinstance(alias, ast.alias) and imported
    if "ImportError" in binding.guards:
        return None
    path = imported.module if imported.name else alias.name
    source = inference.finder.find(path, module)
    if source is None:
        return _check_module(inference, module, binding, path)
    word = imported.name
    if not word or word == "*" or not module_lacks(inference, source, word):
        return None
    suggestions = suggest(word, sorted(_member_names(inference, source)))
    if PLATFORM in binding.guards and not suggestions.is_close:
        return None
    span = in_code(block, word, *block.span(alias))[0]
    problem = f"Cannot import `{word}`: `{path}` has no such name."
    return Suspect("undefined-import", word, span, problem, suggestions, ((("stored", word),),))


def _check_module(
    inference: Inference, module: Module, binding: Binding, path: str
) -> Suspect | None:
    """The first part of a dotted name that is missing, if it cannot be just not installed."""
    finder, known = inference.finder, "." * (len(path) - len(path.lstrip(".")))
    parent = finder.find(known, module) if known else None
    word = ""
    for word in path.lstrip(".").split("."):
        known += word
        if not (found := finder.find(known, module)):
            break
        parent, known = found, f"{known}."
    if parent:
        suggestions = suggest(word, sorted(finder.submodule_names(parent)))
        is_tricky = parent.writes_globals or re.search(
            r"sys\.modules|__path__", parent.document.text
        )
        is_unsure = _GENERATED.fullmatch(word) or parent.is_library or PLATFORM in binding.guards
        if is_tricky or not parent.is_package or (is_unsure and not suggestions.is_close):
            return None
    else:
        suggestions = suggest(word, sorted(finder.top_level_names(module)))
        if path.startswith(".") or not _is_misspelt_package(inference, word, suggestions):
            return None
    block = binding.scope.block
    start, end = block.span(binding.node)
    if binding.imported and binding.imported.name:
        start, end = block.text.rfind("from", 0, block.text.rfind(path, 0, start)), start
    spans = in_code(block, word, max(start, 0), end)
    problem = f"There is no module `{known}`."
    return Suspect("undefined-import", word, spans[0], problem, suggestions) if spans else None


def _is_misspelt_package(inference: Inference, word: str, suggestions: Suggestions) -> bool:
    if not suggestions.is_close or len(word) < 3 or word in sys.stdlib_module_names:
        return False
    meant = suggestions.names[0]
    # `ujson`, `httpx` and `Queue` are real, though one letter from a module that is here.
    is_doubled = word[-1] == word[-2] or word[0] == word[1]
    if word.lower() == meant.lower() or (meant in word and not is_doubled):
        return False
    if len(word) <= 4 and sorted(word) != sorted(meant):
        return False
    declared = inference.finder.snapshot.readable(_REQUIREMENT_FILES)
    return not any(any(spans_of(each.text.lower(), word.lower())) for each in declared)


def check_call(inference: Inference, module: Module, use: Use) -> Iterator[Suspect]:
    call, block = use.node, use.scope.block
    assert isinstance(call, ast.Call)
    overloads = [] if "TypeError" in use.guards else _overloads(inference, module, use)
    if not overloads:
        return
    if unknown := list(_unknown_keywords(inference, use, overloads)):
        yield from unknown
    elif len(overloads) == 1 and not overloads[0].module.is_library and PLATFORM not in use.guards:
        (signature,) = overloads
        takes_all = all(keyword.arg in signature.keywords for keyword in call.keywords)
        if (takes_all or signature.rest) and (fault := count_fault(signature, call)):
            cls = signature.overridable
            excuses: tuple[Excuse, ...] = ((("base", cls.name),),) if cls else ()
            problem = f"`{signature.name}` {fault}."
            if not _is_partial(cls):
                yield Suspect(
                    "argument-count", "", _callee_span(block, call), problem, excuses=excuses
                )


def _callee_span(block: Block, call: ast.Call) -> tuple[int, int]:
    is_method = isinstance(call.func, ast.Attribute)
    return (
        name_span(block, call.func, getattr(call.func, "attr", ""))
        if is_method
        else block.span(call.func)
    )


def _overloads(inference: Inference, module: Module, use: Use) -> list[Signature]:
    assert isinstance(use.node, ast.Call)
    overloads: list[Signature] = []
    for callee in inference.infer(module, use.scope, use.node.func):
        found = signatures(inference, callee)
        if found is None or (isinstance(callee, Class) and not _is_ordinary(inference, callee)):
            return []
        overloads += found
    return overloads


def _is_ordinary(inference: Inference, cls: Class) -> bool:
    return inference.hierarchy.is_plain(cls) and not inference.hierarchy.lineage(cls).has("Enum")


def _unknown_keywords(
    inference: Inference, use: Use, overloads: list[Signature]
) -> Iterator[Suspect]:
    call = use.node
    assert isinstance(call, ast.Call)
    if not call.keywords or any(each.rest for each in overloads):
        return
    accepted = dict.fromkeys(name for each in overloads for name in each.keywords)
    given = {keyword.arg for keyword in call.keywords}
    given.update((overloads[0].positional or ())[: len(call.args)])
    for keyword in call.keywords:
        word = keyword.arg
        if not word or word in accepted or any(word in (s.positional or ()) for s in overloads):
            continue
        suggestions = suggest(word, [name for name in accepted if name not in given])
        classes = [each.overridable for each in overloads if each.overridable]
        is_foreign = any(each.module.is_library for each in overloads)
        is_unsure = PLATFORM in use.guards or is_foreign or any(map(_is_partial, classes))
        if is_unsure and not suggestions.is_close:
            continue
        if any(
            each.module.is_stub and _library_may_have(inference, each.module, word)
            for each in overloads
        ):
            continue
        excuses: tuple[Excuse, ...] = tuple((("base", cls.name),) for cls in classes)
        yield Suspect(
            "undefined-keyword",
            word,
            name_span(use.scope.block, keyword, word),
            f"`{overloads[0].name}` has no parameter named `{word}`.",
            suggestions,
            () if suggestions.is_close else excuses,
        )
