"""Move top-level statements to another module, with the imports that they need."""

from __future__ import annotations

import ast
import posixpath
import re
from dataclasses import replace
from itertools import pairwise

from surehand.jobs.move.obstacles import (
    has_hints,
    require_importable,
    require_movable,
    require_same_hints,
    require_same_state,
)
from surehand.jobs.move.order import require_no_set_up_there, require_still_run
from surehand.jobs.move.text import transplant
from surehand.jobs.move.users import Users
from surehand.refactor.availability import is_rebound, require_bound, require_same_star
from surehand.refactor.cycles import Need, leads_to
from surehand.refactor.draft import Draft, Plan
from surehand.refactor.imports import (
    ImportNode,
    Imports,
    header,
    import_of,
    is_typing_block,
    is_typing_only,
    is_used,
)
from surehand.refactor.loading import (
    changes_in_place,
    require_no_new_dependency,
    require_same_modules_run,
)
from surehand.refactor.locations import location_of
from surehand.refactor.modules import make_packages, require_module_name, require_unshadowed
from surehand.refactor.registration import is_found_by_name, is_registered
from surehand.refactor.roots import require_reachable
from surehand.refactor.source import DefinitionNode, Source, walk
from surehand.refactor.uses import drop_export
from surehand.syntax.imports import Import
from surehand.syntax.nodes import FunctionNode, is_docstring, last_name, strings_in
from surehand.workspace.document import Document
from surehand.workspace.edits import Edit
from surehand.workspace.layout import is_test_file, module_name
from surehand.workspace.outcome import Check, Choice, Refusal

_LOGGER = re.compile(r"\w+ = (?:\w+\.)?get_?[lL]ogger\(__name__\)")


class Deadlock(Refusal):
    """Each module would need the other on import."""

    helpers: tuple[str, ...] = ()  # what can go along, and so end it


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
        self.twins = [s for s in self.statements if self.is_merge and self._has_twin(s)]
        self._registered: set[str] = set()  # the old module must still make these run
        self._last_import: Import | None = None

    def plan(self, *, docs: bool) -> Plan:
        draft, source, to = self.draft, self.source, self.to
        if self.is_new:
            is_namesake = posixpath.basename(location_of(to)) in self.names
            origin = location_of(source.path) if is_namesake else None
            require_unshadowed(draft, to, location_of(to), origin)
        require_movable(self)
        kept = {name for name in self.names if self._stays_exported(name)}
        self._registered = {n for n in self.names if n not in kept and self._is_registered(n)}
        kept |= self._registered
        needs = {n: need for n in self.names if (need := Need(source, self.rest, n)) or n in kept}
        users = Users(draft, self.imports, source, to, self.statements)
        for name in self.names:
            users.follow(name, is_kept=name in needs, docs=docs)
        self._connect(needs, kept, users)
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
                stub._connect(needs, kept, users)
        self.imports.write_changes()
        for each in filter(None, [self, stub]):
            each._transplant()
        self.imports.finish()
        if self._last_import:
            draft.flush()
            note = "# This comes last, because that module imports this one."
            line = f"\n\n{note}\n{self._last_import}  # noqa: E402, F401\n"
            end = len(draft.document(source.path).text)
            draft.edit(source.path, Edit(end, end, line))
            draft.flush()
        require_same_modules_run(draft, self.imports.locations)
        require_no_new_dependency(draft)
        require_reachable(draft)
        require_still_run(self, users.importers)
        make_packages(draft, to)
        listed = ", ".join(f"`{each}`" for each in self.names)
        return draft.plan(
            f"Merge {source.path} into {to}."
            if self.is_merge
            else f"Move {listed} from {source.path} to {to}.",
            Check("every name keeps its meaning", True, "in the moved code, and where it is used"),
            moves_tests=is_test_file(source.path),
        )

    def _is_preamble(self, statement: ast.stmt) -> bool:
        inner = vars(statement)["body"] if is_typing_block(statement) else [statement]
        is_export = self.source.text(statement).startswith("__all__")
        return is_export or is_docstring(statement) or all(isinstance(s, ImportNode) for s in inner)

    def _has_twin(self, statement: ast.stmt) -> bool:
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

    def _exports(self, source: Source) -> list[ast.Constant]:
        tops = (
            (s for s in source.tree.body if source.text(s).startswith("__all__"))
            if "__all__" in source.globals
            else ()
        )
        return [each for top in tops for each in strings_in(top)]

    def _stays_exported(self, name: str) -> bool:
        """Tell whether the old module must import the name even if its own code does not use it."""
        source, texts = self.source, self.draft.model.texts
        if self.is_merge or self.keep_alias:
            return not self.is_merge
        if any(each.value == name for each in self._exports(source)):
            stem = posixpath.basename(location_of(source.path))
            borrows = re.compile(rf"\b{stem}(?:\.| import .*)__all__")
            if source.path.endswith("__init__.py") or any(
                borrows.search(texts.of(p).content) for p in texts.sources_holding(stem)
            ):
                return True
        model = self.draft.model
        is_asked_for = any(isinstance(each.node, ast.Attribute) for each in model.uses(name))
        if is_asked_for and model.callers.is_module_passed(source.path):
            return True
        return is_found_by_name(self.draft, source.path, name)

    def _is_registered(self, name: str) -> bool:
        source = self.source
        if self.is_merge or (is_test_file(source.path) and name.lower().startswith("test")):
            return False
        return any(is_registered(self.draft, source, n) for n in source.globals[name])

    def _import_at_end(self, module: str, blocks: list[Need]) -> Import | None:
        """Return an import of the new module that works whichever of the two is imported first.

        There is none if code that stays may look for what the moved code registers.
        """
        later = (each for each in self.rest if each.lineno > self.statements[0].lineno)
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
        """Return the names, if each is a variable or a function that only the moved code uses."""
        source = self.source
        for need in blocks:
            for node in source.globals.get(need.name, [source.tree]):
                is_own = isinstance(node, FunctionNode) and not Need(source, self.rest, need.name)
                if not is_own and not isinstance(node, ast.Name):
                    return ()
        return tuple(each.name for each in blocks)

    def _connect(self, needs: dict[str, Need], kept: set[str], users: Users) -> None:
        """Give each module the imports that it needs."""
        draft, source, imports, to = self.draft, self.source, self.imports, self.to
        like, is_stub = imports.style(source), to.endswith(".pyi")
        wants = self._wants(like)
        here = imports.locations.spell(location_of(to), source.path, like)
        stays = [(w, need) for w, need, _ in wants if self._file(w) == source.path]
        blocks = [need for _, need in stays if need.eager and not is_stub]
        is_back_late = bool(blocks) or (
            not self.is_new
            and not is_stub
            and leads_to(draft, imports, to, [source.path])
            and not users.was_only_link
        )
        goals = {to, *users.importers}
        for name, need in needs.items():
            if not is_stub:
                require_bound(draft, source, name)
            is_late = is_back_late and not need.eager and name not in users.patched
            if is_late and blocks and name in self._registered:
                if last := self._import_at_end(here, blocks):
                    self._last_import = last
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
            if not need and not any(each.value == name for each in self._exports(source)):
                imports.mark_unused(source.path, name)
        for name in self.names:
            if source.path not in goals or name not in needs:
                Need(source, self.rest, name).serve_doctests(
                    draft, Import(module_name(draft.snapshot, to), name)
                )
        defers = source.defers_annotations and (
            self.is_new or self.destination.defers_annotations or has_hints(self.statements)
        )
        if defers:
            imports.need(to, Import("__future__", "annotations"))
        require_same_hints(self, defers=defers or self.destination.defers_annotations)
        for wanted, need, is_typing in wants:
            file = self._file(wanted)
            is_cyclic = bool(file) and not is_stub and leads_to(draft, imports, file or "", goals)
            is_live = is_rebound(draft, source, need.name) and not need.eager
            if is_live and not is_typing:
                wanted = Import(
                    imports.locations.spell(location_of(source.path), to, like), need.name
                )
            else:
                imports.drop_if_unused(source.path, [need.name])
            if not need or (is_cyclic and not need.eager) or is_live:
                need.serve_doctests(draft, self._absolute(wanted))
            if need and not is_typing and not is_stub:
                require_bound(draft, source, need.name)
            if is_typing and need:
                imports.need(to, wanted, typing_only=True)
            elif (is_cyclic or is_live) and not need.eager:
                need.defer(draft, imports, wanted, to, quotes=not defers)
            elif need:
                imports.need(to, wanted)
                if file and need.name not in self.destination.globals:
                    require_no_set_up_there(self, file)
        imports.need_submodules(source, self.statements, to)
        for _, need in () if is_stub else stays:
            require_importable(self, need)
        self._follow_exports(kept)
        for alias in (each for each in walk(self.statements) if isinstance(each, ast.alias)):
            old = import_of(source, alias)
            if old.name and not old.alias and self._is_at_destination(old):
                imports.change(source, alias)
            elif (new := imports.carried(old, source.path, to)) != old:
                imports.change(source, alias, new)

    def _file(self, wanted: Import) -> str | None:
        locations = self.imports.locations
        location = locations.find(wanted.module, self.to)
        if location is None:
            return None
        return (
            wanted.name and locations.file(posixpath.join(location, wanted.name))
        ) or locations.file(location)

    def _is_at_destination(self, wanted: Import) -> bool:
        location = self.imports.locations.find(wanted.module, self.source.path)
        return location == location_of(self.to) and wanted.name in self.destination.globals

    def _absolute(self, wanted: Import) -> Import:
        location = self.imports.locations.find(wanted.module, self.to)
        return (
            replace(wanted, module=module_name(self.draft.snapshot, f"{location}.py"))
            if wanted.module[0] == "."
            else wanted
        )

    def _wants(self, like: str) -> list[tuple[Import, Need, bool]]:
        """Return each import that the moved code needs, and whether only type checkers need it."""
        source, there, imports, model = (
            self.source,
            self.destination,
            self.imports,
            self.draft.model,
        )
        words = dict.fromkeys(
            re.findall(
                r"[^\W\d]\w*", "\n".join(source.lines(*source.extent(s)) for s in self.statements)
            )
        )
        module, found = model.resolver.module(source.path), []
        home = imports.locations.spell(location_of(source.path), self.to, like)
        for name in (each for each in words if each not in self.names):
            bound = source.globals.get(name, [])
            starred = (
                not bound
                and "*" in source.globals
                and model.inference.namespaces.global_name(module, name)
            )
            for use in Need(source, self.statements, name).uses[:1] if "*" in there.globals else ():
                require_same_star(self.draft, source, use, there)
            if not (bound or starred or name in there.globals):
                continue
            need = Need(source, self.statements, name)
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
                if bound and self._has_twin(source.top(bound[0])):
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
            if not aliases or aliases != bound:
                is_typing = bool(bound) and all(is_typing_only(source, each) for each in bound)
                found += [] if is_there else [(Import(home, name), need, is_typing)]
                continue
            imports.drop_if_unused(source.path, [name])
            for alias in aliases:
                wanted = imports.carried(import_of(source, alias), source.path, self.to)
                is_dotted = not wanted.name and not wanted.alias and "." in wanted.module
                text = "\n".join(source.text(each) for each in self.statements)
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

    def _deadlock(self, blocks: list[Need], name: str) -> Refusal:
        source, first = self.source, blocks[0]
        targets = [f"{source.path}::{each}" for each in (*self.names, *(b.name for b in blocks))]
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
        source, there = self.source, self.destination
        listed = [each for each in self._exports(source) if each.value in self.names]
        for string in (each for each in listed if each.value not in kept):
            drop_export(self.draft, source, string)
        present = self._exports(there)
        texts = [source.text(e) for e in listed if e.value not in [p.value for p in present]]
        if texts and present:
            line, end = there.document.line(present[-1].lineno), there.span(present[-1])[1]
            gap = (
                f"\n{line[: present[-1].col_offset]}"
                if line.strip(" ,") == there.text(present[-1])
                else " "
            )
            self.draft.edit(there, Edit(end, end, "".join(f",{gap}{each}" for each in texts)))

    def _transplant(self) -> None:
        source = self.source
        transplant(self.draft, source, self.statements, self.twins, self.to, self.names)
        for statement in header(source.tree) if self.is_merge else ():
            for alias in vars(statement)["names"]:
                wanted = self.imports.carried(import_of(source, alias), source.path, self.to)
                is_marked = "noqa" in source.document.line(alias.lineno)
                is_for_effect = (is_marked or not wanted.name) and not is_used(source, wanted.binds)
                if is_for_effect or self.imports.is_taken_from(source.path, wanted.binds):
                    if self._file(wanted) != self.to:
                        self.imports.need(self.to, wanted)
                        if is_marked:
                            self.imports.mark_unused(self.to, wanted.binds)
