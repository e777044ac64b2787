"""What takes a setting's name: the project's own `get_setting("PAGE_SIZE")`, or the environment."""

from __future__ import annotations

import ast
import re

from surehand.semantic.inference import Inference
from surehand.semantic.site import Site
from surehand.semantic.values import Function
from surehand.syntax.nodes import FunctionNode, dotted
from surehand.syntax.unparsing import unparse

_READS_BY_NAME = re.compile(r"getattr\((?:\w+\.)*settings, \w+[,)]|\.config(?:\[|\.get\()\w")
_READS_ELSEWHERE = re.compile(r"environ|getenv|\bopen\(|\.objects\b|\.query\b")
_READS_ENVIRONMENT = re.compile(r"(?:^|\.)(?:environ|getenv|env|config|setenv|delenv)(?:\.\w+)?$")


def is_read_as_setting(inference: Inference, string: Site) -> bool:
    """Return whether such a helper is given the string, or has it among its defaults."""
    for child, parent in string.ancestry():
        match parent:
            case ast.Call(callee) if child is not callee:
                helpers = inference.at(string.at(callee))
                return all(isinstance(each, Function) and _is_reader(each.node) for each in helpers)
            case ast.Assign([ast.Name(table)], ast.Dict(keys)) if string.node in keys:
                blocks = string.module.blocks_holding(table)
                nodes = (n for block in blocks for each in block.nodes for n in ast.walk(each))
                users = [n for n in nodes if isinstance(n, FunctionNode) and _reads(n, table)]
                return string.scope.kind == "module" and bool(users) and all(map(_is_reader, users))
            case ast.Tuple() | ast.keyword():
                continue
            case ast.Dict() if isinstance(string.at(parent).parent, ast.Assign):
                continue
        break
    return False


def _reads(function: ast.AST, name: str) -> bool:
    return any(isinstance(each, ast.Name) and each.id == name for each in ast.walk(function))


def _is_reader(function: ast.AST) -> bool:
    source = unparse(function)
    return bool(_READS_BY_NAME.search(source)) and not _READS_ELSEWHERE.search(source)


def is_environment(site: Site) -> bool:
    """Return whether the string names an environment variable, which is not the symbol."""
    match site.parent:
        case ast.Subscript(reader, key) | ast.Call(reader, [key, *_]) if key is site.node:
            name = dotted(reader)
            is_own_config = "config" in name and name != "config"  # as Flask's `app.config` is
            return _READS_ENVIRONMENT.search(name) is not None and not is_own_config
    return False
