"""Evidence about code and dotted paths in a string, or in a file that is not a Python module."""

from __future__ import annotations

import re
from functools import cache, cached_property

from surehand.semantic.built_strings import whole_string, whole_text
from surehand.semantic.module import Module
from surehand.semantic.references.members import meaning
from surehand.semantic.references.read_strings import follow, is_shown
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.symbols import Decision, Occurrence
from surehand.semantic.texts import is_document, is_script, whole_words
from surehand.syntax.built_text import HOLE
from surehand.workspace.document import Document
from surehand.workspace.layout import module_name

# `shop.api.` and `shop.api:`, or from the root, `shop/api.` and `shop/api.py::`. A logging
# configuration puts `ext://` first.
_PATH_BEFORE = re.compile(r"(?:(?<![\w./])|(?<=ext://))(?:\./)?((?:\w+/)*(?:\w+(?:\.|::?))+)\Z")
_END_OF_PATH = re.compile(rf"(?:{HOLE}|\A(?=\w))([\w.]*)[.:]\Z")  # other code may add its start
_FROM_UNKNOWN = re.compile(rf"from \S*{HOLE}\S* import [\w, (]*\Z")
_VALUE = r"""(?m)[=:] *['"]?{}['",]*\s*$"""
_IMPORTED = re.compile(r"(?m)(?:^|;) *(?:import|from(?= \S+ import )) (\w+)")


class Embedded:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._index, self._model, self._word = selection.index, selection.model, selection.word
        self._of_string = cache(self._decide_on_string)

    def decide(self, occurrence: Occurrence) -> Decision:
        site, selection = occurrence.site, self._selection
        is_prose = occurrence.role == "prose" and (site or is_document(occurrence.path))
        if is_prose or not (selection.owners or selection.globals):
            return False
        if site:
            return self._of_string(whole_string(site))
        text = self._model.snapshot.read(occurrence.path).text
        found = self._in_text(Module(Document(occurrence.path, "")), text, occurrence.start)
        return found or self._in_configuration(occurrence, text)

    def _in_configuration(self, occurrence: Occurrence, text: str) -> Decision:
        """A tool may start inside the package, or get the module and the name as two values."""
        line = text[text.rfind("\n", 0, occurrence.start) + 1 : occurrence.start]
        if line.lstrip().startswith("#") or occurrence.tag or not self._homes:
            return False
        line, rest = line[-300:], text[occurrence.start : occurrence.end + 20].partition("\n")[0]
        is_value = re.search(_VALUE.format(self._word), line + rest)
        for module in self._homes:
            path = tails_of(module, is_quoted=is_script(occurrence.path))
            whole = module.replace(".", "[./]") + r"(?:\.py)?"
            if (
                re.search(rf"{path}[.:]\Z", line)
                or (is_value and re.search(_VALUE.format(whole), text))
                or (line.endswith(".") and re.search(rf"\bimport {whole} as\b", text))
            ):
                return f"A tool may load `{self._word}` by this name."
        return False

    def _decide_on_string(self, string: Site) -> Decision:
        if is_shown(string):
            return False
        text = whole_text(self._model.inference, string)
        found = (self._in_string(string, text, at) for at, _ in whole_words(text, self._word))
        return next(filter(None, found), False)

    def _in_string(self, site: Site, text: str, at: int) -> Decision:
        selection, word, before = self._selection, self._word, text[max(at - 300, 0) : at]
        # In a sentence, a path is only a mention. In a command, it has a colon.
        is_loaded = not re.search(r"\s", text) or before.endswith(":") or "import " in text
        if found := self._in_text(site.module, text, at, may_be_path=is_loaded):
            return found
        is_label = self._index.is_history(site.module.path)  # as in `to="book.Book"`
        tail = _END_OF_PATH.search(before) if is_loaded and not is_label else None
        if tail and self._ends_with(tail[1]):
            return f"This may end a path of `{word}`, by which something may load it."
        is_program = not self._model.own_packages.isdisjoint(_IMPORTED.findall(text))
        is_starred = selection.globals and "import *" in text
        is_imported = selection.globals and _FROM_UNKNOWN.search(before)
        is_code = bool(is_imported or (is_program and (before.endswith(".") or is_starred)))
        return is_code and f"This is code that may use `{word}`, and it cannot be analysed."

    def _in_text(self, importer: Module, text: str, at: int, may_be_path: bool = True) -> Decision:
        imports = re.findall(rf"from (\w[\w.]*) import (?:\([^)]*?|[\w, ]*?)\b{self._word}\b", text)
        if any(self._leads_to_us(importer, f"{each}.") for each in imports):
            return f"This is code that imports `{self._word}`, and it cannot be analysed."
        line = text[text.rfind("\n", 0, at) + 1 : at]
        path = _PATH_BEFORE.search(line[-300:]) if may_be_path else None
        if not path or line.lstrip().startswith("#"):
            return False
        # What comes before a colon may be no part of it, as in `ignore::shop.Warning`.
        tails = (path[1][each.end() :] for each in re.finditer(r"^|:+(?=\w)", path[1]))
        paths = (re.sub(r"\.py::?|::|/", ".", each) for each in tails)
        if any(self._leads_to_us(importer, each) for each in paths):
            return f"This is the path of `{self._word}`, by which something may load it."
        return False

    def _leads_to_us(self, importer: Module, path: str) -> bool:
        values = follow(self._model.inference, importer, path)
        symbols = meaning(self._model.inference, values, self._word).symbols
        if any(each.module for each in symbols):
            return any(each in self._selection for each in symbols)
        # A runner may put an inner folder on `sys.path`, so the end of a module's name will do.
        return path.count(".") > 1 and self._ends_with(path[:-1])

    def _ends_with(self, tail: str) -> bool:
        """Return whether the name of a module that has our global ends with these parts."""
        return any(not tail or f".{each}".endswith(f".{tail.lstrip('.')}") for each in self._homes)

    @cached_property
    def _homes(self) -> list[str]:
        paths = (each.module.path for each in self._selection.globals if each.module)
        return [module_name(self._model.snapshot, each) for each in paths]


def tails_of(module: str, *, is_quoted: bool = False) -> str:
    """Return a pattern for the module's name or path, from any of its packages onwards."""
    parts = [re.escape(each) for each in module.split(".")]
    tails = "|".join("[./]".join(parts[start:]) for start in range(len(parts)))
    return (r"""(?<=['"])""" if is_quoted else r"(?<![\w-])(?<!\w[./])") + f"(?:{tails})"
