"""A new import runs its module, and all that this imports. Any of them may fail, or do harm."""

from __future__ import annotations

import ast
import posixpath
import sys
from collections.abc import Iterator, Sequence
from functools import cached_property

from surehand.gate.cycles import Importer
from surehand.gate.import_steps import top_level_imports
from surehand.refactor.draft import Draft
from surehand.refactor.dynamic_imports import is_loaded_by_path, loading_call
from surehand.refactor.loading import Graph, first_effect, require_still_loaded, set_ups
from surehand.refactor.locations import location_of
from surehand.refactor.source import Source
from surehand.syntax.imports import imports_in
from surehand.workspace.document import Document


def require_same_modules_run(draft: Draft, graph: Graph, merged_into: str = "") -> None:
    """Doubt a module with effects that would no longer run, or that would now.

    To merge a module into another is to ask that the other runs its imports.
    """
    require_still_loaded(draft, graph)
    packages = _Packages(draft)
    edited = [each for each in draft.edited if each.endswith(".py") and draft.snapshot.exists(each)]
    for path in edited:
        needed = _needed(draft.document(path)) - _needed(draft.snapshot.read(path))
        for name in (each for each in sorted(needed) if packages.is_missing(each, path)):
            draft.doubt(path, 0, 0, f"{path} would need `{name}`, which is not installed.")
    importers = _newly_loaded(draft, graph, [each for each in edited if each != merged_into])
    for source in map(Source, draft.snapshot.readable(sorted(importers))):
        loaded, opening = source.path, f"{importers[source.path]} would now import this module"
        is_entry = not loaded.endswith("__init__.py") and graph.is_entry(loaded)
        if failing := next(packages.failing(source.tree.body, loaded), None):
            draft.doubt_at(source, failing, f"{opening}, and a package that is not installed.")
        elif is_entry and (effect := first_effect(draft, source)):
            reason = f"Nothing imports {loaded} now. It would be imported, and this would run."
            draft.doubt_at(source, effect, reason)
        elif set_up := next(set_ups(source, source.tree.body), None):
            draft.doubt_at(source, set_up, f"{opening}, and so run this.")
        elif (call := loading_call(draft, source)) and is_loaded_by_path(draft, importers[loaded]):
            draft.doubt_at(source, call, f"{opening}, and this may load that one in turn.")


def _newly_loaded(draft: Draft, graph: Graph, edited: list[str]) -> dict[str, str]:
    """Return each module that an edited one would load and did not before, with that one."""
    importing = [path for path in reversed(edited) if graph.after(path) - graph.before(path)]
    if not importing:
        return {}
    snapshots = draft.snapshot, draft.snapshot.with_changes(draft.changes())
    old, new = (Importer(draft.context.analyzer.inference(each)) for each in snapshots)
    return {
        loaded: path
        for path in importing
        for loaded in _loaded(new, path, graph.after(path)) - _loaded(old, path, graph.before(path))
    }


def _needed(document: Document) -> set[str]:
    return {each.source.partition(".")[0] for each in top_level_imports(document.text)}


def _loaded(importer: Importer, path: str, imported: set[str]) -> set[str]:
    """What its functions import counts too, since the edit may have added that."""
    return {each for start in (path, *imported) for each in (start, *importer.loaded_with(start))}


class _Packages:
    def __init__(self, draft: Draft) -> None:
        self._draft, self._model = draft, draft.model

    def is_missing(self, name: str, importer: str) -> bool:
        # With no package installed at all, the environment is not the project's, and shows nothing.
        resolver = self._model.resolver
        is_unknown = name not in self._known and self._model.third_party_packages
        return bool(is_unknown) and not resolver.find(name, resolver.module(importer))

    def failing(self, statements: Sequence[ast.stmt], path: str) -> Iterator[ast.stmt]:
        """Yield the statements that would raise because a package is missing."""
        for each in statements:
            if isinstance(each, ast.Import | ast.ImportFrom):
                names = (found.module.partition(".")[0] for found in imports_in(each))
                yield from [each] * any(self.is_missing(name, path) for name in names)
            elif isinstance(each, ast.Try) and any(self.failing(each.body, path)):
                for handler in each.handlers:
                    yield from self.failing(handler.body, path)
                    yield from (one for one in handler.body if isinstance(one, ast.Raise))

    @cached_property
    def _known(self) -> set[str]:
        model, paths = self._model, (*self._model.texts.sources, *self._draft.edited)
        modules = (posixpath.basename(location_of(each)) for each in paths)
        return {"", *sys.stdlib_module_names, *model.own_packages, *modules}
