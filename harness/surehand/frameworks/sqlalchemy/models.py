"""Mapped classes, and what their relationships and queries hold."""

from __future__ import annotations

import ast
import re

from surehand.frameworks.reading import (
    argument,
    class_at,
    class_value,
    classes_named,
    instance,
    library_class,
    text_of,
)
from surehand.semantic.inference import Inference
from surehand.semantic.site import Site, classes_in
from surehand.semantic.values import UNKNOWN, Class, Instance, Value, Values, class_of
from surehand.syntax.nodes import last_name, string_value
from surehand.syntax.unparsing import unparse

BASE, FLASK_MODEL = "sqlalchemy.orm.DeclarativeBase", "flask_sqlalchemy.model.Model"
QUERY = "sqlalchemy.orm.Query"
COLUMNS = ("Column", "mapped_column")
KEEP_QUERY = (
    "filter", "filter_by", "order_by", "join", "outerjoin", "options", "limit", "offset",
    "distinct", "where",
)  # fmt: skip
_NAME_CLASS = ("query", "select", "join", "outerjoin", "update", "delete")


def mapped(inference: Inference, value: Value) -> Class | None:
    cls = class_of(value)
    return cls.itself if cls and inference.libraries.ancestor(cls, BASE, FLASK_MODEL) else None


def by_name(inference: Inference, name: str) -> Class | None:
    found = [each for each in classes_named(inference, name) if mapped(inference, each)]
    return found[0] if len(found) == 1 else None


def target_of(inference: Inference, relationship: Site) -> Class | None:
    """Return the class at the other end, from the first argument or else the annotation."""
    first, annotation = argument(relationship, 0, "argument"), annotation_of(relationship)
    for node in [first.node] if first else ast.walk(annotation) if annotation else ():
        for name in re.findall(r"\w+", string_value(node) or ""):
            if found := by_name(inference, name):
                return found
        if isinstance(node, ast.Name):
            if found := mapped(inference, class_at(inference, relationship.at(node))):
                return found
    return None


def related(inference: Inference, owner: Class, relationship: Site) -> Values:
    """Return what a relationship holds on an instance: one object, or several."""
    target = target_of(inference, relationship)
    if annotation := annotation_of(relationship):
        is_many = re.search(r"(?i)list|set", unparse(annotation).partition("[")[2][:12])
        rows = inference.instance_of("list", (instance(target),))
        return (*rows, None) if is_many else instance(target)
    return _one_or_many(inference, owner, target, relationship, relationship)


def backref(inference: Inference, owner: Class, name: str) -> Values | None:
    """Return what another class's `relationship(..., backref=name)` gives to this one."""
    family = inference.hierarchy.mro(owner).classes
    for module in inference.search(name, "backref") or ():
        for cls in classes_in(module, "backref"):
            bindings = (each[-1] for each in module.names(cls.scope).values())
            for site in (Site(module, each.scope, each.value) for each in bindings if each.value):
                given = argument(site, -1, "backref")
                if given and name == text_of(argument(given, 0, "name") or given):
                    if mapped(inference, cls) and target_of(inference, site) in family:
                        return _one_or_many(inference, owner, cls.itself, site, given)
    return None


def _one_or_many(
    inference: Inference, owner: Class, target: Class | None, relationship: Site, options: Site
) -> Values:
    """The side that holds the foreign key has one object. Diagnostics do not rely on this."""
    one = instance(target)
    many = inference.instance_of("list", (one,))
    is_special = any(argument(options, -1, each) for each in ("uselist", "collection_class"))
    if target and inference.heuristics and not is_special:
        is_linked = argument(relationship, 1, "secondary") is not None
        is_child = not is_linked and _refers(inference, owner, target)
        if is_child != (is_linked or _refers(inference, target, owner)):
            is_query = text_of(argument(options, -1, "lazy")) in ("dynamic", "write_only")
            return one if is_child else query_of(inference, target) if is_query else many
    return (*one, *many, None)


def table_of(inference: Inference, cls: Class) -> str:
    by_default = re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", cls.name).lower()
    return text_of(class_value(inference, cls, "__tablename__")) or by_default


def _refers(inference: Inference, cls: Class, other: Class) -> bool:
    """Return whether a class has a foreign key to the other's table."""
    table = table_of(inference, other)
    key = rf"""ForeignKey\(\s*(?:['"]{re.escape(table)}|{other.name})\."""
    columns = (each[-1].value for each in cls.module.names(cls.scope).values())
    return any(re.search(key, unparse(each)) for each in columns if each)


def query_of(inference: Inference, cls: Class) -> Values:
    """Return a query for a class's rows. Only references trust that it is of the usual class."""
    is_flask = inference.heuristics and inference.libraries.ancestor(cls, FLASK_MODEL)
    own = class_value(inference, cls, "query_class") if is_flask else None
    usual = "flask_sqlalchemy.query.Query" if is_flask else QUERY
    kind = class_at(inference, own) if own else library_class(inference, cls, usual)
    if not kind:
        return UNKNOWN
    query = Instance(kind, (instance(cls),))
    return (query,) if is_flask else (query, None)


def queried(inference: Inference, query: Site) -> Class | None:
    """Return the class that `filter_by` means: the last that the chain of calls names."""
    match query.node:
        case ast.Call(callee, [first, *_]) if last_name(callee) in _NAME_CLASS:
            return mapped(inference, class_at(inference, query.at(first)))
        case ast.Call(ast.Attribute(inner, name)) if name in KEEP_QUERY:
            return queried(inference, query.at(inner))
    queries = (each for each in inference.at(query) if isinstance(each, Instance) and each.items)
    return mapped(inference, next((each.items[0][0] for each in queries if each.items[0]), None))


def annotation_of(value: Site) -> ast.expr | None:
    return value.parent.annotation if isinstance(value.parent, ast.AnnAssign) else None
