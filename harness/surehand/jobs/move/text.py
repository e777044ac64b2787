"""Cut statements out of one module, and paste them into another with their comments."""

from __future__ import annotations

import ast

from surehand.refactor.cycles import Need
from surehand.refactor.draft import Draft
from surehand.refactor.imports import ImportNode
from surehand.refactor.source import DefinitionNode, Source
from surehand.syntax.nodes import is_main_guard, last_line
from surehand.workspace.document import Document
from surehand.workspace.edits import Edit


def transplant(
    draft: Draft,
    old: Source,
    moved: list[ast.stmt],
    dropped: list[ast.stmt],
    to: str,
    names: list[str],
) -> None:
    """`old` is the module before its imports were edited, so its statements are found again."""
    source, there = draft.source(old.path), draft.source(to)
    pairs = [pair for pair in zip(_code(old), _code(source), strict=True) if pair[0] in moved]
    for _, statement in pairs:
        draft.remove(source, statement)
    if not (pasted := [now for was, now in pairs if was not in dropped]):
        return
    text, body = _joined(source, pasted), there.document.text
    users = [there.top(use) for name in names for use in Need(there, there.tree.body, name).eager]
    users += [s for s in there.tree.body if is_main_guard(s)]
    if users:
        draft.insert(there, there.extent(min(users, key=last_line))[0], f"{text}\n\n")
    elif body.strip():
        is_wide = any(
            isinstance(each, DefinitionNode) for each in (pasted[0], *there.tree.body[-1:])
        )
        draft.edit(there, Edit(len(body.rstrip()), len(body), "\n" * (2 + is_wide) + text))
    else:
        draft.rewrite(Document(to, source.document.styled(text)))


def _code(source: Source) -> list[ast.stmt]:
    return [
        each
        for each in source.tree.body
        if not isinstance(each, ImportNode) and not source.text(each).startswith("__all__")
    ]


def _joined(source: Source, statements: list[ast.stmt]) -> str:
    """Neighbours keep what stood between them."""
    text, body = "", source.tree.body
    for previous, statement in zip([None, *statements], statements, strict=False):
        first, last = source.extent(statement)
        if previous and body.index(statement) == body.index(previous) + 1:
            first = source.extent(previous)[1] + 1
        elif previous and any(isinstance(each, DefinitionNode) for each in (previous, statement)):
            text += "\n\n"
        text += source.lines(first, last).rstrip("\r\n") + "\n"
    return text
