"""Doubts about a name that the project's own code turns into data, as `f.__name__` does.

Once a name is a key, a file's name or a stored value, anything may spell it, in any style.
"""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from surehand.semantic.inference import makes_property
from surehand.semantic.model import SemanticModel
from surehand.semantic.references.computed import holder_and_name, is_on, lookups_around
from surehand.semantic.references.destinations import destinations
from surehand.semantic.references.exposure import recipient
from surehand.semantic.references.introspection import Introspection, modules_near
from surehand.semantic.references.keywords import behind_dict, methods
from surehand.semantic.references.listings import is_field, is_saved, listings
from surehand.semantic.references.name_flow import (
    Reading,
    follow,
    is_for_debugging,
    origins,
    respells,
    respells_items,
)
from surehand.semantic.references.other_files import is_prose_in_script, is_tool_file
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.written_keys import is_written_out, may_be_input
from surehand.semantic.site import Site
from surehand.semantic.stores import additions
from surehand.semantic.symbols import Decision, Doubt, Occurrence
from surehand.semantic.values import Class, class_of
from surehand.syntax.nodes import decorator_names, last_name, parameters_of, strings_in
from surehand.syntax.unparsing import unparse
from surehand.workspace.document import is_python
from surehand.workspace.layout import is_test_file

_INPUTS = frozenset({"argv", "args", "request", "input", "open", "load", "loads"})


class OwnName:
    def __init__(self, selection: Selection) -> None:
        self._selection, self._model, self._word = selection, selection.model, selection.word

    def decide(self, occurrence: Occurrence) -> Decision:
        """For a string in a template, or for the text of a data file or a script."""
        path, tag = occurrence.path, occurrence.tag
        if occurrence.site or (tag and not tag.is_quoted):
            return False
        reason = f"The program reads `{self._word}` as a string, which this may have to match."
        if tag and self._enums:
            return ".name" in tag.before + tag.after and reason
        is_sentence = tag and (tag.before.endswith(" ") or tag.after.startswith(" "))
        if is_sentence or is_prose_in_script(self._model, occurrence) or not self._readings:
            return False
        openers = self._model.texts.containing(posixpath.basename(path))
        return (not is_tool_file(path) or any(map(is_python, openers))) and reason

    def doubts(self, is_spelt: bool) -> Iterator[Doubt]:
        """If a string in doubt `is_spelt` as the name, that is asked about, and not its key too."""
        selection, word = self._selection, self._word
        for each in self._readings:
            if each.is_respelt:
                yield Doubt.of_node(each.site, f"This makes another name from `{word}`.")
            elif each.is_key and not is_spelt:
                yield Doubt.of_node(
                    each.site, f"This uses `{word}` as a key, which input may give."
                )
        if self._is_own_value:
            reason = f"`auto()` makes the value from the name `{word}`. Write the value out first."
            yield Doubt.at(selection.definition, reason)
        for cls in (*selection.classes, *(selection.owners if is_field(selection) else ())):
            for path in self._model.texts.pickles_holding(cls.name, word):
                yield Doubt.at(selection.definition, f"The pickle {path} holds the name `{word}`.")

    @cached_property
    def _readings(self) -> list[Reading]:
        if self._selection.origin:
            return []
        asked = map(Introspection(self._selection).of, ("__name__", "__qualname__"))
        named = (each for sites in asked for site in sites for each in follow(self._model, site))
        members = *self._of_enum(), *self._of_fields()
        return list(dict.fromkeys([*named, *members, *self._of_descriptor(), *self._of_lookups()]))

    @cached_property
    def _enums(self) -> list[Class]:
        mro = self._model.inference.hierarchy.mro
        owners = self._selection.owners if self._selection.has_fields else ()
        return [each for each in owners if mro(each).has("Enum")]

    @cached_property
    def _is_own_value(self) -> bool:
        """Whether it is a member of an enum whose `auto()` goes by the name, and not by a count."""
        values = (binding.value for _, binding in self._selection.bindings)
        return any(last_name(each) == "auto" for each in values) and any(
            base.name in ("StrEnum", "TextChoices")
            or (not base.module.is_library and "_generate_next_value_" in base.scope.bindings)
            for each in self._enums
            for base in self._model.ancestors(each)
        )

    def _of_enum(self) -> Iterator[Reading]:
        """Yield each `Color[text]`, and each `color.name` that is more than shown."""
        for site in self._expressions(self._enums, ".name"):
            match site.node:
                case ast.Attribute(member, "name") if self._is_member(site.at(member)):
                    yield from follow(self._model, site)
                    if self._leaves(site):
                        yield Reading(site, is_key=True)
        for site in self._expressions(self._enums, *(e.name for e in self._enums), "cls[", "cls._"):
            match site.parent:
                case ast.Subscript(owner, key) if owner is site.node:
                    is_ours = any(each in self._enums for each in self._model.type_of(site))
                    if is_ours and not isinstance(key, ast.Constant):
                        yield Reading(site, is_key=True, is_respelt=respells(key))
                case ast.Attribute(_, "__members__" | "_member_names_") as table:
                    is_ours = any(each in self._enums for each in self._model.type_of(site))
                    if is_ours and last_name(site.at(table).parent) != "values":
                        yield Reading(site, is_key=True)

    def _is_member(self, site: Site) -> bool:
        classes = filter(None, map(class_of, self._model.type_of(site)))
        return any(each.itself in self._enums for each in classes)

    def _leaves(self, name: Site) -> bool:
        """Return whether a name goes into a lookup, a file, or a library that may store it."""
        library = recipient(self._model.inference, name)
        is_looked_up = any(last_name(parent) == "getattr" for _, parent in name.ancestry())
        is_handed_over = bool(library and not library.is_standard)
        is_handed_over |= any(getattr(e, "arg", "") == "choices" for _, e in name.ancestry())
        if isinstance(test := name.parent, ast.Compare):
            others = (e for e in (test.left, *test.comparators) if last_name(e) != "name")
            is_looked_up |= any(may_be_input(self._model, name.at(each)) for each in others)
        return is_looked_up or is_handed_over or is_saved(self._selection, name)

    def _of_fields(self) -> Iterator[Reading]:
        """Yield the code that lists an object's fields, or fills its `__dict__`."""
        selection, model = self._selection, self._model
        for site in () if self._enums else listings(selection):
            if not is_test_file(site.module.path):
                picks = (_picks_from_data(model, each) for each in destinations(model, site))
                is_key = _gets_foreign_keys(model, site) or any(picks)
                yield Reading(site, is_key=is_key, is_respelt=respells_items(site))

    def _of_descriptor(self) -> Iterator[Reading]:
        """Python tells a descriptor the name to which a class assigns it."""
        model = self._model
        values = (
            value
            for symbol, binding in self._selection.bindings
            if symbol.module and symbol.owner and isinstance(binding.value, ast.Call)
            for value in model.type_of(Site(symbol.module, binding.scope, binding.value.func))
        )
        kin = (c for each in values if isinstance(each, Class) for c in model.ancestors(each))
        for cls in (each for each in kin if not each.module.is_library):
            for method in methods(cls, "__set_name__"):
                name = parameters_of(method.node.args)[-1].arg
                for use in method.scope.block.expand().names:
                    if use.scope is method.scope and last_name(use.node) == name:
                        site = Site(cls.module, use.scope, use.node)
                        yield from follow(self._model, site)
                yield from self._of_affixes(cls)

    def _of_affixes(self, descriptor: Class) -> Iterator[Reading]:
        """A descriptor often keeps its value under `"_" + name`, which other code may spell out."""
        for part in descriptor.module.parts(descriptor.scope):
            for node in (string for each in part.block.nodes for string in strings_in(each)):
                start, _, end = re.sub(r"%s|\{\w*\}", " ", str(node.value)).partition(" ")
                twins = {start + self._word + end, self._word + start} - {self._word}
                names = (each for each in twins if each.isidentifier() and "_" in start + end)
                if any(map(self._model.texts.sources_holding, names)):
                    yield Reading(Site.find(descriptor.module, part.block, node), is_respelt=True)

    def _of_lookups(self) -> Iterator[Reading]:
        """Yield each `getattr(x, name)` and `globals()[name]` that may find it."""
        selection = self._selection
        is_in_data = any(each.role == "data" for each in selection.others)
        for site in lookups_around(selection) if selection.globals or selection.owners else ():
            match site.node, site.parent:
                case ast.Call(_, []), ast.Attribute(_, "update") if is_on(selection, site):
                    is_filled = self._is_value and _gets_foreign_keys(self._model, site)
                    yield Reading(site, is_key=is_filled and not is_in_data)
                case ast.Call(callee, [key]), _ if last_name(callee) == "attrgetter":
                    if not _INPUTS.isdisjoint(map(last_name, origins(site.at(key)))):
                        yield Reading(site, is_key=True)  # It gets its object later.
                case (call, _) if self._is_value and (parts := holder_and_name(call)):
                    is_set = "set" in last_name(call)
                    is_input = may_be_input(self._model, site.at(parts[1]))
                    is_whole = is_set or not isinstance(parts[1], ast.BinOp | ast.JoinedStr)
                    if (is_input or is_in_data) and is_whole and is_on(selection, site):
                        yield Reading(site, is_key=is_input and (is_set or not selection.is_unused))
                case (ast.Call(ast.Name("getattr"), [_, key, *_]), _) | (_, ast.Subscript(_, key)):
                    is_whole = not isinstance(key, ast.BinOp | ast.JoinedStr)
                    is_input = not _INPUTS.isdisjoint(map(last_name, origins(site.at(key))))
                    is_input |= f"environ[{unparse(key)}]" in site.block.text
                    # The receiver's type is slow to find, so it is asked for last.
                    if is_whole and (is_input or is_in_data) and is_on(selection, site):
                        yield Reading(site, is_key=is_input and not selection.is_unused)

    @cached_property
    def _is_value(self) -> bool:
        """Whether it is a variable or a property, which data is likelier to name than code."""
        decorators = (decorator_names(each.node) for each in self._selection.functions)
        is_read = all(makes_property(each, by_ending=True) for each in decorators)
        return is_read and not self._selection.classes

    def _expressions(self, classes: list[Class], *words: str) -> Iterator[Site]:
        """Yield the names and attributes in the blocks that hold a word, near the classes."""
        for module in modules_near(self._model, classes, words):
            for block in module.blocks_holding(*words):
                uses = (*block.names, *block.attributes)
                sites = (Site(module, use.scope, use.node) for use in uses)
                yield from (each for each in sites if not is_for_debugging(each))


def _gets_foreign_keys(model: SemanticModel, listing: Site) -> bool:
    """Return whether code fills or reads an object's `__dict__` by keys from outside."""
    given = [each.value for each in additions([listing]) if each.is_spread]
    match listing.parent:
        case ast.Assign([target], value) if target is listing.node:
            given = [listing.at(value)]
        case ast.Subscript(whole, key) if whole is listing.node and behind_dict(whole):
            return may_be_input(model, listing.at(key))
        case ast.Attribute(whole, "get") as method if behind_dict(whole):
            keys = getattr(listing.at(method).call, "args", ())[:1]
            return any(may_be_input(model, listing.at(each)) for each in keys)
    return not all(each and is_written_out(model, each) for each in given)


def _picks_from_data(model: SemanticModel, name: Site) -> bool:
    """Return whether a name is looked up in a mapping from outside, as in `config[field.name]`."""
    match name.parent:
        case ast.Subscript(mapping, key, ast.Load()) | ast.Call(
            ast.Attribute(mapping, "get"), [key, *_]
        ):
            return key is name.node and not is_written_out(model, name.at(mapping))
    return False
