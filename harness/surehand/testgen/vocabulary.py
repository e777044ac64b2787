"""The names that made-up source may use, and the import that each one takes."""

from __future__ import annotations

import ast
import builtins
import importlib.util
from collections.abc import Iterator
from functools import cached_property

from surehand.frameworks import FRAMEWORKS
from surehand.runner.calls import FIXTURES
from surehand.runner.surroundings import Surroundings
from surehand.semantic.inference import Inference
from surehand.semantic.module import Module
from surehand.semantic.namespaces import Found
from surehand.semantic.resolver import ModuleResolver
from surehand.semantic.values import Class, Value
from surehand.syntax.imports import Import, imports_in
from surehand.syntax.nodes import FunctionNode
from surehand.syntax.parsing import expression, parse
from surehand.workspace.layout import is_test_file, module_name
from surehand.workspace.outcome import Refusal

HELPERS = "<helpers>"  # This stands for the module of the functions that a test file defines.
HELPER_IMPORTS = (
    Import("os"), Import("time"), Import("unittest", "mock"),
    Import("contextlib", "contextmanager"),
)  # fmt: skip
TIME_ZONE = """\
@contextmanager
def time_zone(name):
    try:
        with mock.patch.dict(os.environ, TZ=name):
            time.tzset()
            yield
    finally:
        time.tzset()
"""
# In the runner it has a scope of its own, since `time` may mean something else to a call.
_RUN_TIME_ZONE = "time_zone = (lambda names: exec({!r}, names) or names['time_zone'])({{}})".format(
    "\n".join([*map(str, HELPER_IMPORTS), TIME_ZONE])
)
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
    """The top level of one module."""

    def __init__(self, vocabulary: Vocabulary, path: str) -> None:
        self.vocabulary = vocabulary
        resolver = vocabulary.resolver
        analysed = resolver.module(path)
        self.document, self.is_library = analysed.document, analysed.is_library
        self.tree = parse(self.document)
        self.module = (
            resolver.name_of(analysed) if self.is_library else module_name(resolver.snapshot, path)
        )

    @cached_property
    def bound(self) -> dict[str, ast.AST | Import]:
        """Each name's `def`, `class`, assigned value or absolute import."""
        return dict(self._bindings(self.tree))

    @cached_property
    def type_parameters(self) -> dict[str, ast.expr | None]:
        """The bound or first constraint of each `T` in `def first[T]` or `class Box[T: int]`."""
        nodes = (
            node for node in ast.walk(self.tree) if isinstance(node, FunctionNode | ast.ClassDef)
        )
        declared = (each for node in nodes for each in getattr(node, "type_params", ()))
        bounds = {each.name: getattr(each, "bound", None) for each in declared}
        return {name: getattr(bound, "elts", [bound])[0] for name, bound in bounds.items()}

    def import_of(self, name: str) -> Import | None:
        binding = self.bound.get(name)
        if binding is None or isinstance(binding, Import):
            return binding
        return None if is_test_file(self.document.path) else Import(self.module, name)

    def lookup(self, dotted: str) -> tuple[Namespace, ast.AST] | None:
        """Return what a name stands for, wherever in the project that is written."""
        holder, _, name = dotted.rpartition(".")
        inference, seen = self.vocabulary.inference, set[Found]()
        module = self._infer(holder) if holder else self._analysed
        while isinstance(module, Module) and not module.is_library:
            found = inference.namespaces.global_name(module, name)
            if not found or found in seen:
                break
            seen.add(found)
            if not (imported := found.bindings[-1].imported):
                return self.vocabulary.definition(found.module.path, name)
            module, name = (
                inference.resolver.find(imported.module, found.module),
                imported.name or "",
            )
        return None

    def mro(self, name: str) -> tuple[Class, ...]:
        """Return the class that a dotted name means here and its ancestors, libraries' too."""
        found = self._infer(name)
        return (
            self.vocabulary.inference.hierarchy.mro(found).classes
            if isinstance(found, Class)
            else ()
        )

    @property
    def _analysed(self) -> Module:
        return self.vocabulary.resolver.module(self.document.path)

    def _infer(self, dotted: str) -> Value:
        module, node = self._analysed, expression(dotted)
        values = self.vocabulary.inference.infer(module, module.top, node) if node else ()
        return next(filter(None, values), None)

    def _bindings(self, parent: ast.AST) -> Iterator[tuple[str, ast.AST | Import]]:
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, FunctionNode | ast.ClassDef):
                yield node.name, node
            elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                targets = node.targets if isinstance(node, ast.Assign) else [node.target]
                yield from ((t.id, node.value) for t in targets if isinstance(t, ast.Name))
            elif isinstance(node, ast.If | ast.Try | ast.With):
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
        self.inference = Inference(resolver, FRAMEWORKS, lambda *_: [])
        self.surroundings = Surroundings()
        self.imports: dict[str, Import] = {}
        self._namespaces: dict[str, Namespace | None] = {}

    def namespace(self, path: str) -> Namespace | None:
        if path not in self._namespaces:
            try:
                self._namespaces[path] = Namespace(self, path)
            except Refusal:
                self._namespaces[path] = None
        return self._namespaces[path]

    def definition(self, path: str, name: str) -> tuple[Namespace, ast.AST] | None:
        """Return a top-level `def`, `class` or assigned value, in its module's whole tree."""
        node = home.bound.get(name) if (home := self.namespace(path)) else None
        return (home, node) if home and isinstance(node, ast.AST) else None

    @property
    def fixtures(self) -> list[str]:
        return [name for name, each in self.imports.items() if each.module == FIXTURES]

    @property
    def statements(self) -> list[str]:
        """What the runner must run, to give each name its meaning."""
        return [
            _RUN_TIME_ZONE if each.module == HELPERS else str(each)
            for each in self.imports.values()
        ]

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
