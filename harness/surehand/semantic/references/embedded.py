"""Evidence about code and dotted paths in a string, or in a file that is not a Python module."""

from __future__ import annotations

import re

from surehand.semantic.module import Module
from surehand.semantic.references.members import meaning
from surehand.semantic.references.read_strings import follow
from surehand.semantic.references.selection import Selection
from surehand.semantic.symbols import Decision, Occurrence
from surehand.semantic.texts import is_document
from surehand.syntax.nodes import string_value
from surehand.workspace.document import Document
from surehand.workspace.layout import module_name

# `shop.api.` and `shop.api:`, or from the root, `shop/api.` and `shop/api.py::`. A logging
# configuration puts `ext://` first.
_PATH_BEFORE = re.compile(r"(?:(?<![\w./])|(?<=ext://))(?:\./)?((?:\w+/)*(?:\w+(?:\.|::?))+)\Z")
_IMPORTED = re.compile(r"(?m)(?:^|;) *(?:import|from(?= \S+ import )) (\w+)")


class Embedded:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._index, self._model, self._word = selection.index, selection.model, selection.word

    def decide(self, occurrence: Occurrence) -> Decision:
        site, selection = occurrence.site, self._selection
        is_prose = occurrence.role == "prose" and (site or is_document(occurrence.path))
        if is_prose or not (selection.owners or selection.globals):
            return False
        document = self._model.snapshot.read(occurrence.path)
        importer = site.module if site else Module(Document(document.path, ""))
        text = (string_value(site.node) or "") if site else document.text
        imports = re.findall(rf"from (\w[\w.]*) import (?:\([^)]*?|[\w, ]*?)\b{self._word}\b", text)
        if any(self._leads_to_us(importer, f"{each}.") for each in imports):
            return f"This is code that imports `{self._word}`, and it cannot be analysed."
        line = document.text[document.text.rfind("\n", 0, occurrence.start) + 1 : occurrence.start]
        is_program = site and not self._model.own_packages.isdisjoint(_IMPORTED.findall(text))
        if is_program and selection.owners and line.endswith("."):
            return f"This is code that may use `{self._word}`, and it cannot be analysed."
        if not (path := _PATH_BEFORE.search(line[-300:])) or line.lstrip().startswith("#"):
            return False
        # In a sentence, a path is only a mention.
        is_loaded = not site or not re.search(r"\s", text) or re.search(r"\bimport ", text)
        # What comes before a colon may be no part of it, as in `ignore::shop.Warning`.
        tails = (path[1][each.end() :] for each in re.finditer(r"^|:+(?=\w)", path[1]))
        paths = (re.sub(r"\.py::?|::|/", ".", each) for each in tails)
        if is_loaded and any(self._leads_to_us(importer, each) for each in paths):
            return f"This is the path of `{self._word}`, by which something may load it."
        return False

    def _leads_to_us(self, importer: Module, path: str) -> bool:
        values = follow(self._model.inference, importer, path)
        symbols = meaning(self._model.inference, values, self._word).symbols
        if any(each.module for each in symbols):
            return any(each in self._selection for each in symbols)
        # A runner may put an inner folder on `sys.path`, so the end of a module's name will do.
        homes = (each.module.path for each in self._selection.globals if each.module)
        names = (module_name(self._model.snapshot, each) for each in homes)
        return path.count(".") > 1 and any(f".{each}.".endswith(f".{path}") for each in names)
