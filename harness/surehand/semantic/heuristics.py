"""Inference that also reads what unannotated code does.

Diagnostics must never be wrong, so they trust only declarations. A rename has to decide about
every use, so it also follows return statements, fixtures, decorators and named tuples.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from surehand.semantic.fixtures import Fixtures, direct_mark, parametrized_values
from surehand.semantic.inference import Inference, reaching
from surehand.semantic.module import Module
from surehand.semantic.namespaces import Found
from surehand.semantic.narrowing import narrowed
from surehand.semantic.resolver import ModuleResolver
from surehand.semantic.scopes import Binding, Scope
from surehand.semantic.site import Site
from surehand.semantic.values import (
    UNKNOWN,
    Class,
    Form,
    Function,
    Instance,
    Value,
    Values,
    instances,
    union,
)
from surehand.syntax.nodes import (
    FunctionNode,
    decorator_names,
    dotted,
    last_line,
    last_name,
    string_value,
    strings_in,
)
from surehand.syntax.words import WORD
from surehand.workspace.document import Document

# Something in a package that is not installed, and whatever comes of calling that.
UNSEEN, UNSEEN_RESULT = Form("unseen"), Form("unseen result")
_PASS_ON_FIRST = ("copy", "deepcopy", "replace", "evolve", "partial", "closing", "proxy")
_IMPORTERS = ("import_module", "importorskip")


def is_known(values: Values) -> bool:
    return bool(values) and None not in values


def tuple_fields(call: ast.AST | None) -> list[ast.Constant]:
    """The strings that name the fields in `namedtuple(...)` or `NamedTuple(...)`."""
    match call:
        case ast.Call(args=[_, fields, *_]) if last_name(call) == "namedtuple":
            return strings_in(fields)
        case ast.Call(args=[_, ast.List(pairs) | ast.Tuple(pairs)]):
            if last_name(call) == "NamedTuple":
                return [string for pair in pairs for string in strings_in(pair)[:1]]
    return []


class HeuristicInference(Inference):
    def __init__(self, resolver: ModuleResolver, fixtures: Fixtures) -> None:
        super().__init__(resolver)
        self.fixtures = fixtures

    def at(self, site: Site) -> Values:
        assert isinstance(site.node, ast.expr)
        return self.infer(site.module, site.scope, site.node) or UNKNOWN

    def _narrowed(self, module: Module, scope: Scope, node: ast.expr) -> Values:
        return narrowed(self, Site(module, scope, node), self._infer(module, scope, node))

    def _infer(self, module: Module, scope: Scope, node: ast.expr) -> Values:
        def of(part: ast.expr) -> Values:
            return self.infer(module, scope, part)

        match node:
            case ast.Name(name) if scope.kind == "module":
                if binding := _last_assignment(module, scope, name):
                    return self.bound(module, binding)
            case ast.Name(name) if scope.kind == "function" and name in scope.bindings:
                if earlier := _assignments_before(Site(module, scope, node), name):
                    return self.value_of(reaching(Found(module, scope, name, earlier), scope, node))
            case ast.BinOp(left, ast.Add() | ast.Mod() | ast.Mult()):
                values = of(left)
                if values and all(_is_builtin(each) for each in values):
                    return values
            case ast.ListComp(element) | ast.GeneratorExp(element):
                inner = next((each for each in scope.block.scopes if each.node is node), scope)
                return self.instance_of("list", (self.infer(module, inner, element),))
            case ast.Dict(keys, items) if 0 < len(items) < 10 and all(keys):
                return self.instance_of("dict", (UNKNOWN, union(map(of, items))))
            case ast.Subscript(owner, index) if dotted(owner) == "sys.modules":
                is_own = dotted(index) == "__name__"
                return (
                    module if is_own else self.resolver.find(string_value(index) or "?", module),
                )
        return super()._infer(module, scope, node)

    def _call(self, module: Module, scope: Scope, node: ast.Call) -> Values:
        name = last_name(node.func)
        if fields := tuple_fields(node):
            return (_named_tuple(module, node, fields),)
        if node.args and (text := string_value(node.args[0])) and name in _IMPORTERS:
            return (self.resolver.find(text, module) or UNSEEN,)
        if name == "getattr" and len(node.args) > 1 and (text := string_value(node.args[1])):
            return union(self.attribute(v, text) for v in self.infer(module, scope, node.args[0]))
        if name == "next" and node.args:
            return union(self.step(v, "each") for v in self.infer(module, scope, node.args[0]))
        if name == "_replace" and isinstance(node.func, ast.Attribute):
            return self.infer(module, scope, node.func.value)
        if name in _PASS_ON_FIRST and node.args:
            if all(map(is_library_function, self.infer(module, scope, node.func))):
                return self.infer(module, scope, node.args[0])
        return super()._call(module, scope, node)

    def _bound(self, module: Module, binding: Binding) -> Values:
        source = binding.imported.module if binding.imported else "."
        if not source.startswith(".") and not self.resolver.find(source.partition(".")[0], module):
            return (UNSEEN,)
        values = super()._bound(module, binding)
        if binding.annotation and binding.value and not any(values):
            return union([self.infer(module, binding.scope, binding.value), UNKNOWN])
        return values

    def attribute(self, value: Value, name: str) -> Values:
        return (value,) if value in (UNSEEN, UNSEEN_RESULT) else super().attribute(value, name)

    def called(self, callee: Value) -> Values:
        if callee in (UNSEEN, UNSEEN_RESULT):
            return (UNSEEN_RESULT,)
        if isinstance(callee, Instance) and callee.of.name == "FunctionType" and callee.items:
            return callee.items[0]
        return (Instance(callee),) if isinstance(callee, Class) else super().called(callee)

    def decorated(self, function: Function) -> Values:
        """A wrapper is taken to pass its arguments on. It may be an object with more to it."""
        scope, values = function.scope.outer, super().decorated(function)
        if is_known(values) or not scope or function.module.is_library:
            return (function,)
        outermost = self.infer(function.module, scope, function.node.decorator_list[0])
        made = union(map(self.called, outermost))
        return (function, *(v for v in made if isinstance(v, Instance) and scope.kind != "class"))

    def _member(self, found: Found, receiver: Instance | Class) -> Values:
        """Projects write their own kinds of `property`."""
        first = found.bindings[0]
        is_property = any(name.lower().endswith("property") for name in decorator_names(first.node))
        if (
            is_property
            and first.inner
            and first.kind == "function"
            and isinstance(receiver, Instance)
        ):
            return self.result(Function(found.module, first.inner, receiver))
        return super()._member(found, receiver)

    def _described(self, value: Value) -> Values:
        return (value,) if isinstance(value, Function) else super()._described(value)

    def unannotated(self, values: Values) -> Values:
        return values or UNKNOWN

    def parameter(self, module: Module, binding: Binding) -> Values:
        values = super().parameter(module, binding)
        if any(values) or module.is_library or not isinstance(binding.scope.node, FunctionNode):
            return values
        function = Function(module, binding.scope)
        if binding.scope.node.name.startswith("test") and (
            mark := direct_mark(function, binding.name)
        ):
            outer, given = binding.scope.parent, parametrized_values(mark, binding.name)
            assert outer
            return union(self.infer(module, outer, each) if each else UNKNOWN for each in given)
        if fixtures := self.fixtures.requested(function, binding.name):
            return self._produced(fixtures[0], unwrap=True)
        return self.passed(function, binding)

    def passed(self, function: Function, parameter: Binding) -> Values:
        """What callers give for an unannotated parameter."""
        return UNKNOWN

    def returned(self, function: Function) -> Values:
        values, declared = super().returned(function), function.node.returns
        if last_name(declared) == "Callable" and function.scope.parent:  # as a decorator's maker
            match declared:
                case ast.Subscript(_, ast.Tuple([_, result])):
                    made = self.annotations.read(function.module, function.scope.parent, result)
                    return self._function_that_gives(made) if any(made) else values
        if any(values) or function.module.is_stub:
            return values
        return self._produced(function, unwrap=False)

    def _function_that_gives(self, result: Values) -> Values:
        return instances(self.attribute(self.resolver.standard("types"), "FunctionType"), (result,))

    def _produced(self, function: Function, *, unwrap: bool) -> Values:
        """What the body returns or yields. With `unwrap`, the item and not the generator."""
        function.scope.block.expand()
        results = function.scope.results
        yields = [each for each in results if not isinstance(each, ast.Return)]
        values = union(self._results(function, yields or results)) or UNKNOWN
        if unwrap and not is_known(values) and any(declared := super().returned(function)):
            return union(self.step(each, "each") for each in declared) if yields else declared
        return self.instance_of("list", (values,)) if yields and not unwrap else values

    def _results(
        self, function: Function, results: Sequence[ast.Return | ast.Yield | ast.YieldFrom]
    ) -> Iterator[Values]:
        for result in results:
            if isinstance(result, ast.YieldFrom):
                yield UNKNOWN
            elif dotted(result.value or result) == "self" and function.receiver:
                yield (function.receiver,)
            elif result.value:
                yield self.infer(function.module, function.scope, result.value)


def is_library_function(value: Value) -> bool:
    if isinstance(value, Function):
        return value.module.is_library and value.receiver is None
    return value == UNSEEN or (isinstance(value, Class) and value.module.is_library)


def _is_builtin(value: Value) -> bool:
    return isinstance(value, Instance) and value.of.module.path.endswith("/builtins.pyi")


def _last_assignment(module: Module, scope: Scope, name: str) -> Binding | None:
    """Scripts and doctests use one name for many things in turn."""
    bindings = module.globals.get(name, [])
    if len(bindings) < 2 or any(each.scope.kind != "module" for each in bindings):
        return None
    here = module.starts[scope.block]
    earlier = [each for each in bindings if module.starts[each.scope.block] < here]
    if earlier and name not in scope.bindings:
        if isinstance(earlier[-1].scope.block.nodes[0], ast.Assign | ast.ClassDef | FunctionNode):
            return earlier[-1]
    return None


def _assignments_before(site: Site, name: str) -> tuple[Binding, ...]:
    """Without the later ones, `x = x.copy()` does not depend on itself. A loop brings them back."""
    bindings = site.scope.bindings[name]
    if len(bindings) < 2 or any(each.scope is not site.scope for each in bindings):
        return ()
    around = [parent for _, parent in site.ancestry()]
    loops = (each for each in around if isinstance(each, ast.For | ast.AsyncFor | ast.While))
    end = max(map(last_line, (site.node, *loops)))
    return tuple(
        each
        for each in bindings
        if last_line(each.node) <= end or each.annotation
        if each.value is not site.node and each.value not in around
    )


def _named_tuple(module: Module, call: ast.Call, fields: list[ast.Constant]) -> Value:
    """The class that the call makes, written out as a class statement."""
    name = "".join(WORD.findall(string_value(call.args[0]) or "")) or "Tuple"
    names = (word for field in fields for word in WORD.findall(str(field.value)))
    body = "".join(f"    {each}: ...\n" for each in names)
    text = f"from typing import NamedTuple\nclass {name}(NamedTuple):\n{body}"
    made = Module(Document(module.path, text), is_library=module.is_library)
    scopes = (each.inner for each in made.globals.get(name, ()))
    return next((Class(made, scope) for scope in scopes if scope), None)
