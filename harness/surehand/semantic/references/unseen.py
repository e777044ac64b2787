"""Doubts about a name that a library may find by itself, with no string in the project."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Iterator
from functools import cached_property
from weakref import WeakKeyDictionary

from surehand.semantic.hierarchy import is_record
from surehand.semantic.model import SemanticModel
from surehand.semantic.module import Module
from surehand.semantic.references.bases import LISTS_MEMBERS, MAKES_CLASSES, base_matches
from surehand.semantic.references.conventions import is_conventional, is_required, loading_library
from surehand.semantic.references.exposure import Exposure, of_class
from surehand.semantic.references.keywords import methods, parameter
from surehand.semantic.references.library_text import LibraryText
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.symbols import Doubt, Occurrence
from surehand.semantic.values import Class, Function, Instance, class_of
from surehand.syntax.words import WORD
from surehand.workspace.layout import is_test_file

_SETTINGS_PATH = re.compile(r"(?:^|[/_.])(?:settings|conf|\w*config)(?:_\w+)?(?:\.py$|/)")
_SETS_APPS = re.compile(r"""INSTALLED_APPS(?<![(.'"]INSTALLED_APPS)""")
_READS_SETTINGS = re.compile(r"(?m)^from django\.conf import settings\b")
_READS_SIGNATURES = re.compile(r"signature\(|argspec\(|co_varnames|__annotations__|get_type_hints")
_WRAPS = re.compile(r"\b(?:wraps|update_wrapper)\(")
_ARE_SETTINGS: WeakKeyDictionary[Module, bool] = WeakKeyDictionary()


def is_settings_module(module: Module) -> bool:
    """Return whether tools may read a module's variables, as Django and Gunicorn do."""
    if module not in _ARE_SETTINGS:
        _ARE_SETTINGS[module] = _is_settings(module)
    return _ARE_SETTINGS[module]


def _is_settings(module: Module) -> bool:
    # A look at the text spares a parse to those that only read or override it.
    if _SETS_APPS.search(module.document.text) and "INSTALLED_APPS" in module.globals:
        return True
    # A reusable app's `settings.py` only reads the site's settings, and supplies defaults.
    is_reader = _READS_SETTINGS.search(module.document.text)
    return bool(_SETTINGS_PATH.search(module.path)) and not is_reader


def is_setting(selection: Selection) -> bool:
    return selection.word.isupper() and bool(_settings_holding(selection))


def _settings_holding(selection: Selection) -> list[Module]:
    """Return the modules in which it is a setting: a global, or a constant of a class."""
    homes = [each.module for each in selection.globals if each.module]
    owners = selection.owners if selection.has_fields and selection.word.isupper() else []
    owners = [c for c in owners if not selection.model.inference.hierarchy.mro(c).has("Enum")]
    homes += (each.module for each in owners)
    named = (each.module for each in owners if re.search("Config|Settings", each.name))
    return [*filter(is_settings_module, homes), *named]


def libraries_of(model: SemanticModel, settings: list[Module]) -> list[str]:
    """Return the project's libraries, and those that the settings name in strings."""
    quoted = (re.findall(r"""['"](\w+)[.'"]""", each.document.text) for each in settings)
    names = {name for found in quoted for name in found} - model.own_packages
    installed = (name for name in names if model.resolver.library_files(name))
    return sorted({*model.third_party_packages, *installed} - sys.stdlib_module_names)


def setting_reader(
    model: SemanticModel, homes: list[Module], word: str, pattern: str, *, by_prefix: bool = True
) -> str:
    """Return a library that has the setting in the form of the pattern, or nothing."""
    for package in libraries_of(model, homes) if word.isupper() and homes else ():
        prefix = f"{package.rpartition('_')[2].upper()}_"  # as in `CELERY_TIMEZONE`
        is_prefixed = by_prefix and word.startswith(prefix)
        if is_prefixed or any(LibraryText(model, word).matching(package, pattern)):
            return package
    return ""


def library_reading(selection: Selection) -> str:
    """Return a library that may read the setting by its name, or nothing."""
    word = selection.word
    is_constant = word.isupper() and word[0] != "_" and not selection.functions
    homes = _settings_holding(selection) if is_constant and not selection.classes else []
    return setting_reader(selection.model, homes, word, rf"(?m)^(?!\s*#).*\b{word}\b")


def library_wanting(selection: Selection, new: str) -> str:
    """Return a library that would start to read the setting under a new name, or nothing."""
    read = rf"""(?:settings|conf\w*)(?:\.|(?:, *|\[|\.get\(\s*|\.setdefault\(\s*)['"]){new}\b"""
    homes = _settings_holding(selection) if new.isupper() else []
    is_new_prefix = new.partition("_")[0] != selection.word.partition("_")[0]
    return setting_reader(selection.model, homes, new, read, by_prefix=is_new_prefix)


class Unseen:
    def __init__(
        self, selection: Selection, exposures: list[Exposure], uses: list[Occurrence]
    ) -> None:
        self._selection = selection
        self._exposures = exposures
        self._uses, self._is_used = uses, bool(uses)
        self._model, self._word = selection.model, selection.word
        self._libraries = LibraryText(self._model, self._word)

    def doubts(self) -> Iterator[Doubt]:
        """One library gives one doubt, at the first place where it meets the symbol."""
        doubted: set[str] = set()
        for each in self._exposures:
            source = "a dotted path" if each.kind == "named" else each.library.package
            if source not in doubted and (reason := self._reason(each)):
                doubted.add(source)
                is_here = each.kind == "named"
                at = self._selection.definition
                yield Doubt.at(at, reason) if is_here else Doubt.of_node(each.site, reason)
        reasons = (self._of_setting, self._of_global, self._of_hook, self._of_unread_attribute)
        if not doubted and (reason := next(filter(None, (each() for each in reasons)), "")):
            yield Doubt.at(self._selection.definition, reason)

    def _reason(self, exposure: Exposure) -> str:
        selection, word = self._selection, self._word
        if exposure.library.is_standard:
            is_found = (
                self._standard_uses(exposure) if selection.owners else self._is_as_in_base(exposure)
            )
        elif exposure.subject in (*selection.functions, *selection.classes):
            is_found = self._uses_name(exposure)
        elif selection.takers and not selection.owners:
            is_found = self._uses_parameter(exposure)
        else:
            is_found = self._uses_member(exposure)
        package = exposure.library.package
        name = "a library" if package in ("", *self._model.own_packages) else f"`{package}`"
        how = {
            "base": f"This base class comes from {name}, which",
            "decorator": f"This decorator comes from {name}, which",
            "handed": f"This is handed to {name}, which",
            "named": f"A dotted path names its class or function, so {name}",
        }[exposure.kind]
        unread = "" if exposure.library.is_readable else " cannot be read, and"
        return f"{how}{unread} may find `{word}` by its name." if is_found else ""

    def _uses_name(self, exposure: Exposure) -> bool:
        """Return whether the library may use a function's or a class's own name."""
        if exposure.reach != "anything":
            return False
        if exposure.kind == "decorator":
            return not self._only_wraps(exposure)
        if exposure.kind == "base":
            return base_matches(self._model, exposure.library.value, MAKES_CLASSES)
        # A registry, as of commands or routes, takes the name of what it is given.
        source = self._reachable_source(exposure)
        return bool(re.search(r"(?:=|\bor|\[|return|\() *\w+\.__name__", source))

    def _uses_parameter(self, exposure: Exposure) -> bool:
        if exposure.reach != "anything":
            return False
        if isinstance(exposure.subject, Function):
            return exposure.kind == "named" or not self._only_wraps(exposure)
        # The library calls a method that it knows, or one that no code here calls.
        for method in self._selection.takers:
            name = method.node.name
            if name == "__init__":
                is_called = exposure.kind != "base"
            else:
                is_called = not self._model.uses(name) or self._has(exposure, rf"\.{name}\(", name)
            keyword = rf"""\b{self._word}=|['"]{self._word}['"]"""
            if is_called and (not exposure.library.is_readable or self._has(exposure, keyword)):
                return True
        return False

    def _uses_member(self, exposure: Exposure) -> bool:
        word, library = self._word, exposure.library
        if word.startswith("_") and not (self._is_field and exposure.kind != "named"):
            return False
        if not library.is_readable:
            return True
        if exposure.reach != "anything":
            return False
        is_spelt = rf"""\.{word}\b|['"]{word}['"]"""
        if self._has(exposure, self._probe) or (
            not self._is_used and self._has(exposure, is_spelt)
        ):
            return True
        if exposure.kind == "decorator":
            return self._is_field or not self._is_used
        if exposure.kind == "base":
            outer = exposure.subject.scope.outer if isinstance(exposure.subject, Class) else None
            is_inner = outer is not None and outer.kind == "class"
            is_listed = is_inner or base_matches(
                self._model, library.value, MAKES_CLASSES, LISTS_MEMBERS
            )
            return (self._is_field and bool(is_listed)) or not self._is_used
        if exposure.kind == "named":
            return self._has(exposure, rf"\.{word}\(") and bool(self._selection.functions)
        cls, source = class_of(exposure.subject), self._module_source(exposure)
        is_class = isinstance(exposure.subject, Class)
        return (
            (self._is_field and (is_class or bool(cls and is_record(cls))))
            or (exposure.is_reply and not self._selection.functions)
            or (is_class and not self._is_used)
            or (bool(self._selection.functions) and self._has(exposure, rf"\.{word}\("))
            or re.search(rf"(?<!self)\.{word}\b", source) is not None
        )

    def _is_as_in_base(self, exposure: Exposure) -> bool:
        """A library that is handed a subclass makes it with the keywords of its own class."""
        cls, takers = exposure.subject, self._selection.takers
        if not isinstance(cls, Class) or not any(each.node.name == "__init__" for each in takers):
            return False
        bases = (each for each in self._model.ancestors(cls) if each.module.is_library)
        is_error = self._model.inference.hierarchy.mro(cls).has("BaseException")
        makers = (each for base in bases for each in methods(base, "__init__"))
        return not is_error and any(parameter(each, self._word) for each in makers)

    def _standard_uses(self, exposure: Exposure) -> bool:
        """The standard library's stubs say what each function needs of its arguments."""
        if exposure.kind != "handed" or not isinstance(exposure.subject, Instance):
            return False
        inference, site = self._model.inference, exposure.site
        expected = list(self._model.callers.expected(site))
        match site.parent:
            case ast.Assign([ast.Attribute() as target, *_]):  # as in `sys.stdout = Sink()`
                expected += inference.at(site.at(target))
        classes = (cls for cls in map(class_of, expected) if cls and cls.module.is_library)
        if any(inference.hierarchy.member(cls, self._word) for cls in classes):
            return True
        callee = exposure.library.value
        source = (
            inference.resolver.twin_text(callee.module)
            if isinstance(callee, Class | Function)
            else ""
        )
        return re.search(self._probe, source) is not None

    def _of_setting(self) -> str:
        package = library_reading(self._selection)
        return package and f"`{self._word}` is a setting that `{package}` reads by its name."

    def _of_global(self) -> str:
        """Libraries load a module and look in it for names such as `urlpatterns`."""
        selection, word = self._selection, self._word
        homes = [each.module for each in selection.globals if each.module]
        if not homes or word.startswith("_"):
            return ""
        paths = {each.path for each in homes}
        is_read_elsewhere = any(e.path not in paths for e in (*selection.occurrences, *self._uses))
        is_variable = not selection.functions and not selection.classes
        if is_variable and _settings_holding(selection) and not is_read_elsewhere:
            return f"No other code reads `{word}`, so a tool may read this setting by name."
        uses = (each for each in selection.occurrences if not each.defines)
        is_idle = all(is_test_file(each.path) for each in uses) and not word.isupper()
        for path in sorted(paths):  # A module that imports the name is among them.
            if is_required(path, word) or (is_idle and is_conventional(path, word)):
                return f"A framework, a server or a tool may ask {path} for `{word}` by name."
        if package := loading_library(self._model, selection.definition.path, word):
            return f"`{package}` may load this module by its path, and ask it for `{word}`."
        # What another module hands over, as in `include_router(router)`, need not be looked for.
        home = selection.definition.path
        is_read_elsewhere |= any(
            each.site and each.site.argument_of and not is_test_file(each.path)
            for each in selection.occurrences
            if each.path != home
        )
        lookup = rf"{self._probe}|\b\w*(?:mod|module|script|plugin)\.{word}\b"
        for package in () if is_read_elsewhere else self._model.third_party_packages:
            if package != "pytest" and any(self._libraries.matching(package, lookup)):
                if is_variable or not self._is_used:
                    return f"`{package}` looks for the name `{word}`, perhaps in this module."
        return ""

    def _of_hook(self) -> str:
        """A plug-in's class may be named only in its users' settings, as a middleware is."""
        selection, word = self._selection, self._word
        uses = [each for each in selection.occurrences if not each.defines]
        is_idle = all(is_test_file(each.path) for each in uses) and (uses or not self._is_used)
        if not (is_idle and selection.owners and selection.functions) or word.startswith("_"):
            return ""
        if any(any(of_class(self._model.inference, cls)) for cls in selection.owners):
            return ""  # the library of its base has been asked
        made = (site for cls in selection.owners for site in self._model.uses(cls.name))
        if any(site.call and not is_test_file(site.module.path) for site in made):
            return ""
        lookup = rf"""(?<!self)\.{word}\(|\((?:\w+, )?['"]{word}['"][,)]"""
        for package in self._model.third_party_packages:
            if package != "pytest" and any(self._libraries.matching(package, lookup)):
                return f"`{package}` calls a method named `{word}`, and may be this one's user."
        return ""

    def _of_unread_attribute(self) -> str:
        """An attribute that the project only sets is there for a library to read."""
        selection, word = self._selection, self._word
        is_set_on_objects = all(each.role == "attribute" for each in selection.occurrences)
        if self._is_used or not selection.owners or not is_set_on_objects or word.startswith("_"):
            return ""
        blocks = (block for cls in selection.owners for block in cls.module.blocks)
        imports = (b.imported for block in blocks for b in block.imports if b.imported)
        near = {each.module.partition(".")[0] for each in imports}
        for package in (each for each in self._model.third_party_packages if each in near):
            if any(self._libraries.matching(package, rf"(?<!\bself)\.{word}\b|{self._probe}")):
                return f"Nothing here reads `{word}`, but `{package}` reads such an attribute."
        return ""

    @cached_property
    def _is_field(self) -> bool:
        """Whether a class's body declares it as data, or as an inner class."""
        members = [binding for symbol, binding in self._selection.bindings if symbol.owner]
        is_constant = self._word.isupper() and not any(type(e.value) is ast.Call for e in members)
        if is_constant and all(map(self._model.is_record, self._selection.owners)):
            return False  # A library that is handed a model goes by the model's own fields.
        return any(each.kind != "function" for each in members)

    @cached_property
    def _probe(self) -> str:
        return rf"""\b(?:get|has)attr\((?!self,)[^,()]+,\s*['"]{self._word}['"]"""

    def _has(self, exposure: Exposure, pattern: str, part: str | None = None) -> bool:
        return any(self._libraries.matching(exposure.library.package, pattern, part))

    def _only_wraps(self, exposure: Exposure) -> bool:
        """Return whether a decorator's source shows that it just passes each call on."""
        source = self._reachable_source(exposure)
        is_reflective = _READS_SIGNATURES.search(source) or re.search(
            r"\.__name__|\bsuper\(",
            source,  # what a base class does with it is not in this source
        )
        is_keyword = re.search(rf"""\b{self._word}=|['"]{self._word}['"]""", source)
        return bool(_WRAPS.search(source)) and not is_reflective and not is_keyword

    def _module_source(self, exposure: Exposure) -> str:
        value = class_of(exposure.library.value) or exposure.library.value
        return value.module.document.text if isinstance(value, Class | Function) else ""

    def _reachable_source(self, exposure: Exposure) -> str:
        """Return the source of the library's function, and of those of its module that it names."""
        value = class_of(exposure.library.value) or exposure.library.value
        if not isinstance(value, Class | Function):
            return ""
        source = Site(value.module, value.scope, value.node).source
        named = (b for w in set(WORD.findall(source)) for b in value.module.globals.get(w, ()))
        helpers = (Site(value.module, b.scope, b.node) for b in named if b.kind == "function")
        return "\n".join([source, *(each.source for each in helpers)])
