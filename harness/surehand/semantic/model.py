"""The semantic model: what the names of one snapshot mean, and where each is used."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from surehand.semantic.callers import Callers
from surehand.semantic.framework import Framework, Frameworks
from surehand.semantic.heuristics import Heuristics
from surehand.semantic.hierarchy import own_member
from surehand.semantic.import_graph import ImportGraph
from surehand.semantic.index import ProjectIndex
from surehand.semantic.inference import Inference
from surehand.semantic.module import Module
from surehand.semantic.resolver import ModuleResolver
from surehand.semantic.site import Site, classes_in
from surehand.semantic.symbols import Reference
from surehand.semantic.texts import Texts
from surehand.semantic.values import Class, Values
from surehand.syntax.nodes import last_name
from surehand.workspace.control import Control
from surehand.workspace.snapshot import Unreadable

if TYPE_CHECKING:
    from surehand.semantic.references.selection import Selection
    from surehand.semantic.references.word_index import WordIndex


class SemanticModel:
    def __init__(
        self,
        plain: ModuleResolver,
        index: ProjectIndex,
        frameworks: Frameworks,
        control: Control,
        before: SemanticModel | None = None,
    ) -> None:
        """`before` is the model of the snapshot that this one is a changed copy of."""
        self.snapshot = plain.snapshot
        self.control = control
        self.texts: Texts = Texts(self.snapshot, index, before.texts if before else None)
        self.resolver = ModuleResolver(self.snapshot, plain.interpreter, plain.store, thorough=True)
        self.inference = Inference(self.resolver, frameworks, self._search, self._derived)
        self.inference.heuristics = Heuristics(self)
        self.callers = Callers(self)
        self.imports = ImportGraph(self)
        self._families: dict[Class, list[tuple[Class, ...]]] = {}
        self._uses: dict[str, list[Site]] = {}

    def resolve(self, target: str) -> Selection:
        """Return the symbol that a user's TARGET means, with the occurrences bound to it."""
        from surehand.semantic.references.target import select

        return select(self, target)

    def word_index(self, word: str) -> WordIndex:
        """Return every occurrence of a word in the project, whatever it means."""
        from surehand.semantic.references.target import everywhere

        return self.inference.once(("word index", word), lambda: everywhere(self, word))

    def references(self, selection: Selection) -> list[Reference]:
        """Return every use of the symbol, and every place that may be one."""
        from surehand.semantic.references.search import search

        return search(selection)

    def type_of(self, site: Site) -> Values:
        """Return what an expression may be. None among the values means "something else"."""
        return self.inference.at(site)

    def dependents(self, path: str) -> set[str]:
        """Return the files that import this one, however indirectly."""
        return self.imports.importers(path) - {path}

    @cached_property
    def third_party_packages(self) -> list[str]:
        """The installed packages that the project imports."""
        names = sorted(self.imports.packages - sys.stdlib_module_names - self.own_packages)
        return [name for name in names if self.resolver.library_files(name)]

    @cached_property
    def own_packages(self) -> set[str]:
        stems = (path.removeprefix("src/").partition("/")[0] for path in self.texts.sources)
        return {stem.partition(".")[0] for stem in stems}

    @property
    def frameworks(self) -> list[Framework]:
        return self.inference.libraries.installed

    def _search(self, word: str, *parts: str) -> list[Module]:
        sources, paths = self.texts.sources, self.texts.sources_holding(word)
        return list(self.modules(p for p in paths if all(e in sources[p].content for e in parts)))

    def _derived(self, name: str) -> Iterator[tuple[Module, str]]:
        for derived, path, _ in self.texts.derived.get(name, ()):
            yield from ((module, derived) for module in self.modules([path]))

    def modules(self, paths: Iterable[str]) -> Iterator[Module]:
        """Yield the modules at these paths, and pass over any that cannot be read."""
        for path in paths:
            self.control.checkpoint()
            try:
                yield self.resolver.module(path)
            except Unreadable:
                continue

    def uses(self, name: str) -> list[Site]:
        """Return every `name` and `x.name` in the project, whatever it means."""
        if name not in self._uses:
            self._uses[name] = [
                Site(module, use.scope, use.node)
                for module in self.modules(self.texts.sources_holding(name))
                for block in module.blocks_holding(name)
                for use in (*block.names, *block.attributes)
                if last_name(use.node) == name
            ]
        return self._uses[name]

    def ancestors(self, cls: Class) -> tuple[Class, ...]:
        """Return the class and its bases, in method resolution order."""
        return self.inference.hierarchy.mro(cls).classes

    def relatives(self, cls: Class) -> list[Class]:
        """Return its ancestors, and the classes that some subclass mixes it with."""
        cls = cls.itself
        if cls not in self._families:
            mixers = self.texts.subclasses(cls.name, only_mixed=True)
            mros = (
                self.ancestors(each)
                for module in self.modules(mixers)
                for each in classes_in(module, *mixers[module.path])
                if len(each.node.bases) > 1
            )
            self._families[cls] = [self.ancestors(cls), *(e for e in mros if cls in e)]
        return list(dict.fromkeys(each for mro in self._families[cls] for each in mro))

    def subclasses(self, cls: Class) -> list[Class]:
        """Return the project's classes that descend from it."""
        return self.inference.subclasses(cls)

    def is_record(self, cls: Class) -> bool:
        """Return whether a library makes it hold fields of its own, as an ORM's model does."""
        added, _ = self.inference.libraries.added_to(self.inference, cls)
        return bool(added and added.is_record)

    def is_protocol(self, cls: Class) -> bool:
        return any(last_name(base) == "Protocol" for base in cls.node.bases)

    def bases(self, cls: Class) -> Iterator[Site]:
        assert cls.scope.parent
        for base in cls.node.bases:
            head = base.value if isinstance(base, ast.Subscript) else base
            yield Site(cls.module, cls.scope.parent, head)


def defines(cls: Class, name: str) -> bool:
    """Return whether the class itself defines a member. A look at the text spares most a walk."""
    written = name[name.find("__") :] if "__" in name else name
    return written in cls.module.document.text and own_member(cls, name) is not None
