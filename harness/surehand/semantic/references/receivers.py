"""Evidence about `thing.word` where inference cannot tell what `thing` is."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable
from functools import cached_property

from surehand.semantic.doctests import Examples
from surehand.semantic.hierarchy import own_member
from surehand.semantic.inference import makes_property
from surehand.semantic.references.library_text import LibraryText
from surehand.semantic.references.made import makes_names_up, may_be_in_bag, may_make_attribute
from surehand.semantic.references.second_opinion import SecondOpinion
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.strings import OF_ROUTE
from surehand.semantic.signatures import count_fault, signatures
from surehand.semantic.site import Site
from surehand.semantic.symbols import Decision, Occurrence
from surehand.semantic.values import UNSEEN_RESULT, Class, Function, Instance, is_known
from surehand.syntax.nodes import (
    decorator_names,
    descendants,
    dotted,
    last_name,
    string_value,
    strings_in,
)
from surehand.syntax.templates import tags
from surehand.syntax.words import WORD
from surehand.workspace.layout import is_test_file, module_name

_PLAIN_METHODS = {"staticmethod", "classmethod", "abstractmethod", "overload", "override", "final"}
_DATA = (".json", ".yaml", ".yml")
_HAVE_COLUMNS = frozenset({"pandas", "geopandas", "pyspark"})


class Receivers:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._model, self._word = selection.model, selection.word
        self._jedi = SecondOpinion(selection)
        self._libraries = LibraryText(self._model, self._word)

    def decide(self, occurrence: Occurrence) -> Decision:
        selection, site = self._selection, occurrence.site
        if selection.takers and occurrence.tag and occurrence.tag.receiver.endswith(OF_ROUTE):
            return f"This template may read the argument `{self._word}`."
        if not (selection.owners or selection.globals):
            return False
        if not site:
            return self._in_template(occurrence)
        receiver = site.at(occurrence.receiver) if occurrence.receiver else None
        rivals = self._rival_models if occurrence.is_mention else self._rivals(occurrence.path)
        if not occurrence.is_mention:
            rivals = [each for each in rivals if not self._is_taken_out(each)]
            if selection.owners and all(map(self._is_taken_out, selection.owners)):
                return None in rivals and self._doubt(receiver, rivals)
        values = self._model.inference.at(receiver) if receiver else ()
        is_unseen = UNSEEN_RESULT in values or any(makes_names_up(self._model, v) for v in values)
        if not selection.owners:
            if occurrence.is_mention or (rivals and not self._may_be_module(receiver)):
                return False
            is_alone = not any(each.defines and self._is_global(each) for each in selection.others)
            # A library may give its objects any name, so there must be a sign of the module.
            is_likely = self._word.isupper() or self._may_be_module(receiver)
            is_sure = is_alone and is_likely and not rivals and not is_unseen
            found: Decision = is_sure or self._doubt(receiver, rivals)
        elif not rivals and not is_unseen:
            return True  # nothing else in the project or its dependencies has this attribute
        else:
            found = self._weigh(site, receiver, rivals)
        # Where one of several types is known, jedi would find that one and no other.
        is_blank = isinstance(found, str) and receiver and not occurrence.symbols
        is_ours = self._jedi.is_ours(occurrence) if is_blank else None
        if is_ours is None and isinstance(found, str) and receiver and not is_unseen:
            is_ours = self._by_noun(receiver, rivals)
        return found if is_ours is None else is_ours

    def _is_taken_out(self, cls: Class | None) -> bool:
        """A form's field is no attribute of the form, although a template reads it as one."""
        inference = self._model.inference
        frameworks = inference.libraries.of_class(cls) if cls else ()
        return cls is not None and any(e.takes_out(inference, cls, self._word) for e in frameworks)

    def _by_noun(self, receiver: Site, rivals: list[Class | None]) -> bool | None:
        """Take `book` for the model `Book`, unless the other side has a `BookForm` or its like."""
        noun = last_name(receiver.node).replace("_", "")
        if not noun.islower() or None in rivals:
            return None
        mine, theirs = (
            [each for each in self._with_subclasses(side) if noun in each.name.lower()]
            for side in (self._selection.owners, rivals)
        )
        is_named = any(
            e.name.lower() == noun and self._model.is_record(e) for e in (*mine, *theirs)
        )
        return bool(mine) if is_named and bool(mine) != bool(theirs) else None

    def _with_subclasses(self, classes: Iterable[Class | None]) -> list[Class]:
        return [k for cls in filter(None, classes) for k in (cls, *self._model.subclasses(cls))]

    @staticmethod
    def _is_global(occurrence: Occurrence) -> bool:
        return any(each.is_global for each in occurrence.symbols)

    def _in_template(self, occurrence: Occurrence) -> Decision:
        """A template's dot also reads a key. Failing a type, the variable's name is evidence."""
        selection, word = self._selection, self._word
        name = occurrence.tag.receiver.rpartition(".")[2] if occurrence.tag else ""
        if not selection.owners and word.isupper():
            return f"This template may read the setting `{word}`."
        if not selection.owners:
            is_passed = self._model.callers.is_module_passed(selection.definition.path)
            return is_passed and f"This template may get the module, and read its `{word}`."
        rivals = self._rivals(selection.definition.path)
        if not rivals and not self._with_key:
            return True

        def fits(classes: Iterable[Class | None]) -> bool:
            family = self._with_subclasses(classes)
            endings = {name[each.end() :].replace("_", "") for each in re.finditer("^|_", name)}
            return any(
                each.name.lower() in endings for each in family if not each.module.is_library
            )

        mine, theirs = fits(selection.owners), fits(rivals)
        if not mine and not theirs and (others := self._read_beside(occurrence)):
            mine, theirs = (
                any(each is None or self._has(each, others) for each in classes)
                for classes in (selection.owners, rivals)
            )
            mine = mine and len(others) > 1
        theirs = theirs or self._may_be_mapping(occurrence, name)
        holder = f"`{name}`" if name else "this"
        return mine if mine != theirs else f"It is unknown what {holder} is in this template."

    def _may_be_mapping(self, occurrence: Occurrence, name: str) -> bool:
        """Tell whether code keeps a mapping with this key under the template variable's name."""
        page = self._model.texts.of(occurrence.path).content
        names = {name, *re.findall(rf"\bfor\s+{re.escape(name)}\s+in\s+(?:\w+\.)*(\w+)", page)}
        keys = (e.site for e in self._selection.others if e.site and e.role in ("key", "keyword"))
        return any(_kept_as(each) in names for each in keys if not is_test_file(each.module.path))

    def _read_beside(self, occurrence: Occurrence) -> set[str]:
        """Return what else a template reads from the variable, unless a mapping may have it all."""
        texts, name = self._model.texts, occurrence.tag.receiver if occurrence.tag else ""
        page = " ".join(each[0] for each in tags(texts.of(occurrence.path).content))
        bound = (
            re.findall(rf"\b(?:for|as)\s+{name}\b|\b{name}\s*=", page)
            if name.isidentifier()
            else None
        )
        if bound is None or len(bound) > 1:
            return set()
        others = set(re.findall(rf"(?<![\w.]){name}\.([^\W\d]\w*)", page)) - {self._word}
        words = (set(WORD.findall(texts.of(path).content)) for path in self._with_key)
        return set() if any(others <= each for each in words) else others

    @cached_property
    def _with_key(self) -> set[str]:
        """The files in which a mapping has the word as a key. A fixture's follow the rename."""
        return {
            each.path
            for each in self._selection.others
            if (each.role in ("key", "keyword") and each.site)
            or (each.role == "data" and each.path.endswith(_DATA) and "fixtures/" not in each.path)
        }

    def decide_on_lazy(self) -> Decision:
        """For `module.word`, where the module gets its names at run time."""
        selection = self._selection
        if selection.globals and not any(
            each.defines and each.symbols and each.symbols[0].is_global for each in selection.others
        ):
            return True
        is_method = any(binding.kind == "function" for _, binding in selection.bindings)
        may_be = selection.globals or (selection.owners and is_method)
        return bool(may_be) and f"The module gets `{self._word}` at run time, perhaps from here."

    def _weigh(self, site: Site, receiver: Site | None, rivals: list[Class | None]) -> Decision:
        """Strike out the classes that the use does not fit, and see whose are left."""
        path, names = site.module.path, self._siblings(receiver)

        def left(classes: list[Class] | list[Class | None]) -> list[Class | None]:
            return [
                each
                for each in classes
                if each is None
                or (
                    self._can_reach(each, path)
                    and self._fits(each, site)
                    and self._has(each, names)
                )
            ]

        mine, theirs = left(self._selection.owners), left(rivals)
        if bool(mine) != bool(theirs) and rivals:
            return bool(mine)
        return self._doubt(receiver, theirs or rivals)

    def _doubt(self, receiver: Site | None, rivals: list[Class | None]) -> str:
        subject = f"`{dotted(receiver.node)}`" if receiver and dotted(receiver.node) else "this"
        names = [f"`{name}`" for name in dict.fromkeys(each.name for each in rivals if each)]
        others = " or ".join(names[:2]) or "something else"
        return f"The type of {subject} is unknown, and {others} has a `{self._word}` too."

    def _rivals(self, path: str) -> list[Class | None]:
        """None stands for an object that gets the attribute at run time."""
        is_private = self._word.startswith("_")
        theirs = self._libraries.owners_near(path)
        if is_private:  # Code reaches into a library at times, but hardly into the standard one.
            is_theirs = self._model.inference.libraries.is_third_party
            theirs = [each for each in theirs if each and is_theirs(each.module)]
        return [*self._own_rivals, *theirs, *[None] * (not is_private and self._may_be_data(path))]

    def _may_be_data(self, path: str) -> bool:
        """Return whether a column, a key, an option or a log record may have this name."""
        source = self._model.texts.sources.get(path)
        is_tabular = source and not _HAVE_COLUMNS.isdisjoint(source.imports)
        logs = source and "logging" in source.imports
        is_logged = logs and source and f"record.{self._word}" in source.content
        return not self._selection.functions and bool(is_tabular or is_logged or self._is_in_bag)

    @cached_property
    def _is_in_bag(self) -> bool:
        return may_be_in_bag(self._model, self._word)

    @cached_property
    def _own_rivals(self) -> list[Class | None]:
        selection = self._selection
        found = dict.fromkeys(Receivers(selection.origin)._own_rivals if selection.origin else ())
        for _, binding in selection.bindings if selection.globals else ():
            # `LIMIT = options.LIMIT` reads the name from something that is not this module.
            parts = descendants(binding.value) if binding.value else ()
            if any(isinstance(each, ast.Attribute) and each.attr == self._word for each in parts):
                found[None] = None
        for each in selection.others:
            if each.defines:
                found |= {symbol.owner: None for symbol in each.symbols if symbol.owner}
            is_current = not selection.index.is_history(each.path)
            if is_current and may_make_attribute(self._model, each, self._word):
                found[None] = None
            if each.defines and any(s.module and s.is_global for s in each.symbols):
                if self._model.callers.is_module_passed(each.path):
                    found[None] = None
        return list(found)

    @cached_property
    def _rival_models(self) -> list[Class | None]:
        """A query names the members of a model, and not those of a form or a test."""

        def is_model(cls: Class | None) -> bool:
            return any(map(self._model.is_record, self._with_subclasses([cls])))

        is_ours = any(map(is_model, self._selection.owners))
        return [each for each in self._own_rivals if not is_ours or is_model(each)]

    def _may_be_module(self, receiver: Site | None) -> bool:
        """Only a module has a global as an attribute, and few modules are passed around."""
        values = self._model.inference.at(receiver) if receiver else ()
        if values and all(isinstance(each, Function | Class) for each in values):
            return False
        paths = {each.module.path for each in self._selection.globals if each.module}
        names = {module_name(self._model.snapshot, path).rpartition(".")[2] for path in paths}
        name = last_name(receiver.node) if receiver else ""
        is_hinted = name in names or bool(re.search(r"(?:^|_)mod(?:ule)?s?$|import", name))
        return not receiver or is_hinted or any(map(self._model.callers.is_module_passed, paths))

    def _can_reach(self, cls: Class, path: str) -> bool:
        if isinstance(cls.module, Examples):
            return cls.module.path == path
        is_page = path not in self._model.texts.sources
        return is_page or self._model.imports.can_meet(cls.module.path, path)

    def _fits(self, cls: Class, site: Site) -> bool:
        """Whether the class's member can be used in the way that it is used here."""
        if isinstance(site.node, ast.Attribute) and self._is_test_case(cls):
            return bool(re.search("self|cls|test|case", last_name(site.node.value)))
        found = own_member(cls, cls.scope.mangled(self._word))
        if not found or not isinstance(site.node, ast.Attribute):
            return True
        methods = [
            Function(cls.module, each.inner, Instance(cls))
            for each in found.bindings
            if each.inner and _PLAIN_METHODS.issuperset(decorator_names(each.node))
            if each.kind == "function"
        ]
        call, inference = site.call, self._model.inference
        if len(methods) == len(found.bindings):
            return (
                any(self._accepts(each, call) for each in methods) if call else not _is_data(site)
            )
        if (
            call
            and self._model.is_record(cls)
            and all(_makes_column(b.value) for b in found.bindings)
        ):
            return False
        is_property = any(makes_property(decorator_names(b.node)) for b in found.bindings)
        if call and (is_property or any(each.annotation for each in found.bindings)):
            values = inference.attribute(Instance(cls), found.name)
            return not is_known(values) or not all(
                isinstance(each, Instance)
                and not inference.hierarchy.member(each.of, "__call__")
                and each.of.module.is_library
                for each in values
            )
        return True

    def _is_test_case(self, cls: Class) -> bool:
        """Only its runner makes one, so other code meets it under a name that says so."""
        return not cls.module.is_library and self._model.inference.hierarchy.mro(cls).has(
            "TestCase"
        )

    def _accepts(self, method: Function, call: ast.Call) -> bool:
        if call.args and dotted(call.args[0]) == "self":  # perhaps `Base.method(self)`
            return True
        return any(
            not count_fault(signature, call)
            and (signature.rest or all(k.arg in (None, *signature.keywords) for k in call.keywords))
            for signature in signatures(self._model.inference, method) or ()
        )

    def _siblings(self, receiver: Site | None) -> set[str]:
        """The other attributes that the function reads from the same object."""
        if not receiver or not (subject := dotted(receiver.node)):
            return set()
        scope, block = receiver.scope, receiver.block
        home = receiver.module.home_of(subject.partition(".")[0], scope)
        bindings = receiver.module.names(home).get(subject.partition(".")[0], ())
        if len(bindings) != 1 or subject in home.narrowed or subject in scope.narrowed:
            return set()
        # Code may add any attribute to a real object. A mock gets those of what it stands for.
        is_mock = last_name(bindings[0].value).endswith("Mock")
        names = {
            use.node.attr
            for use in block.attributes
            if isinstance(use.node, ast.Attribute)
            if isinstance(use.node.ctx, ast.Store if is_mock else ast.Load)
            if use.scope is scope and dotted(use.node.value) == subject
            if "AttributeError" not in use.guards and not use.node.attr.startswith("__")
        }
        probed = {each.value for node in block.nodes for each in strings_in(node)}
        return names - probed - {self._word, "return_value", "side_effect"}

    def _has(self, cls: Class, names: set[str]) -> bool:
        """Whether the class, or some class made from it, may have all these attributes."""
        if not names:
            return True
        hierarchy = self._model.inference.hierarchy
        known = hierarchy.member_names(cls)
        if names <= known or "__getattr__" in known or not hierarchy.mro(cls).complete:
            return True
        return any(names <= hierarchy.member_names(each) for each in self._model.subclasses(cls))


def _makes_column(value: ast.expr | None) -> bool:
    """A column's value cannot be called. A relation's manager can."""
    name = last_name(value) if isinstance(value, ast.Call) else ""
    return name.endswith(("Field", "Column", "_column")) and "Many" not in name


def _kept_as(key: Site) -> str | None:
    """Return the variable, keyword or outer key that holds a key's dictionary, or a list of it."""
    mapping = key.parent if isinstance(key.parent, ast.Dict) else key.node
    if not isinstance(mapping, ast.Dict) and last_name(mapping) != "dict":
        return None
    for child, parent in key.at(mapping).ancestry():
        match parent:
            case ast.Dict(keys, values) if child in values:
                return string_value(keys[values.index(child)])
            case ast.keyword(name):
                return name
            case ast.Assign([target, *_]) | ast.AnnAssign(target):
                return string_value(getattr(target, "slice", None)) or last_name(target)
            case ast.Call(ast.Attribute(target, "append")):
                return last_name(target)
        if not isinstance(parent, ast.List | ast.ListComp | ast.Tuple):
            break
    return None


def _is_data(site: Site) -> bool:
    """Whether it is used as no method is."""
    match site.parent:
        case ast.Subscript(value) | ast.For(iter=value) | ast.comprehension(iter=value):
            return value is site.node
        case ast.Attribute(attr=name):
            return not name.startswith(("__", "assert_", "call", "return_value", "side_effect"))
        case parent:
            return isinstance(parent, ast.BinOp | ast.AugAssign | ast.Starred)
