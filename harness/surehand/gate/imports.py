"""Imports that found their module or their name before a change, and no longer do.

The analyzer must allow that a missing module is just not installed. Here the project is known to
have had it.
"""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterable, Iterator, Sequence

from surehand.context import Context
from surehand.lint.members import module_lacks
from surehand.semantic.inference import Inference
from surehand.semantic.module import Module
from surehand.semantic.scopes import Binding
from surehand.semantic.spans import in_code
from surehand.workspace.document import is_python
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import Finding
from surehand.workspace.snapshot import Snapshot, Unreadable


class Imports:
    """The two sides of a change, for following imports on each."""

    def __init__(
        self, context: Context, before: Snapshot, after: Snapshot, changes: Sequence[FileChange]
    ) -> None:
        self.control = context.control
        self.old, self.new = map(context.analyzer.inference, (before, after))
        self.old_paths = {each.path: each.before.path for each in changes if not each.creates}

    def lost_in(self, path: str) -> Iterator[Finding]:
        if not (module := _module(self.new, path)):
            return
        old_path = self.old_paths.get(path, path)
        old_module = (old_path != path and _module(self.old, old_path)) or module
        for binding, source, name in _imports(module):
            found = self.new.resolver.find(source, module)
            if found and (not name or found.is_library or _has(self.new, found, name)):
                continue
            had = self.old.resolver.find(source, old_module)
            if had is None or had.is_library:
                continue
            if found is None:
                word = source.rpartition(".")[2]
                yield _finding(module, binding, word, f"There is no module `{source}` any more.")
            elif name and _has(self.old, had, name):
                is_bare_folder = not self.new.resolver.snapshot.exists(found.path)
                if is_bare_folder or module_lacks(self.new, found, name):
                    problem = f"Cannot import `{name}`: `{source}` no longer has it."
                    yield _finding(module, binding, name, problem)

    def new_unknown(self, paths: Iterable[str]) -> list[str]:
        """Return the top-level modules that these files newly import and that cannot be found."""
        unknown = {
            top
            for module in filter(None, (_module(self.new, path) for path in paths))
            for top in _top_levels(module)
            if not (self.new.resolver.find(top, module) or self.old.resolver.find(top, module))
        }
        old = (_module(self.old, path) for path in self.old_paths.values() if unknown)
        return sorted(unknown.difference(*map(_top_levels, filter(None, old))))


def _module(inference: Inference, path: str) -> Module | None:
    try:
        return inference.resolver.module(path) if is_python(path) else None
    except Unreadable:
        return None


def _top_levels(module: Module) -> set[str]:
    tops = {source.partition(".")[0] for _, source, _ in _imports(module)}
    return tops - {"", *sys.stdlib_module_names}


def _imports(module: Module) -> Iterator[tuple[Binding, str, str | None]]:
    """Each import that is not allowed to fail, with its module and the name that it takes."""
    for block in module.blocks_holding("import"):
        for each in block.imports:
            if each.imported and "ImportError" not in each.guards:
                assert isinstance(each.node, ast.alias)
                name = each.imported.name
                yield each, each.imported.module if name else each.node.name, name


def _has(inference: Inference, module: Module, name: str) -> bool:
    found = inference.namespaces.global_name(module, name)
    return name == "*" or bool(found or inference.resolver.submodule(module, name))


def _finding(module: Module, binding: Binding, word: str, message: str) -> Finding:
    block = binding.scope.block
    start, end = span = block.span(binding.node)
    if binding.imported and binding.imported.name not in (None, word):
        start, end = max(block.text.rfind("from ", 0, start), 0), start
    start, end = next(iter(in_code(block, word, start, end) if word else ()), span)
    above = module.starts[block][0]
    return module.document.finding(above + start, above + end, "undefined-import", message)
