"""The names that frameworks, servers and tools ask a module for, with no import to show it."""

from __future__ import annotations

import re

from surehand.semantic.texts import Texts

_CONVENTIONS = re.compile(
    r"/(?:migrations|versions|commands)/\w+\.py::(?:Migration|Command|(?:up|down)grade|"
    r"\w*revision)$"
    r"|/(?:\w*settings\w*(?:/\w+)?|config)\.py::[A-Z_\d]+$|/(?:conf|gunicorn\.conf)\.py::"
    r"|::(?:urlpatterns|app_name|handler\d+|pytest_\w+|pytestmark|(?:setUp|tearDown)Module)$"
    r"|/(?:[aw]sgi|app|main)\.py::(?:app|application)$|/apps\.py::[A-Z]+[a-z]\w*$"
    r"|/(?:[aw]sgi|app|main|__init__)\.py::(?:create|make)_app$"
    r"|/(?:docs?|_?ext\w*|\w*sphinx\w*)/[\w/]+\.py::setup$"
    r"|/templatetags/\w+\.py::register$|::__(?:getattr|dir|version)__$"
)
_SERVED = re.compile(r"/[aw]sgi\.py::application$")


def is_conventional(path: str, name: str) -> bool:
    return _CONVENTIONS.search(f"/{path}::{name}") is not None


def is_listed(texts: Texts, path: str) -> bool:
    """Return whether some code takes all of a module's names, as `vars(module)` does."""
    stem = re.sub(r"(?:/__init__)?\.\w+$", "", path).rpartition("/")[2]
    name = re.escape(stem)
    lists = re.compile(rf"\b(?:getmembers|dir|vars)\(\s*(?:\w+\.)*{name}[,)]|\b{name}\.__dict__")
    return any(lists.search(texts.of(each).content) for each in texts.sources_holding(stem))


def is_served(path: str, name: str) -> bool:
    """Return whether a web server takes this name by default, whatever else the project says."""
    return _SERVED.search(f"/{path}::{name}") is not None
