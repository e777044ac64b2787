"""Models that their migrations have not kept up with, so that the database lacks a column."""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Iterator
from functools import cache, partial

from surehand.frameworks.django.fields import app_folder
from surehand.frameworks.django.migrations import is_migration
from surehand.frameworks.django.models import Models
from surehand.frameworks.inspection import Inspection, assigned_to
from surehand.frameworks.reading import argument, calls_in, text_of
from surehand.semantic.site import Site, classes_in, keyword_value
from surehand.semantic.values import Class
from surehand.syntax.nodes import last_name, string_value
from surehand.workspace.outcome import Finding

Tables = dict[str, dict[str, ast.AST]]  # each model's fields, by its name in lower case
_OF_APP = re.compile(r"\bmodels(?:\.py$|/)")  # a model elsewhere may be only a test's
_RUN = "Run `makemigrations`."


def unmigrated(inspection: Inspection) -> Iterator[Finding]:
    models, tables_of = Models(inspection.inference), cache(partial(_replayed, inspection))
    for cls in dict.fromkeys(_touched(inspection, models)):
        has_no_table = models.is_set(cls, "managed", False) or models.is_set(cls, "proxy")
        home = posixpath.join(app_folder(inspection.inference, cls), "migrations")
        is_migrated = f"{home}/__init__.py" in inspection.texts.sources
        if is_migrated and not has_no_table and not models.meta(cls, "app_label"):
            yield from _differences(inspection, cls, tables_of(home).get(cls.name.lower()))


def _touched(inspection: Inspection, models: Models) -> Iterator[Class]:
    """Yield the models of each app in which a model or a migration has changed."""
    sources = inspection.texts.sources
    apps = {p.rpartition("/migrations/")[0] for p in inspection.named if "/migrations/" in p}
    paths = [p for p in sources if p in inspection.changed or p.rpartition("/models")[0] in apps]
    for module in inspection.model.modules(p for p in paths if "models" in p):
        classes = (c for c in classes_in(module, "class") if c.name in module.globals)
        for cls in filter(models.of, classes):
            yield from (each for each in models.tables(cls) if _OF_APP.search(each.module.path))


def _differences(
    inspection: Inspection, cls: Class, columns: dict[str, ast.AST] | None
) -> Iterator[Finding]:
    inference, models = inspection.inference, Models(inspection.inference)
    head = Site(cls.module, cls.scope.outer or cls.scope, cls.node.bases[0])
    if columns is None:
        yield inspection.finding(head, "missing-migration", f"`{cls.name}` has no table. {_RUN}")
        return
    bases = (each for each in inspection.model.ancestors(cls)[1:] if models.of(each))
    parents = [each for each in bases if not models.is_set(each, "abstract")]
    inherited = {name for each in parents for name in models.fields(each)}
    for name, field in models.fields(cls).items():
        found = inference.hierarchy.member(cls, name)  # a subclass may have put `None` in its place
        is_own = name not in inherited and found and found.bindings[-1].value is field.call.node
        if is_own and field.kinds and field.is_stored and name not in columns:
            message = f"No migration gives `{cls.name}` its `{name}`. {_RUN}"
            yield inspection.finding(assigned_to(field.call), "missing-migration", message)
    for name, made in columns.items() if inference.hierarchy.mro(cls).complete else ():
        if name and _must_be_filled(made) and not inference.hierarchy.member(cls, name):
            message = f"The table of `{cls.name}` still needs a `{name}` in each row. {_RUN}"
            yield inspection.finding(head, "missing-migration", message)


def _must_be_filled(field: ast.AST) -> bool:
    options = ("null", "db_default", "auto_created")
    is_apart = last_name(field) in ("ManyToManyField", "OrderWrt") or "Auto" in last_name(field)
    return not is_apart and not any(keyword_value(field, each) for each in options)


def _replayed(inspection: Inspection, home: str) -> Tables:
    """Return what an app's migrations make, taken in the order of their names."""
    sources, tables = inspection.texts.sources, Tables()
    paths = (p for p in sorted(sources) if posixpath.dirname(p) == home)
    for top in inspection.blocks((p for p in paths if is_migration(p, sources[p].content)), ["("]):
        for call, _ in calls_in(top):
            _apply(call, tables)
    return tables


def _apply(operation: Site, tables: Tables) -> None:
    def text(position: int, name: str) -> str:
        return text_of(argument(operation, position, name)) or ""

    table = tables.get(text(0, "model_name").lower(), {})
    match last_name(operation.node):
        case "CreateModel" if fields := argument(operation, 1, "fields"):
            pairs = (e.elts for e in ast.walk(fields.node) if isinstance(e, ast.Tuple) and e.elts)
            made = (each for each in pairs if isinstance(each[-1], ast.Call))
            tables[text(0, "name").lower()] = {string_value(e[0]) or "": e[-1] for e in made}
        case "DeleteModel":
            tables.pop(text(0, "name").lower(), None)
        case "RenameModel":
            tables[text(1, "new_name").lower()] = tables.pop(text(0, "old_name").lower(), {})
        case "AddField" | "AlterField" if field := argument(operation, 2, "field"):
            table[text(1, "name")] = field.node
        case "RemoveField":
            table.pop(text(1, "name"), None)
        case "RenameField" if text(1, "old_name") in table:
            table[text(2, "new_name")] = table.pop(text(1, "old_name"))
