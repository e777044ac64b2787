"""The occurrences in templates' tags."""

from __future__ import annotations

import ast

from surehand.semantic.built_strings import text_around, whole_text
from surehand.semantic.references.members import meaning
from surehand.semantic.references.template_types import TemplateTypes
from surehand.semantic.references.word_index import WordIndex
from surehand.semantic.site import Site
from surehand.semantic.values import Instance, Value, is_known
from surehand.syntax.templates import closed, tag_around, tags
from surehand.syntax.words import Span


def read_inline_tag(index: WordIndex, site: Site, span: Span) -> bool:
    """Read the word in a Python string that is a template, or a piece of one."""
    inference = index.model.inference
    whole = "" if isinstance(site.parent, ast.Expr) else closed(whole_text(inference, site))
    is_in_tag = any(index.word in each[0] for each in tags(whole))  # which spares a second parse
    if not is_in_tag or not (around := text_around(inference, site, span)):
        return False
    text, start = closed(index.word.join(around)), len(around[0])
    inner = start, start + len(index.word)
    return read_tag(index, site.module.path, text, inner, index.file_span(site, span))


def read_tag(index: WordIndex, path: str, text: str, span: Span, place: Span | None = None) -> bool:
    """Add the word if it stands in a tag. `place` is its span in the file, if that differs."""
    if not (tag := tag_around(text, *span, path)):
        return False
    place, answers = place or span, (each.read_tag(index, tag) for each in index.model.frameworks)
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
