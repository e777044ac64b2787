"""Parsing, with every way in which it can fail turned into one."""

from __future__ import annotations

import ast
import sys
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from surehand.workspace.document import Document
from surehand.workspace.outcome import Refusal

if TYPE_CHECKING:
    from surehand.syntax.lowering import Lowering

TOO_DEEP = "this code is nested too deeply to analyse"
NEWEST = max((3, 14), sys.version_info[:2])  # the newest Python whose syntax is read

_Result = TypeVar("_Result")


def parse_text(text: str) -> ast.Module:
    """Parse the syntax of any Python up to NEWEST. Raises SyntaxError and nothing else."""
    try:
        with warnings.catch_warnings(action="ignore"):
            try:
                return ast.parse(text)
            except SyntaxError as error:
                return _lowered(text, error, lambda lowering: lowering.tree())
    except (RecursionError, MemoryError) as error:
        raise SyntaxError(TOO_DEEP) from error
    except ValueError as error:
        raise SyntaxError(str(error)) from error


def _lowered(text: str, fault: SyntaxError, use: Callable[[Lowering], _Result]) -> _Result:
    """Try again with newer syntax in mind, unless that cannot be what Python's `fault` is about."""
    if sys.version_info[:2] == NEWEST or not fault.lineno:
        raise fault
    from surehand.syntax.lowering import Lowering  # late: most projects never need it

    try:
        lowering = Lowering(text)
    except SyntaxError as error:  # an open string or bracket, which Python explains better
        raise (error if (error.lineno or 0) > fault.lineno else fault) from None
    if not lowering.constructs:
        raise fault
    return use(lowering)


def parse(document: Document) -> ast.Module:
    """A fresh tree, or a refusal that gives the place of the syntax error."""
    try:
        return parse_text(document.code)
    except SyntaxError as error:
        place = document.place(document.line_start(error.lineno or 1))
        raise Refusal(f"{place} does not parse: {error.msg}.") from error


def compile_error(code: Document | str) -> SyntaxError | None:
    """Return what only the compiler sees, such as a `return` outside a function. Nothing is run."""
    flags = 0
    if isinstance(code, Document):
        is_interactive, code = code.interactive is not None, code.code
        if is_interactive:  # each cell may await, and may start with a future import
            flags, code = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, code.replace("__future__", "__futur__e")
    text = code

    def attempt(source: str) -> None:
        compile(source, "", "exec", flags, dont_inherit=True)

    try:
        with warnings.catch_warnings(action="ignore"):
            try:
                attempt(text)
            except SyntaxError as error:
                parse_text(text)
                _lowered(text, error, lambda lowering: attempt(lowering.older_text()))
    except SyntaxError as error:
        return None if error.msg == TOO_DEEP else error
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
