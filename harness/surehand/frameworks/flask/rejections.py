"""What Flask would reject when the application runs, though Python finds nothing wrong with it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from surehand.frameworks.flask.routes import (
    PLACEHOLDER,
    ROUTES,
    blueprint_of,
    routes_called,
    routes_in,
)
from surehand.frameworks.inspection import Inspection, Place
from surehand.frameworks.pages import missing_templates, pages, unpaired_tags
from surehand.frameworks.reading import argument, strings, text_of, words
from surehand.semantic.libraries import imported_name
from surehand.semantic.references.library_text import LibraryText
from surehand.syntax.nodes import last_name
from surehand.syntax.templates import live_tags
from surehand.workspace.outcome import Finding

_URL_FOR = re.compile(r"""(?<![\w.])url_for\(\s*(['"])([\w.]+)\1\s*[,)]""")
_MAKE_ROUTES = ("Blueprint(", *(f".{each}(" for each in ROUTES))
# With one of these, a view's arguments are not those of its route.
_CHANGES_ARGUMENTS = ("url_value_preprocessor", "view_args")


def rejections(inspection: Inspection) -> Iterator[Finding]:
    model = inspection.model
    if not inspection.uses("flask"):
        return
    yield from _unknown_endpoints(inspection)
    yield from _misfits(inspection)
    calls = inspection.calls(inspection.paths(), ("render_template", "stream_template"))
    named = (argument(e, 0, "template_name_or_list") for e in calls if _is_flasks(imported_name(e)))
    is_sure = _extensions(inspection) <= {*model.third_party_packages, *model.own_packages}
    yield from missing_templates(inspection, named, is_sure=is_sure)
    yield from unpaired_tags(inspection)


def _is_flasks(qualified_name: str) -> bool:
    return qualified_name.startswith("flask.")


def _unknown_endpoints(inspection: Inspection) -> Iterator[Finding]:
    for endpoint, where in _asked(inspection):
        if problem := _problem(inspection, endpoint):
            yield inspection.finding(where, "undefined-route", problem)


def _asked(inspection: Inspection) -> Iterator[tuple[str, Place]]:
    """Yield each endpoint with the place of its last part, which is the name of a view."""
    paths = inspection.paths(*_MAKE_ROUTES)
    for call in inspection.calls(paths, ["url_for"]):
        first = argument(call, 0, "endpoint")
        if first and (endpoint := text_of(first)) and _is_flasks(imported_name(call)):
            yield from ((endpoint, each) for each in words(first, r"\w+\Z"))
    for path in pages(paths):
        for tag in live_tags(inspection.texts.files[path].content):
            for match in _URL_FOR.finditer(tag.string, *tag.span()):
                yield match[2], (path, (match.start(2) + match[2].rfind(".") + 1, match.end(2)))


def _problem(inspection: Inspection, endpoint: str) -> str:
    """An endpoint with an unknown blueprint counts only if the project has a view of its name."""
    inference, (prefix, dot, name) = inspection.inference, endpoint.rpartition(".")
    blueprint = prefix.rpartition(".")[2]
    maker = rf"""Blueprint\(\s*['"]{blueprint}['"]""" if blueprint else r"\bFlask\("
    homes = {blueprint_of(inference, each) for each in routes_called(inference, name)}
    is_own = inspection.is_written(blueprint or "Flask(", maker)
    is_lost = homes and blueprint and not inspection.is_written(blueprint, f"['\"]{blueprint}['\"]")
    if name == "static" or not (is_own or (is_lost and not _may_bring_blueprints(inspection))):
        return ""
    if (homes and dot and not prefix) or blueprint in homes or None in homes:
        return ""
    if _may_be_made(inspection, name):
        return ""
    spelt = " or ".join(f"`{each}.{name}`".replace("`.", "`") for each in sorted(map(str, homes)))
    return f"There is no endpoint `{endpoint}`" + (f", only {spelt}." if spelt else ".")


def _extensions(inspection: Inspection) -> set[str]:
    return {each for each in inspection.model.imports.packages if each.startswith("flask_")}


def _may_bring_blueprints(inspection: Inspection) -> bool:
    """Tell whether an extension has blueprints, or is not installed and so may have some."""
    model, libraries = inspection.model, LibraryText(inspection.model, "Blueprint")
    return any(
        not model.resolver.library_files(each) or any(libraries.matching(each, "Blueprint"))
        for each in _extensions(inspection)
    )


def _may_be_made(inspection: Inspection, name: str) -> bool:
    """A class, a string or a decorator that is not followed may make an endpoint of this name."""
    before = r"""as_view\(|endpoint[(=]|['"]/[^'"]*['"],|add_url_rule\([^,]*,"""
    made = rf"""(?i:class {name}\b)|(?:{before})\s*['"][\w.]*\b{name}['"]"""
    if inspection.is_written("", made):
        return True
    functions = [
        binding.node
        for top in inspection.blocks(inspection.texts.sources_holding(name), [f"def {name}("])
        for scope in top.block.scopes
        for binding in scope.bindings.get(name, ())
    ]
    is_routed = bool(routes_called(inspection.inference, name))
    is_decorated = any(getattr(each, "decorator_list", ()) for each in functions)
    is_passed = any(each.argument_of for each in inspection.model.uses(name) if not each.call)
    return not is_routed and (is_decorated or (is_passed and any(functions)))


def _misfits(inspection: Inspection) -> Iterator[Finding]:
    if any(map(inspection.texts.sources_holding, _CHANGES_ARGUMENTS)):
        return
    for top in inspection.blocks(inspection.changed, _MAKE_ROUTES):
        for route in routes_in(inspection.inference, top):
            rules = strings(argument(route.call, 0, "rule"))
            named = [each for rule in rules for each in words(rule, PLACEHOLDER)]
            for view in route.views:
                decorators = view.node.decorator_list
                if all(last_name(each) in (*ROUTES, "login_required") for each in decorators):
                    yield from inspection.untaken(named, view)
