"""From an import to a parsed module, by reading files. No interpreter is started."""

from __future__ import annotations

import importlib.util
import os
import posixpath
import sys
from collections import OrderedDict
from functools import cache, cached_property
from pathlib import Path
from weakref import WeakValueDictionary

from surehand.semantic.module import Module
from surehand.syntax.words import WORD
from surehand.workspace.document import Document
from surehand.workspace.interpreter import Interpreter
from surehand.workspace.layout import import_root, is_package
from surehand.workspace.settings import table
from surehand.workspace.snapshot import FileVersion, Snapshot, Unreadable, load

_KEPT_CHARACTERS = 3_000_000  # of source, beyond which the least recently used is dropped
_KEPT_VERSIONS = 3  # of one file: the gate goes back and forth between before and after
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


class ModuleCache:
    """Parsed modules, kept from one snapshot to the next."""

    def __init__(self) -> None:
        self._versions: OrderedDict[str, list[tuple[FileVersion, Module]]] = OrderedDict()
        self._size = 0
        # A job that spans more than is kept still holds its modules, and need not parse them again.
        self._alive: WeakValueDictionary[tuple[str, FileVersion], Module] = WeakValueDictionary()
        self.listings: dict[str, frozenset[str]] = {}  # of library folders
        self.twins: dict[str, str] = {}  # of library files

    def get(self, key: str, stamp: FileVersion) -> Module | None:
        for known, module in self._versions.get(key, ()):
            if known == stamp:
                self._versions.move_to_end(key)
                return module
        return self._alive.get((key, stamp))

    def add(self, key: str, stamp: FileVersion, document: Document, *, is_library: bool) -> Module:
        versions = self._versions.pop(key, [])
        same = (module for _, module in versions if module.document == document)
        previous = versions[0][1].blocks if versions else ()
        module = next(same, None) or Module(document, previous, is_library=is_library)
        self._size += len(document.text) - (len(versions[0][1].document.text) if versions else 0)
        self._versions[key] = [(stamp, module), *versions[: _KEPT_VERSIONS - 1]]
        self._alive[key, stamp] = module
        while self._size > _KEPT_CHARACTERS and len(self._versions) > 1:
            self._size -= len(self._versions.popitem(last=False)[1][0][1].document.text)
        return module


class ModuleResolver:
    """A location is a path from the project's root, or the full path of a library's file."""

    def __init__(self, snapshot: Snapshot, interpreter: Interpreter, store: ModuleCache) -> None:
        self.snapshot = snapshot
        self.interpreter = interpreter
        self.stamps: dict[str, FileVersion] = {}  # of every project path that was looked at
        self.store = store
        self._modules: dict[str, Module] = {}
        self._found: dict[tuple[str, str], Module | None] = {}
        self._own_listings: dict[str, frozenset[str]] = {}

    def module(self, path: str) -> Module:
        """Raises Unreadable."""
        if path not in self._modules:
            is_library = os.path.isabs(path)
            key = path if is_library else f"{self.snapshot.root}/{path}"
            stamp = None if is_library else self._stamp(path)
            if not is_library and path not in self.snapshot.buffers:
                if not self.snapshot.in_scope(path):
                    raise Unreadable(f"{path} is outside {self.snapshot.scope}.")
            module = self.store.get(key, stamp)
            if module is None:
                document = load(path, path) if is_library else self.snapshot.read(path)
                module = self.store.add(key, stamp, document, is_library=is_library)
            self._modules[path] = module
        return self._modules[path]

    def find(self, name: str, importer: Module) -> Module | None:
        """The module that `importer` means by a dotted name, which may be relative."""
        key = name, posixpath.dirname(importer.path)
        if key not in self._found:
            self._found[key] = self._find(name, importer)
        return self._found[key]

    def standard(self, name: str) -> Module | None:
        return self._at(f"{typeshed()}/{name.replace('.', '/')}")

    def submodule(self, package: Module, name: str) -> Module | None:
        if not package.is_package:
            return None
        location = posixpath.join(posixpath.dirname(package.path), name)
        return self._at(location) or self._namespace(location)

    def submodule_names(self, package: Module) -> set[str]:
        return self._names_in(posixpath.dirname(package.path)) if package.is_package else set()

    def top_level_names(self, importer: Module) -> set[str]:
        names = (self._names_in(folder) for folder in self._search_path(importer))
        return set(sys.stdlib_module_names).union(*names)

    def is_standard(self, module: Module) -> bool:
        return module.path.startswith(typeshed())

    def name_of(self, module: Module) -> str:
        """Its dotted name, as far as the search path tells."""
        folders = [folder for folder in self._search_path(module) if module.path.startswith(folder)]
        stem = posixpath.splitext(module.path[len(max(folders, key=len, default="")) :])[0]
        return stem.strip("/").removesuffix("/__init__").replace("/", ".")

    def twin_text(self, module: Module) -> str:
        """The source behind a stub, or the stub beside a source: a second opinion."""
        if not module.is_library:
            return self._read_twin(module)
        if module.path not in self.store.twins:
            self.store.twins[module.path] = self._read_twin(module)
        return self.store.twins[module.path]

    def _read_twin(self, module: Module) -> str:
        stem, library = posixpath.splitext(module.path)[0], self.interpreter.standard_library
        twins = [stem + (".py" if module.is_stub else ".pyi")]
        if self.is_standard(module) and library:
            stem = library.as_posix() + stem.removeprefix(typeshed()).removesuffix("/__init__")
            twins = [f"{stem}.py", f"{stem}/__init__.py"]
        try:
            for twin in filter(self._is_file, twins):
                return (load(twin, twin) if module.is_library else self.snapshot.read(twin)).text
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
        if dot:
            package = self.find(parent if parent.strip(".") else f"{parent}.", importer)
            return self.submodule(package, last) if package else None
        locations = [posixpath.join(folder, name) for folder in self._search_path(importer)]
        found = next(filter(None, map(self._at, locations)), None)
        return found or next(filter(None, map(self._namespace, locations)), None)

    def _search_path(self, importer: Module) -> list[str]:
        own, installed = self._roots
        if importer.is_library:
            return [typeshed(), *installed]
        folder = posixpath.dirname(importer.path)
        beside = [] if is_package(self.snapshot, folder) else [folder]
        near = [import_root(self.snapshot, importer.path), *beside, *own]
        return [*dict.fromkeys(near), typeshed(), *installed]

    @cached_property
    def _roots(self) -> tuple[list[str], list[str]]:
        """The project's own import roots, and those of installed packages."""
        self._stamp("pyproject.toml")
        options = table(self.snapshot.settings.pyproject, "tool", "pytest", "ini_options")
        extra = options.get("pythonpath")
        listed = (
            [posixpath.normpath(str(each)) for each in extra] if isinstance(extra, list) else []
        )
        own, installed = ["", "src", *(each for each in listed if each[0] not in "./")], []
        for path in self.interpreter.package_paths:
            if path.is_relative_to(self.snapshot.root) and not path.name.endswith("-packages"):
                own.append(path.relative_to(self.snapshot.root).as_posix().removeprefix("."))
            else:
                installed.append(path.as_posix())
        return own, installed

    def _at(self, location: str) -> Module | None:
        for form in _FORMS:
            path = (location + form).removeprefix("./")
            if self._is_file(path):
                try:
                    return self.module(path)
                except Unreadable:
                    return _opaque(path)
        folder, name = posixpath.split(location)
        entries = self._entries(folder)
        if any(each.startswith(f"{name}.") and each.endswith(_COMPILED) for each in entries):
            return _opaque(f"{location}.py")
        return None

    def _namespace(self, location: str) -> Module | None:
        """A folder with no `__init__.py`. Other folders may add to it, so it is never complete."""
        folder, name = posixpath.split(location)
        if location == "." or (name in self._entries(folder) and self._entries(location)):
            return _opaque(f"{location}/__init__.py".removeprefix("./"))
        return None

    def _is_package(self, folder: str) -> bool:
        return any(self._is_file((folder + form).removeprefix("./")) for form in _FORMS[:2])

    def _is_file(self, path: str) -> bool:
        if os.path.isabs(path):
            folder, name = posixpath.split(path)
            above, last = posixpath.split(folder)
            is_near = not name.startswith("__init__.") or last in self._entries(above)
            return is_near and name in self._entries(folder)
        return self._stamp(path) is not None

    def _stamp(self, path: str) -> FileVersion:
        self.stamps[path] = stamp = self.snapshot.stamp(path)
        return stamp

    def _entries(self, folder: str) -> frozenset[str]:
        is_library = os.path.isabs(folder)
        listings = self.store.listings if is_library else self._own_listings
        if folder not in listings:
            try:
                listings[folder] = frozenset(os.listdir(os.path.join(self.snapshot.root, folder)))
            except OSError:
                listings[folder] = frozenset()
        return listings[folder]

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
