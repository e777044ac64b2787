"""Keep a renamed field's key in the data, with an alias."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from surehand.frameworks.pydantic.models import (
    MODEL,
    SETTINGS,
    family_of,
    is_as_written,
    models_of,
    outer_data,
    source_of,
)
from surehand.frameworks.reading import importing, inserted, line_after, with_argument
from surehand.semantic.framework import Consequence
from surehand.semantic.libraries import imported_name
from surehand.semantic.references.computed import is_on, lookups
from surehand.semantic.references.exposure import all_exposures
from surehand.semantic.references.library_text import LibraryText
from surehand.semantic.references.listings import is_served, listings
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.symbols import Doubt
from surehand.semantic.values import Class, class_of
from surehand.syntax.imports import Import
from surehand.syntax.unparsing import unparse
from surehand.workspace.edits import FileChange
from surehand.workspace.layout import is_test_file

# Code makes a model by the new name, and its data goes in and out by the old one.
_OPTIONS = "validate_by_name=True, serialize_by_alias=True"
# The options would change other aliases too, and such code sees the data before an alias applies.
_RULES_OUT = re.compile(
    r"alias|by_name|class Config\b|def __init__|model_(?:valid|serial)|root_val"
)
# These go by a field's own name, whatever its alias is.
_BY_OWN_NAME = re.compile(
    r"\bmodel_fields|__(?:pydantic_)?fields|by_alias=(?!True)|\b(?:info|values)\.data\b"
    r"""|(?:copy|dump|dump_json|dict|json)\([^()]*\b(?:update|include|exclude)="""
    r"""(?![{\[](?:\s*['"]\w+['"](?::[^,{}*]+)?,?)*\s*[}\]])"""
)


def alias_for(selection: Selection) -> list[Consequence]:
    """Return the edits and doubts of an alias, or none if it is not needed or cannot work."""
    key = "pydantic alias", selection.word, *selection.symbols
    return selection.model.inference.once(key, lambda: _alias(selection))


def _alias(selection: Selection) -> list[Consequence]:
    model, word, family = selection.model, selection.word, family_of(selection)
    inference, owners = model.inference, models_of(selection)
    ancestor = inference.libraries.ancestor
    can_have_one = all(
        ancestor(each, MODEL)
        and not ancestor(each, SETTINGS, "pydantic.RootModel")
        and is_as_written(inference, each)
        and not _RULES_OUT.search(source_of(inference, each))
        for each in family
    )
    if not family or not can_have_one or word.startswith("_") or owners != selection.owners:
        return []
    is_public = any(each.library.package == "fastapi" for each in all_exposures(selection))
    is_public = is_public or any(is_served(selection, each) for each in listings(selection))
    if not (is_public or any(outer_data(selection, family))):
        return []
    if not any(LibraryText(model, "serialize_by_alias").matching("pydantic", "")):  # before 2.11
        return []
    changes: list[FileChange | None] = []
    # A base that only names the field, as in `exclude`, gets no options to hand down.
    declaring = {symbol.owner for symbol, _ in selection.bindings}
    for symbol, binding in selection.bindings:
        if symbol.owner and binding.scope.kind == "class":
            field = Site(symbol.owner.module, binding.scope, binding.node)
            changes += _aliased(field, word)
            is_first = declaring.isdisjoint(model.ancestors(symbol.owner)[1:])
            changes += _configured(symbol.owner, field) if is_first else ()
    if None in changes:
        return []
    note = f"An alias keeps `{word}` as the key in the data of `{family[0].name}`."
    return [*dict.fromkeys(filter(None, changes)), *_by_own_name(selection, family), note]


def _aliased(field: Site, word: str) -> Iterator[FileChange | None]:
    """Yield None if the field is written in a way that we cannot add to."""
    statement, alias = field.parent, f'alias="{word}"'
    if not isinstance(statement, ast.AnnAssign) or "ClassVar" in unparse(statement.annotation):
        yield None
    elif not statement.value:
        yield inserted(field, field.block.span(statement)[1], f" = Field({alias})")
        yield from importing(field.module, Import("pydantic", "Field"))
    elif imported_name(field.at(statement.value)) == "pydantic.Field":
        yield with_argument(field.at(statement.value), alias)
    elif any(isinstance(each, ast.Call | ast.Name) for each in ast.walk(statement.value)):
        yield None  # it may be a `Field` that is made elsewhere
    else:
        start, end = field.block.span(statement.value)
        is_bare = isinstance(statement.value, ast.Tuple) and field.block.text[start] != "("
        yield None if is_bare else inserted(field, start, "Field(default=")
        yield inserted(field, end, f", {alias})")
        yield from importing(field.module, Import("pydantic", "Field"))


def _configured(cls: Class, field: Site) -> Iterator[FileChange | None]:
    if own := cls.module.names(cls.scope).get("model_config"):
        value = Site(cls.module, own[-1].scope, own[-1].value or own[-1].node)
        yield with_argument(value, _OPTIONS) if isinstance(value.node, ast.Call) else None
    else:
        yield line_after(field, f"model_config = ConfigDict({_OPTIONS})")
        yield from importing(cls.module, Import("pydantic", "ConfigDict"))


def _by_own_name(selection: Selection, family: list[Class]) -> Iterator[Doubt]:
    """Yield the places that may list or look up the model's fields, and would meet the new name."""
    model, index = selection.model, selection.index
    reason = (
        f"This may use the field's own name, which would differ from its key `{selection.word}`."
    )
    for path, text in model.texts.sources.items():
        yield from (
            Doubt(path, *each.span(), reason) for each in _BY_OWN_NAME.finditer(text.content)
        )
    kin = {each for cls in family for each in model.ancestors(cls)}
    for module in model.modules(model.texts.sources):
        for block in module.blocks_holding("attr(", "dict", "vars(", "for "):
            top = Site(module, block.scopes[0], ast.Pass())
            # A test's helper that patches whatever it is given is no reason to stop.
            counted = (True,) if is_test_file(module.path) else (True, None)
            sites = [each for each in lookups(top) if is_on(selection, each) in counted]
            for node in (node for each in block.expand().nodes for node in ast.walk(each)):
                match node:
                    case (
                        ast.Call(ast.Name("dict" | "vars"), [whole, *_])
                        | ast.Attribute(whole, "__dict__")
                        | ast.For(iter=whole)
                        | ast.comprehension(iter=whole)
                    ):
                        site = Site.find(module, block, whole)
                        classes = filter(None, map(class_of, model.type_of(site)))
                        sites += [site] if any(each.itself in kin for each in classes) else []
            for site in sites:
                yield Doubt(module.path, *index.file_span(site, block.span(site.node)), reason)
