"""Look over one version of a project for what a library would reject."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from rapidfuzz.distance import OSA

from surehand.frameworks.reading import calls_in
from surehand.semantic.framework import Mention
from surehand.semantic.model import SemanticModel
from surehand.semantic.references.keywords import taker
from surehand.semantic.site import Site
from surehand.semantic.symbols import Doubt
from surehand.semantic.values import Function
from surehand.syntax.unparsing import unparse
from surehand.syntax.words import Span
from surehand.workspace.document import is_python
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import Finding

Place = Site | Mention | tuple[str, Span]


class Inspection:
    """It looks only as far as the changes may reach."""

    def __init__(self, model: SemanticModel, changes: Sequence[FileChange]) -> None:
        self.model, self.inference, self.texts = model, model.inference, model.texts
        self._changes = changes
        self.named = {path for each in changes for path in (each.before.path, each.path)}

    @cached_property
    def changed(self) -> list[str]:
        """The named files that are in this version."""
        return sorted(self.named & self.texts.files.keys())

    def uses(self, word: str) -> bool:
        """Tell whether any Python file has the word.

        Ask this first. It reads no other file, and an edit is checked again when a file that was
        read for it changes.
        """
        return any(self.texts.holds(path, word) for path in self.model.snapshot.python_files())

    def paths(self, *words: str) -> list[str]:
        """Return the changed files, or all if a file is gone or a changed one has such a word."""
        texts = (text for each in self._changes for text in (each.before.text, each.after.text))
        is_wide = any(word in text for text in texts for word in words)
        is_wide = is_wide or any(each.removed_path for each in self._changes)
        return list(self.texts.files) if is_wide else self.changed

    def blocks(self, paths: Iterable[str], words: Collection[str]) -> Iterator[Site]:
        """Yield the top of each block of Python that holds one of the words."""
        sources = (p for p in paths if is_python(p))
        holding = (p for p in sources if any(w in self.texts.files[p].content for w in words))
        for module in self.model.modules(holding):
            for block in module.blocks_holding(*words):
                yield Site(module, block.scopes[0], ast.Pass())

    def calls(self, paths: Iterable[str], names: Collection[str]) -> Iterator[Site]:
        """Yield the calls by these names, except those that are expected to fail."""
        found = (site for top in self.blocks(paths, names) for site, _ in calls_in(top, names))
        return (each for each in found if not _may_fail(each))

    def is_written(self, part: str, pattern: str) -> bool:
        """Tell whether any Python file matches. All matches hold `part`."""
        paths = filter(is_python, self.texts.containing(part))
        return any(re.search(pattern, self.texts.files[path].content) for path in paths)

    def finding(
        self,
        where: Place,
        code: str,
        message: str,
        known: Iterable[str] = (),
        *,
        is_sure: bool = True,
    ) -> Finding:
        """The fix is the one of the `known` names that is a slip away from what stands there."""
        path, span = _place(where)
        document = self.model.snapshot.read(path)
        finding = document.finding(*span, code, message, "error" if is_sure else "warning")
        written = document.text[slice(*span)].strip("'\"")
        close = {each for each in known if OSA.distance(written, each) == 1}
        fix = f"Change `{written}` to `{close.pop()}`." if len(close) == 1 else ""
        return replace(finding, fix=fix)

    def untaken(self, placeholders: Iterable[Mention], view: Function) -> Iterator[Finding]:
        """Yield the placeholders of a route for which its view has no parameter."""
        for each in (each for each in placeholders if not taker(view, each.name)):
            message = f"The route passes `{each.name}`, which `{view.node.name}` does not take."
            yield self.finding(each, "route-mismatch", message)


def assigned_to(value: Site) -> Site:
    """Return the name that gets a value, as the place for a finding about it."""
    match value.parent:
        case ast.Assign([target, *_]) | ast.AnnAssign(target):
            return value.at(target)
    return value


def _place(where: Place) -> tuple[str, Span]:
    if isinstance(where, Site):
        path, start, end, *_ = Doubt.of_node(where, "")
        return path, (start, end)
    if isinstance(where, Mention):
        module = where.site.module
        offset = module.starts[where.site.block][0]
        return module.path, (offset + where.span[0], offset + where.span[1])
    return where


def _may_fail(call: Site) -> bool:
    for child, parent in call.ancestry():
        if isinstance(parent, ast.Try) and parent.handlers and child in parent.body:
            return True
        managers = unparse(parent.items[0]) if isinstance(parent, ast.With) else ""
        if "raises" in managers.lower() or "suppress" in managers:
            return True
    return False
