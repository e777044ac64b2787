"""Where the project's code asks a function or a class about itself, as `f.__name__` does."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from surehand.semantic.callers import is_passed_around
from surehand.semantic.model import SemanticModel
from surehand.semantic.module import Module
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.values import Class, Function, class_of
from surehand.syntax.nodes import last_name
from surehand.workspace.layout import is_test_file


def modules_near(
    model: SemanticModel, classes: list[Class], parts: Sequence[str], *more: Module
) -> Iterator[Module]:
    """Yield the modules around the classes that hold a part. Tests are left out."""
    texts = model.texts
    names = {each.name for each in classes if not each.module.is_library}
    around = model.imports.around(names)
    paths = {p for p in around if any(each in texts.sources[p].content for each in parts)}
    found = dict.fromkeys([*more, *model.modules(sorted(paths))])
    return (each for each in found if not each.is_library and not is_test_file(each.path))


class Introspection:
    def __init__(self, selection: Selection) -> None:
        self._selection, self._model = selection, selection.model

    def of(self, attribute: str) -> Iterator[Site]:
        """Yield each `x.attribute` that may tell of the function or the class."""
        selection, model, part = self._selection, self._model, f".{attribute}"
        if not selection.functions and not selection.classes:
            return
        recipients = self._recipients
        if attribute != "__name__":  # A method shares the others with its class.
            recipients = [*recipients, *self._decorators(self._methods())]
        homes = [each.module for each in self._kin] + [each.module for each in recipients]
        for module in modules_near(model, selection.classes, [part], *homes):
            for block in module.blocks_holding(part):
                for use in block.attributes:
                    site = Site(module, use.scope, use.node)
                    match use.node:
                        case ast.Attribute(owner, name, ast.Load()) if name == attribute:
                            yield from [site] * self._may_be_ours(site.at(owner), recipients)

    def _may_be_ours(self, site: Site, recipients: list[Function]) -> bool:
        match site.node:
            case ast.Call(ast.Name("type"), [instance]) | ast.Attribute(instance, "__class__"):
                site = site.at(instance)
                if not any(self._model.type_of(site)) and self._is_named_after_us(instance):
                    return True
        classes = (class_of(each) for each in self._model.type_of(site))
        if any(each and each.itself in self._kin for each in classes):
            return True
        name, around = last_name(site.node), {parent for _, parent in site.ancestry()}
        if any(each.node in around for each in recipients):
            found = self._model.inference.namespaces.lookup(site.module, site.scope, name)
            return bool(found and found.bindings[0].kind == "parameter") and name != "self"
        return any(f"{e.name}.__subclasses__" in site.surroundings.source for e in self._kin)

    def _is_named_after_us(self, variable: ast.expr) -> bool:
        """Return whether it is called as a `reader` is, after a class such as `RstReader`."""
        name = last_name(variable).rpartition("_")[2].capitalize()
        own = (each for each in self._kin if not each.module.is_library)
        return len(name) > 2 and any(each.name.endswith(name) for each in own)

    @cached_property
    def _kin(self) -> list[Class]:
        """The class, the bases whose methods it inherits, and their metaclasses."""
        model = self._model
        kin = [c for each in self._selection.classes for c in model.ancestors(each)]
        metaclasses = [
            value
            for cls in kin
            for each in cls.node.keywords
            if each.arg == "metaclass" and cls.scope.parent and not cls.module.is_library
            for value in model.type_of(Site(cls.module, cls.scope.parent, each.value))
            if isinstance(value, Class)
        ]
        return [each for each in (*kin, *metaclasses) if each.name != "object"]

    @cached_property
    def _recipients(self) -> list[Function]:
        """The project's functions that get the definition itself, as a decorator does."""
        selection = self._selection
        uses = (each.site for each in selection.occurrences if each.site and each.is_code)
        calls = (s.at(s.argument_of) for s in uses if s.argument_of and is_passed_around(s))
        decorators = self._decorators(selection.definitions)
        return [*decorators, *self._own_functions(calls)]

    def _methods(self) -> Iterator[Function]:
        for cls in self._selection.classes:
            for bindings in cls.module.names(cls.scope).values():
                scopes = (each.inner for each in bindings if each.kind == "function")
                yield from (Function(cls.module, each) for each in scopes if each)

    def _decorators(self, definitions: Iterable[Class | Function]) -> list[Function]:
        return self._own_functions(
            Site(each.module, each.scope.outer or each.scope, node)
            for each in definitions
            for node in each.node.decorator_list
        )

    def _own_functions(self, calls: Iterable[Site]) -> list[Function]:
        callees = (site.at(getattr(site.node, "func", site.node)) for site in calls)
        values = dict.fromkeys(value for each in callees for value in self._model.type_of(each))
        return [v for v in values if isinstance(v, Function) and not v.module.is_library]
