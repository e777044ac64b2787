"""Where the project's own imports are looked for, in the order that Python would look."""

from __future__ import annotations

import fnmatch
import posixpath
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path

from surehand.semantic.module import Module
from surehand.semantic.sys_path import added_folders
from surehand.workspace import layout
from surehand.workspace.interpreter import Interpreter
from surehand.workspace.manifest import FILES, PROJECT_FILES
from surehand.workspace.snapshot import Snapshot


class SearchPath:
    """A folder is a path from the project's root, or the full path of a library's folder."""

    def __init__(
        self,
        snapshot: Snapshot,
        interpreter: Interpreter,
        module_at: Callable[[str], Module | None],
        consult: Callable[[str], object],
        *,
        thorough: bool,
    ) -> None:
        """`consult` is told of each settings file that an answer depends on."""
        self._snapshot = snapshot
        self._interpreter = interpreter
        self._module_at = module_at
        self._consult = consult
        self._by_folder: dict[str, list[str]] = {}
        self._mapped: dict[str, dict[str, str]] = {}
        self._added: dict[Module, tuple[str, ...]] = {}
        self._thorough = thorough

    def added_by(self, module: Module) -> tuple[str, ...]:
        """Return the folders that the module itself puts on `sys.path`."""
        if module not in self._added:
            text = "" if module.is_library else module.document.text
            adds = "sys.path" in text or "addsitedir" in text
            # A notebook's kernel starts in the notebook's folder.
            start = [posixpath.dirname(module.path)] if module.path.endswith(".ipynb") else []
            self._added[module] = (*(added_folders(module) if adds else ()), *start)
        return self._added[module]

    def own(self, importer: Module) -> list[str]:
        """Return the project's folders that `importer` can import from."""
        folder = posixpath.dirname(importer.path)
        if folder not in self._by_folder:
            self._by_folder[folder] = list(self._around(importer.path))
        return list(dict.fromkeys([*self.added_by(importer), *self._by_folder[folder]]))

    @cached_property
    def members(self) -> list[str]:
        """The source folders of the other projects in the workspace."""
        roots = (layout.source_roots(self._snapshot, each) for each in self._projects)
        return [*(root for each in roots for root in each), *self._projects]

    @cached_property
    def installed(self) -> list[str]:
        return [each for each in self._environment if each not in self._editable]

    def mapped(self, importer: Module) -> dict[str, str]:
        """Return the names that `package-dir` or an editable install binds to a location."""
        if importer.is_library:
            return self._mapped_by_installs
        folder = posixpath.dirname(importer.path)
        if folder not in self._mapped:
            self._mapped[folder] = dict(self._mapped_by_installs)
            for project in (*self._projects, *reversed(layout.folders_above(importer.path))):
                self._mapped[folder].update(layout.mapped_packages(self._snapshot, project))
        return self._mapped[folder]

    def _around(self, path: str) -> Iterator[str]:
        snapshot, folders = self._snapshot, layout.folders_above(path)
        yield layout.import_root(snapshot, path)
        if not layout.is_package(snapshot, folders[0]):
            yield folders[0]
        for folder in folders:
            for name in FILES:
                self._consult(posixpath.join(folder, name))
            manifest = layout.manifest(snapshot, folder)
            if manifest.is_project or not folder:
                yield from (folder, *layout.source_roots(snapshot, folder))
                yield posixpath.join(folder, "src")  # even where it is a package
            yield from layout.inside_root(folder, manifest.test_roots)
            # pytest puts each conftest's root on the path, and Django the folder of manage.py.
            for name in ("conftest.py", "manage.py"):
                if starter := self._module_at(posixpath.join(folder, name)):
                    yield from self.added_by(starter)
                    is_inner = layout.is_package(snapshot, folder) and name == "conftest.py"
                    yield layout.import_root(snapshot, starter.path) if is_inner else folder
        yield from self._editable
        # Under a namespace package, such as a plain folder of examples, a package may stand alone.
        packages = [each for each in folders if layout.is_package(snapshot, each)]
        yield from map(posixpath.dirname, packages[-1:])

    @cached_property
    def _projects(self) -> list[str]:
        """The folders of the workspace's members. A thorough search also finds undeclared ones."""
        patterns = layout.inside_root("", layout.manifest(self._snapshot, "").members)
        found = [folder for each in patterns for folder in self._matching([""], each.split("/"))]
        if self._thorough:
            files = (path.rpartition("/") for path in self._snapshot.files())
            marks = (
                folder + slash + name for folder, slash, name in files if name in PROJECT_FILES
            )
            found += (layout.project_folder(self._snapshot, path) for path in marks)
        return [folder for folder in dict.fromkeys(found) if folder]

    def _matching(self, folders: Iterable[str], pattern: list[str]) -> Iterable[str]:
        for part in pattern:
            folders = [
                posixpath.join(folder, name)
                for folder in folders
                for name in sorted(fnmatch.filter(self._snapshot.entries(folder), part))
            ]
        return (each for each in folders if self._snapshot.exists(f"{each}/pyproject.toml"))

    @cached_property
    def _environment(self) -> list[str]:
        return [self._location(path) for path in self._interpreter.package_paths]

    @cached_property
    def _editable(self) -> list[str]:
        return [each for each in self._environment if not Path(each).is_absolute()]

    @cached_property
    def _mapped_by_installs(self) -> dict[str, str]:
        return {name: self._location(path) for name, path in self._interpreter.mapped_packages}

    def _location(self, path: Path) -> str:
        if path.is_relative_to(self._snapshot.root) and not path.name.endswith("-packages"):
            return "/".join(path.relative_to(self._snapshot.root).parts)
        return path.as_posix()
