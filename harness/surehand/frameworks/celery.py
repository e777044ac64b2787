"""Celery: a task passes its keywords on through `delay`, and is named after its function."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from surehand.frameworks.reading import (
    argument,
    calls_in,
    own_functions,
    parameters,
    strings,
    text_of,
    unrelated,
    with_argument,
    words,
)
from surehand.semantic.framework import Consequence, Framework, Mention
from surehand.semantic.inference import Inference
from surehand.semantic.references.exposure import Exposure, exposures, library_behind
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.symbols import Doubt
from surehand.semantic.values import Function, Values
from surehand.syntax.nodes import decorator_names, last_name, string_value, strings_in
from surehand.workspace.edits import FileChange
from surehand.workspace.layout import module_name

_TASKS = ("task", "shared_task")
_TAKE_KEYWORDS = ("delay", "s", "si", "delay_on_commit", "run")
_TAKE_DICT = ("apply_async", "apply", "signature")


def _tasks(inference: Inference, call: Site) -> list[Function]:
    """Return the tasks on which a method is called."""
    callee = getattr(call.node, "func", None)
    owners = inference.at(call.at(callee.value)) if isinstance(callee, ast.Attribute) else ()
    return [f for f in own_functions(owners) if not set(_TASKS).isdisjoint(decorator_names(f.node))]


def _is_task_name(string: Site) -> bool:
    """Return whether a string names a task for `send_task`, or in an entry of a schedule."""
    match string.parent:
        case ast.Dict(keys, values) if string.node in values:
            return string_value(keys[values.index(string.node)]) == "task"
        case ast.Call(callee, [first, *_]) if first is string.node:
            return last_name(callee) == "send_task"
    return False


def _is_routed(selection: Selection, name: str, new: str) -> bool:
    """Return whether a pattern, such as `shop.mail_*`, matches only one of a task's two names."""
    texts, renamed = selection.model.texts, f"{name.rpartition('.')[0]}.{new}"
    files = {path for part in ("routes", "ROUTES") for path in texts.containing(part)}
    quoted = (re.findall(r"""['"]([\w.]*\*[\w.*]*)['"]""", texts.files[p].content) for p in files)
    return any(fnmatchcase(name, e) != fnmatchcase(renamed, e) for found in quoted for e in found)


class Celery(Framework):
    def forwards(self, inference: Inference, call: Site) -> Values:
        return tuple(_tasks(inference, call)) if last_name(call.node) in _TAKE_KEYWORDS else ()

    def mentions(self, inference: Inference, top: Site) -> Iterator[Mention]:
        if not inference.heuristics:  # none of these is certain enough for a diagnostic
            return
        for site, _ in calls_in(top, _TAKE_DICT):
            keys = strings(argument(site, 1, "kwargs"))
            yield from parameters(
                (m for each in keys for m in words(each)), _tasks(inference, site)
            )

        for each in (s for node in top.block.nodes for s in strings_in(node)):
            is_dotted = "." in str(each.value)
            if is_dotted and _is_task_name(site := Site.find(top.module, top.block, each)):
                yield from unrelated([site])

    def explains(self, selection: Selection, exposure: Exposure) -> Exposure | None:
        is_task = exposure.kind == "decorator" and last_name(exposure.site.node) in _TASKS
        if is_task and selection.functions and argument(exposure.site, -1, "name"):
            return None
        return exposure.only("strings") if is_task else exposure

    def consequences(self, selection: Selection, new: str) -> Iterator[Consequence]:
        word, snapshot = selection.word, selection.model.snapshot
        sites = (each.site for each in selection.others if each.site and each.is_mention)
        sent = [each for each in sites if selection.functions and _is_task_name(each)]
        for each in exposures(selection):
            if each.library.package != "celery" or each.reach != "strings":
                continue
            name = f"{module_name(snapshot, each.site.module.path)}.{word}"
            is_routed = selection.functions and _is_routed(selection, name, new)
            if is_routed or name in map(text_of, sent):
                yield with_argument(each.site, f'name="{name}"')
                yield f"The task keeps the name `{name}`, by which it is sent or routed."
            else:
                reason = "This may name the task, if its module is imported under another name."
                yield from (Doubt.of_node(site, reason) for site in sent)
                kind = "the task" if selection.functions else "a keyword"
                yield f"`{word}` also names {kind} in messages that are queued already."

    def before_move(self, inference: Inference, function: Function) -> Iterator[FileChange | str]:
        module, outer = function.module, function.scope.outer or function.scope
        name = f"{module_name(inference.resolver.snapshot, module.path)}.{function.node.name}"
        for site in (Site(module, outer, each) for each in function.node.decorator_list):
            library = last_name(site.node) in _TASKS and library_behind(inference, site)
            if library and library.package == "celery" and not argument(site, -1, "name"):
                yield with_argument(site, f'name="{name}"')
                yield f"The task keeps the name `{name}`, by which it is sent and routed."


FRAMEWORK = Celery()
