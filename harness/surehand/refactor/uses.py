"""The uses of a definition as nodes, followed through `import ... as`."""

from __future__ import annotations

import ast
from dataclasses import dataclass, replace

from surehand.refactor.draft import Draft
from surehand.refactor.source import Source
from surehand.semantic.references.selection import Selection
from surehand.semantic.symbols import Reference
from surehand.semantic.values import Class


@dataclass(frozen=True)
class Use:
    reference: Reference
    source: Source
    node: ast.AST

    @property
    def call(self) -> ast.Call | None:
        """The call, if the use is what is called."""
        parent = self.source.parent(self.node)
        return parent if isinstance(parent, ast.Call) and parent.func is self.node else None

    def is_on_class(self, draft: Draft) -> bool:
        """Tell whether a method is reached through its class, so that `self` is an argument."""
        if not isinstance(self.node, ast.Attribute):
            return True
        values = draft.type_of(self.source, self.node.value)
        return bool(values) and all(isinstance(each, Class) for each in values)

    @property
    def is_export(self) -> bool:
        """Whether it is a string in `__all__`."""
        statement = self.source.text(self.source.statement(self.node))
        return isinstance(self.node, ast.Constant) and statement.startswith("__all__")


def definition_of(draft: Draft, selection: Selection) -> tuple[Source, ast.AST]:
    """Return the node that binds the selected name."""
    found = selection.definition
    source = draft.source(found.path)
    node = source.node_at(found.start)
    if not found.defines or node is None:
        raise source.refusal(
            node or source.tree.body[0], f"`{selection.word}` is not defined in the project."
        )
    return source, node


def uses_of(
    draft: Draft, selection: Selection, *, aliases: bool = True, through: ast.AST | None = None
) -> tuple[list[Use], list[Reference]]:
    """Return the sure references in Python code, and the rest: doubts, and those in other files.

    `through` is the `import ... as` that gave the definition the selected name.
    """
    if not selection.is_local:
        draft.require_whole_project(selection.word)
    uses, rest = [], []
    for reference in draft.model.references(selection):
        located = draft.locate(reference) if reference.certainty != "possible" else None
        if not located:
            rest.append(reference)
            continue
        source, node = located
        is_other = isinstance(node, ast.alias) and node.asname == selection.word != node.name
        if is_other and node is not through:
            reason = f"`{selection.word}` may be what this imports, as well."
            rest.append(replace(reference, certainty="possible", reason=reason))
            continue
        uses.append(Use(reference, source, node))
        if aliases and isinstance(node, ast.alias) and node.asname not in (None, selection.word):
            at = source.file_offset(source.span(node)[1] - 1)
            line, column = draft.snapshot.read(source.path).position(at)
            alias = draft.model.resolve(f"{source.path}:{line}:{column}")
            more = uses_of(draft, alias, through=node)
            uses += [each for each in more[0] if each.node is not node]
            rest += more[1]
    return uses, rest


def drop_export(draft: Draft, source: Source, string: ast.AST) -> None:
    """Take a string out of the list that holds it."""
    parent = source.parent(string)
    if not isinstance(parent, ast.List | ast.Tuple):
        if isinstance(parent, ast.Call) and isinstance(source.parent(parent), ast.Expr):
            return draft.remove(source, source.statement(string))
        raise source.refusal(string, "Take this name out of `__all__` first.")
    return draft.remove_item(source, parent, string)
