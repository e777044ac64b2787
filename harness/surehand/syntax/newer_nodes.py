"""The nodes that Python 3.12 to 3.14 added to `ast`, for a Python that lacks them.

Code that meets them goes by the name of their class. Importing this module also teaches
`unparse` to write them. That reaches into a private class, but only of releases before 3.14,
which no longer change.
"""

from __future__ import annotations

import ast
import sys
from typing import Any

from surehand.syntax.unparsing import unparse


def _node(name: str, base: type[ast.AST], *fields: str) -> Any:
    own = {"_fields": fields, "_attributes": ast.expr._attributes, "__module__": __name__}
    return getattr(ast, name, None) or type(name, (base,), own)


TypeAlias = _node("TypeAlias", ast.stmt, "name", "type_params", "value")
TypeVar = _node("TypeVar", ast.AST, "name", "bound")
ParamSpec = _node("ParamSpec", ast.AST, "name")
TypeVarTuple = _node("TypeVarTuple", ast.AST, "name")
TemplateStr = _node("TemplateStr", ast.expr, "values")
Interpolation = _node("Interpolation", ast.expr, "value", "str", "conversion", "format_spec")


def set_field(node: ast.AST, name: str, value: object) -> None:
    """Set a field that the node's class may not have, so that walks over the tree see it."""
    vars(node)[name] = value
    if name not in node._fields:
        vars(node)["_fields"] = (*node._fields, name)


def _unparser(base: Any) -> type:
    class Unparser(base):  # type: ignore[misc]
        _waiting: tuple[str, str] | None = None  # a definition's start, and its type parameters

        def fill(self, text: str = "") -> None:
            if self._waiting and text.endswith(self._waiting[0]):
                text, self._waiting = text + self._waiting[1], None
            super().fill(text)

        def visit_FunctionDef(self, node: Any) -> None:
            if sys.version_info < (3, 12):
                keyword = "class" if isinstance(node, ast.ClassDef) else "def"
                self._waiting = f"{keyword} {node.name}", _parameters(node)
            getattr(super(), f"visit_{type(node).__name__}")(node)

        visit_AsyncFunctionDef = visit_ClassDef = visit_FunctionDef

        def visit_TypeAlias(self, node: Any) -> None:
            self.fill(f"type {node.name.id}{_parameters(node)} = ")
            self.traverse(node.value)

        def visit_TypeVar(self, node: Any) -> None:
            stars = {"TypeVarTuple": "*", "ParamSpec": "**"}.get(type(node).__name__, "")
            self.write(stars + node.name)
            for lead, field in ((": ", "bound"), (" = ", "default_value")):
                if part := getattr(node, field, None):
                    self.write(lead)
                    self.traverse(part)

        visit_TypeVarTuple = visit_ParamSpec = visit_TypeVar

        def visit_JoinedStr(self, node: ast.JoinedStr) -> None:
            try:
                self.write(base().visit(node) if _is_old(node) else f'f"{_parts(node)}"')
            except ValueError:  # it needs a backslash inside a field
                self.write(f'f"{_parts(node)}"')

        def visit_TemplateStr(self, node: Any) -> None:
            self.write(f't"{_parts(node)}"')

    return Unparser


def _parameters(node: ast.AST) -> str:
    written = ", ".join(map(unparse, getattr(node, "type_params", ())))
    return f"[{written}]" if written else ""


def _is_old(string: ast.JoinedStr) -> bool:
    """Return whether the standard unparser can be trusted with an f-string."""
    inner = [node for part in string.values for node in ast.walk(part)]
    nested = sum(isinstance(node, ast.JoinedStr) for node in inner)
    specs = sum(getattr(node, "format_spec", None) is not None for node in inner)
    return nested - specs < 2 and not any(isinstance(node, TemplateStr) for node in inner)


def _parts(string: Any) -> str:
    written = ""
    for part in string.values:
        if isinstance(part, ast.Constant):
            text = repr(f"'\"{part.value!s}")[4:-1].replace("\\'", "'").replace('"', '\\"')
            written += text.replace("{", "{{").replace("}", "}}")
            continue
        value = unparse(part.value)
        value = f"({value})" if value.startswith(("{", "lambda")) else value
        conversion = f"!{chr(part.conversion)}" if part.conversion > 0 else ""
        spec = f":{_parts(part.format_spec)}" if part.format_spec else ""
        written += f"{{{value}{conversion}{spec}}}"
    return written


if sys.version_info < (3, 14):
    vars(ast)["_Unparser"] = _unparser(vars(ast)["_Unparser"])
