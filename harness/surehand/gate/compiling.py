"""What parses but does not compile, such as a `return` outside a function."""

from __future__ import annotations

import re
from dataclasses import replace

from surehand.semantic.module import Module
from surehand.syntax.parsing import compile_error, parse_text
from surehand.workspace.document import Document
from surehand.workspace.outcome import Finding

_MOST_ERRORS = 20


def new_blocks_compile(module: Module, old: Module | None) -> bool:
    """Return whether each block that the old version lacks compiles by itself.

    That is enough where only names have changed, unless a `global` outside a function joins blocks.
    """
    known = {each.text for each in old.blocks} if old else set()
    for block in module.blocks:
        if "global " in block.text and any(
            e.declared for e in block.scopes if e.kind != "function"
        ):
            return False
        header = f"class {block.member_of[0]}:\n" if block.member_of and not block.is_head else ""
        if block.text not in known and compile_error(header + block.text):
            return False
    return True


def compile_errors(document: Document) -> list[Finding]:
    """Return what only the compiler finds, in a document that parses.

    The compiler stops at its first error, which would let an old one hide a new one. So each
    faulty statement is blanked out, and the rest is compiled again.
    """
    findings, rest = list[Finding](), document
    while len(findings) < _MOST_ERRORS and (error := compile_error(rest)):
        line = error.lineno or 1
        at = document.ast_offset(line, (error.offset or 1) - 1)
        findings.append(document.finding(at, at, "syntax-error", f"{error.msg}."))
        try:
            statement = next(e for e in parse_text(rest.code).body if (e.end_lineno or 0) >= line)
        except (SyntaxError, StopIteration):
            break
        first = [*getattr(statement, "decorator_list", ()), statement][0].lineno
        start, end = rest.line_start(first), rest.line_start((statement.end_lineno or line) + 1)
        blank = re.sub(r"[^\r\n]", "", rest.text[start:end])
        rest = replace(rest, text=rest.text[:start] + blank + rest.text[end:])
    return findings
