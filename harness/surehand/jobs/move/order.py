"""What runs in turn on import, and may run in another order after a move."""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import product
from typing import TYPE_CHECKING

from surehand.refactor.imports import ImportNode
from surehand.refactor.loading import Graph, set_ups
from surehand.refactor.locations import location_of
from surehand.refactor.registration import is_registered
from surehand.refactor.source import walk
from surehand.semantic.values import Function
from surehand.syntax.nodes import dotted, last_name, string_value, strings_in
from surehand.syntax.unparsing import unparse
from surehand.syntax.words import WORD
from surehand.workspace.layout import is_test_file

if TYPE_CHECKING:
    from surehand.jobs.move.definitions import Move

_PREPARES = re.compile(r"environ|dotenv|sys\.path|setup\(|configure\(|monkey|patch_all")
_HOOK = re.compile(
    r"^(?:before|after|teardown)_|_processor$"
    r"|^(?:middleware|receiver|connect|listens_for|on_event)$"
)


def require_same_order(move: Move) -> None:
    """Doubt what runs in turn with the moved code, in its old module."""
    _require_same_routing(move)
    _require_same_turns(move)
    _require_set_up_before_code(move)
    _require_set_up_before_imports(move)
    _require_no_reload(move)


def _require_set_up_before_code(move: Move) -> None:
    """A call such as `load_dotenv()` may prepare for the code that runs below it on import."""
    source, eager = move.source, _run_on_import(move)
    for each in (*set_ups(source, move.rest), *_named_by_moved(move)):
        if any(node.lineno > each.lineno for node in eager):
            move.draft.doubt_at(source, each, "The moved code would run before this, not after.")


def _named_by_moved(move: Move) -> Iterator[ast.stmt]:
    """Yield each `register_converter(Year, "year")` whose name a string of the moved code has."""
    spelt = {w for s in move.statements for e in strings_in(s) for w in WORD.findall(str(e.value))}
    for each in move.rest:
        match each:
            case ast.Expr(ast.Call(ast.Name(name), given)) if name.startswith("register"):
                yield from [each] * (not spelt.isdisjoint(map(string_value, given)))


def _require_set_up_before_imports(move: Move) -> None:
    source = move.source
    used = {each.id for each in walk(move.statements) if isinstance(each, ast.Name)}
    aliases = [n for name in used for n in source.globals.get(name, ()) if isinstance(n, ast.alias)]
    for each in set_ups(source, source.tree.body):
        if _PREPARES.search(source.text(each)) and any(n.lineno > each.lineno for n in aliases):
            move.draft.doubt_at(source, each, "The moved code's imports would run before this.")


def _require_no_reload(move: Move) -> None:
    texts, stem = move.draft.model.texts, posixpath.basename(location_of(move.source.path))
    for path in texts.sources_holding("reload") if _run_on_import(move) else ():
        for match in re.finditer(rf"reload\((?:\w+\.)*{stem}\)", texts.of(path).content):
            move.draft.doubt(path, *match.span(), "This would no longer run the moved code again.")


def _run_on_import(move: Move) -> list[ast.Call | ast.Subscript]:
    source = move.source
    calls = (n for n in walk(move.statements) if isinstance(n, ast.Call | ast.Subscript))
    return [n for n in calls if not source.is_deferred(n) and not source.is_annotation(n)]


def require_still_run(move: Move, graph: Graph, importers: Iterable[str]) -> None:
    """Those who took only a moved name from the old module no longer run the rest of it."""
    draft, source = move.draft, move.source
    lose = (p for p in sorted(importers) if source.path in graph.before(p) - graph.after(p))
    user = next((each for each in lose if not is_test_file(each)), None)
    if not user or source.path in graph.after(move.to):
        return
    preparing = [each for each in set_ups(source, move.rest) if _PREPARES.search(source.text(each))]
    for each in (*preparing, *(s for s in move.rest if _adds_to_moved(move, s))):
        draft.doubt_at(source, each, f"{user} would no longer import this module, and so run this.")


def _adds_to_moved(move: Move, statement: ast.stmt) -> bool:
    """Tell whether it registers a moved name, or with one, as a model does with its `Base`."""
    source = move.source
    match statement:
        case ast.Expr(ast.Call(args=parts)):
            pass
        case ast.ClassDef(bases=parts) if "django" not in source.document.text:  # it loads models
            is_made = any(
                isinstance(n, ast.Name) for name in move.names for n in source.globals[name]
            )
            parts = parts if is_made or is_registered(move.draft, source, statement) else []
        case _:
            return False
    return any(dotted(each).partition(".")[0] in move.names for each in parts)


def require_no_set_up_there(move: Move, file: str) -> None:
    """A new import joins the destination's last ones, and so may come before its set-up."""
    there = move.destination
    last = max((s.lineno for s in there.tree.body if isinstance(s, ImportNode)), default=0)
    for each in set_ups(there, [s for s in there.tree.body if s.lineno > last]):
        if _PREPARES.search(there.text(each)):
            move.draft.doubt_at(there, each, f"{file} would be imported before this has run.")


def _require_same_routing(move: Move) -> None:
    """Of `/users/me` and `/users/{id}`, the one that is registered first gets the request."""
    for (ours, node), (theirs, _) in product(_routes(move.statements), _routes(move.rest)):
        for pattern, path in ((ours, theirs), (theirs, ours)):
            if "{" in pattern and fnmatchcase(path, re.sub(r"\{.*?\}", "*", pattern)):
                if pattern.count("/") == path.count("/") or ":path}" in pattern:
                    reason = "This route overlaps with one that stays, and their order may change."
                    move.draft.doubt_at(move.source, node, reason)


def _require_same_turns(move: Move) -> None:
    """Hooks such as `@app.before_request` run in the order in which they were registered."""
    source = move.source
    staying = {ast.dump(d) for each in move.rest for d in getattr(each, "decorator_list", ())}
    for each in (node for s in move.statements for node in getattr(s, "decorator_list", ())):
        if ast.dump(each) in staying:
            makers = move.draft.type_of(source, getattr(each, "func", each))
            own = (m.node for m in makers if isinstance(m, Function) and not m.module.is_library)
            if _HOOK.search(last_name(each)) or any(".append(" in unparse(n) for n in own):
                reason = "What this registers runs in order, and the order may change."
                move.draft.doubt_at(source, each, reason)


def _routes(statements: list[ast.stmt]) -> Iterator[tuple[str, ast.expr]]:
    """Yield each decorator that takes a path, as in `app.get /users`."""
    for each in (node for s in statements for node in getattr(s, "decorator_list", ())):
        match each:
            case ast.Call(callee, [ast.Constant(str(path)), *_]) if path.startswith("/"):
                yield f"{dotted(callee)} {path}", each
