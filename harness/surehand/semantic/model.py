"""The semantic model: what the names of one snapshot mean, and where each is used."""

from __future__ import annotations

import ast
import posixpath
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from surehand.semantic.callers import Callers
from surehand.semantic.fixtures import Fixtures
from surehand.semantic.hierarchy import own_member
from surehand.semantic.module import Module
from surehand.semantic.resolver import ModuleResolver, typeshed
from surehand.semantic.site import Site, classes_in
from surehand.semantic.symbols import Reference
from surehand.semantic.texts import Texts
from surehand.semantic.values import Class, Values
from surehand.syntax.nodes import last_name
from surehand.workspace.control import Control
from surehand.workspace.snapshot import Unreadable

if TYPE_CHECKING:
    from surehand.semantic.references.selection import Selection


class _Resolver(ModuleResolver):
    """Also finds a module that only a change to `sys.path` makes importable."""

    def __init__(self, plain: ModuleResolver, texts: Texts) -> None:
        super().__init__(plain.snapshot, plain.interpreter, plain.store)
        self._texts = texts

    def _find(self, name: str, importer: Module) -> Module | None:
        found = super()._find(name, importer)
        if found or importer.is_library or "." in name:
            return found
        near = (
            location
            for location in self._top_level.get(name, ())
            if not self._is_package(posixpath.dirname(location))
        )
        nearest = max(
            near, key=lambda each: len(posixpath.commonprefix([each, importer.path])), default=None
        )
        return self._at(nearest) if nearest else None

    def library_files(self, name: str) -> list[str]:
        """The file of a top-level module outside the project, found without parsing it."""
        stems = (posixpath.join(folder, name) for folder in (typeshed(), *self._roots[1]))
        files = (
            stem + form
            for stem in stems
            for form in ("/__init__.pyi", "/__init__.py", ".pyi", ".py")
        )
        return list(islice(filter(self._is_file, files), 1))

    @cached_property
    def _top_level(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._texts.sources:
            location = path.rpartition(".")[0].removesuffix("/__init__")
            found.setdefault(location.rpartition("/")[2], []).append(location)
        return found


class SemanticModel:
    def __init__(
        self, resolver: ModuleResolver, control: Control, before: SemanticModel | None = None
    ) -> None:
        """`before` is the model of the snapshot that this one is a changed copy of."""
        self.snapshot = resolver.snapshot
        self.control = control
        self.texts: Texts = Texts(self.snapshot, resolver.store, before.texts if before else None)
        self.resolver: _Resolver = _Resolver(resolver, self.texts)
        self.fixtures: Fixtures = Fixtures(self.resolver, self.texts)
        self.inference = Callers(self)
        self._families: dict[Class, list[tuple[Class, ...]]] = {}
        self._uses: dict[str, list[Site]] = {}

    def resolve(self, target: str) -> Selection:
        """Return the symbol that a user's TARGET means, with the occurrences bound to it."""
        from surehand.semantic.references.target import select

        return select(self, target)

    def references(self, selection: Selection) -> list[Reference]:
        """Return every use of the symbol, and every place that may be one."""
        from surehand.semantic.references.search import search

        return search(selection)

    def type_of(self, site: Site) -> Values:
        """Return what an expression may be. None among the values means "something else"."""
        return self.inference.at(site)

    def modules(self, paths: Iterable[str]) -> Iterator[Module]:
        """Those that can be read."""
        for path in paths:
            self.control.checkpoint()
            try:
                yield self.resolver.module(path)
            except Unreadable:
                continue

    def uses(self, name: str) -> list[Site]:
        """Every `name` and `x.name` in the project, whatever it means."""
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
        """The class itself comes first."""
        return self.inference.hierarchy.mro(cls).classes

    def relatives(self, cls: Class) -> list[Class]:
        """Its ancestors, and the classes that some subclass mixes it with."""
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
        """The project's classes that descend from it."""
        files = self.texts.subclasses(cls.name)
        return [
            each
            for module in self.modules(files)
            for each in classes_in(module, *files[module.path])
            if cls.itself in self.ancestors(each)[1:]
        ]

    def is_protocol(self, cls: Class) -> bool:
        return any(last_name(base) == "Protocol" for base in cls.node.bases)

    def bases(self, cls: Class) -> Iterator[Site]:
        assert cls.scope.parent
        for base in cls.node.bases:
            head = base.value if isinstance(base, ast.Subscript) else base
            yield Site(cls.module, cls.scope.parent, head)


def defines(cls: Class, name: str) -> bool:
    """Quick for the many classes whose file does not hold the name."""
    written = name[name.find("__") :] if "__" in name else name
    return written in cls.module.document.text and own_member(cls, name) is not None
