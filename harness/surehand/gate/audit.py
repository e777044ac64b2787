"""What a change breaks in the project's code. The gate and `check` both judge by this.

The change cannot silence it: no ignore comment counts, and the settings are those from before.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property

from surehand.context import Context
from surehand.gate.compiling import compile_errors
from surehand.gate.cycles import Importer, top_level_imports
from surehand.gate.imports import lost_imports, unknown_modules
from surehand.gate.interface import Interface, compare_interfaces
from surehand.gate.matching import Matcher
from surehand.semantic.inference import Inference
from surehand.semantic.module import Module
from surehand.workspace.document import Document, is_python
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import Check, Finding, Unchecked, counted
from surehand.workspace.snapshot import Snapshot, Unreadable

_UNREAD = ("unparsed", "too-deep", "unreadable")  # the codes of what the analyzer passed over
_LISTED = 3


class Audit:
    """With `words`, the change is known only to swap those names."""

    def __init__(
        self, context: Context, changes: Sequence[FileChange], words: Sequence[str] = ()
    ) -> None:
        self.context, self.changes = context, changes
        self._words = () if any(change.removed_path for change in changes) else tuple(words)
        settings = replace(context.snapshot.settings, exclude=())
        self.before = context.snapshot.unsilenced(settings)
        self.after = context.snapshot.with_changes(changes).unsilenced(settings)
        self.old_model = replace(context, snapshot=self.before).semantic_model()
        self.new_model = context.model_after(self.old_model, self.after)
        self.changed = [c.path for c in changes if is_python(c.path) and not c.deletes]
        self._old_paths = {c.path: c.before.path for c in changes if not c.creates}
        self._old, self._new = (
            Inference(context.analyzer.resolver(s)) for s in (self.before, self.after)
        )
        self._findings = cache(self._findings_in)
        self._compile_errors = cache(self._compile_errors_in)

    def checks(self) -> Iterator[Check | Unchecked]:
        """Yield each verdict as it is reached, so that a caller can stop at the first failure."""
        if not self.changed and not any(is_python(each.before.path) for each in self.changes):
            return
        parsed = [path for path in self.changed if not self._faults(self.after, path)]
        if parsed or self.syntax_errors:
            yield _verdict("parses", self.syntax_errors, counted(len(parsed), "file"))
        compiled = [path for path in parsed if self._compile_errors(self.after, path) == []]
        if compiled or self.compile_errors:
            yield _verdict("compiles", self.compile_errors, counted(len(compiled), "file"))
        files = counted(len(self.changed), "changed file")
        if self.dependents:
            files += f" and {counted(len(self.dependents), 'other')} that may depend on the change"
        yield _verdict("adds no finding", self.findings, files)
        if self._touches_imports:
            detail = "none is lost, and no new cycle fails"
            yield _verdict("imports still work", self.lost_imports + self.cycles, detail)
        yield from self.unchecked()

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
        special = {
            word for word in interface.affected if word.startswith("__") and word.endswith("__")
        }
        words = interface.affected - special
        texts = self.new_model.texts
        for word in list(words):  # a subclass or an alias stands for the name
            words.update(*texts.subclasses(word).values())
        for word in sorted(words):
            self.context.control.checkpoint()
            for path in texts.sources_holding(word):
                found.setdefault(path, set(special)).add(word)
        for word in interface.retyped:
            found |= {path: set() for path in texts.sources_holding(word)}
        changed = set(self.changed)
        return {path: tuple(sorted(found[path])) for path in sorted(found) if path not in changed}

    @cached_property
    def syntax_errors(self) -> list[Finding]:
        new = [each for path in self.changed for each in self._faults(self.after, path)]
        errors = [each for each in new if each.code in ("syntax-error", "unparsed")]
        return (
            self.matcher.added(errors, lambda path: self._faults(self.before, path))
            if errors
            else []
        )

    @cached_property
    def compile_errors(self) -> list[Finding]:
        new = [
            each for path in self.changed for each in self._compile_errors(self.after, path) or ()
        ]
        return (
            self.matcher.added(new, lambda path: self._compile_errors(self.before, path) or [])
            if new
            else []
        )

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
        paths = [*self.changed, *self.dependents] if self._touches_imports else []
        found = (lost_imports(self._old, self._new, *pair) for pair in self._modules(paths))
        return sorted({finding for each in found for finding in each})

    @cached_property
    def cycles(self) -> list[Finding]:
        """Where a module that could be imported, or a new one, now fails because of a cycle."""
        if not self._touches_imports:
            return []
        old, new = Importer(self._old), Importer(self._new)
        for path in new.in_cycles_with(each for each in self.changed if each.endswith(".py")):
            self.context.control.checkpoint()
            if failure := new.failure(path):
                # A new module is not to blame for an old cycle that it imports.
                suspects = (self._old_paths.get(each, each) for each in (path, failure.path))
                known = next(filter(self.before.exists, suspects), None)
                if not known or not old.failure(known):
                    return [failure]
        return []

    def unchecked(self) -> Iterator[Unchecked]:
        """Yield what the checks could not examine."""
        unread, uncompiled = [], []
        for path in (*self.changed, *self.dependents):
            if faults := self._faults(self.after, path):
                if faults[0] not in self.syntax_errors or faults[0].code in _UNREAD:
                    unread.append(f"{path}:{faults[0].line}: {faults[0].message}")
            elif path not in self.dependents:
                errors = self._compile_errors(self.after, path)
                if errors is None:
                    uncompiled.append(f"{path} has syntax that is newer than Surehand's Python.")
                elif errors and errors[0] not in self.compile_errors:
                    uncompiled.append(f"{path}:{errors[0].line} did not compile before, either.")
        if unread:
            yield Unchecked("code that cannot be parsed", _some(unread))
        if uncompiled:
            yield Unchecked("compiles", _some(uncompiled))
        if self._touches_imports and (modules := self._new_unknown_modules()):
            names = ", ".join(f"`{name}`" for name in modules)
            yield Unchecked("new imports", f"{names} cannot be found in the project's environment.")
        if self.interface.affected and (hidden := sum(map(is_python, self.after.hidden_files()))):
            yield Unchecked(
                "files outside the scope", f"{counted(hidden, 'Python file')} not read."
            )
        if disabled := self.before.settings.disable:
            yield Unchecked("disabled findings", f"The settings turn off {', '.join(disabled)}.")

    @cached_property
    def _touches_imports(self) -> bool:
        """Whether imports, or the names that they take, are not as they were."""

        def outline(document: Document) -> object:
            lines = [line for line in document.text.splitlines() if "import" in line]
            return [each[:3] for each in top_level_imports(document.text)], lines

        return not self._words and any(
            file.change.removed_path
            or [name for name in file.old if "." not in name]
            != [name for name in file.new if "." not in name]
            or any(file.new[name].bindings[0].imported for name in file.reshaped)
            or outline(file.change.before) != outline(file.change.after)
            for file in self.interface.files
            if is_python(file.change.before.path)
        )

    def _new_unknown_modules(self) -> list[str]:
        now = {
            name
            for _, new in self._modules(self.changed)
            for name in unknown_modules(self._new, new)
        }
        old_paths = filter(is_python, self._old_paths.values()) if now else ()
        had = (unknown_modules(self._old, each) for each in self.old_model.modules(old_paths))
        lost = {each.message.split("`")[1].partition(".")[0] for each in self.lost_imports}
        return sorted(now.difference(lost, *had))

    def _modules(self, paths: Iterable[str]) -> Iterator[tuple[Module, Module]]:
        """Each file before and after. A new file stands for itself."""
        for new in self.new_model.modules(paths):
            moved_from = self._old_paths.get(new.path, new.path)
            yield (
                next(self.old_model.modules([moved_from] if moved_from != new.path else []), new),
                new,
            )

    def _findings_in(self, snapshot: Snapshot, path: str) -> list[Finding]:
        self.context.control.checkpoint()
        analyzer, words = self.context.analyzer, self.dependents.get(path, self._words)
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

    def _compile_errors_in(self, snapshot: Snapshot, path: str) -> list[Finding] | None:
        parses = is_python(path) and not self._faults(snapshot, path)
        return compile_errors(snapshot.read(path)) if parses else []


def _verdict(name: str, faults: list[Finding], otherwise: str) -> Check:
    details = [f"{fault.path}:{fault.line}: {fault.message}" for fault in faults]
    return Check(name, not faults, _some(details) or otherwise)


def _some(sentences: list[str]) -> str:
    more = f" And {len(sentences) - _LISTED:,} more." if len(sentences) > _LISTED else ""
    return " ".join(sentences[:_LISTED]) + more
