"""Doubts about the strings and keywords through which a library may reach a symbol.

Any of them could name it. Each is a doubt unless it is shown to be prose or something else.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from surehand.semantic.built_strings import whole_string, whole_text
from surehand.semantic.callers import called_as, is_passed_around
from surehand.semantic.libraries import imported_name
from surehand.semantic.references.exposure import Exposure, library_behind, recipient
from surehand.semantic.references.key_flow import (
    container_of,
    is_only_shown,
    is_taken_elsewhere,
    library_callers,
    meets,
)
from surehand.semantic.references.mappings import has_placeholder
from surehand.semantic.references.members import MAKE_BAGS
from surehand.semantic.references.name_flow import origins
from surehand.semantic.references.read_strings import call_around, is_in_prose_or_path, is_shown
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.setting_readers import is_environment, is_read_as_setting
from surehand.semantic.references.unseen import is_setting
from surehand.semantic.site import Site
from surehand.semantic.symbols import Decision, Doubt, Occurrence
from surehand.semantic.values import Class, Function
from surehand.syntax.built_text import HOLE
from surehand.syntax.nodes import FunctionNode, decorator_names, dotted, last_name, string_value
from surehand.syntax.parsing import expression

_SQL = re.compile(r"\b(?:SELECT|UPDATE|INSERT|WHERE|ORDER BY|INDEX)\b|\bselect\b.*\bfrom\b", re.S)
_STATEMENT = re.compile(
    r"""['"]\s*(?:SELECT|(?i:select\b[^'"]*\bfrom|update \S+ set|insert into|delete from))\b"""
)
_NAMES = re.compile(r"[-+^=@$]?[\w.:]*(?:,\s*[-+]?[\w.]+)*(?: (?i:asc|desc))?")
# A column beside an operator or in a function, with the name to be filled in.
_SQL_FRAGMENT = (
    r"\b{0}\s*(?:[-+*/<>=|]|!=|(?i:is (?:not )?null|i?like|in|between)\b)|[(<>=*]\s*{0}\b"
)
# A file's name or path, a media type, or a piece of HTML.
_FILE = re.compile(
    r"[\w./:-]*\.(?:html|txt|py|json|csv|xml|js|md|ya?ml|png|jpe?g|gif|svg|ico|pdf|zip)"
    r"|(?:text|image|audio|video|application|multipart)/[\w.+-]+|<\w+ [^<>]*>.*"
)
_TAKE_SQL = ("execute", "executemany", "executescript", "raw", "text", "literal_column")
FORWARDS = re.compile("url|reverse|redirect|resolve|link|route|signature|invoke|delay")
_HOLDS_KEYWORDS = re.compile(r"kw|(?:^|_)(?:args|params|values|defaults)")
OF_ROUTE = ("kwargs", "view_args", "path_params")  # where frameworks keep a route's arguments
_HOLDS_NAMES = re.compile("fields|columns|attrs|exclude|changed|dirty|modified")
_GETS_ROUTE = re.compile(r"process_view|\w*url_(?:value_preprocessor|defaults)")


class Strings:
    def __init__(self, selection: Selection, exposures: list[Exposure], takes_dicts: bool) -> None:
        """With `takes_dicts`, a dictionary that we cannot see is splatted into the symbol."""
        self._selection = selection
        self._exposures = [each for each in exposures if each.may_read_text]
        self._is_open = any(each.reach != "strings" for each in self._exposures)
        self._is_setting = is_setting(selection)
        self._is_handed = any(each.kind == "handed" for each in exposures)
        self._takes_dicts = takes_dicts
        self._model, self._word = selection.model, selection.word

    def as_setting(self, occurrence: Occurrence) -> bool:
        """Return whether the project's own helper reads the setting by this string."""
        site = occurrence.site
        is_exact = site and self._is_setting and string_value(site.node) == self._word
        return bool(site and is_exact and is_read_as_setting(self._model.inference, site))

    def decide(self, occurrence: Occurrence) -> Decision:
        site, selection = occurrence.site, self._selection
        if not site or occurrence.tag:
            return False
        if self._is_read_from_frame(site):
            return f"A library may evaluate this string, and look for `{self._word}` here."
        if selection.is_local or is_environment(site):
            return False
        if occurrence.role == "keyword" or isinstance(site.node, ast.Call):
            is_named = self._is_loose_keyword(occurrence, site)
        elif selection.owners or selection.globals:
            is_named = self._is_name_like(site) and self._may_be_read(occurrence, site)
        else:
            is_reached = self._exposures or (self._takes_dicts and occurrence.role == "text")
            is_named = bool(is_reached) and self._may_name_parameter(occurrence, site)
        return is_named and f"{self._reader} may use this to find `{self._word}`."

    def doubts(self) -> Iterator[Doubt]:
        """Yield the options, such as `--max-depth`, that may become our attribute or keyword."""
        selection, mro = self._selection, self._model.inference.hierarchy.mro
        is_filled = (
            self._takes_dicts
            or (selection.owners and self._is_handed)
            or any(mro(each).has("Namespace") for each in selection.owners)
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

    def _is_name_like(self, site: Site) -> bool:
        """Return whether the string is a name, a path of names, a placeholder or SQL."""
        text, word = _text_of(site.node), self._word
        if not text or is_shown(site) or last_name(site.argument_of) == "add_argument":
            return False
        if _FILE.fullmatch(text) or self._is_module_path(site) or is_in_prose_or_path(site):
            return False
        whole = whole_text(self._model.inference, site)
        if _NAMES.fullmatch(text) or _NAMES.fullmatch(whole.replace(HOLE, "")):
            return True
        is_path = re.search(rf"\b[A-Z]\w*\.{word}\b", text) and expression(text.strip())
        is_format = site.scope.kind == "class" and has_placeholder(site, word)  # as `success_url`
        field = self._selection.origin or self._selection  # the column `owner_id` is of `owner`
        is_column = field.has_fields and (is_format or self._is_sql(site))
        return bool(is_path) or is_column or self._is_split(site)

    def _is_split(self, site: Site) -> bool:
        """Return whether the string is cut into pieces, on the spot or through its variable."""
        names = map(last_name, getattr(site.parent, "targets", ()))
        uses = (use for name in filter(None, names) for use in self._model.uses(name))
        return any(last_name(each.parent) == "split" for each in chain([site], uses))

    def _is_module_path(self, site: Site) -> bool:
        """Return whether the word is a module's name in a dotted path, and so no member's."""
        text, selection = string_value(site.node) or "", self._selection
        path = re.match(rf"(?:\w+\.)+{self._word}\b|{self._word}(?=\.[A-Z])", text)
        is_member = selection.owners and not selection.globals
        return bool(path and is_member and self._model.resolver.find(path[0], site.module))

    def _is_sql(self, site: Site) -> bool:
        whole, around = whole_string(site), site.surroundings
        text = whole_text(self._model.inference, site)
        if _SQL.search(text) or last_name(call_around(whole)) in _TAKE_SQL:
            return True
        # Code that writes a statement may add any string at hand to it.
        is_local = isinstance(around.node, FunctionNode)
        near = around.source if is_local else site.module.document.text
        is_kept = not whole.argument_of or last_name(whole.argument_of) in ("append", "insert")
        if is_kept and _STATEMENT.search(near):
            return True
        is_fragment = re.search(_SQL_FRAGMENT.format(self._word), text) and text[0] != "/"  # no URL
        library = recipient(self._model.inference, site) if is_fragment else None
        return bool(library and not library.is_standard)

    def _may_be_read(self, occurrence: Occurrence, site: Site) -> bool:
        selection = self._selection
        if self._is_setting:
            return True
        if occurrence.role == "key":
            if _is_own_rest(occurrence) and self._gets_only_keywords(site):
                return False
            if selection.owners and is_taken_elsewhere(selection, occurrence):
                return False
            is_data = selection.owners and (selection.has_fields or not selection.functions)
            if self._is_open:
                return bool(is_data) and not is_only_shown(selection, site)
            packages = {each.library.package for each in self._exposures if selection.has_fields}
            if packages and _is_among_names(site):
                return True
            return bool(packages) and meets(selection, site, packages)
        if self._exposures:
            return True
        # No library is seen to get the object, but one is given its attribute's name.
        library = recipient(self._model.inference, site) if selection.owners else None
        if not library or library.is_standard or library.package in ("pytest", "_pytest", "mock"):
            return False
        paths = (each.module.path for each in selection.owners)
        return any(self._model.imports.can_meet(path, occurrence.path) for path in paths)

    def _gets_only_keywords(self, inside: Site) -> bool:
        """Return whether each caller of the function around a site writes its keywords out."""
        function = Function(inside.module, inside.scope)
        uses = [
            use
            for use in self._model.uses(called_as(function))
            if not all(
                isinstance(v, Function) and v.scope is not inside.scope
                for v in self._model.type_of(use)
            )
        ]
        has_splat = any(not k.arg for each in uses if each.call for k in each.call.keywords)
        is_theirs = any(library_callers(self._selection, inside))
        return not (has_splat or is_theirs or any(map(is_passed_around, uses)))

    def _may_name_parameter(self, occurrence: Occurrence, site: Site) -> bool:
        text, word = string_value(site.node) or "", self._word
        if occurrence.role == "key" and _is_sent_by_client(site):
            return False
        if occurrence.role == "key":
            if self._is_open or not _is_own_rest(occurrence):
                return self._is_open or self._holds_keywords(site)
            # A handler may pass its keywords on to a helper in a way that we cannot follow.
            is_helper = not site.scope.owner and not vars(site.scope.node)["decorator_list"]
            return is_helper and not self._gets_only_keywords(site)
        if text == word and last_name(getattr(site.parent, "targets", [None])[0]).endswith("kwarg"):
            return self._is_inherited(site)  # as in `pk_url_kwarg`
        is_filled = last_name(site.parent) == "format"
        placeholder = rf"<(?:[^<>]+:)?{word}>|/:{word}\b|/[^ ]*\{{{word}[:}}]"
        is_route = not is_filled and " " not in text and bool(re.search(placeholder, text))
        return is_route and not self._routes_elsewhere(site)

    def _routes_elsewhere(self, route: Site) -> bool:
        """Return whether a route is registered with a handler that cannot reach our function."""
        call, model = route.argument_of, self._model
        args = (view_of(each) for each in (call.args if call else ()))
        given = (v for each in args for v in model.type_of(route.at(each)))
        handlers = [v for v in given if isinstance(v, Class | Function) and not v.module.is_library]
        kin = (e for h in handlers for e in (model.ancestors(h) if isinstance(h, Class) else [h]))
        family = [each for each in kin if not each.module.is_library]
        takers = self._selection.takers
        views = {each.scope.class_name if each.scope.owner else "" for each in takers}
        if all(name and all(map(_is_only_routed, model.uses(name))) for name in views):
            return bool(handlers) and views.isdisjoint(each.node.name for each in family)
        holding = {p for each in takers for p in model.texts.sources_holding(each.node.name)}
        return bool(handlers) and holding.isdisjoint(each.module.path for each in family)

    def _holds_keywords(self, key: Site) -> bool:
        """Return whether a key's dictionary is called as those of a route's arguments are."""
        holder = key.parent.value if isinstance(key.parent, ast.Subscript) else None
        if holder and dotted(holder) == "self.kwargs":  # which belong to this view alone
            return self._is_inherited(key)
        name = container_name(key)
        is_splatted = bool(name) and re.search(rf"(?:\*\*|kwargs=){name}\b", key.block.text)
        return bool(is_splatted or _HOLDS_KEYWORDS.search(name)) or _holds_arguments(key, name)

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
        if imported_name(site) == "setuptools.setup":
            return False  # the package's own name, description and so on
        if last_name(site.node) in MAKE_BAGS:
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
            return bool(is_same or FORWARDS.search(last_name(site.node)))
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


def view_of(handler: ast.AST) -> ast.AST:
    """Return the class of `View.as_view()`, or else the handler itself."""
    match handler:
        case ast.Call(ast.Attribute(view, "as_view")):
            return view
    return handler


def _is_only_routed(view: Site) -> bool:
    """Return whether a class stands in a table of routes, where no other view can call it."""
    call = view.at(view.parent).call if isinstance(view.parent, ast.Attribute) else None
    is_argument = call and last_name(call) == "as_view" and view.at(call).argument_of
    return bool(is_argument) and view.scope.kind == "module"


def _text_of(string: ast.AST) -> str:
    """Return a string's text, with a letter for each field of an f-string."""
    parts = string.values if isinstance(string, ast.JoinedStr) else [string]
    return "".join(
        "x" if isinstance(p, ast.FormattedValue) else string_value(p) or "" for p in parts
    )


def _holds_arguments(key: Site, container: str) -> bool:
    """Return whether a variable holds a route's or a task's arguments, whatever it is called."""
    function, variable = key.scope.node, key.at(ast.Name(container))
    if isinstance(function, FunctionNode) and container in (e.arg for e in function.args.args):
        return any(map(_GETS_ROUTE.fullmatch, [function.name, *decorator_names(function)]))
    return any(last_name(each) in OF_ROUTE for each in origins(variable))


def _is_among_names(key: Site) -> bool:
    """As in `"title" in update_fields`, where a library gives the names of fields."""
    is_tested = isinstance(key.parent, ast.Compare)
    made_from = map(last_name, origins(container_of(key))) if is_tested else ()
    return any(map(_HOLDS_NAMES.search, made_from))


def _is_own_rest(key: Occurrence) -> bool:
    """Return whether the dictionary is a function's `**kwargs`, and we see where that goes."""
    function = key.site.scope.node if key.site else None
    rest = function.args.kwarg if isinstance(function, FunctionNode) else None
    return bool(key.site and rest and not key.is_open and container_name(key.site) == rest.arg)


def container_name(key: Site) -> str:
    """Return what the dictionary of a key is called, as a variable or as a keyword."""
    match key.parent:
        case ast.Subscript() | ast.Call(ast.Attribute()) | ast.Compare(_, [ast.In() | ast.NotIn()]):
            return last_name(container_of(key).node)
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
