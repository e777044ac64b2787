"""The migration that renames a field's column."""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Iterator

from surehand.frameworks.django.models import Field, Models, app_folder
from surehand.semantic.framework import Consequence
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.symbols import Doubt
from surehand.semantic.values import Class
from surehand.workspace.edits import FileChange

# The options that `AlterModelOptions` sets all at once.
_STATE_OPTIONS = (
    "base_manager_name", "default_manager_name", "default_related_name", "get_latest_by", "managed",
    "ordering", "permissions", "default_permissions", "select_on_save", "verbose_name",
    "verbose_name_plural",
)  # fmt: skip
_TEMPLATE = """\
from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ({app}, {latest}),
    ]

    operations = [
{operations}    ]
"""


def is_migration(path: str, text: str) -> bool:
    return "class Migration(" in text and "migrations" in path


def migration_files(selection: Selection, model: Class) -> dict[str, str]:
    """Return the text of each migration of a model's app, by its name."""
    folder, sources = posixpath.join(app_folder(model), "migrations"), selection.model.texts.sources
    texts = ((p, each.content) for p, each in sources.items() if posixpath.dirname(p) == folder)
    return {posixpath.basename(p)[:-3]: text for p, text in texts if is_migration(p, text)}


def rename_column(selection: Selection, field: Field, new: str) -> Iterator[Consequence]:
    model, models = selection.model, Models(selection.model.inference)
    family = [field.owner, *model.subclasses(field.owner)]
    is_abstract = models.is_set(field.owner, "abstract")
    tables = [
        c for c in family if not models.is_set(c, "abstract") and not models.is_set(c, "proxy")
    ]
    tables = [
        c for c in tables if is_abstract and not set(model.ancestors(c)[1:]) & set(tables)
    ] or tables[:1]
    for folder in dict.fromkeys(map(app_folder, tables)):
        here = [each for each in tables if app_folder(each) == folder]
        if any(models.is_set(each, "managed", False) for each in here) and not field.option(
            "db_column"
        ):
            yield Doubt.at(
                selection.definition, "This is a column of a table that Django does not manage."
            )
        elif files := migration_files(selection, here[0]):
            yield from _migrate(selection, here, files, new)
        elif not field.option("db_column"):
            yield f"`{field.name}` also names a database column. The app has no migrations."


def _migrate(
    selection: Selection, tables: list[Class], files: dict[str, str], new: str
) -> Iterator[Consequence]:
    old, folder, every = selection.word, app_folder(tables[0]), "\n".join(files.values())
    latest = [name for name in files if not re.search(rf"""['"]{name}['"]""", every)]
    operations = []
    for cls in tables:
        operations.append(
            _call("RenameField", model_name=cls.name.lower(), old_name=old, new_name=new)
        )
        options = _options(selection, cls, new)
        if isinstance(options, Doubt):
            yield options
        elif options:
            operations.append(_call("AlterModelOptions", name=cls.name.lower(), options=options))
    # A squashed migration replaces others, and so names them.
    if len(latest) != 1 or not re.search(rf"""['"]{old}['"]""", every):
        reason = (
            f"`{old}` is a column, and it is unclear which migration of {folder} is the latest."
        )
        yield Doubt.at(selection.definition, reason)
        return
    labels = re.findall(r"""\(\s*['"](\w+)['"],\s*['"](\w+)['"]""", every)
    app = next(
        (label for label, name in labels if name in files and name[:4] != "0001"),
        _label(selection, folder),
    )
    number = (
        max((int(match[0]) for name in files if (match := re.match(r"\d+", name))), default=0) + 1
    )
    name = f"{number:04}_rename_{old}_{tables[0].name}_{new}".lower()
    path = posixpath.join(folder, "migrations", f"{name}.py")
    text = _TEMPLATE.format(
        app=_source(app), latest=_source(latest[0]), operations="".join(operations)
    )
    yield FileChange.create(path, tables[0].module.document.styled(text))
    yield f"{path} renames the column. Run `migrate` after this edit."


def _label(selection: Selection, folder: str) -> str:
    config = selection.model.texts.sources.get(posixpath.join(folder, "apps.py"))
    match = re.search(r"""\blabel\s*=\s*['"](\w+)""", config.content if config else "")
    return match[1] if match else posixpath.basename(folder)


def _options(selection: Selection, model: Class, new: str) -> dict[str, object] | Doubt:
    """Return the model's options afterwards, if they name the field. `RenameField` leaves them."""
    models, options = Models(selection.model.inference), {}
    renamed = {each.site.node for each in selection.occurrences if each.site}

    def holds_it(site: Site | None) -> bool:
        return site is not None and not renamed.isdisjoint(ast.walk(site.node))

    for name in ("indexes", "constraints"):
        if (site := models.meta(model, name)) and holds_it(site):
            return Doubt.of_node(
                site,
                f"These {name} name `{selection.word}`, and need a migration too.",
            )
    sites = {name: site for name in _STATE_OPTIONS if (site := models.meta(model, name))}
    for name, site in sites.items() if any(map(holds_it, sites.values())) else ():
        try:
            options[name] = _value(
                site.node, selection.word, new if holds_it(site) else selection.word
            )
        except ValueError:
            return Doubt.of_node(
                site, "This option must be repeated in the migration, and is no literal."
            )
    return options


def _value(node: ast.AST, old: str, new: str) -> object:
    match node:
        case ast.Constant(str(text)):
            return re.sub(rf"(?:(?<=__)|\b){old}(?=__|\b)", new, text)
        case ast.List(items) | ast.Tuple(items):
            values = [_value(each, old, new) for each in items]
            return values if isinstance(node, ast.List) else tuple(values)
        case ast.Call(ast.Name("_" | "gettext_lazy"), [text]):
            return _value(text, old, new)
        case ast.Constant(value):
            return value
    raise ValueError(node)


def _call(operation: str, **arguments: object) -> str:
    lines = "".join(f"            {name}={_source(value)},\n" for name, value in arguments.items())
    return f"        migrations.{operation}(\n{lines}        ),\n"


def _source(value: object) -> str:
    """Return a literal, in double quotes where that needs no escape."""
    text = repr(value)
    return text if '"' in text or "\\" in text else text.replace("'", '"')
