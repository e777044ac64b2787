"""Which keys and keywords can stand for a model's field, and which belong to something else."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from surehand.frameworks.django.renaming import SERIALIZER, model_fields, showing
from surehand.frameworks.django.subjects import FORM, VIEW
from surehand.frameworks.django.urls import REVERSERS, ROUTES
from surehand.frameworks.reading import argument
from surehand.semantic.libraries import imported_name
from surehand.semantic.model import defines
from surehand.semantic.references.destinations import destinations_of_key
from surehand.semantic.references.key_flow import container_of
from surehand.semantic.references.keywords import methods, parameter
from surehand.semantic.references.library_text import LibraryText
from surehand.semantic.references.listings import listings
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.strings import container_name
from surehand.semantic.site import Site, classes_in
from surehand.semantic.symbols import Occurrence
from surehand.semantic.values import Class, Function
from surehand.syntax.nodes import FunctionNode, dotted, last_name
from surehand.syntax.unparsing import unparse
from surehand.workspace.layout import is_test_file

_OWN_MAPPINGS = ("context", "context_data", "META", "COOKIES")
_OF_REQUESTS = ("GET", "POST", "FILES", "headers", "session", "kwargs", "json", "query_params")
_COPIES = re.compile(
    r"_to_dict|\.values\(|cleaned_data|__dict__|vars\(|\.data\b"
    r"|\*\*(?:options|context)\b(?!:|\):|\) ->)"  # in a call, and not in a definition
)
_SIGNAL = "django.dispatch.Signal"
_ERRORS = re.compile(r"\.(?:errors|message_dict|error_dict|initial|changed_data|fields)\b")
# Code that takes a route's arguments as they come, or a view that is told to query by one.
_QUERIES_BY_ROUTE = re.compile(
    r"(?:filter|get|exclude|create|update|404|\b[A-Z]\w*)\((?!self,|[^()]*\*args)[^()]*\*\*"
    r"|lookup_field|slug_field|kwargs\.items\(|(?:\w\(|, |=)(?:self\.)?kwargs[,)]"
)
_TAKES_NO_FIELDS = re.compile(r"/django/(?:http|forms|views|core/mail|utils)/")


def makes_keys(selection: Selection) -> bool:
    """Return whether the names of a model's fields become the keys of some dictionary."""
    return bool(showing(selection, FORM)) or _is_listed(selection) or _is_copied(selection)


def _is_listed(selection: Selection) -> bool:
    return bool(showing(selection, SERIALIZER) or listings(selection))


def _is_copied(selection: Selection) -> bool:
    texts, inference = selection.model.texts, selection.model.inference
    callees = "|".join(["Q", "filter", "exclude", "get", r"\w*create", "update"])
    callees += "".join(f"|{each.name}" for each in selection.owners)
    as_keys = re.compile(
        rf"{_as_rows(selection.word)}|message_dict|error_dict"
        rf"|\b(?:{callees})\([^()]*(?:\*\*|defaults=\w+[,)])"
    )
    family = [each for cls in selection.owners for each in (cls, *selection.model.subclasses(cls))]
    paths = {path for cls in family for path in texts.sources_holding(cls.name)}
    paths.update(each.path for each in selection.others if each.role == "key")
    sources = (
        texts.sources[p].content
        for p in paths & texts.sources.keys()
        if not selection.index.is_history(p)
    )
    return any(map(as_keys.search, sources)) or any(
        inference.libraries.ancestor(Class(site.module, site.module.whole(site.scope)), VIEW)
        for each in selection.occurrences  # a generic view makes a form of the fields that it lists
        if (site := each.site) and each.is_mention and site.scope.kind == "class"
    )


def _as_rows(word: str) -> str:
    return rf"""\.values\((?:\)|\*|[^)]*?['"_]{word}\b)|model_to_dict|__dict__|serialize\("""


class Keys:
    def __init__(self, selection: Selection) -> None:
        self._selection, self._model = selection, selection.model
        self._field = selection.origin or selection  # `owner_id` is of `owner`

    def unrelated(self) -> Iterator[Occurrence]:
        """Yield the strings and keywords that belong to a request, a reply, a route or a signal."""
        for each in self._selection.others if model_fields(self._field) else ():
            if not (site := each.site):
                continue
            if each.role == "keyword":
                is_apart = self._is_signalled(site) or _reaches_no_query(self._selection, site)
                is_apart = is_apart or self._is_for_own_method(site)
            elif each.role == "key":
                is_apart = self._is_djangos(site) or self._is_of_reply(site) or _is_sent(site)
            else:
                is_code = getattr(site.parent, "arg", "") == "code"
                is_apart = is_code and last_name(site.argument_of) == "ValidationError"
            if is_apart or (each.role in ("key", "text") and self._is_of_route(site)):
                yield each

    def _is_djangos(self, key: Site) -> bool:
        """Return whether it is a key of one of Django's mappings, which no model or form fills."""
        if _COPIES.search(key.surroundings.source):
            return False
        name, function = container_name(key), getattr(key.scope.node, "name", "")
        is_option = name == "options" and function == "handle"
        is_context = function == "get_context_data" and isinstance(key.parent, ast.Dict)
        is_requests = name in _OF_REQUESTS and not self._makes_keys
        return is_option or is_context or is_requests or name in _OWN_MAPPINGS

    def _is_of_reply(self, key: Site) -> bool:
        """Return whether a test looks for the key in a JSON reply, or compares one with it."""
        if not is_test_file(key.module.path):
            return False
        if isinstance(key.parent, ast.Dict):
            ends = destinations_of_key(self._model, key)
            is_met = bool(ends) and all(any(map(_is_reply, _compared(each))) for each in ends)
        else:
            is_stored = isinstance(getattr(key.parent, "ctx", None), ast.Store)
            is_met = not is_stored and _is_reply(container_of(key))
        return is_met and not self._may_be_replied

    def _is_of_route(self, string: Site) -> bool:
        """Return whether it is a route's placeholder, or names one in `reverse` or in a view."""
        holder = string.at(string.parent) if isinstance(string.parent, ast.Dict) else None
        if holder and getattr(holder.parent, "arg", "") == "kwargs":
            is_routes = last_name(holder.argument_of) in REVERSERS
        elif (call := string.argument_of) and last_name(call) in ROUTES:
            is_routes = call.args[:1] == [string.node]
        else:
            is_routes = dotted(container_of(string).node) == "self.kwargs"
        return is_routes and self._selection.word != "slug" and not self._is_queried_by_route

    def _is_for_own_method(self, call: Site) -> bool:
        """Return whether only the project has a method so named, and each has the parameter."""
        model, name = self._model, last_name(call.node)
        if not isinstance(getattr(call.node, "func", None), ast.Attribute):
            return False
        modules = model.modules(model.texts.sources_holding(name))
        classes = [cls for each in modules for cls in classes_in(each, name) if defines(cls, name)]
        own = [methods(cls, name) for cls in classes]
        is_taken = all(e and all(parameter(m, self._selection.word) for m in e) for e in own)
        return bool(own) and is_taken and not LibraryText(model, name).is_member_anywhere()

    def _is_signalled(self, call: Site) -> bool:
        """Its keywords are its receivers' parameters. One with `**kwargs` may hand them on."""
        model, sender = self._model, getattr(getattr(call.node, "func", None), "value", None)
        signals = model.type_of(call.at(sender)) if sender else ()
        if not signals or not all(model.inference.libraries.ancestor(e, _SIGNAL) for e in signals):
            return False
        receivers = (each for use in model.uses(last_name(sender)) for each in self._receivers(use))
        return all(each and not _has_splat(each) for each in receivers)

    def _receivers(self, signal: Site) -> Iterator[ast.AST | None]:
        """Yield the functions that this use of a signal connects to it. None for one unknown."""
        method = signal.at(signal.parent or signal.node)
        call = method.call if last_name(method.node) == "connect" else None
        if given := call and argument(method.at(call), 0, "receiver"):
            yield from (
                e.node if isinstance(e, Function) else None for e in self._model.type_of(given)
            )
        for child, parent in signal.ancestry():
            if isinstance(parent, FunctionNode) and child in parent.decorator_list:
                yield parent

    @cached_property
    def _makes_keys(self) -> bool:
        return makes_keys(self._field)

    @cached_property
    def _may_be_replied(self) -> bool:
        """Whether a reply may have a key that is made from the field, and not written out."""
        forms = [each.name for each in showing(self._field, FORM)]
        replying = (each for each in self._served if re.search("(?i)json", each))
        has_form = any(name in each for each in replying for name in forms)
        has_errors = forms and any(map(_ERRORS.search, self._served))
        has_rows = any(re.search(_as_rows(self._selection.word), each) for each in self._served)
        return has_form or bool(has_errors) or has_rows or _is_listed(self._field)

    @cached_property
    def _is_queried_by_route(self) -> bool:
        views = (each for each in self._served if re.search(r"\brequest\b|View", each))
        return any(map(_QUERIES_BY_ROUTE.search, views))

    @cached_property
    def _served(self) -> list[str]:
        """The text of each module that is no test."""
        sources = self._model.texts.sources
        return [each.content for path, each in sources.items() if not is_test_file(path)]


def _reaches_no_query(selection: Selection, call: Site) -> bool:
    """Return whether all that gets a call's keyword is seen, and none of it makes a query."""
    if not isinstance(call.node, ast.Call) or last_name(call.node) in ("dict", "update"):
        return False
    model, reach = selection.model, selection.index.keywords.of_call(call)
    if reach.unknown or reach.escapes or not all(each.is_splat for each in reach.ends):
        return False
    calls = [call, *(each.at(each.argument_of or each.node) for each in reach.ends)]
    callees = [v for each in calls for v in model.type_of(each.at(vars(each.node)["func"]))]
    reached = (e for v in callees for e in (model.ancestors(v) if isinstance(v, Class) else [v]))
    return all(
        isinstance(each, Class | Function)
        and (not each.module.is_library or _TAKES_NO_FIELDS.search(each.module.path))
        for each in reached
    )


def _is_sent(key: Site) -> bool:
    """Return whether a receiver reads what Django's own signal sends, as in `kwargs["created"]`."""
    function = key.scope.node
    rest = function.args.kwarg if isinstance(function, FunctionNode) else None
    if not rest or container_name(key) != rest.arg or isinstance(key.parent, ast.Dict):
        return False
    receivers = (e for e in getattr(function, "decorator_list", ()) if last_name(e) == "receiver")
    signals = [argument(key.at(each), 0, "signal") for each in receivers]
    return bool(signals) and all(e and imported_name(e).startswith("django.") for e in signals)


def _has_splat(function: ast.AST) -> bool:
    return any(isinstance(each, ast.keyword) and not each.arg for each in ast.walk(function))


def _compared(value: Site) -> list[Site]:
    """Return both sides of the comparison or the assertion in which a value stands."""
    if isinstance(value.parent, ast.Compare):
        return list(map(value.at, (value.parent.left, *value.parent.comparators)))
    call = value.argument_of
    return list(map(value.at, call.args)) if call and last_name(call).startswith("assert") else []


def _is_reply(site: Site, steps: int = 4) -> bool:
    """Return whether an expression is the JSON of a response, or a part of that."""
    match site.node:
        case ast.Subscript(whole) | ast.Call(ast.Attribute(whole, "get" | "decode")):
            return _is_reply(site.at(whole), steps)
        case ast.Call(_, [text]) if last_name(site.node) == "loads":
            return _is_reply(site.at(text), steps)
        case ast.Call(ast.Attribute(response, "json")) | ast.Attribute(response, "content"):
            return bool(re.search(r"(?i)\br\b|res|client", unparse(response)))
        case ast.Name(name) if steps:
            bindings = site.module.home_of(name, site.scope).bindings.get(name, ())
            values = [Site(site.module, e.scope, e.value) if e.value else None for e in bindings]
            return bool(values) and all(each and _is_reply(each, steps - 1) for each in values)
    return False
