"""Faults that are certain, though no name is undefined. Only review looks for them."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import pairwise

from pyflakes import checker, messages

from surehand.lint.suspects import Suspect
from surehand.semantic.module import Module
from surehand.semantic.scopes import Binding, Block
from surehand.semantic.spans import binding_span
from surehand.syntax.nodes import decorator_names, last_name, string_value
from surehand.syntax.words import WORD

# The rules of pyflakes that are never a matter of taste, by the start of their class's name.
_RULES = {
    "MultiValueRepeatedKey": "duplicate-key",
    "PercentFormat": "format-string",
    "StringDotFormatInvalid": "format-string",
    "StringDotFormatMissing": "format-string",
    "StringDotFormatMixing": "format-string",
}
_HARMLESS = (messages.PercentFormatExtraNamedArguments,)


class _Checker(checker.Checker):
    def addBinding(self, node: object, value: object) -> None:
        """Bind nothing. Binding the builtins is most of a check, and we ask about no name."""


def other_faults(module: Module) -> Iterator[tuple[Block, Suspect]]:
    for block in module.blocks:
        yield from ((block, each) for each in dict.fromkeys(_literal_faults(block.expand())))
    yield from _hidden_tests(module)


def _literal_faults(block: Block) -> Iterator[Suspect]:
    """pyflakes is shown only the expressions that could be wrong: a whole file takes it long."""
    for node in block.literals:
        if isinstance(node, ast.Tuple) and node.elts and not _has_star(node):
            problem = "This condition is a tuple, so it is always true."
            yield Suspect("always-true", "", block.span(node), problem)
    nodes = [*block.literals, *(use.node for use in block.calls)]
    body: list[ast.stmt] = [
        ast.copy_location(ast.Expr(node), node)
        for node in nodes
        if isinstance(node, ast.expr) and _may_be_wrong(node)
    ]
    try:
        reports = _Checker(ast.Module(body, []), "").messages if body else []
    except RecursionError:
        return
    for report in reports:
        rule = type(report).__name__
        code = next((code for start, code in _RULES.items() if rule.startswith(start)), None)
        if code and not isinstance(report, _HARMLESS):
            text = report.message % report.message_args
            start = block.offset(report.lineno, report.col)
            word = WORD.match(block.text, start)
            span = start, word.end() if word else start + 1
            yield Suspect(code, "", span, f"{text[0].upper()}{text[1:]}.")


def _has_star(node: ast.Tuple) -> bool:
    return any(isinstance(each, ast.Starred) for each in node.elts)


def _may_be_wrong(node: ast.expr) -> bool:
    match node:
        case ast.Dict(keys):
            written = [k.value if isinstance(k, ast.Constant) else _dump(k) for k in keys if k]
            return len(set(written)) < len(written)
        case ast.BinOp(right=ast.List()):
            return False  # pyflakes counts its items, but only a tuple holds several arguments
        case ast.BinOp(text, ast.Mod()) | ast.Call(ast.Attribute(text, "format")):
            return string_value(text) is not None
    return False


def _dump(key: ast.expr) -> object:
    return ast.dump(key) if isinstance(key, ast.Name | ast.Tuple) else key


def _hidden_tests(module: Module) -> Iterator[tuple[Block, Suspect]]:
    classes = (each for block in module.blocks for each in block.scopes if each.kind == "class")
    for scope in dict.fromkeys([module.top, *map(module.whole, classes)]):
        for name, bindings in module.names(scope).items():
            for hidden, later in pairwise(bindings if name.lower().startswith("test") else ()):
                if _is_plain(hidden) and _is_plain(later) and not _is_read(module, hidden, later):
                    line = module.line_of(hidden.scope.block, hidden.node)
                    problem = (
                        f"`{name}` hides the test of that name on line {line}, which never runs."
                    )
                    yield (
                        later.scope.block,
                        Suspect("hidden-test", name, binding_span(later), problem),
                    )


def _is_plain(binding: Binding) -> bool:
    """Whether it is a definition that always runs."""
    around = getattr(binding.scope.node, "body", binding.scope.block.nodes)
    is_overload = "overload" in decorator_names(binding.node)
    return binding.inner is not None and binding.node in around and not is_overload


def _is_read(module: Module, first: Binding, second: Binding) -> bool:
    start, end = (module.line_of(each.scope.block, each.node) for each in (first, second))
    return any(
        last_name(use.node) == first.name and start < module.line_of(block, use.node) <= end
        for block in module.blocks_holding(first.name)
        for use in block.names
    )
