"""FastAPI: a handler's parameter is a placeholder, a dependency or a part of the request."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence

from surehand.frameworks.inspection import Inspection
from surehand.frameworks.pydantic.alias import alias_for
from surehand.frameworks.reading import (
    argument,
    calls_in,
    decorated_by,
    importing,
    inserted,
    keywords,
    own_functions,
    parameters,
    parameters_named,
    strings,
    text_of,
    with_argument,
    words,
)
from surehand.semantic.framework import Consequence, Framework, Mention
from surehand.semantic.inference import Inference
from surehand.semantic.model import SemanticModel
from surehand.semantic.references.exposure import Exposure, exposures, library_behind
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.symbols import Doubt
from surehand.semantic.values import Class, Function, class_of
from surehand.syntax.imports import Import
from surehand.syntax.nodes import defaults_of, last_name, parameters_of, strings_in
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import Finding

_ROUTES = (
    "get",
    "post",
    "put",
    "patch",
    "delete",
    "head",
    "options",
    "api_route",
    "websocket",
    "add_api_route",
)
_PLACEHOLDER = r"\{(\w+)[:}]"
_DEPENDS = ("Depends", "Security")
_TAKE_ALIAS = ("Query", "Cookie", "Form", "File", "Header")
_PLAIN_TYPES = {"str", "int", "float", "bool", "None", "Optional", "UUID", "date", "datetime"}


def _with_dependencies(
    inference: Inference, route: Site, handlers: list[Function]
) -> list[Function]:
    """Return the handlers and all that they depend on, each of which may take a placeholder."""
    found, sites = list(handlers), [route]
    sites += (Site(f.module, f.scope.outer, f.node.args) for f in found if f.scope.outer)
    for site in sites:
        for node in ast.walk(site.node):
            if isinstance(node, ast.Call) and last_name(node) in _DEPENDS and node.args:
                new = [
                    f for f in own_functions(inference.at(site.at(node.args[0]))) if f not in found
                ]
                found += new
                sites += (Site(f.module, f.scope.outer, f.node.args) for f in new if f.scope.outer)
    return found


def _routes(inference: Inference, top: Site) -> Iterator[tuple[Site, Site, list[Function]]]:
    """Yield the call, the path and the handlers of each route in a block."""
    for site, call in calls_in(top, _ROUTES):
        function, endpoint = decorated_by(site), argument(site, 1, "endpoint")
        handlers = [function] if function else []
        if endpoint and last_name(call) == "add_api_route":
            handlers = own_functions(inference.at(endpoint))
        library = library_behind(inference, site) if handlers else None
        if library and library.package == "fastapi" and (path := argument(site, 0, "path")):
            yield site, path, handlers


def _of_route(inference: Inference, mention: Mention, route: str | None) -> Iterator[Mention]:
    """Yield the mention as a placeholder of the routes that have this path or this name."""
    found = {
        parameters_named(mention.name, _with_dependencies(inference, site, handlers))
        for module in inference.search(mention.name, f"{{{mention.name}") or ()
        for block in module.blocks_holding(f"{{{mention.name}")
        for site, path, handlers in _routes(inference, Site(module, block.scopes[0], ast.Pass()))
        if mention.name in re.findall(_PLACEHOLDER, text := text_of(path) or "")
        if route in (text, text_of(argument(site, -1, "name")) or handlers[0].node.name)
    }
    # The routes of one path must keep one placeholder, or the schema would list two paths.
    if symbols := tuple(symbol for each in found for symbol in each or ()):
        yield from [mention.meaning(symbols=symbols)] if all(found) else ()


def _misfits(inspection: Inspection) -> Iterator[Finding]:
    """Yield a placeholder that no function takes, where a parameter seems meant to take it.

    FastAPI starts all the same, and then asks each client for that parameter in the query.
    """
    if not inspection.uses("fastapi"):
        return
    inference = inspection.inference
    for top in inspection.blocks(inspection.changed, ["/{"]):
        for site, path, (handler, *_) in _routes(inference, top):
            named = [m for each in strings(path) for m in words(each, _PLACEHOLDER)]
            takers = _with_dependencies(inference, site, [handler])
            required = (
                each
                for arguments in (function.node.args for function in takers)
                for each in parameters_of(arguments)
                if each.arg not in defaults_of(arguments) and f"{{{each.arg}" not in path.source
            )
            if any(last_name(each.annotation) in _PLAIN_TYPES for each in required):
                left = (each for each in named if not parameters_named(each.name, takers))
                yield from inspection.untaken(left, handler)


class FastAPI(Framework):
    fills_parameters = "the request, so that any client can set it"

    def mentions(self, inference: Inference, top: Site) -> Iterator[Mention]:
        if not inference.heuristics:
            return
        for site, path, handlers in _routes(inference, top):
            names = (m for s in strings_in(path.node) for m in words(site.at(s), _PLACEHOLDER))
            yield from parameters(names, _with_dependencies(inference, site, handlers))
        for site, _ in calls_in(top, ("url_path_for", "url_for")):
            wanted = text_of(argument(site, 0, "name"))
            for each in (m for keyword in keywords(site) for m in words(keyword)):
                yield from _of_route(inference, each, wanted)
        nodes = (n for each in top.block.nodes for n in ast.walk(each))
        for node in nodes if "paths" in top.block.text else ():
            match node:  # a path in the OpenAPI schema
                case ast.Subscript(ast.Subscript(_, ast.Constant("paths")), ast.Constant(str(key))):
                    for each in words(Site.find(top.module, top.block, node.slice), _PLACEHOLDER):
                        yield from _of_route(inference, each, key)

    def rejections(self, model: SemanticModel, changes: Sequence[FileChange]) -> Iterator[Finding]:
        return _misfits(Inspection(model, changes))

    def explains(self, selection: Selection, exposure: Exposure) -> Exposure | None:
        """`consequences` deals with a parameter. A class that a route serves stays in doubt."""
        value = exposure.library.value
        name = value.node.name if isinstance(value, Function | Class) else ""
        if isinstance(exposure.subject, Function) and name == "add_task":
            return None  # It passes its keywords on as they are.
        if isinstance(exposure.subject, Function) and name in (*_ROUTES, *_DEPENDS):
            return exposure.only("strings") if name in _ROUTES or selection.takers else None
        if exposure.subject in selection.classes and exposure.kind != "base":
            return None
        is_data = selection.has_fields or (exposure.is_reply and not selection.functions)
        is_kept = not is_data or alias_for(selection)
        return None if exposure.kind == "handed" and is_kept and not selection.takers else exposure

    def consequences(self, selection: Selection, new: str) -> Iterator[Consequence]:
        word = selection.word
        met = [
            e
            for e in exposures(selection)
            if e.library.package == "fastapi" and e.reach == "strings"
        ]
        if any(each.subject in selection.functions for each in met):
            yield f"`{word}` is also part of the route's operation id in the OpenAPI schema."
        is_made = any(each.node.name in ("__init__", "__call__") for each in selection.takers)
        for each in exposures(selection) if is_made else ():
            if each.library.package == "fastapi" and each.kind == "handed":
                yield Doubt.of_node(each.site, f"FastAPI may fill `{word}` from the request.")
        is_placeholder = any(each.is_mention for each in selection.occurrences)
        for function in dict.fromkeys(
            each.subject for each in met if each.subject in selection.takers
        ):
            if isinstance(function, Function) and not is_placeholder:
                yield from self._keep_outer_name(selection, function)

    def _keep_outer_name(self, selection: Selection, function: Function) -> Iterator[Consequence]:
        assert function.scope.outer
        inference, word = selection.model.inference, selection.word
        node = next(each for each in parameters_of(function.node.args) if each.arg == word)
        site, default = (
            Site(function.module, function.scope.outer, node),
            defaults_of(function.node.args).get(word),
        )
        parts = [part for each in (node.annotation, default) if each for part in ast.walk(each)]
        markers = [each for each in parts if isinstance(each, ast.Call)]
        names = set(map(last_name, markers))
        types = inference.annotations.read(site.module, site.scope, node.annotation)
        is_given = any(
            inference.libraries.package_of(c.module) in ("starlette", "fastapi")
            and c.name != "UploadFile"
            for c in filter(None, map(class_of, types))
        )
        if (
            not names.isdisjoint(_DEPENDS)
            or is_given
            or any(argument(site.at(m), -1, "alias") for m in markers)
        ):
            return
        is_prefix = any(selection.model.texts.containing(f"{{{word}{end}") for end in "}:")
        written = {
            last_name(e) or str(getattr(e, "value", "None"))
            for e in ast.walk(node.annotation or node)
            if isinstance(e, ast.Name | ast.Attribute | ast.Constant)
        }
        imports = [
            *filter(None, importing(site.module, Import("typing", "Annotated"))),
            *importing(site.module, Import("fastapi", "Query")),
        ]
        if marker := next((each for each in markers if last_name(each) in _TAKE_ALIAS), None):
            outer = word.replace("_", "-") if last_name(marker) == "Header" else word
            yield with_argument(site.at(marker), f'alias="{outer}"')
        elif (
            node.annotation
            and written <= _PLAIN_TYPES
            and not markers
            and not is_prefix
            and None not in imports
        ):
            start, end = site.block.span(node.annotation)
            yield inserted(site, start, "Annotated[")
            yield inserted(site, end, f', Query(alias="{word}")]')
            yield from filter(None, imports)
        else:
            yield Doubt.of_node(
                site, f"`{word}` may also be a name in the requests that clients send."
            )
            return
        yield f"An alias keeps `{word}` as the name that clients send."


FRAMEWORK = FastAPI()
