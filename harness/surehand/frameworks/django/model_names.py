"""What Django makes from a model's name: its table, accessors, permissions and templates."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from surehand.frameworks.django import views
from surehand.frameworks.django.migrations import Migrations, Step, made_elsewhere
from surehand.frameworks.django.models import Models
from surehand.frameworks.django.operations import RECORDED, rename_model
from surehand.frameworks.django.renaming import is_in_admin, of_reverse_name, tables_in_sql
from surehand.frameworks.reading import doubts_at
from surehand.semantic.framework import Companion, Consequence
from surehand.semantic.references.search import companion_selection
from surehand.semantic.references.selection import Selection
from surehand.semantic.symbols import Doubt, Symbol
from surehand.semantic.values import Class

_MADE_FROM_MODEL = (
    r"\bNAME_ptr(?:_id)?\b|\b[gs]et_NAME_order\b",
    r"\b(?:add|change|delete|view)_NAME\b",  # a permission
    r"\w_NAME_(?:add|change|delete)",  # a page of the admin
    r"""(?:['"]|: )\w+\.NAME\b""",  # a label, as in a fixture
    r"""\bmodel(?:_name)?['"]?\s*(?:==?|:)\s*['"]NAME['"]""",  # a content type
    r"""(?:reverse\w*\(\s*|name=|url )['"][\w:]*\bNAME-\w""",  # a router's URL names
)
# What a generic view calls its object or its list.
_IN_CONTEXT = (
    r"""\{[{%][^}]*(?<![\w./'"-])NAME(?:_list)?(?![\w=/'"-])""",
    r"""context\w*(?:\[|\.get\()['"]NAME(?:_list)?['"]""",
)
# The table behind a many-to-many field has a key that is named after each of the two models.
_IN_LINKS = (
    r"\b(?:from_|to_)NAME(?:_id)?\b",
    r"(?i:select|where)\s.*\bNAME_id\b",
    r"\.through\b(?=(?s:.*)\bNAME(?:_id|__|=))",
)
# The names of a relation that cannot be followed, such as the one to a parent model.
_MADE_FOR_RELATION = (r"\bNAME(?:_set\b|__|=)|__NAME\b", r"""['"]NAME['"]""", r"\.NAME\b")


def of_model(selection: Selection, new: str) -> Iterator[Consequence | Step]:
    models, word, texts = Models(selection.model.inference), selection.word, selection.model.texts
    for cls in (c for c in selection.classes if models.of(c) and not models.is_set(c, "abstract")):
        if Migrations.of(selection, cls):
            yield from rename_model(selection, cls, new)
            if is_in_admin(selection, [cls]) or texts.containing("DjangoModelPermissions"):
                reason = f"Its permissions get new names, as `change_{word.lower()}` does."
                yield Doubt.at(selection.definition, f"{reason} Grant them again after `migrate`.")
        elif doubt := made_elsewhere(selection, [cls]):
            yield doubt
        elif not models.meta(cls, "db_table"):
            yield f"`{word}` also names a database table."
        yield from () if models.meta(cls, "db_table") else tables_in_sql(selection, cls)
        companions = _reverse_names(selection, cls, new)
        for each in companions or ():
            yield each
            yield from _of_companion(selection, each)
        yield from _clashes(selection, cls, new)
        yield from _labels_left(selection, cls)
        is_shown = views.may_go_by_name(selection.model.inference, cls)
        forms = _MADE_FROM_MODEL + _IN_CONTEXT * is_shown + _IN_LINKS * _is_linked(selection, cls)
        forms += _MADE_FOR_RELATION if companions is None else ()
        pattern, reason = "|".join(forms), f"Django may make this from `{word}`."
        yield from doubts_at(selection, pattern.replace("NAME", word.lower()), word.lower(), reason)
        if any(re.search(rf"[/_]{word.lower()}[./_]", e) for e in texts.files):
            yield from doubts_at(selection, r"""[/_]\{[\w.]*model_name\}""", "model_name", reason)
        for path in texts.files:
            if re.search(rf"/{word.lower()}_(?:list|detail|form|confirm_delete|archive)", path):
                name = path.rpartition("templates/")[2]
                if is_shown or not texts.containing(name):
                    yield Doubt(path, 0, 0, f"A generic view finds this by the name `{word}`.")


def _of_companion(selection: Selection, companion: Companion) -> Iterator[Doubt]:
    found = companion_selection(selection, companion)
    for made in of_reverse_name(found, companion.new):
        yield made if isinstance(made, Doubt) else Doubt.at(selection.definition, RECORDED)
    for each in found.occurrences:
        if (site := each.site) and site.scope.kind == "class" and not site.argument_of:
            yield Doubt.at(each, f"Clients may know this by the name `{companion.word}`.")


def _clashes(selection: Selection, model: Class, new: str) -> Iterator[Doubt]:
    """Yield the relations whose new reverse name is taken."""
    models = Models(selection.model.inference)
    for field in models.fields(model).values():
        if not field.option("related_name") and (target := models.target(field, model)):
            taken = {*models.fields(target), *models.accessors(target), *models.query_names(target)}
            if new.lower() != model.name.lower() and taken & {new.lower(), f"{new.lower()}_set"}:
                yield Doubt.of_node(field.call, f"`{target.name}` already has a `{new.lower()}`.")


def _labels_left(selection: Selection, model: Class) -> Iterator[Doubt]:
    """Yield each `"app.Model"` that is not known to be this one, as a setting may hold."""
    renamed = {(each.path, each.end) for each in selection.occurrences}
    pattern = rf"""(?<=['"]){Migrations.of(selection, model).label}\.{model.name}(?=['"])"""
    found = doubts_at(selection, pattern, model.name, "Django may find the model by this label.")
    return (e._replace(ends_in_name=True) for e in found if (e.path, e.end) not in renamed)


def _is_linked(selection: Selection, model: Class) -> bool:
    """Return whether the model is at either end of a many-to-many field."""
    models = Models(selection.model.inference)
    fields = (*models.fields(model).values(), *(models.reverse(model) or ()))
    return any(each.is_many and not each.option("through") for each in fields)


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
