"""Names in strings and keywords that their library would reject, such as a misspelt ORM field."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from surehand.lint.spelling import suggest
from surehand.lint.suspects import Suspect
from surehand.semantic.inference import Inference
from surehand.semantic.module import Module
from surehand.semantic.scopes import Block
from surehand.semantic.site import Site
from surehand.semantic.values import class_of
from surehand.syntax.unparsing import unparse

# Code may get a name wrong on purpose.
_EXPECT_ERRORS = ("raises", "assertRaises", "FieldError", "FieldDoesNotExist")


def check_mentions(inference: Inference, module: Module, block: Block) -> Iterator[Suspect]:
    top = Site(module, block.scopes[0], ast.Pass())
    for framework in inference.libraries.of_applications:
        for each in framework.mentions(inference, top):
            if each.accepted is None or each.name in each.accepted or _is_expected(each.site):
                continue
            cls = class_of(each.owners[0]) if each.owners else None
            kind = "attribute" if isinstance(each.site.node, ast.Attribute) else "field"
            is_keyword = isinstance(each.site.node, ast.keyword)
            suggestions = suggest(each.name, sorted(each.accepted))
            if each.owners and not cls:  # The type is unknown, so `fix` asks first.
                suggestions = replace(suggestions, is_clear=False)
            yield Suspect(
                "undefined-keyword" if is_keyword else "undefined-attribute",
                each.name,
                each.span,
                f"`{cls.name}` has no {kind} `{each.name}`."
                if cls
                else f"There is no `{each.name}`.",
                suggestions,
                is_doubtful=each.is_doubtful,
            )


def _is_expected(site: Site) -> bool:
    catchers: list[ast.expr | None] = []
    for child, parent in site.ancestry():
        if isinstance(parent, ast.With):
            catchers.append(parent.items[0].context_expr)
        elif isinstance(parent, ast.Try) and child in parent.body:
            catchers += (each.type for each in parent.handlers)
    return any(word in unparse(each) for each in catchers if each for word in _EXPECT_ERRORS)
