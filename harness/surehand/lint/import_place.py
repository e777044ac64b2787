"""Where a new import can stand without stopping a program that starts today."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Iterator

from surehand.semantic.module import Module
from surehand.semantic.resolver import ModuleResolver
from surehand.semantic.scopes import ANNOTATION, TYPING, Block, Use
from surehand.semantic.site import Site
from surehand.syntax.imports import Import, add_import, imports_in
from surehand.syntax.nodes import FunctionNode, first_line, is_docstring, last_line, last_name
from surehand.syntax.parsing import parse_text
from surehand.workspace.edits import Edit
from surehand.workspace.layout import configures_app

# Code that later imports depend on. The first kind counts wherever it is written.
_ENABLES = (
    r"sys\.path(?:\.(?:insert|append|extend)\(|(?:\[.*\])? *\+?= )|addsitedir\(|django\.setup\("
    r"|settings\.configure\(|get_[aw]sgi_application\("
)
_PREPARES = (
    r"environ(?:\.(?:setdefault|update)\(|\[.*\] *= )|load_dotenv\(|patch_all\(|monkey_patch\("
    r"|matplotlib\.use\(|importorskip\(|reactor\.install\("
)
_TYPE_CHECKING = Import("typing", "TYPE_CHECKING")


def import_edits(
    resolver: ModuleResolver, module: Module, use: Use, wanted: Import
) -> tuple[Edit, ...]:
    """Return the edits that add the import for this use, or none if no place is safe."""
    site = Site(module, use.scope, use.node)
    if closes_cycle(resolver, module, wanted):
        if module.is_lazy(use):
            return _for_type_checkers(module, wanted)
        return _in_function(site, wanted)
    header = _header(module)
    is_standard = wanted.module.partition(".")[0] in sys.stdlib_module_names
    if not is_standard and configures_app(module.document.text):
        if edits := _in_function(site, wanted):
            return edits
    if is_standard or any(i.module == wanted.module for n in header.body for i in imports_in(n)):
        return tuple(add_import(module.document, header, wanted))
    return _after_set_up(resolver, site, use, wanted) or tuple(
        add_import(module.document, header, wanted)
    )


def closes_cycle(resolver: ModuleResolver, module: Module, wanted: Import) -> bool:
    """Return whether running the import would lead back to the module that holds it."""
    reached = list(_run_by(resolver, module, wanted.module, wanted.name, module))
    for each in reached:
        if each is module:
            return True
        for binding in (b for block in each.blocks for b in block.imports):
            is_lazy = binding.scope.kind == "function" or TYPING in binding.guards
            if (imported := binding.imported) and not is_lazy:
                path = imported.module if imported.name else vars(binding.node)["name"]
                found = _run_by(resolver, each, path, imported.name, module)
                reached += [new for new in found if new not in reached]
    return False


def _run_by(
    resolver: ModuleResolver, importer: Module, path: str, name: str | None, running: Module
) -> Iterator[Module]:
    """Yield the project's modules that an import needs to have run to their end.

    The packages around the running module have started already, so passing through them is safe.
    """
    source = resolver.find(path, importer)
    if source is None or source.is_library:
        return
    needed = (resolver.submodule(source, name) if name else None) or source
    yield needed
    above = (resolver.find(path[: dot.start()], importer) for dot in re.finditer(r"\b\.", path))
    for package in filter(None, (source, *above)):
        if not running.path.startswith(package.path.rpartition("__init__")[0] or "/"):
            yield package


def _header(module: Module) -> ast.Module:
    """Parse only the blocks at the top, so that a half-typed function is no obstacle."""
    end = 0
    for block in module.blocks:
        if block.fault:
            break
        end += len(block.text)
        if not all(isinstance(n, ast.Import | ast.ImportFrom | ast.Expr) for n in block.nodes):
            break
    return parse_text(module.document.code[:end])


def _after_set_up(
    resolver: ModuleResolver, site: Site, use: Use, wanted: Import
) -> tuple[Edit, ...]:
    """Place an import below the lines, such as `django.setup()`, that it may depend on."""
    module, path = site.module, list(site.ancestry())
    functions = (b for found in module.globals.values() for b in found if b.kind == "function")
    callers = [rf"|\b{b.name}\(" for b in functions if re.search(_ENABLES, b.scope.block.text)]
    enables = _ENABLES + "".join(callers)

    def sets_up(block: Block, node: ast.AST, pattern: str) -> bool:
        if imports := imports_in(node):
            sources = (resolver.find(each.module, module) for each in imports)
            texts = (s.document.text for s in sources if s and not s.is_library)
            return any(re.search(f"(?m)^(?:{_ENABLES})", text) for text in texts)
        is_run = not isinstance(node, FunctionNode | ast.ClassDef)
        return is_run and bool(re.search(pattern, block.text[slice(*block.span(node))]))

    for child, parent in path:
        for _, suite in ast.iter_fields(parent):
            if isinstance(child, ast.stmt) and isinstance(suite, list) and child in suite:
                for earlier in reversed(suite[: suite.index(child)]):
                    if sets_up(site.block, earlier, enables):
                        return _line_after(module, site.block, earlier, wanted)
    statements = [(block, node) for block in module.blocks for node in block.nodes]
    outermost = path[-1][1] if path else site.block.nodes[0]
    here = next((at for at, (_, node) in enumerate(statements) if node is outermost), 0)
    later = (block.text for block, _ in statements[here + 1 :])
    if callers or any(re.search(_ENABLES, text) for text in later):
        if ANNOTATION not in use.guards and (edits := _in_function(site, wanted)):
            return edits
    for at in reversed(range(here)):
        if sets_up(*statements[at], f"{enables}|{_PREPARES}"):
            while at + 1 < here and imports_in(statements[at + 1][1]):
                at += 1
            return _line_after(module, *statements[at], wanted)
    return ()


def _line_after(module: Module, block: Block, node: ast.stmt, wanted: Import) -> tuple[Edit, ...]:
    first = module.line_of(block, node)
    gap = "" if imports_in(node) or node.col_offset else "\n"
    line = first + last_line(node) - node.lineno + 1
    return _insert(module, line, f"{gap}{_indentation(module, first)}{wanted}\n")


def _in_function(site: Site, wanted: Import) -> tuple[Edit, ...]:
    """Place an import at the start of the outermost function that holds the use."""
    around = [p for c, p in site.ancestry() if isinstance(p, FunctionNode) and c in p.body]
    if not around:
        return ()
    first = next(each for each in around[-1].body if not is_docstring(each))
    line = site.module.line_of(site.block, first) - first.lineno + first_line(first)
    indentation = _indentation(site.module, line)
    if len(indentation) != first.col_offset:  # the body is on the line of the `def`
        return ()
    return _insert(site.module, line, f"{indentation}{wanted}\n\n")


def _for_type_checkers(module: Module, wanted: Import) -> tuple[Edit, ...]:
    """Place an import that only an annotation needs under `if TYPE_CHECKING:`."""
    statements = [(block, node) for block in module.blocks for node in block.nodes]
    for block, node in statements:
        if isinstance(node, ast.If) and last_name(node.test) == "TYPE_CHECKING":
            is_inline = node.body[-1].lineno == node.lineno
            return () if is_inline else _line_after(module, block, node.body[-1], wanted)
    header = _header(module)
    known = add_import(module.document, header, _TYPE_CHECKING)
    ends = [last_line(node) for node in header.body if imports_in(node)]
    guarded = f"if TYPE_CHECKING:\n    {wanted}\n"
    if not ends:
        (edit,) = known
        return _insert(
            module, module.document.position(edit.start)[0], f"{_TYPE_CHECKING}\n\n{guarded}\n"
        )
    (block_edit,) = _insert(module, ends[-1] + 1, f"\n{guarded}")
    if known and known[0].start == block_edit.start:
        return (Edit(block_edit.start, block_edit.end, known[0].text + block_edit.text),)
    return (*known, block_edit)


def _indentation(module: Module, line: int) -> str:
    text = module.document.line(line)
    return text[: len(text) - len(text.lstrip(" \t"))]


def _insert(module: Module, line: int, text: str) -> tuple[Edit, ...]:
    start = module.document.line_start(line)
    return (Edit(start, start, module.document.styled(text)),)
