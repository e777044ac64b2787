"""The indexes and constraints on a renamed field. `RenameField` leaves them as they were."""

from __future__ import annotations

import ast
import hashlib
from collections.abc import Iterator
from typing import NamedTuple

from surehand.frameworks.django.migrations import Migrations, operation
from surehand.frameworks.django.models import Models
from surehand.frameworks.django.repeating import Repeating
from surehand.frameworks.reading import argument, strings, text_of
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.symbols import Doubt
from surehand.semantic.values import Class

_KINDS = {"indexes": "Index", "constraints": "Constraint"}


class Rebuilt(NamedTuple):
    """The operations that go before the field's rename, and after it."""

    removal: str
    addition: str


def rebuilt(selection: Selection, model: Class, new: str) -> Iterator[Rebuilt | Doubt]:
    models, repeating = Models(selection.model.inference), Repeating(selection, new)
    migrations, table = Migrations.of(selection, model), model.name.lower()
    for option, kind in _KINDS.items():
        listed = models.meta(model, option)
        items = map(listed.at, getattr(listed.node, "elts", [listed.node])) if listed else ()
        for each in filter(repeating.is_edited, items):
            reason = f"`{selection.word}` is in `{option}`, which would need a migration too."
            try:
                before, after = (_name(selection, model, each, n) for n in (selection.word, new))
                written = repeating.call(each, name=after)
            except ValueError:
                yield Doubt.of_node(each, reason)
                continue
            if not migrations.has_string(before):
                yield Doubt.of_node(each, "No migration has this yet. Run `makemigrations` first.")
            yield Rebuilt(
                operation(f"Remove{kind}", model_name=table, name=before),
                operation(f"Add{kind}", model_name=table, **{kind.lower(): written}),
            )


def _name(selection: Selection, model: Class, index: Site, field_name: str) -> str:
    """Return the name that an index has while the selected field is so called.

    Django makes one that is not given from the table and the columns. Raises ValueError if those
    are not written out.
    """
    if not isinstance(index.node, ast.Call):
        raise ValueError(index.node)
    models, label = Models(selection.model.inference), Migrations.of(selection, model).label
    if given := argument(index, -1, "name"):
        name = _literal(given).replace("%(class)s", model.name.lower())
        return name.replace("%(app_label)s", label.lower())
    own_table = models.meta(model, "db_table")
    table = _literal(own_table) if own_table else f"{label}_{model.name.lower()}"
    fields, columns = models.fields(model), []
    for text in map(_literal, strings(argument(index, -1, "fields"))):
        name = text.lstrip("-")
        column, field = field_name if name == selection.word else name, fields.get(name)
        if field and (own_column := field.option("db_column")):
            column = _literal(own_column)
        elif field and field.is_relation:
            column += "_id"
        columns.append(text.removesuffix(name) + column)
    first, *_ = columns
    digest = hashlib.md5("".join([table, *columns, "idx"]).encode(), usedforsecurity=False)
    name = f"{table[:11]}_{first.lstrip('-')[:7]}_{digest.hexdigest()[:6]}_idx"
    return name if name[0].isalpha() else f"D{name[1:]}"


def _literal(site: Site) -> str:
    if (text := text_of(site)) is None:
        raise ValueError(site.node)
    return text
