"""Strings and folders by which Django would load something that is not there."""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Iterator

from surehand.frameworks.inspection import Inspection
from surehand.frameworks.reading import argument, text_of
from surehand.semantic.libraries import imported_name
from surehand.semantic.references.unseen import is_settings_module
from surehand.semantic.site import Site
from surehand.syntax.nodes import last_name, string_value, strings_in
from surehand.workspace.document import is_python
from surehand.workspace.outcome import Finding

# The settings, and the keys within any setting, whose strings Django imports.
_LOADED = re.compile(
    r"\w*(?:APPS|MIDDLEWARE|BACKENDS?|ROUTERS|HASHERS|FINDERS|URLCONF|_APPLICATION|_AUTO_FIELD)"
    r"|DEFAULT_\w+_CLASS(?:ES)?|EXCEPTION_HANDLER|ENGINE|context_processors|class|\(\)|handler\d+"
)
_LOADED_FOLDER = re.compile(r"/(?:management/commands|migrations)/[^_/][^/]*\.py$")
_RELATIONS = ("ForeignKey", "OneToOneField", "ManyToManyField")


def dangling_paths(inspection: Inspection) -> Iterator[Finding]:
    for string in _loaded(inspection):
        if missing := _missing(inspection, string):
            yield inspection.finding(string, "undefined-import", f"There is no `{missing}`.")


def strays(inspection: Inspection) -> Iterator[Finding]:
    """Yield the modules that stand among commands or migrations, and are none."""
    namespaces = inspection.inference.namespaces
    for module in inspection.model.modules(filter(_LOADED_FOLDER.search, inspection.changed)):
        folder = posixpath.dirname(module.path)
        name = "Command" if folder.endswith("commands") else "Migration"
        beside = (p for p in inspection.texts.sources_holding(name) if p.startswith(f"{folder}/"))
        is_djangos = name == "Command" or any(beside)  # Other tools have migrations too.
        if is_djangos and not namespaces.global_name(module, name):
            if not namespaces.may_supply(module, name):
                message = f"Django takes each module in {folder} for a `{name}`, and this has none."
                yield inspection.finding((module.path, (0, 0)), "undefined-name", message)


def _loaded(inspection: Inspection) -> Iterator[Site]:
    for call in inspection.calls(inspection.changed, ["include"]):
        if imported_name(call).startswith("django.") and (first := argument(call, 0, "arg")):
            yield first
    for module in inspection.model.modules(filter(is_python, inspection.changed)):
        is_read = is_settings_module(module) or "urlpatterns" in module.globals
        for block in module.blocks if is_read else ():
            strings = (each for node in block.expand().nodes for each in strings_in(node))
            sites = (Site(module, block.scopes[0], each) for each in strings)
            yield from (each for each in sites if _LOADED.fullmatch(_given_as(each)))


def _given_as(string: Site) -> str:
    """Return the key or the variable that gets a string, or a list of strings."""
    for child, parent in string.ancestry():
        match parent:
            case ast.Dict(keys, values) if child in values:
                return string_value(keys[values.index(child)]) or ""
            case ast.Assign([target]) | ast.AugAssign(target) | ast.AnnAssign(target):
                return last_name(target)
        if not isinstance(parent, ast.List | ast.Tuple):
            break
    return ""


def _missing(inspection: Inspection, string: Site) -> str | None:
    """Return the path as far as its first missing part. A package may just not be installed."""
    resolver, namespaces = inspection.model.resolver, inspection.inference.namespaces
    name, *parts = (text_of(string) or "").split(".")
    module = resolver.find(name, string.module) if name.isidentifier() else None
    for part in parts:
        if not module or not part.isidentifier():
            return None
        name, inner = f"{name}.{part}", resolver.submodule(module, part)
        may_have = any(namespaces.global_name(module, each) for each in (part, "__getattr__"))
        if not inner and not may_have and not namespaces.may_supply(module, part):
            # Of two folders of one name, as in `mysite/mysite`, the other may be meant.
            ending = f"/{name.replace('.', '/')}"
            files = (f"/{each.removesuffix('.py')}/" for each in inspection.texts.sources)
            return None if any(f"{ending}/" in each for each in files) else name
        module = inner
    return None


def unknown_models(inspection: Inspection) -> Iterator[Finding]:
    """Yield each relation to `"app.Model"`, if the app is ours and nothing has the name."""
    texts = inspection.texts
    paths = (each for each in inspection.paths("models.Model") if "/migrations/" not in each)
    for call in inspection.calls(paths, _RELATIONS):
        to = argument(call, 0, "to")
        app, _, name = (text_of(to) or "self").rpartition(".")
        is_own = not app or any(re.search(rf"(?:^|/){app}/models\b", p) for p in texts.sources)
        if to and is_own and name != "self" and imported_name(call).startswith("django."):
            made = rf"(?i:class {re.escape(name)}\b)|\b{re.escape(name)} = "
            if not inspection.is_written("", made):
                yield inspection.finding(to, "undefined-name", f"There is no model `{name}`.")
