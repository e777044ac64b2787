"""The names that frameworks, servers and tools ask a module for, with no import to show it."""

from __future__ import annotations

import re

from surehand.semantic.texts import Texts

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


def is_conventional(path: str, name: str) -> bool:
    return is_required(path, name) or _LIKELY.search(f"/{path}::{name}") is not None


def is_required(path: str, name: str) -> bool:
    """Return whether a framework or a web server takes this name, whatever the project says."""
    return _REQUIRED.search(f"/{path}::{name}") is not None


def is_listed(texts: Texts, path: str) -> bool:
    """Return whether some code takes all of a module's names, as `vars(module)` does."""
    stem = re.sub(r"(?:/__init__)?\.\w+$", "", path).rpartition("/")[2]
    name = re.escape(stem)
    lists = re.compile(rf"\b(?:getmembers|dir|vars)\(\s*(?:\w+\.)*{name}[,)]|\b{name}\.__dict__")
    return any(lists.search(texts.of(each).content) for each in texts.sources_holding(stem))
