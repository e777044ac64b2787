"""From the model's function to an edit that puts it in the module, in the module's style."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass, replace

from surehand.context import Context
from surehand.jobs.shared.faults import faults_in
from surehand.model.replies import WrittenFunction
from surehand.placement.request import FunctionRequest
from surehand.syntax.imports import imports_in, with_imports
from surehand.syntax.nodes import FunctionNode, first_line, last_line
from surehand.syntax.parsing import parse, parse_text
from surehand.testgen.testfile.formatting import formatted
from surehand.testgen.vocabulary import Namespace, Vocabulary, free_names
from surehand.workspace.document import Document
from surehand.workspace.edits import Edit, FileChange

_PURPOSE = re.compile(r"\b(?:that|which) ([a-z]+?)(?:(?<=[sxh])e)?s ([^\"\\]+?)\.?$")


@dataclass(frozen=True)
class Draft:
    function: FunctionNode
    change: FileChange

    @property
    def code(self) -> str:
        return ast.unparse(self.function)


class Insertion:
    """The module that gets the function, which may not exist yet."""

    def __init__(self, context: Context, path: str, neighbour: str | None) -> None:
        self._context, self.is_new = context, not context.snapshot.exists(path)
        self.document = Document(path, "") if self.is_new else context.snapshot.read(path)
        self.tree = parse(self.document)
        functions = [each for each in self.tree.body if isinstance(each, FunctionNode)]
        relatives = [each for each in functions if each.name == neighbour] or functions
        self.neighbour = relatives[-1] if relatives else None
        self.names: set[str] = set()
        if not self.is_new:
            vocabulary = Vocabulary(context.analyzer.resolver(context.snapshot))
            self.names = set(Namespace(vocabulary, path).bound)

    def draft(self, written: WrittenFunction, wanted: FunctionRequest) -> Draft:
        function = parse_text(written.source).body[0]
        assert isinstance(function, FunctionNode)
        self._document(function, wanted)
        helpers = [each for text in written.helpers for each in parse_text(text).body]
        helpers = [each for each in helpers if not _defined_by(each) & self.names]
        code = ast.Module([*helpers, function], [])
        text = self._with_code(formatted(ast.unparse(code), self._context.snapshot, self.document))
        document = _with_export(replace(self.document, text=text), function.name)
        used = free_names(code) - self.names
        imports = [i for node in written.imports for i in imports_in(node) if i.binds in used]
        own = self.document.path.removeprefix("src/").split("/")[:1]
        document = self._with_forgotten_imports(with_imports(document, imports, own), used)
        return Draft(function, self._change(document))

    def _change(self, after: Document) -> FileChange:
        if self.is_new:
            return FileChange.create(after.path, after.text)
        return FileChange.rewrite(self.document, after.text)

    def _document(self, function: FunctionNode, wanted: FunctionRequest) -> None:
        """The docstring is the request's own words. A model's could claim anything."""
        if ast.get_docstring(function) is not None:
            function.body = function.body[1:] or [ast.Pass()]
        is_wanted = self.neighbour is None or ast.get_docstring(self.neighbour)
        if is_wanted and (purpose := _PURPOSE.search(wanted.text)) and len(purpose[0]) < 85:
            if purpose[1] not in ("i", "ha", "doe"):
                text = f"{purpose[1].title()} {purpose[2]}."
                function.body.insert(0, ast.Expr(ast.Constant(text)))

    def _with_code(self, code: str) -> str:
        document, body = self.document, self.tree.body
        guards = (n for n in body if isinstance(n, ast.If) and "__main__" in ast.unparse(n.test))
        before_guard = body[: body.index(guard)] if (guard := next(guards, None)) else body
        anchor = self.neighbour or (before_guard[-1] if before_guard else None)
        if anchor is None and guard:
            at = document.line_start(first_line(guard))
            return document.text[:at] + document.styled(f"{code}\n\n") + document.text[at:]
        line = last_line(anchor) if anchor else len(document.line_starts)
        while document.line(line + 1)[:1] in (" ", "\t") and document.line(line + 1).strip():
            line += 1  # a comment that ends the neighbour's body
        at = document.line_start(line + 1)
        head, tail = document.text[:at], document.text[at:]
        gap = "" if not head else "\n\n" if head.endswith(("\n", "\r")) else "\n\n\n"
        return head + document.styled(gap + code) + tail

    def _with_forgotten_imports(self, document: Document, used: set[str]) -> Document:
        for _ in used:
            snapshot = self._context.snapshot.with_changes([self._change(document)])
            faults = faults_in(replace(self._context, snapshot=snapshot), document.path)
            fixes = (fix for fault in faults if fault.word in used for fix in fault.fixes)
            if not (fix := next((f for f in fixes if f.preferred and " " in f.label), None)):
                break
            document = FileChange.edit(document, fix.edits).after
        return document


def _defined_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, FunctionNode | ast.ClassDef):
        return {statement.name}
    names = (each for each in ast.walk(statement) if isinstance(each, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _with_export(document: Document, name: str) -> Document:
    """The name goes into `__all__`: in order if that is sorted, else last."""
    for node in parse(document).body if not name.startswith("_") else ():
        match node:
            case ast.Assign([ast.Name("__all__")], ast.List() | ast.Tuple() as listed) | (
                ast.AnnAssign(ast.Name("__all__"), _, ast.List() | ast.Tuple() as listed)
            ):
                return FileChange.edit(document, [_export(document, listed, name)]).after
    return document


def _export(document: Document, listed: ast.List | ast.Tuple, name: str) -> Edit:
    if not listed.elts:
        at = document.span(listed)[0] + 1
        return Edit(at, at, f'"{name}"' + "," * isinstance(listed, ast.Tuple))
    last = listed.elts[-1]
    quote = "'" if document.source(last).startswith("'") else '"'
    margin = document.line(last.lineno)[: last.col_offset]
    separator = f",{document.newline}{margin}" if not margin.strip() else ", "
    names = [str(getattr(each, "value", "")) for each in listed.elts]
    later = [node for node, each in zip(listed.elts, names, strict=True) if each > name]
    if later and names == sorted(names):
        at = document.span(later[0])[0]
        return Edit(at, at, f"{quote}{name}{quote}{separator}")
    at = document.span(last)[1]
    return Edit(at, at, f"{separator}{quote}{name}{quote}")
