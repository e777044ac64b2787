"""Guess why a rename broke the tests, from where the old name is left."""

from __future__ import annotations

import ast
import collections
import re

from lspclient import read_text
from rename_sample import FUNCTIONS, parse, python_files


def leftovers(root, symbol) -> dict[str, int]:
    """Where the old name still stands. Some of these are other things of the same name."""
    name, counts = symbol.name, collections.Counter()
    for path in python_files(root):
        if name not in read_text(path):
            continue
        for parent in ast.walk(parse(path)):
            if isinstance(parent, (ast.Assign, ast.AugAssign, ast.AnnAssign)) and "__all__" in [
                getattr(t, "id", "") for t in getattr(parent, "targets", None) or [parent.target]
            ]:
                for node in ast.walk(parent):
                    if isinstance(node, ast.Constant):
                        node.exported = True
            for node in ast.iter_child_nodes(parent):
                if cause := leftover(node, parent, symbol):
                    counts[cause] += 1
    stub = (root / symbol.file).with_suffix(".pyi")
    if (
        stub.exists()
        and re.search(rf"\b{name}\b", read_text(stub))
        and symbol.new_name not in read_text(stub)
    ):
        counts["stub"] += 1
    return dict(counts)


def leftover(node, parent, symbol) -> str | None:
    name = symbol.name
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        callee = ast.unparse(parent.func) if isinstance(parent, ast.Call) else ""
        if not re.search(rf"\b{name}\b", node.value) or isinstance(parent, ast.Expr):
            return None
        if hasattr(node, "exported"):
            return "__all__"
        if "patch" in callee:
            return "patch string"
        if re.fullmatch("(get|set|has|del)attr", callee):
            return "getattr string"
        if node.value == name:
            return "kwargs key" if symbol.kind == "parameter" else "name in a string"
        return "text in a string"
    if symbol.kind == "parameter":
        return "keyword argument" if isinstance(node, ast.keyword) and node.arg == name else None
    if isinstance(node, FUNCTIONS) and node.name == name:
        return "override" if isinstance(parent, ast.ClassDef) else "other definition"
    if isinstance(node, ast.alias) and node.name == name:
        return "import"
    if isinstance(node, ast.Attribute) and node.attr == name:
        return "attribute use"
    if isinstance(node, ast.Name) and node.id == name and symbol.kind != "method":
        return "name use"
    return None


def cause_of(symbol, tests, left) -> str:
    error = " ".join(tests["errors"][:1])
    asserted = re.match(r"AssertionError|assert|Failed", error)
    if tests["doctest"]:
        return "doctest only"
    if asserted and "==" in error and symbol.name in error and "text in a string" in left:
        return "test expects the name in output"
    if "cannot import name" in error:
        order = ("import", "stub")
    elif "NameError" in error:
        order = ("name use", "__all__")
    elif not any("::" in test for test in tests["failed"]):  # it failed on import
        order = ("__all__",)
    else:
        order = ()
    order += ("stub", "patch string", "keyword argument", "kwargs key", "override")
    order += (
        ("getattr string", "attribute use") if asserted else ("attribute use", "getattr string")
    )
    return next((cause for cause in (*order, "__all__", *left) if cause in left), "unexplained")
