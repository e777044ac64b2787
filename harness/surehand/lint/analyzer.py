"""The front of the analysis: the findings of a file, computed again only where they can differ."""

from __future__ import annotations

import ast
import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import TypeVar

from surehand.frameworks import FRAMEWORKS
from surehand.lint.calls import check_call
from surehand.lint.imports import check_import
from surehand.lint.members import check_attribute
from surehand.lint.mentions import check_mentions
from surehand.lint.names import check_exports, check_name
from surehand.lint.open_classes import is_filled_in, is_mixed_in, is_supplied_by_subclass
from surehand.lint.outline import changed_names
from surehand.lint.search import IndexSearch, Searches
from surehand.lint.suspects import Suspect
from surehand.lint.untyped import check_untyped
from surehand.semantic.index import ProjectIndex
from surehand.semantic.inference import Inference
from surehand.semantic.module import Module
from surehand.semantic.module_cache import ModuleCache
from surehand.semantic.resolver import ModuleResolver
from surehand.semantic.scopes import Binding, Block, Use
from surehand.syntax.nodes import last_name
from surehand.syntax.parsing import NEWEST, TOO_DEEP, compile_error
from surehand.syntax.versions import too_new
from surehand.workspace.interpreter import Interpreter, find_interpreter
from surehand.workspace.outcome import Finding
from surehand.workspace.snapshot import FileVersion, Snapshot, folder_stamp

_SUPPRESSION = re.compile(
    r"#.*?(?:\bnoqa\b(?::\s*(?P<codes>.*))?|\b(?:surehand|type|pyright|ty|pyrefly):\s*ignore\b)",
    re.IGNORECASE,
)
_FLAKE8_CODES = {
    "duplicate-key": "F60[12]",
    "format-string": r"F5[02]\d",
    "hidden-test": "F811",
    "always-true": "F63[14]",
}
_KEPT_RESULTS = 8  # files
_MOST_USERS = 10  # blocks that hold a changed name, and are checked even in a hurry

_Checked = TypeVar("_Checked", Use, Binding)


@dataclass
class _Results:
    """A file's suspects. They stand while the files that they were checked against do."""

    module: Module
    stamps: list[dict[str, FileVersion]] = field(default_factory=list)
    suspects: dict[Block, list[Suspect]] = field(default_factory=dict)
    searches: Searches = field(default_factory=dict)
    postponed: set[Block] = field(default_factory=set)  # had no suspect, but may have one now


@dataclass
class _Project:
    interpreter: Interpreter
    installed: list[object]  # changes when a package is installed
    index: ProjectIndex = field(default_factory=ProjectIndex)
    results: dict[str, _Results] = field(default_factory=dict)


class Analyzer:
    """Long-lived: it keeps what it has read from one snapshot to the next. Not thread-safe.

    With `patience`, it spends only that many seconds on a project's index before it answers.
    Its owner then calls `index(...).advance` when idle, and asks again once that is done.
    """

    def __init__(self, python: str | None = None, patience: float = math.inf) -> None:
        self.python = python
        self._patience = patience
        self._store = ModuleCache()
        self._projects: dict[tuple[Path, Path], _Project] = {}
        self._latest: Inference | None = None
        self._indexed: Snapshot | None = None
        self._seen: Snapshot | None = None  # the last for which the installed packages were checked

    def resolver(self, snapshot: Snapshot) -> ModuleResolver:
        return ModuleResolver(snapshot, self._project(snapshot).interpreter, self._store)

    def inference(self, snapshot: Snapshot) -> Inference:
        if self._latest is None or self._latest.resolver.snapshot is not snapshot:
            resolver = self.resolver(snapshot)
            search = IndexSearch(resolver, self.indexed)
            self._latest = Inference(resolver, FRAMEWORKS, search, search.derived)
        return self._latest

    def index(self, snapshot: Snapshot) -> ProjectIndex:
        return self._project(snapshot).index

    def expire_indexes(self) -> None:
        for project in self._projects.values():
            project.index.expire()

    def indexed(self, snapshot: Snapshot) -> ProjectIndex:
        """The index, brought as far as patience allows."""
        index = self.index(snapshot)
        snapshot.asked.add(("is indexed",))
        if self._patience == math.inf:
            if self._indexed is None or self._indexed.inputs is not snapshot.inputs:
                index.complete(snapshot)
                self._indexed = snapshot
        elif not index.has_begun:
            index.advance(snapshot, self._patience)
        return index

    def adopt(self, snapshot: Snapshot, index: ProjectIndex) -> None:
        """Use an index that is complete for this snapshot."""
        self._project(snapshot).index, self._indexed = index, snapshot

    def forget(self, snapshot: Snapshot, path: str) -> None:
        """Drop what is kept of a file's check, so that the next one starts afresh."""
        self._project(snapshot).results.pop(path, None)

    def findings(
        self, snapshot: Snapshot, path: str, words: Collection[str] = (), *, hurried: bool = False
    ) -> list[Finding]:
        """With `words`, only syntax errors and the findings about those names.

        A `hurried` answer holds nothing stale, but may lack a finding that an edit has just
        caused far from itself. `catch_up` then does what was put off.
        """
        module = self.inference(snapshot).resolver.module(path)
        found = self.suspects(snapshot, path, words, hurried=hurried)
        return sorted([*self._faults(snapshot, module), *(finding for finding, _ in found)])

    def catch_up(self, snapshot: Snapshot, path: str) -> Iterator[None]:
        """Check the blocks that a hurried answer put off, with a pause after each."""
        kept = self._project(snapshot).results
        if path in kept and kept[path].postponed:
            inference = self.inference(snapshot)
            results = self._results(inference, inference.resolver.module(path), hurried=True)
            while results.postponed and kept.get(path) is results:
                block = results.postponed.pop()
                results.suspects[block] = _check(inference, results.module, block)
                results.searches |= _search_of(inference).made
                yield

    def suspects(
        self, snapshot: Snapshot, path: str, words: Collection[str] = (), *, hurried: bool = False
    ) -> Iterator[tuple[Finding, Suspect]]:
        if snapshot.is_excluded(path):
            return
        inference = self.inference(snapshot)
        module = inference.resolver.module(path)
        if words:
            found = {b: _check(inference, module, b, words) for b in module.blocks_holding(*words)}
        else:
            found = self._results(inference, module, hurried).suspects
        for block, suspects in found.items():
            for suspect in suspects:
                if suspect.code in snapshot.settings.disable:
                    continue
                finding = _finding(module, block, suspect.span, suspect.code, suspect.message)
                is_hidden = snapshot.honours_ignores and _is_suppressed(block, suspect)
                if not is_hidden and not self._is_excused(snapshot, module, suspect):
                    yield finding, suspect

    def review(self, snapshot: Snapshot, path: str) -> list[Finding]:
        """The findings, and the faults that are not worth looking for at each keystroke."""
        from surehand.lint.other_faults import other_faults  # late: pyflakes loads slowly

        found = self.findings(snapshot, path)
        module = self.inference(snapshot).resolver.module(path)
        found += (
            _finding(module, block, each.span, each.code, each.message)
            for block, each in other_faults(module)
            if not (snapshot.honours_ignores and _is_suppressed(block, each))
        )
        document, parses = module.document, not any(block.fault for block in module.blocks)
        if parses and (error := compile_error(document)):
            at = document.ast_offset(error.lineno or 1, (error.offset or 1) - 1)
            found.append(document.finding(at, at, "syntax-error", f"{error.msg}."))
        return sorted(found)

    def _project(self, snapshot: Snapshot) -> _Project:
        key = snapshot.root, snapshot.scope
        project = self._projects.get(key)
        if project and self._seen is snapshot:
            return project
        self._seen = snapshot
        if project and project.installed != _installed(snapshot, project.interpreter):
            project, self._store, self._indexed = None, ModuleCache(), None
        if project is None:
            interpreter = find_interpreter(snapshot.root, self.python)
            project = self._projects[key] = _Project(interpreter, _installed(snapshot, interpreter))
        return project

    def _results(self, inference: Inference, module: Module, hurried: bool) -> _Results:
        snapshot, search = inference.resolver.snapshot, _search_of(inference)
        kept = self._project(snapshot).results
        old = kept.pop(module.path, None)
        if not old or not _others_are_unchanged(old, snapshot):
            old = _Results(module)
        names = changed_names(old.module, module)
        if search.differs(old.searches, module):
            names = names or set()
        known, postponed = old.suspects, old.postponed & module.starts.keys()
        if names is not None:
            clean = [block for block in module.blocks if known.get(block) == []]
            users = (block for block in clean if any(name in block.text for name in names))
            postponed = set(clean).difference(islice(users, _MOST_USERS))
            known = {block: [] for block in postponed}
        if not hurried:
            known, postponed = {b: known[b] for b in known.keys() - postponed}, set()
        suspects = {
            b: known[b] if b in known else _check(inference, module, b) for b in module.blocks
        }
        is_reused = bool(known) and names is None
        earlier = {path: stamp for each in old.stamps if is_reused for path, stamp in each.items()}
        searches = (old.searches if is_reused else {}) | search.made
        stamps = [earlier, inference.resolver.stamps]
        kept[module.path] = results = _Results(module, stamps, suspects, searches, postponed)
        if len(kept) > _KEPT_RESULTS:
            del kept[next(iter(kept))]
        return results

    def _is_excused(self, snapshot: Snapshot, module: Module, suspect: Suspect) -> bool:
        interactive = module.document.interactive
        if interactive and suspect.code == "undefined-name" and interactive.supplies(suspect.word):
            return True
        if not suspect.excuses and not suspect.is_doubtful:
            return False
        index = self.indexed(snapshot)
        if not index.is_complete and (suspect.is_doubtful or suspect.code != "undefined-name"):
            return True
        if any(all(index.has(snapshot, *mark) for mark in each) for each in suspect.excuses):
            return True
        inference, cls = self.inference(snapshot), suspect.owner
        if cls and not cls.exact and is_supplied_by_subclass(inference, cls, suspect.word):
            return True
        if suspect.is_doubtful or (cls and not cls.exact and is_mixed_in(inference, cls)):
            is_repeated = index.repeats(snapshot, module.document, suspect.word)
            if is_repeated or not suspect.suggestions.is_slip:
                return True
        return cls is not None and is_filled_in(inference, cls)

    def _faults(self, snapshot: Snapshot, module: Module) -> Iterator[Finding]:
        version = self.inference(snapshot).resolver.python_version(module) or NEWEST
        for block in module.blocks:
            if fault := block.fault:
                at = block.document.offset(fault.lineno or 1, max(fault.offset or 1, 1))
                finding = _finding(module, block, (at, at), "syntax-error", f"{fault.msg}.")
                if fault.msg == TOO_DEEP:
                    message = (
                        "This statement is nested too deeply to analyse, so it is not checked."
                    )
                    yield replace(finding, severity="note", code="too-deep", message=message)
                elif version > NEWEST:
                    yield replace(
                        finding, severity="note", code="unparsed", message=_unreadable(version)
                    )
                    return
                else:
                    yield finding
            if version not in block.too_new:
                block.too_new[version] = list(too_new(block.text, block.nodes, version))
            for at, message in block.too_new[version]:
                yield _finding(module, block, (at, at), "syntax-error", message)


def _unreadable(version: tuple[int, int]) -> str:
    ours, theirs = f"3.{NEWEST[1]}", f"3.{version[1]}"
    return (
        f"Surehand reads syntax up to Python {ours} and cannot parse this, which may be valid in "
        f"the project's Python {theirs}. Install Surehand with Python {theirs} to have it checked."
    )


def _installed(snapshot: Snapshot, interpreter: Interpreter) -> list[object]:
    sites = [path for path in map(str, interpreter.package_paths) if path.endswith("-packages")]
    return list(map(folder_stamp, [*sites, f"{snapshot.root}/.venv", f"{snapshot.root}/venv"]))


def _check(
    inference: Inference, module: Module, block: Block, words: Collection[str] = ()
) -> list[Suspect]:
    def wanted(among: list[_Checked]) -> list[_Checked]:
        return [each for each in among if _is_about(each.node, words)] if words else among

    block.expand()
    has_mentions = not words or any(map(block.may_mention, words))
    mentions = check_mentions(inference, module, block) if has_mentions else ()
    try:
        found = [check_name(inference, module, use) for use in wanted(block.names)]
        found += [
            check_attribute(inference, module, use) or check_untyped(inference, module, use)
            for use in wanted(block.attributes)
        ]
        found += [check_import(inference, module, each) for each in wanted(block.imports)]
        found += [s for use in wanted(block.calls) for s in check_call(inference, module, use)]
        found += [each for each in mentions if not words or each.word in words]
        found += check_exports(inference, module, block) if "__all__" in block.text else ()
    except RecursionError:
        return []
    # One misspelt module is reported once, however many names come from it.
    unique = {suspect.span: suspect for suspect in found if suspect}
    likely = (each for each in unique.values() if each.suggestions.is_slip or not each.is_doubtful)
    return [each for each in likely if each.word not in module.unparsed_words]


def _is_about(node: ast.AST, words: Collection[str]) -> bool:
    if isinstance(node, ast.Call) and any(each.arg in words for each in node.keywords):
        return True
    return (node.name if isinstance(node, ast.alias) else last_name(node)) in words


def _search_of(inference: Inference) -> IndexSearch:
    assert isinstance(inference.search, IndexSearch)
    return inference.search


def _others_are_unchanged(old: _Results, snapshot: Snapshot) -> bool:
    others = (pair for each in old.stamps for pair in each.items() if pair[0] != old.module.path)
    return all(snapshot.stamp(path) == stamp for path, stamp in others)


def _finding(
    module: Module, block: Block, span: tuple[int, int], code: str, message: str
) -> Finding:
    if module.document.interactive:  # a block knows neither its cell nor what its masks hide
        start = module.starts[block][0]
        return module.document.finding(start + span[0], start + span[1], code, message)
    finding, above = block.document.finding(*span, code, message), module.starts[block][1] - 1
    return replace(
        finding, path=module.path, line=finding.line + above, end_line=finding.end_line + above
    )


def _is_suppressed(block: Block, suspect: Suspect) -> bool:
    codes = rf"\b(?:{suspect.code}|{_FLAKE8_CODES.get(suspect.code, 'F82[123]|F405')})"
    starts = [suspect.span[1], *([] if suspect.opening is None else [suspect.opening])]
    places = map(block.document.position, starts)
    matches = (_SUPPRESSION.search(block.document.line(line), at - 1) for line, at in places)
    return any(each and (not each["codes"] or re.search(codes, each["codes"])) for each in matches)
