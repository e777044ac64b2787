"""Code that goes by where a module's file lies, or by what that file is called."""

from __future__ import annotations

import ast
import posixpath
import re
from pathlib import PurePosixPath

from surehand.refactor.draft import Draft
from surehand.refactor.locations import location_of
from surehand.refactor.mentions import mentions
from surehand.syntax.nodes import last_name
from surehand.workspace.document import is_python

# How code takes the last part of its module's name, or its file's name without the folder.
_OWN_STEM = re.compile(
    r"__name__\.(?:split\(.*?\)\[-1|r(?:partition|split)\(.*?\)\[-?[12])\]"
    r"|(?:splitext|basename)\((?:[\w.]*(?:abs|real)path\()?__file__"
    r"|__file__(?:\.replace|\[:|\)(?:\.\w+\(\))?\.(?:stem|name|with_suffix)\b)"
)
_LOADS = ("import_module", "__import__", "spec_from_file_location")
_GLOB = r"(?<![\w/.*-])[\w/.-]*\*[\w/.*-]*\.py\b"


def require_free_of_place(draft: Draft, path: str, to: str, files: list[str]) -> None:
    """Doubt what would no longer find a module or a package, or what it would no longer find."""
    for each in filter(is_python, files):
        _doubt_own_place(draft, each, path, to)
    if is_python(path):
        _doubt_searches(draft, path, to)


def doubt_listings(draft: Draft, folder: str) -> None:
    """A plug-in loader takes each module of its own folder, or of one that it names."""
    texts, package = draft.model.texts, re.escape(posixpath.basename(folder))
    for path in {p for word in ("pkgutil", *_LOADS) for p in texts.sources_holding(word) if folder}:
        text = texts.of(path).content
        is_loader = any(each in text for each in _LOADS)
        calls = "iter_modules|walk_packages" + "|listdir|iterdir|glob" * is_loader
        for match in re.finditer(rf"(?:{calls})\(([^)]*\b{package}\b)?", text):
            line = text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
            if match[1] or posixpath.dirname(path) == folder or re.search(rf"\b{package}\b", line):
                draft.doubt(path, *match.span(), f"This lists the modules of {folder}.")


def _doubt_own_place(draft: Draft, file: str, path: str, to: str) -> None:
    """Code finds its neighbours and its data files from its own path or name."""
    old, new = location_of(path), location_of(to)
    leaves = is_python(path) and posixpath.dirname(path) != posixpath.dirname(to)
    names = ["__file__"] * (leaves or old.count("/") != new.count("/"))
    names += ["__package__", "__spec__"] * leaves + ["__name__"] * (leaves and old != new)
    for name in (each for each in names if each in draft.document(file).text):
        source = draft.source(file)
        for node in source.names(name, source.tree):
            parent = source.parent(node)
            is_label = isinstance(parent, ast.Compare) or "logger" in last_name(parent).lower()
            if name != "__name__" or not is_label:
                draft.doubt_at(source, node, f"`{name}` will lead to another folder.")
    if is_python(path) and posixpath.basename(old) != posixpath.basename(new):
        for match in _OWN_STEM.finditer(draft.snapshot.read(file).text):
            draft.doubt(file, *match.span(), "This takes the module's own name, which changes.")


def _doubt_searches(draft: Draft, path: str, to: str) -> None:
    """Other files may find it by a pattern, or find its neighbours through its `__file__`."""
    for each in mentions(draft, "py", _GLOB):
        pattern = each.document.text[each.start : each.end].lstrip("./")
        is_lost = PurePosixPath(path).match(pattern) and not PurePosixPath(to).match(pattern)
        if is_lost and each.kind != "prose":
            reason = f"This pattern finds {path}, and would not find {to}."
            draft.doubt(each.document.path, each.start, each.end, reason)
    if posixpath.dirname(path) != posixpath.dirname(to):
        texts, stem = draft.model.texts, re.escape(posixpath.basename(location_of(path)))
        for user in texts.sources_holding("__file__"):
            for match in re.finditer(rf"\b{stem}\.__file__", texts.of(user).content):
                draft.doubt(user, *match.span(), "This will lead to another folder.")
