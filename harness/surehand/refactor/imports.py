"""Add, change and drop imports, in the style of each file."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from surehand.refactor.availability import submodule_used
from surehand.refactor.draft import Draft
from surehand.refactor.locations import Locations, location_of
from surehand.refactor.source import Source, name_bound_by
from surehand.semantic.references.conventions import is_conventional
from surehand.syntax.imports import Import, add_import, imports_in
from surehand.syntax.nodes import FunctionNode, is_docstring, last_line, last_name, strings_in
from surehand.syntax.parsing import parse, parse_text
from surehand.workspace.document import Document
from surehand.workspace.edits import Edit, FileChange

ImportNode = ast.Import | ast.ImportFrom
_FIRST_DEFINITION = re.compile(r"^(?:def |class |async def |@)", re.MULTILINE)


def import_of(source: Source, alias: ast.alias) -> Import:
    statement = source.statement(alias)
    assert isinstance(statement, ImportNode)
    return imports_in(statement)[statement.names.index(alias)]


def is_typing_block(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and last_name(node.test) == "TYPE_CHECKING"


def is_typing_only(source: Source, node: ast.AST) -> bool:
    return any(is_typing_block(p) and c in vars(p)["body"] for c, p in source.ancestry(node))


def header(tree: ast.Module) -> list[ast.stmt]:
    """Return the imports at the top of a file, up to its first other statement."""
    found: list[ast.stmt] = []
    for each in tree.body[bool(tree.body and is_docstring(tree.body[0])) :]:
        if not isinstance(each, ImportNode):
            break
        found.append(each)
    return found


def quoted_names(source: Source, node: ast.AST) -> Iterator[tuple[str, ast.Constant]]:
    """Yield the names in the strings that are types, as in `x: "Shop"` or `cast("Shop", x)`."""
    for string in strings_in(node):
        parent = source.parent(string)
        around = source.parent(parent) if isinstance(parent, ast.Tuple | ast.keyword) else parent
        is_argument = isinstance(around, ast.Subscript) and last_name(around)[:1].isupper()
        is_cast = last_name(around) == "cast" and string in vars(around).get("args", [])[:1]
        is_bound = isinstance(parent, ast.keyword) and parent.arg == "bound"
        if last_name(around) not in ("Literal", "Annotated", "Doc") and (
            is_argument or is_cast or is_bound or source.is_annotation(string)
        ):
            if not isinstance(around, ast.Call) or is_cast or is_bound:
                for name in re.findall(r"(?<![\w.'\"])[^\W\d]\w*", str(string.value)):
                    yield name, string


def is_used(source: Source, name: str, scope: ast.AST | None = None) -> bool:
    """Tell whether a file needs a name: in code, a quoted type, `__all__` or a doctest."""
    text = source.document.text
    if len(re.findall(rf"\b{name}\b", text)) < 2:
        return False
    if source.names(name, scope or source.tree):
        return True
    tops = [s for s in source.tree.body if re.search(rf"\b{name}\b", source.text(s))]
    return (
        any(each == name for top in tops for each, _ in quoted_names(source, top))
        or any(source.text(top).startswith("__all__") for top in tops)
        or re.search(rf"(?:>>>|\.\.\. |# type:).*(?<![\w.]){name}\b", text) is not None
    )


class Imports:
    """Collects what each file's imports should become. `finish` writes it."""

    def __init__(self, draft: Draft, *known: str, resorts: bool = False) -> None:
        """Without `resorts`, an import keeps its line, so that modules run in the same order."""
        self._draft, self.resorts = draft, resorts
        self.locations = Locations(draft.snapshot, *known)
        self._wanted: dict[str, dict[Import, bool]] = defaultdict(dict)
        self.on_import: dict[str, set[str]] = {}  # the files that each file imports at once
        self._inner: dict[tuple[Source, FunctionNode], dict[Import, None]] = defaultdict(dict)
        self._marked: list[tuple[str, str]] = []
        self._suspects: dict[str, set[str]] = defaultdict(set)
        self._changed: dict[tuple[Source, ast.stmt], dict[ast.alias, list[Import]]] = {}

    def need(self, path: str, wanted: Import, *, typing_only: bool = False) -> None:
        self._wanted[path][wanted] = typing_only and self._wanted[path].get(wanted, True)

    def need_in(self, source: Source, function: FunctionNode, wanted: Import) -> None:
        self._inner[source, function][wanted] = None

    def need_submodules(self, source: Source, code: Sequence[ast.AST], path: str) -> None:
        """Give the file `path` the submodules that this code gets from its own file's imports."""
        for loader in (each for statement in source.tree.body for each in imports_in(statement)):
            if wanted := submodule_used(self._draft, source, loader, code):
                self.need(path, wanted)

    def mark_unused(self, path: str, name: str) -> None:
        """Keep linters from removing an import that is there for other files' sake."""
        self._marked.append((path, name))

    def change(self, source: Source, alias: ast.alias, *new: Import) -> None:
        """Replace one imported name with these, or with nothing."""
        self._changed.setdefault((source, source.statement(alias)), {})[alias] = list(new)

    def drop_if_unused(self, path: str, names: Iterable[str]) -> None:
        self._suspects[path].update(names)

    def style(self, source: Source) -> str:
        """Return a name by which the file imports its nearest neighbour, to copy its style."""
        found = {
            each.module: len(self._shared(location, source.path))
            for node in ast.walk(
                ast.Module([s for s in source.tree.body if not hasattr(s, "name")], [])
            )
            for each in imports_in(node)
            if (location := self.locations.find(each.module, source.path)) is not None
        }
        return max(found, key=lambda each: found[each], default="")

    @staticmethod
    def _shared(location: str, path: str) -> list[str]:
        pairs = zip(location.split("/"), path.split("/")[:-1], strict=False)
        return [ours for ours, theirs in pairs if ours == theirs]

    def carried(self, wanted: Import, origin: str, path: str) -> Import:
        """Return the import that gives the file `path` what `wanted` gives `origin`."""
        location = self.locations.find(wanted.module, origin)
        if (
            location is None
            or not wanted.name
            or location == self.locations.find(wanted.module, path)
        ):
            return wanted
        return replace(wanted, module=self.locations.spell(location, origin, wanted.module, path))

    def meaning(self, source: Source, name: str) -> set[tuple[str, str | None]]:
        """Return what a global stands for, in a form that can be compared between files."""
        found = set[tuple[str, str | None]]()
        for node in source.globals.get(name, ()):
            if isinstance(node, ast.alias):
                each = import_of(source, node)
                module = each.module if each.name or each.alias else each.binds
                location = self.locations.find(module, source.path)
                found.add((module if location is None else location, each.name))
            else:
                found.add((location_of(source.path), name))
        return found

    def finish(self) -> None:
        draft = self._draft
        self.write_changes()
        for path, names in self._suspects.items():
            text = draft.document(path).text
            source = draft.source(path) if any(name in text for name in names) else None
            for name in names if source else ():
                if source and not is_used(source, name) and not self.is_taken_from(path, name):
                    for alias in source.globals.get(name, ()):
                        if isinstance(alias, ast.alias) and self._is_droppable(source, alias):
                            old = import_of(source, alias)
                            rest = submodule_used(draft, source, old, source.tree.body)
                            self.change(source, alias, *filter(None, [rest]))
        self.write_changes()
        for path in self._suspects:
            self._drop_empty_typing_block(path)
        for path, wanted in self._wanted.items():
            new = draft.document(path)
            for each in sorted(wanted, key=lambda each: (wanted[each], each.sort_key())):
                new = (self._with_typing if wanted[each] else self._with)(new, each)
            draft.rewrite(new)
        for path, name in self._marked:
            document = draft.document(path)
            line = re.compile(rf"^(?:from \S+ )?import [^#\r\n]*\b{name}\b[^#\r\n]*(?=\r?$)", re.M)
            draft.rewrite(
                replace(document, text=line.sub(r"\g<0>  # noqa: F401", document.text, 1))
            )
        self._wanted.clear()
        self._suspects.clear()

    def _drop_empty_typing_block(self, path: str) -> None:
        if re.search(r"TYPE_CHECKING:\s+pass\b", self._draft.document(path).text):
            source = self._draft.source(path)
            for block in filter(is_typing_block, source.tree.body):
                if (
                    isinstance(block, ast.If)
                    and isinstance(block.body[0], ast.Pass)
                    and not block.orelse
                ):
                    self._draft.remove(source, block)
                    if len(source.names("TYPE_CHECKING", source.tree)) == 1:
                        for alias in bound_imports(source, "TYPE_CHECKING", block):
                            self.change(source, alias)
            self.write_changes()

    def _is_droppable(self, source: Source, alias: ast.alias) -> bool:
        """An import may be there for its side effects, or for a framework or others to take."""
        if is_conventional(source.path, alias.asname or alias.name):
            return False
        statement, line = source.statement(alias), source.document.line(alias.lineno)
        is_plain = source.parent(statement) is source.tree or is_typing_only(source, statement)
        return is_plain and alias.asname != alias.name and "noqa" not in line

    def is_taken_from(self, path: str, name: str) -> bool:
        """Tell whether another file seems to get the name from this one."""
        texts, stem = self._draft.model.texts, re.escape(location_of(path).rpartition("/")[2])
        stem = rf"(?:{stem}|\.)" if path.endswith("__init__.py") else rf"\b{stem}"
        pattern = re.compile(
            rf"{stem}(?:\.|, *['\"]){name}\b|{stem} import (?:\*|\([^)]*\b{name}\b|.*\b{name}\b)"
        )
        others = (each for each in texts.sources_holding(name) if each != path)
        return any(pattern.search(self._draft.document(each).text) for each in others)

    def write_changes(self) -> None:
        """Write the changes to existing imports and to functions, and flush the draft."""
        for (source, statement), changed in self._changed.items():
            self._rewrite(source, statement, changed)
        for (source, function), wanted in self._inner.items():
            first = function.body[is_docstring(function.body[0]) and len(function.body) > 1]
            lines = _grouped(sorted(wanted, key=lambda each: (each.sort_key(), each.clause)))
            text = "".join(f"{source.margin(first)}{each}\n" for each in lines)
            self._draft.insert(source, source.extent(first)[0], f"{text}\n")
        self._changed.clear()
        self._inner.clear()
        self._draft.flush()

    def _rewrite(
        self, source: Source, statement: ast.stmt, changed: dict[ast.alias, list[Import]]
    ) -> None:
        assert isinstance(statement, ImportNode)
        draft, first = self._draft, imports_in(statement)[0]
        comment = source.document.line(statement.lineno).partition("#")[2]
        is_sorted = statement in header(source.tree) and not source.examples and not comment
        moved: list[Import] = []
        for alias, new in list(changed.items()):
            is_same = (
                len(new) == 1
                and (new[0].module == first.module if first.name else not new[0].name)
                and bool(new[0].name) == bool(first.name)
            )
            if is_same:
                draft.replace(source, alias, new[0].clause)
                del changed[alias]
            else:
                moved += new
        kept = [each for each in statement.names if each not in changed]
        is_whole = (
            not kept and len({each.module for each in moved}) == 1 and first.name and moved[0].name
        )
        if is_whole and [each.clause for each in moved] == [
            e.clause for e in imports_in(statement)
        ]:
            others = (imports_in(each)[0] for each in header(source.tree))
            joins = any(each.name and each.module == moved[0].module for each in others)
            if not is_sorted or not (
                joins or self._falls_out_of_order(source, statement, moved[0])
            ):
                start = source.span(statement)[0]
                match = re.compile(r"from\s*(.*?)\s*\bimport\b", re.S).match(
                    source.document.text, start
                )
                assert match
                draft.edit(source, Edit(*match.span(1), moved[0].module))
                return
        if is_sorted and not any(each.name == "*" for each in moved):
            for each in moved:
                self.need(source.path, each)
            moved = []
        is_inline = source.examples or not source.stands_alone(statement)
        joint = "; " if is_inline else f"\n{source.margin(statement)}"
        lines = joint.join(_grouped(moved))
        if not kept and moved:
            draft.replace(source, statement, lines)
        elif not kept:
            draft.remove(source, statement)
        else:
            for alias in changed:
                draft.remove_item(source, statement, alias)
            if moved and is_inline:
                start = source.span(statement)[0]
                draft.edit(source, Edit(start, start, lines + joint))
            elif moved:
                note = f"  #{comment}" if "noqa" in comment else ""
                draft.insert(source, last_line(statement) + 1, f"{joint[1:]}{lines}{note}\n")

    def _falls_out_of_order(self, source: Source, statement: ast.stmt, new: Import) -> bool:
        """Tell whether a block of imports is sorted, and would not be with `new` in that place."""
        block = [s for s in header(source.tree) if isinstance(s, ast.ImportFrom)]
        near = [
            s for s in block
            if s.lineno <= last_line(statement) + 1 and last_line(s) >= statement.lineno - 1
        ]  # fmt: skip
        before = [imports_in(each)[0].sort_key() for each in near]
        after = [new.sort_key() if s is statement else k for s, k in zip(near, before, strict=True)]
        return self.resorts and before == sorted(before) and after != sorted(after)

    def _with(self, document: Document, wanted: Import) -> Document:
        top = wanted.module.partition(".")[0]
        tree = _head(document)
        tops = {top, *(each.module.partition(".")[0] for s in tree.body for each in imports_in(s))}
        own = [each for each in tops if each and self._is_own(each, document.path)]
        if any(wanted in imports_in(each) for each in header(tree)):
            return document
        # The project's own imports may have to follow a statement, such as a change to `sys.path`.
        imports = [each for each in tree.body if isinstance(each, ImportNode)]
        ours = [s for s in imports if imports_in(s)[0].module.partition(".")[0] in ("", *own)]
        first = next(iter(ours if ours and top in ("", *own) else imports), None)
        if first and first not in header(tree) and top != "__future__":
            tree = ast.Module(tree.body[tree.body.index(first) :], [])
        return FileChange.edit(document, add_import(document, tree, wanted, own)).after

    def _is_own(self, name: str, path: str) -> bool:
        return self.locations.find(name, path) is not None or name in self._draft.new_names

    def _with_typing(self, document: Document, wanted: Import) -> Document:
        tree = _head(document)
        if not (block := next(filter(is_typing_block, tree.body), None)):
            document = self._with(document, Import("typing", "TYPE_CHECKING"))
            body = _head(document).body
            last = [each for each in body if isinstance(each, ImportNode)][-1]
            text = f"\nif TYPE_CHECKING:\n{document.indent}{wanted}\n"
        else:
            last = vars(block)["body"][-1]
            if any(wanted in imports_in(each) for each in vars(block)["body"]):
                return document
            if (
                wanted.name
                and isinstance(last, ast.ImportFrom)
                and imports_in(last)[0].module == wanted.module
            ):
                return FileChange.edit(
                    document, add_import(document, ast.Module([last], []), wanted)
                ).after
            text = f"{document.line(last.lineno)[: last.col_offset]}{wanted}\n"
        at = document.line_start(last_line(last) + 1)
        return FileChange.edit(document, [Edit(at, at, document.styled(text))]).after


def _head(document: Document) -> ast.Module:
    """Parse a file only as far as its first definition, which is much quicker."""
    if match := _FIRST_DEFINITION.search(document.text):
        try:
            return parse_text(document.text[: match.start()] + "def _(): pass")
        except SyntaxError:
            pass
    return parse(document)


def _grouped(wanted: list[Import]) -> Iterator[str]:
    names = defaultdict(list)
    for each in wanted:
        if each.name:
            names[each.module].append(each.clause)
        else:
            yield str(each)
    for module, clauses in names.items():
        yield f"from {module} import {', '.join(clauses)}"


def bound_imports(source: Source, name: str, at: ast.AST) -> list[ast.alias]:
    """Return the imports that bind a name, as seen from a node."""
    bound = source.bindings(source.home(name, at)).get(name, ())
    return [each for each in bound if isinstance(each, ast.alias) and name_bound_by(each) == name]
