"""Rewrite the arguments of each call, so that each reaches its parameter in the same order."""

from __future__ import annotations

import ast
import re
from itertools import combinations

from surehand.jobs.signature.callers import Call
from surehand.jobs.signature.lists import Item, List
from surehand.jobs.signature.parameters import Change, Reshaped
from surehand.refactor.calls import EXTRA, MAPPING, SPREAD, Argument, bind, positional_names
from surehand.refactor.draft import Draft
from surehand.refactor.effects import Effect, Effects, conflict
from surehand.refactor.imports import Imports
from surehand.refactor.source import walk
from surehand.syntax.nodes import defaults_of, last_name, parameters_of
from surehand.workspace.edits import Edit


def rewrite_calls(
    draft: Draft, imports: Imports, calls: list[Call], shapes: list[Reshaped], change: Change
) -> int:
    """Return the number of calls that change. Inner calls go first, into the text of outer ones."""
    edits: dict[object, list[Edit]] = {}
    dropped: set[ast.AST] = set()
    count = 0
    for call in sorted(calls, key=lambda each: -len(each.source.around(each.node))):
        rewriting = _Rewriting(draft, call, shapes, change, edits.setdefault(call.source, []))
        count += rewriting.run()
        gone = set(walk(rewriting.dropped))
        dropped |= gone
        imports.drop_if_unused(call.source.path, (n.id for n in gone if isinstance(n, ast.Name)))
    for source in dict.fromkeys(each.source for each in calls):
        for edit in edits[source]:
            draft.edit(source, edit)
    for shape in shapes:
        for name in shape.removed:
            for use in shape.source.names(name, shape.node):
                if use not in dropped and name not in change.added:
                    raise shape.source.refusal(
                        use, f"`{name}` is used here, so it cannot be removed."
                    )
    return count


class _Rewriting:
    def __init__(
        self, draft: Draft, call: Call, shapes: list[Reshaped], change: Change, edits: list[Edit]
    ) -> None:
        self.draft, self.source, self.call, self.edits = draft, call.source, call.node, edits
        self.shapes, self.change = shapes, change
        self.effects = Effects(draft, call.source)
        self.dropped: list[ast.AST] = []
        used = {each.arg for each in call.node.keywords}
        fitting = (
            shape
            for shape in shapes
            if shape.old.kwarg or used - {None} <= {each.arg for each in parameters_of(shape.old)}
            if shape.old.vararg
            or len(call.node.args)
            <= len(positional_names(shape.old)) - (call.is_bound and shape.has_receiver)
        )
        self.shape = next((each for each in fitting if not each.forwards), shapes[0])
        self.is_bound = call.is_bound and self.shape.has_receiver
        self.around = next((s for s in shapes if s.node in call.source.around(call.node)), None)

    def run(self) -> bool:
        source, shape = self.source, self.shape
        arguments = bind(shape.old, self.call, is_bound=self.is_bound)
        if (
            self.around
            and self.around.forwards
            and {SPREAD, EXTRA} & {a.parameter for a in arguments}
        ):
            return False
        written = List.of_arguments(source, self.call)
        in_text = sorted(arguments, key=lambda each: source.span(each.node))
        if len(written.items) != len(arguments):
            raise source.refusal(self.call, "The arguments of this call cannot be read.")
        old = {
            a: self._with_inner_edits(item) for a, item in zip(in_text, written.items, strict=True)
        }
        items, passes = dict(old), self._passes()
        for each in arguments:
            if each.parameter in shape.captured:
                self.draft.doubt_at(source, each.node, shape.capture)
            if each.parameter in shape.removed or each.parameter in passes:
                if self.effects.of(each.value) is Effect.ACTS:
                    self.draft.doubt_at(
                        source, each.node, "This argument would go, and it may have an effect."
                    )
                if each.parameter in shape.removed:
                    self.dropped.append(each.node)
                    del items[each]
                else:
                    keyword = f"{each.parameter}=" * isinstance(each.node, ast.keyword)
                    items[each] = old[each]._replace(text=keyword + passes.pop(each.parameter))
            elif each.parameter in (SPREAD, MAPPING) and self._hides(each, arguments, passes):
                self.draft.doubt_at(
                    source, each.node, "What this spreads over the parameters cannot be seen."
                )
                return False
        for name in self.change.added.keys() - passes.keys() - defaults_of(shape.new).keys():
            raise source.refusal(
                self.call, f"This call needs a `{name}`. Give it a default, or use --pass."
            )
        new = self._arranged([each for each in arguments if each in items], items, passes)
        if (
            sorted(e.text for e in new) == sorted(e.text for e in old.values())
            and not shape.breaks_calls
        ):
            return False
        if [each.text for each in new] == [each.text for each in old.values()]:
            return False
        if isinstance(in_text[0].node if in_text else None, ast.GeneratorExp) and len(in_text) == 1:
            if source.span(in_text[0].node)[1] == source.span(self.call)[1] and new[1:]:
                bare = old[in_text[0]].text
                new = [each._replace(text=each.text.replace(bare, f"({bare})")) for each in new]
        edit = written.rewritten(new)
        for string in (
            each for each in source.around(self.call) if isinstance(each, ast.JoinedStr)
        ):
            quote = source.text(string)[-1]
            if quote not in source.text(self.call):
                edit = Edit(
                    edit.start, edit.end, edit.text.replace(quote, "'" if quote == '"' else '"')
                )
        self.edits[:] = [e for e in self.edits if not edit.start <= e.start <= edit.end] + [edit]
        return True

    def _with_inner_edits(self, item: Item) -> Item:
        (start, end), text = item.span, item.text
        for each in sorted((e for e in self.edits if start <= e.start < end), reverse=True):
            text = text[: each.start - start] + each.text + text[each.end - start :]
        return item._replace(text=text)

    def _passes(self) -> dict[str, str]:
        """An override hands its new parameters on to the method that it overrides."""
        passes = dict(self.change.passed_in(self.source.path))
        callee = self.call.func
        if (
            self.around
            and self.around.node.name != "__init__"
            and isinstance(callee, ast.Attribute)
        ):
            is_upward = last_name(callee.value) == "super" or not self.is_bound
            if is_upward and self.around.has_receiver and not self.around.forwards:
                passes = {name: name for name in self.change.added}
        return passes

    def _hides(self, spread: Argument, arguments: list[Argument], passes: dict[str, str]) -> bool:
        """Tell whether a `*x` or `**x` may fill a parameter that the change affects."""
        shape = self.shape
        named = {each.parameter for each in arguments}
        at_risk = ({*shape.removed, *passes} - named) - self.change.added.keys()
        old, new = (positional_names(each)[self.is_bound :] for each in (shape.old, shape.new))
        if spread.parameter == MAPPING:
            return bool(at_risk) or any(map(self._may_be_key, shape.captured - named))
        count = [each.parameter for each in arguments].index(SPREAD)
        rest = old[count:]
        return bool(at_risk & {*rest}) or new[: len(old)] != old

    def _may_be_key(self, name: str) -> bool:
        """Tell whether the project writes the name as a key or a keyword anywhere."""
        texts, key = self.draft.model.texts, rf"""['"]{name}['"]|[(,]\s*{name}=|(?m:^ *{name}:)"""
        return any(re.search(key, texts.of(path).content) for path in texts.mentioning(name))

    def _arranged(
        self, arguments: list[Argument], items: dict[Argument, Item], passes: dict[str, str]
    ) -> list[Item]:
        """Arguments go by position where they can, and by keyword where the order matters."""
        shape = self.shape
        names = positional_names(shape.new)[self.is_bound :]
        plain = [each for each in arguments if not isinstance(each.node, ast.keyword)]
        by_name = {each.parameter: each for each in plain}
        extras = [each for each in plain if each.parameter in (EXTRA, SPREAD)]
        leading: list[Argument | str] = []
        for name in names:
            is_required = name in passes and name not in defaults_of(shape.new)
            if name not in by_name and not (
                is_required
                and len(by_name.keys() & names)
                > len([e for e in leading if not isinstance(e, str)])
            ):
                break
            leading.append(by_name.get(name, name))

        def is_safe(first: list[Argument | str]) -> bool:
            order = [e for e in first if not isinstance(e, str)] + extras
            order += [each for each in arguments if each not in order]
            return not any(
                arguments.index(a) > arguments.index(b)
                and conflict(self.effects.of(a.value), self.effects.of(b.value))
                for a, b in combinations(order, 2)
            )

        while not is_safe(leading) and leading:
            leading.pop()
        rest = [each for each in arguments if each not in leading and each not in extras]
        keyworded = [each for each in rest if each in plain]
        for each in keyworded:
            is_fixed = any(p.arg == each.parameter for p in shape.new.posonlyargs)
            if extras or is_fixed or any(each.parameter in s.names for s in self.shapes):
                raise self.source.refusal(
                    each.node, "This argument can keep neither its place nor its turn."
                )
        found = [Item(passes.pop(e)) if isinstance(e, str) else items[e] for e in leading]
        found += [items[each] for each in extras]
        found += [
            items[e]._replace(text=f"{e.parameter}={items[e].text}") if e in keyworded else items[e]
            for e in rest
        ]
        at = next((i for i, each in enumerate(found) if each.text.startswith("**")), len(found))
        return [*found[:at], *(Item(f"{k}={v}") for k, v in passes.items()), *found[at:]]
