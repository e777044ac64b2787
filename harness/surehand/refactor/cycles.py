"""Give code a name from another module, without an import cycle."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterable
from functools import cached_property

from surehand.refactor.draft import Draft
from surehand.refactor.imports import Imports, quoted_names
from surehand.refactor.registration import is_called_when_defined
from surehand.refactor.source import Source, walk
from surehand.semantic.callers import is_passed_around
from surehand.semantic.summary import FileSummary
from surehand.syntax.imports import Import
from surehand.syntax.nodes import FunctionNode, decorator_names, first_line, is_docstring, last_line
from surehand.syntax.on_import import run_on_import
from surehand.syntax.unparsing import unparse
from surehand.workspace.edits import Edit

_LATER = re.compile(
    r"^(?:def |class |async def |if (?:\w+\.)?TYPE_CHECKING).*\n(?:[ \t)\r].*\n|\n)*", re.M
)
_READ_HINTS = frozenset({"fastapi", "pydantic", "typer", "cattrs", "dacite", "msgspec", "litestar"})


def leads_to(draft: Draft, imports: Imports, start: str, goals: Collection[str]) -> bool:
    """Tell whether importing one file imports any of the others, however indirectly."""
    reached, locations = {start}, imports.locations
    queue = [start]
    for path in queue:
        if path in goals:
            return True
        if path not in imports.on_import:
            names = FileSummary(_LATER.sub("", draft.model.texts.of(path).content)).imports
            found = (locations.find(name, path) for name in names)
            files = {locations.file(each) for each in found if each is not None}
            imports.on_import[path] = set(filter(None, files))
        queue += imports.on_import[path] - reached
        reached |= imports.on_import[path]
    return False


class Need:
    """The uses that some statements make of one global name."""

    def __init__(self, source: Source, statements: Iterable[ast.stmt], name: str) -> None:
        self.source, self.name = source, name
        self._statements = statements = list(statements)
        statements = [s for s in statements if name in source.lines(first_line(s), last_line(s))]
        nodes = list(walk(statements))
        names = (n for n in nodes if isinstance(n, ast.Name) and n.id == name)
        self.uses = [each for each in names if source.home(name, each) is source.tree]
        self.quoted = [
            s for each in statements for word, s in quoted_names(source, each) if word == name
        ]
        example = re.compile(rf"(?:>>>|\.\.\.) .*(?<![\w.]){name}\b")
        own = re.compile(rf">>> (?:.*import .*\b{name}\b|(?:def |class )?{name}\b ?[=(:](?<!\())")
        texts = ((n, source.text(n)) for n in nodes if is_docstring(n))
        self.doctests = [n for n, text in texts if example.search(text) and not own.search(text)]

    def __bool__(self) -> bool:
        return bool(self.uses or self.quoted)

    @property
    def eager(self) -> list[ast.AST]:
        """The uses that only an import at the top of the file can serve."""
        every = (*self.uses, *self.quoted)
        return [each for each in every if not self._function(each) and not self._is_hint(each)]

    @property
    def late(self) -> dict[ast.Name, FunctionNode]:
        """The uses that an import in a function can serve, each with that function."""
        return {use: function for use in self.uses if (function := self._function(use))}

    def _function(self, use: ast.AST) -> FunctionNode | None:
        """Return the outermost function around the use, if an import in it would come late."""
        found = None
        for child, parent in self.source.ancestry(use):
            if isinstance(parent, FunctionNode) and child in parent.body:
                found = parent if self.source.stands_alone(parent.body[0]) else None
        is_late = found and found not in self._run_on_import
        return found if found and is_late and self.name not in self.source.bindings(found) else None

    @cached_property
    def _run_on_import(self) -> Collection[FunctionNode]:
        return run_on_import(self._statements)

    def _is_hint(self, use: ast.AST) -> bool:
        """A library may read the annotations of what it decorates, or of a class's fields."""
        from_library = (
            "overload",
            "property",
            "staticmethod",
            "classmethod",
            "dataclass",
            "setter",
            "abstractmethod",
            "contextmanager",
        )
        source, statement = self.source, self.source.statement(use)
        owner = source.parent(statement) if isinstance(statement, ast.AnnAssign) else statement
        is_read = any(
            not unparse(d).split("(")[0].endswith(from_library)
            for d in getattr(owner, "decorator_list", ())
        )
        is_read |= owner is not statement and any(
            re.search("Model|Settings|Base|Schema", unparse(b)) for b in getattr(owner, "bases", ())
        )
        is_quoted = isinstance(use, ast.Constant)
        return (source.is_annotation(use) or is_quoted) and not is_read

    def _is_resolved_later(self, draft: Draft, hint: ast.AST) -> bool:
        """Tell whether a hint's owner may go to code that evaluates hints, as FastAPI does."""
        model, statement = draft.model, self.source.statement(hint)
        is_read_here = bool(model.texts.sources_holding("get_type_hints"))
        if not is_read_here and _READ_HINTS.isdisjoint(model.imports.packages):
            return False
        if isinstance(statement, FunctionNode):
            return any(map(is_passed_around, model.uses(statement.name)))
        return is_read_here or "dataclass" in decorator_names(self.source.parent(statement))

    def defer(
        self, draft: Draft, imports: Imports, wanted: Import, path: str, *, quotes: bool
    ) -> None:
        """Import the name inside each function that uses it, and for type checkers at the top."""
        source = self.source
        for use in (*self.uses, *self.quoted):
            function = self._function(use)
            if function and isinstance(use, ast.Name):
                if is_called_when_defined(draft, source, function):
                    reason = f"`{function.name}` may be called on import, too soon to import this."
                    draft.doubt_at(source, use, reason)
                imports.need_in(source, function, wanted)
                continue
            if self._is_resolved_later(draft, use):
                reason = f"A library may read this hint, and would not find `{self.name}`."
                draft.doubt_at(source, use, reason)
            imports.need(path, wanted, typing_only=True)
            if quotes and isinstance(use, ast.Name):
                whole = next(
                    c for c, p in source.ancestry(use) if isinstance(p, ast.arg | ast.stmt)
                )
                text = re.sub(r"\s*\n\s*", " ", source.text(whole))
                draft.replace(source, whole, f"'{text}'" if '"' in text else f'"{text}"')

    def serve_doctests(self, draft: Draft, wanted: Import) -> None:
        for node in self.doctests:
            start, end = self.source.span(node)
            at = self.source.document.text.index(">>> ", start, end)
            margin = " " * (self.source.document.position(at)[1] - 1)
            draft.edit(self.source, Edit(at, at, f">>> {wanted}\n{margin}"))
