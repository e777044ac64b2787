"""Delete a definition or a module that nothing uses."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from functools import partial

from surehand.context import Context
from surehand.refactor.draft import Draft, Plan, offer
from surehand.refactor.effects import Effect, Effects
from surehand.refactor.imports import Imports
from surehand.refactor.loading import Graph
from surehand.refactor.modules import delete_module, module_target
from surehand.refactor.newly_loaded import require_same_modules_run
from surehand.refactor.registration import is_found_by_name, is_registered
from surehand.refactor.source import DefinitionNode, Source, walk
from surehand.refactor.uses import drop_export, uses_of
from surehand.semantic.references.conventions import is_conventional
from surehand.semantic.references.listings import listings
from surehand.semantic.references.selection import Selection
from surehand.semantic.symbols import Doubt
from surehand.syntax.nodes import FunctionNode, decorator_names
from surehand.workspace.layout import is_test_file
from surehand.workspace.outcome import Check, Outcome, Refusal, counted


def run(context: Context, target: str, verify: bool = False, skip: Sequence[str] = ()) -> Outcome:
    return offer(context, partial(_plan, target, tuple(skip)), verify)


def _plan(target: str, skip: tuple[str, ...], context: Context) -> Plan:
    draft = Draft(context, skip)
    if module := module_target(draft, target):
        return delete_module(draft, module)
    selection, imports = draft.model.resolve(target), Imports(draft)
    word, home = selection.word, selection.definition
    if any(each.is_outside for each in selection.symbols) or word[:2] == word[-2:] == "__":
        place = draft.snapshot.read(home.path).place(home.start)
        raise Refusal(f"{place}: Code outside the project may use `{word}`, so it must stay.")
    uses, rest = uses_of(draft, selection)
    owner = next(
        (
            u.source.scope_of(u.node)
            for u in uses
            if u.reference.start == home.start and u.source.path == home.path
        ),
        None,
    )
    doomed = {
        use.source.statement(use.node): use.source
        for use in uses
        if use.reference.defines
        and (use.source.scope_of(use.node) is owner or use.source.path == f"{home.path}i")
    }
    if not doomed:
        raise Refusal(f"No definition of `{word}` is found in the project.")
    inside, findings = set(walk(doomed)), []
    for use in (each for each in uses if each.node not in inside):
        if isinstance(use.node, ast.alias):
            imports.change(use.source, use.node)
            if is_conventional(use.source.path, use.node.asname or word):
                draft.doubt_at(use.source, use.node, f"A framework may ask for `{word}` by name.")
        elif use.is_export:
            drop_export(draft, use.source, use.node)
        elif not use.reference.defines:
            document, (start, end) = (
                draft.snapshot.read(use.source.path),
                (use.reference.start, use.reference.end),
            )
            findings.append(
                document.finding(start, end, "still-used", f"`{word}` is used here.", "warning")
            )
    if findings:
        places = list(dict.fromkeys(f"{each.path}:{each.line}" for each in findings))
        raise Refusal(
            f"`{word}` is still used in {counted(len(places), 'place')}: {', '.join(places[:3])}.",
            findings=findings,
        )
    for reference in rest:
        draft.doubt_about(reference, f"This names `{word}`.")
    for site in listings(selection):
        draft.add_doubt(Doubt.of_node(site, f"This lists the fields, `{word}` among them."))
    for use in (each for each in uses if each.node not in inside):
        if isinstance(use.node, FunctionNode) and "abstractmethod" in decorator_names(use.node):
            draft.doubt_at(use.source, use.node, f"A class without `{word}` could not be made.")
    for statement, source in doomed.items():
        _require_inert(draft, source, statement, selection)
        draft.remove(source, statement)
        imports.drop_if_unused(
            source.path, (n.id for n in ast.walk(statement) if isinstance(n, ast.Name))
        )
    imports.finish()
    require_same_modules_run(draft, Graph(draft, imports.locations))
    return draft.plan(
        f"Delete `{word}` from {home.path}.",
        Check("nothing uses it", True, "in this project"),
        moves_tests=is_test_file(home.path),
    )


def _require_inert(draft: Draft, source: Source, statement: ast.stmt, selection: Selection) -> None:
    """Code can be in use without being named: by a decorator, a base class or a library."""
    word = selection.word
    if statement in source.tree.body and is_found_by_name(draft, source.path, word):
        draft.doubt_at(source, statement, f"A framework or a loader may ask for `{word}` by name.")
    if isinstance(statement, DefinitionNode):
        if is_registered(draft, source, statement):
            draft.doubt_at(source, statement, f"A decorator or a base class may register `{word}`.")
    elif isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = getattr(statement, "targets", None) or [vars(statement)["target"]]
        if len(targets) > 1 or not isinstance(targets[0], ast.Name | ast.Attribute):
            raise source.refusal(statement, f"This statement binds more than `{word}`.")
        if statement.value and Effects(draft, source).of(statement.value) is Effect.ACTS:
            draft.doubt_at(source, statement, "Computing this value may have an effect.")
        if isinstance(targets[0], ast.Attribute) and _is_made_here(source, statement.value):
            draft.doubt_at(source, statement, "This may be what keeps the object alive.")
    else:
        raise source.refusal(statement, f"`{word}` is not a function, a class or a plain variable.")
    owner = source.parent(statement)
    if isinstance(owner, ast.ClassDef) and not isinstance(statement, FunctionNode):
        is_inner = isinstance(source.parent(owner), ast.ClassDef)  # as `Meta` is
        if owner.bases or owner.decorator_list or is_inner:
            draft.doubt_at(source, statement, "A base class or a decorator may read this field.")
    model = draft.model
    for cls in selection.owners:
        for base in (each for each in model.ancestors(cls) if not each.module.is_library):
            if any(None in model.type_of(each) for each in model.bases(base)):
                draft.doubt_at(source, statement, f"A base class of `{cls.name}` may use `{word}`.")


def _is_made_here(source: Source, value: ast.expr | None) -> bool:
    """An image or a temporary file that a function makes is gone once nothing holds it."""
    if not isinstance(value, ast.Name) or source.home(value.id, value) is source.tree:
        return False
    binders = source.bindings(source.home(value.id, value))[value.id]
    return any(isinstance(getattr(source.parent(each), "value", 0), ast.Call) for each in binders)
