"""How a project's files map to module names, and which of them are tests."""

from __future__ import annotations

import posixpath

from surehand.workspace.snapshot import Snapshot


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


def import_root(snapshot: Snapshot, path: str) -> str:
    """The folder that must be on `sys.path` to import this file. The root is `""`."""
    folders = path.split("/")[:-1]
    for depth in range(len(folders)):
        if is_package(snapshot, "/".join(folders[: depth + 1])):
            return "/".join(folders[:depth])
    return "src" if folders[:1] == ["src"] else ""


def module_name(snapshot: Snapshot, path: str) -> str:
    """`src/shop/cart.py` is `shop.cart`, unless `src` is a package itself."""
    root = import_root(snapshot, path)
    stem = posixpath.splitext(path[len(root) :].lstrip("/"))[0]
    return stem.removesuffix("/__init__").replace("/", ".")
