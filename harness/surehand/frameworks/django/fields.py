"""A model's fields: which assignments make one, and the names that each brings with it."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from surehand.frameworks.reading import argument, text_of
from surehand.semantic.inference import Inference
from surehand.semantic.site import Site
from surehand.semantic.values import Class, Function, Value
from surehand.syntax.nodes import last_name, strings_in
from surehand.workspace.layout import folders_above

_FIELDS = ("django.db.models.Field", "django.contrib.contenttypes.GenericForeignKey")
# The names that a field gives to further attributes of its model.
DERIVED = ("{}_id", "get_{}_display", "get_next_by_{}", "get_previous_by_{}")
_APP_FILES = ("apps.py", "migrations/__init__.py")


@dataclass(frozen=True)
class Field:
    name: str
    owner: Class  # the class that declares it
    call: Site
    kinds: frozenset[str]  # the names of its class and its bases; none if that is unknown

    @property
    def is_relation(self) -> bool:
        return "RelatedField" in self.kinds

    @property
    def is_many(self) -> bool:
        return not self.kinds.isdisjoint(("ManyToManyField", "GenericRelation"))

    @property
    def is_stored(self) -> bool:
        """Whether migrations know it. A generic relation only reads other fields."""
        return self.kinds.isdisjoint(("GenericForeignKey", "GenericRelation"))

    @property
    def derived(self) -> list[str]:
        """The patterns of `DERIVED` that apply to it."""
        is_key = not self.kinds or (self.is_relation and not self.is_many)
        has_choices, is_date = bool(self.option("choices")), "DateField" in self.kinds
        return [
            p
            for p, has in zip(DERIVED, (is_key, has_choices, is_date, is_date), strict=True)
            if has
        ]

    @property
    def has_label(self) -> bool:
        """Whether its label is written out. A relation's first argument is its model."""
        first = None if self.is_relation else argument(self.call, 0, "")
        return bool(self.option("verbose_name") or (first and strings_in(first.node)))

    def option(self, name: str) -> Site | None:
        return argument(self.call, -1, name)

    @property
    def accessor(self) -> str:
        """The attribute that a relation gives to the model at its other end."""
        by_default = self.owner.name.lower() + ("" if "OneToOneField" in self.kinds else "_set")
        return self.related_name("related_name") or by_default

    @property
    def query_name(self) -> str:
        """Its name in a lookup from the other end."""
        given = map(self.related_name, ("related_query_name", "related_name"))
        return next(filter(None, given), self.owner.name.lower())

    def related_name(self, option: str) -> str:
        """Return `related_name` or its like, with its placeholders filled in."""
        text, app = text_of(self.option(option)) or "", _models_folder(self.owner).split("/")[-1]
        return text.replace("%(class)s", self.owner.name.lower()).replace("%(app_label)s", app)


def declared(inference: Inference, cls: Class) -> Iterator[Field]:
    """Yield the fields that a class declares in its own body."""
    for name, bindings in cls.module.names(cls.scope).items():
        if isinstance(call := bindings[-1].value, ast.Call):
            site = Site(cls.module, bindings[-1].scope, call)
            made = list(_made(inference, name, cls, site))
            if not made and inference.heuristics and _has_column(inference, cls, name, site):
                made = [Field(name, cls, site, frozenset())]
            yield from made


def _made(inference: Inference, name: str, cls: Class, call: Site) -> Iterator[Field]:
    """Yield the field that a call makes: itself, or as a wrapper such as `encrypt(field)`."""
    assert isinstance(call.node, ast.Call)
    first = next(iter(call.node.args), None)
    kind = inference.at(call.at(call.node.func))[0]
    if isinstance(kind, Class):
        if inference.libraries.ancestor(kind, *_FIELDS):
            names = (each.name for each in inference.hierarchy.mro(kind).classes)
            yield Field(name, cls, call, frozenset(names))
    elif _looks_like_field(call.node) or _returns_field(kind):
        yield Field(name, cls, call, frozenset())
    elif isinstance(first, ast.Call):
        yield from _made(inference, name, cls, call.at(first))


def _has_column(inference: Inference, model: Class, name: str, call: Site) -> bool:
    """Where no known class makes it, a migration may still show that it is a field."""
    if isinstance(inference.at(call.at(vars(call.node)["func"]))[0], Class):
        return False
    folder = f"{app_folder(inference, model)}/migrations/".lstrip("/")
    recorded = re.compile(  # in one operation, such as `CreateModel` or `AddField`
        rf"""(?is)['"]{model.name}['"](?:(?!migrations\.).)*"""
        rf"""['"]{name}['"],\s*(?:field=|(?![\w.]*Manager)[\w.]+\()"""
    )
    modules = inference.search(name, "class Migration(") or ()
    own = (each for each in modules if each.path.startswith(folder))
    return any(recorded.search(each.document.text) for each in own)


def _looks_like_field(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Call) and last_name(node).endswith(("Field", "Key"))


def _returns_field(maker: Value) -> bool:
    nodes = ast.walk(maker.node) if isinstance(maker, Function) else ()
    return any(_looks_like_field(each.value) for each in nodes if isinstance(each, ast.Return))


def app_folder(inference: Inference, model: Class) -> str:
    """Return the folder of the app that holds a model, which may lie deep inside it."""
    own, exists = _models_folder(model), inference.resolver.snapshot.exists
    above = [] if model.module.is_library else folders_above(f"{own}/")[:-1]
    marked = (each for each in above if any(exists(f"{each}/{mark}") for mark in _APP_FILES))
    return next(marked, own)


def _models_folder(model: Class) -> str:
    folder, is_inside, _ = f"/{model.module.path}".rpartition("/models/")
    return folder[1:] if is_inside else model.module.path.rpartition("/")[0]
