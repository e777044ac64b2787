"""Give each finding its fix. The change itself often tells what that is."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from surehand.gate.audit import Audit
from surehand.gate.interface import module_words
from surehand.gate.matching import word_of
from surehand.jobs.check.arguments import parameter_names
from surehand.jobs.check.successors import successor
from surehand.jobs.shared.faults import faults_in
from surehand.syntax.unparsing import unparse
from surehand.workspace.document import is_python
from surehand.workspace.layout import module_name
from surehand.workspace.outcome import Finding

_MOST_SEARCHED = 20  # files in which the analyzer is asked for fixes


def with_fixes(audit: Audit, findings: Iterable[Finding]) -> Iterator[Finding]:
    context, searched = (
        replace(audit.context, snapshot=audit.after),
        dict[str, dict[Finding, str]](),
    )
    for finding in findings:
        fix = next(_from_the_change(audit, finding), finding.fix)
        if not fix and finding.code.startswith("undefined-") and is_python(finding.path):
            if finding.path not in searched and len(searched) < _MOST_SEARCHED:
                faults = faults_in(context, finding.path)
                searched[finding.path] = {
                    fault.finding: f"{each.title}."
                    for fault in faults
                    for each in fault.fixes
                    if each.preferred
                }
            fix = searched.get(finding.path, {}).get(finding, "")
        yield replace(finding, fix=fix)


def _from_the_change(audit: Audit, finding: Finding) -> Iterator[str]:
    word, files = word_of(finding), audit.interface.files
    if finding.code == "import-cycle":
        yield "Move one of these imports into the function that needs it."
    if "parameter named" in finding.message or "keyword argument" in finding.message:
        for file in files:
            for name in file.reshaped:
                was, now = (
                    parameter_names(each[name].bindings[-1].node) for each in (file.old, file.new)
                )
                for old, new in zip(was, now, strict=False):
                    if f"`{old}`" in finding.message and old not in now and new not in was:
                        yield f"Change `{old}` to `{new}`."
    elif finding.code.startswith("undefined-") or finding.code == "left-behind":
        for file in files:
            change = file.change
            if change.moves_to and is_python(change.path) and "module" in finding.message.lower():
                if word in module_words(change.before.path):
                    yield f"The module is now `{module_name(audit.after, change.path)}`."
            for name in (each for each in file.old if file.old[each].name == word):
                imported = file.old[name].bindings[0].imported
                homes = [
                    f for f in files if name in f.added and not f.new[name].bindings[0].imported
                ]
                if new_name := successor(file, name):
                    yield f"Change `{word}` to `{new_name.rpartition('.')[2]}`."
                elif homes and "." not in name:
                    home = module_name(audit.after, homes[0].change.path)
                    yield f"Import `{word}` from `{home}`."
                elif imported and change.path == finding.path and name not in file.new:
                    alias = file.old[name].bindings[0].node
                    source = f"from {imported.module} " if imported.name else ""
                    yield f"Restore `{source}import {unparse(alias)}`."
