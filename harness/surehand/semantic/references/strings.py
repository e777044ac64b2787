"""Doubts about strings, templates and data files through which a library may reach a symbol.

Any of them could name it. Each is a doubt unless it is shown to be prose or something else.
"""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from surehand.semantic.callers import called_as, is_passed_around
from surehand.semantic.model import SemanticModel
from surehand.semantic.references.conventions import is_listed
from surehand.semantic.references.exposure import Exposure, library_behind, recipient
from surehand.semantic.references.key_flow import is_only_shown, meets
from surehand.semantic.references.mappings import has_placeholder
from surehand.semantic.references.read_strings import call_around
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.setting_readers import is_read_as_setting
from surehand.semantic.references.unseen import settings_holding
from surehand.semantic.site import Site
from surehand.semantic.symbols import Decision, Doubt, Occurrence
from surehand.semantic.values import Class, Function
from surehand.syntax.nodes import FunctionNode, dotted, last_name, string_value
from surehand.syntax.parsing import expression
from surehand.syntax.templates import Tag, may_be_template
from surehand.syntax.words import WORD
from surehand.workspace.document import is_python

_SQL = re.compile(r"\b(?:SELECT|UPDATE|INSERT|WHERE|ORDER BY|INDEX)\b|\bselect\b.*\bfrom\b", re.S)
# A column beside an operator or in a function, with the name to be filled in.
_SQL_FRAGMENT = (
    r"\b{0}\s*(?:[-+*/<>=|]|!=|(?i:is (?:not )?null|i?like|in|between)\b)|[(<>=*]\s*{0}\b"
)
_TAKE_SQL = ("execute", "executemany", "executescript", "raw", "text", "literal_column")
_SHOW_TEXT = ("print", "debug", "info", "warning", "error", "exception", "add_argument")
_READS_ENVIRONMENT = re.compile(r"(?:^|\.)(?:environ|getenv|env|config|setenv|delenv)(?:\.\w+)?$")
_FORWARDS = re.compile("url|reverse|redirect|resolve|link|route|signature|invoke|delay")
_HOLDS_KEYWORDS = re.compile(r"kw|(?:^|_)(?:args|params|values|defaults)")
_TOOL_FILES = re.compile(
    r"(?:^|/)(?:\.(?!env)|pyproject|setup\.cfg|tox\.ini|package(?:-lock)?\.json|requirements)"
)
_SCRIPTS = (".js", ".mjs", ".jsx", ".ts", ".tsx", ".vue", ".svelte")
_LOOKS_UP_IN_TEMPLATE = re.compile(r"\{\{[^}]*(?:\|\s*attr\(\s*\w|\w\[[a-z_]\w*\])")
_MORE_WORDS = re.compile(r"(?: [a-z]+){3}\b")


class Strings:
    def __init__(self, selection: Selection, exposures: list[Exposure], takes_dicts: bool) -> None:
        """With `takes_dicts`, a dictionary that we cannot see is splatted into the symbol."""
        self._selection = selection
        self._exposures = [e for e in exposures if e.kind == "named" or not e.library.is_standard]
        self._is_handed = any(each.kind == "handed" for each in exposures)
        self._takes_dicts = takes_dicts
        self._model, self._word = selection.model, selection.word

    def decide(self, occurrence: Occurrence) -> Decision:
        site, selection = occurrence.site, self._selection
        if occurrence.tag:
            return self._in_tag(occurrence)
        if not site:
            return occurrence.role == "data" and self._in_data(occurrence)
        if self._is_read_from_frame(site):
            return f"A library may evaluate this string, and look for `{self._word}` here."
        if selection.is_local or _is_environment(site):
            return False
        is_exact = self._is_setting and string_value(site.node) == self._word
        if is_exact and is_read_as_setting(self._model.inference, site):
            return True
        if occurrence.role == "keyword" or isinstance(site.node, ast.Call):
            is_named = self._is_loose_keyword(occurrence, site)
        elif selection.owners or selection.globals:
            is_named = self._is_name_like(site) and self._may_be_read(occurrence, site)
        else:
            is_named = bool(self._exposures) and self._may_name_parameter(occurrence, site)
        return is_named and f"{self._reader} may use this to find `{self._word}`."

    def decide_on_prose(self, occurrence: Occurrence) -> Decision:
        """A file's text is no prose where it has a field, makes settings, or gets data as JSON."""
        texts, path = self._model.texts, occurrence.path
        text = "" if occurrence.site else texts.of(path).content
        is_field = re.search(r"(?<!\{)\{(?:\w+\.)*\Z", text[: occurrence.start][-80:])
        if is_field and self._selection.owners and text[occurrence.end :][:1] in "}:!.":
            readers = filter(is_python, texts.containing(posixpath.basename(path)))
            return any(readers) and f"The code that reads this file may fill in `{self._word}`."
        if occurrence.site or not may_be_template(path):
            return False
        if self._is_setting:
            is_set = re.match(r" *[=:]", text[occurrence.end :]) is not None
            return is_set and f"This may set `{self._word}`."
        is_key = self._selection.has_fields and text[occurrence.start - 1] in ".'\""
        is_read = is_key and re.search(r"\|\s*(?:tojson|json_script)", text) is not None
        return is_read and f"A script may read `{self._word}` from the JSON in this page."

    def doubts(self) -> Iterator[Doubt]:
        """Yield the options, such as `--max-depth`, that may become our attribute or keyword."""
        selection = self._selection
        is_filled = (
            self._takes_dicts
            or (selection.owners and self._is_handed)
            or (selection.takers and self._exposures)
        )
        option = f"--{self._word.replace('_', '-')}"
        for path in self._model.texts.containing(option) if is_filled else ():
            text = self._model.texts.files[path].content
            for match in re.finditer(
                rf"""add_(?:argument|option)\([^)]*?['"]({option})['"]""", text
            ):
                yield Doubt(path, *match.span(1), f"This option may fill `{self._word}` by name.")

    @cached_property
    def _reader(self) -> str:
        names = (each.library.package for each in self._exposures if each.kind != "named")
        return next((f"`{name}`" for name in names), "A library")

    @cached_property
    def _is_open(self) -> bool:
        """Whether some library may use the name in more than the strings that it is given."""
        return any(each.reach != "strings" for each in self._exposures)

    @cached_property
    def _is_setting(self) -> bool:
        return self._word.isupper() and bool(settings_holding(self._selection))

    # Python strings and keywords

    def _is_name_like(self, site: Site) -> bool:
        """Return whether the string is a name, a path of names, a placeholder or SQL."""
        text, word = _text_of(site.node), self._word
        if not text or is_translated(site) or last_name(site.argument_of) in _SHOW_TEXT:
            return False
        if re.fullmatch(r"[-+^=@$]?[\w.:]*(?:,\s*[-+]?[\w.]+)*(?: (?i:asc|desc))?", text):
            return not re.search(
                r"\.(?:html|txt|py|json|csv|xml|js|md|ya?ml|png|jpe?g|gif|svg|ico|pdf|zip)$", text
            )
        is_split = last_name(site.parent) == "split"
        is_path = re.search(rf"\b[A-Z]\w*\.{word}\b", text) and expression(text.strip())
        is_run = last_name(call_around(site)) in _TAKE_SQL
        is_template = has_placeholder(site, word) and site.scope.kind == "class"
        is_sql = (
            is_run
            or is_template
            or _SQL.search(text)
            or (
                re.search(_SQL_FRAGMENT.format(word), text)
                and not text.startswith("/")  # a URL
                and (library := recipient(self._model.inference, site))
                and not library.is_standard
            )
        )
        field = self._selection.origin or self._selection  # the column `owner_id` is of `owner`
        return is_split or bool(is_path) or (bool(is_sql) and field.has_fields)

    def _may_be_read(self, occurrence: Occurrence, site: Site) -> bool:
        selection = self._selection
        if self._is_setting:
            return True
        if occurrence.role == "key":
            is_data = selection.owners and (selection.has_fields or not selection.functions)
            if self._is_open:
                return bool(is_data) and not is_only_shown(selection, site)
            packages = {each.library.package for each in self._exposures if selection.has_fields}
            return bool(packages) and meets(selection, site, packages)
        if self._exposures:
            return True
        # No library is seen to get the object, but one is given its attribute's name.
        library = recipient(self._model.inference, site) if selection.owners else None
        if not library or library.is_standard or library.package in ("pytest", "_pytest", "mock"):
            return False
        paths = (each.module.path for each in selection.owners)
        return any(self._model.imports.can_meet(path, occurrence.path) for path in paths)

    def _may_name_parameter(self, occurrence: Occurrence, site: Site) -> bool:
        text, word = string_value(site.node) or "", self._word
        if occurrence.role == "key" and _is_sent_by_client(site):
            return False
        if occurrence.role == "key":
            return self._is_open or (self._holds_keywords(site) and not _is_own_rest(occurrence))
        is_filled = last_name(site.parent) == "format"
        placeholder = rf"<(?:[^<>]+:)?{word}>|/:{word}\b|/[^ ]*\{{{word}[:}}]"
        is_route = not is_filled and " " not in text and bool(re.search(placeholder, text))
        return is_route and not self._routes_elsewhere(site)

    def _routes_elsewhere(self, route: Site) -> bool:
        """Return whether a route is registered with a handler that cannot reach our function."""
        call, model = route.argument_of, self._model
        given = (v for each in (call.args if call else ()) for v in model.type_of(route.at(each)))
        handlers = [v for v in given if isinstance(v, Class | Function) and not v.module.is_library]
        family = (
            e for h in handlers for e in (model.ancestors(h) if isinstance(h, Class) else [h])
        )
        paths = {each.module.path for each in family if not each.module.is_library}
        names = {each.node.name for each in self._selection.takers}
        holding = {path for name in names for path in model.texts.sources_holding(name)}
        return bool(handlers) and paths.isdisjoint(holding)

    def _holds_keywords(self, key: Site) -> bool:
        """Return whether a key's dictionary is called as those of a route's arguments are."""
        holder = key.parent.value if isinstance(key.parent, ast.Subscript) else None
        if holder and dotted(holder) == "self.kwargs":  # which belong to this view alone
            return self._is_inherited(key)
        name = container_name(key)
        is_splatted = bool(name) and re.search(rf"(?:\*\*|kwargs=){name}\b", key.block.text)
        return bool(is_splatted or _HOLDS_KEYWORDS.search(name))

    def _is_inherited(self, site: Site) -> bool:
        """Return whether the class around a site is kin to one whose method has our parameter."""
        owners = (
            Class(f.module, f.module.whole(s))
            for f in self._selection.takers
            if (s := f.scope.owner)
        )
        kin = (
            c for cls in owners for c in (*self._model.ancestors(cls), *self._model.subclasses(cls))
        )
        return any(each.name == site.scope.class_name for each in kin)

    def _is_loose_keyword(self, occurrence: Occurrence, site: Site) -> bool:
        """Return whether a keyword goes into a `**kwargs` that a library may match by name."""
        selection = self._selection
        if any(each.is_parameter or each.owner for each in occurrence.symbols):
            return False
        if last_name(site.node) == "format" and occurrence.is_open:
            return False  # a string's placeholder
        if last_name(site.node) == "SimpleNamespace":
            return self._stands_in(site)
        if not self._exposures or not (selection.takers or selection.has_fields):
            return False
        if dotted(getattr(site.node, "func", site.node)) == "dict":
            return self._is_open
        arguments = site.node.args if isinstance(site.node, ast.Call) else []
        if last_name(site.node) == "partial" and arguments:
            site = site.at(arguments[0])  # which gets the keyword
        library = library_behind(self._model.inference, site)
        if not selection.has_fields and not self._is_open:
            callee = site.at(getattr(site.node, "func", site.node))
            is_same = (
                library
                and any(self._model.inference.at(callee))
                and any(each.library.package == library.package for each in self._exposures)
            )
            return bool(is_same or _FORWARDS.search(last_name(site.node)))
        return not (library and library.is_standard) or occurrence.is_open

    def _stands_in(self, call: Site) -> bool:
        assert isinstance(call.node, ast.Call)
        names = {each.arg for each in call.node.keywords}
        members = map(self._model.inference.hierarchy.member_names, self._selection.owners)
        return any(names <= each for each in members)

    def _is_read_from_frame(self, site: Site) -> bool:
        """`frame.query("height > @limit")` reads the variables of its caller."""
        text, call = string_value(site.node) or "", site.argument_of
        is_marked = re.search(rf"@{self._word}\b", text) and expression(text.replace("@", ""))
        is_formula = "~" in text and expression(text.replace("~", "+").replace(":", "+"))
        is_evaluated = last_name(call) in ("evaluate", "eval") and text != self._word
        if not (is_marked or (call and (is_formula or is_evaluated))):
            return False
        found = self._model.inference.namespaces.lookup(site.module, site.scope, self._word)
        return any(found and each.scope is found.scope for each in self._selection.symbols)

    # Templates and data files

    def _in_tag(self, occurrence: Occurrence) -> Decision:
        selection, tag = self._selection, occurrence.tag
        assert tag
        if tag.is_keyword:
            names = re.findall(r"(\w+)\(|\{%-?\s*(\w+)", re.sub(r"\w+\([^()]*\)", "", tag.before))
            callee = "".join(names[-1]) if names else ""
            is_forwarded = self._is_open or (bool(self._exposures) and _FORWARDS.search(callee))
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
        elif selection.globals:
            is_met = self._exposures or self._is_listed_with_module
            is_named = bool(selection.functions and is_met) or self._is_setting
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
        paths = (each.module.path for each in self._selection.functions)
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
        written = [*lines, *map(ast.unparse, function.node.decorator_list)]
        return name == own or any(name in WORD.findall(each) for each in written)

    @cached_property
    def _is_spread_into_template(self) -> bool:
        spread = re.compile(
            r"(?i:render|context|substitute)\w*\(.*(?:vars\(|__dict__|dict\(\w*\)|_dump\(|\.columns)"
        )
        texts = self._model.texts
        paths = {path for cls in self._selection.owners for path in texts.sources_holding(cls.name)}
        return any(spread.search(texts.sources[path].content) for path in paths)

    def _in_data(self, occurrence: Occurrence) -> Decision:
        selection, word, path = self._selection, self._word, occurrence.path
        if is_prose_in_script(self._model, occurrence):
            is_named = False
        elif path.endswith(_SCRIPTS):
            is_named = selection.has_fields and any(e.reach == "anything" for e in self._exposures)
        elif self._is_setting:
            is_named = not any(
                each.site and _is_environment(each.site) for each in selection.others
            )
        elif is_tool_file(path):
            is_named = False
        elif not (selection.owners or selection.takers):
            is_named = bool(self._exposures) and "_" in word  # one plain word is in many files
        else:
            text = self._model.texts.of(path).content.lower()
            is_about_us = any(each.name.lower() in text for each in selection.owners)
            is_enum = any(
                self._model.inference.hierarchy.mro(c).has("Enum") for c in selection.owners
            )
            is_named = (
                self._takes_dicts
                or is_enum
                or self._is_open
                or (is_about_us and bool(self._exposures))
            )
        return is_named and f"This file may name `{word}`."


def is_tool_file(path: str) -> bool:
    return _TOOL_FILES.search(path) is not None


def is_prose_in_script(model: SemanticModel, occurrence: Occurrence) -> bool:
    """A script reads a key after a dot or a quote. A word that more words follow is prose."""
    text = model.texts.of(occurrence.path).content if occurrence.path.endswith(_SCRIPTS) else ""
    is_loose = text[occurrence.start - 1 : occurrence.start].isspace()
    return is_loose and _MORE_WORDS.match(text, occurrence.end) is not None


def is_translated(string: Site) -> bool:
    return re.fullmatch(r"_l?|\w*gettext\w*", last_name(string.argument_of)) is not None


def _text_of(string: ast.AST) -> str:
    """Return a string's text, with a letter for each field of an f-string."""
    parts = string.values if isinstance(string, ast.JoinedStr) else [string]
    return "".join(
        "x" if isinstance(p, ast.FormattedValue) else string_value(p) or "" for p in parts
    )


def _is_own_rest(key: Occurrence) -> bool:
    """Return whether the dictionary is a function's `**kwargs`, and we see where that goes."""
    function = key.site.scope.node if key.site else None
    rest = function.args.kwarg if isinstance(function, FunctionNode) else None
    return bool(key.site and rest and not key.is_open and container_name(key.site) == rest.arg)


def container_name(key: Site) -> str:
    """Return what the dictionary of a key is called, as a variable or as a keyword."""
    match key.parent:
        case ast.Subscript(container) | ast.Call(ast.Attribute(container)):
            return last_name(container)
        case ast.Dict() as literal:
            holder = key.at(literal).parent
            if isinstance(holder, ast.Assign):
                return last_name(holder.targets[0])
            return (holder.arg or "kwargs") if isinstance(holder, ast.keyword) else ""
    return ""


def _is_sent_by_client(key: Site) -> bool:
    """Return whether it is a key of the query string or the form, which no route fills."""
    match key.parent:
        case ast.Subscript(holder) | ast.Call(ast.Attribute(holder)):
            return re.search(r"\brequest\.(?:args|form|GET|POST)$", dotted(holder)) is not None
    return False


def _is_environment(site: Site) -> bool:
    """Return whether the string names an environment variable, which is not the symbol."""
    match site.parent:
        case ast.Subscript(reader, key) | ast.Call(reader, [key, *_]) if key is site.node:
            name = dotted(reader)
            is_own_config = "config" in name and name != "config"  # as Flask's `app.config` is
            return _READS_ENVIRONMENT.search(name) is not None and not is_own_config
    return False
