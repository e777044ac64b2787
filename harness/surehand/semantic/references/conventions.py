"""The names that frameworks, servers and tools ask a module for, with no import to show it."""

from __future__ import annotations

import re

from surehand.semantic.model import SemanticModel
from surehand.semantic.references.library_text import LibraryText
from surehand.semantic.texts import Texts
from surehand.workspace.layout import module_name

# The module is there for the sake of these, whoever else uses them.
_REQUIRED = re.compile(
    r"/(?:migrations|commands)/\w+\.py::(?:Migration|Command)$"
    r"|urls(?:/\w+)?\.py::(?:urlpatterns|app_name|handler\d+)$|/conftest\.py::pytest_\w+$"
    r"|/templatetags/\w+\.py::register$|/[aw]sgi\.py::application$"
)
_LIKELY = re.compile(
    r"/(?:\w*settings\w*(?:/\w+)?|config)\.py::[A-Z_\d]+$|/(?:conf|gunicorn\.conf)\.py::"
    r"|/(?:migrations|versions|commands)/\w+\.py::(?:Migration|Command|(?:up|down)grade|"
    r"\w*revision)$"
    r"|::(?:urlpatterns|app_name|handler\d+|pytest_\w+|pytestmark|(?:setUp|tearDown)Module)$"
    r"|/(?:[aw]sgi|app|main)\.py::(?:app|application)$|/apps\.py::[A-Z]+[a-z]\w*$"
    r"|/(?:[aw]sgi|app|main|__init__)\.py::(?:create|make)_app$"
    r"|/(?:docs?|_?ext\w*|\w*sphinx\w*)/[\w/]+\.py::setup$|::__(?:getattr|dir|version)__$"
)
_LOADS = r"(?:import_module|__import__|load_backend)"
_LOADS_BY_NAME = re.compile(r"(?:import_module|__import__)\(\s*(?![\"'][\w.]+[\"']\s*[,)])")


def is_conventional(path: str, name: str) -> bool:
    return is_required(path, name) or _LIKELY.search(f"/{path}::{name}") is not None


def is_required(path: str, name: str) -> bool:
    """Return whether a framework or a web server takes this name, whatever the project says."""
    return _REQUIRED.search(f"/{path}::{name}") is not None


def loading_library(model: SemanticModel, path: str, name: str) -> str:
    """Return a library that may load this module by a setting, and take the name from it.

    Django does so with the `SessionStore` of the module in `SESSION_ENGINE`.
    """
    module = re.escape(module_name(model.snapshot, path).removesuffix(".base"))
    named = re.compile(rf"""['"`]{module}['"`]""")
    texts = (model.texts.files[e].content for e in model.texts.holding(module.rpartition(".")[2]))
    if not any(map(named.search, texts)):
        return ""
    libraries, taken = LibraryText(model, name), _taken_from_loaded(name)
    return next((e for e in model.third_party_packages if any(libraries.matching(e, taken))), "")


def loads_by_name(texts: Texts) -> list[str]:
    """Return the files that import a module whose name is not written out."""
    paths = {*texts.sources_holding("import_module"), *texts.sources_holding("__import__")}
    return sorted(each for each in paths if _LOADS_BY_NAME.search(texts.of(each).content))


def is_taken_by_loader(texts: Texts, name: str) -> bool:
    """Return whether the project loads some module by its path, and takes this name from it."""
    taken = re.compile(_taken_from_loaded(name))
    return any(taken.search(texts.of(each).content) for each in texts.sources_holding(name))


def _taken_from_loaded(name: str) -> str:
    attribute = rf"""(?:\.{name}\b|, *['"]{name}['"])"""
    return rf"(?s)\b(\w+) = [\w.]*{_LOADS}\(.*?\b\1{attribute}|{_LOADS}\([^()]*\){attribute}"


def is_listed(texts: Texts, path: str) -> bool:
    """Return whether some code takes all of a module's names, as `vars(module)` does."""
    stem = re.sub(r"(?:/__init__)?\.\w+$", "", path).rpartition("/")[2]
    name = re.escape(stem)
    lists = re.compile(rf"\b(?:getmembers|dir|vars)\(\s*(?:\w+\.)*{name}[,)]|\b{name}\.__dict__")
    return any(lists.search(texts.of(each).content) for each in texts.sources_holding(stem))
