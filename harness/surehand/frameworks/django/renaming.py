"""What goes with the name of a Django field or relation."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator

from surehand.frameworks.django.fields import Field
from surehand.frameworks.django.migrations import Step
from surehand.frameworks.django.models import Models
from surehand.frameworks.django.operations import alter_relation, recorded, rename_column
from surehand.frameworks.django.options import Options
from surehand.frameworks.django.settings import ERROR_VIEW
from surehand.frameworks.django.subjects import FORM
from surehand.frameworks.reading import doubts_at, inserted
from surehand.semantic.framework import Companion, Consequence
from surehand.semantic.model import defines
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.symbols import Doubt, Symbol
from surehand.semantic.values import Class
from surehand.syntax.nodes import last_name
from surehand.workspace.document import is_python

CHOICES = "django.db.models.Choices"
SERIALIZER = "rest_framework.BaseSerializer"
_IN_CACHE = r"""['"]NAME['"].*_objects_cache|_objects_cache.*['"]NAME\b"""  # of prefetched rows
_IN_FORMSET = r"NAME-(?:\d+-|\{|%[sd]|[A-Z]+_[A-Z_]*FORMS|__prefix__|group\b)"
_MADE_FROM_RELATION = rf"\bMODEL_NAME\b|{_IN_CACHE}"  # the first is a many-to-many's own model


def model_fields(selection: Selection) -> list[Field]:
    """Return the model fields that the selection is."""
    models = Models(selection.model.inference)
    own = (cls for cls in selection.owners if not cls.module.is_library)
    found = (
        models.fields(cls).get(selection.word)
        for cls in own
        if models.of(cls) or _is_mixin(selection, cls)
    )
    return list(dict.fromkeys(filter(None, found)))


def _is_mixin(selection: Selection, cls: Class) -> bool:
    return any(map(Models(selection.model.inference).of, selection.model.subclasses(cls)))


def showing(selection: Selection, kind: str) -> list[Class]:
    """Return the forms or serializers that have the selection as a field, and their subclasses."""
    model, options = selection.model, Options(selection.model.inference)
    own = [
        c
        for c in selection.owners
        if selection.has_fields and model.inference.libraries.ancestor(c, kind)
    ]
    own += (cls for field in model_fields(selection) for cls in options.showing(field, kind))
    return list(dict.fromkeys([*own, *(each for cls in own for each in model.subclasses(cls))]))


def is_in_admin(selection: Selection, models: Iterable[Class]) -> bool:
    """Return whether a module that uses the admin names one of the models."""
    texts = selection.model.texts
    family = (each for cls in models for each in (cls, *selection.model.subclasses(cls)))
    paths = (path for cls in family for path in texts.sources_holding(cls.name))
    return any("django.contrib.admin" in texts.sources[path].imports for path in paths)


def hooks(
    selection: Selection, classes: Iterable[Class], pattern: str, new: str
) -> Iterator[Consequence]:
    """Yield the methods, such as `clean_title`, that these classes find by the field's name."""
    model, name, classes = selection.model, pattern.format(selection.word), list(classes)
    family = dict.fromkeys(each for cls in classes for each in model.ancestors(cls))
    owners = [each for each in family if not each.module.is_library and defines(each, name)]
    if owners:
        yield Companion(name, pattern.format(new), tuple(Symbol.member(c, name) for c in owners))
    for other in (sub for cls in owners for sub in model.subclasses(cls) if sub not in family):
        reason = f"`{other.name}` inherits `{name}` too, for a field that is not renamed."
        yield Doubt.at(selection.definition, reason)


def of_field(selection: Selection, new: str) -> Iterator[Consequence | Step]:
    word, texts, fields = selection.word, selection.model.texts, model_fields(selection)
    owners = (each.owner for each in fields)
    family = [each for cls in owners for each in (cls, *selection.model.subclasses(cls))]
    for field in fields:
        for pattern in (each for each in field.derived if texts.mentioning(each.format(word))):
            name = pattern.format(word)
            yield Companion(name, pattern.format(new), (Symbol.member(field.owner, name),))
        yield from rename_column(selection, field, new) if field.is_stored else ()
        yield from unread_lookups(selection)
        yield from _whole_rows(selection, field.owner) if field.is_stored else ()
        if field.is_many and not field.option("db_table"):
            yield from tables_in_sql(selection, field.owner, f"_{word}")
        if field.is_relation:
            made = _MADE_FROM_RELATION.replace("MODEL", field.owner.name).replace("NAME", word)
            yield from doubts_at(selection, made, word, f"Django makes this name from `{word}`.")
        if not field.has_label:
            yield f"Forms and the admin make their label from `{word}`, so that changes too."
        yield from _misnamed(selection, new)
    yield from recorded(selection, new, family) if fields else ()
    yield from _of_unknown_models(selection, family) if fields else ()


def _of_unknown_models(selection: Selection, family: list[Class]) -> Iterator[Doubt]:
    """A form or a serializer takes its fields' names from its model, whichever that is."""
    word, options = selection.word, Options(selection.model.inference)
    for model in dict.fromkeys(options.unknown_models(word, FORM, SERIALIZER)):
        name = last_name(model.node)
        if not name[:1].isupper() or any(name in each.name for each in family):
            yield Doubt.of_node(model, f"This model is unknown, and may be the one with `{word}`.")


def relations(selection: Selection) -> list[Field]:
    """Return the relations whose `related_name` or `related_query_name` the selection is."""
    models = Models(selection.model.inference)
    calls = {each.site.argument_of for each in selection.occurrences if each.site and each.defines}
    leading = (e for cls in selection.owners if models.of(cls) for e in models.reverse(cls) or ())
    return [each for each in dict.fromkeys(leading) if each.call.node in calls]


def of_relation(selection: Selection, new: str) -> Iterator[Consequence | Step]:
    for field in relations(selection):
        yield from alter_relation(selection, field, new)
        yield from of_reverse_name(selection, new)
        yield from _misnamed(selection, new)


def of_reverse_name(selection: Selection, new: str) -> Iterator[Consequence | Step]:
    """Yield what goes by a relation's name at its other end, whether given or made by Django."""
    word = selection.word
    yield from recorded(selection, new)
    yield from unread_lookups(selection)
    made = f"{_IN_FORMSET}|{_IN_CACHE}".replace("NAME", word)
    yield from doubts_at(selection, made, word, f"Django makes this name from `{word}`.")


def _misnamed(selection: Selection, new: str) -> Iterator[Doubt]:
    if "__" in new or new.endswith("_") or new == "pk":
        yield Doubt.at(selection.definition, f"Django does not allow a field named `{new}`.")


def of_choice(selection: Selection) -> Iterator[Consequence]:
    """A choice with no label of its own shows its name, so the label is written out."""
    ancestor = selection.model.inference.libraries.ancestor
    for symbol, binding in selection.bindings:
        owner, value = symbol.owner, binding.value
        if owner and isinstance(value, ast.Constant) and ancestor(owner, CHOICES):
            site = Site(owner.module, binding.scope, value)
            label = selection.word.replace("_", " ").title()
            yield inserted(site, site.block.span(value)[1], f', "{label}"')
            yield "The choice keeps its label."


def unread_lookups(selection: Selection) -> Iterator[Doubt]:
    """Yield the lookups that stand outside a query, as the attribute `books__pages__max` does."""
    word, others = selection.word, selection.index.occurrences
    read = {(each.path, each.start) for each in others if each.role not in ("text", "key")}

    def is_unread(doubt: Doubt) -> bool:
        line = selection.model.texts.of(doubt.path).content[: doubt.start].rpartition("\n")[2]
        return is_python(doubt.path) and doubt[:2] not in read and not line.strip().startswith("#")

    pattern = rf"(?:(?<=\w__)|\b){word}(?=__)|(?<=[^\W_]__){word}\b"
    found = doubts_at(selection, pattern, word, f"Django may make this name from `{word}`.")
    yield from filter(is_unread, found)
    # Elsewhere only in a tag, or in a query string, since CSS names look the same.
    path = rf"(?:\w+__{word}(?:__\w+)?|{word}__\w+)\b"
    pattern = rf"\{{[{{%][^}}]*\b{path}|[?&;](?:{path}=|\w*(?:sort|order)\w*=-?{word}\b)"
    found = doubts_at(selection, pattern, word, f"Django may make a name here from `{word}`.")
    yield from (each for each in found if not is_python(each.path))


def tables_in_sql(selection: Selection, model: Class, suffix: str = "") -> Iterator[Doubt]:
    """Yield where SQL names the model's table, or with a `suffix`, that of one of its relations."""
    table = _table(model) + suffix
    reason = f"Django makes the name of this table from `{selection.word}`."
    pattern = rf"""(?i:from|join|update|into|table)\s+[`"]?{table}(?:_\w+)?\b"""
    return doubts_at(selection, pattern, table, reason)


def _table(model: Class) -> str:
    folder = model.module.path.rpartition("/models")[0].rpartition("/")[2]
    return f"{folder}_{model.name.lower()}"


def _whole_rows(selection: Selection, model: Class) -> Iterator[Doubt]:
    """`SELECT *` gives a column's name to code that may not spell it. `raw` gives a model back."""
    table, texts = _table(model), selection.model.texts
    pattern = rf"""(?is:select\s+(?:distinct\s+)?(?:\w+\.)?\*[^;]{{0,200}}?)\b{table}\b"""
    reason = f"This returns the column `{selection.word}` under its name."
    for each in doubts_at(selection, pattern, table, reason):
        if not re.search(r"\.raw\(\W*\Z", texts.of(each.path).content[: each.start][-40:]):
            yield each


def of_private_name(selection: Selection, new: str) -> Iterator[Doubt]:
    is_hidden = new.startswith("_") and "django" in selection.model.imports.packages
    for each in selection.occurrences if is_hidden else ():
        if each.tag and not each.tag.is_quoted:
            yield Doubt.at(each, "A Django template cannot read a name that starts with `_`.")


def of_error_handler(selection: Selection) -> Iterator[Doubt]:
    """Django finds `handler404` by a computed name, and calls it with `exception=`."""
    if selection.globals and re.fullmatch(ERROR_VIEW, selection.word):
        yield Doubt.at(selection.definition, "Django finds an error handler by its name.")
    for name in (each.node.name for each in selection.takers if selection.word == "exception"):
        pattern = rf"{ERROR_VIEW}\s*=.*\b{name}\b|def (?={ERROR_VIEW}){name}\b"
        yield from doubts_at(selection, pattern, name, "Django passes `exception` by its name.")
