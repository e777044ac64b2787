"""Inline what other files may use too: a module's constant, or a function."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from surehand.refactor.availability import (
    is_rebound,
    require_bound,
    require_final,
    require_same_star,
)
from surehand.refactor.calls import bind
from surehand.refactor.draft import Draft, Plan
from surehand.refactor.effects import (
    Effect,
    Effects,
    conflict,
    in_order,
    is_fresh,
    is_only_read,
    may_raise,
)
from surehand.refactor.expressions import substitution
from surehand.refactor.flow import is_conditional
from surehand.refactor.imports import Imports, bound_imports, import_of
from surehand.refactor.loading import Graph
from surehand.refactor.locations import location_of
from surehand.refactor.newly_loaded import require_same_modules_run
from surehand.refactor.registration import is_found_by_name
from surehand.refactor.source import Source, name_bound_by
from surehand.refactor.uses import Use, drop_export, uses_of
from surehand.semantic.references.selection import Selection
from surehand.syntax.imports import Import
from surehand.syntax.nodes import (
    FunctionNode,
    decorator_names,
    defaults_of,
    dotted,
    is_docstring,
    parameters_of,
)
from surehand.workspace.edits import Edit, FileChange
from surehand.workspace.outcome import Check, counted


class _Inlining:
    def __init__(self, draft: Draft, selection: Selection, source: Source, value: ast.expr) -> None:
        self.draft, self.selection, self.source, self.value = draft, selection, source, value
        self.statement = source.statement(value)
        if isinstance(self.statement, ast.Return | ast.Expr):
            self.statement = source.statement(source.parent(self.statement))
        self.imports = Imports(draft, source.path)
        self.names = [each for each in ast.walk(value) if isinstance(each, ast.Name)]

    def uses(self) -> Iterator[Use]:
        """Yield the uses to replace, and drop the imports and exports of the name."""
        draft, word = self.draft, self.selection.word
        uses, rest = uses_of(draft, self.selection)
        for reference in rest:
            draft.doubt_about(reference, f"This names `{word}`.")
        is_global = self.statement in self.source.tree.body
        if is_global and is_found_by_name(draft, self.source.path, word):
            draft.doubt_at(self.source, self.statement, f"A tool may ask for `{word}` by name.")
        for use in uses:
            if isinstance(use.node, ast.alias):
                self.imports.change(use.source, use.node)
            elif use.is_export:
                drop_export(draft, use.source, use.node)
            elif use.source.statement(use.node) is self.statement and use.reference.defines:
                continue
            elif self.statement in use.source.around(use.node):
                raise use.source.refusal(use.node, f"`{word}` is defined in terms of itself.")
            elif not isinstance(getattr(use.node, "ctx", None), ast.Load):
                raise use.source.refusal(
                    use.node, f"This redefines `{word}`, or names it in a string."
                )
            else:
                self._carry_names(use)
                self.imports.drop_if_unused(use.source.path, dotted(use.node).split(".")[:1])
                yield use

    def _carry_names(self, use: Use) -> None:
        """Make each outer name in the value mean the same where it is used."""
        source, there = self.source, use.source
        for node in self.names:
            name, home = node.id, source.home(node.id, node)
            if home is self.statement or self.statement in source.around(home):
                continue
            if there.home(name, use.node) is not (home if there is source else there.tree):
                raise there.refusal(use.node, f"`{name}` means something else here.")
            if there is source or (there.examples and there.path == source.path):
                continue
            ours, theirs = (self.imports.meaning(each, name) for each in (source, there))
            is_hidden = name.startswith("__") or (not ours and "*" in source.globals)
            bound = source.globals.get(name, [])
            if (
                is_hidden
                or (theirs and theirs != ours)
                or len(bound) > 1
                or (ours and there.examples)
            ):
                raise there.refusal(use.node, f"`{name}` would not mean the same in this file.")
            if not there.examples:
                require_same_star(self.draft, source, node, there)
            if ours and is_rebound(self.draft, source, name):
                reason = f"`{name}` is rebound, and a file that imports it would not see that."
                self.draft.doubt_at(source, node, reason)
            if ours and not theirs:
                require_bound(self.draft, source, name)
                self._import(use, name, bound[0])
        if there.path != source.path:
            self.imports.need_submodules(source, [self.statement], there.path)

    def _import(self, use: Use, name: str, binder: ast.AST) -> None:
        source, there, imports = self.source, use.source, self.imports
        if isinstance(binder, ast.alias):
            wanted = imports.carried(import_of(source, binder), source.path, there.path)
        else:
            home = location_of(source.path)
            wanted = Import(imports.locations.spell(home, there.path, imports.style(there)), name)
        # An import in a function may be there to break a cycle, or to keep a package optional.
        for alias in bound_imports(there, dotted(use.node).partition(".")[0], use.node):
            scope = there.scope_of(alias)
            if isinstance(scope, FunctionNode) and there.stands_alone(scope.body[0]):
                return imports.need_in(there, scope, wanted)
        return imports.need(there.path, wanted)

    def finish(self, count: int, check: Check) -> Plan:
        self.draft.remove(self.source, self.statement)
        names = (each.id for each in ast.walk(self.statement) if isinstance(each, ast.Name))
        self.imports.drop_if_unused(self.source.path, names)
        self.imports.finish()
        require_same_modules_run(self.draft, Graph(self.draft, self.imports.locations))
        return self.draft.plan(
            f"Inline `{self.selection.word}` in {counted(count, 'place')}.", check
        )


def inline_constant(draft: Draft, selection: Selection, source: Source, value: ast.expr) -> Plan:
    inlining, word = _Inlining(draft, selection, source, value), selection.word
    if source.parent(inlining.statement) is not source.tree:
        raise source.refusal(value, f"`{word}` is assigned on some paths only.")
    require_final(draft, source, selection)
    is_reassigned = any(len(source.globals.get(each.id, ())) > 1 for each in inlining.names)
    if is_reassigned or Effects(draft, source).of(value) > Effect.NONE:
        raise source.refusal(
            value, "This is computed once, on import, and may differ if it is computed later."
        )
    is_one_object = dotted(value) or source.text(value) in ("None", "True", "False", "...")
    uses = list(inlining.uses())
    for use in uses:
        if is_fresh(value) and not is_only_read(use.source, use.node, value):
            raise use.source.refusal(
                use.node, "This would get an object of its own, not the shared one."
            )
        if _is_compared_by_identity(use) and not is_one_object:
            raise use.source.refusal(use.node, "`is` tells one object from an equal one.")
        if any(isinstance(each, ast.pattern) for each in use.source.around(use.node)):
            if not isinstance(value, ast.Constant):
                raise use.source.refusal(use.node, "A pattern cannot hold this value.")
        margin = use.source.margin(use.source.statement(use.node))
        text = source.reindented(source.text(value), value.lineno, "", margin).lstrip()
        draft.edit(use.source, substitution(use.source, use.node, text))
    return inlining.finish(
        len(uses), Check("has the same value at each use", True, "it is constant")
    )


def _is_compared_by_identity(use: Use) -> bool:
    operators = getattr(use.source.parent(use.node), "ops", ())
    return any(isinstance(each, ast.Is | ast.IsNot) for each in operators)


def inline_function(
    draft: Draft, selection: Selection, source: Source, node: ast.FunctionDef
) -> Plan:
    match [each for each in node.body if not is_docstring(each)]:
        case [ast.Return(ast.expr() as value)] if set(decorator_names(node)) <= {"staticmethod"}:
            pass
        case _:
            raise source.refusal(
                node, f"`{node.name}` is not a plain function that returns one expression."
            )
    if node.args.vararg or node.args.kwarg or any(s.is_outside for s in selection.symbols):
        raise source.refusal(
            node, f"`{node.name}` has starred parameters, or overrides a library's method."
        )
    for each in ast.walk(value):
        word = getattr(each, "id", getattr(each, "attr", ""))
        is_private = word.startswith("__") and not word.endswith("__")
        if (
            isinstance(each, ast.Yield | ast.YieldFrom | ast.NamedExpr)
            or is_private
            or word in ("super", "locals")
        ):
            raise source.refusal(each, "This works only inside its own function.")
    inlining = _Inlining(draft, selection, source, value)
    calls: dict[ast.AST, Use] = {}
    for use in inlining.uses():
        if not use.call:
            raise use.source.refusal(
                use.node, f"`{node.name}` is used as a value here, not called."
            )
        calls[use.call] = use

    def expanded(use: Use, part: ast.AST) -> list[Edit]:
        """Return the edits for the outermost calls within a node."""
        if part not in calls:
            return [e for child in ast.iter_child_nodes(part) for e in expanded(use, child)]
        texts = {}
        for name, given in _arguments(draft, source, node, value, calls[part]).items():
            texts[name] = (
                _edited(use.source, given, expanded(use, given))
                if given
                else source.text(defaults_of(node.args)[name])
            )
        reads = (n for n in inlining.names if n.id in texts and source.home(n.id, n) is node)
        text = _edited(source, value, [substitution(source, n, texts[n.id]) for n in reads])
        return [substitution(use.source, part, text)]

    for call, use in calls.items():
        if not any(each in calls for each in use.source.around(call)):
            for edit in expanded(use, call):
                draft.edit(use.source, edit)
    check = Check("keeps the order of evaluation", True, "compared for the arguments of each call")
    return inlining.finish(len(calls), check)


def _edited(source: Source, node: ast.AST, edits: list[Edit]) -> str:
    start, end = source.span(node)
    text = FileChange.edit(source.document, edits).after.text
    return text[start : end + len(text) - len(source.document.text)].replace("\r\n", "\n")


def _arguments(
    draft: Draft, source: Source, function: ast.FunctionDef, value: ast.expr, use: Use
) -> dict[str, ast.expr | None]:
    """Return each parameter's argument, None for a default, if it can stand in for its uses."""
    there, call = use.source, use.call
    assert call
    names, defaults = (
        [each.arg for each in parameters_of(function.args)],
        defaults_of(function.args),
    )
    is_method = isinstance(source.parent(function), ast.ClassDef) and not function.decorator_list
    given: dict[str, ast.expr | None] = {}
    if is_method and isinstance(call.func, ast.Attribute) and not use.is_on_class(draft):
        given[names[0]] = call.func.value
    elif isinstance(call.func, ast.Attribute) and not dotted(call.func):
        raise there.refusal(call, "What comes before the dot would no longer be evaluated.")
    given |= {
        each.parameter: each.value for each in bind(function.args, call, is_bound=bool(given))
    }
    missing = [each for each in names if each not in given]
    if given.keys() - set(names) or any(
        not isinstance(defaults.get(each), ast.Constant) for each in missing
    ):
        raise there.refusal(call, "The arguments of this call cannot all be written out.")
    ours, theirs = Effects(draft, source), Effects(draft, there)
    events = list(in_order(value))
    pending = {name: effect for name, each in given.items() if each and (effect := theirs.of(each))}
    inner = {name_bound_by(each) for each in ast.walk(value)}
    for name, argument in given.items():
        assert argument
        reads = [
            n
            for n in events
            if isinstance(n, ast.Name) and n.id == name and source.home(name, n) is function
        ]
        is_once = len(reads) == 1 and not is_conditional(source, reads[0])
        is_sure = any(not is_conditional(source, each) for each in reads)
        around = (each for n in source.names(name, function) for each in source.around(n))
        is_late = any(isinstance(each, ast.Lambda | ast.GeneratorExp) for each in around)
        if (
            (
                not is_once
                and (pending.get(name) is Effect.ACTS or (reads[1:] and is_fresh(argument)))
            )
            or (not is_sure and may_raise(argument))
            or (is_late and not isinstance(argument, ast.Constant))
        ):
            raise there.refusal(
                argument, f"This would not be evaluated exactly once, as `{name}` is."
            )
        if any(isinstance(each, ast.Name) and each.id in inner for each in ast.walk(argument)):
            raise there.refusal(
                argument, f"A variable of `{function.name}` would capture this name."
            )
        for event in events[: events.index(reads[-1])] if reads and name in pending else ():
            other = getattr(event, "id", "")
            is_later = other in pending and list(given).index(other) > list(given).index(name)
            if conflict(pending[other] if is_later else ours.own(event), pending[name]):
                raise there.refusal(
                    argument, "This would be evaluated later, and the order may matter."
                )
    return given | dict.fromkeys(missing)
