"""From a keyword argument, or a key of a dict that is splatted, to the parameter that takes it."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

from surehand.semantic.heuristics import is_library_function
from surehand.semantic.hierarchy import is_record
from surehand.semantic.inference import Inference
from surehand.semantic.namespaces import Found
from surehand.semantic.references.members import meaning
from surehand.semantic.signatures import bind_arguments
from surehand.semantic.site import Site
from surehand.semantic.symbols import Symbol
from surehand.semantic.values import (
    UNKNOWN,
    UNSEEN,
    Class,
    Function,
    Instance,
    Value,
    Values,
    class_of,
)
from surehand.syntax.nodes import FunctionNode, decorator_names, dotted, last_name

KEY_METHODS = ("get", "pop", "setdefault")
COPIES = ("replace", "evolve")  # these take an object, and its fields as keywords
ONLY_READ = ("print", "len", "str", "repr", "dump", "dumps", "assertEqual", "assertDictEqual")
_CONSTRUCTORS = ("__init__", "__new__")


@dataclass
class Reach:
    """Where one keyword ends up."""

    symbols: dict[Symbol, None] = field(default_factory=dict)  # in the order in which they are met
    unknown: list[Site] = field(default_factory=list)  # calls of we know not what
    escapes: bool = False  # in a dict that we lose sight of
    ends: list[Site] = field(default_factory=list)  # where that dict is handed on or compared

    @property
    def is_taken(self) -> bool:
        return any(each.is_parameter or each.owner for each in self.symbols)


def parameter(function: Function, word: str) -> Symbol | None:
    """The parameter that takes the word as a keyword."""
    arguments = function.node.args
    if any(each.arg == word for each in (*arguments.args, *arguments.kwonlyargs)):
        function.scope.block.expand()
        return Symbol(function.module, function.scope, word)
    return None


def taker(function: Function, word: str) -> Symbol | None:
    """That parameter, or else the word's entry in `**kwargs`."""
    rest = function.node.args.kwarg
    entry = Symbol(function.module, function.scope, f"{rest.arg}[{word}]") if rest else None
    return parameter(function, word) or entry


def methods(cls: Class, name: str) -> list[Function]:
    """The class's own definitions of a method: more than one if it is overloaded."""
    bindings = cls.module.names(cls.scope).get(name, ())
    return [Function(cls.module, b.inner) for b in bindings if b.inner and b.kind == "function"]


class Keywords:
    def __init__(self, inference: Inference, word: str, functions: list[Function]) -> None:
        """`functions` are those of the project that have the word as a parameter."""
        self._inference = inference
        self._word = word
        self._functions = functions

    def of_call(self, site: Site, reach: Reach | None = None) -> Reach:
        reach, call = reach or Reach(), site.node
        assert isinstance(call, ast.Call)
        callees, name = self._inference.at(site.at(call.func)), last_name(call.func)
        owner = call.func.value if isinstance(call.func, ast.Attribute) else None
        owners = self._inference.at(site.at(owner)) if owner and any(callees) else ()
        if any(isinstance(each, Function) for each in owners):  # it is what its decorator made
            callees = tuple(filter(None, callees))
        for framework in self._inference.libraries.installed:
            callees = framework.forwards(self._inference, site) or callees
        if makes_dict(self._inference, site) and not any(map(self._names_it, callees)):
            return self.of_dict(site, reach)
        if name == "methodcaller":  # It gets its object later.
            callees = UNKNOWN
        is_query = any(isinstance(each, Class) for each in callees)  # which a framework forwards
        if name == "update" and owner and not is_query and not any(map(_is_own, callees)):
            self.of_container(site.at(owner), reach)
            reach.unknown += [site] * bool(behind_dict(owner) and reach.escapes)
            return reach
        is_copy = name in COPIES and all(map(is_library_function, callees))
        if copied := call.args[0] if is_copy and call.args else name == "_replace" and owner:
            callees = tuple(map(class_of, self._inference.at(site.at(copied))))
        if not any(map(self._names_it, callees)) and self._hands_on(site, reach):
            return reach
        is_definition = any(isinstance(each, Function) for each in callees)
        for callee in callees:
            is_told = self.of_callee(callee, reach) and (
                is_definition or not _is_any_callable(callee)
            )
            if not is_told and site not in reach.unknown:
                reach.unknown.append(site)
        return reach

    def of_callee(self, callee: Value, reach: Reach) -> bool:
        """False if there is no telling what the callee does with it."""
        if isinstance(callee, Class):
            return self._of_class(callee, reach)
        if isinstance(callee, Instance):
            called = self._inference.attribute(callee, "__call__")
            return all(
                isinstance(each, Function) and self.of_callee(each, reach) for each in called
            )
        if not isinstance(callee, Function):
            return callee == UNSEEN
        if symbol := parameter(callee, self._word):
            reach.symbols[symbol] = None
        elif (rest := callee.node.args.kwarg) and not callee.module.is_library:
            callee.scope.block.expand()
            self._of_variable(Found(callee.module, callee.scope, rest.arg, ()), reach)
        elif callee.module.is_library:
            return not callee.node.name.startswith("assert_")  # a mock checks a call of something
        return bool(symbol or callee.node.args.kwarg or reach.symbols)

    def _of_class(self, cls: Class, reach: Reach) -> bool:
        mro, own = self._inference.hierarchy.mro(cls), Reach(reach.symbols.copy())
        constructors: dict[str, list[Function]] = {}
        for each in mro.classes:
            constructors = {
                name: methods(each, name) for name in _CONSTRUCTORS if methods(each, name)
            } | constructors
            if is_record(each) and "__init__" not in constructors:
                break
        for function in (each for group in constructors.values() for each in group):
            self.of_callee(function, own)
        if not own.is_taken and not cls.module.is_library:  # records and models take their fields
            fields = (each for each in mro.classes if self._has_field(each))
            own.symbols |= {Symbol.member(each, self._word): None for each in fields}
        for function in self._functions if not cls.exact else ():
            if function.node.name in _CONSTRUCTORS and (owner := function.scope.owner):
                subclass = Class(function.module, function.module.whole(owner))
                if cls.itself in self._inference.hierarchy.mro(subclass).classes:
                    self.of_callee(function, own)
        reach.symbols |= own.symbols
        reach.unknown += own.unknown
        reach.escapes |= own.escapes
        reach.ends += own.ends
        return True

    def _has_field(self, cls: Class) -> bool:
        bindings = cls.module.names(cls.scope).get(self._word, ())
        is_set = any("setter" in decorator_names(each.node) for each in bindings)
        return is_set or any(each.kind in ("variable", "declaration") for each in bindings)

    def _names_it(self, callee: Value) -> bool:
        if isinstance(callee, Class):
            callee = next(iter(self._inference.attribute(Instance(callee), "__init__")), None)
        return isinstance(callee, Function) and parameter(callee, self._word) is not None

    def _hands_on(self, site: Site, reach: Reach) -> bool:
        """As `partial(f, word=1)` does: a function among the arguments takes the keyword."""
        assert isinstance(site.node, ast.Call)
        targets = [
            e.value for e in site.node.keywords if e.arg in ("target", "func", "cls", "action")
        ]
        for argument in (*site.node.args[:3], *targets):
            is_named = isinstance(argument, ast.Name | ast.Attribute)
            for value in self._inference.at(site.at(argument)) if is_named else ():
                handed = Reach(dict.fromkeys(s for s in reach.symbols if s.name != self._word))
                if isinstance(value, Function | Class) and self.of_callee(value, handed):
                    if handed.is_taken:
                        reach.symbols |= handed.symbols
                        return True
        return False

    def of_container(self, site: Site, reach: Reach | None = None) -> Reach:
        """For the `d` of `d["word"]`."""
        reach, found = reach or Reach(), None
        if whole := behind_dict(site.node):
            meant = meaning(self._inference, self._inference.at(site.at(whole)), self._word)
            reach.symbols |= dict.fromkeys(meant.symbols)
            reach.escapes |= meant.is_open
            return reach
        if isinstance(site.node, ast.Name):
            found = self._inference.namespaces.lookup(site.module, site.scope, site.node.id)
        if found:
            self._of_variable(found, reach)
        elif isinstance(site.node, ast.Attribute | ast.Call) and (home := self.home(site)):
            self._of_member(home, last_name(site.node), reach)
        else:
            reach.escapes = True
        return reach

    def home(self, site: Site) -> Function | None:
        """Return the one function that returns this dict, or that sets it as an attribute."""
        inference, homes = self._inference, list[Function]()
        match site.node:
            case ast.Call(callee):
                if isinstance(called := _only(inference.at(site.at(callee))), Function):
                    homes = [Function(called.module, called.scope)]
            case ast.Attribute(owner, name):
                cls = class_of(_only(inference.at(site.at(owner))))
                if found := cls and inference.hierarchy.member(cls, name):
                    homes = [Function(found.module, each.scope) for each in found.bindings]
        is_one = len(homes) == 1 and _is_own(homes[0]) and homes[0].scope.kind == "function"
        return homes[0] if is_one else None

    def _of_member(self, home: Function, name: str, reach: Reach) -> None:
        """Follow a dict to each use of its attribute, or to each call of its function."""
        entry = Symbol(home.module, home.scope, f".{name}[{self._word}]")
        if entry in reach.symbols:
            return
        reach.symbols[entry], reach.escapes = None, True  # Not every use may be typed.
        for module in self._inference.search(name) or ():
            for block in module.blocks_holding(name):
                for use in (*block.attributes, *block.calls):
                    site = Site(module, use.scope, use.node)
                    is_read = not isinstance(getattr(use.node, "ctx", None), ast.Store)
                    if last_name(use.node) == name and is_read and self.home(site) == home:
                        self.of_dict(site, reach)

    def _of_variable(self, found: Found, reach: Reach) -> None:
        module, name = found.module, found.name
        entry = Symbol(module, module.whole(found.scope), f"{name}[{self._word}]")
        if entry in reach.symbols:
            return
        reach.symbols[entry] = None
        is_local = found.scope.kind == "function"
        is_global = found.scope.kind == "module"
        is_private = is_global and list(self._inference.search(name) or ()) == [module]
        reach.escapes |= not is_local and not is_private
        for block in [found.scope.block] if is_local else module.blocks_holding(name):
            for use in block.names:
                if dotted(use.node) == name and module.home_of(name, use.scope) is entry.scope:
                    self.of_dict(Site(module, use.scope, use.node), reach)

    def of_dict(self, site: Site, reach: Reach | None = None) -> Reach:
        """Follow a dict from an expression to what is done with it."""
        reach, parent = reach or Reach(), site.parent
        above = site.at(parent).parent if parent else None
        match parent:
            case ast.keyword(arg=None) if isinstance(above, ast.Call):
                reach.ends.append(site)
                self.of_call(site.at(above), reach)
            case ast.keyword(arg="kwargs" | "kwds") if isinstance(above, ast.Call):
                reach.ends.append(site)
                reach.escapes |= not self._hands_on(site.at(above), reach)
            case ast.Assign([ast.Name() as target]) | ast.AnnAssign(ast.Name() as target):
                self.of_container(site.at(target), reach)
            case ast.Assign([ast.Attribute() as field]) if self.home(site.at(field)):
                reach.ends.append(site)
                self.of_container(site.at(field), reach)
            case ast.Return() if isinstance(site.scope.node, FunctionNode):
                reach.ends.append(site)
                self._of_member(Function(site.module, site.scope), site.scope.node.name, reach)
            case ast.Dict(keys, values) if _is_spread(site.node, keys, values):
                self.of_dict(site.at(parent), reach)
            case (
                ast.BinOp(op=ast.BitOr()) | ast.BoolOp() | ast.IfExp() | ast.Call(ast.Name("dict"))
            ):
                self.of_dict(site.at(parent), reach)
            case ast.Attribute(attr="copy") if above:
                self.of_dict(site.at(above), reach)
            case ast.Call(ast.Attribute(owner, "update")):
                self.of_container(site.at(owner), reach)
            case ast.Attribute(attr=method) if method in (*KEY_METHODS, "update"):
                pass
            case ast.Subscript() | ast.If() | ast.UnaryOp():
                pass
            case ast.BinOp(op=ast.Mod()):
                reach.ends.append(site)
            case _ if isinstance(parent, ast.Compare) or last_name(site.argument_of) in ONLY_READ:
                reach.ends.append(site)
            case _:
                frameworks = self._inference.libraries.installed
                receivers = [found for each in frameworks for found in each.receivers(site)]
                receivers += self._parameters_given(site)
                for found in receivers:
                    self._of_variable(found, reach)
                reach.escapes |= not receivers
                reach.ends += [site] * (not receivers)
        return reach

    def _parameters_given(self, site: Site) -> Iterator[Found]:
        """Those of the project's own functions that get the value as an argument."""
        call = site.argument_of
        for callee in self._inference.at(site.at(call.func)) if call else ():
            if call and isinstance(callee, Function) and _is_own(callee):
                callee.scope.block.expand()
                for name, argument in bind_arguments(call, callee).items():
                    if argument is site.node and name in callee.scope.bindings:
                        yield Found(callee.module, callee.scope, name, ())


def makes_dict(inference: Inference, call: Site) -> bool:
    """Return whether it calls `dict`, or a subclass that keeps its keywords as keys too."""
    callee, hierarchy = vars(call.node)["func"], inference.hierarchy
    classes = (each for each in inference.at(call.at(callee)) if isinstance(each, Class))
    makers = (hierarchy.member(e, "__init__") for e in classes if hierarchy.mro(e).has("dict"))
    return dotted(callee) == "dict" or any(each and each.module.is_library for each in makers)


def behind_dict(mapping: ast.AST) -> ast.expr | None:
    """Return the `x` of `x.__dict__` or `vars(x)`."""
    match mapping:
        case ast.Attribute(owner, "__dict__") | ast.Call(ast.Name("vars"), [owner]):
            return owner
    return None


def _is_any_callable(value: Value) -> bool:
    """Return whether it may stand for any function, as a `Callable` or a protocol does."""
    if not isinstance(value, Instance):
        return False
    is_standard = value.of.name in ("FunctionType", "partial", "Mock", "MagicMock", "AsyncMock")
    return is_standard or "Protocol" in map(last_name, value.of.node.bases)


def _only(values: Values) -> Value:
    return values[0] if len(values) == 1 else None


def _is_spread(node: ast.AST, keys: list[ast.expr | None], values: list[ast.expr]) -> bool:
    return any(key is None and value is node for key, value in zip(keys, values, strict=True))


def _is_own(callee: Value) -> bool:
    return isinstance(callee, Function) and not callee.module.is_library
