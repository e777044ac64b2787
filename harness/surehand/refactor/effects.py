"""What evaluating an expression may do, and so whether two may change places.

Operators and subscripts are taken to change nothing. A call changes nothing only if it is to a
known builtin, or to a function of the project whose body is seen to change nothing.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from enum import IntEnum

from surehand.refactor.draft import Draft
from surehand.refactor.source import Comprehension, DefinitionNode, Source, walk
from surehand.semantic.module import Module
from surehand.semantic.site import Site
from surehand.semantic.values import Class, Function, Instance, Values
from surehand.syntax.nodes import FunctionNode, decorator_names, dotted, last_name, string_value
from surehand.syntax.unparsing import unparse


class Effect(IntEnum):
    NONE = 0  # its value is the same whenever it is evaluated
    READS = 1  # its value depends on state that other code may change
    ACTS = 2  # it may change state


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_IMMUTABLE = _words("int float complex bool str bytes range frozenset")
_COLLECTIONS = _IMMUTABLE | _words("list tuple dict set Sequence Mapping Collection deque")
_TOTAL = _words("len isinstance issubclass callable type id repr str bool abs hasattr cast slice")
_READERS = _TOTAL | _words("int float round divmod ord chr hex bin format getattr pow range hash")
_CONSUMERS = _words("sum min max any all sorted list tuple set frozenset dict bytes join")
_LAZY = _words("enumerate zip reversed iter map filter")
_TEXT_METHODS = _words(
    "strip lstrip rstrip lower upper title capitalize casefold startswith endswith replace format "
    "find rfind count partition rpartition removeprefix removesuffix ljust rjust center zfill "
    "isdigit isalpha isalnum isspace isupper islower expandtabs split rsplit splitlines"
)
_READING_METHODS = _TEXT_METHODS | _words(
    "encode decode index keys values items copy group groups start end span total_seconds"
)
_MATCHING = _words("match search fullmatch")
_MAPPING_METHODS = _words("get")  # of other objects, it may well fetch or dequeue
_MAPPINGS = _words("dict Mapping MutableMapping")
# The web frameworks agree on these, and seldom annotate them.
_KNOWN_MAPPING = re.compile(
    r"(?:.*\.)?(?:request\.(?:GET|POST|META|FILES|COOKIES|args|form|values|files|cookies|headers|"
    r"query_params|path_params)|cleaned_data|os\.environ|(?:current_)?app\.config)"
)
_ONLY_TEXT_METHODS = _TEXT_METHODS - _words(
    "replace format find count title center partition split"
)
_PURE_LIBRARY = re.compile(
    r"math\.\w+|re\.(escape|compile|match|search|fullmatch)|os\.path\.(join|\w+name|split\w*)|"
    r"base64\.\w*b\d\d\w+|(datetime\.)?timedelta|json\.(loads|dumps)"
)
_TRANSLATES = re.compile(r"_|_?n?p?gettext(?:_lazy)?")
_SWALLOWS = re.compile(r"suppress|ignore|raises|ExitStack", re.IGNORECASE)
_MAKERS = _words("list set dict sorted split rsplit splitlines copy")
_PLAIN_DECORATORS = {"staticmethod", "classmethod", "property", "lru_cache", "cache"}
_INERT_DECORATORS = _PLAIN_DECORATORS | _words(
    "cached_property setter getter deleter abstractmethod overload override final wraps dataclass "
    "contextmanager asynccontextmanager total_ordering no_type_check runtime_checkable deprecated"
)
_DEPTH = 3  # of calls that are followed


def in_order(node: ast.AST) -> Iterator[ast.AST]:
    """Yield a node's parts in the order in which Python finishes evaluating them."""
    children: Iterable[ast.AST | None]
    match node:
        case ast.Assign(targets, value):
            children = [value, *targets]
        case ast.AnnAssign(target, _, given) | ast.NamedExpr(target, given):
            children = [given, target]
        case ast.Dict(keys, values):
            children = [each for pair in zip(keys, values, strict=True) for each in pair]
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            rest = (n for n in ast.iter_child_nodes(node) if isinstance(n, ast.expr))
            children = [*node.generators, *rest]
        case ast.comprehension(target, source, tests):
            children = [source, target, *tests]
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
            children = [*getattr(node, "decorator_list", ()), node.args]
        case _:
            children = ast.iter_child_nodes(node)
    for child in filter(None, children):
        yield from in_order(child)
    yield node


def before(parts: Iterable[ast.AST], node: ast.AST) -> list[ast.AST]:
    """Return what has been evaluated of these parts when `node` starts."""
    inside, found = set(ast.walk(node)), []
    for each in (each for part in parts for each in in_order(part)):
        if each in inside and isinstance(each, ast.expr):
            break
        found.append(each)
    return found


def conflict(first: Effect, second: Effect) -> bool:
    return first + second > Effect.ACTS


def is_fresh(node: ast.AST) -> bool:
    """Tell whether each evaluation makes a new object that can be changed or used up."""
    match node:
        case ast.Tuple(items) | ast.BoolOp(_, items):
            return any(map(is_fresh, items))
        case ast.IfExp(_, left, right) | ast.BinOp(left, _, right):
            return is_fresh(left) or is_fresh(right)
        case ast.Call():
            return not _TRANSLATES.fullmatch(last_name(node)) and (
                last_name(node)
                not in (_READERS | _READING_METHODS | _MATCHING | _CONSUMERS | {"get"}) - _MAKERS
            )
        case ast.Subscript(_, ast.Slice()):
            return True
    return isinstance(node, ast.List | ast.Set | ast.Dict | ast.Lambda | Comprehension)


def is_only_read(source: Source, use: ast.AST, value: ast.AST) -> bool:
    """Tell whether a use of a fresh value neither changes it, uses it up nor keeps it."""
    if isinstance(value, ast.GeneratorExp) or last_name(value) in _LAZY:
        return False
    is_flat = not any(map(is_fresh, getattr(value, "elts", getattr(value, "values", ()))))
    match parent := source.parent(use):
        case ast.Subscript(ctx=ast.Load()) | ast.For() | ast.comprehension() | ast.Starred():
            return is_flat
        case ast.Compare(_, operators):
            return not any(isinstance(each, ast.Is | ast.IsNot) for each in operators) or any(
                isinstance(each, ast.Constant) for each in parent.comparators
            )
        case ast.Attribute(_, name):
            return is_flat and name in _READING_METHODS | _MAPPING_METHODS
        case ast.Call():
            return is_flat and last_name(parent) in (_READERS | _CONSUMERS) - {"id", "cast"}
    is_test = getattr(parent, "test", None) is use
    return is_test or isinstance(parent, ast.BinOp | ast.UnaryOp | ast.FormattedValue)


def is_consumed(source: Source, generator: ast.AST) -> bool:
    """Tell whether a generator is run at once, by the builtin that it is passed to."""
    call = source.parent(generator)
    return isinstance(call, ast.Call) and last_name(call) in _CONSUMERS | {"next", "extend"}


def unknown_decorators(node: DefinitionNode) -> list[ast.expr]:
    """Return the decorators that may keep the definition, or call it in a way of their own."""
    return [each for each in node.decorator_list if last_name(each) not in _INERT_DECORATORS]


def may_raise(node: ast.AST) -> bool:
    """Tell whether an expression can fail on values of the right type."""
    return any(
        (isinstance(each, ast.Subscript) and not isinstance(each.slice, ast.Slice))
        or (
            isinstance(each, ast.Call)
            and last_name(each) not in _TOTAL | _TEXT_METHODS | {"get", "_"}
        )
        or (
            isinstance(each, ast.BinOp)
            and isinstance(each.op, ast.Div | ast.FloorDiv | ast.Mod)
            and not isinstance(each.right, ast.Constant)
        )
        for each in in_order(node)
    )


class Effects:
    def __init__(self, draft: Draft, source: Source, depth: int = _DEPTH) -> None:
        self._draft, self._source, self._depth = draft, source, depth

    def of(self, node: ast.AST) -> Effect:
        return max(map(self.own, in_order(node)))

    def own(self, node: ast.AST) -> Effect:
        """Return the effect of one node, leaving out those of its parts."""
        match node:
            case ast.Call():
                return self._of_call(node)
            case ast.Attribute(ctx=ast.Load()):
                return self._of_attribute(node)
            case ast.Attribute() | ast.Subscript(ctx=ast.Store() | ast.Del()):
                return Effect.ACTS
            case ast.Name(name, ast.Load()):
                return Effect.READS if self._is_shared(name, node) else Effect.NONE
            case ast.Name(name):
                return Effect.ACTS if self._is_shared(name, node) else Effect.NONE
            case ast.AugAssign(target, _, value):
                is_number = self.is_a(target, _IMMUTABLE) or self.is_a(value, {"int", "float"})
                return Effect.NONE if is_number else Effect.ACTS
            case ast.comprehension(_, items) | ast.Starred(items, ast.Load()):
                return self.of_iterating(items)
            case ast.Subscript(table) if self.is_a(table, {"defaultdict"}):
                return Effect.ACTS
            case ast.Compare(_, [ast.In() | ast.NotIn()], [items]) if self._is_stream(items):
                return Effect.ACTS
            case ast.Compare(ops=[ast.Is() | ast.IsNot()]):
                return Effect.NONE
            case ast.BinOp() | ast.UnaryOp() | ast.Compare() | ast.Subscript():
                return self._reading(ast.iter_child_nodes(node))
            case ast.FormattedValue(value) | ast.IfExp(value):
                return self._reading([value])
            case ast.BoolOp(_, values):
                return self._reading(values[:-1])
            case ast.Await() | ast.Yield() | ast.YieldFrom() | ast.withitem() | ast.ClassDef():
                return Effect.ACTS
            case ast.NamedExpr() | ast.Import() | ast.ImportFrom():
                return Effect.ACTS
        return Effect.ACTS if getattr(node, "decorator_list", None) else Effect.NONE

    def of_iterating(self, node: ast.expr) -> Effect:
        """Iterating uses up an iterator, so it only reads what is known to be something else."""
        is_own = isinstance(node, Comprehension | ast.List | ast.Tuple | ast.Set | ast.Dict)
        is_view = isinstance(node, ast.Call) and last_name(node) in _READING_METHODS | _LAZY
        is_view |= isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice)
        is_kept = is_own or is_view or (self.is_a(node, _COLLECTIONS) and not self._is_stream(node))
        return Effect.READS if is_kept else Effect.ACTS

    def _is_stream(self, node: ast.expr) -> bool:
        """Inference takes a generator for a list, so a variable must be seen to hold a real one."""
        if not isinstance(node, ast.Name):
            return False
        source, doubtful = self._source, False
        for each in source.bindings(source.home(node.id, node)).get(node.id, ()):
            holder = each if isinstance(each, ast.arg) else source.parent(each)
            value, hint = getattr(holder, "value", None), getattr(holder, "annotation", None)
            if isinstance(value, ast.GeneratorExp) or last_name(value) in _LAZY:
                return True
            if hint and re.search(r"Iterator|Generator", source.text(hint)):
                return True
            is_made = isinstance(value, ast.List | ast.ListComp) or last_name(value) in _MAKERS
            doubtful |= "Iterable" in source.text(hint) if hint else not is_made
        return doubtful and self.is_a(node, {"list"})

    def swallows(self, manager: ast.expr) -> bool:
        """Tell whether a `with` block may end an exception, and go on below."""
        if _SWALLOWS.search(last_name(manager)):
            return True
        for value in self._draft.type_of(self._source, getattr(manager, "func", manager)):
            maker = value.of if isinstance(value, Instance) else value
            if isinstance(maker, Class) and _SWALLOWS.search(maker.name):
                return True
            if isinstance(maker, Class | Function) and not maker.module.is_library:
                for node in ast.walk(maker.node):
                    if isinstance(maker, Function) and isinstance(node, ast.ExceptHandler):
                        if not isinstance(node.body[-1], ast.Raise):
                            return True
                    elif isinstance(node, FunctionNode) and node.name in ("__exit__", "__aexit__"):
                        if re.search(r"\breturn (?!False|None)", unparse(node)):
                            return True
        return False

    def are_apart(self, store: ast.Attribute, value: ast.AST) -> bool:
        """Tell whether a value only reads plain attributes other than the one that is set."""
        for node in ast.walk(value):
            if isinstance(node, ast.Attribute):
                if node.attr in (store.attr, "__dict__") or self._definers(node.attr):
                    return False
            elif not isinstance(node, ast.Name) and self.own(node) > Effect.NONE:
                return False
        return not self._definers(store.attr)

    def is_a(self, node: ast.AST, classes: Iterable[str] = _IMMUTABLE) -> bool:
        """Tell whether an expression is surely of one of these standard classes."""
        match node:
            case ast.Constant(value):
                return value is None or type(value).__name__ in classes
            case ast.JoinedStr():
                return "str" in classes
            case ast.BinOp(left, _, right):
                return self.is_a(left, classes) and self.is_a(right, classes)
            case ast.Subscript(text) if self.is_a(text, {"str"}):
                return "str" in classes
            case ast.UnaryOp(_, operand):
                return self.is_a(operand, classes)
        values = self._draft.type_of(self._source, node)
        return bool(values) and all(
            isinstance(each, Instance) and each.of.module.is_library and each.of.name in classes
            for each in values
        )

    def _reading(self, nodes: Iterable[ast.AST]) -> Effect:
        operands = (n for n in nodes if isinstance(n, ast.expr) and not isinstance(n, ast.Slice))
        is_fixed = all(self.is_a(each) or self._is_unchanged(each) for each in operands)
        return Effect.NONE if is_fixed else Effect.READS

    def _is_unchanged(self, node: ast.AST) -> bool:
        """Tell whether this is a `**kwargs` that its function only looks things up in."""
        source = self._source
        home = source.home(node.id, node) if isinstance(node, ast.Name) else None
        if not isinstance(home, FunctionNode) or not home.args.kwarg:
            return False
        name, parent = home.args.kwarg.arg, source.parent(node)
        is_lookup = isinstance(parent, ast.Subscript) or last_name(parent) == "get"
        return (
            is_lookup
            and last_name(node) == name
            and all(
                is_only_read(source, each, ast.Dict([], [])) for each in source.names(name, home)
            )
        )

    def _is_shared(self, name: str, node: ast.AST) -> bool:
        """Tell whether a call can rebind the name, through `global` or `nonlocal`."""
        pattern = rf"\b(?:global|nonlocal) [\w, ]*\b{name}\b"
        return re.search(pattern, self._source.document.text) is not None

    def _of_attribute(self, node: ast.Attribute) -> Effect:
        model, parent = self._draft.model, self._source.parent(node)
        is_called = isinstance(parent, ast.Call) and parent.func is node
        owners = self._draft.type_of(self._source, node.value)
        if is_called or (owners and all(isinstance(o, Module) and o.is_library for o in owners)):
            is_set = dotted(node).startswith("sys.") or (not is_called and self._stores(node.attr))
            return Effect.READS if is_set and not is_called else Effect.NONE
        getters = [
            (source, each)
            for path in model.texts.sources_holding(node.attr)
            if f"def {node.attr}(" in model.texts.of(path).content
            for source in [self._draft.source(path)]
            for each in ast.walk(source.tree)
            if isinstance(each, FunctionNode) and each.name == node.attr
            if "property" in decorator_names(each)
        ]
        if getters:
            return max(Effect.READS, *(self._of_body(*each) for each in getters))
        makers = {getattr(site.scope.node, "name", "") for site in self._stores(node.attr)}
        here = self._source.function_of(node)
        is_fixed = makers == {"__init__"} and getattr(here, "name", "") != "__init__"
        is_fixed = is_fixed or (not makers and self._is_constant(node, owners))
        is_fixed = is_fixed and not re.search("setattr|__dict__", self._source.document.text)
        return Effect.NONE if is_fixed else Effect.READS

    def _is_constant(self, node: ast.Attribute, owners: Values) -> bool:
        """Tell whether it is a class's constant or manager, or `self.name` is a class's literal."""
        if owners and all(isinstance(each, Class) for each in owners):
            is_own = not any(isinstance(c, Class) and c.module.is_library for c in owners)
            return is_own and (node.attr.isupper() or node.attr == "objects")
        classes = (each for each in self._source.around(node) if isinstance(each, ast.ClassDef))
        owner = next(classes, None) if dotted(node.value) in ("self", "cls") else None
        bound = self._source.bindings(owner).get(node.attr, []) if owner else []
        parents = [self._source.parent(each) for each in bound]
        return bool(parents) and all(
            isinstance(each, ast.Assign) and isinstance(each.value, ast.Constant | ast.Tuple)
            for each in parents
        )

    def _stores(self, name: str) -> list[Site]:
        return [
            site
            for site in self._draft.model.uses(name)
            if isinstance(site.node, ast.Attribute) and not isinstance(site.node.ctx, ast.Load)
        ]

    def _of_call(self, call: ast.Call) -> Effect:
        name, callees = last_name(call), self._draft.type_of(self._source, call.func)
        functions = [c for c in callees if isinstance(c, Function) and not c.module.is_library]
        if _TRANSLATES.fullmatch(name) and call.args and isinstance(call.args[0], ast.Constant):
            return Effect.READS
        if functions:
            is_only = len(functions) == len(callees) and not any(
                map(self._is_overridden, functions)
            )
            return max(map(self._of_function, functions)) if is_only else Effect.ACTS
        operands: list[ast.AST] = [*call.args, *(each.value for each in call.keywords)]
        if isinstance(call.func, ast.Attribute):
            if _PURE_LIBRARY.fullmatch(dotted(call.func)) or name == "cast":
                return self._reading(operands)
            if name in _MATCHING and self.is_a(call.func.value, {"Pattern"}):
                return self._reading(operands)
            operands.append(call.func.value)
            is_known = name in _READING_METHODS or name == "join"
            if name in _MAPPING_METHODS:
                is_known = self._is_mapping(call.func.value)
            elif not self.is_a(call.func.value, _COLLECTIONS):
                is_known = is_known and not self._definers(name)
                if is_known and name in _ONLY_TEXT_METHODS:
                    operands.pop()  # a string, which nothing can change
        else:
            source = self._source
            is_builtin = source.home(name, call) is source.tree and name not in source.globals
            if is_builtin and name == "super":
                return Effect.NONE
            is_known = name == "cast" or (is_builtin and name in _READERS | _CONSUMERS | _LAZY)
            is_known &= isinstance(call.func, ast.Name) and name not in ("map", "filter")
        if not is_known or any(each.arg == "key" for each in call.keywords):
            return Effect.ACTS
        if name in _LAZY or (name in _CONSUMERS and len(call.args) == 1):
            return max(map(self.of_iterating, call.args), default=Effect.NONE)
        is_fixed = name in ("isinstance", "type", "int", "float", "round", "callable")
        return Effect.NONE if is_fixed else self._reading(operands)

    def _is_mapping(self, node: ast.expr) -> bool:
        """Tell by its class, by a framework's name for it, or by a lookup with a string."""
        if self.is_a(node, _MAPPINGS) or _KNOWN_MAPPING.fullmatch(dotted(node)):
            return True
        return bool(dotted(node)) and any(
            isinstance(each, ast.Subscript)
            and dotted(each.value) == dotted(node)
            and string_value(each.slice) is not None
            for each in ast.walk(self._source.function_of(node) or node)
        )

    def _definers(self, name: str) -> int:
        texts = self._draft.model.texts
        return sum(texts.of(p).content.count(f"def {name}(") for p in texts.sources_holding(name))

    def _is_overridden(self, function: Function) -> bool:
        return bool(function.scope.owner) and self._definers(function.node.name) > 1

    def _of_function(self, function: Function) -> Effect:
        source = self._draft.source(function.module.path)
        line = function.module.line_of(function.scope.block, function.node)
        nodes = (n for n in ast.walk(source.tree) if isinstance(n, FunctionNode))
        node = next((each for each in nodes if each.lineno == line), None)
        return self._of_body(source, node) if node else Effect.ACTS

    def _of_body(self, source: Source, function: FunctionNode) -> Effect:
        if not self._depth or not _PLAIN_DECORATORS.issuperset(decorator_names(function)):
            return Effect.ACTS
        inner, found = Effects(self._draft, source, self._depth - 1), Effect.READS
        raised = set(walk(n for n in ast.walk(function) if isinstance(n, ast.Raise)))
        for node in (n for each in function.body for n in in_order(each) if n not in raised):
            loops = isinstance(node, ast.For | ast.AsyncFor)
            found = max(found, inner.of_iterating(vars(node)["iter"]) if loops else inner.own(node))
            if found is Effect.ACTS:
                break
        return found
