"""From a syntax tree back to source, which `ast.unparse` cannot always do before Python 3.12."""

from __future__ import annotations

import ast
import copy

_STAND_INS = 0x20000  # the start of some 42,000 rare ideographs, all printable


def unparse(node: ast.AST) -> str:
    try:
        return ast.unparse(node)
    except ValueError:  # A string in an f-string's field needs a backslash, as "\xa0" does.
        node = copy.deepcopy(node)
    fields = (each.value for each in ast.walk(node) if isinstance(each, ast.FormattedValue))
    stand_ins: dict[str, str] = {}
    for string in {each for field in fields for each in ast.walk(field)}:
        if isinstance(string, ast.Constant) and isinstance(string.value, str):
            for each in (c for c in string.value if not c.isprintable() or c in "\\'\""):
                stand_ins.setdefault(each, chr(_STAND_INS + len(stand_ins)))
            string.value = string.value.translate(str.maketrans(stand_ins))
    spelt = {ord(new): f"\\x{ord(c):02x}" if c.isascii() else c for c, new in stand_ins.items()}
    return ast.unparse(node).translate(spelt)
