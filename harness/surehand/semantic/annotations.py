"""From a type annotation to the values that it allows."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from surehand.semantic.module import Module
from surehand.semantic.namespaces import Found
from surehand.semantic.scopes import Binding, Scope
from surehand.semantic.values import (
    UNKNOWN,
    Class,
    Form,
    Instance,
    Values,
    class_of,
    instances,
    union,
)
from surehand.syntax.nodes import last_name
from surehand.syntax.parsing import expression

if TYPE_CHECKING:
    from surehand.semantic.inference import Inference

_FORMS = frozenset({
    "Optional", "Union", "Any", "Literal", "Annotated", "ClassVar", "Final", "Type", "Self",
    "Callable", "Generic", "Protocol", "TypedDict", "TypeVar", "cast",
})  # fmt: skip
_ALIASES = {
    "List": "list", "Dict": "dict", "Set": "set", "FrozenSet": "frozenset", "Tuple": "tuple",
    "DefaultDict": "dict", "Deque": "list", "Text": "str", "LiteralString": "str",
}  # fmt: skip
_STANDS_FOR_MORE = ("object", "type", "float", "complex", "bytes", "ModuleType")


def typing_name(inference: Inference, found: Found) -> Values | None:
    """What a name of `typing` means, where its stub does not say."""
    if not found.module.path.removesuffix("i").endswith(("/typing.py", "/typing_extensions.py")):
        return None
    if found.name in _FORMS:
        return (Form(found.name),)
    if found.name in _ALIASES:
        is_near_kin = found.name in ("DefaultDict", "Deque")
        return inference.builtin(_ALIASES[found.name]) + (UNKNOWN if is_near_kin else ())
    return None


class Annotations:
    def __init__(self, inference: Inference) -> None:
        self._inference = inference

    def read(
        self,
        module: Module,
        scope: Scope,
        node: ast.expr | None,
        receiver: Instance | Class | None = None,
    ) -> Values:
        """`receiver` is what `Self` means here."""
        if node is None:
            return UNKNOWN
        key = "annotation", module, node, receiver
        return self._inference.remembered(key, lambda: self._read(module, scope, node, receiver))

    def _read(
        self, module: Module, scope: Scope, node: ast.expr, receiver: Instance | Class | None
    ) -> Values:
        def read(part: ast.expr | None) -> Values:
            return self.read(module, scope, part, receiver)

        if isinstance(node, ast.Constant):
            return () if node.value is None else read(expression(str(node.value).strip()))
        if isinstance(node, ast.BinOp):
            return union([read(node.left), read(node.right)])
        head, items = node, []
        if isinstance(node, ast.Subscript):
            head = node.value
            items = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        if (aliased := self._alias(module, scope, head)) is not None:
            return aliased
        heads = self._inference.infer(module, scope, head)
        match heads:
            case (Form("Optional" | "Union"),) if items:
                return union(map(read, items))
            case (Form("Annotated" | "ClassVar" | "Final"),) if items:
                return read(items[0])
            case (Form("Self"),) if cls := class_of(receiver):
                return (receiver,) if isinstance(receiver, Instance) else (Instance(cls),)
            case (Form("Type"),) | (Class(name="type"),) if items:
                return tuple(v.of if isinstance(v, Instance) else None for v in read(items[0]))
            case (Class(name=name),) if name in _STANDS_FOR_MORE:
                return instances(heads) + UNKNOWN
        if items and isinstance(items[-1], ast.Constant) and items[-1].value is Ellipsis:
            items = items[:1]
        return instances(heads, tuple(map(read, items))) or UNKNOWN

    def _alias(self, module: Module, scope: Scope, node: ast.expr) -> Values | None:
        """What a variable such as `Number = int | float` allows, through any imports."""
        inference, found = self._inference, None
        if isinstance(node, ast.Name):
            found = inference.namespaces.lookup(module, scope, node.id)
        for _ in range(10):
            imported = found.bindings[-1].imported if found else None
            if not (found and imported and imported.name):
                break
            source = inference.resolver.find(imported.module, found.module)
            found = inference.namespaces.global_name(source, imported.name) if source else None
        if not found or any(each.kind != "variable" for each in found.bindings):
            return None
        if typing_name(inference, found):
            return None
        return union(self._aliased(found.module, each) for each in found.bindings)

    def _aliased(self, module: Module, binding: Binding) -> Values:
        if isinstance(binding.value, ast.Call) and last_name(binding.value) == "TypeVar":
            bounds = [each.value for each in binding.value.keywords if each.arg == "bound"]
            return self.read(module, binding.scope, next(iter(bounds), None))
        return self.read(module, binding.scope, None if binding.steps else binding.value)
