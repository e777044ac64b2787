"""The folders that a module adds to `sys.path`, as far as its source spells them out."""

from __future__ import annotations

import ast
import posixpath
from collections.abc import Iterator

from surehand.semantic.module import Module
from surehand.syntax.nodes import dotted, last_name
from surehand.workspace.layout import inside_root

_ROOT = "/<root>"  # stands for the project's root, so that `..` can be seen to leave it
_ADDERS = ("sys.path.insert", "sys.path.append", "sys.path.extend", "site.addsitedir")
_JOINERS = (
    "join", "joinpath", "Path", "PurePath", "str", "fspath", "abspath", "realpath", "normpath",
    "resolve", "absolute", "as_posix", "getcwd", "cwd",
)  # fmt: skip
_MODULES = ("os", "path", "osp", "op", "pathlib", "Path")
_DEEPEST = 20


def added_folders(module: Module) -> list[str]:
    """Return them as paths from the root. A relative one may start there or beside the module."""
    here, found = posixpath.dirname(module.path), []
    for block in module.blocks:
        if "sys.path" in block.text or "addsitedir" in block.text:
            for node in (each for statement in block.nodes for each in _additions(statement)):
                path = _evaluate(module, node, _DEEPEST)
                if path is not None and path.startswith(_ROOT):
                    found += inside_root("", [f".{path.removeprefix(_ROOT)}"])
                elif path is not None:
                    found += inside_root(here, [path]) + inside_root("", [path])
    return found


def _additions(statement: ast.stmt) -> Iterator[ast.expr]:
    for node in ast.walk(statement):
        match node:
            case ast.Call(function, [*_, added]) if dotted(function) in _ADDERS:
                yield from _items(added)
            case ast.Assign([target], added) | ast.AugAssign(target, _, added):
                whole = target.value if isinstance(target, ast.Subscript) else target
                yield from _items(added) if dotted(whole) == "sys.path" else ()


def _items(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and "sys.path" in (dotted(node.left), dotted(node.right)):
        return _items(node.left) + _items(node.right)
    return node.elts if isinstance(node, ast.List | ast.Tuple) else [node]


def _evaluate(module: Module, node: ast.expr, depth: int) -> str | None:
    def joined(*parts: ast.expr | str, separator: str | None = None) -> str | None:
        values = [p if isinstance(p, str) else _evaluate(module, p, depth - 1) for p in parts]
        known = [value for value in values if value is not None]
        if len(known) < len(values):
            return None
        return posixpath.join(".", *known) if separator is None else separator.join(known)

    if not depth:
        return None
    match node:
        case ast.Constant(str() as text):
            return text.replace("\\", "/")
        case ast.Name("__file__"):
            return f"{_ROOT}/{module.path}"
        case ast.Name(name) if len(bindings := module.globals.get(name, [])) == 1:
            (only,) = bindings
            return joined(only.value) if only.value and not only.steps else None
        case ast.Attribute(_, "pardir"):
            return ".."
        case ast.Attribute(path, "parent"):
            return joined(path, "..")
        case ast.Subscript(ast.Attribute(path, "parents"), ast.Constant(int() as up)) if up < 99:
            return joined(path, "../" * (up + 1))
        case ast.BinOp(left, ast.Div(), right):
            return joined(left, right)
        case ast.BinOp(left, ast.Add(), right):
            return joined(left, right, separator="")
        case ast.JoinedStr(parts):
            return joined(*(vars(part)["value"] for part in parts), separator="")
        case ast.Call(function, [path]) if last_name(function) == "dirname":
            return joined(path, "..")
        case ast.Call(function, arguments) if last_name(function) in _JOINERS:
            owner = function.value if isinstance(function, ast.Attribute) else None
            if owner is None or dotted(owner).rpartition(".")[2] in _MODULES:
                return joined(*arguments)
            return joined(owner, *arguments)
    return None
