"""The walk over expressions: it records uses, and the few bindings that expressions make."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from surehand.semantic import guards
from surehand.semantic.flow import Flow
from surehand.semantic.quoted import place_fields, quoted_type
from surehand.semantic.scopes import (
    LAZY,
    Binding,
    BindingKind,
    Block,
    Guards,
    Scope,
    ScopeKind,
    Step,
    Subscripts,
    Use,
)
from surehand.syntax.nodes import (
    FunctionNode,
    children,
    defaults_of,
    descendants,
    dotted,
    last_line,
    last_name,
    string_value,
)

_Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
_TYPE_MAKERS = frozenset({
    "Optional", "Union", "List", "Dict", "Set", "Tuple", "Type", "Callable", "Iterable",
    "Iterator", "Sequence", "Mapping", "Annotated", "list", "dict", "set", "tuple", "type",
})  # fmt: skip


class ExpressionWalker:
    """A method named after a node's class handles that kind of node."""

    def __init__(self, block: Block, scope: Scope, around: Guards = frozenset()) -> None:
        self.block = block
        self.scope = scope
        self.guards = around
        self.flow = Flow()
        self.holds = (0, 0)  # for a binding made now

    def visit(self, *nodes: ast.AST | None) -> None:
        pending = [*nodes[::-1]]  # not recursion, which a long sum would exhaust
        while pending:
            node = pending.pop()
            if node is None or type(node) is ast.Constant:
                continue
            handler: Callable[[Any], None] | None = getattr(self, type(node).__name__, None)
            if handler:
                handler(node)
                continue
            if isinstance(node, (ast.Dict, ast.BinOp)):
                self.block.literals.append(node)
            pending += children(node)[::-1]

    @contextmanager
    def guarded(self, more: Guards) -> Iterator[None]:
        before, self.guards = self.guards, self.guards | more if more else self.guards
        yield
        self.guards = before

    @contextmanager
    def inside(self, scope: Scope) -> Iterator[None]:
        before = self.scope, self.flow
        self.scope, self.flow = scope, Flow()
        yield
        self.scope, self.flow = before

    def new_scope(self, kind: ScopeKind, node: ast.AST) -> Scope:
        name = node.name if kind == "class" and isinstance(node, ast.ClassDef) else ""
        scope = Scope(kind, node, self.scope, self.block, name or self.scope.class_name)
        self.block.scopes.append(scope)
        return scope

    def bind(self, name: str, kind: BindingKind, node: ast.AST, **details: Any) -> Binding:
        binding = Binding(name, kind, node, self.scope, self.guards, self.holds, **details)
        key = self.scope.mangled(name)
        self._home(key).bindings.setdefault(key, []).append(binding)
        if kind != "declaration":
            self.flow.bind(key)
        return binding

    def _home(self, name: str) -> Scope:
        declaration = self.scope.declared.get(name)
        if isinstance(declaration, ast.Global):
            return self.block.scopes[0]
        home = self.scope.parent if declaration else None
        while home and (home.kind != "function" or name not in home.bindings):
            home = home.parent
        return home or self.scope

    def assign(
        self,
        target: ast.AST,
        value: ast.expr | None,
        steps: tuple[Step, ...] = (),
        annotation: ast.expr | None = None,
    ) -> None:
        if isinstance(target, ast.Name):
            kind: BindingKind = "declaration" if annotation and not value else "variable"
            self.bind(target.id, kind, target, value=value, steps=steps, annotation=annotation)
        elif isinstance(target, ast.Tuple | ast.List):
            is_plain = not any(isinstance(each, ast.Starred) for each in target.elts)
            for index, each in enumerate(target.elts):
                self.assign(each, value, (*steps, index if is_plain else "unknown"))
        elif isinstance(target, ast.Starred):
            self.assign(target.value, None)
        else:
            self.visit(target)
            if isinstance(target, ast.Attribute) and (owner := self._class_of(target.value)):
                self._store(owner, target.attr, target, value, steps, annotation)

    def _store(self, owner: Scope, name: str, node: ast.AST, *details: Any) -> None:
        binding = Binding(name, "variable", node, self.scope, self.guards, (0, 0), *details)
        owner.attributes.setdefault(self.scope.mangled(name), []).append(binding)

    def _class_of(self, receiver: ast.expr) -> Scope | None:
        """The class, if `receiver` is the `self` of a method, or the instance in `__new__`."""
        scope: Scope | None = self.scope
        while scope and isinstance(receiver, ast.Name):
            if bindings := scope.bindings.get(receiver.id):
                is_new = any(last_name(each.value) == "__new__" for each in bindings)
                return scope.owner if bindings[0].is_receiver or is_new else None
            scope = scope.parent
        return None

    def annotation(self, node: ast.expr | None, under: Subscripts = ()) -> None:
        """Like `visit`, but a string here is a type."""
        if node is None:
            return
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            first = len(self.block.names)
            with self.guarded(frozenset({LAZY})):
                self.annotation(quoted_type(self.block, node))
            for use in self.block.names[first:]:
                use.subscripts = (*under, *use.subscripts)
        elif isinstance(node, ast.Subscript):
            self.visit(node.value)
            items = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            types = {"Literal": 0, "Annotated": 1}.get(last_name(node), len(items))
            for position, item in enumerate(items[:types]):
                self.annotation(item, (*under, (node.value, position)))
            self.visit(*items[types:])
        elif isinstance(node, ast.List | ast.Tuple | ast.BinOp):
            for item in [node.left, node.right] if isinstance(node, ast.BinOp) else node.elts:
                self.annotation(item, under)
        else:
            self.visit(node)

    def condition(self, test: ast.expr) -> tuple[Guards, Guards]:
        """Visit a test, and return the guards of its two branches."""
        nodes = descendants(test)
        branches = guards.of_condition(test, nodes)
        with self.guarded(branches[0] & branches[1]):
            self.visit(test)
        self.narrow(nodes)
        if isinstance(test, ast.Tuple):
            self.block.literals.append(test)
        return branches

    def narrow(self, test: list[ast.AST]) -> None:
        for subject, kind in guards.narrowing(test):
            self.scope.narrowed.setdefault(subject, []).append(kind)

    def bind_parameters(self, node: FunctionNode | ast.Lambda, is_method: bool = False) -> None:
        arguments, defaults = node.args, defaults_of(node.args)
        positional = [*arguments.posonlyargs, *arguments.args]
        self.holds = (node.lineno, last_line(node))
        for each in (*positional, *arguments.kwonlyargs):
            binding = self.bind(each.arg, "parameter", each, annotation=each.annotation)
            binding.value = defaults.get(each.arg)
            binding.is_receiver = is_method and [each] == positional[:1]
        for starred in filter(None, (arguments.vararg, arguments.kwarg)):
            self.bind(starred.arg, "parameter", starred, annotation=starred.annotation)

    def Name(self, node: ast.Name) -> None:
        use = Use(node, self.scope, self.guards)
        self.block.names.append(use)
        self.flow.read(self.scope.mangled(node.id), use)

    def Attribute(self, node: ast.Attribute) -> None:
        self.visit(node.value)
        self.block.attributes.append(Use(node, self.scope, self.guards))
        changes_class = node.attr == "__class__" and isinstance(node.ctx, ast.Store)
        if node.attr == "__dict__" or changes_class:
            self._open(node.value)

    def _open(self, receiver: ast.expr) -> None:
        """Note that `receiver` gets attributes whose names are computed."""
        if owner := self._class_of(receiver):
            owner.is_open = True
        else:
            self.scope.opened.add(dotted(receiver))

    def Call(self, node: ast.Call) -> None:
        self.block.calls.append(Use(node, self.scope, self.guards))
        self.visit(node.func)
        name = last_name(node.func)
        keywords = [keyword.value for keyword in node.keywords]
        if name in ("cast", "TypeVar"):
            types = node.args[:1] if name == "cast" else [*node.args[1:], *keywords]
            for argument in (*node.args, *keywords):
                if argument in types:
                    self.annotation(argument, ((node.func, 0),))
                else:
                    self.visit(argument)
        elif expected := guards.of_manager(node):
            with self.guarded(expected):
                self.visit(*node.args, *keywords)
        else:
            self.visit(*node.args, *keywords)
        if name in ("isinstance", "assertIsInstance"):
            self.narrow(descendants(node))
        if setting := guards.set_attribute(node):
            attribute, owner = string_value(setting[1]), self._class_of(setting[0])
            if attribute is None:
                self._open(setting[0])
            elif owner:
                self._store(owner, attribute, setting[1], node.args[-1])

    def Subscript(self, node: ast.Subscript) -> None:
        if last_name(node.value) in _TYPE_MAKERS and not isinstance(node.value, ast.Call):
            self.annotation(node)
        else:
            self.visit(node.value, node.slice)

    def JoinedStr(self, node: ast.JoinedStr) -> None:
        place_fields(self.block, node)
        self.visit(*node.values)

    def FormattedValue(self, node: ast.FormattedValue) -> None:
        self.visit(node.value, *getattr(node.format_spec, "values", ()))

    def IfExp(self, node: ast.IfExp) -> None:
        for more, branch in zip(self.condition(node.test), (node.body, node.orelse), strict=True):
            with self.guarded(more):
                self.visit(branch)

    def NamedExpr(self, node: ast.NamedExpr) -> None:
        self.visit(node.value)
        written_in, holds, self.holds = self.scope, self.holds, (0, 0)
        while self.scope.kind == "comprehension" and self.scope.parent:
            self.scope = self.scope.parent
        self.bind(node.target.id, "variable", node.target, value=node.value).scope = written_in
        self.scope, self.holds = written_in, holds

    def Lambda(self, node: ast.Lambda) -> None:
        self.visit(*node.args.defaults, *node.args.kw_defaults)
        holds = self.holds
        with self.inside(self.new_scope("function", node)):
            self.bind_parameters(node)
            self.visit(node.body)
        self.holds = holds

    def Yield(self, node: ast.Yield | ast.YieldFrom) -> None:
        self.scope.results.append(node)
        self.visit(node.value)

    def ListComp(self, node: _Comprehension) -> None:
        self.visit(node.generators[0].iter)  # the one part that runs in the scope around
        with self.inside(self.new_scope("comprehension", node)):
            self.flow.state = None
            for index, generator in enumerate(node.generators):
                self.visit(generator.iter if index else None)
                self.assign(generator.target, generator.iter, ("each",))
                for test in generator.ifs:
                    self.condition(test)
            self.visit(*([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]))

    YieldFrom = Yield
    SetComp = GeneratorExp = DictComp = ListComp
