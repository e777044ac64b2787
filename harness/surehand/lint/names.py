"""Bare names that have no value where they are read."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator

from surehand.lint.spelling import distances, suggest
from surehand.lint.suspects import Excuse, Suspect
from surehand.semantic.guards import expects
from surehand.semantic.inference import Inference
from surehand.semantic.module import Module
from surehand.semantic.namespaces import BUILTINS, Found
from surehand.semantic.scopes import ANNOTATION, PLATFORM, TYPING, Binding, Block, Scope, Use
from surehand.semantic.spans import name_span
from surehand.semantic.values import Class, Form, Value

CODE = "undefined-name"
_BUILTINS = sorted(BUILTINS - {"help", "copyright", "credits", "license"})  # for a prompt only


def check_name(inference: Inference, module: Module, use: Use) -> Suspect | None:
    assert isinstance(use.node, ast.Name)
    word = use.node.id
    if not use.early and _has_run_time_value(use.scope.bindings.get(word, ())):
        return None  # Most names are local, and need no lookup.
    found = inference.namespaces.lookup(module, use.scope, word, use)
    is_global = not found or found.scope.kind == "module"
    is_early = use.early and not (is_global and use.scope.kind == "function")
    if found and not is_early and _has_run_time_value(found.bindings):
        return None
    if not found and word in BUILTINS:
        return None
    heads = [
        (v, at) for head, at in use.subscripts for v in inference.infer(module, use.scope, head)
    ]
    if expects(use.guards, "NameError") or not all(_takes_type(inference, *h) for h in heads):
        return None
    # A library may look the name up by itself, as SQLAlchemy does with `Mapped["Order"]`.
    is_libraries = any(
        isinstance(head, Class) and inference.libraries.is_third_party(head.module)
        for head, _ in heads
    )
    if is_libraries and not word[0].isupper():
        return None
    is_supplied = is_global and _is_supplied(inference, module, word)
    is_doubtful = is_supplied or is_libraries or "NameError" in use.guards
    if word in module.unparsed_words or (found and is_doubtful):
        return None
    if is_supplied and not _may_be_computed(inference, module, word):
        return None
    span = name_span(use.scope.block, use.node, word)
    excuses: tuple[Excuse, ...] = ((("builtin", word),),) if is_global else ()
    if found:
        problem = _without_value(inference, module, use, found)
        excuses += ((("stored", word),),) if is_global else ()
        return (
            Suspect(CODE, word, span, f"`{word}` {problem}.", excuses=excuses) if problem else None
        )
    visible = list(_visible(inference, module, use, word))
    # Builtins do not count here, since Python 2's `xrange` is one slip from `range`.
    if (is_doubtful or PLATFORM in use.guards) and not suggest(word, visible).is_close:
        return None
    suggestions = suggest(word, [*visible, *_BUILTINS])
    receiver = _receiver_with(inference, module, use.scope, word)
    problem = f"`{word}` is not defined."
    return Suspect(CODE, word, span, problem, suggestions, excuses, use, receiver, is_doubtful)


def check_exports(inference: Inference, module: Module, block: Block) -> Iterator[Suspect]:
    namespaces = inference.namespaces
    for string in (string for home, string in module.export_list if home is block):
        word = str(string.value)
        if namespaces.global_name(module, word) or "__getattr__" in module.globals:
            continue
        if word.isidentifier() and not _is_supplied(inference, module, word):
            names = namespaces.global_names(module) | inference.resolver.submodule_names(module)
            problem = f"`{word}` is in `__all__`, but is not defined."
            span = name_span(block, string, word)
            yield Suspect(CODE, word, span, problem, suggest(word, sorted(names)))


def _takes_type(inference: Inference, head: Value, position: int) -> bool:
    """Return False where a quoted word in `head[...]` may be a value, as for `Literal`."""
    if isinstance(head, Class):
        found = inference.hierarchy.member(head, "__class_getitem__")
        return not found or found.module.is_library
    is_metadata = head == Form("Annotated") and position > 0
    return isinstance(head, Form) and head != Form("Literal") and not is_metadata


def _has_run_time_value(bindings: Iterable[Binding]) -> bool:
    for each in bindings:  # noqa: SIM110, as this runs for every name and `any` is slower
        if each.kind != "declaration" and TYPING not in each.guards:
            return True
    return False


def _is_supplied(inference: Inference, module: Module, word: str) -> bool:
    return (
        word in BUILTINS
        or word in inference.resolver.snapshot.settings.builtins
        or inference.namespaces.may_supply(module, word)
        or inference.resolver.submodule(module, word) is not None
    )


def _may_be_computed(inference: Inference, module: Module, word: str) -> bool:
    """Whether only a write to `globals()` could supply it."""
    is_declared = word in inference.resolver.snapshot.settings.builtins
    is_submodule = inference.resolver.submodule(module, word) is not None
    return inference.namespaces.only_writes_globals(module) and not (is_declared or is_submodule)


def _without_value(inference: Inference, module: Module, use: Use, found: Found) -> str | None:
    """Why a name that is bound somewhere in its scope has no value at this use."""
    version = inference.resolver.python_version(module) or (3, 0)
    is_lazy = module.is_lazy(use) or (ANNOTATION in use.guards and version >= (3, 14))
    if is_lazy or use.guards & {TYPING, PLATFORM} or found.module is not module:
        return None
    if not _has_run_time_value(found.bindings):
        if all(each.kind == "import" for each in found.bindings):
            return "is imported only for type checkers, but is used when the code runs"
        is_bare = not any(TYPING in each.guards for each in found.bindings)
        return "is annotated, but never gets a value" if is_bare else None
    is_own = module.whole(use.scope) is found.scope and not use.scope.block.fault
    if (
        is_own
        and module.is_before(use, list(found.bindings))
        and "*" not in module.names(found.scope)
    ):
        return "has no value yet, or no longer has one, where it is read here"
    return None


def _visible(inference: Inference, module: Module, use: Use, word: str) -> Iterator[str]:
    """The names like `word` that would have a value here, nearest scope first."""
    scope: Scope | None = use.scope
    while scope:
        is_top = scope.kind == "module"
        names = inference.namespaces.global_names(module) if is_top else module.names(scope)
        for name in sorted(distances(word, names)):
            bindings = module.names(scope).get(name)
            is_later = scope is use.scope and bindings and _all_later(module, use, name)
            if module.home_of(name, use.scope) is module.whole(scope) and not is_later:
                yield name
        scope = scope.parent


def _all_later(module: Module, use: Use, name: str) -> bool:
    line = module.line_of(use.scope.block, use.node)
    return not module.is_lazy(use) and all(
        each.kind != "parameter"
        and each.scope.kind == use.scope.kind != "comprehension"
        and module.line_of(each.scope.block, each.node) > line
        for each in module.names(use.scope)[name]
    )


def _receiver_with(inference: Inference, module: Module, start: Scope, word: str) -> str:
    scope: Scope | None = start
    while scope and not scope.owner:
        scope = scope.parent
    # A method seldom calls itself. More often it hands over to a function of the same name.
    if not scope or not scope.owner or getattr(scope.node, "name", "") == word:
        return ""
    receivers = [name for name, bindings in scope.bindings.items() if bindings[0].is_receiver]
    cls = Class(module, module.whole(scope.owner))
    return (
        receivers[0] if receivers and inference.hierarchy.member(cls, scope.mangled(word)) else ""
    )
