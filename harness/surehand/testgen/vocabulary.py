"""The names that made-up source may use, and the import that each one takes."""

from __future__ import annotations

import ast
import builtins
import importlib.util
from collections.abc import Iterator
from functools import cached_property

from surehand.semantic.resolver import ModuleResolver
from surehand.syntax.imports import Import, imports_in
from surehand.syntax.nodes import FunctionNode
from surehand.syntax.parsing import parse
from surehand.workspace.layout import is_test_file, module_name
from surehand.workspace.outcome import Refusal

_UNWANTED = ("pytest", "mock", "unittest", "hypothesis", "random", "time", "os", "sys")
_UNWANTED_BUILTINS = ("open", "input", "object", "id", "globals", "locals", "vars", "super")


def free_names(node: ast.AST) -> set[str]:
    read, bound = set[str](), set[str]()
    for each in ast.walk(node):
        if isinstance(each, ast.Name):
            (bound if isinstance(getattr(each, "ctx", None), ast.Store) else read).add(each.id)
        elif isinstance(each, ast.arg):
            bound.add(each.arg)
    return read - bound


class Namespace:
    """The top level of one of the project's modules."""

    def __init__(self, vocabulary: Vocabulary, path: str) -> None:
        self.vocabulary = vocabulary
        self.document = vocabulary.resolver.snapshot.read(path)
        self.tree = parse(self.document)
        self.module = module_name(vocabulary.resolver.snapshot, path)

    @cached_property
    def bound(self) -> dict[str, ast.AST | Import]:
        """Each name's `def`, `class`, assigned value or absolute import."""
        return dict(self._bindings(self.tree))

    def import_of(self, name: str) -> Import | None:
        binding = self.bound.get(name)
        if binding is None or isinstance(binding, Import):
            return binding
        return None if is_test_file(self.document.path) else Import(self.module, name)

    def lookup(self, dotted: str, hops: int = 0) -> tuple[Namespace, ast.AST] | None:
        """What a name stands for, wherever in the project that is written."""
        first, _, rest = dotted.partition(".")
        binding = self.bound.get(first)
        if isinstance(binding, ast.AST):
            return None if rest else (self, binding)
        if binding is None or hops > 4:
            return None
        whole = ".".join(filter(None, [binding.module, binding.name, rest]))
        module, _, name = (whole if binding.name or binding.alias else dotted).rpartition(".")
        resolver = self.vocabulary.resolver
        found = resolver.find(module, resolver.module(self.document.path)) if module else None
        home = self.vocabulary.namespace(found.path) if found and not found.is_library else None
        return home.lookup(name, hops + 1) if home else None

    def _bindings(self, parent: ast.AST) -> Iterator[tuple[str, ast.AST | Import]]:
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, FunctionNode | ast.ClassDef):
                yield node.name, node
            elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                targets = node.targets if isinstance(node, ast.Assign) else [node.target]
                yield from ((t.id, node.value) for t in targets if isinstance(t, ast.Name))
            elif isinstance(node, ast.If | ast.Try):
                yield from self._bindings(node)
            yield from ((each.binds, self._absolute(each)) for each in imports_in(node))

    def _absolute(self, written: Import) -> Import:
        is_package = self.document.path.endswith("__init__.py")
        package = self.module if is_package else self.module.rpartition(".")[0]
        try:
            module = importlib.util.resolve_name(written.module, package)
        except ImportError:
            return written
        return Import(module, written.name, written.alias)


class Vocabulary:
    """One name has one meaning here, whichever file an expression was found in."""

    def __init__(self, resolver: ModuleResolver) -> None:
        self.resolver = resolver
        self.imports: dict[str, Import] = {}
        self._namespaces: dict[str, Namespace | None] = {}

    def namespace(self, path: str) -> Namespace | None:
        if path not in self._namespaces:
            try:
                self._namespaces[path] = Namespace(self, path)
            except Refusal:
                self._namespaces[path] = None
        return self._namespaces[path]

    def learn(self, wanted: Import) -> bool:
        """False if the name means something else already. A re-export is the same thing."""
        known = self.imports.setdefault(wanted.binds, wanted)
        same_package = known.module.partition(".")[0] == wanted.module.partition(".")[0]
        return same_package and known.name == wanted.name

    def admits(
        self, node: ast.AST, home: Namespace, extra: dict[str, Import] | None = None
    ) -> bool:
        """Whether an expression from `home` can stand alone in a test."""
        needed = []
        for name in sorted(free_names(node)):
            wanted = (extra or {}).get(name) or home.import_of(name)
            if wanted and wanted.module.partition(".")[0] not in _UNWANTED and name[0] != "_":
                needed.append(wanted)
            elif name in home.bound or name in _UNWANTED_BUILTINS or name not in vars(builtins):
                return False
        return all(self.learn(each) for each in needed)
