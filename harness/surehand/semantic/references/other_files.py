"""Doubts about the templates, data files and documents through which a symbol may be reached."""

from __future__ import annotations

import ast
import posixpath
import re
from functools import cached_property

from surehand.semantic.callers import called_as, is_passed_around
from surehand.semantic.model import SemanticModel
from surehand.semantic.references.conventions import is_listed
from surehand.semantic.references.exposure import Exposure
from surehand.semantic.references.listings import is_field
from surehand.semantic.references.reflection import RUNS_CODE
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.setting_readers import is_environment
from surehand.semantic.references.strings import FORWARDS
from surehand.semantic.references.unseen import is_setting
from surehand.semantic.symbols import Decision, Occurrence
from surehand.semantic.texts import is_script
from surehand.semantic.values import Function
from surehand.syntax.templates import Tag, may_be_template
from surehand.syntax.unparsing import unparse
from surehand.syntax.words import WORD
from surehand.workspace.document import is_python

_TOOL_FILES = re.compile(
    r"(?:^|/)(?:\.(?!env)|pyproject|setup\.cfg|tox\.ini|package(?:-lock)?\.json|requirements)"
)
_NO_DATA = re.compile(r"(?:^|/)(?:Makefile|make\.bat|MANIFEST\.in|[A-Z]+)$")
_LOOKS_UP_IN_TEMPLATE = re.compile(r"\{\{[^}]*(?:\|\s*attr\(\s*\w|\w\[[a-z_]\w*\])")
_LISTS_FIELDS = r"vars\(|__dict__|(?:as|_)dict\(|dict\(\w*\)|_dump\(|\.columns|cleaned_data *[,)]"
_STARTS_FIELD = re.compile(r"(?:(?<!\{)\{(?:\w+\.)*|%\(|(?P<bare>\$))\Z")
_MORE_WORDS = re.compile(r"(?: [a-z]+){3}\b")


class OtherFiles:
    def __init__(self, selection: Selection, exposures: list[Exposure], takes_dicts: bool) -> None:
        """With `takes_dicts`, a dictionary that we cannot see is splatted into the symbol."""
        self._selection, self._model, self._word = selection, selection.model, selection.word
        self._exposures = [each for each in exposures if each.may_read_text]
        self._is_open = any(each.reach != "strings" for each in self._exposures)
        self._is_setting = is_setting(selection)
        self._takes_dicts = takes_dicts

    def decide(self, occurrence: Occurrence) -> Decision:
        if occurrence.tag:
            return self._in_tag(occurrence)
        is_data = occurrence.role == "data"
        return is_data and (self._in_data(occurrence) or self._as_filled(occurrence))

    def decide_on_prose(self, occurrence: Occurrence) -> Decision:
        """A file's text is no prose where it has a field, makes settings, or gets data as JSON."""
        if occurrence.site:
            return False
        if (field := self._as_filled(occurrence)) or not may_be_template(occurrence.path):
            return field
        text = self._model.texts.of(occurrence.path).content
        if self._is_setting:
            is_set = re.match(r" *[=:]", text[occurrence.end :]) is not None
            return is_set and f"This may set `{self._word}`."
        is_key = is_field(self._selection) and text[occurrence.start - 1] in ".'\""
        is_read = is_key and re.search(r"\|\s*(?:tojson|json_script)", text) is not None
        return is_read and f"A script may read `{self._word}` from the JSON in this page."

    def _as_filled(self, occurrence: Occurrence) -> Decision:
        """For `{order.word}`, `%(word)s`, `$word` or a formula, in a file that the code names."""
        texts, path, selection = self._model.texts, occurrence.path, self._selection
        text, start, end = texts.of(path).content, occurrence.start, occurrence.end
        field = _STARTS_FIELD.search(text[max(start - 80, 0) : start])
        is_whole = field and (field["bare"] or text[end : end + 1] in "}:!.)")
        if is_whole and selection.owners and not is_script(path):
            is_read = any(self._readers(path))
            return is_read and f"The code that reads this file may fill in `{self._word}`."
        is_reached = selection.owners if text[start - 1 : start] == "." else selection.globals
        is_run = is_reached and any(map(RUNS_CODE.search, self._readers(path)))
        return bool(is_run) and "The code that reads this file may run this as Python."

    def _readers(self, path: str) -> list[str]:
        """Return the code that names a file. It is searched for once, however often we ask."""
        texts, name = self._model.texts, posixpath.basename(path)
        return self._model.inference.once(
            ("readers", name),
            lambda: [texts.of(each).content for each in filter(is_python, texts.containing(name))],
        )

    def _in_tag(self, occurrence: Occurrence) -> Decision:
        selection, tag = self._selection, occurrence.tag
        assert tag
        if tag.is_keyword:
            names = re.findall(r"(\w+)\(|\{%-?\s*(\w+)", re.sub(r"\w+\([^()]*\)", "", tag.before))
            callee = "".join(names[-1]) if names else ""
            is_forwarded = self._is_open or (bool(self._exposures) and FORWARDS.search(callee))
            is_named = any(is_forwarded or self._may_go_by(f, callee) for f in selection.takers)
        elif tag.is_quoted:
            is_argument = (
                "|" in tag.before
                or tag.before.endswith(("['", '["'))
                or "attr" in tag.before
                or self._is_own_tag(tag)
                or _LOOKS_UP_IN_TEMPLATE.search(self._model.texts.of(occurrence.path).content)
            )
            is_whole = tag.before[-1] in "'\".-" and tag.after[:1] in "'\"."
            is_named = is_whole and (
                bool(selection.owners and is_argument)
                or (bool(selection.globals) and (bool(self._exposures) or self._is_setting))
            )
        elif re.search(r"\bmacro\s+\Z", tag.before):
            is_named = False
        elif selection.globals:
            is_met = bool(selection.functions and self._exposures)
            is_named = is_met or self._is_setting or self._is_listed_with_module
        else:
            is_named = bool(selection.owners) and self._is_spread_into_template
        return is_named and f"This template may mean `{self._word}` here."

    def _is_own_tag(self, tag: Tag) -> bool:
        """Return whether a function of the project's gets the string, and looks names up."""
        texts = self._model.texts
        names = ("".join(each) for each in re.findall(r"(\w+)\(|\{%-?\s*(\w+)", tag.before))
        return any(
            re.search(rf"""def {name}\(|\(\s*(?:name=)?['"]{name}['"]""", text)
            for name in names
            for text in (texts.sources[path].content for path in texts.sources_holding(name))
            if re.search(r"getattr\(|getmembers\(|attrgetter\(", text)
        )

    @cached_property
    def _is_listed_with_module(self) -> bool:
        """Whether some code takes all of its module's names, as `vars(helpers)` does."""
        paths = (each.module.path for each in self._selection.globals if each.module)
        return any(is_listed(self._model.texts, path) for path in paths)

    def _may_go_by(self, function: Function, name: str) -> bool:
        """A template may get a function under another name, from a line that has them both."""
        own = called_as(function)
        uses = (each for each in self._model.uses(own) if is_passed_around(each))
        lines = (
            each.at(parent).source
            for each in uses
            for _, parent in each.ancestry()
            if isinstance(parent, ast.stmt) and not hasattr(parent, "body")
        )
        written = [*lines, *map(unparse, function.node.decorator_list)]
        return name == own or any(name in WORD.findall(each) for each in written)

    @cached_property
    def _is_spread_into_template(self) -> bool:
        spread = re.compile(rf"(?i:render|context|substitute)\w*\(.*(?:{_LISTS_FIELDS})")
        texts = self._model.texts
        paths = {path for cls in self._selection.owners for path in texts.sources_holding(cls.name)}
        return any(spread.search(texts.sources[path].content) for path in paths)

    def _in_data(self, occurrence: Occurrence) -> Decision:
        selection, word, path = self._selection, self._word, occurrence.path
        if is_prose_in_script(self._model, occurrence):
            is_named = False
        elif is_script(path):
            is_named = selection.has_fields and any(e.reach == "anything" for e in self._exposures)
        elif self._is_setting:
            is_named = not any(each.site and is_environment(each.site) for each in selection.others)
        elif is_tool_file(path):
            is_named = False
        elif not (selection.owners or selection.takers):
            is_named = bool(self._exposures) and "_" in word  # one plain word is in many files
        else:
            text = self._model.texts.of(path).content
            is_about_us = any(each.name.lower() in text.lower() for each in selection.owners)
            is_code = any(f"{each.name}." in text for each in selection.owners)
            # YAML and jsonpickle write an object as its class's path and its attributes.
            is_dumped = is_about_us and re.search("python/object|py/object", text) is not None
            is_enum = any(
                self._model.inference.hierarchy.mro(c).has("Enum") for c in selection.owners
            )
            is_named = (
                self._takes_dicts
                or is_enum
                or is_dumped
                or self._is_open
                or (is_about_us and bool(self._exposures))
            ) and (is_code or not _NO_DATA.search(path))
        return is_named and f"This file may name `{word}`."


def is_tool_file(path: str) -> bool:
    return _TOOL_FILES.search(path) is not None


def is_prose_in_script(model: SemanticModel, occurrence: Occurrence) -> bool:
    """A script reads a key after a dot or a quote. A word that more words follow is prose."""
    text = model.texts.of(occurrence.path).content if is_script(occurrence.path) else ""
    is_loose = text[occurrence.start - 1 : occurrence.start].isspace()
    return is_loose and _MORE_WORDS.match(text, occurrence.end) is not None
