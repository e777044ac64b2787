"""Paths to a module's file or a package's folder that do not start at the project's root.

What `/app/shop/api.py` or `cd shop && python api.py` means is not certain, so each is a doubt.
"""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Iterator

from surehand.refactor.draft import Draft
from surehand.refactor.mentions import Mention, mentions
from surehand.semantic.texts import is_script
from surehand.syntax.nodes import last_name
from surehand.workspace.document import is_python
from surehand.workspace.layout import is_package

_JOINS_PATH = ("join", "joinpath", "Path", "with_name", "listdir", "walk", "chdir")
_RUNS_COMMANDS = re.compile(r"\bsubprocess\b|\b(?:system|popen)\(")


def doubt_file_names(draft: Draft, path: str) -> None:
    """Call it once the edits are made, since it passes over those."""
    for each in _of_file(draft, path) if is_python(path) else _of_folder(draft, path):
        is_url = re.search(r"://\S*$", each.before)
        if not is_url and not draft.is_edited(each.document.path, each.start, each.end):
            draft.doubt(each.document.path, each.start, each.end, f"This may lead to {path}.")


def _of_file(draft: Draft, path: str) -> Iterator[Mention]:
    name = posixpath.basename(path)
    namesakes = [each for each in draft.snapshot.python_files() if posixpath.basename(each) == name]
    for each in mentions(draft, name.partition(".")[0], rf"(?<![\w.-]){re.escape(name)}\b"):
        written = re.split(r"[^\w./\\-]", each.before)[-1] + name
        is_nearest = all(_shared(written, path) >= _shared(written, other) for other in namesakes)
        if is_nearest and _is_read(each):
            yield each


def _of_folder(draft: Draft, path: str) -> Iterator[Mention]:
    """A tool takes a top-level package by its bare name, and an inner one by way of the outer."""
    (outer, name), entries = posixpath.split(path), draft.snapshot.entries(path)
    start = f"{posixpath.basename(outer)}/" if is_package(draft.snapshot, outer or "/") else ""
    for each in mentions(draft, name, rf"(?<![\w.-]){re.escape(name)}(?![\w.-])"):
        file, inner = each.document.path, re.match(r"[/\\]+([\w.-]+)", each.after)
        if inner:  # A route or a template's name may start alike, but is no file of the package.
            is_ours = inner[1] in entries and "." in inner[1]
        elif each.string and file != "setup.py":
            is_ours = _is_joined(each)
        else:
            is_ours = each.before.endswith(start) and not is_script(file)
        if is_ours and _is_read(each):
            yield each


def _shared(first: str, second: str) -> int:
    """Return in how many parts two paths end alike."""
    parts = [re.split(r"[/\\]+", each)[::-1] for each in (first, second)]
    pairs = enumerate(zip(*parts, strict=False))
    return next((count for count, (a, b) in pairs if a != b), min(map(len, parts)))


def _is_read(mention: Mention) -> bool:
    """Return False for what only people read: prose, a page, or a sentence in a string."""
    path = mention.document.path
    if not mention.string:
        return mention.is_for_tool and not path.endswith((".html", ".htm"))
    source, node = mention.string
    is_command = _RUNS_COMMANDS.search(source.document.text) or "python" in mention.before
    return bool(is_command) or " " not in source.text(node)


def _is_joined(piece: Mention) -> bool:
    """`BASE / "shop" / "templates"` leads through the folder, though no string holds its path."""
    assert piece.string
    source, node = piece.string
    parent, is_whole = source.parent(node), source.text(node)[1:-1].isidentifier()
    is_divided = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Div)
    is_given = isinstance(parent, ast.Call) and last_name(parent) in _JOINS_PATH
    return is_whole and (is_divided or is_given)
