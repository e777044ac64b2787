"""The calls that may take a symbol as a keyword, and the dictionaries that are splatted there."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from surehand.semantic.callers import called_as, is_passed_around
from surehand.semantic.module import Module
from surehand.semantic.references.carriers import in_decorators
from surehand.semantic.references.dispatch import Dispatch
from surehand.semantic.references.exposure import outermost, recipient
from surehand.semantic.references.key_flow import library_callers
from surehand.semantic.references.keywords import COPIES, Reach, methods, taker
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.written_keys import added_to
from surehand.semantic.scopes import Binding, Scope
from surehand.semantic.site import Site
from surehand.semantic.values import Class, Function
from surehand.syntax.nodes import FunctionNode, dotted, last_name
from surehand.syntax.unparsing import unparse
from surehand.syntax.words import WORD
from surehand.workspace.layout import is_test_file

_MOST_WRAPPERS = 20
_MARKS = ("**", "kwargs=")
_PASS_ON_KEYWORDS = {"pytest", "_pytest", "celery"}  # they add none of their own
# A splat that may hold more than the keywords which its function was given.
_ADDS_KEYS = re.compile(
    r"\*\*(?!kwargs\s*[,):])[\w{(]|kwargs(?:=| \|?= |\.update\(|\.setdefault\(\w|\[\w+\] = )"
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

    @cached_property
    def passed(self) -> list[Site]:
        """The expressions that may hand on what takes the keyword, and do not call it."""
        return [*filter(is_passed_around, self.uses), *(e for e in self._looked_up if not e.call)]

    @cached_property
    def is_passed_around(self) -> bool:
        decorated = (e for each in self._selection.takers for e in in_decorators(self._model, each))
        if any(each.escapes for each in self._dispatches) or any(map(_is_kept, decorated)):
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
        return any(call.node is (e.node if is_later else e.call) for e in self._looked_up)

    @cached_property
    def unseen_splats(self) -> list[Site]:
        """The dictionaries whose keys we cannot see, and that go into a call that may take it."""
        model, homes = self._model, {e.module.path for e in self._selection.symbols if e.module}
        sources = model.texts.sources if self.names else {}
        adding = (path for path in sorted(sources) if _may_add_keys(sources[path].content))
        near = (path for path in adding if any(model.imports.can_meet(path, e) for e in homes))
        others = (
            mapping
            for path in near
            for call, mapping in self._splats_in(path)
            if not self.is_seen(mapping) and self._may_reach_us(call, mapping)
        )
        return list(dict.fromkeys([*self.named_splats, *others]))

    @cached_property
    def named_splats(self) -> list[Site]:
        """Those whose call names what takes it, or a wrapper of that. A library may fill them."""
        model, found = self._model, []
        owners = self._selection.owners
        libraries = (each for cls in owners for each in model.inference.libraries.of_class(cls))
        names = sorted({*self.names, *(name for each in libraries for name in each.takes_fields)})
        for name in names if self.names else ():
            splats = (e for p in model.texts.sources_holding(name) for e in self._splats_in(p))
            for call, mapping in (pair for pair in splats if _is_called_as(pair[0], name)):
                if not (mapping.is_splat and self.reaches_us(self._index.keywords.of_call(call))):
                    continue
                home = _gathering(mapping)
                if not self.is_seen(mapping):
                    found.append(mapping)
                elif home and isinstance(home.node, FunctionNode) and len(names) < _MOST_WRAPPERS:
                    names += {called_as(Function(call.module, home))} - set(names)
        return found

    def _splats_in(self, path: str) -> Iterator[tuple[Site, Site]]:
        """Yield each call with the `x` of its `**x`, or of its `kwargs=x`."""
        text = self._model.texts.sources[path].content
        is_wanted = any(mark in text for mark in _MARKS) and not self._index.is_history(path)
        for module in self._model.modules([path] * is_wanted):
            for use in (each for block in module.blocks_holding(*_MARKS) for each in block.calls):
                call = Site(module, use.scope, use.node)
                given = (e for e in vars(use.node)["keywords"] if e.arg in (None, "kwargs"))
                yield from ((call, call.at(each.value)) for each in given)

    def _may_reach_us(self, call: Site, mapping: Site) -> bool:
        if any(each.argument_of is call.node for each in self._looked_up):
            return True
        reach = self._index.keywords.of_call(call)
        if not mapping.is_splat:  # as in `Thread(target=ours, kwargs=x)`
            return self.reaches_us(reach) and any(e.argument_of is call.node for e in self.passed)
        # What a library hands to one of its callbacks is not meant for any function at all.
        unknown = () if self.is_from_library(mapping) else reach.unknown
        likely = (each for each in unknown if not self._is_others_method(each))
        return self.reaches_us(reach) or any(self._fits(e) and self.may_be_us(e) for e in likely)

    def _is_others_method(self, call: Site) -> bool:
        """Return whether it calls an attribute of another object, by a name that is not ours."""
        match call.node:
            case ast.Call(ast.Attribute(owner, name)) if dotted(owner) not in ("self", "cls"):
                return name not in self._held_as and not self.is_copy(call)
        return False

    @cached_property
    def _held_as(self) -> set[str]:
        """Its own names, and the keywords and targets to which it is given."""
        holders = [each.parent for each in self.passed]
        keywords = (each.arg or "" for each in holders if isinstance(each, ast.keyword))
        targets = (last_name(one) for each in holders for one in getattr(each, "targets", ()))
        return {*self.names, *keywords, *targets}

    def is_from_library(self, mapping: Site) -> bool:
        """Return whether it is a `**kwargs` that a library fills, as from a route or options."""
        home = _gathering(mapping)
        if not home or not isinstance(home.node, FunctionNode) or home.node.name == "__init__":
            return False
        has_frameworks = self._model.inference.libraries.of_applications
        uses = self._model.uses(home.node.name) if has_frameworks else []
        passed = filter(is_passed_around, uses)
        callers = library_callers(self._selection, mapping._replace(scope=home))
        packages = {each.package for each in callers} - _PASS_ON_KEYWORDS
        return bool(packages) or any(map(self._goes_to_framework, passed))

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

    def is_seen(self, site: Site | None, through: tuple[str, ...] = ()) -> bool:
        """Whether we have seen every key of the dict, and so tied the ones that matter.

        The keys of a function's own `**kwargs` are those of its calls, which are examined too.
        `through` holds the variables that lead here.
        """
        parts: list[Site | None] = [None]
        match site and site.node:
            case ast.Dict(keys, values) if site:
                pairs = zip(keys, values, strict=True)
                computed = (pair for pair in pairs if not isinstance(pair[0], ast.Constant))
                parts = [None if key else site.at(value) for key, value in computed]
            case ast.Call(ast.Name("dict"), given, keywords) if site:
                parts = [site.at(e) for e in (*given, *(k.value for k in keywords if not k.arg))]
            case ast.Name(name) if name in through:
                return True
            case ast.Name(name) if site and not self.is_from_library(site):
                parts, through = [*self._assigned(site, name), *added_to(site)], (*through, name)
            case ast.Attribute(_, name) if site and is_test_file(site.module.path):
                # A test sets its data up in one method, where no other code replaces it.
                home = self._index.keywords.home(site)
                owner = home and home.scope.owner
                stored = home.module.attributes(owner).get(name, ()) if home and owner else ()
                parts = [_value_of(home.module, each) for each in stored if home] or parts
        return site is not None and all(each and self.is_seen(each, through) for each in parts)

    def _assigned(self, variable: Site, name: str) -> Iterator[Site | None]:
        """Yield what a variable is given, apart from the keywords that it gathers."""
        found = self._model.inference.namespaces.lookup(variable.module, variable.scope, name)
        if not found:
            yield None
            return
        for each in found.bindings[bool(_gathering(variable)) :]:
            if each.kind != "parameter" or not isinstance(each.scope.node, FunctionNode):
                yield _value_of(found.module, each)
                continue
            function = Function(variable.module, each.scope)
            given = (one.arguments(function, name) for one in self._model.frameworks)
            nodes = next(filter(None, given), [None])
            yield from (variable.at(node) if node else None for node in nodes)


def _is_called_as(call: Site, name: str) -> bool:
    """Inside a class, `cls(...)`, `type(self)(...)` and `self.__class__(...)` name it too."""
    written = last_name(vars(call.node)["func"])
    return name == (call.scope.class_name if written in ("cls", "type", "__class__") else written)


def _is_kept(function: Site) -> bool:
    """Return whether a decorator puts its function where other code can take it from."""
    value = outermost(function)
    is_stored = any(type(each) is not ast.Name for each in getattr(value.parent, "targets", ()))
    return is_stored or last_name(value.argument_of) in ("append", "add", "insert", "setdefault")


def _value_of(module: Module, binding: Binding) -> Site | None:
    is_whole = binding.value and not binding.steps and binding.kind != "parameter"
    return Site(module, binding.scope, binding.value) if binding.value and is_whole else None


@lru_cache(maxsize=4096)
def _may_add_keys(text: str) -> bool:
    return _ADDS_KEYS.search(text) is not None


def _gathering(mapping: Site) -> Scope | None:
    """Return the function whose `**kwargs` this is."""
    home = mapping.module.home_of(dotted(mapping.node), mapping.scope)
    rest = home.node.args.kwarg if isinstance(home.node, FunctionNode | ast.Lambda) else None
    return home if rest and rest.arg == dotted(mapping.node) else None
