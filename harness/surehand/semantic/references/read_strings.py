"""The strings that are really references."""

from __future__ import annotations

import ast
import re
from itertools import chain

from surehand.semantic.built_strings import text_around, whole_string
from surehand.semantic.heuristics import tuple_fields
from surehand.semantic.inference import Inference
from surehand.semantic.libraries import imported_name
from surehand.semantic.loaders import is_loader, loaded_as
from surehand.semantic.model import SemanticModel
from surehand.semantic.module import Module
from surehand.semantic.references.keywords import KEY_METHODS
from surehand.semantic.references.members import global_symbol, module_symbol
from surehand.semantic.references.read_code import name_symbol
from surehand.semantic.references.read_templates import read_inline_tag
from surehand.semantic.references.word_index import WordIndex
from surehand.semantic.site import Site, keyword_value
from surehand.semantic.symbols import Symbol
from surehand.semantic.values import UNSEEN, Class, Instance, Values, class_of, union
from surehand.syntax.nodes import dotted, last_name, string_value
from surehand.syntax.words import Span

REFLECTION = ("getattr", "hasattr", "setattr", "delattr")
# These take an object and then the name of one of its attributes.
_BY_NAME = (*REFLECTION, "getattr_static", "__setattr__", "__getattribute__")
_BY_PATH = ("resolve_name", "import_string")
_SELF_NAMING = (
    "TypeVar", "ParamSpec", "TypeVarTuple", "NewType", "NamedTuple", "TypedDict", "namedtuple",
    "Enum", "IntEnum", "StrEnum", "Flag", "IntFlag",
)  # fmt: skip
_JOIN_PATHS = ("os.path.join", "pathlib.Path")
_SHOW_TEXT = ("print", "debug", "info", "warning", "error", "exception")
_CLASS_LISTS = ("__slots__", "__match_args__")
_TRANSLATES = re.compile(r"_l?|\w*gettext\w*")
_PATH_BEFORE = re.compile(r"""(?:['"]|=\s*)((?:\w+[.:])+)\Z""")
_FIELD_BEFORE = re.compile(r"(?<!\{)\{(\w*)((?:\.\w+)*)\.\Z")


def read_string(index: WordIndex, site: Site, span: Span) -> None:
    """Add one occurrence within a string, as a reference if it is one and else as text."""
    if _is_readme(site):
        index.add_at(site, span, "prose")
        return
    is_whole = string_value(site.node) == index.word
    is_reference = (
        _in_list(index, site, span)
        or any(each.read_string(index, site, span) for each in index.model.frameworks)
        or (is_whole and (_as_argument(index, site, span) or _as_key(index, site, span)))
        or _in_path(index, site, span)
        or _in_loader(index, site, span)
        or read_inline_tag(index, site, span)
        or _in_format(index, site, span)
    )
    if not is_reference:
        index.add_at(site, span, "prose" if isinstance(site.parent, ast.Expr) else "text")


def _is_readme(string: Site) -> bool:
    """A tool that writes `setup.py` copies the README into it."""
    match string.parent:
        case ast.keyword("long_description") | ast.Assign([ast.Name("long_description")]):
            return True
        case ast.Dict(keys, values) if string.node in values:
            return string_value(keys[values.index(string.node)]) == "long_description"
    return False


def is_shown(string: Site) -> bool:
    """Return whether it is printed or logged, and so only for people to read."""
    return last_name(string.argument_of) in _SHOW_TEXT


def call_around(site: Site) -> ast.Call | None:
    """The call of which the string is an argument, perhaps within a list."""
    for _, parent in site.ancestry():
        if not isinstance(parent, ast.List | ast.Tuple | ast.keyword | ast.JoinedStr | ast.BinOp):
            return parent if isinstance(parent, ast.Call) else None
    return None


def is_in_prose_or_path(string: Site) -> bool:
    """As in `_("photos")`, `"No {}.".format("photos")` and `root / "photos"`, so it is no name."""
    call = string.argument_of
    match call or string.parent:
        case ast.Call(ast.Attribute(ast.Constant(str(frame)), "format")):
            return " " in frame and not re.search(r"[=(<>]|[A-Z]{3}|\bfrom\b", frame)  # no code
        case ast.Call() if call and imported_name(string.at(call)) in _JOIN_PATHS:
            return True
        case ast.BinOp(op=ast.Div()) | ast.Assign([ast.Attribute(_, "short_description")]):
            return True
    return _TRANSLATES.fullmatch(last_name(call)) is not None


def is_filled(string: Site, field: str) -> bool:
    """Return whether a keyword of `format`, or a key after `%`, is written out for the field."""
    call = string.argument_of
    whole = string.at(call) if call and _TRANSLATES.fullmatch(last_name(call)) else string
    match whole.parent:
        case ast.Attribute() as method:
            return keyword_value(whole.at(method).call, field) is not None
        case ast.BinOp(text, ast.Mod(), ast.Dict(keys)) if text is whole.node:
            return field in map(string_value, keys)
    return False


def _assigned_name(site: Site) -> str:
    statement = next((p for _, p in site.ancestry() if isinstance(p, ast.stmt)), None)
    match statement:
        case ast.Assign([target, *_]) | ast.AnnAssign(target) | ast.AugAssign(target):
            return dotted(target)
        case ast.Expr(ast.Call(ast.Attribute(owner, "append" | "extend" | "remove" | "insert"))):
            return dotted(owner)
    return ""


def _in_list(index: WordIndex, site: Site, span: Span) -> bool:
    """`__all__`, `__slots__`, `__match_args__`, and the fields of a named tuple."""
    module, word, inference = site.module, index.word, index.model.inference
    name, call = _assigned_name(site), call_around(site)
    is_listed = string_value(site.node) == word or last_name(site.parent) == "split"
    if name == "__all__" and is_listed:
        index.add_at(site, span, "name", global_symbol(inference, module, word))
    elif name in _CLASS_LISTS and is_listed and site.scope.kind == "class":
        symbol = Symbol(module, module.whole(site.scope), site.scope.mangled(word))
        index.add_at(site, span, "name", symbol).defines = name == "__slots__"
    elif call and site.node in tuple_fields(call):
        made = (each for each in inference.at(site.at(call)) if isinstance(each, Class))
        index.add_at(site, span, "name", *(Symbol.member(e, word) for e in made)).defines = True
    elif name == word and call and last_name(call) in _SELF_NAMING and call.args[:1] == [site.node]:
        index.add_at(site, span, "name", name_symbol(index, site))
    else:
        return False
    return True


def _as_argument(index: WordIndex, site: Site, span: Span) -> bool:
    call = site.parent
    if not isinstance(call, ast.Call):
        return False
    name, position = last_name(call.func), ([*call.args, site.node]).index(site.node)
    theirs = (each.takes_attribute_name for each in index.model.frameworks)
    is_by_name = any(name in names for names in (_BY_NAME, *theirs))
    if is_by_name and position == 1 and not dotted(call.func).startswith("self.__"):
        occurrence = index.add_attribute(site, span, call.args[0])
        occurrence.defines = name.strip("_") == "setattr" and not occurrence.is_open
    elif name in _BY_NAME and name.startswith("__") and isinstance(call.func, ast.Attribute):
        return position == 0 and bool(index.add_attribute(site, span, call.func.value))
    elif name == "attrgetter" or (name == "methodcaller" and position == 0):
        index.add_attribute(site, span, None)
    else:
        return False
    return True


def _as_key(index: WordIndex, site: Site, span: Span) -> bool:
    match parent := site.parent:
        case ast.Dict(keys) if site.node in keys:
            expected = index.model.callers.expected(site.at(parent))
            if rows := tuple(
                v for v in expected if (cls := class_of(v)) and is_typed_dict(index.model, cls)
            ):
                return bool(index.add_attribute(site, span, None, rows))
            return bool(index.add_reach(site, span, "key", index.keywords.of_dict(site.at(parent))))
        case ast.Subscript(container) | ast.Compare(_, [ast.In() | ast.NotIn()], [container]):
            pass
        case ast.Call(ast.Attribute(container, method), [first, *_]) if method in KEY_METHODS:
            if first is not site.node:
                return False
        case _:
            return False
    match container:
        case ast.Attribute(owner, "__dict__") | ast.Call(ast.Name("vars"), [owner]):
            index.add_attribute(site, span, owner)
        case ast.Call(ast.Name("globals")):
            index.add_at(
                site, span, "name", name_symbol(index, site._replace(scope=site.module.top))
            )
        case ast.Constant():
            return False
        case _:
            _in_container(index, site, span, container)
    return True


def _in_container(index: WordIndex, site: Site, span: Span, container: ast.expr) -> None:
    values = index.model.inference.at(site.at(container))
    cls = class_of(values[0]) if len(values) == 1 else None
    is_class = isinstance(values[0], Class) and isinstance(site.parent, ast.Subscript)
    if cls and is_class and not index.model.inference.hierarchy.mro(cls).has("Enum"):
        index.add_at(site, span, "name", name_symbol(index, site))  # `Stack["Item"]`
    elif cls and (is_class or is_typed_dict(index.model, cls)):
        index.add_attribute(site, span, container)
    else:
        index.add_reach(site, span, "key", index.keywords.of_container(site.at(container)))


def is_typed_dict(model: SemanticModel, cls: Class) -> bool:
    bases = (base for each in model.ancestors(cls) for base in each.node.bases)
    return any(last_name(base) == "TypedDict" for base in bases)


def path_before(text: str, start: int) -> str | None:
    """The `a.b.` or `a.b:` between a string's opening quote, or an `=`, and `start`."""
    match = _PATH_BEFORE.search(text, max(start - 300, 0), start)
    return match[1] if match else None


def follow(inference: Inference, module: Module, path: str) -> Values:
    """What `package.module.Class.` or `package.module:` leads to."""
    first, *rest = re.split("[.:]", path)[:-1]
    values: Values = (inference.resolver.find(first, module) or UNSEEN,)
    modules_left = path.partition(":")[0].count(".") if ":" in path else 0
    for position, name in enumerate(rest):
        values = union(
            (submodule,)
            if isinstance(each, Module)
            and (submodule := inference.resolver.submodule(each, name))
            and (position < modules_left or not _is_class(inference.attribute(each, name)))
            else inference.attribute(each, name)
            for each in values
        )
    return values


def _is_class(values: Values) -> bool:
    return any(isinstance(each, Class | Instance) for each in values)


def _in_path(index: WordIndex, site: Site, span: Span) -> bool:
    """`patch("package.module.word")`, and an entry point in `setup.py`."""
    whole = whole_string(site)
    call, is_setup = call_around(whole), site.module.path.endswith("setup.py")
    loaders = chain(_BY_PATH, *(each.takes_dotted_path for each in index.model.frameworks))
    is_loaded = call and last_name(call) in loaders and dotted(call.func) != "dict"
    is_target = call and is_loaded and call.args and whole.node in ast.walk(call.args[0])
    around = text_around(index.model.inference, site, span) if is_target or is_setup else None
    if not around:
        return False
    before, after = f'"{around[0]}', around[1][:1]
    path = path_before(before, len(before))
    if not is_target and ":" not in (path or ""):
        return False
    if not path and before.endswith("."):
        return bool(index.add_attribute(site, span, None))
    if not path:
        return after == "." and bool(index.add_at(site, span, "name", module_symbol(index.word)))
    values = follow(index.model.inference, site.module, path)
    if after == "." and (
        submodule := follow(index.model.inference, site.module, f"{path}{index.word}.")
    ):
        if any(isinstance(v, Module) and v.path.count(index.word) for v in submodule):
            if not isinstance(values[0], Module) or not _is_alias(values[0], index.word):
                return bool(index.add_at(site, span, "name", module_symbol(index.word)))
    return bool(index.add_attribute(site, span, None, values))


def _in_loader(index: WordIndex, site: Site, span: Span) -> bool:
    """`Word = get_class("package.module", "Word")`, which is an import by other means."""
    call, word = call_around(site), index.word
    if not call:
        return False
    bindings = site.module.names(site.scope).get(word, ())
    is_bound = any(each.value is call for each in bindings)
    found = loaded_as(index.model, site.module, call, word) if is_bound or is_loader(call) else ()
    if not found:
        return False
    symbol = global_symbol(index.model.inference, found[0].module, word)
    index.add_at(site, span, "name", symbol)
    if is_bound:
        index.tie(symbol, name_symbol(index, site))
    return True


def _is_alias(module: Module, word: str) -> bool:
    return any(getattr(each.node, "asname", None) for each in module.globals.get(word, ()))


def _filled_from(site: Site, span: Span) -> ast.expr | None:
    """Return the mapping that fills the string's fields, if the word is one of those fields."""
    before = site.block.text[max(span[0] - 2, 0) : span[0]]
    match site.parent:
        case ast.BinOp(_, ast.Mod(), right) if before == "%(":
            return right
        case ast.Attribute(_, "format" | "format_map") as method if before[1:] == "{" != before[0]:
            if (call := site.at(method).call) and len(call.args) + len(call.keywords) == 1:
                return next(chain(call.args, (k.value for k in call.keywords if not k.arg)), None)
    return None


def _in_format(index: WordIndex, site: Site, span: Span) -> bool:
    """Read `"{0.word}".format(x)`, and a `"{word}"` that is filled from variables or attributes."""
    match _filled_from(site, span):
        case ast.Call(ast.Name("locals" | "vars" | "globals" as source), []):
            scope = site.module.top if source == "globals" else site.scope
            symbol = name_symbol(index, site._replace(scope=scope))
            return bool(index.add_at(site, span, "name", symbol))
        case ast.Call(ast.Name("vars" | "asdict"), [owner]) | ast.Attribute(owner, "__dict__"):
            return bool(index.add_attribute(site, span, owner))
    field = _FIELD_BEFORE.search(site.block.text, max(span[0] - 100, 0), span[0])
    if not field:
        return False
    is_format = isinstance(site.parent, ast.Attribute) and site.parent.attr == "format"
    call, receiver = site.at(site.parent).call if site.parent and is_format else None, None
    if call and not field[2]:
        given = {str(i): each for i, each in enumerate(call.args)}
        given |= {"": call.args[0]} if len(call.args) == 1 else {}
        receiver = (given | {k.arg: k.value for k in call.keywords if k.arg}).get(field[1])
    return is_format and bool(index.add_attribute(site, span, receiver))
