"""From an import to a parsed module, by reading files. No interpreter is started."""

from __future__ import annotations

import importlib.util
import os
import posixpath
import re
import sys
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from weakref import proxy

from surehand.semantic.module import Module
from surehand.semantic.module_cache import ModuleCache
from surehand.semantic.search_path import SearchPath
from surehand.syntax.words import WORD
from surehand.workspace.document import Document, is_importable
from surehand.workspace.interpreter import Interpreter, Version
from surehand.workspace.layout import folders_above, manifest, module_name
from surehand.workspace.manifest import script_version
from surehand.workspace.snapshot import FileVersion, Snapshot, Unreadable

_FORMS = ("/__init__.py", "/__init__.pyi", ".py", ".pyi")
_COMPILED = (".so", ".pyd", ".pyx", ".pyc")


@cache
def typeshed() -> str:
    """The standard library's stubs, as jedi ships them. Importing jedi would be slow."""
    spec = importlib.util.find_spec("jedi")
    assert spec and spec.origin
    return (Path(spec.origin).parent / "third_party/typeshed/stdlib").as_posix()


@cache
def standard_words(name: str) -> frozenset[str]:
    """Every word in the stubs of a standard module. Far quicker than parsing them."""
    stem = Path(typeshed(), *name.split("."))
    files = [*stem.parent.glob(f"{stem.name}.pyi"), *stem.glob("*.pyi")]
    return frozenset(word for file in files for word in WORD.findall(file.read_text("utf-8")))


class ModuleResolver:
    """A location is a path from the project's root, or the full path of a library's file.

    A `thorough` resolver, which refactorings use, lists the whole project. It then finds modules
    in projects that no workspace declares, and those that only code elsewhere makes importable.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        interpreter: Interpreter,
        store: ModuleCache,
        *,
        thorough: bool = False,
    ) -> None:
        self.snapshot = snapshot
        self.interpreter = interpreter
        self.stamps: dict[str, FileVersion] = {}  # of every project path that was looked at
        self.store = store
        self._modules: dict[str, Module] = {}
        self._found: dict[tuple[str, str], Module | None] = {}
        self._located: dict[str, Module | None] = {}
        self._portions: dict[Module, list[str]] = {}  # the folders of each namespace package
        self._versions: dict[str, Version | None] = {}
        self._twins: dict[Module, str] = {}
        self._thorough = thorough
        # Weakly, or each keystroke's texts would wait in a cycle for a full collection.
        me: ModuleResolver = proxy(self)
        self._paths = SearchPath(
            snapshot, interpreter, lambda p: me._file(p), lambda p: me._stamp(p), thorough=thorough
        )

    def module(self, path: str) -> Module:
        """Raises Unreadable."""
        if path not in self._modules:
            is_library = os.path.isabs(path)
            key = path if is_library else f"{self.snapshot.root}/{path}"
            stamp = None if is_library else self._stamp(path)
            if is_library:
                self.snapshot.asked.add(("library", "file", path))
            elif path not in self.snapshot.buffers and not self.snapshot.in_scope(path):
                raise Unreadable(f"{path} is outside {self.snapshot.scope}.")
            module = self.store.get(key, stamp)
            if module is None:
                document = self.store.load(path) if is_library else self.snapshot.read(path)
                module = self.store.add(key, stamp, document, is_library=is_library)
            self._modules[path] = module
        return self._modules[path]

    def find(self, name: str, importer: Module) -> Module | None:
        """The module that `importer` means by a dotted name, which may be relative."""
        is_apart = self._paths.added_by(importer)
        key = name, importer.path if is_apart else posixpath.dirname(importer.path)
        if key not in self._found:
            self._found[key] = self._find(name, importer)
        return self._found[key]

    def python_version(self, module: Module) -> Version | None:
        """Return the newest Python that the interpreter, the project or the script itself names."""
        if module.path not in self._versions:
            folders = [] if module.is_library else folders_above(module.path)
            declared = (manifest(self.snapshot, folder).version for folder in folders)
            named = (self.interpreter.version, *declared, script_version(module.document.text))
            self._versions[module.path] = max(filter(None, named), default=None)
        return self._versions[module.path]

    def standard(self, name: str) -> Module | None:
        return self._at(f"{typeshed()}/{name.replace('.', '/')}")

    def submodule(self, package: Module, name: str) -> Module | None:
        if not package.is_package:
            return None
        locations = [posixpath.join(folder, name) for folder in self._folders_of(package)]
        found = self._first(locations)
        if not found and self._is_file(f"{locations[0]}.ipynb"):  # an import hook may serve it
            return _opaque(f"{locations[0]}.py")
        return found

    def submodule_names(self, package: Module) -> set[str]:
        folders = self._folders_of(package) if package.is_package else []
        return {name for folder in folders for name in self._names_in(folder)}

    def top_level_names(self, importer: Module) -> set[str]:
        names = (self._names_in(folder) for folder in self._search_path(importer))
        return set(sys.stdlib_module_names).union(*names, self._paths.mapped(importer))

    def library_files(self, name: str) -> list[str]:
        """Return the file of a top-level module outside the project, without parsing it."""
        stems = (posixpath.join(folder, name) for folder in (typeshed(), *self._paths.installed))
        forms = ("/__init__.pyi", "/__init__.py", ".pyi", ".py")
        return [*islice(filter(self._is_file, (s + form for s in stems for form in forms)), 1)]

    @property
    def installed_folders(self) -> list[str]:
        return self._paths.installed

    def is_standard(self, module: Module) -> bool:
        return module.path.startswith(typeshed())

    def name_of(self, module: Module) -> str:
        """Its dotted name, as far as the search path tells."""
        if not module.is_library:
            return module_name(self.snapshot, module.path)
        folders = [folder for folder in self._search_path(module) if module.path.startswith(folder)]
        stem = posixpath.splitext(module.path[len(max(folders, key=len, default="")) :])[0]
        return stem.strip("/").removesuffix("/__init__").replace("/", ".")

    def twin_text(self, module: Module) -> str:
        """The source behind a stub, or the stub beside a source: a second opinion."""
        if module not in self._twins:
            self._twins[module] = self._read_twin(module)
        return self._twins[module]

    def _read_twin(self, module: Module) -> str:
        stem, library = posixpath.splitext(module.path)[0], self.interpreter.standard_library
        twins = [stem + (".py" if module.is_stub else ".pyi")]
        if self.is_standard(module) and library:
            stem = library.as_posix() + stem.removeprefix(typeshed()).removesuffix("/__init__")
            twins = [f"{stem}.py", f"{stem}/__init__.py"]
        try:
            for twin in filter(self._is_file, twins):
                if not module.is_library:
                    return self.snapshot.read(twin).text
                self.snapshot.asked.add(("library", "file", twin))
                return self.store.text(twin)
        except Unreadable:
            pass
        return ""

    def _find(self, name: str, importer: Module) -> Module | None:
        parent, dot, last = name.rpartition(".")
        if not last:  # only dots
            folder = posixpath.normpath(posixpath.join(importer.path, *[".."] * len(name)))
            if folder.startswith(".."):
                return None
            return self._at(folder) if self._is_package(folder) else self._namespace(folder)
        mapped = self._paths.mapped(importer).get(name)
        if mapped is not None and (found := self._first([mapped or "."])):
            return found
        if dot:
            package = self.find(parent if parent.strip(".") else f"{parent}.", importer)
            return self.submodule(package, last) if package else None
        locations = [posixpath.join(each, name) for each in self._search_path(importer)]
        found = self._first(locations)
        if found and not found.is_library:
            # `plugins/random.py` hides the standard module only if `plugins` is on `sys.path`.
            first = next((each for each in locations if self._at(each)), "")
            others = [each for each in locations if each != first]
            hidden = next(filter(None, map(self._at, others)), None) if "/" in first else None
            if hidden and self._is_namespace_package(posixpath.dirname(first)):
                return hidden
        if found is None and self._thorough and not importer.is_library:
            return self._nearest(name, importer)
        return found

    def _is_namespace_package(self, folder: str) -> bool:
        """Return whether a plain folder's files import each other through it, as no scripts do."""
        name = posixpath.basename(folder)
        if self._is_package(folder) or self._at(f"{folder}/{name}"):
            return False
        inner = re.compile(rf"^(?:from \.|(?:from|import) {re.escape(name)}\.)", re.MULTILINE)
        files = sorted(each for each in self._entries(folder) if each.endswith(".py"))
        modules = (self._file(f"{folder}/{each}") for each in files)
        return any(each and inner.search(each.document.text) for each in modules)

    def _nearest(self, name: str, importer: Module) -> Module | None:
        """Guess at a module that is importable only through a change to `sys.path` elsewhere."""

        def nearness(location: str) -> tuple[bool, int]:
            is_loose = not self._is_package(posixpath.dirname(location) or ".")
            return is_loose, len(posixpath.commonprefix([location, importer.path]))

        locations = [each for each in self._locations.get(name, ()) if self._may_be_top(each)]
        return self._at(max(locations, key=nearness)) if locations else None

    def _may_be_top(self, location: str) -> bool:
        folder = posixpath.dirname(location)
        return not self._is_package(folder or ".") or folder in self._added_anywhere

    @cached_property
    def _locations(self) -> dict[str, list[str]]:
        """The project's modules, by their last name."""
        found: dict[str, list[str]] = {}
        for path in self.snapshot.files():
            if is_importable(path):
                location = path.rpartition(".")[0].removesuffix("/__init__")
                found.setdefault(location.rpartition("/")[2], []).append(location)
        return found

    @cached_property
    def _added_anywhere(self) -> set[str]:
        documents = self.snapshot.readable(self.snapshot.python_files())
        modules = (self.module(each.path) for each in documents if "sys.path" in each.text)
        return {folder for module in modules for folder in self._paths.added_by(module)}

    def _search_path(self, importer: Module) -> list[str]:
        paths = self._paths
        if importer.is_library:
            return [typeshed(), *paths.installed]
        return [*paths.own(importer), typeshed(), *paths.members, *paths.installed]

    def _folders_of(self, package: Module) -> list[str]:
        return self._portions.get(package) or [posixpath.dirname(package.path)]

    def _first(self, locations: list[str]) -> Module | None:
        """Return the first module at these locations, or else the namespace package they form."""
        if found := next(filter(None, map(self._at, locations)), None):
            return found
        portions = [each for each in locations if self._namespace(each)]
        if package := self._namespace(portions[0]) if portions else None:
            self._portions[package] = [*dict.fromkeys(self._portions.get(package, []) + portions)]
        return package

    def _file(self, path: str) -> Module | None:
        try:
            return self.module(path) if self._is_file(path) else None
        except Unreadable:
            return _opaque(path)

    def _at(self, location: str) -> Module | None:
        if location not in self._located:
            self._located[location] = self._locate(location)
        return self._located[location]

    def _locate(self, location: str) -> Module | None:
        for form in _FORMS:
            if found := self._file((location + form).removeprefix("./")):
                return found
        folder, name = posixpath.split(location)
        entries = self._named(folder, name)
        if any(each.startswith(f"{name}.") and each.endswith(_COMPILED) for each in entries):
            return _opaque(f"{location}.py")
        return None

    def _namespace(self, location: str) -> Module | None:
        """A folder with no `__init__.py`. Other folders may add to it, so it is never complete."""
        folder, name = posixpath.split(location)
        if location == "." or (name in self._named(folder, name) and self._entries(location)):
            return _opaque(f"{location}/__init__.py".removeprefix("./"))
        return None

    def _is_package(self, folder: str) -> bool:
        return any(self._is_file((folder + form).removeprefix("./")) for form in _FORMS[:2])

    def _is_file(self, path: str) -> bool:
        """Names are compared with the folder's entries, since Python minds case on every disk."""
        if not os.path.isabs(path) and self._stamp(path) is None:
            return False
        folder, name = posixpath.split(path)
        above, last = posixpath.split(folder)
        is_near = not (last and name.startswith("__init__.")) or last in self._named(above, last)
        return is_near and name in self._named(folder, name)

    def _stamp(self, path: str) -> FileVersion:
        self.stamps[path] = stamp = self.snapshot.stamp(path)
        return stamp

    def _entries(self, folder: str) -> frozenset[str]:
        if not os.path.isabs(folder):
            return self.snapshot.entries(folder)
        self.snapshot.asked.add(("library", "entries", folder))
        return self.store.entries(folder)

    def _named(self, folder: str, name: str) -> tuple[str, ...]:
        """Only the entries like this name, so that no other new file makes an answer stale."""
        stem = name.partition(".")[0]
        if not os.path.isabs(folder):
            return self.snapshot.named(folder, stem)
        self.snapshot.asked.add(("library", "named", folder, stem))
        return self.store.named(folder, stem)

    def _names_in(self, folder: str) -> set[str]:
        entries = self._entries(folder)
        stems = (each for each in entries if "." not in each or each.endswith((".py", ".pyi")))
        names = (stem.partition(".")[0] for stem in stems)
        return {name for name in names if name.isidentifier() and not name.startswith("__")}


@cache
def _opaque(path: str) -> Module:
    """A module that is there but cannot be read. It may hold any name."""
    module = Module(Document(path, ""), is_library=os.path.isabs(path))
    module.writes_globals = True
    return module
