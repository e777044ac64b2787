"""Import a whole module, so that code can say `module.name`."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from dataclasses import replace

from surehand.refactor.draft import Draft
from surehand.refactor.imports import Imports, import_of
from surehand.refactor.locations import location_of
from surehand.refactor.source import Source, name_bound_by, walk
from surehand.syntax.imports import Import
from surehand.workspace.layout import module_name


def module_import(
    draft: Draft,
    imports: Imports,
    path: str,
    there: Source,
    like: Import,
    arriving: Iterable[ast.AST] = (),
) -> Import:
    """Return an import of a file in the form of `like`, under a name that is free `there`.

    The name is free in the code that is `arriving` there too.
    """
    spelled = imports.locations.spell(location_of(path), there.path, like.module)
    if spelled.endswith("."):
        spelled = module_name(draft.snapshot, path)
    last = spelled.rpartition(".")[2]
    package = spelled[: -len(last)]
    package = package[:-1] if package.strip(".") else package
    new = Import(package, last) if package and (like.name or like.alias) else Import(spelled)

    def holders(nodes: Iterable[ast.AST]) -> list[ast.AST]:
        return [n for n in walk(nodes) if new.binds in (name_bound_by(n), getattr(n, "id", None))]

    taken = holders([there.tree])
    binders = [n for n in taken if name_bound_by(n)]
    is_same = binders and all(
        isinstance(n, ast.alias)
        and (import_of(there, n) == new or not (new.name or n.asname or import_of(there, n).name))
        for n in binders
    )
    is_free = (is_same or not taken) and not holders(arriving)
    return new if is_free else replace(new, alias=f"{last}_module")
