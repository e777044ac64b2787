"""How a test file refers to a name: as it does already, or through a new import."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Mapping

from surehand.runner.calls import FIXTURES
from surehand.syntax.imports import Import
from surehand.syntax.parsing import parse_text
from surehand.syntax.unparsing import unparse
from surehand.testgen.vocabulary import (
    HELPER_IMPORTS,
    HELPERS,
    TIME_ZONE,
    Namespace,
    Vocabulary,
    free_names,
)


class Speller:
    def __init__(self, vocabulary: Vocabulary, tests: Namespace | None) -> None:
        self.added: list[Import] = []
        self.preamble: list[str] = []  # What the file must define before the tests.
        self.locals: Collection[str] = ()  # of the test that is being written
        self._vocabulary = vocabulary
        self._tests = tests
        self._bound = dict(tests.bound) if tests else {}

    def respelt(self, source: str, meanings: Mapping[str, Import]) -> str:
        tree = parse_text(source)
        names = sorted(free_names(tree) & {*meanings} - {*self.locals})
        spellings = {name: self.spell(meanings[name]) for name in names}
        if all(name == spelling for name, spelling in spellings.items()):
            return source
        for node in ast.walk(tree):
            if isinstance(node, ast.Name):
                node.id = spellings.get(node.id, node.id)
        return unparse(tree)

    def spell(self, wanted: Import) -> str:
        name = wanted.binds
        if wanted.module == FIXTURES:
            return name
        if wanted.module == HELPERS:
            if name not in self._bound:
                self._bound[name] = wanted
                meanings = {each.binds: each for each in HELPER_IMPORTS}
                self.preamble.append(self.respelt(TIME_ZONE, meanings))
            return name
        if wanted.name and not all(map(str.isidentifier, wanted.module.split("."))):
            return f"{self._loaded(wanted.module)}.{wanted.name}"
        if name not in self.locals and self._is_bound_to(name, wanted):
            return name
        if not wanted.name:
            is_free = name not in self._bound and name not in self.locals
            return self._add(wanted if is_free else Import(wanted.module, None, f"{name}_module"))
        for holder, known in self._bound.items():
            if isinstance(known, Import) and holder not in self.locals and known not in self.added:
                module = ".".join(filter(None, [known.module, known.name]))
                written = holder if known.name or known.alias else module
                if module == wanted.module or self._is_bound_to(f"{written}.{name}", wanted):
                    return f"{written}.{wanted.name}"
        # pytest would collect a name that begins with `test` as one of this file's tests.
        is_collected = name.lower().startswith("test") and name != "TestCase"
        if name in self._bound or name in self.locals or is_collected:
            last = wanted.module.rpartition(".")[2].strip("_")
            return f"{self._add(Import(wanted.module, None, f'{last}_module'))}.{wanted.name}"
        return self._add(self._shortest(wanted))

    def import_under(self, variables: Mapping[str, str], packages: Collection[str]) -> None:
        """Move the new imports of these packages into a block that sets environment variables."""
        moved = [each for each in self.added if each.module.partition(".")[0] in packages]
        if moved:
            self.added = [each for each in self.added if each not in moved]
            mock, os = self.spell(Import("unittest", "mock")), self.spell(Import("os"))
            block = f"with {mock}.patch.dict({os}.environ, {dict(variables)!r}):"
            self.preamble.insert(0, "\n    ".join([block, *map(str, moved)]))

    def _loaded(self, module: str) -> str:
        """Return a variable for a module that no `import` can name, such as `clean-up.py`."""
        name = re.sub(r"\W", "_", module.rpartition(".")[2]).lstrip("_0123456789") + "_script"
        if name not in self._bound:
            self._bound[name] = Import(module, None, name)
            loader = self.spell(Import("importlib", "import_module"))
            self.preamble.append(f"{name} = {loader}({module!r})")
        return name

    def _is_bound_to(self, written: str, wanted: Import) -> bool:
        if self._bound.get(written) in (wanted, self._shortest(wanted)):
            return True
        found = self._tests and self._tests.lookup(written)
        return bool(found and found[0].module == wanted.module and written.endswith(wanted.binds))

    def _shortest(self, wanted: Import) -> Import:
        """A name in a private module is imported from the package that makes it public."""
        package, _, last = wanted.module.rpartition(".")
        if wanted.name and package and last.startswith("_"):
            for root in ("", "src/"):
                home = self._vocabulary.namespace(f"{root}{package.replace('.', '/')}/__init__.py")
                if home and home.bound.get(wanted.name) == wanted:
                    return Import(package, wanted.name)
        return wanted

    def _add(self, wanted: Import) -> str:
        self._bound[wanted.binds] = wanted
        self.added.append(wanted)
        return wanted.binds
