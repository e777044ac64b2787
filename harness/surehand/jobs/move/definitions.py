"""Move top-level statements to another module."""

from __future__ import annotations

import ast
import posixpath
import re
from itertools import pairwise

from surehand.jobs.move.obstacles import require_movable
from surehand.jobs.move.order import require_still_run
from surehand.jobs.move.state import require_same_copies, require_same_state
from surehand.jobs.move.text import transplant
from surehand.jobs.move.users import Users
from surehand.jobs.move.wiring import Wiring, exports_of
from surehand.refactor.cycles import Need
from surehand.refactor.draft import Draft, Plan
from surehand.refactor.imports import (
    ImportNode,
    Imports,
    header,
    import_of,
    is_typing_block,
    is_used,
)
from surehand.refactor.loading import Graph, changes_in_place
from surehand.refactor.locations import location_of
from surehand.refactor.modules import make_packages, require_module_name, require_unshadowed
from surehand.refactor.newly_loaded import require_same_modules_run
from surehand.refactor.registration import is_found_by_name, is_registered
from surehand.refactor.roots import require_reachable
from surehand.refactor.source import Source
from surehand.semantic.references.dispatch import Dispatch
from surehand.syntax.imports import Import
from surehand.syntax.nodes import is_docstring, last_name
from surehand.workspace.document import Document
from surehand.workspace.edits import Edit
from surehand.workspace.layout import is_test_file
from surehand.workspace.outcome import Check

_LOGGER = re.compile(r"\w+ = (?:\w+\.)?get_?[lL]ogger\(__name__\)")


def _completes(source: Source, statement: ast.stmt, names: list[str]) -> bool:
    """Tell whether a statement fills in one of the names, as `TABLE["a"] = 1` does."""
    uses = (n for n in ast.walk(statement) if isinstance(n, ast.Name) and n.id in names)
    is_simple = isinstance(statement, ast.Assign | ast.AugAssign | ast.Expr)
    return is_simple and any(changes_in_place(source, each) for each in uses)


class Move:
    """With no `names`, all of the module's code moves."""

    def __init__(
        self, draft: Draft, path: str, names: list[str] | None, to: str, *, keep_alias: bool
    ) -> None:
        self.draft, self.to, self.keep_alias, self.is_merge = draft, to, keep_alias, names is None
        self.source = source = draft.source(path)
        self.is_new = not draft.snapshot.exists(to)
        if self.is_new:
            require_module_name(to)
            draft.rewrite(Document(to, ""))
        self.destination = draft.source(to)
        self.imports = Imports(draft, path, resorts=names is not None)
        if names is None:
            self.statements = [s for s in source.tree.body if not self._is_preamble(s)]
        else:
            tops = {
                source.top(n)
                for name in names
                for n in source.globals[name]
                if not isinstance(n, ast.Global)
            }
            for above, each in pairwise(source.tree.body):
                if above in tops and _completes(source, each, names):
                    tops.add(each)
            self.statements = [each for each in source.tree.body if each in tops]
        self.rest = [each for each in source.tree.body if each not in self.statements]
        self.names = [
            n
            for n, nodes in source.globals.items()
            if any(source.top(e) in self.statements for e in nodes)
        ]
        self.twins = [s for s in self.statements if self.is_merge and self.has_twin(s)]
        self.registered: set[str] = set()  # the old module must still make these run

    def plan(self, *, docs: bool) -> Plan:
        draft, source, to = self.draft, self.source, self.to
        if self.is_new:
            is_namesake = posixpath.basename(location_of(to)) in self.names
            origin = location_of(source.path) if is_namesake else None
            require_unshadowed(draft, to, location_of(to), origin)
        require_movable(self)
        require_same_copies(self)
        kept = {name for name in self.names if self._stays_exported(name)}
        self.registered = {n for n in self.names if n not in kept and self._is_registered(n)}
        kept |= self.registered
        needs = {n: need for n in self.names if (need := Need(source, self.rest, n)) or n in kept}
        users = Users(draft, self.imports, source, to, self.statements)
        for name in self.names:
            users.follow(name, is_kept=name in needs, docs=docs)
        wiring = Wiring(self)
        wiring.connect(needs, kept, users)
        require_same_state(self, needs, users)
        stub = None
        if draft.snapshot.exists(f"{source.path}i") and (
            self.is_new or draft.snapshot.exists(f"{to}i")
        ):
            if names := [n for n in self.names if n in draft.source(f"{source.path}i").globals]:
                stub = Move(draft, f"{source.path}i", names, f"{to}i", keep_alias=self.keep_alias)
                stub.imports = self.imports
                needs = {
                    n: need for n in names if (need := Need(stub.source, stub.rest, n)) or n in kept
                }
                Wiring(stub).connect(needs, kept, users)
        self.imports.write_changes()
        for each in filter(None, [self, stub]):
            each._transplant()
        self.imports.finish()
        if wiring.last_import:
            draft.flush()
            note = "# This comes last, because that module imports this one."
            line = f"\n\n{note}\n{wiring.last_import}  # noqa: E402, F401\n"
            end = len(draft.document(source.path).text)
            draft.edit(source.path, Edit(end, end, line))
            draft.flush()
        graph = Graph(draft, self.imports.locations)
        require_same_modules_run(draft, graph, to if self.is_merge else "")
        require_reachable(draft)
        require_still_run(self, graph, users.importers)
        make_packages(draft, to)
        listed = ", ".join(f"`{each}`" for each in self.names)
        return draft.plan(
            f"Merge {source.path} into {to}."
            if self.is_merge
            else f"Move {listed} from {source.path} to {to}.",
            Check("every name keeps its meaning", True, "in the moved code, and where it is used"),
            moves_tests=is_test_file(source.path),
        )

    def file_of(self, wanted: Import) -> str | None:
        """Return the project's file that the import would load, from the destination."""
        locations = self.imports.locations
        location = locations.find(wanted.module, self.to)
        if location is None:
            return None
        return (
            wanted.name and locations.file(posixpath.join(location, wanted.name))
        ) or locations.file(location)

    def _is_preamble(self, statement: ast.stmt) -> bool:
        inner = vars(statement)["body"] if is_typing_block(statement) else [statement]
        is_export = self.source.text(statement).startswith("__all__")
        return is_export or is_docstring(statement) or all(isinstance(s, ImportNode) for s in inner)

    def has_twin(self, statement: ast.stmt) -> bool:
        """Tell whether the destination makes the same logger, or the same simple constant."""
        text, there = self.source.text(statement), self.destination
        value = getattr(statement, "value", None)
        is_shareable = (
            _LOGGER.fullmatch(text)
            or isinstance(value, ast.Constant)
            or last_name(value) == "TypeVar"
        )
        return bool(is_shareable) and any(
            there.text(s) == text for s in there.tree.body if isinstance(s, ast.Assign)
        )

    def _stays_exported(self, name: str) -> bool:
        """Tell whether the old module must import the name even if its own code does not use it."""
        source, texts = self.source, self.draft.model.texts
        if self.is_merge or self.keep_alias:
            return not self.is_merge
        if any(each.value == name for each in exports_of(source)):
            stem = posixpath.basename(location_of(source.path))
            borrows = re.compile(rf"\b{stem}(?:\.| import .*)__all__")
            if source.path.endswith("__init__.py") or any(
                borrows.search(texts.of(p).content) for p in texts.sources_holding(stem)
            ):
                return True
        model = self.draft.model
        selection = model.resolve(f"{source.path}::{name}")
        if any(selection.index.is_history(each.path) for each in selection.occurrences):
            return True
        dispatches = (Dispatch.of(model, each) for each in selection.definitions)
        if any(each.values or each.listings for each in dispatches):
            return True
        is_asked_for = any(isinstance(each.node, ast.Attribute) for each in model.uses(name))
        if is_asked_for and model.callers.is_module_passed(source.path):
            return True
        return is_found_by_name(self.draft, source.path, name)

    def _is_registered(self, name: str) -> bool:
        source = self.source
        if self.is_merge or (is_test_file(source.path) and name.lower().startswith("test")):
            return False
        return any(is_registered(self.draft, source, n) for n in source.globals[name])

    def _transplant(self) -> None:
        source = self.source
        transplant(self.draft, source, self.statements, self.twins, self.to, self.names)
        for statement in header(source.tree) if self.is_merge else ():
            for alias in vars(statement)["names"]:
                wanted = self.imports.carried(import_of(source, alias), source.path, self.to)
                is_marked = "noqa" in source.document.line(alias.lineno)
                is_for_effect = (is_marked or not wanted.name) and not is_used(source, wanted.binds)
                if is_for_effect or self.imports.is_taken_from(source.path, wanted.binds):
                    if self.file_of(wanted) != self.to:
                        self.imports.need(self.to, wanted)
                        if is_marked:
                            self.imports.mark_unused(self.to, wanted.binds)
