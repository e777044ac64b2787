"""From the model's function to an edit that puts it in the module, in the module's style."""

from __future__ import annotations

import ast
import re
from dataclasses import replace

from surehand.context import Context
from surehand.jobs.shared.mending import mended
from surehand.jobs.shared.patch import credible
from surehand.model.errors import BadReply
from surehand.model.replies import WrittenFunction, reindent
from surehand.placement.request import FunctionRequest
from surehand.syntax.imports import imports_in, with_imports
from surehand.syntax.nodes import (
    FunctionNode,
    decorator_names,
    first_line,
    is_main_guard,
    last_line,
)
from surehand.syntax.parsing import parse, parse_text
from surehand.syntax.targets import definitions, definitions_named
from surehand.syntax.unparsing import unparse
from surehand.testgen.testfile.formatting import formatted
from surehand.testgen.vocabulary import Namespace, Vocabulary, free_names
from surehand.workspace.document import Document
from surehand.workspace.edits import Edit, FileChange
from surehand.workspace.layout import is_test_file
from surehand.workspace.outcome import Refusal

_PURPOSE = re.compile(r"\b(?:that|which) ([a-z]+?)(?:(?<=[sxh])e)?s ([^\"\\]+?)\.?$")


class Insertion:
    """Where the function goes: a module, which may not exist yet, and for a method its class."""

    def __init__(
        self, context: Context, path: str, neighbour: str | None, owner: str | None = None
    ) -> None:
        self._context, self.is_new = context, not context.snapshot.exists(path)
        self.document = Document(path, "") if self.is_new else context.snapshot.read(path)
        self.tree, self._prefix = parse(self.document), f"{owner}." if owner else ""
        named = (each.node for each in definitions(self.document)[::-1] if each.name == owner)
        self.owner = next((each for each in named if isinstance(each, ast.ClassDef)), None)
        functions = [n for n in (self.owner or self.tree).body if isinstance(n, FunctionNode)]
        relatives = [each for each in functions if each.name == neighbour] or functions
        self.neighbour = relatives[-1] if relatives else None
        self.names: set[str] = set()
        if not self.is_new:
            vocabulary = Vocabulary(context.analyzer.resolver(context.snapshot))
            self.names = set(Namespace(vocabulary, path).bound)

    def qualified(self, name: str) -> str:
        return self._prefix + name

    def draft(
        self, written: WrittenFunction, wanted: FunctionRequest
    ) -> tuple[FunctionNode, FileChange]:
        function = parse_text(written.source).body[0]
        assert isinstance(function, FunctionNode)
        self._document(function, wanted)
        helpers = [each for text in written.helpers for each in parse_text(text).body]
        helpers = [each for each in helpers if not self.owner and not self._exists(each)]
        code = ast.Module([*helpers, function], [])
        text = formatted(unparse(code), self._context.snapshot, self.document)
        if self.owner:
            document = replace(self.document, text=self._with_method(function, text))
        else:
            document = replace(self.document, text=self._with_code(text))
            document = _with_export(document, function.name)
        used = free_names(code) - self.names
        imports = [i for node in written.imports for i in imports_in(node) if i.binds in used]
        own = self.document.path.removeprefix("src/").split("/")[:1]
        # A model guesses at the names of the project's modules, so those are found by `mended`.
        foreign = [each for each in imports if not self._is_in_project(each.binds)]
        document = with_imports(
            document, dict.fromkeys([*credible(imports, self.tree), *foreign]), own
        )
        return function, mended(self._context, self._change(document))

    def _exists(self, helper: ast.stmt) -> bool:
        """A model often copies out a class or a helper that it was told about."""
        return any(name in self.names or self._is_in_project(name) for name in _defined_by(helper))

    def _is_in_project(self, name: str) -> bool:
        found = definitions_named(self._context.snapshot, name)
        return any(not each.owners and not is_test_file(each.document.path) for each in found)

    def _with_method(self, method: FunctionNode, code: str) -> str:
        document, owner = self.document, self.owner
        assert owner
        receivers = [each.arg for each in method.args.args[:1]]
        if receivers not in (["self"], ["cls"]) and "staticmethod" not in decorator_names(method):
            raise BadReply(f"it must be a method of `{owner.name}`, which takes `self` first.")
        margin = document.line(owner.body[0].lineno)[: owner.body[0].col_offset]
        if margin.strip():
            raise Refusal(f"The body of `{owner.name}` is on the line of its header. Move it down.")
        at = self._after(self.neighbour or owner.body[-1], len(margin) + bool(self.neighbour))
        head, tail = document.text[:at], document.text[at:]
        gap = "\n" if head.endswith(("\n", "\r")) else "\n\n"
        return head + document.styled(gap + reindent(code, document.indent, margin)) + tail

    def _after(self, anchor: ast.stmt, depth: int) -> int:
        """Return the offset below a statement, and below the comments that end its body."""
        line = last_line(anchor)
        while (text := self.document.line(line + 1)).strip() and not text[:depth].strip():
            line += 1
        return self.document.line_start(line + 1)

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
        guards = (n for n in body if is_main_guard(n))
        before_guard = body[: body.index(guard)] if (guard := next(guards, None)) else body
        anchor = self.neighbour or (before_guard[-1] if before_guard else None)
        if anchor is None and guard:
            at = document.line_start(first_line(guard))
            return document.text[:at] + document.styled(f"{code}\n\n") + document.text[at:]
        at = self._after(anchor, 1) if anchor else len(document.text)
        head, tail = document.text[:at], document.text[at:]
        gap = "" if not head else "\n\n" if head.endswith(("\n", "\r")) else "\n\n\n"
        return head + document.styled(gap + code) + tail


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
