"""Django's models: their managers and relations, and the attributes that their fields add."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from surehand.frameworks.django.fields import Field, app_folder, declared
from surehand.frameworks.reading import (
    argument,
    class_at,
    class_value,
    classes_named,
    inner_class,
    instance,
    library_class,
    outer_class,
    text_of,
)
from surehand.semantic.callers import is_passed_around
from surehand.semantic.framework import Members
from surehand.semantic.inference import Inference
from surehand.semantic.libraries import imported_name
from surehand.semantic.module import Module
from surehand.semantic.site import Site, classes_in
from surehand.semantic.values import UNKNOWN, Class, Instance, Value, Values, class_of
from surehand.syntax.nodes import last_name, string_value, strings_in
from surehand.syntax.unparsing import unparse
from surehand.syntax.words import WORD

MODEL, QUERYSET = "django.db.models.Model", "django.db.models.QuerySet"
USER = "django.contrib.auth.AbstractBaseUser"
MANAGER = "django.db.models.BaseManager"
MANAGERS = (QUERYSET, MANAGER)
_OF_EVERY_MODEL = frozenset({
    "id", "pk", "objects", "DoesNotExist", "MultipleObjectsReturned", "NotUpdated", "_meta",
    "_state", "_default_manager", "_base_manager", "_order", "get_next_in_order",
    "get_previous_in_order", "add_to_class",
})  # fmt: skip
_HOLDS = {
    "FileField": "django.db.models.fields.files.ImageFieldFile",
    "DateTimeField": "datetime.datetime",
    "DateField": "datetime.date",
    "CharField": "builtins.str",
    "TextField": "builtins.str",
}


class Models:
    def __init__(self, inference: Inference) -> None:
        self._inference = inference

    def of(self, value: Value) -> Class | None:
        """Return the model that a class or an instance is."""
        cls = class_of(value)
        return cls.itself if cls and self._inference.libraries.ancestor(cls, MODEL) else None

    def queried_by(self, value: Value) -> Class | None:
        """Return the model of a query set or a manager."""
        inference = self._inference
        if not isinstance(value, Instance) or not inference.libraries.ancestor(value, *MANAGERS):
            return None
        if value.items:
            return self.of(value.items[0][0]) if len(value.items[0]) == 1 else None
        is_own = inference.heuristics and not value.of.module.is_library
        return self._managed_by(value.of.itself) if is_own else None

    def _managed_by(self, manager: Class) -> Class | None:
        """Return the model that a manager or a query set class serves, if there is only one."""
        inference = self._inference

        def homes(name: str) -> Iterator[Class | None]:
            for module in inference.search(name) or ():
                uses = (use for block in module.blocks_holding(name) for use in block.names)
                for use in (each for each in uses if last_name(each.node) == name):
                    if use.scope.kind == "class":
                        yield self.of(Class(module, module.whole(use.scope)))
                    elif not _only_describes(Site(module, use.scope, use.node), manager):
                        yield None

        def find() -> Class | None:
            family = (manager, *inference.subclasses(manager))
            found = {model for each in family for model in homes(each.name)}
            return found.pop() if len(found) == 1 else None

        return inference.once(("django managed by", manager), find)

    def queryset(self, model: Class, kind: Class | None = None) -> Values:
        """Return a query set or a manager. Its type arguments are those of django-stubs."""
        kind = kind or library_class(self._inference, model, "django.db.models.Manager")
        return (Instance(kind, (instance(model),)),) if kind else UNKNOWN

    def fields(self, model: Class) -> dict[str, Field]:
        def find() -> dict[str, Field]:
            classes = reversed(self._inference.hierarchy.mro(model).classes)
            own = (each for each in classes if each.name != "Model" or not each.module.is_library)
            return {field.name: field for cls in own for field in declared(self._inference, cls)}

        return self._inference.once(("django fields", model.itself), find)

    def target(self, field: Field, model: Class | None = None) -> Class | None:
        """Return the model at the other end of a relation."""
        to = argument(field.call, 0, "to") if field.is_relation else None
        if to and last_name(to.node) in ("AUTH_USER_MODEL", "get_user_model"):
            return self.user(field.owner)
        label = text_of(to)
        if label == "self":
            return model or field.owner
        return self.labelled(label, field.owner) if label else class_at(self._inference, to)

    def loaded_by(self, call: Site) -> Class | None:
        """Return the project's model that `apps.get_model("shop", "Book")` gives."""
        parts = [text_of(call.at(each)) or "" for each in getattr(call.node, "args", ())]
        app, _, name = ".".join(parts).partition(".")
        # The `apps` that a migration is handed gives each model as it once was, and is no import.
        # A library's wrapper may give a site's own model, whose extra names are no typos.
        loader = imported_name(call)
        is_loader = loader if self._inference.heuristics else loader == "django.apps.apps.get_model"
        if not is_loader or not name.isidentifier():
            return None
        found = self._registered(name)
        found = [e for e in found if f"/{app_folder(self._inference, e)}".endswith(f"/{app}")]
        return found[0] if len(found) == 1 else None

    def labelled(self, label: str, near: Class) -> Class | None:
        """Return the model that `app.Model`, or `Model` in the same app, means."""
        app, _, name = label.rpartition(".")
        folder = f"/{app}/" if app else f"/{app_folder(self._inference, near)}/"
        found = self._registered(name)
        found = [each for each in found if folder in f"/{each.module.path}"] or found
        if not found and app.isidentifier():
            return library_class(self._inference, near, f"django.contrib.{app}.models.{name}")
        return found[0] if len(found) == 1 else None

    def _registered(self, name: str) -> list[Class]:
        """Return the models of this name that a label can mean, which an abstract one is not."""
        found = filter(self.of, classes_named(self._inference, name))
        return [each for each in found if not self.is_set(each, "abstract")]

    def user(self, near: Class) -> Class | None:
        modules = self._inference.search("AUTH_USER_MODEL", "AUTH_USER_MODEL =") or ()
        bindings = (
            each for module in modules for each in module.globals.get("AUTH_USER_MODEL", ())
        )
        # A binding that reads the setting, as `getattr(settings, ...)` does, only passes it on.
        values = (each.value for each in bindings if each.value)
        given = (each for each in values if "AUTH_USER_MODEL" not in unparse(each))
        labels = set(map(string_value, given)) or {"auth.User"}
        label = labels.pop()
        return self.labelled(label, near) if label and not labels else None

    def reverse(self, model: Class) -> list[Field] | None:
        """Return the relations that lead to a model. None while the project is not indexed."""

        def find() -> list[Field] | None:
            ancestors = [
                c for c in self._inference.hierarchy.mro(model).classes if c.name != "Model"
            ]
            names = [each.name for each in ancestors]
            names += ["AUTH_USER_MODEL", "get_user_model"] if "AbstractBaseUser" in names else []
            searches = [self._inference.search(name, "models") for name in names]
            if None in searches:
                return None
            modules = dict.fromkeys(m for found in searches for m in found or ())
            leading = (e for e in self._relations(modules) if self.target(e) in ancestors)
            return [replace(each, owner=cls) for each in leading for cls in self.tables(each.owner)]

        return self._inference.once(("django relations", model.itself), find)

    def related_by(self, name: str) -> list[Class]:
        """Return the models that have a relation of this name, at either of its ends."""

        def find() -> dict[str, list[Class]]:
            found = defaultdict(list)
            for field in self._relations(self._inference.search("models") or ()):
                found[field.name].append(field.owner)
                for table in self.tables(field.owner) if (target := self.target(field)) else ():
                    found[replace(field, owner=table).accessor] += [target] if target else []
            return found

        return self._inference.once("django relations by name", find).get(name, [])

    def asked_as(self, name: str) -> list[Class]:
        """Return the models that a lookup reaches backwards by this name."""
        fields = self._inference.once(
            "django relations", lambda: [*self._relations(self._inference.search("models") or ())]
        )
        owned = (replace(each, owner=cls) for each in fields for cls in self.tables(each.owner))
        return [each.owner for each in owned if each.query_name == name]

    def _relations(self, modules: Iterable[Module]) -> Iterator[Field]:
        classes = (
            cls
            for module in modules
            if "/migrations/" not in module.path
            for cls in classes_in(module, "ForeignKey", "ManyToMany", "OneToOne")
        )
        fields = (f for cls in classes if self.of(cls) for f in declared(self._inference, cls))
        return (each for each in fields if each.is_relation)

    def tables(self, model: Class) -> list[Class]:
        """Return a model, or the subclasses that each get their own copy of its fields."""
        if not self.is_set(model, "abstract"):
            return [model]
        concrete = [c for c in self._inference.subclasses(model) if not self.is_set(c, "abstract")]
        mro = self._inference.hierarchy.mro
        return [each for each in concrete if set(concrete).isdisjoint(mro(each).classes[1:])]

    def accessors(self, model: Class) -> dict[str, Field]:
        """Return the reverse relations by their attributes, such as `book_set`."""
        return {each.accessor: each for each in self.reverse(model) or ()}

    def query_names(self, model: Class) -> dict[str, Field]:
        """Return the reverse relations by their names in a lookup, such as `book`."""
        return {each.query_name: each for each in self.reverse(model) or ()}

    def meta(self, model: Class, option: str) -> Site | None:
        return class_value(self._inference, inner_class(self._inference, model, "Meta"), option)

    def is_set(self, model: Class, option: str, value: bool = True) -> bool:
        """Return whether the class's own `Meta` gives an option this value."""
        site = self.meta(model, option) if "Meta" in model.module.names(model.scope) else None
        owner = outer_class(Class(site.module, site.scope)) if site else None
        if option == "abstract" and owner != model.itself:
            return False  # Django takes it out of a `Meta` that is inherited.
        return site is not None and getattr(site.node, "value", None) is value

    def is_known(self, model: Class) -> bool:
        """Return whether the project's source shows all of a model's fields and relations."""
        inference, relations = self._inference, self.reverse(model)
        mro = inference.hierarchy.mro(model)
        if relations is None or not mro.complete or self.is_set(model, "abstract"):
            return False
        is_foreign = any(
            c.module.is_library and "/django/db/" not in c.module.path for c in mro.classes
        )
        is_renamed = any(
            self.meta(each.owner, "default_related_name")
            or (each.option("related_name") and not each.related_name("related_name"))
            for each in relations
        )
        is_odd = not all(each.kinds for each in self.fields(model).values())
        # Each child adds an accessor.
        return not (is_foreign or is_renamed or is_odd or inference.subclasses(model))

    def annotations(self) -> set[str]:
        """Return every name that a query in the project adds to its rows."""

        def find() -> set[str]:
            names: set[str | None] = set()
            for method in ("annotate", "alias", "values", "extra", "Prefetch", "raw"):
                for module in self._inference.search(method, f"{method}(", "objects") or ():
                    for block in module.blocks_holding(f"{method}("):
                        calls = (u.node for u in block.calls if last_name(u.node) == method)
                        text = module.document.text
                        names.update(name for call in calls for name in _added_by(call, text))
            return set(filter(None, names))

        return self._inference.once("django annotations", find)

    def members(self, model: Class) -> Members:
        fields = self.fields(model).values()
        derived = {p.format(each.name): each.owner for each in fields for p in each.derived}
        names = {*_OF_EVERY_MODEL, *derived, *self.accessors(model), *self.annotations()}
        if self._inference.heuristics:  # a rename must know whose each reverse name is
            backwards = (self.query_names(model) | self.accessors(model)).items()
            derived = {name: self.target(each) or model for name, each in backwards} | derived
        parents = (c for c in self._inference.hierarchy.mro(model).classes[1:])
        names.update(f"{c.name.lower()}_ptr{end}" for c in parents for end in ("", "_id"))
        return Members(frozenset(names), self.is_known(model), derived, is_record=True)

    def attribute(self, owner: Instance | Class, model: Class, name: str) -> Values | None:
        if field := self.fields(model).get(name):
            if isinstance(owner, Instance) and self._inference.heuristics and not field.is_relation:
                return instance(self._held_by(field))
            target = self.target(field, model) if isinstance(owner, Instance) else None
            return self.default_manager(target) if target and field.is_many else instance(target)
        if site := class_value(self._inference, model, name):
            made = self._inference.at(site) if isinstance(site.node, ast.Call) else ()
            kinds = [v.of for v in made if isinstance(v, Instance)]
            managers = [k for k in kinds if self._inference.libraries.ancestor(k, *MANAGERS)]
            return tuple(v for k in managers for v in self.queryset(model, k)) or None
        if name == "_default_manager":
            return self.default_manager(model)
        if name in ("objects", "_base_manager"):
            return self.queryset(model)
        if name in _OF_EVERY_MODEL or self._inference.hierarchy.member(model, name):
            return None
        if isinstance(owner, Instance) and (field := self.accessors(model).get(name)):
            is_one = "OneToOneField" in field.kinds
            return instance(field.owner) if is_one else self.default_manager(field.owner)
        return None

    def _held_by(self, field: Field) -> Class | None:
        """Return the class of a field's value. A field of another library may hold anything."""
        inference, is_djangos = self._inference, imported_name(field.call).startswith("django.")
        name = next((_HOLDS[each] for each in _HOLDS if each in field.kinds), None)
        return library_class(inference, field.owner, name) if name and is_djangos else None

    def default_manager(self, model: Class) -> Values:
        """Return the manager that relations, views and admins use: the named one, or the first."""
        inference, fields = self._inference, self.fields(model)
        classes = inference.hierarchy.mro(model).classes if inference.heuristics else ()
        names = (n for c in classes if not c.module.is_library for n in c.module.names(c.scope))
        declared = (n for n in names if n not in fields and class_value(inference, model, n))
        named = text_of(self.meta(model, "default_manager_name"))
        chosen = (name for name in declared if named in (None, name))
        managers = (self.attribute(model, model, name) for name in chosen)
        return next(filter(None, managers), None) or self.queryset(model)


def _only_describes(use: Site, manager: Class) -> bool:
    """Return whether a class is named as a base, in a hint, or by its own methods."""
    is_inside = use.scope.class_name == manager.name
    return is_inside or not (use.call or is_passed_around(use) or type(use.parent) is ast.Attribute)


def default_alias(aggregate: ast.expr) -> str | None:
    """Return the name that Django gives to the result of `Max("price")`."""
    if isinstance(aggregate, ast.Call) and aggregate.args:
        return f"{string_value(aggregate.args[0])}__{last_name(aggregate).lower()}"
    return None


def _added_by(call: ast.AST, file_text: str) -> Iterator[str | None]:
    assert isinstance(call, ast.Call)
    for keyword in call.keywords:
        yield string_value(keyword.value) if keyword.arg == "to_attr" else keyword.arg
        yield from map(string_value, getattr(keyword.value, "keys", ()))
        if keyword.arg is None and not isinstance(keyword.value, ast.Dict):  # any word may be a key
            yield from WORD.findall(file_text)
    yield from map(default_alias, call.args)
    if last_name(call) == "raw":
        yield from WORD.findall(" ".join(str(each.value) for each in strings_in(call)))
