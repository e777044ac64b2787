"""What Django would reject when the site runs, though Python finds nothing wrong with it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from surehand.frameworks.django.columns import unmigrated
from surehand.frameworks.django.loading import Loading
from surehand.frameworks.django.paths import dangling_paths, strays, unknown_models
from surehand.frameworks.django.routes import Routes
from surehand.frameworks.inspection import Inspection
from surehand.frameworks.pages import missing_templates, unpaired_tags
from surehand.frameworks.reading import argument, assignments_in
from surehand.semantic.libraries import imported_name
from surehand.semantic.site import Site
from surehand.syntax.nodes import last_name
from surehand.workspace.outcome import Finding

# The position and the name of the argument that is a template.
_TAKE_TEMPLATE = {
    "render": (1, "template_name"),
    "render_to_string": (0, "template_name"),
    "get_template": (0, "template_name"),
    "TemplateResponse": (1, "template"),
}
_INSTALLED_APPS = re.compile(r"(?m)^\s*\w*APPS\b[^])]*")


def rejections(inspection: Inspection) -> Iterator[Finding]:
    if not inspection.uses("django"):
        return
    is_sure = _is_whole_site(inspection)
    routes = Routes(inspection, is_sure=is_sure)
    yield from routes.unknown()
    yield from routes.misfits()
    yield from missing_templates(inspection, _templates_named(inspection), is_sure=is_sure)
    yield from unpaired_tags(inspection)
    yield from Loading(inspection, is_sure=is_sure).unknown()
    yield from unmigrated(inspection)
    yield from dangling_paths(inspection)
    yield from strays(inspection)
    yield from unknown_models(inspection)


def _templates_named(inspection: Inspection) -> Iterator[Site | None]:
    for call in inspection.calls(inspection.paths(), (*_TAKE_TEMPLATE, "inclusion_tag", "as_view")):
        name = last_name(call.node)
        if name not in _TAKE_TEMPLATE:
            yield argument(call, 0 if name == "inclusion_tag" else -1, "template_name")
        elif imported_name(call).startswith("django."):
            yield argument(call, *_TAKE_TEMPLATE[name])
    for top in inspection.blocks(inspection.paths(), ["template_name"]):
        for cls, name, value in assignments_in(top):
            if name == "template_name" and inspection.inference.libraries.of_class(cls):
                yield value


def _is_whole_site(inspection: Inspection) -> bool:
    """Tell whether the settings list the apps, and each can be read. Any may bring a name."""
    model = inspection.model
    texts = (model.texts.sources[p].content for p in model.texts.sources_holding("INSTALLED_APPS"))
    listed = " ".join(found for each in texts for found in _INSTALLED_APPS.findall(each))
    folders = {part for path in model.texts.sources for part in path.split("/")}
    tops = set(re.findall(r"""['"](\w+)[\w.]*['"]""", listed)) - folders
    return bool(listed) and all(map(model.resolver.library_files, tops))
