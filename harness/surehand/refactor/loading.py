"""Importing a module runs it, so an edit to imports can change which code runs."""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Iterator

from surehand.refactor.draft import Draft
from surehand.refactor.locations import Locations, location_of
from surehand.refactor.registration import is_registered
from surehand.refactor.source import Source
from surehand.semantic.summary import FileSummary
from surehand.semantic.symbols import Doubt
from surehand.semantic.values import Function
from surehand.syntax.nodes import is_main_guard, last_name
from surehand.workspace.document import is_python
from surehand.workspace.layout import is_test_file, module_name

_ONLY_ADDS = re.compile(r"register|connect|add_|include_|print|importorskip|filterwarnings|$")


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


def require_still_loaded(draft: Draft, graph: Graph) -> None:
    """Doubt a module with effects that nothing imports any more.

    Tests do not count as importers, since the program does not run them.
    """
    lost = list[str]()
    for path in filter(draft.snapshot.exists, graph.edited):
        for each in sorted(graph.before(path) - graph.after(path)):
            lost.append(each)
            _doubt_attribute_uses(draft, graph, path, each)
    for path in lost:
        if not graph.is_loaded(path, set()):
            lost += sorted(graph.before(path) - set(lost))
            source = Source(draft.snapshot.read(path))
            if effect := first_effect(draft, source, registers=True):
                reason = f"Nothing would import {path} any more, so this would not run."
                draft.doubt_at(source, effect, reason)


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


def first_effect(draft: Draft, source: Source, *, registers: bool = False) -> ast.stmt | None:
    """Return the first statement of a module that affects the program, and stays in the edit."""
    now = "" if source.path in draft.deleted else draft.document(source.path).text
    for statement in (s for s in source.tree.body if source.document.line(s.lineno) in now):
        parts = (statement, *getattr(statement, "targets", ()))
        is_noted = registers and any(is_registered(draft, source, each) for each in parts)
        if acts(source, statement) or is_noted or _imports_more(draft, source, statement):
            return statement
    return None


def set_ups(source: Source, statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Yield the statements that do more than add something to a registry."""
    for each in statements:
        if isinstance(each, ast.Expr):
            is_set_up = not _ONLY_ADDS.match(last_name(each.value))
        else:
            is_set_up = isinstance(each, ast.Assign) and "environ[" in source.text(each.targets[0])
        if is_set_up and acts(source, each):
            yield each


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
        if path not in self._draft.edited:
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
