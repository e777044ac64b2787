"""Slips on a value of unknown type that is named after a model, as in `task.titel`."""

from __future__ import annotations

import ast
from dataclasses import replace

from surehand.lint.members import absence_of, member_names
from surehand.lint.spelling import suggest
from surehand.lint.suspects import Suspect
from surehand.semantic.guards import expects
from surehand.semantic.inference import Inference
from surehand.semantic.module import Module
from surehand.semantic.scopes import Use
from surehand.semantic.spans import name_span
from surehand.semantic.values import Class, Instance
from surehand.syntax.nodes import dotted, last_name

# A shorter word that is a slip from a field is often a word in its own right: `data` and `date`.
_LONG_WORD = 6


def check_untyped(inference: Inference, module: Module, use: Use) -> Suspect | None:
    """The type is only a guess, so the suspect is doubtful, and its other uses must fit too."""
    node = use.node
    assert isinstance(node, ast.Attribute)
    model = _model_named(inference, module, last_name(node.value))
    word, receiver = node.attr, dotted(node.value) if model else ""
    if not model or not receiver or any(inference.infer(module, use.scope, node.value)):
        return None
    is_needed = isinstance(node.ctx, ast.Load) and not expects(use.guards, "AttributeError")
    if not is_needed or not absence_of(inference, Instance(model), word):
        return None
    names = member_names(inference, Instance(model))
    nodes = (each.node for each in use.scope.block.attributes)
    others = {n.attr for n in nodes if isinstance(n, ast.Attribute) and dotted(n.value) == receiver}
    others.remove(word)
    if not others <= names or not (others - {"id", "name"} or len(word) >= _LONG_WORD):
        return None
    return Suspect(
        "undefined-attribute",
        word,
        name_span(use.scope.block, node, word),
        f"`{model.name}` has no attribute `{word}`, and `{receiver}` seems to be one.",
        replace(suggest(word, sorted(names)), is_clear=False),  # so that `fix` asks first
        is_doubtful=True,
        opening=use.scope.block.span(node)[0],
    )


def _model_named(inference: Inference, module: Module, variable: str) -> Class | None:
    """Return the model `TaskList` for a variable `task_list`, if the file has that name."""
    name = variable.title().replace("_", "")
    if name not in module.globals or name == variable:
        return None
    match inference.attribute(module, name):
        case (Class() as cls,) if not cls.module.is_library:
            return cls if inference.libraries.added_to(inference, cls)[0] else None
    return None
