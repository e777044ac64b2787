"""Imports that found their module or their name before a change, and no longer do.

The analyzer must allow that a missing module is just not installed. Here the project is known to
have had it.
"""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator

from surehand.lint.members import module_lacks
from surehand.semantic.inference import Inference
from surehand.semantic.module import Module
from surehand.semantic.scopes import Binding
from surehand.semantic.spans import in_code
from surehand.workspace.outcome import Finding


def lost_imports(
    before: Inference, after: Inference, old: Module, new: Module
) -> Iterator[Finding]:
    """`old` and `new` are the importer before and after. For a new file they are the same."""
    for binding, source, name in _imports(new):
        found = after.resolver.find(source, new)
        if found and (not name or name == "*" or found.is_library or _has(after, found, name)):
            continue
        had = before.resolver.find(source, old)
        if had is None or had.is_library:
            continue
        if found is None:
            word = source.rpartition(".")[2]
            yield _finding(new, binding, word, f"There is no module `{source}` any more.")
        elif name and _has(before, had, name):
            is_bare_folder = not after.resolver.snapshot.exists(found.path)
            if is_bare_folder or module_lacks(after, found, name):
                problem = f"Cannot import `{name}`: `{source}` no longer has it."
                yield _finding(new, binding, name, problem)


def unknown_modules(inference: Inference, module: Module) -> set[str]:
    """Return the top-level modules that it imports and that are nowhere to be found."""
    tops = {source.partition(".")[0] for _, source, _ in _imports(module)}
    tops -= {"", *sys.stdlib_module_names}
    return {top for top in tops if not inference.resolver.find(top, module)}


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
    return bool(found or inference.resolver.submodule(module, name))


def _finding(module: Module, binding: Binding, word: str, message: str) -> Finding:
    block = binding.scope.block
    start, end = span = block.span(binding.node)
    if binding.imported and binding.imported.name not in (None, word):
        start, end = max(block.text.rfind("from ", 0, start), 0), start
    start, end = next(iter(in_code(block, word, start, end) if word else ()), span)
    above = module.starts[block][0]
    return module.document.finding(above + start, above + end, "undefined-import", message)
