"""Signs in source that a missing name is expected, or that names are made at run time."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from surehand.semantic.scopes import BARE_EXCEPT, PLATFORM, TYPING, Guards
from surehand.syntax.nodes import dotted, last_name, string_value

_PLATFORM_WORD = re.compile(
    r"version_info|hexversion|platform|system|implementation|python_version|PYPY|CYGWIN|JYTHON"
    r"|_?(?:IS_)?(?:PY\d\w*|WIN(?:DOWS|32)?|MAC(?:OS)?|LINUX|POSIX)|\w*_VERSION|VERSION"
)
_EXPECTING = ("suppress", "raises", "assertRaises", "assertRaisesRegex", "assertRaisesMessage")
_LOOKS_FOR_FILE = ("exists", "isfile", "is_file", "find_spec")
_READING_METHODS = ("get", "keys", "items", "values", "copy")
_READING_CALLS = ("eval", "sorted", "list", "set", "dict", "len", "format_map", "get_type_hints")
MAY_WRITE_GLOBALS = ("globals(", "locals(", "vars(", "exec(", "sys.modules", "_convert_", "_enum")


def of_condition(test: ast.expr, nodes: list[ast.AST]) -> tuple[Guards, Guards]:
    """Return the guards of an `if` body, and of its `else`. `nodes` are all those of the test."""
    negated = isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not)
    if last_name(test.operand if isinstance(test, ast.UnaryOp) else test) == "TYPE_CHECKING":
        typing = frozenset({TYPING})
        return (frozenset(), typing) if negated else (typing, frozenset())
    guards = frozenset({PLATFORM}) if any(map(_asks_platform, nodes)) else frozenset()
    # An import under `if path.exists():` is as optional as one under `try`.
    is_optional = not negated and any(
        isinstance(each, ast.Call) and last_name(each) in _LOOKS_FOR_FILE for each in nodes
    )
    return guards | {"ImportError"} if is_optional else guards, guards


def _asks_platform(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return dotted(node.func) in ("globals", "locals", "dir", "vars")
    if isinstance(node, ast.Attribute):
        return bool(_PLATFORM_WORD.fullmatch(node.attr)) or dotted(node) == "os.name"
    return isinstance(node, ast.Name) and bool(_PLATFORM_WORD.fullmatch(node.id))


def of_handlers(handlers: list[ast.ExceptHandler]) -> Guards:
    return frozenset(name for handler in handlers for name in _caught(handler.type))


def of_manager(manager: ast.expr) -> Guards:
    if isinstance(manager, ast.Call) and last_name(manager) in _EXPECTING and manager.args:
        return frozenset(name for each in manager.args for name in _caught(each))
    return frozenset()


def expects(guards: Guards, error: str) -> bool:
    return error in guards and BARE_EXCEPT not in guards


def _caught(kinds: ast.expr | None) -> Iterator[str]:
    for kind in kinds.elts if isinstance(kinds, ast.Tuple) else [kinds]:
        name = last_name(kind)
        if kind is None:
            yield from ("NameError", "AttributeError", "ImportError", BARE_EXCEPT)
        elif name in ("Exception", "BaseException", "ModuleNotFoundError"):
            yield "ImportError"
        else:
            yield "NameError" if name == "UnboundLocalError" else name


def writes_globals(statement: ast.stmt) -> bool:
    """Whether it may add to its module's names in a way that no assignment shows."""
    in_function = isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
    namespaces = ("globals",) if in_function else ("globals", "locals", "vars")
    for parent in ast.walk(statement):
        for node in ast.iter_child_nodes(parent):
            match node:
                case ast.Call(func=ast.Name(name), args=[]) if name in namespaces:
                    if not _only_reads(parent):
                        return True
                case ast.Call(func=ast.Name("exec"), args=[_]) if not in_function:
                    return True
                case ast.Subscript(ast.Attribute(attr="modules"), ast.Name("__name__")):
                    if last_name(parent) not in ("getattr", "hasattr", "getmembers"):
                        return True
                case ast.Attribute(attr="_convert_" | "global_enum") | ast.Name("global_enum"):
                    return True
    return False


def _only_reads(parent: ast.AST) -> bool:
    if isinstance(parent, ast.Subscript):
        return isinstance(parent.ctx, ast.Load)
    if isinstance(parent, ast.Attribute):
        return parent.attr in _READING_METHODS
    if isinstance(parent, ast.Call):
        return last_name(parent) in _READING_CALLS
    return isinstance(parent, ast.Compare | ast.comprehension | ast.For | ast.BinOp | ast.keyword)


def set_attribute(call: ast.Call) -> tuple[ast.expr, ast.expr] | None:
    """The receiver and the name in a call such as `setattr(x, name, value)`."""
    match last_name(call), call.args, call.func:
        case "__setattr__", [name, _], ast.Attribute(receiver):
            return (ast.Name("self") if isinstance(receiver, ast.Call) else receiver), name
        case "setattr" | "__setattr__", [receiver, name, _], _:
            return receiver, name
        case "vars" | "update_wrapper", [receiver, *_], _:
            return receiver, call
    return None


def narrowing(test: list[ast.AST]) -> Iterator[tuple[str, ast.expr | None]]:
    """Yield each expression whose type a test's nodes may narrow, with any class they name."""
    compared = {}  # each `type(x)` of a `type(x) is C`, with its `C`
    for node in test:
        if isinstance(node, ast.Compare) and last_name(node.left) == "type":
            compared[node.left] = node.comparators[0]
        elif isinstance(node, ast.Call) and node.args and (subject := dotted(node.args[0])):
            name = last_name(node)
            if name in ("isinstance", "issubclass", "assertIsInstance") and len(node.args) > 1:
                yield subject, node.args[1]
            elif name.lstrip("_").startswith(("is", "has")) or name in ("callable", "type"):
                if name != "hasattr" or string_value(node.args[-1]) is not None:
                    yield subject, compared.get(node)
