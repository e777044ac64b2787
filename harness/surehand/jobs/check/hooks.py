"""Definitions that only a library asks for, so that no use is left behind when one is renamed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from surehand.gate.audit import Audit
from surehand.gate.interface import Definition, FileInterface
from surehand.jobs.check.successors import successor
from surehand.semantic.model import SemanticModel
from surehand.semantic.references.conventions import is_conventional
from surehand.workspace.outcome import Finding


def lost_to_library(audit: Audit, file: FileInterface, name: str) -> Iterator[Finding]:
    """Yield a setting, an override or an entry point that now has a name which nothing asks for."""
    new = successor(file, name)
    if not new or audit.new_model.uses(file.new[new].name):
        return
    old, now = file.old[name], file.new[new]
    if (reader := _reader(audit.old_model, old)) and not _reader(audit.new_model, now):
        message = f"{reader} looks for `{old.name}`, and nothing reads `{now.name}`."
        span = now.offset, now.offset + len(now.name)
        finding = file.change.after.finding(*span, "left-behind", message)
        yield replace(finding, fix=f"Change `{now.name}` back to `{old.name}`.")


def _reader(model: SemanticModel, definition: Definition) -> str | None:
    """Return what asks for the definition by its name, as the subject of a sentence."""
    from surehand.semantic.references import unseen  # late: most checks need none of it

    module, word = definition.module, definition.name
    if owner := definition.owner:
        homes = (each.module for each in model.inference.hierarchy.members(owner, word))
        package = next((model.inference.libraries.package_of(e) for e in homes if e.is_library), "")
    elif unseen.is_settings_module(module):
        as_read = rf"""(?m)settings\.{word}\b|^{word} = |['"]{word}['"]"""
        package = unseen.setting_reader(model, [module], word, as_read)
    else:
        return "A framework or a tool" if is_conventional(module.path, word) else None
    return f"`{package}`" if package else None
