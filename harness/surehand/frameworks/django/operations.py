"""The operations that keep a database in step with a renamed field, relation or model."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from surehand.frameworks.django import indexes, replay
from surehand.frameworks.django.fields import Field, app_folder
from surehand.frameworks.django.migrations import (
    Migrations,
    Step,
    made_elsewhere,
    operation,
)
from surehand.frameworks.django.models import Models
from surehand.frameworks.django.repeating import Repeating
from surehand.frameworks.reading import argument, keywords, outer_class, text_of
from surehand.semantic.framework import Consequence
from surehand.semantic.references.selection import Selection
from surehand.semantic.symbols import Doubt
from surehand.semantic.values import Class

# The options that `AlterModelOptions` sets all at once.
_STATE_OPTIONS = (
    "base_manager_name", "default_manager_name", "default_related_name", "get_latest_by", "managed",
    "ordering", "permissions", "default_permissions", "select_on_save", "verbose_name",
    "verbose_name_plural",
)  # fmt: skip
_OWN_NAMES = ("related_name", "related_query_name")
RECORDED = "Migrations record this. Run `makemigrations` after the edit."


def rename_column(selection: Selection, field: Field, new: str) -> Iterator[Consequence | Step]:
    models, old = Models(selection.model.inference), field.name
    for migrations, tables in _by_app(selection, models.tables(field.owner)):
        has_own_name = field.option("db_column")
        if any(models.is_set(each, "managed", False) for each in tables) and not has_own_name:
            reason = "This is a column of a table that Django does not manage."
            yield Doubt.at(selection.definition, reason)
        elif migrations and not migrations.has_string(old):
            yield _not_migrated(selection)
        elif migrations:
            for cls in tables:
                yield from _renamed_in(selection, migrations, cls, new)
        elif doubt := made_elsewhere(selection, tables):
            yield doubt
        elif not has_own_name:
            yield f"`{old}` also names a database column. The app has no migrations."
    for cls in (field.owner, *selection.model.subclasses(field.owner)):
        is_recorded = cls in models.tables(field.owner) or _has_meta(cls)
        if is_recorded and not models.is_set(cls, "abstract"):
            yield from _options(selection, cls, new)
        yield from _by_column(selection, cls) if field.is_relation else ()


def alter_relation(selection: Selection, field: Field, new: str) -> Iterator[Consequence | Step]:
    """No column changes with a `related_name` or a limit on choices, but migrations record it."""
    migrations, model = Migrations.of(selection, field.owner), field.owner.name.lower()
    if not migrations:
        return
    if not migrations.has_string(selection.word):
        yield _not_migrated(selection)
        return
    try:
        written = Repeating(selection, new).relation(field)
    except ValueError:
        reason = "This field must be repeated in a migration. Run `makemigrations` after the edit."
        yield Doubt.of_node(field.call, reason)
        return
    altered = operation("AlterField", model_name=model, name=field.name, field=written)
    title, users = f"alter_{model}_{field.name}", migrations.users_of(field.owner)
    yield Step(migrations.folder, altered, title, "records the new name", after=users)


def rename_model(selection: Selection, model: Class, new: str) -> Iterator[Consequence | Step]:
    models, migrations = Models(selection.model.inference), Migrations.of(selection, model)
    if not migrations.has_string(model.name):
        yield _not_migrated(selection)
        return
    if models.is_set(model, "managed", False) and not models.meta(model, "db_table"):
        yield Doubt.at(selection.definition, "This names a table that Django does not manage.")
    if models.user(model) == model:
        reason = "Old migrations find the user model by `AUTH_USER_MODEL`, so it needs this name."
        yield Doubt.at(selection.definition, reason)
    if new.lower() == model.name.lower():
        yield Doubt.at(selection.definition, "Django cannot migrate a change of case alone.")
    yield from replay.doubts(selection, model)
    yield from replay.edited_helpers(selection)
    more = "are made from this model's name, and need a migration too."
    for option in ("indexes", "constraints"):
        site = models.meta(model, option)
        for each in map(site.at, getattr(site.node, "elts", [site.node])) if site else ():
            if "%(class)s" in (text_of(argument(each, -1, "name")) or "%(class)s"):
                yield Doubt.of_node(each, f"The names of these {option} {more}")
    for field in models.fields(model).values():
        if "%(" in field.call.source:
            yield Doubt.of_node(field.call, f"The names of this relation {more}")
    for child in selection.model.subclasses(model):
        reason = f"`{child.name}` is derived from this model, and Django cannot migrate its base."
        yield Doubt.at(selection.definition, reason)
    renamed = operation("RenameModel", old_name=model.name, new_name=new)
    title, users = f"rename_{model.name}_{new}", migrations.users_of(model)
    yield Step(migrations.folder, renamed, title, "renames the model", after=users)


def recorded(
    selection: Selection, new: str, migrated: Collection[Class] = ()
) -> Iterator[Consequence | Step]:
    """Yield for the names in options that migrations record, less the `Meta` of these models."""
    models, beside = Models(selection.model.inference), list[Field]()
    yield from replay.edited_helpers(selection)
    for each in selection.occurrences:
        site = each.site
        if not site or site.scope.kind != "class" or not each.is_mention or each.defines:
            continue
        cls = Class(site.module, site.module.whole(site.scope))
        holder = outer_class(cls) if cls.name == "Meta" else cls
        if not holder or not models.of(holder) or not Migrations.of(selection, holder):
            continue
        if holder == cls:
            beside += models.fields(cls).values()
        elif holder not in migrated:
            yield Doubt.at(each, RECORDED)
    for field in (each for each in dict.fromkeys(beside) if each.is_stored):
        # `RenameField` sees to `to_field` itself.
        options = [*keywords(field.call), *map(field.call.at, getattr(field.call.node, "args", ()))]
        given = [e for e in options if getattr(e.node, "arg", "") not in ("to_field", *_OWN_NAMES)]
        if not any(map(Repeating(selection, new).is_edited, given)):
            continue
        is_alone = models.tables(field.owner) == [field.owner] and field.name != selection.word
        if field.is_relation and is_alone:
            yield from alter_relation(selection, field, new)
        else:
            yield Doubt.of_node(field.call, RECORDED)


def _by_app(selection: Selection, tables: list[Class]) -> Iterator[tuple[Migrations, list[Class]]]:
    folders = {each: app_folder(selection.model.inference, each) for each in tables}
    for folder in dict.fromkeys(folders.values()):
        yield Migrations(selection, folder), [e for e in tables if folders[e] == folder]


def _not_migrated(selection: Selection) -> Doubt:
    reason = f"No migration has `{selection.word}` yet. Run `makemigrations` first."
    return Doubt.at(selection.definition, reason)


def _renamed_in(
    selection: Selection, migrations: Migrations, model: Class, new: str
) -> Iterator[Consequence | Step]:
    """Yield what renames the column of one table."""
    old, name = selection.word, model.name.lower()
    about = f"rename_{old}_{name}_{new}", "renames the column"
    found = list(indexes.rebuilt(selection, model, new))
    rebuilt = [each for each in found if isinstance(each, indexes.Rebuilt)]
    renamed = operation("RenameField", model_name=name, old_name=old, new_name=new)
    for each in (*(e.removal for e in rebuilt), renamed, *(e.addition for e in rebuilt)):
        yield Step(migrations.folder, each, *about, after=migrations.users_of(model))
    yield from (each for each in found if isinstance(each, Doubt))
    if rebuilt:
        yield f"The indexes and constraints on `{old}` are dropped and made again."
    yield from replay.doubts(selection, model)


def _has_meta(model: Class) -> bool:
    """Migrations record a proxy's or a child's own options, and not those that it inherits."""
    return "Meta" in model.module.names(model.scope)


def _by_column(selection: Selection, model: Class) -> Iterator[Doubt]:
    """Yield the options that name a relation as `owner_id`, which no step here repeats."""
    models = Models(selection.model.inference)
    for option in (*_STATE_OPTIONS, "indexes", "constraints", "unique_together"):
        site = models.meta(model, option) if Migrations.of(selection, model) else None
        if site and re.search(rf"\b{selection.word}_id(?:\b|__)", site.source):
            yield Doubt.of_node(site, RECORDED)


def _options(selection: Selection, model: Class, new: str) -> Iterator[Consequence | Step]:
    """Yield the model's options afterwards, if they name the field. `RenameField` leaves them."""
    models, repeating = Models(selection.model.inference), Repeating(selection, new)
    migrations, name, options = Migrations.of(selection, model), model.name.lower(), {}
    if (site := models.meta(model, "order_with_respect_to")) and repeating.is_edited(site):
        yield Doubt.of_node(site, RECORDED)
    sites = {option: site for option in _STATE_OPTIONS if (site := models.meta(model, option))}
    if not migrations or not any(map(repeating.is_edited, sites.values())):
        return
    for option, site in sites.items():
        try:
            options[option] = repeating.value(site)
        except ValueError:
            reason = "This option must be repeated in the migration, and is no literal."
            yield Doubt.of_node(site, reason)
    altered = operation("AlterModelOptions", name=name, options=options)
    yield Step(migrations.folder, altered, f"alter_{name}_options", "records the new name")
