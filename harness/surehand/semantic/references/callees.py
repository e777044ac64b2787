"""Evidence about `word=` in a call of who knows what, and about dicts that may become keywords."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cached_property
from itertools import permutations

from surehand.semantic.callers import called_as, is_passed_around
from surehand.semantic.references.calls import Calls
from surehand.semantic.references.carriers import carriers
from surehand.semantic.references.exposure import recipient
from surehand.semantic.references.key_flow import container_of, meets
from surehand.semantic.references.keywords import Reach, methods, parameter, taker
from surehand.semantic.references.library_text import LibraryText
from surehand.semantic.references.read_strings import is_typed_dict
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.splats import Splats
from surehand.semantic.site import Site, classes_in
from surehand.semantic.symbols import Decision, Doubt, Occurrence
from surehand.semantic.values import Function
from surehand.syntax.nodes import FunctionNode, defaults_of, last_name, string_value
from surehand.syntax.words import WORD
from surehand.workspace.layout import is_test_file


class Callees:
    def __init__(self, selection: Selection, calls: Calls, splats: Splats) -> None:
        self._selection, self._calls, self._splats = selection, calls, splats
        self._index, self._model, self._word = selection.index, selection.model, selection.word
        self._libraries: dict[str, LibraryText] = {}

    def decide(self, occurrence: Occurrence) -> Decision:
        if occurrence.role == "key" and self._may_be_in_row(occurrence):
            return f"This may be a key of `{self._selection.owners[0].name}`."
        if occurrence.calls and occurrence.path in self._lambda_files:
            return f"This `{self._word}` may go to the lambda."
        if not self._calls.names or not occurrence.is_open:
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
        yield from self._of_signals()
        yield from self._of_injectors()
        yield from self._of_replacements()
        keys = {each.path for each in self._selection.occurrences if each.role == "key"}
        keys |= {
            each.path for each in self._selection.others if each.role == "key" and each.is_open
        }
        for site in self._splats.unseen:
            call = site.argument_of
            assert call
            is_given = call.args or any(each.arg == self._word for each in call.keywords)
            if self._is_required and not is_given and site.module.path not in keys:
                span = self._index.file_span(site, site.block.span(site.node))
                reason = f"`{self._word}` comes out of this dict, whose keys cannot be seen."
                yield Doubt(site.module.path, *span, reason)

    def _of_wrappers(self) -> Iterator[Doubt]:
        """A decorator's wrapper that has the same parameter gets the callers' keyword first."""
        is_keyword = any(o.role == "keyword" or o.is_mention for o in self._selection.occurrences)
        decorators = [each.node for each in self._calls.own_decorators] if is_keyword else []
        for each in self._selection.others if decorators else ():
            if each.defines and each.site and isinstance(each.site.node, ast.arg):
                around = [p for _, p in each.site.ancestry() if isinstance(p, FunctionNode)]
                if any(outer in decorators for outer in around[1:]):
                    yield Doubt.about(each, f"This wrapper may get the keyword `{self._word}`.")

    def _of_signals(self) -> Iterator[Doubt]:
        """A signal calls its receivers with keywords, however they come to be connected to it."""
        open_ended = {each.scope for each in self._selection.takers if each.node.args.kwarg}
        for use in filter(is_passed_around, self._calls.uses if open_ended else ()):
            is_ours = any(getattr(e, "scope", None) in open_ended for e in self._model.type_of(use))
            library = recipient(self._model.inference, use)
            is_lost = is_ours and (not library or library.is_standard)
            if is_lost and ".connect(" in use.module.document.text:
                yield Doubt.of_node(use, f"A signal may pass `{self._word}` to this by its name.")

    def _of_injectors(self) -> Iterator[Doubt]:
        """Code that is handed the function may choose its arguments by the parameters' names."""
        takers = {each.scope for each in self._selection.takers}
        for use in self._calls.passed if takers else ():
            values = self._model.type_of(use)
            if all(isinstance(each, Function) and each.scope not in takers for each in values):
                continue
            for each in (use, *carriers(self._model, use)):
                # Where that code spells the name, the string is asked about.
                is_read = last_name(each.argument_of) in ("signature", "getfullargspec")
                names = set(WORD.findall(each.surroundings.source)) if is_read else set()
                if not names.isdisjoint(("parameters", "args")) and self._word not in names:
                    yield Doubt.of_node(
                        each, f"This may choose an argument by the name `{self._word}`."
                    )

    def _of_replacements(self) -> Iterator[Doubt]:
        """After `parser.read = faster`, the keywords that callers write for one go to the other."""
        selection = self._selection
        if not any(each.role == "keyword" for each in self._index.occurrences):
            return
        ours = {each.node.name for each in selection.takers}
        for other in (each for each in selection.others if ours and each.defines and each.site):
            assert other.site
            function = other.site.scope.node
            if isinstance(other.site.node, ast.arg) and isinstance(function, FunctionNode):
                pairs = [pair for name in ours for pair in permutations((name, function.name))]
                if site := next((s for pair in pairs for s in self._assigning(*pair)), None):
                    yield Doubt.about(other, f"One function replaces the other, at {site.place}.")

    def _assigning(self, function: str, attribute: str) -> Iterator[Site]:
        """Yield each `x.attribute = function`, or a `setattr` or a patch that does the same.

        The function may be bound or wrapped first.
        """
        marks = f".{attribute} = ", f'{attribute}",', f"{attribute}',"
        for use in (
            self._model.uses(function) if any(map(self._model.texts.containing, marks)) else ()
        ):
            if isinstance(use.node, ast.Name) and is_passed_around(use):
                # `Doubles` asks about a test's patches.
                kind = ast.stmt if is_test_file(use.module.path) else ast.AST
                around = (each for _, each in use.ancestry() if isinstance(each, kind))
                yield from [use] * (attribute in map(_attribute_set_by, around))

    def _may_be_in_row(self, occurrence: Occurrence) -> bool:
        """Whether the dict may be a `TypedDict` of ours. One with another's key is not."""
        parent = occurrence.site and occurrence.site.parent
        if isinstance(parent, ast.Dict) and not occurrence.is_open:
            return False
        if isinstance(parent, ast.Subscript) and occurrence.site and not occurrence.is_open:
            if self._splats.is_seen(occurrence.site.at(parent.value)):
                return False
        keys = set(map(string_value, parent.keys)) if isinstance(parent, ast.Dict) else set()
        rows = (each for each in self._selection.owners if is_typed_dict(self._model, each))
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

    def _of_call(self, site: Site) -> Decision:
        assert isinstance(site.node, ast.Call)
        callee, name = site.node.func, last_name(site.node.func)
        doubt = f"It is unknown which function gets this `{self._word}`."
        is_method = isinstance(callee, ast.Attribute) and not self._calls.is_copy(site)
        if is_method and name != "methodcaller" and (reaches := self._of_methods(site, name)):
            decisions = set(reaches)
            return decisions.pop() if len(decisions) == 1 else doubt
        return self._calls.may_be_us(site) and (self._is_only_taker or doubt)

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
            if self._calls.reaches_us(reach) or reach.is_taken:
                found.append(self._calls.reaches_us(reach))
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
        passed = self._calls.passed
        is_beside = any(statement is parent for each in passed for _, parent in each.ancestry())
        is_class = any(called_as(each) != each.node.name for each in selection.takers)
        frameworks = {recipient(self._model.inference, each) for each in passed if is_class}
        packages = {each.package for each in frameworks if each and not each.is_standard}
        is_given = packages and meets(selection, key.site, packages)
        return bool(is_beside or is_given) and f"A library may pass this key on as `{self._word}`."

    def _of_lost_dict(self, occurrence: Occurrence) -> Decision:
        """A key that is only read matters if one that is written does."""
        if not self._splats.unseen or not occurrence.site:
            return False
        if not (
            self._may_be_splatted(occurrence) if _is_written(occurrence) else self._has_lost_key
        ):
            return False
        return f"This key may become a keyword in the call at {self._splats.unseen[0].place}."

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


def _attribute_set_by(node: ast.AST) -> str:
    match node:
        case ast.Assign([ast.Attribute(_, name)]):
            return name
        case ast.Call(_, given) if last_name(node) in ("setattr", "patch", "object"):
            return next(filter(None, map(string_value, given[:2])), "").rpartition(".")[2]
    return ""


def _is_written(occurrence: Occurrence) -> bool:
    parent = occurrence.site.parent if occurrence.site else None
    is_stored = isinstance(parent, ast.Subscript) and isinstance(parent.ctx, ast.Store)
    is_set = isinstance(parent, ast.Dict) or last_name(parent) == "setdefault"
    return is_stored or is_set or occurrence.role == "keyword"
