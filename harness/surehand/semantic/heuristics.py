"""What heuristic mode adds to inference.

Diagnostics must never be wrong, so they trust only declarations. A refactoring has to decide about
every use, so it also follows return statements, callers, decorators, loaders and named tuples.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from surehand.semantic.contexts import stored_anywhere
from surehand.semantic.hierarchy import own_member
from surehand.semantic.inference import Inference, reaching
from surehand.semantic.loaders import loaded_as, loaded_by, loaded_for
from surehand.semantic.module import Module
from surehand.semantic.namespaces import Found
from surehand.semantic.scopes import Binding, Scope
from surehand.semantic.site import Site, classes_in
from surehand.semantic.stores import filled, is_builtin, set_from_outside
from surehand.semantic.values import (
    UNKNOWN,
    UNSEEN,
    UNSEEN_RESULT,
    Class,
    Function,
    Instance,
    Value,
    Values,
    class_of,
    instances,
    is_known,
    union,
)
from surehand.syntax.nodes import (
    FunctionNode,
    dotted,
    last_line,
    last_name,
    string_value,
    strings_in,
)
from surehand.syntax.words import WORD
from surehand.workspace.document import Document
from surehand.workspace.layout import is_test_file

if TYPE_CHECKING:
    from surehand.semantic.model import SemanticModel

_MOST_FILES = 12  # a class with subclasses in more has too many to be worth reading
_PASS_ON_FIRST = ("copy", "deepcopy", "replace", "evolve", "partial", "closing", "proxy")
_PICK_ONE = ("min", "max", "random.choice")
_MAKE_ATTRIBUTES = ("namedtuple", "SimpleNamespace")
_IMPORTERS = ("import_module", "importorskip")


def tuple_fields(call: ast.AST | None) -> list[ast.Constant]:
    """The strings that name the fields in `namedtuple(...)` or `NamedTuple(...)`."""
    match call:
        case ast.Call(args=[_, fields, *_]) if last_name(call) == "namedtuple":
            return strings_in(fields)
        case ast.Call(args=[_, ast.List(pairs) | ast.Tuple(pairs)]):
            if last_name(call) == "NamedTuple":
                return [string for pair in pairs for string in strings_in(pair)[:1]]
    return []


class Heuristics:
    """A method that is given the declared answer improves on it. Others return () for no guess."""

    def __init__(self, model: SemanticModel) -> None:
        self._model = model
        self._inference = model.inference

    def expression(self, site: Site) -> Values:
        inference, (module, scope, node) = self._inference, site

        def of(part: ast.expr) -> Values:
            return inference.infer(module, scope, part)

        match node:
            case ast.Name(name) if scope.kind == "module":
                if binding := _last_assignment(module, scope, name):
                    return inference.bound(module, binding)
            case ast.Name(name) if scope.kind == "function" and name in scope.bindings:
                if earlier := _assignments_before(site, name):
                    found = Found(module, scope, name, earlier)
                    return inference.value_of(reaching(found, scope, node))
            case ast.BinOp(left, ast.Add() | ast.Mod() | ast.Mult(), right):
                if all(map(is_builtin, of(left))):
                    is_joined = isinstance(node.op, ast.Add)
                    return _joined(inference, of(left), of(right)) if is_joined else of(left)
            case ast.ListComp(element) | ast.GeneratorExp(element):
                inner = next((each for each in scope.block.scopes if each.node is node), scope)
                return inference.instance_of("list", (inference.infer(module, inner, element),))
            case ast.Dict(keys, items) if 0 < len(items) < 10 and all(keys):
                return inference.instance_of("dict", (UNKNOWN, union(map(of, items))))
            case ast.Subscript(owner, index) if dotted(owner) == "sys.modules":
                if dotted(index) == "__name__":
                    return (module,)
                return (inference.resolver.find(string_value(index) or "?", module),)
            case ast.Subscript(owner, ast.Constant(str(key))) if _is_rendered_context(site, owner):
                return inference.guess(stored_anywhere(inference, key))
            case ast.Call():
                return self._call(site, node)
        return ()

    def _call(self, site: Site, call: ast.Call) -> Values:
        inference, name = self._inference, last_name(call.func)
        if fields := tuple_fields(call):
            return (_named_tuple(site.module, call, fields),)
        if name == "_replace" and isinstance(call.func, ast.Attribute):
            return inference.at(site.at(call.func.value))
        if not call.args:
            return loaded_for(self._model, inference.at(site.at(call.func)))
        first = site.at(call.args[0])
        if name in _IMPORTERS and (text := string_value(first.node)):
            return (inference.resolver.find(text, site.module) or UNSEEN,)
        if name == "getattr" and len(call.args) > 1 and (text := string_value(call.args[1])):
            return union(inference.attribute(each, text) for each in inference.at(first))
        if name == "next" or (len(call.args) == 1 and dotted(call.func) in _PICK_ONE):
            defaults = [*call.args[1:], *(e.value for e in call.keywords if e.arg == "default")]
            items = (inference.step(each, "each") for each in inference.at(first))
            return union([*items, *(inference.infer(site.module, site.scope, e) for e in defaults)])
        if name in _PASS_ON_FIRST and all(
            map(is_library_function, inference.at(site.at(call.func)))
        ):
            return inference.at(first)
        return loaded_by(self._model, site.module, call)

    def bound(self, module: Module, binding: Binding, declared: Values) -> Values:
        inference, source = self._inference, binding.imported.module if binding.imported else "."
        if source[0] != "." and not inference.resolver.find(source.partition(".")[0], module):
            return (UNSEEN,)
        if isinstance(binding.value, ast.Call) and not any(isinstance(v, Class) for v in declared):
            if loaded := loaded_as(self._model, module, binding.value, binding.name):
                return loaded
        if binding.kind == "variable" and not binding.annotation and not module.is_library:
            declared = tuple(filled(self._model, module, binding, each) for each in declared)
        if any(declared):
            return declared
        if binding.kind == "parameter" and isinstance(binding.scope.node, ast.Lambda):
            return self._sorted_item(module, binding.scope) or declared
        is_passed = binding.kind == "parameter" and isinstance(binding.scope.node, FunctionNode)
        if is_passed and not module.is_library:
            if any(given := self._parameter(Function(module, binding.scope), binding)):
                return given
        if binding.annotation and binding.value:
            return union([inference.infer(module, binding.scope, binding.value), UNKNOWN])
        return declared

    def _sorted_item(self, module: Module, function: Scope) -> Values:
        """Return what `sorted(rows, key=lambda row: ...)` passes to its key."""
        assert function.node and function.parent
        site = Site(module, function.parent, function.node)
        match site.argument_of if getattr(site.parent, "arg", "") == "key" else None:
            case ast.Call(ast.Name("sorted" | "min" | "max"), [rows]) | ast.Call(
                ast.Attribute(rows, "sort")
            ):
                listed = self._inference.at(site.at(rows))
                return union(self._inference.step(each, "each") for each in listed)
        return ()

    def _parameter(self, function: Function, binding: Binding) -> Values:
        passed = self._model.callers.passed(function, binding)
        for framework in self._inference.libraries.installed:
            if (known := framework.parameter(self._inference, function, binding)) is not None:
                return union([known, tuple(filter(None, passed))])
        return passed

    def attribute(self, value: Value, name: str, declared: Values) -> Values:
        """A class may leave it to its subclasses to say what an attribute holds."""
        inference, cls = self._inference, class_of(value)
        if value in (UNSEEN, UNSEEN_RESULT):
            return (value,)
        if value is None:
            return inference.remembered(("of anything", name), lambda: self._by_name(name))
        if not cls or cls.module.is_library:
            return declared
        found = inference.hierarchy.member(cls, name)
        bindings = found.bindings if found else ()
        if bindings and all(type(e.node) is ast.Attribute and not e.annotation for e in bindings):
            declared = union([declared, set_from_outside(self._model, cls, name)])
        elif any(each.kind != "variable" or each.scope.kind != "class" for each in bindings):
            return declared
        if cls.exact:
            return declared
        if len(self._model.texts.subclasses(cls.name)) > _MOST_FILES:
            return declared
        below = (each for each in self._model.subclasses(cls) if own_member(each, name))
        theirs = [inference.declared_attribute(Instance(each), name) for each in below]
        is_placeholder = not any(declared) and all(e.scope.kind == "class" for e in bindings)
        return union(theirs if is_placeholder else [declared, *theirs]) or declared

    def _by_name(self, name: str) -> Values:
        """Return what a relation leads to from an unknown object, if no library has the name."""
        from surehand.semantic.references.library_text import LibraryText

        model, inference = self._model, self._inference
        owners = [c for e in inference.libraries.of_applications for c in e.having(inference, name)]
        if not owners or LibraryText(model, name).is_member_anywhere():
            return UNKNOWN
        if any(inference.search(name, each) for each in _MAKE_ATTRIBUTES):
            return UNKNOWN
        classes = (c for module in inference.search(name) or () for c in classes_in(module, name))
        owners += (each for each in classes if own_member(each, name))
        return inference.guess(union(inference.attribute(Instance(e), name) for e in owners))

    def called(self, callee: Value) -> Values:
        if callee in (UNSEEN, UNSEEN_RESULT):
            return (UNSEEN_RESULT,)
        if isinstance(callee, Instance) and callee.of.name == "FunctionType" and callee.items:
            return callee.items[0] or UNKNOWN
        return (Instance(callee),) if isinstance(callee, Class) else ()

    def decorated(self, function: Function) -> Values:
        """A wrapper is taken to pass its arguments on. It may be an object with more to it."""
        scope = function.scope.outer
        if not scope or function.module.is_library or scope.kind == "class":
            return (function,)
        outermost = self._inference.infer(function.module, scope, function.node.decorator_list[0])
        made = union(map(self._inference.called, outermost))
        return (function, *(each for each in made if isinstance(each, Instance)))

    def returned(self, function: Function, declared: Values) -> Values:
        inference = self._inference
        match function.node.returns:  # a decorator's factory says what the decorator makes
            case ast.Subscript(head, ast.Tuple([_, result])) if last_name(head) == "Callable":
                assert function.scope.parent
                made = inference.annotations.read(function.module, function.scope.parent, result)
                kind = inference.attribute(inference.resolver.standard("types"), "FunctionType")
                return instances(kind, (made,)) if any(made) else declared
        if any(declared) or function.module.is_stub:
            return declared
        bodies = (function, *self._overrides(function))
        return union(self.produced(each, unwrap=False) for each in bodies)

    def _overrides(self, method: Function) -> list[Function]:
        """Return the methods that may run in its place, since its receiver may be of a subclass."""
        cls, name = class_of(method.receiver), method.node.name
        texts, is_open = self._model.texts, cls and not cls.exact and not cls.module.is_library
        paths = texts.subclasses(cls.name) if cls and is_open else {}
        is_defined_again = any(
            texts.sources[each].content.count(f"def {name}(") > (each == method.module.path)
            for each in paths
        )
        if not cls or not is_defined_again or len(paths) > _MOST_FILES:
            return []
        below = ((each, own_member(each, name)) for each in self._model.subclasses(cls))
        return [
            Function(each.module, binding.inner, Instance(each))
            for each, found in below
            for binding in (found.bindings if found else ())
            if binding.inner and binding.kind == "function"
        ]

    def produced(self, function: Function, *, unwrap: bool) -> Values:
        """Return what the body returns or yields. With `unwrap`, the item and not the generator."""
        inference = self._inference
        function.scope.block.expand()
        results = function.scope.results
        yields = [each for each in results if not isinstance(each, ast.Return)]
        values = union(self._results(function, yields or results)) or UNKNOWN
        if unwrap and not is_known(values) and any(declared := inference.returned(function)):
            return union(inference.step(each, "each") for each in declared) if yields else declared
        return inference.instance_of("list", (values,)) if yields and not unwrap else values

    def _results(
        self, function: Function, results: Sequence[ast.Return | ast.Yield | ast.YieldFrom]
    ) -> Iterator[Values]:
        for result in results:
            if isinstance(result, ast.YieldFrom):
                yield UNKNOWN
            elif dotted(result.value or result) == "self" and function.receiver:
                yield (function.receiver,)
            elif result.value:
                yield self._inference.infer(function.module, function.scope, result.value)


def is_library_function(value: Value) -> bool:
    if isinstance(value, Function):
        return value.module.is_library and value.receiver is None
    return value == UNSEEN or (isinstance(value, Class) and value.module.is_library)


def _joined(inference: Inference, left: Values, right: Values) -> Values:
    """Return the sum of two lists or tuples, which holds the items of both."""
    lists = [each for each in left if isinstance(each, Instance) and each.items]
    items = union(inference.step(each, "each") for each in (*lists, *right)) if lists else ()
    # A tuple of one kind of item stands for one of any length.
    return (*(Instance(e.of, (items,)) for e in lists), *(e for e in left if e not in lists))


def _is_rendered_context(site: Site, mapping: ast.expr) -> bool:
    """Return whether it is a test's `response.context`, or one template's part of that."""
    whole = mapping.value if isinstance(mapping, ast.Subscript) else mapping
    is_named = isinstance(whole, ast.Attribute) and whole.attr in ("context", "context_data")
    return is_named and is_test_file(site.module.path)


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
