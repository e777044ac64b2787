"""Make the imports of a module follow it, and its own imports still lead where they did."""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from surehand.refactor.draft import Draft
from surehand.refactor.imports import Imports, bound_imports, import_of, quoted_names
from surehand.refactor.locations import is_under, location_of
from surehand.refactor.source import Source, name_bound_by
from surehand.refactor.uses import drop_export
from surehand.semantic.doctests import Examples
from surehand.semantic.texts import DOCUMENTS
from surehand.syntax.imports import Import
from surehand.syntax.nodes import dotted, is_docstring, last_name, string_value, strings_in
from surehand.workspace.document import is_python
from surehand.workspace.edits import Edit


class Importers:
    def __init__(self, draft: Draft, files: list[str], old: str, new: str) -> None:
        self.draft, self.files, self.old, self.new = draft, files, old, new
        self.imports = Imports(draft, *filter(is_python, files))
        self.locations = self.imports.locations
        self.package, self.stem = posixpath.split(old)
        self.new_package, self.new_stem = posixpath.split(new)
        self.count = 0

    def outside(self) -> Iterator[tuple[Source, ast.AST]]:
        """Yield the imports of the module from other files."""
        for source in self._sources():
            for node in ast.walk(source.tree) if source.path not in self.files else ():
                if isinstance(node, ast.alias) and is_under(
                    self._target(source, node) or "/", self.old
                ):
                    yield source, node

    def rewrite(self) -> None:
        for source in self._sources():
            nodes = list(ast.walk(source.tree))
            for node in nodes:
                if isinstance(node, ast.alias):
                    self._import(source, node)
                elif isinstance(node, ast.Attribute) and node.attr == self.stem:
                    self._attribute(source, node)
                elif string_value(node) == self.stem:
                    self._string(source, node)

    def _sources(self) -> Iterator[Source]:
        """Yield the files that may name the module, and their doctests."""
        draft = self.draft
        for path in dict.fromkeys([*draft.model.texts.holding(self.stem), *self.files]):
            if not is_python(path) and not path.endswith(DOCUMENTS):
                continue
            document = draft.snapshot.read_any(path)
            spans = [(0, len(document.text))]
            if is_python(path):
                yield (source := draft.source(path))
                nodes = ast.walk(source.tree) if ">>>" in document.text else ()
                spans = [source.span(each) for each in nodes if is_docstring(each)]
            for start, end in spans:
                if re.search(rf"(?:>>>|\.\.\.) .*\b{self.stem}\b", document.text[start:end]):
                    yield draft.source_of(Examples(document, (start, end)))

    def _moved(self, location: str) -> str:
        return self.new + location[len(self.old) :] if is_under(location, self.old) else location

    def _target(self, source: Source, alias: ast.alias) -> str | None:
        """Return the location of the module that an import leads to, or takes a name from."""
        each = import_of(source, alias)
        location = self.locations.find(each.module, source.path)
        if location == self.package and each.name == self.stem and not self.is_hidden(source):
            return self.old
        return location

    def is_hidden(self, source: Source | None = None) -> bool:
        """A package may give a function the name of its module, as `from .run import run` does."""
        init = self.locations.file(self.package)
        if not init or (source and init == source.path) or not init.endswith("__init__.py"):
            return False
        return bool(self.imports.meaning(self.draft.source(init), self.stem) - self._itself)

    @property
    def _itself(self) -> set[tuple[str, str | None]]:
        return {(self.package, self.stem), (self.old, None)}

    def _spell(self, location: str, source: Source, like: str) -> str:
        now_at = (
            self._moved(location_of(source.path)) + source.path[len(location_of(source.path)) :]
        )
        return self.locations.spell(location, source.path, like, now_at)

    def _module_import(self, source: Source, like: str) -> Import:
        """Return `from package import module` for the new place, or `import module`."""
        name = self._spell(self.new, source, like)
        package = name[: -len(self.new_stem)]
        package = package[:-1] if package.strip(".") else package
        return Import(package, self.new_stem) if package else Import(name)

    def _import(self, source: Source, alias: ast.alias) -> None:
        old, target = import_of(source, alias), self._target(source, alias)
        is_moving = source.path in self.files
        if target is None or not (is_moving or is_under(target, self.old)):
            return
        if old.name and target != self.locations.find(old.module, source.path):
            new = replace(self._module_import(source, old.module), alias=old.alias)
        else:
            new = replace(old, module=self._spell(self._moved(target), source, old.module))
        if new == old or (
            not old.name
            and not is_under(target, self.old)
            and "." not in old.module
            and self.package == self.new_package
        ):
            return
        self.count += 1
        if not old.name and not old.alias:
            new = self._plain_import(source, alias, old, new)
        elif new.binds != old.binds or old.alias == old.name != new.name:
            renamed = (
                replace(new, alias=new.alias and self.new_stem) if old.alias == old.name else new
            )
            is_renamed = self._rebind(source, alias, old.binds, renamed.binds)
            new = renamed if is_renamed else replace(new, alias=old.binds)
        if new.alias == (new.name or new.module) and old.alias != old.name:
            new = replace(new, alias=None)
        self.imports.change(source, alias, new)

    def _plain_import(self, source: Source, alias: ast.alias, old: Import, new: Import) -> Import:
        """`import a.b` binds `a`. Uses of a module within a package are found as attributes."""
        if (
            old.binds != self.stem
            or is_under(self.locations.find(old.binds, source.path) or "", self.old) is False
        ):
            if old.binds == new.binds or is_under(self._target(source, alias) or "", self.old):
                if old.binds != new.binds and self._uses_rest_of(source, alias, old.binds):
                    self.imports.need(source.path, Import(old.binds))
                return new
        written = new.module[: len(new.module) - len(old.module) + len(old.binds)]
        if self._rebind(source, alias, old.binds, written):
            return new
        if "." in old.module:
            raise source.refusal(alias, f"`{new.binds}` is in use in this file.")
        return replace(new, alias=old.binds)

    def _uses_rest_of(self, source: Source, alias: ast.alias, name: str) -> bool:
        chains = (
            source.around(each)[: self.old.count("/") + 1]
            for each in source.names(name, source.home(name, alias))
        )
        return any(
            all(getattr(each, "attr", "") != self.stem for each in chain) for chain in chains
        )

    def _rebind(self, source: Source, alias: ast.alias, old: str, new: str) -> bool:
        """Rename the uses of an imported module. Return False if the old name must stay."""
        scope, first = source.home(old, alias), new.partition(".")[0]
        uses = source.names(old, scope)
        is_package = location_of(source.path) == self.package and not source.examples
        is_shared = (
            scope is source.tree
            and not is_package
            and not source.examples
            and (
                self.imports.is_taken_from(source.path, old)
                or re.search(rf">>> .*(?<![\w.]){old}\.", source.document.text)
                or any(
                    string_value(n) == old
                    for s in source.globals.get("__all__", ())
                    for n in strings_in(source.statement(s))
                )
            )
        )
        others = [
            n for n in ast.walk(source.tree) if first in (name_bound_by(n), getattr(n, "id", None))
        ]
        is_same_package = (
            "." in new
            and all(isinstance(n, ast.Name | ast.alias) for n in others)
            and (
                self.imports.meaning(source, first)
                == {(self.locations.find(first, source.path), None)}
            )
        )
        is_mixed = any(
            not isinstance(each, ast.alias)
            or not is_under(self._target(source, each) or "/", self.old)
            for each in source.bindings(scope)[old]
        )
        if is_shared or is_mixed or (others and first != old and not is_same_package):
            return old == new
        for use in uses:
            self.draft.replace(source, use, new)
        for string in {s for name, s in quoted_names(source, source.tree) if name == old}:
            self.draft.replace(
                source, string, re.sub(rf"(?<![\w.]){old}(?=\.)", new, source.text(string))
            )
        return True

    def _location(self, source: Source, node: ast.AST) -> str | None:
        """Return the location that a dotted expression stands for, if it starts at an import."""
        first, *rest = dotted(node).split(".")
        aliases = bound_imports(source, first, node) if first else []
        if not aliases:
            is_doctest = source.examples and first and not source.globals.get(first)
            return self.locations.find(dotted(node), source.path) if is_doctest else None
        each = import_of(source, aliases[0])
        location = self.locations.find(
            each.module if each.name or each.alias else first, source.path
        )
        return (
            None
            if location is None
            else posixpath.join(location, *filter(None, [each.name, *rest]))
        )

    def _attribute(self, source: Source, node: ast.Attribute) -> None:
        location = self._location(source, node)
        if (
            location is None
            and self.package
            and last_name(node.value) == posixpath.basename(self.package)
        ):
            if any(
                getattr(each, "is_package", False)
                for each in self.draft.type_of(source, node.value)
            ):
                self.draft.doubt_at(
                    source, node, "This may be the module, reached through its package."
                )
        if location != self.old or self.is_hidden(source):
            return
        if self.package == self.new_package:
            end = source.span(node)[1]
            self.draft.edit(source, Edit(end - len(self.stem), end, self.new_stem))
            return
        name = self._spell(self.new, source, dotted(node))
        self.draft.replace(source, node, name)
        first = dotted(node).partition(".")[0]
        if not any(
            self._target(source, each) == self.old for each in bound_imports(source, first, node)
        ):
            self.imports.need(source.path, Import(name))
            self.imports.drop_if_unused(source.path, [first])

    def _string(self, source: Source, node: ast.AST) -> None:
        """The package's `__all__`, and `patch.object(package, "module")`."""
        parent = source.parent(node)
        is_export = source.text(source.statement(node)).startswith("__all__") and (
            location_of(source.path) == self.package
            and not self.imports.meaning(source, self.stem) - self._itself
        )
        is_member = (
            isinstance(parent, ast.Call)
            and parent.args[1:2] == [node]
            and (
                self._location(source, parent.args[0]) == self.package
                and not self.is_hidden(source)
            )
        )
        if (is_export and self.stem in source.globals) or (
            (is_export or is_member) and self.package == self.new_package
        ):
            self.draft.replace(source, node, source.text(node).replace(self.stem, self.new_stem))
        elif is_export:
            drop_export(self.draft, source, node)
        elif is_member:
            self.draft.doubt_at(source, node, "This asks the old package for the module.")
