"""What Django makes from a model's name: its table, accessors, permissions and templates."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from surehand.frameworks.django import views
from surehand.frameworks.django.migrations import Migrations, Step
from surehand.frameworks.django.models import Models
from surehand.frameworks.django.operations import rename_model
from surehand.frameworks.django.renaming import is_in_admin, tables_in_sql
from surehand.frameworks.reading import doubts_at
from surehand.semantic.framework import Companion, Consequence
from surehand.semantic.references.selection import Selection
from surehand.semantic.symbols import Doubt, Symbol
from surehand.semantic.values import Class

_MADE_FROM_MODEL = (
    r"\bNAME_ptr(?:_id)?\b|\b[gs]et_NAME_order\b",
    r"\b(?:add|change|delete|view)_NAME\b",  # a permission
    r"\w_NAME_(?:add|change|delete)",  # a page of the admin
    r"""(?:['"]|: )\w+\.NAME\b""",  # a label, as in a fixture
    r"""\bmodel(?:_name)?['"]?\s*(?:==?|:)\s*['"]NAME['"]""",  # a content type
    r"""(?:reverse\w*\(\s*|view_name=|url )['"][\w:]*\bNAME-\w""",  # a router's URL names
)
# What a generic view calls its object or its list.
_IN_CONTEXT = (
    r"""\{[{%][^}]*(?<![\w./'"-])NAME(?:_list)?(?![\w=/'"-])""",
    r"""context\w*(?:\[|\.get\()['"]NAME(?:_list)?['"]""",
)
# The names of a relation that cannot be followed, such as the one to a parent model.
_MADE_FOR_RELATION = (r"\bNAME(?:_set\b|__|=)|__NAME\b", r"""['"]NAME['"]""", r"\.NAME\b")


def of_model(selection: Selection, new: str) -> Iterator[Consequence | Step]:
    models, word = Models(selection.model.inference), selection.word
    for cls in (c for c in selection.classes if models.of(c) and not models.is_set(c, "abstract")):
        if Migrations.of(selection, cls):
            yield from rename_model(selection, cls, new)
            if is_in_admin(selection, [cls]):
                reason = f"The admin's permissions get new names, as `change_{word.lower()}` does."
                yield Doubt.at(selection.definition, f"{reason} Grant them again after `migrate`.")
        elif not models.meta(cls, "db_table"):
            yield f"`{word}` also names a database table."
        yield from () if models.meta(cls, "db_table") else tables_in_sql(selection, cls)
        companions = _reverse_names(selection, cls, new)
        yield from companions or ()
        is_shown = views.may_go_by_name(selection.model.inference, cls)
        forms = _MADE_FROM_MODEL + _IN_CONTEXT * is_shown
        forms += _MADE_FOR_RELATION if companions is None else ()
        pattern, reason = "|".join(forms), f"Django may make this from `{word}`."
        yield from doubts_at(selection, pattern.replace("NAME", word.lower()), word.lower(), reason)
        if any(re.search(rf"[/_]{word.lower()}[./_]", e) for e in selection.model.texts.files):
            yield from doubts_at(selection, r"""[/_]\{[\w.]*model_name\}""", "model_name", reason)
        for path in selection.model.texts.files:
            if re.search(rf"/{word.lower()}_(?:list|detail|form|confirm_delete|archive)", path):
                name = path.rpartition("templates/")[2]
                if is_shown or not selection.model.texts.containing(name):
                    yield Doubt(path, 0, 0, f"A generic view finds this by the name `{word}`.")


def _reverse_names(selection: Selection, model: Class, new: str) -> list[Companion] | None:
    """Return `book_set` and `book`, as other models get them. None if some cannot be followed."""
    models, owners = Models(selection.model.inference), defaultdict(list)
    parents = (each for each in selection.model.ancestors(model)[1:] if each.name != "Model")
    if any(models.of(each) and not models.is_set(each, "abstract") for each in parents):
        return None
    for field in (each for each in models.fields(model).values() if each.is_relation):
        field, target = replace(field, owner=model), models.target(field, model)
        if field.option("related_name") and "%(" not in field.call.source:
            continue
        if not target or field.option("related_name") or models.meta(model, "default_related_name"):
            return None
        lookups = [] if field.option("related_query_name") else [field.query_name]
        for name in (field.accessor, *lookups):
            owners[name].append(Symbol.member(target, name))
    return [
        Companion(name, new.lower() + name.removeprefix(model.name.lower()), tuple(symbols))
        for name, symbols in owners.items()
        if selection.model.texts.mentioning(name)
    ]
