"""The ways to fix one suspect, best first."""

from __future__ import annotations

import re
from dataclasses import dataclass

from surehand.lint.analyzer import Analyzer
from surehand.lint.import_choice import Claim, choose_imports
from surehand.lint.import_place import import_edits
from surehand.lint.suspects import Suspect
from surehand.lint.usage import Fit
from surehand.semantic.module import Module
from surehand.semantic.spans import binding_span, in_code, name_span
from surehand.workspace.edits import Edit
from surehand.workspace.outcome import Finding
from surehand.workspace.snapshot import Snapshot


@dataclass(frozen=True)
class Fix:
    label: str  # the new name, or the import
    title: str
    edits: tuple[Edit, ...]
    preferred: bool = False


def fixes(analyzer: Analyzer, snapshot: Snapshot, finding: Finding, suspect: Suspect) -> list[Fix]:
    """At most one is preferred, and only if no other has as good a claim."""
    inference = analyzer.inference(snapshot)
    module = inference.resolver.module(finding.path)
    start = module.document.offset(finding.line, finding.column)
    here = [(start, start + suspect.span[1] - suspect.span[0])]
    if suspect.code == "undefined-import" or suspect.use:
        here += _same_name(module, suspect, start)

    def change(name: str, preferred: bool) -> Fix:
        edits = tuple(Edit(*span, name) for span in here)
        return Fix(name, f"Change to `{name}`", edits, preferred)

    if suspect.receiver:
        near = [change(name, False) for name in suspect.suggestions.names]
        return [change(f"{suspect.receiver}.{suspect.word}", True), *near]
    suggestions, use = suspect.suggestions, suspect.use
    is_near_miss = suggestions.is_close and len(suspect.word) > 3
    imports, best = (
        choose_imports(inference, analyzer.indexed(snapshot), module, use, is_near_miss)
        if use
        else ([], None)
    )
    is_clear = suggestions.is_clear and not imports
    if is_clear and suspect.owner:
        is_clear = not _is_written_as_text(analyzer, snapshot, suspect.word)
    near = [change(name, is_clear and not i) for i, name in enumerate(suggestions.names)]
    is_sure = best and best.claim >= Claim.MODULE and best.fit is Fit.CONFIRMED
    has_rival = is_near_miss and not is_sure
    preferred = best.wanted if best and not has_rival else None
    added = [
        Fix(str(each), f"Add `{each}`", edits, each == preferred)
        for each in imports
        if use and (edits := import_edits(inference.resolver, module, use, each))
    ]
    return near + added if has_rival else added + near


def _same_name(module: Module, suspect: Suspect, start: int) -> list[tuple[int, int]]:
    """Other places that must change too: uses of a misspelt import, and a `global` line."""
    word, spans = suspect.word, []
    if suspect.use:
        block, declaration = suspect.use.scope.block, suspect.use.scope.declared.get(word)
        found = in_code(block, word, *block.span(declaration)) if declaration else []
        return [(module.starts[block][0] + a, module.starts[block][0] + b) for a, b in found]
    for block in module.blocks_holding(word):
        for binding in block.imports:
            if binding.name == word and module.starts[block][0] + binding_span(binding)[0] == start:
                home = module.whole(binding.scope)
                spans += [
                    (module.starts[each][0] + span[0], module.starts[each][0] + span[1])
                    for each in module.blocks_holding(word)
                    for use in each.names
                    if getattr(use.node, "id", "") == word
                    and module.home_of(word, use.scope) is home
                    for span in [name_span(each, use.node, word)]
                ]
    return spans


def _is_written_as_text(analyzer: Analyzer, snapshot: Snapshot, word: str) -> bool:
    """Return whether a string has the word, so that code may set the attribute by name."""
    paths = analyzer.indexed(snapshot).files(snapshot, "word", word)
    quoted = re.compile(rf"""["']-*{word}["']""")
    return any(quoted.search(each.text) for each in snapshot.readable(paths))
