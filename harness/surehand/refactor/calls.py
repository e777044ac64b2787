"""Match the arguments of a call to parameters."""

from __future__ import annotations

import ast
from typing import NamedTuple

SPREAD, EXTRA, MAPPING = "*", "+", "**"


class Argument(NamedTuple):
    # A name; EXTRA for what `*args` takes; SPREAD from a `*x` onwards; MAPPING for `**x`.
    parameter: str
    node: ast.expr | ast.keyword

    @property
    def value(self) -> ast.expr:
        return self.node.value if isinstance(self.node, ast.keyword) else self.node


def positional_names(arguments: ast.arguments) -> list[str]:
    return [each.arg for each in (*arguments.posonlyargs, *arguments.args)]


def bind(arguments: ast.arguments, call: ast.Call, *, is_bound: bool) -> list[Argument]:
    """Return the arguments in the order in which they are evaluated."""
    names, found = positional_names(arguments)[is_bound:], list[Argument]()
    for node in call.args:
        if not names:
            name = EXTRA
        elif isinstance(node, ast.Starred) or (found and found[-1].parameter == SPREAD):
            name = SPREAD
        else:
            name = names.pop(0)
        found.append(Argument(name, node))
    return found + [Argument(each.arg or MAPPING, each) for each in call.keywords]
