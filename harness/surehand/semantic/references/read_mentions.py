"""The occurrences that a framework recognises: names that its library reads."""

from __future__ import annotations

import ast
from itertools import islice

from surehand.semantic.module import Module
from surehand.semantic.references.word_index import WordIndex
from surehand.semantic.scopes import Block
from surehand.semantic.site import Site
from surehand.semantic.symbols import Role


def read_mentions(index: WordIndex, module: Module, block: Block) -> None:
    inference, top = index.model.inference, Site(module, block.scopes[0], ast.Pass())
    if index.is_history(module.path) or not block.may_mention(index.word):
        return
    for framework in inference.libraries.of_applications:
        for each in (m for m in framework.mentions(inference, top) if m.name == index.word):
            if each.owners:
                occurrence = index.add_attribute(each.site, each.span, None, each.owners)
                occurrence.is_mention, occurrence.defines = True, each.defines
                occurrence.is_guessed = _is_in_guessed_call(index, each.site)
            else:
                role: Role = "name" if each.symbols else "other"
                index.add_at(each.site, each.span, role, *each.symbols).is_mention = True


def _is_in_guessed_call(index: WordIndex, mention: Site) -> bool:
    """As the `title` of `x.books.filter(title=...)` is, where `x` is unknown."""
    calls = (parent for _, parent in mention.ancestry() if isinstance(parent, ast.Call))
    return any(index.model.inference.is_guessed(mention.at(call.func)) for call in islice(calls, 1))
