"""Django's settings, which code reads through one object and which name code by dotted paths."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from surehand.frameworks.reading import calls_in, keywords, settings_modules, settings_named, words
from surehand.semantic.framework import Members, Mention
from surehand.semantic.inference import Inference
from surehand.semantic.libraries import imported_name
from surehand.semantic.module import Module
from surehand.semantic.references.read_strings import follow
from surehand.semantic.references.unseen import is_settings_module
from surehand.semantic.references.word_index import WordIndex
from surehand.semantic.site import Site
from surehand.semantic.values import Class
from surehand.syntax.nodes import dotted, last_name, strings_in

SETTINGS = "django.conf.LazySettings"
_OVERRIDES = ("override_settings", "modify_settings", "settings", "configure")
_DOTTED_PATH = re.compile(r"\w+(?:\.\w+)+")


def members(inference: Inference, near: Class) -> Members | None:
    """Return the settings. Libraries and deployments add more, so only near misses are errors."""
    defaults = inference.resolver.find("django.conf.global_settings", near.module)
    own = (
        each for name in ("INSTALLED_APPS", "DEBUG") for each in settings_modules(inference, name)
    )
    modules = [*own, defaults]
    names = {name for each in modules if each for name in inference.namespaces.global_names(each)}
    return Members(frozenset(filter(str.isupper, names)), is_complete=False)


def mentions(inference: Inference, top: Site) -> Iterator[Mention]:
    if not inference.heuristics:
        return
    overrides = [site for site, _ in calls_in(top, _OVERRIDES)]
    for each in (m for call in overrides for k in keywords(call) for m in words(k)):
        if found := settings_named(inference, each.name):
            yield each.meaning(symbols=tuple(found))
    is_settings = is_settings_module(top.module) and "migrations" not in top.module.path
    roots: list[ast.AST] = [*top.block.nodes] if is_settings else [each.node for each in overrides]
    for string in (each for root in roots for each in strings_in(root)):
        if _DOTTED_PATH.fullmatch(path := str(string.value)):
            yield from _of_path(inference, Site.find(top.module, top.block, string), path)


def _of_path(inference: Inference, site: Site, path: str) -> Iterator[Mention]:
    """A task may be registered under such a name, so a decorated function does not count."""
    package, _, name = path.rpartition(".")
    owners = follow(inference, site.module, f"{package}.")
    is_key = isinstance(site.parent, ast.Dict) and site.node in site.parent.keys
    values = [value for each in owners for value in inference.attribute(each, name)]
    is_decorated = any(getattr(getattr(v, "node", None), "decorator_list", ()) for v in values)
    if all(isinstance(each, Module) for each in owners) and not is_key and not is_decorated:
        yield from (each.meaning(owners=owners) for each in words(site, r"\w+\Z"))


def relate(index: WordIndex) -> None:
    """Tie each `settings.NAME` to the name in every settings module."""
    symbols = settings_named(index.model.inference, index.word)
    for each in index.occurrences if symbols else ():
        written = last_name(each.receiver) or (each.tag.receiver if each.tag else "")
        if each.is_open and written.endswith("settings") and _is_djangos(each.site, each.receiver):
            each.symbols, each.is_open = tuple(symbols), False
            index.tie(each, *symbols)
    for symbol in symbols[1:]:
        index.tie(symbols[0], symbol)


def _is_djangos(site: Site | None, receiver: ast.expr | None) -> bool:
    """A name that is not imported is a template's variable, or pytest-django's fixture."""
    name = imported_name(site.at(receiver)) if site and receiver else ""
    return name == "django.conf.settings" or (
        not name and (not receiver or dotted(receiver) == "settings")
    )
