"""Find the import cycles that fail, by following imports in the order in which Python runs them.

A cycle is harmless until a module needs a name from one that has not run far enough to define it.
No import under an `if` is followed. Those at the top level are found by pattern, so a module
is parsed only where a cycle closes. An import in a function counts if top-level code calls that
function, and either of the two is in a changed module.
"""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator

from surehand.gate.import_steps import (
    Import,
    in_own_functions,
    included,
    inside,
    statements_of,
    top_level_imports,
    tried,
    with_inner_imports,
)
from surehand.gate.imports import Imports
from surehand.semantic.inference import Inference
from surehand.semantic.module import Module
from surehand.semantic.scopes import TYPING, Scope
from surehand.syntax.nodes import FunctionNode, dotted
from surehand.syntax.on_import import first_caller, run_by_calling
from surehand.workspace.document import Document
from surehand.workspace.layout import import_root, is_package
from surehand.workspace.outcome import Finding


def new_cycles(imports: Imports, changed: Iterable[str]) -> Iterator[Finding]:
    """Yield where a module that could be imported, or a new one, now fails because of a cycle."""
    changed = list(changed)
    old = Importer(imports.old, {imports.old_paths.get(each, each) for each in changed})
    new = Importer(imports.new, changed)
    for path in new.in_cycles_with(each for each in changed if each.endswith(".py")):
        imports.control.checkpoint()
        if failure := new.failure(path):
            # A new module is not to blame for an old cycle that it imports.
            suspects = (imports.old_paths.get(each, each) for each in (path, failure.path))
            known = next(filter(imports.old.resolver.snapshot.exists, suspects), None)
            if not known or not old.failure(known):
                yield failure


class _Failed(Exception):
    def __init__(self, finding: Finding) -> None:
        self.finding = finding


class Importer:
    """Imports the modules of one snapshot, on paper."""

    def __init__(self, inference: Inference, changed: Collection[str] = ()) -> None:
        self._inference, self._changed = inference, changed
        self._snapshot = inference.resolver.snapshot
        self._steps: dict[str, list[tuple[Import, list[str]]]] = {}
        self._loaded_with: dict[str, frozenset[str] | Finding] = {}
        self._done: set[str] = set()
        self._running: dict[str, int] = {}  # each module that is under way, and how far it is

    def in_cycles_with(self, paths: Iterable[str]) -> list[str]:
        """Return these modules, and those that both import one and are imported by one."""
        reached = list(paths)
        reached += [target for each in reached for target in self._imported_late(each)]
        starts, importers = list(reached), dict[str, set[str]]()
        for path in reached:
            for target in (each for _, targets in self._steps_of(path) for each in targets):
                if target not in importers:
                    reached.append(target)
                importers.setdefault(target, set()).add(path)
        for path in starts:
            starts += sorted(importers.pop(path, ()))
        return list(dict.fromkeys(starts))

    def failure(self, path: str) -> Finding | None:
        """Return where importing this module, in a fresh interpreter, fails because of a cycle."""
        loaded = self._load(path)
        return loaded if isinstance(loaded, Finding) else None

    def loaded_with(self, path: str) -> frozenset[str]:
        """Return the project's modules that importing this one runs, unless that fails."""
        loaded = self._load(path)
        return frozenset() if isinstance(loaded, Finding) else loaded

    def _load(self, path: str) -> frozenset[str] | Finding:
        if path not in self._loaded_with:
            packages = self._packages_of(path)
            loaded = self._load(packages[-1]) if packages else frozenset[str]()
            if not isinstance(loaded, Finding) and path not in loaded:
                self._done, self._running = set(loaded), {}
                try:
                    self._run(path)
                    loaded = frozenset(self._done)
                except _Failed as failed:
                    loaded = failed.finding
            self._loaded_with[path] = loaded
        return self._loaded_with[path]

    def _run(self, path: str) -> None:
        if path in self._done or path in self._running:
            return
        for step, targets in self._steps_of(path):
            self._running[path] = step.turn
            under_way = dict(self._running) if step.is_tried else None
            try:
                for target in targets:
                    self._run(target)
                if targets and targets[-1] in self._running:
                    self._need(step.holder or path, step, targets[-1])
            except _Failed:
                if under_way is None:
                    raise
                self._running = under_way
        self._running.pop(path, None)
        self._done.add(path)

    def _need(self, path: str, step: Import, target: str) -> None:
        """Raise _Failed if `path` needs more of `target` than has run so far."""
        module = self._inference.resolver.module(path)
        stem = target.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
        needs: Iterable[tuple[str, int]]
        if step.name is None or (step.name == stem and self.locate(path, step.source) != target):
            needs = _attributes_read(module, step.alias or step.name or step.source)
        else:
            needs = [(step.name, step.offset)]
        # A package gets a submodule as an attribute only once that has run to its end.
        is_unreachable = step.name is None and not step.alias and "." in step.source
        for name, offset in needs:
            if is_unreachable or self._comes_later(target, name):
                under_way = list(self._running)
                chain = " -> ".join([*under_way[under_way.index(target) :], target])
                message = f"An import cycle fails here, since `{name}` is not there yet: {chain}."
                span = offset, offset + len(name)
                raise _Failed(module.document.finding(*span, "import-cycle", message))

    def _comes_later(self, path: str, name: str) -> bool:
        module, namespaces = self._inference.resolver.module(path), self._inference.namespaces
        if name == "*" or module.writes_globals or not namespaces.global_name(module, name):
            return False
        if module.is_package and self.locate(path, f".{name}"):  # Python imports the submodule
            return False
        line = module.document.position(self._running[path])[0]
        earlier = {
            key
            for key in (name, "*", "__getattr__")
            for each in module.globals.get(key, ())
            if TYPING not in each.guards and module.line_of(each.scope.block, each.node) < line
        }
        if earlier == {"*"}:
            stars = (s for s in top_level_imports(module.document.text) if s.name == "*")
            sources = (
                self._inference.resolver.find(s.source, module)
                for s in stars
                if s.offset < self._running[path]
            )
            return not any(
                not s or namespaces.global_name(s, name) or namespaces.may_supply(s, name)
                for s in sources
            )
        return not earlier

    def _steps_of(self, path: str) -> list[tuple[Import, list[str]]]:
        """Each of its imports, with the project's modules that the import runs, in order."""
        if path not in self._steps:
            imports = list[Import]()
            for each in self._snapshot.readable([path]):
                imports += (*top_level_imports(each.text), *tried(each.text), *included(each.text))
                imports += in_own_functions(each) if path in self._changed else ()
                imports += self._in_borrowed_functions(each) if self._changed else ()
            imports.sort(key=lambda each: each.turn)
            self._steps[path] = [(e, self._targets(e.holder or path, e)) for e in imports]
        return self._steps[path]

    def _imported_late(self, path: str) -> Iterator[str]:
        """Yield what its functions import. Such a module may call them as it is imported."""
        for document in self._snapshot.readable([path]):
            for node in (e for top in with_inner_imports(document) for e in ast.walk(top)):
                for step in inside(document, node, 0) if isinstance(node, FunctionNode) else ():
                    yield from self._targets(path, step)[-1:]

    def _in_borrowed_functions(self, caller: Document) -> Iterator[Import]:
        """Yield the imports in other modules' functions that this one calls as it is imported."""
        for step in top_level_imports(caller.text):
            called = step.alias or step.name
            home = self.locate(caller.path, step.source) if f"{called}(" in caller.text else None
            if not (home and called and step.name) or {home, caller.path}.isdisjoint(self._changed):
                continue
            for each in self._snapshot.readable([home]):
                functions = run_by_calling(with_inner_imports(each), step.name)
                lazy = [found for function in functions for found in inside(each, function, 0)]
                if statement := lazy and first_caller(statements_of(caller), called):
                    yield from (e._replace(run_from=caller.span(statement)[0]) for e in lazy)

    def _targets(self, path: str, step: Import) -> list[str]:
        dot = "" if step.source.endswith(".") else "."
        target = self.locate(path, step.source)
        if step.name and (target is None or target.endswith("__init__.py")):
            target = self.locate(path, f"{step.source}{dot}{step.name}") or target
        if target is None:
            return []
        own = self._packages_of(path)
        return [*(each for each in self._packages_of(target) if each not in own), target]

    def locate(self, importer: str, name: str) -> str | None:
        """Return the project's file for a module's name."""
        rest = name.lstrip(".")
        folder = posixpath.dirname(importer)
        if dots := len(name) - len(rest):
            roots = [posixpath.join(importer, *[".."] * dots)]
        else:
            beside = [] if is_package(self._snapshot, folder) else [folder]
            roots = [*beside, import_root(self._snapshot, importer), "", "src"]
        stems = (posixpath.normpath(posixpath.join(root, *rest.split("."))) for root in roots)
        files = (posixpath.normpath(s + form) for s in stems for form in ("/__init__.py", ".py"))
        return next((f for f in files if not f.startswith("..") and self._snapshot.exists(f)), None)

    def _packages_of(self, path: str) -> list[str]:
        """The `__init__.py` files that run before it, outermost first."""
        files = (f"{path[: match.end()]}__init__.py" for match in re.finditer("/", path))
        return [each for each in files if each != path and self._snapshot.exists(each)]


def _attributes_read(module: Module, receiver: str) -> Iterator[tuple[str, int]]:
    """Each `receiver.name` that runs while the module is imported, with the name's offset."""
    for block in module.blocks:
        for use in block.attributes:
            node = use.node
            if isinstance(node, ast.Attribute) and dotted(node.value) == receiver:
                is_read = isinstance(node.ctx, ast.Load) and not module.is_lazy(use)
                if is_read and not use.guards - {"annotation"} and _runs_at_import(use.scope):
                    if not block.text.lstrip().startswith("if "):
                        yield (
                            node.attr,
                            module.starts[block][0] + block.span(node)[1] - len(node.attr),
                        )


def _runs_at_import(scope: Scope | None) -> bool:
    return scope is None or (scope.kind in ("module", "class") and _runs_at_import(scope.parent))
