"""The dictionaries that are splatted into calls which may take a symbol as a keyword."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from surehand.semantic.callers import called_as, is_passed_around
from surehand.semantic.references.assigned import assigned
from surehand.semantic.references.calls import Calls
from surehand.semantic.references.key_flow import library_callers
from surehand.semantic.references.keywords import methods, taker
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.written_keys import added_to
from surehand.semantic.scopes import Scope
from surehand.semantic.signatures import signatures
from surehand.semantic.site import Site
from surehand.semantic.values import Function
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


class Splats:
    def __init__(self, selection: Selection, calls: Calls) -> None:
        self._selection, self._index, self._model = selection, selection.index, selection.model
        self._calls = calls

    @cached_property
    def unseen(self) -> list[Site]:
        """The dictionaries whose keys we cannot see, and that go into a call that may take it."""
        model, homes = self._model, {e.module.path for e in self._selection.symbols if e.module}
        sources = model.texts.sources if self._calls.names else {}
        adding = (path for path in sorted(sources) if _may_add_keys(sources[path].content))
        near = (path for path in adding if any(model.imports.can_meet(path, e) for e in homes))
        others = (
            mapping
            for path in near
            for call, mapping in self._in_file(path)
            if not self.is_seen(mapping) and self._may_reach_us(call, mapping)
        )
        return list(dict.fromkeys([*self.named, *others]))

    @cached_property
    def named(self) -> list[Site]:
        """Those whose call names what takes it, or a wrapper of that. A library may fill them."""
        model, calls, found = self._model, self._calls, []
        owners = self._selection.owners
        libraries = (each for cls in owners for each in model.inference.libraries.of_class(cls))
        names = sorted({*calls.names, *(name for each in libraries for name in each.takes_fields)})
        for name in names if calls.names else ():
            splats = (e for p in model.texts.sources_holding(name) for e in self._in_file(p))
            for call, mapping in (pair for pair in splats if _is_called_as(pair[0], name)):
                if not (mapping.is_splat and calls.reaches_us(self._index.keywords.of_call(call))):
                    continue
                home = _gathering(mapping)
                if not self.is_seen(mapping):
                    found.append(mapping)
                elif home and isinstance(home.node, FunctionNode) and len(names) < _MOST_WRAPPERS:
                    names += {called_as(Function(call.module, home))} - set(names)
        return found

    def _in_file(self, path: str) -> list[tuple[Site, Site]]:
        """Return each call with the `x` of its `**x`, or of its `kwargs=x`."""

        def find() -> Iterator[tuple[Site, Site]]:
            text = self._model.texts.sources[path].content
            is_wanted = any(mark in text for mark in _MARKS) and not self._index.is_history(path)
            for module in self._model.modules([path] * is_wanted):
                for use in (e for block in module.blocks_holding(*_MARKS) for e in block.calls):
                    call = Site(module, use.scope, use.node)
                    given = (e for e in vars(use.node)["keywords"] if e.arg in (None, "kwargs"))
                    yield from ((call, call.at(each.value)) for each in given)

        return self._model.inference.once(("splats", path), lambda: list(find()))

    def _may_reach_us(self, call: Site, mapping: Site) -> bool:
        calls = self._calls
        if any(each.argument_of is call.node for each in calls.looked_up):
            return True
        reach = self._index.keywords.of_call(call)
        if not mapping.is_splat:  # as in `Thread(target=ours, kwargs=x)`
            return calls.reaches_us(reach) and any(e.argument_of is call.node for e in calls.passed)
        # What a library hands to one of its callbacks is not meant for any function at all.
        unknown = () if self.is_from_library(mapping) else reach.unknown
        likely = (each for each in unknown if not self._is_others_method(each))
        return calls.reaches_us(reach) or any(self._fits(e) and calls.may_be_us(e) for e in likely)

    def _is_others_method(self, call: Site) -> bool:
        """Return whether it calls an attribute of another object, by a name that is not ours."""
        match call.node:
            case ast.Call(ast.Attribute(owner, name)) if dotted(owner) not in ("self", "cls"):
                return name not in self._held_as and not self._calls.is_copy(call)
        return False

    @cached_property
    def _held_as(self) -> set[str]:
        """Its own names, and the parameters, fields and targets to which it is given."""
        holders = [each.parent for each in self._calls.passed]
        keywords = (each.arg or "" for each in holders if isinstance(each, ast.keyword))
        targets = (last_name(one) for each in holders for one in getattr(each, "targets", ()))
        fields = (name for each in self._calls.passed for name in self._filled_by(each))
        return {*self._calls.names, *keywords, *targets, *fields}

    def _filled_by(self, argument: Site) -> Iterator[str]:
        """Yield the parameter or the field that takes a positional argument."""
        match argument.parent:
            case ast.Call(callee, given) if argument.node in given:
                position = given.index(argument.node)
                for value in self._model.type_of(argument.at(callee)):
                    for each in signatures(self._model.inference, value) or ():
                        yield from (each.positional or [*each.keywords])[position : position + 1]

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
        return bool(packages) or any(map(self._calls.goes_to_framework, passed))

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
                stored = assigned(self._model, site, arguments=self._from_frameworks)
                parts, through = [*stored, *added_to(site)], (*through, name)
            case ast.Attribute() if site and is_test_file(site.module.path):
                # A test sets its data up in one method, where no other code replaces it.
                parts = [*assigned(self._model, site)] if self._index.keywords.home(site) else parts
        return site is not None and all(each and self.is_seen(each, through) for each in parts)

    def _from_frameworks(self, function: Function, name: str) -> Iterator[Site | None]:
        """Yield what a library passes to a parameter, as pytest does from `parametrize`."""
        given = (each.arguments(function, name) for each in self._model.frameworks)
        for node in next(filter(None, given), ()):
            yield Site(function.module, function.scope, node) if node else None


def _is_called_as(call: Site, name: str) -> bool:
    """Inside a class, `cls(...)`, `type(self)(...)` and `self.__class__(...)` name it too."""
    written = last_name(vars(call.node)["func"])
    return name == (call.scope.class_name if written in ("cls", "type", "__class__") else written)


@lru_cache(maxsize=4096)
def _may_add_keys(text: str) -> bool:
    return _ADDS_KEYS.search(text) is not None


def _gathering(mapping: Site) -> Scope | None:
    """Return the function whose `**kwargs` this is."""
    home = mapping.module.home_of(dotted(mapping.node), mapping.scope)
    rest = home.node.args.kwarg if isinstance(home.node, FunctionNode | ast.Lambda) else None
    return home if rest and rest.arg == dotted(mapping.node) else None
