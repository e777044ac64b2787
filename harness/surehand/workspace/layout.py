"""How a project's files map to module names, and which of them are tests."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator
from weakref import WeakKeyDictionary

from surehand.workspace.manifest import FILES, Manifest, parse_manifest
from surehand.workspace.snapshot import Snapshot, Unreadable, load

_MANIFESTS: WeakKeyDictionary[Snapshot, dict[str, Manifest]] = WeakKeyDictionary()

# How Django's routes name a module of further routes.
INCLUDE = re.compile(r"""\binclude\(\s*\(?\s*['"]([\w.]+)['"]""")


def is_test_file(path: str) -> bool:
    """A test module, or a helper that lives among them."""
    *folders, name = path.split("/")
    return (
        name.startswith("test_")
        or name.endswith("_test.py")
        or name in ("conftest.py", "tests.py")
        or not {"tests", "test"}.isdisjoint(folders)
    )


def is_package(snapshot: Snapshot, folder: str) -> bool:
    return any(snapshot.exists(f"{folder}/__init__{suffix}") for suffix in (".py", ".pyi"))


def folders_above(path: str) -> list[str]:
    """Return the folders that hold a file, innermost first. The last is the root, `""`."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in reversed(range(len(parts)))]


def manifest(snapshot: Snapshot, folder: str) -> Manifest:
    known = _MANIFESTS.setdefault(snapshot, {})
    if folder not in known:
        paths = (posixpath.join(folder, name) for name in FILES)
        known[folder] = parse_manifest(tuple(_settings_text(snapshot, path) for path in paths))
    return known[folder]


def _settings_text(snapshot: Snapshot, path: str) -> str | None:
    """Settings hold in every scope, so they are read past its fence."""
    if not snapshot.exists(path):
        return None
    try:
        if snapshot.in_scope(path):
            return snapshot.read(path).text
        return (snapshot.buffers.get(path) or load(f"{snapshot.root}/{path}", path)).text
    except Unreadable:
        return ""


def project_folder(snapshot: Snapshot, path: str) -> str:
    """Return the folder of the workspace member that a file belongs to, or else the root."""
    return next((each for each in folders_above(path) if _is_project(snapshot, each)), "")


def _is_project(snapshot: Snapshot, folder: str) -> bool:
    """A package may have a module that is called `setup.py`."""
    is_module = is_package(snapshot, folder) and not snapshot.exists(f"{folder}/pyproject.toml")
    return not is_module and manifest(snapshot, folder).is_project


def inside_root(folder: str, paths: Iterable[str]) -> list[str]:
    """Return these paths, which start at `folder`, as paths from the root. Others are dropped."""
    joined = (posixpath.normpath(posixpath.join(folder, path)) for path in paths)
    inside = (each for each in joined if each.split("/")[0] not in ("", "..") and ":" not in each)
    return ["" if each == "." else each for each in inside]


def source_roots(snapshot: Snapshot, folder: str) -> list[str]:
    """Return the folders that a project installs its packages from, as it declares them."""
    usual = [] if is_package(snapshot, posixpath.join(folder, "src")) else ["src"]
    return inside_root(folder, [*manifest(snapshot, folder).roots, *usual])


def mapped_packages(snapshot: Snapshot, folder: str) -> Iterator[tuple[str, str]]:
    """Yield each package that `package-dir` gives a folder of its own, with that folder."""
    for name, path in manifest(snapshot, folder).packages:
        yield from ((name, each) for each in inside_root(folder, [path]))


def import_root(snapshot: Snapshot, path: str) -> str:
    """Return the folder that must be on `sys.path` to import this file. The root is `""`."""
    project = project_folder(snapshot, path)
    folders = [each for each in folders_above(path) if len(each) > len(project)]
    roots = source_roots(snapshot, project)
    declared = next((each for each in folders if each in roots), None)
    if declared is not None and not is_package(snapshot, declared):
        return declared
    outermost = next((each for each in reversed(folders) if is_package(snapshot, each)), None)
    if project and is_package(snapshot, project):
        outermost = project
    elif outermost and _is_in_namespace(snapshot, outermost, [project, *roots]):
        outermost = None
    return project if outermost is None else posixpath.dirname(outermost)


def _is_in_namespace(snapshot: Snapshot, package: str, roots: Iterable[str]) -> bool:
    """`testing/shop` must not hide the project's `shop`, unless a script beside it starts it."""
    folder, name = posixpath.split(package)
    twins = (posixpath.join(root, name) for root in roots if root != folder)
    if not any(is_package(snapshot, twin) for twin in twins):
        return False
    return all(is_test_file(each) for each in snapshot.entries(folder) if each.endswith(".py"))


def module_name(snapshot: Snapshot, path: str) -> str:
    """`src/shop/cart.py` is `shop.cart`, unless `src` is a package itself."""
    mapped = mapped_packages(snapshot, project_folder(snapshot, path))
    holders = [each for each in mapped if each[1] in folders_above(path)]
    name, root = max(holders, key=lambda e: len(e[1]), default=("", import_root(snapshot, path)))
    stem = posixpath.splitext(posixpath.join(name, path[len(root) :].lstrip("/")))[0]
    return stem.removesuffix("/__init__").replace("/", ".")


def configures_app(text: str) -> bool:
    """Return whether a module has a Django app's settings. It runs before any model may exist."""
    return re.search(r"(?m)^class \w+\([^)]*AppConfig\b", text) is not None
