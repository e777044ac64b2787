"""Doubts about a string that code may put into a tag, as in `Template("{{ %s }}" % "a|shout")`."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from surehand.semantic.built_strings import whole_string, whole_text
from surehand.semantic.model import SemanticModel
from surehand.semantic.references.read_strings import is_in_prose_or_path
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.symbols import Decision, Occurrence
from surehand.semantic.texts import whole_words
from surehand.syntax.built_text import built_text
from surehand.syntax.nodes import FunctionNode, descendants, string_value
from surehand.syntax.templates import Tag, has_open_tag
from surehand.syntax.words import holds
from surehand.workspace.document import is_python

_OPENERS = ("{{", "{%")
_IS_FILTERS_ARGUMENT = re.compile(r"""\|\s*\w+[:(]['"]\Z""")


def decide(selection: Selection, occurrence: Occurrence, *, is_exposed: bool) -> Decision:
    """With `is_exposed`, a library gets the symbol, so it may be a tag or a filter."""
    site, word = occurrence.site, selection.word
    may_be_called = is_exposed and (selection.functions or selection.takers)
    if not site or occurrence.tag or not (selection.owners or may_be_called):
        return False
    if is_in_prose_or_path(site):
        return False
    text = whole_text(selection.model.inference, site)
    for start, end in whole_words(text, word):
        tag = Tag("{% " + text[:start], text[end:] + " %}")
        if selection.owners:
            fits = tag.is_attribute or _IS_FILTERS_ARGUMENT.search(tag.before) is not None
        else:
            fits = tag.is_keyword if selection.takers else tag.names_function
        if fits and (tag.is_filter or _can_reach_tag(selection.model, site)):
            return f"This may be put into a template's tag, and mean `{word}`."
    return False


def _can_reach_tag(model: SemanticModel, string: Site) -> bool:
    """Return whether its file has a tag with a hole, or names a function that has."""
    path, text = string.module.path, string.module.document.text
    makers = model.inference.once("open tags", lambda: set(_open_tags(model)))
    return any(home == path or (name and holds(text, name)) for home, name in makers)


def _open_tags(model: SemanticModel) -> Iterator[tuple[str, str]]:
    """Yield the file of each tag that code completes, with the function or constant that has it."""
    paths = {path for each in _OPENERS for path in model.texts.containing(each) if is_python(path)}
    for module in model.modules(sorted(paths)):
        for block in module.blocks_holding(*_OPENERS):
            for node in (each for top in block.nodes for each in descendants(top)):
                if any(each in (string_value(node) or "") for each in _OPENERS):
                    site = whole_string(Site.find(module, block, node))
                    if has_open_tag(built_text(site.node)):
                        yield module.path, _name_of(site.surroundings.node)


def _name_of(holder: ast.AST) -> str:
    match holder:
        case ast.Assign([ast.Name(name)]):
            return name
    return holder.name if isinstance(holder, FunctionNode) else ""
