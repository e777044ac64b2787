"""The routes that Django would not find by their names, or that do not fit their views."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from surehand.frameworks.django.urls import ROUTES, placeholders
from surehand.frameworks.inspection import Inspection, Place
from surehand.frameworks.pages import pages
from surehand.frameworks.reading import argument, text_of
from surehand.semantic.libraries import imported_name
from surehand.semantic.module import Module
from surehand.semantic.references.library_text import LibraryText
from surehand.semantic.site import Site
from surehand.semantic.values import Function
from surehand.syntax.nodes import defaults_of, last_name, string_value, strings_in
from surehand.syntax.templates import live_tags
from surehand.workspace.layout import INCLUDE
from surehand.workspace.outcome import Finding

_MAKE_ROUTES = ("urlpatterns", "get_urls")
_GIVE_NAMESPACE = r"\w*namespace|app_name|\w*Site\(name"
_URL_TAG = re.compile(r"""\{%\s*url\s+(['"])([\w:.-]+)\1\s(?!.*\bas\s)""")  # with `as` none fails


class Routes:
    def __init__(self, inspection: Inspection, *, is_sure: bool) -> None:
        """`is_sure` says that every app of the site is there to be read."""
        self._inspection, self._model = inspection, inspection.model
        self._texts, self._is_sure = inspection.texts, is_sure

    def unknown(self) -> Iterator[Finding]:
        """Yield each `reverse` and `{% url %}` with a name that no route has."""
        for name, where in self._asked():
            if self._declared and (problem := self._problem(name)):
                known = (":".join(filter(None, e)) for e in self._by_namespace)
                is_own = name.rpartition(":")[2] in self._namespaces_of  # in another namespace
                is_sure = is_own or (self._is_sure and not self._included_libraries)
                yield self._inspection.finding(
                    where, "undefined-route", problem, known, is_sure=is_sure
                )

    def misfits(self) -> Iterator[Finding]:
        """Yield where a route and a plain function disagree on the arguments."""
        inspection = self._inspection
        words = ("urlpatterns", "request")  # a view's first parameter
        paths = {*inspection.paths(*words)} & {*self._texts.sources_holding("urlpatterns")}
        for route in filter(_is_djangos, inspection.calls(sorted(paths), ROUTES)):
            pattern, given = argument(route, 0, "route"), argument(route, 1, "view")
            if pattern and given and (view := self._plain_view(given)):
                yield from inspection.untaken(placeholders(pattern), view)
                for name in self._unfilled(route, view):
                    message = f"`{view.node.name}` needs `{name}`, which the route does not pass."
                    yield inspection.finding(given, "route-mismatch", message)

    def _plain_view(self, given: Site) -> Function | None:
        """Only Django's own decorators are known to pass a view's arguments on."""
        is_named = isinstance(given.node, ast.Name | ast.Attribute)
        holding = self._texts.sources_holding(last_name(given.node)) if is_named else []
        match self._model.type_of(given) if self._inspection.named.intersection(holding) else ():
            case [Function(module, scope) as view] if scope.outer and not module.is_library:
                decorators = (Site(module, scope.outer, e) for e in view.node.decorator_list)
                return view if not scope.owner and all(map(_is_djangos, decorators)) else None
        return None

    def _unfilled(self, route: Site, view: Function) -> list[str]:
        """Return the parameters that neither the route passes, nor any that may include it."""
        routes = [route, *(each for each in self._declared if "include" in each.source)]
        patterns = [text_of(argument(each, 0, "route")) or "(" for each in routes]
        has_unnamed = any(re.search(r"\((?!\?)", each) for each in patterns)
        if has_unnamed or any(argument(each, 2, "kwargs") for each in routes):
            return []
        arguments = view.node.args
        required = (e.arg for e in arguments.args[1:] if e.arg not in defaults_of(arguments))
        return [name for name in required if not any(f"{name}>" in each for each in patterns)]

    def _asked(self) -> Iterator[tuple[str, Place]]:
        paths = self._inspection.paths(*_MAKE_ROUTES)
        for call in self._inspection.calls(paths, ("reverse", "reverse_lazy", "redirect")):
            first = argument(call, 0, "viewname")
            name = text_of(first) or ""
            # `redirect` takes a name with a dot or a slash for an address.
            is_name = re.fullmatch(r"[\w:-]+", name) and not argument(call, 1, "urlconf")
            if first and is_name and _is_djangos(call):
                yield name, first
        for path in pages(paths):
            for tag in live_tags(self._texts.files[path].content):
                if match := _URL_TAG.match(tag.string, *tag.span()):
                    yield match[2], (path, match.span(2))

    def _problem(self, name: str) -> str:
        *outer, last = name.split(":")
        namespace, homes = "".join(outer[-1:]), self._namespaces_of.get(last, set())
        if namespace and namespace not in self._own_namespaces:
            is_known = namespace == "admin" or self._is_spelt(namespace, _GIVE_NAMESPACE)
            return "" if is_known else f"There is no namespace `{namespace}`."
        if namespace in homes or None in homes or self._may_be_made(last):
            return ""
        if not namespace and self._is_in_library(last, "name"):
            return ""
        spelt = " or ".join(f"`{each}:{last}`" for each in sorted(filter(None, homes)))
        return f"There is no route `{name}`" + (f", only {spelt}." if spelt else ".")

    @cached_property
    def _declared(self) -> list[Site]:
        paths = {p for word in _MAKE_ROUTES for p in self._texts.sources_holding(word)}
        paths.update(self._texts.sources_holding("re_path"), self._texts.containing("import path"))
        tops = self._inspection.blocks(sorted(paths), ROUTES)
        calls = (Site(t.module, use.scope, use.node) for t in tops for use in t.block.calls)
        return [each for each in calls if last_name(each.node) in ROUTES]

    @cached_property
    def _by_namespace(self) -> list[tuple[str | None, str]]:
        names = ((e.module, text_of(argument(e, 3, "name"))) for e in self._declared)
        return [(self._namespace(module), name) for module, name in names if name]

    @cached_property
    def _namespaces_of(self) -> dict[str, set[str | None]]:
        found = defaultdict(set)
        for namespace, name in self._by_namespace:
            found[name].add(namespace)
        return dict(found)

    @cached_property
    def _own_namespaces(self) -> set[str]:
        return {each for each, _ in self._by_namespace if each}

    def _namespace(self, module: Module) -> str | None:
        """Return a module's `app_name`, or None if its routes may be in any namespace."""
        names = [string_value(each.value) for each in module.globals.get("app_name", ())]
        dotted = self._model.resolver.name_of(module)
        as_root = rf"""(?i)urlconf\W+{re.escape(dotted)}['"]"""
        is_root = names and self._inspection.is_written(dotted, as_root)
        is_plain = len(names) == 1 and not is_root and dotted in self._included
        return names[0] if is_plain and "include(" not in module.document.text else None

    @cached_property
    def _included(self) -> set[str]:
        texts = (self._texts.sources[p].content for p in self._texts.sources_holding("include"))
        return {name for each in texts for name in INCLUDE.findall(each)}

    @cached_property
    def _included_libraries(self) -> set[str]:
        tops = {each.partition(".")[0] for each in self._included}
        return tops - self._model.own_packages - {"django"}

    def _may_be_made(self, name: str) -> bool:
        """Tell whether a router, or a route whose name is computed, may make this name."""
        if "-" in name and self._texts.containing("Router("):
            return True
        for each in filter(None, (argument(route, 3, "name") for route in self._declared)):
            parts = [re.split(r"%\S*?s|\{\w*\}", str(e.value)) for e in strings_in(each.node)]
            is_fitting = all(piece in name for pieces in parts for piece in pieces)
            if not text_of(each) and is_fitting and (parts or self._is_spelt(name, r"\w+")):
                return True
        return self._is_spelt(name, r"\w+_name") and name not in self._namespaces_of

    def _is_spelt(self, name: str, keywords: str) -> bool:
        """Tell whether code gives the name to such a keyword or variable, or ends a tuple so."""
        quoted = rf"""['"]{re.escape(name)}['"]"""
        pattern = rf"\b(?:{keywords})\s*=\s*{quoted}|,\s*{quoted}\s*,?\s*\)\s*[,)]"
        is_own = self._inspection.is_written(name, pattern)
        return is_own or self._is_in_library(name, "app_name|namespace")

    def _is_in_library(self, name: str, keywords: str) -> bool:
        pattern = rf"""\b(?:{keywords})\s*=\s*['"]{re.escape(name)}['"]"""
        libraries, model = LibraryText(self._model, name), self._model
        packages = {*model.third_party_packages, *self._included_libraries} - {"django"}
        if any(any(libraries.matching(each, pattern)) for each in sorted(packages)):
            return True
        # Django's own routes, such as `login`, are there only if their module is named.
        found = (p.rpartition("/django/")[2] for p in libraries.matching("django", pattern))
        modules = (f"django.{each.removesuffix('.py').replace('/', '.')}" for each in found)
        return any(self._texts.containing(each.removesuffix(".urls") + ".urls") for each in modules)


def _is_djangos(call: Site) -> bool:
    return imported_name(call).startswith("django.")
