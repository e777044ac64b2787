"""What a rename can do besides the code: documents, an alias, and the names of tests."""

from __future__ import annotations

import ast
import posixpath
import re
from dataclasses import replace

from surehand.context import Context
from surehand.jobs.rename import plan as renaming
from surehand.jobs.rename.checks import Checks
from surehand.jobs.rename.report import summary
from surehand.refactor.draft import Draft, Plan
from surehand.refactor.imports import Imports, bound_imports, import_of
from surehand.refactor.locations import location_of
from surehand.refactor.mentions import mentions, rewrite_prose
from surehand.refactor.source import DefinitionNode, Source
from surehand.refactor.uses import definition_of
from surehand.semantic.module import Module
from surehand.semantic.references.selection import Selection
from surehand.workspace.document import is_python
from surehand.workspace.edits import Edit
from surehand.workspace.layout import is_test_file
from surehand.workspace.outcome import Choice, counted

_MOST_CHOICES = 8


def with_extras(request: renaming.Request, docs: bool, keep_alias: bool, context: Context) -> Plan:
    plan, draft = renaming.make_plan(context, request), Draft(context)
    selection, draft.model = plan.selection, plan.selection.model
    checks = Checks(request, plan, False)(context, context.snapshot.with_changes(plan.changes))
    alias = _Alias(draft, selection, plan.new) if keep_alias or plan.alias_reason else None
    taken, created = set(), [each for each in plan.changes if each.creates]
    for change in (each for each in plan.changes if not each.creates):
        for edit in change.edits:
            taken.add((change.path, edit.start))
            if kept := alias.adjusted(change.path, edit) if alias else edit:
                draft.edit(change.path, kept)
    for change in created:
        draft.rewrite(change.after)
    lines = summary(plan).splitlines()
    if docs:
        count = _rewrite_docs(draft, selection, plan.new, taken)
        lines = [each for each in lines if not each.startswith("Prose")]
        lines.append(f"{counted(count, 'line')} of comments and documents follow.")
    if alias:
        why = plan.alias_reason
        alias.define(why and f"  # {why[0].upper()}{why[1:]} this name.")
        lines.append(f"`{selection.word}` stays as an alias{why and f', since {why} it'}.")
    checks = (
        replace(each, name=f"{each.name} (before the alias)") if alias else each for each in checks
    )
    return draft.plan("\n".join(lines), *checks)


def _rewrite_docs(draft: Draft, selection: Selection, new: str, taken: set[tuple[str, int]]) -> int:
    """A common word is rewritten only where it is set as code, and a shared name only near home."""
    word, home = selection.word, selection.definition.path
    source, node = definition_of(draft, selection)
    scope = source.scope_of(node)
    owners = {posixpath.basename(location_of(home)), *(each.name for each in selection.owners)}
    rivals = {
        each.path for each in selection.others if each.defines and not each.symbols[0].is_local
    }
    edited, found = {path for path, _ in taken}, []
    for mention in mentions(draft, word, rf"(?<![\w/-]){word}(?![\w/-]|\.pyi?\b)"):
        path, qualifier = mention.document.path, re.search(r"(\w+)\.$", mention.before)
        if mention.kind != "prose" or (path, mention.start) in taken:
            continue
        is_entry = (
            re.search(r"(?:^\s*|:(?:param|type) (?:\S+ )?)$", mention.before)
            and mention.after[:1] in ": "
        )
        if isinstance(scope, ast.FunctionDef | ast.AsyncFunctionDef):
            start, end = source.span(scope)
            is_ours = path == home and start <= mention.start < end
            is_code = mention.looks_like_code or (
                is_entry and re.match(r" ?(?:\(.*\))?:", mention.after)
            )
        else:
            is_named = any(each in mention.document.text for each in owners)
            is_near = path in edited if is_python(path) else is_named and not qualifier
            is_ours = (
                not rivals
                or bool(qualifier and qualifier[1] in owners)
                or (is_near and path not in rivals)
            )
            is_code = mention.looks_like_code or not (mention.before + mention.after).strip("# \r")
        if is_ours and is_code:
            found.append((mention, new))
    return rewrite_prose(draft, found)


class _Alias:
    """The old name stays where it was defined, and in the packages that export it."""

    def __init__(self, draft: Draft, selection: Selection, new: str) -> None:
        self.draft, self.old, self.new = draft, selection.word, new
        self.source, node = definition_of(draft, selection)
        self.imports, scope = Imports(draft, self.source.path), self.source.scope_of(node)
        is_member = isinstance(scope, ast.ClassDef)
        if scope is not self.source.tree and not (is_member and isinstance(node, DefinitionNode)):
            raise self.source.refusal(node, "Only a module's name, or a method, can keep an alias.")
        bound = self.source.bindings(scope)[self.old]
        for other in (each for each in selection.occurrences if each.defines and is_member):
            if not other.path.endswith("i") and self.source.node_at(other.start) not in bound:
                raise self.source.refusal(
                    node, f"An alias would pass over the override in {other.path}."
                )
        for each in ast.walk(self.source.tree):
            if isinstance(each, ast.Global) and self.old in each.names:
                raise self.source.refusal(each, "An alias would not see this name being rebound.")
        trail = [self.source.statement(bound[-1]), *self.source.around(bound[-1])]
        self.statement = self.source.statement(trail[trail.index(scope) - 1])

    def define(self, comment: str) -> None:
        source, margin = self.source, self.source.margin(self.statement)
        gap = "\n" * (0 if not hasattr(self.statement, "name") else 1 if margin else 2)
        line = source.extent(self.statement)[1] + 1
        self.draft.insert(source, line, f"{gap}{margin}{self.old} = {self.new}{comment}\n")

    def adjusted(self, path: str, edit: Edit) -> Edit | None:
        """Return the edit as it must be beside the alias, or None if the old name stays."""
        if not is_python(path):
            return edit
        source = self.draft.source(path)
        node = source.node_at(edit.start)
        is_export = node and source.text(source.statement(node)).startswith("__all__")
        if path == self.source.path:
            quote = source.document.text[edit.start - 1]
            return (
                replace(edit, text=f"{self.old}{quote}, {quote}{self.new}") if is_export else edit
            )
        if isinstance(node, ast.Attribute):
            values = self.draft.type_of(source, node.value)
            is_public = any(isinstance(v, Module) and self._is_facade(v.path) for v in values)
        elif isinstance(node, ast.Constant) and not is_export and not source.is_annotation(node):
            owner = re.search(
                r"([\w.]+)[.:]$", source.document.text[max(edit.start - 200, 0) : edit.start]
            )
            is_public = bool(owner) and self._leads_to_facade(owner[1] if owner else "", path)
        elif self._is_facade(path):
            if isinstance(node, ast.alias) and not self._takes_from_facade(source, node):
                if node.asname in (None, self.old):
                    is_first = edit.start == source.span(node)[0]
                    return (
                        replace(edit, text=self.new + f" as {self.old}" * (not node.asname))
                        if is_first
                        else None
                    )
                return edit
            is_public = True
        else:
            aliases = (
                [node]
                if isinstance(node, ast.alias)
                else bound_imports(source, self.old, node)
                if node
                else []
            )
            stars = [each for each in source.globals.get("*", ()) if isinstance(each, ast.alias)]
            is_public = any(self._takes_from_facade(source, each) for each in aliases or stars)
        return None if is_public else edit

    def _is_facade(self, path: str) -> bool:
        return "__init__." in path and location_of(path) != location_of(self.source.path)

    def _leads_to_facade(self, module: str, path: str) -> bool:
        location = self.imports.locations.find(module, path)
        return location is not None and self._is_facade(self.imports.locations.file(location) or "")

    def _takes_from_facade(self, source: Source, alias: ast.alias) -> bool:
        return self._leads_to_facade(import_of(source, alias).module, source.path)


def namesake_tests(draft: Draft, old: str, new: str) -> tuple[Choice, ...]:
    """Return a rename for each test, and each test file, that is named after the old name."""
    if len(old.strip("_")) < 3 or old.lower().startswith("test"):
        return ()
    old, new, found = old.strip("_"), new.strip("_"), []
    camel = [each.title().replace("_", "") if each.islower() else each for each in (old, new)]
    pattern = re.compile(
        rf"(?:def (test_{old}(?:_\w+)?)|class (Test{camel[0]}|{camel[0]}Test(?:s|Case)?))\b"
    )
    for path in filter(is_test_file, draft.model.texts.sources_holding(old)):
        if posixpath.basename(path) in (f"test_{old}.py", f"{old}_test.py"):
            found.append((path, posixpath.basename(path)[:-3].replace(old, new)))
        for function, cls in pattern.findall(draft.model.texts.of(path).content):
            renamed = f"test_{new}{function[len(old) + 5 :]}" if function else cls.replace(*camel)
            found.append((f"{path}::{function or cls}", renamed))
    return tuple(
        Choice(
            target,
            f"rename it to {name}",
            {"target": target, "newName": name, "also": [], "skip": [], "keepAlias": False},
        )
        for target, name in found[:_MOST_CHOICES]
    )
