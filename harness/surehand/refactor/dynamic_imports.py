"""Imports whose module's name is put together while the program runs."""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Iterator

from surehand.refactor.draft import Draft
from surehand.refactor.locations import location_of
from surehand.refactor.mentions import mentions
from surehand.refactor.source import Source, walk
from surehand.semantic.loaders import LOADER
from surehand.semantic.references.conventions import loads_by_name
from surehand.syntax.nodes import last_name
from surehand.workspace.edits import Edit
from surehand.workspace.layout import is_test_file, module_name

_QUOTED_PATH = re.compile(r"""['"](\w+(?:\.\w+)+)[.:]\w+['"]""")
_IS_RELATIVE = re.compile(r"import|include\(|scan\(|__name__|__package__")
_OWN_PLACE = ("__name__", "__package__", "__module__", "__spec__", "__path__", "__file__")


def loading_call(draft: Draft, source: Source) -> ast.Call | None:
    """Return a call by which a module loads another by its path, while it is itself imported."""
    texts = draft.model.texts
    defined = (re.findall(r"\bdef (\w+)", texts.of(each).content) for each in loads_by_name(texts))
    loaders = {"import_module", "import_string"}.union(*defined)
    calls = (each for each in ast.walk(source.tree) if isinstance(each, ast.Call) and each.args)
    return next((e for e in calls if last_name(e) in loaders and not source.is_deferred(e)), None)


def is_loaded_by_path(draft: Draft, path: str) -> bool:
    """Tell whether a string of the program leads into the module, or into one that imports it."""
    texts = (text.content for p, text in draft.model.texts.sources.items() if not is_test_file(p))
    named = {module for text in texts for module in _QUOTED_PATH.findall(text)}
    return any(module_name(draft.snapshot, e) in named for e in draft.model.imports.importers(path))


def _loads_neighbours(source: Source) -> bool:
    """Tell whether an import by name can start from the file's own package."""
    for call in ast.walk(source.tree):
        if isinstance(call, ast.Call) and last_name(call) in ("import_module", "__import__"):
            nodes = list(ast.walk(source.function_of(call) or source.tree))
            bound = [b for n in nodes for b in source.globals.get(getattr(n, "id", ""), ())]
            nodes += walk(source.statement(each) for each in bound if isinstance(each, ast.Name))
            if len([*call.args, *call.keywords]) > 1 or any(
                last_name(each) in _OWN_PLACE for each in nodes
            ):
                return True
    return False


def doubt_computed_names(draft: Draft, path: str, old: str, new: str) -> None:
    """`import_module(f"package.{name}")` may be given the module's last name from anywhere."""
    package, _, stem = old.rpartition(".")
    folder, texts = posixpath.dirname(location_of(path)), draft.model.texts
    prefix = re.compile(rf"[\"']{re.escape(package)}\.?(?:[\"']|\{{|%)")
    is_computed = any(
        prefix.search(texts.of(each).content)
        or (posixpath.dirname(each) == folder and _loads_neighbours(draft.source(each)))
        for each in loads_by_name(draft.model.texts)
    )
    for mention in mentions(draft, stem, rf"(?<=[\"'.]){stem}(?=[\"'.:])"):
        file = mention.document.path
        line = mention.before + mention.after
        relative = re.search(r"(?:[\"']|__(?:name|package)__\}|%s)(\.|\.[\w.]*\.)$", mention.before)
        if mention.string and relative and _IS_RELATIVE.search(line):
            is_home = posixpath.dirname(file) == folder or prefix.search(mention.after)
            if is_home and relative[1] == "." and package == new.rpartition(".")[0]:
                draft.edit(file, Edit(mention.start, mention.end, new.rpartition(".")[2]))
                continue
            if is_home or "import_module" in line:
                reason = "This names the module from its package."
                draft.doubt(file, mention.start, mention.end, reason)
        if (
            (is_computed or "discover" in mention.before)
            and mention.kind in ("string", "setting")
            and re.search(r"[\"']\.?$", mention.before)
        ):
            is_export = mention.string and mention.string[0].text(
                mention.string[0].statement(mention.string[1])
            ).startswith("__all__")
            if mention.after[:1] in "\"'" and not is_export:
                draft.doubt(
                    file,
                    mention.start,
                    mention.end,
                    "A module of this package is imported by a computed name, which may be this.",
                )


def doubt_loaders(draft: Draft, module: str) -> None:
    for source, call in loader_calls(draft, module):
        # One word may as well be another module's whole name.
        if "." in source.text(call.args[0]):
            reason = f"`{last_name(call)}` may load `{module}` by this part of its name."
            draft.doubt_at(source, call.args[0], reason)


def loader_calls(draft: Draft, module: str) -> Iterator[tuple[Source, ast.Call]]:
    """Yield calls such as `get_class("shop.rules", "Guard")`, for the module `site.shop.rules`."""
    parts = module.split(".")
    if len(parts) == 1:
        return
    tails = "|".join(re.escape(".".join(parts[start:])) for start in range(1, len(parts)))
    found = mentions(draft, parts[-1], rf"(?<=[\"'])(?:{tails})(?=[\"'.:])")
    for source, node in (each.string for each in found if each.string):
        call = source.parent(node)
        if isinstance(call, ast.Call) and call.args[:1] == [node] and _takes_module(draft, call):
            yield source, call


def _takes_module(draft: Draft, call: ast.Call) -> bool:
    name = last_name(call)
    if "model" in name:
        return False  # `get_model` takes an app's label, which is no module's name
    return bool(LOADER.match(name)) or any(
        f"def {name}(" in draft.model.texts.of(each).content
        for each in loads_by_name(draft.model.texts)
    )
