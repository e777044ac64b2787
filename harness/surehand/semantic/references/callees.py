"""Evidence about `word=` in a call of who knows what, and about dicts that may become keywords."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from surehand.semantic.callers import called_as, is_passed_around
from surehand.semantic.references.exposure import recipient
from surehand.semantic.references.key_flow import container_of, meets
from surehand.semantic.references.keywords import COPIES, Reach, methods, parameter, taker
from surehand.semantic.references.library_text import LibraryText
from surehand.semantic.references.read_strings import is_typed_dict
from surehand.semantic.references.selection import Selection
from surehand.semantic.scopes import Binding
from surehand.semantic.site import Site, classes_in
from surehand.semantic.symbols import Decision, Doubt, Occurrence
from surehand.semantic.values import Class, Function
from surehand.syntax.nodes import FunctionNode, defaults_of, dotted, last_name, string_value
from surehand.workspace.document import is_python

_MOST_WRAPPERS = 20
# A call of a variable or of a table's entry, with more than the caller's own keywords.
_SPLATS_INTO_VALUE = re.compile(r"(?<![\w.])(?:[a-z_]\w*|[\w.]+\[.*\])\((?:[^()]*,\s*)?\*\*(?!kw)")


class Callees:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._index, self._model, self._word = selection.index, selection.model, selection.word
        self._libraries: dict[str, LibraryText] = {}

    def decide(self, occurrence: Occurrence) -> Decision:
        if occurrence.role == "key" and self._may_be_in_row(occurrence):
            return f"This may be a key of `{self._selection.owners[0].name}`."
        if occurrence.calls and occurrence.path in self._lambda_files:
            return f"This `{self._word}` may go to the lambda."
        if not self._names or not occurrence.is_open:
            return False
        if occurrence.role == "key" and (doubt := self._of_shared(occurrence)):
            return doubt
        decisions = {self._of_call(site) for site in occurrence.calls}
        if not decisions or (decisions == {False} and occurrence.role == "key"):
            return self._of_lost_dict(occurrence)
        if len(decisions) == 1:
            return decisions.pop()
        return f"`{self._word}` goes to several functions, and only some of them are renamed."

    def doubts(self) -> Iterator[Doubt]:
        """A required argument that only a splat can give, from a dict that shows no such key."""
        yield from self._of_wrappers()
        keys = {each.path for each in self._selection.occurrences if each.role == "key"}
        keys |= {
            each.path for each in self._selection.others if each.role == "key" and each.is_open
        }
        for site, splat in self._opaque_splats:
            call = site.node
            assert isinstance(call, ast.Call)
            is_given = call.args or any(each.arg == self._word for each in call.keywords)
            if self._is_required and not is_given and site.module.path not in keys:
                span = self._index.file_span(site, site.block.span(splat))
                reason = f"`{self._word}` comes out of this dict, whose keys cannot be seen."
                yield Doubt(site.module.path, *span, reason)

    def _of_wrappers(self) -> Iterator[Doubt]:
        """A decorator's wrapper that has the same parameter gets the callers' keyword first."""
        is_keyword = any(o.role == "keyword" or o.is_mention for o in self._selection.occurrences)
        decorators = [each.node for each in self._own_decorators] if is_keyword else []
        for each in self._selection.others if decorators else ():
            if each.defines and each.site and isinstance(each.site.node, ast.arg):
                around = [p for _, p in each.site.ancestry() if isinstance(p, FunctionNode)]
                if any(outer in decorators for outer in around[1:]):
                    yield Doubt.about(each, f"This wrapper may get the keyword `{self._word}`.")

    @property
    def unseen_splats(self) -> list[Site]:
        """The dictionaries whose keys we cannot see, and that go into a call that takes it."""
        return [site.at(splat) for site, splat in self._opaque_splats]

    def _may_be_in_row(self, occurrence: Occurrence) -> bool:
        """Whether the dict may be a `TypedDict` of ours. One with another's key is not."""
        parent = occurrence.site and occurrence.site.parent
        if isinstance(parent, ast.Dict) and not occurrence.is_open:
            return False
        if isinstance(parent, ast.Subscript) and occurrence.site and not occurrence.is_open:
            if self._is_seen(occurrence.site.at(parent.value)):
                return False
        keys = set(map(string_value, parent.keys)) if isinstance(parent, ast.Dict) else set()
        rows = (each for each in self._selection.owners if is_typed_dict(self._index, each))
        return any(
            keys - {None} <= self._model.inference.hierarchy.member_names(each)
            for row in rows
            for each in (row, *self._model.subclasses(row))
        )

    @cached_property
    def _lambda_files(self) -> set[str]:
        """Where a lambda that has the parameter is written, or imported by name."""
        files = set()
        for each in self._selection.occurrences:
            site = each.site
            if site and each.defines and isinstance(site.scope.node, ast.Lambda):
                parent = site.at(site.scope.node).parent
                name = last_name(parent.targets[0]) if isinstance(parent, ast.Assign) else ""
                files |= {each.path, *(self._model.texts.sources_holding(name) if name else ())}
        return files

    @cached_property
    def _is_required(self) -> bool:
        takers = self._selection.takers
        if takers:
            return all(self._word not in defaults_of(each.node.args) for each in takers)
        return all(binding.kind == "declaration" for _, binding in self._selection.bindings)

    @cached_property
    def _names(self) -> set[str]:
        """All that a call which takes the keyword can be written as."""
        selection = self._selection
        constructors = {called_as(f) for f in selection.takers if called_as(f) != f.node.name}
        constructors |= {each.name for each in selection.owners} if selection.has_fields else set()
        subclasses = (self._model.texts.subclasses(name).values() for name in constructors)
        names = {name for files in subclasses for file in files for name in file}
        return names | constructors | {each.node.name for each in selection.takers}

    def _reaches_us(self, reach: Reach) -> bool:
        return any(each in self._selection for each in reach.symbols)

    def _of_call(self, site: Site) -> Decision:
        assert isinstance(site.node, ast.Call)
        callee, name = site.node.func, last_name(site.node.func)
        doubt = f"It is unknown which function gets this `{self._word}`."
        # For `dataclasses.replace(x, word=1)` and its like, it is `x` that is unknown.
        is_copy = name in (*COPIES, "update") and any(self._model.type_of(site.at(callee)))
        is_method = isinstance(callee, ast.Attribute) and not is_copy
        if is_method and (reaches := self._of_methods(site, name)):
            decisions = set(reaches)
            return decisions.pop() if len(decisions) == 1 else doubt
        is_named = name in self._names or "__call__" in self._names
        is_named |= self._selection.has_fields and (is_copy or name == "_replace")
        is_wrapped = any(
            site.module is each.module
            and site.scope.block in (p.block for p in each.module.parts(each.scope))
            for each in self._own_decorators
        )
        if not is_named and not is_wrapped and not self._is_passed_around:
            return False
        return True if self._is_only_taker else doubt

    def _of_methods(self, site: Site, name: str) -> list[bool]:
        """For each method of that name that could take the keyword, whether it is ours."""
        model, keywords = self._model, self._index.keywords
        libraries = self._libraries.setdefault(name, LibraryText(model, name))
        own = [
            method
            for module in model.modules(model.texts.sources_holding(name))
            if f"def {name}" in module.document.text
            for cls in classes_in(module, name)
            for method in methods(cls, name)
        ]
        found = []
        for method in (each for each in own if taker(each, self._word)):
            keywords.of_callee(method, reach := Reach())
            if self._reaches_us(reach) or reach.is_taken:
                found.append(self._reaches_us(reach))
        if (own or name == "format") and not any(found):  # a string's `format` calls nothing
            return [False]
        for cls in libraries.owners_near(site.module.path):
            if cls is None or any(parameter(each, self._word) for each in methods(cls, name)):
                found.append(False)
        return found

    @cached_property
    def _is_only_taker(self) -> bool:
        return not any(
            (each.defines and any(s.is_parameter for s in each.symbols))
            or (each.role == "keyword" and not each.is_open)
            for each in self._selection.others
        )

    @cached_property
    def _own_decorators(self) -> list[Class | Function]:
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
    def _uses(self) -> list[Site]:
        return [site for name in sorted(self._names) for site in self._model.uses(name)]

    @cached_property
    def _is_passed_around(self) -> bool:
        for site in self._uses:
            if is_passed_around(site) and not self._goes_to_framework(site):
                reach, values = Reach(), self._model.inference.at(site)
                for each in (each for each in values if isinstance(each, Class | Function)):
                    self._index.keywords.of_callee(each, reach)
                if self._reaches_us(reach):
                    return True
        return False

    def _goes_to_framework(self, site: Site) -> bool:
        """A framework calls what it is given itself, and does not hand it back."""
        library, libraries = recipient(self._model.inference, site), self._model.inference.libraries
        framework = (
            libraries.named(library.package) if library and not library.is_standard else None
        )
        return framework in libraries.of_applications

    @cached_property
    def _splats(self) -> list[tuple[Site, ast.expr]]:
        """Each `**x` that reaches us, where `x` is more than the function's own `**kwargs`."""
        libraries, owners = self._model.inference.libraries, self._selection.owners
        theirs = (n for cls in owners for e in libraries.of_class(cls) for n in e.takes_fields)
        found, names = [], sorted({*self._names, *theirs, "cls"} if self._names else ())
        for name in names:
            for use in self._callees(name):
                call = use.call
                for splat in (k.value for k in call.keywords if not k.arg) if call else ():
                    site = use.at(call or splat)
                    if not self._reaches_us(self._index.keywords.of_call(site)):
                        continue
                    home = use.module.home_of(dotted(splat), use.scope)
                    rest = (
                        home.node.args.kwarg
                        if isinstance(home.node, FunctionNode | ast.Lambda)
                        else None
                    )
                    if not rest or rest.arg != dotted(splat):
                        found.append((site, splat))
                    elif isinstance(home.node, FunctionNode) and len(names) < _MOST_WRAPPERS:
                        names += {called_as(Function(use.module, home))} - set(names)
        is_value = self._is_passed_around or self._own_decorators
        return list(dict.fromkeys([*found, *(self._splats_into_values() if is_value else ())]))

    def _splats_into_values(self) -> Iterator[tuple[Site, ast.expr]]:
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
                    if _SPLATS_INTO_VALUE.match(site.source):
                        reach = self._index.keywords.of_call(site)
                        may_be_us = reach.unknown or self._reaches_us(reach)
                        splats = (k.value for k in vars(use.node)["keywords"] if not k.arg)
                        yield from ((site, each) for each in splats if may_be_us)

    def _callees(self, name: str) -> list[Site]:
        """Return the uses of a name that may have a `**`. `cls` means us only in our classes."""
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
            for block in (() if module.is_library else module.blocks_holding("cls("))
            for use in block.names
            if dotted(use.node) == name
        ]

    def _of_shared(self, key: Occurrence) -> Decision:
        """For a dict that may be one of ours, or that goes to a library along with our function."""
        assert key.site
        selection, container = self._selection, container_of(key.site)
        entry = f".{last_name(container.node)}[{self._word}]"
        if any(each.name == entry for each in selection.symbols):
            return f"This may be the dictionary in which `{self._word}` is renamed."
        if not selection.takers or not _is_written(key) or not self._may_be_splatted(key):
            return False
        statement = next(p for _, p in key.site.ancestry() if isinstance(p, ast.stmt))
        passed = [each for each in self._uses if is_passed_around(each)]
        is_beside = any(statement is parent for each in passed for _, parent in each.ancestry())
        is_class = any(called_as(each) != each.node.name for each in selection.takers)
        frameworks = {recipient(self._model.inference, each) for each in passed if is_class}
        packages = {each.package for each in frameworks if each and not each.is_standard}
        is_given = packages and meets(selection, key.site, packages)
        return bool(is_beside or is_given) and f"A library may pass this key on as `{self._word}`."

    def _of_lost_dict(self, occurrence: Occurrence) -> Decision:
        """A key that is only read matters if one that is written does."""
        if not self._opaque_splats or not occurrence.site:
            return False
        if not (
            self._may_be_splatted(occurrence) if _is_written(occurrence) else self._has_lost_key
        ):
            return False
        site, splat = self._opaque_splats[0]
        place = f"{site.module.path}:{site.module.line_of(site.block, splat)}"
        return f"This key may become a keyword in the call at {place}."

    @cached_property
    def _has_lost_key(self) -> bool:
        lost = (each for each in self._selection.others if each.is_open and _is_written(each))
        return any(each.role == "key" and self._may_be_splatted(each) for each in lost)

    def _may_be_splatted(self, occurrence: Occurrence) -> bool:
        """Not if the dict has another key that none of our functions would take."""
        takers, parent = self._selection.takers, occurrence.site and occurrence.site.parent
        if not takers or not isinstance(parent, ast.Dict):
            return True
        keys = {key for key in map(string_value, parent.keys) if key and key.isidentifier()}
        return any(all(taker(function, key) for key in keys) for function in takers)

    @cached_property
    def _opaque_splats(self) -> list[tuple[Site, ast.expr]]:
        return [(site, each) for site, each in self._splats if not self._is_seen(site.at(each))]

    def _is_seen(self, site: Site) -> bool:
        """Whether we have seen every key of the dict, and so tied the ones that matter."""
        nodes: list[ast.AST | None] = [site.node]
        if isinstance(site.node, ast.Name):
            found = self._model.inference.namespaces.lookup(site.module, site.scope, site.node.id)
            nodes = [v for b in found.bindings for v in self._values(site, b)] if found else [None]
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


def _is_written(occurrence: Occurrence) -> bool:
    parent = occurrence.site.parent if occurrence.site else None
    is_stored = isinstance(parent, ast.Subscript) and isinstance(parent.ctx, ast.Store)
    is_set = isinstance(parent, ast.Dict) or last_name(parent) == "setdefault"
    return is_stored or is_set or occurrence.role == "keyword"
