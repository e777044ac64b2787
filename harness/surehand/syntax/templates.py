"""Django and Jinja templates."""

from __future__ import annotations

_SUFFIXES = (".html", ".htm", ".jinja", ".jinja2", ".j2", ".djhtml", ".tpl", ".tmpl", ".mako")


def may_be_template(path: str) -> bool:
    """Return whether a file's name or folder says that it is a template."""
    return path.endswith(_SUFFIXES) or "/templates/" in f"/{path}"
