"""Find the import cycles that fail, by following imports in the order in which Python runs them.

A cycle is harmless until a module needs a name from one that has not run far enough to define it.
Only unconditional imports are followed. Those at the top level are found by pattern, so a module
is parsed only where a cycle closes. A changed module is also parsed for the imports in those of its
functions that run on import.
"""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from surehand.gate.imports import Imports
from surehand.semantic.inference import Inference
from surehand.semantic.module import Module
from surehand.semantic.scopes import TYPING, Scope
from surehand.syntax.imports import imports_in
from surehand.syntax.nodes import dotted
from surehand.syntax.on_import import run_on_import
from surehand.syntax.parsing import parse_text
from surehand.workspace.document import Document
from surehand.workspace.layout import INCLUDE, import_root, is_package
from surehand.workspace.outcome import Finding

_STATEMENT = re.compile(
    r'"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\'|#[^\r\n]*|"(?:\\.|[^"\\\r\n])*"|\'(?:\\.|[^\'\\\r\n])*\''
    r"|(?<![^\r\n])(?:from +(?P<source>[\w.]+) +)?import\b *"
    r"(?P<names>\((?:#[^\r\n]*|[^)#])*|(?:\\\r?\n|[^\r\n#;])*)"
)
_ALIAS = re.compile(r"#[^\r\n]*|([\w.*]+)(?:\s+as\s+(\w+))?")
_DEFINITIONS = re.compile(r"(?m)^(?:async def|def|class) .*(?:\n(?:[\s)].*)?)*|#.*")
_INDENTED_IMPORT = re.compile(r"(?m)^[ \t]+(?:from \S+ )?import ")


class Import(NamedTuple):
    source: str  # with leading dots if it is relative
    name: str | None
    alias: str | None
    offset: int
    run_from: int | None = None  # for one in a function: the top-level statement that calls that

    @property
    def turn(self) -> int:
        """How far its module has run when this does."""
        return self.offset if self.run_from is None else self.run_from


@lru_cache(maxsize=1024)
def top_level_imports(text: str) -> tuple[Import, ...]:
    last = max(text.rfind(end + word) for end in "\r\n" for word in ("import", "from ")) + 1
    found = []
    for statement in _STATEMENT.finditer(text):
        if statement.start() > last:
            break
        source, at = statement["source"], statement.start("names")
        for each in _ALIAS.finditer(statement["names"] or ""):
            if each[1]:
                name = each[1] if source else None
                found.append(Import(source or each[1], name, each[2], at + each.start()))
    return tuple(found)


def _included(text: str) -> Iterator[Import]:
    """Django's `include("shop.urls")` imports the module there and then, but needs no name yet."""
    top = _DEFINITIONS.sub(lambda m: " " * len(m[0]), text) if "urlpatterns" in text else ""
    return (Import(each[1], "*", None, each.start()) for each in INCLUDE.finditer(top))


def _in_functions(document: Document) -> Iterator[Import]:
    if not _INDENTED_IMPORT.search(document.text):
        return
    try:
        statements = parse_text(document.code).body
    except SyntaxError:
        return
    for function, caller in run_on_import(statements).items():
        for node in (e for e in function.body if isinstance(e, ast.Import | ast.ImportFrom)):
            for alias, each in zip(node.names, imports_in(node), strict=True):
                places = document.span(alias)[0], document.span(caller)[0]
                yield Import(each.module, each.name, each.alias, *places)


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
            for target in targets:
                self._run(target)
            if targets and targets[-1] in self._running:
                self._need(path, step, targets[-1])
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
                imports += (*top_level_imports(each.text), *_included(each.text))
                imports += _in_functions(each) if path in self._changed else ()
            imports.sort(key=lambda each: each.turn)
            self._steps[path] = [(each, self._targets(path, each)) for each in imports]
        return self._steps[path]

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
