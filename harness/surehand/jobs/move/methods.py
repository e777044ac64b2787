"""Turn a method that needs no `self` into a function of its module, ready to move on."""

from __future__ import annotations

import ast
import re

from surehand.refactor.draft import Draft, Plan
from surehand.refactor.imports import Imports
from surehand.refactor.locations import location_of
from surehand.refactor.uses import definition_of, uses_of
from surehand.syntax.imports import Import
from surehand.syntax.nodes import FunctionNode, decorator_names, dotted, parameters_of
from surehand.workspace.edits import Edit, FileChange


def hoist(draft: Draft, target: str, keep_alias: bool) -> Plan:
    selection, imports = draft.model.resolve(target), Imports(draft)
    source, node = definition_of(draft, selection)
    assert isinstance(node, FunctionNode)
    name, document = node.name, source.document
    is_static = decorator_names(node) == ["staticmethod"]
    if name.startswith("__") or any(each.is_outside for each in selection.symbols):
        raise source.refusal(node, f"Python or a library looks for `{name}` in its class.")
    if not is_static and (decorator_names(node) not in ([], ["classmethod"]) or not node.args.args):
        raise source.refusal(node, "This method's decorator needs its class.")
    receiver = None if is_static else parameters_of(node.args)[0]
    uses, rest = uses_of(draft, selection)
    callers = {getattr(each.node, "value", None) for each in uses}
    for each in ast.walk(node):
        word = getattr(each, "id", getattr(each, "attr", ""))
        is_self = (
            receiver and isinstance(each, ast.Name) and word == receiver.arg and each not in callers
        )
        is_member = isinstance(each, ast.Name) and source.home(word, each) is source.parent(node)
        if is_self or is_member or re.fullmatch(r"super|__class__|__\w*(?<!__)", word):
            raise source.refusal(each, f"`{name}` uses `{word}`, so it needs its class.")
    if source.names(name, source.tree) or name in source.globals:
        raise source.refusal(node, f"`{name}` already means something else in {source.path}.")
    for reference in rest:
        draft.doubt_about(reference, f"This names `{name}`.")
    first, last = source.extent(node)
    inner = [Edit(*_receiver_span(document.text, source.span(receiver)), "")] if receiver else []
    inner += [
        Edit(document.line_start(d.lineno), document.line_start(d.lineno + 1), "")
        for d in node.decorator_list
    ]
    for use in (each for each in uses if each.node is not node):
        there, used = use.source, use.node
        if not isinstance(used, ast.Attribute) or not isinstance(used.ctx, ast.Load):
            raise there.refusal(
                used, f"This overrides or patches `{name}`, or names it in its class."
            )
        takes_self = not node.decorator_list and use.is_on_class(draft)
        if not dotted(used.value) or takes_self:
            raise there.refusal(used, f"`{there.text(used)}` cannot become a bare `{name}`.")
        if there.home(name, used) is not there.tree or name in there.globals:
            raise there.refusal(used, f"`{name}` means something else here.")
        if node in there.around(used):
            inner.append(Edit(*source.span(used), name))
            continue
        draft.replace(there, used, name)
        if there.path != source.path:
            module = imports.locations.spell(
                location_of(source.path), there.path, imports.style(there)
            )
            imports.need(there.path, Import(module, name))
            imports.drop_if_unused(there.path, dotted(used).split(".")[:1])
    whole = FileChange.edit(document, inner).after.text
    text = whole[
        document.line_start(first) : document.line_start(last + 1) + len(whole) - len(document.text)
    ]
    text = source.reindented(text, first + len(node.decorator_list), source.margin(node), "")
    draft.insert(source, source.extent(source.top(node))[0], f"{text.rstrip()}\n\n\n")
    if keep_alias:
        alias = f"{source.margin(node)}{name} = staticmethod({name})\n"
        draft.edit(source, Edit(document.line_start(first), document.line_start(last + 1), alias))
    else:
        draft.remove(source, node)
    imports.finish()
    return draft.plan(f"Make the method `{name}` a function.")


def _receiver_span(text: str, span: tuple[int, int]) -> tuple[int, int]:
    comma = re.compile(r"\s*,\s*").match(text, span[1])
    return span[0], comma.end() if comma else span[1]
