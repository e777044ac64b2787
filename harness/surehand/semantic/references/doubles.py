"""Doubts about test doubles, which take the place of code that they are in no way derived from.

A fake reaches that code through a patch, a fixture or a container, so no type connects the two.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from surehand.semantic.callers import called_as, is_passed_around
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.symbols import Doubt, Occurrence
from surehand.semantic.values import Class
from surehand.syntax.nodes import FunctionNode
from surehand.workspace.layout import is_test_file

_NAMED_AS_DOUBLE = re.compile("Fake|Stub|Dummy|Mock|Spy|InMemory")


class Doubles:
    def __init__(self, selection: Selection) -> None:
        self._selection, self._model, self._word = selection, selection.model, selection.word

    def doubts(self) -> Iterator[Doubt]:
        selection = self._selection
        if selection.is_local or selection.globals:
            return
        if all(is_test_file(each.path) for each in selection.occurrences if each.defines):
            yield from self._of_double()
        elif selection.owners and self._real_use("attribute"):
            yield from self._of_fake_members()
        elif selection.takers and self._real_use("keyword", "key"):
            yield from self._of_fake_parameters()

    def _real_use(self, *roles: str) -> Occurrence | None:
        """Return a use outside the tests that may be ours."""
        selection = self._selection
        uses = (each for each in selection.index.occurrences if each in selection or each.is_open)
        return next(self._outside_tests(uses, roles), None)

    @staticmethod
    def _outside_tests(among: Iterator[Occurrence], roles: tuple[str, ...]) -> Iterator[Occurrence]:
        return (e for e in among if e.role in roles and not e.defines and not is_test_file(e.path))

    def _of_double(self) -> Iterator[Doubt]:
        """The code that gets a double asks it for what the real thing has."""
        selection, definition = self._selection, self._selection.definition
        if selection.owners:
            role, is_double = "attribute", self._is_of_fake(definition)
        else:
            role, is_double = "keyword", self._is_double(definition.site)
        for use in self._outside_tests(iter(selection.others), (role,)) if is_double else ():
            place = self._model.snapshot.read(use.path).place(use.start)
            yield Doubt.at(definition, f"This may stand in for the `{self._word}` used at {place}.")
            return

    def _of_fake_members(self) -> Iterator[Doubt]:
        for each in filter(self._is_of_fake, self._selection.others):
            fake = each.symbols[0].owner
            assert fake
            if ours := next((c for c in self._selection.owners if self._may_play(fake, c)), None):
                yield Doubt.about(each, f"`{fake.name}` may stand in for `{ours.name}`.")

    def _of_fake_parameters(self) -> Iterator[Doubt]:
        names = {each.node.name for each in self._selection.takers}
        for each in (each for each in self._selection.others if is_test_file(each.path)):
            if not (site := each.site):
                continue
            if each.role == "key":  # of the keywords that a double has recorded
                is_ours = bool(self._patch.search(site.surroundings.source))
            elif isinstance(site.node, ast.arg) and self._is_double(site):
                is_namesake = getattr(site.scope.node, "name", "") in names - {"__init__"}
                is_ours = is_namesake or bool(self._patch.search(site.module.document.text))
            else:
                continue
            if is_ours:
                yield Doubt.about(each, f"A test's double may get the keyword `{self._word}` here.")

    @cached_property
    def _patch(self) -> re.Pattern[str]:
        """Code that replaces one of our functions by its name."""
        names = "|".join(map(called_as, self._selection.takers))
        return re.compile(rf"""[.'"](?:{names})(?:\.\w+)?['"]|\.(?:{names})(?:\.side_effect)? = """)

    def _is_of_fake(self, definition: Occurrence) -> bool:
        """Many small classes of tests have a `name`, so a field counts only in a declared fake."""
        owner = definition.symbols[0].owner if definition.defines and definition.symbols else None
        is_method = definition.site and isinstance(definition.site.node, FunctionNode)
        is_likely = owner and (is_method or _NAMED_AS_DOUBLE.search(owner.name))
        return bool(owner and is_likely and self._is_fake(owner))

    def _is_fake(self, cls: Class) -> bool:
        family = self._model.ancestors(cls)
        is_apart = all(is_test_file(c.module.path) and not c.module.is_library for c in family)
        return is_apart and not cls.name.startswith("Test")

    def _is_double(self, parameter: Site | None) -> bool:
        """Return whether a parameter's function is a value, or a method of a fake."""
        if not parameter or not isinstance(parameter.scope.node, FunctionNode):
            return parameter is not None and isinstance(parameter.scope.node, ast.Lambda)
        module, scope = parameter.module, parameter.scope
        if scope.owner and self._is_fake(Class(module, module.whole(scope.owner))):
            return True
        uses = self._model.uses(parameter.scope.node.name)
        return any(is_passed_around(each) and is_test_file(each.module.path) for each in uses)

    def _may_play(self, fake: Class, real: Class) -> bool:
        """Return False if the fake has another method that the project calls, and `real` lacks."""
        model = self._model
        family = (real, *model.subclasses(real))
        known = {name for each in family for name in model.inference.hierarchy.member_names(each)}
        methods = (n for n, each in fake.module.names(fake.scope).items() if each[0].inner)
        return real.name in fake.name or not any(
            not is_test_file(path)
            for name in methods
            if name not in known and not name.startswith("_")
            for path in model.texts.containing(f".{name}(")
            if path in model.texts.sources
        )
