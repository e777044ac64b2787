"""The calls that may take a symbol as a keyword."""

from __future__ import annotations

import ast
import re
from functools import cached_property

from surehand.semantic.callers import called_as, is_passed_around
from surehand.semantic.references.carriers import in_decorators
from surehand.semantic.references.dispatch import Dispatch
from surehand.semantic.references.exposure import outermost, recipient
from surehand.semantic.references.keywords import COPIES, Reach
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.values import Class, Function
from surehand.syntax.nodes import last_name


class Calls:
    def __init__(self, selection: Selection) -> None:
        self._selection, self._index, self._model = selection, selection.index, selection.model

    @cached_property
    def names(self) -> set[str]:
        """All that a call which takes the keyword can be written as."""
        selection = self._selection
        constructors = {called_as(f) for f in selection.takers if called_as(f) != f.node.name}
        constructors |= {each.name for each in selection.owners} if selection.has_fields else set()
        subclasses = (self._model.texts.subclasses(name).values() for name in constructors)
        names = {name for files in subclasses for file in files for name in file}
        return names | constructors | {each.node.name for each in selection.takers}

    def reaches_us(self, reach: Reach) -> bool:
        return any(each in self._selection for each in reach.symbols)

    @cached_property
    def own_decorators(self) -> list[Class | Function]:
        """The project's own decorators on the functions that take the keyword."""
        sites = (
            Site(each.module, each.scope.outer, node.func if isinstance(node, ast.Call) else node)
            for each in self._selection.takers
            for node in each.node.decorator_list
            if each.scope.outer
        )
        values = (value for site in sites for value in self._model.type_of(site))
        return [v for v in values if isinstance(v, Class | Function) and not v.module.is_library]

    @cached_property
    def uses(self) -> list[Site]:
        return [site for name in sorted(self.names) for site in self._model.uses(name)]

    @cached_property
    def _dispatches(self) -> list[Dispatch]:
        """For each function and class that takes the keyword, how it is reached with no name."""
        selection, model = self._selection, self._model
        is_made = [each for each in selection.takers if called_as(each) != each.node.name]
        classes = [Class(e.module, e.module.whole(e.scope.owner)) for e in is_made if e.scope.owner]
        classes += selection.owners if selection.has_fields else ()
        taking: list[Class | Function] = [
            *(e for e in selection.takers if e not in is_made),
            *classes,
        ]
        return [Dispatch.of(model, each) for each in taking if not each.module.is_library]

    @cached_property
    def looked_up(self) -> list[Site]:
        return [site for each in self._dispatches for site in each.values]

    @cached_property
    def passed(self) -> list[Site]:
        """The expressions that may hand on what takes the keyword, and do not call it."""
        return [*filter(is_passed_around, self.uses), *(e for e in self.looked_up if not e.call)]

    @cached_property
    def is_passed_around(self) -> bool:
        decorated = (e for each in self._selection.takers for e in in_decorators(self._model, each))
        if any(each.escapes for each in self._dispatches) or any(map(_is_kept, decorated)):
            return True
        for site in self.uses:
            if is_passed_around(site) and not self.goes_to_framework(site):
                reach, values = Reach(), self._model.inference.at(site)
                for each in (each for each in values if isinstance(each, Class | Function)):
                    self._index.keywords.of_callee(each, reach)
                is_untyped = isinstance(site.node, ast.Attribute) and not any(values)
                if self.reaches_us(reach) or (is_untyped and self._is_method(site.node)):
                    return True
        return False

    def _is_method(self, attribute: ast.AST) -> bool:
        takers = (each for each in self._selection.takers if each.scope.owner)
        return any(each.node.name == last_name(attribute) for each in takers)

    def goes_to_framework(self, site: Site) -> bool:
        """A framework calls what it is given itself, and does not hand it back."""
        library, libraries = recipient(self._model.inference, site), self._model.inference.libraries
        framework = (
            libraries.named(library.package) if library and not library.is_standard else None
        )
        return framework in libraries.of_applications

    def may_be_us(self, call: Site) -> bool:
        """Return whether a call of something unknown may be of what takes the keyword."""
        callee, name = vars(call.node)["func"], last_name(call.node)
        is_copy = self.is_copy(call)
        is_named = name in self.names or "__call__" in self.names
        is_named |= self._selection.has_fields and (is_copy or name == "_replace")
        is_wrapped = any(
            call.module is each.module
            and call.scope.block in (part.block for part in each.module.parts(each.scope))
            for each in self.own_decorators
        )
        is_method = isinstance(callee, ast.Attribute) and not is_copy
        may_hold_us = self.is_passed_around and (not is_method or self._is_stored(name))
        return is_named or is_wrapped or may_hold_us or self._is_looked_up(call)

    def is_copy(self, call: Site) -> bool:
        """For `dataclasses.replace(x, word=1)` and its like, it is `x` that is unknown."""
        callee = call.at(vars(call.node)["func"])
        return last_name(call.node) in (*COPIES, "update") and any(self._model.type_of(callee))

    def _is_stored(self, attribute: str) -> bool:
        """Return whether the project may put a function into an attribute of this name."""
        texts = self._model.texts
        stored = re.compile(
            rf"""\b{attribute}\s*[:=]|['"]{attribute}['"]|def {attribute}\(self\)"""
        )
        return any(
            stored.search(texts.sources[p].content) for p in texts.sources_holding(attribute)
        )

    def _is_looked_up(self, call: Site) -> bool:
        is_later = last_name(call.node) == "methodcaller"
        return any(call.node is (e.node if is_later else e.call) for e in self.looked_up)


def _is_kept(function: Site) -> bool:
    """Return whether a decorator puts its function where other code can take it from."""
    value = outermost(function)
    is_stored = any(type(each) is not ast.Name for each in getattr(value.parent, "targets", ()))
    return is_stored or last_name(value.argument_of) in ("append", "add", "insert", "setdefault")
