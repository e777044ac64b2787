"""Query sets: what their methods return, and their lookups, such as `owner__name__gt`."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterable, Iterator

from rapidfuzz.distance import OSA

from surehand.frameworks.django.models import MANAGER, MANAGERS, QUERYSET, Models, default_alias
from surehand.frameworks.reading import (
    LOOKUP_PART,
    argument,
    attributes,
    calls_in,
    class_at,
    class_value,
    instance,
    is_call_of,
    keywords,
    keywords_read,
    outer_class,
    strings,
    text_of,
    unrelated,
    words,
)
from surehand.semantic.framework import Mention
from surehand.semantic.inference import Inference
from surehand.semantic.site import Site, classes_in, reads
from surehand.semantic.values import (
    UNKNOWN,
    Class,
    Function,
    Instance,
    Pending,
    Super,
    Values,
    class_of,
    union,
)
from surehand.syntax.nodes import dotted, last_name, strings_in
from surehand.syntax.unparsing import unparse

_FILTERS = ("filter", "exclude", "get", "get_or_create", "update_or_create", "create", "update")
NAME_FIELDS = (
    "order_by", "values", "values_list", "only", "defer", "select_related", "prefetch_related",
    "distinct", "latest", "earliest", "dates", "datetimes",
)  # fmt: skip
_ADD_NAMES = ("annotate", "alias", "aggregate", "values")
_GIVE_ONE = ("get", "first", "last", "create", "latest", "earliest")
_GIVE_QUERYSET = (
    "all", "filter", "exclude", "annotate", "alias", "order_by", "reverse", "distinct", "none",
    "only", "defer", "select_related", "prefetch_related", "using", "extra", "select_for_update",
    "union", "get_queryset", "db_manager",
)  # fmt: skip
_SHORTCUTS = ("get_object_or_404", "get_list_or_404", "aget_object_or_404")
_LIST_FIELDS = ("update_fields", "fields", "unique_fields", "defaults", "create_defaults")
_AFTER_RELATION = (
    "pk", "id", "exact", "in", "isnull", "gt", "gte", "lt", "lte", "range",
    "count", "sum", "avg", "min", "max",  # `Count("books")` names its result `books__count`
)  # fmt: skip
_OPERATORS = (
    *_AFTER_RELATION, "iexact", "contains", "icontains", "startswith", "istartswith", "endswith",
    "iendswith", "regex", "iregex", "date", "time", "year", "iso_year", "month", "day", "week",
    "week_day", "iso_week_day", "quarter", "hour", "minute", "second",
)  # fmt: skip
_HOLD_KEYS = frozenset({"JSONField", "HStoreField", "ArrayField"})
_EXPRESSIONS = tuple(
    f"django.db.models.{each}" for each in ("F", "Func", "Prefetch", "FilteredRelation")
)
_CONDITIONS = ("django.db.models.Q", "django.db.models.When")
_FIELD = re.compile(r"\n[ \t]+(\w+) = [\w.]*(?:Field|ForeignKey)\(")
_MAKES_QUERY = re.compile(r"\.objects|_set\.(?:all|filter|exclude)\(|^(?:queryset|qs)$")
_LIKELY_NAMES = frozenset(("filter", "exclude", "get_or_create", "update_or_create", *NAME_FIELDS))


def only_narrows(method: Function) -> bool:
    """Return whether each result of a query set's own method is like `self.filter(...).all()`."""

    def is_chain(node: ast.expr | None) -> bool:
        match node:
            case ast.Call(ast.Attribute(inner, name)) if name in _GIVE_QUERYSET:
                return is_chain(inner)
            case ast.Name("self") | ast.Call(ast.Name("super")):
                return True
        return False

    results = [each.value for each in ast.walk(method.node) if isinstance(each, ast.Return)]
    # A manager's `get_queryset` may give another class, with other methods.
    is_plain = not method.node.decorator_list and "get_queryset" not in unparse(method.node)
    return is_plain and bool(results) and all(map(is_chain, results))


def _is_passed_on(use: Site) -> bool:
    """Return False for the `q` of `if q:`, of `q |= other` and of `q = q | other`."""
    for child, parent in use.ancestry():
        match parent:
            case ast.Assign([target]) | ast.AugAssign(target):
                return dotted(target) != dotted(use.node)
            case ast.BinOp() | ast.UnaryOp():
                continue
        return child is not getattr(parent, "test", None)
    return True


class Queries:
    def __init__(self, inference: Inference) -> None:
        self._inference = inference
        self._models = Models(inference)

    def result(self, method: Function, query: Instance) -> Values | None:
        """Return what a query set's or a manager's own method gives."""
        name, model = method.node.name, instance(self._models.queried_by(query))
        rows = query.items[-1] if query.items else model
        name = name[1:] if name[1:] in (*_GIVE_ONE, "get_or_create", "update_or_create") else name
        if name in _GIVE_QUERYSET:
            return (query,) if name == "db_manager" else self.query_set(query, name)
        if name in ("values", "values_list"):
            return (Instance(query.of, (model, UNKNOWN)),)
        known = {
            "__iter__": self._inference.instance_of("list", (rows,)),
            "__getitem__": union([rows, (query,)]),
            **dict.fromkeys(
                ("iterator", "bulk_create"), self._inference.instance_of("list", (rows,))
            ),
            **dict.fromkeys(_GIVE_ONE, rows),
        }.get(name)
        if name.endswith("_or_create"):
            known = self._inference.instance_of("tuple", (rows, UNKNOWN))
        is_async = isinstance(method.node, ast.AsyncFunctionDef)
        return (Pending(known),) if known and is_async else known

    def query_set(self, query: Instance, method: str) -> Values:
        """Return what a chain of calls goes on with, which lacks a manager's own methods."""
        inference, ancestor = self._inference, self._inference.libraries.ancestor
        mro, model = inference.hierarchy.mro(query.of), self._models.queried_by(query)
        if query.of.module.is_library or not ancestor(query, MANAGER):
            return (query,)
        maker = inference.hierarchy.member(query.of, "get_queryset")
        if maker and not maker.module.is_library and method != "get_queryset":
            made = union(map(inference.called, inference.attribute(query, "get_queryset")))
            kinds = [class_of(each) if ancestor(each, *MANAGERS) else None for each in made]
        elif declared := class_value(inference, query.of, "_queryset_class"):
            kinds = [class_at(inference, declared)]
        else:  # One that `from_queryset` was given stands among the bases.
            given = (e for e in mro.classes if ancestor(e, QUERYSET) and not ancestor(e, MANAGER))
            plain = (each for each in mro.classes if each.module.is_library)
            kinds = [next(given, None) or next(plain)] if mro.complete else [None]
        items = (instance(model),) if model else ()
        # An unknown class may have the manager's methods too, and still queries its model.
        return union((Instance(each, items),) if each else (query, None) for each in kinds)

    def model_at(self, site: Site | None) -> Class | None:
        """Return the model that an expression is, or queries."""
        values = self._inference.at(site) if site else ()
        found = {self._models.queried_by(v) or self._models.of(v) for v in values if v}
        return found.pop() if len(found) == 1 else None

    def subject(self, call: Site) -> Class | None:
        """Return the model whose fields a call's keywords and strings name."""
        assert isinstance(call.node, ast.Call)
        callee = call.node.func
        if last_name(callee) in _SHORTCUTS:
            return self.model_at(argument(call, 0, "klass"))
        receivers = (
            self._inference.at(call.at(callee.value)) if isinstance(callee, ast.Attribute) else ()
        )
        methods = self._inference.at(call.at(callee))
        if any(isinstance(each, Function) and not each.module.is_library for each in methods):
            return None  # the project's own method says what it takes
        queries = (Instance(e.after) if isinstance(e, Super) else e for e in receivers if e)
        found = set(map(self._models.queried_by, queries))
        return found.pop() if len(found) == 1 else None

    def mentions(self, top: Site) -> Iterator[Mention]:
        for site, call in calls_in(top):
            name = last_name(call.func)
            plain = name[1:] if name[:1] == "a" and name[1:] in (*_FILTERS, "save") else name
            if plain in (*_FILTERS, *NAME_FIELDS, *_ADD_NAMES, *_SHORTCUTS, "bulk_update"):
                yield from self._of_query(site, call, plain)
            elif plain in ("save", "refresh_from_db", "get_field") and isinstance(
                call.func, ast.Attribute
            ):
                yield from self._of_instance(site, call.func)
            elif name[:1].isupper() and (call.args or call.keywords):
                yield from self._of_class(site, call)

    def _of_query(self, site: Site, call: ast.Call, name: str) -> Iterator[Mention]:
        model = self.subject(site)
        if not model and not self._is_likely_query(site, call, name):
            return
        for each in keywords(site):
            assert isinstance(each.node, ast.keyword)
            if each.node.arg in _LIST_FIELDS and name not in (
                "filter",
                "exclude",
                "create",
                "update",
            ):
                listed = each.at(each.node.value)
                yield from self.lookups([*strings(listed), *keywords(listed)], model)
            elif name in _ADD_NAMES or name in NAME_FIELDS:
                yield from unrelated([each])
            else:  # a constructor also takes a property
                yield from self.lookups([each], model, is_open=name.endswith("create"))
        if name == "aggregate" and self._inference.heuristics:
            # The result is read by a key such as `"price__max"`.
            aliases = set(map(default_alias, call.args))
            keys = (each for each in strings_in(site.surroundings.node) if each.value in aliases)
            yield from self.lookups(map(site.at, keys), model, is_checked=False)
        if name in NAME_FIELDS or name == "bulk_update":
            given = call.args[:1] if name.startswith("date") else call.args
            named = (s for each in given for s in strings(site.at(each)))
            yield from self.lookups(named, model, is_open=name == "prefetch_related")

    def _is_likely_query(self, site: Site, call: ast.Call, name: str) -> bool:
        """Return whether a call on something unknown is surely Django's, by how it is written."""
        if not isinstance(call.func, ast.Attribute):
            return name in _SHORTCUTS
        receivers = self._inference.at(site.at(call.func.value))
        if any(self._inference.libraries.ancestor(each, *MANAGERS) for each in receivers):
            return not any(
                isinstance(m, Function) and not m.module.is_library
                for m in self._inference.at(site.at(call.func))
            )
        is_written_so = name in _LIKELY_NAMES or _MAKES_QUERY.search(unparse(call.func.value))
        return (
            not any(receivers)
            and bool(is_written_so)
            and not self._inference.search(name, f"def {name}(")
        )

    def _of_instance(self, site: Site, method: ast.Attribute) -> Iterator[Mention]:
        is_meta = isinstance(method.value, ast.Attribute) and method.value.attr == "_meta"
        if method.attr == "get_field" and isinstance(method.value, ast.Attribute) and is_meta:
            model = self.model_at(site.at(method.value.value))
            yield from attributes(strings(argument(site, 0, "field_name")), instance(model))
        elif listed := argument(site, -1, "update_fields") or argument(site, -1, "fields"):
            model = self.model_at(site.at(method.value))
            yield from (
                self.lookups(strings(listed), model) if model or method.attr == "save" else ()
            )

    def _of_class(self, site: Site, call: ast.Call) -> Iterator[Mention]:
        """Read a model's constructor, and `Q`, `F`, `Sum` and their kin."""
        inference = self._inference
        cls = class_at(inference, site.at(call.func))
        if not cls or not inference.libraries.of_class(cls):
            return
        if model := self._models.of(cls):
            own = keywords_read(inference, model)
            # A refactoring must also find the strings by which they are read.
            if own is not None and not (own and inference.heuristics):
                yield from self.lookups(keywords(site), model, is_open=True, also=own)
        elif is_call_of(inference, site, *_CONDITIONS):
            tests = (
                k
                for k in keywords(site)
                if not getattr(k.node, "arg", "").startswith(("_", "then"))
            )
            yield from self.lookups(tests, self.around(site))
            yield from self.lookups(strings(argument(site, -1, "then")), self.around(site))
        elif is_call_of(inference, site, *_EXPRESSIONS):
            model = None if cls.name == "OuterRef" else self.around(site)
            named = (site.at(each) for each in call.args if isinstance(each, ast.Constant))
            is_open = cls.name != "F" and not inference.libraries.ancestor(
                cls, "django.db.models.Aggregate"
            )
            yield from self.lookups(
                (s for each in named for s in strings(each)),
                model,
                is_open=is_open,
                is_checked=not is_open,
            )

    def around(self, expression: Site, through: tuple[str, ...] = ()) -> Class | None:
        """Return the model of the query, or of the `Meta`, that an expression stands in.

        `through` holds the variables by way of which it got here.
        """
        for child, parent in expression.ancestry():
            match parent:
                case ast.Call(callee) if child is not callee:
                    if model := self.subject(expression.at(parent)):
                        return model
                    if not last_name(parent)[:1].isupper():
                        return None
                case ast.Assign([ast.Attribute(row), *_]):
                    return self.model_at(expression.at(row))
                case ast.Assign([ast.Name(name)]) | ast.AugAssign(ast.Name(name)):
                    if self._inference.heuristics and expression.scope.kind == "function":
                        return self._taking(expression, (*through, name))
        scope = expression.scope
        outer = outer_class(Class(expression.module, scope)) if scope.kind == "class" else None
        return self._models.of(outer)

    def _taking(self, near: Site, through: tuple[str, ...]) -> Class | None:
        """Return the model of the queries that get the last of these variables, if they agree."""
        uses = () if through[-1] in through[:-1] else reads(near, through[-1])
        found = {self.around(each, through) for each in uses if _is_passed_on(each)}
        return found.pop() if len(found) == 1 else None

    def lookups(
        self,
        sites: Iterable[Site],
        model: Class | None,
        *,
        is_open: bool = False,
        is_checked: bool = True,
        also: Collection[str] = (),
    ) -> Iterator[Mention]:
        """Yield each part of each lookup as a field. With `is_open`, any member may stand there."""
        for site in sites:
            here, is_first, parts = model, True, words(site, LOOKUP_PART)
            is_exact = is_checked and " " not in (text_of(site) or "")
            for part in parts:
                if not here:
                    is_guessed = is_exact and not model and not self._inference.heuristics
                    accepted = self._of_any_model() if is_guessed else None
                    yield part.meaning(owners=UNKNOWN, accepted=accepted, is_doubtful=True)
                    here, is_first = self._led_to_by(part.name), False
                    continue
                fields, extra = self._models.fields(here), also if is_first else _AFTER_RELATION
                if field := fields.get(part.name):
                    yield part.meaning(owners=instance(here))
                    if field.kinds and not field.is_relation:
                        is_plain = is_exact and _HOLD_KEYS.isdisjoint(field.kinds)
                        yield from map(self._operator, parts) if is_plain else parts
                    here = self._models.target(field, here)
                elif reverse := (self._models.query_names(here) | self._models.accessors(here)).get(
                    part.name
                ):
                    yield part.meaning(owners=instance(here))
                    here = reverse.owner
                else:
                    yield part.meaning(
                        owners=instance(here),
                        accepted=self._accepted(here, is_open) | set(extra) if is_exact else None,
                        is_doubtful=is_exact and not self._models.is_known(here),
                    )
                    here = None
                is_first = False

    def _led_to_by(self, name: str) -> Class | None:
        """Return the model to which a part of a lookup leads, if it is the same from each model."""
        inference, models = self._inference, self._models
        if not inference.heuristics or inference.search(name, f"{name}=", "annotate("):
            return None
        modules = inference.search(name, f"{name} = ") or ()
        classes = filter(models.of, (c for each in modules for c in classes_in(each, name)))
        fields = filter(None, (models.fields(each).get(name) for each in classes))
        ends = {*map(models.target, fields), *models.asked_as(name)}
        return ends.pop() if len(ends) == 1 else None

    def _of_any_model(self) -> set[str] | None:
        """Return what a lookup on an unknown model may hold. Only a slip from these is flagged."""

        def find() -> set[str] | None:
            modules = self._inference.search("models", "Field(", ".Model")
            fields = (name for each in modules or () for name in _FIELD.findall(each.document.text))
            return {*fields, *_OPERATORS} if modules else None

        return self._inference.once("django field names", find)

    def _operator(self, part: Mention) -> Mention:
        """Libraries add operators, so only one that is a slip away from Django's is an error."""
        is_near = any(OSA.distance(part.name, each) == 1 for each in _OPERATORS)
        is_own = self._inference.search(part.name, "register_lookup") != []
        return part.meaning(accepted=_OPERATORS) if is_near and not is_own else part

    def _accepted(self, model: Class, is_open: bool) -> set[str]:
        models = self._models
        names = {"pk", "id", *models.fields(model), *models.members(model).derived}
        names |= {*models.query_names(model), *models.annotations()}
        if is_open:
            names |= self._inference.hierarchy.member_names(model) | models.members(model).names
        return names | {each for each in models.members(model).names if "_ptr" in each}
