"""The tests that a change deleted, skipped or emptied. That may hide what it broke."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from surehand.gate.interface import Definition, Interface
from surehand.jobs.check.successors import replacements
from surehand.semantic.spans import binding_span
from surehand.syntax.nodes import FunctionNode, is_docstring, last_name
from surehand.workspace.layout import is_test_file
from surehand.workspace.outcome import Finding

_SKIPS = re.compile(r"skip(?:if|If|Unless|Test)?|SkipTest|xfail|expectedFailure")
_ASSERTS = re.compile(r"_?(?:assert|check|expect|verify).*|raises|warns|fail")


def weakened_tests(interface: Interface) -> Iterator[Finding]:
    files = [each for each in interface.files if is_test_file(each.change.before.path)]
    arrived = [file.new[name] for file in files for name in file.added if _node(file.new[name])]
    # A test that was renamed or moved keeps its body or its name.
    kept = {key for each in arrived for key in (each.name, _body(each))}
    for file in files:
        for name, old in file.old.items():
            if not _node(old):
                continue
            new = file.new.get(name)
            if new is None:
                if kept.isdisjoint((old.name, _body(old))) and not replacements(file, name):
                    line = _finding(old, "", "").line
                    message = f"The test `{name}` is deleted (it was on line {line})."
                    yield Finding(
                        file.change.path, 1, 1, 1, 1, "warning", "test-deleted", message, ""
                    )
            elif _skips(file.new, name) > _skips(file.old, name):
                yield _finding(
                    new, "test-skipped", f"The test `{name}` is now skipped, or may fail."
                )
            elif _strength(new) < _strength(old):
                yield _finding(new, "test-emptied", f"The test `{name}` no longer checks anything.")


def _node(definition: Definition) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
    node = definition.bindings[-1].node if definition.bindings else None
    return node if definition.name.startswith("test") and isinstance(node, FunctionNode) else None


def _body(definition: Definition) -> str:
    return "".join(map(ast.dump, getattr(_node(definition), "body", ())))


def _skips(definitions: dict[str, Definition], name: str) -> int:
    """How many marks and calls skip the test: its own, its class's and its module's."""
    outer = name.rpartition(".")[0]
    nodes: list[ast.AST] = [each.node for each in definitions[name].bindings]
    for key in {outer, f"{outer}.pytestmark", "pytestmark"} & definitions.keys():
        for each in definitions[key].bindings:
            nodes += getattr(each.node, "decorator_list", [each.value] if each.value else [])
    names = (n for node in nodes for n in ast.walk(node) if isinstance(n, ast.Name | ast.Attribute))
    return sum(bool(_SKIPS.fullmatch(last_name(each))) for each in names)


def _strength(definition: Definition) -> int:
    """2 if the test asserts something, 1 if it only runs code, and 0 if it does nothing."""
    nodes: list[ast.AST] = []
    for statement in getattr(_node(definition), "body", ()):
        if isinstance(statement, ast.Return):
            break
        is_idle = isinstance(statement, ast.Assert) and isinstance(statement.test, ast.Constant)
        nodes += () if is_idle or is_docstring(statement) else ast.walk(statement)
    calls = [last_name(each) for each in nodes if isinstance(each, ast.Call)]
    if any(isinstance(n, ast.Assert | ast.Raise) for n in nodes) or any(
        map(_ASSERTS.fullmatch, calls)
    ):
        return 2
    return int(bool(calls))


def _finding(definition: Definition, code: str, message: str) -> Finding:
    binding, module = definition.bindings[-1], definition.module
    start, end = (module.starts[binding.scope.block][0] + at for at in binding_span(binding))
    return module.document.finding(start, end, code, message, "warning")
