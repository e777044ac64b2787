"""Parsing, with every way in which it can fail turned into one."""

from __future__ import annotations

import ast
import warnings

from surehand.workspace.document import Document
from surehand.workspace.outcome import Refusal

TOO_DEEP = "this code is nested too deeply to analyse"


def parse_text(text: str) -> ast.Module:
    """Raises SyntaxError and nothing else."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (RecursionError, MemoryError) as error:
        raise SyntaxError(TOO_DEEP) from error
    except ValueError as error:
        raise SyntaxError(str(error)) from error


def parse(document: Document) -> ast.Module:
    """A fresh tree, or a refusal that gives the place of the syntax error."""
    try:
        return parse_text(document.text)
    except SyntaxError as error:
        place = f"{document.path}:{error.lineno or 1}"
        raise Refusal(f"{place} does not parse: {error.msg}.") from error


def compile_error(code: ast.Module | str) -> SyntaxError | None:
    """What only the compiler sees, such as a `return` outside a function. Nothing is run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(code, "", "exec", dont_inherit=True)
    except SyntaxError as error:
        return error
    except (RecursionError, MemoryError):
        pass  # how deep the compiler goes depends on the stack, so this is no fault of the code
    return None


def expression(text: str) -> ast.expr | None:
    """The one expression that `text` is, if it is one."""
    try:
        body = parse_text(text).body
    except SyntaxError:
        return None
    return body[0].value if len(body) == 1 and isinstance(body[0], ast.Expr) else None
