"""The variables that flow into and out of a piece of a function."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from functools import cached_property

from surehand.refactor.draft import Draft
from surehand.refactor.effects import Effects, is_consumed
from surehand.refactor.expressions import names_in_query
from surehand.refactor.flow import Flow, Step
from surehand.refactor.source import DefinitionNode, Source, name_bound_by, walk
from surehand.syntax.nodes import last_name

Jump = ast.Return | ast.Break | ast.Continue
_COMPILES = re.compile(r"n?jit|(?:gu)?vectorize|cfunc|stencil|kernel")  # Numba, Triton, Taichi
_FRAME_READERS = ("locals", "vars", "eval", "exec", "dir", "_getframe", "currentframe")


class Region:
    def __init__(self, draft: Draft, source: Source, nodes: Sequence[ast.AST]) -> None:
        self.source, self.roots = source, nodes
        self.scope = source.function_of(source.statement(nodes[0]))
        self.nodes = sorted((n for n in walk(nodes) if hasattr(n, "lineno")), key=source.span)
        self.inside = set(self.nodes)
        outer = source.function_of(nodes[0])
        self.own = [each for each in self.nodes if source.function_of(each) is outer]
        self.flow = Flow(source, self.scope, Effects(draft, source).swallows)
        self.steps = {step for step in self.flow.steps if step.statement in self.inside}

    def has(self, *kinds: type[ast.AST]) -> bool:
        return any(isinstance(each, kinds) for each in self.own)

    @cached_property
    def jumps(self) -> list[Jump]:
        """The statements that leave the region other than at its end."""

        def leaves(jump: Jump) -> bool:
            loops = (
                parent
                for child, parent in self.source.ancestry(jump)
                if isinstance(parent, ast.For | ast.AsyncFor | ast.While) and child in parent.body
            )
            return isinstance(jump, ast.Return) or next(loops, None) not in self.inside

        return [each for each in self.own if isinstance(each, Jump) and leaves(each)]

    @cached_property
    def assigned(self) -> dict[str, ast.AST]:
        """The variables of the scope that the region binds, each with its first binding."""
        found: dict[str, ast.AST] = {}
        for node in self.nodes:
            if (name := name_bound_by(node)) and self.source.scope_of(node) is self.scope:
                found.setdefault(name, node)
        return found

    @cached_property
    def free(self) -> dict[str, ast.Name]:
        """The local variables from outside the region that it names, each with its first use."""
        found: dict[str, ast.Name] = {}
        for node in (each for each in self.nodes if isinstance(each, ast.Name)):
            home = self.source.home(node.id, node)
            is_global = home is self.source.tree and not (
                home is self.scope and node.id in self.assigned
            )
            if home not in self.inside and not is_global:
                found.setdefault(node.id, node)
        return found

    def within(self, name: str, starts: list[Step]) -> set[Step]:
        """Return the steps that the region reaches or leaves to, with the name unassigned."""
        found, queue = set[Step](), list(starts)
        for step in queue:
            if step not in found:
                found.add(step)
                if step in self.steps:
                    queue += [each for each in step.handlers if each in self.steps]
                    queue += [] if name in step.writes else step.next
        return found

    def require_bound(self, name: str, starts: list[Step]) -> None:
        """Refuse if a variable that must be handed over may have no value yet."""
        node = self.free.get(name) or self.assigned[name]
        if self.source.home(name, node) is self.scope:
            if not self.flow.unwritten(name, [self.flow.entry]).isdisjoint(starts):
                raise self.source.refusal(
                    node, f"`{name}` has no value on some paths, so it cannot be handed over. "
                    "Give it a value before these lines.",
                )  # fmt: skip

    def require_movable(self) -> None:
        source = self.source
        if isinstance(self.scope, ast.ClassDef):
            raise source.refusal(self.roots[0], "Code in a class's own body cannot be extracted.")
        for each in getattr(self.scope, "decorator_list", ()):
            if _COMPILES.fullmatch(last_name(each)):
                raise source.refusal(each, "What this compiles cannot call a plain function.")
        for node in ast.walk(self.scope):
            if isinstance(node, ast.Call) and last_name(node.func) in _FRAME_READERS:
                is_bare = isinstance(node.func, ast.Name) and len(node.args) <= (
                    node.func.id[0] == "e"
                )
                is_frame = last_name(node.func).endswith("frame") and node in self.inside
                if is_frame or (is_bare and (node in self.inside or self.assigned)):
                    raise source.refusal(node, "This looks at the function's own variables.")
            elif (read := {*names_in_query(node)}) and (
                node in self.inside or read & {*self.assigned}
            ):
                raise source.refusal(node, "This query reads the function's variables by name.")
            elif isinstance(node, ast.keyword) and node.arg == "stacklevel" and node in self.inside:
                raise source.refusal(
                    node, "This counts the calls above it, which would be one more."
                )
            elif isinstance(node, ast.Nonlocal):
                homes = {source.home(name, node) for name in node.names}
                if {*node.names} & {*self.free, *self.assigned} and not homes <= self.inside:
                    raise source.refusal(node, "Another function shares this variable.")
            elif isinstance(node, ast.Global) and node in self.own:
                raise source.refusal(node, "Leave this declaration out of the lines.")
        self._require_same_closures()

    def _require_same_closures(self) -> None:
        """A closure sees later assignments to a variable, but not those to a copy of it."""
        source, flow = self.source, self.flow
        for name in {*self.free, *self.assigned}:
            for use in source.names(name, self.scope):
                closure = self._closure(use)
                if not closure:
                    continue
                later = flow.reach(
                    (n for s in flow.holding(closure) for n in s.next), lambda _: False
                )
                is_inside = use in self.inside
                if any(name in s.writes and (s in self.steps) != is_inside for s in later):
                    raise source.refusal(
                        use, f"This inner function would no longer see `{name}` change."
                    )

    def _closure(self, use: ast.AST) -> ast.AST | None:
        scope = self.source.scope_of(use)
        while scope is not self.scope:
            is_lazy = isinstance(scope, ast.GeneratorExp) and not is_consumed(self.source, scope)
            if is_lazy or isinstance(scope, DefinitionNode | ast.Lambda):
                return scope
            scope = self.source.scope_of(scope)
        return None
