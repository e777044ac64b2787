"""Move definitions to another module, or a module to another place or into another module."""

from __future__ import annotations

import ast
import posixpath
from collections.abc import Callable, Sequence
from functools import partial

from surehand.context import Context
from surehand.jobs.move.definitions import Move
from surehand.jobs.move.methods import hoist
from surehand.jobs.move.wiring import Deadlock
from surehand.refactor.draft import Draft, Plan, offer
from surehand.refactor.modules import module_target, move_module
from surehand.refactor.source import Source, name_bound_by
from surehand.refactor.steps import in_turn
from surehand.refactor.uses import definition_of
from surehand.semantic.values import Function
from surehand.syntax.nodes import FunctionNode
from surehand.syntax.targets import Target
from surehand.workspace.document import is_python
from surehand.workspace.outcome import Failure, Outcome, Refusal


def run(
    context: Context,
    to: str,
    targets: Sequence[str] = (),
    docs: bool = False,
    keep_alias: bool = False,
    verify: bool = False,
    skip: Sequence[str] = (),
) -> Outcome:
    if not targets:
        raise Failure(
            "`move` needs a target: path.py::name, a module's file or a package's folder."
        )
    return offer(context, partial(_plan, tuple(targets), to, docs, keep_alias, tuple(skip)), verify)


def _plan(
    targets: tuple[str, ...], written: str, docs: bool, keep_alias: bool, skip: tuple[str, ...],
    context: Context,
) -> Plan:  # fmt: skip
    draft, snapshot = Draft(context, skip), context.snapshot
    to = snapshot.locate(written)
    steps: list[Callable[[Draft], Plan]] = []
    names: dict[str, list[str]] = {}
    for target in dict.fromkeys(targets):
        if path := module_target(draft, target):
            is_folder = not is_python(to) and (
                is_python(path) or written[-1] in "/\\" or snapshot.entries(to)
            )
            place = (
                posixpath.normpath(posixpath.join(to, posixpath.basename(path)))
                if is_folder
                else to
            )
            if place == path:
                raise Refusal(f"{path} is there already.")
            if is_python(place) and not is_python(path):
                raise Refusal(f"{path} is a package, so it can only move to a folder.")
            merges = snapshot.exists(place) or (is_python(to) and bool(steps))
            if merges:
                steps.append(partial(_definitions, path, None, place, docs, False))
            steps.append(
                partial(
                    move_module,
                    path=path,
                    to=place,
                    docs=docs,
                    keep_alias=keep_alias,
                    merges=merges,
                )
            )
            continue
        source, node = _definition(draft, target)
        name, scope = name_bound_by(node) or "", source.scope_of(node)
        if isinstance(scope, ast.ClassDef) and isinstance(node, FunctionNode):
            steps.append(
                partial(hoist, target=f"{source.path}::{scope.name}.{name}", keep_alias=keep_alias)
            )
        elif scope is not source.tree or isinstance(node, ast.alias):
            raise source.refusal(node, "Only what a module defines, or a method, can move.")
        if source.path != to:
            if scope is source.tree and isinstance(node, FunctionNode) and node.decorator_list:
                steps.append(partial(_keep_outer_name, source.path, name))
            names.setdefault(source.path, []).append(name)
        elif scope is source.tree:
            raise Refusal(f"`{name}` is in {to} already.")
    if names and not to.endswith(".py"):
        raise Failure(f"`{written}` is not a module. Give a path that ends in .py.")
    steps += [
        partial(_definitions, path, each, to, docs, keep_alias) for path, each in names.items()
    ]
    return in_turn((partial(_on_draft, step, skip) for step in steps), context)


def _on_draft(step: Callable[[Draft], Plan], skip: tuple[str, ...], context: Context) -> Plan:
    return step(Draft(context, skip))


def _keep_outer_name(path: str, name: str, draft: Draft) -> Plan:
    """A library may name a function after its module, as Celery does with a task."""
    model, module = draft.model, draft.model.resolver.module(path)
    functions = [Function(module, each.inner) for each in module.globals[name] if each.inner]
    found = [
        each
        for framework in model.frameworks
        for function in functions
        for each in framework.before_move(model.inference, function)
    ]
    changes = [each for each in found if not isinstance(each, str)]
    return Plan(changes, " ".join(each for each in found if isinstance(each, str)))


def _definitions(
    path: str, names: list[str] | None, to: str, docs: bool, keep_alias: bool, draft: Draft
) -> Plan:
    try:
        return Move(draft, path, names, to, keep_alias=keep_alias).plan(docs=docs)
    except Deadlock as deadlock:
        if not names or not deadlock.helpers:
            raise
        more = [*names, *deadlock.helpers]
    return _definitions(path, more, to, docs, keep_alias, Draft(draft.context, draft.skip))


def _definition(draft: Draft, written: str) -> tuple[Source, ast.AST]:
    """A module's own name needs no search of the project."""
    target = Target.parse(draft.snapshot, written)
    if target.path and target.name:
        source = draft.source(target.path)
        for node in source.globals.get(target.name, ()):
            if not isinstance(node, ast.alias):
                return source, node
    return definition_of(draft, draft.model.resolve(written))
