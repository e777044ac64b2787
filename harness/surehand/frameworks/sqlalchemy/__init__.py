"""SQLAlchemy and Flask-SQLAlchemy: mapped attributes, columns, and relationships in strings."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence

from surehand.frameworks.inspection import Inspection
from surehand.frameworks.reading import (
    argument,
    attributes,
    calls_in,
    class_at,
    class_value,
    inserted,
    instance,
    keywords,
    library_class,
    own_symbol,
    passes_keywords_on,
    strings,
    text_of,
    unrelated,
    words,
)
from surehand.frameworks.sqlalchemy.chosen import chosen_orders, unseen_rows
from surehand.frameworks.sqlalchemy.models import (
    BASE,
    COLUMNS,
    FLASK_MODEL,
    KEEP_QUERY,
    QUERY,
    annotation_of,
    backref,
    by_name,
    mapped,
    queried,
    query_of,
    related,
    target_of,
)
from surehand.frameworks.sqlalchemy.revisions import unmigrated
from surehand.semantic.framework import Consequence, Framework, Members, Mention
from surehand.semantic.hierarchy import own_member
from surehand.semantic.inference import Inference
from surehand.semantic.libraries import imported_name
from surehand.semantic.model import SemanticModel
from surehand.semantic.references.exposure import Exposure
from surehand.semantic.references.read_strings import call_around
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.word_index import WordIndex
from surehand.semantic.site import Site
from surehand.semantic.symbols import Doubt, Occurrence
from surehand.semantic.values import UNKNOWN, Class, Function, Instance, Values, class_of
from surehand.syntax.nodes import dotted, last_name, strings_in
from surehand.syntax.unparsing import unparse
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import Finding

_NAME_COLUMNS = (
    "ForeignKey",
    "ForeignKeyConstraint",
    "UniqueConstraint",
    "PrimaryKeyConstraint",
    "Index",
    "CheckConstraint",
    "text",
)
_NAME_TABLE = ("__tablename__", "__table__", "__abstract__")
_EVALUATED = ("primaryjoin", "secondaryjoin", "foreign_keys", "remote_side", "order_by")
_BACKREF = re.compile(r"backref\W+(?:[\w.]*backref\W+)?(\w+)")
_COMPUTED_BACKREF = re.compile(
    r"""backref=(?:[\w.]*backref\(\s*|(?![\w.]*backref))(?!["']\w+["'][,)\s])\S"""
)
_OF_EVERY_MODEL = frozenset({"metadata", "registry", "query", "query_class", "_sa_instance_state"})
# The ways in which SQLAlchemy, or code that copies by name, takes or gives a row as a mapping.
_AS_KEYS = (
    r"\.(?:update|values|execute|params)\((?!\))|_?mappings?\b|asdict|dataclass|Dataclass|read_sql"
    r"|__(?:table|mapper|dict)__|\b(?:inspect|vars|insert)\(|\.c\[|\.columns\b|with_entities"
    r"|\b(?:query|select)\(\w+\.\w|[gs]etattr\([^,]+,\s*\w|[(,]\s*\*\*(?!kw)"
)
_GIVE_ONE = ("first", "one", "one_or_none", "get", "first_or_404", "get_or_404", "one_or_404")


def _stored_names(selection: Selection, cls: Class) -> Iterator[Doubt]:
    """A class's name may be its table's, or the value that tells its rows from its siblings'."""
    inference, word = selection.model.inference, selection.word
    if any(own_member(cls, each) for each in ("__table__", "__abstract__")):
        return
    is_named_apart = any(class_value(inference, cls, each) for each in _NAME_TABLE)
    if inference.libraries.ancestor(cls, FLASK_MODEL) and not is_named_apart:
        reason = f"`{word}` also names its table. Set `__tablename__` first."
        yield Doubt.at(selection.definition, reason)
        return
    for name in ("__tablename__", "__mapper_args__"):
        found = inference.hierarchy.member(cls, name)
        makers = (each.node for each in found.bindings if each.kind == "function") if found else ()
        if any("__name__" in unparse(each) for each in makers):
            reason = f"`{name}` is made from `{word}`, and is in the database. Write it out first."
            yield Doubt.at(selection.definition, reason)


def _makes_keys(selection: Selection) -> bool:
    """Return whether some code may turn attributes into the keys of a dictionary, or back."""
    model = selection.model
    family = (each for cls in selection.owners for each in (cls, *model.subclasses(cls)))
    callees = "|".join(["filter_by", "cls", r"\w*[Mm]odel\w*", *(each.name for each in family)])
    as_keys = re.compile(rf"{_AS_KEYS}|\b(?:{callees})\((?:[^()]|\([^()]*\))*\*\*")
    sources = model.texts.sources.items()
    return any(as_keys.search(e.content) for p, e in sources if not selection.index.is_history(p))


class SQLAlchemy(Framework):
    takes_fields = ("filter_by",)
    lists_fields = ("columns", "inspect")

    def attribute(self, inference: Inference, owner: Instance | Class, name: str) -> Values | None:
        cls = class_of(owner)
        assert cls
        if name == "Model" and inference.libraries.ancestor(cls, "flask_sqlalchemy.SQLAlchemy"):
            return (library_class(inference, cls, FLASK_MODEL),)
        if name == "query" and mapped(inference, cls):
            return query_of(inference, cls)
        value = class_value(inference, cls, name) if mapped(inference, cls) else None
        is_added = inference.heuristics and isinstance(owner, Instance) and mapped(inference, cls)
        if is_added and not inference.hierarchy.member(cls, name):
            return backref(inference, cls, name)
        if not value or last_name(value.node) not in (*COLUMNS, "relationship"):
            return None
        if isinstance(owner, Class) or last_name(value.node) != "relationship":
            return UNKNOWN  # on the class it is an expression, whatever its annotation says
        return related(inference, cls, value)

    def call(
        self, inference: Inference, callee: Function | Class, at: Site | None
    ) -> Values | None:
        if isinstance(callee, Class) or not callee.module.is_library:
            return None
        name, receiver = callee.node.name, callee.receiver
        if name == "declarative_base":
            return (library_class(inference, callee, BASE),)
        if (
            isinstance(receiver, Instance)
            and receiver.items
            and inference.libraries.ancestor(receiver, QUERY)
        ):
            if name in ("all", "__iter__"):
                return inference.instance_of("list", receiver.items)
            return (
                receiver.items[0]
                if name in _GIVE_ONE
                else (receiver,)
                if name in KEEP_QUERY
                else None
            )
        first = (
            argument(at, 0, "entity")
            if at and name in ("get", "get_one", "get_or_404", "query")
            else None
        )
        if cls := mapped(inference, class_at(inference, first)):
            return query_of(inference, cls) if name == "query" else instance(cls)
        return None

    def members(self, inference: Inference, cls: Class) -> Members | None:
        if not mapped(inference, cls) or (modules := inference.search("backref")) is None:
            return None
        texts = [each.document.text for each in modules]
        added = [name for text in texts for name in _BACKREF.findall(text)]
        for module in inference.search(cls.name, f"{cls.name}.") or ():
            added += re.findall(rf"\b{cls.name}\.(\w+) = ", module.document.text)
        is_open = (
            class_value(inference, cls, "__table__")
            or "__abstract__" in cls.module.names(cls.scope)
            or any(cls.name in text and _COMPUTED_BACKREF.search(text) for text in texts)
        )
        return Members(_OF_EVERY_MODEL.union(added), not is_open)

    def mentions(self, inference: Inference, top: Site) -> Iterator[Mention]:
        for site, call in calls_in(top):
            name = last_name(call.func)
            if name == "relationship":
                yield from self._of_relationship(inference, site)
            elif name in _NAME_COLUMNS and inference.heuristics and self._is_ours(site):
                yield from unrelated(site.at(each) for each in call.args)  # they name columns
            elif name == "validates" and site.scope.kind == "class":
                named = (s for each in call.args for s in strings(site.at(each)))
                yield from attributes(
                    named, (Instance(Class(site.module, site.module.whole(site.scope))),)
                )
            elif name in ("filter_by", "order_by") and isinstance(call.func, ast.Attribute):
                cls = queried(inference, site.at(call.func.value))
                if cls or name == "filter_by":
                    yield from attributes(
                        keywords(site), instance(cls), self._accepted(inference, cls)
                    )
                    yield from attributes(
                        (s for a in call.args for s in strings(site.at(a))), instance(cls)
                    )
            elif (
                call.keywords
                and name[:1].isupper()
                and (cls := mapped(inference, class_at(inference, site.at(call.func))))
            ):
                if passes_keywords_on(inference, cls):
                    yield from attributes(
                        keywords(site), (Instance(cls),), self._accepted(inference, cls)
                    )

    def _is_ours(self, call: Site) -> bool:
        return imported_name(call).startswith("sqlalchemy.") or dotted(
            getattr(call.node, "func", call.node)
        ).startswith("db.")

    def _accepted(self, inference: Inference, cls: Class | None) -> set[str] | None:
        added = self.members(inference, cls) if cls else None
        is_known = cls and added and added.is_complete and inference.hierarchy.mro(cls).complete
        return (
            inference.hierarchy.member_names(cls) | added.names
            if is_known and cls and added
            else None
        )

    def _of_relationship(self, inference: Inference, site: Site) -> Iterator[Mention]:
        target = target_of(inference, site)
        other_side = strings(argument(site, -1, "back_populates"))
        yield from attributes(other_side, instance(target), self._accepted(inference, target))
        given = [argument(site, 0, "argument"), *(argument(site, -1, each) for each in _EVALUATED)]
        code = [
            *(s for each in given for s in strings(each)),
            *map(site.at, strings_in(annotation_of(site))),
        ]
        for string in code if inference.heuristics else ():
            cls, end = None, 0
            for each in words(string):
                if cls and each.span[0] == end + 1:  # as in `Jar.id`
                    yield each.meaning(owners=instance(cls))
                if cls := by_name(inference, each.name) if each.name[0].isupper() else None:
                    yield each.meaning(symbols=(own_symbol(cls),))
                end = each.span[1]

    def forwards(self, inference: Inference, call: Site) -> Values:
        match call.node:
            case ast.Call(ast.Attribute(query, name)) if name in self.takes_fields:
                return tuple(filter(None, [queried(inference, call.at(query))]))
        return ()

    def is_history(self, index: WordIndex, path: str) -> bool:
        return "versions/" in path and "down_revision" in index.model.texts.of(path).content

    def rejections(self, model: SemanticModel, changes: Sequence[FileChange]) -> Iterator[Finding]:
        return unmigrated(Inspection(model, changes))

    def explains(self, selection: Selection, exposure: Exposure) -> Exposure | None:
        inference, subject = selection.model.inference, exposure.subject
        if isinstance(subject, Function):
            is_by_name = subject in selection.takers and argument(exposure.site, -1, "named")
            is_declared = last_name(exposure.site.node) == "declared_attr"
            return exposure if is_by_name or is_declared else exposure.only("strings")
        if not mapped(inference, subject):
            return exposure
        if exposure.kind != "base":
            return None
        return exposure.only(
            "keys" if selection.has_fields and _makes_keys(selection) else "strings"
        )

    def copies_attributes(self, inference: Inference, cls: Class) -> bool:
        return False

    def consequences(self, selection: Selection, new: str) -> Iterator[Consequence]:
        inference = selection.model.inference
        for cls in selection.classes:
            yield from _stored_names(selection, cls)
            yield from self._of_enum_type(selection)
        for symbol, binding in selection.bindings:
            owner = symbol.owner if binding.scope.kind == "class" else None
            family = (owner, *selection.model.subclasses(owner)) if owner else ()
            if owner and any(mapped(inference, each) for each in family):
                yield from unseen_rows(selection, list(family))
                yield from chosen_orders(selection, list(family))
                value = Site(owner.module, binding.scope, binding.value or binding.node)
                is_bare = not binding.value and last_name(binding.annotation) == "Mapped"
                has_name = text_of(argument(value, 0, "name"))
                if is_bare or (last_name(binding.value) in COLUMNS and not has_name):
                    yield from self._of_column(selection, value)

    def _of_enum_type(self, selection: Selection) -> Iterator[Doubt]:
        """PostgreSQL has a type for each enum, which SQLAlchemy names after the class."""
        name, texts = selection.word.lower(), selection.model.texts
        calls = (
            s.at(s.argument_of) for e in selection.occurrences if (s := e.site) and s.argument_of
        )
        if any(text_of(argument(each, -1, "name")) == name for each in calls):
            return
        reason = f'This type is named after `{selection.word}`. Give its `Enum` `name="{name}"`.'
        for path in filter(selection.index.is_history, texts.containing(name)):
            if match := re.search(rf"""(?i)enum\([^()]*name=.{name}\b""", texts.of(path).content):
                yield Doubt(path, *match.span(), reason)

    def _of_column(self, selection: Selection, column: Site) -> Iterator[Consequence]:
        word, call = selection.word, column.node
        if not any(self._names_column(selection, each) for each in selection.others):
            yield f"`{word}` also names a database column, which no migration or SQL here has."
        elif isinstance(call, ast.Call) and not self._is_label(selection):
            first = [*call.args, *call.keywords][:1]
            at = column.block.span(first[0])[0] if first else column.block.span(call)[1] - 1
            yield inserted(column, at, f'"{word}", ' if first else f'"{word}"')
            yield f"The column keeps the name `{word}`."
        else:
            reason = f"`{word}` also names a column that other code relies on."
            yield Doubt.at(selection.definition, reason)

    def _names_column(self, selection: Selection, other: Occurrence) -> bool:
        """Return whether the word stands in a migration, in SQL or in a constraint."""
        if other.site and other.is_mention:
            return last_name(call_around(other.site)) in _NAME_COLUMNS
        return selection.index.is_history(other.path) or other.path.endswith(".sql")

    def _is_label(self, selection: Selection) -> bool:
        sites = (each.site for each in selection.occurrences if each.site and each.is_mention)
        return any(last_name(each.parent) == "order_by" for each in sites)


FRAMEWORK = SQLAlchemy()
