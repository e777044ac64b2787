"""SQLAlchemy and Flask-SQLAlchemy: mapped attributes, columns, and relationships in strings."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from surehand.frameworks.reading import (
    argument,
    attributes,
    calls_in,
    class_at,
    class_value,
    classes_named,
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
from surehand.semantic.framework import Consequence, Framework, Members, Mention
from surehand.semantic.inference import Inference
from surehand.semantic.libraries import imported_name, is_named
from surehand.semantic.references.exposure import Exposure
from surehand.semantic.references.read_strings import call_around
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.word_index import WordIndex
from surehand.semantic.site import Site
from surehand.semantic.symbols import Doubt, Occurrence
from surehand.semantic.values import UNKNOWN, Class, Function, Instance, Value, Values, class_of
from surehand.syntax.nodes import dotted, last_name, string_value, strings_in

_BASE, _FLASK_MODEL = "sqlalchemy.orm.DeclarativeBase", "flask_sqlalchemy.model.Model"
_QUERY = "sqlalchemy.orm.Query"
_COLUMNS = ("Column", "mapped_column")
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
_OF_EVERY_MODEL = frozenset({"metadata", "registry", "query", "query_class", "_sa_instance_state"})
_KEEP_QUERY = (
    "filter",
    "filter_by",
    "order_by",
    "join",
    "outerjoin",
    "options",
    "limit",
    "offset",
    "distinct",
    "where",
)
_GIVE_ONE = ("first", "one", "one_or_none", "get", "first_or_404", "get_or_404", "one_or_404")


def _mapped(inference: Inference, value: Value) -> Class | None:
    cls = class_of(value)
    return cls.itself if cls and inference.libraries.ancestor(cls, _BASE, _FLASK_MODEL) else None


def _by_name(inference: Inference, name: str) -> Class | None:
    found = [each for each in classes_named(inference, name) if _mapped(inference, each)]
    return found[0] if len(found) == 1 else None


def _target(inference: Inference, relationship: Site) -> Class | None:
    """Return the class at the other end, from the first argument or else the annotation."""
    first, statement = argument(relationship, 0, "argument"), relationship.parent
    nodes = (
        [first.node]
        if first
        else ast.walk(statement.annotation)
        if isinstance(statement, ast.AnnAssign)
        else []
    )
    for node in nodes:
        for name in re.findall(r"\w+", string_value(node) or ""):
            if found := _by_name(inference, name):
                return found
        if isinstance(node, ast.Name) and (
            found := _mapped(inference, class_at(inference, relationship.at(node)))
        ):
            return found
    return None


def _queried(inference: Inference, query: Site) -> Class | None:
    """Return the class that `filter_by` means: the last that the chain of calls names."""
    match query.node:
        case ast.Call(callee, [first, *_]) if last_name(callee) in (
            "query",
            "select",
            "join",
            "outerjoin",
            "update",
            "delete",
        ):
            return _mapped(inference, class_at(inference, query.at(first)))
        case ast.Call(ast.Attribute(inner, name)) if name in _KEEP_QUERY:
            return _queried(inference, query.at(inner))
    rows = (
        v.items[0][0]
        for v in inference.at(query)
        if isinstance(v, Instance) and v.items and v.items[0]
    )
    return _mapped(inference, next(rows, None))


class SQLAlchemy(Framework):
    def attribute(self, inference: Inference, owner: Instance | Class, name: str) -> Values | None:
        cls = class_of(owner)
        assert cls
        if name == "Model" and inference.libraries.ancestor(cls, "flask_sqlalchemy.SQLAlchemy"):
            return (library_class(inference, cls, _FLASK_MODEL),)
        if name == "query" and _mapped(inference, cls):
            return self._query(inference, cls, instance(cls))
        value = class_value(inference, cls, name) if _mapped(inference, cls) else None
        if not value or last_name(value.node) not in (*_COLUMNS, "relationship"):
            return None
        if isinstance(owner, Class) or last_name(value.node) != "relationship":
            return UNKNOWN  # on the class it is an expression, whatever its annotation says
        related, statement = instance(_target(inference, value)), value.parent
        many = inference.instance_of("list", (related,))
        if not isinstance(statement, ast.AnnAssign):
            return (*related, *many, None)
        return (
            (*many, None)
            if re.search(r"(?i)list|set", ast.unparse(statement.annotation).partition("[")[2][:12])
            else related
        )

    def _query(self, inference: Inference, near: Class | Function, rows: Values) -> Values:
        kind = library_class(inference, near, _QUERY)
        return (Instance(kind, (rows,)), None) if kind else UNKNOWN

    def call(
        self, inference: Inference, callee: Function | Class, at: Site | None
    ) -> Values | None:
        if isinstance(callee, Class) or not callee.module.is_library:
            return None
        name, receiver = callee.node.name, callee.receiver
        if name == "declarative_base":
            return (library_class(inference, callee, _BASE),)
        if isinstance(receiver, Instance) and is_named(receiver.of, _QUERY) and receiver.items:
            if name in ("all", "__iter__"):
                return inference.instance_of("list", receiver.items)
            return (
                receiver.items[0]
                if name in _GIVE_ONE
                else (receiver,)
                if name in _KEEP_QUERY
                else None
            )
        first = (
            argument(at, 0, "entity")
            if at and name in ("get", "get_one", "get_or_404", "query")
            else None
        )
        if cls := _mapped(inference, class_at(inference, first)):
            return self._query(inference, cls, instance(cls)) if name == "query" else instance(cls)
        return None

    def members(self, inference: Inference, cls: Class) -> Members | None:
        if not _mapped(inference, cls) or (modules := inference.search("backref")) is None:
            return None
        added = (
            re.findall(r"""backref\W+(?:[\w.]*backref\W+)?(\w+)""", m.document.text)
            for m in modules
        )
        is_declared = not class_value(
            inference, cls, "__table__"
        ) and "__abstract__" not in cls.module.names(cls.scope)
        return Members(_OF_EVERY_MODEL.union(*added), is_declared)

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
                cls = _queried(inference, site.at(call.func.value))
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
                and (cls := _mapped(inference, class_at(inference, site.at(call.func))))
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
        target = _target(inference, site)
        other_side = strings(argument(site, -1, "back_populates"))
        yield from attributes(other_side, instance(target), self._accepted(inference, target))
        given = [argument(site, 0, "argument"), *(argument(site, -1, each) for each in _EVALUATED)]
        annotation = site.parent.annotation if isinstance(site.parent, ast.AnnAssign) else None
        code = [
            *(s for each in given for s in strings(each)),
            *map(site.at, strings_in(annotation)),
        ]
        for string in code if inference.heuristics else ():
            cls, end = None, 0
            for each in words(string):
                if cls and each.span[0] == end + 1:  # as in `Jar.id`
                    yield each.meaning(owners=instance(cls))
                if cls := _by_name(inference, each.name) if each.name[0].isupper() else None:
                    yield each.meaning(symbols=(own_symbol(cls),))
                end = each.span[1]

    def is_history(self, index: WordIndex, path: str) -> bool:
        return "versions/" in path and "down_revision" in index.model.texts.of(path).content

    def explains(self, selection: Selection, exposure: Exposure) -> Exposure | None:
        inference, subject = selection.model.inference, exposure.subject
        if isinstance(subject, Function):
            return (
                exposure
                if last_name(exposure.site.node) == "declared_attr"
                else exposure.only("strings")
            )
        if not _mapped(inference, subject):
            return exposure
        if exposure.kind != "base":
            return None
        return exposure.only("keys" if selection.has_fields else "strings")

    def copies_attributes(self, inference: Inference, cls: Class) -> bool:
        return False

    def consequences(self, selection: Selection, new: str) -> Iterator[Consequence]:
        inference, word = selection.model.inference, selection.word
        for cls in selection.classes:
            is_named_apart = any(class_value(inference, cls, each) for each in _NAME_TABLE)
            if inference.libraries.ancestor(cls, _FLASK_MODEL) and not is_named_apart:
                reason = f"`{word}` also names its table. Set `__tablename__` first."
                yield Doubt.at(selection.definition, reason)
        for symbol, binding in selection.bindings:
            owner = symbol.owner if binding.scope.kind == "class" else None
            family = (owner, *selection.model.subclasses(owner)) if owner else ()
            if owner and any(_mapped(inference, each) for each in family):
                value = Site(owner.module, binding.scope, binding.value or binding.node)
                is_bare = not binding.value and last_name(binding.annotation) == "Mapped"
                has_name = text_of(argument(value, 0, "name"))
                if is_bare or (last_name(binding.value) in _COLUMNS and not has_name):
                    yield from self._of_column(selection, value)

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
