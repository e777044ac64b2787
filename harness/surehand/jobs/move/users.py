"""Make the other files take a moved name from its new module."""

from __future__ import annotations

import ast
import posixpath
import re
from dataclasses import replace

from surehand.jobs.move.module_imports import module_import
from surehand.refactor.availability import is_rebound, require_final
from surehand.refactor.built_paths import doubt_paths_to
from surehand.refactor.cycles import Need, leads_to
from surehand.refactor.draft import Draft
from surehand.refactor.imports import Imports, bound_imports, header, import_of
from surehand.refactor.locations import location_of
from surehand.refactor.mentions import (
    Mention,
    is_whole_string,
    mentions,
    require_no_pickles,
    rewrite_path,
    rewrite_prose,
)
from surehand.refactor.source import Source
from surehand.refactor.uses import Use, uses_of
from surehand.semantic.module import Module
from surehand.semantic.references.read_strings import follow
from surehand.semantic.symbols import Reference
from surehand.semantic.texts import whole_words
from surehand.syntax.imports import Import
from surehand.syntax.nodes import FunctionNode, dotted, string_value
from surehand.workspace.document import is_python
from surehand.workspace.layout import is_test_file, module_name

_LOOKS_UP = re.compile(r"getattr|import_module|globals\(")


class Users:
    def __init__(
        self, draft: Draft, imports: Imports, source: Source, to: str, statements: list[ast.stmt]
    ) -> None:
        self.draft, self.imports, self.source, self.to = draft, imports, source, to
        self.statements, self.old, self.new = statements, location_of(source.path), location_of(to)
        self.old_name, self.new_name = (module_name(draft.snapshot, p) for p in (source.path, to))
        self.stem = posixpath.basename(self.old)
        self.importers: set[str] = set()  # the files that will import the new module at their top
        self.is_named_in_settings = False  # as in `uvicorn api:app`, which imports it too
        self.patched: set[str] = set()  # the moved names that are still replaced in the old module
        self._unlinked: set[ast.AST] = set()

    @property
    def was_only_link(self) -> bool:
        """Whether the destination imports the old module for the moved names alone."""
        there = self.draft.source(self.to)
        links = [
            alias
            for statement in header(there.tree)
            for alias in vars(statement)["names"]
            if self.imports.locations.find(import_of(there, alias).module, self.to) == self.old
        ]
        return bool(links) and self._unlinked.issuperset(links)

    def follow(self, name: str, *, is_kept: bool, docs: bool) -> None:
        draft, source = self.draft, self.source
        selection = draft.model.resolve(f"{source.path}::{name}")
        require_final(draft, source, selection)
        uses, rest = uses_of(draft, selection, aliases=False)
        uses = [each for each in uses if each.source is not source]
        if is_kept:  # An old migration is not edited if it need not be.
            uses = [each for each in uses if not selection.index.is_history(each.source.path)]
        # A patch of the old module must go on reaching the callers that stay there.
        stays_patched = is_kept and is_rebound(draft, source, name)
        if stays_patched:
            self.patched.add(name)
            own = set(map(source.top, source.globals[name]))
            others = [each for each in self.statements if each not in own]
            for node in Need(source, others, name).uses:
                draft.doubt_at(
                    source, node, f"A patch of `{self.old_name}.{name}` would no longer reach this."
                )
        # A decorator may have made the old path a function's lasting name, as a task's is.
        is_name = is_kept and any(
            isinstance(each, FunctionNode) and each.decorator_list for each in source.globals[name]
        )
        followed = self._follow_text(name, docs=docs, leaves_strings=stays_patched or is_name)
        for use in uses:
            if isinstance(use.node, ast.alias):
                self._import(use, use.node)
            elif not stays_patched:
                self._through_module(use, name)
        self._star_importers(name)
        if is_kept:
            return
        require_no_pickles(draft, source.path, self.old_name, name)
        doubt_paths_to(draft, self.old_name, name, followed)
        ends = {(e.document.path, e.end + e.after.index(name) + len(name)) for e in followed}
        for each in rest:
            if each.certainty == "possible" and (each.path, each.end) not in ends:
                if reason := self._may_look_here(each, name):
                    draft.doubt(each.path, each.start, each.end, reason)

    def _may_look_here(self, doubt: Reference, name: str) -> str:
        """Return why a place in doubt may take the name from the old module, if it may."""
        document, stem = self.draft.snapshot.read(doubt.path), self.stem
        if doubt.role in ("data", "prose") and not is_python(doubt.path):
            return doubt.reason if any(whole_words(document.text, stem)) else ""
        line = document.line(document.position(doubt.start)[0])
        is_lookup = doubt.role in ("attribute", "unread") or _LOOKS_UP.search(line)
        names_module = re.search(rf"import .*\b{stem}\b|[\"'.]{stem}[\"']", document.text)
        if not is_lookup or not (names_module or doubt.path == self.source.path):
            return ""
        looks = f"This may look for `{name}` in {self.source.path}."
        return doubt.reason if doubt.role == "unread" else looks

    def _follow_text(self, name: str, *, docs: bool, leaves_strings: bool) -> list[Mention]:
        """Follow `package.module.name` and `package.module:name`. Return all but sentences."""
        pattern = rf"(?<![\w.]){re.escape(self.old_name)}(?=(?:\.|: ?| import ){name}\b(?!,))"
        prose, found = [], []
        for mention in mentions(self.draft, name, pattern):
            path = mention.document.path
            is_sentence = mention.string and not is_whole_string(mention) and not is_test_file(path)
            if is_sentence and "import" not in mention.after:
                continue
            found.append(mention)
            imports_it = rf"\bimport (?:[\w.]+, *)*{re.escape(self.old_name)}\b(?! import)"
            if mention.kind == "setting" and re.search(imports_it, mention.document.text):
                reason = f"This code takes `{name}` from the old module, and cannot be analysed."
                self.draft.doubt(path, mention.start, mention.end, reason)
            elif mention.kind == "prose":
                prose += [(mention, self.new_name)] * docs
            elif not (mention.string and leaves_strings):
                rewrite_path(self.draft, mention, self.new_name)
                self.is_named_in_settings |= not is_test_file(path)
                self._require_loadable(mention)
        rewrite_prose(self.draft, prose)
        return found

    def _require_loadable(self, path: Mention) -> None:
        """A module may load what a string names while it is itself being imported."""
        draft, holder = self.draft, path.document.path
        if not path.string or path.string[0].is_deferred(path.string[1]) or holder == self.to:
            return
        was, now = (leads_to(draft, self.imports, e, [holder]) for e in (self.source.path, self.to))
        if now and not was:
            reason = f"{self.to} imports this module, so loading this on import closes a cycle."
            draft.doubt(holder, path.start, path.end, reason)

    def _import(self, use: Use, alias: ast.alias) -> None:
        there, old = use.source, import_of(use.source, alias)
        if (
            self.imports.locations.find(old.module, there.path) != self.old
            and there.path != self.to
        ):
            return
        if there.path == self.to and not there.examples:
            self._unlinked.add(alias)
            self.imports.change(there, alias)
            for node in there.names(old.alias, there.home(old.alias, alias)) if old.alias else ():
                self.draft.replace(there, node, alias.name)
            return
        module = self.imports.locations.spell(self.new, there.path, old.module)
        self.imports.change(there, alias, replace(old, module=module))
        if not there.examples and not there.is_deferred(alias):
            self.importers.add(there.path)

    def _through_module(self, use: Use, name: str) -> None:
        """Follow `module.name` and `patch.object(module, "name")`."""
        there, node, parent = use.source, use.node, use.source.parent(use.node)
        if isinstance(node, ast.Attribute):
            receiver = node.value
        elif (
            isinstance(parent, ast.Call)
            and parent.args[1:2] == [node]
            and isinstance(node, ast.Constant)
        ):
            receiver = parent.args[0]
        elif (
            isinstance(node, ast.Constant)
            and there.is_annotation(node)
            and f"{self.stem}.{name}" in str(node.value)
        ):
            self.draft.doubt_at(there, node, "This quoted type names the old module.")
            return
        elif self._is_detour(there, node, name):
            self.draft.doubt_at(there, node, f"This path takes `{name}` from the old module.")
            return
        else:
            return
        values = self.draft.type_of(there, receiver)
        if not any(isinstance(v, Module) and location_of(v.path) == self.old for v in values):
            return
        first = dotted(receiver).partition(".")[0]
        aliases = bound_imports(there, first, receiver) if first else []
        # `import a.b` and `import a.c` bind one module, but `as` may bind either of two.
        named = {each for a in aliases if (each := import_of(there, a)).name or each.alias}
        is_passed = there.path == self.to and receiver is not getattr(node, "value", None)
        if not aliases or len(named) > 1 or is_passed:
            self.draft.doubt_at(there, node, f"This takes `{name}` from the old module.")
            return
        if not there.examples and is_rebound(self.draft, there, first):
            self.draft.doubt_at(there, node, f"A patch of `{first}` would no longer reach this.")
        self.imports.drop_if_unused(there.path, [first])
        if there.path == self.to and not there.examples:
            self._unlinked.update(aliases)
            self.draft.replace(there, node, name)
            return
        alias = next((a for a in aliases if a.name == dotted(receiver)), aliases[0])
        old = import_of(there, alias)
        new = module_import(self.draft, self.imports, self.to, there, old)
        self.draft.replace(there, receiver, new.binds if new.name or new.alias else new.module)
        if (
            alias in [a for s in header(there.tree) for a in vars(s)["names"]]
            and not there.examples
        ):
            self.imports.need(there.path, new)
            self.importers.add(there.path)
        else:
            self.imports.change(there, alias, old, new)

    def _is_detour(self, there: Source, string: ast.AST, name: str) -> bool:
        """Tell whether a path reaches the old module by way of a module that imports it."""
        owner, _, last = (string_value(string) or "").rpartition(".")
        if last != name or owner in ("", self.old_name):
            return False
        model = self.draft.model
        reached = follow(model.inference, model.resolver.module(there.path), f"{owner}.")
        return model.resolver.module(self.source.path) in reached

    def _star_importers(self, name: str) -> None:
        """A file that got the name by `import *` gets it by name, if it uses it or hands it on."""
        draft, texts = self.draft, self.draft.model.texts
        exports = draft.model.resolver.module(self.source.path).exports
        if name not in exports if exports is not None else name.startswith("_"):
            return
        for path in texts.sources_holding(self.stem):
            if path == self.to or not re.search(
                rf"\b{self.stem} import \*", texts.of(path).content
            ):
                continue
            there = draft.source(path)
            for alias in there.globals.get("*", ()) if name not in there.globals else ():
                assert isinstance(alias, ast.alias)
                old = import_of(there, alias)
                is_wanted = (
                    "__init__." in path
                    or there.names(name, there.tree)
                    or self.imports.is_taken_from(path, name)
                )
                if self.imports.locations.find(old.module, path) == self.old and is_wanted:
                    module = self.imports.locations.spell(self.new, path, old.module)
                    statement = there.statement(alias)
                    unused = (
                        ""
                        if there.names(name, there.tree)
                        or "noqa" not in there.document.line(alias.lineno)
                        else "  # noqa: F401"
                    )
                    new = Import(module, name, name if path.endswith("i") else None)
                    draft.insert(
                        there, statement.lineno + 1, f"{there.margin(statement)}{new}{unused}\n"
                    )
                    self.importers.add(path)
