"""Calls that do not fit the parameters of what they call."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from surehand.lint.members import absence_from_library, is_partial
from surehand.lint.spelling import suggest
from surehand.lint.suspects import Excuse, Suspect
from surehand.semantic.inference import Inference
from surehand.semantic.module import Module
from surehand.semantic.scopes import PLATFORM, Block, Use
from surehand.semantic.signatures import Signature, count_fault, signatures
from surehand.semantic.spans import name_span
from surehand.semantic.values import Class, Function, Value
from surehand.syntax.nodes import decorator_names


def check_call(inference: Inference, module: Module, use: Use) -> Iterator[Suspect]:
    call, block = use.node, use.scope.block
    assert isinstance(call, ast.Call)
    callees = () if "TypeError" in use.guards else inference.infer(module, use.scope, call.func)
    if not call.keywords and any(map(_is_from_library, callees)):
        return  # only the project's own calls are counted
    if not (known := [each for each in callees if each is not None]):
        return
    # An overload with `**kwargs` says less than the function that does the work.
    found = [signatures(inference, each) for each in _implementations(known) or known]
    overloads = [each for group in found for each in group or ()]
    if not overloads or None in found:
        return
    is_doubtful = not all(_is_as_written(inference, each) for each in callees)
    if unknown := list(_unknown_keywords(inference, use, overloads, is_doubtful)):
        yield from unknown
    elif is_doubtful or PLATFORM in use.guards:
        return
    elif len(overloads) == 1 and not overloads[0].module.is_library:
        (signature,) = overloads
        takes_all = all(keyword.arg in signature.keywords for keyword in call.keywords)
        if (takes_all or signature.rest) and (fault := count_fault(signature, call)):
            cls = signature.overridable
            excuses: tuple[Excuse, ...] = ((("base", cls.name),),) if cls else ()
            problem = f"`{signature.name}` {fault}."
            if not is_partial(cls):
                yield Suspect(
                    "argument-count", "", _callee_span(block, call), problem, excuses=excuses
                )


def _implementations(callees: Sequence[Value]) -> list[Value]:
    return [
        each
        for each in callees
        if not isinstance(each, Function)
        or each.module.is_stub
        or "overload" not in decorator_names(each.node)
    ]


def _is_from_library(callee: Value) -> bool:
    return isinstance(callee, Class | Function) and callee.module.is_library


def _callee_span(block: Block, call: ast.Call) -> tuple[int, int]:
    is_method = isinstance(call.func, ast.Attribute)
    return (
        name_span(block, call.func, getattr(call.func, "attr", ""))
        if is_method
        else block.span(call.func)
    )


def _is_as_written(inference: Inference, callee: Value) -> bool:
    if not isinstance(callee, Class):
        return callee is not None
    hierarchy = inference.hierarchy
    return hierarchy.is_plain(callee) and not hierarchy.mro(callee).has("Enum")


def _unknown_keywords(
    inference: Inference, use: Use, overloads: list[Signature], is_doubtful: bool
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
        is_unsure = PLATFORM in use.guards or is_foreign or any(map(is_partial, classes))
        if is_unsure and not suggestions.is_close:
            continue
        if any(
            each.module.is_stub and not absence_from_library(inference, each.module, word)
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
            is_doubtful=is_doubtful,
            opening=use.scope.block.span(call)[0],
        )
