"""A global that `import *` gives a second source, as local settings do to the shared ones."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from surehand.semantic.references.word_index import WordIndex
from surehand.semantic.symbols import Doubt, Symbol

if TYPE_CHECKING:
    from surehand.semantic.references.selection import Selection

_STAR = re.compile(r"(?m)^[ \t]*from +(\S+) +import +\*")


def meetings(index: WordIndex) -> Iterator[list[Symbol]]:
    """Yield the globals that meet in one module. Any of them may win, so they share their name."""
    model, word = index.model, index.word
    rivals = {index.firm.root(e) for e in index.symbols if e.is_global and not e.is_outside}
    for module in model.modules(model.texts.containing("import *")) if len(rivals) > 1 else ():
        namespaces = model.inference.namespaces
        own = [namespaces.global_name(module, word)] if word in module.globals else []
        found = filter(None, (*own, *namespaces.all_starred(module, word)))
        symbols = [Symbol.of(each) for each in found if not each.module.is_library]
        if len(set(map(index.firm.root, symbols))) > 1:
            yield symbols


def star_doubts(selection: Selection) -> Iterator[Doubt]:
    """Yield each `import *` below the definition that may replace it from outside the project."""
    model, word = selection.model, selection.word
    for each in (e for e in selection.occurrences if e.defines and e.site):
        module = each.site.module if each.site else None
        if not module or "*" not in module.globals or not any(s.is_global for s in each.symbols):
            continue
        for star in _STAR.finditer(module.document.text, each.start):
            source = model.resolver.find(star[1], module)
            is_theirs = source and source.is_library and word in source.globals
            if is_theirs or not (source or selection.functions or selection.classes):
                yield Doubt(module.path, *star.span(1), f"This may replace `{word}`.")
