"""The methods that a library's base class finds by a name that it puts together, or lists."""

from __future__ import annotations

import re

from surehand.semantic.model import SemanticModel
from surehand.semantic.references.related import class_source
from surehand.semantic.values import Class

_ITSELF = r"attr\(\s*(?:self(?:\.__class__)?|cls|type\(self\)),\s*"
_LOOKS_IN_ITSELF = re.compile(rf"""\b(?:get|has){_ITSELF}(?!\s|['"]\w+['"]\s*[,)])""")
_PREFIX = re.compile(
    rf"""{_ITSELF}f?['"](\w+_)(?:%s|\{{[\w.]*\}})?['"]"""
    r"""|\b\w+ = f?['"](\w+_)(?:(?:%s|\{[\w.]*\})['"]|['"] *\+)"""
)
_BY_HTTP_METHOD = re.compile(r"\bmethod\.lower\(\)")
HTTP_METHODS = ("get", "head", "post", "put", "patch", "delete", "options", "trace")
_LISTED = r"""_names = \[[^]]*['"]{}['"]"""


def base_that_finds(model: SemanticModel, cls: Class, name: str) -> Class | None:
    """Return the base that would call a method of this name, as a form does `clean_title`."""
    for base in (each for each in model.relatives(cls) if each.module.is_library):
        source = class_source(model, base)
        if _LOOKS_IN_ITSELF.search(source):
            prefixes = tuple(map("".join, _PREFIX.findall(source)))
            is_handler = name in HTTP_METHODS and _BY_HTTP_METHOD.search(source)
            if is_handler or name.startswith(prefixes) or re.search(_LISTED.format(name), source):
                return base
    return None
