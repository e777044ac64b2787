"""Take from the model's function only the parts that were asked for, and fit them into the file."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from surehand.jobs.edit.request import Wish
from surehand.jobs.shared.patch import Patch, credible
from surehand.model.errors import BadReply
from surehand.model.replies import WrittenFunction
from surehand.syntax.imports import imports_in, with_imports
from surehand.syntax.nodes import FunctionNode, defaults_of, last_line, parameters_of
from surehand.syntax.parsing import parse_text
from surehand.syntax.targets import Definition, definitions
from surehand.syntax.unparsing import unparse
from surehand.workspace.document import Document
from surehand.workspace.edits import Edit, FileChange


def fitted(function: Definition, written: WrittenFunction, wish: Wish) -> FileChange:
    """Raises BadReply if the reply lacks what was asked for."""
    new, document = parse_text(written.source).body[0], function.document
    assert isinstance(new, FunctionNode)
    position = [each.node.lineno for each in definitions(document)].index(function.node.lineno)
    if wish.body:
        patch = Patch.of(function, written, may_add_parameters=True)
        if not patch.hunks:
            raise BadReply("The code came back unchanged.")
        document = patch.change.after
    if wish.hints:
        edits = list(_annotations(definitions(document)[position], new, wish))
        if not edits:
            raise BadReply("The reply has no new type hint.")
        used = set(re.findall(r"\w+", " ".join(edit.text for edit in edits)))
        imports = (each for node in written.imports for each in imports_in(node))
        needed = [each for each in credible(imports, function.module) if each.binds in used]
        document = with_imports(FileChange.edit(document, edits).after, needed, ())
    if wish.docstring:
        document = _with_docstring(definitions(document)[position], new)
    return FileChange.rewrite(function.document, document.text)


def _annotations(function: Definition, new: FunctionNode, wish: Wish) -> Iterator[Edit]:
    document, old = function.document, function.node
    assert isinstance(old, FunctionNode)
    may_replace = bool(re.search(r"\b(?:fix|correct|update|change|improve)", wish.text.lower()))
    hints = {each.arg: each.annotation for each in parameters_of(new.args)}
    later = {each.name for each in definitions(document) if last_line(each.node) >= old.lineno}

    def spelt(hint: ast.expr) -> str:
        """A class that is not yet defined when the `def` runs has to be in quotes."""
        is_early = any(isinstance(n, ast.Name) and n.id in later for n in ast.walk(hint))
        needs_quotes = is_early and "from __future__ import annotations" not in document.text
        return f'"{unparse(hint)}"' if needs_quotes else unparse(hint).replace("'", '"')

    def replaced(was: ast.expr, hint: ast.expr) -> Iterator[Edit]:
        if may_replace and ast.dump(was) != ast.dump(hint):
            yield Edit(*document.span(was), spelt(hint))

    for each in parameters_of(old.args):
        if (hint := hints.get(each.arg)) and each.annotation:
            yield from replaced(each.annotation, hint)
        elif hint and each.arg not in ("self", "cls"):
            end = document.span(each)[1]
            equals = re.compile(r"[ \t]*=[ \t]*").match(document.text, end)
            yield Edit(
                end, equals.end() if equals else end, f": {spelt(hint)}" + " = " * bool(equals)
            )
    if new.returns and old.returns:
        yield from replaced(old.returns, new.returns)
    elif new.returns:
        written: list[ast.arg | ast.expr] = [
            *parameters_of(old.args),
            *defaults_of(old.args).values(),
        ]
        ends = (document.span(each)[1] for each in written)
        closing = re.compile(r"\)(?=\s*:)").search(
            document.text, max(ends, default=document.span(old)[0])
        )
        assert closing
        yield Edit(closing.end(), closing.end(), f" -> {spelt(new.returns)}")


def _with_docstring(function: Definition, new: FunctionNode) -> Document:
    document, old = function.document, function.node
    text = (ast.get_docstring(new) or "").strip()
    if not text or text == ast.get_docstring(old):
        raise BadReply("The reply has no new docstring.")
    margin = document.line(old.lineno)[: old.col_offset] + document.indent
    first = old.body[0]
    start = end = document.span(first)[0]
    lead = document.text[document.line_start(first.lineno) : start]
    is_inline = bool(lead.strip())
    margin = margin if is_inline else lead
    lines = text.replace("\\", "\\\\").replace('"""', r"\"\"\"").split("\n")
    body = "\n".join(f"{margin}{line}".rstrip() for line in lines).lstrip()
    body = re.sub(r'(?<!\\)"$', r'\\"', body)
    literal = f'"""{body}\n{margin}"""' if lines[1:] else f'"""{body}"""'
    if ast.get_docstring(old) is not None:
        end = document.span(first)[1]
    elif is_inline:
        start, literal = start - len(lead) + len(lead.rstrip()), f"\n{margin}{literal}\n{margin}"
    else:
        # It goes above the comments and the decorators of the first statement.
        line = min(each.lineno for each in (first, *getattr(first, "decorator_list", ())))
        while document.line(line - 1).strip()[:1] in ("", "#"):
            line -= 1
        start = end = document.line_start(line)
        literal = f"{margin}{literal}\n"
    return FileChange.edit(document, [Edit(start, end, document.styled(literal))]).after
