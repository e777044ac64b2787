"""What code relies on in its module without naming it, and so may lack in another module."""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Iterable

from surehand.refactor.draft import Draft
from surehand.refactor.effects import Effects
from surehand.refactor.flow import Flow, Step
from surehand.refactor.locations import location_of
from surehand.refactor.source import Source, walk
from surehand.semantic.references.read_strings import follow
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.stars import meetings, star_doubts
from surehand.syntax.imports import Import
from surehand.syntax.nodes import dotted, last_name
from surehand.workspace.layout import module_name

_PATCHES = re.compile(r"(?i)patch|setattr|mock")
_SETS = r"setattr\((?:{0}),\s*\w|(?:vars\((?:{0})\)|\b(?:{0})\.__dict__)\.update\("
_GIVES_UP = ("exit", "quit", "skip", "fail", "abort")
_ALWAYS_BINDS = (ast.Import, ast.ImportFrom, ast.Assign, ast.FunctionDef, ast.ClassDef)


def require_bound(draft: Draft, source: Source, name: str) -> None:
    """Code may use a name only where it exists, but an import of it would run everywhere."""
    binders = source.globals.get(name, [])
    if binders and not _is_always_bound(draft, source, name):
        reason = f"`{name}` does not always exist here, so an import of it may fail."
        draft.doubt_at(source, binders[0], reason)


def _is_always_bound(draft: Draft, source: Source, name: str) -> bool:
    binders = source.globals[name]
    if any(isinstance(n, ast.ExceptHandler) or _is_deleted(n) for n in binders):
        return False
    if any(isinstance(source.top(each), _ALWAYS_BINDS) for each in binders):
        return True

    def stops(step: Step) -> bool:
        is_call = isinstance(step.statement, ast.Expr)
        ends = is_call and last_name(vars(step.statement)["value"]) in _GIVES_UP
        return ends or name in step.writes

    flow = Flow(source, source.tree, Effects(draft, source).swallows)
    return flow.exit not in flow.reach([flow.entry], stops)


def _is_deleted(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Del)


def require_final(draft: Draft, source: Source, selection: Selection) -> None:
    """Doubt a global that `import *` or `globals()` may replace, or that replaces another."""
    word, module = selection.word, draft.model.resolver.module(source.path)
    for doubt in star_doubts(selection):
        draft.add_doubt(doubt)
    met = {symbol for symbols in meetings(selection.index) for symbol in symbols}
    for each in selection.occurrences:
        if each.defines and each.path != source.path and not met.isdisjoint(each.symbols):
            reason = f"Through `import *`, this and the `{word}` of {source.path} are one name."
            draft.doubt(each.path, each.start, each.end, reason)
    if module.writes_globals and not (selection.functions or selection.classes):
        for node in source.names("globals", source.tree):
            draft.doubt_at(source, node, f"This may replace `{word}`.")


def require_same_star(draft: Draft, source: Source, use: ast.Name, there: Source) -> None:
    """An `import *` may give a name another meaning in the file to which its use goes."""
    if "*" not in there.globals or use.id in there.globals:
        return
    inference, module = draft.model.inference, draft.model.resolver.module
    theirs = inference.namespaces.starred(module(there.path), use.id)
    if theirs and inference.namespaces.global_name(module(source.path), use.id) != theirs:
        ours = draft.type_of(source, use)
        if None in ours or ours != inference.value_of(theirs):
            reason = f"`{use.id}` would be what an `import *` gives {there.path}."
            draft.doubt_at(source, use, reason)


def is_rebound(draft: Draft, source: Source, name: str) -> bool:
    """Tell whether a function, a test or another module replaces a global after its import."""
    key = "is rebound", source.path, name
    return draft.model.inference.once(key, lambda: _find_rebinding(draft, source, name))


def is_variable(source: Source, name: str) -> bool:
    """Tell whether a global is assigned, and not only defined or imported."""
    return any(isinstance(each, ast.Name) for each in source.globals.get(name, ()))


def declares_global(text: str, name: str) -> bool:
    return re.search(rf"\bglobal [\w, ]*\b{name}\b", text) is not None


def _find_rebinding(draft: Draft, source: Source, name: str) -> bool:
    if declares_global(source.document.text, name):
        return True
    model, module = draft.model, draft.model.resolver.module(source.path)
    is_assigned = is_variable(source, name)
    if is_assigned and module.writes_globals:
        return True
    stem = posixpath.basename(location_of(source.path))
    path = rf"(?:[\"']{re.escape(module_name(draft.snapshot, source.path))}|\}}|\+ [\"'])"
    for text in (model.texts.of(each).content for each in model.texts.sources_holding(stem)):
        owner = "|".join([re.escape(stem), *re.findall(rf"\b{re.escape(stem)} as (\w+)", text)])
        is_set = is_assigned and re.search(_SETS.format(owner), text)
        if is_set or (name in text and re.search(rf"\b(?:{owner})\w*,\s*[\"']{name}[\"']", text)):
            return True
        if name in text and re.search(rf"{path}\.{name}[\"']", text) and _PATCHES.search(text):
            return True
    # The text is asked first, since a common name's uses take long to parse.
    holders = [model.texts.of(each).content for each in model.texts.containing(f".{name}")]
    for text in filter(_PATCHES.search, holders):  # as `"views.settings.LIMIT"` is, by a detour
        owners = re.findall(rf"[\"']((?:\w+\.)+){name}[\"']", text)
        if any(module in follow(model.inference, module, each) for each in owners):
            return True
    return any(re.search(rf"\.{name}\b[^\n(]*=", text) for text in holders) and any(
        isinstance(use.node, ast.Attribute)
        and isinstance(use.node.ctx, ast.Store)
        and (last_name(use.node.value) == stem or module in model.type_of(use.at(use.node.value)))
        for use in model.uses(name)
    )


def submodule_used(
    draft: Draft, source: Source, loader: Import, code: Iterable[ast.AST]
) -> Import | None:
    """Return an import of the submodule that the code reaches only because `loader` has run.

    After `from xml.dom import minidom`, a plain `import xml` is enough for `xml.dom.minidom`.
    """
    parts = [*loader.module.split("."), *filter(None, [loader.name])]
    if not parts[0] or loader.binds == parts[0] or parts[0] == "os":  # `os` loads `os.path`
        return None
    packages = source.globals.get(parts[0], ())
    plain = [each.name for each in packages if isinstance(each, ast.alias) and not each.asname]
    written = {dotted(each) for each in walk(code)} if plain else set()
    resolver = draft.model.resolver
    for name in (".".join(parts[:count]) for count in range(len(parts), 1, -1)):
        if name in written and resolver.find(name, resolver.module(source.path)):
            is_imported = any(f"{each}.".startswith(f"{name}.") for each in plain)
            return None if is_imported else Import(name)
    return None
