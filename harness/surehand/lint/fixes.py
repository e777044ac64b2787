"""The ways to fix one suspect, best first."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from surehand.lint.analyzer import Analyzer
from surehand.lint.members import module_lacks
from surehand.lint.suspects import Suspect
from surehand.semantic.inference import Inference
from surehand.semantic.module import Module
from surehand.semantic.resolver import standard_words
from surehand.semantic.scopes import Binding
from surehand.semantic.spans import binding_span, in_code, name_span
from surehand.syntax.imports import Import, add_import
from surehand.syntax.parsing import parse_text
from surehand.workspace.document import is_importable
from surehand.workspace.edits import Edit
from surehand.workspace.layout import is_test_file, module_name
from surehand.workspace.outcome import Finding
from surehand.workspace.snapshot import Snapshot, Unreadable

# Where an everyday name comes from. The first module that has a name wins.
_EVERYDAY_MODULES = (
    "pathlib", "dataclasses", "collections", "collections.abc", "typing", "functools", "itertools",
    "datetime", "decimal", "fractions", "enum", "abc", "contextlib", "copy", "textwrap", "io",
    "math", "statistics", "tempfile", "uuid", "urllib.parse", "unittest.mock", "http", "pprint",
    "operator", "threading", "concurrent.futures", "argparse", "time", "random", "heapq",
)  # fmt: skip
_MOST_FILES = 12


@dataclass(frozen=True)
class Fix:
    label: str  # the new name, or the import
    title: str
    edits: tuple[Edit, ...]
    preferred: bool = False


def fixes(analyzer: Analyzer, snapshot: Snapshot, finding: Finding, suspect: Suspect) -> list[Fix]:
    """At most one is preferred, and only if no other has as good a claim."""
    inference = analyzer.inference(snapshot)
    module = inference.resolver.module(finding.path)
    start = module.document.offset(finding.line, finding.column)
    here = [(start, start + suspect.span[1] - suspect.span[0])]
    if suspect.code == "undefined-import" or suspect.use:
        here += _same_name(module, suspect, start)

    def change(name: str, preferred: bool) -> Fix:
        edits = tuple(Edit(*span, name) for span in here)
        return Fix(name, f"Change to `{name}`", edits, preferred)

    if suspect.receiver:
        near = [change(name, False) for name in suspect.suggestions.names]
        return [change(f"{suspect.receiver}.{suspect.word}", True), *near]
    imports, is_sure = (
        _imports(analyzer, inference, module, suspect) if suspect.use else ([], False)
    )
    is_clear = suspect.suggestions.is_clear and not imports
    near = [change(name, is_clear and not i) for i, name in enumerate(suspect.suggestions.names)]
    has_rival = suspect.suggestions.is_close and len(suspect.word) > 3 and not is_sure
    added = [
        Fix(str(each), f"Add `{each}`", edits, len(imports) == 1 and not has_rival)
        for each in imports
        if (edits := _import_edits(module, each))
    ]
    return near + added if has_rival else added + near


def _same_name(module: Module, suspect: Suspect, start: int) -> list[tuple[int, int]]:
    """Other places that must change too: uses of a misspelt import, and a `global` line."""
    word, spans = suspect.word, []
    if suspect.use:
        block, declaration = suspect.use.scope.block, suspect.use.scope.declared.get(word)
        found = in_code(block, word, *block.span(declaration)) if declaration else []
        return [(module.starts[block][0] + a, module.starts[block][0] + b) for a, b in found]
    for block in module.blocks_holding(word):
        for binding in block.imports:
            if binding.name == word and module.starts[block][0] + binding_span(binding)[0] == start:
                home = module.whole(binding.scope)
                spans += [
                    (module.starts[each][0] + span[0], module.starts[each][0] + span[1])
                    for each in module.blocks_holding(word)
                    for use in each.names
                    if getattr(use.node, "id", "") == word
                    and module.home_of(word, use.scope) is home
                    for span in [name_span(each, use.node, word)]
                ]
    return spans


def _import_edits(module: Module, wanted: Import) -> tuple[Edit, ...]:
    """Only the blocks at the top are parsed, so that a half-typed function is no obstacle."""
    end = 0
    for block in module.blocks:
        if block.fault:
            break
        end += len(block.text)
        if not all(isinstance(n, ast.Import | ast.ImportFrom | ast.Expr) for n in block.nodes):
            break
    return tuple(add_import(module.document, parse_text(module.document.code[:end]), wanted))


def _imports(
    analyzer: Analyzer, inference: Inference, module: Module, suspect: Suspect
) -> tuple[list[Import], bool]:
    """Imports that would define the name, and whether its use here confirms the one."""
    word, resolver = suspect.word, inference.resolver
    habits: Counter[Import] = Counter()
    defined = []
    for path in analyzer.indexed(resolver.snapshot).files(resolver.snapshot, "global", word)[
        :_MOST_FILES
    ]:
        try:
            other = resolver.module(path)
        except Unreadable:
            continue
        if other is not module and (is_test_file(module.path) or not is_test_file(path)):
            for binding in other.globals.get(word, [])[:1]:
                if not binding.imported:
                    if is_importable(path):
                        defined.append(Import(module_name(resolver.snapshot, path), word))
                elif habit := _as_written(inference, other, binding):
                    habits[habit] += 1
    attribute = _attribute_read(suspect)
    whole = resolver.find(word, module)
    is_module = whole and whole is not module and attribute
    if whole and is_module and not module_lacks(inference, whole, attribute) and not habits:
        if whole.document.text or not defined:
            return [Import(word)], True
    found = [each for each, _ in habits.most_common()] or defined
    return found or list(_everyday(inference, word))[:1], bool(habits and attribute)


def _as_written(inference: Inference, importer: Module, binding: Binding) -> Import | None:
    alias, imported = binding.node, binding.imported
    assert isinstance(alias, ast.alias) and imported
    if not imported.name:
        return Import(alias.name, None, alias.asname)
    source = inference.resolver.find(imported.module, importer)
    if imported.module.startswith("."):
        if source is None:
            return None
        return Import(
            module_name(inference.resolver.snapshot, source.path), alias.name, alias.asname
        )
    return Import(imported.module, alias.name, alias.asname)


def _attribute_read(suspect: Suspect) -> str:
    """The `b` of `a.b`, where the suspect is `a`."""
    assert suspect.use
    nodes = (use.node for use in suspect.use.scope.block.attributes)
    return next(
        (n.attr for n in nodes if isinstance(n, ast.Attribute) and n.value is suspect.use.node), ""
    )


def _everyday(inference: Inference, word: str) -> Iterator[Import]:
    for name in _EVERYDAY_MODULES:
        if name != "collections.abc" and word not in standard_words(name):
            continue
        source = inference.resolver.standard(name)
        found = source and inference.namespaces.global_name(source, word)
        if source and found and not word.startswith("_"):
            is_own = found.module is not source or not found.bindings[0].imported
            if word in source.exports if source.exports is not None else is_own:
                yield Import(name, word)
                return
