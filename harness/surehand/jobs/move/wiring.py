"""Give the old and the new module of a move the imports that each needs."""

from __future__ import annotations

import ast
import re
from dataclasses import replace
from typing import TYPE_CHECKING

from surehand.jobs.move.module_imports import module_import
from surehand.jobs.move.obstacles import has_hints, require_same_hints
from surehand.jobs.move.order import require_no_set_up_there
from surehand.jobs.move.state import require_importable
from surehand.jobs.move.users import Users
from surehand.refactor.availability import is_rebound, require_bound, require_same_star
from surehand.refactor.cycles import Need, leads_to
from surehand.refactor.imports import (
    import_of,
    is_typing_only,
)
from surehand.refactor.loading import changes_in_place
from surehand.refactor.locations import location_of
from surehand.refactor.source import DefinitionNode, Source, walk
from surehand.refactor.uses import drop_export
from surehand.syntax.imports import Import
from surehand.syntax.nodes import FunctionNode, strings_in
from surehand.workspace.edits import Edit
from surehand.workspace.layout import module_name
from surehand.workspace.outcome import Choice, Refusal

if TYPE_CHECKING:
    from surehand.jobs.move.definitions import Move


class Deadlock(Refusal):
    """Each module would need the other on import."""

    helpers: tuple[str, ...] = ()  # what can go along, and so end it


def exports_of(source: Source) -> list[ast.Constant]:
    """Return the strings of a module's `__all__`."""
    body = source.tree.body if "__all__" in source.globals else ()
    return [each for s in body if source.text(s).startswith("__all__") for each in strings_in(s)]


class Wiring:
    def __init__(self, move: Move) -> None:
        self.move, self.draft, self.imports = move, move.draft, move.imports
        self.source, self.to = move.source, move.to
        self.last_import: Import | None = None  # one that must end the old module

    def connect(self, needs: dict[str, Need], kept: set[str], users: Users) -> None:
        """Give each module the imports that it needs."""
        draft, source, imports, to = self.draft, self.source, self.imports, self.to
        like, is_stub = imports.style(source), to.endswith(".pyi")
        wants = self._wants(like)
        here = imports.locations.spell(location_of(to), source.path, like)
        stays = [(w, need) for w, need, _ in wants if self.move.file_of(w) == source.path]
        blocks = [need for _, need in stays if need.eager and not is_stub]
        is_back_late = bool(blocks) or (
            not self.move.is_new
            and not is_stub
            and leads_to(draft, imports, to, [source.path])
            and not users.was_only_link
        )
        goals = {to, *users.importers}
        for name, need in needs.items():
            if not is_stub:
                require_bound(draft, source, name)
            is_late = is_back_late and not need.eager and name not in users.patched
            if is_late and blocks and name in self.move.registered:
                if last := self._import_at_end(here, blocks):
                    self.last_import = last
                    kept.remove(name)
            if is_late and name not in kept:
                need.defer(
                    draft,
                    imports,
                    Import(here, name),
                    source.path,
                    quotes=not source.defers_annotations,
                )
                continue
            if blocks:
                raise self._deadlock(blocks, name)
            imports.need(
                source.path, Import(here, name, name if is_stub and name in kept else None)
            )
            goals.add(source.path)
            if not need and not any(each.value == name for each in exports_of(source)):
                imports.mark_unused(source.path, name)
        for name in self.move.names:
            if source.path not in goals or name not in needs:
                Need(source, self.move.rest, name).serve_doctests(
                    draft, Import(module_name(draft.snapshot, to), name)
                )
        defers = source.defers_annotations and (
            self.move.is_new
            or self.move.destination.defers_annotations
            or has_hints(self.move.statements)
        )
        if defers:
            imports.need(to, Import("__future__", "annotations"))
        require_same_hints(self.move, defers=defers or self.move.destination.defers_annotations)
        for wanted, need, is_typing in wants:
            file = self.move.file_of(wanted)
            is_cyclic = bool(file) and not is_stub and leads_to(draft, imports, file or "", goals)
            if not is_typing and self._is_live(need):
                self._read_at_home(need, like, goals)
            else:
                imports.drop_if_unused(source.path, [need.name])
            if not need or (is_cyclic and not need.eager):
                need.serve_doctests(draft, self._absolute(wanted))
            if need and not is_typing and not is_stub:
                require_bound(draft, source, need.name)
            if is_typing and need:
                imports.need(to, wanted, typing_only=True)
            elif is_cyclic and not need.eager:
                need.defer(draft, imports, wanted, to, quotes=not defers)
            elif need:
                imports.need(to, wanted)
                if file and need.name not in self.move.destination.globals:
                    require_no_set_up_there(self.move, file)
        imports.need_submodules(source, self.move.statements, to)
        for _, need in () if is_stub else stays:
            require_importable(self.move, need)
        self._follow_exports(kept)
        for alias in (each for each in walk(self.move.statements) if isinstance(each, ast.alias)):
            old = import_of(source, alias)
            if old.name and not old.alias and self._is_at_destination(old):
                imports.change(source, alias)
            elif (new := imports.carried(old, source.path, to)) != old:
                imports.change(source, alias, new)

    def _is_live(self, need: Need) -> bool:
        """Tell whether the moved functions read a global that is rebound."""
        return bool(need.late) and is_rebound(self.draft, self.source, need.name)

    def _read_at_home(self, need: Need, like: str, goals: set[str]) -> None:
        """An import would copy a global that is rebound, so functions say `module.name`."""
        draft, source, move = self.draft, self.source, self.move
        home = module_import(
            draft, self.imports, source.path, move.destination, Import(like, "*"), move.statements
        )
        is_cyclic = leads_to(draft, self.imports, source.path, goals)
        for use, function in need.late.items():
            draft.replace(source, use, f"{home.binds}.{need.name}")
            need.uses.remove(use)
            if is_cyclic:
                self.imports.need_in(source, function, home)
            else:
                self.imports.need(self.to, home)

    def _wants(self, like: str) -> list[tuple[Import, Need, bool]]:
        """Return each import that the moved code needs, and whether only type checkers need it."""
        source, there, imports, model = (
            self.source,
            self.move.destination,
            self.imports,
            self.draft.model,
        )
        words = dict.fromkeys(
            re.findall(
                r"[^\W\d]\w*",
                "\n".join(source.lines(*source.extent(s)) for s in self.move.statements),
            )
        )
        module, found = model.resolver.module(source.path), []
        home = imports.locations.spell(location_of(source.path), self.to, like)
        for name in (each for each in words if each not in self.move.names):
            bound = source.globals.get(name, [])
            starred = (
                not bound
                and "*" in source.globals
                and model.inference.namespaces.global_name(module, name)
            )
            for use in (
                Need(source, self.move.statements, name).uses[:1] if "*" in there.globals else ()
            ):
                require_same_star(self.draft, source, use, there)
            if not (bound or starred or name in there.globals):
                continue
            need = Need(source, self.move.statements, name)
            ours, theirs = imports.meaning(source, name), imports.meaning(there, name)
            if not need and not (need.doctests and bound and not theirs):
                continue
            if isinstance(bound[0] if bound else None, ast.alias) and ours == {
                (location_of(self.to), name)
            }:
                imports.drop_if_unused(source.path, [name])
                continue
            is_same = theirs and (theirs == ours or theirs == {(location_of(source.path), name)})
            if theirs and not is_same:
                if bound and self.move.has_twin(source.top(bound[0])):
                    continue
                raise there.refusal(
                    there.globals[name][0],
                    f"The moved code uses `{name}`, which means something else here.",
                )
            aliases = [
                each for each in bound
                if isinstance(each, ast.alias)
                if source.statement(each) in source.tree.body or is_typing_only(source, each)
            ]  # fmt: skip
            is_there = is_same and not any(
                is_typing_only(there, each) for each in there.globals[name]
            )
            is_there = is_there and not self._is_live(need)
            if not aliases or aliases != bound:
                is_typing = bool(bound) and all(is_typing_only(source, each) for each in bound)
                found += [] if is_there else [(Import(home, name), need, is_typing)]
                continue
            imports.drop_if_unused(source.path, [name])
            for alias in aliases:
                wanted = imports.carried(import_of(source, alias), source.path, self.to)
                is_dotted = not wanted.name and not wanted.alias and "." in wanted.module
                text = "\n".join(source.text(each) for each in self.move.statements)
                is_spare = (
                    is_dotted
                    and len(aliases) > 1
                    and wanted.module not in text
                    and any(a.name in text for a in aliases if "." in a.name)
                )
                if (not is_there or is_dotted) and not is_spare:
                    if (
                        wanted.name
                        and imports.locations.find(wanted.module, self.to) == location_of(self.to)
                        and not self.to.endswith("__init__.py")
                    ):
                        raise source.refusal(
                            alias,
                            f"The moved code knows `{wanted.name}` of {self.to} by another name.",
                        )
                    found.append((wanted, need, is_typing_only(source, alias)))
        if "*" in source.globals and model.inference.namespaces.is_open(module):
            self.draft.doubt_at(
                source, source.globals["*"][0], "The moved code may need what this imports."
            )
        return found

    def _is_at_destination(self, wanted: Import) -> bool:
        location = self.imports.locations.find(wanted.module, self.source.path)
        return location == location_of(self.to) and wanted.name in self.move.destination.globals

    def _absolute(self, wanted: Import) -> Import:
        location = self.imports.locations.find(wanted.module, self.to)
        return (
            replace(wanted, module=module_name(self.draft.snapshot, f"{location}.py"))
            if wanted.module[0] == "."
            else wanted
        )

    def _import_at_end(self, module: str, blocks: list[Need]) -> Import | None:
        """Return an import of the new module that works whichever of the two is imported first.

        There is none if code that stays may look for what the moved code registers.
        """
        later = (each for each in self.move.rest if each.lineno > self.move.statements[0].lineno)
        acts = walk(each for each in later if not isinstance(each, DefinitionNode))
        package, dot, stem = module.rpartition(".")
        if (
            self._helpers(blocks)
            or any(isinstance(each, ast.Call) for each in acts)
            or stem in self.source.globals
            or self.to.endswith("__init__.py")
        ):
            return None
        return (
            Import(package if package.strip(".") else package + dot, stem) if dot else Import(stem)
        )

    def _helpers(self, blocks: list[Need]) -> tuple[str, ...]:
        """Return the names, if each is a variable or a function that only the moved code uses.

        Other code may read such a variable, but not add to it, as a route does to its router.
        """
        source = self.source
        for need in blocks:
            others = Need(source, self.move.rest, need.name)
            is_added_to = any(changes_in_place(source, each) for each in others.eager)
            for node in source.globals.get(need.name, [source.tree]):
                is_own = isinstance(node, FunctionNode) and not others
                if not is_own and (is_added_to or not isinstance(node, ast.Name)):
                    return ()
        return tuple(each.name for each in blocks)

    def _deadlock(self, blocks: list[Need], name: str) -> Refusal:
        source, first = self.source, blocks[0]
        targets = [
            f"{source.path}::{each}" for each in (*self.move.names, *(b.name for b in blocks))
        ]
        refusal = Deadlock(
            f"{source.place(first.eager[0])}: The moved code needs `{first.name}` on import, and "
            f"{source.path} needs `{name}` on import, so each module would wait for the other.",
            choices=[
                Choice("Move these together", f"`{first.name}` goes too", {"targets": targets})
            ],
        )
        refusal.helpers = self._helpers(blocks)
        return refusal

    def _follow_exports(self, kept: set[str]) -> None:
        source, there = self.source, self.move.destination
        listed = [each for each in exports_of(source) if each.value in self.move.names]
        for string in (each for each in listed if each.value not in kept):
            drop_export(self.draft, source, string)
        present = exports_of(there)
        texts = [source.text(e) for e in listed if e.value not in [p.value for p in present]]
        if texts and present:
            line, end = there.document.line(present[-1].lineno), there.span(present[-1])[1]
            gap = (
                f"\n{line[: present[-1].col_offset]}"
                if line.strip(" ,") == there.text(present[-1])
                else " "
            )
            self.draft.edit(there, Edit(end, end, "".join(f",{gap}{each}" for each in texts)))
