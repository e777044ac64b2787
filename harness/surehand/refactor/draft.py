"""A refactoring in the making: its edits to each file, its doubts, and its way to the gate."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from surehand import gate
from surehand.context import Context
from surehand.refactor.layout import removals, without_items, wrapped
from surehand.refactor.source import Source
from surehand.semantic.doctests import Examples
from surehand.semantic.model import SemanticModel
from surehand.semantic.module import Module
from surehand.semantic.site import Site
from surehand.semantic.symbols import Doubt, Reference
from surehand.semantic.values import UNKNOWN, Values
from surehand.workspace.document import Document, is_python
from surehand.workspace.edits import Edit, FileChange
from surehand.workspace.neighbours import require_no_outside_users
from surehand.workspace.outcome import (
    Check,
    Choice,
    Finding,
    Outcome,
    Refusal,
    Unchecked,
    counted,
)
from surehand.workspace.snapshot import Snapshot

_ENDS_IN_GAP = re.compile(r"(\r?\n)(?:\r?\n)+\Z")


@dataclass
class Plan:
    changes: list[FileChange]
    summary: str
    checks: list[Check | Unchecked] = field(default_factory=list)  # what planning examined
    moves_tests: bool = False  # tests may be gone from where they were


class Draft:
    """Edits refer to a file's text as of the last `flush`, and paths are those before any move."""

    def __init__(self, context: Context, skip: Sequence[str] = ()) -> None:
        self.context, self.snapshot = context, context.snapshot
        self.moves: dict[str, str] = {}
        self.deleted: set[str] = set()
        self.skip = tuple(skip)
        self.notes: list[str] = []  # sentences for the summary
        self._doubts: list[Finding] = []
        self._documents: dict[str, Document] = {}
        self._sources: dict[object, Source] = {}
        self._edits: dict[str, list[Edit]] = defaultdict(list)
        self._removed: dict[Source, list[ast.stmt]] = defaultdict(list)
        self._items: dict[tuple[Source, ast.AST], list[ast.AST]] = defaultdict(list)

    @cached_property
    def model(self) -> SemanticModel:
        """The model of the project before the edit."""
        return self.context.semantic_model()

    @property
    def edited(self) -> list[str]:
        """The Python files that are changed or made, as of the last `flush`."""
        return list(filter(is_python, self._documents))

    @property
    def new_names(self) -> set[str]:
        """The names of the modules and folders that the edit may have made."""
        new = (p for p in (*self._documents, *self.moves.values()) if not self.snapshot.exists(p))
        return {part for path in new for part in path.removesuffix(".py").split("/")}

    def document(self, path: str) -> Document:
        return self._documents.get(path) or self.snapshot.read(path)

    def source(self, path: str) -> Source:
        if path not in self._sources:
            self.context.control.checkpoint()
            self._sources[path] = Source(self.document(path))
        return self._sources[path]

    def source_of(self, module: Module) -> Source:
        if not isinstance(module, Examples):
            return self.source(module.path)
        key = module.path, module.document.text and module.file_offset(0)
        if key not in self._sources:
            self._sources[key] = Source(module.document, module)
        return self._sources[key]

    def locate(self, reference: Reference) -> tuple[Source, ast.AST] | None:
        """Return the node of a reference, if it is in Python code."""
        if not reference.site:
            return None
        source = self.source_of(reference.site.module)
        node = source.node_at(reference.start)
        return (source, node) if node else None

    def type_of(self, source: Source, node: ast.AST) -> Values:
        """Ask the model about a name, an attribute or a call of a file that is not yet edited."""
        module, (start, end) = (
            source.examples or self.model.resolver.module(source.path),
            source.span(node),
        )
        for block, (offset, _) in module.starts.items():
            if offset <= start < offset + len(block.text):
                for use in (*block.expand().names, *block.attributes, *block.calls):
                    if type(use.node) is type(node):
                        if block.span(use.node) == (start - offset, end - offset):
                            return self.model.type_of(Site(module, use.scope, use.node))
        return UNKNOWN

    def edit(self, where: Source | str, edit: Edit) -> None:
        path = where if isinstance(where, str) else where.path
        if isinstance(where, Source) and where.examples:
            if "\n" in edit.text + where.document.text[edit.start : edit.end]:
                place = self.document(path).place(where.file_offset(edit.start))
                raise Refusal(f"{place}: This doctest would need an edit over several lines.")
            edit = Edit(where.file_offset(edit.start), where.file_offset(edit.end), edit.text)
        self._edits[path].append(replace(edit, text=self.document(path).styled(edit.text)))

    def is_edited(self, path: str, start: int, end: int) -> bool:
        return any(each.start < end and start < each.end for each in self.edits_in(path))

    def edits_in(self, path: str) -> list[Edit]:
        return self._edits.get(path, [])

    def replace(self, source: Source, node: ast.AST, text: str) -> None:
        self.edit(source, Edit(*source.span(node), text))

    def insert(self, source: Source, line: int, text: str) -> None:
        """Put whole lines above a line, or at the end of the file."""
        start, whole = source.document.line_start(line), source.document.text
        is_open = start == len(whole) and whole[-1:] not in "\r\n"
        self.edit(source, Edit(start, start, "\n" * is_open + text))

    def remove(self, source: Source, statement: ast.stmt) -> None:
        """Take out a statement. A block that this empties gets a `pass`."""
        if source.examples:
            self.replace(source, statement, "pass")
        else:
            self._removed[source].append(statement)

    def remove_item(self, source: Source, parent: ast.AST, item: ast.AST) -> None:
        self._items[source, parent].append(item)

    def rewrite(self, document: Document) -> None:
        """Set a file's whole text. It must have no edits waiting."""
        self._documents[document.path] = document
        self._sources.pop(document.path, None)

    def flush(self) -> None:
        for (source, parent), items in self._items.items():
            for each in without_items(source, parent, items):
                self.edit(source, each)
        self._items.clear()
        for source, statements in self._removed.items():
            cuts = list(removals(source, statements))
            kept = [
                each
                for each in self._edits[source.path]
                if not any(cut.start < each.end and each.start < cut.end for cut in cuts)
            ]
            self._edits[source.path] = kept + cuts
        for path, edits in self._edits.items():
            self._documents[path] = FileChange.edit(self.document(path), edits).after
            self._sources.pop(path, None)
        self._edits.clear()
        self._removed.clear()

    def doubt(self, path: str, start: int, end: int, reason: str) -> None:
        document = self.snapshot.read(path)
        if document.place(start) not in self.skip:
            self._doubts.append(document.finding(start, end, "refactor-doubt", reason, "warning"))

    def add_doubt(self, doubt: Doubt) -> None:
        self.doubt(doubt.path, doubt.start, doubt.end, doubt.reason)

    def doubt_at(self, source: Source, node: ast.AST, reason: str) -> None:
        start, end = map(source.file_offset, source.span(node))
        self.doubt(source.path, start, end, reason)

    def doubt_about(self, reference: Reference, reason: str) -> None:
        """A reference that is in doubt already keeps its own reason."""
        reason = reference.reason if reference.certainty == "possible" else reason
        self.doubt(reference.path, reference.start, reference.end, reason)

    def require_certainty(self) -> None:
        if not (doubts := sorted(set(self._doubts))):
            return
        places = list(dict.fromkeys(f"{each.path}:{each.line}" for each in doubts))
        more = f" ({counted(len(places) - 1, 'more place')} in doubt.)" if places[1:] else ""
        raise Refusal(
            f"Nothing is changed. {places[0]}: {doubts[0].message}{more} "
            "If a place needs no change, pass over it with --skip PATH:LINE.",
            findings=doubts,
            choices=[Choice("Leave these", "they need no change", {"skip": [*self.skip, *places]})],
        )

    def require_whole_project(self, word: str) -> None:
        """Refuse if a file that may use the word is fenced off, or cannot be read."""
        if self.snapshot.scope != self.snapshot.root:
            for path in filter(is_python, self.snapshot.hidden_files()):
                raise Refusal(f"The scope hides {path}, which may use `{word}`. Use no scope.")
        for path in self.model.texts.sources_holding(word):
            self.snapshot.read(path)
        require_no_outside_users(self.snapshot, [word])

    def changes(self) -> list[FileChange]:
        self.flush()
        found = []
        for path in sorted({*self._documents, *self.moves, *self.deleted}):
            if not self.snapshot.exists(path):
                found.append(FileChange.create(path, self._documents[path].text))
                continue
            old = self.snapshot.read_any(path)
            new = self._documents.get(path, old)
            edits = FileChange.rewrite(old, new.text).edits if new is not old else ()
            if path in self.deleted:
                found.append(FileChange.delete(old))
            elif path in self.moves:
                found.append(FileChange.move(old, self.moves[path], edits))
            elif edits:
                found.append(FileChange.edit(old, edits))
        return found

    def plan(self, summary: str, *checks: Check | Unchecked, moves_tests: bool = False) -> Plan:
        """Stop at any doubt. Otherwise wrap the lines that have grown too long, and finish."""
        self.require_certainty()
        self.flush()
        edited = self.edited
        known = {
            line.strip()
            for document in self.snapshot.readable([*edited, *self.deleted])
            for line in document.text.splitlines()
        }
        for path in edited:
            self._documents[path] = self._finished(
                wrapped(self.document(path), known, self.snapshot)
            )
        if self.skip:
            checks += (Unchecked("the places that you skipped", ", ".join(self.skip)),)
        summary = "\n".join([summary, *dict.fromkeys(self.notes)])
        return Plan(self.changes(), summary, list(checks), moves_tests)

    def _finished(self, new: Document) -> Document:
        """A file that was empty along the way has lost its line ends, and may end in a gap."""
        old = self.snapshot.read(new.path) if self.snapshot.exists(new.path) else new
        text = old.styled(new.text) if old.styled(old.text) == old.text else new.text
        if old is new or not _ENDS_IN_GAP.search(old.text):
            text = _ENDS_IN_GAP.sub(r"\1", text)
        return replace(new, text=text)


@dataclass
class _Checks:
    """A plan's checks. If the project has changed since it was made, it is made again."""

    planner: Callable[[Context], Plan]
    runs_tests: bool
    made: tuple[Snapshot, Plan] | None

    def __getstate__(self) -> dict[str, Any]:
        return vars(replace(self, made=None))

    def __call__(self, context: Context, after: Snapshot) -> Iterator[Check | Unchecked]:
        if self.made and self.made[0] is context.snapshot:
            plan = self.made[1]
        else:
            plan = self.planner(context)
            stale = [
                each.path
                for each in plan.changes
                if not each.deletes
                if not after.exists(each.path) or after.read_any(each.path).text != each.after.text
            ]
            detail = f"{', '.join(stale)} changed. Run the job again." if stale else ""
            yield Check("still covers every use", not stale, detail)
        yield from plan.checks
        if self.runs_tests:
            from surehand.gate.tests import compare_tests  # late: the runner is slow to import

            moved = {each.before.path: each.path for each in plan.changes if each.moves_to}
            yield compare_tests(context, after, renamed=moved, may_remove=plan.moves_tests).check()


def offer(context: Context, planner: Callable[[Context], Plan], verify: bool) -> Outcome:
    """Make a plan and send it through the gate. The planner must be one that can be pickled."""
    plan = planner(context)
    checks = _Checks(planner, verify, (context.snapshot, plan))
    return Outcome.offering(gate.propose(context, plan.changes, checks), plan.summary)
