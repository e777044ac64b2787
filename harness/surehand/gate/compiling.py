"""What parses but does not compile, such as a `return` outside a function."""

from __future__ import annotations

import ast

from surehand.syntax.parsing import compile_error, parse_text
from surehand.workspace.document import Document
from surehand.workspace.outcome import Finding


def compile_errors(document: Document) -> list[Finding] | None:
    """Return what only the compiler finds, or None if our Python cannot parse the text."""
    if not (first := compile_error(document.text)):
        return []
    try:
        tree = parse_text(document.text)
    except SyntaxError:
        return None
    # The compiler stops at its first error, which would let an old one hide a new one.
    others = (compile_error(ast.Module([each], [])) for each in tree.body)
    findings = {}
    for error in filter(None, (first, *others)):
        at = document.ast_offset(error.lineno or 1, (error.offset or 1) - 1)
        findings[at] = document.finding(at, at, "syntax-error", f"{error.msg}.")
    return list(findings.values())
