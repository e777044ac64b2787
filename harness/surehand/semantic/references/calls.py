"""The calls that may take a symbol as a keyword, and the dictionaries that are splatted there."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from surehand.semantic.callers import called_as, is_passed_around
from surehand.semantic.references.dispatch import Dispatch
from surehand.semantic.references.exposure import recipient
from surehand.semantic.references.key_flow import library_callers
from surehand.semantic.references.keywords import Reach, methods, taker
from surehand.semantic.references.selection import Selection
from surehand.semantic.scopes import Binding, Scope
from surehand.semantic.site import Site
from surehand.semantic.values import Class, Function
from surehand.syntax.nodes import FunctionNode, dotted, last_name
from surehand.syntax.unparsing import unparse
from surehand.syntax.words import WORD
from surehand.workspace.document import is_python
from surehand.workspace.layout import is_test_file

_MOST_WRAPPERS = 20
_OWN_CLASS = ("cls(", "__class__(", "type(")
_PASS_ON_KEYWORDS = {"pytest", "_pytest", "celery"}  # they add none of their own
# A call of a variable, an attribute or a table's entry, with more than the caller's own keywords.
_SPLATS_INTO_VALUE = re.compile(
    r"(?:(?<![\w.])(?:self\.|cls\.)?[a-z_]\w*|\])\((?:[^()]*,\s*)?\*\*(?!kw)|\bkw\w* = "
)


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

    @cached_property
    def _function_names(self) -> set[str]:
        return {called_as(each) for each in self._selection.takers}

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
    def _looked_up(self) -> list[Site]:
        return [site for each in self._dispatches for site in each.values]

    def is_looked_up(self, call: Site) -> bool:
        """Return whether a call's callee may come from such a lookup."""
        is_later = last_name(call.node) == "methodcaller"
        return any(call.node is (e.node if is_later else e.call) for e in self._looked_up)

    @cached_property
    def passed(self) -> list[Site]:
        """The expressions that may hand on what takes the keyword, and do not call it."""
        return [*filter(is_passed_around, self.uses), *(e for e in self._looked_up if not e.call)]

    @cached_property
    def is_passed_around(self) -> bool:
        if any(each.escapes for each in self._dispatches):
            return True
        for site in self.uses:
            if is_passed_around(site) and not self._goes_to_framework(site):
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

    def _goes_to_framework(self, site: Site) -> bool:
        """A framework calls what it is given itself, and does not hand it back."""
        library, libraries = recipient(self._model.inference, site), self._model.inference.libraries
        framework = (
            libraries.named(library.package) if library and not library.is_standard else None
        )
        return framework in libraries.of_applications

    @cached_property
    def _splats(self) -> list[Site]:
        """Each `**x` that reaches us, where `x` is more than the function's own `**kwargs`."""
        libraries, owners = self._model.inference.libraries, self._selection.owners
        theirs = (n for cls in owners for e in libraries.of_class(cls) for n in e.takes_fields)
        found, names = [], sorted({*self.names, *theirs, "cls"} if self.names else ())
        for name in names:
            for use in self._callees(name):
                call = use.call
                for splat in (k.value for k in call.keywords if not k.arg) if call else ():
                    site = use.at(call or splat)
                    reach = self._index.keywords.of_call(site)
                    is_blind = name in self._function_names and not any(self._model.type_of(use))
                    if not self.reaches_us(reach) and not (is_blind and self._fits(site)):
                        continue
                    home = _gathering(site.at(splat))
                    if not home or self.is_from_library(site.at(splat)):
                        found.append(site.at(splat))
                    elif isinstance(home.node, FunctionNode) and len(names) < _MOST_WRAPPERS:
                        names += {called_as(Function(use.module, home))} - set(names)
        found += (e for e in self._splats_beside() if not _gathering(e) or self.is_from_library(e))
        is_value = self.is_passed_around or self.own_decorators
        return list(dict.fromkeys([*found, *(self._splats_into_values() if is_value else ())]))

    def _splats_beside(self) -> Iterator[Site]:
        """Yield the `x` of `looked_up(**x)`, `partial(ours, **x)` and `Thread(ours, kwargs=x)`."""
        calls = [each.at(each.call) for each in self._looked_up if each.call]
        for each in self.passed:
            if (call := each.argument_of) and not self._goes_to_framework(each):
                is_ours = self.reaches_us(self._index.keywords.of_call(each.at(call)))
                calls += [each.at(call)] * (is_ours or each in self._looked_up)
        for site in calls:
            given = (e for e in vars(site.node)["keywords"] if e.arg in (None, "kwargs", "kwds"))
            yield from (site.at(each.value) for each in given)

    def is_from_library(self, mapping: Site) -> bool:
        """Return whether it is a `**kwargs` that a library fills, as from a route or options."""
        home = _gathering(mapping)
        if not home or not isinstance(home.node, FunctionNode) or home.node.name == "__init__":
            return False
        passed = filter(is_passed_around, self._model.uses(home.node.name))
        callers = library_callers(self._selection, mapping._replace(scope=home))
        packages = {each.package for each in callers} - _PASS_ON_KEYWORDS
        return bool(packages) or any(map(self._goes_to_framework, passed))

    def _splats_into_values(self) -> Iterator[Site]:
        """Yield each `handler(**payload)`, which may call what is passed around."""
        model, selection = self._model, self._selection
        homes = {each.module.path for each in selection.symbols if each.module}
        for path in filter(is_python, model.texts.containing("**")):
            is_near = _SPLATS_INTO_VALUE.search(model.texts.files[path].content) and any(
                model.imports.can_meet(path, each) for each in homes
            )
            for module in model.modules([path] if is_near else []):
                for use in (u for block in module.blocks_holding("**") for u in block.calls):
                    site = Site(module, use.scope, use.node)
                    if _splats_into_value(site) and not self._is_by_name(site):
                        reach = self._index.keywords.of_call(site)
                        may_be_us = (reach.unknown and self._fits(site)) or self.reaches_us(reach)
                        splats = (k.value for k in vars(use.node)["keywords"] if not k.arg)
                        given = (site.at(each) for each in splats if may_be_us)
                        yield from (each for each in given if not _gathering(each))

    def _is_by_name(self, call: Site) -> bool:
        """Return whether a call is of a plain function by its own name, which hands nothing on."""
        return all(
            isinstance(each, Function)
            and each.node.name == last_name(call.node)
            and not (each.node.decorator_list or each.node.args.kwarg)
            for each in self._model.type_of(call.at(vars(call.node)["func"])) or [None]
        )

    def _fits(self, call: Site) -> bool:
        """Return False if a call has a keyword that none of our functions or classes takes."""
        selection, names = self._selection, self._model.inference.hierarchy.member_names
        given = {each.arg for each in vars(call.node)["keywords"] if each.arg}
        if selection.takers:
            return any(all(taker(each, name) for name in given) for each in selection.takers)
        family = [c for each in selection.owners for c in (each, *self._model.subclasses(each))]
        own = (c for each in family for c in self._model.ancestors(each) if not c.module.is_library)
        makers = [each.node for cls in own for each in methods(cls, "__init__")]
        is_model = all(self._model.inference.libraries.of_class(each) for each in family)
        spelt = set(WORD.findall(" ".join(map(unparse, makers))))
        fields = {name.removesuffix("_id") for name in given - spelt} - {"id", "pk"}
        return bool(makers and not is_model) or any(fields <= names(c) for c in family)

    def _callees(self, name: str) -> list[Site]:
        """Return the uses of a name that may have a `**`. `cls` stands for a class's own kind."""
        model, selection = self._model, self._selection
        if name != "cls":
            texts = (model.texts.sources[path] for path in model.texts.sources_holding(name))
            return model.uses(name) if any("**" in each.content for each in texts) else []
        scopes = ((each.module, each.scope.owner) for each in selection.takers)
        classes = [*selection.owners, *(Class(m, m.whole(scope)) for m, scope in scopes if scope)]
        family = {each.module for cls in classes for each in model.ancestors(cls)}
        return [
            Site(module, use.scope, use.node)
            for module in sorted(family, key=lambda each: each.path)
            for block in (() if module.is_library else module.blocks_holding(*_OWN_CLASS))
            for use in (*block.names, *block.attributes, *block.calls)
            if f"{last_name(use.node)}(" in _OWN_CLASS
        ]

    @cached_property
    def unseen_splats(self) -> list[Site]:
        """The dictionaries whose keys we cannot see, and that go into a call that takes it."""
        return [each for each in self._splats if not self.is_seen(each)]

    def is_seen(self, site: Site) -> bool:
        """Whether we have seen every key of the dict, and so tied the ones that matter."""
        nodes: list[ast.AST | None] = [site.node]
        if isinstance(site.node, ast.Name):
            found = self._model.inference.namespaces.lookup(site.module, site.scope, site.node.id)
            nodes = [v for b in found.bindings for v in self._values(site, b)] if found else [None]
        elif isinstance(site.node, ast.Attribute) and is_test_file(site.module.path):
            # A test sets its data up in one method, where no other code replaces it.
            home, name = self._index.keywords.home(site), site.node.attr
            owner = home and home.scope.owner
            stored = home.module.attributes(owner).get(name, ()) if home and owner else ()
            nodes = [None if each.steps else each.value for each in stored] or nodes
        return all(
            (isinstance(each, ast.Dict) and all(isinstance(key, ast.Constant) for key in each.keys))
            or (isinstance(each, ast.Call) and dotted(each.func) == "dict" and not each.args)
            for each in nodes
        )

    def _values(self, site: Site, binding: Binding) -> list[ast.expr | None]:
        if binding.kind != "parameter":
            return [None if binding.steps else binding.value]
        function = Function(site.module, binding.scope)
        frameworks = self._model.frameworks if isinstance(binding.scope.node, FunctionNode) else ()
        given = (each.arguments(function, binding.name) for each in frameworks)
        return next(filter(None, given), [None])


def _splats_into_value(call: Site) -> bool:
    assert isinstance(call.node, ast.Call)
    callee, splats = call.node.func, (k.value for k in call.node.keywords if not k.arg)
    is_variable = isinstance(callee, ast.Name) and not callee.id[0].isupper()
    is_own = isinstance(callee, ast.Attribute) and dotted(callee.value) in ("self", "cls")
    is_value = is_variable or is_own or isinstance(callee, ast.Subscript)
    return is_value and not all(_gathering(call.at(each)) for each in splats)


def _gathering(mapping: Site) -> Scope | None:
    """Return the function whose `**kwargs` this is."""
    home = mapping.module.home_of(dotted(mapping.node), mapping.scope)
    rest = home.node.args.kwarg if isinstance(home.node, FunctionNode | ast.Lambda) else None
    return home if rest and rest.arg == dotted(mapping.node) else None
