"""Importing a module runs it, so an edit to imports can change which code runs."""

from __future__ import annotations

import ast
import posixpath
import re
import sys
from collections.abc import Iterator

from surehand.gate.import_steps import top_level_imports
from surehand.refactor.draft import Draft
from surehand.refactor.locations import Locations, location_of
from surehand.refactor.registration import is_registered
from surehand.refactor.source import Source
from surehand.semantic.summary import FileSummary
from surehand.semantic.symbols import Doubt
from surehand.semantic.values import Function
from surehand.syntax.nodes import is_main_guard, last_name
from surehand.workspace.document import Document, is_python
from surehand.workspace.layout import is_test_file, module_name


def changes_in_place(source: Source, use: ast.AST) -> bool:
    """Tell whether a name starts `x.a = ...`, `x[k] = ...`, `x.add(...)` or `@x.route`."""
    for child, parent in source.ancestry(use):
        if child is not use:
            is_called = isinstance(child, ast.Call) and isinstance(parent, ast.Expr)
            is_stored = isinstance(getattr(child, "ctx", None), ast.Store | ast.Del)
            if is_called or is_stored or child in getattr(parent, "decorator_list", ()):
                return True
        is_member = isinstance(parent, ast.Attribute | ast.Subscript) and parent.value is child
        if not is_member and (child is use or getattr(parent, "func", None) is not child):
            break
    return False


def require_same_modules_run(draft: Draft, graph: Graph) -> None:
    """Doubt a module with effects that nothing imports any more, or that nothing did before.

    Tests do not count as importers, since the program does not run them.
    """
    lost, gained = list[str](), set[str]()
    for path in filter(draft.snapshot.exists, graph.edited):
        for each in sorted(graph.before(path) - graph.after(path)):
            lost.append(each)
            _doubt_attribute_uses(draft, graph, path, each)
        gained |= graph.after(path) - graph.before(path)
    for path in lost:
        if not graph.is_loaded(path, set()):
            lost += sorted(graph.before(path) - set(lost))
            reason = f"Nothing would import {path} any more, so this would not run."
            _doubt_effect(draft, path, reason, registers=True)
    for path in filter(draft.snapshot.exists, sorted(gained)):
        if graph.is_entry(path):
            reason = f"Nothing imports {path} now. It would be imported, and this would run."
            _doubt_effect(draft, path, reason, registers=False)


def _doubt_attribute_uses(draft: Draft, graph: Graph, importer: str, path: str) -> None:
    """`shop.rates` is there only once something has imported it."""
    folder, stem = posixpath.split(location_of(path))
    package, is_for_all = posixpath.basename(folder), importer == f"{folder}/__init__.py"
    texts, dotted = draft.model.texts, f"{package}.{stem}"
    in_code = re.compile(rf"(?m)^(?!\s*(?:from|import) ).*{re.escape(dotted)}\b")
    holders = filter(is_python, texts.containing(dotted)) if is_for_all else [importer]
    users = [p for p in holders if package and in_code.search(draft.document(p).text)]
    for use in draft.model.uses(stem) if users else ():
        user, owner = use.module.path, last_name(getattr(use.node, "value", None))
        if owner == package and user in users and path not in graph.after(user):
            reason = f"{importer} would no longer import {path}, which this relies on."
            draft.add_doubt(Doubt.of_node(use, reason))


def require_no_new_dependency(draft: Draft) -> None:
    """Doubt a module that would import a package which is not installed, and did not before."""
    model = draft.model
    known = {*sys.stdlib_module_names, *model.own_packages, *model.third_party_packages}
    known |= {posixpath.basename(location_of(p)) for p in (*model.texts.sources, *draft.edited)}

    def needed(document: Document) -> set[str]:
        return {each.source.partition(".")[0] for each in top_level_imports(document.text)} - {""}

    # With no package installed at all, the environment is not the project's, and shows nothing.
    for path in filter(draft.snapshot.exists, draft.edited if model.third_party_packages else ()):
        new = needed(draft.document(path)) - needed(draft.snapshot.read(path)) - known
        for package in sorted(new) if path.endswith(".py") else ():
            if not model.resolver.find(package, model.resolver.module(path)):
                draft.doubt(path, 0, 0, f"{path} would need `{package}`, which is not installed.")


def _doubt_effect(draft: Draft, path: str, reason: str, *, registers: bool) -> None:
    source, now = Source(draft.snapshot.read(path)), draft.document(path).text
    for statement in source.tree.body:
        if source.document.line(statement.lineno) in now and path not in draft.deleted:
            parts = (statement, *getattr(statement, "targets", ()))
            is_noted = registers and any(is_registered(draft, source, each) for each in parts)
            if acts(source, statement) or is_noted or _imports_more(draft, source, statement):
                draft.doubt_at(source, statement, reason)
                return


def _imports_more(draft: Draft, source: Source, statement: ast.stmt) -> bool:
    """As `application = create_app()` does, if that function imports the rest of the program."""
    call = statement.value if isinstance(statement, ast.Assign) else None
    callees = draft.type_of(source, call.func) if isinstance(call, ast.Call) else ()
    own = (each for each in callees if isinstance(each, Function) and not each.module.is_library)
    return any(isinstance(n, ast.Import | ast.ImportFrom) for e in own for n in ast.walk(e.node))


def acts(source: Source, statement: ast.stmt) -> bool:
    """Filling in what the module itself defines is no effect on the rest of the program."""
    if is_main_guard(statement):
        return False
    if isinstance(statement, ast.If | ast.Try | ast.For | ast.While | ast.With):
        inner = (each for each in ast.iter_child_nodes(statement) if isinstance(each, ast.stmt))
        return any(acts(source, each) for each in inner)
    if not isinstance(statement, ast.Expr | ast.Assign | ast.AugAssign):
        return False
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and changes_in_place(source, node):
            return any(isinstance(each, ast.alias) for each in source.globals.get(node.id, ()))
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)


class Graph:
    """The imports among the project's own modules, read only as far as they are asked for."""

    def __init__(self, draft: Draft, locations: Locations) -> None:
        self._draft, self._locations, self._texts = draft, locations, draft.model.texts
        self.edited = [p for p in draft.edited if p.endswith(".py") and not is_test_file(p)]
        new = (each for each in self.edited if not draft.snapshot.exists(each))
        self._new = {module_name(draft.snapshot, each): each for each in new}

    def before(self, path: str) -> set[str]:
        is_there = self._draft.snapshot.exists(path)
        return self._files(self._texts.of(path), path) if is_there else set()

    def after(self, path: str) -> set[str]:
        if path not in self.edited:
            return self.before(path)
        return self._files(FileSummary(self._draft.document(path).text), path)

    def is_entry(self, path: str) -> bool:
        """A module that no other imports is run by a person, a framework or another project."""
        return self._draft.snapshot.exists(path) and not any(
            path in self.before(each) for each in self._naming(path)
        )

    def is_loaded(self, path: str, seen: set[str]) -> bool:
        """Tell whether an entry leads to the module after the edit."""
        seen.add(path)
        if path.endswith("__init__.py") or self.is_entry(path):
            return True
        importers = (each for each in self._naming(path) if path in self.after(each))
        return any(each not in seen and self.is_loaded(each, seen) for each in importers)

    def _naming(self, path: str) -> Iterator[str]:
        holders = self._texts.sources_holding(posixpath.basename(location_of(path)))
        return (p for p in (*holders, *self.edited) if p != path and not is_test_file(p))

    def _files(self, summary: FileSummary, path: str) -> set[str]:
        found = {self._new[name] for name in self._new.keys() & summary.imports}
        for location in filter(None, (self._locations.find(n, path) for n in summary.imports)):
            is_new = f"{location}.py" in self.edited
            found.add(f"{location}.py" if is_new else self._locations.file(location) or "")
        return {each for each in found if each and not each.endswith("__init__.py")}
