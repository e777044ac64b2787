"""Find the definitions that share a signature, and the calls that reach them."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from surehand.jobs.signature.parameters import Change
from surehand.refactor.draft import Draft
from surehand.refactor.source import Source
from surehand.refactor.uses import Use, definition_of, uses_of
from surehand.semantic.model import defines
from surehand.semantic.site import classes_in
from surehand.semantic.symbols import Reference
from surehand.semantic.values import Class, Function
from surehand.syntax.nodes import FunctionNode, decorator_names, last_name
from surehand.syntax.targets import find_definition

_CHECKS_ARGUMENTS = re.compile(
    r"assert_\w*(?:with|any_\w+|has_\w+)\b|call_args|mock_calls|side_effect"
)
_TYPE_USES = ("isinstance", "issubclass", "super", "raises", "cast", "assertRaises", "TypeVar")


class Call(NamedTuple):
    source: Source
    node: ast.Call
    is_bound: bool  # the receiver is not among its arguments


class Callers:
    def __init__(self, draft: Draft, target: str) -> None:
        self._draft, model = draft, draft.model
        self.overrides: list[tuple[Source, FunctionNode]] = []
        source, node = self._definition(target)
        if isinstance(node, ast.ClassDef):
            node = next((n for n in node.body if getattr(n, "name", "") == "__init__"), node)
        if not isinstance(node, FunctionNode):
            raise source.refusal(node, "This is not a function, nor a class with an `__init__`.")
        self.main = source, node
        if node.name == "__init__":
            owner = vars(source.parent(node))
            twins = (n for n in owner["body"] if isinstance(n, FunctionNode) and n is not node)
            self.overrides = [(source, each) for each in twins if each.name == node.name]
            return
        self._selection = model.resolve(_place(source, node))
        self._uses, self._rest = uses_of(draft, self._selection)
        self.overrides = [
            (use.source, use.node)
            for use in self._uses
            if isinstance(use.node, FunctionNode) and use.node is not node
        ]

    def _definition(self, target: str) -> tuple[Source, ast.AST]:
        """A position may be anywhere in the function's header."""
        draft = self._draft
        if match := re.fullmatch(r"(.+?):(\d+)(?::\d+)?", target):
            source = draft.source(draft.snapshot.locate(match[1]))
            for node in ast.walk(source.tree):
                if isinstance(node, FunctionNode):
                    if node.lineno <= int(match[2]) < max(node.body[0].lineno, node.lineno + 1):
                        return source, node
        elif target.endswith(".__init__"):
            found = find_definition(draft.snapshot, target)
            return self._definition(f"{found.document.path}:{found.node.lineno}")
        return definition_of(draft, draft.model.resolve(target))

    def find(self, change: Change, *, breaks: bool) -> tuple[list[Call], list[str]]:
        """Return the calls, and the places that use the function as a value and may go on so."""
        draft, (source, node) = self._draft, self.main
        is_maker = node.name == "__init__"
        if is_maker:
            uses, rest = self._constructor_uses()
        elif node.name.endswith("__") or any(s.is_outside for s in self._selection.symbols):
            if breaks:
                raise source.refusal(
                    node, f"Code outside the project calls `{node.name}` as it is."
                )
            uses, rest = self._uses, self._rest
        else:
            uses, rest = self._uses, self._rest
        for reference in rest:
            may_call = reference.site and reference.site.call
            if breaks or (may_call and change.passed_in(reference.path)):
                draft.doubt_about(
                    reference, reference.reason or "This calls it from outside the code."
                )
        calls, unseen = [], []
        for use in uses:
            if use.call:
                is_class = is_maker and last_name(use.node) != "__init__"
                is_bound = (
                    is_class or "classmethod" in decorator_names(node) or not use.is_on_class(draft)
                )
                calls.append(Call(use.source, use.call, is_bound))
            elif reason := self._escapes(use, is_class=is_maker):
                if breaks or (isinstance(use.node, ast.Constant) and change.passes):
                    draft.doubt_at(use.source, use.node, reason)
                elif change.passed_in(use.source.path):
                    unseen.append(use.source.place(use.node))
        return list(dict.fromkeys(calls)), unseen

    def _escapes(self, use: Use, *, is_class: bool) -> str:
        """Return why a use that is not a call may lead to one that cannot be edited."""
        source, node, parent = use.source, use.node, use.source.parent(use.node)
        if isinstance(node, ast.alias | FunctionNode | ast.ClassDef) or use.is_export:
            return ""
        if isinstance(node, ast.Constant) and not source.is_annotation(node):
            is_mock = isinstance(parent, ast.Call) and last_name(parent) in (
                "patch",
                "object",
                "spy",
            )
            is_plain = (
                is_mock
                and node is vars(parent)["args"][-1]
                and all(k.arg != "new" for k in vars(parent)["keywords"])
            )
            if last_name(parent) == "hasattr" or (
                is_plain and not _CHECKS_ARGUMENTS.search(source.document.text)
            ):
                return ""
            return "This names it in a string, perhaps to stand in for it with the old parameters."
        while isinstance(parent, ast.Tuple | ast.Subscript | ast.BinOp) and is_class:
            parent = source.parent(parent)
        is_type = isinstance(
            parent, ast.ClassDef | ast.ExceptHandler | ast.Attribute | ast.MatchClass | ast.keyword
        )
        is_type = (is_type and not isinstance(parent, ast.keyword)) or last_name(
            parent
        ) in _TYPE_USES
        is_detail = isinstance(parent, ast.Attribute) and parent.attr.startswith(
            ("__doc", "__name", "cache_")
        )
        if (
            source.is_annotation(node)
            or isinstance(parent, ast.Compare)
            or is_detail
            or (is_class and is_type)
        ):
            return ""
        return "It is used as a value here, so the call that follows cannot be seen."

    def _constructor_uses(self) -> tuple[list[Use], list[Reference]]:
        """The class is called by its name, by those of its heirs, as `cls` and through `super`."""
        draft, model, (source, node) = self._draft, self._draft.model, self.main
        name, module = vars(source.parent(node))["name"], model.resolver.module(source.path)
        owner = next(each for each in classes_in(module, name) if each.name == name)
        family = [owner, *model.subclasses(owner)]
        uses, rest = list[Use](), list[Reference]()

        def maker_of(classes: tuple[Class, ...]) -> Class | None:
            return next((each for each in classes if defines(each, "__init__")), None)

        for cls in family:
            there = draft.source(cls.module.path)
            line = cls.module.line_of(cls.scope.block, cls.node)
            tree = next(
                n for n in ast.walk(there.tree) if isinstance(n, ast.ClassDef) and n.lineno == line
            )
            inherits = maker_of(model.ancestors(cls)) == owner
            for use in _inner_calls(there, tree):
                if last_name(use.node) != "__init__":
                    uses += [use] * inherits
                elif any(_is(each, module.path, node) for each in draft.type_of(there, use.node)):
                    uses.append(use)
                    arguments = vars(use.call)["args"]
                    inherits |= any(isinstance(each, ast.Starred) for each in arguments)
            if inherits:
                if defines(cls, "__new__"):
                    draft.doubt_at(there, tree, "This class's `__new__` takes the same arguments.")
                found = uses_of(draft, model.resolve(_place(there, tree)))
                uses, rest = (
                    uses + found[0] * (maker_of(model.ancestors(cls)) == owner),
                    rest + found[1],
                )
        return uses, rest


def _is(value: object, path: str, node: FunctionNode) -> bool:
    return (
        isinstance(value, Function)
        and value.module.path == path
        and value.module.line_of(value.scope.block, value.node) == node.lineno
    )


def _inner_calls(source: Source, tree: ast.ClassDef) -> Iterator[Use]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            callee = ast.unparse(node.func)
            if callee in ("cls", "type(self)", "self.__class__") or callee.endswith(".__init__"):
                reference = Reference(source.path, *source.span(node.func), "name", "proved")
                yield Use(reference, source, node.func)


def _place(source: Source, node: FunctionNode | ast.ClassDef) -> str:
    """Return the position of a definition's name, as a target."""
    match = re.compile(r"(?:def|class)[\s\\]+").search(source.document.text, source.span(node)[0])
    assert match
    return "{}:{}:{}".format(source.path, *source.document.position(match.end()))
