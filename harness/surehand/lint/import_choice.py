"""The imports that would define an undefined name, and whether one of them is clearly meant."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

from surehand.lint.import_place import closes_cycle
from surehand.lint.installed import declared_words, installed_packages, modules_offering
from surehand.lint.usage import Fit, attribute_read, fit
from surehand.semantic.index import ProjectIndex
from surehand.semantic.inference import Inference
from surehand.semantic.module import Module
from surehand.semantic.resolver import standard_words
from surehand.semantic.scopes import TYPING, Binding, Use
from surehand.semantic.site import Site
from surehand.semantic.values import UNKNOWN, Values
from surehand.syntax.imports import Import
from surehand.syntax.unparsing import unparse
from surehand.workspace.document import is_importable
from surehand.workspace.layout import is_test_file, module_name
from surehand.workspace.snapshot import Unreadable

# Where an everyday name comes from. The first module whose name suits the use wins.
_EVERYDAY_MODULES = (
    "pathlib", "dataclasses", "collections", "collections.abc", "typing", "functools", "itertools",
    "datetime", "decimal", "fractions", "enum", "abc", "contextlib", "copy", "textwrap", "io",
    "math", "statistics", "tempfile", "uuid", "urllib.parse", "unittest.mock", "http", "pprint",
    "operator", "threading", "concurrent.futures", "argparse", "time", "random", "heapq",
)  # fmt: skip
_USUAL_ALIASES = {
    "np": "numpy", "pd": "pandas", "plt": "matplotlib.pyplot", "mpl": "matplotlib", "pl": "polars",
    "sns": "seaborn", "tf": "tensorflow", "nx": "networkx", "sa": "sqlalchemy", "xr": "xarray",
    "px": "plotly.express", "go": "plotly.graph_objects", "st": "streamlit", "alt": "altair",
    "pa": "pyarrow", "jnp": "jax.numpy", "nn": "torch.nn", "gpd": "geopandas", "dt": "datetime",
    "tk": "tkinter", "ET": "xml.etree.ElementTree", "mp": "multiprocessing",
}  # fmt: skip
_MOST_FILES, _MOST_MODULES, _MOST_OFFERED = 12, 40, 6


class Claim(IntEnum):
    """Why an import may be the one that is meant, weakest first."""

    INSTALLED = 0  # nothing says that the project uses the package, so it is only offered
    DECLARED = 1  # the project declares the package, or imports it somewhere
    EVERYDAY = 2
    DEFINED = 3  # by the project
    MODULE = 4  # the name is a module's, and the module has the attribute
    HABIT = 5  # another file has this import
    SAME_PACKAGE = 6  # this file imports from the library already
    SAME_MODULE = 7
    HABIT_AND_PACKAGE = 8


@dataclass(frozen=True)
class Candidate:
    wanted: Import
    claim: Claim
    fit: Fit
    meaning: object  # equal for two imports of one definition


def choose_imports(
    inference: Inference, index: ProjectIndex, module: Module, use: Use, is_near_miss: bool
) -> tuple[list[Import], Candidate | None]:
    """Return the possible imports, best first, and the one that is clearly meant, if any."""
    found = _Finder(inference, index, module, use).candidates(is_near_miss)
    found.sort(key=lambda c: (-c.claim, -c.fit, c.wanted.module.count("."), str(c.wanted)))
    found.sort(key=lambda each: each.fit is Fit.DOUBTFUL)
    if not found:
        return [], None
    # That a file uses fastapi does not show that `Path` is fastapi's.
    is_guess = found[0].claim in (Claim.SAME_PACKAGE, Claim.SAME_MODULE)
    rivals = [Claim.DECLARED, Claim.EVERYDAY, Claim.DEFINED, Claim.MODULE] * is_guess
    rivals += [Claim.HABIT] * (found[0].claim is Claim.SAME_PACKAGE)
    leaders = [each for each in found if each.claim in (found[0].claim, *rivals)]
    leaders = _distinct(each for each in leaders if each.fit == max(e.fit for e in leaders))
    best = leaders[0]
    is_library = best.claim in (Claim.DECLARED, Claim.SAME_PACKAGE, Claim.SAME_MODULE)
    least = Fit.POSSIBLE if is_library else Fit.UNLIKELY
    is_weak = best.claim is Claim.INSTALLED or best.fit < least
    offered = [each.wanted for each in _distinct([*leaders, *found])][:_MOST_OFFERED]
    return offered, None if leaders[1:] or is_weak else best


def _needs_no_rival(candidate: Candidate) -> bool:
    """A name in another part of a library that the file uses is a guess, unless the use fits it."""
    is_guess = candidate.claim is Claim.SAME_PACKAGE and candidate.fit < Fit.CONFIRMED
    return candidate.fit is not Fit.DOUBTFUL and not is_guess


def _distinct(candidates: Iterable[Candidate]) -> list[Candidate]:
    first: dict[object, Candidate] = {}
    for each in candidates:
        first.setdefault(each.meaning, each)
    return list(first.values())


class _Finder:
    def __init__(self, inference: Inference, index: ProjectIndex, module: Module, use: Use) -> None:
        assert isinstance(use.node, ast.Name)
        self.inference, self.resolver, self.index = inference, inference.resolver, index
        self.module, self.use, self.word = module, use, use.node.id
        self.attribute = attribute_read(Site(module, use.scope, use.node))
        imports = (b.imported for block in module.blocks for b in block.imports if b.imported)
        self.imported = {each.module for each in imports if not each.module.startswith(".")}
        self.packages = {each.partition(".")[0] for each in self.imported}

    def candidates(self, is_near_miss: bool) -> list[Candidate]:
        """Libraries that the file does not use are read only if nothing nearer has the name."""
        installed = installed_packages(self.resolver)
        found = [*self._in_project(), *self._as_module(), *self._everyday()]
        for package in sorted(self.packages & installed.keys()):
            names = modules_offering(installed[package], self.word)
            names = [*names, *(n for n in self.imported if n.partition(".")[0] == package)]
            found += self._in_libraries(names, Claim.SAME_PACKAGE)
        if not found:
            standard = self.imported & sys.stdlib_module_names
            found += self._in_libraries(standard, Claim.SAME_PACKAGE)
        if is_near_miss or any(map(_needs_no_rival, found)):
            return found
        snapshot = self.resolver.snapshot
        declared = declared_words(snapshot, self.module)
        for package in sorted(installed.keys() - self.packages):
            if package.lower() in declared or self._is_imported_somewhere(package):
                names = modules_offering(installed[package], self.word)
                found += self._in_libraries(names, Claim.DECLARED)
        if all(each.fit is Fit.DOUBTFUL for each in found):
            tops = (n for n in installed for f in self.resolver.library_files(n) if self._holds(f))
            found += self._in_libraries(tops, Claim.INSTALLED)
        return found

    def _holds(self, file: str) -> bool:
        return self.word in self.index.summary(file, None, is_library=True).content

    def _is_imported_somewhere(self, package: str) -> bool:
        snapshot = self.resolver.snapshot
        forms = (f"from {package}", f"import {package}")
        return any(self.index.files(snapshot, "word", package, form) for form in forms)

    def _candidate(self, wanted: Import, claim: Claim) -> Iterator[Candidate]:
        """Yield it, unless the use would then fail."""
        values = self._values(wanted)
        if how := fit(self.inference, self.module, self.use, values):
            if self.attribute and len(values) == 1 and isinstance(values[0], Module):
                values = self.inference.attribute(values[0], self.attribute)
            yield Candidate(wanted, claim, how, values if any(values) else self._origin(wanted))

    def _values(self, wanted: Import) -> Values:
        path = wanted.module if wanted.name or wanted.alias else wanted.binds
        source = self.resolver.find(path, self.module)
        if source and wanted.name:
            return self.inference.attribute(source, wanted.name)
        return (source,) if source else UNKNOWN

    def _origin(self, wanted: Import) -> object:
        """Return the module that defines a name, at the end of its re-exports."""
        source, name = self.resolver.find(wanted.module, self.module), wanted.name
        for _ in range(10):
            found = self.inference.namespaces.global_name(source, name) if source and name else None
            if not found:
                break
            if not (imported := found.bindings[-1].imported):
                return found.module
            source, name = self.resolver.find(imported.module, found.module), imported.name
        return wanted

    def _in_project(self) -> Iterator[Candidate]:
        for path in self.index.files(self.resolver.snapshot, "global", self.word)[:_MOST_FILES]:
            try:
                other = self.resolver.module(path)
            except Unreadable:
                continue
            if re.search(rf"(?m)^del (?:\w+, *)*{self.word}(?![\w.\[])", other.document.text):
                continue
            if other is not self.module and is_test_file(path) <= is_test_file(self.module.path):
                for binding in other.globals.get(self.word, [])[:1]:
                    read = self._habit if binding.imported else self._definition
                    yield from read(other, binding)

    def _definition(self, home: Module, binding: Binding) -> Iterator[Candidate]:
        name = module_name(self.resolver.snapshot, home.path)
        is_named = is_importable(home.path) and all(map(str.isidentifier, name.split(".")))
        if is_named and not binding.scope.block.text.lstrip().startswith("if __name__"):
            wanted = self._public(Import(name, self.word))
            is_script = "." not in name and name not in self.imported and _is_script(home)
            is_script |= re.search(r"(?:^|/)docs?/", home.path) is not None
            # `getLogger(__name__)` is made for its own module.
            is_own = binding.value and unparse(binding.value).endswith("ogger(__name__)")
            claim = Claim.INSTALLED if is_script or is_own else Claim.DEFINED
            yield from self._candidate(wanted, claim)

    def _habit(self, importer: Module, binding: Binding) -> Iterator[Candidate]:
        alias, imported = binding.node, binding.imported
        assert isinstance(alias, ast.alias) and imported
        source = self.resolver.find(imported.module, importer)
        if not imported.name:
            wanted = Import(alias.name, None, alias.asname)
        elif source and not source.is_library:
            name = module_name(self.resolver.snapshot, source.path)
            wanted = Import(name, alias.name, alias.asname)
            if importer.is_package:  # a re-export, which shows no more than the definition does
                yield from self._candidate(self._public(wanted), Claim.DEFINED)
                return
        elif imported.module.startswith("."):
            return
        else:
            wanted = Import(imported.module, alias.name, alias.asname)
        is_own = source is not None and not source.is_library
        is_near = wanted.module in self.imported or (
            not is_own and wanted.module.partition(".")[0] in self.packages
        )
        if is_own and closes_cycle(self.resolver, self.module, wanted):
            wanted = self._direct(wanted)
        if source is not self.module:
            yield from self._candidate(wanted, Claim.HABIT_AND_PACKAGE if is_near else Claim.HABIT)

    def _direct(self, wanted: Import) -> Import:
        origin = self._origin(wanted)
        if isinstance(origin, Module) and not origin.is_library and wanted.name in origin.globals:
            return replace(wanted, module=module_name(self.resolver.snapshot, origin.path))
        return wanted

    def _public(self, wanted: Import) -> Import:
        """Return the import from the outermost package that re-exports the name."""
        parts = wanted.module.split(".")
        for depth in range(1, len(parts)) if wanted.module not in self.imported else ():
            outer = replace(wanted, module=".".join(parts[:depth]))
            package = self.resolver.find(outer.module, self.module)
            if package and self._offers(package, outer.module) and package is not self.module:
                is_same = self._origin(outer) == self._origin(wanted)
                if is_same and not closes_cycle(self.resolver, self.module, outer):
                    return outer
        return wanted

    def _offers(self, source: Module, name: str) -> bool:
        """Return whether a module has the word for others to import, and not just for its use."""
        found = self.inference.namespaces.global_name(source, self.word)
        if not found or self.word.startswith("_"):
            return False
        binding = found.bindings[-1]
        if TYPING in binding.guards and "__getattr__" not in source.globals:
            return False
        if source.exports is not None or any(s.value == self.word for _, s in source.export_list):
            return source.exports is None or self.word in source.exports
        if not (imported := binding.imported):
            is_variable = binding.kind == "variable" and source.is_library and not source.is_stub
            return not is_variable or (source.is_package and self.word != "logger")
        is_inner = imported.module.startswith((".", f"{name}."))
        is_reexport = getattr(binding.node, "asname", None) == (imported.name or imported.module)
        return is_reexport or (source.is_package and is_inner)

    def _as_module(self) -> Iterator[Candidate]:
        usual = _USUAL_ALIASES.get(self.word)
        wanted = Import(usual, None, self.word) if usual else Import(self.word)
        source = self.resolver.find(wanted.module, self.module)
        if source and source is not self.module and self.attribute:
            claim = Claim.MODULE if source.document.text else Claim.EVERYDAY
            yield from self._candidate(wanted, claim)

    def _everyday(self) -> Iterator[Candidate]:
        for name in _EVERYDAY_MODULES:
            if name != "collections.abc" and self.word not in standard_words(name):
                continue
            source = self.resolver.standard(name)
            if source and self._offers(source, name):
                if found := list(self._candidate(Import(name, self.word), Claim.EVERYDAY)):
                    yield from found
                    return

    def _in_libraries(self, names: Iterable[str], claim: Claim) -> Iterator[Candidate]:
        for name in sorted(set(names), key=lambda n: (n.count("."), n))[:_MOST_MODULES]:
            source = self.resolver.find(name, self.module)
            if source and self._offers(source, name):
                wanted = self._public(Import(name, self.word))
            elif source and self.attribute and self.resolver.submodule(source, self.word):
                if self.word in sys.stdlib_module_names and name not in self.imported:
                    continue  # such as django.db.models.functions.datetime
                wanted = Import(name, self.word)
            else:
                continue
            is_same = claim is Claim.SAME_PACKAGE and wanted.module in self.imported
            yield from self._candidate(wanted, Claim.SAME_MODULE if is_same else claim)


def _is_script(module: Module) -> bool:
    """Return whether importing it would do its work, as `main()` on a line of its own does."""
    for node in (each for block in module.blocks for each in block.nodes):
        match node:
            case ast.Expr(ast.Call(ast.Name("main" | "print" | "input"))) | ast.While():
                return True
    return False
