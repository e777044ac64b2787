"""What would behave differently in another module, and so stops a move."""

from __future__ import annotations

import ast
import posixpath
import re
from typing import TYPE_CHECKING

from surehand.jobs.move.order import require_same_order
from surehand.refactor.cycles import Need
from surehand.refactor.fixtures import is_collected, require_same_fixtures
from surehand.refactor.locations import location_of
from surehand.refactor.registration import is_found_by_name
from surehand.refactor.source import walk
from surehand.semantic.references.conventions import is_conventional, is_listed
from surehand.semantic.references.introspection import Introspection
from surehand.semantic.references.name_flow import follow
from surehand.semantic.symbols import Doubt
from surehand.syntax.nodes import last_name
from surehand.workspace.layout import configures_app, is_test_file

if TYPE_CHECKING:
    from surehand.jobs.move.definitions import Move

# How code takes an annotation as it is, and would get a string if annotations were deferred.
_TAKES_HINTS = re.compile(
    r"\.__annotations__|\.annotation\b|\.type\b(?=.*\bfields\()|\bfields\(.*(?:\n.*){0,4}?\.type\b"
)
_TAKE_LABELS = ("getLogger", "get_logger")
# How a loader tells what a module defines from what it imports.
_TESTS_MODULE = re.compile(
    r"\.__module__ [=!]= [\w.]*name(?:__)?\b|name(?:__)? [=!]= \w+\.__module__"
)


def require_movable(move: Move) -> None:
    source, there = move.source, move.destination
    inside = set(walk(move.statements))
    if move.is_new and re.search(r"/migrations/[^_~/][^/]*$", move.to):
        reason = f"Django would take {move.to} for a migration."
        move.draft.doubt_at(source, move.statements[0], reason)
    require_same_fixtures(move.draft, source, move.statements, move.to)
    _require_tests_found(move)
    _require_unread_there(move)
    _require_same_stars(move)
    require_same_order(move)
    is_near = posixpath.dirname(source.path) == posixpath.dirname(move.to)
    _require_unread_module(move, is_near=is_near)
    for name in move.names:
        for node in source.globals[name]:
            if node not in inside:
                raise source.refusal(node, f"`{name}` is also bound here, which would stay behind.")
        is_ours = move.imports.meaning(there, name) <= {(location_of(source.path), name)}
        is_starred = (location_of(source.path), "*") in move.imports.meaning(there, "*")
        is_other = name not in there.globals and there.names(name, there.tree)
        if (not is_ours or (is_other and not is_starred)) and source.top(
            source.globals[name][0]
        ) not in move.twins:
            node = (there.globals.get(name) or there.names(name, there.tree))[0]
            raise there.refusal(node, f"{move.to} has a `{name}` of its own.")
    for statement in move.statements:
        if not source.stands_alone(statement):
            raise source.refusal(statement, "Put this statement on a line of its own first.")
    for node in ast.walk(source.tree) if "global " in source.document.text else ():
        for name in node.names if isinstance(node, ast.Global) else ():
            is_shared = name in move.names and Need(source, move.rest, name)
            if is_shared or (
                (node in inside) != (name in move.names) and (node in inside or name in move.names)
            ):
                raise source.refusal(
                    node,
                    f"This rebinds `{name}`, and the two modules would each have their own.",
                )
    for node in (each for each in inside if isinstance(each, ast.Name)):
        is_label = last_name(source.parent(node)) in _TAKE_LABELS and move.is_merge
        is_folder = is_near and re.search(
            r"dirname\((?:\S*\()?__file__|__file__\)(?:\.\w+\(\))?\.(?:parent|with_name)",
            source.document.line(node.lineno),
        )
        if (
            node.id in ("globals", "__spec__", "__doc__", "__path__", "__all__")
            or (node.id == "__name__" and not is_label)
            or (node.id == "__file__" and not is_folder)
            or (node.id == "__package__" and not is_near)
        ):
            move.draft.doubt_at(source, node, f"`{node.id}` would be that of {move.to}.")
    _require_no_eval(move)
    for statement in (s for s in move.statements if isinstance(s, ast.ClassDef) and not is_near):
        is_inside = move.to.startswith(f"{posixpath.dirname(source.path)}/")
        if not is_inside and _is_django_model(move, statement):
            move.draft.doubt_at(
                source, statement, "A Django model in another app has another table."
            )


def _require_tests_found(move: Move) -> None:
    source, reason = move.source, f"A test runner does not look for tests in {move.to}."
    for each in move.statements if is_collected(source.path) and not is_collected(move.to) else ():
        has_tests = re.search(r"(?m)^\s*(?:async )?def test", source.text(each))
        if has_tests and not Need(source, move.rest, getattr(each, "name", "")):
            move.draft.doubt_at(source, each, reason)


def _require_unread_there(move: Move) -> None:
    """A framework may read a name in the destination, and so act on one that arrives there."""
    source, there = move.source, move.destination
    for name in (each for each in move.names if not each.isupper() and each not in there.globals):
        is_config = isinstance(source.globals[name][0], ast.ClassDef)
        if is_config and configures_app(source.text(source.globals[name][0])):
            is_read = move.to.endswith("/apps.py") and configures_app(there.document.text)
        else:
            is_own = any(is_conventional(move.to, e) and e[:2] != "__" for e in there.globals)
            is_read = is_own and not is_config and is_conventional(move.to, name)
        if is_read and not move.to.endswith(("conftest.py", "conf.py")):
            reason = f"A framework reads {move.to} by its names, and would find `{name}` there."
            move.draft.doubt_at(source, source.globals[name][0], reason)


def _require_same_stars(move: Move) -> None:
    """After a merge, an `import *` from the old module also brings the destination's names."""
    texts, stem = move.draft.model.texts, posixpath.basename(location_of(move.source.path))
    names = {each for each in move.destination.globals if each.isidentifier() and each[0] != "_"}
    for path in texts.containing(f"{stem} import *") if move.is_merge else ():
        if path in texts.sources and path != move.to:
            user, meaning = move.draft.source(path), move.imports.meaning
            for name in names & user.globals.keys():
                if meaning(user, name) != meaning(move.destination, name):
                    reason = f"`import *` may replace this with the `{name}` of {move.to}."
                    move.draft.doubt_at(user, user.globals[name][0], reason)


def _require_no_eval(move: Move) -> None:
    source = move.source
    for node in filter(_reads_globals, walk(move.statements)):
        move.draft.doubt_at(source, node, f"This would see the names of {move.to}.")
    for node in walk(move.rest) if re.search(r"\b(?:eval|exec)\(", source.document.text) else ():
        if isinstance(node, ast.Call) and _reads_globals(node):
            move.draft.doubt_at(source, node, "This may look for a name that would be gone.")


def _reads_globals(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name("eval" | "exec"), [_], []) | ast.Attribute(attr="f_globals"):
            return True
    return False


def _is_django_model(move: Move, cls: ast.ClassDef) -> bool:
    """The base's name tells where Django is not installed."""
    source, ancestor = move.source, move.draft.model.inference.libraries.ancestor
    is_named = any(last_name(each).endswith("Model") for each in cls.bases)
    bases = (value for each in cls.bases for value in move.draft.type_of(source, each))
    is_derived = any(ancestor(each, "django.db.models.Model") for each in bases)
    return is_derived or (is_named and "django" in source.document.text)


def _require_unread_module(move: Move, *, is_near: bool) -> None:
    """A moved definition has a new `__module__`, by which a registry or a loader may go."""
    draft, path, texts = move.draft, move.source.path, move.draft.model.texts
    readers = [each for each in texts.sources_holding("__module__") if not is_test_file(each)]
    for name in move.names if readers else ():
        for site in Introspection(draft.model.resolve(f"{path}::{name}")).of("__module__"):
            if last_name(site.argument_of) not in _TAKE_LABELS and any(follow(draft.model, site)):
                doubt = Doubt.of_node(site, f"This reads the module of `{name}`, which changes.")
                draft.add_doubt(doubt)
        if is_listed(texts, path) or (not is_near and is_found_by_name(draft, path, name)):
            for reader in readers:
                for each in _TESTS_MODULE.finditer(texts.of(reader).content):
                    reason = f"This would pass over `{name}`, which {path} only imports."
                    draft.doubt(reader, *each.span(), reason)


def require_same_hints(move: Move, *, defers: bool) -> None:
    """`from __future__ import annotations` turns each annotation of its module into a string."""
    parts = (move.source, move.statements), (move.destination, move.destination.tree.body)
    if defers and any(not each.defers_annotations and has_hints(code) for each, code in parts):
        for path, text in move.draft.model.texts.sources.items():
            for match in _TAKES_HINTS.finditer(text.content):
                move.draft.doubt(path, *match.span(), "This may get a string in place of a type.")


def has_hints(code: list[ast.stmt]) -> bool:
    return any(getattr(n, "annotation", None) or getattr(n, "returns", None) for n in walk(code))
