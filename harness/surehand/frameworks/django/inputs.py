"""A field's name as a form's input: in pages, in their scripts, and in what tests post."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from surehand.frameworks.django.renaming import (
    SERIALIZER,
    hooks,
    is_in_admin,
    model_fields,
    showing,
)
from surehand.frameworks.django.subjects import FORM, model_of
from surehand.frameworks.reading import class_at, doubts_at
from surehand.semantic.framework import Consequence
from surehand.semantic.references.library_text import LibraryText
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.symbols import Decision, Occurrence
from surehand.semantic.values import Class
from surehand.syntax.nodes import last_name, string_value
from surehand.syntax.templates import may_be_template
from surehand.workspace.document import is_python
from surehand.workspace.edits import Edit, FileChange
from surehand.workspace.layout import is_test_file

_NAME_OF_CONTROL = re.compile(r"""<(?:input|select|textarea)\b[^<>]*\sname=['"]\Z""")
_POSTS_ELSEWHERE = re.compile(r"""\baction=['"](?!['"#?./]|\{%\s*url\b)|\baction=['"]//""")
_READS_DATA = r"\bloads?\((?:self\.)?request\b|\b(?:json\.load|safe_load|DictReader)\("
_SCRIPT = re.compile(r"<script\b.*?</script>", re.S)


class Inputs:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._model, self._word = selection.model, selection.word
        self._forms = showing(selection, FORM)
        self._tables = [each.owner for each in model_fields(selection)]
        self._reason = f"This may mean the form's input that is named `{self._word}`."

    def decisions(self) -> Iterator[tuple[Occurrence, Decision]]:
        for each in self._selection.others if self._forms or self._tables else ():
            if (found := self._of_key(each.site) if each.site else self._of_page(each)) is not None:
                yield each, found

    def consequences(self, new: str) -> Iterator[Consequence]:
        selection, word = self._selection, self._word
        if not self._forms and not self._is_in_admin:
            return
        yield from hooks(selection, self._forms, "clean_{}", new)
        for each in doubts_at(selection, rf"\bid_(?:[\w-]+-)?{word}\b", word, self._reason):
            document = self._model.snapshot.read(each.path)
            is_id = document.text[each.start - 1 : each.end].lstrip("#'\"") == f"id_{word}"
            if is_id and self._is_sole:
                yield FileChange.edit(document, [Edit(each.start, each.end, f"id_{new}")])
            elif self._forms or "admin" in each.path:
                yield each._replace(ends_in_name=True)
        if not self._forms:  # Only the admin has it as an input, a filter and a CSS class.
            used = rf"[?&]{word}(?==)|\b(?:field|column)-{word}\b"
            for each in doubts_at(selection, used, word, f"The admin may know this `{word}`."):
                text = self._model.texts.of(each.path).content
                if text[each.start] not in "?&" or "admin" in text:
                    yield each._replace(ends_in_name=True)
        else:
            renamed = {(each.path, each.end) for each in selection.occurrences}
            named = rf"""(?:<[^<>]*\s|\[)name=\\?['"]?(?:[^\s<>]+-)?{word}\b|[?&]{word}(?==)"""
            found = doubts_at(selection, named, word, self._reason)
            left = (each for each in found if (each.path, each.end) not in renamed)
            yield from (each._replace(ends_in_name=True) for each in left)
            part = rf"""(?<=['"-]){word}_(?:\d|day|month|year)(?=['"])"""  # of a split widget
            yield from doubts_at(selection, part, word, self._reason)
            reason = f"A client or a file may give `{word}` to the form as a key."
            for form in self._forms:
                yield from doubts_at(selection, _READS_DATA, form.name, reason)
            yield f"`{word}` also names an input of `{self._forms[0].name}`, which is now `{new}`."
            if not self._tables and "label=" not in self._declaration:
                yield f"The form makes its label from `{word}`, so that changes too."

    def _of_key(self, string: Site) -> Decision | None:
        """Decide about a key of the data that goes to a form, or that a test posts."""
        inference, text = self._model.inference, string_value(string.node) or ""
        if not re.fullmatch(rf"(?:[\w-]+-)?{self._word}", text):
            return None
        is_in_formset = re.search(r"-\d+-", text)
        if text != self._word and not is_in_formset and not self._model.texts.containing("prefix"):
            return None  # No form has a prefix, so `comment-body` is an input of its own.
        calls = receiving(string)
        classes = [
            class_at(inference, each.at(getattr(each.node, "func", each.node))) for each in calls
        ]
        if calls and all(each in self._forms for each in classes):
            return True
        is_admins = self._is_in_admin and "admin" in string.module.document.text
        if not self._forms and not is_admins:
            return self._reason if is_in_formset else None
        if any(last_name(each.node) == "urlencode" for each in calls):
            return self._reason
        if not calls or not all(map(is_posted, calls)):
            is_prefixed = text != self._word and self._model.texts.containing("prefix=")
            return self._reason if is_in_formset or is_prefixed else None
        if self._is_read_elsewhere:
            return self._reason
        keys = {string_value(k) or "" for k in getattr(string.parent, "keys", ())}
        keys = {each.rpartition("-")[2] for each in keys}
        mine = keys & set().union(*map(self._names, (*self._forms, *self._tables)))
        theirs = [keys & self._names(each) | {self._word} for each in self._rivals]
        if all(each < mine for each in theirs):
            return True
        return not any(mine < each for each in theirs) and self._reason

    def _of_page(self, occurrence: Occurrence) -> Decision | None:
        if tag := occurrence.tag:
            shown = [each.owner for each in occurrence.symbols]
            if shown and all(self._model.inference.libraries.ancestor(e, FORM) for e in shown):
                if len(ours := {each in self._forms for each in shown}) == 1:
                    return ours.pop()
            if occurrence.role == "attribute" and re.search(r"(?:\b|_)form$", tag.receiver):
                return True if self._forms and self._is_sole else None
            is_compared = tag.is_quoted and re.search(r"\.(?:html_)?name\b", tag.before + tag.after)
            return self._reason if self._forms and is_compared else None
        if not self._forms or is_python(occurrence.path):
            return None
        text, start = self._model.texts.of(occurrence.path).content, occurrence.start
        if occurrence.path.endswith(".js"):  # one that posts to Django needs its token
            is_in_formset = re.search(r"""['"}]-\Z""", text[:start][-2:])
            return self._reason if is_in_formset or "csrf" in text.lower() else None
        if any(each.start() < start < each.end() for each in _SCRIPT.finditer(text)):
            return self._reason
        is_ours = (
            _NAME_OF_CONTROL.search(text, max(start - 500, 0), start)
            and text[occurrence.end : occurrence.end + 1] in ("'", '"')
            and self._is_sole
            and not _POSTS_ELSEWHERE.search(text)
            and self._shows_form(occurrence.path, set())
        )
        return True if is_ours else None

    def _shows_form(self, template: str, seen: set[str]) -> bool:
        """Return whether a module that names one of the forms renders it, or a page around it."""
        texts, name = self._model.texts, template.rpartition("templates/")[2]
        seen.add(template)
        return any(
            self._shows_form(path, seen)
            if may_be_template(path)
            else any(texts.holds(path, each.name) for each in self._forms)
            for path in texts.containing(name)
            if path not in seen
        )

    def _names(self, cls: Class) -> set[str]:
        inference = self._model.inference
        family = filter(None, (cls, model_of(inference, cls)))
        return {name for each in family for name in inference.hierarchy.member_names(each)}

    @property
    def _declaration(self) -> str:
        site = self._selection.definition.site
        return site.surroundings.source if site else ""

    @cached_property
    def _is_in_admin(self) -> bool:
        return is_in_admin(self._selection, self._tables)

    @cached_property
    def _is_sole(self) -> bool:
        """Whether nothing but these forms can take an input of this name."""
        return not self._rivals and not self._is_read_elsewhere

    @cached_property
    def _rivals(self) -> list[Class]:
        """The other classes whose bodies declare the name, as forms, models and schemas do."""
        defining = (each for each in self._selection.others if each.defines and each.site)
        declared = (e for e in defining if e.site and isinstance(e.site.node, ast.Name))
        return [symbol.owner for each in declared for symbol in each.symbols if symbol.owner]

    @cached_property
    def _is_read_elsewhere(self) -> bool:
        """Whether a view, a serializer or a library may take the name from a request itself."""
        selection, word = self._selection, self._word
        sites = (e.site for e in selection.others if e.site and e.role in ("key", "text"))
        whole = (e for e in sites if (string_value(e.node) or "").rpartition("-")[2] == word)
        own = (each for each in whole if not is_test_file(each.module.path))
        if showing(selection, SERIALIZER) or any(
            not selection.index.is_history(each.module.path)
            and not (isinstance(each.parent, ast.Dict) and each.node in each.parent.keys)
            for each in own
        ):
            return True
        taken = (
            rf"""\n +{word} = [\w.]*Field\(|(?:GET|POST)(?:\.\w+\(|\[)['"]{word}['"]"""
            rf"""|(?:_VAR|_NAME|_kwarg|_PARAMETER) = ['"]{word}['"]"""
        )
        libraries = LibraryText(self._model, word)
        return any(any(libraries.matching(p, taken)) for p in self._model.third_party_packages)


def receiving(key: Site) -> list[Site]:
    """Return the calls that get a key's dictionary, or none if it may also go somewhere else."""
    match key.parent:
        case ast.Dict(keys) as literal if key.node in keys:
            holder = key.at(literal)
            targets = holder.parent.targets if isinstance(holder.parent, ast.Assign) else []
        case ast.Subscript(variable, _, ast.Store() | ast.Del()):
            holder, targets = key, [variable]
        case _:
            return []
    match targets:
        case []:
            uses = [holder]
        case [ast.Name(name)] if key.scope.kind == "function" and key.scope.node:
            if {type(each.value) for each in key.scope.bindings.get(name, ())} != {ast.Dict}:
                return []
            names = (n for n in ast.walk(key.scope.node) if isinstance(n, ast.Name))
            reads = (key.at(n) for n in names if n.id == name and isinstance(n.ctx, ast.Load))
            uses = [e for e in reads if not isinstance(getattr(e.parent, "ctx", 0), ast.Store)]
        case _:
            return []
    given = [e.at(e.parent) if isinstance(e.parent, ast.keyword) else e for e in uses]
    calls = [each.at(each.parent) for each in given if isinstance(each.parent, ast.Call)]
    is_data = all(getattr(each.node, "arg", "data") in ("data", "initial") for each in given)
    return calls if is_data and len(calls) == len(uses) else []


def is_posted(call: Site) -> bool:
    match call.node:
        case ast.Call(ast.Attribute(client, "post" | "put" | "patch")):
            return last_name(client).endswith("client") and is_test_file(call.module.path)
    return False
