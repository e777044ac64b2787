"""Globals that change as the program runs, which moved code must go on seeing as it did."""

from __future__ import annotations

import ast
import posixpath
import re
from typing import TYPE_CHECKING

from surehand.jobs.move.users import Users
from surehand.refactor.availability import declares_global, is_rebound, is_variable
from surehand.refactor.cycles import Need
from surehand.refactor.imports import import_of
from surehand.refactor.loading import changes_in_place
from surehand.refactor.locations import location_of
from surehand.refactor.source import walk
from surehand.semantic.namespaces import BUILTINS
from surehand.syntax.nodes import is_main_guard
from surehand.workspace.layout import is_package

if TYPE_CHECKING:
    from surehand.jobs.move.definitions import Move


def require_importable(move: Move, need: Need) -> None:
    """A script that is imported by the module it calls runs twice, with two of each global."""
    source, folder = move.source, posixpath.dirname(move.source.path)
    is_in_package = is_package(move.draft.snapshot, folder or "/")
    is_script = source.path.endswith("__main__.py") or not is_in_package
    if is_script:
        is_state = any(
            isinstance(n, ast.ClassDef)
            or not isinstance(getattr(source.parent(n), "value", ast.Constant(0)), ast.Constant)
            for n in source.globals.get(need.name, ())
        )
    else:  # It may be run with `-m`, but most such modules only show a demo.
        is_state = any(changes_in_place(source, n) for n in source.names(need.name, source.tree))
        is_state &= not re.fullmatch(r"_*log(?:ger)?", need.name, re.I)
    is_state |= any(is_main_guard(source.top(n)) for n in source.globals.get(need.name, ()))
    for statement in move.rest:
        runs = isinstance(statement, ast.For | ast.While | ast.With) or (
            isinstance(getattr(statement, "value", None), ast.Call)
            and isinstance(statement, ast.Expr)
        )
        is_guard = is_main_guard(statement)
        stem = posixpath.basename(location_of(source.path))
        is_imported = any(stem in text.imports for text in move.draft.model.texts.sources.values())
        if (runs and is_script and not is_imported) or (is_guard and is_state):
            move.draft.doubt_at(
                source,
                statement,
                f"{move.to} would import this script for `{need.name}`, and so run it again.",
            )
            return


def require_same_state(move: Move, needs: dict[str, Need], users: Users) -> None:
    """On import, the moved code and the code that stays no longer run in turn."""
    source = move.source
    for name, need in needs.items() if users.importers or users.is_named_in_settings else ():
        for use in (each for each in need.eager if changes_in_place(source, each)):
            reason = f"This changes `{name}`, and those who import it may no longer see that."
            move.draft.doubt_at(source, use, reason)
    late = (n for n in walk(move.statements) if isinstance(n, ast.Name) and source.is_deferred(n))
    for name in {each.id for each in late if each.id in source.globals} - {*move.names}:
        # Its module may have to be imported at the use, and a lambda has no room for that.
        stuck = list(filter(source.is_deferred, Need(source, move.statements, name).eager))
        for use in stuck if stuck and is_rebound(move.draft, source, name) else ():
            move.draft.doubt_at(source, use, f"`{name}` is rebound, and this would not see that.")
    builtin = {
        n.id: n for n in walk(move.statements) if isinstance(n, ast.Name) and n.id in BUILTINS
    }
    for name in (e for e in builtin.keys() - source.globals if is_rebound(move.draft, source, e)):
        reason = f"A patch of `{users.old_name}.{name}` would no longer reach this."
        move.draft.doubt_at(source, builtin[name], reason)
    for use in (n for n in walk(move.statements) if isinstance(n, ast.Name)):
        is_read = use.id not in move.names and not source.is_deferred(use)
        if is_read and not changes_in_place(source, use) and use.id in source.globals:
            for later in (*source.globals[use.id], *source.names(use.id, source.tree)):
                top = source.top(later)
                is_changed = later in source.globals[use.id] or changes_in_place(source, later)
                runs_on_import = top is later or not hasattr(top, "name")
                is_plain = runs_on_import and not source.is_annotation(use)
                if is_changed and is_plain and top.lineno > use.lineno and top in move.rest:
                    reason = f"The moved code would read `{use.id}` after this, not before."
                    move.draft.doubt_at(source, later, reason)


def require_same_copies(move: Move) -> None:
    """`from a import n` copies the value that `n` has then. A move must not make that differ."""
    draft, source, there = move.draft, move.source, move.destination
    for name in move.names:
        uses = there.names(name, there.tree) if name in there.globals else []
        if uses and is_variable(source, name) and is_rebound(draft, source, name):
            draft.doubt_at(there, uses[0], f"This copy of `{name}` would now see it being rebound.")
    for name, (first, *_) in source.globals.items():
        if isinstance(first, ast.alias) and (uses := Need(source, move.statements, name).uses):
            if _is_copy(move, first):
                reason = f"`{name}` is a copy of a global that is rebound, and may differ there."
                draft.doubt_at(source, uses[0], reason)


def _is_copy(move: Move, alias: ast.alias) -> bool:
    """A test's patch counts only if the code comes to live in the module that is patched."""
    wanted = move.imports.carried(import_of(move.source, alias), move.source.path, move.to)
    if not wanted.name or not (path := move.file_of(wanted)):
        return False
    if path != move.to and not declares_global(move.draft.document(path).text, alias.name):
        return False
    home = move.draft.source(path)
    return is_variable(home, alias.name) and is_rebound(move.draft, home, alias.name)
