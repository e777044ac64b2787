"""What a change put in the place of a definition."""

from __future__ import annotations

from difflib import SequenceMatcher

from surehand.gate.interface import Definition, FileInterface
from surehand.syntax.unparsing import unparse
from surehand.syntax.words import WORD


def replacements(file: FileInterface, name: str) -> list[str]:
    """Return the new definitions of the same shape that stand where this one stood."""
    gone, outer = file.old[name], name.rpartition(".")[0]
    first, last = file.change.new_range(gone.offset)
    siblings = {new: file.new[new] for new in file.added if new.rpartition(".")[0] == outer}
    return [
        new
        for new, each in siblings.items()
        if first <= each.offset < last and each.shape == gone.shape
        if not each.bindings[0].imported
    ]


def successor(file: FileInterface, name: str) -> str | None:
    """Return the new name, if one replacement has most of its code and none fits as well."""
    scores = {new: _likeness(file.old[name], file.new[new]) for new in replacements(file, name)}
    best = max(scores, key=scores.__getitem__, default=None)
    if best is None or scores[best] <= 0.5:
        return None
    rivals = [score for new, score in scores.items() if new != best] + [
        _likeness(file.old[other], file.new[best])
        for other in file.removed
        if other != name and best in replacements(file, other)
    ]
    return best if scores[best] > max(rivals, default=0) else None


def _likeness(old: Definition, new: Definition) -> float:
    return SequenceMatcher(None, _words(old), _words(new), autojunk=False).ratio()


def _words(definition: Definition) -> list[str]:
    binding = definition.bindings[0]
    parts = getattr(binding.node, "body", None) or filter(None, [binding.value])
    text = " ".join(map(unparse, parts))
    return [word for word in WORD.findall(text) if word != definition.name]
