"""The occurrences in templates' tags."""

from __future__ import annotations

import ast
import re

from surehand.semantic.references.members import meaning
from surehand.semantic.references.template_types import TemplateTypes
from surehand.semantic.references.word_index import WordIndex
from surehand.semantic.site import Site
from surehand.semantic.values import Instance, Value, is_known
from surehand.syntax.templates import missing_marks, tag_around
from surehand.syntax.words import Span


def read_inline_tag(index: WordIndex, site: Site, span: Span) -> bool:
    """Read the word in a Python string that is a template, or a piece of one."""
    start, end = site.block.span(site.node)
    text, at = site.block.text[start:end], span[0] - start
    is_escaped = "{{%" in text or "{{{{" in text  # In an f-string, a plain `{{` is no tag.
    is_formatted = isinstance(site.parent, ast.JoinedStr)
    if isinstance(site.parent, ast.Expr) or (is_formatted and not is_escaped):
        return False
    opener, closer = missing_marks(text, at) if isinstance(site.parent, ast.BinOp) else ("", "")
    at, shift = at + len(opener), index.file_span(site, (start, end))[0] - len(opener)
    inner = at, at + span[1] - span[0]
    bare = re.sub(r"""\A\w*['"]+""", lambda quote: "_" * len(quote[0]), text) if opener else text
    return read_tag(index, site.module.path, opener + bare + closer, inner, shift)


def read_tag(index: WordIndex, path: str, text: str, span: Span, shift: int = 0) -> bool:
    """Add the word if it stands in a tag. `shift` is where the text starts in its file."""
    if not (tag := tag_around(text, *span, path)):
        return False
    place, answers = (
        (span[0] + shift, span[1] + shift),
        (each.read_tag(index, tag) for each in index.model.frameworks),
    )
    if (symbols := next((each for each in answers if each is not None), None)) is not None:
        occurrence = index.add(path, place, "name" if symbols else "other", *symbols)
    elif tag.is_attribute and not index.is_partial:
        guesses = index.model.inference.guesses
        values = TemplateTypes(index.model, path, text).value(tag.receiver, span[0])
        is_guessed = index.model.inference.guesses != guesses
        symbols, is_open = meaning(index.model.inference, values, index.word)
        is_foreign = not symbols and is_known(values) and not any(map(_is_mapping, values))
        occurrence = index.add(path, place, "other" if is_foreign else "attribute", *symbols)
        occurrence.is_open, occurrence.is_guessed = is_open, is_guessed
    else:
        occurrence = index.add(path, place, "text")
    occurrence.tag = tag
    return True


def _is_mapping(value: Value) -> bool:
    """Return whether a template's dot may look up a key. `vars(x)` makes keys of attributes."""
    return not isinstance(value, Instance) or value.of.name == "dict"
