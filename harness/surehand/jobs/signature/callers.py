"""Find the definitions that share a signature, and the calls that reach them."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from surehand.jobs.signature.constructors import constructor_uses, place_of
from surehand.jobs.signature.parameters import Change
from surehand.refactor.draft import Draft
from surehand.refactor.source import Source
from surehand.refactor.uses import Use, definition_of, uses_of
from surehand.semantic.inference import makes_property
from surehand.semantic.references.dispatch import Dispatch
from surehand.semantic.references.exposure import all_exposures
from surehand.semantic.symbols import Doubt
from surehand.syntax.nodes import FunctionNode, decorator_names, last_name
from surehand.syntax.targets import find_definition

_CHECKS_ARGUMENTS = re.compile(
    r"assert_\w*(?:with|any_\w+|has_\w+)\b|call_args|mock_calls|side_effect"
)
_TYPE_USES = (
    "isinstance",
    "issubclass",
    "super",
    "raises",
    "cast",
    "assertRaises",
    "TypeVar",
    "__new__",
    "getattr",
    "setattr",
    "hasattr",
)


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
        if makes_property(decorator_names(node), by_ending=True):
            raise source.refusal(node, f"`{node.name}` is a property, so no use passes arguments.")
        self.main = source, node
        if node.name == "__init__":
            owner = vars(source.parent(node))
            twins = (n for n in owner["body"] if isinstance(n, FunctionNode) and n is not node)
            self.overrides = [(source, each) for each in twins if each.name == node.name]
            return
        self._selection = model.resolve(place_of(source, node))
        self._uses, self._rest = uses_of(draft, self._selection)
        self.overrides = [
            (use.source, use.node)
            for use in self._uses
            if isinstance(use.node, FunctionNode) and use.node is not node
        ]

    def fillers(self) -> Iterator[str]:
        """Yield a sentence for each library that would fill a new parameter by itself."""
        model, (source, node) = self._draft.model, self.main
        owner = source.parent(node)
        given = owner if isinstance(owner, ast.ClassDef) and node.name == "__init__" else node
        for framework in (each for each in model.frameworks if each.fills_parameters):
            met = all_exposures(model.resolve(place_of(source, given)))
            if any(each.library.package in framework.packages for each in met):
                name, origin = framework.packages[0], framework.fills_parameters
                yield f"`{name}` fills a new parameter from {origin}."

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
            uses, rest = constructor_uses(draft, source, node, breaks=breaks)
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
            may_be_called = reference.site and isinstance(reference.site.node, FunctionNode)
            is_passed = (may_call and change.passed_in(reference.path)) or (
                may_be_called and change.passes
            )
            if breaks or is_passed:
                draft.doubt_about(reference, "This calls it from outside the code.")
        for each in self._selection.functions if breaks and not is_maker else ():
            for listing in Dispatch.of(draft.model, each).listings:
                reason = f"This lists `{node.name}`, so the call that follows cannot be seen."
                draft.add_doubt(Doubt.of_node(listing, reason))
        calls, unseen = [], []
        for first, use in ((each, end) for each in uses for end in _through_alias(each)):
            if use.call:
                is_class = is_maker and last_name(first.node) != "__init__"
                is_bound = (
                    is_class
                    or "classmethod" in decorator_names(node)
                    or not first.is_on_class(draft)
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


def _through_alias(use: Use) -> list[Use]:
    """After `add = self.add` in a function, the uses of that variable are those of the method."""
    source = use.source
    match source.parent(use.node):
        case ast.Assign([ast.Name(name) as target], value) if value is use.node:
            scope = source.scope_of(target)
            is_local = isinstance(scope, FunctionNode) and "nonlocal" not in source.text(scope)
            if is_local and source.bindings(scope)[name] == [target]:
                reads = (each for each in source.names(name, scope) if each is not target)
                return [Use(use.reference, source, each) for each in reads]
    return [use]
