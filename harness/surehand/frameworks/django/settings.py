"""Django's settings, which code reads through one object and which name code by dotted paths."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from surehand.frameworks.reading import calls_in, keywords, settings_modules, settings_named, words
from surehand.semantic.framework import Members, Mention
from surehand.semantic.inference import Inference
from surehand.semantic.libraries import imported_name
from surehand.semantic.module import Module
from surehand.semantic.references.read_strings import follow
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.unseen import is_settings_module
from surehand.semantic.references.word_index import WordIndex
from surehand.semantic.site import Site
from surehand.semantic.spans import name_span
from surehand.semantic.symbols import Doubt
from surehand.semantic.values import Class
from surehand.syntax.nodes import dotted, last_name, strings_in
from surehand.syntax.words import Span, count_of
from surehand.workspace.document import Document
from surehand.workspace.layout import is_test_file

SETTINGS = "django.conf.LazySettings"
ERROR_VIEW = r"handler[45]0\d"
_OVERRIDES = ("override_settings", "modify_settings", "settings", "configure")
_COMPUTES = re.compile(r"\b(?:globals|locals|vars|exec|setattr)\(|sys\.modules|__dict__")
_ADD_SETTINGS = ("appconf", "configurations", "dynaconf", "split_settings")
_MASKED = re.compile("API|AUTH|TOKEN|KEY|SECRET|PASS|SIGNATURE|HTTP_COOKIE")
_NEAR = 2000  # characters, as far as a setting's name is looked for above its value
_DOTTED_PATH = re.compile(r"\w+(?:\.\w+)+")


def members(inference: Inference, near: Class) -> Members | None:
    """Return the settings. Libraries and deployments may add more, which `_absent` weighs."""
    return Members(_names(inference, near.module), is_complete=False)


def _own(inference: Inference) -> list[Module]:
    found = (m for name in ("INSTALLED_APPS", "DEBUG") for m in settings_modules(inference, name))
    return inference.once("django settings", lambda: list(found))


def _names(inference: Inference, near: Module) -> frozenset[str]:
    modules = [*_own(inference), inference.resolver.find("django.conf.global_settings", near)]
    names = {name for each in modules if each for name in inference.namespaces.global_names(each)}
    return frozenset(filter(str.isupper, names))


def _absent(inference: Inference, top: Site) -> Iterator[Mention]:
    """Yield each setting that is read once, that nothing else names, and that nothing could add."""
    module = top.module
    for use in top.block.attributes if "settings." in top.block.text else ():
        node, site = use.node, Site(module, use.scope, use.node)
        if not isinstance(node, ast.Attribute) or not isinstance(node.ctx, ast.Load) or use.guards:
            continue
        name = node.attr
        # A reusable app names its settings after itself, and leaves them to the site.
        is_for_site = name.partition("_")[0].lower() in re.split("[/_]", module.path)
        if (
            imported_name(site) != f"django.conf.settings.{name}"
            or not name.isupper()
            or is_for_site
        ):
            continue
        names = _names(inference, module)
        if name not in names and count_of(module.document.text, name) == 1:
            paths = [each.path for each in inference.search(name) or ()]
            if paths == [module.path] and _is_closed(inference, name):
                yield Mention(site, name_span(top.block, node, name), name, accepted=names)


def _is_closed(inference: Inference, name: str) -> bool:
    """Return whether the project has a site, whose source shows each setting that it could have."""
    own = _own(inference)
    return (
        any("INSTALLED_APPS" in each.globals for each in own)
        and not any(inference.namespaces.may_supply(each, name) for each in own)
        and not any(_COMPUTES.search(each.document.text) for each in own)
        and not any(map(inference.resolver.library_files, _ADD_SETTINGS))
        and not inference.search("setattr", "setattr(settings")
        and not inference.search("configure", "settings.configure(**")
    )


def mentions(inference: Inference, top: Site) -> Iterator[Mention]:
    if not inference.heuristics:
        yield from _absent(inference, top)
        return
    overrides = [site for site, _ in calls_in(top, _OVERRIDES)]
    for each in (m for call in overrides for k in keywords(call) for m in words(k)):
        if each.name.isupper():
            yield each.meaning(symbols=tuple(settings_named(inference, each.name)))
    is_settings = is_settings_module(top.module) and "migrations" not in top.module.path
    roots: list[ast.AST] = [*top.block.nodes] if is_settings else [each.node for each in overrides]
    roots += (each for each in top.block.nodes if _sets_error_view(each))
    for string in (each for root in roots for each in strings_in(root)):
        if _DOTTED_PATH.fullmatch(path := str(string.value)):
            yield from _of_path(inference, Site.find(top.module, top.block, string), path)


def _sets_error_view(statement: ast.stmt) -> bool:
    """A URL module may give the view for an error as a path: `handler404 = "shop.views.lost"`."""
    match statement:
        case ast.Assign([ast.Name(name)], ast.Constant()):
            return re.fullmatch(ERROR_VIEW, name) is not None
    return False


def _of_path(inference: Inference, site: Site, path: str) -> Iterator[Mention]:
    """A task may be registered under such a name, so a decorated function does not count."""
    package, _, name = path.rpartition(".")
    owners = follow(inference, site.module, f"{package}.")
    is_key = isinstance(site.parent, ast.Dict) and site.node in site.parent.keys
    values = [value for each in owners for value in inference.attribute(each, name)]
    is_decorated = any(getattr(getattr(v, "node", None), "decorator_list", ()) for v in values)
    if all(isinstance(each, Module) for each in owners) and not is_key and not is_decorated:
        yield from (each.meaning(owners=owners) for each in words(site, r"\w+\Z"))


def unmasked(selection: Selection, new: str) -> Iterator[Doubt]:
    """Django's error pages and mails show each setting whose name does not suggest a secret."""
    is_masked = _MASKED.search(selection.word) and new.isupper() and not _MASKED.search(new)
    symbols = settings_named(selection.model.inference, selection.word) if is_masked else ()
    if any(each in selection for each in symbols):
        reason = f"Django's error reports hide `{selection.word}`, but would show `{new}`."
        yield Doubt.at(selection.definition, reason)


def on_new_path(document: Document, span: Span, new: str) -> Iterator[Doubt | str]:
    """Two kinds of dotted path mean more to Django than where to find a class."""
    before, old, after = (document.text[slice(*e)] for e in pairwise((0, *span, None)))
    if re.search(r"\bAUTHENTICATION_BACKENDS\b[^][()]*[\[(][^])]*\Z", before[-_NEAR:]):
        yield "Each session stores its backend's path, so deploying this logs those users out."
    entry = before[before.rfind("{") :] + old + after.partition("}")[0]
    is_engine = re.search(r"""\bTEMPLATES\b[^=]*=[^=]*['"]BACKEND['"]: *['"][\w.]*\Z""", before)
    if is_engine and "NAME" not in entry and (rest := re.match(r"[\w.]*", after)):
        start = re.split("['\"]", before)[-1]
        was, now = ((start + each + rest[0]).split(".")[-2:-1] for each in (old, new))
        if was != now:
            reason = f"This engine is named `{''.join(was)}` after its module. Give it that `NAME`."
            yield Doubt(document.path, *span, reason)


def relate(index: WordIndex) -> None:
    """Tie each `settings.NAME` to the name in every settings module."""
    symbols = settings_named(index.model.inference, index.word)
    for each in (each for each in index.occurrences if each.is_open and index.word.isupper()):
        written = last_name(each.receiver) or (each.tag.receiver if each.tag else "")
        name = imported_name(each.site.at(each.receiver)) if each.site and each.receiver else ""
        # A name that is not imported is a template's variable, or pytest-django's fixture.
        is_given = not name and (not each.receiver or dotted(each.receiver) == "settings")
        is_ours = is_given and written.endswith("settings") and (symbols or is_test_file(each.path))
        if is_ours or name == "django.conf.settings":
            each.symbols, each.is_open = tuple(symbols), False
            index.tie(each, *symbols)
    for symbol in symbols[1:]:
        index.tie(symbols[0], symbol)
