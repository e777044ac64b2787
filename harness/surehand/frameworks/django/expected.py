"""The members of a model whose names Django knows without being told in code."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from surehand.frameworks.django.migrations import Migrations
from surehand.frameworks.django.models import MANAGERS, USER, Models
from surehand.frameworks.django.queries import NAME_FIELDS
from surehand.frameworks.django.renaming import model_fields
from surehand.frameworks.reading import class_value, doubts_at, text_of
from surehand.semantic.references.computed import built_names
from surehand.semantic.references.exposure import outermost
from surehand.semantic.references.selection import Selection
from surehand.semantic.symbols import Doubt
from surehand.semantic.values import UNSEEN_RESULT, class_of
from surehand.syntax.nodes import last_name
from surehand.workspace.layout import is_test_file

_GENERIC = (
    r"Generic(?:ForeignKey|Relation|TabularInline|StackedInline)|generic_inlineformset_factory"
)
_OF_SITE = "CurrentSiteManager"
# By the field's name, the classes that expect it.
_EXPECTED_BY = {
    "content_type": _GENERIC,
    "object_id": _GENERIC,
    "site": _OF_SITE,
    "sites": _OF_SITE,
    "slug": r"slug_url_kwarg",
}
_TAKE_ONE_NAME = ("F", "Sum", "Avg", "Min", "Max", "Count", "OuterRef", "get_field", "save")
_CALLED = ("get_absolute_url", "natural_key")
_OF_USER = ("email", "first_name", "last_name", "is_staff", "is_superuser")


def doubts(selection: Selection) -> Iterator[Doubt]:
    yield from _fixed(selection)
    yield from _supplied(selection)
    yield from _copied(selection)
    yield from _built(selection)
    yield from _labelled(selection)


def can_keep_hook(selection: Selection) -> bool:
    """Return whether it is a method that Django calls on a model, and an alias would serve for it.

    An alias does not follow an override, a patch, or Django's setting that replaces the method.
    """
    if selection.word not in _CALLED or selection.model.texts.containing("ABSOLUTE_URL_OVERRIDES"):
        return False
    models, sites = Models(selection.model.inference), (e.site for e in selection.occurrences)
    is_replaced = any(
        isinstance(each.node, ast.Constant) or type(getattr(each.node, "ctx", None)) is ast.Store
        for each in filter(None, sites)
    )
    is_sole = len(selection.bindings) == len(selection.functions) == 1
    return is_sole and not is_replaced and any(map(models.of, selection.owners))


def _supplied(selection: Selection) -> Iterator[Doubt]:
    """A hint such as `owner_id: int` only describes an attribute that Django makes."""
    models, word = Models(selection.model.inference), selection.word
    for symbol, binding in selection.bindings:
        cls = models.of(symbol.owner)
        if not cls or word in models.fields(cls):
            continue
        is_manager = binding.value and word == "objects"
        if word in models.members(cls).names and not is_manager:
            reason = f"Django or a query gives `{cls.name}` an attribute `{word}`, by that name."
            yield Doubt.at(selection.definition, reason)
        managers = rf"""managers=\[[^]]*?['"]{word}['"]"""
        migrations = Migrations.of(selection, cls)
        if (is_manager and migrations) or re.search(managers, migrations.text):
            reason = "Migrations record a manager that is not `objects`, so this needs a new one."
            yield Doubt.at(selection.definition, reason)


def _labelled(selection: Selection) -> Iterator[Doubt]:
    """Yield where a test expects the label that Django makes from the field's name."""
    if all(each.has_label for each in model_fields(selection)):
        return
    label, texts = selection.word.replace("_", " "), selection.model.texts
    shown = label.capitalize()
    pattern = rf"""(?<=['">]){shown}(?=['":<])|with this {shown} """
    pattern += rf"|\b(?:{label}|{shown})\b" if " " in label else ""
    for path in sorted(filter(is_test_file, {*texts.containing(label), *texts.containing(shown)})):
        for each in re.finditer(
            rf"(?m)^[^#\n]*\bassert[^#\n]*?({pattern})", texts.files[path].content
        ):
            reason = f"Django makes this label from `{selection.word}`, so it would change."
            yield Doubt(path, *each.span(1), reason)


def _built(selection: Selection) -> Iterator[Doubt]:
    """Yield each name such as `f"title_{language}"` that goes to a query."""
    for name in built_names(selection) if model_fields(selection) else ():
        callee = last_name(outermost(name).argument_of)
        if callee in (*NAME_FIELDS, *_TAKE_ONE_NAME):
            yield Doubt.of_node(name, f"A query may get `{selection.word}` by this name.")


def _copied(selection: Selection) -> Iterator[Doubt]:
    """Yield each object that Django gives the whole model to, as one that keeps its history."""
    model, inference = selection.model, selection.model.inference
    models, owners = Models(inference), (each.owner for each in model_fields(selection))
    family = (
        c for cls in owners for sub in (cls, *model.subclasses(cls)) for c in model.ancestors(sub)
    )
    for cls in dict.fromkeys(each for each in family if not each.module.is_library):
        for name in sorted(cls.module.names(cls.scope).keys() - models.fields(cls).keys()):
            made = class_value(inference, cls, name)
            kinds = inference.at(made) if made and isinstance(made.node, ast.Call) else ()
            is_given = any(
                inference.hierarchy.member(kind, "contribute_to_class")
                and not inference.libraries.ancestor(kind, *MANAGERS)
                for kind in filter(None, map(class_of, kinds))
            )
            is_unread = UNSEEN_RESULT in kinds and not name.isupper()
            if made and (is_given or (is_unread and "Manager" not in made.source)):
                reason = f"This gets the model, and may keep its own copy of `{selection.word}`."
                yield Doubt.of_node(made, reason)


def _fixed(selection: Selection) -> Iterator[Doubt]:
    """Yield where Django looks for the field under a fixed name, unless it is told another."""
    model, word = selection.model, selection.word
    owners = (each.owner for each in model_fields(selection))
    family = [each for cls in owners for each in (cls, *model.subclasses(cls))]
    for user in (each for each in family if model.inference.libraries.ancestor(each, USER)):
        is_told = word == "email" and text_of(class_value(model.inference, user, "EMAIL_FIELD"))
        if word in _OF_USER and not is_told:
            yield Doubt.at(selection.definition, f"Django reads a user's `{word}` by that name.")
    if word in _EXPECTED_BY and family:
        kin = (
            each for cls in family for each in model.ancestors(cls) if not each.module.is_library
        )
        paths = {path for cls in kin for path in model.texts.sources_holding(cls.name)}
        # A use that spells the name is followed, or is in doubt as a string.
        pattern = rf"""\b(?:{_EXPECTED_BY[word]})\b(?!\([^()]*['"]{word}['"])"""
        reason = f"Unless it is told another name, this looks for a field named `{word}`."
        for each in doubts_at(selection, pattern, "", reason):
            before = model.texts.files[each.path].content[: each.start]
            is_import = re.search(r"\bimport (?:\([^)]*|.*)\Z", before[-400:])
            if each.path in paths and not is_import:
                yield each
