"""The operations that keep a database in step with a renamed field, relation or model."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator

from surehand.frameworks.django import replay
from surehand.frameworks.django.fields import Field, app_folder
from surehand.frameworks.django.migrations import (
    Code,
    Migrations,
    Step,
    call,
    made_elsewhere,
    operation,
)
from surehand.frameworks.django.models import Models
from surehand.frameworks.reading import argument, class_at, keywords, outer_class, text_of
from surehand.semantic.framework import Consequence
from surehand.semantic.libraries import imported_name
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.symbols import Doubt
from surehand.semantic.values import Class

# The options that `AlterModelOptions` sets all at once.
_STATE_OPTIONS = (
    "base_manager_name", "default_manager_name", "default_related_name", "get_latest_by", "managed",
    "ordering", "permissions", "default_permissions", "select_on_save", "verbose_name",
    "verbose_name_plural",
)  # fmt: skip
_OWN_NAMES = ("related_name", "related_query_name")
_OF_MODELS = "django.db.models."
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
                name, options = cls.name.lower(), _options(selection, cls, new)
                about = f"rename_{old}_{name}_{new}", "renames the column"
                renamed = operation("RenameField", model_name=name, old_name=old, new_name=new)
                yield Step(migrations.folder, renamed, *about, after=migrations.users_of(cls))
                yield from replay.doubts(selection, cls)
                if isinstance(options, Doubt):
                    yield options
                elif options:
                    altered = operation("AlterModelOptions", name=name, options=options)
                    yield Step(migrations.folder, altered, *about)
        elif doubt := made_elsewhere(selection, tables):
            yield doubt
        elif not has_own_name:
            yield f"`{old}` also names a database column. The app has no migrations."


def alter_relation(selection: Selection, field: Field, new: str) -> Iterator[Consequence | Step]:
    """No column changes with a `related_name` or a limit on choices, but migrations record it."""
    migrations, model = Migrations.of(selection, field.owner), field.owner.name.lower()
    if not migrations:
        return
    if not migrations.has_string(selection.word):
        yield _not_migrated(selection)
        return
    try:
        written = _field(selection, field, new)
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
        if not any(_holds(selection, each) for each in given):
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


def _holds(selection: Selection, site: Site | None) -> bool:
    """Return whether the rename edits this expression."""
    renamed = {each.site.node for each in selection.occurrences if each.site}
    return site is not None and not renamed.isdisjoint(ast.walk(site.node))


def _options(selection: Selection, model: Class, new: str) -> dict[str, object] | Doubt:
    """Return the model's options afterwards, if they name the field. `RenameField` leaves them."""
    models, options = Models(selection.model.inference), {}
    for name in ("indexes", "constraints", "order_with_respect_to"):
        if (site := models.meta(model, name)) and _holds(selection, site):
            reason = f"`{selection.word}` is in `{name}`, which would need a migration too."
            return Doubt.of_node(site, reason)
    sites = {name: site for name in _STATE_OPTIONS if (site := models.meta(model, name))}
    for name, site in sites.items() if any(_holds(selection, e) for e in sites.values()) else ():
        try:
            options[name] = _afterwards(selection, site, new)
        except ValueError:
            reason = "This option must be repeated in the migration, and is no literal."
            return Doubt.of_node(site, reason)
    return options


def _field(selection: Selection, field: Field, new: str) -> Code:
    """Return a relation as a migration writes it. Raises ValueError if that takes running it."""
    site, kind, arguments = field.call, imported_name(field.call), {}
    assert isinstance(site.node, ast.Call)
    if not kind.startswith(_OF_MODELS):
        raise ValueError(kind)
    positional = zip(("to", "on_delete")[: len(site.node.args)], site.node.args, strict=True)
    for name, node in (*positional, *((each.arg, each.value) for each in site.node.keywords)):
        if not name:
            raise ValueError(node)
        if name in ("to", "through"):
            arguments[name] = _model(selection, field, site.at(node))
        else:
            arguments[name] = _option(selection, site.at(node), new)
    return call(f"models.{kind.removeprefix(_OF_MODELS)}", arguments, depth=3)


def _model(selection: Selection, field: Field, given: Site) -> object:
    """Return a model as a migration names it."""
    inference, label = selection.model.inference, text_of(given)
    if imported_name(given) == "django.conf.settings.AUTH_USER_MODEL":
        return Code("settings.AUTH_USER_MODEL")
    models, name = Models(inference), field.owner.name if label == "self" else label
    if not (model := models.labelled(name, field.owner) if name else class_at(inference, given)):
        raise ValueError(given.node)
    return f"{Migrations.of(selection, model).label}.{model.name.lower()}"


def _option(selection: Selection, given: Site, new: str) -> object:
    name = imported_name(given) if isinstance(given.node, ast.Name | ast.Attribute) else ""
    if name.startswith(_OF_MODELS):
        return Code(f"models.{name.removeprefix(_OF_MODELS)}")
    return _afterwards(selection, given, new)


def _afterwards(selection: Selection, literal: Site, new: str) -> object:
    """Return a literal's value after the rename. Raises ValueError if it is no literal."""
    match literal.node:
        case ast.Constant(str(text)) if _holds(selection, literal):
            return re.sub(rf"(?:(?<=__)|\b){selection.word}(?=__|\b)", new, text)
        case ast.Constant(value):
            return value
        case ast.List(items) | ast.Tuple(items):
            values = [_afterwards(selection, literal.at(each), new) for each in items]
            return values if isinstance(literal.node, ast.List) else tuple(values)
        case ast.Dict(keys, items) if all(keys):
            parts = [_afterwards(selection, literal.at(e), new) for e in (*keys, *items) if e]
            return dict(zip(parts[: len(keys)], parts[len(keys) :], strict=True))
        case ast.Call(ast.Name("_" | "gettext_lazy"), [text]):
            return _afterwards(selection, literal.at(text), new)
    raise ValueError(literal.node)
