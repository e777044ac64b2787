"""Flask: a route's placeholders are its view's parameters, and the view's name is its endpoint."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence

from surehand.frameworks.flask.rejections import rejections
from surehand.frameworks.flask.routes import (
    PLACEHOLDER,
    ROUTES,
    Route,
    blueprint_of,
    routes_in,
    routes_named,
)
from surehand.frameworks.inspection import Inspection
from surehand.frameworks.reading import (
    argument,
    beside_route_name,
    calls_in,
    class_at,
    doubts_at,
    keywords,
    own_functions,
    own_symbol,
    parameters,
    settings_named,
    strings,
    text_of,
    unrelated,
    words,
    wraps_call_of,
)
from surehand.semantic.callers import is_passed_around
from surehand.semantic.framework import Consequence, Framework, Mention
from surehand.semantic.inference import Inference
from surehand.semantic.model import SemanticModel
from surehand.semantic.references.exposure import Exposure, exposures
from surehand.semantic.references.hooks import HTTP_METHODS
from surehand.semantic.references.keywords import methods, parameter
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.word_index import WordIndex
from surehand.semantic.site import Site
from surehand.semantic.symbols import Decision, Occurrence, Symbol
from surehand.semantic.values import Class, Function
from surehand.syntax.nodes import dotted, last_name, strings_in
from surehand.syntax.templates import Tag, may_be_template
from surehand.workspace.document import is_python
from surehand.workspace.edits import FileChange
from surehand.workspace.layout import is_test_file
from surehand.workspace.outcome import Finding

_FACTORIES = ("create_app", "make_app")
_RENDERS = ("render_template", "render_template_string", "stream_template")
# These call a function, and have no use for its name.
_HOOKS = re.compile(
    r"(?:before|after|teardown)_\w+|\w*errorhandler|\w*_processor|record\w*"
    r"|\w*url_(?:defaults|value_preprocessor)|ensure_sync"
)
# Code that puts a blueprint's name and a view's together, or takes them apart.
_SPLICES_ENDPOINT = re.compile(
    r"""url_for\w*\(\s*(?:f['"]|[^,()]*(?:[+~%]|\.(?:format|join)\())"""
    r"""|(?P<quote>['"])\w*\.(?:(?P=quote)\s*[+~]|(?:\{\w*\}|%s)['"])"""
    r"""|['"](?:\{[\w.]*\}\.\{[\w.]*\}|%s\.%s)['"]"""
    r"|endpoint(?:\.(?:r?split|r?partition|endswith|re)|\[)|\bin request\.endpoint"
)


def _endpoint_symbols(routes: list[Route]) -> tuple[Symbol, ...] | None:
    """Return None if the name may mean several views, so that it stays in doubt."""
    views = {view for each in routes if not each.endpoint for view in each.views}
    is_one = len({view for each in routes for view in each.views}) == 1
    return tuple(map(own_symbol, views)) if routes and (is_one or not views) else None


def _is_config_key(occurrence: Occurrence) -> bool:
    if tag := occurrence.tag:
        return re.search(r"""\bconfig(?:\.|(?:\[|\.get\()['"])\Z""", tag.before) is not None
    match occurrence.site.parent if occurrence.site and occurrence.role == "key" else None:
        case ast.Subscript(ast.Attribute(app, "config")) | ast.Call(
            ast.Attribute(ast.Attribute(app, "config"))
        ):
            return last_name(app).endswith("app")
    return False


class Flask(Framework):
    only_shows = (*_RENDERS, "jsonify")

    def mentions(self, inference: Inference, top: Site) -> Iterator[Mention]:
        if not inference.heuristics:
            return
        for route in routes_in(inference, top):
            rule = argument(route.call, 0, "rule")
            pieces = (route.call.at(each) for each in strings_in(rule.node if rule else None))
            for piece in pieces:
                yield from parameters(words(piece, PLACEHOLDER), route.views)
                yield from words(piece, r"(?<=/)\w+(?![^<]*>)")  # the fixed parts name nothing
            defaults = strings(argument(route.call, -1, "defaults"))
            yield from parameters((m for each in defaults for m in words(each)), route.views)
            yield from unrelated([route.endpoint])
        for site, call in calls_in(top, ["add_resource"]):  # of Flask-RESTful and its forks
            resource = class_at(inference, argument(site, 0, "resource"))
            family = inference.hierarchy.mro(resource).classes if resource else ()
            handlers = own_functions(m for c in family for n in HTTP_METHODS for m in methods(c, n))
            paths = (s for each in call.args[1:] for s in strings(site.at(each)))
            yield from parameters((m for s in paths for m in words(s, PLACEHOLDER)), handlers)
        for site, call in calls_in(top):
            if last_name(call) != "url_for" and not wraps_call_of(inference, site, "url_for"):
                continue
            if (first := argument(site, 0, "endpoint")) and (name := text_of(first)):
                routes = routes_named(inference, name)
                if (symbols := _endpoint_symbols(routes)) is not None:
                    yield from (each.meaning(symbols=symbols) for each in words(first, r"\w+\Z"))
                    yield from words(first, r"\w+(?=\.)")
                    views = [view for each in routes for view in each.views]
                    yield from parameters((m for k in keywords(site) for m in words(k)), views)
        for site, _ in calls_in(top, _RENDERS):
            yield from unrelated(keywords(site))

        for use in (*top.block.attributes, *top.block.names):  # as in `endpoint == "shop.home"`
            test = Site(top.module, use.scope, use.node).parent
            if last_name(use.node) == "endpoint" and isinstance(test, ast.Compare):
                is_current = dotted(use.node).endswith("request.endpoint")
                sides = (Site(top.module, use.scope, e) for e in (test.left, *test.comparators))
                for each in (string for side in sides for string in strings(side)):
                    name = text_of(each) or ""
                    routes = routes_named(inference, name)
                    is_whole = any(
                        name.startswith(f"{blueprint_of(inference, r)}.") for r in routes
                    )
                    if (is_current or is_whole) and (symbols := _endpoint_symbols(routes)):
                        yield from (m.meaning(symbols=symbols) for m in words(each, r"\w+\Z"))

    def decisions(self, selection: Selection) -> Iterator[tuple[Occurrence, Decision]]:
        inference = selection.model.inference
        rules = (each.site for each in selection.occurrences if each.site and each.is_mention)
        routes = [r for s in rules for r in routes_in(inference, s) if r.call.node is s.argument_of]
        endpoints = {text_of(each.endpoint) or each.views[0].node.name for each in routes}
        yield from beside_route_name(selection, endpoints)
        yield from self._of_view(selection)

    def _of_view(self, selection: Selection) -> Iterator[tuple[Occurrence, Decision]]:
        """A view that only its route gets is known by its endpoint, and by nothing else."""
        model, word, met = selection.model, selection.word, exposures(selection)
        is_view = selection.functions and not selection.owners and not selection.takers
        if not is_view or {(e.library.package, e.reach) for e in met} != {("flask", "strings")}:
            return
        uses = (e.site for e in selection.occurrences if e.site and not e.is_mention)
        others = (e.site for e in selection.others if e.site and e.is_open)
        if any(map(is_passed_around, (*uses, *others))):
            return
        routes = routes_named(model.inference, word)
        is_prefixed = all(blueprint_of(model.inference, each) for each in routes) and not any(
            _SPLICES_ENDPOINT.search(text.content)
            for path, text in model.texts.files.items()
            if is_python(path) or may_be_template(path)
        )
        for each in selection.others:
            is_variable = each.tag and not each.tag.is_quoted
            is_bare = model.texts.of(each.path).content[each.start - 1] in "'\""
            if is_variable or (routes and is_prefixed and is_bare):
                yield each, False

    def consequences(self, selection: Selection, new: str) -> Iterator[Consequence]:
        word = selection.word
        if word in _FACTORIES and any(each.scope.owner is None for each in selection.functions):
            runs = r"\bFLASK_APP\b(?!.*:)|\bflask (?:(?:--app|-A)[ =][\w./]+ |run|db|shell)"
            reason = f"The `flask` command looks for `{word}` by its name."
            for part in ("FLASK_APP", "flask "):
                yield from doubts_at(selection, runs, part, reason)
        settings = settings_named(selection.model.inference, word) if word.isupper() else []
        if any(each in selection for each in settings):
            reason = f"A deployment's own settings are read here, and may set `{word}`."
            loads = r"config\.from_(?:envvar|pyfile|file|prefixed_env)\("
            found = doubts_at(selection, loads, "config.from_", reason)
            yield from (each for each in found if not is_test_file(each.path))

    def relate(self, index: WordIndex) -> None:
        """Tie each `config["NAME"]` to the name in the project's settings modules."""
        symbols = settings_named(index.model.inference, index.word)
        for each in index.occurrences if symbols else ():
            if _is_config_key(each):
                each.role, each.symbols, each.is_open = "name", tuple(symbols), False
                index.tie(each, *symbols)

    def read_tag(self, index: WordIndex, tag: Tag) -> tuple[Symbol, ...] | None:
        inference, word = index.model.inference, index.word
        match = re.search(r"""(?:url_for\w*\(|\.endpoint\s*[=!]=)\s*['"]([\w.]*)\Z""", tag.before)
        if match and tag.after[:1] in "'\"":
            return _endpoint_symbols(routes_named(inference, match[1] + word))
        call = re.search(r"""url_for\w*\(\s*['"]([\w.]+)['"](?:[^()]|\([^()]*\))*\Z""", tag.before)
        routes = routes_named(inference, call[1]) if call and tag.is_keyword else []
        if _endpoint_symbols(routes) is None:
            return None
        return tuple(
            filter(None, (parameter(view, word) for each in routes for view in each.views))
        )

    def rejections(self, model: SemanticModel, changes: Sequence[FileChange]) -> Iterator[Finding]:
        return rejections(Inspection(model, changes))

    def explains(self, selection: Selection, exposure: Exposure) -> Exposure | None:
        value, subject = exposure.library.value, exposure.subject
        name = value.node.name if isinstance(value, Function | Class) else ""
        if exposure.kind == "named":
            return exposure
        if exposure.kind == "base" and subject in selection.classes:
            return None  # `as_view` is told the endpoint, and does not take the class's name
        if not isinstance(subject, Function):
            return None if name in _RENDERS else exposure
        if name in ROUTES:
            around = {exposure.site.node, *(parent for _, parent in exposure.site.ancestry())}
            routes = (
                r
                for r in routes_in(selection.model.inference, exposure.site)
                if {r.call.node, r.call.parent} & around and subject in r.views
            )
            is_named_apart = (
                any(each.endpoint for each in routes) and subject not in selection.takers
            )
            return None if is_named_apart else exposure.only("strings")
        if name in ("command", "group"):  # they are click's, whose framework keeps their names
            return exposure.only("strings")
        return None if _HOOKS.fullmatch(name) else exposure


FRAMEWORK = Flask()
