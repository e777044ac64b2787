"""What a change breaks in the project's code. The gate and `check` both judge by this.

The change cannot silence it: no ignore comment counts, and the settings are those from before.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import chain, islice

from surehand.context import Context
from surehand.gate.compiling import compile_errors, new_blocks_compile
from surehand.gate.cycles import new_cycles
from surehand.gate.imports import Imports
from surehand.gate.interface import Interface, compare_interfaces
from surehand.gate.matching import Matcher
from surehand.gate.stars import captures
from surehand.gate.startup import early_imports
from surehand.semantic.model import SemanticModel
from surehand.semantic.scopes import Block
from surehand.syntax.words import WORD
from surehand.workspace.document import is_python
from surehand.workspace.edits import FileChange
from surehand.workspace.listing import ignored_beside
from surehand.workspace.outcome import Check, Finding, Unchecked, counted
from surehand.workspace.snapshot import Snapshot, Unreadable

_UNREAD = ("unparsed", "too-deep", "unreadable")  # the codes of what the analyzer passed over
_LISTED = 3
_SYNTAX = {"from", "import", "as"}


class Audit:
    """With `words`, the change is known only to swap those names.

    In a change that `is_foreign`, not ours, the files that were excluded before are passed over.
    """

    def __init__(
        self,
        context: Context,
        changes: Sequence[FileChange],
        words: Sequence[str] = (),
        *,
        is_foreign: bool = False,
    ) -> None:
        self.context, self.changes, self._is_foreign = context, changes, is_foreign
        self._words = () if any(change.removed_path for change in changes) else tuple(words)
        settings = context.snapshot.settings
        settings = settings if is_foreign else replace(settings, exclude=())
        self.before = context.snapshot.unsilenced(settings)
        self.after = context.snapshot.with_changes(changes).unsilenced(settings)
        self.old_model = replace(context, snapshot=self.before).semantic_model()
        self.new_model = context.model_after(self.old_model, self.after)
        self._written = [c.path for c in changes if is_python(c.path) and not c.deletes]
        self.changed = [path for path in self._written if not self.before.is_excluded(path)]
        self._imports = Imports(context, self.before, self.after, changes)
        self._findings = cache(self._findings_in)
        self._compile_errors = cache(self._compile_errors_in)

    def checks(self) -> Iterator[Check | Unchecked]:
        """Yield each verdict as it is reached, so that a caller can stop at the first failure."""
        if self._written or any(is_python(each.before.path) for each in self.changes):
            yield from self._checks_of_python()
        if self.rejections:
            yield _verdict("its framework accepts it", self.rejections, "")

    def _checks_of_python(self) -> Iterator[Check | Unchecked]:
        parsed = [path for path in self.changed if not self._faults(self.after, path)]
        if parsed or self.syntax_errors:
            yield _verdict("parses", self.syntax_errors, counted(len(parsed), "file"))
        compiled = [path for path in parsed if not self._compile_errors(self.after, path)]
        if compiled or self.compile_errors:
            part = "the changed statements of " * bool(self._words)
            yield _verdict("compiles", self.compile_errors, part + counted(len(compiled), "file"))
        files = counted(len(self.changed), "changed file")
        if self.dependents:
            files += f" and {counted(len(self.dependents), 'other')} that may depend on the change"
        if only := len(self._reimported):
            files += f"; {only} of them for the names in changed imports only"
        yield _verdict("adds no finding", self.findings, files)
        # A person may mean to replace a name through `import *`, but no job does.
        added = () if self._is_foreign else self.interface.added
        captured = list(captures(self.old_model, self.new_model, added)) if added else []
        if self.interface.touches_imports or captured:
            faults = self.lost_imports + self.cycles + captured
            yield _verdict("imports still work", faults, "none is lost, and no new cycle fails")
        yield from self.unchecked()

    def all_findings(self) -> list[Finding]:
        syntax = self.syntax_errors + self.compile_errors
        return syntax + self.findings + self.lost_imports + self.cycles + self.rejections

    @cached_property
    def interface(self) -> Interface:
        if self._words:
            return Interface([], *(set(self._words) for _ in range(3)))
        return compare_interfaces(self.old_model, self.new_model, self.changes)

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.changes, self.interface.removed, self.interface.added)

    @cached_property
    def dependents(self) -> dict[str, tuple[str, ...]]:
        """The unchanged files that hold an affected name, each with the names to look at.

        With no names, the whole file is looked at.
        """
        interface, found = self.interface, dict[str, set[str]]()
        # Nearly every file holds `__init__`, so such a word selects none by itself.
        special = {word for word in interface.affected if word[:2] == word[-2:] == "__"}
        words = interface.affected - special
        texts = self.new_model.texts
        for word in list(words):  # a subclass or an alias stands for the name
            words.update(*texts.subclasses(word).values())
        for word in sorted(words):
            self.context.control.checkpoint()
            ignored = (path for path in self._ignored if texts.holds(path, word))
            for path in (*texts.sources_holding(word), *ignored):
                found.setdefault(path, set(special)).add(word)
        for word in interface.retyped:
            found |= {path: set() for path in texts.sources_holding(word)}
        paths = sorted(found.keys() - self._written)
        return {p: tuple(sorted(found[p])) for p in paths if not self.before.is_excluded(p)}

    @cached_property
    def _ignored(self) -> set[str]:
        """No job searches what git ignores, yet an edit there may break the files around it."""
        paths = {each.before.path for each in self.changes} - set(self.before.saved_files())
        return {each for path in paths for each in ignored_beside(self.before.root, path)}

    @cached_property
    def _reimported(self) -> dict[str, tuple[str, ...]]:
        """The files in which we change only imports, each with the names that this may affect."""
        found = {}
        for change in () if self._words or self._is_foreign else self.changes:
            if change.path in self.changed and not change.creates and not change.removed_path:
                if words := self._words_of_changed_imports(change.path):
                    read = rf"\b(?:{'|'.join(words)})((?:\.\w+)+)"
                    words.update(WORD.findall(" ".join(re.findall(read, change.after.text))))
                    found[change.path] = tuple(sorted(words | self.interface.affected))
        return found

    def _words_of_changed_imports(self, path: str) -> set[str]:
        """Return none if anything else differs too, or if a star hides what is imported."""
        old, new = (each.resolver.module(path).blocks for each in (self.old_model, self.new_model))
        rest = [[b.text.strip() for b in each if not _only_imports(b)] for each in (old, new)]
        imports = [{b.text for b in each if _only_imports(b)} for each in (old, new)]
        text = " ".join(imports[0] ^ imports[1])
        return (
            set(WORD.findall(text)) - _SYNTAX if rest[0] == rest[1] and "*" not in text else set()
        )

    @cached_property
    def syntax_errors(self) -> list[Finding]:
        new = [each for path in self.changed for each in self._faults(self.after, path)]
        # Our own edit must not make a file unreadable to us. Someone else's may.
        codes = ("syntax-error",) if self._is_foreign else ("syntax-error", "unparsed")
        errors = [each for each in new if each.code in codes]
        return self.matcher.added(errors, partial(self._faults, self.before))

    @cached_property
    def compile_errors(self) -> list[Finding]:
        new = [each for path in self.changed for each in self._compile_errors(self.after, path)]
        return self.matcher.added(new, partial(self._compile_errors, self.before))

    @cached_property
    def findings(self) -> list[Finding]:
        """The analyzer's new findings, in the changed files and in their dependents."""
        new = [
            each
            for path in (*self.changed, *self.dependents)
            for each in self._findings(self.after, path)
            if each.severity != "note" and each.code != "syntax-error"
        ]
        return self.matcher.added(new, lambda path: self._findings(self.before, path))

    @cached_property
    def lost_imports(self) -> list[Finding]:
        paths = [*self.changed, *self.dependents] if self.interface.touches_imports else []
        return sorted({each for path in paths for each in self._imports.lost_in(path)})

    @cached_property
    def cycles(self) -> list[Finding]:
        paths = self.changed if self.interface.touches_imports else []
        faults = new_cycles(self._imports, paths), early_imports(self._imports, self.changes)
        return list(islice(chain(*faults), 1))

    @cached_property
    def rejections(self) -> list[Finding]:
        """What a framework would reject now, such as a route's name, and did not before."""

        @cache
        def found_in(model: SemanticModel) -> list[Finding]:
            frameworks = model.inference.libraries.of_applications
            return sorted({f for each in frameworks for f in each.rejections(model, self.changes)})

        def old_in(path: str) -> list[Finding]:
            return [each for each in found_in(self.old_model) if each.path == path]

        new = [] if self._words or self.syntax_errors else found_in(self.new_model)
        added = self.matcher.added([e for e in new if not self.before.is_excluded(e.path)], old_in)
        # A line that the change left alone worked before, so the change took away what it names.
        return [replace(e, severity="error") if self._is_old(e) else e for e in added]

    def _is_old(self, finding: Finding) -> bool:
        old = self.before.readable([finding.path])
        return any(finding.source_line in each.text for each in old)

    def unchecked(self) -> Iterator[Unchecked]:
        """Yield what the checks could not examine."""
        new = self.syntax_errors + self.compile_errors
        firsts = [self._faults(self.after, path)[:1] for path in (*self.changed, *self.dependents)]
        if unread := [each for first in firsts for each in first if each not in new]:
            yield Unchecked("code that cannot be parsed", _places(unread))
        errors = (each for path in self.changed for each in self._compile_errors(self.after, path))
        if old := [each for each in errors if each not in new]:
            yield Unchecked("code that did not compile before either", _places(old))
        if self.interface.touches_imports and (modules := self._imports.new_unknown(self.changed)):
            names = ", ".join(f"`{name}`" for name in modules)
            yield Unchecked("new imports", f"{names} cannot be found in the project's environment.")
        if self.interface.affected and (hidden := sum(map(is_python, self.after.hidden_files()))):
            files = counted(hidden, "Python file")
            yield Unchecked("files outside the scope", f"{files} there may use what changed.")
        if ignored := [path for path in self.dependents if path in self._ignored]:
            files = ", ".join(ignored[:_LISTED])
            yield Unchecked("files that git ignores", f"{files} may use what changed.")
        if excluded := sorted({*self._written} - {*self.changed}):
            yield Unchecked(
                "excluded files", f"The settings exclude {', '.join(excluded[:_LISTED])}."
            )
        if disabled := self.before.settings.disable:
            yield Unchecked("disabled findings", f"The settings turn off {', '.join(disabled)}.")

    def _findings_in(self, snapshot: Snapshot, path: str) -> list[Finding]:
        self.context.control.checkpoint()
        analyzer = self.context.analyzer
        words = self.dependents.get(path, self._words) or self._reimported.get(path, ())
        try:
            if not is_python(path):
                return []
            if words or path in self.dependents:
                return analyzer.findings(snapshot, path, words)
            found = analyzer.review(snapshot, path)
        except Unreadable as error:
            return [Finding(path, 1, 1, 1, 1, "note", "unreadable", str(error), "")]
        # What only the compiler finds has a check of its own.
        parses = not any(b.fault for b in analyzer.inference(snapshot).resolver.module(path).blocks)
        return [each for each in found if each.code != "syntax-error" or not parses]

    def _faults(self, snapshot: Snapshot, path: str) -> list[Finding]:
        return [f for f in self._findings(snapshot, path) if f.code in ("syntax-error", *_UNREAD)]

    def _compile_errors_in(self, snapshot: Snapshot, path: str) -> list[Finding]:
        parses = is_python(path) and not self._faults(snapshot, path)
        if parses and self._words and snapshot is self.after:
            old = self.old_model.resolver.module(path) if self.before.exists(path) else None
            if new_blocks_compile(self.new_model.resolver.module(path), old):
                return []
        return compile_errors(snapshot.read(path)) if parses else []


def _only_imports(block: Block) -> bool:
    return not block.fault and all(isinstance(n, ast.Import | ast.ImportFrom) for n in block.nodes)


def _verdict(name: str, faults: list[Finding], otherwise: str) -> Check:
    return Check(name, not faults, _places(faults) or otherwise)


def _places(faults: list[Finding]) -> str:
    more = f" And {len(faults) - _LISTED:,} more." if len(faults) > _LISTED else ""
    return " ".join(f"{each.place}: {each.message}" for each in faults[:_LISTED]) + more
