"""The fields that parts of Django look for under a fixed name, unless they are told another."""

from __future__ import annotations

import re
from collections.abc import Iterator

from surehand.frameworks.django.models import USER
from surehand.frameworks.django.renaming import model_fields
from surehand.frameworks.reading import class_value, doubts_at, text_of
from surehand.semantic.references.selection import Selection
from surehand.semantic.symbols import Doubt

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
_OF_USER = ("email", "first_name", "last_name", "is_staff", "is_superuser")


def doubts(selection: Selection) -> Iterator[Doubt]:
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
