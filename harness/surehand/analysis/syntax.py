"""Parsing, with every way in which it can fail turned into one."""

from __future__ import annotations

import ast
import warnings

from surehand.workspace.document import Document
from surehand.workspace.outcome import Refusal

Function = ast.FunctionDef | ast.AsyncFunctionDef


def parse_text(text: str) -> ast.Module:
    """Raises SyntaxError and nothing else."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (RecursionError, MemoryError) as error:
        raise SyntaxError("this code is nested too deeply to analyse") from error
    except ValueError as error:
        raise SyntaxError(str(error)) from error


def parse(document: Document) -> ast.Module:
    """A fresh tree, or a refusal that gives the place of the syntax error."""
    try:
        return parse_text(document.text)
    except SyntaxError as error:
        place = f"{document.path}:{error.lineno or 1}"
        raise Refusal(f"{place} does not parse: {error.msg}.") from error
