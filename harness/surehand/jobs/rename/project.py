"""One snapshot, with all that a rename asks about it."""

from __future__ import annotations

import ast
import posixpath
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from surehand.analysis.finder import Finder, typeshed
from surehand.analysis.hierarchy import own_member
from surehand.analysis.module import Module
from surehand.analysis.syntax import last_name
from surehand.analysis.values import Class
from surehand.context import Context
from surehand.jobs.rename.callers import Callers
from surehand.jobs.rename.fixtures import Fixtures
from surehand.jobs.rename.texts import Texts
from surehand.jobs.rename.trees import Site, classes_in
from surehand.workspace.snapshot import Snapshot, Unreadable


class _Finder(Finder):
    """Also finds a module that only a change to `sys.path` makes importable."""

    def __init__(self, plain: Finder, texts: Texts) -> None:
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


class Project:
    def __init__(self, context: Context, snapshot: Snapshot, before: Project | None = None) -> None:
        """`before` is the project of which this snapshot is a changed copy."""
        self.snapshot = snapshot
        self.control = context.control
        self.texts: Texts = Texts(snapshot, context.analyzer, before.texts if before else None)
        self.finder: _Finder = _Finder(context.analyzer.finder(snapshot), self.texts)
        self.fixtures: Fixtures = Fixtures(self.finder, self.texts)
        self.inference = Callers(self)
        self._families: dict[Class, list[tuple[Class, ...]]] = {}
        self._uses: dict[str, list[Site]] = {}

    def modules(self, paths: Iterable[str]) -> Iterator[Module]:
        """Those that can be read."""
        for path in paths:
            self.control.checkpoint()
            try:
                yield self.finder.module(path)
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
        return self.inference.hierarchy.lineage(cls).classes

    def relatives(self, cls: Class) -> list[Class]:
        """Its ancestors, and the classes that some subclass mixes it with."""
        cls = cls.itself
        if cls not in self._families:
            mixers = self.texts.heirs(cls.name, only_mixed=True)
            lineages = (
                self.ancestors(each)
                for module in self.modules(mixers)
                for each in classes_in(module, *mixers[module.path])
                if len(each.node.bases) > 1
            )
            self._families[cls] = [self.ancestors(cls), *(e for e in lineages if cls in e)]
        return list(dict.fromkeys(each for lineage in self._families[cls] for each in lineage))

    def heirs(self, cls: Class) -> list[Class]:
        """The project's classes that descend from it."""
        files = self.texts.heirs(cls.name)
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
