"""The names of an application that rename_applications.py draws from.

They are found with `ast` and text search alone, so the draw owes nothing to what Surehand sees.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from pathlib import Path

import common
from lspclient import read_text, to_position
from rename_sample import FUNCTIONS, Symbol, parse

KINDS = ("field", "view", "route parameter", "setting", "template method", "function")

FIELD_MAKER = re.compile(r"(\w*Field|Column|ForeignKey|relationship|mapped_column)$")
ROUTE_DECORATOR = re.compile(r"\w+\.(route|get|post|put|patch|delete)\(")
ROUTE_CALL = re.compile(r"(re_)?path$|.*\.(add_url_rule|add_resource)$|\w+\.route\(")
PLACEHOLDER = re.compile(r"<(?:\w+:)?(\w+)>|/\{(\w+)\}")
SETTINGS_FILE = re.compile(r"(^|[/_])settings\.py$")
TEMPLATE_TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.S)
NOT_THE_APPLICATION = {"tests", "migrations", "docs", "examples", ".venv"}


def template_attributes(root: Path) -> set[str]:
    """The words that follow a dot in the tags of the templates under root."""
    paths = (p for p in root.glob("[!.]*/**/templates/**/*") if p.is_file())
    tags = (tag for p in paths for tag in TEMPLATE_TAG.findall(p.read_text("utf-8", "replace")))
    unquoted = (re.sub(r"""'[^']*'|"[^"]*\"""", "", tag) for tag in tags)
    return {word for tag in unquoted for word in re.findall(r"\.(\w+)", tag)}


def source_files(application) -> list[str]:
    """The application's own package, and its site's settings."""
    home = application.home
    everything = (p.relative_to(home).as_posix() for p in home.rglob("*.py"))
    files = {*application.sources(), *filter(SETTINGS_FILE.search, everything)}
    return sorted(f for f in files if NOT_THE_APPLICATION.isdisjoint(f.split("/")))


def assigned(node: ast.AST) -> ast.Name | None:
    target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", None)
    return target if isinstance(target, ast.Name) else None


def is_field(owner: ast.ClassDef, node: ast.AST) -> bool:
    lineage = " ".join([owner.name, *map(ast.unparse, owner.bases)])
    if not assigned(node) or "Form" in lineage:
        return False
    if isinstance(node.value, ast.Call) and FIELD_MAKER.search(ast.unparse(node.value.func)):
        return True
    return isinstance(node, ast.AnnAssign) and "Model" in lineage


def names_in_arguments(call: ast.Call) -> set[str]:
    nodes = (node for argument in call.args + call.keywords for node in ast.walk(argument))
    return {getattr(node, "id", None) or getattr(node, "attr", "") for node in nodes}


def has_route_decorator(symbol: Symbol) -> bool:
    nodes = ast.walk(parse(symbol.project.home / symbol.file))
    line = symbol.position["line"] + 1
    return any(
        isinstance(n, FUNCTIONS) and n.lineno == line and is_decorated_view(n) for n in nodes
    )


def is_decorated_view(node: ast.AST) -> bool:
    return any(ROUTE_DECORATOR.match(ast.unparse(d)) for d in node.decorator_list)


class Census:
    """Sorts an application's definitions into KINDS."""

    def __init__(self, application):
        self.trees = {file: parse(application.home / file) for file in source_files(application)}
        self.in_templates = template_attributes(application.home)
        self.routed, self.dependencies, self.placeholders = set(), set(), set()
        for node in (n for tree in self.trees.values() for n in ast.walk(tree)):
            if isinstance(node, ast.Call) and ROUTE_CALL.match(ast.unparse(node.func)):
                self.routed |= names_in_arguments(node)
            elif isinstance(node, ast.Call) and ast.unparse(node.func) == "Depends":
                self.dependencies |= names_in_arguments(node)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                self.placeholders |= {a or b for a, b in PLACEHOLDER.findall(node.value)}

    def is_view(self, node: ast.AST, parent: ast.AST) -> bool:
        return is_decorated_view(node) or (
            isinstance(parent, ast.Module) and node.name in self.routed
        )

    def route_parameters(self, view: ast.AST) -> Iterator[tuple[str, str, ast.AST]]:
        for handler in view.body if isinstance(view, ast.ClassDef) else [view]:
            if isinstance(handler, FUNCTIONS):
                named = (arg for arg in handler.args.args if arg.arg in self.placeholders)
                yield from (("route parameter", arg.arg, arg) for arg in named)

    def classify(self, file: str, node: ast.AST, parent: ast.AST):
        """Yield (kind, name, node) for what a statement defines."""
        top, member = isinstance(parent, ast.Module), isinstance(parent, ast.ClassDef)
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)) and self.is_view(node, parent):
            yield "view", node.name, node
            yield from self.route_parameters(node)
        elif isinstance(node, FUNCTIONS):
            if node.name in self.dependencies:
                yield from self.route_parameters(node)
            if top:
                yield "function", node.name, node
            elif member and node.name in self.in_templates:
                yield "template method", node.name, node
        elif target := assigned(node):
            if member and is_field(parent, node):
                yield "field", target.id, target
            elif top and target.id.isupper() and SETTINGS_FILE.search(file):
                yield "setting", target.id, target

    def definitions(self, file: str):
        for parent in ast.walk(self.trees[file]):
            for node in ast.iter_child_nodes(parent):
                if isinstance(node, ast.stmt):
                    yield from self.classify(file, node, parent)


def symbols(application) -> list[Symbol]:
    census, found = Census(application), []
    for file in census.trees:
        text = read_text(application.home / file)
        index = common.locator(text)
        for kind, name, node in census.definitions(file):
            if not name.endswith("__"):
                at = re.compile(rf"\b{name}\b").search(text, index(node.lineno, node.col_offset))
                found.append(Symbol(application, file, kind, name, to_position(text, at.start())))
    return found
