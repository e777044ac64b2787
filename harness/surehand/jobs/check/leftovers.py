"""Uses that a half-done change left behind, where the analyzer alone cannot be sure.

The analyzer knows nothing of `order.total()` if `order` has no annotation. But the references of
the old code tell that it meant a method which is now gone, or which takes other arguments.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from surehand.gate.audit import Audit
from surehand.gate.interface import Definition, FileInterface
from surehand.jobs.check.arguments import method_signature, misfit, parameter_names
from surehand.jobs.check.hooks import lost_to_library
from surehand.jobs.check.open_modules import unbound_names
from surehand.jobs.check.strings import may_have_global
from surehand.jobs.check.successors import replacements, successor
from surehand.semantic.model import SemanticModel, defines
from surehand.semantic.references.library_text import LibraryText
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site, classes_in
from surehand.semantic.symbols import Reference
from surehand.semantic.texts import whole_words
from surehand.semantic.values import Class
from surehand.syntax.nodes import FunctionNode
from surehand.workspace.outcome import Finding, Stop, Unchecked

_ASKS_FIRST = re.compile(r"hasattr\(|getattr\([^()]*,[^()]*,")


class Leftovers:
    def __init__(self, audit: Audit) -> None:
        self._audit, self._old, self._new = audit, audit.old_model, audit.new_model
        self._changes = {each.before.path: each for each in audit.changes}
        self._unsure: dict[str, None] = {}

    def findings(self) -> Iterator[Finding]:
        for file in self._audit.interface.files:
            for name in file.removed:
                if self._is_lost(file, name):
                    yield from self._uses_of(file, name)
                yield from lost_to_library(self._audit, file, name)
            for name in file.reshaped:
                if file.new[name].owner and not name.endswith("__"):
                    yield from self._calls_of(file, name)
                yield from self._parameters_of(file, name)
            yield from self._stores_in(file) if file.added else ()
        for finding, is_sure in unbound_names(self._audit):
            if is_sure:
                yield finding
            else:
                self._unsure[finding.place] = None

    def unchecked(self) -> Iterator[Unchecked]:
        """Ask for this after the findings."""
        if places := list(self._unsure):
            more = f" and {len(places) - 5:,} more" if places[5:] else ""
            reason = f"{', '.join(places[:5])}{more} may use a name that is not defined now."
            yield Unchecked("possible uses", reason)

    def _is_lost(self, file: FileInterface, name: str) -> bool:
        """Whether a definition is gone, though its name is still written somewhere."""
        gone, outer = file.old[name], name.rpartition(".")[0]
        if gone.name.endswith("__") or all(each.imported for each in gone.bindings):
            return False
        if not self._new.texts.holding(gone.name):
            return False
        if not gone.owner:
            # The analyzer follows a global, but lets `module.name` pass if any code probes for it.
            is_asked_for = _is_accessed(self._new, gone.name, ast.Load)
            return is_asked_for or not self._is_defined(gone.name, member=False)
        owner = _class_in(file.new.get(outer))
        return owner is not None and not self._new.inference.hierarchy.member(owner, gone.name)

    def _uses_of(self, file: FileInterface, name: str) -> Iterator[Finding]:
        gone, new = file.old[name], successor(file, name)
        word, owner = gone.name, _class_in(file.new.get(name.rpartition(".")[0]))
        is_elsewhere = self._is_defined(word, member=bool(owner))
        # A base that cannot be read may supply the member, unless that was plainly renamed.
        is_replaced = bool(replacements(file, name))
        is_sure = is_replaced or not (owner and self._may_have(owner, word))
        for reference in _references(self._old, gone.module.path, name)[1]:
            place = self._survivor(reference, word)
            if not place or _is_followed(reference, word):
                continue
            finding = self._finding(*place, word, "")
            if reference.defines and not _is_update(reference.site):
                if new and self._is_orphan(reference, gone, new):
                    yield replace(finding, message=f"This overrode `{name}`, now `{new}`.")
            elif _ASKS_FIRST.search(finding.source_line):
                continue
            elif is_sure and self._is_broken(reference, place, word, is_elsewhere, is_replaced):
                problem = f"This uses `{name}`, which {file.change.path} no longer has."
                yield replace(finding, message=problem)
            elif not (is_elsewhere and self._is_defined_at(*place, word)):
                self._unsure[finding.place] = None

    def _is_broken(
        self,
        reference: Reference,
        place: tuple[str, int],
        word: str,
        is_elsewhere: bool,
        is_renamed: bool,
    ) -> bool:
        if is_elsewhere:
            return reference.certainty != "possible" and self._lacks(*place, word, is_renamed)
        if reference.certainty != "possible":
            return True
        # Whatever the object is, nothing in the project or in its libraries has the attribute now.
        is_read = is_renamed and reference.site and reference.role == "attribute"
        return bool(is_read) and not LibraryText(self._new, word).owners_near(place[0])

    def _parameters_of(self, file: FileInterface, name: str) -> Iterator[Finding]:
        """What names a lost parameter outside a plain call, as a route or a task's `delay` does."""
        old, new = (each[name].bindings[-1].node for each in (file.old, file.new))
        if not isinstance(new, FunctionNode) or new.args.kwarg:
            return
        for word in sorted({*parameter_names(old)} - {*parameter_names(new)}):
            for each in _references(self._old, file.change.before.path, f"{name}.{word}")[1]:
                # A keyword for a method may be meant for an override, which `_calls_of` weighs.
                roles = ("text",) if file.old[name].owner else ("text", "key", "keyword")
                if each.role in roles and each.certainty != "possible":
                    if place := self._survivor(each, word):
                        problem = f"`{name}` has no parameter named `{word}` any more."
                        yield self._finding(*place, word, problem)

    def _stores_in(self, file: FileInterface) -> Iterator[Finding]:
        """The assignments that a rename of an attribute missed. They keep the old name defined."""
        for name, kept in file.new.items():
            is_stored = kept.owner and all(each.scope.kind == "function" for each in kept.bindings)
            if is_stored and name in file.old and replacements(file, name):
                was_read, is_read = (
                    _is_accessed(m, kept.name, ast.Load) for m in (self._old, self._new)
                )
                if was_read and not is_read:
                    problem = f"This still sets `{name}`, which nothing reads any more."
                    yield self._finding(file.change.path, kept.offset, kept.name, problem)

    def _finding(self, path: str, offset: int, word: str, problem: str) -> Finding:
        document = self._new.snapshot.read(path)
        return document.finding(offset, offset + len(word), "left-behind", problem)

    def _calls_of(self, file: FileInterface, name: str) -> Iterator[Finding]:
        """The calls that fitted a method's old parameters, and fit none of its new definitions."""
        old_node, new_node = (each[name].bindings[-1].node for each in (file.old, file.new))
        if not (isinstance(old_node, FunctionNode) and isinstance(new_node, FunctionNode)):
            return
        selection, references = _references(self._new, file.change.path, name)
        was, now = method_signature(old_node), method_signature(new_node)
        if not (selection and was and now):
            return
        related = [method_signature(binding.node) for _, binding in selection.bindings]
        for each in references:
            call = each.site.call if each.site and each.role == "attribute" else None
            if not (call and each.site) or each.certainty == "possible":
                continue
            receiver = self._new.type_of(each.site.at(getattr(call.func, "value", call.func)))
            if any(isinstance(value, Class) for value in receiver):
                continue  # it may pass `self` by hand, and the analyzer knows the class anyway
            if (fault := misfit(now, call)) and not misfit(was, call):
                if all(signature and misfit(signature, call) for signature in related):
                    problem = f"This call no longer fits `{name}`: {fault}."
                    yield self._finding(each.path, each.start, file.new[name].name, problem)

    def _survivor(self, reference: Reference, word: str) -> tuple[str, int] | None:
        """Where a reference of the old code still stands, if the change left its word alone."""
        change = self._changes.get(reference.path)
        if reference.role in ("prose", "output", "unread") or (change and change.deletes):
            return None
        if self._old.snapshot.read(reference.path).text[reference.start : reference.end] != word:
            return None
        if change is None:
            return reference.path, reference.start
        start, end = change.new_range(reference.start)
        text, before = change.after.text, change.before.text[: reference.start]
        lead = re.search(r"\w*[^\w\s]*\Z", before[-80:])  # such as `order.`
        for found, _ in whole_words(text, word, start, end if end > start else start + len(word)):
            if lead and text.endswith(lead[0], 0, found) and (lead[0] or start == end):
                return change.path, found
        return None

    def _is_defined(self, word: str, *, member: bool) -> bool:
        """Whether the new code has any global, or any member, of this name."""
        modules = self._new.modules(self._new.texts.sources_holding(word))
        if not member:
            return any(word in module.globals for module in modules)
        classes = (cls for module in modules for cls in classes_in(module, word))
        return _is_accessed(self._new, word, ast.Store) or any(defines(c, word) for c in classes)

    def _may_have(self, cls: Class, word: str) -> bool:
        hierarchy = self._new.inference.hierarchy
        is_open = hierarchy.may_have_anything(cls, self._new.ancestors(cls))
        return is_open or bool(hierarchy.member(cls, word))

    def _is_defined_at(self, path: str, offset: int, word: str) -> bool:
        index = self._new.word_index(word)
        use = index.places.get((path, offset))
        return use is not None and index.is_defined(use)

    def _lacks(self, path: str, offset: int, word: str, is_renamed: bool) -> bool:
        """Whether the attribute at this place is asked of classes or modules known to lack it.

        A base that cannot be read does not make up for a member that was plainly renamed.
        """
        use = self._new.word_index(word).places.get((path, offset))
        symbols = use.symbols if use else ()
        if modules := [each.module for each in symbols if each.module and each.is_global]:
            return not any(may_have_global(self._new, each.path, word) for each in modules)
        classes = [each.owner for each in symbols if each.owner]
        has = self._new.inference.hierarchy.member if is_renamed else self._may_have
        family = (each for cls in classes for each in (cls, *self._new.subclasses(cls)))
        is_lost = bool(classes) and not self._is_defined_at(path, offset, word)
        return is_lost and not any(has(each, word) for each in family)

    def _is_orphan(self, reference: Reference, gone: Definition, new: str) -> bool:
        """Whether this is an override that kept the old name when its base's method was renamed."""
        site = reference.site
        if not (site and gone.owner and site.scope.kind == "class"):
            return False
        cls = Class(site.module, site.module.whole(site.scope))
        change = self._changes.get(reference.path)
        text = (change.after if change else site.module.document).text
        is_adapted = (
            change and f"def {new.rpartition('.')[2]}(" in text and change.path != gone.module.path
        )
        return (
            isinstance(site.node, FunctionNode)
            and gone.owner in self._old.ancestors(cls)[1:]
            and not is_adapted
        )


def _references(
    model: SemanticModel, path: str, name: str
) -> tuple[Selection | None, list[Reference]]:
    try:
        selection = model.resolve(f"{path}::{name}")
        return selection, model.references(selection)
    except Stop:
        return None, []


def _is_followed(reference: Reference, word: str) -> bool:
    """Other checks follow a global's name, unless it is a setting in a string or a template."""
    site = reference.site
    is_setting = word.isupper() and (not site or isinstance(site.node, ast.Constant))
    return reference.role == "name" and not reference.defines and not is_setting


def _is_accessed(model: SemanticModel, word: str, how: type[ast.expr_context]) -> bool:
    """Whether any attribute of this name is read, or assigned. A `+=` counts as neither."""
    return any(
        isinstance(site.node, ast.Attribute) and isinstance(site.node.ctx, how)
        for site in model.uses(word)
        if not _is_update(site)
    )


def _is_update(site: Site | None) -> bool:
    return bool(site and isinstance(site.parent, ast.AugAssign) and site.parent.target is site.node)


def _class_in(definition: Definition | None) -> Class | None:
    for each in definition.bindings if definition else ():
        if definition and each.kind == "class" and each.inner:
            return Class(definition.module, definition.module.whole(each.inner))
    return None
